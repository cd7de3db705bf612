//! The queries that the viewer sends to its workers, and the code that answers them there.

use std::sync::Arc;

use bitvox_core::{Aabb, ChunkKey, Source, VoxelSampler};
use bitvox_mesh::InstructionSet;
use glam::{DVec2, DVec3, IVec2, IVec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::benchmark::MesherBenchmark;
use super::explain::Slice;
use super::ground;
use crate::edit::{RayHit, RayResult, cast_ray};
use crate::scene::Scene;
use crate::stream::{QueryHandler, decode_message, encode_message};

/// A ray's origin, and its direction as a unit vector.
pub type Ray = [DVec3; 2];

/// The voxel that a picking ray has hit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target {
    /// The voxel's world coordinates.
    pub voxel: IVec3,
    /// The name of the voxel's Minecraft block or material.
    pub name: String,
}

/// A ray that picks a voxel.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Aim {
    pub ray: Ray,
    pub length: f64,
    /// The material that the ray passes through, besides air.
    pub medium: u8,
    /// Whether the ray starts above the highest voxel, as in a map.
    pub is_map: bool,
}

impl Aim {
    fn cast(self, source: &dyn Source) -> Option<RayHit> {
        let Self { ray: [mut origin, direction], length, medium, is_map } = self;
        if length <= 0.0 {
            return None;
        }
        if is_map {
            origin.y = f64::from(source.ceiling(origin.xz().floor().as_ivec2())) + 1.0;
        }
        let mut sampler = VoxelSampler::new(source);
        match cast_ray(origin, direction, length, medium, |voxel| sampler.voxel(voxel)) {
            RayResult::Hit(hit) => Some(hit),
            RayResult::Clear | RayResult::Unknown => None,
        }
    }
}

/// A request that is sent to a worker, because answering it means reading the scene's voxels.
#[derive(Serialize, Deserialize)]
pub(super) enum Query {
    /// Picks a voxel. The answer is an `Option<Target>`.
    Aim(Aim),
    /// Finds a point above the highest voxel at this x and z. The answer is an `Option<Arrival>`.
    Above(DVec2),
    /// Finds a camera that faces along `yaw` and sees the ground at `place`. The answer is an
    /// `Option<Arrival>`, which is `None` if there is no ground.
    Overlook { place: DVec2, yaw: f64 },
    /// Finds the y of the highest voxel in each column. The answer is a `Vec<Option<i32>>`.
    Heights(Vec<IVec2>),
    /// Stretches a box over the full height of what stands in its columns. The answer is an `Aabb`.
    FullHeight(Aabb),
    /// Reads the slice that a ray hits, or else the one under its origin. With `may_move`, a better one
    /// nearby is taken. The answer is an `Option<Slice>`.
    Slice { aim: Aim, may_move: bool },
    /// Times the meshers on these chunks. The answer is a `Result<Scores, String>`.
    Compare(Vec<ChunkKey>),
}

/// Creates the function with which workers answer the viewer's queries about `scene`.
pub fn query_handler(scene: Arc<Scene>, instructions: InstructionSet) -> QueryHandler {
    let benchmark = MesherBenchmark::new(instructions);
    Arc::new(move |query, source| match decode_message(query) {
        Query::Aim(aim) => {
            let target = |RayHit { voxel, material, .. }| {
                // A hit has only a narrowed material.
                let wide_cell =
                    source.palette().is_wide().then(|| VoxelSampler::new(source).cell(voxel));
                let material =
                    wide_cell.flatten().map_or(material.into(), |it| it.wide_material(source));
                Target { voxel, name: (scene.contents.voxel_name)(voxel, material) }
            };
            encode_message(&aim.cast(source).map(target))
        }
        Query::Above(place) => encode_message(&Some(ground::above(source, place))),
        Query::Overlook { place, yaw } => encode_message(&ground::overlook(source, place, yaw)),
        Query::Heights(columns) => {
            let mut sampler = VoxelSampler::new(source);
            encode_message(&Vec::from_iter(columns.into_iter().map(|it| sampler.ground_height(it))))
        }
        Query::FullHeight(area) => {
            encode_message(&ground::full_height(source, area, scene.object_bounds()))
        }
        Query::Slice { aim, may_move } => {
            let hit = aim.cast(source).map(|hit| hit.voxel);
            let mut sampler = VoxelSampler::new(source);
            let mut ground = |at: DVec3| {
                let column = at.xz().floor().as_ivec2();
                Some(IVec3::new(column.x, sampler.ground_height(column)?, column.y))
            };
            let eye = aim.ray[0];
            if !may_move {
                return encode_message(
                    &hit.or_else(|| ground(eye)).and_then(|it| Slice::read(source, it)),
                );
            }
            // What lies ahead may be sea, so the ground on the way there is tried too.
            let ahead = hit.map_or(eye, |hit| hit.as_dvec3());
            let on_the_way = [0.5, 0.25, 0.0].map(|share| ground(eye.lerp(ahead, share)));
            let voxels = Vec::from_iter(hit.into_iter().chain(on_the_way.into_iter().flatten()));
            encode_message(&Slice::read_best_near(source, &voxels))
        }
        Query::Compare(keys) => encode_message(&benchmark.time_batch(source, &keys)),
    })
}
