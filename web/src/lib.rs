//! bitvox's viewer in a web page. All of it runs in Web Workers, each with its own instance: one has
//! the viewer and the canvas, some build chunks, and one more runs a job. `page/` has their scripts.
//!
//! | File | Job |
//! |---|---|
//! | `screen` | a device for the canvas |
//! | `page`, `scenes`, `events`, `status` | the viewer: its frames, what it shows, its input, and what the page shows of it |
//! | `files` | the user's files |
//! | `builder`, `job` | the other workers |

#![forbid(unsafe_code)]

mod builder;
mod events;
mod files;
mod host;
mod job;
mod page;
mod scenes;
mod screen;
mod status;

use wasm_bindgen::prelude::*;

/// A panic is then an error with its message.
#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
}
