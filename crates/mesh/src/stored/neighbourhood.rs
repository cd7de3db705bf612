//! A chunk together with the 26 chunks around it.

use std::convert::Infallible;

use super::copy::Lines;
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

    /// The chunk at the offset `[0; 3]`.
    #[inline]
    pub fn middle(&self) -> &ChunkView<'a> {
        self.chunk([0; 3]).expect("`new` has found a chunk in the middle")
    }

    /// Whether no neighbour is missing.
    pub fn is_complete(&self) -> bool {
        self.chunks.iter().all(Option::is_some)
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
        let missing = ChunkView::uniform(air, self.size);
        self.for_each_part(low, to, |Part { offset, low, to, start }| {
            self.chunk(offset).unwrap_or(&missing).copy_box(offset, low, to, &mut out[start..])
        })
    }

    /// Copies the light of a box, as [`copy_box`](Self::copy_box) copies its ids. Chunks that are
    /// missing or have no light give 0.
    pub fn copy_light(&self, low: [i32; 3], to: Layout, out: &mut [u8]) {
        let Ok(()) =
            self.for_each_part::<Infallible>(low, to, |Part { offset, low, to, start }| {
                let out = &mut out[start..];
                match self.chunk(offset) {
                    Some(&ChunkView { light: Some(light), layout, .. }) => {
                        Lines::new(layout, low, to).copy(light, out);
                    }
                    _ => Lines::new(to, [0; 3], to).fill(0, out),
                }
                Ok(())
            });
    }

    /// Cuts the box of `to.size` voxels that starts at `low` along the borders of the chunks, and
    /// visits each part until one fails.
    #[inline(always)]
    pub fn for_each_part<E>(
        &self,
        low: [i32; 3],
        to: Layout,
        mut visit: impl FnMut(Part) -> Result<(), E>,
    ) -> Result<(), E> {
        let spans = |axis: usize| {
            let side = self.size[axis] as i32;
            let end = low[axis] + to.size[axis] as i32;
            [-1, 0, 1].map(|offset| {
                let first = low[axis].max(offset * side);
                Span {
                    offset,
                    low: (first - offset * side) as usize,
                    len: (end.min((offset + 1) * side) - first).max(0) as usize,
                    start: (first - low[axis]) as usize * to.strides[axis],
                }
            })
        };
        let [along_x, along_y, along_z] = [spans(0), spans(1), spans(2)];
        for y in along_y.iter().filter(|span| span.len > 0) {
            for z in along_z.iter().filter(|span| span.len > 0) {
                for x in along_x.iter().filter(|span| span.len > 0) {
                    visit(Part {
                        offset: [x.offset, y.offset, z.offset],
                        low: [x.low, y.low, z.low],
                        to: Layout { size: [x.len, y.len, z.len], ..to },
                        start: x.start + y.start + z.start,
                    })?;
                }
            }
        }
        Ok(())
    }
}

/// The part of a box that lies in one chunk.
pub(crate) struct Part {
    /// The chunk's offset.
    pub offset: [i32; 3],
    /// The part's lowest voxel, in that chunk.
    pub low: [usize; 3],
    /// The part's size, with the strides of the output.
    pub to: Layout,
    /// The index in the output of the part's lowest voxel.
    pub start: usize,
}

/// A [`Part`] along one axis.
struct Span {
    offset: i32,
    low: usize,
    len: usize,
    start: usize,
}
