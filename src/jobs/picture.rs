//! The job that renders a picture, an animation or a map, with no window.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, ensure};
use bitvox_core::files::AtomicFile;
use glam::UVec2;
use serde::{Deserialize, Serialize};

use super::headless::{load_view, open_session, view_report};
use super::progress::{JobStage, Monitor, Progress};
use super::report::Report;
use super::shots::{Shot, plan_shots};
use super::{Flight, ViewSpec, by_name, cannot_write, map, picture_files};
use crate::render::{
    Background, Canvas, Effect, Gpu, ImageEncoder, Picture, PictureFormat, TraceOutput,
};
use crate::scene::{Scene, SceneRequest, ensure_not_an_input};
use crate::stream::WorkerSettings;
use crate::viewer::{Position, Quality, Session, Setup, Start};

/// The default number of frames to blend with temporal anti-aliasing (the `smoothing` effect).
const SMOOTHING_SAMPLES: u32 = 8;
/// The default number of frames to blend when `--effects` names soft light.
const SOFT_LIGHT_SAMPLES: u32 = 64;

/// The default number of samples for each pixel of a traced picture.
const TRACED_SAMPLES: u32 = 64;

/// Renders a scene to an image file.
#[derive(Clone, Serialize, Deserialize)]
pub struct PictureJob {
    /// The scene, or a box of it.
    pub scene: SceneRequest,
    /// The file to write.
    pub output: PathBuf,
    /// The format of that file.
    #[serde(with = "by_name")]
    pub format: PictureFormat,
    /// The camera and the render settings.
    pub view: ViewSpec,
    /// How many frames are blended into each picture. The default depends on the effects.
    pub samples: Option<u32>,
    /// Whether to write an animation of a model's poses.
    pub animate: bool,
    /// For an animation that circles the scene, its number of views.
    pub turntable: Option<u16>,
    /// For an animation that flies through some views.
    pub flight: Option<Flight>,
}

impl PictureJob {
    /// Runs the job in a web page, on this thread alone, and returns a message for the user. A page
    /// cannot block on the GPU, so this awaits `pause` until the picture has been read back. It
    /// writes one still PNG, which is all that the Picture button asks for.
    pub async fn run_async(
        &self,
        gpu: Gpu,
        monitor: &Monitor,
        pause: impl AsyncFn(),
    ) -> Result<String> {
        let setup = self.setup(WorkerSettings { threads: 0, instructions: Default::default() });
        monitor.begin(JobStage::Reading, 1)?;
        let mut session = Session::open(gpu.clone(), Scene::open(&self.scene)?, &setup)?;
        self.apply_samples(&mut session);
        load_view(&mut session, monitor)?;
        // This fails if a part of the scene could not be read.
        Report::default().with_scene_notes(&self.scene, session.notes())?;
        self.ensure_box_has_voxels(&session)?;

        monitor.begin(JobStage::Drawing, session.options().settings.samples.into())?;
        let canvas = Canvas::new(&gpu, setup.size);
        let start = monitor.progress();
        let mut frames = 0;
        while session.refine(&canvas, &mut frames)? {
            // Waiting for each frame makes the progress that of the GPU, and leaves nothing queued to cancel.
            let is_drawn = Arc::new(AtomicBool::new(false));
            let flag = is_drawn.clone();
            gpu.queue.on_submitted_work_done(move || flag.store(true, Ordering::Relaxed));
            while !is_drawn.load(Ordering::Relaxed) {
                pause().await;
                gpu.finish()?;
            }
            report_frame(&session, start, frames, monitor)?;
        }
        let readback = canvas.start_readback(&gpu);
        let picture = loop {
            match readback.poll(&gpu)? {
                Some(picture) => break picture,
                None => pause().await,
            }
        };
        monitor.check()?;
        let file = AtomicFile::new(&self.output)?;
        file.write(|out| ImageEncoder::write_png(out, &picture, self.has_alpha()))?;
        Ok(format!("Wrote {}", self.output.display()))
    }

    /// Fails if the picture is of one framed box, and would show only sky.
    fn ensure_box_has_voxels(&self, session: &Session) -> Result<()> {
        let frames_box = self.scene.crop.is_some()
            && self.view.position.is_none()
            && !self.animate
            && self.flight.is_none();
        let is_empty = session.world().totals().quads == 0 && self.view.map.is_none();
        let has_losses = session.notes().iter().any(|note| note.is_loss);
        ensure!(!frames_box || !is_empty || has_losses, "there is nothing in that --box");
        Ok(())
    }

