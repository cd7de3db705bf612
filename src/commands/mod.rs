//! The `bitvox` command line. It turns flags into jobs, or into the
//! setup of a window, and prints the results.
//!
//! | File | Contents |
//! |---|---|
//! | `program` | the entry point |
//! | `cli`, `unused` | the commands, and the checks across their flags |
//! | `screenshot`, `mesh`, `info` | the commands that run jobs |
//! | `views_file` | the views of a `--path` |
//! | `batch` | running a job on each scene of a folder |
//! | `fly`, `flight_path`, `compare` | the benchmarks |
//! | `publish` | writing a web site |
//! | `embedded` | the same commands as functions, for the Python package |
//! | `terminal` | printing, logging and progress bars |

mod batch;
mod cli;
mod compare;
mod embedded;
mod flight_path;
mod fly;
mod info;
mod mesh;
mod program;
mod publish;
mod screenshot;
mod terminal;
mod unused;
mod views_file;

pub use self::embedded::{EmbeddedRenderer, EmbeddedScene, FlagError};
pub use self::program::main;
