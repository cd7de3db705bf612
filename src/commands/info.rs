//! `bitvox info`: counts what a scene holds.

use anyhow::Result;

use super::cli::InfoArgs;
use super::terminal::{monitor_with_bar, print_report};
use crate::flags::thread_pool;
use crate::jobs::MaterialsJob;

/// The job that the arguments describe.
pub(super) fn job(args: &InfoArgs) -> MaterialsJob {
    MaterialsJob {
        scene: args.selection.export_request(args.scene.clone(), args.seed),
        output: args.output.clone(),
    }
}

pub(super) fn run(args: &InfoArgs) -> Result<()> {
    let (monitor, bar) = monitor_with_bar();
    let report = thread_pool(args.threads)?.install(|| job(args).run(&monitor))?;
    bar.finish_and_clear();
    print_report(report, args.json)
}
