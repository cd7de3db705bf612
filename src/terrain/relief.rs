//! The shape of the land and its climate.

use fearless_simd::{Level as Isa, dispatch};
use glam::IVec2;

use super::lattice::{Field, Lattice, Lattices, blend};
use super::noise::{Dice, Fractal, ramp};

/// The noise that shapes a world.
pub(super) struct Relief {
    continents: Fractal,
    ranges: Fractal,
    ridges: Fractal,
    hills: Fractal,
    plateaus: Fractal,
    rivers: Fractal,
    warmth: Fractal,
    rain: Fractal,
    patches: Fractal,
}

/// The land at one cell.
#[derive(Clone, Copy)]
pub(super) struct Site {
    /// In voxels above the sea.
    pub height: f32,
    /// About −1 to 1, before height cools it.
    pub warmth: f32,
    /// About −1 to 1.
    pub rain: f32,
    /// Short-range noise, about −1 to 1, that frays the borders between one cover and the next.
    pub patch: f32,
}

impl Site {
    /// Desert from 0 upwards.
    #[inline(always)]
    pub fn aridity(self) -> f32 {
        aridity(self.warmth, self.rain)
    }
}

#[inline(always)]
fn aridity(warmth: f32, rain: f32) -> f32 {
    0.75 * warmth - 0.65 * rain - 0.24
}

/// The sites of a rectangle of cells.
pub(super) struct Land {
    pub cells: Lattice,
    pub height: Field,
    warmth: Field,
    rain: Field,
    patch: Field,
}

impl Land {
    #[inline(always)]
    pub fn site(&self, place: usize) -> Site {
        let Self { height, warmth, rain, patch, .. } = self;
        Site {
            height: height[place],
            warmth: warmth[place],
            rain: rain[place],
            patch: patch[place],
        }
    }

    /// The rise over the run at a cell that is not on the edge.
    #[inline(always)]
    pub fn slope(&self, place: usize) -> f32 {
        let across = |step: usize| self.height[place + step] - self.height[place - step];
        let (x, z) = (across(1), across(self.cells.count.x as usize));
        (x * x + z * z).sqrt() / (2 * self.cells.cell) as f32
    }
}

impl Relief {
    pub fn new(dice: Dice) -> Self {
        Self {
            continents: Fractal::new(dice.fork(1), 21_000.0, 7, 0.56),
            ranges: Fractal::new(dice.fork(2), 7_500.0, 2, 0.45),
            ridges: Fractal::new(dice.fork(3), 2_500.0, 7, 0.49),
            hills: Fractal::new(dice.fork(4), 520.0, 4, 0.42),
            plateaus: Fractal::new(dice.fork(5), 950.0, 5, 0.45),
            rivers: Fractal::new(dice.fork(6), 4_200.0, 5, 0.4),
            warmth: Fractal::new(dice.fork(7), 9_000.0, 3, 0.4),
            rain: Fractal::new(dice.fork(8), 3_600.0, 4, 0.55),
            patches: Fractal::new(dice.fork(9), 70.0, 4, 0.6),
        }
    }

    /// The site of one voxel column.
    pub fn site(&self, at: IVec2) -> Site {
        self.land(Lattice::of_cells(1, at, 1)).site(0)
    }

    pub fn land(&self, cells: Lattice) -> Land {
        dispatch!(Isa::new(), _ => self.shape(cells))
    }

    #[inline(always)]
    fn shape(&self, cells: Lattice) -> Land {
        let lattices = Lattices::around(cells);
        let sum = |fractal: &Fractal| fractal.sum(&lattices);
        let (continent, warmth, mut rain) =
            (sum(&self.continents), sum(&self.warmth), sum(&self.rain));
        let (hills, rivers, patch) = (sum(&self.hills), sum(&self.rivers), sum(&self.patches));

        let mut ranges = sum(&self.ranges);
        for (range, &continent) in ranges.values.iter_mut().zip(&continent.values) {
            *range = ramp(-0.12, 0.5, *range) * ramp(-0.2, 0.16, continent);
        }
        let any_range = ranges.values.iter().any(|&range| range > 0.0);
        let ridges =
            if any_range { self.ridges.ridges(&lattices) } else { Field::zeros(lattices.fine) };

        let (mut base, mut cliffs) = (Field::zeros(lattices.fine), Field::zeros(lattices.fine));
        // Slices of one length need no check in the loop, which then takes vectors.
        let count = lattices.fine.len();
        let [continent, warmths, ranges, ridges, hills, rivers, patches] =
            [&continent, &warmth, &ranges, &ridges, &hills, &rivers, &patch]
                .map(|field| &field.values);
        let (continent, warmths, ranges, ridges) =
            (&continent[..count], &warmths[..count], &ranges[..count], &ridges[..count]);
        let (hills, rivers, patches) = (&hills[..count], &rivers[..count], &patches[..count]);
        let (bases, walls, rains) =
            (&mut base.values[..count], &mut cliffs.values[..count], &mut rain.values[..count]);
        for at in 0..count {
            let inland = continent[at] + 0.16;
            let dry = ramp(-0.06, 0.1, aridity(warmths[at], rains[at]));
            let shelf = 46.0 * ramp(0.0, 0.5, inland) - 95.0 * ramp(0.0, -0.5, inland);
            let rolling = blend(9.0, 40.0, ramp(-0.3, 0.5, rains[at])) * ramp(-0.1, 0.15, inland);
            let mountain = 880.0 * ranges[at] * ridges[at];
            let rough = (1.1 + 3.5 * ramp(40.0, 360.0, mountain)) * patches[at];
            let height =
                shelf + 45.0 * inland + (rolling + 4.0) * (hills[at] + 0.2) + mountain + rough;

            // Rivers follow the zeros of their noise, at sea level. Higher land gets a wider
            // valley, and in the mountains the valley's floor rises and runs dry.
            let bank = rivers[at].abs();
            let floor = 7.0 * ramp(0.002, 0.016, bank) - 5.5 + 0.8 * patches[at];
            let sides = ramp(0.006, 0.07 + 0.0006 * height.max(0.0), bank);
            let uncut = blend(sides, 1.0, ramp(120.0, 420.0, mountain));
            bases[at] = blend(floor.min(height), height, uncut).clamp(-190.0, 1200.0);
            walls[at] = blend(13.0 * ramp(-0.1, 0.3, warmths[at] + rains[at]), 34.0, dry)
                * ramp(-0.04, 0.06, inland)
                * ramp(0.012, 0.035, bank)
                * ramp(220.0, 40.0, mountain);
            rains[at] += 0.25 * ramp(0.05, 0.0, bank);
        }

        // Cliffs are cut cell by cell, after interpolation, which would blunt them.
        let (mut height, cliffs) = (base.refine(cells), cliffs.refine(cells));
        let (plateaus, patch) = (sum(&self.plateaus).refine(cells), patch.refine(cells));
        for ((height, cliff), (plateau, patch)) in height
            .values
            .iter_mut()
            .zip(&cliffs.values)
            .zip(plateaus.values.iter().zip(&patch.values))
        {
            *height += cliff * terraces(plateau + 0.012 * patch);
        }
        Land { cells, height, warmth: warmth.refine(cells), rain: rain.refine(cells), patch }
    }
}

/// Three steps, each a slope of scree under a wall.
#[inline(always)]
fn terraces(level: f32) -> f32 {
    let step =
        |at: f32| 0.3 * ramp(at - 0.09, at + 0.02, level) + 0.7 * ramp(at, at + 0.018, level);
    step(0.14) + step(0.34) + step(0.52)
}
