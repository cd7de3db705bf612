//! Taking and freeing the mouse.

use std::collections::HashMap;

use glam::DVec2;
use winit::event::DeviceId;
use winit::window::{CursorGrabMode, Window};

#[derive(Default)]
pub(super) struct Pointer {
    /// How the mouse is held, if it is. `CursorGrabMode::None` is a hold with no help from the system.
    grab: Option<CursorGrabMode>,
    /// The last motion, if its copy has not come yet.
    awaited_copy: Option<DVec2>,
    /// Of each device that has moved since the mouse was taken.
    habits: HashMap<DeviceId, Habit>,
}

/// What a device means by a raw motion. Remote desktops, virtual machines and pens send where they
/// are, and winit passes that on as if it were a step.
#[derive(Clone, Copy)]
enum Habit {
    Steps,
    /// With the last, and the largest number seen.
    Places(DVec2, f64),
}

impl Habit {
    /// A hand starts slowly, so a first motion this long is a place.
    const LONGEST_FIRST_STEP: f64 = 200.0;

    fn of_first(motion: DVec2) -> Self {
        if motion.length() > Self::LONGEST_FIRST_STEP {
            Self::Places(motion, 0.0)
        } else {
            Self::Steps
        }
    }

    fn step(&mut self, motion: DVec2) -> DVec2 {
        // No place is negative.
        let (Self::Places(last, largest), 0.0..) = (*self, motion.min_element()) else {
            *self = Self::Steps;
            return motion;
        };
        let largest = largest.max(motion.max_element());
        *self = Self::Places(motion, largest);
        // Numbers past any screen's pixels are shares of 32,767 or 65,535.
        (motion - last) / if largest > 8192.0 { 24.0 } else { 1.0 }
    }
}

impl Pointer {
    pub fn is_taken(&self) -> bool {
        self.grab.is_some()
    }

    pub fn take(&mut self, window: &Window) {
        self.grab = Some(first_supported(|mode| window.set_cursor_grab(mode).is_ok()));
        self.habits.clear();
        window.set_cursor_visible(false);
        log::info!("mouse taken");
    }

    pub fn free(&mut self, window: &Window) {
        if self.grab.take().is_some() {
            // A grab that cannot be released has ended already.
            drop(window.set_cursor_grab(CursorGrabMode::None));
            window.set_cursor_visible(true);
            log::info!("mouse freed");
        }
    }

    /// The part of a raw motion that should turn the camera. X11, which can only confine the
    /// mouse, then reports each motion twice.
    pub fn motion(&mut self, device: DeviceId, delta: DVec2) -> DVec2 {
        match self.grab {
            None => DVec2::ZERO,
            Some(CursorGrabMode::Confined) if self.awaited_copy.take() == Some(delta) => {
                DVec2::ZERO
            }
            Some(_) => {
                self.awaited_copy = Some(delta);
                self.habits.entry(device).or_insert(Habit::of_first(delta)).step(delta)
            }
        }
    }
}

/// Each system supports a different mode.
fn first_supported(mut try_mode: impl FnMut(CursorGrabMode) -> bool) -> CursorGrabMode {
    let modes = [CursorGrabMode::Locked, CursorGrabMode::Confined];
    modes.into_iter().find(|&mode| try_mode(mode)).unwrap_or(CursorGrabMode::None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_other_grab_mode_is_tried() {
        for supported in [CursorGrabMode::Locked, CursorGrabMode::Confined, CursorGrabMode::None] {
            assert_eq!(first_supported(|mode| mode == supported), supported);
        }
    }

    #[test]
    fn each_motion_counts_once() {
        for (mode, copies) in [(CursorGrabMode::Locked, 1), (CursorGrabMode::Confined, 2)] {
            let mut pointer = Pointer { grab: Some(mode), ..Pointer::default() };
            let motions =
                [3.0, 3.0, -1.0].into_iter().flat_map(|x| vec![DVec2::new(x, 0.0); copies]);
            assert_eq!(
                motions.map(|delta| pointer.motion(DeviceId::dummy(), delta).x).sum::<f64>(),
                5.0
            );
        }
    }

    #[test]
    fn places_turn_the_view_by_their_differences_and_a_flick_stays_a_flick() {
        let total = |motions: &[[f64; 2]]| {
            let mut pointer = Pointer { grab: Some(CursorGrabMode::Locked), ..Pointer::default() };
            motions
                .iter()
                .map(|&motion| pointer.motion(DeviceId::dummy(), motion.into()))
                .sum::<DVec2>()
        };
        assert_eq!(
            total(&[[640.0, 360.0], [650.0, 360.0], [660.0, 355.0]]),
            DVec2::new(20.0, -5.0)
        );
        assert_eq!(total(&[[30_000.0, 30_000.0], [30_240.0, 30_000.0]]), DVec2::new(10.0, 0.0));
        assert_eq!(total(&[[2.0, 1.0], [900.0, 400.0], [950.0, 420.0]]), DVec2::new(1852.0, 821.0));
    }
}
