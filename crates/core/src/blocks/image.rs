//! A block's texture, which may be animated.

use std::cell::LazyCell;

use bitvox_mesh::{AlphaMode, linear_to_srgb_bytes, srgb_bytes_to_linear};
use glam::{UVec2, Vec3, Vec4};

/// An alpha within this distance of 0 or 255 counts as fully transparent or fully opaque.
const ALPHA_TOLERANCE: u8 = 8;

/// A texture with one or more animation frames of the same size.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Image {
    /// The width and height of one frame, in texels. Neither is 0.
    pub size: UVec2,
    /// The texels in sRGB with straight alpha: row by row from the top, and frame by frame.
    #[cfg_attr(feature = "serde", serde(with = "bitvox_mesh::raw"))]
    pub texels: Vec<[u8; 4]>,
    /// The animation: frame indices in playing order, each with its duration in seconds. Empty for
    /// a still image.
    pub timeline: Vec<(u32, f32)>,
}

/// Converts an sRGB texel to linear light with premultiplied alpha.
fn premultiplied([red, green, blue, alpha]: [u8; 4]) -> Vec4 {
    srgb_bytes_to_linear([red, green, blue]).extend(1.0) * (f32::from(alpha) / 255.0)
}

impl Image {
    /// The texels of each frame.
    pub fn frames(&self) -> impl ExactSizeIterator<Item = &[[u8; 4]]> {
        self.texels.chunks_exact(self.size.element_product() as usize)
    }

    /// The side, in texels, of the power-of-two square that holds one frame on the GPU.
    pub fn tile_side(&self) -> u32 {
        self.size.max_element().next_power_of_two()
    }

    /// The index of the frame that is displayed at time `seconds` of the looping animation.
    pub fn frame_at(&self, seconds: f32) -> u32 {
        let mut left = seconds.rem_euclid(self.timeline.iter().map(|step| step.1).sum());
        let present = self.timeline.iter().find(|(_, time)| {
            left -= time;
            left < 0.0
        });
        present.or(self.timeline.first()).map_or(0, |step| step.0)
    }

    /// The mean colour in linear light, weighted by alpha, and the mean alpha from 0 to 1.
    pub fn mean(&self) -> (Vec3, f32) {
        let rows = self
            .texels
            .chunks(1024)
            .map(|row| row.iter().copied().map(premultiplied).sum::<Vec4>());
        let sum = rows.sum::<Vec4>();
        (sum.truncate() / sum.w.max(1e-6), sum.w / self.texels.len() as f32)
    }

    /// Classifies the image's alpha. It still counts as a cut-out if up to an eighth of its visible
    /// texels are partly transparent, as on soft edges.
    pub fn alpha(&self) -> AlphaMode {
        let count = |least: u8| self.texels.iter().filter(|texel| texel[3] > least).count();
        match (count(ALPHA_TOLERANCE), count(u8::MAX - ALPHA_TOLERANCE)) {
            (_, solid) if solid == self.texels.len() => AlphaMode::Solid,
            (shown, solid) if 8 * (shown - solid) > shown => AlphaMode::Blended,
            _ => AlphaMode::Cutout,
        }
    }

    /// Resizes each frame, with a box filter to shrink and the nearest texel to enlarge.
    /// Transparent texels take the image's mean colour, so that filtering does not darken the edges
    /// of holes.
    pub fn resized(&self, size: UVec2) -> Self {
        let filler = LazyCell::new(|| linear_to_srgb_bytes(self.mean().0));
        let mut texels = Vec::new();
        // The old texels that the new texel `at` is made from, along one axis.
        let range = |at: u32, new: u32, old: u32| {
            if old > new {
                at * old / new..(at + 1) * old / new
            } else {
                let nearest = (2 * at + 1) * old / (2 * new);
                nearest..nearest + 1
            }
        };
        for (frame, y) in self.frames().flat_map(|frame| (0..size.y).map(move |y| (frame, y))) {
            texels.extend((0..size.x).map(|x| {
                let (across, down) = (range(x, size.x, self.size.x), range(y, size.y, self.size.y));
                let mut sum = Vec4::ZERO;
                let count = across.len() * down.len();
                let first = frame[(across.start + down.start * self.size.x) as usize];
                if count == 1 && first[3] > 0 {
                    return first;
                }
                for row in down.map(|y| &frame[(y * self.size.x) as usize..]) {
                    sum += across.clone().map(|x| premultiplied(row[x as usize])).sum::<Vec4>();
                }
                let [red, green, blue] = if sum.w > 0.0 {
                    linear_to_srgb_bytes(sum.truncate() / sum.w)
                } else {
                    *filler
                };
                [red, green, blue, (255.0 * sum.w / count as f32 + 0.5) as u8]
            }));
        }
        Self { size, texels, timeline: self.timeline.clone() }
    }
}
