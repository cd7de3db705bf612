//! Lanes: the integer type that holds one row of faces while it is merged.
//!
//! Culling needs a row with its padding, so 32 voxels take 34 bits of a `u64`. Faces lie only
//! inside the padding, so after culling they fit a `u32`, and a vector holds twice as many rows:
//!
//! ```text
//! whole row    p a b c d p · ·
//! wide lane    p a b c d p · ·      up to 62 faces
//! narrow lane  a b c d              up to 32
//! ```

use bytemuck::Pod;
use fearless_simd::prelude::*;

/// Consecutive rows in one SIMD vector. It holds eight `u64` rows with AVX-512, four with AVX2 and
/// otherwise two, or twice as many `u32` rows.
pub(super) type Band<S, L = u64> = <L as SimdIntElement>::Native<S>;
/// A SIMD vector of 32-bit words. A `u32` row is one word, and a `u64` row is two.
pub(super) type Words<S> = <S as Simd>::u32s;

/// The number of rows in a [`Band`].
#[inline(always)]
pub(super) const fn lanes<S: Simd, L: Lane>() -> usize {
    Band::<S, L>::LEN
}

/// The integer that holds one row of faces: a `u32` (narrow) or a `u64` (wide).
pub(super) trait Lane: SimdIntElement + Pod + Into<u64> {
    /// Whether this is the `u32` lane, which leaves out the row's padding.
    const IS_NARROW: bool;
    /// The padded coordinate of the voxel that the lane's lowest bit stands for.
    const FIRST: usize = Self::IS_NARROW as usize;

    /// Keeps as many of the low bits as fit the lane.
    fn truncate(bits: u64) -> Self;

    /// Builds a band of lanes from padded `u64` rows. `whole(n)` must return the padded rows that
    /// start `n` rows into the band.
    fn from_padded_rows<S: Simd>(whole: impl Fn(usize) -> Band<S>) -> Band<S, Self>;

    /// Reinterprets a band as 32-bit words.
    fn words<S: Simd>(band: Band<S, Self>) -> Words<S>;

    /// Reinterprets 32-bit words as a band.
    fn from_words<S: Simd>(words: Words<S>) -> Band<S, Self>;
}

impl Lane for u32 {
    const IS_NARROW: bool = true;

    #[inline(always)]
    fn truncate(bits: u64) -> Self {
        bits as u32
    }

    #[inline(always)]
    fn from_padded_rows<S: Simd>(whole: impl Fn(usize) -> Band<S>) -> Band<S, Self> {
        (whole(0) >> 1).narrow(whole(lanes::<S, u64>()) >> 1)
    }

    #[inline(always)]
    fn words<S: Simd>(band: Band<S, Self>) -> Words<S> {
        band
    }

    #[inline(always)]
    fn from_words<S: Simd>(words: Words<S>) -> Band<S, Self> {
        words
    }
}

impl Lane for u64 {
    const IS_NARROW: bool = false;

    #[inline(always)]
    fn truncate(bits: u64) -> Self {
        bits
    }

    #[inline(always)]
    fn from_padded_rows<S: Simd>(whole: impl Fn(usize) -> Band<S>) -> Band<S> {
        whole(0)
    }

    #[inline(always)]
    fn words<S: Simd>(band: Band<S>) -> Words<S> {
        band.bitcast()
    }

    #[inline(always)]
    fn from_words<S: Simd>(words: Words<S>) -> Band<S> {
        words.bitcast()
    }
}
