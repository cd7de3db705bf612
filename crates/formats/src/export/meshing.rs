//! Meshes an [`ExportRegion`] a chunk at a time.

use std::sync::atomic::{AtomicU64, Ordering};

use bitvox_core::{Aabb, VoxelCounts};
use bitvox_mesh::Mesher;

use super::chunks::{BlockExportMesher, ChunkPatches, ChunkQuads, VoxelExportMesher};
use super::error::ExportError;
use super::mesh::ModelMesh;
use super::options::Export;
use super::region::ExportRegion;
use super::voxelizer::{CELLS_PER_BLOCK, Voxelizer};

/// The longest side of a mesh, in cells. An `f32` holds every whole number up to this.
const MAX_MESH_SIDE: u32 = 1 << 24;

/// The numbers of voxels, faces and quads in a region's mesh.
pub struct MeshCounts {
    pub voxels: VoxelCounts,
    pub faces: u64,
    pub quads: u64,
}

/// The mesh of one chunk.
enum MeshedChunk {
    Voxels(Vec<ChunkQuads>),
    Blocks(ChunkPatches),
}

impl MeshedChunk {
    fn faces(&self) -> u64 {
        match self {
            Self::Voxels(chunks) => chunks.iter().map(ChunkQuads::faces).sum(),
            Self::Blocks(chunk) => chunk.faces(),
        }
    }

    fn quads(&self) -> u64 {
        match self {
            Self::Voxels(chunks) => chunks.iter().map(|chunk| chunk.quads.len() as u64).sum(),
            Self::Blocks(chunk) => chunk.patches.len() as u64,
        }
    }
}

impl ExportRegion<'_> {
    /// Meshes every chunk, and returns the voxel counts and whatever `keep` returns for each
    /// chunk's mesh. `check` sees the counts as they grow, and can stop the work.
    fn mesh_each<T: Send>(
        &self,
        mesher: &Mesher,
        export: Export,
        check: impl Fn(&VoxelCounts) -> Result<(), ExportError> + Sync,
        keep: impl Fn(MeshedChunk) -> Result<Option<T>, ExportError> + Sync,
    ) -> Result<(VoxelCounts, Vec<T>), ExportError> {
        let Some(catalogue) = self.catalogue() else {
            let new_mesher =
                || VoxelExportMesher::new(mesher.fork(), self.source.palette(), export);
            return self.map_and_count(check, new_mesher, |chunk_mesher, origin, chunk| {
                keep(MeshedChunk::Voxels(vec![chunk_mesher.mesh_chunk(origin, chunk)]))
            });
        };
        if export.is_solid {
            let new_mesher = || Voxelizer::new(mesher.fork(), catalogue);
            return self.map_and_count(check, new_mesher, |chunk_mesher, origin, chunk| {
                keep(MeshedChunk::Voxels(chunk_mesher.mesh_chunk(origin, chunk.blocks())))
            });
        }
        let new_mesher = || BlockExportMesher::new(mesher.fork(), catalogue, export);
        self.map_and_count(check, new_mesher, |chunk_mesher, origin, chunk| {
            keep(MeshedChunk::Blocks(chunk_mesher.mesh_chunk(origin, chunk.blocks())))
        })
    }

    /// Counts the voxels, faces and quads of the region's mesh. It keeps no quads, so a mesh of any
    /// size takes little memory.
    pub fn count_quads(&self, mesher: &Mesher, export: Export) -> Result<MeshCounts, ExportError> {
        let count = |meshed: MeshedChunk| Ok(Some((meshed.faces(), meshed.quads())));
        let (tally, counts) = self.mesh_each(mesher, export, |_| Ok(()), count)?;
        let faces = counts.iter().map(|(faces, _)| faces).sum();
        let quads = counts.iter().map(|(_, quads)| quads).sum();
        Ok(MeshCounts { voxels: tally, faces, quads })
    }

    /// Meshes the region, and counts its voxels. It fails as soon as there are more than
    /// `max_quads` quads.
    pub fn mesh(
        &self,
        mesher: &Mesher,
        export: Export,
        max_quads: u64,
    ) -> Result<(VoxelCounts, ModelMesh), ExportError> {
        let cells_per_voxel =
            if export.is_solid && self.catalogue().is_some() { CELLS_PER_BLOCK } else { 1 };
        let max_side = MAX_MESH_SIDE / cells_per_voxel as u32;
        let fits = |counts: &VoxelCounts| {
            if counts.size().into_iter().any(|side| side > max_side) {
                return Err(ExportError::TooLarge(format!(
                    "a mesh may be {max_side} voxels across"
                )));
            }
            Ok(())
        };
        let quads = AtomicU64::new(0);
        let (tally, all) = self.mesh_each(mesher, export, fits, |meshed| {
            let added = meshed.quads();
            if added + quads.fetch_add(added, Ordering::Relaxed) > max_quads {
                return Err(ExportError::TooLarge(format!(
                    "the mesh has more than {max_quads} quads, the most for such an export"
                )));
            }
            Ok((added > 0).then_some(meshed))
        })?;
        let mut voxels = Vec::new();
        let mut blocks = Vec::new();
        for meshed in all {
            match meshed {
                MeshedChunk::Voxels(chunks) => voxels.extend(chunks),
                MeshedChunk::Blocks(chunk) => blocks.push(chunk),
            }
        }
        let anchor = self.anchor.or(tally.bounds()).unwrap_or_default();
        let mesh = match self.catalogue().filter(|_| !export.is_solid) {
            Some(catalogue) => {
                ModelMesh::from_blocks(blocks, &catalogue.snapshot(), anchor, export)
            }
            None => {
                let cell = |voxel| (voxel - anchor.low) * cells_per_voxel;
                for chunk in &mut voxels {
                    chunk.origin = cell(chunk.origin);
                }
                let bounds = Aabb { low: cell(anchor.low), high: cell(anchor.high) };
                let export = Export { cells_per_voxel, ..export };
                ModelMesh::new(
                    vec![voxels],
                    Vec::new(),
                    bounds,
                    self.source.palette().appearances(),
                    export,
                )
            }
        };
        Ok((tally, mesh))
    }
}
