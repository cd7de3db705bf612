//! Builds the job for a button of the Export panel from what the viewer shows.

use std::path::{Path, PathBuf};

use bitvox_core::Aabb;
use bitvox_formats::export::{Colours, ExportFormat};
use glam::UVec2;
use strum::{Display, VariantArray};

use super::{ExportJob, JobSpec, MaterialsJob, PictureJob, ViewSpec};
use crate::render::{Background, PictureFormat, View};
use crate::scene::{OpenPurpose, SceneLocation, SceneRequest};
use crate::viewer::Viewer;

/// How many frames the Picture button blends for anti-aliasing.
const PICTURE_SAMPLES: u32 = 16;
/// The vertical field of view of a framed picture in degrees, unless the user has chosen one.
const PICTURE_FOV: f64 = 35.0;
/// The longest side that `--size` accepts, in pixels.
const MAX_PICTURE_SIDE: u32 = 8192;

/// A button of the Export panel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, VariantArray)]
pub enum ExportKind {
    /// Renders an image.
    Picture,
    /// Exports a mesh, or the voxels.
    Mesh,
    /// Exports a watertight STL solid, for 3D printing.
    Print,
    /// Saves the blocks, or the voxels as blocks, for Minecraft.
    Schematic,
    /// Writes a CSV file that counts the blocks or materials.
    Materials,
}

/// The options in the Export panel.
#[derive(Clone)]
pub struct ExportOptions {
    /// A picture's size in pixels. `None` means the view's size.
    pub picture_size: Option<UVec2>,
    /// Whether a picture blends several frames.
    pub is_smooth: bool,
    /// Whether a picture has nothing behind the scene.
    pub is_transparent: bool,
    /// Whether a picture has the present view, even if there is a selection or a model to frame.
    pub keeps_view: bool,
    /// The format of a mesh.
    pub mesh_format: ExportFormat,
    /// How a mesh stores colours.
    pub colours: Colours,
    /// Whether a mesh must have no T-junction or open edge.
    pub watertight: bool,
    /// The size of a voxel in a mesh's units.
    pub mesh_scale: f32,
    /// The size of a voxel in a print, in millimetres.
    pub print_scale: f32,
    /// Whether a print keeps only its largest piece.
    pub largest_only: bool,
    /// The format of a schematic.
    pub schematic_format: ExportFormat,
}

impl Default for ExportOptions {
    fn default() -> Self {
        Self {
            picture_size: None,
            is_smooth: true,
            is_transparent: false,
            keeps_view: false,
            mesh_format: ExportFormat::Glb,
            colours: Colours::default(),
            watertight: false,
            mesh_scale: 1.0,
            print_scale: 1.0,
            largest_only: false,
            schematic_format: ExportFormat::Schem,
        }
    }
}

impl JobSpec {
    /// The job that a button does with the viewer's selection, or else with its whole scene. `request` is
    /// the request that opened that scene.
    pub(crate) fn for_button(
        kind: ExportKind,
        options: &ExportOptions,
        request: &SceneRequest,
        viewer: &Viewer,
    ) -> Self {
        let shown = shown_scene(request, viewer, viewer.selection.bounds());
        let exported = SceneRequest { purpose: OpenPurpose::Export, opaque: false, ..shown };
        let export = |format: ExportFormat| {
            ExportJob::new(exported.clone(), unused_path(viewer, format.extension()), format)
        };
        match kind {
            ExportKind::Picture => Self::Picture(picture_job(options, request, viewer)),
            ExportKind::Mesh if options.mesh_format.has_voxels() => {
                Self::Export(export(options.mesh_format))
            }
            ExportKind::Mesh => Self::Export(ExportJob {
                colours: options.colours,
                watertight: options.watertight,
                scale: options.mesh_scale,
                ..export(options.mesh_format)
            }),
            ExportKind::Print => Self::Export(ExportJob {
                scale: options.print_scale,
                largest_only: options.largest_only,
                ..export(ExportFormat::Stl)
            }),
            ExportKind::Schematic => Self::Export(export(options.schematic_format)),
            ExportKind::Materials => Self::Materials(MaterialsJob {
                scene: exported,
                output: Some(unused_path(viewer, "csv")),
            }),
        }
    }
}

/// Whether there is a selection or a model for a picture to frame.
pub(crate) fn has_something_to_frame(viewer: &Viewer) -> bool {
    viewer.selection.bounds().or(viewer.session.scene().object_bounds()).is_some()
}

