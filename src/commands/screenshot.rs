//! `bitvox screenshot`: renders a scene, or each scene of a folder, to an image file.

use anyhow::Result;

use super::batch::Batch;
use super::cli::ScreenshotArgs;
use super::terminal::{monitor_with_bar, print_report};
use super::views_file;
use crate::jobs::{Flight, PictureJob, PictureRenderer};
use crate::scene::{OpenPurpose, Packs, SceneLocation, SceneRequest};

/// How long a flight takes from one view to the next, on average, unless it is given `--seconds`.
const SECONDS_PER_VIEW: f64 = 3.0;

/// The job that the arguments describe, unless they name a folder of scenes.
pub(super) fn job(args: &ScreenshotArgs) -> Result<PictureJob> {
    let mut job = PictureJob {
        scene: args.scene.request(OpenPurpose::View),
        output: args.output.clone(),
        format: args.format(),
        view: args.scene.view_spec(),
        samples: args.samples,
        animate: args.animate,
        turntable: args.turntable,
        flight: None,
    };
    if let Some(file) = &args.path_file {
        let (scene, mut views) = views_file::read(file)?;
        // The command's own flags win over those of the views, which also name their scene.
        let flags = &args.scene;
        for view in &mut views {
            view.fov.take_if(|_| flags.fov.is_some());
            view.hour.take_if(|_| flags.time.is_some());
            view.sun.take_if(|_| flags.sun != 0.0);
            view.exposure.take_if(|_| flags.exposure != 0.0);
        }
        if job.scene.location == SceneLocation::Terrain && job.scene.seed.is_none() {
            let own = job.scene;
            job.scene = SceneRequest {
                dimension: own.dimension.or(scene.dimension),
                frame: own.frame.or(scene.frame),
                crop: own.crop.or(scene.crop),
                spacing: own.spacing.or(scene.spacing),
                packs: if own.packs == Packs::default() { scene.packs } else { own.packs },
                opaque: own.opaque || scene.opaque,
                ..scene
            };
        }
        job.flight = Some(Flight {
            file: file.clone(),
            seconds: args.seconds.unwrap_or(SECONDS_PER_VIEW * (views.len() - 1) as f64),
            fps: args.fps,
            views,
            is_to_folder: args.is_to_folder(),
        });
    }
    Ok(job)
}

pub(super) fn run(args: &ScreenshotArgs) -> Result<()> {
    let mut job = job(args)?;
    let (monitor, bar) = monitor_with_bar();
    let mut renderer = PictureRenderer::new(args.scene.meshing.workers());
    if !args.is_to_folder() || job.flight.is_some() {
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
