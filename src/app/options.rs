//! What the user can change about a view, and where its first values come from.

use glam::{UVec2, UVec3};

use super::cli::SceneFlags;
use super::quality::Quality;
use super::scene::Scene;
use crate::render::{Effect, Effects, Settings};
use crate::world::{Meshing, Range};

/// The fields of view from within a scene, and for a model from outside.
const LENSES: [f64; 2] = [70.0, 35.0];
/// The frames that the window takes to converge.
const SAMPLES: u32 = 64;
/// A model of more chunks is not shown finer than a pixel.
const MOST_IN_FULL: usize = 8192;

/// Everything about a view but its scene and its camera's place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    /// How much of the world is kept.
    pub range: Range,
    /// How it is meshed.
    pub meshing: Meshing,
    /// How it is drawn.
    pub settings: Settings,
    /// The vertical field of view in degrees.
    pub fov: f64,
    /// Whether culling and streaming stay with the camera as it was when this was set.
    pub is_frozen: bool,
    /// Whether the projection is parallel.
    pub ortho: bool,
}

impl Options {
    /// They are those for terrain.
    pub(super) fn of(flags: &SceneFlags, adapter: wgpu::DeviceType) -> Self {
        let preset = flags.quality.unwrap_or(Quality::for_adapter(adapter)).preset();
        let range = Range {
            distance: preset.distance,
            detail: preset.detail,
            budget: flags.memory_budget << 20,
        };
        Self {
            range: with_flags(range, flags),
            meshing: Meshing {
                algorithm: flags.meshing.mesher,
                ao: !flags.meshing.no_ao,
                form: flags.draw,
            },
            settings: Settings {
                view: flags.view,
                wireframe: flags.wireframe,
                effects: flags
                    .effects
                    .as_ref()
                    .map_or(preset.effects, |listed| Effects::default().with(listed)),
                cascades: preset.cascades,
                samples: SAMPLES,
                hour: flags.time.unwrap_or(15.5),
                studio: flags.time.is_none(),
                background: flags.background,
                headlamp: flags.headlamp,
                culling: !flags.no_occlusion,
            },
            fov: flags.fov.unwrap_or(LENSES[0]),
            is_frozen: false,
            ortho: flags.ortho,
        }
    }

    /// Changes to the field of view for looking at a model from outside, or back, unless the user
    /// has chosen another.
    pub(super) fn with_lens(self, is_outside: bool) -> Self {
        Self {
            fov: if LENSES.contains(&self.fov) {
                LENSES[usize::from(is_outside)]
            } else {
                self.fov
            },
            ..self
        }
    }

    /// Those that suit a scene, if these suit terrain. A model is cheap to draw, so it has shadows
    /// at any quality.
    pub(super) fn for_scene(mut self, scene: &Scene, size: UVec2) -> Self {
        if scene.exhibit().is_some() {
            self.settings.effects =
                self.settings.effects.with(&[Effect::Shadows, Effect::SoftLight]);
        }
        Self { range: self.range_for(scene, size), ..self }
    }

    /// The range that suits a scene in a picture of a size, if this one suits terrain. A model is
    /// shown whole and at full detail, for as long as the memory budget allows.
    fn range_for(&self, scene: &Scene, size: UVec2) -> Range {
        let levels = match scene {
            Scene::Model(exhibit) => &exhibit.levels,
            // Far land costs nothing where there is none, and a player wants to see all of theirs.
            Scene::Minecraft { .. } => {
                return Range {
                    distance: 1_048_576.0,
                    detail: self.range.detail.max(128.0),
                    ..self.range
                };
            }
            _ => return self.range,
        };
        let across = UVec3::from(levels.model().size()).as_dvec3().length().ceil();
        let detail = match levels.model().chunk_count() {
            0..=MOST_IN_FULL => (8.0 * across).max(4096.0),
            _ => (f64::from(size.y) / (0.5 * self.fov.to_radians()).tan()).max(256.0).round(),
        };
        Range { distance: (16.0 * across).max(1_048_576.0), detail, ..self.range }
    }
}

pub(super) fn with_flags(range: Range, flags: &SceneFlags) -> Range {
    Range {
        distance: flags.view_distance.unwrap_or(range.distance),
        detail: flags.detail.unwrap_or(range.detail),
        ..range
    }
}
