//! Converts the blocks of a schematic from before 1.13 to today's block states, with the state that
//! they take from their tile entities and their neighbours.

use foldhash::HashMap;
use glam::IVec3;

use super::block_entity::BlockEntity;
use super::error::SchematicError;
use super::grid::{AIR, SparseGrid};
use super::palette::PaletteBuilder;
use super::{Schematic, old_entities};
use crate::anvil::id_cache::IdCache;
use crate::legacy::{LegacyBlock, Vintage, vintage};
use crate::nbt::Tag;
use crate::pack::{Registry, StateText};
use crate::renames::{FLATTENING, RELEASE_1_13};

/// An id that the game never had. It stands in for a mod's block when neighbours are looked up.
const UNKNOWN: u16 = u16::MAX;

/// A block in a schematic from before 1.13.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum OldBlock<'a> {
    /// A block with a numeric id, which is converted.
    Numbered(LegacyBlock),
    /// A block that 1.12 did not have, such as a mod's, which keeps this state.
    Named(&'a str),
}

/// Whether a palette's states have the names and properties of before 1.13.
///
/// Some tools write no `DataVersion`, and some write 1.12's beside today's names. So unless the
/// version is 1.13 or later, the states themselves decide, and the version only breaks a tie.
fn has_old_names(states: &[String], data_version: Option<i64>) -> bool {
    if data_version.is_some_and(|version| version >= FLATTENING) {
        return false;
    }
    let mut old = 0;
    let mut new = 0;
    for state in states {
        match vintage(StateText::parse(state)) {
            Vintage::BeforeFlattening => old += 1,
            Vintage::AfterFlattening => new += 1,
            Vintage::Either => {}
        }
    }
    old > new || old == new && data_version.is_some()
}

/// Makes a schematic from a grid of indices into `states`, and converts it if those have the names of
/// before 1.13.
pub(super) fn finish<'a>(
    grid: SparseGrid,
    states: Vec<String>,
    entities: impl Iterator<Item = (IVec3, Tag<'a>)>,
    data_version: Option<i64>,
) -> Result<Schematic, SchematicError> {
    if !has_old_names(&states, data_version) {
        let block_entities = entities.map(|(at, tag)| BlockEntity::new(at, tag)).collect();
        return Ok(Schematic { block_entities, ..Schematic::new(grid, states, data_version) });
    }
    let blocks = Vec::from_iter(states.iter().map(|state| {
        LegacyBlock::from_old_state(StateText::parse(state))
            .map_or(OldBlock::Named(state), OldBlock::Numbered)
    }));
    convert(&grid, |index| blocks[usize::from(index)], &entities.collect(), data_version)
}

/// Makes a schematic of today's states. `block_of` gives the block that a value of `grid` stands
/// for, and `entities` has the tile entities by their positions.
pub(super) fn convert<'a>(
    grid: &SparseGrid,
    block_of: impl Fn(u16) -> OldBlock<'a>,
    entities: &HashMap<IVec3, Tag>,
    data_version: Option<i64>,
) -> Result<Schematic, SchematicError> {
    let neighbour = |at: IVec3| match grid.get(at) {
        AIR => LegacyBlock::default(),
        value => match block_of(value) {
            OldBlock::Numbered(block) => block,
            OldBlock::Named(_) => LegacyBlock::new(UNKNOWN),
        },
    };
    let mut id_cache = None;
    let mut states = PaletteBuilder::default();
    let mut palette_indices = HashMap::default();
    let converted = grid.map(|at, value| {
        let mut block = block_of(value);
        if let OldBlock::Numbered(block) = &mut block {
            if block.has_entity() {
                *block = entities.get(&at).map_or(*block, |&entity| block.with_entity(entity));
            } else if block.depends_on_neighbours() {
                *block = id_cache
                    .get_or_insert_with(|| IdCache::new(Registry::built_in()))
                    .connect(*block, |offset| neighbour(at + offset));
            }
        }
        if let Some(&known) = palette_indices.get(&block) {
            return Ok(known);
        }
        let index = states.add(match block {
            OldBlock::Numbered(block) => {
                block.state().unwrap_or_else(|| block.number().to_string())
            }
            OldBlock::Named(state) => state.to_owned(),
        })?;
        palette_indices.insert(block, index);
        Ok(index)
    })?;
    let mut schematic = Schematic::new(converted, states.into_list(None), data_version);
    schematic.naming_version.get_or_insert(RELEASE_1_13);
    schematic.has_mixed_versions = true;
    let bounds = grid.bounds().unwrap_or_default();
    for (&at, &entity) in entities.iter().filter(|&(&at, _)| bounds.contains(at)) {
        schematic.block_entities.extend(match neighbour(at) {
            block if block.state().is_some() => old_entities::upgrade(at, block, entity),
            _ => Some(BlockEntity::new(at, entity)),
        });
    }
    Ok(schematic)
}
