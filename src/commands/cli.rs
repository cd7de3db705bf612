//! The commands, the flags that belong to only one command, and the checks across flags.

use std::ffi::OsString;
use std::path::PathBuf;

use bitvox_core::files::has_extension;
use bitvox_formats::export::{Colours, ExportFormat, Origin};
use clap::error::{ContextKind, ErrorKind};
use clap::{ArgMatches, Args, CommandFactory, FromArgMatches, Parser, Subcommand};

use super::terminal::printable;
use super::unused::{self, UnusedFlags};
use crate::flags::values::{self, named, within};
use crate::flags::{MesherFlags, SCENE_HELP, SceneFlags, SelectionFlags};
use crate::render::{Background, Effect, PictureFormat};
use crate::scene::models_in;

const SEED_HELP: &str =
    "Use the unedited terrain of this seed instead of a SCENE. It needs a --box";
/// The most `--samples` without `--trace`.
const MAX_BLENDED_FRAMES: u32 = 1024;
const EXAMPLES: &str = "\
Examples:
  bitvox                                        fly over terrain in a window
  bitvox --seed 7 --quality high --time 17.5    another world, at dusk
  bitvox --world island.bitvox                  dig and build, and keep it in this file
  bitvox castle.vox                             look at a MagicaVoxel scene
  bitvox labels.npy --spacing 1,3,1             look at a NumPy array
  bitvox ~/.minecraft/saves/Home                fly over a Minecraft world
  bitvox mesh castle.vox -o castle.glb          export it, with no GPU
  bitvox mesh island.bitvox -o hut.vox          what you have built, for MagicaVoxel
  bitvox mesh --seed 7 --box 500,-20,500,755,99,755 -o land.glb
  bitvox mesh house.litematic -o house.stl --scale 4 --largest
  bitvox mesh ~/.minecraft/saves/Home --box 0,60,0,30,90,30 -o house.schem
  bitvox info house.litematic -o materials.csv
  bitvox mesh models -o game --colours baked --scale 0.1 --origin base
  bitvox screenshot castle.png castle.vox --samples 64 --background none
  bitvox screenshot view.png --position -500,900 --look 90,-20
  bitvox screenshot castle.png castle.vox --trace --time 18
  bitvox screenshot flight.mp4 --path views.txt --seconds 12
  bitvox publish ~/server/world -o site         a 3D map for any static host
  bitvox screenshot map.png ~/server/world --map 1
  bitvox compare                                time the five meshers
  bitvox fly --frames 600 --mesher naive-greedy --json";

