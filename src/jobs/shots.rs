//! Plans the pictures in one image file: a still, a turntable, a model's poses, a turntable with
//! poses, or a flight.

use anyhow::{Result, ensure};
use glam::{DVec3, UVec2};

use super::flight::{Flight, Waypoint};
use super::picture::PictureJob;
use crate::render::Camera;
use crate::viewer::Session;

/// How long one turn of a turntable takes, in seconds.
const TURN_SECONDS: u16 = 4;
/// With more views than this, a turn takes longer, because browsers cannot play frames any faster.
const MAX_VIEWS_PER_TURN: u16 = 200;
/// The frame rate of a model's animation. A `.vox` file has no rate of its own.
const FRAMES_PER_SECOND: u16 = 10;

/// One picture of an image file.
#[derive(Clone, Copy)]
pub(super) struct Shot {
    pub camera: Camera,
    /// The point that a turntable circles.
    pub pivot: Option<DVec3>,
    /// The model's animation frame to load first, if it differs from the previous shot's.
    pub frame: Option<u32>,
    /// In an animation, how long the picture is displayed, in seconds, as a numerator and a
    /// denominator.
    pub duration: Option<[u16; 2]>,
    /// In a flight, the frame's lens and light, and its time in seconds.
    pub in_flight: Option<(Waypoint, f32)>,
}

impl Shot {
    /// Gives a session the shot's camera and light.
    pub fn aim(&self, session: &mut Session) {
        if let Some((view, seconds)) = self.in_flight {
            let mut options = session.options();
            let settings = &mut options.settings;
            settings.hour = view.hour.unwrap_or(settings.hour);
            settings.sun_rotation = view.sun.unwrap_or(settings.sun_rotation);
            settings.exposure = view.exposure.unwrap_or(settings.exposure);
            options.fov = self.camera.fov;
            session.set_options(options);
            session.set_seconds(seconds);
        }
        session.set_pivot(self.pivot);
        session.move_to(self.camera, DVec3::ZERO);
    }
}

fn flight_shots(session: &Session, flight: &Flight) -> Vec<Shot> {
    let options = session.options();
    let defaults = Waypoint {
        fov: Some(options.fov),
        hour: Some(options.settings.hour),
        sun: Some(options.settings.sun_rotation),
        exposure: Some(options.settings.exposure),
        ..flight.views[0]
    };
    let shots = flight.frames(defaults).into_iter().enumerate().map(|(frame, view)| Shot {
        camera: Camera::new(view.position, view.look, view.fov.unwrap_or(options.fov)),
        pivot: None,
        frame: None,
        duration: Some([1, flight.fps]),
        in_flight: Some((view, frame as f32 / f32::from(flight.fps))),
    });
    shots.collect()
}

/// Plans at least one shot, for a session that has just opened the job's scene.
pub(super) fn plan_shots(
    session: &mut Session,
    job: &PictureJob,
    size: UVec2,
) -> Result<Vec<Shot>> {
    if let Some(flight) = &job.flight {
        return Ok(flight_shots(session, flight));
    }
    let turntable = match job.turntable {
        Some(views) => Some(turntable(session, views, job.view.position.is_some(), size)?),
        None => None,
    };
    // The animation frame at which each pose starts.
    let keyframes = match &session.scene().poses {
        Some(poses) if job.animate => &poses.frames[..],
        _ => &[],
    };
    if let Some(mut shots) = turntable {
        spread_poses(&mut shots, keyframes);
        return Ok(shots);
    }
    let still = Shot {
        camera: session.camera(),
        pivot: None,
        frame: None,
        duration: None,
        in_flight: None,
    };
    if keyframes.is_empty() {
        return Ok(vec![still]);
    }
    let shots = keyframes.iter().enumerate().map(|(pose, &frame)| {
        let length = pose_length(keyframes, pose).min(u16::MAX.into()) as u16;
        Shot { frame: Some(frame), duration: Some([length, FRAMES_PER_SECOND]), ..still }
    });
    Ok(shots.collect())
}

/// How many animation frames a pose lasts. The last pose lasts as long as the one before it.
fn pose_length(keyframes: &[u32], pose: usize) -> u32 {
    let pose = pose.min(keyframes.len().saturating_sub(2));
    keyframes[pose..].first_chunk().map_or(1, |[start, end]| end - start)
}

/// Plays a model's poses during a turntable. The poses repeat a whole number of times in one turn,
/// so that the file loops. The repeats are limited so that each repeat has at least as many views
/// as there are poses.
fn spread_poses(shots: &mut [Shot], keyframes: &[u32]) {
    let Some(&last) = keyframes.last() else { return };
    let views = shots.len() as u64;
    let cycle = u64::from(last) + u64::from(pose_length(keyframes, keyframes.len() - 1));
    let repeats = (u64::from(TURN_SECONDS * FRAMES_PER_SECOND) + cycle / 2) / cycle;
    let repeats = repeats.min(views / keyframes.len() as u64).max(1);
    let mut loaded = keyframes[0];
    for (view, shot) in (0..).zip(shots) {
        let time = view * repeats * cycle / views % cycle;
        let started = keyframes.partition_point(|&start| u64::from(start) <= time);
        let frame = keyframes[started.saturating_sub(1)];
        if frame != loaded {
            shot.frame = Some(frame);
            loaded = frame;
        }
    }
}

/// The point that the camera is aimed at. `has_position` says whether the user placed the camera.
fn aimed_point(session: &mut Session, has_position: bool) -> Result<DVec3> {
    if let Some(point) = session.wait_for_aim()? {
        return Ok(point);
    }
    // The view ray hit nothing. It may still have passed through a gap in a model, or point at land
    // beyond the range of the search.
    let has_focus = session.scene().outline().is_some() || session.camera().pitch < 0.0;
    ensure!(
        has_focus || !has_position,
        "--turntable circles what is in the middle of the view, and there is only sky. Aim at \
         something with --look"
    );
    Ok(session.focus())
}

/// Shots from a circle round what the camera looks at. A framed object fits in every view, unless
/// the user placed the camera (`has_position`).
fn turntable(
    session: &mut Session,
    views: u16,
    has_position: bool,
    size: UVec2,
) -> Result<Vec<Shot>> {
    let first = session.camera();
    let cameras = (0..views).map(|view| Camera {
        yaw: first.yaw + 360.0 * f64::from(view) / f64::from(views),
        ..first
    });
    let (pivot, distance) = match session.scene().outline() {
        Some(outline) if !has_position => {
            let distances = cameras.clone().map(|camera| outline.distance(camera, size));
            (outline.centre, distances.fold(0.0, f64::max))
        }
        _ => {
            let pivot = aimed_point(session, has_position)?;
            (pivot, pivot.distance(first.position))
        }
    };
    let shots = cameras.map(|camera| Shot {
        camera: Camera { position: pivot - camera.forward() * distance, ..camera },
        pivot: Some(pivot),
        frame: None,
        duration: Some([TURN_SECONDS, views.min(MAX_VIEWS_PER_TURN)]),
        in_flight: None,
    });
    Ok(shots.collect())
}
