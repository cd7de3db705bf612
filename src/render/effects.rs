//! The parts of the picture that can be switched off.

use super::Stage;

/// One of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    /// Tufts of grass and flowers.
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
    pub const ALL: [Self; 12] = {
        use Effect::*;
        [
            Shadows,
            SoftLight,
            Smoothing,
            Detail,
            Clouds,
            Light,
            Glow,
            Reflections,
            Plants,
            Mist,
            Shafts,
            CloudShadows,
        ]
    };

    /// The name on the command line and in the HUD.
    pub fn name(self) -> &'static str {
        self.facts().0
    }

    /// The stage that it makes longer.
    pub fn stage(self) -> Stage {
        self.facts().1
    }

    /// What it does, for the user.
    pub fn explanation(self) -> &'static str {
        self.facts().2
    }

    fn facts(self) -> (&'static str, Stage, &'static str) {
        match self {
            Self::Shadows => ("shadows", Stage::Shadows, "Of the sun and the moon"),
            Self::SoftLight => (
                "soft-light",
                Stage::Gather,
                "Soft shadows and shade from the sky, while the camera rests",
            ),
            Self::Smoothing => (
                "smoothing",
                Stage::Resolve,
                "Blends frames, for smooth edges and changes of level",
            ),
            Self::Detail => ("detail", Stage::Shading, "Grain on solids and ripples on water"),
            Self::Clouds => ("clouds", Stage::Sky, "Clouds and stars"),
            Self::Light => {
                ("light", Stage::Shading, "The light of lamps, and darkness in caves and rooms")
            }
            Self::Glow => ("glow", Stage::Glow, "A halo round lamps and lava"),
            Self::Reflections => ("reflections", Stage::Translucent, "Water mirrors the land"),
            Self::Plants => ("plants", Stage::Plants, "Tufts of grass and flowers near the camera"),
            Self::Mist => ("mist", Stage::Shading, "On the lowland, and thickest at dawn"),
            Self::Shafts => ("shafts", Stage::Shafts, "Beams of a low sun. They need shadows"),
            Self::CloudShadows => ("cloud-shadows", Stage::Shading, "Drifting over the land"),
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
