//! A box of cells at one level: the unit in which edits are made, undone and downsampled.

use std::ops::Range;

use glam::IVec3;

use crate::voxel::AIR;

/// The bit of a stored cell that says an edit set it. Terrain's materials are all below it.
pub(super) const TOUCHED: u8 = 0x80;

/// A ball of one material. Digging paints air.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stroke {
    /// The voxel in the middle.
    pub centre: IVec3,
    /// Voxels this near to it are painted, so 0 paints one.
    pub radius: u8,
    /// One of terrain's materials, or air.
    pub material: u8,
}

impl Stroke {
    /// How far above or below the sea a stroke may be. The coarsest chunks end a little beyond.
    pub const HEIGHT_LIMIT: i32 = 15_000;
    /// How far from the camera its centre may be.
    pub const REACH: f64 = 160.0;
    /// The largest radius.
    pub const LARGEST: u8 = 64;

    pub(super) fn region(self) -> Region {
        let radius = i32::from(self.radius);
        Region { low: self.centre - radius, high: self.centre + radius + 1 }
    }
}

/// The cells from `low` up to but not including `high`.
#[derive(Clone, Copy)]
pub(super) struct Region {
    pub low: IVec3,
    pub high: IVec3,
}

impl Region {
    pub fn overlap(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    /// The smallest region of whole coarser cells, `ratio` in size, that holds this one.
    pub fn widened(self, ratio: IVec3) -> Self {
        Self {
            low: self.low.div_euclid(ratio) * ratio,
            high: (self.high + ratio - 1).div_euclid(ratio) * ratio,
        }
    }

    pub fn volume(self) -> usize {
        (self.high - self.low).element_product() as usize
    }

    /// Each row along x, by its first cell, from the bottom up.
    pub fn rows(self) -> impl Iterator<Item = IVec3> {
        let Self { low, high } = self;
        (low.y..high.y).flat_map(move |y| (low.z..high.z).map(move |z| IVec3::new(low.x, y, z)))
    }

    /// Every cell, with x running fastest, then z, then y.
    pub fn cells(self) -> impl Iterator<Item = IVec3> {
        self.rows().flat_map(move |row| (row.x..self.high.x).map(move |x| row.with_x(x)))
    }

    /// The place of a cell in that order.
    pub fn place(self, cell: IVec3) -> usize {
        let (at, size) = (cell - self.low, self.high - self.low);
        (at.x + size.x * (at.z + size.z * at.y)) as usize
    }

    /// The places of each row of a region inside this one.
    pub fn places_of(self, inner: Self) -> impl Iterator<Item = Range<usize>> {
        let width = (inner.high.x - inner.low.x) as usize;
        inner.rows().map(move |row| self.place(row)..self.place(row) + width)
    }
}

#[derive(Clone)]
pub(super) struct Cuboid {
    pub region: Region,
    /// Materials, with [`TOUCHED`] on those that an edit set.
    pub cells: Vec<u8>,
}

impl Cuboid {
    /// Says whether any material changed. Voxels that had the material already are marked too:
    /// the air over a crater must clear the coarser cells that stand for trees.
    pub fn paint(&mut self, stroke: Stroke) -> bool {
        let mut changed = false;
        for row in stroke.region().rows() {
            let middle = row.with_x(stroke.centre.x);
            let room = i32::from(stroke.radius).pow(2) - middle.distance_squared(stroke.centre);
            let Some(half) = room.checked_isqrt().map(|half| half as usize) else { continue };
            for cell in &mut self.cells[self.region.place(middle) - half..][..2 * half + 1] {
                changed |= *cell & !TOUCHED != stroke.material;
                *cell = stroke.material | TOUCHED;
            }
        }
        changed
    }

    /// The same box at the next level. Its region must be whole cells of that level.
    ///
    /// A cell is touched if a third of its children are, so a wall lasts and a lone voxel does
    /// not grow. It is then air if most of those are, and otherwise like the highest.
    pub fn downsample(&self, ratio: IVec3) -> Self {
        let Region { low, high } = self.region;
        let region = Region { low: low / ratio, high: high / ratio };
        let steps: Vec<usize> =
            Region { low, high: low + ratio }.cells().map(|cell| self.region.place(cell)).collect();
        let cell = |cell: IVec3| {
            let first = self.region.place(cell * ratio);
            let (mut touched, mut filled, mut highest) = (0, 0, AIR);
            for child in steps.iter().map(|step| self.cells[first + step]) {
                touched += usize::from(child >= TOUCHED);
                filled += usize::from(child > TOUCHED);
                highest = if child > TOUCHED { child } else { highest };
            }
            match touched {
                _ if 3 * touched < steps.len() => AIR,
                _ if 2 * filled < touched => AIR | TOUCHED,
                _ => highest,
            }
        };
        Self { region, cells: region.cells().map(cell).collect() }
    }
}
