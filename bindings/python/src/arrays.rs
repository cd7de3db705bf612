//! Between NumPy's arrays and Rust's slices, with no copy. All the `unsafe` is here.

use std::slice;

use numpy::ndarray::{ArrayView, Dimension};
use numpy::npyffi::_PyArray_GET_ITEM_DATA;
use numpy::prelude::*;
use numpy::{Element, PyArray, PyUntypedArray};
use pyo3::PyClass;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::pyclass::boolean_struct::True;

/// The memory of an array of integers or booleans with three dimensions.
pub struct Cells<'a> {
    /// From the cell that is first in memory to the end of the last.
    pub bytes: &'a [u8],
    pub size: [usize; 3],
    /// In bytes, as is `width`.
    pub strides: [isize; 3],
    pub width: usize,
    pub is_bool: bool,
}

impl<'a> Cells<'a> {
    pub fn of(array: &'a Bound<PyUntypedArray>) -> PyResult<Self> {
        let dtype = array.dtype();
        let (Ok(size), Ok(strides), b'b' | b'i' | b'u') = (
            <[usize; 3]>::try_from(array.shape()),
            <[isize; 3]>::try_from(array.strides()),
            dtype.kind(),
        ) else {
            return Err(PyTypeError::new_err("expected integers in three dimensions"));
        };
        let (width, is_bool) = (dtype.itemsize(), dtype.kind() == b'b');
        if size.contains(&0) {
            return Ok(Self { bytes: &[], size, strides, width, is_bool });
        }
        let (before, length) = span(size, strides, width).ok_or_else(|| {
            PyValueError::new_err(format!("the strides {strides:?} overflow at shape {size:?}"))
        })?;
        // SAFETY: an array's cells lie in one buffer, which lives as long as `array` does, and this
        // is the part from the first of them to the last. As for NumPy's own functions, the caller
        // must not write to it from another thread meanwhile.
        let bytes = unsafe {
            let origin = (*_PyArray_GET_ITEM_DATA(array.as_array_ptr())).data.cast::<u8>();
            slice::from_raw_parts(origin.offset(before), length)
        };
        Ok(Self { bytes, size, strides, width, is_bool })
    }
}

/// Where an array's memory starts, from cell (0, 0, 0), and its length.
fn span(size: [usize; 3], strides: [isize; 3], width: usize) -> Option<(isize, usize)> {
    let (mut before, mut length) = (0, width as isize);
    for (side, stride) in size.into_iter().zip(strides) {
        let reach = stride.checked_mul(side as isize - 1)?;
        length = length.checked_add(reach.checked_abs()?)?;
        before += reach.min(0);
    }
    Some((before, length as usize))
}

/// A class whose Python objects can own the memory of arrays.
///
/// # Safety
/// What can be borrowed from a `&Self` must not change or move until it is dropped.
pub unsafe trait Lender: PyClass<Frozen = True> + Sync {}

/// A read-only array of a part of `owner`, which it keeps alive.
pub fn lend<'py, O: Lender, T: Element, D: Dimension>(
    owner: &Bound<'py, O>,
    part: impl FnOnce(&O) -> ArrayView<T, D>,
) -> Bound<'py, PyArray<T, D>> {
    // SAFETY: the view is borrowed from `owner`, which is a `Lender`, and becomes the array's base.
    let array = unsafe { PyArray::borrow_from_array(&part(owner.get()), owner.clone().into_any()) };
    array.readwrite().make_nonwriteable();
    array
}
