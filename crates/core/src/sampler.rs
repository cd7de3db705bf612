//! Reads single voxels from a source.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use bitvox_mesh::AIR;
use glam::{DVec2, DVec3, IVec3};

use crate::{Cell, Chunk, ChunkKey, ReadError, Source};

/// Reads a chunk into a new allocation. To reuse memory, call [`Source::read`].
pub fn read_chunk(source: &dyn Source, key: ChunkKey) -> Result<Chunk, ReadError> {
    let mut chunk = Chunk::default();
    source.read(key, &mut chunk)?;
    Ok(chunk)
}

/// Reads single voxels, and may block while their chunks load. It caches every chunk that it reads,
/// so it does not see later changes to the source.
pub struct VoxelSampler<'a> {
    source: &'a dyn Source,
    chunks: HashMap<ChunkKey, Chunk>,
}

impl<'a> VoxelSampler<'a> {
    /// Creates a sampler with an empty cache.
    pub fn new(source: &'a dyn Source) -> Self {
        Self { source, chunks: HashMap::new() }
    }

    /// The cell at a world position, or `None` if its chunk cannot be read.
    pub fn cell(&mut self, position: IVec3) -> Option<Cell> {
        let key = ChunkKey::containing(position, 0, self.source.policy().cell_shape);
        let chunk = match self.chunks.entry(key) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(read_chunk(self.source, key).ok()?),
        };
        Some(chunk.cell(key, position))
    }

    /// The material at a world position, or `None` if its chunk cannot be read.
    pub fn voxel(&mut self, position: IVec3) -> Option<u8> {
        Some(self.cell(position)?.material(self.source))
    }

    /// A position for the camera: 40 voxels above the highest voxel in the column at `xz`.
    pub fn point_above_ground(&mut self, xz: DVec2) -> DVec3 {
        let column = xz.floor().as_ivec2();
        let ceiling = self.source.ceiling(column);
        let is_on_voxel = |&y: &i32| self.voxel(IVec3::new(column.x, y - 1, column.y)) != Some(AIR);
        let top = (ceiling - (1 << 15)..=ceiling).rev().find(is_on_voxel).unwrap_or(ceiling);
        DVec3::new(xz.x, f64::from(top) + 40.0, xz.y)
    }
}
