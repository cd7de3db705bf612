//! What the ground is made of.

use super::materials::*;
use super::noise::{Dice, ramp};
use super::relief::Site;

/// What the ground at one cell is made of, from the top down.
#[derive(Clone, Copy)]
pub(super) struct Cover {
    pub top: u8,
    pub soil: u8,
    /// The thickness of `top` and `soil` together, in voxels.
    pub depth: i32,
    /// Whether the rock below is desert strata, not plain stone.
    pub layered: bool,
}

impl Cover {
    #[inline(always)]
    pub fn of(site: Site, slope: f32) -> Self {
        let Site { height, warmth, rain, patch } = site;
        let aridity = site.aridity() + 0.03 * patch;
        let layered = aridity > 0.0 && height < 230.0 + 30.0 * patch;
        // Height above the snow line.
        let frost = height - (350.0 + 200.0 * warmth + 34.0 * patch);
        let steep = slope + 0.2 * patch;
        let (top, soil, depth) = if height < -9.0 + 3.0 * patch {
            (SILT, SILT, 3)
        } else if height < 1.6 + 1.2 * patch && steep < 0.9 {
            (SAND, SAND, 4)
        } else if frost > 0.0 && steep < 1.05 + 1.1 * ramp(0.0, 260.0, frost) {
            (SNOW, SNOW, 3)
        } else if steep > if layered { 0.6 } else { 1.35 - 0.7 * ramp(-150.0, -10.0, frost) } {
            (STONE, STONE, 0)
        } else if layered {
            (DUNE, DUNE, 2)
        } else if frost > -25.0 {
            (GRAVEL, GRAVEL, 2)
        } else {
            let grass = if aridity > -0.13 + 0.05 * patch {
                DRY_GRASS
            } else if frost > -130.0 {
                HEATH
            } else if rain + 0.1 * patch > 0.12 {
                MOSS
            } else {
                GRASS
            };
            (grass, DIRT, 4)
        };
        Self { top, soil, depth, layered }
    }
}

/// The first empty cell above ground of a height. Sea stays sea however tall the cells are, so
/// coasts do not move from level to level.
#[inline(always)]
pub(super) fn ground_cell(height: f32, cell_height: i32) -> i32 {
    // Adding a large number lets the cast, which rounds towards zero, round down.
    let nearest = (height / cell_height as f32 + 4096.5) as i32 - 4096;
    if height < -0.5 { nearest.min(-1) } else { nearest }
}

/// The rock at a height in the desert. Beds are level and from 2 to 8 voxels thick.
pub(super) fn stratum(y: i32) -> u8 {
    let mut dice = Dice::new((y >> 3) as u64);
    let upper = (y & 7) as f32 >= dice.between(2.0, 8.0);
    let rocks = [RED_ROCK, OCHRE_ROCK, RED_ROCK, OCHRE_ROCK, PALE_ROCK];
    rocks[dice.fork(upper.into()).between(0.0, 5.0) as usize % rocks.len()]
}
