//! Lists the chunks that an edit affects.

use std::ffi::c_void;

use bitvox_mesh::{ChunkError, ChunkView, Lighter, dirty_chunks};

use crate::error::{Result, bad_value, bitvox_status, report};
use crate::pointers::{as_function, as_ref};
use crate::world::bitvox_position;

/// Receives the index of a chunk. `user` is the pointer that you passed with the function.
pub type bitvox_chunk_visitor =
    Option<unsafe extern "C" fn(user: *mut c_void, index: bitvox_position)>;

/// Calls `visit` once for each chunk that has a voxel within `reach` of `voxel` along every axis.
/// With a `reach` of 1, these are the chunks to mesh again after that voxel has changed.
/// `chunk_size` points to the three sides of a chunk.
///
/// # Safety
/// Each pointer is null or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_dirty_chunks(
    voxel: bitvox_position,
    chunk_size: *const usize,
    reach: u8,
    visit: bitvox_chunk_visitor,
    user: *mut c_void,
) -> bitvox_status {
    let chunks = |size| Ok(dirty_chunks(voxel.into(), size, reach.into()));
    // SAFETY: the caller guarantees that every pointer is null or valid.
    report(|| unsafe { visit_all(chunk_size, chunks, visit, user) })
}

/// Calls `visit` once for each chunk to light again after `voxel` has changed. They include the
/// chunks to mesh again. `chunk_size` points to the three sides of a chunk.
///
/// `bottom` is the y of the first block under `voxel` that hides the sky. Any lower y, such as the
/// floor of your world, is right too, but lists more chunks. It may be at most the height of 4,096
/// chunks below `voxel`.
///
/// # Safety
/// Each pointer is null or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_dirty_light_chunks(
    voxel: bitvox_position,
    chunk_size: *const usize,
    bottom: i32,
    visit: bitvox_chunk_visitor,
    user: *mut c_void,
) -> bitvox_status {
    let chunks = |size: [usize; 3]| {
        let lowest = voxel.y.saturating_sub((Lighter::MAX_CHUNKS_ABOVE * size[1]) as i32);
        if bottom < lowest {
            return Err(bad_value(format!(
                "`bottom` is {bottom}, but must be at least {lowest}, which is {} chunks below `voxel`",
                Lighter::MAX_CHUNKS_ABOVE
            )));
        }
        Ok(Lighter::dirty_chunks(voxel.into(), size, bottom))
    };
    // SAFETY: the caller guarantees that every pointer is null or valid.
    report(|| unsafe { visit_all(chunk_size, chunks, visit, user) })
}

/// Checks the size, and visits the `chunks` that are listed for it.
///
/// # Safety
/// `chunk_size` is null or points to three sides, and `visit` may be called with `user`.
unsafe fn visit_all<I: Iterator<Item = [i32; 3]>>(
    chunk_size: *const usize,
    chunks: impl FnOnce([usize; 3]) -> Result<I>,
    visit: bitvox_chunk_visitor,
    user: *mut c_void,
) -> Result<()> {
    // SAFETY: the caller guarantees that there are three sides.
    let &size = unsafe { as_ref::<[usize; 3]>("chunk_size", chunk_size.cast()) }?;
    if size.iter().any(|side| !(1..=ChunkView::MAX_SIDE).contains(side)) {
        return Err(ChunkError::Size { size }.into());
    }
    let visit = as_function("visit", visit)?;
    for index in chunks(size)? {
        // SAFETY: the caller guarantees that the function accepts `user`.
        unsafe { visit(user, index.into()) };
    }
    Ok(())
}
