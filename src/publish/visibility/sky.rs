//! The space that is open to the sky, with narrow pits closed over.
//!
//! In each column, take the lowest height from which the sky can be seen. Each pit in this height
//! map is filled up to the level at which its area is large enough. In image processing, that
//! operation is called an *area closing*. So a shaft is closed at its mouth, while a ravine, which
//! may be as narrow but is long, stays open.

use super::grid::{BlockSet, Grid, Neighbour};
use super::mask::Mask;
use super::occluders::PATCHES;
use crate::site::counting_sort;

/// A pit counts as open to the sky at and above the height at which it covers this many patches of
/// 2×2 columns. That is the area of 8×8 blocks.
const MIN_OPEN_PATCHES: u32 = 16;

/// The root of a patch's tree in a union-find forest. The search uses path halving.
fn find_root(parents: &mut [u32], mut patch: usize) -> usize {
    while parents[patch] as usize != patch {
        parents[patch] = parents[parents[patch] as usize];
        patch = parents[patch] as usize;
    }
    patch
}

/// Raises the pits of a height map, whose rows are `width` long, until each pit covers
/// `MIN_OPEN_PATCHES` patches or is filled completely.
///
/// Patches are visited from the lowest up, as if water were rising. Each patch merges with the
/// small pools beside it, and those pools are raised to its height. Patches whose height is
/// `i16::MAX` are skipped. The map's border must have the height `i16::MAX`.
fn close_pits(heights: &mut [i16], width: usize) {
    let patches = 0..heights.len() as u32;
    let patches = Vec::from_iter(patches.filter(|&patch| heights[patch as usize] != i16::MAX));
    let lowest = heights.iter().copied().min().unwrap_or(0);
    let rank = |&patch: &u32| usize::from(heights[patch as usize].abs_diff(lowest));
    let order = counting_sort(&patches, patches.iter().map(rank).max().unwrap_or(0) + 1, rank);
    let order = order.iter().map(|&patch| patch as usize);

    let mut parents = Vec::from_iter(0..heights.len() as u32);
    // The area of each root's pool, or 0 for a patch that is still dry.
    let mut areas = vec![0u32; heights.len()];
    for patch in order.clone() {
        areas[patch] = 1;
        for neighbour in [patch - 1, patch + 1, patch - width, patch + width] {
            if areas[neighbour] == 0 {
                continue;
            }
            let pool = find_root(&mut parents, neighbour);
            if pool == patch {
                continue;
            }
            if areas[pool] < MIN_OPEN_PATCHES {
                parents[pool] = patch as u32;
            }
            areas[patch] = (areas[patch] + areas[pool]).min(MIN_OPEN_PATCHES);
        }
    }
    for patch in order.rev() {
        heights[patch] = heights[parents[patch] as usize];
    }
}

/// The blocks of a grid that are under the open sky.
pub(super) fn open_sky(grid: &Grid) -> BlockSet {
    let width = grid.size.x as usize * PATCHES;
    let first_patch = |chunk: usize| {
        let chunks_in_a_row = grid.size.x as usize;
        PATCHES * (chunk % chunks_in_a_row + chunk / chunks_in_a_row * width)
    };
    let mut heights = vec![i16::MAX; grid.chunks.len() * PATCHES * PATCHES];
    for (chunk, neighbour) in grid.chunks.iter().enumerate() {
        let Neighbour::Present(occluders) = neighbour else { continue };
        for (z, row) in occluders.sky_floor.iter().enumerate() {
            heights[first_patch(chunk) + z * width..][..PATCHES].copy_from_slice(row);
        }
    }
    close_pits(&mut heights, width);

    let mut sky = grid.empty_set();
    // For each layer of a chunk, the columns whose open sky starts at that layer.
    let mut starts = vec![Mask::EMPTY; grid.height];
    for chunk in grid.present() {
        let mut lowest = starts.len();
        let mut highest = 0;
        for z in 0..PATCHES {
            for x in 0..PATCHES {
                let height = i32::from(heights[first_patch(chunk) + x + z * width]);
                let layer = (height - grid.bottom - 1).max(0) as usize;
                starts[layer].0[z / 2] |= 0x3_0003 << (2 * x + z % 2 * 32);
                highest = highest.max(layer);
                lowest = lowest.min(layer);
            }
        }
        let mut open = Mask::EMPTY;
        let places = grid.places(chunk);
        for (place, start) in places.clone().zip(&mut starts[..=highest]).skip(lowest) {
            open |= std::mem::take(start);
            sky.insert(chunk, place, open);
        }
        sky.fill_to_the_top(chunk, places.start + highest..places.end);
    }
    sky
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_pit_is_filled_to_where_it_widens_and_a_long_one_is_left() {
        const WIDTH: usize = 24;
        let map = |shaft: i16| {
            Vec::from_iter((0..WIDTH * WIDTH).map(|patch| match [patch % WIDTH, patch / WIDTH] {
                [0 | 23, _] | [_, 0 | 23] => i16::MAX,
                [4..7, 4..7] => shaft,
                [3..8, 3..8] => 40,
                [2..20, 15] => -30,
                _ => 60,
            }))
        };
        let mut heights = map(-50);
        close_pits(&mut heights, WIDTH);
        assert_eq!(heights, map(40));
    }
}
