//! Copies a box of voxels out of a stored chunk into an array.

use fearless_simd::{Level as Isa, Simd, dispatch};

use super::packed::{BadIndex, NibblePalette, PackedIndices};
use super::view::Storage;
use super::{ChunkError, ChunkView};
use crate::voxel::{Ids, Layout};

/// A box to copy, as lines of voxels. Each array is ordered as: along a line, from line to line, and
/// from one plane of lines to the next.
#[derive(Clone, Copy)]
pub(super) struct Lines {
    counts: [usize; 3],
    /// The position in the chunk's storage of the box's first voxel.
    first: usize,
    from_steps: [usize; 3],
    to_steps: [usize; 3],
}

impl Lines {
    /// The lines of the box of `to.size` voxels that starts at `low`. They run along the shortest
    /// stride of `to` on which the box is more than one voxel long.
    #[inline(always)]
    pub fn new(from: Layout, low: [usize; 3], to: Layout) -> Self {
        let mut axes = to.axes_by_stride();
        for _ in 0..2 {
            if to.size[axes[0]] == 1 {
                axes = [axes[1], axes[2], axes[0]];
            }
        }
        Self {
            counts: axes.map(|axis| to.size[axis]),
            first: from.index(low),
            from_steps: axes.map(|axis| from.strides[axis]),
            to_steps: axes.map(|axis| to.strides[axis]),
        }
    }

    /// Calls `visit` with where each line starts in the chunk and in the output.
    #[inline(always)]
    fn for_each(self, mut visit: impl FnMut(usize, usize)) {
        let Self { counts, first, from_steps, to_steps } = self;
        for plane in 0..counts[2] {
            for line in 0..counts[1] {
                let from = first + plane * from_steps[2] + line * from_steps[1];
                visit(from, plane * to_steps[2] + line * to_steps[1]);
            }
        }
    }

    /// The elements of `out` that hold the line that starts at `start`.
    #[inline(always)]
    fn cells<T>(self, out: &mut [T], start: usize) -> impl Iterator<Item = &mut T> {
        let step = self.to_steps[0];
        let line = &mut out[start..][..(self.counts[0] - 1) * step + 1];
        line.chunks_mut(step).map(|cell| &mut cell[0])
    }

    #[inline(always)]
    fn is_contiguous(self) -> bool {
        self.from_steps[0] == 1 && self.to_steps[0] == 1
    }

    /// Sets the whole box to `value`.
    #[inline(always)]
    pub fn fill<T: Copy>(self, value: T, out: &mut [T]) {
        self.for_each(
            #[inline(always)]
            |_, to| {
                if self.to_steps[0] == 1 {
                    out[to..][..self.counts[0]].fill(value);
                } else {
                    for cell in self.cells(out, to) {
                        *cell = value;
                    }
                }
            },
        );
    }

    /// Copies the box out of a dense array.
    #[inline(always)]
    pub fn copy<F: Copy + Into<T>, T>(self, values: &[F], out: &mut [T]) {
        // The usual sides get loops of a constant length, which compile to a few vector moves.
        match self.counts[0] {
            16 if self.is_contiguous() => self.copy_contiguous(16, values, out),
            32 if self.is_contiguous() => self.copy_contiguous(32, values, out),
            count if self.is_contiguous() => self.copy_contiguous(count, values, out),
            count => self.for_each(
                #[inline(always)]
                |from, to| {
                    for index in 0..count {
                        out[to + index * self.to_steps[0]] =
                            values[from + index * self.from_steps[0]].into();
                    }
                },
            ),
        }
    }

    #[inline(always)]
    fn copy_contiguous<F: Copy + Into<T>, T>(self, count: usize, values: &[F], out: &mut [T]) {
        self.for_each(
            #[inline(always)]
            |from, to| {
                for (cell, &value) in out[to..][..count].iter_mut().zip(&values[from..][..count]) {
                    *cell = value.into();
                }
            },
        );
    }

    /// Copies the box out of a paletted chunk.
    #[inline(always)]
    fn unpack<S: Simd>(
        self,
        simd: S,
        palette: &[u16],
        indices: PackedIndices,
        out: &mut [u16],
    ) -> Result<(), BadIndex> {
        let [count, ..] = self.counts;
        let has_whole_words =
            (count | self.first | self.from_steps[1] | self.from_steps[2]) % 16 == 0;
        if indices.bits == 4 && self.is_contiguous() && has_whole_words {
            let mut nibbles = NibblePalette::new(simd, palette);
            self.for_each(
                #[inline(always)]
                |from, to| {
                    let (pairs, odd) = indices.words[from / 16..][..count / 16].as_chunks::<2>();
                    let (blocks, rest) = out[to..][..count].as_chunks_mut::<32>();
                    for (block, &pair) in blocks.iter_mut().zip(pairs) {
                        *block = nibbles.look_up(pair);
                    }
                    if let &[word] = odd {
                        rest[..16].copy_from_slice(&nibbles.look_up([word; 2])[..16]);
                    }
                },
            );
            return nibbles.check();
        }
        let mut result = Ok(());
        self.for_each(
            #[inline(always)]
            |from, to| {
                let cells = self.cells(out, to);
                if indices.read_strided(palette, from, self.from_steps[0], cells).is_err() {
                    result = Err(BadIndex);
                }
            },
        );
        result
    }
}

impl ChunkView<'_> {
    /// Copies the box of `to.size` voxels that starts at `low` into `out`, which has the layout
    /// `to`. The box must be inside the chunk. `offset` names the chunk in an error.
    pub(crate) fn copy_box(
        &self,
        offset: [i32; 3],
        low: [usize; 3],
        to: Layout,
        out: &mut [u16],
    ) -> Result<(), ChunkError> {
        dispatch!(Isa::new(), simd => self.copy_lines(simd, Lines::new(self.layout, low, to), out))
            .map_err(|BadIndex| self.index_error(offset))
    }

    #[inline(always)]
    fn copy_lines<S: Simd>(&self, simd: S, lines: Lines, out: &mut [u16]) -> Result<(), BadIndex> {
        match self.storage {
            Storage::Dense(Ids::Bytes(ids)) => lines.copy(ids, out),
            Storage::Dense(Ids::Words(ids)) => lines.copy(ids, out),
            Storage::Paletted { palette, indices } => lines.unpack(simd, palette, indices, out)?,
            Storage::Uniform(id) => lines.fill(id, out),
        }
        Ok(())
    }

    /// The error for the chunk's first voxel whose index is past the end of the palette.
    #[cold]
    fn index_error(&self, offset: [i32; 3]) -> ChunkError {
        let Storage::Paletted { palette, indices } = self.storage else {
            unreachable!("only a paletted chunk has indices")
        };
        let [width, _, depth] = self.size();
        let position = (0..).find(|&position| indices.get(position) >= palette.len());
        let position = position.expect("a bad index has been read");
        ChunkError::PaletteIndex {
            offset,
            voxel: [position % width, position / width / depth, position / width % depth],
            index: indices.get(position),
            entries: palette.len(),
        }
    }
}
