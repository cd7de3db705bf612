//! The crosshair, and the outline of what it is on.

use egui::{Color32, Painter, Pos2, vec2};
use glam::{BVec3, DVec3, UVec2, Vec4};

use crate::edit::{self, Brush};
use crate::viewer::session::Session;
use crate::viewer::tool::Tool;
use crate::voxel::Face;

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

pub(super) fn show(painter: &Painter, session: &Session, tool: &Tool, size: UVec2) {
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
