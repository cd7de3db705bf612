//! A chunk as bit masks, one bit for each voxel, and access to them a SIMD vector at a time.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;

use super::lane::{Band, Lane, lanes};
use crate::voxel::PADDED;

/// The number of rows in a chunk. Row `z + 64 * y` holds the voxels along x, with the first in the
/// lowest bit.
pub(super) const ROWS: usize = PADDED * PADDED;
/// The step in row index from a row to the row above it.
pub(super) const LAYER: isize = PADDED as isize;
/// The largest number of rows in one vector: sixteen `u32` rows with AVX-512.
pub(super) const MAX_BAND_ROWS: usize = 16;
/// The number of spare rows at each end of [`Rows`], so that reading a few layers away needs no
/// bounds check. Bands start at row 1, the first that is not padding, so the margin's size is
/// chosen to align that row in memory.
const MARGIN: usize = 5 * PADDED + MAX_BAND_ROWS - 1;

/// Spare rows that put the same row of consecutive [`Rows`] in different sets of the L1 cache.
const STAGGER: usize = 8;

/// The index at which each vector starts, when `count` elements (at most 64) are read a vector at a
/// time.
#[inline(always)]
pub(super) fn bands<S: Simd, L: Lane>(count: usize) -> impl Iterator<Item = usize> {
    (0..count.min(PADDED).div_ceil(lanes::<S, L>())).map(|band| band * lanes::<S, L>())
}

/// Loads one vector from `masks`, starting at index `first`.
#[inline(always)]
pub(super) fn band_at<S: Simd, L: Lane>(simd: S, masks: &[L], first: usize) -> Band<S, L> {
    Band::<S, L>::from_slice(simd, &masks[first..][..lanes::<S, L>()])
}

/// One mask for each row of a chunk.
///
/// Each index is taken modulo [`ROWS`] and each offset is a constant, which lets the compiler
/// drop the bounds checks.
#[derive(Zeroable)]
#[repr(align(64))]
pub(super) struct Rows<L = u64>([L; ROWS + 2 * MARGIN + STAGGER]);

impl<L: Lane> Rows<L> {
    #[inline(always)]
    fn index(row: usize, offset: isize) -> usize {
        row % ROWS + MARGIN.wrapping_add_signed(offset)
    }

    /// The row `offset` rows after `row`.
    #[inline(always)]
    pub fn get(&self, row: usize, offset: isize) -> L {
        self.0[Self::index(row, offset)]
    }

    /// The masks as bytes, starting `offset` rows after row 0.
    #[inline(always)]
    pub fn bytes(&self, offset: isize) -> &[u8] {
        &bytemuck::cast_slice(&self.0[Self::index(0, offset)..])[..=ROWS * size_of::<L>()]
    }

    /// The band that starts `offset` rows after `row`.
    #[inline(always)]
    pub fn band<S: Simd>(&self, simd: S, row: usize, offset: isize) -> Band<S, L> {
        band_at(simd, &self.0, Self::index(row, offset))
    }

    #[inline(always)]
    pub fn set_band<S: Simd>(&mut self, row: usize, band: Band<S, L>) {
        band.store_slice(&mut self.0[Self::index(row, 0)..][..lanes::<S, L>()]);
    }

    #[inline(always)]
    pub fn layer(&self, y: usize) -> &[L; PADDED] {
        self.0[Self::index(y * PADDED, 0)..].first_chunk().expect("a layer is inside the margin")
    }

    #[inline(always)]
    pub fn layer_mut(&mut self, y: usize) -> &mut [L; PADDED] {
        let rows = &mut self.0[Self::index(y * PADDED, 0)..];
        rows.first_chunk_mut().expect("a layer is inside the margin")
    }
}

/// Masks that select the part of a layer that is not padding.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct Interior {
    /// The mask of each row, starting with row 1. Rows past the interior are zero.
    masks: [u64; PADDED + MAX_BAND_ROWS],
    /// The number of bits in a row and of rows in a layer, padding included.
    size: [usize; 2],
}

impl Interior {
    /// The mask of the bits that are not padding, in a row of `size` voxels with its padding.
    #[inline(always)]
    pub fn bits(size: usize) -> u64 {
        (1 << (size - 1)) - 2
    }

    #[inline(always)]
    pub fn resize(&mut self, bits: usize, rows: usize) {
        if self.size != [bits, rows] {
            self.size = [bits, rows];
            self.masks.fill(0);
            self.masks[..rows - 2].fill(Self::bits(bits));
        }
    }

    /// The number of rows in a layer that are not padding.
    #[inline(always)]
    pub fn rows(&self) -> usize {
        self.size[1] - 2
    }

    /// The first row of each band that covers the interior of a layer.
    #[inline(always)]
    pub fn bands<S: Simd, L: Lane>(&self) -> impl Iterator<Item = usize> + use<S, L> {
        bands::<S, L>(self.rows()).map(|lane| lane + 1)
    }

    #[inline(always)]
    pub fn band<S: Simd>(&self, simd: S, row: usize) -> Band<S> {
        self.band_if(simd, row, true)
    }

    /// The masks of the band that starts at `row` if `condition` holds, and otherwise zeros.
    #[inline(always)]
    pub fn band_if<S: Simd>(&self, simd: S, row: usize, condition: bool) -> Band<S> {
        let first =
            std::hint::select_unpredictable(condition, row.wrapping_sub(1) % PADDED, PADDED);
        band_at(simd, &self.masks, first)
    }
}

/// One bit for each row of `band` that has any bit set.
#[inline(always)]
pub(super) fn occupied<S: Simd, L: Lane>(band: Band<S, L>) -> u64 {
    band.simd_ne(L::truncate(0)).to_bitmask()
}
