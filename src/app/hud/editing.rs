//! The crosshair, the outline of what it is on, and the bar of materials.

use egui::{Align2, Color32, FontId, Painter, Pos2, RichText, Sense, Stroke, StrokeKind, Ui, vec2};
use glam::{BVec3, DVec3, UVec2, Vec4};

use super::look::{ACCENT, DIM};
use crate::app::report::milliseconds;
use crate::app::scene::Scene;
use crate::app::session::Session;
use crate::app::tool::Tool;
use crate::app::units::count;
use crate::edit::{self, Brush};
use crate::terrain::materials::{self, PALETTE};
use crate::voxel::{Face, Source};

/// A light line on a dark one shows against anything.
const LINES: [(f32, Color32); 2] = [(3.0, Color32::from_black_alpha(130)), (1.2, Color32::WHITE)];

const NEAR: f32 = 0.05;

/// Those of a box, or the middle of a line.
fn edges(stroke: edit::Stroke) -> Vec<[DVec3; 2]> {
    if stroke.brush == Brush::Line {
        return vec![stroke.ends.map(|end| end.as_dvec3() + 0.5)];
    }
    let corner = |n: u8| {
        DVec3::select(
            BVec3::new(n & 1 == 0, n & 2 == 0, n & 4 == 0),
            stroke.extent().low.as_dvec3(),
            stroke.extent().high.as_dvec3(),
        )
    };
    let pairs = (0..8).flat_map(|from| [1, 2, 4].map(|bit| [from, from | bit]));
    pairs.filter(|[from, to]| from != to).map(|pair| pair.map(corner)).collect()
}

pub(super) fn show_aim(painter: &Painter, session: &Session, tool: &Tool, size: UVec2) {
    let (screen, camera) = (painter.clip_rect(), session.camera());
    let projection = camera.view_projection(size);
    let to_clip = |point: DVec3| projection * (point - camera.position).as_vec3().extend(1.0);
    let to_screen =
        |clip: Vec4| screen.center() + vec2(clip.x, -clip.y) / clip.w * 0.5 * screen.size();
    let project = |point: DVec3| -> Option<Pos2> {
        Some(to_clip(point)).filter(|clip| clip.w > NEAR).map(to_screen)
    };
    let mut lines = [vec2(7.0, 0.0), vec2(0.0, 7.0)]
        .map(|arm| vec![screen.center() - arm, screen.center() + arm])
        .to_vec();

    if let Some(hit) = tool.aim() {
        let middle = hit.voxel.as_dvec3() + 0.5;
        let is_seen =
            |face: &Face| (camera.position - middle).dot(face.normal().map(f64::from).into()) > 0.5;
        for face in Face::ALL.into_iter().filter(is_seen) {
            let out = if face.is_positive() { 0.5 } else { -0.5 };
            let ring = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5), (-0.5, -0.5)];
            lines.extend(
                ring.iter()
                    .map(|&(u, v)| project(middle + DVec3::from(face.to_xyz(u, v, out))))
                    .collect::<Option<_>>(),
            );
        }
        if tool.radius() > 0 && matches!(tool.brush(), Brush::Ball | Brush::Line) {
            let (right, up) = (camera.right(), camera.right().cross(camera.forward()));
            let rim = (0..=48).map(|step| (f64::from(step) * 7.5).to_radians().sin_cos());
            let radius = f64::from(tool.radius()) + 0.5;
            lines.extend(
                rim.map(|(sin, cos)| project(middle + (right * cos + up * sin) * radius))
                    .collect::<Option<_>>(),
            );
        }
    }
    // The part of an edge that is behind the camera is cut off.
    for [a, b] in tool
        .preview()
        .into_iter()
        .flat_map(edges)
        .map(|edge| edge.map(to_clip))
        .filter(|[a, b]| a.w.max(b.w) > NEAR)
    {
        let cut = |end: Vec4| {
            to_screen(if end.w > NEAR { end } else { a.lerp(b, (NEAR - a.w) / (b.w - a.w)) })
        };
        lines.push(vec![cut(a), cut(b)]);
    }
    for stroke in LINES {
        for pair in lines.iter().flat_map(|line| line.windows(2)) {
            painter.line_segment([pair[0], pair[1]], stroke);
        }
    }
}

