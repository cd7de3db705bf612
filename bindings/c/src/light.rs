//! Sky light and block light.

use bitvox_mesh::{ChunkLight, Face, Light, Lighter};

use crate::block_table::bitvox_block_table;
use crate::error::{bitvox_status, choose, report};
use crate::pointers::{as_mut, as_ref, create, free_box, init_output};
use crate::world::{bitvox_position, bitvox_world, with_chunks};

/// Computes the light of chunks. It keeps nothing but buffers. Only one thread may use it at a time.
pub struct bitvox_lighter(Lighter);

/// The light of one chunk, and of one layer of voxels around it.
pub struct bitvox_chunk_light(pub(crate) ChunkLight);

/// The light at one place. Both channels run from 0 (dark) to 255, and fall by 17 for each block
/// that the light travels.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct bitvox_light {
    /// The light from the sky, which is 255 wherever nothing above hides the sky.
    pub sky: u8,
    /// The light from blocks such as torches.
    pub block: u8,
}

impl From<Light> for bitvox_light {
    fn from(Light { sky, block }: Light) -> Self {
        Self { sky, block }
    }
}

/// Creates a lighter. Free it with bitvox_lighter_free().
///
/// # Safety
/// `lighter` is null or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_lighter_new(lighter: *mut *mut bitvox_lighter) -> bitvox_status {
    // SAFETY: the caller guarantees that `lighter` is null or valid.
    unsafe { create("lighter", lighter, || Ok(bitvox_lighter(Lighter::default()))) }
}

/// Replaces `light` with that of the chunk at `index`.
///
/// The chunks within 16 voxels are read, and those above them, but none that is more than
/// `chunks_above` higher: there is only sky. So pass the number of chunks between this one and the
/// top of your world, which may be up to 4,096.
///
/// If there is no chunk at `index`, or a chunk is wrong, `light` becomes as it was when it was new.
///
/// # Safety
/// Each pointer is null or valid, and so are the chunks that `world` describes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_lighter_light_chunk(
    lighter: *mut bitvox_lighter,
    table: *const bitvox_block_table,
    world: *const bitvox_world,
    index: bitvox_position,
    chunks_above: usize,
    light: *mut bitvox_chunk_light,
) -> bitvox_status {
    // SAFETY: the caller guarantees that every pointer and length is valid.
    report(|| unsafe {
        let lighter = &mut as_mut("lighter", lighter)?.0;
        let table = &as_ref("table", table)?.0;
        let light = &mut as_mut("light", light)?.0;
        with_chunks(world, index, |chunk_at| {
            lighter.light_chunk(table, chunks_above, chunk_at, light)
        })
    })
}

/// Frees a lighter. Does nothing if `lighter` is null.
///
/// # Safety
/// Nothing uses the lighter again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_lighter_free(lighter: *mut bitvox_lighter) {
    // SAFETY: the pointer came from `bitvox_lighter_new`, and the caller gives it up.
    unsafe { free_box(lighter) }
}

/// Creates room for a chunk's light, which starts as full sky light for a chunk of size 0. Free it
/// with bitvox_chunk_light_free().
///
/// # Safety
/// `light` is null or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_chunk_light_new(
    light: *mut *mut bitvox_chunk_light,
) -> bitvox_status {
    // SAFETY: the caller guarantees that `light` is null or valid.
    unsafe { create("light", light, || Ok(bitvox_chunk_light(ChunkLight::default()))) }
}

/// Gives the light of one voxel, counted from the chunk's lowest. Each coordinate runs from -1 to
/// the chunk's side, and is clamped to that range.
///
/// # Safety
/// Each pointer is null or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_chunk_light_get(
    light: *const bitvox_chunk_light,
    voxel: bitvox_position,
    value: *mut bitvox_light,
) -> bitvox_status {
    // SAFETY: the caller guarantees that every pointer is null or valid.
    report(|| unsafe {
        let value = init_output("value", value)?;
        *value = as_ref("light", light)?.0.get(voxel.into()).into();
        Ok(())
    })
}

/// Writes the smooth light at the four corners of a face. `cell` is the voxel in front of the face,
/// and `face` is from 0 to 5, for +x, -x, +y, -y, +z and -z. Along the width and the height of
/// bitvox_quad, the corners are (0, 0), (1, 0), (1, 1) and (0, 1).
///
/// # Safety
/// Each pointer is null or valid, and `corners` has room for four values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_chunk_light_corners(
    light: *const bitvox_chunk_light,
    cell: bitvox_position,
    face: u8,
    corners: *mut bitvox_light,
) -> bitvox_status {
    // SAFETY: the caller guarantees that every pointer is null or valid, and the room.
    report(|| unsafe {
        let corners = init_output::<[bitvox_light; 4]>("corners", corners.cast())?;
        let face = choose("face", face, "direction from 0 to 5", Face::ALL)?;
        *corners = as_ref("light", light)?.0.corners(cell.into(), face).map(Into::into);
        Ok(())
    })
}

/// Compares two lights. If a chunk's blocks have not changed and its new light equals its old light,
/// its mesh is the same too.
///
/// # Safety
/// Each pointer is null or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_chunk_light_equal(
    light: *const bitvox_chunk_light,
    other: *const bitvox_chunk_light,
    equal: *mut bool,
) -> bitvox_status {
    // SAFETY: the caller guarantees that every pointer is null or valid.
    report(|| unsafe {
        let equal = init_output("equal", equal)?;
        *equal = as_ref("light", light)?.0 == as_ref("other", other)?.0;
        Ok(())
    })
}

/// Frees a chunk's light. Does nothing if `light` is null.
///
/// # Safety
/// Nothing uses the light again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_chunk_light_free(light: *mut bitvox_chunk_light) {
    // SAFETY: the pointer came from `bitvox_chunk_light_new`, and the caller gives it up.
    unsafe { free_box(light) }
}
