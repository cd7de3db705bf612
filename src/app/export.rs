//! `bitvox mesh`.

use std::time::Instant;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::prelude::*;

use super::cli::Export;
use super::report::{Report, milliseconds, rounded};
use super::scene::open_model;
use crate::formats::Replacement;
use crate::mesh::Mesher;

pub(super) fn run(arguments: &Export) -> Result<()> {
    let Export { model: path, output, json, meshing } = arguments;
    let failure = |output: &std::path::Path| format!("cannot write {}", output.display());
    if let Some(output) = output {
        Replacement::new(output).with_context(|| failure(output))?;
    }
    let bar = progress("reading", 1);
    let model = open_model(path, meshing.opaque)?;
    drop(bar);

    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(meshing.threads())
        .build()
        .context("cannot start the worker threads")?;
    let (start, bar) = (Instant::now(), progress("meshing", model.chunk_count() as u64));
    let maker = || {
        let mesher = Mesher::new(meshing.mesher).with_ao(!meshing.no_ao);
        model.piece_maker(mesher.with_instruction_set(meshing.simd.unwrap_or_default()))
    };
    let pieces = (0..model.chunk_count())
        .into_par_iter()
        .with_min_len(4)
        .map_init(maker, |make, index| make(index));
    let mesh = model.assemble(pool.install(|| pieces.inspect(|_| bar.inc(1)).collect()));
    let meshing_time = start.elapsed();
    drop(bar);

    if let Some(output) = output {
        let bar = progress("writing", mesh.quads());
        mesh.save_counting(output, &mut || bar.inc(1)).with_context(|| failure(output))?;
    }

    let mut report = Report::default();
    report.add("voxels", model.voxels());
    report.add("size", model.size());
    report.add("colours", model.colours());
    report.add("faces", mesh.faces());
    report.add("quads", mesh.quads());
    report.add("mesh_ms", rounded(milliseconds(meshing_time)));
    report.print(*json)
}

/// A bar on standard error, if that is a terminal. It leaves nothing behind.
fn progress(stage: &'static str, steps: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%")
        .expect("the template is valid");
    ProgressBar::new(steps)
        .with_style(style)
        .with_finish(ProgressFinish::AndClear)
        .with_message(stage)
}
