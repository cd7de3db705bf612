//! Buttons, with their icons and keys.

use std::sync::Arc;

use egui::{
    Color32, FontId, Galley, Painter, Pos2, Rect, Response, Sense, Stroke, StrokeKind, Ui, Vec2,
    vec2,
};

use super::theme::{
    self, ACCENT, BODY_FONT, CONTROL, CONTROL_HEIGHT, CORNER_RADIUS, DARK, DIM, HOVERED,
    SMALL_FONT, TEXT,
};
use crate::app::interface::{Button, ButtonStyle, Icon};

/// The height of a button of the toolbar, in points.
pub const TOOL_HEIGHT: f32 = 32.0;
const ICON_SIDE: f32 = 18.0;
const PADDING: f32 = 7.0;
const GAP: f32 = 5.0;
/// The space between a key's label and its outline.
const KEY_PADDING: Vec2 = vec2(4.0, 1.0);

/// The size of a key's label with its outline.
pub fn key_size(label: &Galley) -> Vec2 {
    label.size() + 2.0 * KEY_PADDING
}

/// Draws a key's label in an outline, with the middle of its left side at `left`.
pub fn paint_key(painter: &Painter, left: Pos2, label: Arc<Galley>, colour: Color32) {
    let outline = Rect::from_min_size(left - vec2(0.0, 0.5 * key_size(&label).y), key_size(&label));
    painter.rect_stroke(
        outline,
        3,
        Stroke::new(1.0, colour.gamma_multiply(0.55)),
        StrokeKind::Inside,
    );
    painter.galley(outline.min + KEY_PADDING, label, colour);
}

fn paint_icon(painter: &Painter, centre: Pos2, icon: Icon, colour: Color32) {
    for line in icon.lines() {
        let place = |point: &glam::Vec2| {
            centre + Vec2::from((point / Icon::SIZE - 0.5).to_array()) * ICON_SIDE
        };
        painter.line(line.iter().map(place).collect(), Stroke::new(1.4, colour));
    }
}

/// The colours of a button's background, its label and its secondary text.
fn colours(button: &Button, is_hovered: bool) -> [Color32; 3] {
    let is_flat = matches!(button.style, ButtonStyle::Tool | ButtonStyle::IconOnly);
    let fill = match (is_hovered, is_flat) {
        (true, _) => HOVERED,
        (false, true) => Color32::TRANSPARENT,
        (false, false) => CONTROL,
    };
    if button.is_disabled {
        [fill, TEXT, DIM].map(|colour| colour.gamma_multiply(0.4))
    } else if button.style == ButtonStyle::Primary {
        [ACCENT, DARK, DARK]
    } else if button.is_on == Some(true) {
        [Color32::from_rgb(84, 68, 36), ACCENT, ACCENT]
    } else {
        [fill, TEXT, DIM]
    }
}

pub fn show(ui: &mut Ui, button: &Button) -> Response {
    let is_item = button.style == ButtonStyle::Item;
    let lay_out = |text: &str, font: FontId, width| {
        ui.painter().layout(text.to_owned(), font, Color32::PLACEHOLDER, width)
    };
    let key =
        button.key.as_deref().map(|key| lay_out(key, FontId::proportional(12.0), f32::INFINITY));
    let key_width = key.as_deref().map_or(0.0, |key| key_size(key).x + GAP);
    let text_width =
        if is_item { ui.available_width() - 2.0 * PADDING - key_width } else { f32::INFINITY };
    let has_label = button.style != ButtonStyle::IconOnly && !button.label.is_empty();
    let label = lay_out(if has_label { &button.label } else { "" }, BODY_FONT, text_width);
    let help =
        (is_item && !button.help.is_empty()).then(|| lay_out(&button.help, SMALL_FONT, text_width));
    let picture_width = match (button.icon.is_some() || button.swatch.is_some(), has_label) {
        (false, _) => 0.0,
        (true, false) => ICON_SIDE,
        (true, true) => ICON_SIDE + GAP,
    };
    let text_height = label.size().y + help.as_ref().map_or(0.0, |help| help.size().y);
    let width = 2.0 * PADDING + picture_width + label.size().x + key_width;
    let size = match button.style {
        ButtonStyle::Item => vec2(ui.available_width(), text_height + 10.0),
        ButtonStyle::IconOnly => Vec2::splat(CONTROL_HEIGHT),
        ButtonStyle::Tool => vec2(width, TOOL_HEIGHT),
        ButtonStyle::Plain | ButtonStyle::Primary => vec2(width, CONTROL_HEIGHT),
    };

    // The id follows the button and not its place, so that the focus stays on it as its neighbours change.
    let (area, _) = ui.allocate_exact_size(size, Sense::hover());
    let sense = if button.is_disabled { Sense::hover() } else { Sense::click() };
    let response = ui.interact(area, egui::Id::unique(&button.id), sense);
    let name = button.name.as_ref().unwrap_or(&button.label);
    response
        .widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, !button.is_disabled, name));

    let [fill, colour, secondary] = colours(button, response.hovered() && !button.is_disabled);
    let painter = ui.painter();
    let outline =
        if response.has_focus() { Stroke::new(2.0, Color32::WHITE) } else { Stroke::NONE };
    painter.rect(area, CORNER_RADIUS, fill, outline, StrokeKind::Inside);
    let left = area.left_center() + vec2(PADDING, 0.0);
    let picture = if button.style == ButtonStyle::IconOnly {
        area.center()
    } else {
        left + vec2(0.5 * ICON_SIDE, 0.0)
    };
    if let Some(icon) = button.icon {
        paint_icon(painter, picture, icon, colour);
    }
    if let Some(swatch) = button.swatch {
        painter.rect_filled(
            Rect::from_center_size(picture, Vec2::splat(16.0)),
            3,
            theme::colour(swatch),
        );
    }
    let text = left + vec2(picture_width, -0.5 * text_height);
    if let Some(help) = help {
        painter.galley(text + vec2(0.0, label.size().y), help, secondary);
    }
    painter.galley(text, label, colour);
    if let Some(key) = key {
        paint_key(
            painter,
            area.right_center() - vec2(PADDING + key_width - GAP, 0.0),
            key,
            secondary,
        );
    }
    if is_item || button.help.is_empty() { response } else { response.on_hover_text(&button.help) }
}
