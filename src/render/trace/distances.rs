//! The distance from each cell of a grid to the nearest one that is not empty, which is how far a ray may
//! skip.

use glam::UVec3;

/// The Chebyshev distance of each cell, which is 0 unless it is empty. Cells are in the order x, z, y.
/// Everything outside the grid counts as empty.
pub(super) fn chebyshev_distances(size: UVec3, is_empty: impl Iterator<Item = bool>) -> Vec<u8> {
    // No ray can go farther than across the grid.
    let far = size.max_element().min(u8::MAX.into()) as u8;
    let mut distances = Vec::from_iter(is_empty.map(|is_empty| if is_empty { far } else { 0 }));
    let [x, y, z] = size.to_array().map(|side| side as usize);
    // A cube is the product of three intervals, so the axes can be done one after another.
    for (length, stride) in [(x, 1), (z, x), (y, x * z)] {
        let before = distances.clone();
        for (block, before) in
            distances.chunks_mut(length * stride).zip(before.chunks(length * stride))
        {
            for gap in 1..length {
                let shift = gap * stride;
                let gap = gap.min(far.into()) as u8;
                for (distance, &other) in block.iter_mut().zip(&before[shift..]) {
                    *distance = (*distance).min(other.max(gap));
                }
                for (distance, &other) in block[shift..].iter_mut().zip(before) {
                    *distance = (*distance).min(other.max(gap));
                }
            }
        }
    }
    distances
}

#[cfg(test)]
mod tests {
    use bitvox_core::Aabb;
    use glam::IVec3;

    use super::*;

    #[test]
    fn distances_are_those_of_a_search_through_every_cell() {
        let grid = Aabb { low: IVec3::ZERO, high: IVec3::new(9, 5, 7) };
        let mut random = fastrand::Rng::with_seed(1);
        let filled = Vec::from_iter(grid.cells().filter(|_| random.u8(..50) == 0));
        let wanted = grid.cells().map(|cell| {
            filled.iter().map(|other| other.chebyshev_distance(cell) as u8).min().unwrap()
        });
        let is_empty = grid.cells().map(|cell| !filled.contains(&cell));
        assert_eq!(chebyshev_distances(grid.size(), is_empty), Vec::from_iter(wanted));
    }
}
