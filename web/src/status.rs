//! What the page shows of the viewer outside the canvas.

use std::sync::atomic::Ordering;

use bitvox::internal::HudLevel;
use bitvox::internal::page::Address;
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::page::Page;

#[wasm_bindgen]
impl Page {
    /// As JSON. `page/messages.d.ts` says what each part is.
    pub fn status(&self) -> String {
        let Self { viewer, painter, .. } = self;
        let (choices, zoom) = (&viewer.choices, painter.context().zoom_factor());
        let panels = painter.panels().into_iter();
        let panels = panels.map(|it| [it.min.x, it.min.y, it.max.x, it.max.y].map(|at| at * zoom));
        let drawn = self.drawn.load(Ordering::Relaxed);
        let loss = viewer.session.notes().into_iter().find(|note| note.is_loss);
        let loss = loss
            .map(|note| format!("A part is left out: {}. Load the page again to retry", note.text));
        json!({
            "isReady": !viewer.is_loading() && self.complete_from.is_some_and(|first| drawn > first),
            "title": viewer.session.scene().title(),
            "adapter": self.display.gpu.name(),
            "query": Address::of(&self.request, viewer),
            "isOfTerrain": self.request.path().is_none(),
            "mode": format!("{:?}", viewer.mode()).to_lowercase(),
            "selection": match (viewer.selection.is_picking(), viewer.selection.extent()) {
                (true, _) => "picking",
                (_, Some(_)) => "made",
                _ => "none",
            },
            "dimensions": viewer.session.scene().dimensions,
            "hasHud": viewer.hud.level != HudLevel::Hidden,
            "isTyping": painter.context().egui_wants_keyboard_input(),
            "toggles": {
                "KeyF": choices.wireframe,
                "KeyO": choices.meshing.ao,
                "KeyP": choices.map.is_some(),
                "KeyT": viewer.hud.has_table(),
            },
            "panels": Vec::from_iter(panels),
            "notices": viewer.hud.notices_apart,
            "problem": self.problem.clone().or(loss),
        })
        .to_string()
    }
}
