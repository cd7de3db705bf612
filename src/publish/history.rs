//! What one run of `publish` records in the site, so that the next run makes only what has changed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bitvox_core::{Aabb, Note};
use bitvox_minecraft::ChunkSet;
use bitvox_minecraft::pack::Registry;
use glam::IVec2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::site::Piece;

/// The choices that decide how much of a scene a site reveals.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Scope {
    /// The site's [`FORMAT`](crate::site::FORMAT). An older format may have revealed more of the
    /// scene.
    pub format: String,
    /// A checksum of the scene's path. The path itself is not for visitors to see.
    pub source: Option<u32>,
    /// Whether `--caves` was given.
    pub has_caves: bool,
    /// The [`Registry::fingerprint`] of the user's packs, if there are any.
    pub packs: Option<u64>,
    /// The `--box`.
    pub cut: Option<Aabb>,
}

/// The record of one whole run.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct RunRecord {
    pub scope: Scope,
    /// The [`Registry::fingerprint`] of a world's blocks.
    pub blocks_fingerprint: u64,
    /// The block states that the regions have, sorted. It is filled only while the record is stored, when
    /// each region has indices into this list in place of ids.
    states: Vec<Arc<str>>,
    /// The regions of each dimension of a Minecraft world, by the dimension's name.
    pub dimensions: BTreeMap<String, DimensionRecord>,
}

impl RunRecord {
    /// The record of a run that has published nothing yet.
    pub fn new(scope: Scope) -> Self {
        Self { scope, ..Self::default() }
    }

    fn renumber_blocks(&mut self, renumber: impl Fn(u16) -> Option<u16>) {
        for (_, region) in self.dimensions.values_mut().flat_map(|dimension| &mut dimension.0) {
            region.ids = region.ids.iter().filter_map(|&id| renumber(id)).collect();
        }
    }

    /// Prepares the record to be stored. Block ids mean nothing to another run, so they are replaced by
    /// the texts of their states.
    pub fn store_states(&mut self, registry: &Registry) {
        let catalogue = registry.catalogue().snapshot();
        let ids = self.dimensions.values().flat_map(DimensionRecord::ids);
        let ids = BTreeSet::from_iter(ids);
        let mut states = Vec::from_iter(ids.into_iter().map(|id| catalogue.state(id).clone()));
        states.sort_unstable();
        self.renumber_blocks(|id| Some(states.binary_search(catalogue.state(id)).ok()? as u16));
        self.states = states;
    }

    /// The reverse of [`store_states`](Self::store_states). It bakes the states, on the current rayon
    /// pool.
    pub fn restore_ids(&mut self, registry: &Registry) {
        let states = std::mem::take(&mut self.states);
        let ids: Vec<u16> = states.par_iter().map(|state| registry.id_of_baked(state)).collect();
        self.renumber_blocks(|index| ids.get(usize::from(index)).copied());
    }

    /// Whether a region of the `last` run, if its file is unchanged, would have the same pieces
    /// (data files) now.
    pub fn can_reuse(&self, last: &Self) -> bool {
        self.scope == last.scope && self.blocks_fingerprint == last.blocks_fingerprint
    }

    /// Whether the user has chosen to publish at least as much of the scene as in the `last` run.
    pub fn covers(&self, last: &Self) -> bool {
        let (now, before) = (&self.scope, &last.scope);
        let [cut, old_cut] = [now, before].map(|scope| scope.cut.unwrap_or(Aabb::EVERYWHERE));
        now.format == before.format
            && now.source == before.source
            && now.has_caves >= before.has_caves
            && cut.intersection(old_cut) == old_cut
            && (before.packs.is_none() || now.packs == before.packs)
            && last.published_dimensions().is_subset(&self.published_dimensions())
    }

    /// The names of the dimensions that have any blocks in the site.
    fn published_dimensions(&self) -> BTreeSet<&String> {
        let dimensions = self.dimensions.iter().filter(|(_, record)| record.chunk_count() > 0);
        dimensions.map(|(name, _)| name).collect()
    }

