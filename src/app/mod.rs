//! The `bitvox` command: its arguments, its window and its headless runs. This folder uses all the
//! others, and is the only one that uses winit, egui and clap.

mod batch;
mod cli;
mod compare;
mod comparison;
mod exhibit;
mod export;
mod flight;
mod framing;
mod handling;
mod headless;
mod hud;
mod info;
mod motion;
mod opener;
mod options;
mod progress;
mod quality;
mod report;
mod scene;
mod screenshot;
mod session;
mod signals;
mod start;
mod subject;
mod tally;
mod tool;
mod units;
mod values;
mod window;

use std::io::Write;
use std::process::ExitCode;

use clap::CommandFactory;

use self::cli::{Cli, Command};
pub use self::handling::Handling;
pub use self::hud::{Asked, Hud, Readout};
pub use self::motion::{Intent, Mode, Pilot};
pub use self::options::Options;
pub use self::scene::Scene;
pub use self::session::Session;
pub use self::tool::{Tool, Use};

/// Runs the command line. A wrong argument exits with 2, and any other failure with 1.
pub fn main() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::new().default_filter_or("bitvox=warn"))
        .format(|out, record| writeln!(out, "{}", record.args()))
        .init();
    let outcome = run(Cli::read());
    outcome.map_or_else(
        |error| {
            if !error.is::<batch::AlreadyTold>() {
                report::tell_error(&error);
            }
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run(cli: Cli) -> anyhow::Result<()> {
    let Some(command) = cli.command else { return window::run(cli.scene) };
    signals::die_cleanly()?;
    match command {
        Command::Screenshot(arguments) => screenshot::run(&arguments),
        Command::Fly(arguments) => headless::fly(&arguments),
        Command::Mesh(arguments) => batch::run(&arguments),
        Command::Compare(arguments) => compare::run(&arguments),
        Command::Info(arguments) => info::run(&arguments),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "bitvox", &mut script);
            report::print(&String::from_utf8_lossy(&script))
        }
    }
}
