//! Parses and draws the built-in textures in `textures/`. Each clause is a [`Layer`], painted over
//! the ones before it, or one of these:
//!
//! | Clause | Means |
//! |---|---|
//! | `use stone` | the layers of an earlier texture |
//! | `colours chest/normal` | take the mean colour of this entity texture, if a pack has it |
//!
//! If several entries name the same texture, each adds its layers to that texture.

use std::sync::LazyLock;

use bitvox_core::Image;
use glam::{IVec2, UVec2, Vec4};

use super::BuiltInTexture;
use super::models::short_name;
use super::patterns::{Layer, SIZE};
use super::table::{Place, Table};

pub(super) const TABLES: [&str; 4] = [
    include_str!("textures/ground.txt"),
    include_str!("textures/building.txt"),
    include_str!("textures/plants.txt"),
    include_str!("textures/devices.txt"),
];
/// How many frames an animated texture has.
const FRAMES: u32 = 8;

static RECIPES: LazyLock<Table> = LazyLock::new(|| Table::new(&TABLES));

/// The clauses that the entries before `end` give a texture, with those of the textures that they use.
fn recipe(name: &str, end: Place) -> Vec<String> {
    let mut clauses = Vec::new();
    for &place in RECIPES.places_before(name, end) {
        for clause in RECIPES.clauses(place) {
            match clause.strip_prefix("use ") {
                Some(other) => clauses.extend(recipe(other, place)),
                None => clauses.push(clause),
            }
        }
    }
    clauses
}

/// Draws the built-in texture with a full name such as `minecraft:block/stone`, if there is one.
pub(super) fn draw(texture: &str) -> Option<BuiltInTexture> {
    let clauses = recipe(&short_name(texture)?, Place::END);
    if clauses.is_empty() {
        return None;
    }
    let mut layers = Vec::new();
    let mut colours_of = None;
    for clause in &clauses {
        match clause.strip_prefix("colours ") {
            Some(entity) => colours_of = Some(format!("minecraft:entity/{entity}")),
            None => layers.push(Layer::parse(clause)),
        }
    }
    let timeline = match layers.iter().find_map(Layer::period) {
        Some(period) => (0..FRAMES).map(|frame| (frame, period / FRAMES as f32)).collect(),
        None => Vec::new(),
    };
    let mut texels = Vec::new();
    for frame in 0..timeline.len().max(1) {
        let phase = frame as f32 / FRAMES as f32;
        texels.extend((0..SIZE * SIZE).map(|index| {
            let at = IVec2::new(index % SIZE, index / SIZE);
            let texel =
                layers.iter().fold(Vec4::ZERO, |under, layer| layer.paint(at, under, phase));
            texel.round().to_array().map(|channel| channel as u8)
        }));
    }
    Some(BuiltInTexture {
        image: Image { size: UVec2::splat(SIZE as u32), texels, timeline },
        colours_of,
    })
}
