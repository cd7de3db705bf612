//! Merged boxes for a physics engine.

use bitvox_mesh::CollisionBoxes;

use crate::block_table::bitvox_block_table;
use crate::block_type::bitvox_box;
use crate::error::{bitvox_status, report};
use crate::pointers::{as_mut, as_ref, create, free_box, init_output, ptr_or_null};
use crate::world::bitvox_chunk_view;

/// Merges blocks into boxes. It owns the boxes of the latest chunk. Only one thread may use it at a
/// time.
pub struct bitvox_box_merger(CollisionBoxes);

/// The boxes that bodies collide with in one chunk, in blocks from the chunk's lowest corner.
#[repr(C)]
#[derive(Default)]
pub struct bitvox_collision_boxes {
    /// The length of `boxes`.
    pub box_count: usize,
    /// The boxes, or null if there are none.
    pub boxes: *const bitvox_box,
}

/// Creates a box merger. Free it with bitvox_box_merger_free().
///
/// # Safety
/// `merger` is null or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_box_merger_new(
    merger: *mut *mut bitvox_box_merger,
) -> bitvox_status {
    // SAFETY: the caller guarantees that `merger` is null or valid.
    unsafe { create("merger", merger, || Ok(bitvox_box_merger(CollisionBoxes::default()))) }
}

/// Covers exactly what bodies collide with in a chunk. Whole cubes merge whatever their ids, and so
/// do equal boxes of shapes that touch, such as a floor of slabs.
///
/// The array in `*boxes` belongs to the merger, and is valid until it merges again or is freed. On
/// failure `*boxes` is empty.
///
/// # Safety
/// Each pointer is null or valid, and each array is as long as its count says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_box_merger_merge(
    merger: *mut bitvox_box_merger,
    table: *const bitvox_block_table,
    chunk: *const bitvox_chunk_view,
    boxes: *mut bitvox_collision_boxes,
) -> bitvox_status {
    // SAFETY: the caller guarantees that every pointer and length is valid.
    report(|| unsafe {
        let output = init_output("boxes", boxes)?;
        let merged = &mut as_mut("merger", merger)?.0;
        as_ref("table", table)?.0.collision_boxes(as_ref("chunk", chunk)?.view()?, merged)?;
        output.box_count = merged.boxes().len();
        output.boxes = ptr_or_null(merged.boxes()).cast();
        Ok(())
    })
}

/// Frees a box merger and its boxes. Does nothing if `merger` is null.
///
/// # Safety
/// Nothing uses the merger or its boxes again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_box_merger_free(merger: *mut bitvox_box_merger) {
    // SAFETY: the pointer came from `bitvox_box_merger_new`, and the caller gives it up.
    unsafe { free_box(merger) }
}