/// Shows, meshes and publishes voxels: endless terrain, MagicaVoxel models and Minecraft worlds.
#[derive(Parser)]
#[command(name = "bitvox", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Show the named points, lines and areas of a JSON file, and follow its changes
    #[arg(long, value_name = "FILE", help_heading = "Scene")]
    pub markers: Option<PathBuf>,
    #[command(flatten)]
    pub scene: SceneFlags,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Render a picture, an animation or a map to a file, with no window
    Screenshot(ScreenshotArgs),
    /// Fly a fixed path with no window, and print statistics
    Fly(FlyArgs),
    /// Mesh a scene with no GPU, print statistics and export the mesh
    Mesh(MeshArgs),
    /// Count the voxels, blocks and materials in a scene, with no GPU
    Info(InfoArgs),
    /// Write a scene as a web site that any static host serves, with no GPU
    Publish(PublishArgs),
    /// Time the five meshers on one view's chunks, with no GPU. The view has --quality low
    /// unless you give another
    Compare(CompareArgs),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub(super) struct ScreenshotArgs {
    /// The picture to write: a .png, .jpg or .gif; a .hdr, with --trace; an .mp4 of an animation; or a folder, for
    /// the frames of a --path or if SCENE is a folder of models and schematics
    #[arg(value_name = "OUT.png", value_parser = values::picture_path())]
    pub output: PathBuf,
    /// The file format, when the output is a folder [default: png]
    #[arg(long, help_heading = "Picture", value_parser = named::<PictureFormat>())]
    pub format: Option<PictureFormat>,
    /// Write an animation of a model's poses, at 10 frames a second
    #[arg(long, help_heading = "Picture", conflicts_with = "frame")]
    pub animate: bool,
    /// Blend N frames, 1 to 1024, for smooth edges. Unless --effects is given, this also turns on soft
    /// shadows and soft light from the sky. With --trace, take N samples for each pixel, up to 65536 [default: 64]
    #[arg(long, value_name = "N", help_heading = "Picture", value_parser = within(1..=65_536u32))]
    pub samples: Option<u32>,
    /// Write an animation of N views, 1 to 1024, that circles the scene. With --position, it circles
    /// the point that the camera is aimed at
    #[arg(long, value_name = "N", help_heading = "Picture", value_parser = within(1..=1024u16))]
    pub turntable: Option<u16>,
    /// Fly smoothly through the views in FILE, one on each line as Ctrl+C copies them in the window
    #[arg(long = "path", value_name = "FILE", help_heading = "Flight", conflicts_with_all = ["animate", "turntable", "map"])]
    pub path_file: Option<PathBuf>,
    /// How long the flight takes, 0.01 to 3600 [default: 3 for each view after the first]
    #[arg(long, value_name = "S", help_heading = "Flight", value_parser = within(0.01..=3600.0f64))]
    pub seconds: Option<f64>,
    /// The flight's frames a second, 1 to 240
    #[arg(long, value_name = "N", default_value_t = 30, help_heading = "Flight", value_parser = within(1..=240u16))]
    pub fps: u16,
    /// Print the statistics as one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub scene: SceneFlags,
}

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub(super) struct FlyArgs {
    /// How many frames to draw, 1 to 1000000, at no more than 60 a second
    #[arg(long, value_name = "N", default_value_t = 300, value_parser = within(1..=1_000_000usize))]
    pub frames: usize,
    /// The speed in voxels per second, 0 to 1000000. Each frame advances a sixtieth of this
    #[arg(long, value_name = "V", default_value_t = 60.0, value_parser = within(0.0..=1_000_000.0))]
    pub speed: f64,
    /// Print the statistics as one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub scene: SceneFlags,
}

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub(super) struct MeshArgs {
    /// MagicaVoxel .vox files, NumPy .npy arrays, schematics, folders of such files, .bitvox world files, or Minecraft worlds
    #[arg(value_name = "SCENE", required_unless_present = "seed")]
    pub scenes: Vec<PathBuf>,
    #[arg(long, value_name = "N", help = SEED_HELP, help_heading = "Scene", requires = "cut", conflicts_with = "scenes",
        value_parser = within(0..=u64::MAX))]
    pub seed: Option<u64>,
    #[command(flatten)]
    pub selection: SelectionFlags,
    /// Write the mesh to a .glb, .obj or .stl file, or the voxels to a .vox, .npy, .schem or .litematic
    /// file. Given a folder, write one file for each scene
    #[arg(short, long, value_name = "FILE|FOLDER", help_heading = "Export")]
    pub output: Option<PathBuf>,
    /// The file format, when the output is a folder [default: glb]
    #[arg(long, help_heading = "Export", requires = "output", value_parser = named::<ExportFormat>())]
    pub format: Option<ExportFormat>,
    /// Store colours in the vertices, in a palette texture, or baked into an atlas, which gives the
    /// fewest triangles
    #[arg(long, alias = "colors", default_value = "vertex", help_heading = "Export", value_parser = named::<Colours>())]
    pub colours: Colours,
    /// Leave no T-junction or open edge. An .stl file is always watertight
    #[arg(long, help_heading = "Export")]
    pub watertight: bool,
    /// Write a named node for each object of a model, with its pivot, or for each label or kind of block
    #[arg(long, help_heading = "Export", conflicts_with = "seed")]
    pub objects: bool,
    /// In an .stl file, keep only the largest connected piece
    #[arg(long, help_heading = "Export")]
    pub largest: bool,
    /// The size of a voxel in the file's units, 0.000001 to 1000000
    #[arg(long, value_name = "S", default_value_t = 1.0, help_heading = "Export", value_parser = within(1e-6..=1e6f32))]
    pub scale: f32,
    /// The point of the bounding box to put at the origin: the lowest corner, the middle of the underside, or the middle
    #[arg(long, default_value = "corner", help_heading = "Export", value_parser = values::origin())]
    pub origin: Origin,
    /// Print the statistics as one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub meshing: MesherFlags,
}

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub(super) struct CompareArgs {
    /// Print the results as one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub scene: SceneFlags,
}

