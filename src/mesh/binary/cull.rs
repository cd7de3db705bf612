//! Stage 3: find the faces that show, 64 to a row and a band of rows at a time.
//!
//! ```text
//! front     0 0 0 1 1 0 0 0      the row that the faces look at
//! opaque    0 1 1 1 1 1 1 0
//! faces     0 1 1 0 0 1 1 0      opaque & !front
//! ```

use bytemuck::Zeroable;
use fearless_simd::prelude::*;

use super::masks::{Masks, Oriented};
use super::rows::{BAND, Band, Bits, INNER_ROWS, LAYER, ROWS, Rows, occupied};
use crate::mesh::Opacity;
use crate::voxel::{Face, PADDED};

/// Room for the first row of every band.
#[derive(Zeroable)]
pub(super) struct Bands([u16; ROWS / BAND]);

/// The masks as one face direction sees them: bits run along u, whichever axis that is.
#[derive(Clone, Copy)]
pub(super) struct Direction<'a, const FACE: usize> {
    masks: &'a Masks,
}

impl<'a, const FACE: usize> Direction<'a, FACE> {
    pub const FACE: Face = Face::ALL[FACE];
    const VERTICAL: bool = Self::FACE.axis() == 1;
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

    /// The index in the chunk of the voxel at `64 * row + bit`, and the step to the next along u.
    #[inline(always)]
    pub fn voxel(bit: u32) -> (u32, u32) {
        if Self::FACE.axis() == 0 {
            (bit & 0o770000 | (bit & 0o77) << 6 | bit >> 6 & 0o77, PADDED as u32)
        } else {
            (bit, 1)
        }
    }

    /// Writes the faces of one opacity, and returns the bands that have any.
    #[inline(always)]
    pub fn cull<'b, S: Simd>(
        self,
        simd: S,
        opacity: Opacity,
        faces: &mut Rows,
        bands: &'b mut Bands,
    ) -> &'b [u16] {
        let count = match opacity {
            Opacity::Opaque => self.scan(simd, Opacity::Opaque, faces, bands),
            Opacity::Translucent => self.scan(simd, Opacity::Translucent, faces, bands),
        };
        &bands.0[..count]
    }

    #[inline(always)]
    fn scan<S: Simd>(
        self,
        simd: S,
        opacity: Opacity,
        faces: &mut Rows,
        bands: &mut Bands,
    ) -> usize {
        let mut count = 0;
        for y in Bits(self.masks.layers(opacity)) {
            for band in 0..PADDED / BAND {
                let (z, row) = (band * BAND, y * PADDED + band * BAND);
                let inner = Band::from_slice(simd, &INNER_ROWS[z..z + BAND]);
                let showing = self.showing(simd, opacity, row) & inner;
                faces.set_band(row, showing);
                // Always write, and keep it only if it counts: no branch to mispredict.
                bands.0[count % (ROWS / BAND)] = row as u16;
                count += usize::from(occupied(showing) != 0);
            }
        }
        count
    }

    #[inline(always)]
    fn showing<S: Simd>(self, simd: S, opacity: Opacity, row: usize) -> Band<S> {
        let open = !self.opaque().band(simd, row, Self::FRONT);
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
