//! Explain: a lesson that steps through the meshing of one slice of the scene, with the masks and the
//! quads that the real meshers compute for it.
//!
//! | File | Job |
//! |---|---|
//! | `slice` | reads a small chunk round the aimed voxel |
//! | `step` | what one step shows |
//! | `binary_lesson`, `plane_lesson` | the steps of our algorithm, and of the video's |

mod binary_lesson;
mod plane_lesson;
mod slice;
mod step;

use std::task::Poll;

use bitvox_mesh::trace::trace_layer;
use glam::DVec3;

pub use self::slice::Slice;
pub use self::step::{BitRow, Rgb, Step};
use super::probe::far_aim;
use super::query::{Query, Ray};
use super::state::Viewer;
use super::travel::{CameraState, Stance};
use crate::render::Camera;
use crate::stream::{PendingQuery, QueryPriority};

/// The camera's pitch over a slice, in degrees.
const PITCH: f64 = -68.0;

/// The algorithm that a lesson explains.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// `plane-greedy`, the algorithm of TanTan's video.
    #[default]
    Video,
    /// `binary-greedy`.
    Ours,
}

/// A lesson that is open.
pub struct Explanation {
    /// The slice, once a worker has read it.
    pub slice: Option<Slice>,
    method: Method,
    /// Whether the steps were worked out with ambient occlusion.
    has_ao: bool,
    steps: Vec<Step>,
    step_index: usize,
    pending: Option<PendingQuery<Option<Slice>>>,
    /// The camera to return to.
    camera_before: CameraState,
}

impl Explanation {
    /// The algorithm that is explained.
    pub fn method(&self) -> Method {
        self.method
    }

    /// Starts the lesson on another algorithm.
    pub fn set_method(&mut self, method: Method) {
        self.method = method;
        self.step_index = 0;
        self.write_steps();
    }

    /// The present step, once there is a slice.
    pub fn step(&self) -> Option<&Step> {
        self.steps.get(self.step_index)
    }

    /// The index of the present step, and the number of steps.
    pub fn progress(&self) -> [usize; 2] {
        [self.step_index, self.steps.len()]
    }

    /// Goes forwards or backwards by some steps, as far as there are any.
    /// After the video's last step comes our first.
    pub fn advance(&mut self, steps: isize) {
        if steps > 0 && self.step_index + 1 == self.steps.len() && self.method == Method::Video {
            self.set_method(Method::Ours);
            return;
        }
        let last = self.steps.len().saturating_sub(1);
        self.step_index = self.step_index.saturating_add_signed(steps).min(last);
    }

    /// Whether a worker is reading a slice.
    pub fn is_pending(&self) -> bool {
        self.pending.is_some()
    }

    fn write_steps(&mut self) {
        let Some(slice) = &self.slice else { return };
        let (plane, binary) = trace_layer(&slice.ids, Slice::SIZE, Slice::LAYER, self.has_ao);
        self.steps = match self.method {
            Method::Video => plane_lesson::steps(&plane, self.has_ao),
            Method::Ours => binary_lesson::steps(&binary, self.has_ao),
        };
        self.advance(0);
    }
}

impl Viewer {
    /// Explains the slice that `ray` hits. An open lesson keeps its algorithm and its step.
    pub fn explain(&mut self, ray: Ray) {
        // The first slice is only what lies ahead, which may be a treetop. Later ones the user has chosen.
        let may_move = self.explanation.is_none();
        let query = Query::Slice { aim: far_aim(&self.session, ray), may_move };
        let pending = Some(self.session.ask(&query, QueryPriority::Urgent));
        let camera_before = self.camera_state();
        let explanation = self.explanation.get_or_insert(Explanation {
            slice: None,
            method: Method::default(),
            has_ao: true,
            steps: Vec::new(),
            step_index: 0,
            pending: None,
            camera_before,
        });
        explanation.pending = pending;
    }

    /// Closes the lesson, and puts the camera back. Returns whether one was open.
    pub fn stop_explaining(&mut self) -> bool {
        let Some(explanation) = self.explanation.take() else { return false };
        self.restore_camera(explanation.camera_before);
        true
    }

    /// Takes in a slice that has been read, and keeps the lesson in step with ambient occlusion.
    pub(super) fn follow_explanation(&mut self) {
        let Some(explanation) = &mut self.explanation else { return };
        if explanation.has_ao != self.choices.meshing.ao {
            explanation.has_ao = self.choices.meshing.ao;
            explanation.write_steps();
        }
        let Some(Poll::Ready(answer)) = explanation.pending.as_ref().map(PendingQuery::poll) else {
            return;
        };
        explanation.pending = None;
        let Some(slice) = answer.flatten() else {
            self.notices.announce("There is no ground there to explain");
            return;
        };
        let centre = slice.centre();
        explanation.slice = Some(slice);
        explanation.write_steps();
        self.look_at_slice(centre);
    }

    /// Looks down on a slice with north at the top, so that it lies as its rows of bits do.
    fn look_at_slice(&mut self, centre: DVec3) {
        self.choices.map = None;
        self.set_stance(Stance::Orbit(1.0));
        let mut camera = Camera { yaw: 0.0, pitch: PITCH, ..self.session.camera() };
        let [_, right, up] = camera.ray_basis(self.size).map(|ray| ray.as_dvec3());
        // The lesson's panel covers the right of a wide screen, and the bottom of a tall one.
        let (share_of_width, shift) =
            if self.size.x > self.size.y { (0.5, 0.2 * right) } else { (0.92, -0.3 * up) };
        let [width, _, depth] = Slice::SIZE.map(|side| 0.5 * side as f64);
        let distance = (width / (share_of_width * right.length())).max(depth / (0.7 * up.length()));
        camera.position = centre + distance * (shift - camera.forward());
        self.place_camera(camera, Stance::Orbit(distance));
    }
}
