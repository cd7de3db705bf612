//! The flags that several commands share, and their conversion to scene requests and view settings.

use std::path::PathBuf;

use bitvox_core::Aabb;
use bitvox_mesh::{Algorithm, InstructionSet};
use clap::Args;
use glam::UVec2;
use strum::VariantArray;

use super::values::{self, ListedEffect, named, one_of, within};
use crate::jobs::{ViewSpec, parse_background};
use crate::render::{Background, TraceOptions, View};
use crate::scene::{OpenPurpose, Packs, SceneLocation, SceneRequest};
use crate::stream::{DrawMode, MeshSettings, WorkerSettings};
use crate::viewer::{Position, Quality, RenderScale, Setup, limits};

/// The help text for the SCENE argument.
pub(crate) const SCENE_HELP: &str = "A MagicaVoxel .vox file; a NumPy .npy array; a .bitvox world file; a .schem, .schematic, .litematic or structure .nbt; a published site's folder; or a Minecraft \
    world's folder, a zip of it, its level.dat, a folder of region files or one .mca";

// The flags that choose a part of a scene, and its resource packs.
#[derive(Args, Clone)]
pub(crate) struct SelectionFlags {
    /// The dimension of a Minecraft world: overworld, nether, end, or a custom one such as mypack:moon
    /// [default: overworld; `publish` takes them all]
    #[arg(long, value_name = "NAME", help_heading = "Scene")]
    pub dimension: Option<String>,
    /// Use only the voxels between two corners, both included [default for a .bitvox file: a box round its edits]
    #[arg(long = "box", value_name = "X,Y,Z,X,Y,Z", allow_hyphen_values = true, help_heading = "Scene",
        value_parser = values::corners)]
    pub cut: Option<Aabb>,
    /// The frame of an animated model, counted from 0
    #[arg(long, value_name = "N", help_heading = "Scene", value_parser = within(0..=u32::MAX))]
    pub frame: Option<u32>,
    /// The size of an array's cells along x, y and z, each 0.000001 to 1000000 [default: 1]
    #[arg(long, value_name = "X,Y,Z", help_heading = "Scene", value_parser = values::spacing)]
    pub spacing: Option<[f32; 3]>,
    /// A game jar, mod jar, resource pack or folder of them that gives Minecraft's blocks their look. Repeat
    /// the flag to add more; later packs override earlier ones. The installed game and the mods of the scene's
    /// instance are used beneath them unless you give `none`, but `publish` uses those only if you give `game`
    #[arg(long = "pack", value_name = "PATH|game|none", help_heading = "Scene")]
    pub packs: Vec<PathBuf>,
}

impl SelectionFlags {
    /// The request to export or count the part of a scene that these flags select. The scene is the
    /// file at `path`, or else the terrain of `seed`.
    #[cfg(feature = "app")]
    pub fn export_request(&self, path: Option<PathBuf>, seed: Option<u64>) -> SceneRequest {
        let location = path.map(SceneLocation::File).unwrap_or_default();
        SceneRequest { seed, ..self.request(location, OpenPurpose::Export) }
    }

    /// The request for the scene at `place`, limited to the part that these flags select.
    fn request(&self, place: SceneLocation, purpose: OpenPurpose) -> SceneRequest {
        let dimension = self.dimension.clone();
        let mut packs = Packs::default();
        for pack in &self.packs {
            match pack.to_str() {
                Some(word @ ("game" | "none")) => packs.game = Some(word == "game"),
                _ => packs.paths.push(pack.clone()),
            }
        }
        SceneRequest {
            packs,
            location: place,
            purpose,
            dimension,
            frame: self.frame,
            crop: self.cut,
            spacing: self.spacing,
            ..SceneRequest::default()
        }
    }
}

