//! Palette indices that are packed into 64-bit words.

use super::ChunkError;

/// Indices of 1 to 16 bits. The lowest bits of a word come first, and no index spans two words.
#[derive(Clone, Copy)]
pub(crate) struct PackedIndices<'a> {
    words: &'a [u64],
    bits: u32,
}

impl<'a> PackedIndices<'a> {
    /// Borrows `count` indices. `bits` must not be 0.
    #[inline]
    pub fn new(words: &'a [u64], bits: u32, count: usize) -> Result<Self, ChunkError> {
        if bits > 16 {
            return Err(ChunkError::Bits { bits });
        }
        let needed = count.div_ceil((64 / bits) as usize);
        let short = ChunkError::ShortWords { needed, found: words.len() };
        Ok(Self { words: words.get(..needed).ok_or(short)?, bits })
    }

    #[inline]
    pub fn get(&self, position: usize) -> usize {
        let per_word = (64 / self.bits) as usize;
        let shift = (position % per_word) as u32 * self.bits;
        (self.words[position / per_word] >> shift) as usize & ((1 << self.bits) - 1)
    }
}