/// A picture that frames the selection or the model, from the direction in which the camera looks. Of
/// land, it is the present view.
fn picture_job(options: &ExportOptions, request: &SceneRequest, viewer: &Viewer) -> PictureJob {
    let choices = &viewer.choices;
    let is_lit = choices.view != View::Coverage;
    // A photo has been composed on the screen.
    let is_framed =
        has_something_to_frame(viewer) && !options.keeps_view && choices.trace.is_none();
    let mut view = ViewSpec {
        map: None,
        ortho: choices.ortho || choices.map.is_some(),
        size: Some(
            options.picture_size.unwrap_or(viewer.size()).min(UVec2::splat(MAX_PICTURE_SIDE)),
        ),
        ..ViewSpec::from_viewer(viewer)
    };
    if is_lit && options.is_transparent {
        view.background = Background::None;
    }
    if is_framed {
        view.position = None;
        view.fov = Some(choices.fov.unwrap_or(PICTURE_FOV));
        // Land is lit from the camera's side, as a model is, unless the user has chosen the light.
        let is_land = viewer.session.scene().object_bounds().is_none();
        if is_lit && is_land && choices.hour.is_none() && choices.sun == 0.0 {
            view.sun = viewer.session.camera().yaw.rem_euclid(360.0).round_ties_even() as f32;
        }
    }
    let crop = if is_framed { viewer.selection.bounds() } else { choices.cut };
    PictureJob {
        scene: shown_scene(request, viewer, crop),
        output: unused_path(viewer, "png"),
        format: PictureFormat::Png,
        samples: (is_lit && options.is_smooth && view.trace.is_none()).then_some(PICTURE_SAMPLES),
        view,
        animate: false,
        turntable: None,
        flight: None,
    }
}

/// A request for the scene that a viewer shows, cropped to `crop`, with only what the command line
/// can express. `request` is the original request that opened that scene. Paths are absolute, so a
/// command works in any folder.
pub(crate) fn shown_scene(
    request: &SceneRequest,
    viewer: &Viewer,
    crop: Option<Aabb>,
) -> SceneRequest {
    let scene = viewer.session.scene();
    // If the scene was opened with a box, the viewer shows nothing outside that box.
    let crop = crop
        .map(|voxels| scene.cells_of(voxels))
        .into_iter()
        .chain(request.crop)
        .reduce(Aabb::intersection);
    let mut shown = SceneRequest {
        dimension: request.dimension.clone(),
        frame: request.frame,
        spacing: request.spacing,
        preloaded: request.preloaded.clone(),
        // The box is made as `--box` makes it, from two corners that are both included.
        crop: crop.map(|crop| Aabb::from_corners(crop.low, crop.high - 1)),
        opaque: request.opaque && scene.is_model(),
        ..SceneRequest::default()
    };
    let world_file = scene.editor.as_ref().and_then(|editor| editor.destination());
    match world_file.as_deref().map(Path::new).or(request.path()) {
        Some(_) if matches!(request.location, SceneLocation::Example(_)) => {
            shown.location = request.location.clone()
        }
        Some(path) => shown.location = SceneLocation::File(absolute(path)),
        None => shown.seed = scene.seed(),
    }
    if scene.takes_packs() {
        // `--pack game` is the default wherever it is allowed, so only `--pack none` is kept.
        shown.packs.game = request.packs.game.filter(|&uses_game| !uses_game);
        shown.packs.paths = request.packs.paths.iter().map(|pack| absolute(pack)).collect();
    }
    shown
}

/// The first of `SCENE-1.extension`, `SCENE-2.extension` and so on that is not in the current folder.
fn unused_path(viewer: &Viewer, extension: &str) -> PathBuf {
    let scene = viewer.session.scene();
    let name =
        scene.name.as_deref().filter(|&name| name != "level.dat").or(scene.world_name.as_deref());
    // A world's or a site's name may have characters that a file's cannot.
    let name = name
        .map(|name| name.replace(|it: char| it.is_control() || r#"/\:*?"<>|"#.contains(it), "_"));
    let stem = name.as_deref().and_then(|name| Path::new(name).file_stem()?.to_str());
    let stem = stem.unwrap_or(if scene.is_terrain() { "terrain" } else { "scene" });
    let mut paths = (1..).map(|number| PathBuf::from(format!("{stem}-{number}.{extension}")));
    absolute(&paths.find(|path| path.symlink_metadata().is_err()).expect("the numbers never end"))
}

/// Makes a path absolute. In a web page, which has no current folder, the path stays as it is.
fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}
