//! `bitvox mesh`.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::cli::Export;
use super::progress::progress;
use super::report::{Report, milliseconds, rounded};
use super::scene::open_model;
use super::values::ensure_apart;
use crate::formats::{Format, Piece, Replacement, library_name};
use crate::mesh::Mesher;

pub(super) fn run(arguments: &Export) -> Result<()> {
    let Export { model: path, output, json, meshing } = arguments;
    let failure = |output: &std::path::Path| format!("cannot write {}", output.display());
    let mut most = u64::MAX;
    if let Some(output) = output {
        ensure_apart(path, output)?;
        let format = Format::of(output)?;
        if let Format::Obj = format {
            ensure_apart(path, &output.with_file_name(library_name(output)))?;
        }
        Replacement::new(output).with_context(|| failure(output))?;
        most = format.most_quads();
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
    let (quads, faces) = (AtomicU64::new(0), AtomicU64::new(0));
    // Without an output, each piece is counted and dropped.
    let count = |piece: Piece| {
        bar.inc(1);
        faces.fetch_add(piece.faces(), Ordering::Relaxed);
        let so_far =
            piece.quads.len() as u64 + quads.fetch_add(piece.quads.len() as u64, Ordering::Relaxed);
        ensure!(so_far <= most, "the mesh has more than {most} quads, the most for such a file");
        Ok(output.is_some().then_some(piece))
    };
    let pieces = (0..model.chunk_count())
        .into_par_iter()
        .with_min_len(4)
        .map_init(maker, |make, index| make(index));
    let pieces: Result<Vec<_>> =
        pool.install(|| pieces.filter_map(|piece| count(piece).transpose()).collect());
    let meshing_time = start.elapsed();
    drop(bar);

    if let Some(output) = output {
        let mesh = model.assemble(pieces.with_context(|| failure(output))?);
        let bar = progress("writing", mesh.quads());
        mesh.save_counting(output, &mut || bar.inc(1)).with_context(|| failure(output))?;
    }

    let mut report = Report::default();
    report.add("voxels", model.voxels());
    report.add("size", model.size());
    report.add("colours", model.colours());
    report.add("faces", faces.into_inner());
    report.add("quads", quads.into_inner());
    report.add("mesh_ms", rounded(milliseconds(meshing_time)));
    report.print(*json)
}
