//! Finds which rows have a face in each direction, so that later stages visit only those.
//!
//! Testing each row for zero is slow, since its result must leave the vector. But a row along x is a
//! column of the transposed masks. So ORing together a layer's transposed faces gives one bit for
//! each row that has a face:
//!
//! ```text
//!                  z ─▶
//! faces, x = 1     0 1 0 0 0 0
//! faces, x = 2     0 1 1 0 0 0
//! faces, x = 3     0 0 0 0 1 0
//! ORed             0 1 1 0 1 0      rows 1, 2 and 4 have a face
//! ```

use bytemuck::Zeroable;
use fearless_simd::prelude::*;

use super::lane::Band;
use super::masks::{Masks, OrientedMasks};
use super::rows::{LAYER, occupied};
use crate::Opacity;
use crate::bits::Bits;
use crate::voxel::{Face, PADDED};

/// The rows that have a face of one direction and opacity.
#[derive(Zeroable)]
pub(super) struct FaceRows {
    /// One bit for each layer that has such a row.
    pub layers: u64,
    /// For each layer in `layers`, one bit for each such row. The other layers hold stale masks.
    pub rows: [u64; PADDED],
}

impl FaceRows {
    /// One bit for each layer that the merge stage must visit. `HORIZONTAL` says whether the faces
    /// look along y.
    ///
    /// A row's quads are known only once the next row along v has been seen. So the merge stage
    /// visits each row that has a face, and also the row after it.
    #[inline(always)]
    pub fn layers_to_visit<const HORIZONTAL: bool>(&self) -> u64 {
        if HORIZONTAL { self.layers } else { self.layers | self.layers << 1 }
    }

    /// The bands of `lanes` rows that the merge stage must visit in layer `y`. Each has a bit at its
    /// first row, counting from row 1.
    #[inline(always)]
    pub fn bands_to_visit<const HORIZONTAL: bool>(&self, y: usize, lanes: usize) -> u64 {
        let in_layer = |y: usize| self.rows[y % PADDED] * (self.layers >> y & 1);
        let rows_after = if HORIZONTAL { in_layer(y) << 1 } else { in_layer(y - 1) };
        let mut rows = (in_layer(y) | rows_after) >> 1;
        // The bits of each band are ORed into its first bit.
        for round in 0..lanes.ilog2() {
            rows |= rows >> (1 << round);
        }
        rows & (u64::MAX / ((1 << lanes) - 1))
    }

    /// Whether over 7/8 of the rows have a face, in the layers that have any, and those are
    /// more than a few. A layer has
    /// `rows_per_layer` rows that are not padding.
    #[inline(always)]
    pub fn is_crowded(&self, rows_per_layer: usize) -> bool {
        let layers = self.layers.count_ones() as usize;
        let rows: u32 = Bits(self.layers).map(|y| self.rows[y].count_ones()).sum();
        layers > 2 && 8 * rows as usize > 7 * rows_per_layer * layers
    }
}

impl Masks {
    /// Records the rows of layer `y` that have an opaque face, for each direction. Returns one bit
    /// for each row along x that has a face in any direction.
    ///
    /// The `opaque` masks of the layer and of its two neighbours must have been transposed.
    #[inline(always)]
    pub fn find_opaque_faces<S: Simd>(&mut self, simd: S, y: usize) -> u64 {
        let zero = Band::<S>::splat(simd, 0);
        let [mut pos_x, mut neg_x, mut pos_y, mut neg_y, mut pos_z, mut neg_z] = [zero; 6];
        let OrientedMasks { inner, opaque, .. } = &self.along_x;
        for z in inner.bands::<S, u64>() {
            let here = opaque.band(simd, y * PADDED + z, 0);
            let voxels = here & inner.band(simd, z);
            pos_x |= voxels & !(here >> 1);
            neg_x |= voxels & !(here << 1);
        }
        let mut either_x = zero;
        let OrientedMasks { inner, opaque, .. } = &self.along_z;
        for x in inner.bands::<S, u64>() {
            let row = y * PADDED + x;
            let here = opaque.band(simd, row, 0);
            let voxels = here & inner.band(simd, x);
            pos_y |= voxels & !opaque.band(simd, row, LAYER);
            neg_y |= voxels & !opaque.band(simd, row, -LAYER);
            pos_z |= voxels & !(here >> 1);
            neg_z |= voxels & !(here << 1);
            either_x |= voxels & !(opaque.band(simd, row, -1) & opaque.band(simd, row, 1));
        }
        let rows = [
            union::<S>(pos_x),
            union::<S>(neg_x),
            union::<S>(pos_y),
            union::<S>(neg_y),
            union::<S>(pos_z),
            union::<S>(neg_z),
        ];
        self.record(Opacity::Opaque, y, rows);
        union::<S>(either_x) | rows[2] | rows[3] | rows[4] | rows[5]
    }

    /// Does for translucent faces what [`find_opaque_faces`](Self::find_opaque_faces) does for
    /// opaque ones. Most layers of a sea have no face, so this avoids transposing them.
    #[inline(always)]
    pub fn find_translucent_faces<S: Simd>(&mut self, simd: S, y: usize) -> u64 {
        let OrientedMasks { inner, opaque, translucent, same_id, .. } = &self.along_x;
        let (mut rows, mut any) = ([0; 6], 0);
        for z in inner.bands::<S, u64>() {
            let row = y * PADDED + z;
            let voxels = translucent.band(simd, row, 0) & inner.band(simd, z);
            let (here, same) = (opaque.band(simd, row, 0), same_id.bit.band(simd, row, 0));
            // A face is hidden if the voxel in front is opaque or has the same id.
            let hidden = [
                (here | same) >> 1,
                here << 1 | same,
                opaque.band(simd, row, LAYER) | same_id.layer.band(simd, row, LAYER),
                opaque.band(simd, row, -LAYER) | same_id.layer.band(simd, row, 0),
                opaque.band(simd, row, 1) | same_id.row.band(simd, row, 1),
                opaque.band(simd, row, -1) | same_id.row.band(simd, row, 0),
            ];
            let buried = hidden[0] & hidden[1] & hidden[2] & hidden[3] & hidden[4] & hidden[5];
            let exposed = occupied::<S, u64>(voxels & !buried);
            if exposed == 0 {
                continue;
            }
            any |= exposed << z;
            for face in Face::ALL {
                let faces = voxels & !hidden[face as usize];
                rows[face as usize] |= if face.axis() == 0 {
                    union::<S>(faces)
                } else {
                    occupied::<S, u64>(faces) << z
                };
            }
        }
        self.record(Opacity::Translucent, y, rows);
        any
    }

    #[inline(always)]
    fn record(&mut self, opacity: Opacity, y: usize, rows: [u64; 6]) {
        for face in Face::ALL {
            let group = &mut self.faces[opacity.group(face)];
            group.rows[y % PADDED] = rows[face as usize];
            group.layers |= u64::from(rows[face as usize] != 0) << y;
        }
    }

    /// One bit for each layer that has a face that looks along x. Only those layers need all their
    /// masks transposed.
    #[inline(always)]
    pub fn layers_facing_x(&self, opacity: Opacity) -> u64 {
        self.faces[opacity.group(Face::PosX)].layers | self.faces[opacity.group(Face::NegX)].layers
    }
}

/// ORs together the rows of a band.
#[inline(always)]
fn union<S: Simd>(band: Band<S>) -> u64 {
    band.as_slice().iter().fold(0, |all, row| all | row)
}
