//! Stage 1: ids to bits. A vector compare turns a row of up to 64 voxels into a `u64`.
//!
//! ```text
//! voxels    . . 1 1 1 2 2 .      (x grows to the right)
//! opaque    0 0 1 1 1 1 1 0
//! same      ? 1 0 1 1 0 1 0      equal to the voxel before it
//! ```
//!
//! Only `opaque` is made for every row. The three `same` masks are made for the rows that have a
//! face, and the other rows keep stale masks from an earlier chunk, which are never used.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;

use super::lane::{Band, Lane};
use super::reader::{Pass, Reader, Row};
use super::rows::{Interior, LAYER, Rows, occupied};
use super::scan::KnownIds;
use super::transpose::{transpose, transpose_lanes};
use crate::bits::Bits;
use crate::voxel::{Face, KindTable, PADDED};

/// Masks of the voxels whose value (id or light) equals that of a neighbour: the voxel in the
/// previous bit, in the previous row, and in the layer below.
#[derive(Zeroable)]
pub(super) struct EqualityMasks<L = u64> {
    pub bit: Rows<L>,
    pub row: Rows<L>,
    pub layer: Rows<L>,
}

/// Masks of the voxels whose id equals a neighbour's, for the merge stage. One set has its bits
/// along x, and the other along z.
#[derive(Zeroable)]
pub(super) struct SameIds<L> {
    pub along_x: EqualityMasks<L>,
    pub along_z: EqualityMasks<L>,
}

/// A chunk's masks, padding included, with their bits running along one axis.
#[derive(Zeroable)]
pub(super) struct OrientedMasks {
    pub inner: Interior,
    pub opaque: Rows,
    pub translucent: Rows,
    /// The masks of equal ids, for culling the faces inside a translucent body. They are computed
    /// only for layers in or just above translucent voxels.
    pub same_id: EqualityMasks,
    pub same_light: EqualityMasks,
}

/// The output of stages 1 and 2: a chunk's bit masks, and which of its layers have faces.
#[derive(Zeroable)]
pub(super) struct Masks {
    /// The masks whose bits run along x, with one row for each z.
    pub along_x: OrientedMasks,
    /// The transposed masks, whose bits run along z, with one row for each x.
    pub along_z: OrientedMasks,
    /// The mask of the custom voxels in each row of the layer that was classified last.
    pub custom: [u64; PADDED],
    /// A destination for masks that nothing reads, which saves a branch.
    pub spare: [u64; PADDED],
    /// For each layer, one bit for each row that has a face.
    rows: [u64; PADDED],
    /// The number of layers, padding included.
    pub height: usize,
    /// One bit for each layer that has an opaque face.
    pub exposed: u64,
    /// One bit for each layer that has an opaque face that looks down in the caller's axes. Open
    /// ground has none.
    pub overhanging: u64,
    /// One bit for each layer that has a translucent face that looks along y.
    pub translucent_horizontal: u64,
    /// One bit for each layer that has a translucent face that looks along x or z. Still water has
    /// none.
    pub translucent_vertical: u64,
    /// Whether the chunk has light, so that the `same_light` masks are valid.
    pub is_lit: bool,
}

/// The kinds of block that a layer contains. The mask of a kind that is absent holds stale data.
#[derive(Clone, Copy, Default)]
pub(super) struct LayerKinds {
    pub translucent: bool,
    pub custom: bool,
    /// `Some` if the layer is all air or all opaque.
    pub fill: Option<Fill>,
}

/// The kind of block that fills a whole layer.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fill {
    Air,
    Opaque,
}

impl Fill {
    /// Whether a layer is all air or all opaque, judging by the first `bits` bits of its `opaque`
    /// masks.
    #[inline(always)]
    pub fn from_masks(opaque: &[u64], bits: usize) -> Option<Self> {
        let fill = if opaque[0] & 1 == 0 { Self::Air } else { Self::Opaque };
        opaque.iter().all(|row| (row ^ fill.row()) << (PADDED - bits) == 0).then_some(fill)
    }

    /// The `opaque` mask that every row of such a layer has.
    #[inline(always)]
    pub fn row(self) -> u64 {
        if self == Self::Air { 0 } else { u64::MAX }
    }
}

/// The pass that makes the masks from the ids, and lists the custom voxels.
pub(super) struct ReadIds<'a, L> {
    pub masks: &'a mut Masks,
    pub alike: &'a mut SameIds<L>,
    pub blocks: &'a KindTable,
    pub merge: bool,
    /// The chunk's light. This pass only prefetches it, around the layers that have faces.
    pub light: Option<&'a [u8]>,
    /// The caller's "down" in the kernel's axes: −y or −x.
    pub down: Face,
    pub custom: &'a mut Vec<([u8; 3], u16)>,
}

