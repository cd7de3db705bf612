//! Prints jobs and views as command lines for the user to copy. The program never parses these.

use std::fmt::Display;
use std::path::Path;

use bitvox_formats::export::{Colours, Origin};
use bitvox_mesh::Algorithm;

use super::buttons::shown_scene;
use super::view::background_name;
use super::{ExportJob, JobSpec, Named, ViewSpec};
use crate::render::{Background, Effect, TraceOptions};
use crate::scene::SceneRequest;
use crate::stream::MeshSettings;
use crate::viewer::{Position, RenderScale, Viewer};

/// A list of long flags, each a name without its dashes and a value. A switch has an empty value.
#[derive(Default)]
pub(crate) struct Flags(pub Vec<(String, String)>);

impl Flags {
    /// Adds a flag with a value.
    pub fn add(&mut self, name: &str, value: impl Display) {
        self.0.push((name.to_owned(), value.to_string()));
    }

    fn add_optional(&mut self, name: &str, value: Option<impl Display>) {
        if let Some(value) = value {
            self.add(name, value);
        }
    }

    /// Adds a flag that takes no value, if it is on.
    pub fn add_switch(&mut self, name: &str, is_on: bool) {
        if is_on {
            self.add(name, "");
        }
    }

    /// Adds the flags that choose a seed, a dimension, a frame, a spacing and a box.
    pub fn add_scene(&mut self, scene: &SceneRequest) {
        self.add_optional("seed", scene.seed);
        self.add_optional("dimension", scene.dimension.as_ref());
        self.add_optional("frame", scene.frame);
        self.add_optional("spacing", scene.spacing.map(comma_separated));
        if let Some(crop) = scene.crop {
            let corners = [crop.low.to_array(), (crop.high - 1).to_array()];
            self.add("box", comma_separated(corners.as_flattened()));
        }
    }

    /// Adds a flag for each setting of a view that is not the default.
    pub fn add_view(&mut self, view: &ViewSpec) {
        let default = ViewSpec::default();
        match view.position {
            Some(Position::Exactly(at)) => self.add("position", comma_separated(at.to_array())),
            Some(Position::Above(at)) => self.add("position", comma_separated(at.to_array())),
            None => {}
        }
        self.add_optional("fov", view.fov);
        self.add_optional("map", view.map);
        self.add_optional("look", view.look.map(|(yaw, pitch)| format!("{yaw},{pitch}")));
        self.add_optional("quality", view.quality.map(<&str>::from));
        match view.effects.as_deref() {
            Some([]) => self.add("effects", "none"),
            Some(effects) => {
                self.add("effects", comma_separated(effects.iter().copied().map(Effect::name)));
            }
            None => {}
        }
        self.add_optional("view-distance", view.view_distance);
        self.add_optional("detail", view.detail);
        self.add_optional("time", view.hour);
        if view.sun != default.sun {
            self.add("sun", view.sun);
        }
        if view.exposure != default.exposure {
            self.add("exposure", view.exposure);
        }
        if let Some(trace) = view.trace {
            self.add_trace(trace);
        }
        if view.background != default.background {
            self.add("background", background_name(view.background));
        }
        if view.view != default.view {
            self.add("view", view.view.name());
        }
        self.add_mesher(view.meshing.algorithm);
        self.add_switch("ortho", view.ortho);
        self.add_switch("wireframe", view.wireframe);
        self.add_switch("headlamp", view.headlamp);
        self.add_switch("no-ao", !view.meshing.ao);
        self.add_optional("size", view.size.map(|size| format!("{}x{}", size.x, size.y)));
        match view.render_scale {
            Some(RenderScale::Auto) => self.add("render-scale", "auto"),
            Some(RenderScale::Fixed(fraction)) => self.add("render-scale", fraction),
            None => {}
        }
        self.add_optional("memory-budget", view.memory_budget);
        if view.meshing.draw_mode != default.meshing.draw_mode {
            self.add("draw", view.meshing.draw_mode.name());
        }
        self.add_switch("no-occlusion", view.no_occlusion_culling);
    }

