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
use fearless_simd::{Level as Isa, Simd, dispatch};

use super::face_rows::FaceRows;
use super::lane::Lane;
use super::reader::{Pass, Reader, Row};
use super::rows::{Interior, Rows};
use super::scan::KnownIds;
use super::transpose::{transpose, transpose_lanes, transpose_up_to};
use crate::Opacity;
use crate::bits::Bits;
use crate::voxel::{KindTable, PADDED};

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
    /// The rows that have a face, for each group of a mesh. Directions are in the kernel's axes.
    pub faces: [FaceRows; 12],
    /// One bit for each layer whose `opaque` masks have been transposed.
    transposed: u64,
    /// For each kind of [`Fill`], one bit for each such layer whose `opaque` masks are stale. They
    /// are written only if a neighbouring layer may have faces.
    pub unwritten: [u64; 2],
    /// The length of the longest row or layer, padding included.
    side: usize,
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
    pub custom: &'a mut Vec<([u8; 3], u16)>,
}

impl<L: Lane> Pass for ReadIds<'_, L> {
    /// Reads the chunk once, from the bottom up, so that each layer is compared with its neighbours
    /// while they are in the L1 cache. The steps are pipelined: each works on a lower layer than
    /// the step before, so that it never waits for a recent store.
    #[inline(always)]
    fn run<S: Simd, R: Row<S>>(self, reader: Reader<S, R>) {
        let Self { masks, alike, blocks, merge, light, custom } = self;
        let simd = reader.simd;
        let [width, height, depth] = reader.layout.size;
        masks.along_x.inner.resize(width, depth);
        masks.along_z.inner.resize(depth, width);
        masks.height = height;
        masks.side = width.max(depth);
        masks.transposed = 0;
        masks.unwritten = [0; 2];
        masks.is_lit = false;
        for group in &mut masks.faces {
            group.layers = 0;
        }

        // `translucent`, `empty` and `solid` have one bit for each layer.
        let mut translucent = 0u64;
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
                rows = masks.find_opaque_rows(simd.level(), y);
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
        for y in Bits(translucent & Interior::bits(height)) {
            let rows = masks.find_translucent_rows(simd.level(), y);
            if merge {
                alike.along_x.compare(reader, y, rows & !masks.rows[y]);
            }
            masks.rows[y] |= rows;
        }
    }
}

/// The pass that makes the `same_light` masks, in the rows that lie in front of faces.
pub(super) struct ReadLight<'a>(pub &'a mut Masks);

impl Pass for ReadLight<'_> {
    #[inline(always)]
    fn run<S: Simd, R: Row<S>>(self, reader: Reader<S, R>) {
        let Self(masks) = self;
        let faces = masks.faces.iter().fold(0, |layers, group| layers | group.layers);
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

    /// Finds the rows of layer `y` that have an opaque face. This has its own `dispatch!`, so that
    /// one compiled copy serves every type of id.
    #[inline(never)]
    fn find_opaque_rows(&mut self, isa: Isa, y: usize) -> u64 {
        dispatch!(isa, simd => {
            self.write_filled_layers_around(y);
            let layers = 0b111 << (y - 1) & !self.transposed;
            self.transposed |= layers;
            for y in Bits(layers) {
                let (from, to) = (self.along_x.opaque.layer(y), self.along_z.opaque.layer_mut(y));
                transpose_up_to(simd, self.side, from, to);
            }
            self.find_opaque_faces(simd, y)
        })
    }

    /// Finds the rows of layer `y` that have a translucent face.
    #[inline(never)]
    fn find_translucent_rows(&mut self, isa: Isa, y: usize) -> u64 {
        dispatch!(isa, simd => {
            self.write_filled_layers_around(y);
            self.find_translucent_faces(simd, y)
        })
    }

    /// Writes the `opaque` masks of the [`unwritten`](Self::unwritten) layers from `y - 1` to `y + 1`.
    #[inline(always)]
    fn write_filled_layers_around(&mut self, y: usize) {
        for fill in [Fill::Air, Fill::Opaque] {
            let layers = self.unwritten[fill as usize] & 0b111 << (y - 1);
            self.unwritten[fill as usize] ^= layers;
            self.transposed |= layers;
            for y in Bits(layers) {
                self.along_x.opaque.layer_mut(y).fill(fill.row());
                self.along_z.opaque.layer_mut(y).fill(fill.row());
            }
        }
    }

    /// Transposes the remaining masks along x into `along_z`, in the layers that later stages will
    /// read. No row or layer is longer than `SIDE`.
    #[inline(always)]
    pub fn transpose_all<S: Simd, L: Lane, const SIDE: usize>(
        &mut self,
        simd: S,
        alike: &mut SameIds<L>,
        merge: bool,
    ) {
        let translucent = self.layers_facing_x(Opacity::Translucent);
        let faces = self.layers_facing_x(Opacity::Opaque) | translucent;
        let occluders = (faces | faces << 1 | faces >> 1) & !self.transposed;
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
