//! Saves a scene as a Minecraft schematic.

use std::io;
use std::path::Path;

use anyhow::Result;
use bitvox_core::Aabb;
use bitvox_core::files::AtomicFile;
use bitvox_formats::export::ExportError;
use bitvox_minecraft::{Schematic, SchematicFormat, UnwritableSchematic, is_block_state};
use glam::IVec3;

use super::progress::{JobStage, Monitor};
use super::report::Report;
use crate::scene::{Fact, Scene, StoredBlocks};

/// Calls `use_blocks` with a schematic that has at least the part of `scene` that is inside `within`. It has
/// the exact block states, if the scene does.
pub(super) fn with_blocks<T>(
    scene: &Scene,
    within: Aabb,
    monitor: &Monitor,
    use_blocks: impl FnOnce(&Schematic) -> Result<T>,
) -> Result<T> {
    let step = || monitor.check().map_err(io::Error::other);
    let schematic = match &scene.contents.blocks {
        Some(StoredBlocks::Schematic(source)) => &source.schematic,
        Some(StoredBlocks::World(source)) => {
            &Schematic::from_world(source.dimension(), within, step)?
        }
        None => {
            let name_of = |material| (scene.contents.voxel_name)(IVec3::ZERO, material);
            &Schematic::from_voxels(&*scene.source, within, name_of, step)?
        }
    };
    if let Some(loss) = scene.source.notes().into_iter().find(|note| note.is_loss) {
        return Err(ExportError::Loss(loss.text).into());
    }
    use_blocks(schematic)
}

/// Writes the blocks or the voxels of `scene` that are inside `within`.
pub(super) fn save(
    scene: &Scene,
    within: Aabb,
    format: SchematicFormat,
    output: &Path,
    monitor: &Monitor,
) -> Result<Report> {
    let mut report =
        with_blocks(scene, within, monitor, |it| write(it, within, format, output, monitor))?;
    let names_every_block = scene.contents.array.as_ref().is_some_and(|stored| {
        stored.array.entries()[1..].iter().all(|entry| is_block_state(&entry.name))
    });
    if scene.contents.blocks.is_none() && !names_every_block {
        report.add_output_note(if scene.has_blocks() {
            "a site has only what its blocks look like, so their states are not exact"
        } else if scene.contents.array.is_some() {
            "each voxel that is not named as a block state, such as minecraft:stone, becomes the block that \
             is nearest to its colour"
        } else {
            "each voxel becomes the block that is nearest to its colour"
        });
    }
    Ok(report)
}

fn write(
    schematic: &Schematic,
    within: Aabb,
    format: SchematicFormat,
    output: &Path,
    monitor: &Monitor,
) -> Result<Report> {
    let mut report = Report::default();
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
