//! Finds the ground for a jump of the camera, and for a selection on the map. This runs on a worker.

use bitvox_core::{Aabb, Source, VoxelSampler};
use bitvox_mesh::AIR;
use glam::{DVec2, DVec3, IVec2, IVec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use crate::edit::{RayResult, cast_ray};
use crate::render::Camera;

/// The camera's distance from a place that it has gone to, in voxels.
const OVERLOOK_DISTANCE: f64 = 60.0;
/// The pitches from which to look at a place, in degrees. The first with a clear view is used.
const OVERLOOK_PITCHES: [f64; 4] = [-40.0, -55.0, -70.0, -90.0];
/// The ground is also measured this many voxels round a selection, which may have only roofs in it.
const GROUND_MARGIN: i32 = 2;
/// Every column of a selection is measured if it has at most this many along a side.
const MAX_MEASURED_SIDE: u32 = 320;
/// The columns along each side that are measured in a larger selection.
const SAMPLES: i32 = 12;
/// How far such a selection reaches above and below the measured columns, in voxels.
const SAMPLING_ALLOWANCE: i32 = 128;

/// Where a jump of the camera ends.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Arrival {
    pub position: DVec3,
    /// The pitch in degrees and the voxel to look at, unless the camera keeps its direction.
    pub target: Option<(f64, IVec3)>,
}

pub(super) fn above(source: &dyn Source, place: DVec2) -> Arrival {
    Arrival { position: VoxelSampler::new(source).point_above_ground(place), target: None }
}

/// A camera with this `yaw` that has the ground at `place` in the middle of its view.
pub(super) fn overlook(source: &dyn Source, place: DVec2, yaw: f64) -> Option<Arrival> {
    let mut sampler = VoxelSampler::new(source);
    let column = place.floor().as_ivec2();
    let voxel = IVec3::new(column.x, sampler.ground_height(column)?, column.y);
    let top = voxel.as_dvec3() + DVec3::new(0.5, 1.01, 0.5);
    let backwards = |pitch| -Camera::new(top, (yaw, pitch), 0.0).forward();
    let is_clear = |&pitch: &f64| {
        let reach = OVERLOOK_DISTANCE + 1.0;
        cast_ray(top, backwards(pitch), reach, AIR, |at| sampler.voxel(at)) == RayResult::Clear
    };
    let pitch = OVERLOOK_PITCHES.into_iter().find(is_clear).unwrap_or(-90.0);
    let position = top + backwards(pitch) * OVERLOOK_DISTANCE;
    Some(Arrival { position, target: Some((pitch, voxel)) })
}

/// Stretches `area` from the lowest ground in and round it to the highest voxel in it. In an `object`,
/// it reaches down to the object's base.
pub(super) fn full_height(source: &dyn Source, area: Aabb, object: Option<Aabb>) -> Aabb {
    let mut low = area.low.y;
    let mut high = area.high.y;
    if area.size().xz().max_element() <= MAX_MEASURED_SIDE {
        let mut sampler = VoxelSampler::new(source);
        for cell in area.grown(GROUND_MARGIN).with_y_range(area.low.y, area.low.y + 1).cells() {
            let Some(y) = sampler.ground_height(cell.xz()) else { continue };
            low = low.min(y);
            if area.contains(cell) {
                high = high.max(y + 1);
            }
        }
    } else {
        let spacing = (area.size().xz() - 1).as_dvec2() / f64::from(SAMPLES - 1);
        for index in 0..SAMPLES * SAMPLES {
            let step = IVec2::new(index % SAMPLES, index / SAMPLES).as_dvec2();
            let column = area.low.xz() + (step * spacing).as_ivec2();
            if let Some(y) = VoxelSampler::new(source).ground_height(column) {
                low = low.min(y - SAMPLING_ALLOWANCE);
                high = high.max(y + SAMPLING_ALLOWANCE);
            }
        }
    }
    match object {
        Some(object) => area.with_y_range(object.low.y, high.min(object.high.y)),
        None => area.with_y_range(low, high),
    }
}