    pub(super) fn has_alpha(&self) -> bool {
        self.view.background == Background::None
    }

    fn setup(&self, workers: WorkerSettings) -> Setup {
        let mut setup = self.view.setup(workers);
        if self.view.map.is_some() {
            setup.size = UVec2::splat(map::TILE_SIZE);
        }
        if self.view.trace.is_some() {
            // Tracing takes far longer than loading, so a software adapter needs no lower quality.
            setup.choices.preferences.quality.get_or_insert(Quality::Medium);
        }
        if let Some(Flight { views, .. }) = &self.flight {
            setup.start = Start {
                position: Some(Position::Exactly(views[0].position)),
                look: Some(views[0].look),
            };
            // A model is in studio light unless it has a time of day.
            setup.choices.hour = setup.choices.hour.or(views.iter().find_map(|view| view.hour));
        }
        setup
    }

    /// Sets how many frames a picture blends, and the effects that depend on that.
    ///
    /// If the job lists no effects, asking for several samples turns on shadows and soft light;
    /// otherwise soft light is turned off. If the job lists effects, they are kept, and smoothing
    /// is added if it is needed to blend several samples.
    fn apply_samples(&self, session: &mut Session) {
        let mut options = session.options();
        let settings = &mut options.settings;
        if settings.trace.is_some() {
            settings.samples = self.samples.unwrap_or(TRACED_SAMPLES);
            settings.trace_output = if self.format == PictureFormat::Hdr {
                TraceOutput::Radiance
            } else {
                TraceOutput::Picture
            };
            return session.set_options(options);
        }
        let has_several = self.samples.is_some_and(|samples| samples > 1);
        if self.view.effects.is_none() {
            settings.effects = if has_several {
                settings.effects.with(&[Effect::Shadows, Effect::SoftLight])
            } else {
                settings.effects.without(&[Effect::SoftLight])
            };
        } else if has_several && !settings.has(Effect::SoftLight) {
            settings.effects = settings.effects.with(&[Effect::Smoothing]);
        }
        settings.samples = match self.samples {
            Some(samples) => samples,
            None if settings.has(Effect::SoftLight) => SOFT_LIGHT_SAMPLES,
            None if settings.has(Effect::Smoothing) => SMOOTHING_SAMPLES,
            None => 1,
        };
        session.set_options(options);
    }
}

/// Reports that a picture has had this many `frames` since the progress was `start`. In a traced picture, a step
/// is a sample for every pixel.
fn report_frame(session: &Session, start: Progress, frames: u32, monitor: &Monitor) -> Result<()> {
    let steps = session.renderer().trace_progress().map_or(frames.into(), |[samples, _]| samples);
    Ok(monitor.report(Progress { done: start.done + steps, ..start })?)
}

/// Runs picture jobs one after another. They share a device and its compiled pipelines.
pub(crate) struct PictureRenderer {
    workers: WorkerSettings,
    /// `None` until the first scene has been opened.
    session: Option<Session>,
    /// The request that opened the session's scene.
    opened: SceneRequest,
}

/// A job whose first view has loaded.
struct LoadedJob {
    shots: Vec<Shot>,
    canvas: Canvas,
    /// The finished picture, if the job is a map.
    map: Option<Picture>,
}

impl PictureRenderer {
    pub fn new(workers: WorkerSettings) -> Self {
        Self { workers, session: None, opened: SceneRequest::default() }
    }

    /// Opens a job's scene, plans its shots and loads the first. `failure` is the context of an error
    /// that is the job's and not the scene's.
    fn load(&mut self, job: &PictureJob, failure: &str, monitor: &Monitor) -> Result<LoadedJob> {
        monitor.begin(JobStage::Reading, 1)?;
        let size = job.setup(self.workers).size;
        let request = SceneRequest { plays_animation: job.animate, ..job.scene.clone() };
        let session = self.open_scene(job, &request)?;
        let shots = plan_shots(session, job, size)?;
        shots[0].aim(session);
        let map = match job.view.map {
            Some(scale) => {
                Some(map::draw(session, job, scale, monitor).context(failure.to_owned())?)
            }
            None => None,
        };
        load_view(session, monitor)?;
        job.ensure_box_has_voxels(session).context(failure.to_owned())?;
        let frames_per_shot = u64::from(session.options().settings.samples.max(2));
        monitor.begin(JobStage::Drawing, shots.len() as u64 * frames_per_shot)?;
        Ok(LoadedJob { shots, canvas: Canvas::new(session.renderer().gpu(), size), map })
    }

