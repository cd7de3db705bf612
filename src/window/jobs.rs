//! The thread that does what a button of the selection asks.

use std::thread::JoinHandle;

use anyhow::{Result, anyhow};
use indicatif::ProgressBar;

use crate::scene::Request;
use crate::viewer::{Job, Viewer};
use crate::voxel::Extent;

/// What the window needs of the command line. The request is the one that opened the viewer's scene.
#[derive(Clone, Copy)]
pub struct Commands {
    /// The command that opens a view again.
    pub of_view: fn(&Request, &Viewer) -> String,
    /// The one that does a job with a box.
    pub of_job: fn(Job, Extent, &Request, &Viewer) -> Task,
}

type Work = Box<dyn FnOnce(&ProgressBar) -> Result<String> + Send>;

/// A command that is ready to run.
pub struct Task {
    /// As a shell takes it.
    pub command: String,
    /// It gives what to tell the user.
    pub run: Work,
}

/// One job at a time.
#[derive(Default)]
pub(super) struct Jobs {
    /// It waits for the edits that are on their way.
    waiting: Option<Work>,
    running: Option<(JoinHandle<Result<String>>, ProgressBar)>,
}

impl Jobs {
    pub fn start(&mut self, Task { command, run }: Task, viewer: &mut Viewer) {
        log::info!("running {command}");
        (self.waiting, viewer.hud.job.command) = (Some(run), command);
        self.follow(viewer);
    }

    /// Waits for the job that is running, so that closing the window loses no file.
    pub fn finish(&mut self) {
        match self.running.take().map(|(thread, _)| thread.join()) {
            Some(Ok(Ok(news))) => log::warn!("{news}"),
            Some(Ok(Err(error))) => log::error!("error: {error:#}"),
            Some(Err(_)) | None => {}
        }
    }

    /// Tells a viewer how the job is getting on.
    pub fn follow(&mut self, viewer: &mut Viewer) {
        let is_settled =
            viewer.session.scene().editor.is_none() || !viewer.session.world().is_changing();
        if let Some(run) = self.waiting.take_if(|_| is_settled) {
            let bar = ProgressBar::hidden();
            let (thread, own) = (std::thread::Builder::new().name("job".to_owned()), bar.clone());
            match thread.spawn(move || run(&own)) {
                Ok(thread) => self.running = Some((thread, bar)),
                Err(error) => viewer.hud.announce(Err(error.into())),
            }
        }
        if let Some((thread, _)) = self.running.take_if(|(thread, _)| thread.is_finished()) {
            viewer
                .hud
                .announce(thread.join().unwrap_or_else(|_| Err(anyhow!("the job has failed"))));
        }
        viewer.hud.job.progress = match &self.running {
            Some((_, bar)) => Some((bar.message(), [bar.position(), bar.length().unwrap_or(1)])),
            None => self.waiting.as_ref().map(|_| ("waiting for the edits".to_owned(), [0, 1])),
        };
    }
}
