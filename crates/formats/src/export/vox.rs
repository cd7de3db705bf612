//! Writes voxels as a MagicaVoxel scene: a group of models, each at most 256 voxels along a side,
//! with z up.
//!
//! The voxels are read twice. The first pass counts them, finds their bounding box, and refuses a
//! scene that will not fit before anything is written. The second reads that box one model at a
//! time, so that only one model is in memory.

use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;

use bitvox_core::files::AtomicFile;
use bitvox_core::{Aabb, Appearance, Palette, VoxelCounts};
use bitvox_mesh::{AIR, CHUNK, PADDED, PaddedChunk};
use glam::{IVec3, U8Vec3, UVec3};

use super::error::ExportError;
use super::materials::for_export;
use super::region::ExportRegion;

/// The longest side of a `.vox` model, in voxels.
const MAX_MODEL_SIDE: i32 = 256;
/// The size of MagicaVoxel's world in voxels, with y up. The editor moves anything outside that
/// world to its edge.
const WORLD_SIZE: UVec3 = UVec3::new(2000, 1000, 2000);
/// The maximum number of voxels in a file. At four bytes per voxel, the file's size, including its
/// other sections, still fits in a signed 32-bit field.
const MAX_VOXELS: u64 = 500_000_000;
/// The byte offset of the field that gives the size of the `MAIN` section's children.
const MAIN_SIZE_OFFSET: u64 = 16;

impl ExportRegion<'_> {
    /// Saves the region as a `.vox` file, and returns the voxel counts and the number of models.
    /// The scene stands on the ground, in the middle of MagicaVoxel's world.
    pub fn save_vox(&self, path: &Path) -> Result<(VoxelCounts, usize), ExportError> {
        let file = AtomicFile::new(path)?;
        let counts = self.count_voxels(|counts| {
            check_limits(self.anchor.or(counts.bounds()), counts.voxels())
        })?;
        let bounds = counts.bounds().ok_or(ExportError::Empty)?;
        let anchor = self.anchor.unwrap_or(bounds);
        let origin = anchor.low + (anchor.size() / 2).with_y(0).as_ivec3();
        let parts = Aabb {
            low: IVec3::ZERO,
            high: (bounds.size().as_ivec3() + MAX_MODEL_SIDE - 1) / MAX_MODEL_SIDE,
        };

        let models = file.fill(|out| {
            out.write_all(&[b"VOX ", &ints([150])[..], b"MAIN", &ints([0, 0])].concat())?;
            let mut pivots = Vec::new();
            let mut count = 0;
            for low in parts.cells().map(|part| bounds.low + part * MAX_MODEL_SIDE) {
                let within = Aabb { low, high: low + MAX_MODEL_SIDE }.intersection(bounds);
                let part = ExportRegion { within, progress: &|_, _| (), ..*self };
                let mut voxels = part.map(PaddedChunk::default, |buffer, at, chunk| {
                    let materials = chunk.narrow_materials(self.source.palette(), buffer);
                    Ok(Some(list_voxels(at - low, materials)))
                })?;
                count += voxels.iter().map(|voxels| voxels.len() as u64).sum::<u64>();
                if count > counts.voxels() {
                    return Err(ExportError::Changed);
                }
                pivots.extend(write_model(&mut voxels, low - origin, out)?);
                (self.progress)(count, counts.voxels());
            }
            if count < counts.voxels() {
                return Err(ExportError::Changed);
            }
            write_graph(&pivots, out)?;
            write_materials(self.source.palette(), out)?;
            let total = out.stream_position()? - MAIN_SIZE_OFFSET - 4;
            out.seek(SeekFrom::Start(MAIN_SIZE_OFFSET))?;
            out.write_all(&ints([total as i32]))?;
            Ok(pivots.len())
        })?;
        file.publish()?;
        Ok((counts, models))
    }
}

fn check_limits(bounds: Option<Aabb>, voxels: u64) -> Result<(), ExportError> {
    let cause = if bounds.is_some_and(|bounds| bounds.size().cmpgt(WORLD_SIZE).any()) {
        let UVec3 { x, y, z } = WORLD_SIZE;
        format!("MagicaVoxel holds a scene of at most {x} by {z} voxels, and {y} high")
    } else if voxels > MAX_VOXELS {
        format!("a .vox file holds at most {MAX_VOXELS} voxels")
    } else {
        return Ok(());
    };
    Err(ExportError::TooLarge(cause))
}

/// Lists each voxel of a chunk as its x, y and z in the model, followed by its material. `origin`
/// is the position of the chunk's lowest voxel in the model.
fn list_voxels(origin: IVec3, chunk: &PaddedChunk) -> Vec<[u8; 4]> {
    let mut voxels = Vec::new();
    for first in (Aabb { low: IVec3::ZERO, high: IVec3::splat(CHUNK as i32) }).rows() {
        let row = &chunk.rows()[(first.y as usize + 1) * PADDED + first.z as usize + 1][1..=CHUNK];
        let IVec3 { x, y, z } = origin + first;
        let filled = (x..).zip(row).filter(|(_, material)| **material != AIR);
        voxels.extend(filled.map(|(x, &material)| [x as u8, y as u8, z as u8, material]));
    }
    voxels
}

