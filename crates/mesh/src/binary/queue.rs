//! The queue of 32-bit mask words that still have quads to emit. It is a struct of arrays, so that
//! one vector holds the same field of several entries.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;

use super::lane::Words;
use super::rows::{MAX_BAND_ROWS, ROWS, band_at};

/// The most entries that the queue can hold: two words for each `u64` row.
pub(super) const CAPACITY: usize = 2 * ROWS;

/// One field of every entry, with room to write a whole vector after the last. The rest of the spare
/// room keeps the fields from lying a multiple of 4 KiB apart, at which distance the processor
/// mistakes a load from one for a load of what was just stored to another.
#[derive(Zeroable)]
#[repr(align(64))]
struct Field([u32; CAPACITY + 16 * MAX_BAND_ROWS]);

impl Field {
    #[inline(always)]
    fn get<S: Simd>(&self, simd: S, index: usize) -> Words<S> {
        band_at(simd, &self.0, index % CAPACITY)
    }

    #[inline(always)]
    fn set<S: Simd>(&mut self, index: usize, words: Words<S>) {
        words.store_slice(&mut self.0[index % CAPACITY..][..Words::<S>::LEN]);
    }
}

/// The mask words that have quads left to emit. [`Entries`] describes the fields.
#[derive(Zeroable)]
pub(super) struct Queue {
    origins: Field,
    quads: Field,
    starts: Field,
    tall: Field,
    pub len: usize,
}

/// One vector of queue entries. Each lane describes the quads in 32 bits of a row.
#[derive(Clone, Copy)]
pub(super) struct Entries<S: Simd> {
    /// The position of each word in the masks: see [`emit`](super::emit).
    pub origins: Words<S>,
    /// One bit for each quad, at the end of its first run.
    pub quads: Words<S>,
    /// One bit for the first face of each run of merged faces.
    pub starts: Words<S>,
    /// One bit for the last face of each run that the next row continues.
    pub tall: Words<S>,
}

impl<S: Simd> Entries<S> {
    /// One bit for each entry that has a quad.
    #[inline(always)]
    pub fn with_quads(self) -> u64 {
        self.quads.simd_eq(0).to_bitmask() ^ ((1 << Words::<S>::LEN) - 1)
    }
}

impl Queue {
    /// Writes the entries that still have quads, or all of them with `keeps_empty`, starting at
    /// index `to`. Returns the index after them.
    #[inline(always)]
    pub fn put<S: Simd>(&mut self, entries: Entries<S>, to: usize, keeps_empty: bool) -> usize {
        let all = (1 << Words::<S>::LEN) - 1;
        let chosen = entries.with_quads() | (all * u64::from(keeps_empty));
        let Entries { origins, quads, starts, tall } = entries;
        self.origins.set::<S>(to, compress::<S>(origins, chosen));
        self.quads.set::<S>(to, compress::<S>(quads, chosen));
        self.starts.set::<S>(to, compress::<S>(starts, chosen));
        self.tall.set::<S>(to, compress::<S>(tall, chosen));
        to + chosen.count_ones() as usize
    }

    /// Empties the queue and returns how many entries it had. They can still be read, and the
    /// last vector is filled out with entries that have no quads.
    #[inline(always)]
    pub fn take<S: Simd>(&mut self, simd: S) -> usize {
        self.quads.set::<S>(self.len, Words::<S>::splat(simd, 0));
        std::mem::take(&mut self.len)
    }

    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S, index: usize) -> Entries<S> {
        Entries {
            origins: self.origins.get(simd, index),
            quads: self.quads.get(simd, index),
            starts: self.starts.get(simd, index),
            tall: self.tall.get(simd, index),
        }
    }
}

/// Moves the `chosen` words to the front of the vector. The lanes after them are unspecified.
#[inline(always)]
pub(super) fn compress<S: Simd>(words: Words<S>, chosen: u64) -> Words<S> {
    let simd = words.token();
    let bits = chosen as usize;
    #[cfg(target_arch = "x86_64")]
    if let (Some(avx2), 8) = (simd.level().as_avx2(), Words::<S>::LEN) {
        static EIGHT: [[u8; 8]; 256] = compress_table(1);
        let moved = super::x86::permute(avx2, words.as_slice(), EIGHT[bits % 256]);
        return Words::<S>::from_slice(simd, &moved);
    }
    #[cfg(target_arch = "x86_64")]
    if simd.level().as_sse4_2().is_none() {
        // SSE2 has no byte shuffle.
        static FOUR: [[u8; 4]; 16] = compress_table(1);
        return Words::<S>::from_fn(simd, |lane| words[usize::from(FOUR[bits % 16][lane % 4]) % 4]);
    }
    if Words::<S>::LEN == 4 {
        static FOUR: [[u8; 16]; 16] = compress_table(4);
        return words.swizzle_dyn(S::u8s::from_slice(simd, &FOUR[bits % 16]));
    }
    words.compress(S::mask32s::from_bitmask(simd, chosen))
}

/// Builds a shuffle table: for each mask of chosen words, the source indices that move those words
/// to the front. Each word is `parts` shuffle elements wide.
///
/// A table is used because the portable `compress` also zeroes the unused lanes, which takes up to
/// three times as many instructions.
pub(super) const fn compress_table<const CHOICES: usize, const LEN: usize>(
    parts: usize,
) -> [[u8; LEN]; CHOICES] {
    let mut sources = [[0; LEN]; CHOICES];
    let mut entry = 0;
    while entry < CHOICES * LEN {
        let (chosen, part) = (entry / LEN, entry % LEN);
        let before = (chosen % (1 << (part / parts))).count_ones() as usize;
        // A word that is not chosen is overwritten by the next chosen word.
        sources[chosen][parts * before + part % parts] = part as u8;
        entry += 1;
    }
    sources
}
