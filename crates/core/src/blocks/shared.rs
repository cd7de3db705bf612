//! A catalogue that grows while other threads use it.
//!
//! Readers take an immutable *snapshot*. Adding a block changes the catalogue in place if nobody holds
//! a snapshot, and copies it first if somebody does.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use bitvox_mesh::{BlockClass, BlockEntry, Facet};
use foldhash::HashMap;
use parking_lot::Mutex;

use super::baked_block::BakedBlock;
use super::catalogue::{BlockDetails, Catalogue, ClimateTints};
use super::sprite::Sprite;

/// The most facets in all blocks together. This is the capacity of the renderer's block table on the
/// GPU.
const MAX_FACETS: usize = 1 << 19;
/// The most sprites. Their indices have 16 bits, and one value means "none".
const MAX_SPRITES: usize = u16::MAX as usize;
/// The most texels in all frames of all sprites together. Beyond this, the largest sprites are halved.
const MAX_TEXELS: u64 = 1 << 25;

/// The error when a catalogue has no room for a block, its facets or its sprites.
#[derive(Debug)]
pub struct CatalogueFull;

/// The [`Catalogue`] of a scene, which gains a block whenever the scene first names it.
pub struct SharedCatalogue {
    builder: Mutex<Builder>,
    is_complete: bool,
}

/// A catalogue, and the indices by which its contents are found again.
struct Builder {
    catalogue: Arc<Catalogue>,
    ids_by_state: HashMap<Arc<str>, u16>,
    sprites_by_name: HashMap<Arc<str>, u16>,
    /// Each list of facets, by a hash of the facets and their block's name. The states of a block share
    /// equal lists, so that the mesher can merge their faces.
    facets_by_hash: HashMap<u64, Range<u32>>,
    /// The extra space that the variants of opaque cubes need in the renderer's block table on the GPU,
    /// measured in facets.
    cube_overhead: usize,
    texels: u64,
}

impl SharedCatalogue {
    /// A catalogue that has only air.
    pub fn new(climates: Arc<[ClimateTints]>) -> Self {
        let catalogue = Arc::new(Catalogue::new(climates));
        let builder = Builder {
            ids_by_state: HashMap::from_iter([(catalogue.state(0).clone(), 0)]),
            catalogue,
            sprites_by_name: HashMap::default(),
            facets_by_hash: HashMap::default(),
            cube_overhead: 0,
            texels: 0,
        };
        Self { builder: Mutex::new(builder), is_complete: false }
    }

    /// Marks the catalogue as [complete](Self::is_complete).
    #[must_use]
    pub fn completed(self) -> Self {
        Self { is_complete: true, ..self }
    }

    /// Whether the catalogue was stored whole, as a published site's is. It then gains no block, and
    /// every copy of the scene has the same ids.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// The blocks so far. Reading a chunk may add blocks, so take the snapshot after reading. It waits
    /// only while a block is being added.
    pub fn snapshot(&self) -> Arc<Catalogue> {
        self.builder.lock().catalogue.clone()
    }

    /// The id of the block whose [`state`](BakedBlock::state) is exactly this text.
    pub fn find(&self, state: &str) -> Option<u16> {
        self.builder.lock().ids_by_state.get(state).copied()
    }

    /// The sprite of this name, if a block has added it.
    pub fn sprite(&self, name: &str) -> Option<Arc<Sprite>> {
        let builder = self.builder.lock();
        let index = *builder.sprites_by_name.get(name)?;
        Some(builder.catalogue.sprites[usize::from(index)].clone())
    }

    /// Adds a block unless its state is there already, and returns its id. `block` refers to `facets`,
    /// and those refer to `sprites`. Only the facets and sprites that it uses are added.
    ///
    /// A block that stands in a fluid must come after that fluid's source block.
    pub fn add(
        &self,
        block: &BakedBlock,
        facets: &[Facet],
        sprites: &[Arc<Sprite>],
    ) -> Result<u16, CatalogueFull> {
        self.builder.lock().add(block, facets, sprites)
    }
}

impl Builder {
    fn add(
        &mut self,
        block: &BakedBlock,
        facets: &[Facet],
        sprites: &[Arc<Sprite>],
    ) -> Result<u16, CatalogueFull> {
        if let Some(&id) = self.ids_by_state.get(&block.state) {
            return Ok(id);
        }
        let name = block.state.split('[').next().unwrap_or_default();
        let owner = name.strip_prefix("minecraft:").unwrap_or(name);
        let mut add_range = |range: &Range<u32>| {
            self.add_facets(owner, &facets[range.start as usize..range.end as usize], sprites)
        };
        let mut entry = block.entry.clone();
        for variants in &mut entry.parts {
            let added = variants.iter().map(|(weight, range)| Ok((*weight, add_range(range)?)));
            *variants = added.collect::<Result<_, _>>()?;
        }
        let fluid_facets = add_range(&block.fluid_facets)?;
        let id = self.add_entry(entry, fluid_facets.start)?;

        let BakedBlock { state, is_visible, materials, .. } = block;
        self.ids_by_state.insert(state.clone(), id);
        Arc::make_mut(&mut self.catalogue).details.push(BlockDetails {
            id,
            state: state.clone(),
            is_visible: *is_visible,
            materials: materials.clone(),
        });
        Ok(id)
    }

