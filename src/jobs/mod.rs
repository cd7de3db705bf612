//! Jobs: the tasks that read a scene and write a file.
//!
//! A job is a plain, serialisable description. The command line builds one from its flags, and a
//! button builds one from the view. Both then run the same code, which reports to a [`Monitor`] and
//! can be cancelled through it.
//!
//! | File | Contents |
//! |---|---|
//! | `picture`, `shots`, `flight`, `map`, `headless` | pictures, animations and maps |
//! | `picture_files` | writes those as an image file, a video or numbered files |
//! | `export` | meshes, solids for 3D printing, and `.vox` files |
//! | `schematic`, `array` | the export of a Minecraft schematic, and of a NumPy array |
//! | `materials` | what a scene is made of |
//! | `view`, `by_name` | the camera and render settings of a job, and their serialisation |
//! | `buttons` | the job of each button of the Export panel |
//! | `command_line` | the command that does the same as a job, for the user to copy |
//! | `progress`, `cancellable` | progress and cancelling |
//! | `report` | the statistics and notes that a job returns |

mod array;
mod buttons;
mod by_name;
mod cancellable;
mod command_line;
mod export;
mod flight;
mod headless;
mod map;
mod materials;
mod picture;
mod picture_files;
mod progress;
mod report;
mod schematic;
mod shots;
mod view;

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

#[cfg(feature = "app")]
pub(crate) use self::array::read as read_array;
pub use self::buttons::{ExportKind, ExportOptions};
pub(crate) use self::buttons::{has_something_to_frame, shown_scene};
pub(crate) use self::by_name::Named;
pub(crate) use self::command_line::{Flags, view_command};
pub use self::export::ExportJob;
pub use self::flight::Flight;
#[cfg(feature = "app")]
pub(crate) use self::flight::Waypoint;
#[cfg(feature = "app")]
pub(crate) use self::headless::{load_view, open_session, view_report};
pub use self::materials::MaterialsJob;
pub use self::picture::PictureJob;
#[cfg(feature = "app")]
pub(crate) use self::picture::PictureRenderer;
pub use self::progress::{Cancelled, JobStage, Monitor, Progress};
#[cfg(feature = "app")]
pub(crate) use self::report::{Report, rounded};
pub use self::view::ViewSpec;
#[cfg(feature = "app")]
pub(crate) use self::view::needs_shadows;
pub(crate) use self::view::parse_background;
use crate::scene::SceneRequest;
use crate::stream::WorkerSettings;

/// A complete description of one job.
#[derive(Clone, Serialize, Deserialize)]
#[expect(clippy::large_enum_variant, reason = "there is one job at a time")]
pub enum JobSpec {
    /// Renders a picture, as `bitvox screenshot` does.
    Picture(PictureJob),
    /// Exports a mesh or a solid for 3D printing, as `bitvox mesh` does.
    Export(ExportJob),
    /// Lists a scene's materials, as `bitvox info` does.
    Materials(MaterialsJob),
}

impl JobSpec {
    /// The scene that the job reads. A host sets its `edits` and `files`, which are not serialised.
    pub fn scene_mut(&mut self) -> &mut SceneRequest {
        match self {
            Self::Picture(job) => &mut job.scene,
            Self::Export(job) => &mut job.scene,
            Self::Materials(job) => &mut job.scene,
        }
    }

    /// The file that the job writes.
    pub fn output(&self) -> Option<&Path> {
        match self {
            Self::Picture(job) => Some(&job.output),
            Self::Export(job) => job.output.as_deref(),
            Self::Materials(job) => job.output.as_deref(),
        }
    }

    /// Changes the file that the job writes, but not its format.
    pub fn set_output(&mut self, path: PathBuf) {
        match self {
            Self::Picture(job) => job.output = path,
            Self::Export(job) => job.output = Some(path),
            Self::Materials(job) => job.output = Some(path),
        }
    }

    /// Runs the job to its end, and returns a message for the user. A web page cannot block on
    /// the GPU, so it runs a picture with [`PictureJob::run_async`] instead.
    pub fn run(&self, workers: WorkerSettings, monitor: &Monitor) -> Result<String> {
        let report = match self {
            Self::Picture(job) => picture::PictureRenderer::new(workers).run(job, &[], monitor)?,
            Self::Export(job) => job.run(&[], workers.instructions, monitor)?,
            Self::Materials(job) => job.run(monitor)?,
        };
        let mut message = match self.output() {
            Some(output) => format!("Wrote {}", output.display()),
            None => "The job is done".to_owned(),
        };
        // The viewer has shown the scene's own notes already.
        for note in report.output_notes() {
            message += &format!(". Note: {note}");
        }
        Ok(message)
    }
}

/// The context for an error in writing a job's output.
fn cannot_write(output: &Path) -> String {
    format!("cannot write {}", output.display())
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use bitvox_core::Aabb;
    use bitvox_formats::export::ExportFormat;
    use glam::IVec3;

    use super::*;
    use crate::scene::OpenPurpose;

    /// Runs a job, and cancels it at progress step number `last_step`. Also returns the number of
    /// steps that the job reported.
    fn run_until(job: &JobSpec, last_step: usize) -> (Result<String>, usize) {
        let steps = Arc::new(AtomicUsize::new(0));
        let monitor = Arc::new_cyclic(|monitor: &std::sync::Weak<Monitor>| {
            let monitor = monitor.clone();
            let steps = steps.clone();
            Monitor::with_listener(move |_| {
                if steps.fetch_add(1, Ordering::Relaxed) == last_step {
                    monitor.upgrade().unwrap().cancel();
                }
            })
        });
        let workers = WorkerSettings { threads: 1, instructions: Default::default() };
        (job.run(workers, &monitor), steps.load(Ordering::Relaxed))
    }

    #[test]
    fn a_cancelled_job_stops_early_and_leaves_no_file() {
        let folder = tempfile::tempdir().unwrap();
        let scene = SceneRequest {
            seed: Some(1),
            purpose: OpenPurpose::Export,
            crop: Some(Aabb::from_corners(IVec3::new(0, -900, 0), IVec3::new(3, -897, 62 * 40))),
            ..SceneRequest::default()
        };
        let export = |format: ExportFormat| {
            let output = folder.path().join("out").with_extension(format.extension());
            JobSpec::Export(ExportJob::new(scene.clone(), output, format))
        };
        let materials =
            MaterialsJob { scene: scene.clone(), output: Some(folder.path().join("out.csv")) };
        for job in
            [export(ExportFormat::Glb), export(ExportFormat::Stl), JobSpec::Materials(materials)]
        {
            // Step 3 comes while the box's 41 columns of chunks are being read. With one thread,
            // they are read in order.
            let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
            for last_step in [0, 3] {
                let (outcome, steps) = pool.install(|| run_until(&job, last_step));
                assert!(outcome.unwrap_err().is::<Cancelled>());
                assert!(steps < 20, "{steps} steps");
                assert_eq!(folder.path().read_dir().unwrap().count(), 0);
            }
        }
    }
}
