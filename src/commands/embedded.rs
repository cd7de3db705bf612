//! The commands as functions on a scene that is held in memory, for the Python package. Options are given
//! as the commands' own flags, so they have the same names, checks and defaults.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use bitvox_core::Aabb;
use bitvox_formats::array::VoxelArray;

use super::cli::{Cli, Command};
use super::{mesh, program, screenshot};
use crate::flags::thread_pool;
use crate::jobs::{Monitor, PictureJob, PictureRenderer, Report, read_array};
use crate::render::{GpuFault, Picture};
use crate::scene::{OpenPurpose, Preloaded, Scene, SceneLocation, SceneRequest};
use crate::stream::encode_message;

/// What an array that has no file is called, in messages and in the window's title.
const ARRAY_NAME: &str = "the array";

/// A flag that is unknown, has a wrong value, or does not go with another.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct FlagError {
    /// Whether the command has no such flag.
    pub is_unknown: bool,
    message: String,
}

/// Parses `words` and then `flags` as the arguments of the `bitvox` command.
fn parse(words: &[&str], flags: &[OsString]) -> Result<Cli, FlagError> {
    let words = ["bitvox"].iter().chain(words).map(OsString::from);
    Cli::parse_and_check(words.chain(flags.iter().cloned())).map_err(|error| {
        // The rest of clap's message is about the usage of the command line.
        let text = error.to_string();
        let lines = text.trim_start_matches("error: ").lines().take_while(|line| !line.is_empty());
        FlagError {
            is_unknown: error.kind() == clap::error::ErrorKind::UnknownArgument,
            message: Vec::from_iter(lines.map(str::trim)).join(" "),
        }
    })
}

/// An array, a model or a schematic in memory, or the path of a world. Each method returns the notes for
/// the user last.
#[derive(Clone)]
pub struct EmbeddedScene(SceneRequest);

impl EmbeddedScene {
    /// An array as a scene. `flags` may have a `--spacing`.
    pub fn from_array(array: VoxelArray, flags: &[OsString]) -> Result<Self> {
        let request = parse(&[ARRAY_NAME], flags)?.scene.request(OpenPurpose::Export);
        Ok(Self(SceneRequest { preloaded: Some(Preloaded::Array(Arc::new(array))), ..request }))
    }

    /// Opens the scene at an absolute path, with the flags that choose a part of it and its packs.
    pub fn load(path: &Path, flags: &[OsString]) -> Result<(Self, Vec<String>)> {
        let mut request = parse(&[], flags)?.scene.request(OpenPurpose::Export);
        request.location = SceneLocation::File(path.to_owned());
        let scene = thread_pool(None)?.install(|| Scene::open_lazily(&request))?;
        let report = Report::default().with_scene_notes(&request, scene.source.notes())?;
        if let Some(stored) = &scene.contents.array {
            request.preloaded = Some(Preloaded::Array(stored.array.clone()));
        } else if scene.reloads {
            let bytes =
                fs::read(path).with_context(|| format!("cannot open {}", path.display()))?;
            request.preloaded = Some(Preloaded::File(bytes.into()));
        }
        Ok((Self(request), report.notes()))
    }

    /// The scene as bytes, which only the same version of bitvox can read.
    pub fn to_bytes(&self) -> Vec<u8> {
        let (array, file) = match &self.0.preloaded {
            Some(Preloaded::Array(array)) => (Some(&**array), None),
            Some(Preloaded::File(bytes)) => (None, Some(&**bytes)),
            None => (None, None),
        };
        encode_message(&(&self.0, array, file))
    }

