//! A whole dimension at full detail, for meshing it in one go.

use glam::{IVec2, IVec3, Vec2Swizzles};

use super::blocks::palette;
use super::dimension::{Dimension, extent};
use super::pyramid::GRID;
use crate::export::Chunked;
use crate::voxel::{CHUNK, ChunkKey, PaddedChunk, Palette};

/// Each part is a stack of chunks.
pub(crate) struct Stacks<'a> {
    dimension: &'a Dimension,
    columns: Vec<IVec2>,
}

impl<'a> Stacks<'a> {
    /// Reads each region's table.
    pub fn of(dimension: &'a Dimension) -> Self {
        Self { dimension, columns: dimension.columns(dimension.cut()).collect() }
    }
}

impl Chunked for Stacks<'_> {
    fn palette(&self) -> &Palette {
        palette()
    }

    fn parts(&self) -> usize {
        self.columns.len()
    }

    fn for_each_chunk(
        &self,
        part: usize,
        chunk: &mut PaddedChunk,
        visit: &mut dyn FnMut(IVec3, &PaddedChunk),
    ) {
        let (column, side) = (self.columns[part], CHUNK as i32);
        let [bottom, top] = self.dimension.heights(extent(column, side)).unwrap_or([side, 0]);
        for y in bottom.div_euclid(side)..=(top - 1).div_euclid(side) {
            let key = ChunkKey { index: column.xxy().with_y(y), level: 0, grid: GRID };
            if self.dimension.fill(key, chunk) {
                visit(key.origin(), chunk);
            }
        }
    }
}