    /// A note for each dimension that has lost chunks since the `last` run. There are no notes if
    /// that run had another world or box.
    pub fn notes_on_lost_land(&self, last: &Self, has_all_dimensions: bool) -> Vec<Note> {
        let mut notes = Vec::new();
        if self.scope.source != last.scope.source || self.scope.cut != last.scope.cut {
            return notes;
        }
        for (name, before) in &last.dimensions {
            let gone = match self.dimensions.get(name) {
                Some(now) => before.chunks_gone(now),
                None if has_all_dimensions => before.chunks_gone(&DimensionRecord::default()),
                None => None,
            };
            if let Some((count, [x, z])) = gone {
                notes.push(Note::from(format!(
                    "in the {name}, chunks that the site had are gone from the world: {count}, \
                     starting in r.{x}.{z}.mca"
                )));
            }
        }
        notes
    }
}

/// The record of each region of a dimension, sorted by the region's x and z.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct DimensionRecord(pub Vec<([i32; 2], RegionRecord)>);

impl DimensionRecord {
    /// The record of the region at an x and a z.
    pub fn get(&self, region: [i32; 2]) -> Option<&RegionRecord> {
        let index = self.0.binary_search_by_key(&region, |(region, _)| *region).ok()?;
        Some(&self.0[index].1)
    }

    /// Every piece of the dimension.
    pub fn pieces(&self) -> impl Iterator<Item = &Piece> {
        self.0.iter().flat_map(|(_, record)| &record.pieces)
    }

    /// The ids of the dimension's published blocks. An id is repeated for each region that has it.
    pub fn ids(&self) -> impl Iterator<Item = u16> {
        self.0.iter().flat_map(|(_, record)| record.ids.iter().copied())
    }

    /// How many stored chunks are published.
    pub fn chunk_count(&self) -> u64 {
        self.0.iter().map(|(_, record)| record.chunks.count()).sum()
    }

    /// How many of the published chunks a `later` run no longer has, and the first region that lost any.
    fn chunks_gone(&self, later: &Self) -> Option<(u64, [i32; 2])> {
        let mut gone = None;
        for (region, record) in &self.0 {
            let mut left = later.get(*region).map(|later| later.chunks).unwrap_or_default();
            let count = left.insert_all(record.chunks);
            if count > 0 {
                gone.get_or_insert((0, *region)).0 += count;
            }
        }
        gone
    }
}

/// The pieces (data files) that a run has written for one region, and the inputs that they depend
/// on.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct RegionRecord {
    /// The fingerprint of the region's file. `None` makes the next run read the region again.
    pub fingerprint: Option<u64>,
    /// A checksum for each of the region's margins: the chunks along its west, east, north and
    /// south sides. Those chunks affect what is visible in the neighbouring regions.
    pub margins: [u32; 4],
    /// Whether the region's pieces depend on chunks that lie beyond its neighbours' margins.
    pub looks_past_margins: bool,
    /// The region's pieces, with its header last. There are none if it is outside the `--box`.
    pub pieces: Vec<Piece>,
    /// The stored chunks that are in those pieces.
    pub chunks: ChunkSet,
    /// The ids of the blocks that are in those pieces.
    pub ids: BTreeSet<u16>,
    /// The fingerprint that each neighbour's file had when this run read it for this region.
    #[serde(skip)]
    pub neighbours_read: BTreeMap<[i32; 2], u64>,
}

impl RegionRecord {
    /// Whether the region must be made again, because its neighbour one `step` away has changed from
    /// the record `before` to the record `after`.
    pub fn is_affected(&self, step: IVec2, before: Option<&Self>, after: Option<&Self>) -> bool {
        if self.looks_past_margins {
            let before = before.map(|record| record.fingerprint);
            let after = after.map(|record| record.fingerprint);
            return before != after || after == Some(None);
        }
        let margin = |record: Option<&Self>, side: usize| record.map_or(0, |it| it.margins[side]);
        // A diagonal neighbour matters only at its corner. The corner lies in two of that
        // neighbour's margins, so a change there alters both checksums.
        let axes = (0..2).filter(|&axis| step[axis] != 0);
        let mut facing_sides = axes.map(|axis| 2 * axis + usize::from(step[axis] < 0));
        facing_sides.all(|side| margin(before, side) != margin(after, side))
    }
}
