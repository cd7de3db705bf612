//! The first half of stage 1: which voxels of a layer are opaque, translucent or custom.
//!
//! Looking each id up in the block table, which gives each id's kind, would cost more than all the
//! other stages together. So each layer uses the cheapest of these four methods that applies:
//!
//! 1. Above a layer that is all air or all opaque, the next is likely the same. Checking for that
//!    avoids converting compares to bit masks, a slow step with narrow vectors and on NEON.
//! 2. One compare finds the air. If no id lies in the range that bounds the other non-opaque ids,
//!    the rest is opaque. Most other layers end here.
//! 3. If the non-opaque ids form a few ranges, each range in the layer costs one more compare.
//! 4. Otherwise the kinds are scattered through the table, but one chunk holds few ids. Each opaque
//!    id is cached where it first appears, and a layer of only air and cached ids is done. In other
//!    layers the table is read once for each unknown id in a row, and one compare finds the rest of
//!    that id's voxels.

use fearless_simd::Simd;

use super::masks::{Fill, LayerKinds, Masks};
use super::reader::{Reader, Row};
use super::scan::{KnownIds, Scan};
use crate::voxel::{Block, IdRange, KindTable, PADDED};

impl Masks {
    /// Makes the `opaque` masks of layer `y`. It also makes the `translucent` and `custom` masks if
    /// the layer has such voxels.
    #[inline(always)]
    pub fn classify<S: Simd, R: Row<S>>(
        &mut self,
        reader: Reader<S, R>,
        blocks: &KindTable,
        known_ids: &mut KnownIds,
        y: usize,
        below: LayerKinds,
    ) -> LayerKinds {
        let non_opaque = blocks.non_opaque::<R::Id>();
        let opaque = self.along_x.opaque.layer_mut(y);
        if let Some(fill) = below.fill
            && is_filled(reader, blocks, y, fill)
        {
            self.unwritten[fill as usize] |= 1 << y;
            return below;
        }
        let air = reader.splat(non_opaque.air.unwrap_or(0));
        let mut is_mixed = false;
        if let (Some(bounds), Some(_)) = (non_opaque.bounds, &non_opaque.ranges) {
            // Subtraction wraps, so the smallest `id - first` shows whether any id is in the range.
            let first = reader.splat(bounds.first);
            let mut min = reader.splat(u16::MAX);
            reader.each_row(
                y,
                #[inline(always)]
                |z, row| {
                    row.write_unequal(air, &mut opaque[z]);
                    min = min.min(row.wrapping_sub(first));
                },
            );
            is_mixed = min.at_most(reader.splat(bounds.extra)) != 0;
        } else {
            reader.each_row(
                y,
                #[inline(always)]
                |z, row| row.write_unequal(air, &mut opaque[z]),
            );
        }
        if non_opaque.air.is_none() {
            opaque.fill(u64::MAX);
        }
        let found = match &non_opaque.ranges {
            Some(ranges) if is_mixed => self.test_ranges(reader, ranges, y),
            None if known_ids.occurs(reader, y) => self.look_up(reader, blocks, known_ids, y),
            _ => LayerKinds::default(),
        };
        let rows = &self.along_x.opaque.layer(y)[..reader.layout.size[2]];
        let is_plain = !found.translucent && !found.custom;
        let fill = if is_plain { Fill::from_masks(rows, reader.layout.size[0]) } else { None };
        LayerKinds { fill, ..found }
    }

    /// Classifies layer `y` with one compare for each range of non-opaque ids.
    #[inline(always)]
    fn test_ranges<S: Simd, R: Row<S>>(
        &mut self,
        reader: Reader<S, R>,
        ranges: &[(Block, IdRange)],
        y: usize,
    ) -> LayerKinds {
        let opaque = self.along_x.opaque.layer_mut(y);
        let mut found = LayerKinds::default();
        for &(block, range) in ranges {
            if ranges.len() > 1 && !range.occurs(reader, y) {
                continue;
            }
            let (first, extra) = (reader.splat(range.first), reader.splat(range.extra));
            let (masks, is_present) = match block {
                Block::Translucent => {
                    (self.along_x.translucent.layer_mut(y), &mut found.translucent)
                }
                Block::Custom => (&mut self.custom, &mut found.custom),
                _ => (&mut self.spare, &mut false),
            };
            // The first range of each block kind overwrites the stale masks, and later ones add to
            // them.
            let keep = every_bit_if(*is_present);
            let mut any = 0;
            reader.each_row(
                y,
                #[inline(always)]
                |z, row| {
                    let members = row.wrapping_sub(first).at_most(extra);
                    opaque[z] &= !members;
                    masks[z] = masks[z] & keep | members;
                    any |= members;
                },
            );
            *is_present |= any != 0;
        }
        found
    }

    /// Classifies layer `y` by reading the block table once for each unknown id in each row.
    #[inline(always)]
    fn look_up<S: Simd, R: Row<S>>(
        &mut self,
        reader: Reader<S, R>,
        blocks: &KindTable,
        known_ids: &mut KnownIds,
        y: usize,
    ) -> LayerKinds {
        let in_row = u64::MAX >> (PADDED - reader.layout.size[0]);
        let (mut any_translucent, mut any_custom) = (0, 0);
        for z in 0..reader.layout.size[2].min(PADDED) {
            let start = reader.layout.index([0, y, z]);
            let row = reader.row(start);
            let mut unknown = in_row & !known_ids.distance(reader, row).equal(reader.splat(0));
            let [mut air, mut translucent, mut custom] = [0; 3];
            while unknown != 0 {
                let id = reader.ids[start + unknown.trailing_zeros() as usize].into();
                let same = row.equal(reader.splat(id));
                unknown &= !same;
                match blocks.kind(id) {
                    Block::Opaque => known_ids.insert(id),
                    Block::Air => air |= same,
                    Block::Translucent => translucent |= same,
                    Block::Custom => custom |= same,
                }
            }
            self.along_x.opaque.layer_mut(y)[z] &= !(air | translucent | custom);
            (self.along_x.translucent.layer_mut(y)[z], self.custom[z]) = (translucent, custom);
            any_translucent |= translucent;
            any_custom |= custom;
        }
        LayerKinds { translucent: any_translucent != 0, custom: any_custom != 0, fill: None }
    }
}

/// Whether layer `y` is all air or all opaque, as `fill` says. It may give a false negative.
#[inline(always)]
fn is_filled<S: Simd, R: Row<S>>(
    reader: Reader<S, R>,
    blocks: &KindTable,
    y: usize,
    fill: Fill,
) -> bool {
    let non_opaque = blocks.non_opaque::<R::Id>();
    let first = reader.ids[y * reader.layout.strides[1]].into();
    let all_but = |id: u16| Some(IdRange { first: id.wrapping_add(1), extra: u16::MAX - 1 });
    let absent = match (fill, blocks.kind(first)) {
        (Fill::Air, Block::Air) => [all_but(first), None],
        (Fill::Opaque, Block::Opaque) if non_opaque.ranges.is_none() => [all_but(first), None],
        (Fill::Opaque, Block::Opaque) => {
            [non_opaque.air.map(|air| IdRange { first: air, extra: 0 }), non_opaque.bounds]
        }
        _ => return false,
    };
    for range in absent.into_iter().flatten() {
        if range.occurs(reader, y) {
            return false;
        }
    }
    true
}

#[inline(always)]
fn every_bit_if(condition: bool) -> u64 {
    u64::from(condition).wrapping_neg()
}