impl<L: Lane> Pass for ReadIds<'_, L> {
    /// Reads the chunk once, from the bottom up, so that each layer is compared with its neighbours
    /// while they are in the L1 cache. The steps are pipelined: each works on a lower layer than
    /// the step before, so that it never waits for a recent store.
    #[inline(always)]
    fn run<S: Simd, R: Row<S>>(self, reader: Reader<S, R>) {
        let Self { masks, alike, blocks, merge, light, down, custom } = self;
        let simd = reader.simd;
        let [width, height, depth] = reader.layout.size;
        masks.along_x.inner.resize(width, depth);
        masks.along_z.inner.resize(depth, width);
        masks.height = height;

        // `exposed`, `overhanging`, `translucent`, `empty` and `solid` have one bit for each layer.
        let (mut exposed, mut overhanging, mut translucent) = (0, 0, 0u64);
        let mut found = LayerKinds::default();
        let mut rows = 0;
        let (mut empty, mut solid) = (0, 0);
        let mut known_ids = KnownIds::new(blocks.non_opaque::<R::Id>());
        for y in 1..reader.prefetch_distance().min(height) {
            reader.prefetch_layer(reader.ids, y);
        }
        masks.rows.fill(0);
        for top in 0..height + 3 {
            // Classify the voxels of layer `top`, the highest in the pipeline.
            if top < height {
                found = masks.classify(reader, blocks, &mut known_ids, top, found);
                translucent |= u64::from(found.translucent) << top;
                empty |= u64::from(found.fill == Some(Fill::Air)) << top;
                solid |= u64::from(found.fill == Some(Fill::Opaque)) << top;
                if found.custom && reader.layout.inner(1).contains(&top) {
                    masks.list_custom(reader, top, custom);
                }
            }
            // Two layers lower, find the rows that have an opaque face.
            let y = top.wrapping_sub(2);
            let rows_below = std::mem::take(&mut rows);
            let faceless = empty | (solid << 1 & solid & solid >> 1);
            if reader.layout.inner(1).contains(&y) && faceless >> y & 1 == 0 {
                let overhangs;
                (rows, overhangs) = masks.along_x.exposed_rows(simd, y, down);
                overhanging |= u64::from(overhangs) << y;
                exposed |= u64::from(rows != 0) << y;
                masks.rows[y % PADDED] = rows;
                if let Some(light) = light
                    && rows != 0
                {
                    let first = if rows_below == 0 { y - 1 } else { y + 1 };
                    for y in first..y + 2 {
                        reader.prefetch_layer(light, y);
                    }
                }
            }
            // Three layers lower, compare ids with their neighbours where later stages need that.
            let y = top.wrapping_sub(3);
            if (1..height).contains(&y) && translucent >> (y - 1) & 0b11 != 0 {
                masks.along_x.same_id.compare(reader, y, u64::MAX >> (PADDED - depth));
            }
            if merge && rows_below != 0 {
                alike.along_x.compare(reader, y, rows_below);
            }
        }
        masks.exposed = exposed;
        masks.overhanging = overhanging;
        masks.is_lit = false;
        (masks.translucent_horizontal, masks.translucent_vertical) = (0, 0);
        for y in Bits(translucent & Interior::bits(height)) {
            let (horizontal, vertical) = masks.along_x.translucent_faces(simd, y);
            masks.translucent_horizontal |= u64::from(horizontal != 0) << y;
            masks.translucent_vertical |= u64::from(vertical != 0) << y;
            if merge {
                alike.along_x.compare(reader, y, (horizontal | vertical) & !masks.rows[y]);
            }
            masks.rows[y] |= horizontal | vertical;
        }
    }
}

/// The pass that makes the `same_light` masks, in the rows that lie in front of faces.
pub(super) struct ReadLight<'a>(pub &'a mut Masks);

impl Pass for ReadLight<'_> {
    #[inline(always)]
    fn run<S: Simd, R: Row<S>>(self, reader: Reader<S, R>) {
        let Self(masks) = self;
        let faces = masks.exposed | masks.translucent_horizontal | masks.translucent_vertical;
        for y in Bits(faces | faces << 1 | faces >> 1) {
            let [below, here, above] =
                [y.wrapping_sub(1), y, y + 1].map(|y| masks.rows[y % PADDED]);
            masks.along_x.same_light.compare(
                reader,
                y,
                below | above | here | here << 1 | here >> 1,
            );
        }
        masks.is_lit = true;
    }
}

impl Masks {
    /// Appends the position and id of each custom voxel in layer `y` to `list`.
    #[inline(always)]
    fn list_custom<S: Simd, R: Row<S>>(
        &self,
        reader: Reader<S, R>,
        y: usize,
        list: &mut Vec<([u8; 3], u16)>,
    ) {
        for z in reader.layout.inner(2) {
            list.extend(Bits(self.custom[z] & Interior::bits(reader.layout.size[0])).map(|x| {
                let id = reader.ids[reader.layout.index([x, y, z])];
                ([x, y, z].map(|at| at as u8 - 1), id.into())
            }));
        }
    }

