//! Ray casting through voxels, by the grid traversal (DDA) of Amanatides and Woo: always step
//! across the nearest cell border.

use glam::{IVec3, Vec3};

use crate::{BlockTable, ChunkError, Face};

/// Where a ray has stopped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayHit {
    /// The voxel that was hit.
    pub voxel: [i32; 3],
    /// The side that the ray came in through.
    pub face: Face,
    /// The distance from the ray's origin, in voxels.
    pub distance: f64,
}

impl RayHit {
    /// The longest ray, in voxels. A longer or infinite reach is cut to this.
    pub const MAX_REACH: f64 = 65_536.0;

    /// The voxel in front of the face that was hit, which is where a new block goes.
    #[inline]
    pub fn adjacent(&self) -> [i32; 3] {
        IVec3::from(self.voxel).saturating_add(self.face.normal().into()).into()
    }
}

/// Finds the first voxel along a ray for which `is_hit` is true, not counting the voxel that the ray
/// starts in. The voxel `[x, y, z]` spans from there to `[x + 1, y + 1, z + 1]`.
///
/// `direction` may have any length, and `reach` is in voxels. A ray hits nothing if its direction
/// is zero or any number is NaN.
///
/// ```
/// use bitvox_mesh::{Face, cast_ray};
///
/// let hit = cast_ray([0.5, 3.0, 0.5], [0.0, -1.0, 0.0], 10.0, |[_, y, _]| y < 0).unwrap();
/// assert_eq!((hit.voxel, hit.face, hit.distance), ([0, -1, 0], Face::PosY, 3.0));
/// assert_eq!(hit.adjacent(), [0, 0, 0]);
/// ```
pub fn cast_ray(
    origin: [f64; 3],
    direction: [f64; 3],
    reach: f64,
    mut is_hit: impl FnMut([i32; 3]) -> bool,
) -> Option<RayHit> {
    Ray::new(origin, direction, reach)?.find(|hit| is_hit(hit.voxel))
}

impl BlockTable {
    /// Finds the first block whose boxes a ray hits. `id_at` gives the id of a voxel.
    ///
    /// The ray passes through fluids and beside a slab, and it hits a torch or a plant that bodies
    /// pass through. It does not hit a box that it starts inside. The other arguments are as for
    /// [`cast_ray`].
    ///
    /// Boxes are cut to their cell. A shape that has only quads is hit at their bounding box, and
    /// one that has boxes too is hit only at those.
    ///
    /// ```
    /// use bitvox_mesh::{BlockTable, BlockType};
    ///
    /// let slab = BlockType::shape().with_box([0.0; 3], [1.0, 0.5, 1.0], [0; 6]);
    /// let table = BlockTable::new([BlockType::air(), slab])?;
    /// let hit = table.cast_ray([0.5, 3.0, 0.5], [0.0, -1.0, 0.0], 10.0, |[_, y, _]| u16::from(y == 0))?;
    /// assert_eq!(hit.map(|hit| hit.distance), Some(2.5));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the ray meets an id that is not in the table.
    pub fn cast_ray(
        &self,
        origin: [f64; 3],
        direction: [f64; 3],
        reach: f64,
        mut id_at: impl FnMut([i32; 3]) -> u16,
    ) -> Result<Option<RayHit>, ChunkError> {
        let Some(mut ray) = Ray::new(origin, direction, reach) else { return Ok(None) };
        let mut entry = None;
        loop {
            let id = id_at(ray.voxel);
            let unknown = ChunkError::UnknownId { offset: None, id, blocks: self.len() };
            let block = self.entry(id).ok_or(unknown)?;
            let hits = block.boxes.iter().filter_map(|&bounds| ray.hit_box(bounds, entry));
            let nearest = hits.min_by(|a, b| a.distance.total_cmp(&b.distance));
            entry = ray.next();
            if nearest.is_some() || entry.is_none() {
                return Ok(nearest);
            }
        }
    }
}

