//! Flying: held keys and mouse motion move the camera.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::time::Instant;

use glam::{DVec2, DVec3};
use winit::keyboard::KeyCode;

use crate::render::Camera;
use crate::voxel::POSITION_LIMIT;

const BOOST: f64 = 6.0;
/// Degrees for each count of the mouse, at sensitivity 1.
const TURN: f64 = 0.12;
/// A stall longer than this many seconds does not throw the camera any farther.
const LONGEST_STEP: f64 = 0.5;

pub(in crate::app) struct Controls {
    /// In voxels a second, before boost.
    pub speed: f64,
    pub sensitivity: f64,
    pub vsync: bool,
    held: HashSet<KeyCode>,
    moved_until: Instant,
}

impl Controls {
    /// From walking pace to crossing the longest view in a few seconds.
    pub const SPEEDS: RangeInclusive<f64> = 2.0..=300_000.0;

    pub(super) fn new(vsync: bool) -> Self {
        Self {
            speed: 40.0,
            sensitivity: 1.0,
            vsync,
            held: HashSet::new(),
            moved_until: Instant::now(),
        }
    }

    /// Moves the camera up to now first, so that a tap between two frames counts for its length.
    pub(super) fn set_held(&mut self, key: KeyCode, held: bool, camera: &mut Camera) {
        self.advance(camera);
        if held {
            self.held.insert(key)
        } else {
            self.held.remove(&key)
        };
    }

    /// For when the window loses focus, and will not hear of the keys being let go.
    pub(super) fn release_all(&mut self) {
        self.held.clear();
    }

    pub(super) fn scroll(&mut self, notches: f64) {
        self.speed =
            (self.speed * 1.3f64.powf(notches)).clamp(*Self::SPEEDS.start(), *Self::SPEEDS.end());
    }

    pub(super) fn turn(&self, motion: DVec2, camera: &mut Camera) {
        let degrees = motion * TURN * self.sensitivity;
        camera.yaw = (camera.yaw + degrees.x) % 360.0;
        camera.pitch = (camera.pitch - degrees.y).clamp(-90.0, 90.0);
    }

    /// Moves the camera for the time since the last call, and returns its velocity.
    pub(super) fn advance(&mut self, camera: &mut Camera) -> DVec3 {
        let any = |keys: &[KeyCode]| f64::from(keys.iter().any(|key| self.held.contains(key)));
        let direction = camera.forward() * (any(&[KeyCode::KeyW]) - any(&[KeyCode::KeyS]))
            + camera.right() * (any(&[KeyCode::KeyD]) - any(&[KeyCode::KeyA]))
            + DVec3::Y * (any(&[KeyCode::Space]) - any(&[KeyCode::ShiftLeft, KeyCode::ShiftRight]));
        let boost = BOOST.powf(any(&[KeyCode::ControlLeft, KeyCode::ControlRight]));
        let velocity = direction.clamp_length_max(1.0) * self.speed * boost;

        let since = std::mem::replace(&mut self.moved_until, Instant::now());
        let seconds = (self.moved_until - since).as_secs_f64().min(LONGEST_STEP);
        let limit = DVec3::splat(POSITION_LIMIT);
        camera.position = (camera.position + velocity * seconds).clamp(-limit, limit);
        velocity
    }
}