    /// Transposes the masks along x into `along_z`, in the layers that later stages will read. No
    /// row or layer is longer than `SIDE`.
    #[inline(always)]
    pub fn transpose_all<S: Simd, L: Lane, const SIDE: usize>(
        &mut self,
        simd: S,
        alike: &mut SameIds<L>,
        merge: bool,
        ao: bool,
    ) {
        let Self { exposed, translucent_vertical: translucent, .. } = *self;
        let faces = exposed | translucent;
        let occluders = if ao { faces | faces << 1 | faces >> 1 } else { faces };
        let merging = if merge { faces } else { 0 };
        let lit = if self.is_lit { faces } else { 0 };
        let (from, to) = (&self.along_x, &mut self.along_z);
        for (layers, from, to) in [
            (occluders, &from.opaque, &mut to.opaque),
            (translucent, &from.translucent, &mut to.translucent),
            (translucent, &from.same_id.bit, &mut to.same_id.row),
            (lit, &from.same_light.row, &mut to.same_light.bit),
            (lit, &from.same_light.layer, &mut to.same_light.layer),
        ] {
            for y in Bits(layers) {
                transpose::<S, SIDE>(simd, from.layer(y), to.layer_mut(y));
            }
        }
        let SameIds { along_x: from, along_z: to } = alike;
        for y in Bits(merging) {
            let pairs = [
                (from.row.layer(y), to.bit.layer_mut(y)),
                (from.layer.layer(y), to.layer.layer_mut(y)),
            ];
            transpose_lanes::<S, L, SIDE>(simd, pairs);
        }
    }
}

impl OrientedMasks {
    /// Returns one bit for each row of layer `y` that has an opaque face, and whether any of those
    /// faces looks `down`.
    #[inline(always)]
    fn exposed_rows<S: Simd>(&self, simd: S, y: usize, down: Face) -> (u64, bool) {
        let zero = Band::<S>::splat(simd, 0);
        let (mut rows, mut open_below, mut open_before) = (0, zero, zero);
        for z in self.inner.bands::<S, u64>() {
            let row = y * PADDED + z;
            let opaque = &self.opaque;
            let (here, below) = (opaque.band(simd, row, 0), opaque.band(simd, row, -LAYER));
            let buried = (here << 1)
                & (here >> 1)
                & (opaque.band(simd, row, -1) & opaque.band(simd, row, 1))
                & (below & opaque.band(simd, row, LAYER));
            let inner = here & self.inner.band(simd, z);
            rows |= occupied::<S, u64>(inner & !buried) << z;
            open_below |= inner & !below;
            open_before |= inner & !(here << 1);
        }
        (rows, occupied::<S, u64>(if down == Face::NegY { open_below } else { open_before }) != 0)
    }

    /// Returns two masks of the rows of layer `y`: those with a translucent face that looks along
    /// y, and those with one that looks sideways.
    #[inline(always)]
    fn translucent_faces<S: Simd>(&self, simd: S, y: usize) -> (u64, u64) {
        let (mut horizontal, mut vertical) = (0, 0);
        for z in self.inner.bands::<S, u64>() {
            let row = y * PADDED + z;
            let inner = self.translucent.band(simd, row, 0) & self.inner.band(simd, z);
            let opaque = self.opaque.band(simd, row, 0);
            let same = self.same_id.bit.band(simd, row, 0);
            let along_x = (opaque << 1 | same) & (opaque | same) >> 1;
            let sideways = along_x & self.covered(simd, row, &self.same_id.row, 1);
            vertical |= occupied::<S, u64>(inner & !sideways) << z;
            let upright = self.covered(simd, row, &self.same_id.layer, LAYER);
            horizontal |= occupied::<S, u64>(inner & !upright) << z;
        }
        (horizontal, vertical)
    }

    /// The voxels that are hidden on both sides: the neighbours `step` rows before and after are
    /// each opaque or of the same id.
    #[inline(always)]
    fn covered<S: Simd>(&self, simd: S, row: usize, same: &Rows, step: isize) -> Band<S> {
        (self.opaque.band(simd, row, -step) | same.band(simd, row, 0))
            & (self.opaque.band(simd, row, step) | same.band(simd, row, step))
    }
}

impl<L: Lane> EqualityMasks<L> {
    /// Makes the three equality masks for the rows of layer `y` that have a bit in `rows`.
    #[inline(always)]
    fn compare<S: Simd, R: Row<S>>(&mut self, reader: Reader<S, R>, y: usize, rows: u64) {
        let [bit, layer, row] =
            [self.bit.layer_mut(y), self.layer.layer_mut(y), self.row.layer_mut(y)];
        reader.each_same(
            y,
            rows,
            #[inline(always)]
            |z, same| [bit[z], layer[z], row[z]] = same,
        );
    }
}
