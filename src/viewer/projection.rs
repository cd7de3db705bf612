//! Converts between positions in the world and on the screen.

use bitvox_core::Aabb;
use glam::{BVec3, DVec3, Mat4, UVec2, Vec2, Vec4, Vec4Swizzles};

use super::query::Ray;
use crate::render::Camera;

/// The clip-space w of the near plane, at which lines and polygons are cut off.
const NEAR: f32 = 0.05;
/// Lines and polygons are also cut off this many half screens from the centre, which keeps their
/// coordinates small.
const MARGIN: f32 = 1.1;
/// The planes that bound what is drawn. A clip-space point is inside one if its dot product with the
/// first item is at least the second.
const CLIP_PLANES: [(Vec4, f32); 5] = [
    (Vec4::W, NEAR),
    (Vec4::new(1.0, 0.0, 0.0, MARGIN), 0.0),
    (Vec4::new(-1.0, 0.0, 0.0, MARGIN), 0.0),
    (Vec4::new(0.0, 1.0, 0.0, MARGIN), 0.0),
    (Vec4::new(0.0, -1.0, 0.0, MARGIN), 0.0),
];

/// The projection of one camera. Screen positions are in logical pixels from the top left corner.
pub struct ScreenProjection {
    screen: Vec2,
    camera: Camera,
    view_projection: Mat4,
}

/// A size whose only use is its aspect ratio.
fn aspect(screen: Vec2) -> UVec2 {
    (16.0 * screen).as_uvec2().max(UVec2::ONE)
}

impl ScreenProjection {
    /// `screen` is the size of the view, in logical pixels.
    pub fn new(screen: Vec2, camera: Camera) -> Self {
        Self { screen, camera, view_projection: camera.view_projection(aspect(screen)) }
    }

    fn clip(&self, point: DVec3) -> Vec4 {
        self.view_projection * (point - self.camera.position).as_vec3().extend(1.0)
    }

    fn on_screen(&self, clip: Vec4) -> Vec2 {
        (1.0 + Vec2::new(1.0, -1.0) * clip.xy() / clip.w) * 0.5 * self.screen
    }

    /// The screen position of a world point, or `None` if it is not in view.
    pub fn point(&self, point: DVec3) -> Option<Vec2> {
        let clip = self.clip(point);
        let is_in_view = clip.w > NEAR && clip.xy().abs().max_element() <= clip.w;
        is_in_view.then(|| self.on_screen(clip))
    }

    /// The screen positions of the ends of the part of a line that is in view.
    pub fn line(&self, ends: [DVec3; 2]) -> Option<[Vec2; 2]> {
        let [mut a, mut b] = ends.map(|end| self.clip(end));
        for (normal, offset) in CLIP_PLANES {
            let [depth_a, depth_b] = [a, b].map(|end| end.dot(normal) - offset);
            let crossing = a.lerp(b, depth_a / (depth_a - depth_b));
            match [depth_a < 0.0, depth_b < 0.0] {
                [true, true] => return None,
                [true, false] => a = crossing,
                [false, true] => b = crossing,
                [false, false] => {}
            }
        }
        Some([a, b].map(|end| self.on_screen(end)))
    }

    /// The screen positions of the corners of the part of a polygon that is in view. It is clipped by
    /// the Sutherland–Hodgman algorithm.
    pub fn polygon(&self, corners: &[DVec3]) -> Vec<Vec2> {
        let mut corners = Vec::from_iter(corners.iter().map(|&corner| self.clip(corner)));
        for (normal, offset) in CLIP_PLANES {
            let mut kept = Vec::new();
            for (&a, &b) in corners.iter().zip(corners.iter().cycle().skip(1)) {
                let [depth_a, depth_b] = [a, b].map(|end| end.dot(normal) - offset);
                if depth_a >= 0.0 {
                    kept.push(a);
                }
                if (depth_a < 0.0) != (depth_b < 0.0) {
                    kept.push(a.lerp(b, depth_a / (depth_a - depth_b)));
                }
            }
            corners = kept;
        }
        corners.into_iter().map(|corner| self.on_screen(corner)).collect()
    }

    /// The world-space ray through a screen position.
    pub fn ray(&self, at: Vec2) -> Ray {
        let ndc = (2.0 * at / self.screen - 1.0).as_dvec2();
        let [forward, right, up] =
            self.camera.ray_basis(aspect(self.screen)).map(|ray| ray.as_dvec3());
        let offset = right * ndc.x - up * ndc.y;
        match self.camera.ortho_distance {
            Some(distance) => [self.camera.position + offset * distance, forward],
            None => [self.camera.position, (forward + offset).normalize()],
        }
    }
}

/// The twelve edges of a box, each as its two end points.
pub fn edges(Aabb { low, high }: Aabb) -> impl Iterator<Item = [DVec3; 2]> {
    let corner = move |n: u8| {
        DVec3::select(
            BVec3::new(n & 1 == 0, n & 2 == 0, n & 4 == 0),
            low.as_dvec3(),
            high.as_dvec3(),
        )
    };
    let pairs = (0..8).flat_map(|from| [1, 2, 4].map(|bit| [from, from | bit]));
    pairs.filter(|[from, to]| from != to).map(move |pair| pair.map(corner))
}
