//! The crosshair, the outline of what it is on, and the bar of materials.

use egui::{Align2, Color32, FontId, Painter, Pos2, RichText, Sense, Stroke, StrokeKind, Ui, vec2};
use glam::{DVec3, UVec2};

use super::look::{ACCENT, DIM};
use crate::app::report::milliseconds;
use crate::app::scene::Scene;
use crate::app::session::Session;
use crate::app::tool::Tool;
use crate::terrain::materials::{self, PALETTE};
use crate::voxel::{Face, Source};

/// A light line on a dark one shows against anything.
const LINES: [(f32, Color32); 2] = [(3.0, Color32::from_black_alpha(130)), (1.2, Color32::WHITE)];

pub(super) fn show_aim(painter: &Painter, session: &Session, tool: &Tool, size: UVec2) {
    let (screen, camera) = (painter.clip_rect(), session.camera());
    let projection = camera.view_projection(size);
    let project = |point: DVec3| -> Option<Pos2> {
        let clip = projection * (point - camera.position).as_vec3().extend(1.0);
        (clip.w > 0.05)
            .then(|| screen.center() + vec2(clip.x, -clip.y) / clip.w * 0.5 * screen.size())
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
        if tool.radius() > 0 {
            let (right, up) = (camera.right(), camera.right().cross(camera.forward()));
            let rim = (0..=48).map(|step| (f64::from(step) * 7.5).to_radians().sin_cos());
            let radius = f64::from(tool.radius()) + 0.5;
            lines.extend(
                rim.map(|(sin, cos)| project(middle + (right * cos + up * sin) * radius))
                    .collect::<Option<_>>(),
            );
        }
    }
    for stroke in LINES {
        for pair in lines.iter().flat_map(|line| line.windows(2)) {
            painter.line_segment([pair[0], pair[1]], stroke);
        }
    }
}

pub(super) fn show_bar(ui: &mut Ui, session: &Session, tool: &Tool) {
    if let Scene::Model { name, levels } = &**session.scene() {
        let contents = match levels.model().voxels() {
            0 => "no voxels".to_owned(),
            voxels => format!("{voxels} voxels"),
        };
        ui.label(format!("{name}: {contents}. Models are read-only"));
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
            ui.label(format!(
                "{:<14}radius {:>2}",
                materials::name(tool.material()),
                tool.radius()
            ));
            let latency =
                tool.latency().map_or("-".to_owned(), |time| format!("{:.1}", milliseconds(time)));
            ui.label(RichText::new(format!("edit to screen{latency:>6} ms")).color(DIM));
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
