//! Stage 1: bytes to bits. One vector compare turns a row of 64 voxels into a `u64`.
//!
//! ```text
//! voxels    . . 1 1 1 2 2 .      (x grows to the right)
//! opaque    0 0 1 1 1 1 1 0
//! same      ? 1 0 1 1 0 1 0      equal to the voxel before it
//! ```
//!
//! Only `opaque` is made for every row. The three `same` masks are made for the rows that have a
//! face, and what stays in the others from an earlier chunk is never looked at.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use super::rows::{Band, Bits, INNER, INNER_ROWS, LAYER, ROWS, Rows, bands, occupied};
use super::transpose::transpose;
use crate::mesh::Input;
use crate::voxel::{AIR, MaterialSet, PADDED, PaddedChunk};

/// The masks of a chunk with their bits along one axis.
#[derive(Zeroable)]
pub(super) struct Oriented {
    pub opaque: Rows,
    pub translucent: Rows,
    /// Voxels equal to the one in the bit before.
    pub same_bit: Rows,
    /// Voxels equal to the one in the row before.
    pub same_row: Rows,
    /// Voxels equal to the one in the layer below.
    pub same_layer: Rows,
}

#[derive(Zeroable)]
pub(super) struct Masks {
    /// Bits along x and rows along z.
    pub along_x: Oriented,
    /// Bits along z and rows along x.
    pub along_z: Oriented,
    /// One bit for each layer that has an opaque face.
    pub exposed: u64,
    /// One bit for each layer that has an opaque face that looks down. Open ground has none.
    pub overhanging: u64,
    /// One bit for each layer that has a translucent face that looks up or down.
    pub translucent_lids: u64,
    /// The same for those that look sideways. Still water has none.
    pub translucent_walls: u64,
}

impl Masks {
    /// Reads the chunk once, from the bottom up. Each layer is compared with its neighbours just
    /// after the one above is read, while all three are in the nearest cache.
    #[inline(always)]
    pub fn build<S: Simd, const MERGE: bool>(&mut self, simd: S, input: Input) {
        let masks = &mut self.along_x;
        let (mut exposed, mut overhanging, mut translucent) = (0, 0, 0);
        for above in 0..PADDED {
            translucent |= u64::from(masks.classify(simd, input, above)) << above;
            if above >= 2 {
                let y = above - 1;
                let (rows, overhangs) = masks.exposed_rows(simd, y);
                overhanging |= u64::from(overhangs) << y;
                exposed |= u64::from(rows != 0) << y;
                if translucent >> (y - 1) & 0b11 != 0 {
                    // Translucent faces are culled by `same`, so every row needs it.
                    masks.compare(simd, input.chunk, y, u64::MAX);
                } else if MERGE {
                    masks.compare(simd, input.chunk, y, rows);
                }
            }
        }
        if translucent >> (PADDED - 2) & 1 == 1 {
            masks.compare(simd, input.chunk, PADDED - 1, u64::MAX);
        }
        (self.exposed, self.overhanging) = (exposed, overhanging);
        (self.translucent_lids, self.translucent_walls) = (0, 0);
        for y in Bits(translucent & INNER) {
            let (lids, walls) = masks.translucent_faces(simd, y);
            self.translucent_lids |= u64::from(lids) << y;
            self.translucent_walls |= u64::from(walls) << y;
        }
    }

    /// Fills `along_z`, for the layers in which something will read it.
    #[inline(always)]
    pub fn turn<S: Simd, const MERGE: bool>(&mut self, simd: S, ao: bool) {
        let Self { exposed, translucent_walls: translucent, .. } = *self;
        let faces = exposed | translucent;
        let occluders = if ao { faces | faces << 1 | faces >> 1 } else { faces };
        let merging = if MERGE { faces } else { 0 };
        let (from, to) = (&self.along_x, &mut self.along_z);
        for (layers, from, to) in [
            (occluders, &from.opaque, &mut to.opaque),
            (merging, &from.same_row, &mut to.same_bit),
            (merging, &from.same_layer, &mut to.same_layer),
            (translucent, &from.translucent, &mut to.translucent),
            (translucent, &from.same_bit, &mut to.same_row),
        ] {
            for y in Bits(layers) {
                transpose(simd, from.layer(y), to.layer_mut(y));
            }
        }
    }
}

impl Oriented {
    /// Makes a layer's `opaque` mask. If it has translucent voxels, makes that mask and says so.
    #[inline(always)]
    fn classify<S: Simd>(&mut self, simd: S, input: Input, y: usize) -> bool {
        let voxels = &input.chunk.rows()[y * PADDED..][..PADDED];
        let ahead = &input.chunk.rows()[(y + 2).min(PADDED - 1) * PADDED..][..PADDED];
        let opaque = self.opaque.layer_mut(y);
        let ranges = input.translucent.ranges();
        let (Some(first), Some(last)) = (ranges.first(), ranges.last()) else {
            for ((mask, row), ahead) in opaque.iter_mut().zip(voxels).zip(ahead) {
                prefetch(simd, ahead);
                *mask = !u8x64::load_array_ref(simd, row).simd_eq(AIR).to_bitmask();
            }
            return false;
        };

        // Subtraction wraps, so the least difference says whether any voxel lies between the
        // lowest and the highest translucent material. Most layers end here.
        let mut least = u8x64::splat(simd, u8::MAX);
        for ((mask, row), ahead) in opaque.iter_mut().zip(voxels).zip(ahead) {
            prefetch(simd, ahead);
            let row = u8x64::load_array_ref(simd, row);
            *mask = !row.simd_eq(AIR).to_bitmask();
            least = least.min(row - *first.start());
        }
        least.simd_le(last.end() - first.start()).any_true()
            && self.split_translucent(simd, voxels, input.translucent, y)
    }

