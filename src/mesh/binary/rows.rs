//! A chunk as one bit a voxel, and the vectors that read it.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;

use crate::voxel::PADDED;

/// Rows in a chunk. Row `z + 64 * y` holds the voxels along x, with x = 0 in the lowest bit.
pub(super) const ROWS: usize = PADDED * PADDED;
/// The step from a row to the one above it.
pub(super) const LAYER: isize = PADDED as isize;
/// Rows in a band of the widest instruction set.
pub(super) const WIDEST_BAND: usize = 8;
/// Spare rows at both ends, so that looking a few layers away needs no check.
const MARGIN: usize = 3 * PADDED + WIDEST_BAND;

/// Consecutive rows in one vector: eight with AVX-512, four with AVX2, else two.
pub(super) type Band<S> = <S as Simd>::u64s;

/// Rows in a band.
#[inline(always)]
pub(super) const fn lanes<S: Simd>() -> usize {
    Band::<S>::LEN
}

/// The first row of each band of a layer.
#[inline(always)]
pub(super) fn bands<S: Simd>() -> impl Iterator<Item = usize> {
    (0..PADDED / lanes::<S>()).map(|band| band * lanes::<S>())
}

#[inline(always)]
pub(super) fn band_at<S: Simd>(simd: S, masks: &[u64], first: usize) -> Band<S> {
    Band::<S>::from_slice(simd, &masks[first..][..lanes::<S>()])
}

/// One mask for each row of a layer.
#[derive(Zeroable)]
#[repr(align(64))]
pub(super) struct Layer(pub [u64; PADDED]);

impl Layer {
    #[inline(always)]
    pub fn band<S: Simd>(&self, simd: S, z: usize) -> Band<S> {
        band_at(simd, &self.0, z)
    }

    #[inline(always)]
    pub fn set_band<S: Simd>(&mut self, z: usize, band: Band<S>) {
        band.store_slice(&mut self.0[z..][..lanes::<S>()]);
    }
}

/// One mask for each row of a chunk.
///
/// Each index is taken modulo [`ROWS`] and each offset is a constant, which lets the compiler
/// drop the bounds checks.
#[derive(Zeroable)]
#[repr(align(64))]
pub(super) struct Rows([u64; ROWS + 2 * MARGIN]);

impl Rows {
    #[inline(always)]
    fn index(row: usize, offset: isize) -> usize {
        row % ROWS + MARGIN.wrapping_add_signed(offset)
    }

    /// The row `offset` rows after `row`.
    #[inline(always)]
    pub fn get(&self, row: usize, offset: isize) -> u64 {
        self.0[Self::index(row, offset)]
    }

    /// The band that starts `offset` rows after `row`.
    #[inline(always)]
    pub fn band<S: Simd>(&self, simd: S, row: usize, offset: isize) -> Band<S> {
        band_at(simd, &self.0, Self::index(row, offset))
    }

    #[inline(always)]
    pub fn set_band<S: Simd>(&mut self, row: usize, band: Band<S>) {
        band.store_slice(&mut self.0[Self::index(row, 0)..][..lanes::<S>()]);
    }

    #[inline(always)]
    pub fn layer(&self, y: usize) -> &[u64; PADDED] {
        self.0[Self::index(y * PADDED, 0)..].first_chunk().expect("a layer is inside the margin")
    }

    #[inline(always)]
    pub fn layer_mut(&mut self, y: usize) -> &mut [u64; PADDED] {
        let rows = &mut self.0[Self::index(y * PADDED, 0)..];
        rows.first_chunk_mut().expect("a layer is inside the margin")
    }
}

/// The bits that are not padding.
pub(super) const INNER: u64 = !(1 | 1 << 63);

/// For each row of a layer, the bits that are not padding.
pub(super) static INNER_ROWS: Layer = {
    let mut rows = [INNER; PADDED];
    (rows[0], rows[PADDED - 1]) = (0, 0);
    Layer(rows)
};

/// One bit for each row of `band` that has any bit set.
#[inline(always)]
pub(super) fn occupied<S: Simd>(band: Band<S>) -> u64 {
    band.simd_ne(0).to_bitmask()
}

/// The positions of the set bits of a mask, lowest first.
pub(super) struct Bits(pub u64);

impl Iterator for Bits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.0 == 0 {
            return None;
        }
        let lowest = self.0.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(lowest as usize)
    }
}
