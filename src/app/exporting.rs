//! The job that the Export panel starts: asking where to save, progress, and cancelling.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use bitvox_core::files::has_extension;

use super::{App, Host};
use crate::jobs::{Cancelled, ExportKind, ExportOptions, JobSpec, Progress};

/// The state of the Export panel.
#[derive(Default)]
pub(super) struct Exporting {
    pub options: ExportOptions,
    /// The job that waits to be told where to save.
    pub unsaved: Option<JobSpec>,
    /// Whether the dialog has closed with no answer, so that the panel asks for the path.
    pub asks_for_path: bool,
    /// The progress of the job that is running.
    pub progress: Option<Progress>,
    /// The command that does the same as the latest job of this scene.
    pub command: Option<String>,
}

impl Exporting {
    pub fn is_running(&self) -> bool {
        self.progress.is_some()
    }

    pub fn forget_scene(&mut self) {
        self.unsaved = None;
        self.asks_for_path = false;
        self.command = None;
    }
}

impl<H: Host> App<H> {
    /// Exports the selection, or else the whole scene.
    pub(super) fn export(&mut self, kind: ExportKind) {
        let job = JobSpec::for_button(kind, &self.exporting.options, &self.request, &self.viewer);
        self.exporting.asks_for_path = false;
        if self.host.ask_where_to_save(job.output().expect("a button's job writes a file")) {
            self.exporting.unsaved = Some(job);
        } else {
            self.start_job(job);
        }
    }

    /// Starts the job that waits for its path. With no `path`, the Export panel asks for one, since some
    /// desktops have no dialog.
    pub fn finish_asking_where_to_save(&mut self, path: Option<PathBuf>) {
        self.wake();
        match path {
            Some(path) => self.save_as(path, true),
            None => self.exporting.asks_for_path = self.exporting.unsaved.is_some(),
        }
    }

    /// `may_replace` says whether the user has agreed to replace a file at exactly this `path`.
    pub(super) fn save_as(&mut self, mut path: PathBuf, mut may_replace: bool) {
        let Some(mut job) = self.exporting.unsaved.take() else { return };
        let extension = job.output().and_then(|it| it.extension()?.to_str()).unwrap_or_default();
        if !has_extension(&path, &[extension]) {
            path.as_mut_os_string().push(format!(".{extension}"));
            may_replace = false;
        }
        if !may_replace && path.symlink_metadata().is_ok() {
            let error = anyhow!("{} is there already. Choose another name", path.display());
            self.viewer.notices.set_errors([error]);
            self.exporting.unsaved = Some(job);
            self.exporting.asks_for_path = true;
            return;
        }
        job.set_output(std::path::absolute(&path).unwrap_or(path));
        self.exporting.asks_for_path = false;
        self.start_job(job);
    }

    fn start_job(&mut self, job: JobSpec) {
        let command = job.command_line();
        log::info!("running {command}");
        // The visitor of a published site has no file to run the command on.
        self.exporting.command = Some(command).filter(|_| !self.is_visitor);
        self.viewer.notices.set_errors([]);
        self.host.start_job(job, &self.viewer);
        self.show_job_progress(Progress::default());
    }

    /// Shows the progress of the running job.
    pub fn show_job_progress(&mut self, progress: Progress) {
        if self.exporting.progress.replace(progress) != Some(progress) {
            self.wake();
        }
    }

    /// Shows the message or the error with which a job has ended.
    pub fn finish_job(&mut self, outcome: Result<String>) {
        self.wake();
        self.exporting.progress = None;
        match outcome {
            Ok(message) => self.viewer.notices.announce(message),
            Err(error) if error.is::<Cancelled>() => {
                self.viewer.notices.announce("The export was cancelled")
            }
            Err(error) => self.viewer.notices.set_errors([error]),
        }
    }
}
