//! Stage 4: merge faces into quads without looking at any one of them.
//!
//! Faces join along u into *runs*, and a run is known by two bits: its start and its end. A run
//! *continues* the row before if that has a run with the same start, end and look. Each run that
//! continues nothing is the first row of a quad.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;

use super::cull::Direction;
use super::queue::{Entry, Queue};
use super::rows::{Band, Layer, Rows, lanes};
use crate::mesh::Opacity;
use crate::mesh::bits::Bits;
use crate::voxel::PADDED;

/// The runs of one direction.
#[derive(Zeroable)]
pub(super) struct Runs {
    /// The latest two layers.
    layers: [Marks; 2],
    /// The ends of the runs that continue the row before, in every layer.
    continues: Rows,
}

/// The starts and the ends of the runs in one layer.
#[derive(Zeroable)]
struct Marks {
    starts: Layer,
    ends: Layer,
}

impl Runs {
    /// Culls and merges, from the bottom up, and queues the quads.
    #[inline(always)]
    pub fn merge<S: Simd, const FACE: usize, const AO: bool>(
        &mut self,
        simd: S,
        direction: Direction<FACE>,
        opacity: Opacity,
        queue: &mut Queue,
    ) {
        let Self { layers: [even, odd], continues } = self;
        let (mut latest, mut earlier) = (even, odd);
        let layers = direction.layers(opacity);
        // A layer is queued after the next is merged. It then knows which of its quads go on, and
        // the end of that loop, which no processor can predict, overlaps the merging.
        let (mut waiting, mut rows_waiting) = (0, 0);
        for y in Bits(layers | layers << 1) {
            let mut rows = 0;
            if layers >> y & 1 == 1 {
                let below = (layers >> (y - 1) & 1 == 1).then_some(&*earlier);
                rows = latest.merge::<S, FACE, AO>(simd, direction, opacity, y, below, continues);
            } else if !Direction::<FACE>::VERTICAL {
                // Walls stop at a layer that is skipped, whatever an earlier direction left there.
                for z in direction.inner().bands::<S>() {
                    continues.set_band::<S>(y * PADDED + z, Band::<S>::splat(simd, 0));
                }
            }
            queue.push_layer::<true>(waiting, rows_waiting, |row| Entry {
                quads: earlier.ends.get(row) ^ continues.get(row, 0),
                starts: earlier.starts.get(row),
                tall: continues.get(row, Direction::<FACE>::NEXT),
            });
            (waiting, rows_waiting, latest, earlier) = (y, rows, earlier, latest);
        }
    }

    /// The height of a quad that has two rows or more. Its first run is in `row` and stops at bit
    /// `end`, and `next` is the step to its next row.
    #[inline(always)]
    pub fn height(&self, row: usize, end: usize, next: isize) -> u32 {
        // Most stop soon, so looking at two rows at once makes the branch predictable.
        let third = self.continues.get(row, 2 * next) >> (end % 64) & 1;
        let fourth = self.continues.get(row, 3 * next) >> (end % 64) & third;
        let mut height = (2 + third + fourth) as usize;
        if fourth == 1 {
            while self.continues.get(row + height * next as usize, 0) >> (end % 64) & 1 == 1 {
                height += 1;
            }
        }
        height as u32
    }
}

impl Marks {
    /// Merges layer `y`, and returns one bit for each row in which a quad begins.
    #[inline(always)]
    fn merge<S: Simd, const FACE: usize, const AO: bool>(
        &mut self,
        simd: S,
        direction: Direction<FACE>,
        opacity: Opacity,
        y: usize,
        below: Option<&Self>,
        all_continues: &mut Rows,
    ) -> u64 {
        static NO_RUNS: Marks = Marks { starts: Layer([0; PADDED]), ends: Layer([0; PADDED]) };
        let below = below.unwrap_or(&NO_RUNS);
        let ([same_u, same_v, _], light) = (direction.same_id(), direction.same_light());
        let mut latest = (Band::<S>::splat(simd, 0), Band::<S>::splat(simd, 0));
        let mut rows = 0;
        for z in direction.inner().bands::<S>() {
            let row = y * PADDED + z;
            // Which faces look like the one before them, along u and along v.
            let (mut along, mut across) = (same_u.band(simd, row, 0), same_v.band(simd, row, 0));
            if let Some([light_u, light_v, _]) = light {
                along &= light_u.band(simd, row, Direction::<FACE>::FRONT);
                across &= light_v.band(simd, row, Direction::<FACE>::FRONT);
            }
            if AO {
                let changes = shading_changes(simd, direction, row);
                (along, across) = (along & !changes.0, across & !changes.1);
            }
            let (starts, ends) = runs::<S>(direction.faces(simd, opacity, y, z), along);
            let before = if Direction::<FACE>::VERTICAL {
                (one_row_back::<S>(latest.0, starts), one_row_back::<S>(latest.1, ends))
            } else {
                (below.starts.band(simd, z), below.ends.band(simd, z))
            };
            latest = (starts, ends);

            let continues = shared_ends::<S>(starts & before.0 & across, ends, before.1);
            self.starts.set_band::<S>(z, starts);
            self.ends.set_band::<S>(z, ends);
            all_continues.set_band::<S>(row, continues);
            rows |= ends.simd_ne(continues).to_bitmask() << z;
        }
        if Direction::<FACE>::VERTICAL {
            // The bands may end just before the padding, where every quad stops.
            all_continues.set(y * PADDED + direction.inner().rows() + 1, 0);
        }
        rows
    }
}

