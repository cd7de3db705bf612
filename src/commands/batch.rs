//! `bitvox mesh`: which scenes there are, and which file each one goes to.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
use rayon::prelude::*;

use super::cli::MeshCommand;
use super::export::Assignment;
use super::flags::thread_pool;
use super::progress::progress;
use super::report::tell_error;
use crate::export::plain_name;
use crate::scene::{Place, models_in};

/// Some scenes failed, and each has had its message.
#[derive(Debug, thiserror::Error)]
#[error("some scenes failed")]
pub(super) struct AlreadyTold;

/// A stem for each scene. No two are alike, even where case is ignored or spaces are replaced, and
/// a scene keeps its own name unless an earlier one has it.
fn stems(scenes: &[PathBuf]) -> Vec<String> {
    let own = |scene: &PathBuf| {
        let whole = std::path::absolute(scene).unwrap_or_default();
        let whole =
            if whole.ends_with("level.dat") { whole.parent().unwrap_or(&whole) } else { &whole };
        let stem = if whole.is_dir() { whole.file_name() } else { whole.file_stem() };
        stem.map_or("scene".to_owned(), |stem| stem.to_string_lossy().into_owned())
    };
    let (mut stems, mut taken) = (Vec::from_iter(scenes.iter().map(own)), HashSet::new());
    let mut take = |stem: &str| taken.insert(plain_name(stem).to_lowercase());
    for clashing in Vec::from_iter(stems.iter_mut().filter(|stem| !take(stem))) {
        *clashing = (2..)
            .map(|number| format!("{clashing}-{number}"))
            .find(|stem| take(stem))
            .expect("the numbers never end");
    }
    stems
}

/// The scenes that `path` stands for. It tells of models in inner folders that are not `named`.
fn scenes_in(path: &Path, named: &[PathBuf]) -> Vec<PathBuf> {
    let Some(models) = models_in(path) else { return vec![path.to_owned()] };
    let is_named = |inner: &Path| {
        named.iter().any(|name| std::path::absolute(name).ok() == std::path::absolute(inner).ok())
    };
    for inner in fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.path()) {
        if models_in(&inner).is_some() && !is_named(&inner) {
            log::warn!("note: {}: its models are left out. Name this folder too", inner.display());
        }
    }
    models
}

pub(super) fn run(arguments: &MeshCommand) -> Result<()> {
    let named = &arguments.scenes;
    let scenes = Vec::from_iter(named.iter().flat_map(|path| scenes_in(path, named)));
    let (is_batch, pool) =
        (scenes.len() > 1 || scenes != arguments.scenes, thread_pool(arguments.meshing.threads)?);
    let (places, stems) = match arguments.seed {
        Some(seed) => (vec![Place::Terrain], vec![format!("seed-{seed}")]),
        None => (scenes.iter().cloned().map(Place::File).collect(), stems(&scenes)),
    };
    let requests = Vec::from_iter(places.into_iter().map(|place| arguments.request(place)));
    let outputs = match (&arguments.output, arguments.format()) {
        (Some(folder), Some(format)) if arguments.is_to_folder() => {
            fs::create_dir_all(folder)
                .with_context(|| format!("cannot create {}", folder.display()))?;
            Vec::from_iter(
                stems.iter().map(|stem| Some(folder.join(format!("{stem}.{}", format.ending())))),
            )
        }
        (output, _) => {
            ensure!(
                output.is_none() || requests.len() == 1,
                "several scenes need a folder as their output"
            );
            vec![output.clone(); requests.len()]
        }
    };
    let assignment = |place: usize| Assignment {
        request: &requests[place],
        output: outputs[place].as_deref(),
        inputs: &scenes,
        arguments,
        is_alone: !is_batch,
    };
    if !is_batch {
        return pool.install(|| assignment(0).run())?.print(arguments.json);
    }

    let bar: ProgressBar = progress("meshing", scenes.len() as u64);
    let each =
        (0..scenes.len()).into_par_iter().with_max_len(1).map(|place| assignment(place).run());
    let outcomes: Vec<_> = pool.install(|| each.inspect(|_| bar.inc(1)).collect());
    drop(bar);
    let all_worked = outcomes.iter().all(Result::is_ok);
    for ((outcome, scene), output) in outcomes.into_iter().zip(&scenes).zip(&outputs) {
        match outcome {
            Ok(mut report) => {
                output.iter().for_each(|output| report.add("output", output.to_string_lossy()));
                report.headed("file", scene.to_string_lossy()).print(arguments.json)?;
            }
            Err(error) => tell_error(&error),
        }
    }
    if all_worked { Ok(()) } else { Err(AlreadyTold.into()) }
}
