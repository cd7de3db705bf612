//! Bakes every state of every block before any world is read, and gives the id of each.
//!
//! Ids depend only on the packs, so workers that share no memory agree on them.

use std::collections::{BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use bitvox_core::files::FileSystem;
use bitvox_mesh::{BlockTable, Catalogue, Face, Facet};
use rayon::prelude::*;

use super::assets::{Assets, PackError};
use super::block::{
    Block, OLD_NAMES, discard_broken_definitions, read_blocks, strip_default_namespace,
};
use super::block_type::BlockType;
use super::builtin;
use super::catalogue_builder::{BakedStates, CatalogueBuilder, CatalogueParts, StateIds};
use super::climates;
use super::materials::{self, FarMaterials};
use super::sprites::Sprites;
use super::state_baker::{self, OverLimit};
use super::state_text::StateText;

/// How many blocks are baked at a time, so that a pack with far too many states is detected before
/// it takes much memory.
const BATCH_SIZE: usize = 256;
/// Block names are cut to this many bytes. No real name is as long, and longer names take longer to
/// guess.
const MAX_NAME_BYTES: usize = 128;
const FLUIDS: [&str; 2] = ["water", "lava"];

/// Every block of the built-in pack and the user's packs, baked, with the id of each block state.
pub struct Registry {
    /// The shape and textures of each id.
    pub catalogue: Arc<Catalogue>,
    /// The material of each id in distant terrain.
    pub far: FarMaterials,
    /// The ids of each block, by name. Names in the `minecraft` namespace are stored without it.
    blocks: HashMap<String, StateIds>,
    notes: Vec<String>,
    /// A hash that changes when any block state gets another material in distant terrain, so that
    /// caches of that terrain can be invalidated.
    pub fingerprint: u64,
}

fn flow_texture(fluid: &str) -> Arc<str> {
    format!("minecraft:block/{fluid}_flow").into()
}

/// Bakes the facets of water or lava. The four sides use the flowing texture, if a pack has one.
fn fluid_facets(name: &str, blocks: &[Block], sprites: &Sprites) -> Vec<Facet> {
    let block =
        blocks.iter().find(|block| block.block_type.name == name).expect("fluids are built in");
    let mut cube = block.block_type.definition.parts[0].variants[0].clone();
    let flow = flow_texture(name);
    if sprites.numbers.contains_key(&flow) {
        let sides = &mut Arc::make_mut(&mut cube.model).elements[0].sides;
        for (side, face) in sides.iter_mut().zip(Face::ALL) {
            if face.axis() != 1
                && let Some(side) = side
            {
                side.texture = flow.clone();
            }
        }
    }
    state_baker::bake_fluid(&cube, &block.state_traits(0, &block.properties(), 0), sprites)
}

/// Bakes the blocks and adds them to `builder`. A block that does not fit falls back to its built-in
/// definition, or else is left out. Returns the names of the blocks that did not fit.
fn bake_blocks(
    builder: &mut CatalogueBuilder,
    blocks: &mut [Block],
    sprites: &Sprites,
) -> Vec<String> {
    let mut too_large = Vec::new();
    for (first, batch) in (0..).step_by(BATCH_SIZE).zip(blocks.chunks_mut(BATCH_SIZE)) {
        let bake = |(index, block): (usize, &Block)| {
            block.can_be_baked().then(|| BakedStates::bake(block, first + index, sprites))
        };
        let mut add = |block: &Block, baked: Option<Result<BakedStates, OverLimit>>| match baked {
            Some(baked) => builder.add(&block.block_type.name, baked?),
            None => Ok(()),
        };
        let baked: Vec<_> = batch.par_iter().enumerate().with_max_len(4).map(bake).collect();
        for ((index, block), baked) in batch.iter_mut().enumerate().zip(baked) {
            if add(block, baked).is_err() {
                too_large.push(block.block_type.name.escape_debug().to_string());
                block.pack_definition = None;
                // If even this does not fit, the block is later guessed from its name.
                let _ = add(block, bake((index, block)));
            }
        }
    }
    too_large
}

/// Describes blocks for a message: the name of a single block, or else their number and the first
/// name. Returns `None` if `names` is empty.
fn describe_blocks(names: &[String]) -> Option<String> {
    match names {
        [] => None,
        [only] => Some(only.clone()),
        [first, ..] => Some(format!("{} blocks, such as {first}", names.len())),
    }
}

/// The notes for the user about blocks with bad files, blocks that did not fit, and shrunken textures.
fn problem_notes(broken: &[String], too_large: &[String], sprites: &Sprites) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(blocks) = describe_blocks(broken) {
        notes.push(format!("a pack has a bad file, so the built-in look is used for {blocks}"));
    }
    if let Some(blocks) = describe_blocks(too_large) {
        notes.push(format!(
            "the packs have too many looks to fit, so the built-in look is used for {blocks}"
        ));
    }
    if let Some(side) = sprites.shrunk_to {
        notes.push(format!("textures are shrunk to {side} pixels a side, to fit in memory"));
    }
    notes
}

