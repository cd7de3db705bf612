//! Makes the pieces (the site's data files) of one region, a row of tiles at a time. A tile is 8×8
//! of Minecraft's chunks.
//!
//! What can be seen of a stored chunk depends on the chunks round it, so a margin of the
//! neighbouring regions is read too. Nothing is cut away until visibility has been computed.

use std::collections::BTreeMap;

use anyhow::Result;
use bitvox_core::Aabb;
use bitvox_minecraft::{
    ChunkSet, Diagnostics, Dimension, FarMaterialCache, LodBuilder, REGION_CHUNKS, REGION_SIDE,
    SECTION_SIDE, column_bounds,
};
use glam::IVec2;

use super::handover::Handover;
use super::history::RegionRecord;
use super::surroundings::{Surroundings, region_of};
use super::visibility::{BlockFlags, ChunkRect, Neighbour, Outdoors, Visibility};
use crate::site::{Piece, RegionHeader, Runs, SiteFolder, TILE, TileBuilder};

/// How many of a region's levels of detail get a piece of their own. The coarser levels are stored
/// in the region's header.
const FINER_LEVELS: usize = 3;
/// How many rows of chunks north of a strip (a row of tiles) stay in memory, in case the strip
/// needs a wider margin.
const KEPT_ROWS: i32 = 7;

/// Adds one of a region's chunks to the checksum of each margin that it is in. `slot` is its position in
/// the region, and `margin` is the width of a margin in chunks.
fn add_to_margins(margins: &mut [u32; 4], slot: IVec2, margin: i32, chunk: &Neighbour) {
    let far = REGION_CHUNKS - margin;
    let is_in = [slot.x < margin, slot.x >= far, slot.y < margin, slot.y >= far];
    for side in (0..4).filter(|&side| is_in[side]) {
        let mut checksum = crc32fast::Hasher::new_with_initial(margins[side]);
        checksum.update(bytemuck::cast_slice(&slot.to_array()));
        match chunk {
            Neighbour::Present(occluders) => occluders.hash(&mut checksum),
            Neighbour::Unknown => {}
            Neighbour::Absent => continue,
        }
        margins[side] = checksum.finalize();
    }
}

/// Turns the regions of one dimension into a site's pieces.
pub(super) struct RegionEncoder<'a> {
    /// The dimension with nothing cut away.
    pub whole: &'a Dimension,
    pub block_flags: BlockFlags<'a>,
    pub handover: Handover,
    /// The box to publish.
    pub cut: Aabb,
    pub outdoors: Outdoors,
    /// The id of the block that replaces whatever is hidden.
    pub filler: u16,
    /// The start of each piece's name.
    pub label: String,
    pub folder: &'a SiteFolder,
}

/// Cuts a region into *strips*: for each row of tiles, the rectangle round its stored chunks.
fn strips(surroundings: &Surroundings) -> Vec<ChunkRect> {
    let mut strips = BTreeMap::new();
    for chunk in surroundings.own_file().into_iter().flat_map(|file| file.chunks()) {
        let strip = strips.entry(chunk.y.div_euclid(TILE));
        let strip = strip.or_insert(ChunkRect { low: chunk, high: chunk });
        strip.low = strip.low.min(chunk);
        strip.high = strip.high.max(chunk + 1);
    }
    strips.into_values().collect()
}

