//! One block: its built-in type, and the definition that the packs give it.

use std::sync::Arc;

use bitvox_mesh::{Fluid, Tint};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::assets::Assets;
use super::block_type::{BlockType, Property, Role, Traits};
use super::builtin;
use super::definition::{BlockDefinition, Condition, Element, Part};
use super::sprites::Sprites;
use super::state_baker::StateTraits;
use super::states::Properties;

/// Blocks that the game has renamed, as (old name, current name).
pub(super) const OLD_NAMES: [(&str, &str); 5] = [
    ("grass", "short_grass"),
    ("grass_path", "dirt_path"),
    ("chain", "iron_chain"),
    ("sign", "oak_sign"),
    ("wall_sign", "oak_wall_sign"),
];

/// Removes the `minecraft:` namespace from a name, and leaves any other.
pub(super) fn strip_default_namespace(name: &str) -> &str {
    name.strip_prefix("minecraft:").unwrap_or(name)
}

/// The textures of a definition's models. A model is visited once, but a texture may repeat.
fn textures(definition: &BlockDefinition) -> impl Iterator<Item = &Arc<str>> {
    let mut seen = HashSet::default();
    let variants = definition.parts.iter().flat_map(|part| &part.variants);
    let models =
        variants.map(|variant| &variant.model).filter(move |model| seen.insert(Arc::as_ptr(model)));
    let elements = models.flat_map(|model| &model.elements);
    elements.flat_map(|element| element.sides.iter().flatten().map(|side| &side.texture))
}

/// Adds the built-in bell to a pack's models of the bell's frame. The game draws the bell itself as
/// an entity, so no pack has a model of it.
fn add_bell(frame: &mut BlockDefinition, built_in: &BlockDefinition) {
    let is_bell = |element: &&Element| {
        element.sides.iter().flatten().all(|side| side.texture.ends_with("/bell"))
    };
    let bell = built_in.parts[0].variants[0].model.elements.iter().filter(is_bell);
    for variant in frame.parts.iter_mut().flat_map(|part| &mut part.variants) {
        Arc::make_mut(&mut variant.model).elements.extend(bell.clone().cloned());
    }
}

/// A block's type, together with its definition from the packs.
pub(super) struct Block {
    pub block_type: BlockType,
    /// The packs' definition, or why it cannot be read. It is `None` if no pack gives the block a
    /// visible face.
    pub pack_definition: Option<Result<BlockDefinition, String>>,
}

impl Block {
    fn read(block_type: BlockType, assets: &Assets) -> Self {
        let old_name =
            OLD_NAMES.iter().find(|(_, new)| *new == block_type.name).map(|(old, _)| *old);
        let mut pack_definition =
            assets.definition(&block_type.name).or_else(|| assets.definition(old_name?));
        let is_always_built_in = matches!(block_type.traits.role, Role::Fluid(_) | Role::Invisible);
        let has_no_faces =
            matches!(&pack_definition, Some(Ok(found)) if textures(found).next().is_none());
        if is_always_built_in || has_no_faces {
            pack_definition = None;
        }
        if block_type.name == "bell"
            && let Some(Ok(frame)) = &mut pack_definition
        {
            add_bell(frame, &block_type.definition);
        }
        Self {
            block_type,
            pack_definition: pack_definition.map(|found| found.map_err(|error| error.to_string())),
        }
    }

    /// Makes a type for a block that only a pack has, such as a mod's. `similar` is the built-in
    /// block that the name suggests. The new type copies its tints and emitted light, and also its
    /// role if that is `Leaves`, `Glass` or `Passable`.
    fn guessed_type(name: String, similar: &BlockType) -> BlockType {
        let role = match similar.traits.role {
            role @ (Role::Leaves | Role::Glass | Role::Passable) => role,
            _ => Role::Solid,
        };
        // The emitted light is only a guess, so switch it off in states with `lit=false`.
        let unless_unlit = |(when, level): &(Condition, u8)| {
            (Condition::All(vec![when.clone(), Condition::test("lit", "!false")]), *level)
        };
        let lights = similar.traits.lights.iter().map(unless_unlit).collect();
        let two_valued = |name: &str, values: [&str; 2]| Property {
            name: name.to_owned(),
            values: values.map(str::to_owned).into(),
        };
        let mut properties = vec![two_valued("waterlogged", ["false", "true"])];
        if !similar.traits.lights.is_empty() {
            properties.push(two_valued("lit", ["true", "false"]));
        }
        let traits = Traits { role, lights, is_always_wet: false, ..similar.traits.clone() };
        BlockType { name, properties, definition: BlockDefinition::default(), traits }
    }

    /// The properties that change how the block looks or how much light it emits.
    pub fn properties(&self) -> Properties {
        let BlockType { properties, definition, traits, .. } = &self.block_type;
        let definitions = self.pack_definition.iter().flatten().chain([definition]);
        let parts = definitions.flat_map(|definition| &definition.parts);
        let tints = traits.tints.iter().map(|(when, _)| when);
        let lights = traits.lights.iter().map(|(when, _)| when);
        let always = if let Role::Fluid(_) = traits.role { ["level"] } else { ["waterlogged"] };
        Properties::from_conditions(
            properties,
            parts.map(|part| &part.when).chain(tints).chain(lights),
            &always,
        )
    }

