//! One block: its type, and the definitions that the packs give it.

use bitvox_mesh::{Fluid, Tint};

use super::assets::{AssetError, Assets, PackDefinition};
use super::block_type::{BlockType, Property, Role, Traits};
use super::builtin;
use super::definition::{BlockDefinition, Condition};
use super::states::{Properties, State};

/// The inputs to a block state's catalogue entry, apart from its models.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct StateTraits {
    pub role: Role,
    pub tint: Tint,
    /// The level of the emitted light, from 0 to 15, and its colour in sRGB.
    pub lamp: (u8, [u8; 3]),
    /// The fluid that the block is or stands in, and how many ninths of a block its surface is
    /// below the top.
    pub fluid: Option<(Fluid, u8)>,
}

/// A block's type, together with its definitions from the packs.
pub(super) struct Block {
    pub block_type: BlockType,
    /// Whether only a pack has the block, so that its type is guessed from its name.
    pub is_guessed: bool,
    /// The definition from each pack that has one, or why it cannot be read. The topmost is first.
    pub pack_definitions: Vec<Result<PackDefinition, AssetError>>,
    /// The properties that change how the block looks or how much light it emits.
    pub properties: Properties,
}

/// Makes a type for a block that only a pack has, such as a mod's. It copies the tints and the emitted
/// light of the built-in block that the name suggests, and also its role if that is `Leaves`, `Glass` or
/// `Passable`.
fn guessed_type(name: &str) -> BlockType {
    let similar =
        builtin::block(&builtin::guess(name)).expect("a guess is a built-in block").traits;
    let role = match similar.role {
        role @ (Role::Leaves | Role::Glass | Role::Passable) => role,
        _ => Role::Solid,
    };
    // The emitted light is only a guess, so switch it off in states with `lit=false`.
    let unless_unlit = |(when, level): &(Condition, u8)| {
        (Condition::All(vec![when.clone(), Condition::test("lit", "!false")]), *level)
    };
    let lights = similar.lights.iter().map(unless_unlit).collect();
    let two_valued = |name: &str, values: [&str; 2]| Property {
        name: name.to_owned(),
        values: values.map(str::to_owned).into(),
    };
    let mut properties = vec![two_valued("waterlogged", ["false", "true"])];
    if !similar.lights.is_empty() {
        properties.push(two_valued("lit", ["true", "false"]));
    }
    let traits = Traits { role, lights, is_always_wet: false, ..similar };
    BlockType { name: name.to_owned(), properties, definition: BlockDefinition::default(), traits }
}

/// The text of each state of the built-in block `name` that may look different from its others.
pub fn built_in_states(name: &str) -> Vec<String> {
    let Some(block) = Block::read(name, &Assets::default()) else { return Vec::new() };
    block.properties.states().iter().map(|state| block.state_text(state)).collect()
}

impl Block {
    /// Reads a block's definitions, but none of their models. `name` has its namespace only if that is
    /// not `minecraft`. Returns `None` if the block is neither built in nor in a pack.
    pub fn read(name: &str, assets: &Assets) -> Option<Self> {
        let built_in = builtin::block(name);
        let role = built_in.as_ref().map(|block_type| block_type.traits.role);
        let is_always_built_in = matches!(role, Some(Role::Fluid(_) | Role::Invisible));
        let pack_definitions =
            if is_always_built_in { Vec::new() } else { assets.definitions(name) };
        let is_guessed = built_in.is_none();
        if is_guessed && pack_definitions.is_empty() {
            return None;
        }
        let block_type = built_in.unwrap_or_else(|| guessed_type(name));

        let BlockType { properties, definition, traits, .. } = &block_type;
        let pack_parts = pack_definitions.iter().flatten().flat_map(|it| &it.definition.parts);
        let conditions = pack_parts
            .map(|part| &part.when)
            .chain(definition.parts.iter().map(|part| &part.when))
            .chain(traits.tints.iter().map(|(when, _)| when))
            .chain(traits.lights.iter().map(|(when, _)| when));
        let always = if let Role::Fluid(_) = traits.role { ["level"] } else { ["waterlogged"] };
        let properties = Properties::from_conditions(properties, conditions, &always);
        Some(Self { block_type, is_guessed, pack_definitions, properties })
    }

    /// The block's name. It has its namespace only if that is not `minecraft`.
    pub fn name(&self) -> &str {
        &self.block_type.name
    }

    /// A state as text, such as `minecraft:oak_stairs[facing=east,half=top]`.
    pub fn state_text(&self, state: &State) -> String {
        let namespace = if self.name().contains(':') { "" } else { "minecraft:" };
        if state.0.is_empty() {
            return format!("{namespace}{}", self.name());
        }
        format!("{namespace}{}[{}]", self.name(), self.properties.text(state))
    }

    /// The traits of one state.
    pub fn state_traits(&self, state: &State) -> StateTraits {
        let Traits { role, is_always_wet, tints, lights, light_colour } = &self.block_type.traits;
        let properties = &self.properties;
        let tint = tints.iter().find(|(when, _)| properties.holds(state, when));
        let light = lights.iter().find(|(when, _)| properties.holds(state, when));
        let fluid = if let Role::Fluid(fluid) = *role {
            let level = properties.value(state, "level").and_then(|level| level.parse::<u8>().ok());
            // From level 8 up a fluid is falling, and fills its cell as a source block does.
            Some((fluid, Fluid::SOURCE_DROP + level.filter(|&level| level < 8).unwrap_or(0)))
        } else if *is_always_wet || properties.value(state, "waterlogged") == Some("true") {
            Some((Fluid::WATER, Fluid::SOURCE_DROP))
        } else {
            None
        };
        StateTraits {
            role: *role,
            tint: tint.map_or(Tint::None, |&(_, tint)| tint),
            lamp: light.map_or((0, [0; 3]), |&(_, level)| (level, *light_colour)),
            fluid,
        }
    }

    /// Whether two states have the same traits, and the same models in every definition.
    fn look_alike(&self, a: &State, b: &State) -> bool {
        let mut pack_definitions = self.pack_definitions.iter().flatten();
        self.state_traits(a) == self.state_traits(b)
            && pack_definitions.all(|it| it.definition.shows_the_same(&self.properties, a, b))
            && self.block_type.definition.shows_the_same(&self.properties, a, b)
    }

    /// Resets each property of `state` to its default, unless that would change the block's look.
    pub fn simplified(&self, mut state: State) -> State {
        for property in 0..state.0.len() {
            if state.0[property] != 0 {
                let mut simpler = state.clone();
                simpler.0[property] = 0;
                if self.look_alike(&state, &simpler) {
                    state = simpler;
                }
            }
        }
        state
    }
}
