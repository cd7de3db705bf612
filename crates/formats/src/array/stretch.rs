//! Shows cells that are not cubes. The renderer draws only cubes, so each cell becomes a box of them.

use bitvox_core::Aabb;
use glam::{DVec3, IVec3};

/// The most voxels along the shortest side of a cell.
const MAX_SUBDIVISION: u32 = 8;
/// Cells are subdivided only while the whole array stays within this many voxels.
const MAX_SUBDIVIDED_VOXELS: f64 = (1 << 27) as f64;
/// A side counts as a whole number of voxels if it is this near to one.
const TOLERANCE: f64 = 1e-3;

/// How many voxels a cell covers along x, y and z. Where that is not a whole number, each border between
/// cells is rounded to the nearest voxel, so the error never adds up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stretch(DVec3);

impl Stretch {
    /// Each cell is one voxel.
    pub const NONE: Self = Self(DVec3::ONE);

    /// The coarsest stretch that gives cells of this `spacing` exact proportions, or else the finest that
    /// is cheap for `cell_count` cells.
    pub(super) fn new(spacing: [f32; 3], cell_count: usize) -> Self {
        let spacing = DVec3::from(spacing.map(f64::from));
        let coarsest = spacing / spacing.min_element();
        let mut sides = coarsest;
        for subdivision in 1..=MAX_SUBDIVISION {
            let finer = coarsest * f64::from(subdivision);
            if subdivision > 1
                && finer.element_product() * cell_count as f64 > MAX_SUBDIVIDED_VOXELS
            {
                break;
            }
            if finer.abs_diff_eq(finer.round(), TOLERANCE) {
                return Self(finer.round());
            }
            sides = finer;
        }
        Self(sides)
    }

    /// The mean number of voxels in a cell.
    pub(super) fn voxels_per_cell(self) -> f64 {
        self.0.element_product()
    }

    /// The voxels that a box of cells covers.
    pub fn voxels_of(self, cells: Aabb) -> Aabb {
        let border = |cell: IVec3| (cell.as_dvec3() * self.0 - 0.5).ceil().as_ivec3();
        Aabb { low: border(cells.low), high: border(cells.high) }
    }

    /// The cell that a voxel is in.
    pub(super) fn cell_of(self, voxel: IVec3) -> IVec3 {
        ((voxel.as_dvec3() + 0.5) / self.0).floor().as_ivec3()
    }

    /// The cells that a box of voxels touches.
    pub fn cells_of(self, voxels: Aabb) -> Aabb {
        Aabb { low: self.cell_of(voxels.low), high: self.cell_of(voxels.high - 1) + 1 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn simple_ratios_are_exact_and_any_other_has_its_borders_within_half_a_voxel() {
        assert_eq!(Stretch::new([0.3; 3], 1), Stretch::NONE);
        assert_eq!(Stretch::new([4.0, 40.0, 4.0], 1), Stretch(DVec3::new(1.0, 10.0, 1.0)));
        assert_eq!(Stretch::new([0.4, 1.0, 0.6], 1), Stretch(DVec3::new(2.0, 5.0, 3.0)));
        let stretch = Stretch::new([0.7, 2.5, 0.81], 1 << 25);
        for cell in (0..500).map(IVec3::splat) {
            let cells = Aabb::from_corners(cell, cell);
            let voxels = stretch.voxels_of(cells);
            assert!(voxels.low.as_dvec3().abs_diff_eq(cell.as_dvec3() * stretch.0, 0.5));
            assert_eq!(stretch.cells_of(voxels), cells);
        }
    }
}
