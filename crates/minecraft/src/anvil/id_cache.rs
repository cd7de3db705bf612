//! Looks up the registry's id for a block as a file stores it, and caches the answers.

use std::sync::Arc;

use bitvox_mesh::Face;
use foldhash::HashMap;
use glam::IVec3;

use super::block_state::BlockState;
use crate::legacy::LegacyBlock;
use crate::pack::{Registry, Resolved};
use crate::renames::{naming_era, unambiguous_state};

/// The most palette entries whose ids are cached.
const MAX_CACHED_ENTRIES: usize = 1 << 15;
/// A palette entry of this many bytes or more is not cached.
const MAX_ENTRY_BYTES: usize = 512;

/// What the registry says about a block from before 1.13.
#[derive(Clone, Copy)]
pub(crate) struct LegacyId {
    pub id: u16,
    /// Whether [`IdCache::resolve_legacy`] gives a problem for the block.
    pub has_problem: bool,
    /// Bit `face as u8` is set if the block fills that side of its cell.
    sturdy_sides: u8,
}

/// Remembers the material of each block id in distant terrain, for one registry.
#[derive(Default)]
pub struct FarMaterialCache(Vec<Option<u8>>);

impl FarMaterialCache {
    /// The material of a block id in distant terrain.
    #[inline]
    pub fn get(&mut self, id: u16, registry: &Registry) -> u8 {
        let known = self.0.get(usize::from(id)).copied().flatten();
        known.unwrap_or_else(|| self.find(id, registry))
    }

    #[cold]
    fn find(&mut self, id: u16, registry: &Registry) -> u8 {
        self.0.resize(1 << u16::BITS, None);
        *self.0[usize::from(id)].insert(registry.catalogue().snapshot().far_material(id))
    }
}

/// A registry with a cache of the ids that it has given. Each thread needs its own.
pub(crate) struct IdCache {
    pub registry: Arc<Registry>,
    /// For each of the two naming eras, a map keyed by a palette entry's raw NBT, since hashing that is
    /// quicker than parsing it.
    by_entry: [HashMap<Box<[u8]>, Resolved>; 2],
    /// Blocks from before 1.13, indexed by [`LegacyBlock::raw`]. It is empty until the first such
    /// block is looked up.
    by_raw_legacy: Vec<Option<LegacyId>>,
    /// Blocks from before 1.13 that have state from a tile entity or from their neighbours.
    by_full_legacy: HashMap<LegacyBlock, LegacyId>,
    far_materials: FarMaterialCache,
}

impl IdCache {
    pub fn new(registry: Arc<Registry>) -> Self {
        Self {
            registry,
            by_entry: Default::default(),
            by_raw_legacy: Vec::new(),
            by_full_legacy: HashMap::default(),
            far_materials: FarMaterialCache::default(),
        }
    }

    /// Looks up an entry of a section's palette, in a chunk with this `DataVersion`.
    #[inline]
    pub fn resolve(&mut self, state: BlockState, data_version: Option<i64>) -> Resolved {
        match self.by_entry[naming_era(data_version) as usize].get(state.bytes()) {
            Some(known) => known.clone(),
            None => self.find(state, data_version),
        }
    }

    #[cold]
    fn find(&mut self, state: BlockState, data_version: Option<i64>) -> Resolved {
        let found = self.registry.resolve(&unambiguous_state(&state.text(), data_version));
        let by_entry = &mut self.by_entry[naming_era(data_version) as usize];
        if by_entry.len() < MAX_CACHED_ENTRIES && state.bytes().len() < MAX_ENTRY_BYTES {
            by_entry.insert(state.bytes().into(), found.clone());
        }
        found
    }

    /// The material of a block id in distant terrain.
    #[inline]
    pub fn far_material(&mut self, id: u16) -> u8 {
        self.far_materials.get(id, &self.registry)
    }

    /// Looks up a block from before 1.13 without the cache.
    pub fn resolve_legacy(&self, block: LegacyBlock) -> Resolved {
        self.registry.resolve(&block.state().unwrap_or_default())
    }

    #[cold]
    fn find_legacy(&self, block: LegacyBlock) -> LegacyId {
        let Resolved { id, problem } = self.resolve_legacy(block);
        let catalogue = self.registry.catalogue().snapshot();
        let sturdy = Face::ALL.map(|side| u8::from(catalogue.is_sturdy(id, side)) << side as u8);
        LegacyId { id, has_problem: problem.is_some(), sturdy_sides: sturdy.iter().sum() }
    }

    /// The id of a block from before 1.13.
    #[inline]
    pub fn legacy_id(&mut self, block: LegacyBlock) -> LegacyId {
        if block != LegacyBlock::new(block.raw()) {
            let known = self.by_full_legacy.get(&block).copied();
            return known.unwrap_or_else(|| {
                let found = self.find_legacy(block);
                self.by_full_legacy.insert(block, found);
                found
            });
        }
        if self.by_raw_legacy.is_empty() {
            self.by_raw_legacy.resize(1 << 16, None);
        }
        let index = usize::from(block.raw());
        self.by_raw_legacy[index].unwrap_or_else(|| {
            let found = self.find_legacy(block);
            self.by_raw_legacy[index] = Some(found);
            found
        })
    }

    /// Adds to a block from before 1.13 the state that depends on its neighbours, such as a fence's
    /// arms. `neighbour` gives the block at an offset from it.
    pub fn connect(
        &mut self,
        block: LegacyBlock,
        neighbour: impl Fn(IVec3) -> LegacyBlock,
    ) -> LegacyBlock {
        let this = std::cell::RefCell::new(self);
        block.with_neighbours(neighbour, |other, side: Face| {
            this.borrow_mut().legacy_id(other).sturdy_sides >> side as u8 & 1 == 1
        })
    }
}
