//! Chooses the 256 materials of distant terrain.
//!
//! The palette must not depend on which blocks a scene has named so far, since the levels of detail are
//! cached and published as materials. So each material is the mean colour that the packs give to one of a
//! fixed list of block states, which are baked for this purpose alone.
//!
//! `far_palette.txt` has one list for the built-in textures and one for the game's. Each was made by going
//! through every state of the game, the common natural blocks first, and keeping a state if its appearance
//! was far from all those kept before.

use bitvox_core::{Appearance, ClimateTints, Palette, Pattern};
use bitvox_mesh::{Tint, linear_to_srgb_bytes, srgb_bytes_to_linear};
use glam::Vec3;

use super::block::Block;
use super::climates::{Climate, WATER_TINTS, rgb_bytes};
use super::materials::{
    BlockSummary, FIRST_UNTINTED, FarMaterials, SNOWFALL, passes_daylight, top_facet,
};
use super::sprites::{SpriteLoader, StateSprites};
use super::state_baker::{BakedState, bake_state};
use super::state_text::StateText;

const LISTS: &str = include_str!("far_palette.txt");
/// Colours of leaves that mods have and the game lacks, as `0xRRGGBB`. They are model-labelled.
const OTHER_LEAVES: [u32; 6] = [0xaa82dc, 0x643c96, 0x5082d2, 0x3caaa0, 0xe6e6e1, 0xc8508c];

/// Bakes a state of a built-in block, without adding it to any catalogue. Also gives its full text.
fn bake(state: &str, loader: &SpriteLoader) -> (BakedState, String) {
    let text = StateText::parse(state);
    let block = Block::read(text.name, &loader.assets).expect("the listed blocks are built in");
    let state = block.properties.state(|name| text.property(name));
    let sprites = StateSprites { loader, catalogue: None, all: Vec::new() };
    let (baked, _) = bake_state(&block, &state, sprites);
    (baked.expect("a built-in block always has a look"), block.state_text(&state))
}

/// The mean colour of the top of a block before it is tinted, if its tint depends on the climate.
fn untinted_top(state: &str, loader: &SpriteLoader) -> Option<Vec3> {
    let (baked, _) = bake(state, loader);
    let paint = top_facet(&baked)?.paint;
    let is_tinted = matches!(paint.tint, Tint::Grass | Tint::Foliage | Tint::Water);
    is_tinted.then(|| baked.sprites[usize::from(paint.sprite)].mean.0)
}

/// The materials before [`FIRST_UNTINTED`]: air, and grass, leaves and water in each of their tints.
fn tinted_materials(loader: &SpriteLoader, climates: &[ClimateTints]) -> Vec<Appearance> {
    let tinted = |state| {
        let colour = untinted_top(state, loader).unwrap_or(Vec3::splat(0.3));
        move |tint| linear_to_srgb_bytes(colour * srgb_bytes_to_linear(tint))
    };
    let mut materials = vec![Appearance::matte([0; 3], Pattern::Plain)];
    for (state, tint, pattern) in [
        ("grass_block", Tint::Grass, Pattern::Turf),
        ("oak_leaves", Tint::Foliage, Pattern::Foliage),
    ] {
        let colours = climates.iter().map(|climate| climate.colour(tint)).map(tinted(state));
        materials.extend(colours.map(|colour| Appearance::matte(colour, pattern)));
    }
    materials.extend(WATER_TINTS.map(rgb_bytes).map(tinted("water")).map(|colour| Appearance {
        opacity: Appearance::WATER_OPACITY,
        ..Appearance::matte(colour, Pattern::Water)
    }));
    materials
}

/// The states in one of the [`LISTS`].
fn listed_states(list: &str) -> impl Iterator<Item = &'static str> {
    let states = LISTS.split("\n\n").find_map(|text| text.strip_prefix(list)?.strip_prefix(':'));
    states.expect("the list exists").split_whitespace()
}

/// Chooses the palette for the packs in `loader`.
pub(super) fn choose(loader: &SpriteLoader, climates: &[ClimateTints]) -> FarMaterials {
    let summarise = |state| {
        let (baked, text) = bake(state, loader);
        BlockSummary::new(&baked, &text, &climates[usize::from(Climate::PLAINS.0)])
    };
    let has_game = loader.assets.has_game();
    let states = listed_states(if has_game { "game" } else { "built_in" });
    let mut materials = tinted_materials(loader, climates);
    let summaries = states.map(summarise).filter(|summary| summary.reserved_material.is_none());
    materials.extend(summaries.map(|summary| summary.appearance));
    materials.extend(OTHER_LEAVES.map(|it| Appearance::matte(rgb_bytes(it), Pattern::Foliage)));
    materials.truncate(SNOWFALL.into());
    materials[FIRST_UNTINTED.into()..].sort_by_key(|appearance| !passes_daylight(appearance));

    let palette: [_; Palette::NARROW_LEN] =
        std::array::from_fn(|material| *materials.get(material).unwrap_or(&materials[0]));
    let mut far =
        FarMaterials { palette: Palette::new(palette), count: materials.len() as u8, snow: 0 };
    far.snow = far.choose(&summarise("snow_block")).nearest;
    far
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_list_names_built_in_blocks_and_fits_in_the_palette() {
        for list in ["built_in", "game"] {
            let states = Vec::from_iter(listed_states(list));
            let room = usize::from(SNOWFALL - FIRST_UNTINTED) - OTHER_LEAVES.len();
            assert!((150..=room).contains(&states.len()), "{list}");
            for state in states {
                assert!(
                    crate::pack::builtin::block(StateText::parse(state).name).is_some(),
                    "{state}"
                );
            }
        }
    }
}
