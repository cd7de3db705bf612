//! The slow part of changing the scene: reading files. It does not touch the viewer, so a host can
//! run it on another thread.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Error, Result, anyhow};

use super::destination::Place;
use crate::flags::Address;
use crate::scene::{SaveOutcome, Scene, SceneLocation, SceneRequest, packs};
use crate::viewer::CameraState;

/// How a newly opened scene replaces the current one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transition {
    /// It is a different scene, so the camera and the selection are reset.
    NewScene,
    /// It is another version, pose or appearance of the current scene, so the view stays.
    KeepView,
}

/// Where the camera goes in a new scene.
pub(super) enum Arrival {
    /// To the scene's own start.
    AtStart,
    /// To where it was when the user last left this scene.
    Camera(CameraState),
    /// The same, as a return to the visit with this number.
    Revisit(usize, CameraState),
    /// To some coordinates.
    Place(Place),
    /// To the view in a link or a command.
    View(Box<Address>),
}

/// What the user has asked to see.
pub(super) enum Goal {
    /// Another scene, seed or dimension.
    Scene(Arrival),
    /// Files or folders that were dropped or chosen. Each is a scene or a resource pack.
    Files(Vec<PathBuf>),
    /// The current scene, with other packs.
    Packs,
    /// Another pose of an animated model.
    Pose,
    /// The current scene, after its files have changed.
    Reload,
}

/// The work of opening the next scene, which a [`Host`](super::Host) runs.
pub struct OpenTask {
    pub(super) goal: Goal,
    /// What to open. For [`Goal::Files`], the current request, whose packs and settings carry over.
    pub(super) request: SceneRequest,
    /// The scene that is currently displayed.
    pub(super) current: Arc<Scene>,
}

/// What an [`OpenTask`] produced. It can have both a scene and errors, as when one of several
/// dropped files opens.
pub struct OpenOutcome {
    /// `None` if nothing could be opened.
    pub(super) change: Option<Change>,
    pub(super) errors: Vec<Error>,
}

impl From<Error> for OpenOutcome {
    fn from(error: Error) -> Self {
        Self { change: None, errors: vec![error] }
    }
}

/// A change for the app to make.
pub(super) struct Change {
    /// The scene to show. `None` if only the request changes, to keep a pack for a later scene.
    pub scene: Option<(Scene, Transition)>,
    pub request: SceneRequest,
    /// What to tell the user.
    pub message: Option<String>,
    /// Where to move the camera afterwards.
    pub arrival: Arrival,
}

impl OpenTask {
    /// Runs the task. `open` is the host's way of calling [`Scene::open`].
    pub fn run(
        self,
        mut open: impl FnMut(&SceneRequest, Transition) -> Result<Scene>,
    ) -> OpenOutcome {
        let Self { goal, request, current } = self;
        let mut opener = Opener { current: &current, open: &mut open, errors: Vec::new() };
        let change = opener.open_goal(goal, request);
        OpenOutcome { change, errors: opener.errors }
    }
}

/// The state of a running [`OpenTask`]. A method that returns `None` has added to `errors`.
struct Opener<'a> {
    current: &'a Scene,
    open: &'a mut dyn FnMut(&SceneRequest, Transition) -> Result<Scene>,
    errors: Vec<Error>,
}

