//! Stage 3: find the visible faces. A row holds 64 voxels, and one step processes a band of rows
//! (as many as fit in a SIMD vector).
//!
//! ```text
//! front     0 0 0 1 1 0 0 0      the row in front of the faces
//! opaque    0 1 1 1 1 1 1 0
//! faces     0 1 1 0 0 1 1 0      opaque & !front
//! ```
//!
//! Each direction reads masks whose bits run along its u:
//!
//! | Faces | Masks | Bit | Row | Layer |
//! |---|---|---|---|---|
//! | ±x | `along_z` | u (z) | normal (x) | v (y) |
//! | ±y | `along_x` | u (x) | v (z) | normal (y) |
//! | ±z | `along_x` | u (x) | normal (z) | v (y) |

use fearless_simd::prelude::*;

use super::lane::{Band, Lane};
use super::masks::{EqualityMasks, Masks, OrientedMasks, SameIds};
use super::rows::{Interior, LAYER, Rows};
use crate::Opacity;
use crate::voxel::Face;

/// A view of the masks for faces of one direction and opacity, in which bits always run along u.
///
/// `HORIZONTAL` faces look along y, so all rows of one quad are in the same layer. For vertical
/// faces, each row of a quad is in the next layer.
#[derive(Clone, Copy)]
pub(super) struct Direction<'a, L, const HORIZONTAL: bool> {
    pub face: Face,
    pub is_lit: bool,
    opacity: Opacity,
    masks: &'a OrientedMasks,
    same_id: &'a EqualityMasks<L>,
}

impl<'a, L: Lane, const HORIZONTAL: bool> Direction<'a, L, HORIZONTAL> {
    /// The step in row index from one row of faces to the next along v.
    pub const NEXT: isize = if HORIZONTAL { 1 } else { LAYER };

    #[inline(always)]
    pub fn new(masks: &'a Masks, alike: &'a SameIds<L>, face: Face, opacity: Opacity) -> Self {
        let (oriented, same_id) = match face.axis() {
            0 => (&masks.along_z, &alike.along_z),
            _ => (&masks.along_x, &alike.along_x),
        };
        Self { face, is_lit: masks.is_lit, opacity, masks: oriented, same_id }
    }

    /// Whether the faces are opaque and have no light, as most are.
    #[inline(always)]
    pub fn is_plain(self) -> bool {
        self.opacity == Opacity::Opaque && !self.is_lit
    }

    /// This direction, which must be [plain](Self::is_plain), in a form that shows the compiler so.
    #[inline(always)]
    pub fn as_plain(self) -> Self {
        Self { opacity: Opacity::Opaque, is_lit: false, ..self }
    }

    /// The index of the row in front of the faces of `row`.
    #[inline(always)]
    pub fn front(self, row: usize) -> usize {
        let step = if HORIZONTAL { LAYER } else { 1 };
        row.wrapping_add_signed(if self.face.is_positive() { step } else { -step })
    }

    /// The steps from a row to the three rows that shade its faces: the row in front, and those
    /// before and after it along v.
    #[inline(always)]
    pub fn rows_in_front(self) -> [isize; 3] {
        let front = self.front(0).cast_signed();
        [front - Self::NEXT, front, front + Self::NEXT]
    }

    #[inline(always)]
    pub fn opaque(self) -> &'a Rows {
        &self.masks.opaque
    }

    #[inline(always)]
    pub fn inner(self) -> &'a Interior {
        &self.masks.inner
    }

    /// The masks of the voxels that have the same id as the previous voxel along u, and along v.
    #[inline(always)]
    pub fn same_id(self) -> [&'a Rows<L>; 2] {
        let [u, v, _] = Self::in_order(self.same_id);
        [u, v]
    }

    /// The masks of the voxels that have the same light as the previous voxel along u, and along v.
    /// Valid only if [`is_lit`](Self::is_lit) is set.
    #[inline(always)]
    pub fn same_light(self) -> [&'a Rows; 2] {
        let [u, v, _] = Self::in_order(&self.masks.same_light);
        [u, v]
    }

    /// Orders three equality masks as along u, along v and along the normal.
    #[inline(always)]
    fn in_order<T>(EqualityMasks { bit, row, layer }: &EqualityMasks<T>) -> [&Rows<T>; 3] {
        if HORIZONTAL { [bit, row, layer] } else { [bit, layer, row] }
    }

    /// The visible faces of the band that starts at `row`, with the padding masked off. The masks of
    /// a layer with no faces may be stale, so unless `has_faces`, the band gets none.
    #[inline(always)]
    pub fn faces<S: Simd>(self, simd: S, row: usize, has_faces: bool) -> Band<S, L> {
        L::from_padded_rows::<S>(
            #[inline(always)]
            |offset| {
                self.exposed(simd, row, offset)
                    & self.inner().band_if(simd, row + offset, has_faces)
            },
        )
    }

    /// The visible faces of the `u64` band that starts `offset` rows after `row`, including faces
    /// of the padding.
    #[inline(always)]
    fn exposed<S: Simd>(self, simd: S, row: usize, offset: usize) -> Band<S> {
        let front = self.front(row);
        let offset = offset as isize;
        let open = !self.opaque().band(simd, front, offset);
        match self.opacity {
            Opacity::Opaque => self.opaque().band(simd, row, offset) & open,
            Opacity::Translucent => {
                // The equality of two neighbours is recorded in the row with the higher index.
                let same =
                    Self::in_order(&self.masks.same_id)[2].band(simd, row.max(front), offset);
                self.masks.translucent.band(simd, row, offset) & open & !same
            }
        }
    }
}
