//! A heightmap for sky light: the height above which each column of voxels is open to the sky.

use std::ops::Range;

use super::obstacles::Obstacles;
use crate::bits::Bits;
use crate::world::id_masks::low_bits;

/// For each column of a box of up to 64 × 64 columns, the height of the lowest voxel with nothing
/// above it that hides the sky.
#[derive(Default)]
pub struct SkyHeightmap {
    pub(super) width: usize,
    /// The heights, with x running faster than z. They are clamped to the bottom and top of the box.
    pub heights: Vec<i32>,
    top: i32,
    /// For each z, a bit for each column in which nothing has hidden the sky yet.
    open: Vec<u64>,
}

impl SkyHeightmap {
    /// Opens `width` × `depth` columns to the sky, for a box that spans `layers` along y.
    pub fn reset(&mut self, [width, depth]: [usize; 2], layers: Range<i32>) {
        self.width = width;
        self.heights.clear();
        self.heights.resize(width * depth, layers.start);
        self.top = layers.end;
        self.open.clear();
        self.open.resize(depth, low_bits(width));
    }

    /// Whether the sky is hidden in every column, so that no more obstacles can change the heights.
    pub fn is_covered(&self) -> bool {
        self.open.iter().all(|&row| row == 0)
    }

    /// Takes in `obstacles`, which span the same columns and whose lowest layer is at `bottom`.
    ///
    /// First pass those above the box, and then those in it from the top down. Obstacles above the
    /// box all give the same clamped height, so it is best to start with the lowest of them: deep
    /// underground, that hides the whole sky.
    pub fn cover<const LAMPS: usize>(&mut self, obstacles: &Obstacles<LAMPS>, bottom: i32) {
        for (y, layer) in obstacles.rows.chunks_exact(self.open.len()).enumerate().rev() {
            if self.is_covered() {
                return;
            }
            let height = (bottom + y as i32 + 1).min(self.top);
            for (z, (open, &[_, hides_sky, _])) in self.open.iter_mut().zip(layer).enumerate() {
                let covered = *open & hides_sky;
                if covered == 0 {
                    continue;
                }
                *open ^= covered;
                let heights = &mut self.heights[z * self.width..][..self.width];
                if covered == low_bits(self.width) {
                    heights.fill(height);
                } else {
                    for x in Bits(covered) {
                        heights[x] = height;
                    }
                }
            }
        }
    }
}
