//! The mouse and fingers, over the scene. The host keeps what happens over the interface to itself.

use bitvox_core::Aabb;
use bitvox_mesh::Face;
use glam::{DVec2, DVec3, Vec2};

use super::interface::HudLevel;
use super::{App, Host};
use crate::viewer::{Button, CameraMode, Pin, ScreenProjection, Scroll, Selection, ToolAction};

/// A press that moves this many logical pixels before its release is a drag, not a click.
const DRAG_THRESHOLD: f32 = 6.0;
/// How near the mouse must be to a handle or a marker to hit it, in logical pixels.
const MOUSE_REACH: f32 = 11.0;
/// The same for a finger.
const FINGER_REACH: f32 = 24.0;

/// What a finger has done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
#[expect(missing_docs, reason = "the names say it")]
pub enum FingerPhase {
    Down,
    Moved,
    Up,
    Cancelled,
}

/// A drag of one face of the selected box.
struct FaceDrag {
    face: Face,
    /// The face's coordinate when the drag began.
    start_side: i32,
    /// The movement on the screen that moves the face by one voxel.
    step: Vec2,
}

/// A button or a finger that is down.
struct Press {
    button: Button,
    start: Vec2,
    is_click: bool,
    face_drag: Option<FaceDrag>,
}

/// The state of the mouse and the fingers. Positions are in logical pixels.
#[derive(Default)]
pub(super) struct Pointer {
    /// Where the mouse is, if it is free and over the scene.
    pub cursor: Option<Vec2>,
    press: Option<Press>,
    /// The id and the position of each finger that is down.
    fingers: Vec<(u64, Vec2)>,
    /// Whether to capture the mouse again when the camera stops orbiting or leaves the map.
    recaptures_mouse: bool,
}

impl Pointer {
    pub fn is_dragging_face(&self) -> bool {
        self.press.as_ref().is_some_and(|press| press.face_drag.is_some())
    }

    /// The middle of the first two fingers, and the distance between them.
    fn pinch(&self) -> (Vec2, f32) {
        let [a, b] = [0, 1].map(|index| self.fingers[index.min(self.fingers.len() - 1)].1);
        (a.midpoint(b), a.distance(b))
    }
}

/// The centre of one face of a box, where its handle is.
pub(super) fn handle_position(bounds: Aabb, face: Face) -> DVec3 {
    bounds.centre() + 0.5 * DVec3::from(face.normal().map(f64::from)) * bounds.size().as_dvec3()
}

impl<H: Host> App<H> {
    pub(super) fn projection(&self) -> ScreenProjection {
        ScreenProjection::new(self.environment.size, self.viewer.session.camera())
    }

    pub(super) fn centre_ray(&self) -> [DVec3; 2] {
        self.projection().ray(0.5 * self.environment.size)
    }

    /// Whether a click on the scene captures the mouse. A site's visitor clicks to see where a place is.
    pub fn click_captures_mouse(&self) -> bool {
        self.environment.can_capture_mouse
            && self.viewer.session.pivot().is_none()
            && !self.is_visitor
            && !self.viewer.selection.is_picking()
            && self.viewer.explanation.is_none()
    }

    /// Releases the captured mouse, and stops a held button from digging or building any further.
    pub fn free_mouse(&mut self) {
        self.viewer.tool.release();
        self.pointer.recaptures_mouse = false;
        if self.host.is_mouse_captured() {
            self.host.release_mouse();
        }
    }

    /// Forgets every key, button and finger that is down. Call it when the host loses the focus.
    pub fn release_input(&mut self) {
        self.controls.release_all();
        self.pointer.press = None;
        self.pointer.fingers.clear();
    }

    /// An orbit and the map are controlled by dragging, so they release the mouse. If it was captured
    /// before, it is captured again when the camera leaves them.
    pub(super) fn follow_camera_mode(&mut self) {
        if matches!(self.viewer.mode(), CameraMode::Orbit | CameraMode::Map) {
            if self.host.is_mouse_captured() {
                self.free_mouse();
                self.pointer.recaptures_mouse = true;
            }
        } else if std::mem::take(&mut self.pointer.recaptures_mouse) {
            self.host.capture_mouse();
        }
    }

