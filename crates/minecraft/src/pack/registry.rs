//! Gives each block state its id, and bakes the state when a scene first names it.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock, OnceLock};

use bitvox_core::files::FileSystem;
use bitvox_core::{
    BakedBlock, CatalogueFull, ClimateTints, LazyMaterials, SharedCatalogue, Sprite,
};
use bitvox_mesh::{AIR, BlockClass, Fluid};
use foldhash::HashMap;
use parking_lot::Mutex;

use super::assets::{Assets, PackError};
use super::block::Block;
use super::builtin;
use super::climates::{self, Climate};
use super::far_palette;
use super::materials::{BlockSummary, FarMaterials};
use super::problems::{LookProblem, ProblemKind};
use super::sprites::{SpriteLoader, StateSprites};
use super::state_baker::{BakedState, bake_state};
use super::state_text::StateText;
use super::states::State;
use crate::renames::current_state;

/// Block names are cut to this many bytes. No real name is as long, and longer names take longer to
/// guess.
const MAX_NAME_BYTES: usize = 128;
/// The most states of one block whose ids are remembered. Any other is baked each time it is named.
const MAX_CACHED_STATES: usize = 1 << 15;

/// What a registry says about one block state.
#[derive(Clone, Debug)]
pub struct Resolved {
    /// The state's id in the registry's catalogue.
    pub id: u16,
    /// Why the state does not look as its packs intend, if it does not.
    pub problem: Option<Arc<LookProblem>>,
}

/// A block that has been read, with the states of it that have been baked.
struct KnownBlock {
    block: Block,
    states: Mutex<HashMap<State, Resolved>>,
}

/// Gives the value of one state's property, by the property's name.
type PropertyValues<'a> = &'a dyn Fn(&str) -> Option<&'a str>;
type LazyFarMaterials = LazyLock<FarMaterials, Box<dyn FnOnce() -> FarMaterials + Send>>;

/// The blocks of one scene: its packs, and the catalogue of the states that it has named so far.
///
/// Any number of threads may use it. None waits while another bakes: if two bake the same state at once,
/// they get the same id.
pub struct Registry {
    catalogue: Arc<SharedCatalogue>,
    loader: Arc<SpriteLoader>,
    far: Arc<LazyFarMaterials>,
    /// The blocks by name. Names in the `minecraft` namespace are stored without it.
    blocks: Mutex<HashMap<String, Arc<KnownBlock>>>,
    /// The id of stone, which stands in for any state that does not fit in the catalogue.
    stone: u16,
    fingerprint: OnceLock<u64>,
}

impl Registry {
    /// A registry of the built-in pack alone.
    pub fn built_in() -> Arc<Self> {
        Arc::new(Self::new(Assets::default()))
    }

    /// Opens `packs`. Later packs override earlier ones, and the built-in pack lies under them all.
    pub fn open(files: &Arc<dyn FileSystem>, packs: &[PathBuf]) -> Result<Arc<Self>, PackError> {
        Ok(Arc::new(Self::new(Assets::open(files, packs)?)))
    }

    fn new(assets: Assets) -> Self {
        let colour_maps =
            ["grass", "foliage"].map(|name| assets.image(&format!("colormap/{name}"))?.ok());
        let climates: Arc<[ClimateTints]> = climates::tints(colour_maps).into();
        let loader = Arc::new(SpriteLoader::new(assets));
        let choose_palette = {
            let loader = loader.clone();
            let climates = climates.clone();
            move || far_palette::choose(&loader, &climates)
        };
        let mut registry = Self {
            catalogue: Arc::new(SharedCatalogue::new(climates)),
            loader,
            far: Arc::new(LazyLock::new(Box::new(choose_palette))),
            blocks: Mutex::default(),
            stone: 0,
            fingerprint: OnceLock::new(),
        };
        registry.stone = registry.id("stone");
        registry
    }

    /// Makes a registry from a catalogue that is complete. No state may be looked up in it.
    pub(super) fn from_complete(catalogue: SharedCatalogue, far: FarMaterials) -> Self {
        Self {
            catalogue: Arc::new(catalogue),
            loader: Arc::new(SpriteLoader::new(Assets::default())),
            far: Arc::new(LazyLock::new(Box::new(|| far))),
            blocks: Mutex::default(),
            stone: 0,
            fingerprint: OnceLock::new(),
        }
    }

    /// The shape and textures of each id that has been given so far.
    pub fn catalogue(&self) -> &Arc<SharedCatalogue> {
        &self.catalogue
    }

    /// The materials of distant terrain. The first call chooses them, which takes some milliseconds.
    pub fn far(&self) -> &FarMaterials {
        &self.far
    }

    /// A hash that changes whenever the look of any block may have changed, so that what was made from
    /// the old looks is not used again.
    pub fn fingerprint(&self) -> u64 {
        let compute = || self.loader.assets.fingerprint() ^ u64::from(builtin::checksum());
        *self.fingerprint.get_or_init(compute)
    }

