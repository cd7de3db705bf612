//! What a frame shows, and how.

use super::{Abilities, Camera};
use crate::voxel::Palette;
use crate::world::Shown;

/// What colours the surfaces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum View {
    /// Their materials.
    #[default]
    Shaded,
    /// A colour for each quad.
    Quads,
    /// A hue for each level and a shade for each chunk.
    Chunks,
    /// White on black, with no sky, fog or anti-aliasing, to find holes.
    Coverage,
}

impl View {
    /// In the order that the key cycles through them.
    pub const ALL: [Self; 4] = [Self::Shaded, Self::Quads, Self::Chunks, Self::Coverage];

    /// The name on the command line.
    pub fn name(self) -> &'static str {
        ["shaded", "quads", "chunks", "coverage"][self as usize]
    }
}

/// The costly effects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Effects {
    /// Shadows from the sun, and darkness under cover.
    pub shadows: bool,
    /// Four samples a pixel.
    pub multisampling: bool,
    /// Grain on solids and ripples on water.
    pub detail: bool,
    /// Clouds and stars.
    pub clouds: bool,
}

/// How to draw.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Settings {
    /// What colours the surfaces.
    pub view: View,
    /// Whether to draw the edges of triangles.
    pub wireframe: bool,
    /// The costly effects.
    pub effects: Effects,
    /// How many shadow maps there are, from 1 to 4. Each reaches five times as far as the last.
    pub cascades: usize,
    /// The time of day, from 0 to 24.
    pub hour: f32,
    /// Whether to leave out what other things hide. The picture stays the same.
    pub culling: bool,
}

impl Settings {
    /// Without what the device or the view has no use for.
    pub(super) fn within(mut self, abilities: Abilities) -> Self {
        self.effects.multisampling &= abilities.multisampling;
        self.culling &= abilities.compute && abilities.indirect;
        self.culling &= abilities.readable_samples || !self.effects.multisampling;
        if self.view == View::Coverage {
            (self.effects, self.wireframe) = (Effects::default(), false);
        }
        self
    }

    pub(super) fn samples(&self) -> u32 {
        if self.effects.multisampling { 4 } else { 1 }
    }
}

/// What to draw.
pub struct Scenery<'a> {
    /// The point of view.
    pub camera: Camera,
    /// An earlier point of view to cull for, in order to see what culling leaves.
    pub frozen: Option<Camera>,
    /// The meshes of the view, all in the renderer's arena.
    pub shown: &'a [Shown],
    /// The look of their materials.
    pub palette: &'a Palette,
    /// The distance along the ground at which fog hides everything.
    pub reach: f64,
    /// Whether distance makes things hazy.
    pub haze: bool,
    /// Whether the camera is in water.
    pub underwater: bool,
    /// The clock that moves ripples and clouds.
    pub seconds: f32,
}
