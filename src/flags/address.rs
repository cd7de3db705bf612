//! A view as text: the address of the web page, whose query parameters are the window's flags, or a
//! `bitvox` command. The page's own address and everything that is pasted go through this parser.

use clap::{Args, FromArgMatches};
use glam::IVec3;

use super::scene_flags::SceneFlags;
use super::values;
use crate::jobs::{Flags, ViewSpec, shown_scene};
use crate::scene::{Example, OpenPurpose, SceneLocation, SceneRequest};
use crate::viewer::{Position, RenderScale, Setup, Stance, Viewer};

/// The flags that mean nothing in a web page.
const DESKTOP_ONLY_FLAGS: [&str; 7] =
    ["world", "pack", "size", "simd", "vsync", "no-vsync", "help"];

/// The graphics APIs that the `backend` parameter can choose.
const BACKENDS: [&str; 2] = ["webgl2", "webgpu"];

/// Prefixes of the tracking parameters that other sites add to shared links. They are ignored.
const TRACKING_PREFIXES: [&str; 4] = ["utm_", "fbclid", "gclid", "igsh"];

/// The longest message about a bad parameter, in bytes. Such a message quotes the address.
const MAX_PROBLEM_LENGTH: usize = 300;

/// What a link or a command asks for.
pub struct Address {
    /// The scene. It is the terrain unless an example or, in a command, a file is named.
    pub request: SceneRequest,
    /// The camera and the settings. The setup's thread count is 0, because the page starts Web
    /// Workers instead.
    pub setup: Setup,
    /// Whether the camera walks or orbits, if the address says.
    pub stance: Option<Stance>,
    /// The voxel that has the pin.
    pub pin: Option<IVec3>,
    /// The number of workers, if the address gives one.
    pub threads: Option<usize>,
    /// Whether the interface is hidden.
    pub is_hud_hidden: bool,
    /// A message for each parameter that was ignored because it is wrong.
    pub problems: Vec<String>,
}

/// The parameters that have been read so far.
#[derive(Default)]
struct Parameters {
    /// The valid flags, as command-line arguments.
    arguments: Vec<String>,
    example: Option<Example>,
    stance: Option<Stance>,
    pin: Option<IVec3>,
    problems: Vec<String>,
}

impl Parameters {
    fn add(&mut self, name: &str, value: &str) {
        if let Err(cause) = self.try_add(name, value) {
            let mut problem = format!("The address's \"{name}\" is ignored: {cause}");
            problem.truncate(problem.floor_char_boundary(MAX_PROBLEM_LENGTH));
            self.problems.push(problem);
        }
    }

    fn try_add(&mut self, name: &str, value: &str) -> Result<(), String> {
        match name {
            _ if TRACKING_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) => {}
            _ if name.is_empty() || name.contains('=') => {
                return Err("it has no proper name".into());
            }
            _ if DESKTOP_ONLY_FLAGS.contains(&name) => {
                return Err("it is only for the bitvox program".into());
            }
            // The page's scripts have used this parameter already, to open the device.
            "backend" if BACKENDS.contains(&value) => {}
            "backend" => return Err(format!("it must be {}", BACKENDS.join(" or "))),
            "example" if value.is_empty() => self.example = Some(Example::Lighthouse),
            "example" => {
                self.example = Some(value.parse().or(Err("it must be lighthouse or cottage"))?)
            }
            "walk" => self.stance = Some(Stance::Walk),
            "orbit" => self.stance = Some(Stance::Orbit(values::within(0.5..=1e8)(value)?)),
            "pin" => match values::position(value)? {
                Position::Exactly(at) => self.pin = Some(at.floor().as_ivec3()),
                Position::Above(_) => return Err("expected X,Y,Z".into()),
            },
            _ => {
                let argument = if value.is_empty() {
                    format!("--{name}")
                } else {
                    format!("--{name}={value}")
                };
                parse_flags(std::slice::from_ref(&argument)).map_err(|it| first_paragraph(&it))?;
                self.arguments.push(argument);
            }
        }
        Ok(())
    }

    fn into_address(self) -> Address {
        let Self { arguments, example, stance, pin, problems } = self;
        let flags = parse_flags(&arguments).expect("none of these flags excludes another");
        let mut setup = flags.interactive_setup();
        setup.workers.threads = 0;
        let mut request = flags.request(OpenPurpose::View);
        request.location = example.map(SceneLocation::Example).unwrap_or_default();
        let threads = flags.meshing.threads;
        Address { request, setup, stance, pin, threads, is_hud_hidden: flags.no_hud, problems }
    }
}

