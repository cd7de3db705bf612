//! Finds the sky heights of a column of chunks, and where they have changed.

use std::ops::Range;

use bitvox_core::{Aabb, ReadError, Source};
use bitvox_mesh::CHUNK;
use bitvox_mesh::lighting::SkyHeightmap;
use glam::{IVec2, IVec3};

use super::coverage::SIDE;
use super::obstacles::{ObstacleCache, read_obstacles};

/// Anything more than this many chunks above the lit volume casts no shade into it.
const MAX_CHUNKS_ABOVE: i32 = 40;

/// Computes the heightmap of a column of chunks. `layers` is the range of y indices of the lit
/// volume's chunks, and heights are clamped to it.
pub(super) fn compute_heightmap(
    source: &dyn Source,
    cache: &mut ObstacleCache,
    column: IVec2,
    layers: Range<i32>,
) -> Result<SkyHeightmap, ReadError> {
    let mut heightmap = SkyHeightmap::default();
    heightmap.reset([CHUNK; 2], layers.start * SIDE..layers.end * SIDE);
    let ceiling = source.ceiling(column * SIDE).div_euclid(SIDE).min(layers.end + MAX_CHUNKS_ABOVE);
    for y in (layers.end..=ceiling).chain(layers.clone().rev()) {
        if heightmap.is_covered() {
            break;
        }
        let index = IVec3::new(column.x, y, column.y);
        if y < layers.end {
            heightmap.cover(cache.get_or_read(source, index)?, y * SIDE);
        } else {
            heightmap.cover(&read_obstacles(source, index)?, y * SIDE);
        }
    }
    Ok(heightmap)
}

/// The bounding box of the voxels that are open to the sky in one of two heightmaps of `column` but
/// not in the other.
pub(super) fn changed_sky(old: &SkyHeightmap, new: &SkyHeightmap, column: IVec2) -> Option<Aabb> {
    let changed = old.heights.iter().zip(&new.heights).zip(0..).filter(|((a, b), _)| a != b);
    let shaft = |((&a, &b), offset): ((&i32, &i32), i32)| {
        let [x, z] = (column * SIDE + IVec2::new(offset % SIDE, offset / SIDE)).into();
        Aabb::from_corners(IVec3::new(x, a, z), IVec3::new(x, b, z))
    };
    changed.map(shaft).reduce(Aabb::union)
}
