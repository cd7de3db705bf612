//! Meshes single chunks of voxels or of blocks, and keeps their quads for an export.

use std::sync::Arc;

use bitvox_core::{BlockChunk, Catalogue, ChunkMesher, Climates, Palette, SharedCatalogue};
use bitvox_mesh::{AIR, Facet, FluidBodies, Id, Mesher, PaddedChunk, Patch, Quad, Voxels};
use glam::{IVec3, Vec3};

use super::block_materials::AtlasTile;
use super::flush_faces::FlushFaces;
use super::materials::material_classes;
use super::options::{Colours, Export};
use super::region::ChunkView;

/// The quads of one chunk.
pub(super) struct ChunkQuads {
    pub origin: IVec3,
    pub quads: Vec<Quad>,
    /// The number of opaque quads that are behind glass. They come first in `quads`. The number is
    /// 0 unless the mesh is watertight.
    pub covered: usize,
}

impl ChunkQuads {
    pub fn faces(&self) -> u64 {
        self.quads.iter().map(|quad| u64::from(quad.area())).sum()
    }
}

/// Every face of one chunk of blocks. Whole cubes all use their first texture variant, so that
/// their faces stay merged.
pub(super) struct ChunkPatches {
    pub origin: IVec3,
    pub patches: Vec<Patch>,
    /// For each patch, the index of its [`AtlasTile`]. It is empty unless textures are packed into
    /// atlases.
    pub tiles: Vec<u32>,
    /// For each patch, how far it is moved along its normal, in blocks. It is empty unless a patch
    /// that overhangs its cell is moved.
    pub shifts: Vec<f32>,
    pub climates: Climates,
}

/// The faces of all the blocks in an exported file.
pub(super) struct BlockGeometry {
    pub chunks: Vec<ChunkPatches>,
    pub catalogue: Arc<Catalogue>,
    pub tiles: Vec<AtlasTile>,
}

impl ChunkPatches {
    /// How far the patch at `index`, whose facet is `facet`, is moved.
    pub fn shift(&self, index: usize, facet: &Facet) -> Vec3 {
        match self.shifts.get(index) {
            Some(&shift) if shift != 0.0 => shift * facet.normal(),
            _ => Vec3::ZERO,
        }
    }

    pub fn faces(&self) -> u64 {
        self.patches.iter().map(|patch| u64::from(patch.cell_count())).sum()
    }
}

/// Meshes chunks of blocks for an export. It reuses its buffers, so each thread needs its own.
pub(super) struct BlockExportMesher<'a> {
    mesher: ChunkMesher,
    catalogue: &'a SharedCatalogue,
    /// Whether merged faces are split up again, because a texture in an atlas cannot repeat.
    is_for_atlas: bool,
}

impl<'a> BlockExportMesher<'a> {
    pub fn new(mesher: Mesher, catalogue: &'a SharedCatalogue, export: Export) -> Self {
        Self {
            mesher: ChunkMesher::for_blocks(mesher, &catalogue.snapshot()),
            catalogue,
            is_for_atlas: export.colours == Colours::Baked,
        }
    }

    /// Meshes a chunk whose lowest voxel is at `origin`.
    pub fn mesh_chunk(&mut self, origin: IVec3, chunk: &BlockChunk) -> ChunkPatches {
        let catalogue = self.catalogue.snapshot();
        self.mesher.mesh_blocks(&catalogue, origin, chunk);
        let quads = self.mesher.mesh().quads();
        let cubes = quads
            .iter()
            .map(|&quad| Patch::from_quad(quad, catalogue[quad.id()].side(quad.face())));
        let flush_faces = FlushFaces { catalogue: &catalogue, origin, chunk };
        let outer = self.mesher.patches().outer.iter().map(|&patch| flush_faces.separate(patch));
        // An inner face always lies back to back with its neighbour's.
        let inner = self.mesher.patches().inner.iter().map(|patch| patch.nudged());
        let all = cubes.chain(outer).chain(inner);
        let patches = if self.is_for_atlas {
            all.flat_map(|patch| patch.split_into_cells(&catalogue.facets[patch.facet()])).collect()
        } else {
            all.collect()
        };
        let climates = chunk.climates.clone();
        ChunkPatches { origin, patches, tiles: Vec::new(), shifts: Vec::new(), climates }
    }
}

/// The fluid bodies (groups of materials with no faces between them) of a baked export. All water
/// is one body, and each material class of glass is another. Baking merges by shape alone, so there
/// are no faces between glass voxels that differ only in colour.
fn baked_fluid_bodies(palette: &Palette) -> FluidBodies {
    let classes = material_classes(&palette.appearances()[..Palette::NARROW_LEN], Colours::Baked);
    let mut bodies = palette.water_bodies();
    for material in palette.translucent().map(usize::from) {
        if bodies.0[material] == 0 {
            bodies.0[material] = classes[material] as u8;
        }
    }
    bodies
}