    /// Whether the middle of the view is marked, because the mouse or the keyboard aims with it.
    pub(super) fn has_crosshair(&self) -> bool {
        let Self { viewer, hud, .. } = self;
        let can_build = self.situation().can_build;
        if self.host.is_mouse_captured() {
            return *hud != HudLevel::Hidden || can_build;
        }
        let aims_by_keys = self.pointer.cursor.is_none() && !self.environment.has_touch;
        *hud != HudLevel::Hidden
            && if viewer.selection.is_picking() {
                aims_by_keys
            } else {
                viewer.session.pivot().is_none()
                    && (*hud == HudLevel::Full || can_build && self.state.has_built)
            }
    }

    /// Looks up the voxel under the crosshair or the cursor.
    pub(super) fn follow_aim(&mut self) {
        let is_picking = self.viewer.selection.is_picking();
        let aim = if self.hud == HudLevel::Hidden || self.viewer.explanation.is_some() {
            None
        } else if self.has_crosshair() {
            Some(0.5 * self.environment.size)
        } else {
            self.pointer.cursor.filter(|_| is_picking || self.viewer.mode() == CameraMode::Orbit)
        };
        let ray = aim.map(|at| self.projection().ray(at));
        self.viewer.probe.follow(&self.viewer.session, ray, is_picking);
    }

    /// Tracks the free mouse. `None` means that it has left the scene.
    pub fn mouse_moved(&mut self, at: Option<Vec2>) {
        self.wake();
        let previous = std::mem::replace(&mut self.pointer.cursor, at);
        let Some(at) = at else { return };
        if self.continue_press(at) == Some(false)
            && let (Some(press), Some(previous)) = (&self.pointer.press, previous)
        {
            let height = f64::from(self.environment.size.y.max(1.0));
            self.controls.drag(press.button, (at - previous).as_dvec2(), height, &mut self.viewer);
        }
    }

    /// Whether a button that went down over the scene is still held.
    pub fn is_dragging(&self) -> bool {
        self.pointer.press.is_some()
    }

    /// Turns the camera by the captured mouse's raw motion.
    pub fn mouse_turned(&mut self, motion: DVec2) {
        self.wake();
        self.controls.turn(motion, &mut self.viewer);
    }

    /// Zooms, or changes the flying speed.
    pub fn scroll(&mut self, scroll: Scroll) {
        self.wake();
        let size = self.environment.size.max(Vec2::ONE);
        let offset = self.pointer.cursor.map_or(Vec2::ZERO, |at| (at - 0.5 * size) / size.y);
        self.controls.scroll(scroll, offset.as_dvec2(), &mut self.viewer);
    }

    /// Handles a mouse button that went down over the scene, or up anywhere.
    pub fn mouse_button(&mut self, button: Button, is_pressed: bool) {
        self.wake();
        self.controls.advance(&mut self.viewer);
        if !is_pressed {
            self.viewer.tool.release();
            self.controls.is_pushing = false;
            let press =
                self.pointer.press.take().filter(|it| it.is_click && it.button == Button::Left);
            if let Some(press) = press {
                self.click(press.start, false);
            }
        } else if self.host.is_mouse_captured() {
            self.press_at_crosshair(button);
        } else if let Some(at) = self.pointer.cursor {
            self.begin_press(button, at, MOUSE_REACH);
            self.controls.is_pushing =
                button == Button::Right && self.viewer.session.pivot().is_none();
        }
    }

    /// Handles a finger that came down over the scene.
    pub fn finger(&mut self, id: u64, phase: FingerPhase, at: Vec2) {
        self.wake();
        let index = self.pointer.fingers.iter().position(|&(other, _)| other == id);
        match (phase, index) {
            (FingerPhase::Down, None) => {
                self.pointer.fingers.push((id, at));
                self.pointer.press = None;
                if self.pointer.fingers.len() == 1 {
                    self.begin_press(Button::Left, at, FINGER_REACH);
                }
            }
            (FingerPhase::Moved, Some(index)) => {
                let (old_middle, old_span) = self.pointer.pinch();
                self.pointer.fingers[index].1 = at;
                let (middle, span) = self.pointer.pinch();
                if self.continue_press(at) != Some(true) {
                    let motion = (middle - old_middle) / self.environment.size.y.max(1.0);
                    let spread = (old_span.min(span) > 0.0).then(|| f64::from(span / old_span));
                    self.controls.swipe(motion.as_dvec2(), spread, &mut self.viewer);
                }
            }
            (FingerPhase::Up | FingerPhase::Cancelled, Some(index)) => {
                self.pointer.fingers.remove(index);
                let press =
                    self.pointer.press.take().filter(|it| it.is_click && phase == FingerPhase::Up);
                if let Some(press) = press {
                    self.click(press.start, true);
                }
            }
            _ => {}
        }
    }