    /// Moves a layer's translucent voxels from `opaque` to `translucent`, and says if it has any.
    #[inline(always)]
    fn split_translucent<S: Simd>(
        &mut self,
        simd: S,
        voxels: &[[u8; PADDED]],
        materials: &MaterialSet,
        y: usize,
    ) -> bool {
        let translucent = self.translucent.layer_mut(y);
        translucent.fill(0);
        for range in materials.ranges() {
            let (start, span) = (*range.start(), range.end() - range.start());
            for (mask, row) in translucent.iter_mut().zip(voxels) {
                *mask |= (u8x64::load_array_ref(simd, row) - start).simd_le(span).to_bitmask();
            }
        }
        let mut any = 0;
        for (opaque, translucent) in self.opaque.layer_mut(y).iter_mut().zip(translucent) {
            *opaque &= !*translucent;
            any |= *translucent;
        }
        any != 0
    }

    /// One bit for each row of a layer that has an opaque face, and whether any looks down.
    #[inline(always)]
    fn exposed_rows<S: Simd>(&self, simd: S, y: usize) -> (u64, bool) {
        let (mut rows, mut overhangs) = (0, Band::<S>::splat(simd, 0));
        for z in bands::<S>() {
            let (row, opaque) = (y * PADDED + z, &self.opaque);
            let (here, below) = (opaque.band(simd, row, 0), opaque.band(simd, row, -LAYER));
            let buried = (here << 1)
                & (here >> 1)
                & (opaque.band(simd, row, -1) & opaque.band(simd, row, 1))
                & (below & opaque.band(simd, row, LAYER));
            let inner = here & INNER_ROWS.band(simd, z);
            rows |= occupied::<S>(inner & !buried) << z;
            overhangs |= inner & !below;
        }
        (rows, occupied::<S>(overhangs) != 0)
    }

    /// Whether a layer has a translucent face that looks up or down, and one that looks sideways.
    #[inline(always)]
    fn translucent_faces<S: Simd>(&self, simd: S, y: usize) -> (bool, bool) {
        let (mut lids, mut walls) = (Band::<S>::splat(simd, 0), Band::<S>::splat(simd, 0));
        for z in bands::<S>() {
            let row = y * PADDED + z;
            let inner = self.translucent.band(simd, row, 0) & INNER_ROWS.band(simd, z);
            let (opaque, same) = (self.opaque.band(simd, row, 0), self.same_bit.band(simd, row, 0));
            let along_x = (opaque << 1 | same) & (opaque | same) >> 1;
            walls |= inner & !(along_x & self.covered(simd, row, &self.same_row, 1));
            lids |= inner & !self.covered(simd, row, &self.same_layer, LAYER);
        }
        (occupied::<S>(lids) != 0, occupied::<S>(walls) != 0)
    }

    /// The voxels whose neighbours, `step` rows before and after, are each opaque or the same.
    #[inline(always)]
    fn covered<S: Simd>(&self, simd: S, row: usize, same: &Rows, step: isize) -> Band<S> {
        (self.opaque.band(simd, row, -step) | same.band(simd, row, 0))
            & (self.opaque.band(simd, row, step) | same.band(simd, row, step))
    }

    /// Makes the three `same` masks for some rows of a layer above the lowest.
    #[inline(always)]
    fn compare<S: Simd>(&mut self, simd: S, chunk: &PaddedChunk, y: usize, rows: u64) {
        let two_layers = &chunk.as_bytes()[(y - 1) * ROWS..][..2 * ROWS];
        let same_bit = self.same_bit.layer_mut(y);
        let same_row = self.same_row.layer_mut(y);
        let same_layer = self.same_layer.layer_mut(y);
        for z in Bits(rows) {
            let at = ROWS + z * PADDED;
            let here = u8x64::from_slice(simd, &two_layers[at..][..PADDED]);
            for (same, back) in [(&mut *same_bit, 1), (same_row, PADDED), (same_layer, ROWS)] {
                let before = u8x64::from_slice(simd, &two_layers[at - back..][..PADDED]);
                same[z] = here.simd_eq(before).to_bitmask();
            }
        }
    }
}

/// Asks for a row before it is needed, so that memory keeps working while a layer is compared.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
fn prefetch<S: Simd>(simd: S, row: &[u8; PADDED]) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = simd.level().as_sse2() {
        super::x86::prefetch(sse2, row);
    }
}
