//! The thread that opens the window's next scene and closes its last, so that frames go on.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};

use anyhow::{Context, Result, anyhow};
use glam::UVec2;

use super::cli::SceneFlags;
use super::options::Options;
use super::scene::{Kept, Scene};
use super::start::Start;
use crate::render::Camera;

/// A scene that the user has asked for.
pub(super) enum Wish {
    File(PathBuf, Box<SceneFlags>),
    /// Another version or pose of the model that is being shown, which is what the flags name.
    Again(Box<SceneFlags>),
    Seed(u64),
}

pub(super) struct Opened {
    pub scene: Scene,
    /// None if the view is to stay as it is.
    pub camera: Option<Camera>,
    /// What to tell the user: of this scene, or of where the last one's edits went.
    pub announcement: Result<String>,
}

pub(super) struct Opener {
    chores: Sender<Box<dyn FnOnce() + Send>>,
    pending: Option<Receiver<Result<Opened>>>,
}

impl Opener {
    pub fn start() -> Result<Self> {
        let (chores, queue) = channel::<Box<dyn FnOnce() + Send>>();
        let thread = std::thread::Builder::new().name("opener".to_owned());
        thread
            .spawn(move || queue.iter().for_each(|chore| chore()))
            .context("cannot start a thread")?;
        Ok(Self { chores, pending: None })
    }

    /// While this holds, the present scene must not be edited.
    pub fn is_busy(&self) -> bool {
        self.pending.is_some()
    }

    /// Opens a scene, and then puts the edits of `old` on a disk. An earlier wish is forgotten.
    pub fn open(&mut self, wish: Wish, old: Arc<Scene>, options: Options, size: UVec2) {
        let open = move || {
            let (scene, success) = match wish {
                Wish::File(path, flags) => {
                    (Scene::of_path(&path, &flags)?, format!("Opened {}", path.display()))
                }
                Wish::Again(flags) => return again(*flags),
                Wish::Seed(seed) => (Scene::of_seed(seed)?, format!("Seed {seed}")),
            };
            let announcement = match old.keep_edits()? {
                Kept::Saved => Ok(success),
                Kept::Elsewhere(error) => Err(error),
            };
            let camera = Start::default().camera(
                &scene,
                &options.with_lens(scene.exhibit().is_some()),
                size,
            );
            Ok(Opened { camera: Some(camera), scene, announcement })
        };
        let (sender, receiver) = channel();
        // It may hold a scene already.
        let forgotten = self.pending.replace(receiver);
        self.retire(forgotten);
        // If the thread has died, so does the sender, and `take` says so.
        drop(self.chores.send(Box::new(move || drop(sender.send(open())))));
    }

    /// What became of the last wish, once that is known.
    pub fn take(&mut self) -> Option<Result<Opened>> {
        let outcome = match self.pending.as_ref()?.try_recv() {
            Err(TryRecvError::Empty) => return None,
            other => {
                other.unwrap_or_else(|_| Err(anyhow!("the thread that opens scenes has failed")))
            }
        };
        self.pending = None;
        Some(outcome)
    }

    /// Drops something there, before any later wish is opened.
    pub fn retire(&self, remains: impl Send + 'static) {
        drop(self.chores.send(Box::new(move || drop(remains))));
    }
}

/// If the pose is gone from the file, the first will do.
fn again(mut flags: SceneFlags) -> Result<Opened> {
    let path = flags.model.clone().unwrap_or_default();
    let scene = Scene::of_path(&path, &flags).or_else(|error| {
        flags.selection.frame.take().ok_or(error)?;
        Scene::of_path(&path, &flags)
    })?;
    let pose = scene.exhibit().filter(|exhibit| exhibit.model().poses().len() > 1).map(|exhibit| {
        format!(", pose {} of {}", exhibit.pose() + 1, exhibit.model().poses().len())
    });
    Ok(Opened {
        scene,
        camera: None,
        announcement: Ok(format!("Showing {}{}", path.display(), pose.unwrap_or_default())),
    })
}