    /// The reverse of [`to_bytes`](Self::to_bytes).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (request, array, file): (SceneRequest, Option<VoxelArray>, Option<&[u8]>) =
            postcard::from_bytes(bytes).context("the scene is damaged, or from another version")?;
        let array = array.map(|array| Preloaded::Array(Arc::new(array)));
        let preloaded = array.or(file.map(|bytes| Preloaded::File(bytes.into())));
        Ok(Self(SceneRequest { preloaded, ..request }))
    }

    /// The scene's name: its path, or "the array".
    pub fn name(&self) -> String {
        self.0.to_string()
    }

    /// The size of a cell along x, y and z.
    pub fn spacing(&self) -> [f32; 3] {
        self.0.spacing.unwrap_or([1.0; 3])
    }

    /// This scene, with the purpose, the box and the opacity that a command's flags ask for.
    fn request(&self, asked: &SceneRequest) -> SceneRequest {
        let crop = self.0.crop.into_iter().chain(asked.crop).reduce(Aabb::intersection);
        SceneRequest { purpose: asked.purpose, opaque: asked.opaque, crop, ..self.0.clone() }
    }

    /// The scene's cells, as `bitvox mesh -o FILE.npy` reads them.
    pub fn to_array(&self, monitor: &Monitor) -> Result<(Arc<VoxelArray>, Vec<String>)> {
        if let (Some(Preloaded::Array(array)), None) = (&self.0.preloaded, self.0.crop) {
            return Ok((array.clone(), Vec::new()));
        }
        thread_pool(None)?.install(|| {
            let scene = Scene::open(&self.0)?;
            let array = read_array(&scene, self.0.crop, monitor)
                .with_context(|| format!("cannot read {} as an array", self.0))?;
            Ok((array, Report::default().with_scene_notes(&self.0, scene.source.notes())?.notes()))
        })
    }

    /// Does what `bitvox mesh` does. `flags` must have the `--output`.
    pub fn save(&self, flags: &[OsString], monitor: &Monitor) -> Result<Vec<String>> {
        let Some(Command::Mesh(args)) = parse(&["mesh", "SCENE"], flags)?.command else {
            unreachable!("the command is `mesh`")
        };
        let mut job = mesh::job(&args, None, args.output.clone());
        job.scene = self.request(&job.scene);
        let input = self.0.path().map(Path::to_owned);
        let instructions = args.meshing.workers().instructions;
        let report = thread_pool(args.meshing.threads)?
            .install(|| job.run(input.as_slice(), instructions, monitor))?;
        Ok(report.notes())
    }

    /// Shows the scene in the window, until that is closed. A process can do so once, on its main thread.
    pub fn show(&self, flags: &[OsString]) -> Result<()> {
        let cli = parse(&[], flags)?;
        let request = self.request(&cli.scene.request(OpenPurpose::Edit));
        program::open_window(cli, request)
    }

    /// Whether the window, `mesh` or `screenshot` has a flag, which is given without its dashes.
    pub fn has_flag(name: &str) -> bool {
        let window = Cli::definition();
        let commands =
            ["mesh", "screenshot"].into_iter().filter_map(|name| window.find_subcommand(name));
        let mut flags = commands.chain([&window]).flat_map(clap::Command::get_arguments);
        flags.any(|flag| flag.get_long() == Some(name))
    }

    /// Fails if the window does not take these flags.
    pub fn check_window_flags(flags: &[OsString]) -> Result<()> {
        parse(&[], flags)?;
        Ok(())
    }
}

/// Renders scenes. It opens a device for its first picture, and keeps it.
#[derive(Default)]
pub struct EmbeddedRenderer(Option<PictureRenderer>);

impl EmbeddedRenderer {
    /// Runs `run` with the job that `bitvox screenshot` would do.
    fn with_job<T: Send>(
        &mut self,
        scene: &EmbeddedScene,
        output: &Path,
        flags: &[OsString],
        run: impl FnOnce(&mut PictureRenderer, &PictureJob) -> Result<T> + Send,
    ) -> Result<T> {
        let arguments = [flags, &["--".into(), output.into()]].concat();
        let Some(Command::Screenshot(args)) = parse(&["screenshot"], &arguments)?.command else {
            unreachable!("the command is `screenshot`")
        };
        let mut job = screenshot::job(&args)?;
        job.scene = scene.request(&job.scene);
        // Occlusion culling pays only from the second frame of a view, and does not change the picture.
        job.view.no_occlusion_culling |= job.samples.is_none();
        let renderer =
            self.0.get_or_insert_with(|| PictureRenderer::new(args.scene.meshing.workers()));
        let outcome = thread_pool(None)?.install(|| run(renderer, &job));
        if outcome.as_ref().is_err_and(|error| error.is::<GpuFault>()) {
            // The device may be lost, so the next picture opens a new one.
            self.0 = None;
        }
        outcome
    }

    /// Renders the first picture that `bitvox screenshot` would write.
    pub fn render(
        &mut self,
        scene: &EmbeddedScene,
        flags: &[OsString],
        monitor: &Monitor,
    ) -> Result<(Picture, Vec<String>)> {
        let (picture, report) =
            self.with_job(scene, Path::new("picture.png"), flags, |renderer, job| {
                renderer.render_still(job, monitor)
            })?;
        Ok((picture, report.notes()))
    }

    /// Does what `bitvox screenshot` does.
    pub fn save(
        &mut self,
        scene: &EmbeddedScene,
        output: &Path,
        flags: &[OsString],
        monitor: &Monitor,
    ) -> Result<Vec<String>> {
        Ok(self
            .with_job(scene, output, flags, |renderer, job| renderer.run(job, &[], monitor))?
            .notes())
    }
}
