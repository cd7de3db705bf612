//! A chunk together with the 26 chunks around it.

use super::{ChunkError, ChunkView};
use crate::voxel::Layout;

/// A chunk and its neighbours, all of one size. Positions count from the lowest voxel of the chunk
/// in the middle, so those in a neighbour may be negative.
pub(crate) struct Neighbourhood<'a> {
    /// The chunk at the offset `[x, y, z]` is at index `13 + x + 3 * z + 9 * y`.
    chunks: [Option<ChunkView<'a>>; 27],
    /// The size of each chunk.
    pub size: [usize; 3],
}

impl<'a> Neighbourhood<'a> {
    /// Asks `chunk_at` for each offset, and checks the sizes. Returns `None` if there is no chunk in
    /// the middle.
    pub fn new(
        mut chunk_at: impl FnMut([i32; 3]) -> Option<ChunkView<'a>>,
    ) -> Result<Option<Self>, ChunkError> {
        let Some(middle) = chunk_at([0; 3]) else { return Ok(None) };
        middle.check()?;
        let expected = middle.size();
        let mut chunks = [None; 27];
        for (index, slot) in (0..).zip(&mut chunks) {
            let offset = [index % 3 - 1, index / 9 - 1, index / 3 % 3 - 1];
            *slot = if offset == [0; 3] { Some(middle) } else { chunk_at(offset) };
            if let Some(size) = slot.map(|chunk| chunk.size()).filter(|&size| size != expected) {
                return Err(ChunkError::NeighbourSize { offset, size, expected });
            }
        }
        Ok(Some(Self { chunks, size: expected }))
    }

    /// The chunk at an offset from `[-1; 3]` to `[1; 3]`.
    #[inline]
    pub fn chunk(&self, [x, y, z]: [i32; 3]) -> Option<&ChunkView<'a>> {
        self.chunks[(13 + x + 3 * z + 9 * y) as usize].as_ref()
    }

    /// Copies the ids of the box of `to.size` voxels that starts at `low` into `out`, which has the
    /// layout `to`. The voxels of missing chunks get the id `air`.
    pub fn copy_box(
        &self,
        low: [i32; 3],
        to: Layout,
        air: u16,
        out: &mut [u16],
    ) -> Result<(), ChunkError> {
        for index in 0..27 {
            let offset = [index % 3 - 1, index / 9 - 1, index / 3 % 3 - 1];
            let origin = [0, 1, 2].map(|axis| offset[axis] * self.size[axis] as i32);
            let first = [0, 1, 2].map(|axis| low[axis].max(origin[axis]));
            let size = [0, 1, 2].map(|axis| {
                let end =
                    (low[axis] + to.size[axis] as i32).min(origin[axis] + self.size[axis] as i32);
                (end - first[axis]).max(0) as usize
            });
            if !size.contains(&0) {
                let chunk =
                    self.chunk(offset).copied().unwrap_or(ChunkView::uniform(air, self.size));
                let start = to.index([0, 1, 2].map(|axis| (first[axis] - low[axis]) as usize));
                let in_chunk = [0, 1, 2].map(|axis| (first[axis] - origin[axis]) as usize);
                chunk.copy_box(offset, in_chunk, Layout { size, ..to }, &mut out[start..])?;
            }
        }
        Ok(())
    }
}
