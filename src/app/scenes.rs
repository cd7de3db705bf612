//! Changes of scene: another file, seed, dimension, pose or set of packs.

use std::path::PathBuf;

use super::opening::{Arrival, Change, Goal, OpenOutcome, OpenTask, Transition};
use super::{App, Host, Platform};
use crate::scene::{Packs, SceneLocation, SceneRequest};

/// The most recent files that are remembered.
const MAX_RECENT_FILES: usize = 8;

impl<H: Host> App<H> {
    /// Applies the resource packs among `paths`. Of the other paths, the last one that can be
    /// opened becomes the scene. `base` is the current request, with a file system from which
    /// `paths` can be read.
    pub fn open_files(&mut self, paths: Vec<PathBuf>, base: SceneRequest) {
        self.open(Goal::Files(paths), base);
    }

    /// Reads the current scene again from `request`, and keeps the view.
    pub fn reload(&mut self, request: SceneRequest) {
        self.open(Goal::Reload, request);
    }

    /// Opens an example or the terrain, where the user last left it.
    pub(super) fn open_location(&mut self, location: SceneLocation) {
        let mut request = self.request.for_location(location);
        let last_visit = self.history.last_visit(&request.location, None);
        request.seed = last_visit.and_then(|visit| visit.request.seed);
        let arrival = last_visit.map_or(Arrival::AtStart, |visit| Arrival::Camera(visit.camera));
        self.open(Goal::Scene(arrival), request);
    }

    /// Opens another dimension of the current Minecraft world, where the user last left it.
    pub(super) fn change_dimension(&mut self, name: &str) {
        let Some(request) = self.request.for_dimension(name) else { return };
        let last_visit = self.history.last_visit(&request.location, Some(name));
        let arrival = last_visit.map_or(Arrival::AtStart, |visit| Arrival::Camera(visit.camera));
        self.open(Goal::Scene(arrival), request);
    }

    pub(super) fn change_seed(&mut self, seed: u64) {
        if self.viewer.session.scene().seed() == Some(seed) {
            self.viewer.notices.set_errors([]);
            self.viewer.notices.announce(format!("Seed {seed}"));
            return;
        }
        let terrain = self.request.for_location(SceneLocation::Terrain);
        self.open(Goal::Scene(Arrival::AtStart), SceneRequest { seed: Some(seed), ..terrain });
    }

    pub(super) fn change_packs(&mut self, packs: Packs) {
        self.open(Goal::Packs, SceneRequest { packs, ..self.request.clone() });
    }

    /// Steps forwards or backwards through an animated model's poses, wrapping round at the ends.
    pub(super) fn change_pose(&mut self, steps: isize) {
        let scene = self.viewer.session.scene();
        let Some((pose, frame)) = scene.pose_after(self.pending_pose, steps) else {
            if scene.is_model() {
                self.viewer.notices.announce("This model has one pose");
            }
            return;
        };
        self.pending_pose = Some(pose);
        self.open(Goal::Pose, SceneRequest { frame: Some(frame), ..self.request.clone() });
    }

    /// The number of the present visit to a scene. It counts from 0, and goes down when the user goes back.
    pub fn visit_number(&self) -> usize {
        self.history.current()
    }

    /// Returns to the scene and the camera of an earlier or a later visit.
    pub fn revisit(&mut self, number: usize) {
        let Some(visit) = self.history.get(number).filter(|_| number != self.history.current())
        else {
            return;
        };
        let SceneRequest { packs, files, .. } = self.request.clone();
        let mut request = SceneRequest { packs, files, ..visit.request.clone() };
        // A site may have been published again, under another index.
        if self.is_visitor {
            request.location = self.request.location.clone();
        }
        self.open(Goal::Scene(Arrival::Revisit(number, visit.camera)), request);
    }

    pub(super) fn go_back(&mut self) {
        if let Some(previous) = self.history.previous()
            && !self.host.go_back_in_history()
        {
            self.revisit(previous);
        }
    }

    /// Adds the current scene's file to the recent files.
    pub fn remember_file(&mut self) {
        if self.request.preloaded.is_some() {
            return;
        }
        let (SceneLocation::File(path) | SceneLocation::World(path)) = &self.request.location
        else {
            return;
        };
        let path = match H::PLATFORM {
            Platform::Desktop => std::path::absolute(path).unwrap_or_else(|_| path.clone()),
            Platform::Web => path.clone(),
        };
        self.recent_files.retain(|other| *other != path);
        self.recent_files.insert(0, path);
        self.recent_files.truncate(MAX_RECENT_FILES);
        self.host.save_recent_files(&self.recent_files);
    }

    pub(super) fn open(&mut self, goal: Goal, request: SceneRequest) {
        if matches!(goal, Goal::Scene(_) | Goal::Files(_)) {
            self.viewer.tool.leave_scene();
            self.pending_pose = None;
        }
        let current = self.viewer.session.scene().clone();
        if let Some(outcome) = self.host.open_scene(OpenTask { goal, request, current }) {
            self.finish_opening(outcome);
        }
    }

    /// Shows the scene that an [`OpenTask`] has opened. If it opened none, the current scene stays.
    pub fn finish_opening(&mut self, OpenOutcome { change, errors }: OpenOutcome) {
        self.wake();
        self.pending_pose = None;
        let Some(Change { scene, request, message, arrival }) = change else {
            self.viewer.notices.set_errors(errors);
            return;
        };
        self.history.leave(&self.request, &self.viewer);
        let mut shown = None;
        if let Some((scene, transition)) = scene {
            let replaced = match transition {
                Transition::NewScene => self.viewer.show(scene).map(|old| self.host.dispose(old)),
                Transition::KeepView => self.viewer.reload(scene).map(|old| self.host.dispose(old)),
            };
            if let Err(error) = replaced {
                self.viewer.notices.set_errors([error]);
                return;
            }
            shown = Some(transition);
        }
        self.request = request;
        if let Some(message) = message {
            self.viewer.notices.announce(message);
        }
        self.viewer.notices.set_errors(errors);
        if let Some(transition) = shown {
            self.host.scene_shown(transition, &self.request, &mut self.viewer);
        }
        if shown == Some(Transition::NewScene) {
            self.enter_scene(arrival);
        }
    }

    fn enter_scene(&mut self, arrival: Arrival) {
        self.exporting.forget_scene();
        self.state.forget_scene();
        self.remember_file();
        match arrival {
            Arrival::Revisit(number, _) => self.history.return_to(number),
            _ => self.history.push(&self.request, &self.viewer),
        }
        match arrival {
            Arrival::AtStart => {}
            Arrival::Camera(camera) | Arrival::Revisit(_, camera) => {
                self.viewer.restore_camera(camera)
            }
            Arrival::Place(place) => self.go_to_place(place),
            Arrival::View(address) => self.show_view(*address),
        }
    }
}