    fn add_trace(&mut self, trace: TraceOptions) {
        let default = TraceOptions::default();
        self.add_switch("trace", true);
        self.add_switch("no-denoise", !trace.denoise);
        self.add_optional("bounces", Some(trace.bounces).filter(|&it| it != default.bounces));
        self.add_optional(
            "sky",
            trace.sky.map(|colour| background_name(Background::Colour(colour))),
        );
        self.add_optional("aperture", Some(trace.aperture).filter(|&it| it != default.aperture));
        self.add_optional("focus", trace.focus);
    }

    fn add_mesher(&mut self, mesher: Algorithm) {
        if mesher != MeshSettings::default().algorithm {
            self.add("mesher", mesher.name());
        }
    }

    fn add_export(&mut self, job: &ExportJob) {
        if job.colours != Colours::default() {
            self.add("colours", job.colours.flag_value());
        }
        self.add_switch("watertight", job.watertight);
        self.add_switch("objects", job.objects);
        self.add_switch("largest", job.largest_only);
        if job.scale != 1.0 {
            self.add("scale", job.scale);
        }
        if job.origin != Origin::default() {
            self.add("origin", job.origin.flag_value());
        }
        self.add_mesher(job.mesher);
        self.add_switch("no-ao", !job.ao);
    }
}

impl JobSpec {
    /// The `bitvox` command that does the same as this job, quoted for a shell.
    pub fn command_line(&self) -> String {
        let mut flags = Flags::default();
        match self {
            Self::Picture(job) => {
                flags.add_view(&job.view);
                flags.add_optional("samples", job.samples);
                flags.add_switch("animate", job.animate);
                flags.add_optional("turntable", job.turntable);
                if let Some(flight) = &job.flight {
                    flags.add("path", quote_path(&flight.file));
                    flags.add("seconds", flight.seconds);
                    flags.add("fps", flight.fps);
                }
                let command = format!("bitvox screenshot {}", quote_path(&job.output));
                command + &arguments(&job.scene, flags)
            }
            Self::Export(job) => {
                flags.add_export(job);
                let output = output_flag(job.output.as_deref());
                format!("bitvox mesh{}{output}", arguments(&job.scene, flags))
            }
            Self::Materials(job) => {
                let output = output_flag(job.output.as_deref());
                format!("bitvox info{}{output}", arguments(&job.scene, flags))
            }
        }
    }
}

/// The command that opens a window on a viewer's current view. `request` is the request that opened
/// the viewer's scene.
pub(crate) fn view_command(request: &SceneRequest, viewer: &Viewer) -> String {
    let mut flags = Flags::default();
    flags.add_view(&ViewSpec::from_viewer(viewer));
    format!("bitvox{}", arguments(&shown_scene(request, viewer, viewer.choices.cut), flags))
}

/// The arguments that name a scene, and then the `other_flags`. Each has a space before it.
fn arguments(scene: &SceneRequest, other_flags: Flags) -> String {
    let mut text = String::new();
    if let Some(path) = scene.path() {
        text += &format!(" {}", quote_path(path));
    }
    if let Some(uses_game) = scene.packs.game {
        text += if uses_game { " --pack game" } else { " --pack none" };
    }
    for pack in &scene.packs.paths {
        text += &format!(" --pack {}", quote_path(pack));
    }
    let mut flags = Flags::default();
    flags.add_scene(scene);
    flags.0.extend(other_flags.0);
    flags.add_switch("opaque", scene.opaque);
    for (name, value) in flags.0 {
        text += &format!(" --{name}");
        // A dimension's name is the only value that can hold a shell's special characters.
        if name == "dimension" {
            text += &format!(" {}", quote(&value));
        } else if !value.is_empty() {
            text += &format!(" {value}");
        }
    }
    text
}

fn output_flag(output: Option<&Path>) -> String {
    output.map(|path| format!(" -o {}", quote_path(path))).unwrap_or_default()
}

fn quote(word: &str) -> String {
    shlex::try_quote(word).unwrap_or_default().into_owned()
}

/// A path that starts with a dash gets `./` before it, so that it is not taken for a flag.
fn quote_path(path: &Path) -> String {
    let path = path.to_string_lossy();
    quote(&format!("{}{path}", if path.starts_with('-') { "./" } else { "" }))
}

fn comma_separated(values: impl IntoIterator<Item = impl Display>) -> String {
    values.into_iter().map(|value| value.to_string()).collect::<Vec<_>>().join(",")
}
