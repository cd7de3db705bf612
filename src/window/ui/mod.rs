//! Draws the app's [`Interface`] with egui.
//!
//! | File | Contents |
//! |---|---|
//! | `theme` | the colours and the text styles |
//! | `widgets`, `button`, `figures` | controls; buttons; and tables, graphs and bits |
//! | `shapes` | what is drawn over the scene |
//! | `renderer` | painting egui's triangles with wgpu |

mod button;
mod figures;
mod renderer;
mod shapes;
mod theme;
mod widgets;

use egui::{Align, Align2, Context, Layout, Order, Rect, Ui, Vec2, vec2};

pub(super) use self::renderer::{HudFrame, HudRenderer};
use self::theme::MARGIN;
use self::widgets::Widgets;
use crate::app::Interface;
use crate::app::interface::{ControlInput, Panel, Widget};

/// The width of a panel's contents, and of those of a wide one, in points.
const PANEL_WIDTHS: [f32; 2] = [310.0, 520.0];
/// The width of the summary's contents, in points.
const SUMMARY_WIDTH: f32 = 344.0;
/// The greatest width of a message, in points.
const MESSAGE_WIDTH: f32 = 440.0;

/// Shows `contents` on a dark plate at `anchor`, and returns the area that it covers.
fn plate(
    context: &Context,
    name: &str,
    (anchor, offset): (Align2, Vec2),
    padding: f32,
    contents: impl FnOnce(&mut Ui),
) -> Rect {
    // Hints let clicks through to the scene.
    let order = if name == "hints" { Order::Background } else { Order::Foreground };
    let area = egui::Area::new(egui::Id::unique(name)).anchor(anchor, offset).order(order);
    let frame = theme::plate().inner_margin(padding);
    area.interactable(name != "hints").show(context, |ui| frame.show(ui, contents)).response.rect
}

fn scrolling(ui: &mut Ui, name: &str, max_height: f32, contents: impl FnOnce(&mut Ui)) {
    let max_height = max_height.max(1.0);
    let area = egui::ScrollArea::vertical().id_salt(name).max_height(max_height);
    area.min_scrolled_height(max_height).show(ui, contents);
}

/// Lays out one frame of the interface, and returns what the user has done with its controls.
pub(super) fn show(ui: &Ui, interface: &Interface) -> Vec<ControlInput> {
    let context = ui.ctx();
    let screen = context.content_rect();
    let widgets = &mut Widgets::default();
    shapes::paint(ui, &interface.overlay);

    // The panel comes first, so that Tab reaches it first.
    let toolbar_height =
        if interface.toolbar.is_empty() { 0.0 } else { button::TOOL_HEIGHT + 2.0 * MARGIN };
    let max_height = screen.height() - toolbar_height - 4.0 * MARGIN;
    let panel =
        interface.panel.as_ref().map(|panel| show_panel(context, widgets, panel, max_height));
    if !interface.toolbar.is_empty() {
        plate(context, "toolbar", (Align2::CENTER_BOTTOM, vec2(0.0, -MARGIN)), 4.0, |ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            ui.horizontal(|ui| widgets.show_all(ui, &interface.toolbar));
        });
    }
    if !interface.summary.is_empty() {
        plate(context, "summary", (Align2::LEFT_TOP, Vec2::splat(MARGIN)), MARGIN, |ui| {
            ui.set_max_width(SUMMARY_WIDTH);
            scrolling(ui, "summary", max_height, |ui| widgets.show_all(ui, &interface.summary));
        });
    }

    // The rest is stacked above the toolbar, in the middle of what the panel leaves free.
    let covered = panel.map_or(0.0, |panel| screen.right() - panel.left());
    let max_width = (screen.width() - covered - 6.0 * MARGIN).max(200.0);
    let mut offset = vec2(-0.5 * covered, -MARGIN - toolbar_height);
    let stack: [(_, &[Widget]); 4] = [
        ("card", &interface.card),
        ("hints", &interface.hints),
        ("news", &interface.news),
        ("problems", &interface.problems),
    ];
    for (name, contents) in stack.into_iter().filter(|(_, contents)| !contents.is_empty()) {
        let area = plate(context, name, (Align2::CENTER_BOTTOM, offset), 6.0, |ui| {
            if name == "hints" {
                ui.spacing_mut().interact_size.y = 0.0;
                ui.horizontal(|ui| widgets.show_all(ui, contents));
            } else {
                ui.set_width(stack_width(ui, contents).min(max_width));
                widgets.show_all(ui, contents);
            }
        });
        offset.y -= area.height() + 4.0;
    }
    std::mem::take(&mut widgets.inputs)
}

/// The width for a card or some messages. A short message gets only what its text needs.
fn stack_width(ui: &Ui, contents: &[Widget]) -> f32 {
    if let [Widget::Row { children, .. }] = contents
        && let [Widget::Text { text, .. }, _] = &children[..]
    {
        let text = ui.painter().layout_no_wrap(text.clone(), theme::BODY_FONT, theme::TEXT);
        return (text.size().x + 44.0).min(MESSAGE_WIDTH);
    }
    if matches!(contents.first(), Some(Widget::Row { fills: true, .. })) { 280.0 } else { 540.0 }
}

fn show_panel(context: &Context, widgets: &mut Widgets, panel: &Panel, max_height: f32) -> Rect {
    plate(context, "panel", (Align2::RIGHT_TOP, vec2(-MARGIN, MARGIN)), 10.0, |ui| {
        ui.set_width(PANEL_WIDTHS[usize::from(panel.is_wide)]);
        let (heading, _) =
            ui.allocate_exact_size(vec2(ui.available_width(), 26.0), egui::Sense::hover());
        scrolling(ui, panel.title, max_height - 36.0, |ui| widgets.show_all(ui, &panel.widgets));
        // The heading is filled in last, so that Tab reaches its button after the contents.
        let in_heading = |layout| egui::UiBuilder::new().max_rect(heading).layout(layout);
        let title = egui::RichText::new(panel.title).size(17.0).color(egui::Color32::WHITE);
        ui.new_child(in_heading(Layout::left_to_right(Align::Center))).label(title);
        widgets.show_all(
            &mut ui.new_child(in_heading(Layout::right_to_left(Align::Center))),
            &panel.close,
        );
    })
}
