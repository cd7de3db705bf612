//! The job that counts what a scene holds, and can write its materials as CSV.

use std::cmp::Reverse;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bitvox_core::files::AtomicFile;
use bitvox_formats::export::{ExportRegion, Threads};
use serde::{Deserialize, Serialize};

use super::cancellable::CancellableSource;
use super::cannot_write;
use super::progress::{JobStage, Monitor};
use super::report::Report;
use crate::scene::{DescribeContext, Fact, Facts, Scene, SceneRequest, ensure_not_an_input};

/// Counts a scene's voxels, blocks and materials.
#[derive(Clone, Serialize, Deserialize)]
pub struct MaterialsJob {
    /// The scene, or a box of it.
    pub scene: SceneRequest,
    /// The CSV file to write. Without one, the job only reports statistics.
    pub output: Option<PathBuf>,
}

impl MaterialsJob {
    /// Runs the job on the current rayon pool.
    pub(crate) fn run(&self, monitor: &Monitor) -> Result<Report> {
        let request = &self.scene;
        let mut csv_file = None;
        if let Some(output) = &self.output {
            let input = request.path().map(Path::to_owned);
            ensure_not_an_input(output, input.as_slice(), &request.packs.paths)?;
            let file = AtomicFile::new(output).with_context(|| cannot_write(output))?;
            csv_file = Some((file, output));
        }
        monitor.begin(JobStage::Reading, 1)?;
        let scene = Scene::open(request)?;
        let source = CancellableSource { source: &*scene.source, monitor };
        let progress = &|done, total| monitor.set_steps(done, total);
        let count_voxels = || {
            let region = ExportRegion {
                within: (scene.contents.export_bounds)()?,
                threads: Threads::Pool,
                progress,
                ..ExportRegion::whole(&source)
            };
            Ok(region.count_voxels(|_| Ok(()))?)
        };
        let facts =
            (scene.contents.describe)(DescribeContext { count_voxels: &count_voxels, progress });
        // This comes first, because counting reports a cancelled read as an unreadable chunk.
        monitor.check()?;
        let facts = facts.with_context(|| format!("cannot count {request}"))?;

        let mut report = Report::default().with_scene_notes(request, scene.source.notes())?;
        let table = Table::from_facts(&facts);
        report.add_facts(facts);
        if let Some((file, output)) = csv_file {
            ensure!(!table.rows.is_empty(), "{}: there is nothing to list", cannot_write(output));
            file.write(|out| table.write_csv(out)).with_context(|| cannot_write(output))?;
            report.add("written", [output.to_string_lossy()]);
        }
        Ok(report)
    }
}

/// The contents of the CSV file.
#[derive(Default)]
struct Table {
    headings: &'static [&'static str],
    rows: Vec<Vec<String>>,
}

impl Table {
    /// Lists the items needed to build a scene of blocks, or for any other scene the number of
    /// voxels of each material.
    fn from_facts(facts: &Facts) -> Self {
        for (_, fact) in facts.iter().rev() {
            match fact {
                Fact::Items(items) => {
                    let rows = items.iter().map(|item| {
                        let numbers =
                            [item.count, item.stack_size, item.stacks(), item.shulker_boxes()];
                        row(&item.name, &[&numbers[..], &item.full_stacks_and_rest()].concat())
                    });
                    let headings = &[
                        "item",
                        "count",
                        "stack_size",
                        "stacks",
                        "shulker_boxes",
                        "full_stacks",
                        "rest",
                    ];
                    return Self { headings, rows: rows.collect() };
                }
                Fact::Counts(counts) => {
                    let mut counts = Vec::from_iter(counts);
                    counts.sort_by_key(|(_, count)| Reverse(count));
                    let rows = counts.iter().map(|(name, count)| row(name, &[*count]));
                    return Self { headings: &["material", "count"], rows: rows.collect() };
                }
                Fact::Plain(_) => {}
            }
        }
        Self::default()
    }

    fn write_csv(&self, out: impl Write) -> io::Result<()> {
        let mut writer = csv::Writer::from_writer(out);
        writer.write_record(self.headings)?;
        for row in &self.rows {
            writer.write_record(row)?;
        }
        writer.flush()
    }
}

fn row(name: &str, numbers: &[u64]) -> Vec<String> {
    let mut row = vec![escape_for_spreadsheet(name)];
    row.extend(numbers.iter().map(u64::to_string));
    row
}

/// Adds a leading apostrophe to a name that does not start with a letter. Otherwise a spreadsheet
/// could read the name as a number or a formula.
fn escape_for_spreadsheet(name: &str) -> String {
    let name = name.replace(char::is_control, " ");
    if name.starts_with(char::is_alphabetic) { name } else { format!("'{name}") }
}
