//! `bitvox info`.

use anyhow::{Context, Result};

use super::cli::Info;
use super::flags::thread_pool;
use super::progress::{follow, progress};
use super::report::{Report, tell};
use crate::export::{Region, Threads};
use crate::scene::{Counter, Scene};

pub(super) fn run(arguments: &Info) -> Result<()> {
    let request = arguments.request();
    let (scene, bar) = (Scene::open(&request)?, progress("reading", 1));
    let progress = &follow(&bar);
    let tally = || {
        let (within, threads) = ((scene.contents.part)()?, Threads::Pool);
        Ok(Region { within, threads, progress, ..Region::whole(&*scene.source) }
            .tally(|_| Ok(()))?)
    };
    let facts = thread_pool(arguments.threads)?
        .install(|| (scene.contents.describe)(Counter { tally: &tally, progress }))
        .with_context(|| format!("cannot count {request}"))?;
    bar.finish_and_clear();
    tell(request.path(), &scene.source.notes())?;
    let mut report = Report::default();
    report.add_facts(facts);
    report.print(arguments.json)
}
