//! Counts a dimension's blocks by their states.

use std::collections::BTreeMap;

use bitvox_core::{Aabb, VoxelCounts};
use glam::{IVec2, IVec3, Vec3Swizzles};

use super::diagnostics::Diagnostics;
use super::dimension::Dimension;
use crate::anvil::chunk::{Indexing, SECTION_BLOCKS, SECTION_SIDE, StoredChunk};
use crate::anvil::column::{LAYER_BLOCKS, REGION_SIDE, column_bounds};
use crate::anvil::region::{Damaged, Decompressor};
use crate::legacy::LegacyBlock;
use crate::nbt::strip_vanilla_namespace;
use crate::pack::StateText;
use crate::renames::unambiguous_state;

/// The most different block states that are counted separately. Any further states are counted as
/// `other`. No real world has this many.
const MAX_STATES: usize = 1 << 19;

/// The block's name in a state such as `minecraft:oak_log[axis=x]`, cut to 256 bytes.
pub(crate) fn block_name(state: &str) -> &str {
    let name = StateText::parse(state).name;
    &name[..name.floor_char_boundary(256)]
}

/// Whether a state is one of the three kinds of air.
pub(crate) fn is_air(state: &str) -> bool {
    matches!(
        strip_vanilla_namespace(block_name(state).as_bytes()),
        b"air" | b"cave_air" | b"void_air"
    )
}

/// Turns counts by block state into counts by block name.
pub fn count_by_name(states: &BTreeMap<String, u64>) -> BTreeMap<String, u64> {
    let mut names = BTreeMap::new();
    for (state, count) in states {
        *names.entry(block_name(state).to_owned()).or_default() += count;
    }
    names
}

/// Makes a palette of states for a section from before 1.13, and writes its `indices`. The top of a
/// tall plant takes its name from the block below, which may be in `section_below`.
fn legacy_palette(
    blocks: &[LegacyBlock; SECTION_BLOCKS],
    section_below: Option<&[LegacyBlock; SECTION_BLOCKS]>,
    indices: &mut [u16; SECTION_BLOCKS],
) -> Vec<String> {
    let mut index_of = BTreeMap::new();
    let mut palette = Vec::new();
    for (place, (index, &block)) in indices.iter_mut().zip(blocks).enumerate() {
        let below = |offset: IVec3| match place.checked_sub(LAYER_BLOCKS) {
            _ if offset != IVec3::NEG_Y => LegacyBlock::default(),
            Some(lower) => blocks[lower],
            None => section_below.map_or_else(LegacyBlock::default, |below| {
                below[SECTION_BLOCKS - LAYER_BLOCKS + place]
            }),
        };
        let block = if block.depends_on_neighbours() {
            block.with_neighbours(below, |_, _| false)
        } else {
            block
        };
        *index = *index_of.entry(block).or_insert_with(|| {
            palette.push(block.state().unwrap_or_else(|| block.number().to_string()));
            palette.len() as u16 - 1
        });
    }
    palette
}

/// Counts of the chunks and blocks in one or more regions.
#[derive(Default)]
pub struct BlockCensus {
    /// The number of fully generated stored chunks that were read.
    pub chunks: u64,
    /// The number of stored chunks that the game has only begun to generate.
    pub unfinished: u64,
    /// The number of damaged stored chunks. A region that cannot be opened counts as one.
    pub damaged: u64,
    /// The bounding box of the blocks, or `None` if there is only air.
    pub bounds: Option<Aabb>,
    /// The number of blocks in each state, except air. In a world from before 1.13, a mod's block
    /// is named by its numeric id.
    pub states: BTreeMap<String, u64>,
}

impl BlockCensus {
    /// Counts one region. Problems, such as damaged chunks, are added to the dimension's notes.
    pub fn from_region(dimension: &Dimension, region: IVec2) -> Self {
        Self::within(dimension, region, dimension.crop_box())
    }

    /// The name of the block at a position, unless that is air.
    pub fn name_at(dimension: &Dimension, at: IVec3) -> Option<String> {
        let region = at.xz().div_euclid(IVec2::splat(REGION_SIDE));
        count_by_name(&Self::within(dimension, region, Aabb::from_corners(at, at)).states)
            .into_keys()
            .next()
    }