    /// Messages for the user about the packs as a whole. Problems of single blocks are in [`Resolved`].
    pub fn notes(&self) -> Vec<String> {
        let mut notes = self.loader.assets.notes();
        let side = self.catalogue.snapshot().max_sprite_side;
        if side < Sprite::MAX_SIDE {
            notes.push(format!("textures are shrunk to {side} pixels a side, to fit in memory"));
        }
        notes
    }

    /// The id of a state written as text, such as `minecraft:oak_stairs[facing=east,half=top]`.
    pub fn id(&self, state: &str) -> u16 {
        self.resolve(state).id
    }

    /// Like [`id`](Self::id), and also says what is wrong with the state's look. Missing properties take
    /// their defaults. A block that no pack has gets the id of a similar one, guessed from its name.
    pub fn resolve(&self, state: &str) -> Resolved {
        let renamed = current_state(state, None);
        let [old, new] = [state, &renamed].map(StateText::parse);
        // A pack that is as old as the file may know a property only by its old name.
        self.resolve_name(new.name, &|name| new.property(name).or_else(|| old.property(name)))
    }

    /// The id of a state whose text comes from the catalogue of another registry with the same packs.
    pub fn id_of_baked(&self, state: &str) -> u16 {
        let state = StateText::parse(state);
        self.resolve_name(state.name, &|name| state.property(name)).id
    }

    fn resolve_name(&self, name: &str, property: PropertyValues) -> Resolved {
        let name = &name[..name.floor_char_boundary(MAX_NAME_BYTES)];
        let name = name.strip_prefix("minecraft:").unwrap_or(name);
        let mut problem = None;
        if let Some(known) = self.block(name) {
            match self.resolve_state(&known, property) {
                Ok(resolved) => return resolved,
                Err(cause) => problem = cause,
            }
        }
        let similar = self.block(&builtin::guess(name)).expect("a guess is a built-in block");
        Resolved {
            id: self.resolve_state(&similar, property).map_or(self.stone, |resolved| resolved.id),
            problem: Some(Arc::new(problem.unwrap_or(ProblemKind::Unknown.into()))),
        }
    }

    fn block(&self, name: &str) -> Option<Arc<KnownBlock>> {
        if let Some(known) = self.blocks.lock().get(name) {
            return Some(known.clone());
        }
        let block = Block::read(name, &self.loader.assets)?;
        let known = Arc::new(KnownBlock { block, states: Mutex::default() });
        Some(self.blocks.lock().entry(name.to_owned()).or_insert(known).clone())
    }

    /// Bakes the state of a block that has these properties, unless it has been baked. It fails
    /// if the block has no model that can be drawn.
    fn resolve_state(
        &self,
        KnownBlock { block, states }: &KnownBlock,
        property: PropertyValues,
    ) -> Result<Resolved, Option<LookProblem>> {
        let state = block.properties.state(property);
        if let Some(resolved) = states.lock().get(&state) {
            return Ok(resolved.clone());
        }
        let catalogue = Some(&*self.catalogue);
        let sprites = StateSprites { loader: &self.loader, catalogue, all: Vec::new() };
        let (baked, problem) = bake_state(block, &state, sprites);
        let Some(baked) = baked else { return Err(problem) };
        let resolved = match self.add(block, &state, baked) {
            Ok(id) => Resolved { id, problem: problem.map(Arc::new) },
            Err(CatalogueFull) => {
                Resolved { id: self.stone, problem: Some(Arc::new(ProblemKind::NoRoom.into())) }
            }
        };
        let mut states = states.lock();
        if states.len() < MAX_CACHED_STATES {
            states.insert(state, resolved.clone());
        }
        Ok(resolved)
    }

    /// Adds a baked state to the catalogue, and returns its id.
    ///
    /// Cubes that look alike share an id. Otherwise the mesher would put faces between blocks of glass
    /// or water that differ only in an invisible property, and would not merge their faces.
    fn add(&self, block: &Block, state: &State, baked: BakedState) -> Result<u16, CatalogueFull> {
        let source =
            |fluid| if fluid == Fluid::WATER { "minecraft:water" } else { "minecraft:lava" };
        let (state, fluid_facets) = match (baked.entry.class, baked.entry.fluid) {
            (BlockClass::Air, _) => return Ok(AIR.into()),
            (BlockClass::Source, Some((fluid, _))) => {
                (source(fluid).to_owned(), baked.fluid_facets.clone())
            }
            (_, Some((fluid, _))) => {
                // Meshing a block that stands in a fluid needs that fluid's source block.
                self.id(source(fluid));
                (block.state_text(state), 0..0)
            }
            (BlockClass::Shape, None) => (block.state_text(state), 0..0),
            (_, None) => {
                let dry = block.properties.with(state, "waterlogged", "false");
                (block.state_text(&block.simplified(dry)), 0..0)
            }
        };
        let climates = self.catalogue.snapshot().climates.clone();
        let summary = BlockSummary::new(&baked, &state, &climates[usize::from(Climate::PLAINS.0)]);
        let far = self.far.clone();
        let new_block = BakedBlock {
            state: state.into(),
            entry: baked.entry,
            fluid_facets,
            is_visible: summary.is_visible(),
            materials: LazyMaterials::new(move || far.choose(&summary)),
        };
        self.catalogue.add(&new_block, &baked.facets, &baked.sprites)
    }
}
