//! Stage 3: find the faces that show, 64 to a row and a band of rows at a time.
//!
//! ```text
//! front     0 0 0 1 1 0 0 0      the row that the faces look at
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

use std::ops::{BitAnd, BitOr, Shl, Shr};

use fearless_simd::prelude::*;

use super::masks::{Masks, Oriented, Same};
use super::queue::{Entry, Queue};
use super::rows::{Band, Inner, LAYER, Layer, Rows, occupied};
use crate::mesh::Opacity;
use crate::mesh::bits::Bits;
use crate::voxel::{Face, PADDED};

/// The masks as one face direction sees them: bits run along u, whichever axis that is.
#[derive(Clone, Copy)]
pub(super) struct Direction<'a, const FACE: usize> {
    masks: &'a Masks,
    /// Whether this direction is truly down.
    is_down: bool,
}

impl<'a, const FACE: usize> Direction<'a, FACE> {
    pub const FACE: Face = Face::ALL[FACE];
    /// Whether the faces look along y, so that all rows of a quad are in one layer.
    pub const VERTICAL: bool = Self::FACE.axis() == 1;
    /// The step from a row to the next along v.
    pub const NEXT: isize = if Self::VERTICAL { 1 } else { LAYER };
    /// The step from a row to the one that its faces look at.
    pub const FRONT: isize =
        if Self::VERTICAL { LAYER } else { 1 } * if Self::FACE.is_positive() { 1 } else { -1 };

    #[inline(always)]
    pub fn new(masks: &'a Masks, is_down: bool) -> Self {
        Self { masks, is_down }
    }

    #[inline(always)]
    fn oriented(self) -> &'a Oriented {
        if Self::FACE.axis() == 0 { &self.masks.along_z } else { &self.masks.along_x }
    }

    #[inline(always)]
    pub fn opaque(self) -> &'a Rows {
        &self.oriented().opaque
    }

    #[inline(always)]
    pub fn inner(self) -> &'a Inner {
        &self.oriented().inner
    }

    /// The rows of the chunk that are not padding.
    #[inline(always)]
    pub fn rows(self) -> usize {
        self.inner().rows() * (self.masks.height - 2)
    }

    /// Voxels with the id of the one before them along u, along v, and along the normal's axis.
    #[inline(always)]
    pub fn same_id(self) -> [&'a Rows; 3] {
        Self::in_order(&self.oriented().same_id)
    }

    /// The same for light, if there is any.
    #[inline(always)]
    pub fn same_light(self) -> Option<[&'a Rows; 3]> {
        self.masks.is_lit.then(|| Self::in_order(&self.oriented().same_light))
    }

    #[inline(always)]
    fn in_order(Same { bit, row, layer }: &Same) -> [&Rows; 3] {
        if Self::VERTICAL { [bit, row, layer] } else { [bit, layer, row] }
    }

    /// Turns `64 * row + bit` into the index of that voxel in its chunk, and back.
    #[inline(always)]
    pub fn swap_axes<T>(bit: T) -> T
    where
        T: Copy
            + BitAnd<u64, Output = T>
            + BitOr<Output = T>
            + Shl<u32, Output = T>
            + Shr<u32, Output = T>,
    {
        if Self::FACE.axis() == 0 {
            bit & 0o770000 | (bit & 0o77) << 6 | bit >> 6 & 0o77
        } else {
            bit
        }
    }

    /// One bit for each layer that may have faces.
    #[inline(always)]
    pub fn layers(self, opacity: Opacity) -> u64 {
        match opacity {
            Opacity::Opaque if self.is_down => self.masks.overhanging,
            Opacity::Opaque => self.masks.exposed,
            Opacity::Translucent if Self::VERTICAL => self.masks.translucent_lids,
            Opacity::Translucent => self.masks.translucent_walls,
        }
    }

    /// Queues every face as a quad of its own.
    #[inline(always)]
    pub fn cull<S: Simd>(self, simd: S, opacity: Opacity, queue: &mut Queue) {
        let mut faces = Layer([0; PADDED]);
        for y in Bits(self.layers(opacity)) {
            let mut rows = 0;
            for z in self.inner().bands::<S>() {
                let band = self.faces(simd, opacity, y, z);
                faces.set_band::<S>(z, band);
                rows |= occupied::<S>(band) << z;
            }
            queue.push_layer::<false>(y, rows, |row| Entry {
                quads: faces.get(row),
                ..Entry::default()
            });
        }
    }

    /// The faces of the band that starts at row `z` of layer `y`.
    #[inline(always)]
    pub fn faces<S: Simd>(self, simd: S, opacity: Opacity, y: usize, z: usize) -> Band<S> {
        let row = y * PADDED + z;
        let open = self.inner().band(simd, z) & !self.opaque().band(simd, row, Self::FRONT);
        match opacity {
            Opacity::Opaque => self.opaque().band(simd, row, 0) & open,
            Opacity::Translucent => {
                // Of two neighbours, the later one records that they are the same.
                let same = self.same_id()[2].band(simd, row, Self::FRONT.max(0));
                self.oriented().translucent.band(simd, row, 0) & open & !same
            }
        }
    }
}