/// A ray on its way. As an iterator, it yields where it enters each voxel after its first.
struct Ray {
    origin: [f64; 3],
    reach: f64,
    /// The voxel that the ray is in.
    voxel: [i32; 3],
    /// The sign of the direction along each axis.
    step: [i32; 3],
    /// The distance between two borders along each axis. It is infinite if the ray crosses none.
    stride: [f64; 3],
    /// The distance from the origin to the next border along each axis.
    border: [f64; 3],
}

impl Ray {
    #[inline]
    fn new(origin: [f64; 3], direction: [f64; 3], reach: f64) -> Option<Self> {
        // Dividing first keeps the length of a huge or tiny direction from overflowing.
        let largest = direction.iter().fold(0.0, |largest, along| along.abs().max(largest));
        let direction = direction.map(|along| along / largest);
        let length = direction.iter().map(|along| along * along).sum::<f64>().sqrt();
        let voxel = origin.map(|at| at.floor() as i32);
        if length.is_nan() || reach.is_nan() || voxel.map(f64::from) != origin.map(f64::floor) {
            return None;
        }
        let step = direction.map(|along| along.signum() as i32);
        let stride = direction.map(|along| length / along.abs());
        let border = [0, 1, 2].map(|axis| {
            let gap = (origin[axis].floor() + f64::from(step[axis].max(0)) - origin[axis]).abs();
            // If the ray does not move along an axis, the product may be 0 × ∞, which is NaN.
            if stride[axis].is_finite() { gap * stride[axis] } else { f64::INFINITY }
        });
        Some(Self { origin, reach: reach.min(RayHit::MAX_REACH), voxel, step, stride, border })
    }

    /// A hit in the current voxel, on the side that the ray meets as it moves along `axis`.
    #[inline]
    fn hit(&self, axis: usize, distance: f64) -> RayHit {
        let face = Face::ALL[2 * axis + usize::from(self.step[axis] > 0)];
        RayHit { voxel: self.voxel, face, distance }
    }

    /// Where the ray enters a box in its current voxel, if it does so within its reach. `entry` is
    /// where it has entered the voxel, unless it starts there.
    fn hit_box(&self, [min, max]: [Vec3; 2], entry: Option<RayHit>) -> Option<RayHit> {
        // At an edge, rounding must not let the ray slip between two boxes or pick a buried side.
        const TOLERANCE: f64 = 1e-9;
        let mut hit = entry;
        let mut leaves = f64::INFINITY;
        for axis in 0..3 {
            let corner = f64::from(self.voxel[axis]) - self.origin[axis];
            let [low, high] = [min, max].map(|at| corner + f64::from(at[axis]));
            if self.stride[axis].is_finite() {
                let is_rising = self.step[axis] > 0;
                let [near, far] = if is_rising { [low, high] } else { [-high, -low] };
                leaves = leaves.min(far * self.stride[axis]);
                // A side on the voxel's border is met at `entry` or before it.
                let is_inset = if is_rising { min[axis] > 0.0 } else { max[axis] < 1.0 };
                let enters = near * self.stride[axis];
                if is_inset && enters >= hit.map_or(0.0, |hit| hit.distance - TOLERANCE) {
                    hit = Some(self.hit(axis, enters.abs()));
                }
            } else if low > 0.0 || high <= 0.0 {
                return None;
            }
        }
        hit.filter(|hit| hit.distance <= self.reach && hit.distance <= leaves + TOLERANCE)
    }
}

impl Iterator for Ray {
    type Item = RayHit;

    #[inline]
    fn next(&mut self) -> Option<RayHit> {
        let nearer = |a: usize, b: usize| if self.border[b] < self.border[a] { b } else { a };
        let axis = nearer(nearer(0, 1), 2);
        let distance = self.border[axis];
        if distance > self.reach {
            return None;
        }
        self.voxel[axis] = self.voxel[axis].checked_add(self.step[axis])?;
        self.border[axis] += self.stride[axis];
        Some(self.hit(axis, distance))
    }
}
