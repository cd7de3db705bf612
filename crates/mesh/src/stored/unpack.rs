//! Turns a box of packed palette indices of any width into ids.

use fearless_simd::prelude::*;
use fearless_simd::{Level as Isa, dispatch, u8x32, u8x64, u16x16, u16x32, u64x4};

use super::lines::{Line, Lines, copy_line, with_usual_lines};
use super::nibbles::Nibbles;
use super::packed::{BadIndex, PackedIndices};

/// The widest index that always lies within two bytes.
const MAX_VECTOR_BITS: u32 = 9;
/// The most voxels that are unpacked at a time, which keeps them in the L1 cache.
const BATCH: usize = 1024;

impl PackedIndices<'_> {
    /// Looks up the indices of a box in `palette`, and writes their ids to `out`.
    pub(super) fn unpack(
        &self,
        isa: Isa,
        palette: &[u16],
        lines: &Lines,
        out: &mut [u16],
    ) -> Result<(), BadIndex> {
        let count = lines.counts[0];
        if self.bits == 4 && Nibbles::has_whole_words(lines) {
            return dispatch!(isa, simd => Nibbles { words: self.words, palette }.unpack(simd, lines, out));
        }
        let has_long_rows = lines.line() == Line::row(count) && count >= 8;
        // `unpack_rows` reads the gaps between rows too, so a bad index that it finds may be outside the box.
        if has_long_rows
            && self.bits <= MAX_VECTOR_BITS
            && dispatch!(isa, simd => self.unpack_rows(simd, palette, lines, out)).is_ok()
        {
            return Ok(());
        }
        self.unpack_one_by_one(palette, lines, out)
    }

    /// Unpacks a box whose lines are contiguous rows. Rows need not start where words do, so the words
    /// of several rows are unpacked to a buffer, from which the rows are copied.
    #[inline(always)]
    fn unpack_rows<S: Simd>(
        &self,
        simd: S,
        palette: &[u16],
        lines: &Lines,
        out: &mut [u16],
    ) -> Result<(), BadIndex> {
        let [count, rows, planes] = lines.counts;
        let [_, row_step, plane_step] = lines.from_steps;
        let rows_at_once = 1 + (BATCH - count) / row_step.max(count);
        let splitter = WordSplitter::new(simd, self.bits);
        let palette_bytes = split_bytes(palette);
        // The words at both ends hold up to 63 more indices each, and whole vectors are written.
        let mut buffer = [0; BATCH + 3 * 64];
        let line = Line::row(count);
        for plane in 0..planes {
            for first_row in (0..rows).step_by(rows_at_once) {
                let rows = rows_at_once.min(rows - first_row);
                let first = lines.first + plane * plane_step + first_row * row_step;
                let (first_word, skipped) = self.locate(first);
                let span = (rows - 1) * row_step + count;
                let (last_word, _) = self.locate(first + span - 1);
                splitter.split(&self.words[first_word..=last_word], &mut buffer);
                // The end of the chunk's last word may hold anything.
                let len = skipped as usize + span;
                let whole_vectors = &mut buffer[..len.next_multiple_of(64)];
                whole_vectors[len..].fill(0);
                look_up(simd, palette, &palette_bytes, whole_vectors)?;

                let part = Lines { counts: [count, rows, 1], first: skipped as usize, ..*lines };
                let out = &mut out[plane * lines.to_steps[2] + first_row * lines.to_steps[1]..];
                with_usual_lines!(line => part.for_each(line, out, #[inline(always)] |from, out| {
                    copy_line(line, &buffer[from..from + line.count], out);
                }); row(32), row(16));
            }
        }
        Ok(())
    }

    fn unpack_one_by_one(
        &self,
        palette: &[u16],
        lines: &Lines,
        out: &mut [u16],
    ) -> Result<(), BadIndex> {
        let (indices, line) = (*self, lines.line());
        let mut result = Ok(());
        with_usual_lines!(line => lines.for_each(line, out, #[inline(always)] |from, out| {
            for index in 0..line.count {
                match palette.get(indices.get(from + index * line.from_step)) {
                    Some(&id) => out[index * line.to_step] = id,
                    None => result = Err(BadIndex),
                }
            }
        }); column(32), column(16));
        result
    }
}

/// Splits words into their indices, 16 at a time. A shuffle gives each lane the two bytes that hold
/// its index, and a multiplication moves the index to the top of the lane.
struct WordSplitter<S: Simd> {
    bits: u32,
    bytes: u8x32<S>,
    factors: u16x16<S>,
}

impl<S: Simd> WordSplitter<S> {
    #[inline(always)]
    fn new(simd: S, bits: u32) -> Self {
        let first_bit = |lane: usize| lane as u32 * bits;
        Self {
            bits,
            bytes: u8x32::from_fn(simd, |byte| {
                (first_bit(byte / 2) as usize / 8 + byte % 2) as u8 % 8
            }),
            factors: u16x16::from_fn(simd, |lane| 1 << (16 - bits - first_bit(lane) % 8)),
        }
    }

    /// Writes the indices of `words` to `out`. It may write 15 more.
    #[inline(always)]
    fn split(&self, words: &[u64], out: &mut [u16]) {
        let per_word = (64 / self.bits) as usize;
        for (index, &word) in words.iter().enumerate() {
            self.sixteen(word).store_slice(&mut out[index * per_word..][..16]);
            for first in (16..per_word).step_by(16) {
                let indices = self.sixteen(word >> (first as u32 * self.bits));
                indices.store_slice(&mut out[index * per_word + first..][..16]);
            }
        }
    }

    #[inline(always)]
    fn sixteen(&self, word: u64) -> u16x16<S> {
        let word: u16x16<S> = u64x4::splat(self.bytes.token(), word).bitcast();
        (word.swizzle_dyn_within_blocks(self.bytes) * self.factors) >> (16 - self.bits)
    }
}

/// Replaces each of `indices`, whose number must be a multiple of 64, with its id. `bytes` must be
/// the palette's [`split_bytes`].
#[inline(always)]
fn look_up<S: Simd>(
    simd: S,
    palette: &[u16],
    bytes: &[[u8; 64]; 2],
    indices: &mut [u16],
) -> Result<(), BadIndex> {
    let highest = indices.iter().fold(0, |highest, &index| index.max(highest));
    if usize::from(highest) >= palette.len() {
        return Err(BadIndex);
    }
    if highest >= 64 {
        for index in indices {
            *index = palette[usize::from(*index)];
        }
        return Ok(());
    }
    let [low_bytes, high_bytes] =
        [u8x64::load_array(simd, bytes[0]), u8x64::load_array(simd, bytes[1])];
    for [first, second] in indices.as_chunks_mut::<32>().0.as_chunks_mut::<2>().0 {
        let indices =
            u16x32::load_array(simd, *first).relaxed_narrow(u16x32::load_array(simd, *second));
        let ids = low_bytes.swizzle_dyn(indices).interleave(high_bytes.swizzle_dyn(indices));
        u16x32::from_bytes(ids.0).store_array(first);
        u16x32::from_bytes(ids.1).store_array(second);
    }
    Ok(())
}

/// The low bytes and the high bytes of the first `N` ids of a palette, for byte shuffles to look up.
#[inline(always)]
pub(super) fn split_bytes<const N: usize>(palette: &[u16]) -> [[u8; N]; 2] {
    let (mut low_bytes, mut high_bytes) = ([0; N], [0; N]);
    for (index, id) in palette.iter().take(N).enumerate() {
        [low_bytes[index], high_bytes[index]] = id.to_le_bytes();
    }
    [low_bytes, high_bytes]
}