    /// The traits of one state. `block_index` is this block's index among all blocks.
    pub fn state_traits(
        &self,
        block_index: usize,
        properties: &Properties,
        state: usize,
    ) -> StateTraits {
        let &Traits { role, is_always_wet, ref tints, ref lights, light_colour } =
            &self.block_type.traits;
        let tint = tints.iter().find(|(when, _)| properties.holds(state, when));
        let light = lights.iter().find(|(when, _)| properties.holds(state, when));
        let fluid = if let Role::Fluid(fluid) = role {
            let level = properties.value(state, "level").and_then(|level| level.parse::<u8>().ok());
            // From level 8 up a fluid is falling, and fills its cell as a source block does.
            Some((fluid, Fluid::SOURCE_DROP + level.filter(|&level| level < 8).unwrap_or(0)))
        } else if is_always_wet || properties.value(state, "waterlogged") == Some("true") {
            Some((Fluid::WATER, Fluid::SOURCE_DROP))
        } else {
            None
        };
        StateTraits {
            role,
            tint: tint.map_or(Tint::None, |&(_, tint)| tint),
            lamp: light.map_or((0, [0; 3]), |&(_, level)| (level, light_colour)),
            fluid,
            kin: (role == Role::Glass).then_some(block_index as u32),
        }
    }

    /// Overwrites `parts` with the parts of the definition that are drawn in `state`. If the packs'
    /// `variants` have no match for the state, the built-in definition is used. A fluid has no
    /// parts.
    pub fn parts<'a>(&'a self, properties: &Properties, state: usize, parts: &mut Vec<&'a Part>) {
        parts.clear();
        if matches!(self.block_type.traits.role, Role::Fluid(_)) {
            return;
        }
        for definition in self.pack_definition.iter().flatten().chain([&self.block_type.definition])
        {
            let matching =
                definition.parts.iter().filter(|part| properties.holds(state, &part.when));
            parts.extend(matching.take(if definition.is_exclusive { 1 } else { usize::MAX }));
            if !definition.is_exclusive || !parts.is_empty() {
                break;
            }
        }
    }

    /// Whether the block can be baked. A mod's block with no usable definition cannot be baked, so
    /// its appearance is later guessed from its name, as for any unknown block.
    pub fn can_be_baked(&self) -> bool {
        matches!(self.pack_definition, Some(Ok(_)))
            || !self.block_type.definition.parts.is_empty()
            || self.block_type.traits.role == Role::Invisible
    }

    /// The textures of the packs' definition and of the built-in one, without repeats.
    pub fn textures(&self) -> Vec<Arc<str>> {
        let definitions =
            self.pack_definition.iter().flatten().chain([&self.block_type.definition]);
        HashSet::<_>::from_iter(definitions.flat_map(textures)).into_iter().cloned().collect()
    }
}

/// Reads the packs' definition of every block. The built-in blocks come first, and then the blocks
/// that only a pack has, sorted by name.
pub(super) fn read_blocks(mut types: Vec<BlockType>, assets: &Assets) -> Vec<Block> {
    let indices: HashMap<_, _> = types
        .iter()
        .enumerate()
        .map(|(index, block_type)| (block_type.name.clone(), index))
        .collect();
    for name in assets.blocks().iter().map(|name| strip_default_namespace(name)) {
        if !indices.contains_key(name) && OLD_NAMES.iter().all(|(old, _)| *old != name) {
            let bare_name = name.rsplit(':').next().unwrap_or(name);
            let similar = builtin::guess(bare_name, |guess| indices.contains_key(guess));
            types.push(Block::guessed_type(name.to_owned(), &types[indices[&similar]]));
        }
    }
    types.into_par_iter().map(|block_type| Block::read(block_type, assets)).collect()
}

/// Discards each pack definition that cannot be read or lacks a texture. Returns "name (cause)" for
/// each such block, and for each built-in block with an unreadable texture in a pack.
pub(super) fn discard_broken_definitions(blocks: &mut [Block], sprites: &Sprites) -> Vec<String> {
    let texture_problem = |texture: &Arc<str>| match sprites.errors.get(texture) {
        Some(error) => Some(error.to_string()),
        None if sprites.numbers.contains_key(texture) => None,
        None => Some(format!("no pack has the texture {}", texture.escape_debug())),
    };
    let discard = |Block { block_type, pack_definition }: &mut Block| {
        let cause = match pack_definition {
            Some(Err(cause)) => Some(cause.clone()),
            Some(Ok(definition)) => textures(definition).find_map(texture_problem),
            None => textures(&block_type.definition).find_map(texture_problem),
        }?;
        *pack_definition = None;
        Some(format!("{} ({cause})", block_type.name.escape_debug()))
    };
    blocks.par_iter_mut().filter_map(discard).collect()
}
