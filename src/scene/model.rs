//! A MagicaVoxel file as a scene.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use indicatif::HumanCount;

use super::capabilities::{Defaults, Detail, Poses, Scene, later};
use super::elevations;
use super::request::Request;
use crate::model::{Levels, ModelFile};
use crate::render::{Effect, Surroundings};

/// A model of more chunks is not shown finer than a pixel.
const MOST_IN_FULL: usize = 8192;

pub(super) fn open(path: &Path, request: &Request) -> Result<Scene> {
    let frame = request.frame.unwrap_or(0);
    let mut model = ModelFile::open(path)?.pose(frame)?;
    request.cut.inspect(|&cut| model.crop(cut));
    if request.opaque {
        model.make_opaque();
    }
    let (extent, frames) = (model.extent(), model.poses().to_vec());
    let present = frames.partition_point(|&first| first <= frame).saturating_sub(1);
    let caption = match model.voxels() {
        0 => "no voxels".to_owned(),
        voxels => format!("{} voxels", HumanCount(voxels)),
    };
    // It is shown whole and at full detail, for as long as the memory budget allows. It is cheap to
    // draw, so it has shadows at any quality.
    let across = (extent.high - extent.low).as_dvec3().length().ceil();
    let defaults = Defaults {
        distance: (16.0 * across).max(1_048_576.0),
        detail: match model.chunk_count() {
            0..=MOST_IN_FULL => Detail::AtLeast((8.0 * across).max(4096.0)),
            _ => Detail::ToAPixel,
        },
        effects: &[Effect::Shadows, Effect::SoftLight],
    };
    let anchor = model.corner();
    let source = Arc::new(Levels::new(model));
    let seen = source.clone();
    Ok(Scene {
        caption: Some(caption),
        surroundings: Surroundings::Model(extent),
        framing: later(move || elevations::best_side(&*seen, extent)),
        defaults,
        poses: (frames.len() > 1).then_some(Poses { frames, present }),
        reloads: true,
        anchor,
        ..Scene::new(source)
    })
}