#[derive(Args)]
pub(super) struct InfoArgs {
    #[arg(value_name = "SCENE", help = SCENE_HELP, required_unless_present = "seed")]
    pub scene: Option<PathBuf>,
    #[arg(long, value_name = "N", help = SEED_HELP, help_heading = "Scene", requires = "cut", conflicts_with = "scene",
        value_parser = within(0..=u64::MAX))]
    pub seed: Option<u64>,
    #[command(flatten)]
    pub selection: SelectionFlags,
    /// Write a CSV list of the items needed to build a Minecraft scene, or of any other scene's materials
    #[arg(short, long, value_name = "LIST.csv", value_parser = values::csv_path())]
    pub output: Option<PathBuf>,
    /// Print the results as one JSON object
    #[arg(long)]
    pub json: bool,
    /// The number of threads, 1 to 256 [default: one per core]
    #[arg(long, value_name = "N", value_parser = within(1..=256usize))]
    pub threads: Option<usize>,
}

#[derive(Args)]
pub(super) struct PublishArgs {
    #[arg(value_name = "SCENE", help = SCENE_HELP, required_unless_present = "seed")]
    pub scene: Option<PathBuf>,
    #[arg(long, value_name = "N", help = SEED_HELP, help_heading = "Scene", requires = "cut", conflicts_with = "scene",
        value_parser = within(0..=u64::MAX))]
    pub seed: Option<u64>,
    #[command(flatten)]
    pub selection: SelectionFlags,
    /// The site's folder: a new or empty folder, or one that holds an earlier version of the site
    #[arg(short, long, value_name = "FOLDER")]
    pub output: PathBuf,
    /// Publish a world's deep caves and sealed rooms too
    #[arg(long)]
    pub caves: bool,
    /// The site's title [default: the world's name, or the file's]
    #[arg(long, value_name = "TEXT", value_parser = values::title)]
    pub title: Option<String>,
    /// A JSON file of named points, lines and areas. It becomes the site's markers.json, which another
    /// program may rewrite
    #[arg(long, value_name = "FILE")]
    pub markers: Option<PathBuf>,
    /// The folder of the web viewer, which `scripts/web` builds [default: `web` beside the executable, or beside the executable's folder]
    #[arg(long, value_name = "FOLDER")]
    pub viewer: Option<PathBuf>,
    /// Print the statistics as one JSON object
    #[arg(long)]
    pub json: bool,
    /// The number of threads, 1 to 256 [default: one per core]
    #[arg(long, value_name = "N", value_parser = within(1..=256usize))]
    pub threads: Option<usize>,
}

impl Cli {
    /// The clap definition of every command. A command's help leaves out the shared flags that the
    /// command refuses.
    pub fn definition() -> clap::Command {
        let hide = |definition: clap::Command, name: &str, unused: UnusedFlags| {
            definition.mut_subcommand(name, |command| {
                command.mut_args(|flag| {
                    let is_unused = unused.ids.contains(&flag.get_id().as_str());
                    if is_unused { flag.hide(true) } else { flag }
                })
            })
        };
        let mut definition = hide(Self::command(), "compare", unused::IN_COMPARE);
        definition = hide(definition, "fly", unused::IN_FLY);
        for name in ["screenshot", "fly", "compare"] {
            definition = hide(definition, name, unused::WITHOUT_A_WINDOW);
        }
        definition
    }

