//! Logs where the interface's widgets are, so that tests can click them. It is in debug builds only.

use egui::accesskit::{Node, TreeUpdate};

/// How many frames the panels get to settle before they are logged.
const SETTLING_FRAMES: u8 = 4;

#[derive(Default)]
pub(super) struct WidgetLog {
    /// The number of frames until the widgets are logged, if that has been requested.
    frames_left: Option<u8>,
}

impl WidgetLog {
    /// Logs the widgets once, a few frames from now.
    pub fn request(&mut self) {
        self.frames_left = Some(SETTLING_FRAMES);
    }

    pub fn end_frame(
        &mut self,
        context: &egui::Context,
        output: &egui::PlatformOutput,
        pixels_per_point: f32,
    ) {
        self.frames_left = self.frames_left.and_then(|frames| frames.checked_sub(1));
        match (self.frames_left, &output.accesskit_update) {
            (Some(0), Some(tree)) => {
                log::info!("widgets {}", widgets(tree, pixels_per_point))
            }
            (Some(_), _) => {
                context.enable_accesskit();
                context.request_repaint();
            }
            (None, _) => {}
        }
    }
}

/// A JSON list with each widget's role, its name, and its centre in pixels.
fn widgets(tree: &TreeUpdate, pixels_per_point: f32) -> serde_json::Value {
    let widget = |(_, node): &(_, Node)| {
        let area = node.bounds()?;
        let label = tree.nodes.iter().find(|(id, _)| node.labelled_by().contains(id));
        let name = label.and_then(|(_, label)| label.value()).or(node.label()).or(node.value());
        let centre = [area.x0 + area.x1, area.y0 + area.y1]
            .map(|sum| (0.5 * sum as f32 * pixels_per_point) as i32);
        Some(serde_json::json!([format!("{:?}", node.role()), name.unwrap_or("").trim(), centre]))
    };
    tree.nodes.iter().filter_map(widget).collect()
}
