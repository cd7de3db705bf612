//! The rows that still have quads to give, side by side so that a vector holds several.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;

use super::rows::{Band, Layer, ROWS, Rows, WIDEST_BAND, band_at, lanes, occupied};
use crate::mesh::bits::Bits;
use crate::voxel::PADDED;

/// One field of every entry, with room to write a whole band after the last.
#[derive(Zeroable)]
#[repr(align(64))]
struct Column([u64; ROWS + WIDEST_BAND]);

impl Column {
    #[inline(always)]
    fn band<S: Simd>(&self, simd: S, place: usize) -> Band<S> {
        band_at(simd, &self.0, place % ROWS)
    }

    #[inline(always)]
    fn set_band<S: Simd>(&mut self, place: usize, band: Band<S>) {
        band.store_slice(&mut self.0[place % ROWS..][..lanes::<S>()]);
    }
}

#[derive(Zeroable)]
pub(super) struct Queue {
    rows: Column,
    quads: Column,
    starts: Column,
    len: usize,
}

/// A band of entries.
#[derive(Clone, Copy)]
pub(super) struct Entries<S: Simd> {
    /// The number of each row.
    pub rows: Band<S>,
    /// One bit for each quad, at the end of its first run.
    pub quads: Band<S>,
    /// The starts of the row's runs. Kept only when merging.
    pub starts: Band<S>,
}

impl Queue {
    /// Adds the rows of layer `y` that have quads: those with a bit in `chosen`.
    #[inline(always)]
    pub fn push_layer<const MERGE: bool>(
        &mut self,
        y: usize,
        chosen: u64,
        quads: &Layer,
        starts: &Layer,
    ) {
        let mut len = self.len;
        for z in Bits(chosen) {
            self.rows.0[len % ROWS] = (y * PADDED + z) as u64;
            self.quads.0[len % ROWS] = quads.get(z);
            if MERGE {
                self.starts.0[len % ROWS] = starts.get(z);
            }
            len += 1;
        }
        self.len = len;
    }

    /// Empties the queue and returns how many entries it had. They can still be read, and the
    /// last band is filled out with entries that have no quads.
    #[inline(always)]
    pub fn take<S: Simd>(&mut self, simd: S) -> usize {
        self.quads.set_band::<S>(self.len, Band::<S>::splat(simd, 0));
        std::mem::take(&mut self.len)
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Keeps the first `len` entries.
    #[inline(always)]
    pub fn set_len(&mut self, len: usize) {
        self.len = len;
    }

    #[inline(always)]
    pub fn entries<S: Simd>(&self, simd: S, place: usize) -> Entries<S> {
        Entries {
            rows: self.rows.band(simd, place),
            quads: self.quads.band(simd, place),
            starts: self.starts.band(simd, place),
        }
    }

    /// The number of one row. Reading only its low bytes stops the compiler from picking it out
    /// of the vector that [`entries`](Self::entries) loaded, which is slower.
    #[inline(always)]
    pub fn row(&self, place: usize, lane: usize) -> usize {
        const { assert!(cfg!(target_endian = "little")) };
        let parts: &[u16; 4] = bytemuck::cast_ref(&self.rows.0[place % ROWS + lane]);
        usize::from(parts[0])
    }

    /// For each entry of the band at `place`, the mask that is `offset` rows after its row.
    #[inline(always)]
    pub fn gather<S: Simd>(&self, simd: S, masks: &Rows, place: usize, offset: isize) -> Band<S> {
        Band::<S>::from_fn(
            simd,
            #[inline(always)]
            |lane| masks.get(self.row(place, lane), offset),
        )
    }

    /// Writes the entries that have quads at `place`, and returns the place after them.
    #[inline(always)]
    pub fn keep<S: Simd, const MERGE: bool>(&mut self, place: usize, entries: Entries<S>) -> usize {
        let chosen = entries.quads.simd_ne(0);
        self.rows.set_band::<S>(place, entries.rows.compress(chosen));
        self.quads.set_band::<S>(place, entries.quads.compress(chosen));
        if MERGE {
            self.starts.set_band::<S>(place, entries.starts.compress(chosen));
        }
        place + occupied::<S>(entries.quads).count_ones() as usize
    }
}
