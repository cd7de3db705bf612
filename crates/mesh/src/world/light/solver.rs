//! Computes the light in a box of voxels, from the obstacles and sky heights in and around it.

use std::marker::PhantomData;
use std::ops::Range;

use fearless_simd::{Level as Isa, dispatch};

use super::bulky::{BulkyLight, Channel};
use super::heightmap::SkyHeightmap;
use super::obstacles::Obstacles;
use super::propagation::{Falloff, Stepped, is_same, spread};
use crate::{BlockTable, Face};

/// The distance from the box, in voxels, beyond which a lamp has no effect.
const LAMP_REACH: usize = 15;

/// Byte `n` of entry `m` is 255 if bit `n` of `m` is set.
const BYTE_MASKS: [[u8; 8]; 256] = {
    let mut masks = [[0; 8]; 256];
    let mut index = 0;
    while index < 256 * 8 {
        masks[index / 8][index % 8] = 255 * ((index / 8) >> (index % 8) & 1) as u8;
        index += 1;
    }
    masks
};

/// The light along one row of the region. The box itself starts at the index `Falloff::MARGIN`.
pub struct LitRow<'a, const WIDTH: usize, const LAMPS: usize> {
    /// 255 where light can enter the voxel, and 0 where it cannot.
    pub passable: &'a [u8; WIDTH],
    /// The levels of sky light.
    pub sky: &'a [u8; WIDTH],
    /// The levels in each channel of lamp light.
    pub lamps: [&'a [u8; WIDTH]; LAMPS],
}

/// The light of a bulky block, such as a slab.
pub struct LitBlock<const LAMPS: usize> {
    /// The block's position in the box.
    pub voxel: [usize; 3],
    /// A bit for each of its sides that blocks light.
    pub closed_sides: u8,
    /// Its level of sky light.
    pub sky: u8,
    /// Its level in each channel of lamp light.
    pub lamps: [u8; LAMPS],
}

/// Lights one box after another, reusing its buffers: call [`begin`](Self::begin), add everything
/// in the region, call [`solve`](Self::solve) and read the result.
///
/// The *region* is the box with `F::MARGIN` voxels on each side. It is at most `WIDTH` voxels wide,
/// which is a multiple of 8 and under 128. Lamps have `LAMPS` channels.
#[derive(Default)]
pub struct LightSolver<F, const WIDTH: usize, const LAMPS: usize> {
    /// The size of the region. The row at `(y, z)` has the index `z + size[2] * y`.
    size: [usize; 3],
    /// For each row, a bit for each voxel that stops light.
    solid: Vec<u128>,
    /// For each z and x, the lowest y that is open to the sky.
    sky_heights: Vec<[u8; WIDTH]>,
    lamps: Vec<([usize; 3], [u8; LAMPS])>,
    /// The bulky blocks in the box, with their closed sides.
    bulky: Vec<([usize; 3], u8)>,
    /// For each voxel, 255 if light can enter it and 0 if not.
    passable: Vec<[u8; WIDTH]>,
    sky_light: Vec<[u8; WIDTH]>,
    /// The rows of the first channel, then those of the second, and so on. Empty without lamps.
    lamp_light: Vec<[u8; WIDTH]>,
    /// For each row, whether it may still gain light from its neighbours.
    unsettled: Vec<bool>,
    falloff: PhantomData<F>,
}

impl<F: Falloff, const WIDTH: usize, const LAMPS: usize> LightSolver<F, WIDTH, LAMPS> {
    /// Starts a box of `size` voxels, in a region that is empty and hidden from the sky.
    pub fn begin(&mut self, size: [usize; 3]) {
        self.size = size.map(|side| side + 2 * F::MARGIN);
        let [width, height, depth] = self.size;
        assert!(width <= WIDTH && height <= 255, "a box of size {size:?} is too large to light");
        self.solid.clear();
        self.solid.resize(height * depth, 0);
        self.sky_heights.clear();
        self.sky_heights.resize(depth, [u8::MAX; WIDTH]);
        self.lamps.clear();
        self.bulky.clear();
    }

