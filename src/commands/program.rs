//! The entry point of the `bitvox` command.

use std::process::ExitCode;

use super::batch::AlreadyReported;
use super::cli::{Cli, Command};
use super::{compare, fly, info, mesh, publish, screenshot, terminal};
use crate::scene::OpenPurpose;
use crate::signals;
use crate::window::{self, WindowOptions};

/// Runs the command line. A wrong argument exits with 2, and any other failure with 1.
pub fn main() -> ExitCode {
    terminal::start_logging();
    let Err(error) = run(Cli::parse_or_exit()) else { return ExitCode::SUCCESS };
    if !error.is::<AlreadyReported>() {
        terminal::print_error(&error);
    }
    ExitCode::FAILURE
}

fn run(cli: Cli) -> anyhow::Result<()> {
    let Some(command) = cli.command else {
        let flags = cli.scene;
        let options = WindowOptions {
            setup: flags.interactive_setup(),
            has_logical_size: flags.size.is_none(),
            is_hud_hidden: flags.no_hud,
            markers: cli.markers,
        };
        return window::run(flags.request(OpenPurpose::Edit), options);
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
