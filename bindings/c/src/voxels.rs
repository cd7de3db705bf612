//! The caller's voxels.

use std::ffi::c_void;

use crate::error::Result;
use crate::pointers::array;

/// An array of yours. The id at (x, y, z) is `ids[x * strides[0] + y * strides[1] + z * strides[2]]`.
#[repr(C)]
pub struct bitvox_voxels {
    /// An array of uint8_t or uint16_t. A volume's may also be of uint32_t.
    pub ids: *const c_void,
    /// The size of one id.
    pub id_bytes: usize,
    /// How many ids the array holds.
    pub id_count: usize,
    /// Along x, y and z.
    pub size: [usize; 3],
    /// In ids, not bytes. They may be in any order, and may skip ids.
    pub strides: [usize; 3],
}

impl bitvox_voxels {
    /// # Safety
    /// `ids` points to `id_count` values of `T`.
    pub unsafe fn ids<T>(&self) -> Result<&[T]> {
        // SAFETY: the caller promises it.
        unsafe { array("ids", self.ids.cast(), self.id_count) }
    }
}
