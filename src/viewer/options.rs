//! Combines the quality preset, the scene's defaults and the user's choices into the options for a
//! view.

use bitvox_core::Aabb;
use glam::UVec2;

use super::choices::OptionOverrides;
use super::lod;
use super::pacer::RenderScale;
use super::quality::Quality;
use crate::render::{Background, Effect, Effects, Settings, TraceOutput, View};
use crate::scene::{Detail, Scene};
use crate::stream::{MeshSettings, ViewRange};

/// The default field of view inside a scene, in degrees.
const INSIDE_FOV: f64 = 70.0;
/// The default field of view for a model that is seen from outside, in degrees.
pub(super) const ORBIT_FOV: f64 = 35.0;
/// The map's sRGB colour where there is no land.
const MAP_BACKGROUND: [u8; 3] = [24, 29, 40];
/// How many frames TAA accumulates in the window while the camera is still.
const TAA_SAMPLES: u32 = 64;
/// How many samples Photo mode takes for each pixel.
const PHOTO_SAMPLES: u32 = 256;

/// The complete settings of a view: everything except the scene and the camera's pose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    /// The view distance, the LOD distance and the memory budget.
    pub range: ViewRange,
    /// The output size in pixels, if the LOD adapts to how large voxels appear on screen.
    pub pixels: Option<UVec2>,
    /// The resolution at which the scene is rendered, relative to the output.
    pub scale: RenderScale,
    /// How the scene is meshed.
    pub meshing: MeshSettings,
    /// The renderer's effects and lighting.
    pub settings: Settings,
    /// The vertical field of view in degrees.
    pub fov: f64,
    /// Whether culling and streaming keep using the camera as it was when this was switched on.
    pub is_frozen: bool,
    /// Whether the projection is orthographic.
    pub ortho: bool,
    /// If the view is a map, the camera's height above the ground in voxels. The camera then looks
    /// straight down, with north at the top.
    pub map: Option<f64>,
    /// If set, the scene is cropped to this box.
    pub cut: Option<Aabb>,
}

impl Options {
    /// Works out the options for an output of `size` pixels. `default_quality` applies if the user
    /// has chosen no preset. `is_outside` says whether the camera frames or orbits the scene from
    /// outside.
    pub fn new(
        scene: &Scene,
        choices: &OptionOverrides,
        default_quality: Quality,
        size: UVec2,
        is_outside: bool,
    ) -> Self {
        let preset = choices.preferences.quality.unwrap_or(default_quality).preset();
        let defaults = scene.defaults.for_crop(choices.cut);
        let default_fov =
            if is_outside && scene.object_bounds().is_some() { ORBIT_FOV } else { INSIDE_FOV };
        let fov = choices.fov.unwrap_or(default_fov);
        // The scene's minimum LOD distance is scaled with the output's size only in an uncropped
        // world. For a model or a cropped box, that minimum comes from the size of the model or
        // box.
        let is_land = scene.object_bounds().is_none() && choices.cut.is_none();
        let detail = match defaults.detail {
            Detail::AtLeast(minimum) if is_land => {
                lod::detail(minimum.max(preset.detail), size, fov)
            }
            Detail::AtLeast(minimum) => minimum.max(preset.detail),
            Detail::UntilPixelSized => {
                (f64::from(size.y) / (0.5 * fov.to_radians()).tan()).max(256.0).round()
            }
        };
        let shadows: &[_] =
            if defaults.has_shadows { &[Effect::Shadows, Effect::SoftLight] } else { &[] };
        // The map and the views that show the meshes are always rasterised.
        let shows_meshes = choices.wireframe || choices.view != View::Shaded;
        let trace = choices.trace.filter(|_| choices.map.is_none() && !shows_meshes);
        let options = Self {
            range: ViewRange {
                distance: choices.distance.unwrap_or(defaults.distance.max(preset.distance)),
                detail: choices.detail.unwrap_or(detail),
                budget: choices.budget() << 20,
            },
            pixels: (scene.object_bounds().is_none() && choices.detail.is_none()).then_some(size),
            scale: choices.scale,
            meshing: choices.meshing,
            settings: Settings {
                view: choices.view,
                wireframe: choices.wireframe,
                effects: choices.preferences.effects.apply_to(preset.effects.with(shadows)),
                cascades: preset.cascades,
                samples: if trace.is_some() { PHOTO_SAMPLES } else { TAA_SAMPLES },
                hour: choices.hour.unwrap_or(15.5),
                sun_rotation: choices.sun,
                studio: choices.hour.is_none(),
                background: choices.background,
                is_map: false,
                headlamp: choices.headlamp,
                occlusion_culling: choices.culling,
                exposure: choices.exposure,
                trace,
                trace_output: TraceOutput::Preview,
            },
            fov,
            is_frozen: choices.is_frozen,
            ortho: choices.ortho,
            map: None,
            cut: choices.cut,
        };
        match choices.map {
            Some(scale) => options.into_map(scale, size, scene.object_bounds().is_none()),
            None => options,
        }
    }

    /// Turns the options into those of a map with `scale` pixels per voxel. Effects that depend on
    /// the camera's position are switched off.
    fn into_map(self, scale: f64, size: UVec2, is_land: bool) -> Self {
        let fov = INSIDE_FOV;
        let settings = self.settings;
        let background = match settings.background {
            Background::Sky => Background::Colour(MAP_BACKGROUND),
            chosen => chosen,
        };
        Self {
            pixels: is_land.then_some(size),
            settings: Settings {
                effects: Effects::default(),
                is_map: true,
                headlamp: false,
                occlusion_culling: false,
                background,
                ..settings
            },
            fov,
            ortho: true,
            map: Some(f64::from(size.y) / (2.0 * scale * (0.5 * fov.to_radians()).tan())),
            ..self
        }
    }
}
