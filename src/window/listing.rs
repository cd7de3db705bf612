//! For the tests, and in no release build: logs where the HUD's widgets are.

use egui::accesskit::{Node, TreeUpdate};

/// In how many frames that is due.
#[derive(Default)]
pub(super) struct Listing(Option<u8>);

impl Listing {
    /// It comes once the panels have settled.
    pub fn ask(&mut self) {
        self.0 = Some(4);
    }

    pub fn end_frame(
        &mut self,
        context: &egui::Context,
        output: &egui::PlatformOutput,
        pixels_per_point: f32,
    ) {
        self.0 = self.0.and_then(|frames| frames.checked_sub(1));
        match (self.0, &output.accesskit_update) {
            (Some(0), Some(tree)) => {
                log::info!("widgets {}", widgets(tree, pixels_per_point))
            }
            (Some(_), _) => context.enable_accesskit(),
            (None, _) => {}
        }
    }
}

/// The role, name and middle in pixels of each widget.
fn widgets(tree: &TreeUpdate, pixels_per_point: f32) -> serde_json::Value {
    let widget = |(_, node): &(_, Node)| {
        let area = node.bounds()?;
        let label = tree.nodes.iter().find(|(id, _)| node.labelled_by().contains(id));
        let name = label.and_then(|(_, label)| label.value()).or(node.label()).or(node.value());
        let middle = [area.x0 + area.x1, area.y0 + area.y1]
            .map(|sum| (0.5 * sum as f32 * pixels_per_point) as i32);
        Some(serde_json::json!([format!("{:?}", node.role()), name.unwrap_or("").trim(), middle]))
    };
    tree.nodes.iter().filter_map(widget).collect()
}
