//! Conversions between sRGB bytes and linear light.

use std::sync::LazyLock;

use glam::Vec3;

/// Converts an sRGB colour to linear light, from 0 to 1.
#[inline]
pub fn srgb_bytes_to_linear(colour: [u8; 3]) -> Vec3 {
    static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
        std::array::from_fn(|byte| match byte as f32 / 255.0 {
            dark @ ..=0.04045 => dark / 12.92,
            value => ((value + 0.055) / 1.055).powf(2.4),
        })
    });
    colour.map(|byte| LINEAR[usize::from(byte)]).into()
}

/// Converts linear light to an sRGB colour, clamping each channel to the range 0 to 1.
#[inline]
pub fn linear_to_srgb_bytes(linear: Vec3) -> [u8; 3] {
    // In linear light, a step of this table is under half of the smallest gap between two
    // consecutive sRGB values.
    const STEPS: usize = 8192;
    static BYTES: LazyLock<[u8; STEPS + 1]> = LazyLock::new(|| {
        std::array::from_fn(|step| (255.0 * linear_to_srgb(step as f32 / STEPS as f32) + 0.5) as u8)
    });
    linear.to_array().map(|part| BYTES[((part * STEPS as f32 + 0.5) as usize).min(STEPS)])
}

/// Applies the sRGB transfer function to one channel of linear light, from 0 to 1.
#[inline]
pub fn linear_to_srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}
