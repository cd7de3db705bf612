//! The widgets that only show something: figures, hints, tables, graphs and bits.

use egui::{Align, Align2, Color32, FontId, Layout, Rect, RichText, Sense, Ui, pos2, vec2};

use super::button::{key_size, paint_key};
use super::theme::{self, ACCENT, DARK, DIM, SMALL_FONT, TEXT};
use crate::app::interface::{BitRow, TableRow, Tone};

/// The width of a figure, in points. It is fixed, so that its neighbours stay still as it changes.
const FIGURE_WIDTH: f32 = 100.0;
/// The width of the keys in a list of hints.
const KEYS_WIDTH: f32 = 112.0;
/// The width and the height of one bit.
const BIT_SIDE: f32 = 17.0;
/// The width of the label before a row of bits.
const BITS_LABEL_WIDTH: f32 = 92.0;

pub fn figure(ui: &mut Ui, label: &str, value: &str, help: &str) {
    ui.allocate_ui_with_layout(vec2(FIGURE_WIDTH, 36.0), Layout::top_down(Align::Min), |ui| {
        ui.set_width(FIGURE_WIDTH);
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.add(egui::Label::new(RichText::new(value).size(17.0).color(ACCENT)).extend())
            .on_hover_text(help);
        ui.label(theme::text(label, Tone::Dim)).on_hover_text(help);
    });
}

/// Keys and what they do. In a list, the keys have a column of their own.
pub fn hint(ui: &mut Ui, keys: &str, text: &str) {
    let is_in_list = !ui.layout().is_horizontal();
    let label = ui.painter().layout_no_wrap(keys.to_owned(), SMALL_FONT, Color32::PLACEHOLDER);
    let mut size = key_size(&label);
    if is_in_list {
        size.x = size.x.max(if keys.chars().count() <= 3 { 32.0 } else { KEYS_WIDTH });
    }
    ui.horizontal_top(|ui| {
        let (area, _) = ui.allocate_exact_size(size, Sense::hover());
        paint_key(ui.painter(), area.left_center(), label, TEXT);
        let text = egui::Label::new(RichText::new(text).size(13.5).color(DIM));
        ui.add(if is_in_list { text.wrap() } else { text.extend() });
        if !is_in_list {
            ui.add_space(4.0);
        }
    });
}

pub fn table(ui: &mut Ui, columns: &[(String, &str)], rows: &[TableRow]) {
    let count = rows.first().map_or(1, |row| row.cells.len());
    let width = ui.available_width();
    let first_width = if count == 2 { 0.45 * width } else { 104.0 };
    let other_width = (width - first_width) / (count - 1).max(1) as f32;
    let line = |ui: &mut Ui, height: f32, cells: Vec<(RichText, &str)>| {
        ui.horizontal(|ui| {
            for (index, (text, help)) in cells.into_iter().enumerate() {
                let (width, align) =
                    if index == 0 { (first_width, Align::Min) } else { (other_width, Align::Max) };
                ui.allocate_ui_with_layout(vec2(width, height), Layout::bottom_up(align), |ui| {
                    ui.set_min_size(vec2(width, height));
                    ui.add(egui::Label::new(text).extend()).on_hover_text(help);
                });
            }
        });
    };
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing = vec2(0.0, 1.0);
        ui.spacing_mut().interact_size.y = 0.0;
        if !columns.is_empty() {
            let two_lines = |name: &str| {
                name.rsplit_once(' ').map_or(name.to_owned(), |(a, b)| format!("{a}\n{b}"))
            };
            let heading =
                |(name, help): &(String, _)| (theme::text(&two_lines(name), Tone::Dim), *help);
            line(ui, 30.0, columns.iter().map(heading).collect());
        }
        for row in rows {
            let cell = |(index, cell): (usize, &String)| {
                let colour = if index == 0 && columns.is_empty() { DIM } else { TEXT };
                (
                    RichText::new(cell).size(13.0).color(if row.is_marked {
                        ACCENT
                    } else {
                        colour
                    }),
                    row.help,
                )
            };
            line(ui, 17.0, row.cells.iter().enumerate().map(cell).collect());
        }
    });
}

pub fn graph(ui: &mut Ui, label: &str, values: &[f32], top: f32) {
    let (area, _) = ui.allocate_exact_size(vec2(ui.available_width(), 42.0), Sense::hover());
    let painter = ui.painter_at(area);
    painter.rect_filled(area, 3, Color32::from_black_alpha(110));
    let mut bars = egui::Mesh::default();
    for (age, value) in values.iter().rev().enumerate() {
        let right = area.right() - 2.0 * age as f32;
        let corner = pos2(right - 2.0, area.bottom() - area.height() * value / top);
        bars.add_colored_rect(
            Rect::from_min_max(corner, pos2(right, area.bottom())),
            Color32::from_rgb(56, 120, 160),
        );
    }
    painter.add(bars);
    painter.text(area.left_top() + vec2(4.0, 2.0), Align2::LEFT_TOP, label, SMALL_FONT, TEXT);
}

pub fn bits(ui: &mut Ui, rows: &[BitRow]) {
    let size = vec2(ui.available_width(), BIT_SIDE * rows.len() as f32);
    let (area, _) = ui.allocate_exact_size(size, Sense::hover());
    let painter = ui.painter();
    for (y, BitRow { label, bits }) in rows.iter().enumerate() {
        let left = area.left_top() + vec2(0.0, BIT_SIDE * (y as f32 + 0.5));
        painter.text(left, Align2::LEFT_CENTER, label, SMALL_FONT, DIM);
        for (x, &(is_set, fill)) in bits.iter().enumerate() {
            let centre = left + vec2(BITS_LABEL_WIDTH + BIT_SIDE * (x as f32 + 0.5), 0.0);
            let cell = Rect::from_center_size(centre, egui::Vec2::splat(BIT_SIDE - 1.0));
            painter.rect_filled(cell, 2, fill.map_or(Color32::from_white_alpha(6), theme::colour));
            let colour = if fill.is_some() { DARK } else { DIM };
            painter.text(
                centre,
                Align2::CENTER_CENTER,
                u8::from(is_set),
                FontId::monospace(12.0),
                colour,
            );
        }
    }
}