/// The faces that may be shaded differently from the one before, along u and along v.
///
/// Two neighbours are shaded alike if the 4×3 voxels in front of them do not change in the
/// direction that joins them.
#[inline(always)]
fn shading_changes<S: Simd, const FACE: usize>(
    simd: S,
    direction: Direction<FACE>,
    row: usize,
) -> (Band<S>, Band<S>) {
    let (front, next) = (Direction::<FACE>::FRONT, Direction::<FACE>::NEXT);
    let opaque = direction.opaque();
    let a = opaque.band(simd, row, front - 2 * next);
    let b = opaque.band(simd, row, front - next);
    let c = opaque.band(simd, row, front);
    let d = opaque.band(simd, row, front + next);
    let along = edges::<S>(b) | edges::<S>(c) | edges::<S>(d);
    (widen::<S>(along), widen::<S>((a ^ b) | (b ^ c) | (c ^ d)))
}

/// The last row of `earlier`, then all rows of `band` but its last.
#[inline(always)]
fn one_row_back<S: Simd>(earlier: Band<S>, band: Band<S>) -> Band<S> {
    match lanes::<S>() {
        2 => earlier.slide::<1>(band),
        4 => earlier.slide::<3>(band),
        _ => earlier.slide::<7>(band),
    }
}

/// The starts and ends of the runs in `faces`, given which faces look like the one before.
///
/// ```text
/// faces     0 1 1 1 1 0 1 0      (lowest bit on the left)
/// alike     0 0 1 1 0 0 0 0
/// starts    0 1 0 0 1 0 1 0
/// ends      0 0 0 1 1 0 1 0
/// ```
#[inline(always)]
fn runs<S: Simd>(faces: Band<S>, alike: Band<S>) -> (Band<S>, Band<S>) {
    let joined = faces & (faces << 1) & alike;
    (faces & !joined, faces & !(joined >> 1))
}

/// Given the starts that two rows share, the ends of the runs that they share whole.
///
/// Subtracting a start borrows from the first end of either row at or above it, and clears that
/// bit. If the cleared bit is an end in both rows, both runs stop there.
///
/// ```text
/// starts         1 0 0 0 1 0 0 0      (lowest bit on the left)
/// ends           0 0 1 0 0 0 1 0
/// ends_before    0 0 1 0 0 1 0 0
/// either         0 0 1 0 0 1 1 0
/// − starts       1 1 0 0 1 0 1 0      bits 2 and 5 are cleared
/// result         0 0 1 0 0 0 0 0      only bit 2 is an end in both
/// ```
#[inline(always)]
fn shared_ends<S: Simd>(starts: Band<S>, ends: Band<S>, ends_before: Band<S>) -> Band<S> {
    ends & ends_before & !((ends | ends_before) - starts)
}

/// The bits that differ from the one before.
#[inline(always)]
fn edges<S: Simd>(bits: Band<S>) -> Band<S> {
    bits ^ (bits << 1)
}

/// Sets the bits on both sides of each set bit.
#[inline(always)]
fn widen<S: Simd>(bits: Band<S>) -> Band<S> {
    bits | (bits << 1) | (bits >> 1)
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level as Isa, dispatch};

    use super::*;
    use crate::mesh::bits::diagram as row;

    fn check_the_examples<S: Simd>(simd: S) {
        let band = |bits| Band::<S>::splat(simd, row(bits));
        let (starts, ends) = runs::<S>(band("01111010"), band("00110000"));
        assert_eq!((starts[0], ends[0]), (row("01001010"), row("00011010")));
        let shared = shared_ends::<S>(band("10001000"), band("00100010"), band("00100100"));
        assert_eq!(shared[0], row("00100000"));
    }

    #[test]
    fn the_worked_examples_are_right() {
        dispatch!(Isa::new(), simd => check_the_examples(simd));
    }
}
