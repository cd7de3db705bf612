//! Reads the file of a `--path`: a view on each line, as a command or a link that Ctrl+C has copied.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use bitvox_core::files::{Disk, FileSystem};
use clap::Parser;
use encoding_rs::UTF_8;

use super::cli::{Cli, Command};
use crate::flags::Address;
use crate::jobs::Waypoint;
use crate::scene::{OpenPurpose, SceneRequest};
use crate::viewer::Position;

/// The longest file, in bytes. It holds thousands of views.
const MAX_BYTES: u64 = 1 << 20;

/// Returns the scene of the first view, and at least two views.
pub(super) fn read(path: &Path) -> Result<(SceneRequest, Vec<Waypoint>)> {
    let read = || {
        let bytes = Disk.read(path, MAX_BYTES + 1)?;
        ensure!(bytes.len() as u64 <= MAX_BYTES, "it is over 1 MiB");
        parse(&UTF_8.decode(&bytes).0)
    };
    read().with_context(|| format!("cannot read the views in {}", path.display()))
}

fn parse(text: &str) -> Result<(SceneRequest, Vec<Waypoint>)> {
    let mut first_scene = None;
    let mut views = Vec::new();
    for (number, line) in (1..).zip(text.replace("\r\n", "\n").split(['\n', '\r']).map(str::trim)) {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let (scene, view) = parse_line(line).with_context(|| format!("line {number}"))?;
        first_scene.get_or_insert_with(|| scene_of_command(line).unwrap_or(scene));
        views.push(view);
    }
    match first_scene {
        Some(scene) if views.len() > 1 => Ok((scene, views)),
        _ => bail!("a flight needs at least two views, and it has {}", views.len()),
    }
}

/// The scene that a command would open, with its packs. It is `None` for a link.
fn scene_of_command(line: &str) -> Option<SceneRequest> {
    let words = shlex::split(line).filter(|words| words.len() > 1)?;
    let cli = Cli::try_parse_from(words).ok()?;
    let flags = match cli.command {
        None => cli.scene,
        Some(Command::Screenshot(screenshot)) => screenshot.scene,
        Some(_) => return None,
    };
    Some(flags.request(OpenPurpose::View))
}

fn parse_line(line: &str) -> Result<(SceneRequest, Waypoint)> {
    const NO_VIEW: &str =
        "a view needs a valid --position X,Y,Z and --look YAW,PITCH, as Ctrl+C copies them";
    let Address { request, setup, ignored, .. } = Address::from_text(line).context(NO_VIEW)?;
    let used = ["position", "look", "fov", "time", "sun", "exposure"];
    if let Some((name, cause)) = ignored.iter().find(|(name, _)| used.contains(&name.as_str())) {
        bail!("its --{name} is wrong: {cause}");
    }
    let (Some(Position::Exactly(position)), Some(look)) = (setup.start.position, setup.start.look)
    else {
        bail!(NO_VIEW);
    };
    let choices = setup.choices;
    let unless_zero = |value: f32| Some(value).filter(|&value| value != 0.0);
    let view = Waypoint {
        position,
        look,
        fov: choices.fov,
        hour: choices.hour,
        sun: unless_zero(choices.sun),
        exposure: unless_zero(choices.exposure),
    };
    Ok((request, view))
}
