//! `bitvox mesh`: meshes one scene or several, and exports them.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::batch::Batch;
use super::cli::MeshArgs;
use super::terminal::{monitor_with_bar, print_report};
use crate::flags::thread_pool;
use crate::jobs::{ExportJob, JobStage, Monitor, Report};
use crate::scene::SceneRequest;

/// The job for one of the command's scenes. With no `scene`, it is for the terrain of `--seed`.
pub(super) fn job(args: &MeshArgs, scene: Option<PathBuf>, output: Option<PathBuf>) -> ExportJob {
    let request = args.selection.export_request(scene, args.seed);
    ExportJob {
        scene: SceneRequest { opaque: args.meshing.opaque, ..request },
        output,
        format: args.format(),
        colours: args.colours,
        watertight: args.watertight,
        objects: args.objects,
        largest_only: args.largest,
        scale: args.scale,
        origin: args.origin,
        mesher: args.meshing.mesher,
        ao: !args.meshing.no_ao,
    }
}

/// The file to write for each scene. The list is empty if there is no `--output`.
fn outputs(args: &MeshArgs, batch: &Batch) -> Result<Vec<PathBuf>> {
    let (Some(output), Some(format)) = (&args.output, args.format()) else { return Ok(Vec::new()) };
    if !args.is_to_folder() {
        ensure!(batch.scenes.len() <= 1, "several scenes need a folder as their output");
        return Ok(vec![output.clone()]);
    }
    if let Some(seed) = args.seed {
        // Terrain has no file name, so its export is named after the seed.
        let terrain = Batch { scenes: vec![format!("seed-{seed}").into()], is_several: false };
        return terrain.outputs_in(output, format.extension());
    }
    batch.outputs_in(output, format.extension())
}

pub(super) fn run(args: &MeshArgs) -> Result<()> {
    let batch = Batch::new(&args.scenes);
    let pool = thread_pool(args.meshing.threads)?;
    let outputs = outputs(args, &batch)?;
    let instructions = args.meshing.workers().instructions;
    let export = |index: usize, monitor: &Monitor| -> Result<Report> {
        let job = job(args, batch.scenes.get(index).cloned(), outputs.get(index).cloned());
        let mut report = job.run(&batch.scenes, instructions, monitor)?;
        if args.json {
            report.add_notes_entry();
        }
        Ok(report)
    };
    let (monitor, bar) = monitor_with_bar();
    if !batch.is_several {
        let report = pool.install(|| export(0, &monitor))?;
        bar.finish_and_clear();
        return print_report(report, args.json);
    }
    // With several scenes, the bar counts whole scenes.
    monitor.begin(JobStage::Meshing, batch.scenes.len() as u64)?;
    let export_and_count = |index| {
        let outcome = export(index, &Monitor::default());
        monitor.step()?;
        outcome
    };
    let indices = (0..batch.scenes.len()).into_par_iter().with_max_len(1);
    let outcomes = pool.install(|| indices.map(export_and_count).collect());
    bar.finish_and_clear();
    batch.print_outcomes(outcomes, &outputs, args.json)
}