/// Writes lists of voxels, whose positions are relative to `origin`, as one model that fits them
/// tightly. Returns the model's pivot in the file's coordinates, or writes nothing and returns
/// `None` if there are no voxels.
fn write_model(
    lists: &mut [Vec<[u8; 4]>],
    origin: IVec3,
    out: &mut impl Write,
) -> io::Result<Option<IVec3>> {
    let positions = lists.iter().flatten().map(|voxel| U8Vec3::from_slice(voxel));
    let (low, high) =
        positions.fold((U8Vec3::MAX, U8Vec3::MIN), |(low, high), at| (low.min(at), high.max(at)));
    if low.x > high.x {
        return Ok(None);
    }
    // (x, y, z) becomes (x, −z, y), so the file's y is measured back from the highest z.
    for [x, y, z, _] in lists.iter_mut().flatten() {
        (*x, *y, *z) = (*x - low.x, high.z - *z, *y - low.y);
    }
    let low = origin + low.as_ivec3();
    let high = origin + high.as_ivec3() + 1;
    let size = IVec3::new(high.x - low.x, high.z - low.z, high.y - low.y);
    write_section(b"SIZE", &[&ints(size.to_array())], out)?;
    let count = ints([lists.iter().map(Vec::len).sum::<usize>() as i32]);
    let parts = [&count[..]].into_iter().chain(lists.iter().map(|list| list.as_flattened()));
    write_section(b"XYZI", &Vec::from_iter(parts), out)?;
    Ok(Some(IVec3::new(low.x, -high.z, low.y) + size / 2))
}

/// Writes the scene graph: a root transform, a group under it, and a transform and a shape for each
/// model. Nodes are numbered in the file's order, since some readers depend on that.
fn write_graph(pivots: &[IVec3], out: &mut impl Write) -> io::Result<()> {
    let count = pivots.len() as i32;
    let no_attributes = dictionary(&[]);
    write_section(
        b"nTRN",
        &[&ints([0]), &no_attributes, &ints([1, -1, -1, 1]), &no_attributes],
        out,
    )?;
    let children = ints((0..count).map(|model| 2 + 2 * model));
    write_section(b"nGRP", &[&ints([1]), &no_attributes, &ints([count]), &children], out)?;
    for (model, IVec3 { x, y, z }) in (0..).zip(pivots) {
        let id = 2 + 2 * model;
        let key = dictionary(&[("_t", format!("{x} {y} {z}"))]);
        write_section(
            b"nTRN",
            &[&ints([id]), &no_attributes, &ints([id + 1, -1, 0, 1]), &key],
            out,
        )?;
        write_section(
            b"nSHP",
            &[&ints([id + 1]), &no_attributes, &ints([1, model]), &no_attributes],
            out,
        )?;
    }
    write_section(b"LAYR", &[&ints([0]), &no_attributes, &ints([-1])], out)
}

fn write_materials(palette: &Palette, out: &mut impl Write) -> io::Result<()> {
    // Entry i is the colour of material i + 1.
    let colours = (1..=u8::MAX).chain([AIR]).map(|material| palette[material].colour);
    let colours = Vec::from_iter(colours.flat_map(|[red, green, blue]| [red, green, blue, 255]));
    write_section(b"RGBA", &[&colours], out)?;
    for material in 1..=u8::MAX {
        write_section(
            b"MATL",
            &[&ints([material.into()]), &material_properties(for_export(palette[material]))],
            out,
        )?;
    }
    Ok(())
}

/// The `MATL` dictionary that this crate's `.vox` reader turns back into `appearance`.
fn material_properties(
    appearance @ Appearance { opacity, emission, metal, roughness, .. }: Appearance,
) -> Vec<u8> {
    let (kind, mut amounts) = if appearance.is_translucent() {
        let transparency =
            vec![("_trans", 1.0 - opacity), ("_alpha", 1.0 - opacity), ("_ior", 0.3)];
        (if metal > 0.0 { "_blend" } else { "_glass" }, transparency)
    } else if appearance.is_emissive() {
        // The reader computes emission as `_emit * (2 + 1.5 * _flux)`, with `_flux` from 0 to 4.
        let flux = ((emission - 2.0).max(0.0) / 1.5).ceil().min(4.0);
        ("_emit", vec![("_emit", (emission / (2.0 + 1.5 * flux)).min(1.0)), ("_flux", flux)])
    } else {
        (if metal > 0.0 || roughness < 1.0 { "_metal" } else { "_diffuse" }, Vec::new())
    };
    if metal > 0.0 {
        amounts.push(("_metal", metal));
    }
    amounts.push(("_rough", roughness));
    let amounts = amounts.into_iter().map(|(key, amount)| (key, amount.to_string()));
    dictionary(&Vec::from_iter([("_type", kind.to_owned())].into_iter().chain(amounts)))
}

fn write_section(name: &[u8; 4], parts: &[&[u8]], out: &mut impl Write) -> io::Result<()> {
    let size = ints([parts.iter().map(|part| part.len() as i32).sum(), 0]);
    [name, &size[..]].iter().chain(parts).try_for_each(|part| out.write_all(part))
}

fn ints(values: impl IntoIterator<Item = i32>) -> Vec<u8> {
    values.into_iter().flat_map(i32::to_le_bytes).collect()
}

fn dictionary(pairs: &[(&str, String)]) -> Vec<u8> {
    let strings = pairs.iter().flat_map(|(key, value)| [key.as_bytes(), value.as_bytes()]);
    let strings = strings.flat_map(|bytes| [&ints([bytes.len() as i32]), bytes].concat());
    ints([pairs.len() as i32]).into_iter().chain(strings).collect()
}
