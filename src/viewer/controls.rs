//! Turns held keys, mouse movement, scrolling and touch gestures into camera motion.

use std::collections::HashMap;
use std::time::Duration;

use glam::{DVec2, DVec3};
use web_time::Instant;

use super::choices::limits;
use super::keys::Key;
use super::motion::{CameraMode, MoveIntent};
use super::state::Viewer;
use super::tool::ToolAction;

/// Degrees of orbit per logical pixel of mouse drag, at sensitivity 1.
const DRAG_DEGREES: f64 = 0.35;
/// Degrees of turn per count of raw mouse motion, at sensitivity 1.
const MOUSE_DEGREES: f64 = 0.12;
/// Degrees of orbit when a finger is dragged across the whole height of the view.
const SWIPE_DEGREES: f64 = 300.0;
/// The longest time step, in seconds, so that a stall does not make the camera jump far.
const MAX_STEP: f64 = 0.5;
/// A key counts as held for at least this long. During a slow frame, its press and its release arrive
/// together.
const MIN_PRESS: Duration = Duration::from_millis(80);
/// The logical pixels of scrolling that count as one notch of a wheel.
const PIXELS_PER_NOTCH: f64 = 100.0;
/// The most wheel notches that one trackpad swipe can count as. The allowance refills by one notch
/// per second.
const MAX_SWIPE_NOTCHES: f64 = 2.0;

/// A mouse button.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Button {
    Left,
    Middle,
    Right,
}

impl Button {
    /// The editing action of this button while the mouse is captured.
    pub fn tool_action(self) -> ToolAction {
        match self {
            Self::Left => ToolAction::Dig,
            Self::Middle => ToolAction::Pick,
            Self::Right => ToolAction::Place,
        }
    }
}

/// An amount of scrolling. Positive values are away from the user.
#[derive(Clone, Copy, Debug)]
pub enum Scroll {
    /// Notches of a mouse wheel.
    Lines(f64),
    /// Logical pixels, as a trackpad reports them.
    Pixels(f64),
}

/// The state of the input devices that move the camera.
pub struct Controls {
    /// The keys that are held, and since when.
    held: HashMap<Key, Instant>,
    /// The keys that make the camera move faster.
    boost_keys: &'static [Key],
    /// The touch screen's virtual joystick: x is right, y is up and z is forward. Pushing it past a
    /// length of 1.5 boosts the speed.
    pub stick: DVec3,
    /// Whether the right button is held, which moves the camera forwards.
    pub is_pushing: bool,
    /// The time up to which the held keys have been applied to the camera.
    moved_until: Instant,
    /// The wheel notches that a trackpad may still scroll, and when that number was last updated.
    allowance: (f64, Instant),
}

impl Controls {
    /// Creates controls with nothing held. Ctrl boosts the speed, except in a browser, where Ctrl+W
    /// would close the tab and R is used instead.
    pub fn new(is_in_browser: bool) -> Self {
        let now = Instant::now();
        Self {
            boost_keys: if is_in_browser {
                &[Key::KeyR]
            } else {
                &[Key::ControlLeft, Key::ControlRight]
            },
            stick: DVec3::ZERO,
            is_pushing: false,
            held: HashMap::new(),
            moved_until: now,
            allowance: (MAX_SWIPE_NOTCHES, now),
        }
    }

    /// Records that a key was pressed or released. The camera's movement is first simulated up to
    /// the current time, so that a tap between two frames counts for exactly as long as it lasted.
    pub fn set_held(&mut self, key: Key, held: bool, viewer: &mut Viewer) {
        self.advance(viewer);
        if held {
            self.held.entry(key).or_insert(self.moved_until);
        } else if let Some(&since) = self.held.get(&key) {
            let missing = MIN_PRESS.saturating_sub(self.moved_until - since);
            self.move_camera(missing.as_secs_f64(), viewer);
            self.held.remove(&key);
        }
    }

    /// Whether any key, button or joystick is held that may move the camera.
    pub fn is_active(&self) -> bool {
        !self.held.is_empty() || self.is_pushing || self.stick != DVec3::ZERO
    }

    /// Releases every key and button. Call this when the window loses focus, because it then gets
    /// no release events.
    pub fn release_all(&mut self) {
        self.held.clear();
        self.is_pushing = false;
        self.stick = DVec3::ZERO;
    }

    /// Converts scrolling to wheel notches. A trackpad sends hundreds of pixels per swipe and keeps
    /// going with momentum, so its notches are rate-limited.
    fn notches(&mut self, scroll: Scroll, now: Instant) -> f64 {
        match scroll {
            Scroll::Lines(lines) => lines,
            Scroll::Pixels(pixels) => {
                let (remaining, since) = self.allowance;
                let remaining = (remaining + (now - since).as_secs_f64()).min(MAX_SWIPE_NOTCHES);
                let notches = (pixels / PIXELS_PER_NOTCH).clamp(-remaining, remaining);
                self.allowance = (remaining - notches.abs(), now);
                notches
            }
        }
    }

