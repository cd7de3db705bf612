//! `bitvox mesh`.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use glam::IVec3;
use rayon::prelude::*;

use super::cli::{Export, thread_pool};
use super::progress::progress;
use super::report::{Report, milliseconds, rounded};
use super::subject::{Subject, tell};
use super::tally::Tally;
use super::values::ensure_apart;
use crate::formats::{Chunked, Format, ModelMesh, PieceMaker, Replacement, library_name};
use crate::mesh::Mesher;
use crate::minecraft::Stacks;

pub(super) fn run(arguments: &Export) -> Result<()> {
    let Export { model: path, selection, output, json, meshing } = arguments;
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
    let subject = Subject::open(path, selection, meshing.opaque)?;
    drop(bar);
    let stacks;
    let voxels: &dyn Chunked = match &subject {
        Subject::Model(model) => &**model,
        Subject::Minecraft(dimension) => {
            stacks = Stacks::of(dimension);
            &stacks
        }
    };

    let (start, bar) = (Instant::now(), progress("meshing", voxels.parts() as u64));
    let maker = || {
        let mesher = Mesher::new(meshing.mesher).with_ao(!meshing.no_ao);
        PieceMaker::new(voxels, mesher.with_instruction_set(meshing.simd.unwrap_or_default()))
    };
    let quads = AtomicU64::new(0);
    // Without an output, each piece is counted and dropped.
    let make = |maker: &mut PieceMaker, part| {
        let mut tally = Tally::default();
        let mut pieces = maker.make(part, |origin, chunk| {
            if let Subject::Minecraft(_) = subject {
                tally.count_voxels(origin, chunk);
            }
        });
        bar.inc(1);
        pieces.iter().for_each(|piece| tally.count_piece(piece));
        let so_far = tally.quads + quads.fetch_add(tally.quads, Ordering::Relaxed);
        ensure!(
            so_far <= most,
            "the mesh has more than {most} quads, the most for such a file. --box takes a part"
        );
        pieces.retain(|_| output.is_some());
        Ok((tally, pieces))
    };
    let join = |(a, mut first): (Tally, Vec<_>), (b, second): (Tally, Vec<_>)| {
        first.extend(second);
        Ok((a.add(b), first))
    };
    let each = (0..voxels.parts()).into_par_iter().with_min_len(4).map_init(maker, make);
    let made = thread_pool(meshing.threads)?.install(|| each.try_reduce(Default::default, join));
    let meshing_time = start.elapsed();
    drop(bar);
    let (tally, pieces) =
        made.with_context(|| output.as_deref().map(failure).unwrap_or_default())?;
    let (count, low, size, colours) = match &subject {
        Subject::Model(model) => (model.voxels(), model.low(), model.size(), model.colours()),
        Subject::Minecraft(dimension) => {
            tell(path, &dimension.notes());
            let [low, high] =
                tally.bounds.map_or([IVec3::ZERO; 2], |bounds| [bounds.low, bounds.high]);
            (tally.voxels, low, (high - low).as_uvec3().into(), tally.colours())
        }
    };

    if let Some(output) = output {
        ensure!(
            size.into_iter().all(|side| side <= 1 << 24),
            "{}: a mesh may be 16,777,216 voxels across. --box takes a part",
            failure(output)
        );
        let mesh = ModelMesh::new(pieces, low, voxels.palette());
        let bar = progress("writing", mesh.quads());
        mesh.save_counting(output, &mut || bar.inc(1)).with_context(|| failure(output))?;
    }

    let mut report = Report::default();
    report.add("voxels", count);
    report.add("size", size);
    report.add("colours", colours);
    report.add("faces", tally.faces);
    report.add("quads", tally.quads);
    report.add("mesh_ms", rounded(milliseconds(meshing_time)));
    report.print(*json)
}
