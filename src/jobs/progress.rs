//! The progress of a job, and cancelling it.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

/// What a job or a command is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum JobStage {
    /// Nothing has been reported yet.
    #[default]
    Starting,
    /// Waiting until the user's last edits have been applied to the scene.
    WaitingForEdits,
    /// Opening the scene, or counting its voxels.
    Reading,
    /// Importing a Minecraft world. A step is a region.
    LoadingRegions,
    /// Building the meshes of a view. A step is a chunk.
    LoadingChunks,
    /// Meshing for an export.
    Meshing,
    /// Rendering a picture. A step is a frame.
    Drawing,
    /// Rendering a map. A step is a tile.
    Mapping,
    /// Writing the output file.
    Writing,
    /// Timing the meshers. A step is a chunk.
    Comparing,
    /// Flying the benchmark path. A step is a frame.
    Flying,
}

/// How far a job has got. It displays as the label of a progress bar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    /// The current stage.
    pub stage: JobStage,
    /// How many steps of this stage are done.
    pub done: u64,
    /// How many steps this stage has. The number can grow while a view loads.
    pub total: u64,
}

impl Progress {
    /// The start of a stage whose length is not known yet.
    pub fn start_of(stage: JobStage) -> Self {
        Self { stage, done: 0, total: 1 }
    }
}

impl Default for Progress {
    fn default() -> Self {
        Self::start_of(JobStage::Starting)
    }
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { stage, done, total } = *self;
        match stage {
            JobStage::Starting => f.write_str("starting"),
            JobStage::WaitingForEdits => f.write_str("waiting for the edits"),
            JobStage::Reading => f.write_str("reading"),
            JobStage::LoadingRegions => write!(f, "loading: {done} of {total} regions"),
            JobStage::LoadingChunks => write!(f, "loading: {done} chunks"),
            JobStage::Meshing => f.write_str("meshing"),
            JobStage::Drawing => f.write_str("drawing"),
            JobStage::Mapping => f.write_str("mapping"),
            JobStage::Writing => f.write_str("writing"),
            JobStage::Comparing => f.write_str("comparing"),
            JobStage::Flying => f.write_str("flying"),
        }
    }
}

/// The error of a job that was stopped with [`Monitor::cancel`].
#[derive(Debug, thiserror::Error)]
#[error("the job was cancelled")]
pub struct Cancelled;

/// Connects a running job with whoever watches it. The job reports each step here, and the report
/// fails with [`Cancelled`] once the watcher has called [`cancel`](Self::cancel).
#[derive(Default)]
pub struct Monitor {
    progress: Mutex<Progress>,
    is_cancelled: AtomicBool,
    listener: Option<Box<dyn Fn(Progress) + Send + Sync>>,
}

impl Monitor {
    /// A monitor that calls `listener` at each step, on the thread that made the step.
    pub fn with_listener(listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { listener: Some(Box::new(listener)), ..Self::default() }
    }

    /// The progress that the job last reported.
    pub fn progress(&self) -> Progress {
        *self.progress.lock()
    }

    /// Makes the job fail at its next step, and leave its output file as it was.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    /// Fails if the job has been cancelled.
    pub(crate) fn check(&self) -> Result<(), Cancelled> {
        if self.is_cancelled.load(Ordering::Relaxed) { Err(Cancelled) } else { Ok(()) }
    }

    /// Reports the stage and the step.
    pub(crate) fn report(&self, progress: Progress) -> Result<(), Cancelled> {
        self.update(|current| *current = progress);
        self.check()
    }

    /// Reports the start of a stage that has `total` steps.
    pub(crate) fn begin(&self, stage: JobStage, total: u64) -> Result<(), Cancelled> {
        self.report(Progress { stage, done: 0, total })
    }

    /// Reports one more step of the current stage.
    pub(crate) fn step(&self) -> Result<(), Cancelled> {
        self.update(|progress| progress.done += 1);
        self.check()
    }

    /// Reports the step within the current stage, from a callback that cannot fail.
    pub(crate) fn set_steps(&self, done: u64, total: u64) {
        self.update(|progress| *progress = Progress { done, total, ..*progress });
    }

    fn update(&self, change: impl FnOnce(&mut Progress)) {
        let progress = {
            let mut progress = self.progress.lock();
            change(&mut progress);
            *progress
        };
        if let Some(listener) = &self.listener {
            listener(progress);
        }
    }
}
