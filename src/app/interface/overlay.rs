//! The lines, dots and labels that are drawn over the scene. Positions are in logical pixels.

use bitvox_core::Aabb;
use bitvox_mesh::Face;
use glam::{DVec3, IVec3, Vec2, Vec3Swizzles};
use serde::Serialize;

use super::HudLevel;
use crate::app::pointer::handle_position;
use crate::app::{App, Host};
use crate::edit::Brush;
use crate::markers::{Marker, MarkerShape};
use crate::viewer::{CameraMode, Explanation, Pin, Rgb, ScreenProjection, Slice, edges};

const WHITE: Rgb = [255; 3];
const ACCENT: Rgb = [255, 200, 96];
/// The colours of the x, y and z axes: red, green and blue, as in modelling programs.
pub(super) const AXIS_COLOURS: [Rgb; 3] = [[240, 96, 88], [120, 214, 96], [96, 160, 255]];
/// The most markers that are drawn. The nearest win.
const MAX_MARKERS: usize = 1000;
/// About how much room one character of a label takes, and how tall a label is.
const LABEL_CELL: Vec2 = Vec2::new(7.5, 24.0);

/// The distance from the pin's tip to the middle of its head.
const PIN_HEIGHT: f32 = 26.0;
/// The distance between digits that stand above one another.
const DIGIT_HEIGHT: f32 = 18.0;

/// How a label is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum LabelStyle {
    /// On a dark plate, centred above its position.
    Plate,
    /// A bare digit, centred on its position.
    Digit,
}

/// Something to draw over the scene. Lines and dots have a dark rim, so that they show on anything.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
#[expect(missing_docs, reason = "the names say it")]
pub enum Shape {
    Lines {
        segments: Vec<[Vec2; 2]>,
        colour: Rgb,
        width: f32,
    },
    /// A filled polygon, which may be concave. `opacity` is from 0 to 1.
    Polygon {
        corners: Vec<Vec2>,
        colour: Rgb,
        opacity: f32,
    },
    Dot {
        at: Vec2,
        radius: f32,
        colour: Rgb,
    },
    Label {
        at: Vec2,
        text: String,
        colour: Rgb,
        style: LabelStyle,
    },
}

/// Where a marker's label is.
pub(in crate::app) struct MarkerAnchor<'a> {
    pub marker: &'a Marker,
    pub position: DVec3,
    pub on_screen: Vec2,
    colour: Rgb,
}

/// Collects shapes that are given in world coordinates.
struct Painter {
    projection: ScreenProjection,
    shapes: Vec<Shape>,
}

impl Painter {
    fn lines(&mut self, lines: impl IntoIterator<Item = [DVec3; 2]>, colour: Rgb, width: f32) {
        let segments =
            Vec::from_iter(lines.into_iter().filter_map(|ends| self.projection.line(ends)));
        if !segments.is_empty() {
            self.shapes.push(Shape::Lines { segments, colour, width });
        }
    }

