//! The `bitvox` command: its arguments, its window and its headless runs. This folder uses all the
//! others, and is the only one that uses winit, egui and clap.

mod cli;
mod export;
mod flight;
mod headless;
mod hud;
mod quality;
mod report;
mod scene;
mod session;
mod start;
mod values;
mod window;

use std::io::Write;
use std::process::ExitCode;

use clap::CommandFactory;

use self::cli::{Cli, Command};

/// Runs the command line. A wrong argument exits with 2, and any other failure with 1.
pub fn main() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::new().default_filter_or("bitvox=warn"))
        .format(|out, record| writeln!(out, "{}", record.args()))
        .init();
    let cli = Cli::read();
    let outcome = match cli.command {
        None => window::run(cli.scene),
        Some(Command::Screenshot(arguments)) => headless::screenshot(&arguments),
        Some(Command::Fly(arguments)) => headless::fly(&arguments),
        Some(Command::Mesh(arguments)) => export::run(&arguments),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "bitvox", &mut script);
            report::print(&String::from_utf8_lossy(&script))
        }
    };
    outcome.map_or_else(
        |error| {
            // If even this cannot be written, the exit status is all that is left.
            drop(writeln!(std::io::stderr(), "error: {error:#}"));
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
