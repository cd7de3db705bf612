//! Reads the file of a `--path`: a view on each line, as a command or a link that Ctrl+C has copied.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use bitvox_core::files::{Disk, FileSystem};
use clap::Parser;
use clap::error::ContextKind;
use encoding_rs::UTF_8;

use super::cli::{Cli, Command};
use crate::flags::Address;
use crate::jobs::Waypoint;
use crate::scene::{OpenPurpose, SceneRequest};
use crate::viewer::{Position, Setup};

/// The longest file, in bytes. It holds thousands of views.
const MAX_BYTES: u64 = 1 << 20;
const NO_VIEW: &str = "a view needs --position X,Y,Z and --look YAW,PITCH, as Ctrl+C copies them";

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
        first_scene.get_or_insert(scene);
        views.push(view);
    }
    match first_scene {
        Some(scene) if views.len() > 1 => Ok((scene, views)),
        _ => bail!("a flight needs at least two views, and it has {}", views.len()),
    }
}

/// Reads a command as the program itself would. The word `bitvox` may be left out.
fn parse_command(line: &str) -> Result<(SceneRequest, Setup)> {
    let mut words = shlex::split(line).context("a quotation mark is not closed")?;
    if !words[0].trim_end_matches(".exe").ends_with("bitvox") || words[0].ends_with(".bitvox") {
        words.insert(0, "bitvox".to_owned());
    }
    let cli = Cli::try_parse_from(words).map_err(|error| {
        if let Some(word) = error.get(ContextKind::InvalidSubcommand) {
            return anyhow!("'{word}' is out of place. A value with a space in it needs quotes");
        }
        let message = error.to_string();
        anyhow!("{}", message.lines().next().unwrap_or_default().trim_start_matches("error: "))
    })?;
    let flags = match cli.command {
        None => cli.scene,
        Some(Command::Screenshot(screenshot)) => screenshot.scene,
        Some(_) => bail!(NO_VIEW),
    };
    Ok((flags.request(OpenPurpose::View), flags.interactive_setup()))
}

fn parse_link(line: &str) -> Result<(SceneRequest, Setup)> {
    let Address { request, setup, problems, .. } = Address::from_text(line).context(NO_VIEW)?;
    ensure!(problems.is_empty(), "{}", problems[0].replace("is ignored", "is wrong"));
    Ok((request, setup))
}

fn parse_line(line: &str) -> Result<(SceneRequest, Waypoint)> {
    let is_command = line.contains(char::is_whitespace);
    let (request, setup) = if is_command { parse_command(line)? } else { parse_link(line)? };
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
