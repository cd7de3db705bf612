//! What held keys, the mouse and the wheel ask of the camera.

use std::collections::HashSet;
use std::time::Instant;

use glam::{DVec2, DVec3};
use winit::event::{MouseButton, MouseScrollDelta};
use winit::keyboard::KeyCode;

use crate::viewer::{Intent, Viewer};

/// Degrees for each logical pixel that the mouse is dragged in orbit, at sensitivity 1.
const DRAG: f64 = 0.35;
/// Degrees for each count of the mouse, at sensitivity 1.
const TURN: f64 = 0.12;
/// A stall longer than this many seconds does not throw the camera any farther.
const LONGEST_STEP: f64 = 0.5;
/// The logical pixels of scrolling that count as one notch of a wheel.
const PIXELS_A_NOTCH: f64 = 100.0;
/// The most notches in one swipe. One more is allowed each second.
const SWIPE: f64 = 2.0;

pub(super) struct Controls {
    held: HashSet<KeyCode>,
    /// The button that is being dragged in orbit.
    pub dragged: Option<MouseButton>,
    cursor: Option<DVec2>,
    moved_until: Instant,
    /// The notches that a trackpad may still scroll, and when that was worked out.
    allowance: (f64, Instant),
}

impl Controls {
    pub(super) fn new() -> Self {
        let now = Instant::now();
        Self {
            dragged: None,
            cursor: None,
            held: HashSet::new(),
            moved_until: now,
            allowance: (SWIPE, now),
        }
    }

    /// Moves the camera up to now first, so that a tap between two frames counts for its length.
    pub(super) fn set_held(&mut self, key: KeyCode, held: bool, viewer: &mut Viewer) {
        self.advance(viewer);
        if held {
            self.held.insert(key)
        } else {
            self.held.remove(&key)
        };
    }

    /// For when the window loses focus, and will not hear of the keys being let go.
    pub(super) fn release_all(&mut self) {
        self.held.clear();
        self.dragged = None;
    }

    /// A trackpad sends hundreds of pixels a swipe, and goes on by itself, so its share is capped.
    pub(super) fn notches(
        &mut self,
        delta: MouseScrollDelta,
        scale_factor: f64,
        now: Instant,
    ) -> f64 {
        match delta {
            MouseScrollDelta::LineDelta(_, lines) => lines.into(),
            MouseScrollDelta::PixelDelta(pixels) => {
                let (left, since) = self.allowance;
                let left = (left + (now - since).as_secs_f64()).min(SWIPE);
                let notches = (pixels.y / scale_factor / PIXELS_A_NOTCH).clamp(-left, left);
                self.allowance = (left - notches.abs(), now);
                notches
            }
        }
    }

    pub(super) fn turn(&mut self, motion: DVec2, viewer: &mut Viewer) {
        self.advance(viewer);
        viewer.pilot.turn(motion * TURN * viewer.choices.sensitivity(), &mut viewer.session);
    }

    /// The cursor's place and the window's height are in logical pixels.
    pub(super) fn drag_to(&mut self, cursor: DVec2, height: f64, viewer: &mut Viewer) {
        let motion = cursor - self.cursor.replace(cursor).unwrap_or(cursor);
        match self.dragged.filter(|_| viewer.session.pivot().is_some()) {
            Some(MouseButton::Left) => {
                viewer.pilot.turn(motion * DRAG * viewer.choices.sensitivity(), &mut viewer.session)
            }
            Some(_) => viewer.pilot.pan(motion / height, &mut viewer.session),
            None => {}
        }
    }

    /// Moves the camera for the time since the last call.
    pub(super) fn advance(&mut self, viewer: &mut Viewer) {
        use KeyCode::*;
        let any = |keys: &[KeyCode]| f64::from(keys.iter().any(|key| self.held.contains(key)));
        let axis = |more, less: &[KeyCode]| any(&[more]) - any(less);
        let intent = Intent {
            motion: DVec3::new(
                axis(KeyD, &[KeyA]),
                axis(Space, &[ShiftLeft, ShiftRight]),
                axis(KeyW, &[KeyS]),
            ),
            turn: DVec2::new(axis(ArrowRight, &[ArrowLeft]), axis(ArrowDown, &[ArrowUp])),
            boost: any(&[ControlLeft, ControlRight]) > 0.0,
        };
        let since = std::mem::replace(&mut self.moved_until, Instant::now());
        let seconds = (self.moved_until - since).as_secs_f64().min(LONGEST_STEP);
        viewer.pilot.advance(intent, viewer.choices.speed, seconds, &mut viewer.session);
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::viewer::Choices;

    #[test]
    fn a_swipe_with_momentum_changes_the_speed_a_little_at_any_scale() {
        let swipe = |scale: f64, first: f64| {
            let (mut controls, start) = (Controls::new(), Instant::now());
            let mut choices = Choices::default();
            for tick in 0..60 {
                let pixels =
                    MouseScrollDelta::PixelDelta((0.0, first * scale * 0.93f64.powi(tick)).into());
                let notches = controls.notches(
                    pixels,
                    scale,
                    start + Duration::from_millis(16 * tick as u64),
                );
                choices.change_speed(notches);
            }
            choices.speed / Choices::default().speed
        };
        assert!((1.5..2.3).contains(&swipe(2.0, 120.0)));
        assert!((1.1..1.3).contains(&swipe(2.0, 5.0)) && swipe(2.0, 5.0) == swipe(1.0, 5.0));
    }
}
