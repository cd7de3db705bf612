//! Where the camera starts in a scene.

use glam::{DVec2, DVec3, IVec3, UVec2};

use super::framing::Silhouette;
use super::options::Options;
use super::scene::{Scene, Territory};
use super::values::Position;
use crate::edit::Pose;
use crate::render::Camera;
use crate::voxel::{AIR, Sampler, Source};

/// Models are seen from a little above.
const MODEL_PITCH: f64 = -24.0;
/// Steeper than half of a world's field of view, so that the camera is above the top of the cut.
const CUT_PITCH: f64 = -45.0;

/// What the user asked for. The scene supplies the rest.
#[derive(Clone, Copy, Default)]
pub(super) struct Start {
    pub position: Option<Position>,
    pub look: Option<(f64, f64)>,
}

impl Start {
    /// Unless it only frames a model, it may read the scene, and is not for the frame thread.
    pub fn camera(self, scene: &Scene, options: &Options, size: UVec2) -> Camera {
        let camera = |position, look| Camera {
            parallel: options.ortho.then_some(1.0),
            ..Camera::new(position, self.look.unwrap_or(look), options.fov)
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
            (None, Scene::Model(exhibit)) => {
                let camera = camera(DVec3::ZERO, (exhibit.showcase.yaw, MODEL_PITCH));
                Silhouette::from(&exhibit.showcase).frame(
                    camera,
                    exhibit.model().extent().middle(),
                    size,
                )
            }
            (None, Scene::Minecraft { framed: Some(extent), .. }) => Silhouette::from(*extent)
                .frame(camera(DVec3::ZERO, (32.0, CUT_PITCH)), extent.middle(), size),
            (None, Scene::Minecraft { landing, outlook, .. }) => {
                let look = outlook
                    .map_or((30.0, -80.0), |heading| (Camera::yaw_towards(heading).round(), -25.0));
                camera(above(&*scene.source(), landing.as_dvec2() + 0.5), look)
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
