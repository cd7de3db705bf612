//! The functions of the page's scripts that the viewer calls.

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// The class of this name in `page/script-host.js`.
    pub type ScriptHost;

    /// Replaces the chunk builders with `count` new ones. `scene` is from `files::encode_scene`.
    #[wasm_bindgen(method, js_name = startBuilders)]
    pub fn start_builders(this: &ScriptHost, scene: Vec<u8>, count: usize);

    /// Sends an encoded message to the chunk builder with this index.
    #[wasm_bindgen(method, js_name = sendToBuilder)]
    pub fn send_to_builder(this: &ScriptHost, builder: usize, message: Vec<u8>);

    /// Starts a worker that passes `job` to `job::run_job`.
    #[wasm_bindgen(method, js_name = startJob)]
    pub fn start_job(this: &ScriptHost, job: Vec<u8>);

    /// Stops the job's worker. The scripts then call `Page::finish_cancelled_job`.
    #[wasm_bindgen(method, js_name = cancelJob)]
    pub fn cancel_job(this: &ScriptHost);

    /// Ends the pointer lock.
    #[wasm_bindgen(method, js_name = releaseMouse)]
    pub fn release_mouse(this: &ScriptHost);

    /// Goes back in the browser's history.
    #[wasm_bindgen(method, js_name = goBack)]
    pub fn go_back(this: &ScriptHost);

    /// Puts text on the clipboard.
    #[wasm_bindgen(method)]
    pub fn copy(this: &ScriptHost, text: &str);
}

/// Converts an error for JavaScript. The message has all its causes, as the desktop program prints it.
pub fn js_error(error: impl Into<anyhow::Error>) -> JsError {
    JsError::new(&format!("{:#}", error.into()))
}