// The flags that say how to mesh.
#[derive(Args, Clone)]
pub(crate) struct MesherFlags {
    /// The meshing algorithm
    #[arg(long, value_name = "NAME", default_value = "binary-greedy", help_heading = "Meshing",
        value_parser = one_of(Algorithm::ALL.iter().rev().copied(), Algorithm::name))]
    pub mesher: Algorithm,
    /// Leave out ambient occlusion
    #[arg(long, help_heading = "Meshing")]
    pub no_ao: bool,
    /// Treat a .vox model's glass as opaque
    #[arg(long, help_heading = "Meshing")]
    pub opaque: bool,
    /// The number of worker threads, 1 to 256 [default: one per core; with four or more cores, a window
    /// leaves one free]
    #[arg(long, value_name = "N", help_heading = "Meshing", value_parser = within(1..=256usize))]
    pub threads: Option<usize>,
    /// The SIMD instruction set for the mesher [default: the best that this processor has]
    #[arg(long, value_name = "LEVEL", help_heading = "Meshing",
        value_parser = one_of(InstructionSet::available(), InstructionSet::name))]
    pub simd: Option<InstructionSet>,
}

// The flags that the window, `screenshot`, `fly` and `compare` share.
#[derive(Args, Clone)]
#[command(allow_negative_numbers = true)]
pub(crate) struct SceneFlags {
    #[arg(value_name = "SCENE", help = SCENE_HELP, conflicts_with = "world")]
    pub path: Option<PathBuf>,
    #[command(flatten)]
    pub selection: SelectionFlags,
    /// Load edits from this file. The window creates it and saves to it [default for the window: a
    /// file for each seed in your data folder]
    #[arg(long, value_name = "FILE", help_heading = "World")]
    pub world: Option<PathBuf>,
    /// The terrain's seed [default: that of the world file, or 1]
    #[arg(long, value_name = "N", help_heading = "World", value_parser = within(0..=u64::MAX))]
    pub seed: Option<u64>,
    /// How far to see, in voxels, 16 to 1048576
    #[arg(long, value_name = "N", help_heading = "World", value_parser = within(limits::VIEW_DISTANCE))]
    pub view_distance: Option<f64>,
    /// Level of detail: voxels within a distance of N (16 to 4096) are drawn one by one. At a greater
    /// distance d, they merge into cells up to 2d/N wide [default: depends on quality and resolution]
    #[arg(long, value_name = "N", help_heading = "World", value_parser = within(limits::DETAIL))]
    pub detail: Option<f64>,
    /// The most GPU memory for meshes, in MiB, 1 to 65536. Distant terrain loses detail to fit [default: 1024]
    #[arg(long, value_name = "MIB", help_heading = "World",
        value_parser = within(limits::BUDGET_MIB))]
    pub memory_budget: Option<u64>,

    /// The camera's position, with y up, each within ±1000000000. Given only X,Z, the camera is 40 voxels
    /// above the highest voxel there
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, help_heading = "Camera",
        value_parser = values::position)]
    pub position: Option<Position>,
    /// The camera's direction, in degrees. Yaw 0 looks along -z and 90 along +x; pitch -90 looks straight down
    #[arg(long, value_name = "YAW,PITCH", allow_hyphen_values = true, help_heading = "Camera",
        value_parser = values::look)]
    pub look: Option<(f64, f64)>,
    /// The vertical field of view, 10 to 150 [default: 70, or 35 for a model that is framed]
    #[arg(long, value_name = "DEGREES", help_heading = "Camera", value_parser = within(limits::FOV))]
    pub fov: Option<f64>,
    /// Use an orthographic projection, with no perspective
    #[arg(long, help_heading = "Camera")]
    pub ortho: bool,
    /// Show a map from above, with north up, at N pixels per voxel (0.001 to 512). `screenshot` writes the
    /// whole scene, or its --box
    #[arg(long, value_name = "N", help_heading = "Camera", value_parser = within(limits::MAP))]
    pub map: Option<f64>,
    /// Turn the headlamp on
    #[arg(long, help_heading = "Camera")]
    pub headlamp: bool,

    /// The size of the window or picture, in pixels, up to 8192 a side [default: 1280x720, which a window
    /// multiplies by the screen's scale factor]
    #[arg(long, value_name = "WxH", help_heading = "Picture", value_parser = values::size)]
    pub size: Option<UVec2>,
    /// Render at this fraction of the width and height, 0.1 to 1. `auto` drops as low as a third while
    /// the camera moves and frames are late [default: auto in a window, else 1]
    #[arg(long, value_name = "auto|S", help_heading = "Picture", value_parser = values::render_scale)]
    pub render_scale: Option<RenderScale>,
    /// A preset for view distance, detail and effects [default: depends on the kind of GPU]
    #[arg(long, help_heading = "Picture", value_parser = one_of(Quality::VARIANTS.iter().copied(), Into::into))]
    pub quality: Option<Quality>,
    /// The effects to use instead of the quality preset's: a comma-separated list, or `none`
    #[arg(long, value_name = "LIST", value_delimiter = ',', help_heading = "Picture", value_parser = values::effect())]
    pub effects: Option<Vec<ListedEffect>>,
    /// The time of day, from 0 to 24. The sun sets at 18 [default: 15.5, or for a model white light
    /// from the viewer's side]
    #[arg(long, value_name = "HOUR", help_heading = "Picture", value_parser = within(limits::HOUR))]
    pub time: Option<f32>,
    /// Turn the sun's path clockwise, as seen from above. At 0 the sun passes on the +z side
    #[arg(long, value_name = "DEGREES", default_value = "0", help_heading = "Picture", value_parser = within(limits::SUN))]
    pub sun: f32,
    /// What is behind the scene. `none` is transparent
    #[arg(long, value_name = "sky|none|RRGGBB", default_value = "sky", help_heading = "Picture", value_parser = parse_background)]
    pub background: Background,
    /// How surfaces are coloured: shaded, or one of the debug views
    #[arg(long, default_value = "shaded", help_heading = "Picture", value_parser = named::<View>())]
    pub view: View,
    /// Draw the edges of triangles
    #[arg(long, help_heading = "Picture")]
    pub wireframe: bool,
    /// How meshes are stored on the GPU: as quads in a storage buffer (vertex pulling), or as u32 vertices
    #[arg(long, value_name = "FORM", default_value = "quads", help_heading = "Picture",
        value_parser = one_of(DrawMode::ALL, DrawMode::name))]
    pub draw: DrawMode,
    /// Turn occlusion culling off. The picture stays the same
    #[arg(long, help_heading = "Picture")]
    pub no_occlusion: bool,
    /// Open the window with its interface hidden. Other commands never draw one
    #[arg(long, help_heading = "Picture")]
    pub no_hud: bool,
    /// In the window, do not wait for the screen's refresh
    #[arg(long, help_heading = "Picture")]
    pub no_vsync: bool,
    /// In the window, wait for the screen's refresh, even if the saved settings turn that off
    #[arg(long, help_heading = "Picture", overrides_with = "no_vsync")]
    pub vsync: bool,

    /// Make the picture brighter or darker by this many stops, -10 to 10. Each doubles the light
    #[arg(long, value_name = "STOPS", default_value_t = 0.0, help_heading = "Picture", value_parser = within(limits::EXPOSURE))]
    pub exposure: f32,

    #[command(flatten)]
    pub tracing: TraceFlags,
    #[command(flatten)]
    pub meshing: MesherFlags,
}

