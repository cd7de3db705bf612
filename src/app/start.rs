//! Where the camera starts in a scene.

use glam::{BVec3, DVec2, DVec3, IVec3, UVec2, UVec3};

use super::scene::{Scene, Territory};
use super::values::Position;
use crate::edit::Pose;
use crate::render::Camera;
use crate::voxel::{AIR, Extent, Sampler, Source};

/// The front of a model from a little above, on the side of the afternoon sun.
const MODEL_LOOK: (f64, f64) = (32.0, -24.0);

/// What the user asked for. The scene supplies the rest.
#[derive(Clone, Copy, Default)]
pub(super) struct Start {
    pub position: Option<Position>,
    pub look: Option<(f64, f64)>,
}

impl Start {
    /// It may read the scene, so it is not for the frame thread.
    pub fn camera(self, scene: &Scene, fov: f64, size: UVec2) -> Camera {
        let camera = |position, look| {
            let (yaw, pitch) = self.look.unwrap_or(look);
            Camera { position, yaw, pitch, fov }
        };
        match (self.position, scene) {
            (Some(Position::Exactly(position)), _) => camera(position, (0.0, -10.0)),
            (Some(Position::Above(place)), _) => {
                camera(above(&*scene.source(), place), (0.0, -10.0))
            }
            (None, Scene::Terrain(Territory { camera: Some(Pose { position, look }), .. })) => {
                camera(*position, *look)
            }
            (None, Scene::Terrain(land)) => {
                let (position, heading) = land.edits.terrain().viewpoint();
                camera(position, (Camera::yaw_towards(heading), -4.0))
            }
            (None, Scene::Bare(_)) => camera(DVec3::ZERO, (0.0, 0.0)),
            (None, Scene::Model { levels, .. }) => {
                let (low, extent) =
                    (levels.model().low(), UVec3::from(levels.model().size()).as_ivec3());
                frame(camera(DVec3::ZERO, MODEL_LOOK), Extent { low, high: low + extent }, size)
            }
            (None, Scene::Minecraft { framed: Some(extent), .. }) => {
                frame(camera(DVec3::ZERO, MODEL_LOOK), *extent, size)
            }
            (None, Scene::Minecraft { landing, .. }) => {
                camera(above(&*scene.source(), landing.as_dvec2() + 0.5), (30.0, -25.0))
            }
        }
    }
}

/// The point 40 voxels above whatever is highest at a place.
fn above(source: &dyn Source, place: DVec2) -> DVec3 {
    let column = place.floor().as_ivec2();
    let (ceiling, mut sampler) = (source.ceiling(column), Sampler::new(source));
    let filled = |&y: &i32| sampler.voxel(IVec3::new(column.x, y - 1, column.y)) != Some(AIR);
    let top = (ceiling - (1 << 15)..=ceiling).rev().find(filled).unwrap_or(ceiling);
    DVec3::new(place.x, f64::from(top) + 40.0, place.y)
}

/// Backs a camera away from the middle of a box, until all of it is in the picture.
fn frame(camera: Camera, subject: Extent, size: UVec2) -> Camera {
    let extent = (subject.high - subject.low).as_dvec3();
    let [forward, right, up] = camera.rays(size).map(|ray| ray.as_dvec3());
    let distance = |corner: u8| {
        let signs = BVec3::new(corner & 1 == 0, corner & 2 == 0, corner & 4 == 0);
        let offset = 0.5 * DVec3::select(signs, extent, -extent);
        let [across, above] =
            [right, up].map(|edge| offset.dot(edge).abs() / edge.length_squared());
        1.06 * across.max(above) - offset.dot(forward)
    };
    Camera {
        position: subject.low.as_dvec3() + 0.5 * extent
            - forward * (0..8).map(distance).fold(2.0, f64::max),
        ..camera
    }
}
