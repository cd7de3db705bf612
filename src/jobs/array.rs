//! Reads any scene as an array of ids with their names and colours, and saves it for NumPy.

use std::io;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use bitvox_core::files::AtomicFile;
use bitvox_core::{Aabb, Appearance, Catalogue};
use bitvox_formats::array::{Entry, VoxelArray};
use bitvox_formats::export::{ExportError, ExportRegion, Threads};
use bitvox_mesh::AIR;
use bitvox_minecraft::Schematic;
use bitvox_minecraft::pack::Climate;

use super::cancellable::CancellableSource;
use super::progress::{JobStage, Monitor};
use super::report::Report;
use super::schematic;
use crate::scene::{Fact, Scene, StoredBlocks};

/// Reads the cells of `crop`, or else of the box round the scene's voxels. An array keeps its own shape.
pub(crate) fn read(
    scene: &Scene,
    crop: Option<Aabb>,
    monitor: &Monitor,
) -> Result<Arc<VoxelArray>> {
    if let Some(stored) = &scene.contents.array {
        return Ok(match crop {
            Some(crop) => Arc::new(stored.array.cropped(crop)?),
            None => stored.array.clone(),
        });
    }
    let within = (scene.contents.export_bounds)()?;
    let source = CancellableSource { source: &*scene.source, monitor };
    let region = ExportRegion { within, threads: Threads::Pool, ..ExportRegion::whole(&source) };
    // A box is far larger than a model if the user only means to cut one side of that off.
    let bounds = match (crop, scene.object_bounds()) {
        (Some(crop), None) if crop.is_empty() => Aabb::default(),
        (Some(crop), None) => crop,
        (_, Some(bounds)) => bounds,
        (None, None) => region.count_voxels(|_| Ok(()))?.bounds().unwrap_or_default(),
    };
    let array = VoxelArray::from_values(bounds, || {
        if bounds.is_empty() {
            Ok((Vec::new(), vec![Entry::air()]))
        } else if scene.has_blocks() {
            schematic::with_blocks(scene, bounds, monitor, |blocks| {
                Ok(read_blocks(scene, blocks, bounds))
            })
        } else {
            let values = ExportRegion { within: bounds, ..region }.read_materials()?;
            Ok((values, material_entries(scene)))
        }
    })?;
    Ok(Arc::new(array))
}

fn colour_and_opacity(appearance: Appearance) -> [u8; 4] {
    let [red, green, blue] = appearance.colour;
    [red, green, blue, (255.0 * appearance.opacity).round() as u8]
}

/// An entry for each material, whose label is its number.
fn material_entries(scene: &Scene) -> Vec<Entry> {
    let materials = scene.material_names().into_iter().zip(scene.source.palette().appearances());
    let entries = materials.zip(0..).skip(1).map(|((name, &appearance), label)| Entry {
        label,
        colour: colour_and_opacity(appearance),
        material: Some(appearance),
        name,
    });
    [Entry::air()].into_iter().chain(entries).collect()
}

/// The values of the cells in `bounds`, and an entry for each block state there, in alphabetical order.
fn read_blocks(scene: &Scene, blocks: &Schematic, bounds: Aabb) -> (Vec<u16>, Vec<Entry>) {
    let states = Vec::from_iter(blocks.count(bounds).1.into_keys());
    let value_of = |state| states.binary_search(state).map_or(0, |index| index as u16 + 1);
    let values_by_state = Vec::from_iter(blocks.states().iter().map(value_of));
    let size = bounds.size().as_usizevec3();
    let mut values = vec![0; bounds.volume()];
    blocks.for_each_row(bounds, |first, row| {
        let at = (first - bounds.low).as_usizevec3();
        for (x, &state) in (at.x..).zip(row) {
            values[at.z + size.z * (at.y + size.y * x)] = values_by_state[usize::from(state)];
        }
    });
    let entries = states.into_iter().zip(1..).map(|(state, label)| Entry {
        label,
        colour: block_colour(scene, &state),
        name: state,
        material: None,
    });
    (values, [Entry::air()].into_iter().chain(entries).collect())
}

/// The colour that a block has from afar in the plains, or else the one nearest to its texture's.
fn block_colour(scene: &Scene, state: &str) -> [u8; 4] {
    let shared = scene.source.catalogue().expect("the scene has blocks");
    let id = match &scene.contents.blocks {
        Some(StoredBlocks::Schematic(source)) => source.registry.id(state),
        Some(StoredBlocks::World(source)) => source.dimension().registry().id(state),
        None => shared.find(state).unwrap_or(0),
    };
    let catalogue: &Catalogue = &shared.snapshot();
    let material = match catalogue.far_material(id) {
        AIR => catalogue.material(id),
        far => catalogue.climates[usize::from(Climate::PLAINS.0)].far_materials[usize::from(far)],
    };
    if material == AIR { [0; 4] } else { colour_and_opacity(scene.source.palette()[material]) }
}

/// Writes the array that [`read`] gives as a `.npy` file.
pub(super) fn save(
    scene: &Scene,
    crop: Option<Aabb>,
    output: &Path,
    monitor: &Monitor,
) -> Result<Report> {
    let array = read(scene, crop, monitor)?;
    let (values, _) = array.dense_values()?;
    let mut is_used = vec![false; array.entries().len()];
    let mut voxels = 0u64;
    for &value in values.iter().filter(|&&value| value != 0) {
        is_used[usize::from(value)] = true;
        voxels += 1;
    }
    drop(values);
    ensure!(voxels > 0, ExportError::Empty);

    monitor.begin(JobStage::Writing, 1)?;
    let file = AtomicFile::new(output)?;
    file.fill(|out| -> io::Result<()> { array.write_npy(out) })?;
    monitor.check()?;
    file.publish()?;

    let mut report = Report::default();
    let Aabb { low, high } = array.bounds();
    let origin = glam::IVec3::from(array.origin);
    report.add("voxels", voxels);
    report.add("size", high.to_array());
    report.add_facts(vec![(
        "bounds",
        Fact::from_box(Some(Aabb { low: low + origin, high: high + origin })),
    )]);
    // The file has no room for names. An array's own labels need none.
    if scene.contents.array.is_none() {
        let used = array.entries().iter().zip(is_used).filter(|(_, is_used)| *is_used);
        report.add_names(
            "names",
            used.map(|(entry, _)| (entry.label.to_string(), entry.name.clone())),
        );
    }
    report.add("written", [output.to_string_lossy()]);
    Ok(report)
}
