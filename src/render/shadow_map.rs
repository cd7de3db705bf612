//! Where one shadow map is, and which parts of it are out of date.

use glam::{DVec3, Mat4, Vec3, Vec3A, Vec4};

use super::frustum::Bounds;

/// The place of a map in the world. It lies on whole texels, so the edges of shadows stay still
/// when it moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Aim {
    pub centre: DVec3,
    /// The unit vector towards the light.
    pub light: DVec3,
    /// Half its width.
    pub radius: f64,
    /// How far from its middle, towards the light, something can be and still cast a shadow.
    pub throw: f64,
    /// In texels.
    pub size: u32,
}

impl Aim {
    /// Whether a map that is here will do for one that should be there.
    pub fn stands_for(self, wanted: Self) -> bool {
        let offset = self.centre - wanted.centre;
        Self { centre: wanted.centre, ..self } == wanted
            && offset.reject_from(self.light).length() <= 0.2 * self.radius
            && offset.length() <= 0.2 * self.throw
    }

    /// The width of a texel in voxels.
    pub fn texel(self) -> f64 {
        2.0 * self.radius / f64::from(self.size)
    }

    /// From positions relative to `eye` to clip space, with depth 1 nearest the light.
    pub fn projection(self, eye: DVec3) -> Mat4 {
        let right = self.light.cross(DVec3::Z).try_normalize().unwrap_or(DVec3::X);
        let row = |axis: DVec3, half: f64| {
            let middle = (self.centre.dot(axis) / self.texel()).round() * self.texel();
            (axis.extend(eye.dot(axis) - middle) / half).as_vec4()
        };
        let depth = row(self.light, 2.0 * self.throw) + Vec4::W * 0.5;
        Mat4::from_cols(
            row(right, self.radius),
            row(self.light.cross(right), self.radius),
            depth,
            Vec4::W,
        )
        .transpose()
    }

    /// From those positions to the map's u, v and depth.
    pub fn lookup(self, eye: DVec3) -> Mat4 {
        Mat4::from_translation(Vec3::new(0.5, 0.5, 0.0))
            * Mat4::from_scale(Vec3::new(0.5, -0.5, 1.0))
            * self.projection(eye)
    }
}

/// A bit for each of a map's 32×32 squares, in rows from the top.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Squares([u32; 32]);

impl Squares {
    pub const ALL: Self = Self([u32::MAX; 32]);

    /// The rows and the columns that a box covers.
    fn under(lookup: &Mat4, Bounds { low, high }: Bounds) -> (std::ops::Range<usize>, u32) {
        let (middle, half) = (lookup.transform_point3a(0.5 * (low + high)), 0.5 * (high - low));
        let reach = Vec3A::from_vec4(
            lookup.x_axis.abs() * half.x
                + lookup.y_axis.abs() * half.y
                + lookup.z_axis.abs() * half.z,
        ) + 1e-3;
        let first = (32.0 * (middle - reach)).floor().clamp(Vec3A::ZERO, Vec3A::splat(32.0));
        let end = (32.0 * (middle + reach)).ceil().clamp(Vec3A::ZERO, Vec3A::splat(32.0));
        (first.y as usize..end.y as usize, ((1u64 << end.x as u32) - (1 << first.x as u32)) as u32)
    }

    pub fn add(&mut self, lookup: &Mat4, bounds: Bounds) {
        let (rows, columns) = Self::under(lookup, bounds);
        self.0[rows].iter_mut().for_each(|row| *row |= columns);
    }

    pub fn touches(&self, lookup: &Mat4, bounds: Bounds) -> bool {
        let (rows, columns) = Self::under(lookup, bounds);
        self.0[rows].iter().any(|row| row & columns != 0)
    }

    /// Rectangles that cover them, as x, y, width and height in a map of a size.
    pub fn rectangles(&self, size: u32) -> Vec<[u32; 4]> {
        let (mut rectangles, mut top) = (Vec::new(), 0);
        for alike in self.0.chunk_by(u32::eq) {
            let mut rest = u64::from(alike[0]);
            while rest != 0 {
                let left = rest.trailing_zeros();
                let width = (rest >> left).trailing_ones();
                rectangles.push(
                    [left, top, width, alike.len() as u32].map(|squares| squares * size / 32),
                );
                rest &= u64::MAX << (left + width);
            }
            top += alike.len() as u32;
        }
        rectangles
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn aim(centre: DVec3) -> Aim {
        Aim { centre, light: DVec3::new(-0.6, 0.64, 0.48), radius: 64.0, throw: 8000.0, size: 2048 }
    }

    #[test]
    fn a_point_keeps_its_place_within_a_texel_as_the_map_moves() {
        for point in [DVec3::new(3.0, 20.0, 9.0), DVec3::new(999_999_000.0, 20.0, -999_999_000.0)] {
            let within_texel = |step: u32| {
                let eye = point + DVec3::new(0.37, 0.11, -0.23) * f64::from(step);
                let lookup = aim(eye + DVec3::X * f64::from(step)).lookup(eye);
                (lookup.transform_point3((point - eye).as_vec3()).truncate() * 2048.0).fract()
            };
            assert!((1..30).all(|step| within_texel(step).distance(within_texel(0)) < 0.01));
        }
    }

    #[test]
    fn a_box_outdates_the_squares_under_it_and_no_others() {
        let lookup = aim(DVec3::ZERO).lookup(DVec3::ZERO);
        let cube = |at: f32| Bounds { low: Vec3A::X * at - 0.5, high: Vec3A::X * at + 0.5 };
        let mut squares = Squares::default();
        [0.0, 5000.0, -5000.0].into_iter().for_each(|at| squares.add(&lookup, cube(at)));
        assert_eq!(squares.rectangles(2048), [[960, 960, 128, 128]]);
        assert!(squares.touches(&lookup, cube(1.0)) && !squares.touches(&lookup, cube(20.0)));
    }
}
