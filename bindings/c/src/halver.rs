//! Halves stored chunks, for coarser levels of detail.

use bitvox_mesh::{Halver, Layout};

use crate::block_table::bitvox_block_table;
use crate::error::{Error, Result, bitvox_status, report};
use crate::options::rule_from_kinds;
use crate::pointers::{as_mut, as_mut_slice, as_ref, create, free_box, init_output};
use crate::world::{bitvox_chunk_view, bitvox_position, bitvox_storage, bitvox_world, with_chunks};

/// Makes chunks whose voxels are twice as large. A coarse voxel is filled if at least four of its
/// eight fine voxels are, and takes the commonest id among those that are seen from above. Only one
/// thread may use a halver at a time.
pub struct bitvox_halver {
    halver: Halver,
    ids: Vec<u16>,
}

/// Creates a halver for the blocks of `table`. Cubes, fluids and shapes that stop light count as
/// filled. Free it with bitvox_halver_free(). On failure `*halver` is null.
///
/// # Safety
/// Each pointer is null or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_halver_new(
    table: *const bitvox_block_table,
    halver: *mut *mut bitvox_halver,
) -> bitvox_status {
    // SAFETY: the caller guarantees that every pointer is null or valid.
    unsafe {
        create("halver", halver, || {
            Ok(bitvox_halver { halver: Halver::new(&as_ref("table", table)?.0), ids: Vec::new() })
        })
    }
}

/// Creates a halver for the `kinds` of bitvox_mesher_options. Opaque and translucent ids count as
/// filled. Free it with bitvox_halver_free(). On failure `*halver` is null.
///
/// # Safety
/// Each pointer is null or valid, and `kinds` is as long as its count says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_halver_from_kinds(
    kinds: *const u8,
    kind_count: usize,
    halver: *mut *mut bitvox_halver,
) -> bitvox_status {
    // SAFETY: the caller guarantees that every pointer and length is valid.
    unsafe {
        create("halver", halver, || {
            let halver = Halver::from_kinds(rule_from_kinds(kinds, kind_count)?);
            Ok(bitvox_halver { halver, ids: Vec::new() })
        })
    }
}

/// Writes to `ids` a chunk with half as many voxels along each side as `*fine`, whose sides must be
/// even. `*coarse` describes the result, in which x runs fastest, then z, then y. On failure it is
/// all zeros. The outputs may overlap the input.
///
/// # Safety
/// Each pointer is null or valid, and each array is as long as its count says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_halver_halve(
    halver: *mut bitvox_halver,
    fine: *const bitvox_chunk_view,
    ids: *mut u16,
    id_count: usize,
    coarse: *mut bitvox_chunk_view,
) -> bitvox_status {
    // SAFETY: the caller guarantees that every pointer and length is valid. Each input is read
    // before the output that may overlap it is borrowed.
    report(|| unsafe {
        let fine = as_ref("fine", fine).copied();
        let coarse = init_output("coarse", coarse)?;
        let halver = as_mut("halver", halver)?;
        let size = halver.halver.halve(fine?.view()?, &mut halver.ids)?.size();
        *coarse = halver.copy_to(size, ids, id_count)?;
        Ok(())
    })
}

/// Writes to `ids` one chunk that stands for the 2 x 2 x 2 chunks from `first` upwards, and has
/// their size. `*coarse` describes the result, in which x runs fastest, then z, then y. It is all
/// zeros on failure, and if none of the eight chunks exists.
///
/// # Safety
/// Each pointer is null or valid, and so are the chunks that `world` describes. `ids` has room for
/// `id_count` ids.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_halver_halve_eight(
    halver: *mut bitvox_halver,
    world: *const bitvox_world,
    first: bitvox_position,
    ids: *mut u16,
    id_count: usize,
    coarse: *mut bitvox_chunk_view,
) -> bitvox_status {
    // SAFETY: the caller guarantees that every pointer and length is valid.
    report(|| unsafe {
        let coarse = init_output("coarse", coarse)?;
        let halver = as_mut("halver", halver)?;
        let size = with_chunks(world, first, |chunk_at| {
            Ok(halver.halver.halve_eight(chunk_at, &mut halver.ids)?.map(|chunk| chunk.size()))
        })?;
        if let Some(size) = size {
            *coarse = halver.copy_to(size, ids, id_count)?;
        }
        Ok(())
    })
}

/// Frees a halver. Does nothing if `halver` is null.
///
/// # Safety
/// Nothing uses the halver again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_halver_free(halver: *mut bitvox_halver) {
    // SAFETY: the pointer came from a function that creates halvers, and the caller gives it up.
    unsafe { free_box(halver) }
}

impl bitvox_halver {
    /// Copies the latest result, a chunk of `size`, to the caller's array, and describes it there.
    ///
    /// # Safety
    /// `ids` is null, or has room for `id_count` ids.
    unsafe fn copy_to(
        &self,
        size: [usize; 3],
        ids: *mut u16,
        id_count: usize,
    ) -> Result<bitvox_chunk_view> {
        let needed = self.ids.len();
        if id_count < needed {
            let message =
                format!("`id_count` is {id_count}, but the coarse chunk has {needed} voxels");
            return Err(Error { status: bitvox_status::ShortArray, message });
        }
        // SAFETY: the caller guarantees the room.
        unsafe { as_mut_slice("ids", ids, needed) }?.write_copy_of_slice(&self.ids);
        Ok(bitvox_chunk_view {
            storage: bitvox_storage::Dense as u8,
            size,
            ids: ids.cast(),
            id_bytes: size_of::<u16>(),
            id_count: needed,
            strides: Layout::contiguous(size).strides,
            ..Default::default()
        })
    }
}