    /// The statistics and notes of a job that has been rendered.
    fn report(&self, job: &PictureJob) -> Result<Report> {
        let session = self.session.as_ref().expect("a scene has been opened");
        let mut notes = session.notes();
        if job.animate && session.scene().poses.is_none() {
            notes.push("it has one pose".to_owned().into());
        }
        view_report(session, session.renderer().workload().shadow_quads)
            .with_scene_notes(&job.scene, notes)
    }

    /// Renders a job's first picture, and writes no file.
    #[cfg(feature = "app")]
    pub fn render_still(
        &mut self,
        job: &PictureJob,
        monitor: &Monitor,
    ) -> Result<(Picture, Report)> {
        let LoadedJob { shots, canvas, map } = self.load(job, "cannot render", monitor)?;
        let picture = match map {
            Some(map) => map,
            None => self.render(job, &shots[0], &canvas, monitor)?,
        };
        Ok((picture, self.report(job)?))
    }

    /// Writes a job's file. It refuses to overwrite the job's scene, or any of the `other_inputs`.
    pub fn run(
        &mut self,
        job: &PictureJob,
        other_inputs: &[PathBuf],
        monitor: &Monitor,
    ) -> Result<Report> {
        let failure = || cannot_write(&job.output);
        let mut inputs = Vec::from_iter(job.scene.path().map(Path::to_owned));
        inputs.extend_from_slice(other_inputs);
        inputs.extend(job.flight.as_ref().map(|flight| flight.file.clone()));
        ensure_not_an_input(&job.output, &inputs, &job.scene.packs.paths)?;
        if job.format == PictureFormat::Mp4 {
            picture_files::ensure_ffmpeg().with_context(failure)?;
        }
        let mut file = None;
        if job.flight.as_ref().is_some_and(|flight| flight.is_to_folder) {
            picture_files::ensure_no_frames(&job.output, job.format).with_context(failure)?;
        } else {
            file = Some(AtomicFile::new(&job.output).with_context(failure)?);
        }

        let LoadedJob { shots, canvas, mut map } = self.load(job, &failure(), monitor)?;
        let size = map.as_ref().map_or(canvas.output().size, |map| map.size);
        let mut has_failed_to_render = false;
        let render = &mut |shot: &Shot| {
            let picture = map.take().map_or_else(|| self.render(job, shot, &canvas, monitor), Ok);
            has_failed_to_render = picture.is_err();
            picture
        };
        let written = match &file {
            Some(file) => picture_files::fill_image(file, job, size, &shots, render),
            None => picture_files::write_numbered(job, size, &shots, render),
        };
        // An error in rendering is not reported as one in writing.
        written
            .map_err(|error| if has_failed_to_render { error } else { error.context(failure()) })?;

        let report = self.report(job)?;
        monitor.check()?;
        if let Some(file) = file {
            file.publish().with_context(failure)?;
        }
        Ok(report)
    }

    /// Opens `request`, which is the job's scene or one of its poses, in the shared session.
    fn open_scene(&mut self, job: &PictureJob, request: &SceneRequest) -> Result<&mut Session> {
        let setup = job.setup(self.workers);
        let session = match &mut self.session {
            Some(session) => {
                if self.opened.opens_same_memory(request) {
                    session.reset_view(&setup)?;
                } else {
                    session.open_scene(Scene::open(request)?, &setup)?;
                }
                session
            }
            empty => empty.insert(open_session(request, &setup)?),
        };
        self.opened = request.clone();
        job.apply_samples(session);
        Ok(session)
    }

    fn render(
        &mut self,
        job: &PictureJob,
        shot: &Shot,
        canvas: &Canvas,
        monitor: &Monitor,
    ) -> Result<Picture> {
        let session = match shot.frame {
            Some(frame) => {
                self.open_scene(job, &SceneRequest { frame: Some(frame), ..job.scene.clone() })?
            }
            None => self.session.as_mut().expect("a scene has been opened"),
        };
        shot.aim(session);
        session.try_load(|_| Ok(monitor.check()?))?;
        let start = monitor.progress();
        let mut frames = 0;
        while session.refine(canvas, &mut frames)? {
            report_frame(session, start, frames, monitor)?;
        }
        Ok(canvas.read(session.renderer().gpu())?)
    }
}
