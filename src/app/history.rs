//! The scenes that the user has visited, and where the camera was in each.

use crate::scene::{SceneLocation, SceneRequest};
use crate::viewer::{CameraState, Viewer};

/// One stay in a scene.
#[derive(Clone)]
pub(super) struct Visit {
    /// The request that opens the scene again.
    pub request: SceneRequest,
    /// Where the camera was when the user left.
    pub camera: CameraState,
}

impl Visit {
    fn new(request: &SceneRequest, viewer: &Viewer) -> Self {
        let seed = viewer.session.scene().seed();
        Self { request: SceneRequest { seed, ..request.clone() }, camera: viewer.camera_state() }
    }
}

/// The visits in order, as a browser keeps them.
pub(super) struct History {
    visits: Vec<Visit>,
    current: usize,
}

impl History {
    pub fn new(request: &SceneRequest, viewer: &Viewer) -> Self {
        Self { visits: vec![Visit::new(request, viewer)], current: 0 }
    }

    /// The index of the present visit.
    pub fn current(&self) -> usize {
        self.current
    }

    /// The index of the visit before the present one.
    pub fn previous(&self) -> Option<usize> {
        self.current.checked_sub(1)
    }

    pub fn get(&self, index: usize) -> Option<&Visit> {
        self.visits.get(index)
    }

    /// Records the present visit's scene and camera, before the user leaves it.
    pub fn leave(&mut self, request: &SceneRequest, viewer: &Viewer) {
        self.visits[self.current] = Visit::new(request, viewer);
    }

    /// Begins a new visit, in place of any that the user has gone back from.
    pub fn push(&mut self, request: &SceneRequest, viewer: &Viewer) {
        self.current += 1;
        self.visits.truncate(self.current);
        self.visits.push(Visit::new(request, viewer));
    }

    /// Makes an earlier or later visit the present one.
    pub fn return_to(&mut self, index: usize) {
        self.current = index.min(self.visits.len() - 1);
    }

    /// The latest visit to this place and dimension.
    pub fn last_visit(&self, location: &SceneLocation, dimension: Option<&str>) -> Option<&Visit> {
        let is_it = |visit: &&Visit| {
            visit.request.location == *location && visit.request.is_in_dimension(dimension)
        };
        self.visits[..=self.current].iter().rfind(is_it)
    }
}
