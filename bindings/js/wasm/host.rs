//! Hands results to JavaScript, which copies them before it returns.

use std::error::Error;

use bytemuck::{NoUninit, cast_slice};

pub type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

// SAFETY: both only read the bytes, and WebAssembly checks their bounds.
#[link(wasm_import_module = "host")]
unsafe extern "C" {
    safe fn take_array(start: *const u8, bytes: usize);
    safe fn take_error(start: *const u8, bytes: usize);
}

/// Gives the next of a call's results.
pub fn give<T: NoUninit>(array: &[T]) {
    let bytes: &[u8] = cast_slice(array);
    take_array(bytes.as_ptr(), bytes.len());
}

/// Runs the body of an exported function that can fail.
pub fn report(body: impl FnOnce() -> Result) {
    if let Err(error) = body() {
        let message = error.to_string();
        take_error(message.as_ptr(), message.len());
    }
}