impl Address {
    /// Reads the query of an address, without its `?`. A bad parameter does not keep the others from
    /// applying.
    pub fn from_query(query: &str) -> Self {
        let mut parameters = Parameters::default();
        for (name, value) in form_urlencoded::parse(query.as_bytes()) {
            parameters.add(&name, &value);
        }
        parameters.into_address()
    }

    /// Reads a link to the web page, or a `bitvox` command. Returns `None` if the text is neither.
    pub fn from_text(text: &str) -> Option<Self> {
        let text = text.trim();
        if text.contains(char::is_whitespace) {
            return Self::from_command(text);
        }
        let without_fragment = text.split('#').next()?;
        let query = without_fragment.split_once('?').map_or("", |(_, query)| query);
        let address = Self::from_query(query);
        let count = form_urlencoded::parse(query.as_bytes()).count();
        (address.problems.len() < count).then_some(address)
    }

    /// Reads the view in a command, and ignores the flags that are not about the view.
    fn from_command(text: &str) -> Option<Self> {
        let words = shlex::split(text)?;
        let is_command = words[0].trim_end_matches(".exe").ends_with("bitvox");
        if !is_command && !words.iter().any(|word| word.starts_with("--position")) {
            return None;
        }
        let definition = definition();
        let takes_value = |name: &str| {
            let mut flags = definition.get_arguments();
            flags.any(|flag| flag.get_long() == Some(name) && flag.get_action().takes_values())
        };
        let mut parameters = Parameters::default();
        let mut rest = words.iter();
        while let Some(word) = rest.next() {
            let Some(flag) = word.strip_prefix("--") else { continue };
            match flag.split_once('=') {
                Some((name, value)) => parameters.add(name, value),
                None if takes_value(flag) => parameters.add(flag, rest.next()?),
                None => parameters.add(flag, ""),
            }
        }
        let mut address = Self { problems: Vec::new(), ..parameters.into_address() };
        // A copied view has its scene's absolute path first.
        if let Some(path) = words.get(1).filter(|it| is_command && it.contains(['/', '\\'])) {
            address.request.location = SceneLocation::File(path.into());
        }
        Some(address)
    }

    /// The query of an address that reproduces a viewer's current picture, without the `?`. `request`
    /// is the request that opened the viewer's scene.
    ///
    /// A link cannot include a user's file, so such a scene's link has only the settings. Its place
    /// would otherwise be applied to the terrain.
    pub fn query_for(request: &SceneRequest, viewer: &Viewer, is_hud_hidden: bool) -> String {
        let choices = &viewer.choices;
        let mut flags = Flags::default();
        let mut scene = shown_scene(request, viewer, choices.cut);
        scene.seed = viewer.session.scene().seed();
        let mut view = ViewSpec {
            render_scale: Some(choices.scale).filter(|&scale| scale != RenderScale::Auto),
            memory_budget: choices.preferences.budget,
            meshing: choices.meshing,
            no_occlusion_culling: !choices.culling,
            ..ViewSpec::from_viewer(viewer)
        };
        // The default field of view is left out, or it would count as the user's choice and also
        // apply to a model that is opened later.
        if view.fov == Some(70.0) && choices.fov.is_none() {
            view.fov = None;
        }
        match request.location {
            SceneLocation::Example(Example::Lighthouse) => flags.add_switch("example", true),
            SceneLocation::Example(other) => flags.add("example", other.to_string().to_lowercase()),
            _ => {}
        }
        let is_users_file =
            matches!(request.location, SceneLocation::File(_)) && !viewer.session.scene().is_site;
        if is_users_file {
            flags.add_view(&ViewSpec { position: None, look: None, fov: None, map: None, ..view });
        } else {
            flags.add_scene(&scene);
            flags.add_view(&view);
            match viewer.stance() {
                Stance::Fly => {}
                Stance::Walk => flags.add_switch("walk", true),
                Stance::Orbit(distance) => flags.add("orbit", format!("{distance:.2}")),
            }
            if let Some(IVec3 { x, y, z }) = viewer.pin.as_ref().map(|pin| pin.voxel) {
                flags.add("pin", format!("{x},{y},{z}"));
            }
        }
        flags.add_switch("opaque", scene.opaque);
        flags.add_switch("no-hud", is_hud_hidden);
        let encode = |(name, value): (String, String)| {
            if value.is_empty() {
                return name;
            }
            // Commas are legal in a query, and keep coordinates readable.
            let value = String::from_iter(form_urlencoded::byte_serialize(value.as_bytes()));
            format!("{name}={}", value.replace("%2C", ","))
        };
        Vec::from_iter(flags.0.into_iter().map(encode)).join("&")
    }
}

