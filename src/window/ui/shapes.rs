//! Paints the lines, dots and labels that lie over the scene.

use egui::{Align2, Color32, FontId, Painter, Pos2, Ui, vec2};

use super::theme;
use crate::app::interface::{LabelStyle, Shape};

const RIM: Color32 = Color32::from_black_alpha(140);

pub fn paint(ui: &Ui, shapes: &[Shape]) {
    let painter = Painter::new(ui.ctx().clone(), ui.layer_id(), ui.ctx().viewport_rect());
    // Shapes are in the window's logical pixels, which differ from points in a small window.
    let zoom = ui.ctx().zoom_factor();
    let place = |at: &glam::Vec2| Pos2::from((at / zoom).to_array());
    for shape in shapes {
        match shape {
            Shape::Lines { segments, colour, width } => {
                for stroke in [(width + 1.8, RIM), (*width, theme::colour(*colour))] {
                    for ends in segments {
                        painter.line_segment(ends.each_ref().map(place), stroke);
                    }
                }
            }
            Shape::Polygon { corners, colour, opacity } => {
                let corners = Vec::from_iter(corners.iter().map(place));
                fill_polygon(&painter, &corners, theme::colour(*colour).gamma_multiply(*opacity));
            }
            Shape::Dot { at, radius, colour } => {
                painter.circle(place(at), *radius, theme::colour(*colour), (1.5, Color32::BLACK));
            }
            Shape::Label { at, text, colour, style: LabelStyle::Plate } => {
                let text = painter.layout_no_wrap(
                    text.clone(),
                    FontId::proportional(13.0),
                    theme::colour(*colour),
                );
                let area =
                    Align2::CENTER_BOTTOM.anchor_size(place(at) - vec2(0.0, 13.0), text.size());
                painter.rect_filled(area.expand2(vec2(5.0, 2.0)), 4, theme::plate().fill);
                painter.galley(area.min, text, theme::colour(*colour));
            }
            Shape::Label { at, text, colour, style: LabelStyle::Digit } => {
                for (offset, colour) in [(1.0, Color32::BLACK), (0.0, theme::colour(*colour))] {
                    let at = place(at) + egui::Vec2::splat(offset);
                    painter.text(at, Align2::CENTER_CENTER, text, FontId::monospace(15.0), colour);
                }
            }
        }
    }
}

/// egui fills only convex polygons, so this one is cut into triangles.
fn fill_polygon(painter: &Painter, corners: &[Pos2], colour: Color32) {
    let coordinates = Vec::from_iter(corners.iter().flat_map(|corner| [corner.x, corner.y]));
    let mut mesh = egui::Mesh::default();
    for &corner in corners {
        mesh.colored_vertex(corner, colour);
    }
    let triangles = earcutr::earcut(&coordinates, &[], 2).unwrap_or_default();
    mesh.indices.extend(triangles.into_iter().map(|index| index as u32));
    painter.add(mesh);
}