    /// Parses the program's name and arguments, or exits with a message.
    pub fn parse_or_exit(arguments: &[OsString]) -> Self {
        Self::parse_and_check(arguments.iter().cloned()).unwrap_or_else(|error| {
            // clap's messages quote the arguments, which may hold escape codes. So the message to show
            // comes from parsing an escaped copy.
            let escaped = arguments.iter().map(|word| printable(word.display()).into());
            let error = Self::parse_and_check(escaped).err().unwrap_or(error);
            // If a command is misspelt or follows a flag, clap parses it as the SCENE argument, and
            // then reports the next word as the error.
            if error.kind() == ErrorKind::ArgumentConflict
                && error.get(ContextKind::InvalidSubcommand).is_some()
            {
                let message = "a command (screenshot, fly, mesh, info, publish, compare or completions) must come first, \
                               with its flags after it. Without one, give at most one SCENE. Quote a name that has spaces";
                Self::command().error(ErrorKind::InvalidSubcommand, message).exit();
            }
            error.exit()
        })
    }

    /// Parses the program's name and arguments, and checks that the flags go together.
    pub fn parse_and_check(arguments: impl Iterator<Item = OsString>) -> Result<Self, clap::Error> {
        let mut definition = Self::definition();
        let matches = definition.try_get_matches_from_mut(arguments)?;
        let cli = Self::from_arg_matches(&matches)?;
        let (name, matches) = matches.subcommand().unwrap_or(("", &matches));
        let Err(problem) = cli.check(matches) else { return Ok(cli) };
        Err(match definition.find_subcommand_mut(name) {
            Some(command) => command.error(ErrorKind::ValueValidation, problem),
            None => definition.error(ErrorKind::ValueValidation, problem),
        })
    }

    /// Fails with a message if the flags do not go together. `matches` are the subcommand's parsed
    /// arguments, if there is a subcommand.
    fn check(&self, matches: &ArgMatches) -> Result<(), String> {
        match &self.command {
            None => unused::check_effects(&self.scene),
            Some(Command::Screenshot(screenshot)) => screenshot.check(matches),
            Some(Command::Mesh(mesh)) => mesh.check(matches),
            Some(Command::Fly(FlyArgs { scene, .. })) => {
                unused::IN_FLY.check(matches)?;
                unused::check_effects(scene)?;
                unused::check_view(scene, matches)
            }
            Some(Command::Compare(CompareArgs { scene, .. })) => {
                unused::IN_COMPARE.check(matches)?;
                unused::check_view(scene, matches)
            }
            Some(_) => Ok(()),
        }
    }
}

impl ScreenshotArgs {
    /// Whether the output is a folder that will get one picture for each scene, or for each frame of a flight.
    pub fn is_to_folder(&self) -> bool {
        if self.path_file.is_some() {
            return values::is_folder(&self.output) || self.output.extension().is_none();
        }
        let Some(scene) = &self.scene.path else { return false };
        let has_no_extension = self.output.extension().is_none();
        values::is_folder(&self.output)
            || has_no_extension && (self.format.is_some() || models_in(scene).is_some())
    }

    /// The format of the files to write, from the output's extension or else from `--format`.
    pub fn format(&self) -> PictureFormat {
        let named = PictureFormat::from_path(&self.output).filter(|_| !self.is_to_folder());
        named.or(self.format).unwrap_or(PictureFormat::Png)
    }

    fn check(&self, matches: &ArgMatches) -> Result<(), String> {
        if let Some(conflict) = self.conflict() {
            return Err(conflict.to_owned());
        }
        if self.scene.map.is_some() {
            unused::IN_A_SAVED_MAP.check(matches)?;
        }
        if self.format() == PictureFormat::Hdr {
            unused::IN_A_HDR.check(matches)?;
        }
        let unused =
            if self.path_file.is_some() { unused::ON_A_PATH } else { unused::WITHOUT_A_PATH };
        unused.check(matches)?;
        unused::check_effects(&self.scene)?;
        unused::check_view(&self.scene, matches)
    }

