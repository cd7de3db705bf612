//! What the scripts do for the viewer.

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// The one in `page/view.js`.
    pub type Host;

    /// Replaces the builders with some for another scene.
    #[wasm_bindgen(method, js_name = startBuilders)]
    pub fn start_builders(this: &Host, opening: Vec<u8>, count: usize);

    #[wasm_bindgen(method)]
    pub fn order(this: &Host, builder: usize, order: Vec<u8>);

    #[wasm_bindgen(method, js_name = startJob)]
    pub fn start_job(this: &Host, opening: Vec<u8>, arguments: Vec<String>);

    #[wasm_bindgen(method)]
    pub fn copy(this: &Host, text: &str);
}

/// With all its causes, as the program prints it.
pub fn thrown(error: impl Into<anyhow::Error>) -> JsError {
    JsError::new(&format!("{:#}", error.into()))
}