    /// Applies scrolling: it zooms the map or the orbit, and otherwise changes the flying speed.
    /// `cursor_offset` is measured from the centre of the view, in units of its height.
    pub fn scroll(&mut self, scroll: Scroll, cursor_offset: DVec2, viewer: &mut Viewer) {
        let notches = self.notches(scroll, Instant::now());
        if viewer.mode() == CameraMode::Map {
            viewer.zoom_map(1.3f64.powf(notches), cursor_offset);
        } else if viewer.session.pivot().is_some() {
            viewer.camera_controller.zoom(notches, &mut viewer.session);
        } else {
            viewer.choices.change_speed(notches);
        }
    }

    /// Applies a touch gesture. `motion` is in units of the view's height. For a pinch, `spread` is
    /// the factor by which the distance between the fingers has grown.
    pub fn swipe(&mut self, motion: DVec2, spread: Option<f64>, viewer: &mut Viewer) {
        if viewer.mode() == CameraMode::Map {
            viewer.camera_controller.pan(motion, &mut viewer.session);
            viewer.zoom_map(spread.unwrap_or(1.0), DVec2::ZERO);
            return;
        }
        let Viewer { session, camera_controller: pilot, choices, .. } = viewer;
        let fov = session.camera().fov;
        match (session.pivot(), spread) {
            (Some(_), None) => pilot.turn(motion * SWIPE_DEGREES, session),
            (Some(_), Some(spread)) => {
                pilot.pan(motion, session);
                pilot.approach(spread, session);
            }
            (None, None) => pilot.turn(1.5 * motion * fov * choices.sensitivity(), session),
            (None, Some(spread)) => {
                let fov = choices.fov.unwrap_or(fov) / spread;
                choices.fov = Some(fov.clamp(*limits::FOV.start(), *limits::FOV.end()));
            }
        }
    }

    /// Turns the camera while the mouse is captured. `motion` is in raw mouse counts.
    pub fn turn(&mut self, motion: DVec2, viewer: &mut Viewer) {
        self.advance(viewer);
        viewer
            .camera_controller
            .turn(motion * MOUSE_DEGREES * viewer.choices.sensitivity(), &mut viewer.session);
    }

    /// Looks round, orbits or pans as the mouse is dragged by `motion`. That and the view's `height` are
    /// in logical pixels.
    pub fn drag(&mut self, button: Button, motion: DVec2, height: f64, viewer: &mut Viewer) {
        let degrees = motion * DRAG_DEGREES * viewer.choices.sensitivity();
        match (viewer.mode(), button) {
            (CameraMode::Fly | CameraMode::Walk, _) => self.turn(motion, viewer),
            (CameraMode::Orbit, Button::Left) => {
                viewer.camera_controller.turn(degrees, &mut viewer.session)
            }
            _ => viewer.camera_controller.pan(motion / height, &mut viewer.session),
        }
    }

    /// Simulates the camera's movement over the time since the last call.
    pub fn advance(&mut self, viewer: &mut Viewer) {
        let since = std::mem::replace(&mut self.moved_until, Instant::now());
        self.move_camera((self.moved_until - since).as_secs_f64().min(MAX_STEP), viewer);
    }

    fn move_camera(&self, seconds: f64, viewer: &mut Viewer) {
        use Key::*;
        let any = |keys: &[Key]| f64::from(keys.iter().any(|key| self.held.contains_key(key)));
        let axis = |more, less: &[Key]| any(&[more]) - any(less);
        let intent = MoveIntent {
            motion: DVec3::new(
                axis(KeyD, &[KeyA]),
                axis(Space, &[ShiftLeft, ShiftRight]),
                axis(KeyW, &[KeyS]) + f64::from(self.is_pushing),
            ) + self.stick.clamp_length_max(1.0),
            turn: DVec2::new(axis(ArrowRight, &[ArrowLeft]), axis(ArrowDown, &[ArrowUp])),
            boost: any(self.boost_keys) > 0.0 || self.stick.length() > 1.5,
        };
        match viewer.mode() {
            CameraMode::Map => viewer.steer_map(intent, seconds),
            _ => viewer.camera_controller.advance(
                intent,
                viewer.choices.speed,
                seconds,
                &mut viewer.session,
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::viewer::OptionOverrides;

    #[test]
    fn a_swipe_with_momentum_changes_the_speed_a_little() {
        let swipe = |first: f64| {
            let (mut controls, start) = (Controls::new(false), Instant::now());
            let mut choices = OptionOverrides::default();
            for tick in 0..60 {
                let pixels = Scroll::Pixels(first * 0.93f64.powi(tick));
                let notches =
                    controls.notches(pixels, start + Duration::from_millis(16 * tick as u64));
                choices.change_speed(notches);
            }
            choices.speed / OptionOverrides::default().speed
        };
        assert!((1.5..2.3).contains(&swipe(120.0)));
        assert!((1.1..1.3).contains(&swipe(5.0)));
    }
}