    /// A message about the first flags that contradict each other, if any do.
    fn conflict(&self) -> Option<&'static str> {
        let scene = &self.scene;
        let is_map = scene.map.is_some();
        let is_jpeg = self.format() == PictureFormat::Jpg;
        let is_animation = self.animate || self.turntable.is_some() || self.path_file.is_some();
        let has_frames_in_one_file =
            is_animation && !(self.path_file.is_some() && self.is_to_folder());
        let format = self.format();
        let is_transparent = scene.background == Background::None;
        if self.format.is_some_and(|format| format != self.format()) {
            Some("--format does not match the output's name")
        } else if is_map && (is_animation || self.samples.is_some()) {
            Some(
                "a --map is one plain picture, so it cannot have --animate, --turntable or --samples",
            )
        } else if is_map && (scene.size.is_some() || scene.position.is_some()) {
            Some("a --map has its size and its place from the scene, or from a --box")
        } else if self.samples == Some(1) && scene.lists_effect(Effect::SoftLight) {
            Some("--effects soft-light would do nothing with --samples 1")
        } else if self.samples > Some(MAX_BLENDED_FRAMES) && !scene.tracing.trace {
            Some("--samples must be 1 to 1024, unless there is --trace")
        } else if is_jpeg && has_frames_in_one_file {
            Some("a .jpg file holds one picture. An animation needs .png, .gif or .mp4")
        } else if is_jpeg && is_transparent {
            Some("a .jpg file has no transparency, so it cannot have --background none")
        } else if format == PictureFormat::Hdr && !scene.tracing.trace {
            Some("a .hdr file needs --trace")
        } else if format == PictureFormat::Hdr && has_frames_in_one_file {
            Some("a .hdr file holds one picture. An animation needs .png, .gif or .mp4")
        } else if format == PictureFormat::Mp4 && !has_frames_in_one_file {
            Some("an .mp4 file holds one animation, from --path, --turntable or --animate")
        } else if matches!(format, PictureFormat::Hdr | PictureFormat::Mp4) && is_transparent {
            Some(".hdr and .mp4 files have no transparency, so they cannot have --background none")
        } else {
            None
        }
    }
}

impl MeshArgs {
    fn check(&self, matches: &ArgMatches) -> Result<(), String> {
        if let Some(conflict) = self.conflict() {
            return Err(conflict.to_owned());
        }
        match self.format() {
            None => unused::WITHOUT_AN_OUTPUT.check(matches),
            Some(ExportFormat::Stl) => unused::IN_AN_STL.check(matches),
            Some(format) if format.has_voxels() => unused::IN_A_VOXEL_FILE.check(matches),
            Some(_) => Ok(()),
        }
    }

    /// Whether the output is a folder that will get one file for each scene.
    pub fn is_to_folder(&self) -> bool {
        let Some(path) = &self.output else { return false };
        if path.to_string_lossy().ends_with(std::path::is_separator) {
            return true;
        }
        ExportFormat::from_path(path).is_none()
            && (self.format.is_some() || path.is_dir() || path.extension().is_none())
    }

    /// The format of the files to write, from the output's extension or else from `--format`.
    pub fn format(&self) -> Option<ExportFormat> {
        let named = ExportFormat::from_path(self.output.as_ref()?).filter(|_| !self.is_to_folder());
        named.or(self.format).or(Some(ExportFormat::Glb))
    }

