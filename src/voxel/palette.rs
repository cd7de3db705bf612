//! What materials look like.

use std::ops::Index;

/// The detail that the shader draws on a material, once a voxel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(not(feature = "viewer"), expect(dead_code, reason = "models have no patterns"))]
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

/// The look of one material.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Look {
    /// Red, green and blue, in sRGB.
    pub colour: [u8; 3],
    /// The share of light that a face stops. Below 1, the material is translucent.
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
    /// A look that neither passes light nor gives it off.
    pub const fn matte(colour: [u8; 3], pattern: Pattern) -> Self {
        Self { colour, opacity: 1.0, emission: 0.0, metal: 0.0, roughness: 1.0, pattern }
    }

    /// `glass`, `emissive`, `metal` or `matte`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self { opacity: ..1.0, .. } => "glass",
            Self { emission: 0.0, metal: 0.0, roughness: 1.0, .. } => "matte",
            Self { emission: 0.0, .. } => "metal",
            _ => "emissive",
        }
    }

    /// The colour in linear light.
    pub fn linear(&self) -> [f32; 3] {
        self.colour.map(|byte| match f32::from(byte) / 255.0 {
            dark @ ..=0.04045 => dark / 12.92,
            value => ((value + 0.055) / 1.055).powf(2.4),
        })
    }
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
        (1..=u8::MAX).filter(|&material| self[material].opacity < 1.0)
    }
}

impl Index<u8> for Palette {
    type Output = Look;

    fn index(&self, material: u8) -> &Look {
        &self.0[usize::from(material)]
    }
}
