//! Stand-ins for the game's common parent models, so that the blocks of a mod or a pack can be
//! drawn without the game's jar. Their shapes are in `parents.txt`.

use std::sync::LazyLock;

use super::model_file::{ModelFile, TextureVariable};
use super::resource_location::ResourceLocation;
use crate::pack::builtin::Models;
use crate::pack::definition::Model;

/// The shapes in `parents.txt`, by their names in the game's `models/block`.
static SHAPES: LazyLock<Models> = LazyLock::new(|| Models::new(&[include_str!("parents.txt")]));

/// The models that only give their parent's texture variables new values: each one's name, its
/// parent, and its variables as `name,name=value`.
const RETEXTURED: [(&str, &str, &str); 16] = [
    ("cube_all", "cube", "east,west,up,down,south,north=#all"),
    ("cube_mirrored_all", "cube_mirrored", "east,west,up,down,south,north=#all"),
    (
        "cube_north_west_mirrored_all",
        "cube_north_west_mirrored",
        "east,west,up,down,south,north=#all",
    ),
    ("cube_top", "cube", "east,west,down,south,north=#side up=#top"),
    ("cube_bottom_top", "cube", "east,west,south,north=#side up=#top down=#bottom"),
    ("cube_column", "cube", "east,west,south,north=#side up,down=#end"),
    ("cube_column_mirrored", "cube_mirrored", "east,west,south,north=#side up,down=#end"),
    ("orientable_with_bottom", "cube", "east,west,south=#side north=#front up=#top down=#bottom"),
    ("orientable", "orientable_with_bottom", "bottom=#top"),
    ("orientable_vertical", "cube", "east,west,down,south,north=#side up=#front"),
    (
        "template_command_block",
        "cube_directional",
        "east,west,up,down=#side north=#front south=#back",
    ),
    ("pointed_dripstone", "cross", ""),
    // Packs still refer to these four, which the game has had under other names since 1.21.4.
    (
        "bee_nest",
        "orientable_with_bottom",
        "front=block/bee_nest_front side=block/bee_nest_side top=block/bee_nest_top bottom=block/bee_nest_bottom",
    ),
    ("bee_nest_honey", "bee_nest", "front=block/bee_nest_front_honey"),
    (
        "beehive",
        "orientable",
        "front=block/beehive_front side=block/beehive_side top=block/beehive_end",
    ),
    ("beehive_honey", "beehive", "front=block/beehive_front_honey"),
];

/// Whether a model is one of those that the game has in its code, such as `builtin/entity`. No pack
/// can replace these.
pub(super) fn is_built_in(name: &ResourceLocation) -> bool {
    name.minecraft_path().is_some_and(|path| path.starts_with("builtin/"))
}

/// The stand-in for a model such as `minecraft:block/cube_all`, if there is one.
pub(super) fn stand_in(name: &ResourceLocation) -> Option<ModelFile> {
    // These models have no geometry. They only say how an item is held.
    let is_blank = matches!(
        name.parts(),
        ("minecraft", "block/block" | "block/thin_block") | ("forge" | "neoforge", "block/default")
    );
    if is_blank || is_built_in(name) {
        return Some(ModelFile::default());
    }
    let name = name.minecraft_path()?.strip_prefix("block/")?;
    match RETEXTURED.iter().find(|(own_name, ..)| *own_name == name) {
        Some((_, parent, variables)) => retextured(parent, variables),
        None => SHAPES.get(name).as_ref().map(from_shape),
    }
}

/// The model file for a row of [`RETEXTURED`].
fn retextured(parent: &str, variables: &str) -> Option<ModelFile> {
    let parent = ResourceLocation::new(&format!("block/{parent}"));
    let mut file = ModelFile { parent, ..ModelFile::default() };
    for assignment in variables.split_whitespace() {
        let (names, value) = assignment.split_once('=')?;
        for name in names.split(',') {
            file.textures.insert(name.into(), TextureVariable::Plain(value.into()));
        }
    }
    Some(file)
}

/// The model file for a shape. The table's parser gives each texture its full name, so the variable
/// `#side` arrives as `minecraft:block/#side`.
fn from_shape(shape: &Model) -> ModelFile {
    let mut file = ModelFile::default();
    let mut elements = shape.elements.clone();
    for side in elements.iter_mut().flat_map(|element| &mut element.sides).flatten() {
        if let Some((_, variable)) = side.texture.split_once('#') {
            side.texture = variable.into();
        } else {
            // A fixed texture becomes a variable that is named after its value.
            let texture = side.texture.to_string();
            file.textures.insert(texture.clone(), TextureVariable::Plain(texture));
        }
    }
    file.elements = Some(elements);
    file
}
