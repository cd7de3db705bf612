//! Pointers from C, with every check that can be made of them. `name` is for the message.

use std::mem::MaybeUninit;

use crate::error::{Error, Result, bad_value, bitvox_status};

fn check<T>(name: &str, pointer: *const T) -> Result<()> {
    let fault = match pointer {
        _ if pointer.is_null() => "is null".to_owned(),
        _ if !pointer.is_aligned() => format!("is not aligned to {} bytes", align_of::<T>()),
        _ => return Ok(()),
    };
    Err(Error(bitvox_status::BadPointer, format!("`{name}` {fault}")))
}

/// # Safety
/// Unless null or misaligned, it points to a `T` that nothing changes during `'a`.
pub unsafe fn shared<'a, T>(name: &str, pointer: *const T) -> Result<&'a T> {
    check(name, pointer)?;
    // SAFETY: checked above, and the caller promises the rest.
    Ok(unsafe { &*pointer })
}

/// # Safety
/// Unless null or misaligned, it points to a `T` that nothing else uses during `'a`.
pub unsafe fn unique<'a, T>(name: &str, pointer: *mut T) -> Result<&'a mut T> {
    check(name, pointer)?;
    // SAFETY: checked above, and the caller promises the rest.
    Ok(unsafe { &mut *pointer })
}

/// A place for a result. It is made empty first, so that a failed call leaves nothing dangling.
///
/// # Safety
/// Unless null or misaligned, it points to room for a `T` that nothing else uses during `'a`.
pub unsafe fn output<'a, T: Default>(name: &str, pointer: *mut T) -> Result<&'a mut T> {
    // SAFETY: the caller promises room, and any room is a `MaybeUninit`.
    Ok(unsafe { unique(name, pointer.cast::<MaybeUninit<T>>()) }?.write(T::default()))
}

/// An empty array may be null.
///
/// # Safety
/// Unless null or misaligned, it points to `count` elements that nothing changes during `'a`.
pub unsafe fn array<'a, T>(name: &str, pointer: *const T, count: usize) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check(name, pointer)?;
    if count > isize::MAX as usize / size_of::<T>() {
        return Err(bad_value(format!("`{name}` cannot have {count} elements")));
    }
    // SAFETY: checked above, and the caller promises the rest.
    Ok(unsafe { std::slice::from_raw_parts(pointer, count) })
}

/// Where a slice starts, or null if it is empty.
pub fn start<T>(slice: &[T]) -> *const T {
    slice.first().map_or(std::ptr::null(), |_| slice.as_ptr())
}

/// Drops what `Box::into_raw` gave. Null is ignored.
///
/// # Safety
/// Nothing uses it again.
pub unsafe fn free<T>(pointer: *mut T) {
    if !pointer.is_null() {
        // SAFETY: the caller gives up the box.
        drop(unsafe { Box::from_raw(pointer) });
    }
}
