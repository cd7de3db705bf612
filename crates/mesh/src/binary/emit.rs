//! Stage 5: turn each bit that marks a quad into a *draft*, a quad with only its position and
//! width.
//!
//! A loop over the bits of each row would mispredict its exit once per row, and that would cost
//! more than writing the quads. So rows wait in a queue, as words of 32 bits. Each round takes one
//! bit from every word, a vector at a time, and keeps the words that have bits left:
//!
//! ```text
//! round 1    a 0110    b 0100    c 1011      three quads
//! round 2    a 0010    c 0011                two
//! round 3    c 0001                          one
//! ```
//!
//! A word's *origin* is the `64 * row + voxel` of its lowest bit. A run may start in the low word
//! of a `u64` row and end in the high one, so the top bits of the high word's origin hold the
//! position of the last run start in the low word. Positions of bits are kept as the exponents of
//! floats, and the origin has their bias subtracted in advance.

use fearless_simd::prelude::*;

use super::drafts::{Drafts, Place};
use super::lane::{Band, Lane, Words};
use super::queue::{Entries, Queue, compress};
use crate::Quad;
use crate::voxel::Face;

/// The sign and exponent bits of an `f32`.
const EXPONENT: u32 = 0xff80_0000;
/// The exponent of the `f32` 1.0.
const BIAS: u32 = 127;
/// The bits of a position in a padded chunk.
const POSITION: u32 = (1 << Quad::WIDTH_SHIFT) - 1;
/// Adding this to a position subtracts [`BIAS`] from it, with no borrow from the exponent bits.
const UNBIAS: u32 = POSITION + 1 - BIAS;

/// The queue entries for the band at `row`. `quads` has the end of each quad's first run, `starts`
/// has the start of every run, and `tall` has the ends of the runs that the next row continues.
#[inline(always)]
pub(super) fn entries<S: Simd, L: Lane>(
    row: usize,
    quads: Band<S, L>,
    starts: Band<S, L>,
    tall: Band<S, L>,
) -> Entries<S> {
    let [quads, starts, tall] = [L::words::<S>(quads), L::words::<S>(starts), L::words::<S>(tall)];
    let in_band = |word| if L::IS_NARROW { 64 * word + 1 } else { 32 * word } as u32 + UNBIAS;
    let mut origins = Words::<S>::from_fn(quads.token(), in_band) + (64 * row) as u32;
    if !L::IS_NARROW {
        // A run may start in the low word of a row, so tell the high word where the low word's last
        // run starts. Seen from the high word, that position is negative.
        let last = highest_as_float::<S>(starts >> 1).bitcast::<S::f32s>() * 0.5f32.powi(31);
        origins |= (last.bitcast::<S::u64s>() << 32).bitcast::<Words<S>>() & EXPONENT;
    }
    Entries { origins, quads, starts, tall }
}

/// The first row of a band, from the origins of its entries.
#[inline(always)]
pub(super) fn first_row<S: Simd>(entries: Entries<S>) -> usize {
    ((entries.origins[0] + BIAS) & POSITION) as usize / 64
}

/// Runs rounds of the queue, which add drafts, until it is empty or there are enough drafts to
/// finish.
#[inline(always)]
pub(super) fn drafts<S: Simd>(simd: S, face: Face, queue: &mut Queue, drafts: &mut Drafts) {
    let words = Words::<S>::LEN;
    while queue.len > 0 && !drafts.has_enough() {
        let queued = queue.take(simd);
        if queued <= words {
            return drain(face, queue.get(simd, 0), drafts);
        }
        let room = drafts.len..drafts.len + queued.next_multiple_of(words);
        let shapes = drafts.shapes[room.clone()].chunks_exact_mut(words);
        let places = drafts.details[room].chunks_exact_mut(words);
        let mut kept = 0;
        for (done, (shapes, places)) in shapes.zip(places).enumerate() {
            let entries = queue.get(simd, done * words);
            let rest = entries.quads & (entries.quads - 1);
            let (shape, place) = draft(face, entries, rest);
            shape.store_slice(shapes);
            place.store_slice(places);
            kept = queue.put(Entries { quads: rest, ..entries }, kept, false);
        }
        drafts.len += queued;
        queue.len = kept;
    }
}

