//! Palette indices that are packed into 64-bit words.

use super::ChunkError;

/// Indices of 1 to 16 bits. The lowest bits of a word come first, and no index spans two words.
#[derive(Clone, Copy)]
pub(crate) struct PackedIndices<'a> {
    pub(super) words: &'a [u64],
    pub(super) bits: u32,
    pub(super) per_word: u32,
    /// 2³² divided by `per_word` and rounded up, so that multiplying by it divides a position.
    reciprocal: u32,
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
        Ok(Self {
            words: words.get(..needed).ok_or(short)?,
            bits,
            per_word,
            reciprocal: u32::MAX / per_word + 1,
        })
    }

    /// The word that holds the index at `position`, and how many indices come before it there.
    #[inline(always)]
    pub(super) fn locate(&self, position: usize) -> (usize, u32) {
        let word = (position as u64 * u64::from(self.reciprocal)) >> 32;
        (word as usize, position as u32 - word as u32 * self.per_word)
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

    /// The index that all of `count` positions from `first` on hold, if they all hold the same. It
    /// compares whole words, so it may give a false `None`.
    #[inline(always)]
    pub(super) fn uniform_index(&self, first: usize, count: usize) -> Option<usize> {
        let used_bits = u64::MAX >> (64 - self.per_word * self.bits);
        let words = &self.words[self.locate(first).0..=self.locate(first + count - 1).0];
        let repeated = words[0] & used_bits;
        let differences = words.iter().fold(0, |all, word| all | (word ^ repeated));
        // A word's indices are all equal if each equals the one after it.
        let is_uniform = repeated >> self.bits == repeated & used_bits >> self.bits;
        (is_uniform && differences & used_bits == 0).then_some(repeated as usize & self.mask())
    }
}