    /// A message about the first flags that contradict each other, if any do.
    fn conflict(&self) -> Option<&'static str> {
        let output_file = self.output.as_ref().filter(|_| !self.is_to_folder());
        let is_stl = self.format() == Some(ExportFormat::Stl);
        let has_model = self.scenes.iter().any(|scene| has_extension(scene, &["vox"]));
        if output_file.is_some_and(|file| ExportFormat::from_path(file).is_none()) {
            Some(
                "the output must end in .glb, .obj, .stl, .vox, .npy, .schem or .litematic, or be a folder",
            )
        } else if output_file.is_some() && self.scenes.len() > 1 {
            Some("several scenes need a folder as their output. Quote a name that has spaces")
        } else if self.format.is_some() && self.format != self.format() {
            Some("--format does not match the output's name")
        } else if self.objects && is_stl {
            Some("an .stl file is one solid, so it cannot have --objects")
        } else if self.largest && !is_stl {
            Some("--largest is for an .stl file")
        } else if self.objects && self.selection.cut.is_some() && has_model {
            Some("a model's --objects cannot be used with --box")
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use bitvox_core::Aabb;
    use glam::IVec3;
    use strum::VariantArray;

    use super::*;
    use crate::commands::{info, mesh, screenshot};
    use crate::jobs::{ExportKind, ExportOptions, JobSpec};
    use crate::render::{Gpu, View};
    use crate::scene::{Scene, SceneLocation, SceneRequest};
    use crate::stream::{WorkerSettings, decode_message, encode_message};
    use crate::viewer::Viewer;

    /// The job that the program runs for a command line.
    fn parse_job(line: &str) -> JobSpec {
        let arguments = shlex::split(line).unwrap().into_iter().map(OsString::from);
        let cli = Cli::parse_and_check(arguments).unwrap_or_else(|error| panic!("{line}: {error}"));
        match cli.command {
            Some(Command::Screenshot(args)) => JobSpec::Picture(screenshot::job(&args).unwrap()),
            Some(Command::Info(args)) => JobSpec::Materials(info::job(&args)),
            Some(Command::Mesh(args)) => {
                JobSpec::Export(mesh::job(&args, args.scenes.first().cloned(), args.output.clone()))
            }
            _ => panic!("{line} is not a job"),
        }
    }

    fn assert_survives_printing_and_serialising(job: &JobSpec) {
        let json = |job: &JobSpec| serde_json::to_value(job).unwrap();
        let line = job.command_line();
        assert_eq!(json(&parse_job(&line)), json(job), "{line}");
        assert_eq!(json(&decode_message(&encode_message(job))), json(job), "{line}");
    }

    #[test]
    fn a_job_from_flags_prints_a_command_for_the_same_job() {
        for line in [
            "bitvox screenshot 'a b.gif' a.vox --animate --turntable 9 --samples 4 --opaque --ortho \
             --position -1.5,2 --look 10,-20 --fov 50 --quality high --effects shadows,glow --sun -9 \
             --time 7.5 --background 102030 --view-distance 99 --detail 20 --memory-budget 5 \
             --size 30x20 --render-scale 0.5 --mesher naive-greedy --no-ao --draw vertices \
             --wireframe --headlamp --no-occlusion",
            "bitvox screenshot a.jpg w --map 0.1 --dimension 'a:b c' --pack none --pack 'my pack.zip'",
            "bitvox mesh a.vox -o a.obj --frame 2 --colours baked --watertight --objects --scale 0.1 \
             --origin center --mesher plane-greedy --no-ao --opaque",
            "bitvox mesh --seed 7 --box -5,-5,-5,5,5,5 -o a.stl --largest",
            "bitvox screenshot a.png a.vox --trace --samples 2000 --no-denoise --bounces 4 --sky 80ff00 \
             --aperture 0.5 --focus 30 --exposure -1.5",
            "bitvox mesh a.npy -o b.npy --spacing 0.1,2,3",
            "bitvox info w --pack game",
        ] {
            assert_survives_printing_and_serialising(&parse_job(line));
        }
    }

    #[test]
    fn a_button_prints_a_command_for_the_same_job() {
        let selected = Aabb::from_corners(IVec3::new(-3, 0, 2), IVec3::new(9, 20, 8));
        for place in [SceneLocation::Terrain, SceneLocation::File("examples/cottage.schem".into())]
        {
            let mut request = SceneRequest { location: place, ..SceneRequest::default() };
            if request.path().is_some() {
                request.packs.game = Some(false);
            }
            let workers = WorkerSettings { threads: 1, instructions: Default::default() };
            let setup = crate::jobs::ViewSpec::default().setup(workers);
            let scene = Scene::open(&request).unwrap();
            let mut viewer = Viewer::new(Gpu::noop(), scene, setup).unwrap();
            viewer.choices.wireframe = true;
            viewer.choices.preferences.effects.set(Effect::Shadows, false);
            for view in [View::default(), View::Coverage] {
                viewer.choices.view = view;
                for has_selection in [false, true] {
                    viewer.selection.clear();
                    if has_selection || request.path().is_none() {
                        viewer.selection.select(selected);
                    }
                    for &kind in ExportKind::VARIANTS {
                        let job =
                            JobSpec::for_button(kind, &ExportOptions::default(), &request, &viewer);
                        assert_survives_printing_and_serialising(&job);
                    }
                }
            }
        }
    }
}
