//! Unpacks palette indices of 4 bits, the commonest width. Their palette has at most 16 ids, so a
//! byte shuffle looks up a whole row.

use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u8x32};

use super::lines::{Line, Lines, with_usual_lines};
use super::packed::BadIndex;
use super::unpack::split_bytes;

/// The indices and the palette of one chunk.
#[derive(Clone, Copy)]
pub(super) struct Nibbles<'a> {
    pub words: &'a [u64],
    pub palette: &'a [u16],
}

impl Nibbles<'_> {
    /// Whether each line of a box is a contiguous row that is made of whole words.
    #[inline(always)]
    pub fn has_whole_words(lines: &Lines) -> bool {
        let [count, ..] = lines.counts;
        let [_, line_step, plane_step] = lines.from_steps;
        lines.line() == Line::row(count)
            && (count | lines.first | line_step | plane_step).is_multiple_of(16)
    }

    /// Unpacks a box that [has whole words](Self::has_whole_words).
    #[inline(always)]
    pub fn unpack<S: Simd>(self, simd: S, lines: &Lines, out: &mut [u16]) -> Result<(), BadIndex> {
        let mut palette = VectorPalette::new(simd, self.palette);
        let line = Line::row(lines.counts[0]);
        with_usual_lines!(line => lines.for_each(line, out, #[inline(always)] |from, out| {
            palette.look_up_row(self.row(from, line), out);
        }); row(32), row(16));
        palette.check()
    }

    /// Does for a box that has whole words what [`Lines::copy_padded`] does for dense chunks.
    #[inline(always)]
    pub fn unpack_padded<S: Simd>(
        [before, middle, after]: [Self; 3],
        simd: S,
        lines: &Lines,
        out: &mut [u16],
    ) -> Result<(), BadIndex> {
        let mut palette = VectorPalette::new(simd, middle.palette);
        let [ids_before, ids_after] = [before.full_palette(), after.full_palette()];
        let before = Self { words: &before.words[..middle.words.len()], ..before };
        let after = Self { words: &after.words[..middle.words.len()], ..after };
        let mut all_ids = 0;
        let line = Line::row(lines.counts[0]);
        with_usual_lines!(line => lines.for_each(Line::row(line.count + 2), out, #[inline(always)] |from, out| {
            let first = ids_before[(before.row(from, line)[line.count / 16 - 1] >> 60) as usize];
            let last = ids_after[(after.row(from, line)[0] & 15) as usize];
            (out[0], out[line.count + 1]) = (first as u16, last as u16);
            all_ids |= first | last;
            palette.look_up_row(middle.row(from, line), &mut out[1..=line.count]);
        }); row(32), row(16));
        if all_ids == u32::MAX { Err(BadIndex) } else { palette.check() }
    }

    /// The words of the row that starts at `position`.
    #[inline(always)]
    fn row(&self, position: usize, line: Line) -> &[u64] {
        &self.words[position / 16..position / 16 + line.count / 16]
    }

    /// The id for every 4-bit index, or `u32::MAX` for one that is past the end of the palette.
    #[inline(always)]
    fn full_palette(self) -> [u32; 16] {
        let mut ids = [u32::MAX; 16];
        for (id, &entry) in ids.iter_mut().zip(self.palette) {
            *id = entry.into();
        }
        ids
    }
}

/// A palette of up to 16 ids, as a vector of their low bytes and one of their high bytes.
struct VectorPalette<S: Simd> {
    low_bytes: u8x32<S>,
    high_bytes: u8x32<S>,
    entries: usize,
    /// The highest index that each lane has seen.
    highest: u8x32<S>,
}

impl<S: Simd> VectorPalette<S> {
    #[inline(always)]
    fn new(simd: S, palette: &[u16]) -> Self {
        let [low_bytes, high_bytes] = split_bytes(palette);
        Self {
            low_bytes: u8x32::block_splat(u8x16::load_array(simd, low_bytes)),
            high_bytes: u8x32::block_splat(u8x16::load_array(simd, high_bytes)),
            entries: palette.len(),
            highest: u8x32::splat(simd, 0),
        }
    }

    /// Writes 16 ids to `out` for each of `words`.
    #[inline(always)]
    fn look_up_row(&mut self, words: &[u64], out: &mut [u16]) {
        let (pairs, odd) = words.as_chunks::<2>();
        let (blocks, rest) = out.as_chunks_mut::<32>();
        for (block, &pair) in blocks.iter_mut().zip(pairs) {
            *block = self.look_up(pair);
        }
        if let &[word] = odd {
            rest.copy_from_slice(&self.look_up([word; 2])[..16]);
        }
    }

    /// The ids of the 32 indices in two words.
    #[inline(always)]
    fn look_up(&mut self, words: [u64; 2]) -> [u16; 32] {
        let packed = u8x16::load_array(self.highest.token(), bytemuck::cast(words));
        let (first, second) = (packed & 15).interleave(packed >> 4);
        let indices = first.combine(second);
        self.highest = self.highest.max(indices);
        let low = self.low_bytes.swizzle_dyn_within_blocks(indices);
        let (first, second) = low.interleave(self.high_bytes.swizzle_dyn_within_blocks(indices));
        bytemuck::cast(first.combine(second).to_array())
    }

    /// Fails if any index that was looked up is past the end of the palette.
    #[inline(always)]
    fn check(self) -> Result<(), BadIndex> {
        if usize::from(self.highest.reduce_max()) < self.entries { Ok(()) } else { Err(BadIndex) }
    }
}