    fn begin_press(&mut self, button: Button, at: Vec2, reach: f32) {
        let can_grab = button == Button::Left && self.hud != HudLevel::Hidden;
        let face_drag = self.grab_face(at, reach).filter(|_| can_grab);
        self.pointer.press =
            Some(Press { button, start: at, is_click: face_drag.is_none(), face_drag });
        if self.hud == HudLevel::Hidden {
            self.state.offer_to_reveal();
        }
    }

    /// Moves the press to `at`. Returns whether it drags a face of the selection, if there is a press.
    fn continue_press(&mut self, at: Vec2) -> Option<bool> {
        let press = self.pointer.press.as_mut()?;
        press.is_click &= press.start.distance(at) < DRAG_THRESHOLD;
        self.state.has_dragged |= !press.is_click;
        let Some(FaceDrag { face, start_side, step }) = press.face_drag else { return Some(false) };
        let voxels = ((at - press.start).dot(step) / step.length_squared()).round() as i32;
        self.viewer.selection.move_side(face, start_side.saturating_add(voxels));
        Some(true)
    }

    /// Starts to drag the face of the selection whose handle is nearest to `at`, if one is within `reach`.
    fn grab_face(&self, at: Vec2, reach: f32) -> Option<FaceDrag> {
        let bounds = self.viewer.selection.bounds()?;
        let projection = self.projection();
        let handle = |face| Some((face, projection.point(handle_position(bounds, face))?));
        let handles =
            Face::ALL.into_iter().filter_map(handle).filter(|it| it.1.distance(at) <= reach);
        let (face, handle) =
            handles.min_by(|a, b| a.1.distance(at).total_cmp(&b.1.distance(at)))?;
        let camera = self.viewer.session.camera();
        let [along, upwards] = [DVec3::AXES[face.axis()], camera.right().cross(camera.forward())]
            .map(|axis| {
                let moved = projection.point(handle_position(bounds, face) + 0.1 * axis);
                moved.map_or(Vec2::NEG_Y, |moved| 10.0 * (moved - handle))
            });
        // If the face's axis points almost at the camera, dragging up and down moves the face instead.
        let step = if along.length() > 0.2 * upwards.length() { along } else { upwards };
        Some(FaceDrag { face, start_side: Selection::side(bounds, face), step })
    }

    fn press_at_crosshair(&mut self, button: Button) {
        let action = button.tool_action();
        if self.viewer.selection.is_picking() {
            if button == Button::Left {
                let ray = self.centre_ray();
                self.viewer.selection.click(ray, &self.viewer.session);
            } else {
                self.viewer.selection.clear();
            }
        } else if !self.viewer.session.scene().can_edit
            || action == ToolAction::Pick && self.viewer.tool.aim().is_none()
        {
            // The button has nothing else to do, so it lets a user with no keyboard get the mouse back.
            self.free_mouse();
        } else {
            self.use_tool(action);
        }
    }

    fn click(&mut self, at: Vec2, is_finger: bool) {
        let ray = self.projection().ray(at);
        let is_model = self.viewer.session.scene().object_bounds().is_some();
        if self.viewer.selection.is_picking() {
            self.viewer.selection.click(ray, &self.viewer.session);
        } else if self.viewer.explanation.is_some() {
            self.viewer.explain(ray);
        } else if !is_finger && self.click_captures_mouse() {
            self.state.has_built |= self.viewer.session.scene().can_edit;
            self.host.capture_mouse();
        } else if self.hud != HudLevel::Hidden {
            match self.marker_at(at, if is_finger { FINGER_REACH } else { MOUSE_REACH }) {
                Some(pin) => self.viewer.pin = Some(pin),
                None if !is_model || is_finger || self.is_visitor => self.viewer.drop_pin(ray),
                None => {}
            }
        }
    }

    /// A pin for the marker whose anchor is nearest to `at`, if one is within `reach`.
    fn marker_at(&self, at: Vec2, reach: f32) -> Option<Pin> {
        let near = self.marker_anchors().filter(|anchor| anchor.on_screen.distance(at) <= reach);
        let anchor =
            near.min_by(|a, b| a.on_screen.distance(at).total_cmp(&b.on_screen.distance(at)))?;
        let voxel = (anchor.position - DVec3::Y).floor().as_ivec3();
        Some(Pin { voxel, name: anchor.marker.name.to_string() })
    }
}
