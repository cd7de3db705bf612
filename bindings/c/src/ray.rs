//! Ray casts.

use std::ffi::c_void;

use bitvox_mesh::{RayHit, cast_ray};

use crate::block_table::bitvox_block_table;
use crate::error::{bitvox_status, report};
use crate::pointers::{as_function, as_ref, init_output};
use crate::world::bitvox_position;

/// A ray through your voxels. It hits nothing if its direction is zero or any number is NaN.
#[repr(C)]
pub struct bitvox_ray {
    /// Where the ray starts. Voxel (x, y, z) spans from there to (x + 1, y + 1, z + 1).
    pub origin: [f64; 3],
    /// The direction, which may have any length.
    pub direction: [f64; 3],
    /// The length of the ray, in voxels. A length over 65,536 is cut to that.
    pub reach: f64,
    /// Returns the id of a voxel.
    pub id_at: Option<unsafe extern "C" fn(user: *mut c_void, voxel: bitvox_position) -> u16>,
    /// Passed to `id_at` as it is.
    pub user: *mut c_void,
}

/// Where a ray has stopped. It is all zeros if the ray has hit nothing.
#[repr(C)]
#[derive(Default)]
pub struct bitvox_ray_hit {
    /// Whether the ray has hit anything.
    pub found: bool,
    /// The side that the ray came in through, from 0 to 5: +x, -x, +y, -y, +z or -z.
    pub face: u8,
    /// The voxel that was hit.
    pub voxel: bitvox_position,
    /// The voxel in front of that side, which is where a new block goes.
    pub adjacent: bitvox_position,
    /// The distance from the ray's origin, in voxels.
    pub distance: f64,
}

impl From<Option<RayHit>> for bitvox_ray_hit {
    fn from(hit: Option<RayHit>) -> Self {
        hit.map_or_else(Self::default, |hit| Self {
            found: true,
            face: hit.face as u8,
            voxel: hit.voxel.into(),
            adjacent: hit.adjacent().into(),
            distance: hit.distance,
        })
    }
}

/// Finds the first voxel along a ray whose id is not 0, not counting the voxel that the ray starts in.
///
/// # Safety
/// Each pointer is null or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_cast_ray(
    ray: *const bitvox_ray,
    hit: *mut bitvox_ray_hit,
) -> bitvox_status {
    // SAFETY: the caller guarantees that every pointer is null or valid.
    report(|| unsafe {
        let hit = init_output("hit", hit)?;
        let &bitvox_ray { origin, direction, reach, id_at, user } = as_ref("ray", ray)?;
        let id_at = as_function("id_at", id_at)?;
        *hit = cast_ray(origin, direction, reach, |voxel| id_at(user, voxel.into()) != 0).into();
        Ok(())
    })
}

/// Finds the first block whose boxes a ray hits. The ray passes through fluids and beside a slab,
/// and it hits a torch or a plant. It does not hit a box that it starts inside.
///
/// # Safety
/// Each pointer is null or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_block_table_cast_ray(
    table: *const bitvox_block_table,
    ray: *const bitvox_ray,
    hit: *mut bitvox_ray_hit,
) -> bitvox_status {
    // SAFETY: the caller guarantees that every pointer is null or valid.
    report(|| unsafe {
        let hit = init_output("hit", hit)?;
        let table = &as_ref("table", table)?.0;
        let ray = as_ref("ray", ray)?;
        let id_at = as_function("id_at", ray.id_at)?;
        let id_at = |voxel: [i32; 3]| id_at(ray.user, voxel.into());
        *hit = table.cast_ray(ray.origin, ray.direction, ray.reach, id_at)?.into();
        Ok(())
    })
}
