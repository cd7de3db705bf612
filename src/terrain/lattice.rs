//! Grids of samples that are aligned with the world, so that neighbouring chunks agree exactly.

use std::ops::Index;

use glam::{DVec2, IVec2};

use super::perlin;

#[inline(always)]
pub(super) fn blend(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}

/// A rectangle of points, one in the middle of every `2^sparseness`-th cell.
#[derive(Clone, Copy)]
pub(super) struct Lattice {
    /// The width of a cell in voxels.
    pub cell: i32,
    sparseness: u32,
    /// The first point, counted in points from the origin.
    pub first: IVec2,
    pub count: IVec2,
}

impl Lattice {
    /// A point in each of `count` by `count` cells.
    pub fn of_cells(cell: i32, first: IVec2, count: i32) -> Self {
        Self { cell, sparseness: 0, first, count: IVec2::splat(count) }
    }

    /// A lattice with `2^shift` times the spacing that surrounds this one.
    fn sparser(self, shift: u32) -> Self {
        let (first, last) = (self.first >> shift, ((self.first + self.count - 1) >> shift) + 1);
        Self { sparseness: self.sparseness + shift, first, count: last - first + 1, ..self }
    }

    /// The distance between points in voxels.
    pub fn spacing(self) -> f64 {
        f64::from(self.cell << self.sparseness)
    }

    /// The position of each point in voxels, with x running fastest.
    fn points(self) -> impl Iterator<Item = DVec2> {
        let (Self { first, count, .. }, spacing, middle) =
            (self, self.spacing(), 0.5 * f64::from(self.cell));
        (0..count.y).flat_map(move |z| {
            (0..count.x).map(move |x| (first + IVec2::new(x, z)).as_dvec2() * spacing + middle)
        })
    }

    pub fn len(self) -> usize {
        self.count.element_product() as usize
    }

    /// The place of a point in a [`Field`].
    #[inline]
    pub fn place(self, point: IVec2) -> usize {
        let local = point - self.first;
        (local.x + local.y * self.count.x) as usize
    }
}

/// The two lattices on which the noise of a column is sampled.
pub(super) struct Lattices {
    /// Every second cell.
    pub fine: Lattice,
    /// Every eighth cell.
    pub coarse: Lattice,
    /// The points of each, in that order.
    points: [[Vec<f64>; 2]; 2],
}

impl Lattices {
    pub fn around(cells: Lattice) -> Self {
        let fine = cells.sparser(1);
        let coarse = fine.sparser(2);
        Self {
            fine,
            coarse,
            points: [fine, coarse].map(|lattice| perlin::listed(lattice.points())),
        }
    }

    /// The points of the fine lattice, or of the coarse one.
    pub fn points(&self, is_coarse: bool) -> [&[f64]; 2] {
        self.points[usize::from(is_coarse)].each_ref().map(Vec::as_slice)
    }

    /// Whether the coarse lattice follows a wavelength closely enough to hide its creases.
    pub fn is_slow(&self, wavelength: f64) -> bool {
        wavelength >= 8.0 * self.coarse.spacing()
    }
}

/// A value at each point of a lattice, with x running fastest.
pub(super) struct Field {
    lattice: Lattice,
    pub values: Vec<f32>,
}

impl Field {
    pub fn zeros(lattice: Lattice) -> Self {
        Self { lattice, values: vec![0.0; lattice.len()] }
    }

    /// Interpolates onto a denser lattice that this one surrounds: along x, then along z.
    #[inline(always)]
    pub fn refine(&self, onto: Lattice) -> Self {
        let from = self.lattice;
        let shift = from.sparseness - onto.sparseness;
        let step = 1.0 / (1 << shift) as f32;
        let locate = |point: i32, first: i32| {
            (((point >> shift) - first) as usize, (point & ((1 << shift) - 1)) as f32 * step)
        };
        let width = onto.count.x as usize;
        let across: Vec<_> =
            (onto.first.x..).take(width).map(|x| locate(x, from.first.x)).collect();
        let mut widened = Vec::with_capacity(width * from.count.y as usize);
        for row in self.values.chunks_exact(from.count.x as usize) {
            widened.extend(across.iter().map(|&(x, share)| blend(row[x], row[x + 1], share)));
        }
        let mut values = Vec::with_capacity(onto.len());
        for z in onto.first.y..onto.first.y + onto.count.y {
            let (row, share) = locate(z, from.first.y);
            let (near, far) = widened[row * width..][..2 * width].split_at(width);
            values.extend(near.iter().zip(far).map(|(&near, &far)| blend(near, far, share)));
        }
        Self { lattice: onto, values }
    }
}

impl Index<usize> for Field {
    type Output = f32;

    #[inline]
    fn index(&self, place: usize) -> &f32 {
        &self.values[place]
    }
}
