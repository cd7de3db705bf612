//! Chooses the models of one block state, and loads their textures. The first of these that works is
//! used:
//!
//! 1. the state's models in each pack's definition, from the topmost pack down
//! 2. the built-in models
//! 3. whatever can be drawn of the block in a pack's definition: some of its parts, or another state
//!
//! So each state falls back by itself, and a pack always wins over a guess from the block's name.

use std::sync::Arc;

use foldhash::HashSet;

use super::assets::{PackDefinition, PackPart};
use super::block::Block;
use super::definition::{Element, ModelVariant};
use super::problems::{LookProblem, ProblemKind};
use super::sprites::StateSprites;
use super::states::State;

/// The most faces that may be drawn for one block in any one state.
const MAX_DRAWN_FACES: usize = 4096;
/// The most faces in all the random variants of one state together.
const MAX_FACES: usize = 1 << 16;
/// The most textures in one state.
const MAX_SPRITES: usize = 1024;
/// The last words in the names of the blocks that the game draws with its own code, and whose models are
/// therefore empty.
const DRAWN_BY_CODE: &str =
    "banner bed box chest conduit gateway head lava piston portal pot sign skull statue water";

/// The blocks that have such a name, but are drawn by their models.
const DRAWN_BY_MODEL: [&str; 5] =
    ["flower_pot", "nether_portal", "piston", "piston_head", "sticky_piston"];

/// The models that one part of a block picks from.
pub(super) type LoadedPart = Vec<ModelVariant>;

/// The outcome of [`choose_models`].
pub(super) struct Choice {
    /// The parts to draw, or `None` if the block's look must be guessed from its name.
    pub parts: Option<Vec<LoadedPart>>,
    pub problem: Option<LookProblem>,
}

fn face_count(variant: &ModelVariant) -> usize {
    variant.model.elements.iter().map(|element| element.sides.iter().flatten().count()).sum()
}

fn has_faces(part: &LoadedPart) -> bool {
    part.iter().any(|variant| face_count(variant) > 0)
}

/// The names of the textures of a part. A model is visited once, but a texture may repeat.
fn textures(part: &LoadedPart) -> impl Iterator<Item = &Arc<str>> {
    let mut seen = HashSet::default();
    let models = part.iter().map(|variant| &variant.model);
    let elements =
        models.filter(move |model| seen.insert(Arc::as_ptr(model))).flat_map(|it| &it.elements);
    elements.flat_map(|element| element.sides.iter().flatten().map(|side| &side.texture))
}

/// Loads the models and the textures of some parts of a pack's definition.
fn load(
    definition: &PackDefinition,
    parts: &[&PackPart],
    sprites: &mut StateSprites,
) -> Result<Vec<LoadedPart>, String> {
    let mut loaded = Vec::new();
    let mut drawn_faces = 0;
    let mut faces = 0;
    for part in parts {
        let part = sprites.loader.assets.models(definition, part).map_err(|it| it.to_string())?;
        drawn_faces += part.iter().map(face_count).max().unwrap_or(0);
        faces += part.iter().map(face_count).sum::<usize>();
        if drawn_faces > MAX_DRAWN_FACES || faces > MAX_FACES {
            return Err("a state has too many faces".to_owned());
        }
        for texture in textures(&part) {
            if sprites.all.len() >= MAX_SPRITES {
                return Err(format!("a state has more than {MAX_SPRITES} textures"));
            }
            sprites.add(texture)?;
        }
        loaded.push(part);
    }
    Ok(loaded)
}

/// Adds the built-in bell to a pack's models of the bell's frame. The game draws the bell itself as
/// an entity, so no pack has a model of it.
fn add_bell(frame: &mut [LoadedPart], block: &Block, sprites: &mut StateSprites) {
    let is_bell = |element: &&Element| {
        element.sides.iter().flatten().all(|side| side.texture.ends_with("/bell"))
    };
    let built_in = &block.block_type.definition.parts[0].variants[0].model;
    let bell = Vec::from_iter(built_in.elements.iter().filter(is_bell).cloned());
    for side in bell.iter().flat_map(|element| element.sides.iter().flatten()) {
        // The bell's texture is built in, so it is added even if there is an error.
        let _ = sprites.add(&side.texture);
    }
    for variant in frame.iter_mut().flatten() {
        Arc::make_mut(&mut variant.model).elements.extend(bell.iter().cloned());
    }
}

fn is_drawn_by_code(block: &Block) -> bool {
    let last_word = block.name().rsplit([':', '_']).next();
    DRAWN_BY_CODE.split(' ').any(|word| Some(word) == last_word)
        && !DRAWN_BY_MODEL.contains(&block.name())
}

/// The models of a state that no pack can draw whole: the parts that can be loaded, or else the first
/// variant of the block that can.
fn salvage(block: &Block, state: &State, sprites: &mut StateSprites) -> Option<Vec<LoadedPart>> {
    for pack_definition in block.pack_definitions.iter().flatten() {
        let definition = &pack_definition.definition;
        let mut can_be_drawn = |part: &&PackPart| {
            load(pack_definition, &[part], sprites).is_ok_and(|loaded| has_faces(&loaded[0]))
        };
        let usable = if definition.is_exclusive {
            Vec::from_iter(definition.parts.iter().find(&mut can_be_drawn))
        } else {
            definition.shown(&block.properties, state).filter(&mut can_be_drawn).collect()
        };
        if let Ok(parts) = load(pack_definition, &usable, sprites)
            && !parts.is_empty()
        {
            return Some(parts);
        }
    }
    None
}

/// Chooses the models of a state, and adds their textures to `sprites`.
pub(super) fn choose_models(block: &Block, state: &State, sprites: &mut StateSprites) -> Choice {
    let mut problem = None;
    let mut report_bad_file = |cause| {
        problem.get_or_insert(LookProblem { kind: ProblemKind::BadFile, cause });
    };
    for pack_definition in &block.pack_definitions {
        let pack_definition = match pack_definition {
            Ok(pack_definition) => pack_definition,
            Err(error) => {
                report_bad_file(error.to_string());
                continue;
            }
        };
        let shown = Vec::from_iter(pack_definition.definition.shown(&block.properties, state));
        if shown.is_empty() && pack_definition.definition.is_exclusive {
            continue;
        }
        match load(pack_definition, &shown, sprites) {
            Err(cause) => report_bad_file(cause),
            Ok(mut parts) if parts.iter().any(has_faces) => {
                if block.name() == "bell" {
                    add_bell(&mut parts, block, sprites);
                }
                return Choice { parts: Some(parts), problem };
            }
            Ok(parts) => {
                let is_meant = parts.iter().flatten().any(|variant| variant.model.has_element_list);
                if is_drawn_by_code(block) && !(is_meant && block.is_guessed) {
                    continue;
                }
                // The game's own empty states, such as the top of a young pitcher crop, need no note.
                let is_expected = pack_definition.is_from_game && !block.is_guessed && !is_meant;
                let empty = (!is_expected).then(|| ProblemKind::Empty.into());
                return Choice { parts: Some(Vec::new()), problem: problem.or(empty) };
            }
        }
    }
    if block.is_guessed {
        let parts = salvage(block, state, sprites);
        return Choice { parts, problem: problem.or(Some(ProblemKind::Unknown.into())) };
    }
    let shown = block.block_type.definition.shown(&block.properties, state);
    let parts = Vec::from_iter(shown.map(|part| part.variants.clone()));
    for texture in parts.iter().flat_map(textures) {
        if let Err(cause) = sprites.add(texture) {
            report_bad_file(cause);
        }
    }
    Choice { parts: Some(parts), problem }
}
