//! Converts pointers from C into references, after checking that they are not null or misaligned.
//!
//! Each function takes the `name` of the C argument, for the error message.

use std::mem::MaybeUninit;

use crate::error::{Error, Result, bad_value, bitvox_status, report};

fn check<T>(name: &str, pointer: *const T) -> Result<()> {
    let message = if pointer.is_null() {
        format!("`{name}` is null")
    } else if !pointer.is_aligned() {
        format!("`{name}` is not aligned to {} bytes", align_of::<T>())
    } else {
        return Ok(());
    };
    Err(Error { status: bitvox_status::BadPointer, message })
}

fn check_array<T>(name: &str, pointer: *const T, count: usize) -> Result<()> {
    check(name, pointer)?;
    if count > isize::MAX as usize / size_of::<T>() {
        return Err(bad_value(format!("`{name}` cannot have {count} elements")));
    }
    Ok(())
}

/// Converts a pointer into a shared reference.
///
/// # Safety
/// `pointer` is null, is misaligned, or points to a `T` that nothing changes during `'a`.
pub unsafe fn as_ref<'a, T>(name: &str, pointer: *const T) -> Result<&'a T> {
    check(name, pointer)?;
    // SAFETY: the pointer is aligned and not null, so the caller guarantees that it is valid.
    Ok(unsafe { &*pointer })
}

/// Converts a pointer that may be null into a shared reference.
///
/// # Safety
/// As for [`as_ref`].
pub unsafe fn as_optional<'a, T>(name: &str, pointer: *const T) -> Result<Option<&'a T>> {
    // SAFETY: the caller guarantees that a pointer that is not null is valid.
    if pointer.is_null() { Ok(None) } else { unsafe { as_ref(name, pointer) }.map(Some) }
}

/// Checks that a pointer to a function is not null.
pub fn as_function<F>(name: &str, function: Option<F>) -> Result<F> {
    let null = || Error { status: bitvox_status::BadPointer, message: format!("`{name}` is null") };
    function.ok_or_else(null)
}

/// Converts a pointer into a mutable reference.
///
/// # Safety
/// `pointer` is null, is misaligned, or points to a `T` that nothing else uses during `'a`.
pub unsafe fn as_mut<'a, T>(name: &str, pointer: *mut T) -> Result<&'a mut T> {
    check(name, pointer)?;
    // SAFETY: the pointer is aligned and not null, so the caller guarantees that it is valid.
    Ok(unsafe { &mut *pointer })
}

/// Sets an output parameter to its default value and returns a reference to it. A call that fails
/// later then leaves an empty result, with no dangling pointers.
///
/// # Safety
/// `pointer` is null, is misaligned, or points to room for a `T` that nothing else uses during `'a`.
pub unsafe fn init_output<'a, T: Default>(name: &str, pointer: *mut T) -> Result<&'a mut T> {
    // SAFETY: the caller guarantees the room, and a `MaybeUninit` may hold any bytes.
    let output = unsafe { as_mut(name, pointer.cast::<MaybeUninit<T>>()) }?;
    Ok(output.write(T::default()))
}

/// Converts a pointer and a length into a slice. The pointer may be null if `count` is 0.
///
/// # Safety
/// `pointer` is null, is misaligned, or points to `count` elements that nothing changes during `'a`.
pub unsafe fn as_slice<'a, T>(name: &str, pointer: *const T, count: usize) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check_array(name, pointer, count)?;
    // SAFETY: the pointer is aligned and not null, the size fits in an `isize`, and the caller
    // guarantees that the elements are valid.
    Ok(unsafe { std::slice::from_raw_parts(pointer, count) })
}

/// Converts a pointer and a length into a slice to write to. The pointer may be null if `count` is 0.
///
/// # Safety
/// `pointer` is null, is misaligned, or points to room for `count` elements that nothing else uses
/// during `'a`.
pub unsafe fn as_mut_slice<'a, T>(
    name: &str,
    pointer: *mut T,
    count: usize,
) -> Result<&'a mut [MaybeUninit<T>]> {
    if count == 0 {
        return Ok(&mut []);
    }
    check_array(name, pointer, count)?;
    // SAFETY: the pointer and the size are checked, and the caller guarantees the room.
    Ok(unsafe { std::slice::from_raw_parts_mut(pointer.cast(), count) })
}

/// Returns a pointer to the first element of a slice, or null if the slice is empty.
pub fn ptr_or_null<T>(slice: &[T]) -> *const T {
    if slice.is_empty() { std::ptr::null() } else { slice.as_ptr() }
}

/// The body of a function that creates an object: boxes what `make` returns, and stores its pointer
/// in `*output`. On failure that is null.
///
/// # Safety
/// `output` is null, is misaligned, or points to room for a pointer.
pub unsafe fn create<T>(
    name: &str,
    output: *mut *mut T,
    make: impl FnOnce() -> Result<T>,
) -> bitvox_status {
    report(|| {
        // SAFETY: the caller guarantees the room.
        let output = unsafe { init_output(name, output) }?;
        *output = Box::into_raw(Box::new(make()?));
        Ok(())
    })
}

/// Frees a box, given its pointer. Does nothing if the pointer is null.
///
/// # Safety
/// `pointer` is null or came from `Box::into_raw`, and nothing uses it again.
pub unsafe fn free_box<T>(pointer: *mut T) {
    if !pointer.is_null() {
        // SAFETY: the caller gives up the box.
        drop(unsafe { Box::from_raw(pointer) });
    }
}