    fn polygon(&mut self, corners: &[DVec3], colour: Rgb, opacity: f32, outline_width: f32) {
        let on_screen = self.projection.polygon(corners);
        if on_screen.len() >= 3 {
            self.shapes.push(Shape::Polygon { corners: on_screen, colour, opacity });
        }
        let sides = corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&a, &b)| [a, b]);
        self.lines(sides, colour, outline_width);
    }

    fn dot(&mut self, point: DVec3, radius: f32, colour: Rgb) {
        self.shapes.extend(self.projection.point(point).map(|at| Shape::Dot {
            at,
            radius,
            colour,
        }));
    }

    fn label(&mut self, at: Vec2, text: String, colour: Rgb) {
        self.shapes.push(Shape::Label { at, text, colour, style: LabelStyle::Plate });
    }

    /// Outlines the faces of `voxel` that face a camera at `eye`.
    fn voxel(&mut self, voxel: IVec3, eye: DVec3) {
        let middle = voxel.as_dvec3() + 0.5;
        let faces_camera =
            |face: &Face| (eye - middle).dot(face.normal().map(f64::from).into()) > 0.5;
        let lines = Face::ALL.into_iter().filter(faces_camera).flat_map(|face| {
            let out = if face.is_positive() { 0.5 } else { -0.5 };
            let ring = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)];
            let ring = ring.map(|(u, v)| middle + DVec3::from(face.to_xyz(u, v, out)));
            (0..4).map(move |corner| [ring[corner], ring[(corner + 1) % 4]])
        });
        self.lines(lines, WHITE, 1.2);
    }

    /// Draws a step of the lesson on the voxels that it is about.
    fn lesson(&mut self, explanation: &Explanation) {
        let (Some(slice), Some(step)) = (&explanation.slice, explanation.step()) else { return };
        let rectangle = |[x0, z0]: [f64; 2], [x1, z1]: [f64; 2]| {
            [[x0, z0], [x1, z0], [x1, z1], [x0, z1]].map(|[x, z]| slice.on_top(x, z))
        };
        let [width, _, depth] = Slice::SIZE.map(|side| side as f64);
        self.polygon(&rectangle([1.0; 2], [width - 1.0, depth - 1.0]), [12, 16, 24], 0.3, 1.0);
        for &(quad, colour) in &step.rectangles {
            let low = [quad.x, quad.z].map(|at| at as f64 + 0.06);
            let high = [quad.x + quad.width, quad.z + quad.height].map(|at| at as f64 - 0.06);
            self.polygon(&rectangle(low, high), colour, 0.5, 1.2);
        }
        let on_screen = |([x, z], bit): ([f64; 2], bool)| {
            Some((self.projection.point(slice.on_top(x, z))?, bit))
        };
        let mut digits = Vec::from_iter(step.digits().filter_map(on_screen));
        if let Some(column) = step.column {
            let [x, z] = Slice::AIMED.map(|at| at as f64);
            // Seen from above, the column is too short for its digits, so they stand upright beside it.
            let beside = self.projection.point(slice.on_top(x + 2.5, z + 0.5));
            for y in 0..Slice::SIZE[1] - 1 {
                let low = slice.to_world(DVec3::new(x, y as f64, z));
                let cell = Aabb::from_corners(low.as_ivec3(), low.as_ivec3());
                let is_solid = column >> y & 1 == 1;
                self.lines(edges(cell), if is_solid { [96, 170, 255] } else { WHITE }, 1.2);
                let rise = DIGIT_HEIGHT * (y as f32 - Slice::LAYER as f32);
                digits.extend(beside.map(|at| (at - rise * Vec2::Y, is_solid)));
            }
        }
        for (at, bit) in digits {
            let colour = if bit { WHITE } else { [190, 198, 210] };
            self.shapes.push(Shape::Label {
                at,
                text: u8::from(bit).to_string(),
                colour,
                style: LabelStyle::Digit,
            });
        }
    }
}

impl<H: Host> App<H> {
    pub(super) fn overlay(&self) -> Vec<Shape> {
        let painter = &mut Painter { projection: self.projection(), shapes: Vec::new() };
        if self.hud != HudLevel::Hidden {
            self.paint_markers(painter);
            self.paint_selection(painter);
            if let (Some(explanation), None) = (&self.viewer.explanation, self.state.panel) {
                painter.lesson(explanation);
            }
            self.paint_pin(painter);
            if self.viewer.mode() == CameraMode::Map {
                self.paint_map_labels(painter);
            }
        }
        if self.has_crosshair() {
            let middle = 0.5 * self.environment.size;
            let segments =
                [7.0 * Vec2::X, 7.0 * Vec2::Y].map(|arm| [middle - arm, middle + arm]).into();
            painter.shapes.push(Shape::Lines { segments, colour: WHITE, width: 1.2 });
            if self.situation().can_build && !self.viewer.selection.is_picking() {
                self.paint_tool(painter);
            }
        }
        std::mem::take(&mut painter.shapes)
    }

