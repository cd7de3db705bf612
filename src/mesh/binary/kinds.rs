//! The first half of stage 1: which voxels of a layer are opaque, translucent or custom.
//!
//! Looking each id up in the table would cost more than all the other stages together. So a layer
//! takes the cheapest of four ways that is right for it:
//!
//! 1. Above a layer that is all air or all opaque, the next is likely the same. Checking that
//!    turns no compare into bits, which is the slow step with narrow vectors and on NEON.
//! 2. One compare finds the air. If no id lies in the hull of the other ids that are not opaque,
//!    the rest is opaque. Most other layers end here.
//! 3. If those ids make a few spans, each span is one more compare.
//! 4. Else a voxel takes its kind from the one below or the one before, if it has the same id.
//!    Only where both differ is the table read.

use fearless_simd::Simd;

use super::masks::{Fill, Found, Masks};
use super::reader::{Reader, Row};
use super::rows::LAYER;
use crate::mesh::bits::Bits;
use crate::voxel::{Block, Blocks, Outline, PADDED, Span};

impl Masks {
    /// Makes a layer's `opaque` mask, and `translucent` and `custom` if it has such voxels.
    #[inline(always)]
    pub fn classify<S: Simd, R: Row<S>>(
        &mut self,
        reader: Reader<S, R>,
        blocks: &Blocks,
        y: usize,
        below: Found,
    ) -> Found {
        let outline = blocks.outline::<R::Id>();
        let opaque = self.along_x.opaque.layer_mut(y);
        if let Some(fill) = below.fill
            && is_filled(reader, outline, y, fill)
        {
            opaque.fill(fill.row());
            return below;
        }
        let air = reader.splat(outline.air.unwrap_or(0));
        let mut in_hull = false;
        if let Some(hull) = outline.hull {
            // As in `has_any`.
            let (first, mut least) = (reader.splat(hull.first), reader.splat(u16::MAX));
            reader.each_row(
                y,
                #[inline(always)]
                |z, row| {
                    row.write_unequal(air, &mut opaque[z]);
                    least = least.min(row.wrapping_sub(first));
                },
            );
            in_hull = least.at_most(reader.splat(hull.extra)) != 0;
        } else {
            reader.each_row(
                y,
                #[inline(always)]
                |z, row| row.write_unequal(air, &mut opaque[z]),
            );
        }
        if outline.air.is_none() {
            opaque.fill(u64::MAX);
        }
        match &outline.spans {
            _ if !in_hull => {
                let rows = &opaque[..reader.layout.size[2]];
                Found { fill: Fill::of(rows, R::LEN), ..Found::default() }
            }
            Some(spans) => self.test_spans(reader, spans, y),
            None => self.look_up(reader, blocks, y, below),
        }
    }

    #[inline(always)]
    fn test_spans<S: Simd, R: Row<S>>(
        &mut self,
        reader: Reader<S, R>,
        spans: &[(Block, Span)],
        y: usize,
    ) -> Found {
        let opaque = self.along_x.opaque.layer_mut(y);
        let mut found = Found::default();
        for &(block, span) in spans {
            let (first, extra) = (reader.splat(span.first), reader.splat(span.extra));
            let (masks, is_begun) = match block {
                Block::Translucent => {
                    (self.along_x.translucent.layer_mut(y), &mut found.translucent)
                }
                Block::Custom => (&mut self.custom, &mut found.custom),
                _ => (&mut self.spare, &mut false),
            };
            let (keep, mut any) = (every_bit_if(*is_begun), 0);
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
            *is_begun |= any != 0;
        }
        found
    }

    #[inline(always)]
    fn look_up<S: Simd, R: Row<S>>(
        &mut self,
        reader: Reader<S, R>,
        blocks: &Blocks,
        y: usize,
        below: Found,
    ) -> Found {
        let [opaque, translucent] = [&mut self.along_x.opaque, &mut self.along_x.translucent];
        let in_row = u64::MAX >> (PADDED - reader.layout.size[0]);
        let (mut any_translucent, mut any_custom) = (0, 0);
        for z in 0..reader.layout.size[2].min(PADDED) {
            let (row, start) = (y * PADDED + z, reader.layout.index([0, y, z]));
            let [like_before, like_below, _] = reader.same(start);
            let like_before = like_before & !1 & every_bit_if(start > 0);
            let like_below = like_below & every_bit_if(y > 0);
            // In the order of `Block`.
            let mut kinds = [
                0,
                like_below & opaque.get(row, -LAYER),
                like_below & translucent.get(row, -LAYER) & every_bit_if(below.translucent),
                like_below & self.custom[z] & every_bit_if(below.custom),
            ];
            for x in Bits(opaque.get(row, 0) & in_row & !like_before & !like_below) {
                kinds[blocks.kind(reader.ids[start + x].into()) as usize] |= 1 << x;
            }
            opaque.layer_mut(y)[z] = flood(kinds[1], like_before);
            translucent.layer_mut(y)[z] = flood(kinds[2], like_before);
            self.custom[z] = flood(kinds[3], like_before);
            (any_translucent, any_custom) = (any_translucent | kinds[2], any_custom | kinds[3]);
        }
        Found { translucent: any_translucent != 0, custom: any_custom != 0, fill: None }
    }
}

/// Whether all of a layer is as `fill` says.
#[inline(always)]
fn is_filled<S: Simd, R: Row<S>>(
    reader: Reader<S, R>,
    outline: &Outline,
    y: usize,
    fill: Fill,
) -> bool {
    let absent = match fill {
        Fill::Air => {
            [outline.air.map(|air| Span { first: air.wrapping_add(1), extra: u16::MAX - 1 }), None]
        }
        Fill::Opaque => [outline.air.map(|air| Span { first: air, extra: 0 }), outline.hull],
    };
    for span in absent.into_iter().flatten() {
        if has_any(reader, y, span) {
            return false;
        }
    }
    true
}

/// Subtraction wraps, so the least difference says whether any id of a layer is in `span`.
#[inline(always)]
fn has_any<S: Simd, R: Row<S>>(reader: Reader<S, R>, y: usize, span: Span) -> bool {
    let (first, mut least) = (reader.splat(span.first), reader.splat(u16::MAX));
    reader.each_row(
        y,
        #[inline(always)]
        |_, row| least = least.min(row.wrapping_sub(first)),
    );
    least.at_most(reader.splat(span.extra)) != 0
}

#[inline(always)]
fn every_bit_if(condition: bool) -> u64 {
    u64::from(condition).wrapping_neg()
}

/// Spreads each seed along the voxels that are like the one before. Adding a bit to a stretch of
/// ones carries through them all.
///
/// ```text
/// seeds          1 0 0 0 0 1 0 0      (lowest bit on the left)
/// like_before    0 1 1 0 1 0 1 0
/// result         1 1 1 0 0 1 1 0
/// ```
#[inline(always)]
fn flood(seeds: u64, like_before: u64) -> u64 {
    let next = seeds << 1 & like_before;
    seeds | next | like_before & !like_before.wrapping_add(next)
}

#[cfg(test)]
mod tests {
    use crate::mesh::bits::diagram;

    #[test]
    fn the_worked_example_is_right() {
        assert_eq!(super::flood(diagram("10000100"), diagram("01101010")), diagram("11100110"));
    }
}
