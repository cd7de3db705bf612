//! `bitvox info`.

use anyhow::Result;
use rayon::prelude::*;
use serde_json::json;

use super::cli::{Info, thread_pool};
use super::progress::progress;
use super::report::Report;
use super::subject::{Subject, tell};
use crate::export::Chunked;
use crate::minecraft::Census;
use crate::model::Model;

pub(super) fn run(arguments: &Info) -> Result<()> {
    let mut report = Report::default();
    match Subject::open(&arguments.scene, &arguments.selection, false)? {
        Subject::Model(model) => describe(&model, &mut report),
        Subject::Minecraft(dimension) => {
            let regions = Vec::from_iter(dimension.regions());
            let bar = progress("reading", regions.len() as u64);
            let each = regions
                .par_iter()
                .map(|&region| Census::of(&dimension, region))
                .inspect(|_| bar.inc(1));
            let census = thread_pool(arguments.threads)?
                .install(|| each.reduce(Census::default, Census::add));
            drop(bar);
            tell(&arguments.scene, &census.oddities.notes());
            report.add("regions", regions.len());
            report.add("chunks", census.chunks);
            report.add("unfinished", census.unfinished);
            report.add("damaged", census.oddities.damaged);
            report.add(
                "bounds",
                census
                    .bounds
                    .map(|bounds| json!([bounds.low.to_array(), (bounds.high - 1).to_array()])),
            );
            report.add_counts("blocks", census.blocks);
        }
    }
    report.print(arguments.json)
}

fn describe(model: &Model, report: &mut Report) {
    report.add("voxels", model.voxels());
    report.add("size", model.size());
    report.add("objects", model.objects());
    report.add("poses", model.poses().len());
    report.add("pose_frames", model.poses());
    report.add("colours", model.colours());
    let material = |(material, voxels): (u8, u64)| {
        let look = model.palette()[material];
        let [red, green, blue] = look.colour;
        (format!("{material:03} #{red:02x}{green:02x}{blue:02x} {}", look.kind()), voxels)
    };
    report.add_counts("materials", model.materials().map(material));
}
