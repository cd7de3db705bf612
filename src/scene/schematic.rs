//! Opens a Minecraft schematic as a scene. Like a model, it is shown as an object on a ground
//! plane.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use bitvox_core::Aabb;
use bitvox_core::files::FileSystem;
use bitvox_minecraft::{Schematic, SchematicSource, count_by_name};
use indicatif::HumanCount;

use super::capabilities::{Scene, ViewDefaults, lazy};
use super::contents::{Contents, Fact, Facts, StoredBlocks, block_facts};
use super::request::SceneRequest;
use super::{best_view, packs};
use crate::render::Surroundings;

pub(super) fn open(
    files: &Arc<dyn FileSystem>,
    path: &Path,
    request: &SceneRequest,
) -> Result<Scene> {
    let schematic = Schematic::open(&**files, path)?;
    let (registry, notes) = packs::open(path, schematic.data_version, request)?;
    let cut = request.crop.unwrap_or(Aabb::EVERYWHERE);
    let source = Arc::new(SchematicSource::new(schematic, cut, registry, notes));
    let extent = source.bounds.unwrap_or_default();
    let for_framing = source.clone();
    let for_describing = source.clone();
    let for_naming = source.clone();
    let [x, y, z] = extent.size().to_array().map(|side| HumanCount(side.into()));
    Ok(Scene {
        caption: Some(format!("a schematic of {x} by {y} by {z} blocks")),
        surroundings: Surroundings::Model(extent),
        framing: lazy(move || best_view::best_side(&*for_framing, extent)),
        defaults: ViewDefaults::for_an_object(extent),
        contents: Contents {
            describe: Box::new(move |_| Ok(describe(&for_describing))),
            voxel_name: Box::new(move |at, _| {
                count_by_name(&for_naming.schematic.count(Aabb::from_corners(at, at)).1)
                    .into_keys()
                    .collect()
            }),
            blocks: Some(StoredBlocks::Schematic(source.clone())),
            ..Contents::default()
        },
        data_version: source.schematic.data_version,
        reloads: true,
        ..Scene::new(source)
    })
}

fn describe(source: &SchematicSource) -> Facts {
    let bounds = source.bounds;
    let size = ("size", Fact::new(bounds.unwrap_or_default().size().to_array()));
    [size].into_iter().chain(block_facts(bounds, &source.states())).collect()
}
