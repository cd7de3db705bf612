//! The inputs of the renderer: what a frame shows, and the settings that it is drawn with.

use std::sync::Arc;

use bitvox_core::{Aabb, Palette, SharedCatalogue};
use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use super::{Camera, Capabilities, Effect, Effects, TraceOptions, TraceOutput};
use crate::light::LightCoverage;
use crate::stream::DrawnChunk;

/// How surfaces are coloured: normally, or by one of the debug views.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum View {
    /// The normal view, in which surfaces have the colours of their materials.
    #[default]
    Shaded,
    /// A random colour for each quad.
    Quads,
    /// A hue for each level of detail, and a shade for each chunk.
    Chunks,
    /// White on black, with no sky, fog or anti-aliasing, to find holes.
    Coverage,
}

impl View {
    /// Every view, in the order in which the keyboard shortcut cycles through them.
    pub const ALL: [Self; Self::VARIANTS.len()] = *Self::VARIANTS.as_array().unwrap();

    /// The view's name on the command line.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// What is drawn behind the scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Background {
    /// The sky, with a ground plane if the scene is a model.
    #[default]
    Sky,
    /// A transparent background.
    None,
    /// A plain colour, in sRGB.
    Colour([u8; 3]),
}

/// The settings that frames are drawn with.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Settings {
    /// How surfaces are coloured: normally, or by a debug view.
    pub view: View,
    /// Whether to draw the edges of triangles.
    pub wireframe: bool,
    /// The effects that are switched on.
    pub effects: Effects,
    /// The number of shadow cascades, from 1 to 4. Each reaches five times as far as the one
    /// before.
    pub cascades: usize,
    /// The number of frames that are accumulated while the camera is still, before the image is
    /// final.
    pub samples: u32,
    /// The time of day in hours, from 0 to 24.
    pub hour: f32,
    /// The angle by which the sun's path is turned, in degrees clockwise as seen from above.
    pub sun_rotation: f32,
    /// Whether a model is lit by white light from the viewer's side, rather than by the time of
    /// day.
    pub studio: bool,
    /// What is drawn behind the scene.
    pub background: Background,
    /// Whether to draw a top-down map: with no haze, and with slopes shaded from the north-west.
    pub is_map: bool,
    /// Whether the camera gives off light.
    pub headlamp: bool,
    /// Whether occlusion culling is on. It changes only the speed, and not the picture.
    pub occlusion_culling: bool,
    /// How many stops brighter the picture is made.
    pub exposure: f32,
    /// If set, the picture is path traced with these options, and `samples` is the number for each pixel.
    pub trace: Option<TraceOptions>,
    /// What a traced image is for.
    pub trace_output: TraceOutput,
}

impl Settings {
    /// These settings with everything switched off that the device cannot do, or that the view or
    /// the scene has no use for.
    pub(super) fn restricted_to(mut self, capabilities: Capabilities, is_model: bool) -> Self {
        use Effect::*;
        self.occlusion_culling &= capabilities.compute && capabilities.indirect;
        self.trace = self.trace.filter(|_| capabilities.can_trace());
        self.studio &= is_model;
        if is_model {
            self.effects = self.effects.without(&[Plants, Mist, Shafts, CloudShadows, Reflections]);
        }
        if !self.has(Shadows) {
            self.effects = self.effects.without(&[SoftLight, Shafts]);
        }
        if self.view != View::Shaded {
            self.effects = self.effects.without(&[Plants, Glow]);
        }
        if self.view == View::Coverage {
            self.effects = Effects::default();
            self.wireframe = false;
            self.background = Background::default();
        }
        self
    }

    /// Whether an effect is on.
    pub fn has(&self, effect: Effect) -> bool {
        self.effects.has(effect)
    }

    /// Whether each frame is kept for the next one to read, for blending or for reflections.
    pub(super) fn has_history(&self) -> bool {
        self.is_blended() || self.has(Effect::Reflections)
    }

    /// Whether each frame is blended with earlier frames.
    pub(super) fn is_blended(&self) -> bool {
        self.has(Effect::Smoothing) || self.has(Effect::SoftLight)
    }
}

/// The kind of voxel that the camera is inside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CameraMedium {
    /// Air or glass.
    Air,
    /// Water, which tints the view.
    Water,
    /// An opaque voxel. Only the outlines of caves and other hollows are drawn.
    Solid,
}

/// The environment that is drawn round a scene's voxels.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Surroundings {
    /// A landscape with distance haze. The value is the height of sea level, in voxels.
    Land(f64),
    /// A model with this bounding box, in clear air on a ground plane.
    Model(Aabb),
    /// Clear air, with no haze and no ground plane.
    Void,
}

/// What one frame draws.
pub struct Frame<'a> {
    /// The point of view.
    pub camera: Camera,
    /// The render scale: the width that is drawn, as a share of the output's width.
    pub scale: f32,
    /// An earlier camera to cull for instead of `camera`, so that the user can inspect what culling
    /// keeps.
    pub frozen_camera: Option<Camera>,
    /// The chunks to draw. Their meshes must all be in the renderer's arena.
    pub chunks: &'a [DrawnChunk],
    /// The appearance of each material.
    pub palette: &'a Palette,
    /// The models and textures of blocks, if the scene has Minecraft blocks.
    pub blocks: Option<&'a Arc<SharedCatalogue>>,
    /// The region that the light volume covers, if there is one.
    pub light_coverage: Option<LightCoverage>,
    /// The horizontal distance at which fog hides everything, in voxels.
    pub view_distance: f64,
    /// The environment that is drawn round the voxels.
    pub surroundings: Surroundings,
    /// The kind of voxel that the camera is inside.
    pub medium: CameraMedium,
    /// The animation clock in seconds, which moves ripples, plants and clouds.
    pub seconds: f32,
    /// True if this frame is not ready, so that the previous image, if there is one, is displayed
    /// again.
    pub is_held: bool,
    /// Whether every chunk of the view has loaded.
    pub is_complete: bool,
    /// The most GPU memory for the scene and its tracing, in bytes.
    pub memory_budget: u64,
}

impl Frame<'_> {
    /// The bounding box of the scene, if the scene is a model.
    pub(super) fn model(&self) -> Option<Aabb> {
        if let Surroundings::Model(extent) = self.surroundings { Some(extent) } else { None }
    }
}
