//! Reads single voxels from a source.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use bitvox_mesh::AIR;
use glam::{DVec2, DVec3, IVec2, IVec3};

use crate::{Cell, Chunk, ChunkKey, ReadError, Source};

/// How far below a source's ceiling the ground is looked for, in voxels.
const MAX_GROUND_DEPTH: i32 = 1 << 15;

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

    fn chunk_at(&mut self, position: IVec3) -> Option<(ChunkKey, &Chunk)> {
        let key = ChunkKey::containing(position, 0, self.source.policy().cell_shape);
        let chunk = match self.chunks.entry(key) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(read_chunk(self.source, key).ok()?),
        };
        Some((key, chunk))
    }

    /// The cell at a world position, or `None` if its chunk cannot be read.
    pub fn cell(&mut self, position: IVec3) -> Option<Cell> {
        let (key, chunk) = self.chunk_at(position)?;
        Some(chunk.cell(key, position))
    }

    /// The material at a world position, or `None` if its chunk cannot be read.
    pub fn voxel(&mut self, position: IVec3) -> Option<u8> {
        Some(self.cell(position)?.material(self.source))
    }

    /// The y of the highest voxel in a column, or `None` if the column is empty. A chunk that cannot be
    /// read counts as solid.
    pub fn ground_height(&mut self, column: IVec2) -> Option<i32> {
        let source = self.source;
        let ceiling = source.ceiling(column);
        let mut top = IVec3::new(column.x, ceiling - 1, column.y);
        while top.y >= ceiling - MAX_GROUND_DEPTH {
            let Some((key, chunk)) = self.chunk_at(top) else { return Some(top.y) };
            let bottom = key.origin().y;
            let is_voxel = |&y: &i32| match chunk.cell(key, top.with_y(y)) {
                Cell::Block(0) => false,
                cell => cell.material(source) != AIR,
            };
            if !matches!(chunk, Chunk::Uniform { material: AIR, .. })
                && let Some(y) = (bottom..=top.y).rev().find(is_voxel)
            {
                return Some(y);
            }
            top.y = bottom - 1;
        }
        None
    }

    /// A position for the camera: 40 voxels above the highest voxel in the column at `xz`.
    pub fn point_above_ground(&mut self, xz: DVec2) -> DVec3 {
        let column = xz.floor().as_ivec2();
        let top = self.ground_height(column).map_or(self.source.ceiling(column), |y| y + 1);
        DVec3::new(xz.x, f64::from(top) + 40.0, xz.y)
    }
}
