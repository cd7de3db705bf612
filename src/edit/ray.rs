//! Ray casting through a source's materials, some of which may not be loaded yet.

use bitvox_mesh::AIR;
use glam::{DVec3, IVec3};

/// The voxel that a ray stopped at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RayHit {
    /// The position of the voxel that was hit.
    pub voxel: IVec3,
    /// The voxel that the ray passed through just before the hit.
    pub before: IVec3,
    /// The material of the voxel that was hit.
    pub material: u8,
}

/// The outcome of casting a ray.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RayResult {
    /// The ray hit a voxel.
    Hit(RayHit),
    /// The ray hit nothing within its reach.
    Clear,
    /// The ray reached a voxel that is not loaded yet, before it hit anything.
    Unknown,
}

/// Finds the first voxel within `reach` voxels that is neither air nor `medium` (such as the water
/// round the camera), not counting the voxel that the ray starts in.
///
/// `direction` is a unit vector. `material_at` returns `None` for a voxel that is not loaded.
pub fn cast_ray(
    origin: DVec3,
    direction: DVec3,
    reach: f64,
    medium: u8,
    mut material_at: impl FnMut(IVec3) -> Option<u8>,
) -> RayResult {
    let mut found = None;
    let hit = bitvox_mesh::cast_ray(origin.into(), direction.into(), reach, |voxel| {
        found = material_at(voxel.into());
        found.is_none_or(|material| material != AIR && material != medium)
    });
    match (hit, found) {
        (None, _) => RayResult::Clear,
        (Some(_), None) => RayResult::Unknown,
        (Some(hit), Some(material)) => RayResult::Hit(RayHit {
            voxel: hit.voxel.into(),
            before: hit.adjacent().into(),
            material,
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_axis_parallel_ray_from_whole_coordinates_ends_at_the_right_voxel() {
        for step in IVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let start = IVec3::new(-62, 0, 1_000_000_000);
            let voxel = start + step * 128;
            // The second direction is the same as the first, but its zero components are -0.0.
            for direction in [step.as_dvec3(), -(-step).as_dvec3()] {
                let hit = cast_ray(start.as_dvec3(), direction, 130.0, AIR, |at| {
                    Some(u8::from(at == voxel))
                });
                assert_eq!(
                    hit,
                    RayResult::Hit(RayHit { voxel, before: voxel - step, material: 1 })
                );
                assert_eq!(
                    cast_ray(start.as_dvec3(), direction, 130.0, 7, |_| Some(7)),
                    RayResult::Clear
                );
                assert_eq!(
                    cast_ray(start.as_dvec3(), direction, 130.0, 7, |_| None),
                    RayResult::Unknown
                );
            }
        }
    }
}