impl RegionEncoder<'_> {
    /// Whether a region can affect what is published: it or one of its neighbours overlaps the box
    /// to publish.
    pub fn depends_on(&self, region: IVec2) -> bool {
        let mut around = ChunkRect { low: region - 1, high: region + 2 }.chunks();
        around.any(|region| !self.cut.intersection(column_bounds(region, REGION_SIDE)).is_empty())
    }

    fn is_in_the_cut(&self, chunk: IVec2) -> bool {
        !self.cut.intersection(column_bounds(chunk, SECTION_SIDE)).is_empty()
    }

    /// Run-length encodes the stored chunks of a strip, after replacing every block that cannot be
    /// seen with filler. Passes each chunk's position and runs to `add`.
    fn visible_runs(
        &self,
        region: IVec2,
        strip: ChunkRect,
        surroundings: &mut Surroundings,
        record: &mut RegionRecord,
        mut add: impl FnMut(IVec2, Runs),
    ) {
        let margins = self.outdoors.margins();
        // This strip's margin includes the next strip's first rows. Their blocks are kept, so that
        // they are not read twice.
        let needs_blocks = |chunk: IVec2| {
            region_of(chunk) == region
                && (strip.low.y..strip.high.y + margins[0]).contains(&chunk.y)
                && self.is_in_the_cut(chunk)
        };
        surroundings.load(strip.grown(margins[0]), needs_blocks);
        let columns = surroundings.take_blocks(strip);
        for chunk in strip.chunks() {
            add_to_margins(
                &mut record.margins,
                chunk - region * REGION_CHUNKS,
                margins[0],
                surroundings.chunk(chunk),
            );
        }
        for &margin in margins {
            surroundings.load(strip.grown(margin), |_| false);
            let chunk_at = |chunk| surroundings.chunk(chunk);
            let Some(visibility) = Visibility::compute(strip, margin, self.outdoors, chunk_at)
            else {
                record.looks_past_margins = true;
                continue;
            };
            for (chunk, mut column) in columns {
                // Buried layers are all filler, so their blocks need not be touched, unless the box
                // cuts some of them away.
                let bounds = column.bounds(chunk);
                let is_whole = self.cut.intersection(bounds) == bounds;
                let buried = if is_whole { visibility.buried_layers(chunk, &column) } else { 0 };
                visibility.hide(chunk, &mut column, buried, self.filler);
                column.crop(chunk, self.cut);
                if !column.layers.is_empty() {
                    add(chunk, Runs::new(&column, buried, self.filler));
                }
            }
            return;
        }
        unreachable!("the widest margin always gives an answer")
    }

    /// Writes the pieces of a region. Also returns the problems found in its chunks.
    pub fn encode(&self, region: IVec2) -> Result<(RegionRecord, Diagnostics)> {
        let margin = self.outdoors.margins()[0];
        let mut surroundings =
            Surroundings::new(self.whole, &self.block_flags, &self.handover, margin, region);
        let fingerprint = surroundings.own_file().map(|file| file.fingerprint);
        let registry = self.whole.registry();
        let mut record = RegionRecord::default();
        let mut lods = LodBuilder::default();
        let mut far_materials = FarMaterialCache::default();
        let mut chunks = ChunkSet::default();
        let mut tile_pieces = BTreeMap::new();
        let mut is_all_read = fingerprint.is_some();
        for strip in strips(&surroundings) {
            if !strip.chunks().any(|chunk| self.is_in_the_cut(chunk)) {
                is_all_read = false;
                continue;
            }
            surroundings.forget_before(strip.low.y - KEPT_ROWS);
            let mut tiles = BTreeMap::<[i32; 2], TileBuilder>::new();
            self.visible_runs(region, strip, &mut surroundings, &mut record, |chunk, runs| {
                let tile = tiles.entry(chunk.div_euclid(IVec2::splat(TILE)).into()).or_default();
                tile.add(chunk, &runs);
                lods.add(
                    &runs.expand_to_far_materials(self.filler, registry, &mut far_materials),
                    chunk - region * REGION_CHUNKS,
                );
                chunks.insert(chunk);
            });
            for ([x, z], tile) in tiles {
                record.ids.extend(tile.ids().iter().chain([&self.filler]));
                let tile = tile.finish(&registry.catalogue().snapshot());
                let piece = self.folder.add(&format!("{}_0_{x}_{z}", self.label), &tile)?;
                tile_pieces.insert([x, z], piece);
            }
        }
        record.chunks = chunks;
        if !is_all_read {
            // The region's margins are not known, so any change to its file counts as a change to
            // the margins.
            record.margins = [fingerprint.map_or(1, |it| (it ^ it >> 32) as u32); 4];
        }
        let Surroundings { diagnostics, fingerprints, .. } = surroundings;
        record.neighbours_read = fingerprints;
        // A damaged region gets no fingerprint, so every run reads it again. The damage must be
        // reported each time, and a repair may not change the fingerprint.
        if !diagnostics.is_partial && diagnostics.damaged.count() == 0 {
            record.fingerprint = fingerprint;
        }
        if !tile_pieces.is_empty() {
            record.pieces = self.add_header(region, lods, record.chunks, tile_pieces)?;
        }
        Ok((record, diagnostics))
    }

    /// Writes a region's coarser levels and its header. Returns all its pieces, with the header
    /// last.
    fn add_header(
        &self,
        region: IVec2,
        lods: LodBuilder,
        chunks: ChunkSet,
        tiles: BTreeMap<[i32; 2], Piece>,
    ) -> Result<Vec<Piece>> {
        let label = |level: usize| format!("{}_{level}_{}_{}", self.label, region.x, region.y);
        let (heights, mut coarser) = lods.finish();
        let mut finer = Vec::new();
        for (level, packed) in (1..).zip(coarser.drain(..FINER_LEVELS)) {
            finer.push(self.folder.add(&label(level), &packed)?);
        }
        let mut pieces = Vec::from_iter(tiles.values().chain(&finer).cloned());
        let header = RegionHeader { heights, chunks: chunks.rows(), tiles, finer, coarser };
        pieces.push(self.folder.add(&label(FINER_LEVELS + 1), &header)?);
        Ok(pieces)
    }
}
