//! Finds faces that overlap in one plane, and how far to move one of them.
//!
//! Such faces z-fight, and a path tracer renders them black. A solid face is moved backwards, which
//! leaves its box closed. A see-through face is moved forwards, so that it stays in front of
//! whatever it lay on.
//!
//! The planes next to a side of a cell are shared out, so that a block can be baked without knowing
//! its neighbours:
//!
//! | Steps inside the cell | What may lie there |
//! |---|---|
//! | 0 | The sides of opaque cubes, and other faces that look out of the cell and meet no face |
//! | 1 | The cell's own solid faces that an export has [nudged](super::Patch::nudged) backwards |
//! | 2 | The neighbour's see-through faces that an export has nudged forwards |
//! | 4 | The cell's fluid |
//! | Any other | The rest of the block's faces |
//!
//! A face that reaches out of its cell can lie in any plane, so an export compares it with the faces
//! that it meets there.

use glam::Vec3;

use super::geometry::{EPSILON, Z_FIGHT_OFFSET};

/// The least distance by which a face is moved, in blocks. The corners of facets are rounded to it.
pub const STEP: f32 = 1.0 / 4096.0;
/// How far a solid face in a side of its cell is nudged backwards, in blocks.
pub(super) const SOLID_NUDGE: f32 = STEP;
/// How far a see-through face in a side of its cell is nudged forwards, in blocks. It ends up
/// behind the neighbour's solid faces, even if they are nudged too.
pub(super) const SEE_THROUGH_NUDGE: f32 = 2.0 * STEP;
/// The depths inside a side of a cell at which a block's model must have no face, in blocks.
pub const RESERVED_DEPTHS: [f32; 3] = [SOLID_NUDGE, SEE_THROUGH_NUDGE, Z_FIGHT_OFFSET];
/// The furthest that a face is moved, in blocks. Only a pile of dozens of faces needs more.
pub const MAX_SHIFT: f32 = 1.0 / 32.0;

/// Two faces are parallel if the cosine of the angle between them is at least this.
const MIN_PARALLEL_COSINE: f32 = 0.9999;

/// The outline of a flat, convex face.
#[derive(Clone, Copy)]
pub struct FlatQuad {
    /// The corners in blocks, counter-clockwise from the front.
    pub corners: [Vec3; 4],
    /// The unit normal.
    pub normal: Vec3,
}

impl FlatQuad {
    /// How far `other` is in front of this face, in blocks, if they are parallel, near enough for a
    /// move to matter, and overlap when seen along the normal.
    #[inline]
    pub fn gap_to(&self, other: &Self) -> Option<f32> {
        let cosine = self.normal.dot(other.normal);
        if cosine.abs() < MIN_PARALLEL_COSINE {
            return None;
        }
        // Rounding tilts a small face more than a large one, so use the plane of the larger.
        let is_larger = self.diagonal_squared() >= other.diagonal_squared();
        let normal = if is_larger { self.normal } else { other.normal * cosine.signum() };
        let gap = normal.dot(other.centre() - self.centre());
        let overlaps = gap.abs() <= 2.0 * MAX_SHIFT
            && !self.has_separating_edge(other)
            && !other.has_separating_edge(self);
        overlaps.then_some(gap)
    }

    /// The gap below which a parallel face counts as in this face's plane, in blocks. It is wider
    /// for a slanted face, because rounding moves its corners out of their plane.
    #[inline]
    pub fn clearance(&self) -> f32 {
        if self.normal.abs().max_element() > MIN_PARALLEL_COSINE {
            0.75 * STEP
        } else {
            1.75 * STEP
        }
    }

    /// The least distance, from `least` up in whole steps, by which this face can move without
    /// ending in the plane of another. `gaps` has the distance to each of the others, measured in
    /// the direction of the move. The result is at most [`MAX_SHIFT`].
    pub fn first_free_shift(&self, least: f32, gaps: &mut [f32]) -> f32 {
        gaps.sort_unstable_by(f32::total_cmp);
        let clearance = self.clearance();
        let mut shift = least;
        for &gap in &*gaps {
            while (gap - shift).abs() < clearance {
                shift += STEP;
            }
        }
        shift.min(MAX_SHIFT)
    }

    #[inline]
    fn centre(&self) -> Vec3 {
        0.25 * self.corners.iter().sum::<Vec3>()
    }

    #[inline]
    fn diagonal_squared(&self) -> f32 {
        self.corners[0].distance_squared(self.corners[2])
    }

    /// Whether all of `other` is outside one of this face's edges. Faces that only touch are
    /// separate.
    fn has_separating_edge(&self, other: &Self) -> bool {
        (0..4).any(|corner| {
            let start = self.corners[corner];
            let edge = self.corners[(corner + 1) % 4] - start;
            let Some(inwards) = self.normal.cross(edge).try_normalize() else { return false };
            other.corners.iter().all(|&point| inwards.dot(point - start) < 0.25 * EPSILON)
        })
    }
}
