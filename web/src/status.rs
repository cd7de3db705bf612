//! The viewer's state, for the HTML round the canvas and for the page's address.

use std::sync::atomic::Ordering;

use bitvox::internal::{HudLevel, Interface};
use serde::Serialize;
use wasm_bindgen::prelude::*;

use crate::page::Page;

/// The `Status` of `page/messages.d.ts`, which documents each field.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    is_ready: bool,
    is_at_rest: bool,
    title: String,
    adapter: String,
    query: String,
    visit: usize,
    mode: String,
    selection: &'static str,
    has_hud: bool,
    is_compact: bool,
    click_captures_mouse: bool,
    interface: Interface,
}

#[wasm_bindgen]
impl Page {
    /// The viewer's [`Status`], as JSON.
    pub fn status(&mut self) -> Result<String, JsError> {
        let interface = self.app.interface();
        let viewer = &self.app.viewer;
        let last_shown =
            self.frames_drawn.load(Ordering::Relaxed).min(self.screen.checked_frames());
        let shows_complete_view =
            self.app.host.first_complete_frame.is_some_and(|first| last_shown > first);
        let status = Status {
            is_ready: !viewer.is_loading() && shows_complete_view,
            is_at_rest: self.is_at_rest,
            title: self.app.title(),
            adapter: self.screen.display.gpu.name(),
            query: self.app.query(),
            visit: self.app.visit_number(),
            mode: format!("{:?}", viewer.mode()).to_lowercase(),
            selection: match (viewer.selection.is_picking(), viewer.selection.bounds()) {
                (true, _) => "picking",
                (_, Some(_)) => "made",
                _ => "none",
            },
            has_hud: self.app.hud != HudLevel::Hidden,
            is_compact: self.app.is_compact(),
            click_captures_mouse: self.app.click_captures_mouse(),
            interface,
        };
        Ok(serde_json::to_string(&status)?)
    }

    /// Whether the last call of [`frame`](Self::frame) found nothing to draw.
    #[wasm_bindgen(js_name = isAtRest)]
    pub fn is_at_rest(&self) -> bool {
        self.is_at_rest
    }
}
