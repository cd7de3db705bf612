//! `bitvox screenshot`: renders a scene, or each scene of a folder, to an image file.

use anyhow::Result;

use super::batch::Batch;
use super::cli::ScreenshotArgs;
use super::terminal::{monitor_with_bar, print_report};
use crate::jobs::{PictureJob, PictureRenderer};
use crate::scene::{OpenPurpose, SceneLocation};

/// The job that the arguments describe, if their output is one file.
pub(super) fn job(args: &ScreenshotArgs) -> PictureJob {
    PictureJob {
        scene: args.scene.request(OpenPurpose::View),
        output: args.output.clone(),
        format: args.format(),
        view: args.scene.view_spec(),
        samples: args.samples,
        animate: args.animate,
        turntable: args.turntable,
    }
}

pub(super) fn run(args: &ScreenshotArgs) -> Result<()> {
    let mut job = job(args);
    let (monitor, bar) = monitor_with_bar();
    let mut renderer = PictureRenderer::new(args.scene.meshing.workers());
    if !args.is_to_folder() {
        let report = renderer.run(&job, &[], &monitor)?;
        bar.finish_and_clear();
        return print_report(report, args.json);
    }
    let inputs = args.scene.path.as_slice();
    let batch = Batch::new(inputs);
    let outputs = batch.outputs_in(&args.output, job.format.into())?;
    let mut outcomes = Vec::new();
    for (scene, output) in batch.scenes.iter().zip(&outputs) {
        job.scene.location = SceneLocation::File(scene.clone());
        job.output = output.clone();
        outcomes.push(renderer.run(&job, inputs, &monitor));
    }
    bar.finish_and_clear();
    batch.print_outcomes(outcomes, &outputs, args.json)
}
