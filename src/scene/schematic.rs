//! A schematic as a scene. It opens as a model does.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use indicatif::HumanCount;

use super::capabilities::{Defaults, Scene, later};
use super::contents::{Contents, Fact, Facts};
use super::request::Request;
use super::{elevations, packs};
use crate::files::Files;
use crate::minecraft::{Build, Schematic};
use crate::render::Surroundings;
use crate::voxel::Extent;

pub(super) fn open(files: &Arc<dyn Files>, path: &Path, request: &Request) -> Result<Scene> {
    let schematic = Schematic::open(&**files, path)?;
    let (registry, notes) = packs::open(files, path, schematic.version, request)?;
    let cut = request.cut.unwrap_or(Extent::EVERYWHERE);
    let source = Arc::new(Build::new(schematic, cut, registry, notes));
    let (extent, seen, counted) =
        (source.bounds.unwrap_or_default(), source.clone(), source.clone());
    let [x, y, z] = extent.size().to_array().map(|side| HumanCount(side.into()));
    Ok(Scene {
        caption: Some(format!("a schematic of {x} by {y} by {z} blocks")),
        surroundings: Surroundings::Model(extent),
        framing: later(move || elevations::best_side(&*seen, extent)),
        defaults: Defaults::for_an_object(extent),
        contents: Contents {
            describe: Box::new(move |_| Ok(describe(&counted))),
            ..Contents::default()
        },
        reloads: true,
        ..Scene::new(source)
    })
}

fn describe(build: &Build) -> Facts {
    let (bounds, blocks) = build.schematic.count(build.bounds.unwrap_or_default());
    vec![
        ("size", Fact::of(bounds.unwrap_or_default().size().to_array())),
        ("bounds", Fact::of_box(bounds)),
        ("blocks", Fact::Counts(blocks.into_iter().collect())),
    ]
}
