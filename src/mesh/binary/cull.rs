//! Stage 3: find the faces that show, 64 to a row and a band of rows at a time.
//!
//! ```text
//! front     0 0 0 1 1 0 0 0      the row that the faces look at
//! opaque    0 1 1 1 1 1 1 0
//! faces     0 1 1 0 0 1 1 0      opaque & !front
//! ```

use std::ops::{BitAnd, BitOr, Shl, Shr};

use fearless_simd::prelude::*;

use super::masks::{Masks, Oriented};
use super::queue::Queue;
use super::rows::{Band, Bits, INNER_ROWS, LAYER, Layer, Rows, bands, occupied};
use crate::mesh::Opacity;
use crate::voxel::{Face, PADDED};

/// The masks as one face direction sees them: bits run along u, whichever axis that is.
#[derive(Clone, Copy)]
pub(super) struct Direction<'a, const FACE: usize> {
    masks: &'a Masks,
}

impl<'a, const FACE: usize> Direction<'a, FACE> {
    pub const FACE: Face = Face::ALL[FACE];
    /// Whether the faces look up or down, so that all rows of a quad are in one layer.
    pub const VERTICAL: bool = Self::FACE.axis() == 1;
    /// The step from a row to the next along v.
    pub const NEXT: isize = if Self::VERTICAL { 1 } else { LAYER };
    /// The step from a row to the one that its faces look at.
    pub const FRONT: isize =
        if Self::VERTICAL { LAYER } else { 1 } * if Self::FACE.is_positive() { 1 } else { -1 };

    #[inline(always)]
    pub fn new(masks: &'a Masks) -> Self {
        Self { masks }
    }

    #[inline(always)]
    fn oriented(self) -> &'a Oriented {
        if Self::FACE.axis() == 0 { &self.masks.along_z } else { &self.masks.along_x }
    }

    #[inline(always)]
    pub fn opaque(self) -> &'a Rows {
        &self.oriented().opaque
    }

    /// Voxels equal to the one before them along u, along v, and along the normal's axis.
    #[inline(always)]
    pub fn same(self) -> [&'a Rows; 3] {
        let Oriented { same_bit, same_row, same_layer, .. } = self.oriented();
        if Self::VERTICAL {
            [same_bit, same_row, same_layer]
        } else {
            [same_bit, same_layer, same_row]
        }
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
            Opacity::Opaque if Self::FACE == Face::NegY => self.masks.overhanging,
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
            for z in bands::<S>() {
                let band = self.faces(simd, opacity, y, z);
                faces.set_band::<S>(z, band);
                rows |= occupied::<S>(band) << z;
            }
            queue.push_layer::<false>(y, rows, &faces, &faces);
        }
    }

    /// The faces of the band that starts at row `z` of layer `y`.
    #[inline(always)]
    pub fn faces<S: Simd>(self, simd: S, opacity: Opacity, y: usize, z: usize) -> Band<S> {
        let row = y * PADDED + z;
        let open = INNER_ROWS.band(simd, z) & !self.opaque().band(simd, row, Self::FRONT);
        match opacity {
            Opacity::Opaque => self.opaque().band(simd, row, 0) & open,
            Opacity::Translucent => {
                // Of two neighbours, the later one records that they are the same.
                let same = self.same()[2].band(simd, row, Self::FRONT.max(0));
                self.oriented().translucent.band(simd, row, 0) & open & !same
            }
        }
    }
}
