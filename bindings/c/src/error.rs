//! Converts Rust errors and panics into a status code and a per-thread error message.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use bitvox_formats::volume::VolumeError;
use bitvox_mesh::{ChunkError, VoxelsError};

/// The result of a call: BITVOX_STATUS_OK, or the kind of error.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum bitvox_status {
    /// The call succeeded.
    Ok = 0,
    /// A pointer is null, or is not aligned for its type.
    BadPointer = 1,
    /// The size along x, y or z is too small or too large.
    BadSize = 2,
    /// The strides make voxels overlap, or make an index overflow.
    BadStrides = 3,
    /// An array ends before its last voxel.
    ShortArray = 4,
    /// An argument other than a size or a stride is out of range.
    BadValue = 5,
    /// A volume has too many different ids, or its mesh does not fit in memory or in 32-bit indices.
    TooLarge = 6,
    /// bitvox panicked, which is a bug. Free the object that you passed to the call.
    Internal = 7,
}

/// A failed call: the status to return, and the message for `bitvox_last_error`.
pub struct Error {
    pub status: bitvox_status,
    pub message: String,
}

pub type Result<T> = std::result::Result<T, Error>;

impl From<VoxelsError> for Error {
    fn from(error: VoxelsError) -> Self {
        use VoxelsError::*;
        let status = match error {
            Size { .. } => bitvox_status::BadSize,
            Overlap { .. } | Overflow { .. } => bitvox_status::BadStrides,
            ShortIds { .. } | ShortLight { .. } => bitvox_status::ShortArray,
            _ => bitvox_status::BadValue,
        };
        Self { status, message: error.to_string() }
    }
}

impl From<ChunkError> for Error {
    fn from(error: ChunkError) -> Self {
        use ChunkError::*;
        let status = match error {
            Size { .. } | NeighbourSize { .. } | LightSize { .. } | OddSize { .. } => {
                bitvox_status::BadSize
            }
            Strides(_) => bitvox_status::BadStrides,
            ShortIds { .. } | ShortLight { .. } | ShortWords { .. } => bitvox_status::ShortArray,
            _ => bitvox_status::BadValue,
        };
        // Rust's messages name a chunk by its offset. C has indices, which `with_chunks` adds.
        let message = match error {
            PaletteIndex { voxel, index, entries, .. } => format!(
                "voxel {voxel:?} has the palette index {index}, but `palette_count` is {entries}"
            ),
            NeighbourSize { size, expected, .. } => {
                format!("`size` is {size:?}, but another chunk has the size {expected:?}")
            }
            UnknownId { id, blocks, .. } => UnknownId { offset: None, id, blocks }.to_string(),
            _ => error.to_string(),
        };
        Self { status, message }
    }
}

impl From<VolumeError> for Error {
    fn from(error: VolumeError) -> Self {
        use VolumeError::*;
        let status = match error {
            Size { .. } => bitvox_status::BadSize,
            Short { .. } => bitvox_status::ShortArray,
            TooManyIds | TooManyQuads | TooManyVertices | OutOfMemory => bitvox_status::TooLarge,
            _ => bitvox_status::BadValue,
        };
        Self { status, message: error.to_string() }
    }
}

pub fn bad_value(message: String) -> Error {
    Error { status: bitvox_status::BadValue, message }
}

/// Converts the `number` of a C enum, such as `bitvox_pass`, into one of `choices`. `name` is the
/// argument's or field's name, and `expected` says what it must be.
pub fn choose<T: Copy, const N: usize>(
    name: impl Display,
    number: u8,
    expected: &str,
    choices: [T; N],
) -> Result<T> {
    let wrong = || bad_value(format!("`{name}` is {number}, which is not a {expected}"));
    choices.get(usize::from(number)).copied().ok_or_else(wrong)
}

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
}

/// Returns the message of this thread's latest failed call, in UTF-8, or "" if no call has failed.
/// The string is valid until the thread's next failed call.
#[unsafe(no_mangle)]
pub extern "C" fn bitvox_last_error() -> *const c_char {
    MESSAGE.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// Runs the body of an exported function. If the body fails or panics, stores the message for
/// `bitvox_last_error` and returns the status of the error.
pub fn report(body: impl FnOnce() -> Result<()>) -> bitvox_status {
    let result = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str);
        let cause = cause.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        let message = format!("a fault in bitvox: {cause}");
        Err(Error { status: bitvox_status::Internal, message })
    });
    let Err(Error { status, message }) = result else { return bitvox_status::Ok };
    // An exiting thread may have lost its thread-local storage. It then gets only the status.
    let _ = MESSAGE.try_with(|last| last.replace(CString::new(message).unwrap_or_default()));
    status
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_and_a_message_of_that_thread_alone() {
        let message = || MESSAGE.with_borrow(|message| message.to_str().unwrap().to_owned());
        assert_eq!(report(|| panic!("plain")), bitvox_status::Internal);
        assert_eq!(message(), "a fault in bitvox: plain");
        assert_eq!(report(|| panic!("row {}", message().len())), bitvox_status::Internal);
        assert_eq!(message(), "a fault in bitvox: row 24");
        assert_eq!(std::thread::spawn(message).join().unwrap(), "");
    }
}