fn definition() -> clap::Command {
    SceneFlags::augment_args(clap::Command::new("bitvox").no_binary_name(true))
}

fn parse_flags(arguments: &[String]) -> Result<SceneFlags, clap::Error> {
    let matches = definition().args_override_self(true).try_get_matches_from(arguments)?;
    SceneFlags::from_arg_matches(&matches)
}

/// A clap error on one line, without the usage text that follows it.
fn first_paragraph(error: &clap::Error) -> String {
    let text = error.to_string();
    let lines: Vec<_> = text.lines().map(str::trim).take_while(|line| !line.is_empty()).collect();
    lines.join(" ").trim_start_matches("error: ").to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_parameter_is_named_and_the_rest_apply() {
        let query = "seed=7&fov=wide&utm_source=a&no-hud&colour=<b>&world=a&time=3&time=4&=x\
            &position=-9,80,4&wireframe=1&backend=webgl2&backend=metal&orbit=-1&walk";
        let Address { request, setup, is_hud_hidden, stance, problems, .. } =
            Address::from_query(query);
        assert_eq!((request.seed, is_hud_hidden, setup.choices.hour), (Some(7), true, Some(4.0)));
        assert_eq!((request.location, stance), (SceneLocation::Terrain, Some(Stance::Walk)));
        assert!(setup.start.position.is_some());
        let named = Vec::from_iter(problems.iter().map(|it| it.split('"').nth(1).unwrap()));
        assert_eq!(named, ["fov", "colour", "world", "", "wireframe", "backend", "orbit"]);
        assert!(problems[0].ends_with("'wide' is not a number from 10 to 150"), "{}", problems[0]);
    }

    #[test]
    fn a_link_and_a_command_give_the_same_view() {
        let link = "https://a.example/map/?dimension=mod%3Aa%2Fb&position=4,5,-6&look=10%2C-20&map=2&time=7#top";
        let command = "bitvox '/my worlds/w' --pack none --dimension mod:a/b --position 4,5,-6 --map 2 \
            --look=10,-20 --time 7";
        let [link, command] = [link, command].map(|text| Address::from_text(text).unwrap());
        assert_eq!(link.request.dimension.as_deref(), Some("mod:a/b"));
        assert_eq!(
            (link.setup.start.look, link.setup.choices.map),
            (Some((10.0, -20.0)), Some(2.0))
        );
        assert_eq!(link.request.dimension, command.request.dimension);
        assert_eq!(
            (link.setup.start, link.setup.choices),
            (command.setup.start, command.setup.choices)
        );
        assert_eq!(command.request.location, SceneLocation::File("/my worlds/w".into()));
        for text in ["", "1 2 3", "what?", "https://a.example/?q=cats", "bitvox --position"] {
            assert!(Address::from_text(text).is_none(), "{text}");
        }
    }
}
