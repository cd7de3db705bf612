//! The rows that still have quads to give, side by side so that a vector holds several.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;

use super::rows::{Band, ROWS, Rows, WIDEST_BAND, band_at, lanes};
use crate::mesh::bits::Bits;
use crate::voxel::PADDED;

/// One field of every entry, with room to write a whole band after the last.
#[derive(Zeroable)]
#[repr(align(64))]
struct Field([u64; ROWS + WIDEST_BAND]);

impl Field {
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
    rows: Field,
    quads: Field,
    starts: Field,
    tall: Field,
    len: usize,
}

/// The quads of one row, or with `T` a band, of several rows.
#[derive(Clone, Copy, Default)]
pub(super) struct Entry<T> {
    /// One bit for each quad, at the end of its first run.
    pub quads: T,
    /// The starts of the row's runs. Kept only when merging, as is `tall`.
    pub starts: T,
    /// The ends of the runs that the next row continues.
    pub tall: T,
}

impl Queue {
    /// Adds the rows of layer `y` that have quads: those with a bit in `chosen`. `entry` is given
    /// the number of each.
    #[inline(always)]
    pub fn push_layer<const MERGE: bool>(
        &mut self,
        y: usize,
        chosen: u64,
        entry: impl Fn(usize) -> Entry<u64>,
    ) {
        let mut len = self.len;
        for z in Bits(chosen) {
            let (row, place) = (y % PADDED * PADDED + z, len % ROWS);
            let Entry { quads, starts, tall } = entry(row);
            (self.rows.0[place], self.quads.0[place]) = (row as u64, quads);
            if MERGE {
                (self.starts.0[place], self.tall.0[place]) = (starts, tall);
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

    /// The numbers of the rows of the band at `place`.
    #[inline(always)]
    pub fn rows<S: Simd>(&self, simd: S, place: usize) -> Band<S> {
        self.rows.band(simd, place)
    }

    #[inline(always)]
    pub fn entries<S: Simd>(&self, simd: S, place: usize) -> Entry<Band<S>> {
        Entry {
            quads: self.quads.band(simd, place),
            starts: self.starts.band(simd, place),
            tall: self.tall.band(simd, place),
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

    /// Gives the band at `from` new `quads`, and moves the entries that have any back to `to`.
    /// Returns the place after them.
    #[inline(always)]
    pub fn keep<S: Simd, const MERGE: bool>(
        &mut self,
        from: usize,
        quads: Band<S>,
        to: usize,
    ) -> usize {
        let (simd, chosen) = (quads.token(), quads.simd_ne(0));
        let (rows, Entry { starts, tall, .. }) = (self.rows(simd, from), self.entries(simd, from));
        let [rows, quads, starts, tall] = compress::<S>([rows, quads, starts, tall], chosen);
        self.rows.set_band::<S>(to, rows);
        self.quads.set_band::<S>(to, quads);
        if MERGE {
            self.starts.set_band::<S>(to, starts);
            self.tall.set_band::<S>(to, tall);
        }
        to + chosen.to_bitmask().count_ones() as usize
    }
}

/// Moves the `chosen` lanes of each band to its front. The lanes after them hold anything.
#[inline(always)]
fn compress<S: Simd>(mut bands: [Band<S>; 4], chosen: S::mask64s) -> [Band<S>; 4] {
    for band in &mut bands {
        #[cfg(target_arch = "x86_64")]
        if let (Some(avx2), 4) = (band.token().level().as_avx2(), lanes::<S>()) {
            *band = Band::<S>::from_slice(
                band.token(),
                &super::x86::compress(avx2, band.as_slice(), chosen.to_bitmask()),
            );
            continue;
        }
        *band = match lanes::<S>() {
            // A lane that is not chosen takes the other.
            2 => chosen.select(*band, band.slide::<1>(*band)),
            _ => band.compress(chosen),
        };
    }
    bands
}