/// Meshes chunks of materials for an export. It reuses its buffers, so each thread needs its own.
pub(super) struct VoxelExportMesher {
    mesher: ChunkMesher,
    /// A buffer for a copy of the chunk in which every filled cell has material 1. It exists only
    /// when exporting a solid for printing.
    solid_chunk: Option<PaddedChunk>,
    /// Maps each material to 1 if it is translucent, or else to 0. It exists only for a watertight
    /// mesh that is not a solid for printing.
    glass_table: Option<Vec<u8>>,
    /// A buffer with a byte for each cell of a chunk: 1 if the cell is translucent, or else 0.
    glass_mask: Vec<u8>,
}

impl VoxelExportMesher {
    pub fn new(mesher: Mesher, palette: &Palette, export: Export) -> Self {
        let mesher = if export.is_solid {
            ChunkMesher::for_solid(mesher)
        } else if export.colours == Colours::Baked {
            ChunkMesher::for_materials(mesher, palette)
                .with_fluid_bodies(baked_fluid_bodies(palette))
        } else {
            ChunkMesher::for_materials(mesher, palette)
        };
        let solid_chunk = export.is_solid.then(PaddedChunk::default);
        let mut glass_table = None;
        if export.is_watertight && !export.is_solid {
            let appearances = palette.appearances().iter();
            let table = glass_table
                .insert(Vec::from_iter(appearances.map(|it| u8::from(it.is_translucent()))));
            table[usize::from(AIR)] = 0;
        }
        Self { mesher, solid_chunk, glass_table, glass_mask: Vec::new() }
    }

    /// Meshes a chunk whose lowest voxel is at `origin`.
    pub fn mesh_chunk(&mut self, origin: IVec3, chunk: ChunkView) -> ChunkQuads {
        match chunk {
            ChunkView::Materials(materials) => {
                self.mesh_cells(origin, materials.as_bytes(), |mesher| {
                    mesher.mesh_materials(materials);
                    mesher.join_fluids(materials);
                })
            }
            ChunkView::WideMaterials(cells) => self.mesh_cells(origin, cells, |mesher| {
                mesher.mesh_voxels(Voxels::from_padded_ids(cells))
            }),
            ChunkView::Blocks(_) => panic!("the region keeps block shapes"),
        }
    }

    /// Meshes the cells of a padded chunk. `mesh_as_it_is` does so if the export is not a solid.
    fn mesh_cells<M: Id>(
        &mut self,
        origin: IVec3,
        cells: &[M],
        mesh_as_it_is: impl FnOnce(&mut ChunkMesher),
    ) -> ChunkQuads {
        if let Some(solid) = &mut self.solid_chunk {
            for (cell, &material) in solid.as_bytes_mut().iter_mut().zip(cells) {
                *cell = u8::from(material.into() != 0);
            }
            self.mesher.mesh_materials(solid);
        } else {
            mesh_as_it_is(&mut self.mesher);
        }
        let mask_value = |table: &[u8], material: M| table[usize::from(material.into())];
        let has_glass = |table: &&[u8]| cells.iter().any(|&cell| mask_value(table, cell) == 1);
        let Some(glass_table) = self.glass_table.as_deref().filter(has_glass) else {
            return ChunkQuads { origin, quads: self.mesher.mesh().quads().to_vec(), covered: 0 };
        };

        // Glass quads must meet opaque quads at their edges, not in their middle. Faces with
        // different light do not merge, so the chunk is meshed again with a mask of the glass as
        // its light.
        let is_glass = |quad: &Quad| glass_table[usize::from(quad.id())] == 1;
        let glass_quads =
            Vec::from_iter(self.mesher.mesh().quads().iter().copied().filter(is_glass));
        self.glass_mask.clear();
        self.glass_mask.extend(cells.iter().map(|&cell| mask_value(glass_table, cell)));
        let voxels = Voxels::from_padded_ids(cells).with_light(&self.glass_mask);
        self.mesher.mesh_voxels(voxels.expect("the mask has a value for each cell"));
        let mesh = self.mesher.mesh();
        let opaque_quads = |mask_value: u8| {
            let lit_quads = mesh.quads().iter().zip(mesh.light());
            lit_quads
                .filter(move |(quad, light)| **light == mask_value && !is_glass(quad))
                .map(|(quad, _)| *quad)
        };
        let quads = opaque_quads(1).chain(opaque_quads(0)).chain(glass_quads).collect();
        ChunkQuads { origin, quads, covered: opaque_quads(1).count() }
    }
}
