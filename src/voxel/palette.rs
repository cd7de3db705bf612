//! What materials look like.

use std::ops::Index;
use std::sync::LazyLock;

use glam::Vec3;
use strum::VariantArray;

/// The detail that the shader draws on a material, once a voxel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, VariantArray)]
#[cfg_attr(feature = "viewer", derive(serde::Serialize, serde::Deserialize))]
pub enum Pattern {
    /// One flat colour.
    #[default]
    Plain,
    /// Fine grains.
    Grain,
    /// Grains, and beds that follow the height.
    Rock,
    /// Coarse, uneven patches.
    Foliage,
    /// Upright streaks.
    Bark,
    /// Ripples and reflections, and a tint that grows with depth.
    Water,
    /// Reflections, and a line round each voxel.
    Pane,
    /// Fine grains, with earth under its edge and plants on its top.
    Turf,
}

/// The look of one material. Ask its methods what kind it is, and compare no field.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "viewer", derive(serde::Serialize, serde::Deserialize))]
pub struct Look {
    /// Red, green and blue, in sRGB.
    pub colour: [u8; 3],
    /// The share of light that a face stops. From 0 to 1.
    pub opacity: f32,
    /// The light given off, as a multiple of the colour.
    pub emission: f32,
    /// From 0 to 1. Only exports have these two.
    pub metal: f32,
    /// From 0, a mirror, to 1.
    pub roughness: f32,
    /// The detail on its faces.
    pub pattern: Pattern,
}

impl Look {
    /// That of the water among blocks, near and far. Depth adds to it.
    pub const WATER_OPACITY: f32 = 0.4;

    /// A look that neither passes light nor gives it off.
    pub const fn matte(colour: [u8; 3], pattern: Pattern) -> Self {
        Self { colour, opacity: 1.0, emission: 0.0, metal: 0.0, roughness: 1.0, pattern }
    }

    /// Whether light passes through it, as it does through glass and water.
    pub fn is_translucent(&self) -> bool {
        self.opacity < 1.0
    }

    /// Whether it gives off light.
    pub fn is_emissive(&self) -> bool {
        self.emission > 0.0
    }

    /// Whether it can be swum in, and tints what is seen through it by its depth.
    pub fn is_water(&self) -> bool {
        self.pattern == Pattern::Water
    }

    /// `glass`, `emissive`, `metal`, `glossy` or `matte`.
    pub fn kind(&self) -> &'static str {
        match self {
            _ if self.is_translucent() => "glass",
            _ if self.is_emissive() => "emissive",
            Self { metal: 0.0, roughness: 1.0, .. } => "matte",
            Self { metal: 0.0, .. } => "glossy",
            _ => "metal",
        }
    }

    /// The colour in linear light.
    pub fn linear(&self) -> [f32; 3] {
        from_bytes(self.colour).into()
    }
}

/// From sRGB to linear light.
pub(crate) fn from_bytes(colour: [u8; 3]) -> Vec3 {
    static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
        std::array::from_fn(|byte| match byte as f32 / 255.0 {
            dark @ ..=0.04045 => dark / 12.92,
            value => ((value + 0.055) / 1.055).powf(2.4),
        })
    });
    colour.map(|byte| LINEAR[usize::from(byte)]).into()
}

/// And back.
pub(crate) fn to_bytes(linear: Vec3) -> [u8; 3] {
    // Its steps are under half of the smallest between two bytes.
    const STEPS: usize = 8192;
    static BYTES: LazyLock<[u8; STEPS + 1]> = LazyLock::new(|| {
        std::array::from_fn(|step| (255.0 * to_srgb(step as f32 / STEPS as f32) + 0.5) as u8)
    });
    linear.to_array().map(|part| BYTES[((part * STEPS as f32 + 0.5) as usize).min(STEPS)])
}

/// From linear light.
pub(crate) fn to_srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

/// The look of every material.
#[derive(Clone, Debug, PartialEq)]
pub struct Palette(pub [Look; 256]);

impl Palette {
    /// The materials that light passes through.
    pub fn translucent(&self) -> impl Iterator<Item = u8> {
        (1..=u8::MAX).filter(|&material| self[material].is_translucent())
    }
}

impl Index<u8> for Palette {
    type Output = Look;

    fn index(&self, material: u8) -> &Look {
        &self.0[usize::from(material)]
    }
}
