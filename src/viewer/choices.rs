//! The settings that the user has changed with a flag, a key or a panel. They are kept when another
//! scene is opened.

use bitvox_core::Aabb;

use super::pacer::RenderScale;
use super::preferences::Preferences;
use crate::render::{Background, TraceOptions, View};
use crate::stream::MeshSettings;

/// The valid range of each numeric setting, shared by the command line and the sliders.
pub mod limits {
    use std::ops::RangeInclusive;

    /// The view distance, in voxels.
    pub const VIEW_DISTANCE: RangeInclusive<f64> = 16.0..=1_048_576.0;
    /// The distance within which voxels are drawn at full detail, in voxels.
    pub const DETAIL: RangeInclusive<f64> = 16.0..=4096.0;
    /// The vertical field of view, in degrees.
    pub const FOV: RangeInclusive<f64> = 10.0..=150.0;
    /// The map's zoom, in pixels per voxel.
    pub const MAP: RangeInclusive<f64> = 0.001..=512.0;
    /// The render scale, as a fraction of the output's width.
    pub const SCALE: RangeInclusive<f32> = 0.1..=1.0;
    /// The time of day, in hours.
    pub const HOUR: RangeInclusive<f32> = 0.0..=24.0;
    /// The rotation of the sun's path, in degrees.
    pub const SUN: RangeInclusive<f32> = -360.0..=360.0;
    /// The exposure, in stops.
    pub const EXPOSURE: RangeInclusive<f32> = -10.0..=10.0;
    /// The diameter of the lens, in voxels.
    pub const APERTURE: RangeInclusive<f32> = 0.0..=1000.0;
    /// The memory budget for meshes, in MiB.
    pub const BUDGET_MIB: RangeInclusive<u64> = 1..=65_536;
    /// The mouse sensitivity, as a multiple of the default.
    pub const SENSITIVITY: RangeInclusive<f64> = 0.1..=5.0;
    /// The flying speed in voxels per second: from walking pace to a speed that covers the longest
    /// view distance in a few seconds.
    pub const SPEED: RangeInclusive<f64> = 2.0..=300_000.0;
}

/// The view settings that the user has chosen. A field that is `None` takes its value from the
/// quality preset and the scene.
#[derive(Clone, Debug, PartialEq)]
pub struct OptionOverrides {
    /// The settings that are saved between launches.
    pub preferences: Preferences,
    /// The view distance, in voxels.
    pub distance: Option<f64>,
    /// The distance within which voxels are drawn at full detail (LOD 0), in voxels.
    pub detail: Option<f64>,
    /// The resolution at which the scene is rendered, relative to the output.
    pub scale: RenderScale,
    /// The time of day, in hours from 0 to 24.
    pub hour: Option<f32>,
    /// The rotation of the sun's path about the vertical axis, in degrees.
    pub sun: f32,
    /// The vertical field of view in degrees.
    pub fov: Option<f64>,
    /// The flying speed without boost, in voxels per second.
    pub speed: f64,
    /// How the scene is meshed.
    pub meshing: MeshSettings,
    /// The normal view, or a debug view that colours surfaces differently.
    pub view: View,
    /// What is drawn behind the scene.
    pub background: Background,
    /// Whether to draw the edges of triangles.
    pub wireframe: bool,
    /// Whether a light is attached to the camera.
    pub headlamp: bool,
    /// How many stops brighter the picture is made.
    pub exposure: f32,
    /// The options of Photo mode, if that is on. It path traces while the camera rests.
    pub trace: Option<TraceOptions>,
    /// Whether occlusion culling skips hidden geometry.
    pub culling: bool,
    /// Whether the projection is orthographic.
    pub ortho: bool,
    /// The zoom of the top-down map, in pixels per voxel. `None` unless the map is open.
    pub map: Option<f64>,
    /// Whether culling and streaming keep using the camera as it was when this was switched on.
    pub is_frozen: bool,
    /// If set, the scene is cropped to this box.
    pub cut: Option<Aabb>,
}

impl Default for OptionOverrides {
    fn default() -> Self {
        Self {
            preferences: Preferences::default(),
            distance: None,
            detail: None,
            scale: RenderScale::Fixed(1.0),
            hour: None,
            sun: 0.0,
            fov: None,
            speed: 40.0,
            meshing: MeshSettings::default(),
            view: View::default(),
            background: Background::default(),
            wireframe: false,
            headlamp: false,
            exposure: 0.0,
            trace: None,
            culling: true,
            ortho: false,
            map: None,
            is_frozen: false,
            cut: None,
        }
    }
}

impl OptionOverrides {
    /// The memory budget for meshes, in MiB.
    pub fn budget(&self) -> u64 {
        self.preferences.budget.unwrap_or(1024)
    }

    /// The mouse sensitivity, as a multiple of the default.
    pub fn sensitivity(&self) -> f64 {
        self.preferences.sensitivity.unwrap_or(1.0)
    }

    /// Whether to wait for the screen's refresh.
    pub fn vsync(&self) -> bool {
        self.preferences.vsync.unwrap_or(true)
    }

    /// Changes the flying speed by a factor of 1.3 for each notch of the mouse wheel.
    pub fn change_speed(&mut self, notches: f64) {
        self.speed =
            (self.speed * 1.3f64.powf(notches)).clamp(*limits::SPEED.start(), *limits::SPEED.end());
    }
}
