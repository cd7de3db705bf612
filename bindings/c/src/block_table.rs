//! The table that says what each block id is.

use bitvox_mesh::BlockTable;

use crate::block_type::bitvox_block_type;
use crate::error::{Error, bad_value, bitvox_status, report};
use crate::options::KINDS;
use crate::pointers::{as_mut_slice, as_ref, as_slice, create, free_box, init_output};

/// The shape, textures, light and collision of every block id. Threads may share one table.
pub struct bitvox_block_table(pub(crate) BlockTable);

/// The table of corners that a vertex shader needs for block vertices. Upload it once, as a storage
/// buffer or an RGBA32UI texture.
#[repr(C)]
#[derive(Default)]
pub struct bitvox_block_corners {
    /// The number of rows, which is at least 1.
    pub row_count: usize,
    /// Four words for each row, which bitvox_unpack_block() in the shaders reads.
    pub rows: *const u32,
}

/// Creates a table in which id n is `types[n]`. Free it with bitvox_block_table_free(). On failure
/// `*table` is null, and the message names the block.
///
/// # Safety
/// Each pointer is null or valid, and each array is as long as its count says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_block_table_new(
    types: *const bitvox_block_type,
    type_count: usize,
    table: *mut *mut bitvox_block_table,
) -> bitvox_status {
    // SAFETY: the caller guarantees that every pointer and length is valid.
    unsafe {
        create("table", table, || {
            let mut blocks = Vec::new();
            for (id, block) in as_slice("types", types, type_count)?.iter().enumerate() {
                blocks.push(block.block_type().map_err(|Error { status, message }| Error {
                    status,
                    message: format!("block {id}: {message}"),
                })?);
            }
            let table = BlockTable::new(blocks).map_err(|error| bad_value(error.to_string()))?;
            Ok(bitvox_block_table(table))
        })
    }
}

/// Gives the table of corners. Its rows belong to `table`, and are valid until that is freed.
///
/// # Safety
/// Each pointer is null or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_block_table_corners(
    table: *const bitvox_block_table,
    corners: *mut bitvox_block_corners,
) -> bitvox_status {
    report(|| {
        // SAFETY: the caller guarantees that every pointer is null or valid.
        unsafe {
            let corners = init_output("corners", corners)?;
            let rows = as_ref("table", table)?.0.corners();
            *corners = bitvox_block_corners { row_count: rows.len(), rows: rows.as_ptr().cast() };
        }
        Ok(())
    })
}

/// Writes the bitvox_kind of the first `kind_count` ids, for the options of a plain bitvox_mesher.
/// Shapes are custom, and ids past the end of the table are opaque.
///
/// # Safety
/// Each pointer is null or valid, and `kinds` has room for `kind_count` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_block_table_kinds(
    table: *const bitvox_block_table,
    kinds: *mut u8,
    kind_count: usize,
) -> bitvox_status {
    report(|| {
        // SAFETY: the caller guarantees that every pointer and length is valid.
        let (table, kinds) =
            unsafe { (as_ref("table", table)?, as_mut_slice("kinds", kinds, kind_count)?) };
        for (id, kind) in kinds.iter_mut().enumerate() {
            let block = table.0.kind(id.try_into().unwrap_or(u16::MAX));
            kind.write(KINDS.iter().take_while(|&&other| other != block).count() as u8);
        }
        Ok(())
    })
}

/// Frees a table. Does nothing if `table` is null.
///
/// # Safety
/// Nothing uses the table or its corners again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_block_table_free(table: *mut bitvox_block_table) {
    // SAFETY: the pointer came from `bitvox_block_table_new`, and the caller gives it up.
    unsafe { free_box(table) }
}
