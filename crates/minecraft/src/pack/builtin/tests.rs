use std::collections::HashSet;
use std::sync::LazyLock;

use super::*;
use crate::pack::block_type::Role;
use crate::pack::definition::Condition;

static BLOCKS: LazyLock<Vec<BlockType>> =
    LazyLock::new(|| block_names().into_iter().map(|name| block(name).unwrap()).collect());

fn conditions(block: &BlockType) -> impl Iterator<Item = &Condition> {
    let parts = block.definition.parts.iter().map(|part| &part.when);
    let lights = block.traits.lights.iter().map(|(when, _)| when);
    parts.chain(lights).chain(block.traits.tints.iter().map(|(when, _)| when))
}

#[test]
fn names_are_unique() {
    let mut names = HashSet::new();
    for block in &*BLOCKS {
        assert!(names.insert(&block.name), "{}", block.name);
    }
}

#[test]
fn every_texture_is_drawn() {
    let parts = BLOCKS.iter().flat_map(|block| &block.definition.parts);
    let elements =
        parts.flat_map(|part| &part.variants).flat_map(|variant| &variant.model.elements);
    let sides = elements.flat_map(|element| element.sides.iter().flatten());
    for name in sides.map(|side| &side.texture).collect::<HashSet<_>>() {
        let image = image(name).unwrap_or_else(|| panic!("{name} is missing")).image;
        assert_eq!(image.texels.len(), 256 * image.timeline.len().max(1), "{name}");
        assert!(image.texels.iter().any(|texel| texel[3] > 0), "{name} is empty");
    }
    assert!(image("minecraft:block/maple_planks").is_none());
}

#[test]
fn conditions_name_real_properties_and_values() {
    for block in &*BLOCKS {
        for condition in conditions(block) {
            condition.for_each_mention(&mut |name, value| {
                let property = block.properties.iter().find(|property| property.name == name);
                let is_real =
                    property.is_some_and(|property| property.values.iter().any(|own| own == value));
                assert!(is_real, "{}[{name}={value}]", block.name);
            });
        }
    }
}

#[test]
fn every_state_of_a_visible_block_has_a_model() {
    for block in &*BLOCKS {
        let mut states = vec![Vec::new()];
        for property in &block.properties {
            let with = |value| {
                states.iter().map(move |state| [state, &[(&property.name, value)][..]].concat())
            };
            states = property.values.iter().flat_map(with).collect();
        }
        for state in states {
            let has =
                |name: &str, value: &str| state.iter().any(|is| is.0 == name && is.1 == value);
            let shows = block.definition.parts.iter().any(|part| part.when.holds(&has));
            assert_eq!(shows, block.traits.role != Role::Invisible, "{} {state:?}", block.name);
        }
    }
}

#[test]
fn a_block_gives_the_light_of_its_state() {
    for (name, state, level) in [
        ("torch", "", 14),
        ("furnace", "lit=true", 13),
        ("redstone_lamp", "lit=false", 0),
        ("red_candle", "candles=3,lit=true", 9),
        ("sea_pickle", "pickles=2,waterlogged=false", 0),
        ("waxed_weathered_copper_bulb", "lit=true", 8),
        ("light", "level=5", 5),
    ] {
        let block = BLOCKS.iter().find(|block| block.name == name).unwrap();
        let has = |name: &str, value: &str| state.contains(&format!("{name}={value}"));
        let light = block.traits.lights.iter().find(|(when, _)| when.holds(&has));
        assert_eq!(light.map_or(0, |light| light.1), level, "{name}");
    }
}

#[test]
fn unknown_blocks_are_guessed_from_their_names() {
    for (name, expected) in [
        ("maple_stairs", "oak_stairs"),
        ("maple_fence_gate", "oak_fence_gate"),
        ("maple_wall_hanging_sign", "oak_wall_hanging_sign"),
        ("maple_leaves", "oak_leaves"),
        ("mossy_spruce_planks", "spruce_planks"),
        ("marble_slab", "quartz_slab"),
        ("steel_door", "iron_door"),
        ("limestone_wall", "cobblestone_wall"),
        ("tin_ore", "iron_ore"),
        ("ceiling_light", "glowstone"),
        ("mod:light_blue_seat", "stone"),
        ("light_gray_fancy_wool", "light_gray_wool"),
        ("light_blue_lamp", "glowstone"),
        ("light_oak_crate", "stone"),
        ("water_wheel", "stone"),
        ("air_compressor", "stone"),
        ("salt_water", "water"),
        ("", "stone"),
        (&"é_".repeat(1000), "stone"),
    ] {
        assert_eq!(guess(name), expected, "{name}");
    }
}
