//! The thread that opens the window's next scene and drops the old one, so that the window keeps
//! drawing meanwhile.

use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};

use anyhow::{Context, Result, anyhow};

use super::watcher::FileWatcher;
use crate::app::{OpenOutcome, OpenTask, Transition};
use crate::scene::{Scene, SceneRequest};

/// A scene, and the watcher of its file.
pub(super) struct WatchedScene {
    pub scene: Scene,
    /// `None` if the scene does not reload when its file is saved.
    pub watcher: Option<Result<FileWatcher>>,
}

pub(super) fn open_and_watch(request: &SceneRequest) -> Result<WatchedScene> {
    // The watcher starts first, so that no change falls between reading and watching.
    let watcher = request.path().filter(|path| path.is_file()).map(FileWatcher::start);
    let scene = Scene::open(request)?;
    let watcher = match watcher {
        Some(watcher) if scene.reloads => {
            Some(watcher.context("the file will not reload when it is saved"))
        }
        _ => None,
    };
    Ok(WatchedScene { scene, watcher })
}

/// The result of an [`OpenTask`], and the watcher for the new scene, if it has one.
pub(super) struct FinishedTask {
    pub outcome: OpenOutcome,
    pub watcher: Option<Result<FileWatcher>>,
}

fn run_task(task: OpenTask) -> FinishedTask {
    let mut watcher = None;
    let outcome = task.run(|request, transition| {
        // When the current scene is reopened, it keeps its existing file watcher.
        if transition == Transition::KeepView {
            return Scene::open(request);
        }
        let opened = open_and_watch(request)?;
        watcher = opened.watcher;
        Ok(opened.scene)
    });
    FinishedTask { outcome, watcher }
}

type Work = Box<dyn FnOnce() + Send>;

/// A handle to the thread that opens and drops scenes. It runs tasks in the order of sending.
pub(super) struct SceneOpener {
    queue: Sender<Work>,
    /// Receives the result of the latest task.
    pending: Option<Receiver<FinishedTask>>,
}

impl SceneOpener {
    pub fn start() -> Result<Self> {
        let (queue, receiver) = channel::<Work>();
        let run = move || {
            for work in receiver {
                work();
            }
        };
        let thread = std::thread::Builder::new().name("opener".to_owned());
        thread.spawn(run).context("cannot start a thread")?;
        Ok(Self { queue, pending: None })
    }

    /// Whether a task is under way. The current scene must not be edited meanwhile.
    pub fn is_busy(&self) -> bool {
        self.pending.is_some()
    }

    /// Queues a task. The result of any earlier task is discarded.
    pub fn open(&mut self, task: OpenTask) {
        let (sender, receiver) = channel();
        // The old channel may hold a scene already, which is slow to drop.
        let abandoned = self.pending.replace(receiver);
        self.dispose(abandoned);
        self.send(move || {
            // Sending fails if a later task has replaced this one.
            let _ = sender.send(run_task(task));
        });
    }

    /// The result of the latest task, once it has finished.
    pub fn poll(&mut self) -> Option<FinishedTask> {
        let finished = match self.pending.as_ref()?.try_recv() {
            Ok(finished) => finished,
            Err(TryRecvError::Empty) => return None,
            Err(TryRecvError::Disconnected) => {
                let error = anyhow!("the thread that opens scenes has failed");
                FinishedTask { outcome: error.into(), watcher: None }
            }
        };
        self.pending = None;
        Some(finished)
    }

    /// Drops a value on the background thread, before any later task runs.
    pub fn dispose(&self, value: impl Send + 'static) {
        self.send(move || drop(value));
    }

    /// Runs some work on the background thread, before any later task.
    pub fn send(&self, work: impl FnOnce() + Send + 'static) {
        // If the thread has died, a task's sender is dropped with it, and `poll` reports that.
        let _ = self.queue.send(Box::new(work));
    }
}
