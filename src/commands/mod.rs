//! The `bitvox` command: its arguments, and all that it does without a window. This folder is the
//! only one that knows clap: flags become a scene's request and a viewer's setup in `flags`.
//!
//! | File | Job |
//! |---|---|
//! | `cli`, `flags`, `values` | the flags |
//! | `screenshot`, `fly`, `compare`, with `headless`, `shots` and `path` | the commands that have a view |
//! | `mesh`, `export`, `info` | those that read a whole scene |
//! | `batch` | a folder of scenes |
//! | `words`, `jobs` | from the window's view and buttons back to commands |
//! | `report`, `progress` | what they print |

mod batch;
mod cli;
mod compare;
mod export;
mod flags;
mod fly;
mod headless;
mod info;
mod jobs;
mod mesh;
mod path;
mod progress;
mod report;
mod screenshot;
mod shots;
mod values;
mod words;

use std::io::Write;
use std::process::ExitCode;

use clap::CommandFactory;

use self::cli::{Cli, Command};
use crate::scene::Purpose;
use crate::{signals, window};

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
    let Some(command) = cli.command else {
        return window::run(cli.scene.request(Purpose::Edit), cli.scene.launch(jobs::COMMANDS));
    };
    signals::die_cleanly()?;
    match command {
        Command::Screenshot(arguments) => screenshot::run(&arguments),
        Command::Fly(arguments) => fly::run(&arguments),
        Command::Mesh(arguments) => mesh::run(&arguments),
        Command::Compare(arguments) => compare::run(&arguments),
        Command::Info(arguments) => info::run(&arguments),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "bitvox", &mut script);
            report::print(&String::from_utf8_lossy(&script))
        }
    }
}
