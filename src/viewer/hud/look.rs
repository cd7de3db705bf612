//! The colours and the pieces that every panel is made of.

use egui::{Align2, Color32, FontId, RichText, Ui};

pub(super) const DIM: Color32 = Color32::from_rgb(150, 162, 178);
pub(super) const ACCENT: Color32 = Color32::from_rgb(255, 200, 96);
pub(super) const ALARM: Color32 = Color32::from_rgb(255, 130, 120);
/// Of buttons, fields and sliders.
const CONTROL: Color32 = Color32::from_rgb(66, 78, 98);
/// Round a panel, and again inside it.
const MARGIN: f32 = 8.0;

pub(super) fn apply(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        // Every digit is as wide as every other, so numbers stay still as they change.
        style.override_font_id = Some(FontId::monospace(11.5));
        style.visuals.override_text_color = Some(Color32::from_gray(235));
        let at_rest = &mut style.visuals.widgets.inactive;
        (at_rest.bg_fill, at_rest.weak_bg_fill) = (CONTROL, CONTROL);
        style.interaction.selectable_labels = false;
        style.wrap_mode = Some(egui::TextWrapMode::Extend);
        style.spacing.item_spacing.y = 2.0;
        style.spacing.interact_size.y = 15.0;
        style.spacing.scroll = egui::style::ScrollStyle::solid();
        style.animation_time = 0.0;
    });
}

/// Makes the controls that follow large enough to tap.
pub(super) fn fit_fingers(ui: &mut Ui) {
    let spacing = ui.spacing_mut();
    (spacing.interact_size.y, spacing.icon_width, spacing.icon_width_inner) = (30.0, 22.0, 14.0);
}

/// What is behind any text.
pub(super) fn backing() -> egui::Frame {
    egui::Frame::new().fill(Color32::from_rgba_unmultiplied(12, 16, 24, 205)).corner_radius(6)
}

/// It keeps some room free above and below, and scrolls if it is taller than the rest. Returns the area that it takes.
pub(super) fn panel(
    context: &egui::Context,
    corner: Align2,
    [above, below]: [f32; 2],
    contents: impl FnOnce(&mut Ui),
) -> egui::Rect {
    let frame = backing().inner_margin(MARGIN);
    let height = (context.content_rect().height() - 4.0 * MARGIN - above - below).max(1.0);
    let offset = egui::vec2(0.0, above) - MARGIN * corner.to_sign();
    let area = egui::Area::new(egui::Id::unique(corner)).anchor(corner, offset);
    let scrolling = egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height);
    // Panels lie over the selection's handles.
    let area = area.order(egui::Order::Foreground);
    area.show(context, |ui| frame.show(ui, |ui| scrolling.show(ui, contents))).response.rect
}

/// A progress bar: so many are done, of so many.
pub(super) fn bar(ui: &mut Ui, [done, all]: [u64; 2], text: &str) {
    let bar = egui::ProgressBar::new(done as f32 / all.max(1) as f32).text(text);
    ui.add(bar.corner_radius(2).desired_width(ui.min_rect().width()).desired_height(15.0));
}

/// A dim name, then a value.
pub(super) fn line(ui: &mut Ui, name: &str, value: &str) {
    ui.horizontal(|ui| {
        ui.label(RichText::new(name).color(DIM));
        ui.label(value);
    });
}

/// The same, with what it means on hover.
pub(super) fn figure(ui: &mut Ui, name: &str, value: &str, meaning: &str) {
    ui.label(RichText::new(name).color(DIM)).on_hover_text(meaning);
    ui.label(value).on_hover_text(meaning);
}
