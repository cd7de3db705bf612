//! Digging and building: the brush, what it is aimed at, and the buttons that are held.

use std::time::{Duration, Instant};

use winit::event::MouseButton;
use winit::keyboard::KeyCode;

use crate::app::session::Session;
use crate::edit::{Edit, Hit, Stroke, cast};
use crate::terrain::materials::*;
use crate::voxel::AIR;

const REACH: f64 = 160.0;
const RADII: [u8; 13] = [0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64];
/// How long a button is held before it repeats, and the time between repeats.
const REPEAT: [Duration; 2] = [Duration::from_millis(300), Duration::from_millis(70)];
const DIGITS: [KeyCode; 9] = {
    use KeyCode::*;
    [Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9]
};

pub(in crate::app) struct Tool {
    pub material: u8,
    /// The place in [`RADII`].
    size: usize,
    pub aim: Option<Hit>,
    /// From the last edit to the frame that showed it.
    pub latency: Option<Duration>,
    /// The button that is down, and when it next repeats.
    held: Option<(MouseButton, Instant)>,
    /// When the oldest edit that is not on screen was made.
    waiting_since: Option<Instant>,
}

impl Tool {
    /// What the keys 1 to 9 choose.
    pub const MATERIALS: [u8; 9] = [GRASS, DIRT, STONE, SAND, SNOW, WOOD, LAMP, WATER, GLASS];

    pub(super) fn new() -> Self {
        Self { material: STONE, size: 0, aim: None, latency: None, held: None, waiting_since: None }
    }

    pub fn radius(&self) -> u8 {
        RADII[self.size]
    }

    pub(super) fn key(&mut self, key: KeyCode, session: &Session) {
        match key {
            KeyCode::BracketLeft => self.size = self.size.saturating_sub(1),
            KeyCode::BracketRight => self.size = (self.size + 1).min(RADII.len() - 1),
            KeyCode::KeyZ => self.submit(Edit::Undo, session),
            KeyCode::KeyY => self.submit(Edit::Redo, session),
            _ => {
                self.material = DIGITS
                    .iter()
                    .position(|&digit| digit == key)
                    .map_or(self.material, |place| Self::MATERIALS[place])
            }
        }
    }

    pub(super) fn press(&mut self, button: MouseButton, session: &Session) {
        self.take_aim(session);
        self.held = Some((button, Instant::now() + REPEAT[0]));
        if button == MouseButton::Middle {
            self.material = self.aim.map_or(self.material, |hit| hit.material);
        } else if let Some(stroke) = self.stroke(button, session) {
            self.submit(Edit::Paint(stroke), session);
        }
    }

    pub(super) fn release(&mut self) {
        self.held = None;
    }

    /// Aims, and repeats a held button once its last edit has been seen.
    pub(super) fn begin_frame(&mut self, session: &Session) {
        self.take_aim(session);
        let now = Instant::now();
        let Some((button, _)) =
            self.held.filter(|&(_, due)| due <= now && !session.world.is_changing())
        else {
            return;
        };
        self.held = Some((button, now + REPEAT[1]));
        // Building grows towards the camera, and stops short of burying it.
        let is_safe = |stroke: &Stroke| {
            let distance = (stroke.centre.as_dvec3() + 0.5).distance(session.camera.position);
            button == MouseButton::Left || distance > f64::from(stroke.radius) + 2.0
        };
        if let Some(stroke) = self.stroke(button, session).filter(is_safe) {
            self.submit(Edit::Paint(stroke), session);
        }
    }

    pub(super) fn end_frame(&mut self, session: &Session) {
        if let Some(since) = self.waiting_since.take_if(|_| !session.world.is_changing()) {
            self.latency = Some(since.elapsed());
            log::info!("edit shown after {:?}", since.elapsed());
        }
    }

    fn take_aim(&mut self, session: &Session) {
        let Session { camera, world, scene, .. } = session;
        self.aim = scene.edits().and_then(|_| {
            cast(camera.position, camera.forward(), REACH, fluid_around(session), |at| {
                world.voxel(at)
            })
        });
    }

    fn stroke(&self, button: MouseButton, session: &Session) -> Option<Stroke> {
        let hit = self.aim.filter(|hit| {
            hit.before.y.abs() <= Stroke::HEIGHT_LIMIT || button == MouseButton::Left
        })?;
        let (centre, material) = match button {
            MouseButton::Left => (hit.voxel, fluid_around(session)),
            MouseButton::Right => (hit.before, self.material),
            _ => return None,
        };
        Some(Stroke { centre, radius: self.radius(), material })
    }

    fn submit(&mut self, edit: Edit, session: &Session) {
        if let Some(edits) = session.scene.edits() {
            log::info!("{edit:?}");
            edits.submit(edit);
            self.waiting_since.get_or_insert_with(Instant::now);
        }
    }
}

/// Under water, the aim passes through water, and digging leaves it.
fn fluid_around(session: &Session) -> u8 {
    if session.medium() == WATER { WATER } else { AIR }
}
