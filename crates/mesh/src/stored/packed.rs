//! Palette indices that are packed into 64-bit words, and the loops that turn them into ids.

use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u8x32};

use super::ChunkError;

/// Indices of 1 to 16 bits. The lowest bits of a word come first, and no index spans two words.
#[derive(Clone, Copy)]
pub(crate) struct PackedIndices<'a> {
    pub words: &'a [u64],
    pub bits: u32,
    per_word: u32,
}

/// The result of reading an index that is past the end of its palette.
pub(super) struct BadIndex;

impl<'a> PackedIndices<'a> {
    /// Borrows `count` indices. `bits` must not be 0.
    #[inline]
    pub fn new(words: &'a [u64], bits: u32, count: usize) -> Result<Self, ChunkError> {
        if bits > 16 {
            return Err(ChunkError::Bits { bits });
        }
        let per_word = 64 / bits;
        let needed = (count as u32).div_ceil(per_word) as usize;
        let short = ChunkError::ShortWords { needed, found: words.len() };
        Ok(Self { words: words.get(..needed).ok_or(short)?, bits, per_word })
    }

    /// The word that holds the index at `position`, and how many indices come before it there.
    #[inline(always)]
    fn locate(&self, position: usize) -> (usize, u32) {
        ((position as u32 / self.per_word) as usize, position as u32 % self.per_word)
    }

    #[inline(always)]
    fn mask(&self) -> usize {
        (1 << self.bits) - 1
    }

    #[inline]
    pub fn get(&self, position: usize) -> usize {
        let (word, slot) = self.locate(position);
        (self.words[word] >> (slot * self.bits)) as usize & self.mask()
    }

    /// Looks up the indices that start at `first` and are `step` apart, one for each element of `out`.
    #[inline(always)]
    pub(super) fn read_strided<'o>(
        &self,
        palette: &[u16],
        first: usize,
        step: usize,
        out: impl Iterator<Item = &'o mut u16>,
    ) -> Result<(), BadIndex> {
        let (mut word, mut slot) = self.locate(first);
        let (word_step, slot_step) = self.locate(step);
        for id in out {
            let index = (self.words[word] >> (slot * self.bits)) as usize & self.mask();
            *id = *palette.get(index).ok_or(BadIndex)?;
            slot += slot_step;
            let carries = slot >= self.per_word;
            word += word_step + usize::from(carries);
            slot -= if carries { self.per_word } else { 0 };
        }
        Ok(())
    }

    /// The index that all of `count` positions from `first` on hold, if they all hold the same. It
    /// compares whole words, so it may give a false `None`.
    #[inline(always)]
    pub(super) fn uniform_index(&self, first: usize, count: usize) -> Option<usize> {
        let index = self.get(first);
        let used_bits = u64::MAX >> (64 - self.per_word * self.bits);
        let repeated = index as u64 * (used_bits / self.mask() as u64);
        let words = &self.words[self.locate(first).0..=self.locate(first + count - 1).0];
        let differences = words.iter().fold(0, |all, word| all | (word ^ repeated));
        (differences & used_bits == 0).then_some(index)
    }
}

/// A palette of up to 16 ids in two vectors, so that a byte shuffle looks up many 4-bit indices at
/// once.
pub(super) struct NibblePalette<S: Simd> {
    low_bytes: u8x32<S>,
    high_bytes: u8x32<S>,
    entries: usize,
    /// The highest index that each lane has seen.
    highest: u8x32<S>,
}

impl<S: Simd> NibblePalette<S> {
    #[inline(always)]
    pub fn new(simd: S, palette: &[u16]) -> Self {
        let (mut low_bytes, mut high_bytes) = ([0; 16], [0; 16]);
        for (index, id) in palette.iter().take(16).enumerate() {
            [low_bytes[index], high_bytes[index]] = id.to_le_bytes();
        }
        Self {
            low_bytes: u8x32::block_splat(u8x16::load_array(simd, low_bytes)),
            high_bytes: u8x32::block_splat(u8x16::load_array(simd, high_bytes)),
            entries: palette.len(),
            highest: u8x32::splat(simd, 0),
        }
    }

    /// The ids of the 32 indices in two words.
    #[inline(always)]
    pub fn look_up(&mut self, words: [u64; 2]) -> [u16; 32] {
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
    pub fn check(self) -> Result<(), BadIndex> {
        if usize::from(self.highest.reduce_max()) < self.entries { Ok(()) } else { Err(BadIndex) }
    }
}
