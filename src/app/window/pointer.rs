//! Taking and freeing the mouse.

use glam::DVec2;
use winit::window::{CursorGrabMode, Window};

#[derive(Default)]
pub(super) struct Pointer {
    /// How the mouse is held, if it is. `CursorGrabMode::None` is a hold with no help from the system.
    grab: Option<CursorGrabMode>,
    /// The last motion, if its copy has not come yet.
    awaited_copy: Option<DVec2>,
}

impl Pointer {
    pub fn is_taken(&self) -> bool {
        self.grab.is_some()
    }

    pub fn take(&mut self, window: &Window) {
        self.grab = Some(first_supported(|mode| window.set_cursor_grab(mode).is_ok()));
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
    pub fn motion(&mut self, delta: DVec2) -> DVec2 {
        match self.grab {
            None => DVec2::ZERO,
            Some(CursorGrabMode::Confined) if self.awaited_copy.take() == Some(delta) => {
                DVec2::ZERO
            }
            Some(_) => *self.awaited_copy.insert(delta),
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
            let mut pointer = Pointer { grab: Some(mode), awaited_copy: None };
            let motions =
                [3.0, 3.0, -1.0].into_iter().flat_map(|x| vec![DVec2::new(x, 0.0); copies]);
            assert_eq!(motions.map(|delta| pointer.motion(delta).x).sum::<f64>(), 5.0);
        }
    }
}