    fn add_entry(&mut self, entry: BlockEntry, fluid_facet: u32) -> Result<u16, CatalogueFull> {
        if entry.class == BlockClass::Opaque {
            let variant_count = entry.parts[0].len();
            let overhead = 2 * variant_count + if variant_count > 1 { 80 } else { 0 };
            self.check_room(overhead)?;
            self.cube_overhead += overhead;
        }
        let table = &mut Arc::make_mut(&mut self.catalogue).table;
        match entry.fluid {
            Some((fluid, _)) => match (entry.class, table.entry_index(fluid.id()) != 0) {
                (BlockClass::Source, false) => {
                    table.push_fluid(fluid, entry, fluid_facet);
                    Ok(fluid.id())
                }
                (BlockClass::Wet, true) => table.push(entry).ok_or(CatalogueFull),
                // A fluid has room for one source block, and is unusable if that did not fit.
                _ => Err(CatalogueFull),
            },
            None => table.push(entry).ok_or(CatalogueFull),
        }
    }

    fn check_room(&self, facets: usize) -> Result<(), CatalogueFull> {
        let used = self.catalogue.facets.len() + self.cube_overhead;
        if used + facets <= MAX_FACETS { Ok(()) } else { Err(CatalogueFull) }
    }

    /// Adds a list of facets unless the block `owner` has an equal one, and returns its range.
    fn add_facets(
        &mut self,
        owner: &str,
        facets: &[Facet],
        sprites: &[Arc<Sprite>],
    ) -> Result<Range<u32>, CatalogueFull> {
        if facets.is_empty() {
            return Ok(0..0);
        }
        let mut facets = facets.to_vec();
        for facet in &mut facets {
            for paint in [&mut facet.paint].into_iter().chain(&mut facet.overlay) {
                paint.sprite = self.add_sprite(&sprites[usize::from(paint.sprite)])?;
            }
        }
        let hash = self.hash_facets(owner, &facets);
        if let Some(range) = self.facets_by_hash.get(&hash)
            && self.catalogue.facets[range.start as usize..range.end as usize] == facets
        {
            return Ok(range.clone());
        }
        self.check_room(facets.len())?;
        let catalogue = Arc::make_mut(&mut self.catalogue);
        let first = catalogue.facets.len() as u32;
        if catalogue.owners.last().is_none_or(|(_, last)| **last != *owner) {
            catalogue.owners.push((first, owner.into()));
        }
        catalogue.table.facets.extend(facets);
        let range = first..catalogue.facets.len() as u32;
        self.facets_by_hash.insert(hash, range.clone());
        Ok(range)
    }

    fn hash_facets(&self, owner: &str, facets: &[Facet]) -> u64 {
        let mut hasher = self.facets_by_hash.hasher().build_hasher();
        owner.hash(&mut hasher);
        for facet in facets {
            // Adding 0 turns -0 into 0, which is equal to it but has other bits.
            let bits = |number: f32| (number + 0.0).to_bits();
            facet.corners.map(|corner| corner.to_array().map(bits)).hash(&mut hasher);
            facet.uvs.map(|uv| uv.to_array().map(bits)).hash(&mut hasher);
            (facet.paint, facet.overlay, facet.alpha, facet.surface, facet.glow).hash(&mut hasher);
            facet.hidden_by.hash(&mut hasher);
        }
        hasher.finish()
    }

    /// Adds a sprite unless there is one of its name, and returns its index.
    fn add_sprite(&mut self, sprite: &Arc<Sprite>) -> Result<u16, CatalogueFull> {
        if let Some(&index) = self.sprites_by_name.get(&sprite.name) {
            return Ok(index);
        }
        if self.catalogue.sprites.len() == MAX_SPRITES {
            return Err(CatalogueFull);
        }
        let Catalogue { sprites, max_sprite_side, .. } = Arc::make_mut(&mut self.catalogue);
        let index = sprites.len();
        sprites.push(sprite.clone());
        self.sprites_by_name.insert(sprite.name.clone(), index as u16);
        self.texels += sprite.atlas_texels(*max_sprite_side);
        let mut first_to_shrink = index;
        while self.texels > MAX_TEXELS && *max_sprite_side > 1 {
            *max_sprite_side /= 2;
            self.texels = sprites.iter().map(|sprite| sprite.atlas_texels(*max_sprite_side)).sum();
            first_to_shrink = 0;
        }
        for sprite in &mut sprites[first_to_shrink..] {
            sprite.shrink(*max_sprite_side);
        }
        Ok(index as u16)
    }
}
