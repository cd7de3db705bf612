//! Computes the light texels for one part of one brick, from the chunks and heightmaps around it.

use bitvox_core::Aabb;
use bitvox_mesh::lighting::{Falloff, LightSolver, LitRow, Round, SkyHeightmap};
use bitvox_mesh::{Layout, PADDED};
use fearless_simd::{Level as Isa, dispatch};
use glam::IVec3;
use serde::{Deserialize, Serialize};

use super::coverage::SIDE;
use super::obstacles::Obstacles;

/// The distance in voxels beyond which a light has no effect.
pub(super) const REACH: i32 = Round::MARGIN as i32;
/// The voxels in a row: a brick's 64 including its padding, plus [`REACH`] on each side.
const WIDTH: usize = PADDED + 2 * Round::MARGIN;

/// Spreads sky light, and red, green and blue lamp light, in round pools.
pub(super) type BrickSolver = LightSolver<Round, WIDTH, 3>;

/// The light values for a box of voxels, ready to upload to a 3D texture.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LightTexels {
    /// The whole brick has no lamp light, and has this level of sky light in every voxel that is
    /// not solid.
    Uniform(u8),
    /// Red, green, blue and sky light for each voxel, with x running fastest, then y, then z. The
    /// sky value also tells what the voxel is: 0 in a solid, an even number in a bulky block such
    /// as a slab, and an odd number elsewhere.
    PerVoxel(#[serde(with = "bitvox_mesh::raw")] Vec<[u8; 4]>),
}

/// The 2×2×2 chunks and 2×2 heightmaps around a brick's centre. In both arrays x runs fastest, then
/// z.
pub(super) struct Neighbours<'a> {
    /// The position of the first chunk's minimum corner, in voxels.
    pub corner: IVec3,
    pub chunks: [&'a Obstacles; 8],
    pub heightmaps: [&'a SkyHeightmap; 4],
}

impl Neighbours<'_> {
    /// Computes the light in `part`, a box of voxels that must lie within one brick and its
    /// padding.
    pub fn light(&self, part: Aabb, solver: &mut BrickSolver) -> LightTexels {
        let size = part.size().as_usizevec3().to_array();
        solver.begin(size);
        let first = |n: i32| self.corner + IVec3::new(n & 1, n >> 2, n >> 1 & 1) * SIDE;
        for (chunk, n) in self.chunks.into_iter().zip(0..) {
            solver.add_obstacles(chunk, (first(n) - part.low).into());
        }
        for (heightmap, n) in self.heightmaps.into_iter().zip(0..) {
            solver.add_sky(heightmap, (first(n).with_y(0) - part.low).into());
        }
        solver.solve();
        dispatch!(Isa::new(), _ => texels(solver, size))
    }
}

/// Packs the light of a solved box of `size` voxels. It is inlined so that it is compiled for each
/// SIMD instruction set.
#[inline(always)]
fn texels(solver: &BrickSolver, size: [usize; 3]) -> LightTexels {
    let inner = Round::MARGIN..Round::MARGIN + size[0];
    let rows = || (0..size[2]).flat_map(|z| (0..size[1]).map(move |y| solver.row(y, z)));
    if !solver.has_lamps() && size == [PADDED; 3] {
        if rows().all(|row| row.sky[inner.clone()] == [0; PADDED]) {
            return LightTexels::Uniform(1);
        } else if rows().all(|row| row.sky[inner.clone()] == row.passable[inner.clone()]) {
            return LightTexels::Uniform(255);
        }
    }
    let mut texels = Vec::with_capacity(size[0] * size[1] * size[2]);
    for LitRow { passable, sky, lamps: [red, green, blue] } in rows() {
        let mut full_row = [0; WIDTH];
        for x in 0..WIDTH {
            full_row[x] =
                u32::from_ne_bytes([red[x], green[x], blue[x], (sky[x] | 1) & passable[x]]);
        }
        texels.extend_from_slice(bytemuck::cast_slice(&full_row[inner.clone()]));
    }
    let layout = Layout { size, strides: [1, size[0], size[0] * size[1]] };
    for block in solver.bulky_blocks() {
        let [red, green, blue] = block.lamps;
        // An even, non-zero sky value marks a bulky block.
        texels[layout.index(block.voxel)] = [red, green, blue, block.sky.max(2) & !1];
    }
    LightTexels::PerVoxel(texels)
}
