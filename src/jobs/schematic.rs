//! Saves a scene as a Minecraft schematic.

use std::io;
use std::path::Path;

use anyhow::Result;
use bitvox_core::Aabb;
use bitvox_core::files::AtomicFile;
use bitvox_formats::export::ExportError;
use bitvox_minecraft::{Schematic, SchematicFormat, UnwritableSchematic};

use super::progress::{JobStage, Monitor};
use super::report::Report;
use crate::scene::{Fact, Scene, StoredBlocks};

/// Writes the blocks or the voxels of `scene` that are inside `within`.
pub(super) fn save(
    scene: &Scene,
    within: Aabb,
    format: SchematicFormat,
    output: &Path,
    monitor: &Monitor,
) -> Result<Report> {
    let step = || monitor.check().map_err(io::Error::other);
    let mut report = Report::default();
    let schematic = match &scene.contents.blocks {
        Some(StoredBlocks::Schematic(source)) => &source.schematic,
        Some(StoredBlocks::World(source)) => {
            &Schematic::from_world(source.dimension(), within, step)?
        }
        None => {
            report.add_output_note(if scene.has_blocks() {
                "a site has only what its blocks look like, so their states are not exact"
            } else {
                "each voxel becomes the block that is nearest to its colour"
            });
            &Schematic::from_voxels(&*scene.source, within, step)?
        }
    };
    if let Some(loss) = scene.source.notes().into_iter().find(|note| note.is_loss) {
        return Err(ExportError::Loss(loss.text).into());
    }
    let writer = schematic.writer(within).map_err(|error| match error {
        UnwritableSchematic::Empty => ExportError::Empty,
        UnwritableSchematic::TooLarge(_) => ExportError::TooLarge(error.to_string()),
    })?;

    monitor.begin(JobStage::Writing, 1)?;
    let name = output.file_stem().unwrap_or_default().to_string_lossy();
    let file = AtomicFile::new(output)?;
    file.fill(|out| writer.write(format, &name, out))?;
    monitor.check()?;
    file.publish()?;

    report.add("voxels", writer.blocks);
    report.add("size", writer.bounds.size().to_array());
    report.add_facts(vec![("bounds", Fact::from_box(Some(writer.bounds)))]);
    report.add("block_entities", writer.block_entities());
    report.add("data_version", writer.data_version);
    report.add("written", [output.to_string_lossy()]);
    for note in writer.notes {
        report.add_output_note(note);
    }
    Ok(report)
}
