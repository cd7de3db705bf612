//! The viewer is shipped as xz, which is under three quarters of its gzip and needs nothing of the host.
//! Browsers cannot read that, so this small module comes first.

#![forbid(unsafe_code)]

use std::io::Read;

use lzma_rust2::XzReader;
use wasm_bindgen::prelude::*;

/// The contents of an `.xz` file.
#[wasm_bindgen]
pub fn unpack(packed: &[u8]) -> Result<Vec<u8>, JsError> {
    let mut bytes = Vec::new();
    XzReader::new(packed, false)
        .read_to_end(&mut bytes)
        .map_err(|_| JsError::new("it is damaged"))?;
    Ok(bytes)
}