// The flags of the path tracer.
#[derive(Args, Clone)]
pub(crate) struct TraceFlags {
    /// Path trace the picture. The window starts in Photo mode
    #[arg(long, help_heading = "Path tracing")]
    pub trace: bool,
    /// Keep the plain mean of the samples, with its noise
    #[arg(long, help_heading = "Path tracing")]
    pub no_denoise: bool,
    /// How many more times light may bounce than straight from a surface to the camera, 0 to 100 [default: 100]
    #[arg(long, value_name = "N", help_heading = "Path tracing", value_parser = within(0..=100u32))]
    pub bounces: Option<u32>,
    /// Light the scene evenly from all sides in this sRGB colour, with no sun, ground or haze. ffffff is a radiance of 1
    #[arg(long, value_name = "RRGGBB", help_heading = "Path tracing", value_parser = values::colour)]
    pub sky: Option<[u8; 3]>,
    /// The diameter of the lens in voxels, 0 to 1000, which blurs what is out of focus [default: 0]
    #[arg(long, value_name = "A", help_heading = "Path tracing", value_parser = within(limits::APERTURE))]
    pub aperture: Option<f32>,
    /// The distance that is in focus, in voxels [default: that of the middle of the picture]
    #[arg(long, value_name = "D", help_heading = "Path tracing", value_parser = within(0.01..=1e7f32))]
    pub focus: Option<f32>,
}