impl Opener<'_> {
    fn open_goal(&mut self, goal: Goal, mut request: SceneRequest) -> Option<Change> {
        match goal {
            Goal::Scene(arrival) => {
                self.errors.extend(packs::keep_usable(&mut request));
                let message = match (&request.location, request.seed, &request.dimension) {
                    (SceneLocation::Terrain, Some(seed), _) => format!("Seed {seed}"),
                    (SceneLocation::Example(example), ..) => {
                        format!("Opened the example {example}")
                    }
                    (.., Some(dimension)) => format!("Opened the dimension {dimension}"),
                    _ => format!("Opened {}", self.name_of(&request)),
                };
                Some(Change { arrival, ..self.open_new_scene(request, Some(message))? })
            }
            Goal::Files(paths) => self.open_files(paths, request),
            Goal::Packs => {
                let asked = request.packs.paths.clone();
                self.errors.extend(packs::keep_usable(&mut request));
                if self.errors.is_empty() && request.packs.paths != asked {
                    self.errors.push(anyhow!("The game's jar stays under every pack"));
                    return None;
                }
                self.apply_packs(request, None)
            }
            Goal::Pose | Goal::Reload => self.reopen_file(request),
        }
    }

    /// What to call a request's scene. A site's path means nothing to its visitor.
    fn name_of(&self, request: &SceneRequest) -> String {
        let is_site_index = request.path().is_some_and(|path| path.starts_with("."));
        let site_name = self.current.name.clone().filter(|_| self.current.is_site && is_site_index);
        site_name.unwrap_or_else(|| request.to_string())
    }

    /// Opens a different scene, and then saves the current scene's edits. If the edits cannot be
    /// saved anywhere, the current scene must stay.
    fn open_new_scene(
        &mut self,
        request: SceneRequest,
        mut message: Option<String>,
    ) -> Option<Change> {
        let opened = (self.open)(&request, Transition::NewScene);
        let scene = self.record_error(opened)?;
        if let SaveOutcome::Elsewhere(error) = self.record_error(self.current.save_edits())? {
            // The error says where the edits were saved. That matters more than the message about
            // the new scene.
            message = None;
            self.errors.push(error);
        }
        let scene = Some((scene, Transition::NewScene));
        Some(Change { scene, request, message, arrival: Arrival::AtStart })
    }

    /// Opens another pose or version of the current scene. If the requested pose is no longer in the
    /// file, this opens the first pose.
    fn reopen_file(&mut self, mut request: SceneRequest) -> Option<Change> {
        self.errors.extend(packs::keep_usable(&mut request));
        let mut opened = (self.open)(&request, Transition::KeepView);
        if opened.is_err() && request.frame.is_some() {
            request.frame = None;
            opened = (self.open)(&request, Transition::KeepView);
        }
        let scene = self.record_error(opened)?;
        let message = match &scene.poses {
            _ if scene.is_site => None,
            Some(poses) => Some(format!("Showing {request}, {poses}")),
            None => Some(format!("Showing {request}")),
        };
        let scene = Some((scene, Transition::KeepView));
        Some(Change { scene, request, message, arrival: Arrival::AtStart })
    }

    /// Adds every usable pack among `paths` to the request, and opens the last of the other paths that
    /// can be opened.
    fn open_files(&mut self, paths: Vec<PathBuf>, mut request: SceneRequest) -> Option<Change> {
        let (new_packs, scenes): (Vec<_>, _) =
            paths.into_iter().partition(|it| request.is_pack(it));
        request.packs.paths.retain(|earlier| !new_packs.contains(earlier));
        request.packs.paths.extend_from_slice(&new_packs);
        self.errors.extend(packs::keep_usable(&mut request));
        if scenes.is_empty() {
            let added = new_packs.iter().rfind(|pack| request.packs.paths.contains(pack))?;
            return self.apply_packs(request, Some(added.as_path()));
        }
        let mut change = None;
        for path in scenes.into_iter().rev() {
            let name = path.display();
            if change.is_some() {
                self.errors.push(anyhow!("{name} is left out: one scene shows at a time"));
            } else {
                let request = request.for_location(SceneLocation::File(path.clone()));
                change = self.open_new_scene(request, Some(format!("Opened {name}")));
            }
        }
        change
    }

    /// Shows the current scene with the request's packs, if it takes any. `added` is the pack that is new.
    fn apply_packs(&mut self, request: SceneRequest, added: Option<&Path>) -> Option<Change> {
        let added = added.map(Path::display);
        let mut scene = None;
        let message = if self.current.takes_packs() {
            let opened = (self.open)(&request, Transition::KeepView);
            scene = Some((self.record_error(opened)?, Transition::KeepView));
            Some(added.map_or("Applied the packs".to_owned(), |pack| format!("Applied {pack}")))
        } else {
            added.map(|pack| {
                format!("{pack} is a pack, and is kept for the next world or schematic")
            })
        };
        Some(Change { scene, request, message, arrival: Arrival::AtStart })
    }

    fn record_error<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.errors.push(error)).ok()
    }
}
