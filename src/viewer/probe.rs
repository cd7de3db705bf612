//! Picking: finds the voxel that a ray from the camera hits, and the name of its block or material.
//! A worker casts the ray, so the ray can be long without delaying a frame.

use std::task::Poll;
use std::time::Duration;

use bitvox_core::Aabb;
use web_time::Instant;

use super::query::{Aim, Query, Ray, Target};
use super::session::Session;
use crate::stream::{PendingQuery, QueryPriority};

/// The length of a selection ray, in voxels. In a model or a cropped box, it is measured from where
/// the ray enters the bounds.
const SELECTION_REACH: f64 = 1500.0;
/// The length of a hover ray, in voxels. Such a ray only finds the voxel under the crosshair, so
/// that the HUD can display its name.
const HOVER_REACH: f64 = 160.0;
/// The minimum time between two hover rays.
const HOVER_INTERVAL: Duration = Duration::from_millis(100);

/// The distances along a ray at which it enters and leaves a box. The first is negative if the ray
/// starts inside.
fn intersect_box([origin, direction]: Ray, bounds: Aabb) -> [f64; 2] {
    let [a, b] = [bounds.low, bounds.high].map(|side| (side.as_dvec3() - origin) / direction);
    [a.min(b).max_element(), a.max(b).min_element()]
}

/// A picking ray. `reach` is its length in voxels, but is ignored if the scene is a model or is cropped.
fn aim(session: &Session, ray @ [origin, direction]: Ray, reach: f64) -> Aim {
    let (start, length) = match session.options().cut.or(session.scene().object_bounds()) {
        Some(bounds) => {
            let [enters, leaves] = intersect_box(ray, bounds.grown(1));
            // An orthographic view also shows what is behind the camera.
            let start = if session.options().ortho { enters } else { enters.max(0.0) };
            (start, (leaves - start).min(SELECTION_REACH))
        }
        None => (0.0, reach),
    };
    let ray = [origin + direction * start, direction];
    Aim { ray, length, medium: session.fluid_around(), is_map: session.options().map.is_some() }
}

/// A picking ray with the long reach that selecting needs.
pub(super) fn far_aim(session: &Session, ray: Ray) -> Aim {
    aim(session, ray, SELECTION_REACH)
}

/// Asks a worker for the first voxel along a ray.
pub(super) fn pick(session: &Session, ray: Ray, reach: f64) -> PendingQuery<Option<Target>> {
    session.ask(&Query::Aim(aim(session, ray, reach)), QueryPriority::Urgent)
}

/// Asks a worker for the first voxel along a ray, with the long reach that selecting needs.
pub(super) fn pick_far(session: &Session, ray: Ray) -> PendingQuery<Option<Target>> {
    pick(session, ray, SELECTION_REACH)
}

/// Everything that a probe's answer depends on. An equal request need not be sent again.
#[derive(Clone, Copy, PartialEq)]
struct Request {
    ray: Ray,
    is_selecting: bool,
    world_version: u64,
}
/// Keeps track of the voxel under the crosshair or the cursor.
#[derive(Default)]
pub(crate) struct Probe {
    pub target: Option<Target>,
    answer: Option<PendingQuery<Option<Target>>>,
    /// The last request, and when it was sent.
    last_request: Option<(Request, Instant)>,
    /// Whether a request waits for the end of the [`HOVER_INTERVAL`].
    is_delayed: bool,
}

impl Probe {
    /// Whether the target is out of date.
    pub fn is_pending(&self) -> bool {
        self.answer.is_some() || self.is_delayed
    }

    /// Collects the last answer, and casts `ray` if anything has changed. With no ray, clears the
    /// target.
    pub fn follow(&mut self, session: &Session, ray: Option<Ray>, is_selecting: bool) {
        let Some(ray) = ray else {
            *self = Self::default();
            return;
        };
        match self.answer.as_ref().map(PendingQuery::poll) {
            Some(Poll::Pending) => return,
            Some(Poll::Ready(Some(target))) => self.target = target,
            Some(Poll::Ready(None)) => self.last_request = None,
            None => {}
        }
        let request = Request { ray, is_selecting, world_version: session.world().shown_version() };
        let is_due = self.last_request.is_none_or(|(last, time)| {
            last != request && (is_selecting || time.elapsed() > HOVER_INTERVAL)
        });
        self.is_delayed = !is_due && self.last_request.is_some_and(|(last, _)| last != request);
        self.answer = None;
        if is_due {
            self.last_request = Some((request, Instant::now()));
            self.answer =
                Some(pick(session, ray, if is_selecting { SELECTION_REACH } else { HOVER_REACH }));
        }
    }
}