impl TraceFlags {
    fn options(&self) -> Option<TraceOptions> {
        let default = TraceOptions::default();
        self.trace.then_some(TraceOptions {
            bounces: self.bounces.unwrap_or(default.bounces),
            denoise: !self.no_denoise,
            sky: self.sky,
            aperture: self.aperture.unwrap_or(default.aperture),
            focus: self.focus,
        })
    }
}

impl SceneFlags {
    pub fn request(&self, purpose: OpenPurpose) -> SceneRequest {
        let location = match (&self.path, &self.world) {
            (Some(path), _) => SceneLocation::File(path.clone()),
            (None, Some(world)) => SceneLocation::World(world.clone()),
            (None, None) => SceneLocation::Terrain,
        };
        let request = self.selection.request(location, purpose);
        SceneRequest { seed: self.seed, opaque: self.meshing.opaque, ..request }
    }

    pub fn view_spec(&self) -> ViewSpec {
        let effects = self.effects.as_ref();
        ViewSpec {
            position: self.position,
            look: self.look,
            fov: self.fov,
            ortho: self.ortho,
            map: self.map,
            headlamp: self.headlamp,
            size: self.size,
            render_scale: self.render_scale,
            quality: self.quality,
            effects: effects.map(|list| list.iter().filter_map(|listed| listed.0).collect()),
            view_distance: self.view_distance,
            detail: self.detail,
            memory_budget: self.memory_budget,
            hour: self.time,
            sun: self.sun,
            exposure: self.exposure,
            trace: self.tracing.options(),
            background: self.background,
            view: self.view,
            wireframe: self.wireframe,
            no_occlusion_culling: self.no_occlusion,
            meshing: MeshSettings {
                algorithm: self.meshing.mesher,
                ao: !self.meshing.no_ao,
                draw_mode: self.draw,
            },
        }
    }

    /// The setup for a command that has no window.
    pub fn headless_setup(&self) -> Setup {
        self.view_spec().setup(self.meshing.workers())
    }

    /// The setup for a window or a web page.
    pub fn interactive_setup(&self) -> Setup {
        let mut setup = self.headless_setup();
        setup.choices.scale = self.render_scale.unwrap_or(RenderScale::Auto);
        if self.vsync || self.no_vsync {
            setup.choices.preferences.vsync = Some(self.vsync);
        }
        if self.meshing.threads.is_none() {
            setup.workers.threads = WorkerSettings::threads_for_window(cores());
        }
        setup
    }

    /// Whether `--effects` lists an effect.
    #[cfg(feature = "app")]
    pub fn lists_effect(&self, effect: crate::render::Effect) -> bool {
        self.effects.iter().flatten().any(|listed| listed.0 == Some(effect))
    }
}

impl MesherFlags {
    /// The worker threads for a command that has no window.
    pub fn workers(&self) -> WorkerSettings {
        WorkerSettings {
            threads: self.threads.unwrap_or_else(cores),
            instructions: self.simd.unwrap_or_default(),
        }
    }
}

/// A rayon pool with the number of threads that `--threads` gives, or else one per core.
#[cfg(feature = "app")]
pub(crate) fn thread_pool(threads: Option<usize>) -> anyhow::Result<rayon::ThreadPool> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or_else(cores)).build();
    anyhow::Context::context(pool, "cannot start the worker threads")
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
