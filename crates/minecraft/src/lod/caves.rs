//! Fills in caves at LOD level 1. Most faces of a world are in caves, where they cannot be seen
//! from afar.
//!
//! Daylight falls straight down from the sky and rises from the void, and then spreads sideways for
//! a few cells. Cells that it does not reach become rock, except solid cells near a lit one. The
//! work is done on bitmasks: each layer of a tower (a stack of 8×8 cells) is one `u64`, with a byte
//! for each row along x.

use std::ops::Range;

use bitvox_mesh::AIR;
use fearless_simd::prelude::*;
use fearless_simd::{Level as SimdLevel, dispatch, mask8x64, u8x64};

use super::level::LodLevel;
use crate::anvil::region::REGION_CHUNKS;
use crate::pack::FarMaterials;

/// How many cells daylight spreads sideways, to keep the space under trees, bridges and roofs open.
const SPREAD: usize = 20;
/// The mask of the cells in a tower's layer that have the lowest x.
const WEST: u64 = 0x0101_0101_0101_0101;
const EAST: u64 = WEST << 7;

/// Dilates a tower's mask by one cell in x and z. The array has the indices in `masks` of the towers
/// beside it.
#[inline(always)]
fn dilated(masks: &[u64], tower: usize, [west, east, north, south]: [usize; 4]) -> u64 {
    let own = masks[tower];
    let [west, east, north, south] = [masks[west], masks[east], masks[north], masks[south]];
    let along_x = own << 1 & !WEST | own >> 1 & !EAST | west >> 7 & WEST | east << 7 & EAST;
    own | along_x | own << 8 | own >> 8 | north >> 56 | south << 56
}

/// Replaces each unlit cell with the commonest solid material of its layer, unless the cell is
/// solid and near a lit one. That removes the faces of caves, and makes the level compress well.
pub(crate) fn fill_caves(lod: &mut LodLevel, far: &FarMaterials) {
    let [bottom, top] = lod.heights();
    let height = (top - bottom) as usize;
    let count = lod.towers.len();
    let Range { start, end } = far.transparent_materials();
    let lets_light_through = |cell: u8| cell == AIR || (start..end).contains(&cell);
    // Each layer of `open` has two extra masks after those of the towers: a fully lit mask for any
    // absent tower, and a fully dark mask for anything beyond the region.
    let (absent, beyond) = (count, count + 1);
    let positions = Vec::from_iter(lod.towers.keys().copied());
    let find = |at: [i32; 2]| {
        if at.iter().all(|at| (0..REGION_CHUNKS).contains(at)) {
            positions.binary_search(&at).unwrap_or(absent)
        } else {
            beyond
        }
    };
    let beside = Vec::from_iter(
        positions.iter().map(|&[x, z]| [[x - 1, z], [x + 1, z], [x, z - 1], [x, z + 1]].map(find)),
    );

    // For each layer and tower: the cells that let light through, and the cells that light reaches.
    let mut clear = vec![vec![u64::MAX; count]; height];
    let mut open = vec![[vec![0; count], vec![u64::MAX, 0]].concat(); height];
    // For each layer: how often each material occurs in a sample of its cells.
    let mut counts = vec![[0u32; 256]; height];
    dispatch!(SimdLevel::new(), simd => for (index, tower) in lod.towers.values().enumerate() {
        for (y, layer) in ((tower.bottom - bottom) as usize..).zip(&tower.layers) {
            let cells = u8x64::load_array_ref(simd, layer);
            clear[y][index] = (cells.simd_eq(AIR) | (cells - start).simd_lt(end - start)).to_bitmask();
            for &cell in layer.iter().step_by(7) {
                counts[y][usize::from(cell)] += 1;
            }
        }
    });
    // Light falls from the sky, and then rises from the void below.
    for is_rising in [false, true] {
        let mut rays = vec![u64::MAX; count];
        for y in (0..height).map(|y| if is_rising { y } else { height - 1 - y }) {
            for ((ray, clear), open) in rays.iter_mut().zip(&clear[y]).zip(&mut open[y]) {
                *ray &= clear;
                *open |= *ray;
            }
        }
    }
    for (open, clear) in open.iter_mut().zip(&clear) {
        spread(open, clear, &beside);
    }

    let rocks = Vec::from_iter(counts.iter().map(|counts| {
        let solids = (0..256).filter(|&cell| !lets_light_through(cell as u8) && counts[cell] > 0);
        solids.max_by_key(|&cell| counts[cell]).map(|cell| cell as u8)
    }));
    dispatch!(SimdLevel::new(), simd => for (index, tower) in lod.towers.values_mut().enumerate() {
        for (y, layer) in ((tower.bottom - bottom) as usize..).zip(&mut tower.layers) {
            let Some(rock) = rocks[y] else { continue };
            // The void under the lowest layer counts as lit. The solid cells of the lowest layer
            // therefore keep their materials, but its caves are still filled.
            let lit = |y: usize| open.get(y).map_or(u64::MAX, |open| open[index]);
            let above_and_below = lit(y.wrapping_sub(1)) | lit(y + 1) | lit(y + 2);
            let shows = dilated(&open[y], index, beside[index]) | above_and_below;
            let keeps = mask8x64::from_bitmask(simd, shows & !clear[y][index] | open[y][index]);
            *layer = keeps.select(u8x64::load_array_ref(simd, layer), u8x64::splat(simd, rock)).into();
        }
    });
}

/// Flood-fills daylight sideways through one layer, for [`SPREAD`] steps. For each tower, `open` has
/// the lit cells and `clear` the cells that let light through.
fn spread(open: &mut [u64], clear: &[u64], beside: &[[usize; 4]]) {
    let mut dark = Vec::from_iter((0..clear.len()).map(|tower| (tower, 0)));
    for _ in 0..SPREAD {
        dark.retain(|&(tower, _)| open[tower] != clear[tower]);
        for (tower, lit) in &mut dark {
            *lit = dilated(open, *tower, beside[*tower]) & clear[*tower];
        }
        if dark.iter().all(|&(tower, lit)| open[tower] == lit) {
            return;
        }
        for &(tower, lit) in &dark {
            open[tower] = lit;
        }
    }
}
