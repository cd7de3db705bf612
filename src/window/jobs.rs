//! Runs the window's jobs on a background thread, one at a time.

use std::sync::Arc;
use std::thread::JoinHandle;

use anyhow::{Result, anyhow};

use crate::jobs::{Cancelled, JobStage, Monitor, Progress};
use crate::scene::Scene;
use crate::viewer::Viewer;

/// Runs a job, and returns its message for the user.
type Work = Box<dyn FnOnce(&Monitor) -> Result<String> + Send>;

/// A job that waits until the user's last edits have been applied to its scene.
struct WaitingJob {
    work: Work,
    scene: Arc<Scene>,
}

impl WaitingJob {
    /// Wraps the work so that it first applies the scene's pending edits. Drawing a frame normally
    /// applies them, but this scene is no longer drawn.
    fn with_last_edits(self) -> Work {
        Box::new(move |monitor| {
            self.scene.source().take_changes();
            (self.work)(monitor)
        })
    }
}

struct RunningJob {
    thread: JoinHandle<Result<String>>,
    monitor: Arc<Monitor>,
}

impl RunningJob {
    fn spawn(work: Work) -> Result<Self> {
        let monitor = Arc::new(Monitor::default());
        let shared = monitor.clone();
        let builder = std::thread::Builder::new().name("job".to_owned());
        Ok(Self { thread: builder.spawn(move || work(&shared))?, monitor })
    }

    fn join(self) -> Result<String> {
        self.thread.join().unwrap_or_else(|_| Err(anyhow!("the job has failed")))
    }
}

/// The window's current job, if it has one.
#[derive(Default)]
pub(super) struct JobRunner {
    waiting: Option<WaitingJob>,
    running: Option<RunningJob>,
}

impl JobRunner {
    /// Queues a job for the viewer's scene. [`poll`](Self::poll) starts it.
    pub fn start(&mut self, work: Work, viewer: &Viewer) {
        self.waiting = Some(WaitingJob { work, scene: viewer.session.scene().clone() });
    }

    /// Starts the waiting job if it is ready, and returns the outcome of a job that has ended.
    pub fn poll(&mut self, viewer: &Viewer) -> Option<Result<String>> {
        if let Some(work) = self.take_ready(viewer) {
            match RunningJob::spawn(work) {
                Ok(job) => self.running = Some(job),
                Err(error) => return Some(Err(error)),
            }
        }
        self.running.take_if(|job| job.thread.is_finished()).map(RunningJob::join)
    }

    /// Stops the current job. [`poll`](Self::poll) then returns its error.
    pub fn cancel(&mut self) {
        if let Some(job) = &self.running {
            job.monitor.cancel();
        }
        if let Some(job) = &mut self.waiting {
            job.work = Box::new(|_| Err(Cancelled.into()));
        }
    }

    /// The progress of the current job, or `None` if there is no job.
    pub fn progress(&self) -> Option<Progress> {
        match &self.running {
            Some(job) => Some(job.monitor.progress()),
            None if self.waiting.is_some() => Some(Progress::start_of(JobStage::WaitingForEdits)),
            None => None,
        }
    }

    /// Completes the job that is running or waiting, so that closing the window loses no file.
    pub fn finish(&mut self) -> Result<()> {
        if let Some(job) = self.running.take() {
            match job.join() {
                Err(error) if error.is::<Cancelled>() => {}
                outcome => log::warn!("{}", outcome?),
            }
        }
        if let Some(job) = self.waiting.take() {
            let message = job.with_last_edits()(&Monitor::default())?;
            log::warn!("{message}");
        }
        Ok(())
    }

    /// Takes the work of the waiting job, once it has no more edits to wait for.
    fn take_ready(&mut self, viewer: &Viewer) -> Option<Work> {
        let scene = viewer.session.scene();
        if let Some(job) = self.waiting.take_if(|job| !Arc::ptr_eq(&job.scene, scene)) {
            return Some(job.with_last_edits());
        }
        if scene.editor.is_some() && viewer.session.world().is_changing() {
            return None;
        }
        self.waiting.take().map(|job| job.work)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::{Receiver, channel};

    use bitvox_core::VoxelSampler;
    use glam::IVec3;

    use super::*;
    use crate::edit::{Brush, Edit, Stroke};
    use crate::render::Gpu;
    use crate::scene::SceneRequest;
    use crate::stream::WorkerSettings;
    use crate::viewer::{OptionOverrides, Setup, Start};

    const IN_THE_SKY: IVec3 = IVec3::new(5, 3000, 5);
    const MATERIAL: u8 = 3;

    /// Queues a job that must wait for an edit that has not been drawn yet. The returned receiver
    /// gets the material that the job reads at the edited voxel.
    fn waiting_job() -> (JobRunner, Viewer, Receiver<Option<u8>>) {
        let setup = Setup {
            choices: OptionOverrides::default(),
            start: Start::default(),
            size: [64, 64].into(),
            workers: WorkerSettings { threads: 1, instructions: Default::default() },
        };
        let scene = Scene::open(&SceneRequest::default()).unwrap();
        let viewer = Viewer::new(Gpu::noop(), scene, setup).unwrap();
        let scene = viewer.session.scene().clone();
        let stroke =
            Stroke { brush: Brush::Ball, ends: [IN_THE_SKY; 2], radius: 0, material: MATERIAL };
        scene.edits().unwrap().submit(Edit::Paint(stroke));

        let (sender, receiver) = channel();
        let work: Work = Box::new(move |_| {
            sender.send(VoxelSampler::new(&**scene.source()).voxel(IN_THE_SKY))?;
            Ok(String::new())
        });
        let mut jobs = JobRunner::default();
        jobs.start(work, &viewer);
        assert!(jobs.poll(&viewer).is_none() && jobs.waiting.is_some());
        (jobs, viewer, receiver)
    }

    #[test]
    fn quitting_runs_a_waiting_job_with_the_last_edits() {
        let (mut jobs, _viewer, voxel) = waiting_job();
        jobs.finish().unwrap();
        assert_eq!(voxel.try_recv(), Ok(Some(MATERIAL)));
    }

    #[test]
    fn opening_another_scene_runs_a_waiting_job_with_the_last_edits() {
        let (mut jobs, mut viewer, voxel) = waiting_job();
        drop(viewer.show(Scene::open(&SceneRequest::default()).unwrap()).unwrap());
        jobs.poll(&viewer);
        assert_eq!(voxel.recv(), Ok(Some(MATERIAL)));
    }
}