/// Computes [`Registry::fingerprint`].
fn fingerprint(blocks: &[(String, StateIds)], far: &FarMaterials) -> u64 {
    let mut hasher = DefaultHasher::new();
    for (name, block) in blocks {
        let materials = Vec::from_iter(block.ids.iter().map(|&id| far.materials[usize::from(id)]));
        (name, materials).hash(&mut hasher);
    }
    (far.transparent_materials(), far.snow).hash(&mut hasher);
    hasher.finish()
}

impl Registry {
    /// The registry of the built-in pack alone. It is baked on first use, and then shared.
    pub fn built_in() -> Arc<Self> {
        static BUILT_IN: OnceLock<Arc<Registry>> = OnceLock::new();
        if let Some(registry) = BUILT_IN.get() {
            return registry.clone();
        }
        // Bake outside `get_or_init`. While baking waits for rayon, this thread may take on another
        // job that calls this function, which would deadlock.
        let registry = Arc::new(Self::bake(builtin::blocks(), Assets::default()));
        BUILT_IN.get_or_init(|| registry).clone()
    }

    /// Opens `packs` and bakes all blocks, on the current rayon pool. Later packs override earlier
    /// ones, and the built-in pack lies under them all.
    pub fn open(files: &Arc<dyn FileSystem>, packs: &[PathBuf]) -> Result<Arc<Self>, PackError> {
        if packs.is_empty() {
            return Ok(Self::built_in());
        }
        let (types, assets) = rayon::join(builtin::blocks, || Assets::open(files, packs));
        Ok(Arc::new(Self::bake(types, assets?)))
    }

    fn bake(types: Vec<BlockType>, assets: Assets) -> Self {
        let mut blocks = read_blocks(types, &assets);
        let textures: Vec<_> = blocks.par_iter().flat_map_iter(Block::textures).collect();
        let mut textures = BTreeSet::from_iter(textures);
        textures.extend(FLUIDS.map(flow_texture));
        let sprites = Sprites::read(textures, &assets);
        let broken = discard_broken_definitions(&mut blocks, &sprites);

        let mut builder = CatalogueBuilder::new();
        let fluids =
            FLUIDS.map(|name| builder.add_facets(name, fluid_facets(name, &blocks, &sprites)));
        let too_large = bake_blocks(&mut builder, &mut blocks, &sprites);
        let notes = problem_notes(&broken, &too_large, &sprites);
        let colour_maps =
            ["grass", "foliage"].map(|name| assets.image(&format!("colormap/{name}"))?.ok());
        let climates = climates::tints(colour_maps);

        let CatalogueParts { baked_states, ids_in_added_order, blocks: state_ids, facets, owners } =
            builder.finish();
        let roles_and_volumes =
            Vec::from_iter(baked_states.iter().map(|baked| (baked.role, baked.entry.volume())));
        let entries = baked_states.into_iter().map(|baked| baked.entry).collect();
        let mut catalogue = Catalogue {
            table: BlockTable::from_sorted(entries, facets, fluids.into()),
            owners,
            sprites: sprites.all,
            climates,
            far_materials: Vec::new(),
            far_tints: Vec::new(),
        };
        let default_id = |wanted: &str| {
            state_ids.iter().find(|(name, _)| name == wanted).map_or(0, |(_, block)| block.ids[0])
        };
        // Freeing the models takes a tenth of the total time, so do it in parallel.
        let (far, ()) = rayon::join(
            || {
                materials::assign(
                    &mut catalogue,
                    &roles_and_volumes,
                    &ids_in_added_order,
                    default_id,
                )
            },
            || drop((blocks, assets)),
        );
        far.copy_to(&mut catalogue);
        let fingerprint = fingerprint(&state_ids, &far);
        Self {
            catalogue: Arc::new(catalogue),
            far,
            blocks: state_ids.into_iter().collect(),
            notes,
            fingerprint,
        }
    }

