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

    /// Its reach against the two planes through the origin that lean from a camera's axis by `slope`,
    /// towards `across` and away from it.
    fn between(&self, camera: Camera, across: DVec3, slope: f64) -> [f64; 2] {
        let lean = if camera.parallel.is_some() { DVec3::ZERO } else { slope * camera.forward() };
        [across, -across].map(|outwards| self.reach(outwards - lean))
    }

    /// Moves a camera, without turning it, as near as it can be. In a parallel projection, sizes are
    /// those at the depth of `middle`.
    pub fn frame(&self, camera: Camera, middle: DVec3, size: UVec2) -> Camera {
        let needed =
            |across, slope| 0.5 * self.between(camera, across, slope).iter().sum::<f64>() / slope;
        let (edges, forward) = (edges(camera, size), camera.forward());
        let back =
            edges.iter().map(|&(across, slope)| needed(across, slope)).fold(f64::MIN, f64::max);
        // The way that has room to spare is centred in the narrowest angle that holds it.
        let centred = |(across, widest): (DVec3, f64)| {
            let narrow = |slope: f64, step| {
                Some(slope - widest * 0.5f64.powi(step))
                    .filter(|&less| needed(across, less) <= back)
                    .unwrap_or(slope)
            };
            let [a, b] = self.between(camera, across, (1..10).fold(widest, narrow));
            across * 0.5 * (a - b)
        };
        let depth = if camera.parallel.is_some() { middle.dot(forward) - back } else { -back };
        Camera {
            position: edges.map(centred).iter().sum::<DVec3>()
                + forward * depth.min(middle.dot(forward) - 2.0),
            ..camera
        }
    }

    /// How far from `pivot` a camera that looks at it must be.
    pub fn distance(&self, camera: Camera, pivot: DVec3, size: UVec2) -> f64 {
        let depth = if camera.parallel.is_some() { 0.0 } else { pivot.dot(camera.forward()) };
        let needed = |(across, slope): (DVec3, f64)| {
            let [a, b] = self.between(camera, across, slope);
            (a - pivot.dot(across)).max(b + pivot.dot(across)) / slope + depth
        };
        edges(camera, size).map(needed).into_iter().fold(2.0, f64::max)
    }
}

/// For the picture's width and then its height: the unit vector across it, and the tangent of half
/// the angle to fill.
fn edges(camera: Camera, size: UVec2) -> [(DVec3, f64); 2] {
    let [_, right, up] = camera.rays(size).map(|ray| ray.as_dvec3());
    [right, up].map(|edge| (edge.normalize(), FILL * edge.length()))
}
