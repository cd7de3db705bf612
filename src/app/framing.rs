//! Places a camera so that something fills the picture.

use glam::{BVec3, DVec3, UVec2};

use crate::model::Showcase;
use crate::render::Camera;
use crate::voxel::Extent;

/// The share of the picture's width or height that is filled.
const FILL: f64 = 0.9;

/// Cubes of one width, by their middles, that must all be in the picture.
pub(super) struct Silhouette {
    points: Vec<DVec3>,
    width: f64,
}

impl From<&Showcase> for Silhouette {
    fn from(showcase: &Showcase) -> Self {
        let points =
            if showcase.hull.is_empty() { vec![DVec3::ZERO] } else { showcase.hull.clone() };
        Self { points, width: showcase.cell }
    }
}

impl From<Extent> for Silhouette {
    fn from(Extent { low, high }: Extent) -> Self {
        let corner = |n: u8| {
            DVec3::select(
                BVec3::new(n & 1 == 0, n & 2 == 0, n & 4 == 0),
                low.as_dvec3(),
                high.as_dvec3(),
            )
        };
        Self { points: (0..8).map(corner).collect(), width: 0.0 }
    }
}

impl Silhouette {
    /// How far it goes in a direction.
    fn reach(&self, direction: DVec3) -> f64 {
        self.points.iter().map(|point| point.dot(direction)).fold(f64::MIN, f64::max)
            + 0.5 * self.width * direction.abs().element_sum()
    }

    /// For the picture's width and then its height: the unit vector across it, the tangent of half
    /// the angle to fill, and the reach against the planes of its two edges.
    fn edges(&self, camera: Camera, size: UVec2) -> [(DVec3, f64, [f64; 2]); 2] {
        let [forward, right, up] = camera.rays(size).map(|ray| ray.as_dvec3());
        [right, up].map(|edge| {
            let (across, slope) = (edge.normalize(), FILL * edge.length());
            let lean = if camera.parallel.is_some() { DVec3::ZERO } else { slope * forward };
            (across, slope, [across, -across].map(|outwards| self.reach(outwards - lean)))
        })
    }

    /// Moves a camera, without turning it, as near as it can be. In a parallel projection, sizes are
    /// those at the depth of `middle`.
    pub fn frame(&self, camera: Camera, middle: DVec3, size: UVec2) -> Camera {
        let (edges, forward) = (self.edges(camera, size), camera.forward());
        let aside: DVec3 = edges.iter().map(|&(across, _, [a, b])| across * 0.5 * (a - b)).sum();
        let back =
            edges.iter().map(|&(_, slope, [a, b])| 0.5 * (a + b) / slope).fold(f64::MIN, f64::max);
        let depth = if camera.parallel.is_some() { middle.dot(forward) - back } else { -back };
        Camera { position: aside + forward * depth.min(middle.dot(forward) - 2.0), ..camera }
    }

    /// How far from `pivot` a camera that looks at it must be.
    pub fn distance(&self, camera: Camera, pivot: DVec3, size: UVec2) -> f64 {
        let depth = if camera.parallel.is_some() { 0.0 } else { pivot.dot(camera.forward()) };
        let needed = |(across, slope, [a, b]): (DVec3, f64, [f64; 2])| {
            (a - pivot.dot(across)).max(b + pivot.dot(across)) / slope + depth
        };
        self.edges(camera, size).map(needed).into_iter().fold(2.0, f64::max)
    }
}
