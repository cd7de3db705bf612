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
/// Spare rows at both ends, so that looking a few layers away needs no check. Bands start at
/// row 1, the first that is not padding, so that is the row that is aligned.
const MARGIN: usize = 3 * PADDED + 2 * WIDEST_BAND - 1;

/// Consecutive rows in one vector: eight with AVX-512, four with AVX2, else two.
pub(super) type Band<S> = <S as Simd>::u64s;

/// Rows in a band.
#[inline(always)]
pub(super) const fn lanes<S: Simd>() -> usize {
    Band::<S>::LEN
}

/// The first lane of each band that covers `count` lanes, which are at most 64.
#[inline(always)]
pub(super) fn bands<S: Simd>(count: usize) -> impl Iterator<Item = usize> {
    (0..count.min(PADDED).div_ceil(lanes::<S>())).map(|band| band * lanes::<S>())
}

#[inline(always)]
pub(super) fn band_at<S: Simd>(simd: S, masks: &[u64], first: usize) -> Band<S> {
    Band::<S>::from_slice(simd, &masks[first..][..lanes::<S>()])
}

/// One mask for each row of a layer, from row 1 on.
#[derive(Zeroable)]
#[repr(align(64))]
pub(super) struct Layer(pub [u64; PADDED]);

impl Layer {
    #[inline(always)]
    pub fn band<S: Simd>(&self, simd: S, z: usize) -> Band<S> {
        band_at(simd, &self.0, z - 1)
    }

    /// Takes the number of a row in its chunk, of any layer.
    #[inline(always)]
    pub fn get(&self, row: usize) -> u64 {
        self.0[row.wrapping_sub(1) % PADDED]
    }

    #[inline(always)]
    pub fn set_band<S: Simd>(&mut self, z: usize, band: Band<S>) {
        band.store_slice(&mut self.0[z - 1..][..lanes::<S>()]);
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
    pub fn set(&mut self, row: usize, mask: u64) {
        self.0[Self::index(row, 0)] = mask;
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

/// The part of a layer that is not padding.
#[derive(Zeroable)]
pub(super) struct Inner {
    masks: Layer,
    /// With the padding.
    size: [usize; 2],
}

impl Inner {
    /// The bits of a row of this size that are not padding.
    #[inline(always)]
    pub fn bits(size: usize) -> u64 {
        (1 << (size - 1)) - 2
    }

    #[inline(always)]
    pub fn resize(&mut self, bits: usize, rows: usize) {
        if self.size != [bits, rows] {
            self.size = [bits, rows];
            self.masks.0.fill(0);
            self.masks.0[..rows - 2].fill(Self::bits(bits));
        }
    }

    #[inline(always)]
    pub fn rows(&self) -> usize {
        self.size[1] - 2
    }

    /// The first row of each band.
    #[inline(always)]
    pub fn bands<S: Simd>(&self) -> impl Iterator<Item = usize> + use<S> {
        bands::<S>(self.rows()).map(|lane| lane + 1)
    }

    #[inline(always)]
    pub fn band<S: Simd>(&self, simd: S, z: usize) -> Band<S> {
        self.masks.band(simd, z)
    }
}

/// One bit for each row of `band` that has any bit set.
#[inline(always)]
pub(super) fn occupied<S: Simd>(band: Band<S>) -> u64 {
    band.simd_ne(0).to_bitmask()
}