    /// Adds the part of `obstacles` that is in the region. `origin` is the position of their lowest
    /// voxel, relative to that of the box.
    pub fn add_obstacles(&mut self, obstacles: &Obstacles<LAMPS>, origin: [i32; 3]) {
        let origin = origin.map(|at| at + F::MARGIN as i32);
        let [along_x, along_y, along_z] =
            [0, 1, 2].map(|axis| overlap(origin[axis], obstacles.size[axis], self.size[axis]));
        if along_x.is_empty() || along_z.is_empty() {
            return;
        }
        let to_region = |axis: usize, at: usize| (origin[axis] + at as i32) as usize;
        let left = to_region(0, along_x.start);
        for y in along_y {
            let from = &obstacles.rows[y * obstacles.size[2]..][along_z.clone()];
            let first = to_region(2, along_z.start) + self.size[2] * to_region(1, y);
            for (solid, &[row, ..]) in self.solid[first..].iter_mut().zip(from) {
                *solid |= u128::from(row >> along_x.start) << left;
            }
        }

        let size = self.size;
        let place = |voxel: [u8; 3], inset: usize| {
            let at = [0, 1, 2].map(|axis| to_region(axis, voxel[axis].into()));
            (0..3).all(|axis| (inset..size[axis] - inset).contains(&at[axis])).then_some(at)
        };
        let lamps = obstacles.lamps.iter();
        self.lamps.extend(
            lamps.filter_map(|&(at, levels)| Some((place(at, F::MARGIN - LAMP_REACH)?, levels))),
        );
        let bulky = obstacles.bulky.iter();
        self.bulky.extend(bulky.filter_map(|&(at, sides, _)| Some((place(at, F::MARGIN)?, sides))));
    }

    /// Adds the part of `heightmap` that is in the region. `origin` is the position of its first
    /// column at the height 0, relative to the lowest voxel of the box.
    pub fn add_sky(&mut self, heightmap: &SkyHeightmap, origin: [i32; 3]) {
        let [left, bottom, front] = origin.map(|at| at + F::MARGIN as i32);
        let along_x = overlap(left, heightmap.width, self.size[0]);
        if along_x.is_empty() {
            return;
        }
        for z in overlap(front, heightmap.heights.len() / heightmap.width, self.size[2]) {
            let from = &heightmap.heights[z * heightmap.width..][along_x.clone()];
            let to = &mut self.sky_heights[(front + z as i32) as usize][left.max(0) as usize..];
            for (to, &height) in to.iter_mut().zip(from) {
                *to = (height + bottom).clamp(0, 255) as u8;
            }
        }
    }

    /// Whether any lamp is near enough to matter.
    pub fn has_lamps(&self) -> bool {
        !self.lamps.is_empty()
    }

    /// The level of sky light in every voxel of the box, if it is plain without solving that they
    /// all have the same.
    pub(super) fn uniform_sky(&self) -> Option<u8> {
        let [along_x, _, along_z] = self.inner();
        let highest = |row: &[u8; WIDTH]| row[along_x.clone()].iter().fold(0, |a, &b| a.max(b));
        if self.sky_heights[along_z].iter().all(|row| usize::from(highest(row)) <= F::MARGIN) {
            return Some(u8::MAX);
        }
        let lowest = self.sky_heights.as_flattened().iter().fold(u8::MAX, |a, &b| a.min(b));
        let columns = ((1 << along_x.len()) - 1) << F::MARGIN;
        let is_solid = || {
            self.bulky.is_empty()
                && self.inner_rows(0).all(|row| self.solid[row] & columns == columns)
        };
        (usize::from(lowest) >= self.size[1] || is_solid()).then_some(0)
    }

    /// Spreads the light of the sky and of the lamps. Bulky blocks pass none on.
    pub fn solve(&mut self) {
        self.spread_channels(false);
    }

    /// With `needs_margin`, sky light spreads around the box even if none of the box is in shade.
    fn spread_channels(&mut self, needs_margin: bool) {
        dispatch!(Isa::new(), _ => {
            let has_sky = self.fill_passable_and_sky();
            // Light has to spread only if something is in shade, in the box or next to it.
            if has_sky && (needs_margin || self.inner_rows(1).any(|row| self.unsettled[row])) {
                let Self { sky_light, passable, unsettled, size, .. } = self;
                spread::<F, WIDTH>(sky_light, passable, size[2], unsettled);
            }
            self.spread_lamps();
        });
    }