    fn within(dimension: &Dimension, region: IVec2, cut: Aabb) -> Self {
        let Some(mut file) = dimension.open_region(region) else {
            return Self { damaged: 1, ..Self::default() };
        };
        let mut census = Self::default();
        let mut decompressor = Decompressor::default();
        let mut diagnostics = Diagnostics::default();
        let is_inside =
            |&chunk: &IVec2| !cut.intersection(column_bounds(chunk, SECTION_SIDE)).is_empty();
        let chunks: Vec<_> = file.chunks().filter(is_inside).collect();
        for chunk in chunks {
            let count = |bytes: &[u8]| Self::from_chunk(bytes, chunk, cut);
            match file.read(chunk, &mut decompressor, count).map(Option::flatten) {
                Ok(Some(found)) => census = census.merge(found),
                Ok(None) => diagnostics.unfinished.insert(chunk),
                Err(error) => diagnostics.add_error(chunk, error),
            }
        }
        for state in census.states.keys() {
            if let Some(problem) = dimension.registry().resolve(state).problem {
                diagnostics.looks.insert(block_name(state), &problem);
            }
        }
        dimension.add_diagnostics(region, &diagnostics);
        Self {
            unfinished: diagnostics.unfinished.count(),
            damaged: diagnostics.damaged.count(),
            ..census
        }
    }

    /// Counts one stored chunk from its NBT. Gives `None` if the chunk is not fully generated.
    fn from_chunk(bytes: &[u8], chunk: IVec2, cut: Aabb) -> Result<Option<Self>, Damaged> {
        let Some(stored) = StoredChunk::parse(bytes)? else { return Ok(None) };
        let mut census = Self { chunks: 1, ..Self::default() };
        let mut indices = [0; SECTION_BLOCKS];
        // The y and the blocks of the most recently read section in the pre-1.13 format.
        let mut previous = None;
        for section in &stored.sections {
            let mut names = Vec::from_iter(stored.palette(section).iter().map(|state| {
                let text = state.text();
                unambiguous_state(&text, stored.data_version).chars().take(512).collect::<String>()
            }));
            match section.unpack(&mut indices)? {
                Indexing::Uniform if is_air(&names[0]) => continue,
                Indexing::Uniform => indices.fill(0),
                Indexing::Indices => {}
                Indexing::Legacy => {
                    let blocks = stored.legacy_blocks(section, &indices);
                    let below = previous.replace((section.y, blocks));
                    let below = below.as_ref().filter(|(y, _)| y + 1 == section.y);
                    names = legacy_palette(&blocks, below.map(|(_, blocks)| blocks), &mut indices);
                }
            }
            let is_air = Vec::from_iter(names.iter().map(|name| is_air(name)));
            let mut counts = VoxelCounts::with_ids(names.len());
            let is_air = |index: u16| is_air[usize::from(index)];
            counts.add_array(&indices[..], section.extent(chunk), cut, is_air);
            if let Some(bounds) = counts.bounds() {
                census.widen(bounds);
            }
            for (name, &count) in names.into_iter().zip(counts.by_id()) {
                if count > 0 {
                    *census.states.entry(name).or_default() += count;
                }
            }
        }
        Ok(Some(census))
    }

    fn widen(&mut self, other: Aabb) {
        self.bounds = Some(self.bounds.map_or(other, |bounds| bounds.union(other)));
    }

    /// Combines the counts and the bounds of two censuses.
    pub fn merge(mut self, other: Self) -> Self {
        self.chunks += other.chunks;
        self.unfinished += other.unfinished;
        self.damaged += other.damaged;
        if let Some(bounds) = other.bounds {
            self.widen(bounds);
        }
        for (name, count) in other.states {
            let has_room = self.states.len() < MAX_STATES || self.states.contains_key(&name);
            let name = if has_room { name } else { "other".to_owned() };
            *self.states.entry(name).or_default() += count;
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use fastnbt::nbt;

    use super::*;

    #[test]
    fn each_chunks_names_go_by_its_own_version() {
        let census = |version: i32| {
            let sections = nbt!([
                { "Y": 0, "Palette": [{ "Name": "minecraft:stone_slab" }] },
                { "Y": 1, "Palette": [{ "Name": "minecraft:grass" }] },
            ]);
            let chunk = nbt!({ "DataVersion": version, "Level": { "Sections": sections } });
            let bytes = fastnbt::to_bytes(&chunk).unwrap();
            BlockCensus::from_chunk(&bytes, IVec2::ZERO, Aabb::EVERYWHERE).ok().flatten().unwrap()
        };
        let expected = [("grass", 8192), ("smooth_stone_slab", 4096), ("stone_slab", 4096)];
        let expected = expected.map(|(name, count)| (format!("minecraft:{name}"), count));
        assert_eq!(census(1631).merge(census(1976)).states, expected.into());
    }
}
