//! The job that renders a picture, an animation or a map, with no window.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Error, Result, ensure};
use bitvox_core::files::AtomicFile;
use glam::{DVec3, UVec2};
use serde::{Deserialize, Serialize};

use super::headless::{load_view, open_session, view_report};
use super::progress::{JobStage, Monitor};
use super::report::Report;
use super::shots::{Shot, plan_shots};
use super::{ViewSpec, by_name, cannot_write, map};
use crate::render::{Background, Canvas, Effect, Gpu, ImageEncoder, Picture, PictureFormat};
use crate::scene::{Scene, SceneRequest, ensure_not_an_input};
use crate::stream::WorkerSettings;
use crate::viewer::{Session, Setup};

/// The default number of frames to blend with temporal anti-aliasing (the `smoothing` effect).
const SMOOTHING_SAMPLES: u32 = 8;
/// The default number of frames to blend when `--effects` names soft light.
const SOFT_LIGHT_SAMPLES: u32 = 64;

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

        monitor.begin(JobStage::Drawing, self.samples.unwrap_or(1).into())?;
        let canvas = Canvas::new(&gpu, setup.size);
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
            monitor.step()?;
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
        let frames_box = self.scene.crop.is_some() && self.view.position.is_none() && !self.animate;
        let is_empty = session.world().totals().quads == 0 && self.view.map.is_none();
        let has_losses = session.notes().iter().any(|note| note.is_loss);
        ensure!(!frames_box || !is_empty || has_losses, "there is nothing in that --box");
        Ok(())
    }

    fn has_alpha(&self) -> bool {
        self.view.background == Background::None
    }

    fn setup(&self, workers: WorkerSettings) -> Setup {
        let mut setup = self.view.setup(workers);
        if self.view.map.is_some() {
            setup.size = UVec2::splat(map::TILE_SIZE);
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
        session.move_to(shots[0].camera, DVec3::ZERO);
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
        ensure_not_an_input(&job.output, &inputs, &job.scene.packs.paths)?;
        let file = AtomicFile::new(&job.output).with_context(failure)?;

        let LoadedJob { shots, canvas, mut map } = self.load(job, &failure(), monitor)?;
        let size = job.setup(self.workers).size;
        let image_size = map.as_ref().map_or(size, |map| map.size);
        let animation_frames = shots[0].duration.map(|_| shots.len() as u32);
        // A rendering error is kept separately, so that it is not reported as a write error.
        let mut render_error: Option<Error> = None;
        let filled = file.fill(|out| {
            let mut encoder = ImageEncoder::new(
                out,
                job.format,
                (image_size, job.has_alpha()),
                animation_frames,
            )?;
            for shot in &shots {
                let picture = match map.take() {
                    Some(map) => Ok(map),
                    None => self.render(job, shot, &canvas, monitor),
                };
                match picture {
                    Ok(picture) => encoder.add(&picture, shot.duration)?,
                    Err(error) => {
                        render_error = Some(error);
                        return Ok(());
                    }
                }
            }
            encoder.finish()
        });
        filled.with_context(failure)?;
        if let Some(error) = render_error {
            return Err(error);
        }

        let report = self.report(job)?;
        monitor.check()?;
        file.publish().with_context(failure)?;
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
        session.set_pivot(shot.pivot);
        session.move_to(shot.camera, DVec3::ZERO);
        session.try_load(|_| Ok(monitor.check()?))?;
        session.try_converge(canvas, || Ok(monitor.step()?))?;
        Ok(canvas.read(session.renderer().gpu())?)
    }
}