    /// The light along the row at `(y, z)` in the box.
    #[inline(always)]
    pub fn row(&self, y: usize, z: usize) -> LitRow<'_, WIDTH, LAMPS> {
        self.row_at(z + F::MARGIN + self.size[2] * (y + F::MARGIN))
    }

    /// The light of the bulky blocks in the box, after [`solve`](Self::solve). Each takes the light
    /// of its brightest neighbour, counting only its sides that do not block light.
    pub fn bulky_blocks(&self) -> impl Iterator<Item = LitBlock<LAMPS>> {
        self.bulky.iter().map(|&(at, closed_sides)| {
            let voxel = at.map(|at| at - F::MARGIN);
            let mut block = LitBlock { voxel, closed_sides, sky: 0, lamps: [0; LAMPS] };
            for side in Face::ALL.into_iter().filter(|&side| closed_sides >> side as u8 & 1 == 0) {
                let [x, y, z] = [0, 1, 2]
                    .map(|axis| at[axis].wrapping_add_signed(side.normal()[axis] as isize));
                let row = self.row_at(z + self.size[2] * y);
                block.sky = block.sky.max(row.sky[x]);
                for (level, channel) in block.lamps.iter_mut().zip(row.lamps) {
                    *level = channel[x].max(*level);
                }
            }
            block
        })
    }

    #[inline(always)]
    fn row_at(&self, row: usize) -> LitRow<'_, WIDTH, LAMPS> {
        let mut lamps = [const { &[0; WIDTH] }; LAMPS];
        if self.has_lamps() {
            for (channel, levels) in lamps.iter_mut().enumerate() {
                *levels = &self.lamp_light[row + channel * self.solid.len()];
            }
        }
        LitRow { passable: &self.passable[row], sky: &self.sky_light[row], lamps }
    }

    /// The box's coordinates in the region, along each axis.
    fn inner(&self) -> [Range<usize>; 3] {
        self.size.map(|side| F::MARGIN..side - F::MARGIN)
    }

    /// The indices of the rows that pass within `extra` voxels of the box.
    fn inner_rows(&self, extra: usize) -> impl Iterator<Item = usize> {
        let [_, along_y, along_z] = self.inner().map(|span| span.start - extra..span.end + extra);
        along_y.flat_map(move |y| along_z.clone().map(move |z| z + self.size[2] * y))
    }

    /// Fills `passable`, and gives full sky light to every voxel under the open sky. Returns
    /// whether there is any such voxel.
    #[inline(always)]
    fn fill_passable_and_sky(&mut self) -> bool {
        let [width, height, depth] = self.size;
        self.passable.resize(height * depth, [0; WIDTH]);
        self.sky_light.resize(height * depth, [0; WIDTH]);
        self.unsettled.resize(height * depth, false);
        let columns = (1 << width) - 1;
        let mut any_light = [0; WIDTH];
        for y in 0..height {
            for (row, sky_heights) in (y * depth..).zip(&self.sky_heights) {
                let bits = (!self.solid[row] & columns).to_le_bytes();
                let mut open = [0; WIDTH];
                for (bytes, bits) in open.as_chunks_mut().0.iter_mut().zip(bits) {
                    *bytes = BYTE_MASKS[usize::from(bits)];
                }
                let mut light = [0; WIDTH];
                for x in 0..WIDTH {
                    light[x] = open[x] & u8::from(y as u8 >= sky_heights[x]).wrapping_neg();
                    any_light[x] |= light[x];
                }
                self.unsettled[row] = !is_same(&light, &open);
                self.passable[row] = open;
                self.sky_light[row] = light;
            }
        }
        !is_same(&any_light, &[0; WIDTH])
    }

    /// Spreads each channel of the lamps' light.
    #[inline(always)]
    fn spread_lamps(&mut self) {
        self.lamp_light.clear();
        if !self.has_lamps() {
            return;
        }
        let depth = self.size[2];
        self.lamp_light.resize(LAMPS * self.solid.len(), [0; WIDTH]);
        for (channel, light) in self.lamp_light.chunks_exact_mut(self.solid.len()).enumerate() {
            self.unsettled.fill(false);
            for &([x, y, z], levels) in &self.lamps {
                let row = z + depth * y;
                light[row][x] = levels[channel];
                for row in [row, row.wrapping_sub(1), row + 1, row.wrapping_sub(depth), row + depth]
                {
                    if let Some(unsettled) = self.unsettled.get_mut(row) {
                        *unsettled = true;
                    }
                }
            }
            spread::<F, WIDTH>(light, &self.passable, depth, &mut self.unsettled);
        }
    }
}

impl<const WIDTH: usize> LightSolver<Stepped, WIDTH, 1> {
    /// As [`solve`](Self::solve), but light also passes through the blocks of `bulky`.
    pub(super) fn solve_with(&mut self, bulky: &mut BulkyLight, table: &BlockTable) {
        self.spread_channels(!bulky.is_empty());
        for (light, is_sky) in [(&mut self.sky_light, true), (&mut self.lamp_light, false)] {
            if !light.is_empty() {
                bulky.spread(table, Channel { light, passable: &self.passable, is_sky });
            }
        }
    }
}

/// The indices among `count` cells, the first of which is at `start`, that lie in `0..limit`.
pub(super) fn overlap(start: i32, count: usize, limit: usize) -> Range<usize> {
    let clamp = |at: i32| at.clamp(0, count as i32) as usize;
    clamp(-start)..clamp(limit as i32 - start)
}