    /// Makes a registry from a catalogue that is already baked. Such a registry cannot look up any
    /// block by name.
    pub(super) fn from_baked(mut catalogue: Catalogue, far: FarMaterials) -> Self {
        far.copy_to(&mut catalogue);
        Self {
            catalogue: Arc::new(catalogue),
            far,
            blocks: HashMap::new(),
            notes: Vec::new(),
            fingerprint: 0,
        }
    }

    /// Messages for the user about problems in the packs that were worked round.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The shape and textures of each id.
    pub fn catalogue(&self) -> &Arc<Catalogue> {
        &self.catalogue
    }

    /// The id of one state of the block `name`. `property` returns the state's value for a
    /// property. Missing properties take their defaults.
    ///
    /// If no pack has the block, the error holds the id of a similar block, guessed from the name.
    pub fn id<'a>(
        &self,
        name: &str,
        property: impl Fn(&str) -> Option<&'a str>,
    ) -> Result<u16, u16> {
        let name = strip_default_namespace(&name[..name.floor_char_boundary(MAX_NAME_BYTES)]);
        let name = match OLD_NAMES.iter().find(|(old, _)| *old == name) {
            Some((_, new)) => new,
            // Before Minecraft 1.17, empty and filled cauldrons were one block.
            None if name == "cauldron" && property("level").is_some_and(|level| level != "0") => {
                "water_cauldron"
            }
            None => name,
        };
        let state_id = |block: &StateIds| block.ids[block.properties.number(&property)];
        if let Some(block) = self.blocks.get(name) {
            return Ok(state_id(block));
        }
        let bare_name = name.rsplit(':').next().unwrap_or(name);
        let similar = builtin::guess(bare_name, |guess| self.blocks.contains_key(guess));
        Err(self.blocks.get(&similar).map_or(0, state_id))
    }

    /// A checksum that changes when any block state gets another id. It is the same on every
    /// platform.
    pub fn id_checksum(&self) -> u32 {
        let block_checksum = |(name, StateIds { ids, .. }): (&String, &StateIds)| {
            crc32fast::hash(&Vec::from_iter(
                name.bytes().chain(ids.iter().flat_map(|id| id.to_le_bytes())),
            ))
        };
        self.blocks.iter().map(block_checksum).fold(0, u32::wrapping_add)
    }

    /// A checksum that changes when any id gets another shape, texture or tint.
    pub fn appearance_checksum(&self) -> u32 {
        let Catalogue { table, sprites, climates, .. } = &*self.catalogue;
        let shapes = postcard::to_stdvec(&(&table.entries, &table.facets, climates));
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(&shapes.expect("every list in a catalogue has a length"));
        for sprite in sprites {
            hasher.update(sprite.image.texels.as_flattened());
        }
        hasher.finalize()
    }

    /// For each id, the text of one block state that has it. If several blocks share an id, the
    /// block with the shortest name is used, since it is likely to be the most basic one.
    pub fn states(&self) -> Vec<String> {
        let mut states = vec![String::new(); self.catalogue.entries.len()];
        let mut blocks = Vec::from_iter(&self.blocks);
        blocks.sort_unstable_by_key(|(name, _)| (name.len(), *name));
        for (name, StateIds { properties, ids }) in blocks {
            let namespace = if name.contains(':') { "" } else { "minecraft:" };
            for (state, &id) in ids.iter().enumerate() {
                if states[usize::from(id)].is_empty() {
                    states[usize::from(id)] =
                        format!("{namespace}{name}[{}]", properties.text(state));
                }
            }
        }
        states
    }

    /// Like [`id`](Self::id), for a state written as text, such as
    /// `minecraft:oak_stairs[facing=east,half=top]`.
    pub fn parse(&self, state: &str) -> Result<u16, u16> {
        let state = StateText::parse(state);
        self.id(state.name, |name| state.property(name))
    }
}
