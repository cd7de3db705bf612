//! A chunk together with the 26 chunks around it.

use std::convert::Infallible;

use fearless_simd::Level as Isa;

use super::copy::{are_equal, copy_padded};
use super::lines::Lines;
use super::{ChunkError, ChunkView, Storage};
use crate::voxel::{Face, Layout};

/// A chunk and its neighbours, all of one size. Positions count from the lowest voxel of the chunk
/// in the middle, so those in a neighbour may be negative.
pub(crate) struct Neighbourhood<'a> {
    /// The chunks, with x running fastest, then z, then y.
    chunks: [Option<ChunkView<'a>>; 27],
    /// The size of each chunk.
    pub size: [usize; 3],
}

impl<'a> Neighbourhood<'a> {
    /// A neighbourhood to [`fill`](Self::fill). It is large, so it is filled where it lies.
    pub const EMPTY: Self = Self { chunks: [None; 27], size: [0; 3] };

    /// Asks `chunk_at` for each offset, and checks the sizes. Returns `None` if there is no chunk in
    /// the middle.
    #[inline]
    pub fn fill(
        &mut self,
        mut chunk_at: impl FnMut([i32; 3]) -> Option<ChunkView<'a>>,
    ) -> Result<Option<&Self>, ChunkError> {
        let Some(middle) = chunk_at([0; 3]) else { return Ok(None) };
        middle.check()?;
        let expected = middle.size();
        self.size = expected;
        for y in -1..2 {
            for z in -1..2 {
                for x in -1..2 {
                    let offset = [x, y, z];
                    self.chunks[Self::index(offset)] =
                        if (x, y, z) == (0, 0, 0) { Some(middle) } else { chunk_at(offset) };
                    if let Some(size) = self.chunk(offset).map(ChunkView::size)
                        && !are_equal(size, expected)
                    {
                        return Err(ChunkError::NeighbourSize { offset, size, expected });
                    }
                }
            }
        }
        Ok(Some(self))
    }

    /// The chunk at an offset from `[-1; 3]` to `[1; 3]`.
    #[inline]
    pub fn chunk(&self, offset: [i32; 3]) -> Option<&ChunkView<'a>> {
        self.chunks[Self::index(offset)].as_ref()
    }

    #[inline]
    fn index([x, y, z]: [i32; 3]) -> usize {
        (13 + x + 3 * z + 9 * y) as usize
    }

    /// The chunk at the offset `[0; 3]`.
    #[inline]
    pub fn middle(&self) -> &ChunkView<'a> {
        self.chunk([0; 3]).expect("`fill` has found a chunk in the middle")
    }

    /// Whether the chunk and the six that share a side with it are each all of one id, and
    /// `condition` holds for those ids.
    pub fn is_uniform_with_sides(&self, condition: impl Fn(u16) -> bool) -> bool {
        let holds = |offset| match self.chunk(offset) {
            Some(&ChunkView { storage: Storage::Uniform(id), .. }) => condition(id),
            _ => false,
        };
        holds([0; 3]) && Face::ALL.iter().all(|face| holds(face.normal()))
    }

    /// Whether no neighbour is missing.
    pub fn is_complete(&self) -> bool {
        self.chunks.iter().all(Option::is_some)
    }

    /// Copies the ids of the box of `to.size` voxels that starts at `low` into `out`, which has the
    /// layout `to`. The voxels of missing chunks get the id `air`.
    pub fn copy_box(
        &self,
        isa: Isa,
        low: [i32; 3],
        to: Layout,
        air: u16,
        out: &mut [u16],
    ) -> Result<(), ChunkError> {
        let missing = ChunkView::uniform(air, self.size);
        let copy_part = |Part { offset, low, to, start }, out: &mut [u16]| {
            let chunk = self.chunk(offset).unwrap_or(&missing);
            let lines = Lines::new(&chunk.layout, low, to);
            chunk.copy_lines(isa, &lines, &mut out[start..]).map_err(|_| chunk.index_error(offset))
        };
        let [axis, ..] = to.axes_by_stride();
        let side = self.size[axis];
        let has_padded_rows = low[axis] == -1 && to.size[axis] == side + 2 && to.strides[axis] == 1;
        if !has_padded_rows || side == 1 {
            return self.for_each_part(low, to, |part| copy_part(part, out));
        }
        // Each row of the box is a whole row of one chunk, between one voxel of each of two others.
        // So only the parts in the middle are visited, and each brings its two sides along.
        let (mut low, mut rows) = (low, to);
        (low[axis], rows.size[axis]) = (0, side);
        self.for_each_part(
            low,
            rows,
            #[inline(always)]
            |mut part| {
                let (index, step) = (Self::index(part.offset), [1, 9, 3][axis]);
                if let (Some(before), Some(middle), Some(after)) =
                    (&self.chunks[index - step], &self.chunks[index], &self.chunks[index + step])
                {
                    let lines = Lines::new(&middle.layout, part.low, part.to);
                    if copy_padded(isa, [before, middle, after], &lines, &mut out[part.start..]) {
                        return Ok(());
                    }
                }
                for (offset, low, len) in [(-1, side - 1, 1), (0, 0, side), (1, 0, 1)] {
                    (part.offset[axis], part.low[axis], part.to.size[axis]) = (offset, low, len);
                    copy_part(part, out)?;
                    part.start += len;
                }
                Ok(())
            },
        )
    }

    /// Copies the light of a box, as [`copy_box`](Self::copy_box) copies its ids. Chunks that are
    /// missing or have no light give 0.
    pub fn copy_light(&self, low: [i32; 3], to: Layout, out: &mut [u8]) {
        let Ok(()) =
            self.for_each_part::<Infallible>(low, to, |Part { offset, low, to, start }| {
                let out = &mut out[start..];
                match self.chunk(offset) {
                    Some(&ChunkView { light: Some(light), layout, .. }) => {
                        Lines::new(&layout, low, to).copy(light, out);
                    }
                    _ => Lines::new(&to, [0; 3], to).fill(0, out),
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
            let span = |offset: i32| {
                let first = low[axis].max(offset * side);
                Span {
                    offset,
                    low: (first - offset * side) as usize,
                    len: (end.min((offset + 1) * side) - first).max(0) as usize,
                    start: (first - low[axis]) as usize * to.strides[axis],
                }
            };
            [span(-1), span(0), span(1)]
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
#[derive(Clone, Copy)]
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
