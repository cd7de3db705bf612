//! A box of voxels as lines, and the loops that copy those lines between arrays.

use crate::voxel::Layout;

/// A box to copy. Each array is ordered as: along a line, from line to line, and from one plane of
/// lines to the next.
#[derive(Clone, Copy)]
pub(super) struct Lines {
    pub counts: [usize; 3],
    /// The position in the chunk's storage of the box's first voxel.
    pub first: usize,
    pub from_steps: [usize; 3],
    pub to_steps: [usize; 3],
}

/// The first line of a [`Lines`]: its number of voxels, and their steps in the chunk and the output.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Line {
    pub count: usize,
    pub from_step: usize,
    pub to_step: usize,
}

impl Line {
    /// A line that is contiguous in the chunk and in the output.
    #[inline(always)]
    pub const fn row(count: usize) -> Self {
        Self { count, from_step: 1, to_step: 1 }
    }

    /// The line that takes one voxel from each row of a cubic chunk, to a padded copy of that chunk.
    #[inline(always)]
    pub const fn column(side: usize) -> Self {
        Self { count: side, from_step: side, to_step: side + 2 }
    }
}

/// Evaluates `$body` with `$line` as a constant if it is one of the lines of a 16³ or 32³ chunk. A
/// loop over such a line then unrolls and needs one bounds check, which makes it several times as
/// fast.
macro_rules! with_usual_lines {
    ($line:ident => $body:expr) => {
        $crate::stored::lines::with_usual_lines!($line => $body; row(32), column(32), row(16), column(16))
    };
    ($line:ident => $body:expr; $($kind:ident($side:literal)),*) => {
        $(if $line == Line::$kind($side) {
            let $line = Line::$kind($side);
            $body
        } else)* {
            $body
        }
    };
}
pub(super) use with_usual_lines;

impl Lines {
    /// The lines of the box of `to.size` voxels that starts at `low`. They run along the shortest
    /// stride of `to` on which the box is more than one voxel long.
    #[inline(always)]
    pub fn new(from: &Layout, low: [usize; 3], to: Layout) -> Self {
        let [a, b, c] = to.axes_by_stride();
        let [a, b, c] = match [to.size[a], to.size[b]] {
            [1, 1] => [c, a, b],
            [1, _] => [b, c, a],
            [_, 1] => [a, c, b],
            _ => [a, b, c],
        };
        Self {
            counts: [to.size[a], to.size[b], to.size[c]],
            first: from.index(low),
            from_steps: [from.strides[a], from.strides[b], from.strides[c]],
            to_steps: [to.strides[a], to.strides[b], to.strides[c]],
        }
    }

    #[inline(always)]
    pub fn line(&self) -> Line {
        Line { count: self.counts[0], from_step: self.from_steps[0], to_step: self.to_steps[0] }
    }

    /// Calls `visit` with where each line starts in the chunk, and with the part of `out` that spans
    /// the line. Passing `line` in lets it be a constant.
    #[inline(always)]
    pub fn for_each<T>(&self, line: Line, out: &mut [T], mut visit: impl FnMut(usize, &mut [T])) {
        let Self { counts, first, from_steps, to_steps } = *self;
        let span = (line.count - 1) * line.to_step + 1;
        for plane in 0..counts[2] {
            let (mut from, mut to) = (first + plane * from_steps[2], plane * to_steps[2]);
            for _ in 0..counts[1] {
                visit(from, &mut out[to..to + span]);
                // The stride of a side of one voxel may be any number.
                from = from.wrapping_add(from_steps[1]);
                to += to_steps[1];
            }
        }
    }

    /// Sets the whole box to `value`.
    #[inline(always)]
    pub fn fill<T: Copy>(&self, value: T, out: &mut [T]) {
        let line = Line {
            from_step: if self.to_steps[0] == 1 { 1 } else { self.counts[0] },
            ..self.line()
        };
        with_usual_lines!(line => self.for_each(line, out, #[inline(always)] |_, out| {
            if line.to_step == 1 {
                return out.fill(value);
            }
            for index in 0..line.count {
                out[index * line.to_step] = value;
            }
        }));
    }

    /// Copies the box out of a dense array.
    #[inline(always)]
    pub fn copy<F: Copy, T: From<F>>(&self, values: &[F], out: &mut [T]) {
        let line = self.line();
        with_usual_lines!(line => self.for_each(line, out, #[inline(always)] |from, out| {
            copy_line(line, &values[from..from + (line.count - 1) * line.from_step + 1], out);
        }));
    }

    /// Copies whole rows out of the second of three dense chunks, and pads each row with the last
    /// voxel of that row in the first chunk and its first voxel in the third. `out` must start at the
    /// first row's padding.
    ///
    /// This is faster than three copies, as the three chunks load from memory side by side.
    #[inline(always)]
    pub fn copy_padded<F: Copy, T: From<F>>(
        &self,
        [before, middle, after]: [&[F]; 3],
        out: &mut [T],
    ) {
        let (before, after) = (&before[..middle.len()], &after[..middle.len()]);
        let line = self.line();
        with_usual_lines!(line => self.for_each(Line::row(line.count + 2), out, #[inline(always)] |from, out| {
            let row = from..from + line.count;
            out[0] = before[row.clone()][line.count - 1].into();
            out[line.count + 1] = after[row.clone()][0].into();
            copy_line(line, &middle[row], &mut out[1..=line.count]);
        }); row(32), row(16));
    }
}

/// Copies one line. Both slices must span it exactly.
#[inline(always)]
pub(super) fn copy_line<F: Copy, T: From<F>>(line: Line, values: &[F], out: &mut [T]) {
    const BLOCK: usize = 16;
    if line != Line::row(line.count) || line.count < BLOCK {
        for index in 0..line.count {
            out[index * line.to_step] = values[index * line.from_step].into();
        }
        return;
    }
    // The last block overlaps the one before it, if the line is not a whole number of blocks.
    for block in 0..line.count.div_ceil(BLOCK) {
        let first = (block * BLOCK).min(line.count - BLOCK);
        let values: [F; BLOCK] = *values[first..].first_chunk().expect("the block is in the line");
        for (cell, value) in out[first..first + BLOCK].iter_mut().zip(values) {
            *cell = value.into();
        }
    }
}
