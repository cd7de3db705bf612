//! Stage 4: merge faces into quads without looking at any one of them.
//!
//! Faces join along u into *runs*, and a run is known by two bits: its start and its end. A run
//! *continues* the row before if that has a run with the same start, end and look. Each run that
//! continues nothing is the first row of a quad.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;

use super::cull::Direction;
use super::emit::{Pending, Sizes};
use super::rows::{Band, Rows};

/// What [`Runs::merge`] leaves behind for measuring the quads of one direction.
#[derive(Zeroable)]
pub(super) struct Runs {
    starts: Rows,
    /// The ends of the runs that continue the row before. All zero between directions.
    continues: Rows,
}

impl Runs {
    /// Replaces the faces in `pending` by one bit for each quad, at the end of its first run.
    #[inline(always)]
    pub fn merge<S: Simd, const FACE: usize, const AO: bool>(
        &mut self,
        simd: S,
        direction: Direction<FACE>,
        bands: &[u16],
        pending: &mut Pending,
    ) -> usize {
        let next = Direction::<FACE>::NEXT;
        let [same_u, same_v, _] = direction.same();
        let mut queued = 0;
        // Backwards, so that the row before still holds its faces.
        for &row in bands.iter().rev() {
            let row = usize::from(row);
            let mut alike = Alike {
                along: same_u.band(simd, row, 0),
                along_before: same_u.band(simd, row, -next),
                across: same_v.band(simd, row, 0),
            };
            if AO {
                alike.require_same_shading(simd, direction, row);
            }
            let (starts, ends) = runs(pending.bits.band(simd, row, 0), alike.along);
            let before = runs(pending.bits.band(simd, row, -next), alike.along_before);
            let continues = shared_ends(starts & before.0 & alike.across, ends, before.1);
            self.starts.set_band(row, starts);
            self.continues.set_band(row, continues);
            pending.bits.set_band(row, ends & !continues);
            queued = pending.enqueue(queued, row, ends & !continues);
        }
        queued
    }

    /// Zeroes what [`merge`](Self::merge) wrote, which costs less than zeroing everything.
    #[inline(always)]
    pub fn clear<S: Simd>(&mut self, simd: S, bands: &[u16]) {
        for &row in bands {
            self.continues.set_band(usize::from(row), Band::splat(simd, 0));
        }
    }
}

/// Which faces of a band look like a neighbour.
struct Alike<S: Simd> {
    /// Like the face before them along u.
    along: Band<S>,
    /// The same, for the rows before the band's.
    along_before: Band<S>,
    /// Like the face in the row before.
    across: Band<S>,
}

impl<S: Simd> Alike<S> {
    /// Two neighbours are shaded alike if the 4×3 voxels in front of them do not change in the
    /// direction that joins them.
    #[inline(always)]
    fn require_same_shading<const FACE: usize>(
        &mut self,
        simd: S,
        direction: Direction<FACE>,
        row: usize,
    ) {
        let (front, next) = (Direction::<FACE>::FRONT, Direction::<FACE>::NEXT);
        let opaque = direction.opaque();
        let a = opaque.band(simd, row, front - 2 * next);
        let b = opaque.band(simd, row, front - next);
        let c = opaque.band(simd, row, front);
        let d = opaque.band(simd, row, front + next);
        self.across &= !widen((a ^ b) | (b ^ c) | (c ^ d));
        let middle = edges(b) | edges(c);
        self.along &= !widen(middle | edges(d));
        self.along_before &= !widen(middle | edges(a));
    }
}

impl Sizes for &Runs {
    #[inline(always)]
    fn size(self, row: usize, end: u32, next: isize) -> [u32; 2] {
        // The run's start is the nearest one at or below its end.
        let width = 1 + (self.starts.get(row, 0) << (63 - end)).leading_zeros();

        // Few quads are tall, so looking at several rows at once makes the branch predictable.
        let one = self.continues.get(row, next);
        let two = self.continues.get(row, 2 * next) & one;
        let three = self.continues.get(row, 3 * next) & two;
        let mut height = 1 + (one >> end & 1) as u32 + (two >> end & 1) as u32;
        if three >> end & 1 == 1 {
            height += 1;
            while self.continues.get(row + height as usize * next as usize, 0) >> end & 1 == 1 {
                height += 1;
            }
        }
        [width, height]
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
    use fearless_simd::{Level, dispatch};

    use super::*;

    /// Reads a row as the diagrams write it, with the lowest bit on the left.
    fn row(bits: &str) -> u64 {
        bits.bytes().rev().fold(0, |row, bit| row << 1 | u64::from(bit == b'1'))
    }

    #[test]
    fn the_worked_examples_are_right() {
        dispatch!(Level::new(), simd => {
            let band = |bits| Band::splat(simd, row(bits));
            let (starts, ends) = runs(band("01111010"), band("00110000"));
            assert_eq!((starts[0], ends[0]), (row("01001010"), row("00011010")));
            let shared = shared_ends(band("10001000"), band("00100010"), band("00100100"));
            assert_eq!(shared[0], row("00100000"));
        });
    }
}
