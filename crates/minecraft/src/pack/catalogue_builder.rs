//! Collects the baked states of all blocks into one list, and gives each its id.

use std::ops::Range;
use std::sync::Arc;

use bitvox_mesh::{BlockClass, BlockEntry, Facet, Variants};

use super::block::Block;
use super::sprites::Sprites;
use super::state_baker::{BakedState, OverLimit, StateBaker};
use super::states::Properties;

/// The most states that one block may have.
const MAX_STATES: usize = 1 << 15;
/// The most conditions that may be tested for one block: its states times its parts.
const MAX_CONDITION_TESTS: usize = 1 << 22;
/// The most facets in all blocks together. This is the capacity of the renderer's block table on
/// the GPU.
const MAX_FACETS: usize = 1 << 19;
/// The most entries in a catalogue, since ids have 16 bits.
const MAX_IDS: usize = u16::MAX as usize;

/// All the states of one block, baked but not yet given ids.
pub(super) struct BakedStates {
    properties: Properties,
    /// An index into `baked_states` for each state number.
    state_indices: Vec<usize>,
    baked_states: Vec<BakedState>,
    facets: Vec<Facet>,
}

impl BakedStates {
    /// Bakes every state of `block`. `block_index` is its index among all blocks.
    pub fn bake(block: &Block, block_index: usize, sprites: &Sprites) -> Result<Self, OverLimit> {
        let properties = block.properties();
        let state_count = properties.count();
        let part_count: usize =
            block.pack_definition.iter().flatten().map(|definition| definition.parts.len()).sum();
        if state_count > MAX_STATES || state_count * part_count > MAX_CONDITION_TESTS {
            return Err(OverLimit);
        }
        let mut baker = StateBaker::new(sprites);
        let mut parts = Vec::new();
        let mut state_indices = Vec::with_capacity(state_count);
        for state in 0..state_count {
            block.parts(&properties, state, &mut parts);
            let state_traits = block.state_traits(block_index, &properties, state);
            state_indices.push(baker.bake_state(&parts, state_traits)?);
        }
        Ok(Self {
            properties,
            state_indices,
            baked_states: baker.baked_states,
            facets: baker.facets,
        })
    }
}

/// The id of each state of one block.
pub(super) struct StateIds {
    pub properties: Properties,
    /// Indexed by the state numbers of `properties`.
    pub ids: Vec<u16>,
}

/// What a [`CatalogueBuilder`] has collected, with the final ids.
pub(super) struct CatalogueParts {
    /// Indexed by id. Ids are sorted by block class.
    pub baked_states: Vec<BakedState>,
    /// Every id, in the order in which the blocks were added.
    pub ids_in_added_order: Vec<u16>,
    /// The name and the ids of each block, in the order in which they were added.
    pub blocks: Vec<(String, StateIds)>,
    pub facets: Vec<Facet>,
    /// The index of each block's first facet, and the block's name.
    pub owners: Vec<(u32, String)>,
}

/// Collects baked blocks. Their ids are provisional until [`finish`](Self::finish).
#[derive(Default)]
pub(super) struct CatalogueBuilder {
    facets: Vec<Facet>,
    owners: Vec<(u32, String)>,
    /// The extra space that the model variants of opaque cubes need in the renderer's block table
    /// on the GPU, measured in facets.
    cube_overhead: usize,
    baked_states: Vec<BakedState>,
    blocks: Vec<(String, StateIds)>,
}

impl CatalogueBuilder {
    /// Reserves room for all the game's blocks, since growing the lists would copy them.
    pub fn new() -> Self {
        Self {
            facets: Vec::with_capacity(1 << 17),
            baked_states: Vec::with_capacity(1 << 15),
            ..Self::default()
        }
    }

    /// Appends the facets of the block named `owner`, and returns the index of the first.
    pub fn add_facets(&mut self, owner: &str, facets: Vec<Facet>) -> u32 {
        let first = self.facets.len() as u32;
        self.owners.push((first, owner.to_owned()));
        self.facets.extend(facets);
        first
    }

    /// Adds a block, or changes nothing if it does not fit.
    pub fn add(&mut self, name: &str, block: BakedStates) -> Result<(), OverLimit> {
        let BakedStates { properties, state_indices, baked_states, facets } = block;
        let mut cube_overhead = self.cube_overhead;
        for cube in baked_states.iter().filter(|baked| baked.entry.class == BlockClass::Opaque) {
            let variant_count = cube.entry.parts[0].len();
            cube_overhead += 2 * variant_count + if variant_count > 1 { 80 } else { 0 };
        }
        if self.facets.len() + facets.len() + cube_overhead > MAX_FACETS
            || self.baked_states.len() + baked_states.len() > MAX_IDS
        {
            return Err(OverLimit);
        }
        self.cube_overhead = cube_overhead;
        let first_facet = self.add_facets(name, facets);

        // Facet ranges count from the block's first facet, and must now count from the catalogue's
        // first facet. Lists of variants that were shared stay shared.
        let mut shifted_lists = foldhash::HashMap::default();
        let mut ids = Vec::new();
        for mut baked in baked_states {
            if let Some(id) = self.shared_id(&baked) {
                ids.push(id as u16);
                continue;
            }
            for variants in &mut baked.entry.parts {
                // The map is keyed by the old list's address. It also keeps that list alive, so
                // that no other list can get the same address.
                let (_, shifted) = shifted_lists
                    .entry(Arc::as_ptr(variants))
                    .or_insert_with(|| (variants.clone(), shift_facets(variants, first_facet)));
                *variants = shifted.clone();
            }
            ids.push(self.baked_states.len() as u16);
            self.baked_states.push(baked);
        }
        let ids = state_indices.into_iter().map(|index| ids[index]).collect();
        self.blocks.push((name.to_owned(), StateIds { properties, ids }));
        Ok(())
    }

    /// The provisional id that `baked` must reuse, if any: all kinds of air share one id, and so do
    /// all source blocks of the same fluid.
    fn shared_id(&self, baked: &BakedState) -> Option<usize> {
        if baked.entry.class > BlockClass::Source {
            return None;
        }
        self.baked_states.iter().position(|other| {
            other.entry.class == baked.entry.class && other.entry.fluid == baked.entry.fluid
        })
    }

    /// Sorts the entries by block class, with water before lava, which gives the final ids.
    pub fn finish(self) -> CatalogueParts {
        let Self { facets, owners, mut baked_states, mut blocks, .. } = self;
        let final_ids = BlockEntry::sort(&mut baked_states, |baked| &baked.entry);
        for id in blocks.iter_mut().flat_map(|(_, block)| &mut block.ids) {
            *id = final_ids[usize::from(*id)];
        }
        CatalogueParts { baked_states, ids_in_added_order: final_ids, blocks, facets, owners }
    }
}

/// Copies a list of variants with `offset` added to every facet index.
fn shift_facets(variants: &Variants, offset: u32) -> Variants {
    let shift = |(weight, old): &(u32, Range<u32>)| (*weight, offset + old.start..offset + old.end);
    variants.iter().map(shift).collect()
}
