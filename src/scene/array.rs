//! Opens an array of labels or colours as a scene. Like a model, it is shown as an object on a ground plane.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use bitvox_core::Aabb;
use bitvox_core::files::FileSystem;
use bitvox_formats::array::{ArrayModel, Stretch, VoxelArray};
use indicatif::HumanCount;

use super::best_view;
use super::capabilities::{Scene, ViewDefaults, lazy};
use super::contents::{Contents, Fact, StoredArray, voxel_facts};
use super::preloaded::Preloaded;
use super::request::{OpenPurpose, SceneRequest};
use crate::render::Surroundings;

pub(super) fn open(
    files: &Arc<dyn FileSystem>,
    path: &Path,
    request: &SceneRequest,
) -> Result<Scene> {
    let array = match &request.preloaded {
        Some(Preloaded::Array(array)) => array.clone(),
        _ => Arc::new(VoxelArray::open_npy(&**files, path)?),
    };
    let kept = request.crop.unwrap_or(Aabb::EVERYWHERE);
    // A mesh gets its spacing exactly, by scaling its vertices.
    let shown_spacing = request.spacing.filter(|_| request.purpose != OpenPurpose::Export);
    let ArrayModel { source, chunk_count, entries_by_material, stretch } =
        array.to_model(kept, shown_spacing, request.purpose == OpenPurpose::Export)?;
    let extent = source.voxel_counts().and_then(|counts| counts.bounds()).unwrap_or_default();

    let [x, y, z] = array.bounds().size().to_array().map(|side| HumanCount(side.into()));
    let kinds = match (array.entries().len() as u64 - 1, array.is_of_colours) {
        (1, true) => "1 colour".to_owned(),
        (1, false) => "1 label".to_owned(),
        (count, true) => format!("{} colours", HumanCount(count)),
        (count, false) => format!("{} labels", HumanCount(count)),
    };
    let for_naming = array.clone();
    let name = Arc::new(move |material: u16| {
        let entry = entries_by_material.get(usize::from(material)).copied().unwrap_or(0);
        for_naming.entries()[usize::from(entry)].name.clone()
    });
    let for_describing = name.clone();
    let for_framing = source.clone();
    let shape = array.bounds().size().to_array();
    Ok(Scene {
        caption: Some(format!("an array of {x} by {y} by {z}, with {kinds}")),
        surroundings: Surroundings::Model(extent),
        framing: lazy(move || best_view::best_side(&*for_framing, extent)),
        defaults: ViewDefaults::for_a_model(extent, chunk_count),
        contents: Contents {
            describe: Box::new(move |counter| {
                let counts = (counter.count_voxels)()?;
                let named =
                    counts.materials().map(|(material, voxels)| (for_describing(material), voxels));
                let mut facts = voxel_facts(&counts);
                facts.extend([
                    ("shape", Fact::new(shape)),
                    ("materials", Fact::Counts(named.collect())),
                ]);
                Ok(facts)
            }),
            voxel_name: Box::new(move |_, material| name(material)),
            array: Some(StoredArray { array, stretch }),
            ..Contents::default()
        },
        reloads: true,
        ..Scene::new(source)
    })
}

impl Scene {
    /// The box of the file's cells that a box of the shown voxels touches. They differ only in an array
    /// whose cells are not cubes.
    pub(crate) fn cells_of(&self, voxels: Aabb) -> Aabb {
        self.contents.array.as_ref().map_or(Stretch::NONE, |it| it.stretch).cells_of(voxels)
    }
}