    /// The markers whose labels are in view.
    pub(in crate::app) fn marker_anchors(&self) -> impl Iterator<Item = MarkerAnchor<'_>> {
        let (layer, session) = (&self.viewer.markers, &self.viewer.session);
        let projection = self.projection();
        layer.shown(session).filter_map(move |(marker, colour)| {
            let position = layer.position(&marker.anchor(), session);
            Some(MarkerAnchor { marker, position, on_screen: projection.point(position)?, colour })
        })
    }

    fn paint_markers(&self, painter: &mut Painter) {
        let (layer, session) = (&self.viewer.markers, &self.viewer.session);
        for (marker, colour) in layer.shown(session) {
            if marker.shape == MarkerShape::Point || painter.shapes.len() > 2 * MAX_MARKERS {
                continue;
            }
            let points =
                Vec::from_iter(marker.vertices.iter().map(|it| layer.position(it, session)));
            if marker.shape == MarkerShape::Area {
                painter.polygon(&points, colour, 0.2, 2.0);
            } else {
                painter.lines(points.windows(2).map(|pair| [pair[0], pair[1]]), colour, 3.0);
            }
        }

        let eye = session.camera().position.xz();
        let mut anchors = Vec::from_iter(self.marker_anchors());
        anchors.sort_by(|a, b| {
            a.position.xz().distance(eye).total_cmp(&b.position.xz().distance(eye))
        });
        anchors.truncate(MAX_MARKERS);
        for anchor in anchors.iter().filter(|it| it.marker.shape == MarkerShape::Point) {
            painter.dot(anchor.position, 5.5, anchor.colour);
        }
        // A label that would cover a nearer one is left out. Points come before lines and areas.
        anchors.sort_by_key(|anchor| anchor.marker.shape != MarkerShape::Point);
        let pin = self.pin_tip(&painter.projection);
        let mut taken: Vec<(Vec2, f32)> = Vec::new();
        for MarkerAnchor { marker, mut on_screen, .. } in anchors {
            if pin.is_some_and(|tip| tip.distance(on_screen) < PIN_HEIGHT) {
                on_screen.y -= PIN_HEIGHT;
            }
            let half_width = 0.5 * LABEL_CELL.x * (marker.name.0.chars().count() + 2) as f32;
            let overlaps = |&(other, other_half_width): &(Vec2, f32)| {
                let distance = (other - on_screen).abs();
                distance.x < half_width + other_half_width && distance.y < LABEL_CELL.y
            };
            if !taken.iter().any(overlaps) {
                taken.push((on_screen, half_width));
                painter.label(on_screen, marker.name.to_string(), WHITE);
            }
        }
    }

    /// The selected box with its handles, or the box that the next click would complete.
    fn paint_selection(&self, painter: &mut Painter) {
        let selection = &self.viewer.selection;
        let aimed =
            self.viewer.probe.target.as_ref().map(|it| it.voxel).filter(|_| selection.is_picking());
        if let Some(voxel) = aimed {
            painter.voxel(voxel, self.viewer.session.camera().position);
        }
        let half_made = |first| Aabb::from_corners(first, aimed.unwrap_or(first));
        let Some(bounds) = selection.bounds().or(selection.first_corner().map(half_made)) else {
            return;
        };
        painter.lines(edges(bounds), ACCENT, 1.4);
        if selection.is_picking() {
            painter.dot(selection.first_corner().unwrap_or_default().as_dvec3() + 0.5, 4.0, ACCENT);
        } else if !self.host.is_mouse_captured() {
            let radius = if self.environment.has_touch { 9.0 } else { 6.0 };
            for face in Face::ALL {
                painter.dot(handle_position(bounds, face), radius, AXIS_COLOURS[face.axis()]);
            }
        }
    }

    fn pin_tip(&self, projection: &ScreenProjection) -> Option<Vec2> {
        projection.point(self.viewer.pin.as_ref()?.voxel.as_dvec3() + DVec3::new(0.5, 1.0, 0.5))
    }

    fn paint_pin(&self, painter: &mut Painter) {
        let Some(tip) = self.pin_tip(&painter.projection) else { return };
        let head = tip - PIN_HEIGHT * Vec2::Y;
        painter.shapes.push(Shape::Lines {
            segments: vec![[tip, head]],
            colour: WHITE,
            width: 2.0,
        });
        painter.shapes.push(Shape::Dot { at: head, radius: 8.0, colour: Pin::COLOUR });
    }

    /// The spawn, and the coordinates under the cursor.
    fn paint_map_labels(&self, painter: &mut Painter) {
        if let Some(spawn) = self.viewer.session.scene().spawn {
            let point = DVec3::new(spawn.x.into(), 0.0, spawn.y.into()) + 0.5;
            painter.dot(point, 4.0, ACCENT);
            if let Some(at) = painter.projection.point(point) {
                // This label hangs under its dot, since a marker is often at the spawn too.
                painter.label(at + 38.0 * Vec2::Y, "spawn".to_owned(), ACCENT);
            }
        }
        if let Some(cursor) = self.pointer.cursor {
            let voxel = painter.projection.ray(cursor)[0].floor().as_ivec3();
            let size = self.environment.size;
            let at = (cursor + Vec2::new(70.0, 48.0)).min(size - Vec2::new(70.0, 0.0));
            painter.label(at, format!("x {}   z {}", voxel.x, voxel.z), WHITE);
        }
    }

    /// What the editing tool would change: the voxel, the brush's circle, and a line or box that is begun.
    fn paint_tool(&self, painter: &mut Painter) {
        let tool = &self.viewer.tool;
        let camera = self.viewer.session.camera();
        if let Some(hit) = tool.aim() {
            painter.voxel(hit.voxel, camera.position);
            if tool.radius() > 0 && matches!(tool.brush(), Brush::Ball | Brush::Line) {
                let right = camera.right();
                let up = right.cross(camera.forward());
                let rim = |step: u8| {
                    let (sin, cos) = (f64::from(step) * 7.5).to_radians().sin_cos();
                    hit.voxel.as_dvec3()
                        + 0.5
                        + (right * cos + up * sin) * (f64::from(tool.radius()) + 0.5)
                };
                painter.lines((0..48).map(|step| [rim(step), rim(step + 1)]), WHITE, 1.2);
            }
        }
        match tool.preview() {
            Some(line) if line.brush == Brush::Line => {
                painter.lines([line.ends.map(|end| end.as_dvec3() + 0.5)], WHITE, 1.2)
            }
            Some(stroke) => painter.lines(edges(stroke.bounds()), WHITE, 1.2),
            None => {}
        }
    }
}
