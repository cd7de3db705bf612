//! The camera and render settings that flags can express.

use glam::{DVec3, UVec2};
use serde::{Deserialize, Serialize};

use super::by_name;
use crate::render::{Background, Effect, TraceOptions, View};
use crate::stream::{MeshSettings, WorkerSettings};
use crate::viewer::{
    EffectOverrides, OptionOverrides, Position, Preferences, Quality, RenderScale, Setup, Start,
    Viewer,
};

/// The size of a picture or a window in pixels, unless another is given.
const DEFAULT_SIZE: UVec2 = UVec2::new(1280, 720);

/// How a scene is viewed. A field that is `None` gets its default from the quality and the scene.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ViewSpec {
    /// Where the camera is.
    pub position: Option<Position>,
    /// The camera's yaw and pitch, in degrees.
    pub look: Option<(f64, f64)>,
    /// The vertical field of view, in degrees.
    pub fov: Option<f64>,
    /// Whether the projection is orthographic.
    pub ortho: bool,
    /// If the view is a map from above, its scale in pixels per voxel.
    pub map: Option<f64>,
    /// Whether the camera gives off light.
    pub headlamp: bool,
    /// The size of the picture, in pixels.
    pub size: Option<UVec2>,
    /// The fraction of the full resolution that is rendered. The default is all of it.
    pub render_scale: Option<RenderScale>,
    /// The preset for view distance, detail and effects.
    pub quality: Option<Quality>,
    /// The effects to use instead of the preset's.
    #[serde(with = "by_name")]
    pub effects: Option<Vec<Effect>>,
    /// How far the camera sees, in voxels.
    pub view_distance: Option<f64>,
    /// The distance, in voxels, within which the finest level of detail (LOD) is used.
    pub detail: Option<f64>,
    /// The most GPU memory for meshes, in MiB.
    pub memory_budget: Option<u64>,
    /// The time of day, from 0 to 24.
    pub hour: Option<f32>,
    /// How far the sun's path is turned clockwise, in degrees.
    pub sun: f32,
    /// How many stops brighter the picture is made.
    pub exposure: f32,
    /// If set, the picture is path traced.
    pub trace: Option<TraceOptions>,
    /// What is drawn behind the scene.
    #[serde(with = "by_name")]
    pub background: Background,
    /// Whether surfaces are shaded, or coloured by one of the debug views.
    #[serde(with = "by_name")]
    pub view: View,
    /// Whether the edges of triangles are drawn.
    pub wireframe: bool,
    /// Whether occlusion culling is turned off.
    pub no_occlusion_culling: bool,
    /// The mesher, ambient occlusion, and the form of meshes on the GPU.
    pub meshing: MeshSettings,
}

impl ViewSpec {
    /// The camera and render settings of a viewer's picture. The result leaves out the picture's
    /// size, the settings that only affect speed, and those that `bitvox screenshot` would refuse
    /// as unused.
    pub(crate) fn from_viewer(viewer: &Viewer) -> Self {
        let camera = viewer.session.camera();
        let choices = &viewer.choices;
        let position = DVec3::from(camera.position.to_array().map(round_to_hundredths));
        let yaw = round_to_hundredths(camera.yaw.rem_euclid(360.0));
        let mut spec = Self {
            position: Some(Position::Exactly(position)),
            look: Some((yaw, round_to_hundredths(camera.pitch))),
            fov: Some(round_to_hundredths(camera.fov)),
            ortho: choices.ortho,
            map: choices.map.map(round_to_f32_digits),
            quality: choices.preferences.quality,
            view_distance: choices.distance,
            detail: choices.detail,
            view: choices.view,
            meshing: MeshSettings { draw_mode: Default::default(), ..choices.meshing },
            ..Self::default()
        };
        // The coverage view is plain white on black, so light and colour do nothing in it.
        if choices.view != View::Coverage {
            spec.hour = choices.hour;
            spec.sun = choices.sun;
            spec.exposure = choices.exposure;
            spec.trace = viewer.session.options().settings.trace;
            spec.background = choices.background;
            spec.wireframe = choices.wireframe;
            spec.headlamp = choices.headlamp && spec.trace.is_none();
            if choices.preferences.effects != EffectOverrides::default() {
                spec.effects = Some(visible_effects(viewer));
            }
        }
        spec
    }

    /// The setup of a session that shows this view.
    pub(crate) fn setup(&self, workers: WorkerSettings) -> Setup {
        let preferences = Preferences {
            quality: self.quality,
            effects: self.effects.as_deref().map(EffectOverrides::exactly).unwrap_or_default(),
            budget: self.memory_budget,
            ..Preferences::default()
        };
        let choices = OptionOverrides {
            preferences,
            distance: self.view_distance,
            detail: self.detail,
            scale: self.render_scale.unwrap_or(RenderScale::Fixed(1.0)),
            hour: self.hour,
            sun: self.sun,
            exposure: self.exposure,
            trace: self.trace,
            fov: self.fov,
            meshing: self.meshing,
            view: self.view,
            background: self.background,
            wireframe: self.wireframe,
            headlamp: self.headlamp,
            culling: !self.no_occlusion_culling,
            ortho: self.ortho,
            map: self.map,
            ..OptionOverrides::default()
        };
        Setup {
            choices,
            start: Start { position: self.position, look: self.look },
            size: self.size.unwrap_or(DEFAULT_SIZE),
            workers,
        }
    }
}

/// The effects that are on in a viewer. If shadows are off, the effects that need them are left
/// out.
fn visible_effects(viewer: &Viewer) -> Vec<Effect> {
    let settings = viewer.options_without_map().settings;
    let has_shadows = settings.has(Effect::Shadows);
    let is_visible =
        |&effect: &Effect| settings.has(effect) && (has_shadows || !needs_shadows(effect));
    Effect::ALL.into_iter().filter(is_visible).collect()
}

/// Whether an effect does nothing unless there are shadows.
pub(crate) fn needs_shadows(effect: Effect) -> bool {
    matches!(effect, Effect::SoftLight | Effect::Shafts)
}

/// Keeps a printed number short. Adding zero turns -0 into 0.
fn round_to_hundredths(number: f64) -> f64 {
    (100.0 * number).round() / 100.0 + 0.0
}

/// Keeps a printed number short, however small it is, by rounding it to about seven digits.
fn round_to_f32_digits(number: f64) -> f64 {
    (number as f32).to_string().parse().unwrap_or(number)
}

/// A background as the value of `--background`.
pub(super) fn background_name(background: Background) -> String {
    match background {
        Background::Sky => "sky".to_owned(),
        Background::None => "none".to_owned(),
        Background::Colour([red, green, blue]) => format!("{red:02x}{green:02x}{blue:02x}"),
    }
}

/// Parses the value of `--background`: `sky`, `none`, or `RRGGBB` with an optional `#`.
pub(crate) fn parse_background(text: &str) -> Result<Background, &'static str> {
    let digits = text.strip_prefix('#').unwrap_or(text);
    match (&text.to_lowercase()[..], u32::from_str_radix(digits, 16).map(u32::to_be_bytes)) {
        ("sky", _) => Ok(Background::Sky),
        ("none", _) => Ok(Background::None),
        (_, Ok([_, colour @ ..])) if digits.len() == 6 && !digits.starts_with('+') => {
            Ok(Background::Colour(colour))
        }
        _ => Err("expected sky, none or six hexadecimal digits, such as ffcc00"),
    }
}
