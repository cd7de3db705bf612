//! How the window feels.

use std::ops::RangeInclusive;

/// The settings that only a window has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Handling {
    /// In voxels a second, before boost.
    pub speed: f64,
    /// Of the mouse.
    pub sensitivity: f64,
    /// Whether to wait for the screen's refresh.
    pub vsync: bool,
}

impl Handling {
    /// From walking pace to crossing the longest view in a few seconds.
    pub const SPEEDS: RangeInclusive<f64> = 2.0..=300_000.0;
}

impl Default for Handling {
    fn default() -> Self {
        Self { speed: 40.0, sensitivity: 1.0, vsync: true }
    }
}
