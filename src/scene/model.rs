//! Opens a MagicaVoxel file as a scene.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use bitvox_core::files::FileSystem;
use bitvox_core::{Source, VoxelCounts};
use bitvox_formats::model::{Model, ModelFile};
use indicatif::HumanCount;

use super::best_view;
use super::capabilities::{Poses, Scene, ViewDefaults, lazy};
use super::contents::{Contents, Fact, Facts, voxel_facts};
use super::request::{OpenPurpose, SceneRequest};
use crate::render::Surroundings;

pub(super) fn open(
    files: &Arc<dyn FileSystem>,
    path: &Path,
    request: &SceneRequest,
) -> Result<Scene> {
    let files = files.clone();
    let path = path.to_owned();
    let is_opaque = request.opaque;
    let read = move || -> Result<ModelFile> {
        let mut file = ModelFile::open_in(&*files, &path)?;
        if is_opaque {
            file.make_opaque();
        }
        Ok(file)
    };
    let frame = request.frame.unwrap_or(0);
    let mut model = read()?.pose(frame)?;
    if let Some(cut) = request.crop {
        model.crop(cut);
    }
    if model.voxels() == 0 {
        let place = if request.crop.is_some() { " in that box" } else { "" };
        model.add_note(format!("it has no voxels{place}"));
    }
    // Add a note that only the first pose is used. The viewer needs no such note: it shows the
    // current pose, and has keys to change it.
    if let (poses @ [_, .., last], None) = (model.poses(), request.frame)
        && request.purpose != OpenPurpose::Edit
        && !request.plays_animation
    {
        let count = poses.len();
        model.add_note(format!(
            "it has {count} poses, and the first is used. --frame 0 to {last} chooses"
        ));
    }
    let extent = model.bounds();
    let frames = model.poses().to_vec();
    let present = frames.partition_point(|&first| first <= frame).saturating_sub(1);
    let caption = match model.voxels() {
        0 => "no voxels".to_owned(),
        voxels => format!("{} voxels", HumanCount(voxels)),
    };
    let defaults = ViewDefaults::for_a_model(extent, model.chunk_count());
    let anchor = model.corner();
    let source = Arc::new(model);
    let for_framing = source.clone();
    let for_describing = source.clone();
    let for_naming = source.clone();
    Ok(Scene {
        caption: Some(caption),
        surroundings: Surroundings::Model(extent),
        framing: lazy(move || match for_framing.poses().len() {
            1 => best_view::best_side(&*for_framing, extent),
            _ => best_view::from_the_front(extent),
        }),
        defaults,
        contents: Contents {
            describe: Box::new(move |counter| {
                Ok(describe(&for_describing, &(counter.count_voxels)()?))
            }),
            voxel_name: Box::new(move |_, material| material_name(&for_naming, material)),
            objects: Some(Box::new(read)),
            ..Contents::default()
        },
        poses: (frames.len() > 1).then_some(Poses { frames, current: present }),
        reloads: true,
        anchor,
        ..Scene::new(source)
    })
}

fn material_name(model: &Model, material: u16) -> String {
    let appearance = model.palette()[material];
    let [red, green, blue] = appearance.colour;
    format!("{material:03} #{red:02x}{green:02x}{blue:02x} {}", appearance.kind())
}

fn describe(model: &Model, tally: &VoxelCounts) -> Facts {
    let named = |(material, voxels): (u16, u64)| (material_name(model, material), voxels);
    let mut facts = voxel_facts(tally);
    facts.extend([
        ("objects", Fact::new(model.objects())),
        ("poses", Fact::new(model.poses().len())),
        ("pose_frames", Fact::new(model.poses())),
        ("materials", Fact::Counts(tally.materials().map(named).collect())),
    ]);
    facts
}