/// Runs the last rounds, on one vector of entries that stays in registers. Through the queue, each of
/// them would spend most of its time waiting for the previous round's stores.
#[inline(always)]
fn drain<S: Simd>(face: Face, mut entries: Entries<S>, drafts: &mut Drafts) {
    let words = Words::<S>::LEN;
    let mut len = drafts.len;
    while let chosen @ 1.. = entries.with_quads() {
        let rest = entries.quads & (entries.quads - 1);
        let (shape, place) = draft(face, entries, rest);
        compress::<S>(shape, chosen).store_slice(&mut drafts.shapes[len..][..words]);
        compress::<S>(place, chosen).store_slice(&mut drafts.details[len..][..words]);
        len += chosen.count_ones() as usize;
        entries.quads = rest;
    }
    drafts.len = len;
}

/// For each entry, builds the shape and the place of the draft for the quad at the entry's lowest set bit.
/// `rest` is `entries.quads` without that quad's bit.
#[inline(always)]
fn draft<S: Simd>(face: Face, entries: Entries<S>, rest: Words<S>) -> (Words<S>, Words<S>) {
    let Entries { origins, quads, starts, tall } = entries;
    let end = exponent::<S>(as_float::<S>(quads ^ rest));
    // The run starts at the highest bit of `starts` that is at or below the run's end. If there is
    // none, that float is zero, and the one in `origins` is the larger.
    let start = exponent::<S>(highest_as_float::<S>(starts & (quads ^ (quads - 1))).max(origins));
    let mut index = (origins + start) & POSITION;
    if face.axis() == 0 {
        // These faces use the transposed masks, so swap the x and z fields of the index.
        let difference = (index ^ index >> 6) & 63;
        index ^= difference | difference << 6;
    }
    // Adding 2³¹ − 1 sets the sign bit of a word that has one bit set, but not of a zero word.
    let is_tall = ((tall & (quads ^ rest)) + (Drafts::TALL - 1)) & Drafts::TALL;
    let shape = index | (end - start) << Quad::WIDTH_SHIFT | is_tall;
    (shape, Place::pack::<S>(origins + end - 1))
}

/// Converts each word to an `f32`, whose exponent is the position of the word's highest bit. Every
/// instruction set has this conversion, while few can count leading zeros in a vector.
#[inline(always)]
fn as_float<S: Simd>(bit: Words<S>) -> Words<S> {
    bit.cast_signed().to_float::<S::f32s>().bitcast()
}

/// Converts each word to an `f32` whose exponent is exactly the position of the word's highest bit.
///
/// A float keeps 24 bits, so a long stretch of ones would round up to the next power of two.
/// Clearing the bit below the highest prevents that.
///
/// ```text
/// bits       1 1 0 1 1 1 0 0      (lowest bit on the left)
/// cleared    0 1 0 0 0 1 0 0      bits & !(bits >> 1) is 34, or 1.0625 × 2⁵
/// ```
#[inline(always)]
fn highest_as_float<S: Simd>(bits: Words<S>) -> Words<S> {
    as_float::<S>(bits & !(bits >> 1))
}

/// Reads each float's exponent, which is a bit's position plus [`BIAS`]. Bit 31 makes the float
/// negative, which reads as more than that, so the result is clamped.
#[inline(always)]
fn exponent<S: Simd>(float: Words<S>) -> Words<S> {
    (float >> 23).min(BIAS + 31)
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;
    use crate::InstructionSet;
    use crate::bits::diagram;

    fn highest<S: Simd>(simd: S, bits: u32) -> i32 {
        exponent::<S>(highest_as_float::<S>(Words::<S>::splat(simd, bits)))[0] as i32 - 127
    }

    #[test]
    fn the_highest_bit_is_found_whatever_is_below_it() {
        for set in InstructionSet::available() {
            assert_eq!(dispatch!(set.isa, simd => highest(simd, 0)), -127);
            assert_eq!(dispatch!(set.isa, simd => highest(simd, diagram("11011100") as u32)), 5);
            for bit in 0..32 {
                for below in [0, 1, u32::MAX, 0x5555_5555, 0xaaaa_aaaa] {
                    let bits = 1 << bit | below & ((1 << bit) - 1);
                    assert_eq!(dispatch!(set.isa, simd => highest(simd, bits)), bit, "{set:?}");
                }
            }
        }
    }
}