pub(super) fn show_bar(ui: &mut Ui, session: &Session, tool: &Tool) {
    if let Some(exhibit) = session.scene().exhibit() {
        let contents = match exhibit.model().voxels() {
            0 => "no voxels".to_owned(),
            voxels => format!("{} voxels", count(voxels)),
        };
        let pose = match exhibit.model().poses().len() {
            0 | 1 => String::new(),
            poses => format!(", pose {} of {poses}", exhibit.pose() + 1),
        };
        ui.label(format!("{}: {contents}{pose}. It reloads when its file changes", exhibit.name));
    }
    if let Scene::Minecraft { name, overview, .. } = &**session.scene() {
        ui.label(format!("{name}: a Minecraft world, which is only read"));
        if let Some([done, all]) = overview.progress() {
            let bar = egui::ProgressBar::new(done as f32 / all as f32)
                .desired_width(300.0)
                .desired_height(15.0);
            ui.add(bar.corner_radius(2).text(format!("reading regions: {done} of {all}")));
        }
    }
    if session.scene().edits().is_none() {
        return;
    }
    ui.horizontal(|ui| {
        for (key, material) in (1..).zip(Tool::MATERIALS) {
            let (area, _) = ui.allocate_exact_size(vec2(26.0, 26.0), Sense::hover());
            let [red, green, blue] = PALETTE[material].colour;
            let border =
                if material == tool.material() { Stroke::new(2.5, ACCENT) } else { Stroke::NONE };
            ui.painter().rect(
                area,
                3,
                Color32::from_rgb(red, green, blue),
                border,
                StrokeKind::Outside,
            );
            ui.painter().text(
                area.center(),
                Align2::CENTER_CENTER,
                key,
                FontId::monospace(12.0),
                Color32::BLACK,
            );
        }
        ui.vertical(|ui| {
            let shape =
                match (tool.preview().map(|stroke| stroke.extent()), tool.brush(), tool.radius()) {
                    (Some(extent), ..) => {
                        let [x, y, z] = (extent.high - extent.low).to_array();
                        format!("{x}×{y}×{z}: click again")
                    }
                    (_, Brush::Ball, radius) => format!("ball, radius {radius}"),
                    (_, Brush::Line, radius) => format!("line, radius {radius}"),
                    (_, Brush::Box, size) => format!("box, {} thick", size + 1),
                    (_, Brush::Room, size) => format!("room, {} high", size.max(3)),
                };
            ui.label(format!("{:<14}{shape:<21}", materials::name(tool.material())));
            let latency =
                tool.latency().map_or("-".to_owned(), |time| format!("{:.1}", milliseconds(time)));
            ui.label(RichText::new(format!("edit to screen{latency:>6} ms")).color(DIM))
                .on_hover_text("From the last click to the frame that showed it");
        });
    });
    if let Some(saver) = session.scene().saver().filter(|saver| saver.has_file()) {
        ui.label(RichText::new(format!("saving to {}", saver.path().display())).color(DIM));
    }
}

/// What to tell the user of their edits, whether or not the HUD is hidden.
pub(super) fn problem(session: &Session, tool: &Tool) -> Option<String> {
    let saving = session.scene().saver().and_then(|saver| match saver.problem() {
        Some(problem) => Some(format!(
            "Cannot save {}: {problem}. The edits are in memory, and saving is tried again",
            saver.path().display()
        )),
        None => Some(format!("Note: {}", saver.diversion()?)),
    });
    let busy = "Too fast: edits are left out until the last ones show";
    tool.is_busy().then(|| busy.to_owned()).or(saving)
}
