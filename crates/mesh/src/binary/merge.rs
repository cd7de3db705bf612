//! Stage 4: merge faces into quads, working on whole rows and never on a single face.
//!
//! Faces join along u into *runs*, and a run is represented by two bits: its start and its end. A
//! run *continues* the row before if that row has a run with the same start, end, id, light and
//! ambient occlusion. Each run that continues nothing is the first row of a quad.
//!
//! One pass culls, merges and queues each band that has a face.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;

use super::cull::Direction;
use super::emit;
use super::face_rows::FaceRows;
use super::lane::{Band, Lane, lanes};
use super::queue::Queue;
use super::rows::{ROWS, Rows, band_at};
use crate::bits::Bits;
use crate::voxel::PADDED;

/// The memory of the merge stage.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct Merger<L> {
    /// For faces that do not look along y, the runs of the layer below, starting with row 1. Every
    /// run is followed by a row with none, so this is all zeros between directions.
    below: Runs<[L; PADDED]>,
    /// One bit for the last face of each run that continues the row before. Only the rows that were
    /// visited for the latest direction are valid.
    continues: Rows<L>,
}

/// The runs of some rows, as masks.
#[derive(Clone, Copy, Zeroable)]
struct Runs<B> {
    /// The first face of each run.
    starts: B,
    /// The last face of each run.
    ends: B,
    /// The ends of the runs that continue the row before.
    continues: B,
}

impl<L: Lane> Merger<L> {
    /// Merges the faces in `face_rows`, and fills `queue` with the words in which a quad begins.
    ///
    /// Without `MERGE`, each face is a quad of its own. If `is_dense`, every band is queued whole, for
    /// [`singles`](super::singles). `PLAIN` promises that the direction is
    /// [plain](Direction::is_plain) and not dense, which removes those branches from the loop.
    #[inline(always)]
    pub fn merge<
        S: Simd,
        const HORIZONTAL: bool,
        const MERGE: bool,
        const AO: bool,
        const PLAIN: bool,
    >(
        &mut self,
        simd: S,
        direction: Direction<L, HORIZONTAL>,
        face_rows: &FaceRows,
        is_dense: bool,
        queue: &mut Queue,
    ) {
        let next = Direction::<L, HORIZONTAL>::NEXT as usize;
        let direction = if PLAIN { direction.as_plain() } else { direction };
        let none = Band::<S, L>::splat(simd, L::truncate(0));
        // For faces that look along y, the band that was visited last. If that is not adjacent to
        // the present band, its last row has no faces, so it makes no difference.
        let mut last = Runs { starts: none, ends: none, continues: none };
        let mut queued = 0;
        // A band's entries are queued one step late. By then they have been computed, so the
        // processor does not stall on them.
        let mut pending = emit::entries::<S, L>(0, none, none, none);
        let keeps_empty = !PLAIN && is_dense;
        for y in Bits(face_rows.layers_to_visit::<HORIZONTAL>()) {
            let has_faces = HORIZONTAL || face_rows.layers >> y & 1 == 1;
            for band in Bits(face_rows.bands_to_visit::<HORIZONTAL>(y, lanes::<S, L>())) {
                queued = queue.put(pending, queued, keeps_empty);
                // Bands are aligned, and saying so removes the bounds checks.
                let band = band & (PADDED - lanes::<S, L>());
                let row = y * PADDED + 1 + band;
                let faces = direction.faces(simd, row, has_faces);
                let [alike_u, alike_v] = if MERGE {
                    [
                        alike::<S, L, HORIZONTAL, AO, U>(simd, direction, row),
                        alike::<S, L, HORIZONTAL, AO, V>(simd, direction, row),
                    ]
                } else {
                    [none; 2]
                };
                let (starts, ends) = runs(faces, alike_u);
                let before = if HORIZONTAL { last } else { self.below.band(simd, band) };
                let starts_before = rows_before::<S, L, HORIZONTAL>(before.starts, starts);
                let ends_before = rows_before::<S, L, HORIZONTAL>(before.ends, ends);
                let continues = shared_ends(starts & starts_before & alike_v, ends, ends_before);
                self.continues.set_band::<S>(row, continues);
                last = Runs { starts, ends, continues };
                if !HORIZONTAL {
                    self.below.set_band::<S>(band, last);
                }

                // The rows before are now complete: this band says which of their quads are tall.
                let continued = rows_before::<S, L, HORIZONTAL>(before.continues, continues);
                let quads = ends_before ^ continued;
                pending = emit::entries::<S, L>(row - next, quads, starts_before, continues);
            }
        }
        queue.len = queue.put(pending, queued, keeps_empty);
    }

    /// The height of a quad that has two rows or more. Its first run is in `row` and stops at bit
    /// `end`, and `next` is the step to its next row.
    #[inline(always)]
    pub fn height(&self, row: usize, end: usize, next: isize) -> u32 {
        let position = row * 8 * size_of::<L>() + end;
        // Most quads are short, so counting a few rows without branching makes the loop below
        // predictable. The count is kept at the quad's own bit.
        let mut is_open = 1 << (position % 8);
        let mut count = 0;
        for offset in 2..6 {
            is_open &= u32::from(
                self.continues.bytes(offset * next)[position / 8 % (ROWS * size_of::<L>())],
            );
            count += is_open;
        }
        let mut height = 2 + (count >> (position % 8)) as usize;
        while is_open != 0
            && self.continues.get(row + height * next as usize, 0).into() >> (end % 64) & 1 == 1
        {
            height += 1;
        }
        height as u32
    }
}

