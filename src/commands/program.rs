//! The entry point of the `bitvox` command.

use std::ffi::OsString;

use super::batch::AlreadyReported;
use super::cli::{Cli, Command};
use super::{compare, fly, info, mesh, publish, screenshot, terminal};
use crate::scene::{OpenPurpose, SceneRequest};
use crate::signals;
use crate::window::{self, WindowOptions};

/// Runs a command line, which starts with the program's name, and returns the exit status: 0, or 1 for a
/// failure. A wrong argument ends the process with 2.
pub fn main(arguments: &[OsString]) -> u8 {
    terminal::start_logging();
    let Err(error) = run(Cli::parse_or_exit(arguments)) else { return 0 };
    if !error.is::<AlreadyReported>() {
        terminal::print_error(&error);
    }
    1
}

/// Shows a scene in the window, until that is closed.
pub(super) fn open_window(cli: Cli, request: SceneRequest) -> anyhow::Result<()> {
    let flags = cli.scene;
    let options = WindowOptions {
        setup: flags.interactive_setup(),
        has_logical_size: flags.size.is_none(),
        is_hud_hidden: flags.no_hud,
        markers: cli.markers,
    };
    window::run(request, options)
}

fn run(cli: Cli) -> anyhow::Result<()> {
    let Some(command) = cli.command else {
        let request = cli.scene.request(OpenPurpose::Edit);
        return open_window(cli, request);
    };
    signals::clean_up_on_signal()?;
    match command {
        Command::Screenshot(args) => screenshot::run(&args),
        Command::Fly(args) => fly::run(&args),
        Command::Mesh(args) => mesh::run(&args),
        Command::Compare(args) => compare::run(&args),
        Command::Info(args) => info::run(&args),
        Command::Publish(args) => publish::run(&args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::definition(), "bitvox", &mut script);
            terminal::print_trusted(&script)
        }
    }
}
