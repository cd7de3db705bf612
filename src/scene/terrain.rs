//! Opens generated terrain as a scene: from a seed alone, or from a world file with its edits.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use bitvox_core::files::{FileSystem, has_extension};
use bitvox_core::{Aabb, Cropped, Source, VoxelCounts};
use glam::{IVec3, Vec3Swizzles};

use super::capabilities::{Framing, Scene, lazy};
use super::contents::{Contents, Fact, Facts, voxel_facts};
use super::editor::Editor;
use super::part;
use super::request::{OpenPurpose, SceneRequest};
use crate::edit::{Access, CameraPose, EditedTerrain, WorldFile, WorldSaver};
use crate::render::{Camera, Surroundings};
use crate::terrain::materials;

/// Whether world files can be used. Their database needs a real disk, which a web page does not
/// have.
const HAS_DISK: bool = !cfg!(target_arch = "wasm32");
const DEFAULT_SEED: u64 = 1;
/// The margin in voxels that is exported around the edits, so that a building has ground to stand
/// on.
const EXPORT_MARGIN: i32 = 4;
/// The longest side, in voxels, of a box of terrain that may be exported or counted.
const MAX_EXPORT_SIDE: u32 = 4096;
/// To frame a box, terrain height is sampled on a grid with this many intervals along each side.
const HEIGHT_SAMPLES: i32 = 12;

/// Whether a path is a world file. `--world` accepts any name, so a file that starts with the
/// database's magic bytes is a world file too.
pub(super) fn claims(files: &dyn FileSystem, path: &Path) -> bool {
    !files.is_folder(path) && has_extension(path, &["bitvox"])
        || files.read(path, 4).is_ok_and(|start| start == b"redb")
}

pub(super) fn create_if_missing(path: &Path, request: &SceneRequest) -> Result<()> {
    if HAS_DISK && request.purpose == OpenPurpose::Edit && !path.exists() {
        WorldFile::create(path, request.seed.unwrap_or(DEFAULT_SEED))
            .with_context(|| format!("cannot create {}", path.display()))?;
    }
    Ok(())
}

pub(super) fn open(path: &Path, request: &SceneRequest) -> Result<Scene> {
    ensure!(HAS_DISK, "a .bitvox world file opens only in the bitvox program");
    let is_edited = request.purpose == OpenPurpose::Edit;
    let (edits, camera) =
        EditedTerrain::open(path, if is_edited { Access::Write } else { Access::Read })?;
    let found = edits.seed();
    let asked = request.seed.unwrap_or(found);
    ensure!(asked == found, "it holds the world of seed {found}, not of seed {asked}");
    from_edits(edits.into(), camera, is_edited.then(|| path.to_owned()), request)
}

/// Opens the terrain of a seed. For editing, that is the user's saved world for the seed. For any
/// other purpose it is the unedited terrain.
pub(super) fn from_seed(request: &SceneRequest) -> Result<Scene> {
    let seed = request.seed.unwrap_or(DEFAULT_SEED);
    if request.purpose != OpenPurpose::Edit {
        return from_edits(EditedTerrain::new(seed).into(), None, None, request);
    }
    let folder = dirs::data_dir()
        .context("there is no data folder to keep edits in. Name a file with --world")?;
    let path = folder.join("bitvox").join(format!("seed-{seed}.bitvox"));
    if !path.exists() {
        return from_edits(EditedTerrain::new(seed).into(), None, Some(path), request);
    }
    open(&path, &SceneRequest { seed: Some(seed), ..request.clone() })
        .with_context(|| format!("cannot open {}", path.display()))
}

/// Builds the scene for terrain with edits. `camera` is the pose stored in the world file, if any,
/// and `save_to` is the file to which edits are saved.
pub(super) fn from_edits(
    edits: Arc<EditedTerrain>,
    camera: Option<CameraPose>,
    save_to: Option<PathBuf>,
    request: &SceneRequest,
) -> Result<Scene> {
    let saver =
        save_to.filter(|_| HAS_DISK).map(|path| WorldSaver::start(edits.clone(), path)).transpose();
    let saver = saver.context("cannot start the thread that saves edits")?;
    let seed = edits.seed();
    let cut = request.crop;
    let for_viewpoint = edits.clone();
    let for_export = edits.clone();
    let default_view = move || {
        let (position, heading) = for_viewpoint.terrain().viewpoint();
        CameraPose { position, look: (Camera::yaw_towards(heading), -4.0) }
    };
    let whole = Scene::new(match cut {
        Some(kept) => Arc::new(Cropped { inner: edits.clone(), bounds: kept }),
        None => edits.clone(),
    });
    let for_framing = edits.clone();
    Ok(Scene {
        defaults: whole.defaults.for_crop(cut),
        surroundings: Surroundings::Land(0.0),
        framing: lazy(move || match cut {
            Some(cut) => part::framing(without_sky(&for_framing, cut)),
            None => Framing::At(camera.unwrap_or_else(default_view)),
        }),
        contents: Contents {
            export_bounds: Box::new(move || export_bounds(&for_export, cut)),
            describe: Box::new(move |counter| Ok(describe(seed, &(counter.count_voxels)()?))),
            voxel_name: Box::new(|_, material| materials::name(material as u8)),
            ..Contents::default()
        },
        can_edit: true,
        editor: Some(Editor { edits, saver }),
        ..whole
    })
}

/// Lowers the top of `cut` to the highest terrain in a grid of sampled columns, to leave out empty
/// sky.
fn without_sky(edits: &EditedTerrain, cut: Aabb) -> Aabb {
    let samples =
        Aabb { low: IVec3::ZERO, high: IVec3::new(HEIGHT_SAMPLES + 1, 1, HEIGHT_SAMPLES + 1) };
    let at = |step: IVec3| {
        cut.low.as_dvec3()
            + step.as_dvec3() / f64::from(HEIGHT_SAMPLES) * (cut.size() - 1).as_dvec3()
    };
    let top = samples.cells().map(|step| edits.ceiling(at(step).xz().as_ivec2())).max();
    cut.with_y_range(cut.low.y, top.unwrap_or(i32::MAX).clamp(cut.low.y + 1, cut.high.y))
}

/// The box to export or count: `cut` if there is one, and otherwise a box around the edits.
fn export_bounds(edits: &EditedTerrain, cut: Option<Aabb>) -> Result<Aabb> {
    if let Some(cut) = cut {
        ensure!(
            cut.size().max_element() <= MAX_EXPORT_SIDE,
            "that --box is too large: of terrain, it may be {MAX_EXPORT_SIDE} voxels a side"
        );
        return Ok(cut);
    }
    let edited = edits
        .bounds()?
        .context("terrain has no end, so choose a part of it with --box X0,Y0,Z0,X1,Y1,Z1")?;
    let [first, last] =
        [edited.low, edited.high - 1].map(|at| format!("{},{},{}", at.x, at.y, at.z));
    ensure!(
        edited.grown(EXPORT_MARGIN).size().max_element() <= MAX_EXPORT_SIDE,
        "its edits reach from {first} to {last}, and a box of terrain may be {MAX_EXPORT_SIDE} voxels a side. --box takes a part"
    );
    Ok(edited.grown(EXPORT_MARGIN))
}

fn describe(seed: u64, tally: &VoxelCounts) -> Facts {
    let blocks =
        tally.materials().map(|(material, voxels)| (materials::name(material as u8), voxels));
    let mut facts = vec![("seed", Fact::new(seed))];
    facts.extend(voxel_facts(tally));
    facts.push(("blocks", Fact::Counts(blocks.collect())));
    facts
}
