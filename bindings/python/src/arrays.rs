//! Zero-copy conversions between NumPy arrays and Rust slices. Every `unsafe` block is in this file.

use std::slice;

use bytemuck::{Pod, try_cast_slice};
use numpy::ndarray::{ArrayView, Dimension};
use numpy::npyffi::_PyArray_GET_ITEM_DATA;
use numpy::prelude::*;
use numpy::{Element, PyArray, PyUntypedArray};
use pyo3::PyClass;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::pyclass::boolean_struct::True;

use crate::value_error;

/// A borrowed view of a three-dimensional NumPy array of integers or booleans.
pub struct VoxelArray<'a> {
    /// The array's memory, from the element at the lowest address to the end of the element at the
    /// highest address.
    pub bytes: &'a [u8],
    pub size: [usize; 3],
    /// The distance between neighbouring elements along each axis, in bytes. It may be negative.
    pub strides: [isize; 3],
    pub item_bytes: usize,
    pub is_bool: bool,
}

impl<'a> VoxelArray<'a> {
    pub fn new(array: &'a Bound<PyUntypedArray>) -> PyResult<Self> {
        let dtype = array.dtype();
        let (Ok(size), Ok(strides), b'b' | b'i' | b'u') = (
            <[usize; 3]>::try_from(array.shape()),
            <[isize; 3]>::try_from(array.strides()),
            dtype.kind(),
        ) else {
            return Err(PyTypeError::new_err("expected integers in three dimensions"));
        };
        let item_bytes = dtype.itemsize();
        let is_bool = dtype.kind() == b'b';
        if size.contains(&0) {
            return Ok(Self { bytes: &[], size, strides, item_bytes, is_bool });
        }
        let (offset, length) = memory_range(size, strides, item_bytes).ok_or_else(|| {
            PyValueError::new_err(format!("the strides {strides:?} overflow at shape {size:?}"))
        })?;
        // SAFETY: the range runs from the array's lowest element to the end of its highest.
        let bytes = unsafe { memory(array, offset, length) };
        Ok(Self { bytes, size, strides, item_bytes, is_bool })
    }

    /// The array's memory as items of type `T`, and its strides in items.
    pub fn items<T: Pod>(&self) -> PyResult<(&'a [T], [usize; 3])> {
        let strides = self.strides.map(|stride| stride.max(0) as usize / size_of::<T>());
        Ok((try_cast_slice(self.bytes).map_err(value_error)?, strides))
    }
}

/// Borrows the items of a contiguous array of `T`.
pub fn as_slice<'a, T: Pod>(array: &'a Bound<PyUntypedArray>) -> PyResult<&'a [T]> {
    if !array.is_contiguous() {
        return Err(PyValueError::new_err("the palette and the words must stay contiguous"));
    }
    if array.is_empty() {
        return Ok(&[]);
    }
    // SAFETY: the elements of a contiguous array follow its first without gaps.
    let bytes = unsafe { memory(array, 0, array.len() * array.dtype().itemsize()) };
    try_cast_slice(bytes).map_err(value_error)
}

/// Borrows `length` bytes of an array, from `offset` bytes after its first element.
///
/// # Safety
/// The range must lie within the array's elements.
unsafe fn memory<'a>(array: &'a Bound<PyUntypedArray>, offset: isize, length: usize) -> &'a [u8] {
    // SAFETY: an array's elements lie in one buffer, which lives as long as `array` does. As with
    // NumPy's own functions, the caller must not write to the array from another thread meanwhile.
    unsafe {
        let origin = (*_PyArray_GET_ITEM_DATA(array.as_array_ptr())).data.cast::<u8>();
        slice::from_raw_parts(origin.offset(offset), length)
    }
}

/// Returns the offset of an array's lowest byte from element (0, 0, 0), and the length of its memory
/// in bytes. Returns `None` on overflow.
fn memory_range(
    size: [usize; 3],
    strides: [isize; 3],
    item_bytes: usize,
) -> Option<(isize, usize)> {
    let mut offset = 0;
    let mut length = item_bytes as isize;
    for (side, stride) in size.into_iter().zip(strides) {
        let extent = stride.checked_mul(side as isize - 1)?;
        length = length.checked_add(extent.checked_abs()?)?;
        offset += extent.min(0);
    }
    Some((offset, length as usize))
}

/// A Python class whose objects can own the memory that NumPy arrays point into.
///
/// # Safety
/// Data that can be borrowed from a `&Self` must not change or move until the object is dropped.
pub unsafe trait ArrayOwner: PyClass<Frozen = True> + Sync {}

/// Returns a read-only NumPy array that points into `owner`'s memory and keeps `owner` alive.
pub fn readonly_view<'py, O: ArrayOwner, T: Element, D: Dimension>(
    owner: &Bound<'py, O>,
    part: impl FnOnce(&O) -> ArrayView<T, D>,
) -> Bound<'py, PyArray<T, D>> {
    // SAFETY: the view is borrowed from `owner`, which never changes that data. `owner` becomes the
    // array's base object, so it outlives the array.
    let array = unsafe { PyArray::borrow_from_array(&part(owner.get()), owner.clone().into_any()) };
    array.readwrite().make_nonwriteable();
    array
}
