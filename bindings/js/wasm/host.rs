//! Talks to JavaScript through imported callbacks. Those that take bytes copy them before they return.

use std::error::Error;

use bytemuck::{NoUninit, cast_slice};

pub type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

// SAFETY: the callbacks only read the bytes, and WebAssembly checks their bounds.
#[link(wasm_import_module = "host")]
unsafe extern "C" {
    safe fn take_array(start: *const u8, bytes: usize);
    safe fn take_error(start: *const u8, bytes: usize);
    safe fn voxel_at(x: i32, y: i32, z: i32) -> u32;
}

/// Sends one result array of the current call to JavaScript.
pub fn send_array<T: NoUninit>(array: &[T]) {
    let bytes: &[u8] = cast_slice(array);
    take_array(bytes.as_ptr(), bytes.len());
}

/// Asks the user's function for a voxel's id. If that function throws, the answer is 65,535, which
/// stops any ray.
pub fn ask_voxel([x, y, z]: [i32; 3]) -> u16 {
    voxel_at(x, y, z) as u16
}

/// Runs the body of an exported function and, if it fails, sends the error message to JavaScript.
pub fn report(body: impl FnOnce() -> Result) {
    if let Err(error) = body() {
        let message = error.to_string();
        take_error(message.as_ptr(), message.len());
    }
}
