//! The parts of the picture that can be switched off.

use strum::{IntoStaticStr, VariantArray};

use super::Stage;

/// One of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Effect {
    /// Of the sun and the moon.
    Shadows,
    /// While the camera rests: soft shadows, and shade where the sky is hidden.
    SoftLight,
    /// Temporal anti-aliasing, which also fades one level of detail into the next.
    Smoothing,
    /// Grain on solids and ripples on water.
    Detail,
    /// Clouds and stars.
    Clouds,
    /// The light of lamps, and darkness in caves and rooms.
    Light,
    /// The halo round what gives off light.
    Glow,
    /// The shore in the water.
    Reflections,
    /// Tufts of grass and flowers. Among blocks, which have their own, the leaves inside trees.
    Plants,
    /// On the lowland, and thickest at dawn.
    Mist,
    /// Of a low sun. They need shadows.
    Shafts,
    /// On the land.
    CloudShadows,
}

impl Effect {
    /// Every effect.
    pub const ALL: [Self; Self::VARIANTS.len()] = *Self::VARIANTS.as_array().unwrap();

    /// The name on the command line, in the HUD and in files.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The stage that it makes longer.
    pub fn stage(self) -> Stage {
        self.facts().0
    }

    /// What it does, for the user.
    pub fn explanation(self) -> &'static str {
        self.facts().1
    }

    fn facts(self) -> (Stage, &'static str) {
        match self {
            Self::Shadows => (Stage::Shadows, "Of the sun and the moon"),
            Self::SoftLight => {
                (Stage::Gather, "Soft shadows and shade from the sky, while the camera rests")
            }
            Self::Smoothing => {
                (Stage::Resolve, "Blends frames, for smooth edges and changes of level")
            }
            Self::Detail => (Stage::Shading, "Grain on solids and ripples on water"),
            Self::Clouds => (Stage::Shading, "Clouds and stars"),
            Self::Light => (Stage::Shading, "The light of lamps, and darkness in caves and rooms"),
            Self::Glow => (Stage::Glow, "A halo round lamps and lava"),
            Self::Reflections => (Stage::Translucent, "Water mirrors the land"),
            Self::Plants => (
                Stage::Opaque,
                "Near the camera: tufts of grass and flowers, or the leaves inside Minecraft's trees",
            ),
            Self::Mist => (Stage::Shading, "On the lowland, and thickest at dawn"),
            Self::Shafts => (Stage::Shafts, "Beams of a low sun. They need shadows"),
            Self::CloudShadows => (Stage::Shading, "Drifting over the land"),
        }
    }
}

/// Those that are on. The default has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Effects(u16);

impl Effects {
    /// Whether one is on.
    pub fn has(self, effect: Effect) -> bool {
        self.0 >> effect as u16 & 1 == 1
    }

    /// Switches one.
    pub fn set(&mut self, effect: Effect, is_on: bool) {
        self.0 = self.0 & !(1 << effect as u16) | u16::from(is_on) << effect as u16;
    }

    /// These and some more.
    pub fn with(mut self, more: &[Effect]) -> Self {
        more.iter().for_each(|&effect| self.set(effect, true));
        self
    }

    /// These but for some.
    pub fn without(mut self, fewer: &[Effect]) -> Self {
        fewer.iter().for_each(|&effect| self.set(effect, false));
        self
    }
}

impl<const N: usize> From<[Effect; N]> for Effects {
    fn from(effects: [Effect; N]) -> Self {
        Self::default().with(&effects)
    }
}