impl<L: Lane> Runs<[L; PADDED]> {
    #[inline(always)]
    fn band<S: Simd>(&self, simd: S, first: usize) -> Runs<Band<S, L>> {
        Runs {
            starts: band_at(simd, &self.starts, first),
            ends: band_at(simd, &self.ends, first),
            continues: band_at(simd, &self.continues, first),
        }
    }

    #[inline(always)]
    fn set_band<S: Simd>(&mut self, first: usize, runs: Runs<Band<S, L>>) {
        let rows = first..first + lanes::<S, L>();
        runs.starts.store_slice(&mut self.starts[rows.clone()]);
        runs.ends.store_slice(&mut self.ends[rows.clone()]);
        runs.continues.store_slice(&mut self.continues[rows]);
    }
}

/// For each row of `band`, the row before it along v. `last` is the previous band along v.
#[inline(always)]
pub(super) fn rows_before<S: Simd, L: Lane, const HORIZONTAL: bool>(
    last: Band<S, L>,
    band: Band<S, L>,
) -> Band<S, L> {
    match lanes::<S, L>() {
        _ if !HORIZONTAL => last,
        2 => last.slide::<1>(band),
        4 => last.slide::<3>(band),
        8 => last.slide::<7>(band),
        _ => last.slide::<15>(band),
    }
}

/// The index of the u axis of a face's plane.
pub(super) const U: usize = 0;
/// The index of the v axis of a face's plane.
pub(super) const V: usize = 1;

/// The faces of the band at `row` that have the same id, light and ambient occlusion as the
/// previous face along `AXIS`.
#[inline(always)]
pub(super) fn alike<S: Simd, L: Lane, const HORIZONTAL: bool, const AO: bool, const AXIS: usize>(
    simd: S,
    direction: Direction<L, HORIZONTAL>,
    row: usize,
) -> Band<S, L> {
    let mut alike = direction.same_id()[AXIS].band(simd, row, 0);
    let front = direction.front(row);
    if direction.is_lit {
        let light = direction.same_light()[AXIS];
        alike &= L::from_padded_rows::<S>(
            #[inline(always)]
            |offset| light.band(simd, front, offset as isize),
        );
    }
    if AO {
        alike &= !L::from_padded_rows::<S>(
            #[inline(always)]
            |offset| {
                shading_changes::<S, L, HORIZONTAL, AXIS>(simd, direction, front, offset as isize)
            },
        );
    }
    alike
}

/// The faces whose ambient occlusion may differ from that of the previous face along `AXIS`. The
/// voxels in front of the faces are in the band that starts `offset` rows after the row `front`.
///
/// Two neighbouring faces are shaded alike if the opacity of the 4×3 voxels in front of them is
/// constant along `AXIS`.
#[inline(always)]
fn shading_changes<S: Simd, L: Lane, const HORIZONTAL: bool, const AXIS: usize>(
    simd: S,
    direction: Direction<L, HORIZONTAL>,
    front: usize,
    offset: isize,
) -> Band<S> {
    let opaque = direction.opaque();
    let next = Direction::<L, HORIZONTAL>::NEXT;
    let a = opaque.band(simd, front, offset - 2 * next);
    let b = opaque.band(simd, front, offset - next);
    let c = opaque.band(simd, front, offset);
    let d = opaque.band(simd, front, offset + next);
    widen(if AXIS == U { edges(b) | edges(c) | edges(d) } else { (a ^ b) | (b ^ c) | (c ^ d) })
}

/// The starts and ends of the runs in `faces`, given which faces may merge with the previous face
/// (`alike`).
///
/// ```text
/// faces     0 1 1 1 1 0 1 0      (lowest bit on the left)
/// alike     0 0 1 1 0 0 0 0
/// starts    0 1 0 0 1 0 1 0
/// ends      0 0 0 1 1 0 1 0
/// ```
#[inline(always)]
pub(super) fn runs<S: Simd, B: SimdInt<S>>(faces: B, alike: B) -> (B, B) {
    let joined = faces & (faces << 1) & alike;
    (faces & !joined, faces & !(joined >> 1))
}

/// Returns the ends of the runs that have the same start and end in two rows. `starts` holds the
/// starts that the rows share.
///
/// Subtracting a start bit from the combined ends of both rows clears the nearest end bit at or
/// above that start. If the cleared bit is an end in both rows, both runs stop there.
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
pub(super) fn shared_ends<S: Simd, B: SimdInt<S>>(starts: B, ends: B, ends_before: B) -> B {
    ends & ends_before & !((ends | ends_before) - starts)
}

/// Marks each bit that differs from the next lower bit.
#[inline(always)]
fn edges<S: Simd, B: SimdInt<S>>(bits: B) -> B {
    bits ^ (bits << 1)
}

/// Sets the bits on both sides of each set bit.
#[inline(always)]
fn widen<S: Simd, B: SimdInt<S>>(bits: B) -> B {
    bits | (bits << 1) | (bits >> 1)
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level as Isa, dispatch};

    use super::*;
    use crate::bits::diagram as row;

    fn check_the_examples<S: Simd>(simd: S) {
        let band = |bits| Band::<S>::splat(simd, row(bits));
        let (starts, ends) = runs(band("01111010"), band("00110000"));
        assert_eq!((starts[0], ends[0]), (row("01001010"), row("00011010")));
        let shared = shared_ends(band("10001000"), band("00100010"), band("00100100"));
        assert_eq!(shared[0], row("00100000"));
    }

    #[test]
    fn the_worked_examples_are_right() {
        dispatch!(Isa::new(), simd => check_the_examples(simd));
    }
}
