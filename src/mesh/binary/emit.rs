//! Stage 5: turn each remaining bit into a quad.
//!
//! A loop over the bits of each row would end unpredictably, once a row, and that would cost more
//! than the quads do. So the rows wait in a queue. Each round takes one bit from every row, a band
//! of rows at a time, and keeps the rows that have more:
//!
//! ```text
//! round 1    a 0110    b 0100    c 1011      three quads
//! round 2    a 0010    c 0011                two
//! round 3    c 0001                          one
//! ```
//!
//! Vectors make a draft of each quad. What needs a table or a loop is then filled in, a batch at
//! a time: the id and the occlusion of all, and the height of the few that are tall.

use fearless_simd::prelude::*;

use super::cull::Direction;
use super::ids::Lookup;
use super::merge::Runs;
use super::queue::{Entry, Queue};
use super::rows::{Band, bands, lanes, occupied};
use super::singles;
use crate::mesh::bits::Bits;
use crate::mesh::occlusion::Occlusion;
use crate::mesh::{Mesh, Quad};
use crate::voxel::PADDED;

/// Quads drafted before they are finished: as many as a `u64` can mark as tall.
const BATCH: usize = 64;

/// Adds every quad in the queue to `mesh`.
#[inline(always)]
pub(super) fn all<S: Simd, const FACE: usize, const MERGE: bool, const AO: bool>(
    simd: S,
    ids: Lookup,
    direction: Direction<FACE>,
    runs: &Runs,
    queue: &mut Queue,
    mesh: &mut Mesh,
) {
    // Ordinary terrain has quads in few of its rows, and is spared the search for crowded ones.
    if queue.len() > direction.rows() / 2 {
        singles::emit::<S, FACE, MERGE, AO>(simd, ids, direction, queue, mesh);
    }
    while let queued @ 1.. = queue.take(simd) {
        let mut kept = 0;
        for first in (0..queued).step_by(BATCH) {
            let count = BATCH.min(queued - first);
            let batch = mesh.append_padded::<BATCH>(count);
            let mut tall = 0;
            for offset in bands::<S>(count) {
                let place = first + offset;
                let entries = queue.entries(simd, place);
                let rest = entries.quads & (entries.quads - 1);
                if MERGE {
                    tall |= occupied::<S>(entries.tall & (entries.quads ^ rest)) << offset;
                }
                let drafts = draft::<S, FACE, MERGE, AO>(simd, direction, queue, place);
                drafts.store_slice(bytemuck::cast_slice_mut(&mut batch[offset..][..lanes::<S>()]));
                kept = queue.keep::<S, MERGE>(place, rest, kept);
            }
            finish::<S, FACE, AO>(simd, batch, count, tall, ids, runs);
        }
        queue.set_len(kept);
    }
}

/// Gives each draft its look, and those with a bit in `tall` their height.
#[inline(always)]
fn finish<S: Simd, const FACE: usize, const AO: bool>(
    simd: S,
    drafts: &mut [Quad; BATCH],
    count: usize,
    tall: u64,
    ids: Lookup,
    runs: &Runs,
) {
    // All faces of a quad look alike, so one speaks for them.
    ids.paint(
        simd,
        drafts,
        count,
        #[inline(always)]
        |quad| {
            if AO {
                quad.set_occlusion(Occlusion::from_neighbours(quad.note()));
            }
        },
    );
    for place in Bits(tall) {
        let quad = &mut drafts[place];
        let first = Direction::<FACE>::swap_axes(quad.index() as u64) as usize;
        let (row, end) = (first / PADDED, first % PADDED + usize::from(quad.size()[0]) - 1);
        quad.set_height(runs.height(row, end, Direction::<FACE>::NEXT));
    }
}

/// The first quad of each entry of the band at `place`, with its occluders as its note.
#[inline(always)]
fn draft<S: Simd, const FACE: usize, const MERGE: bool, const AO: bool>(
    simd: S,
    direction: Direction<FACE>,
    queue: &Queue,
    place: usize,
) -> Band<S> {
    let (rows, Entry { quads, starts, .. }) = (queue.rows(simd, place), queue.entries(simd, place));
    // The ones below the lowest set bit count its position.
    let end = (!quads & (quads - 1)).count_ones();
    // The run's start is the nearest one at or below its end.
    let start = if MERGE { highest_bit::<S>(starts & (quads ^ (quads - 1))) } else { end };
    let index = Direction::<FACE>::swap_axes(rows << 6 | start);
    let note = if AO {
        occluders(simd, direction, queue, place, end)
    } else {
        Band::<S>::splat(simd, u64::from(Occlusion::OPEN.0) << 8)
    };
    Quad::drafts(Direction::<FACE>::FACE, index, end - start, note)
}

/// The nine voxels in front of each entry's face at bit `u`, in the order that [`Occlusion`] uses.
#[inline(always)]
fn occluders<S: Simd, const FACE: usize>(
    simd: S,
    direction: Direction<FACE>,
    queue: &Queue,
    place: usize,
    u: Band<S>,
) -> Band<S> {
    let (front, next) = (Direction::<FACE>::FRONT, Direction::<FACE>::NEXT);
    let mut nine = Band::<S>::splat(simd, 0);
    for v in [1, 0, -1] {
        let rows = queue.gather(simd, direction.opaque(), place, front + v * next);
        nine = nine << 3 | (rows >> (u - 1)) & 7;
    }
    nine
}

/// The position of the highest set bit of each lane.
///
/// Few instruction sets count leading zeros in a vector, but a float's exponent is that position.
/// A half of the lane goes into the mantissa of a float so large that its last bit has the half's
/// own weight. Subtracting the large float leaves the half, exactly.
#[inline(always)]
fn highest_bit<S: Simd>(bits: Band<S>) -> Band<S> {
    const LOW: f64 = (1u128 << 52) as f64;
    const HIGH: f64 = (1u128 << 84) as f64;
    let low = ((bits & 0xffff_ffff) | LOW.to_bits()).bitcast::<S::f64s>() - LOW;
    let high = ((bits >> 32) | HIGH.to_bits()).bitcast::<S::f64s>() - HIGH;
    (low.max(high).bitcast::<Band<S>>() >> 52) - 1023
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;
    use crate::InstructionSet;

    fn highest<S: Simd>(simd: S, bits: u64) -> u64 {
        highest_bit::<S>(Band::<S>::splat(simd, bits))[0]
    }

    #[test]
    fn the_highest_bit_is_found_whatever_is_below_it() {
        for set in InstructionSet::available() {
            for bit in 0..64 {
                for bits in [1 << bit, u64::MAX >> (63 - bit)] {
                    assert_eq!(dispatch!(set.isa, simd => highest(simd, bits)), bit, "{set:?}");
                }
            }
        }
    }
}
