//! The exports for dirty chunks, ray casts and JavaScript's `Halver` class.

use bitvox_mesh::{BlockTable, ChunkView, Halver, Lighter, RayHit, cast_ray, dirty_chunks};

use crate::chunks::Chunks;
use crate::host::{ask_voxel, report, send_array};
use crate::inputs::Inputs;
use crate::mesher::kinds;

/// Reads a voxel and the size of a chunk from the `Slot::Layout` buffer.
fn voxel_and_chunk_size(inputs: &Inputs) -> ([i32; 3], [usize; 3]) {
    let [voxel, size] = inputs.layout();
    (voxel.map(|at| at as i32), size)
}

#[unsafe(no_mangle)]
extern "C" fn dirty_meshes(inputs: &Inputs, reach: usize) {
    let (voxel, size) = voxel_and_chunk_size(inputs);
    send_array(&Vec::from_iter(dirty_chunks(voxel, size, reach)));
}

#[unsafe(no_mangle)]
extern "C" fn dirty_light(inputs: &Inputs, bottom: i32) {
    let (voxel, size) = voxel_and_chunk_size(inputs);
    send_array(&Vec::from_iter(Lighter::dirty_chunks(voxel, size, bottom)));
}

/// Casts a ray against the boxes of a table's blocks, or against whole voxels if there is no table.
/// If it hits, sends the voxel, the adjacent voxel, the face and the distance.
///
/// JavaScript answers `ask_voxel`, and may call other exports meanwhile. So the ray is passed by
/// value, and not in an input buffer.
#[unsafe(no_mangle)]
extern "C" fn ray_cast(
    table: Option<&BlockTable>,
    x: f64,
    y: f64,
    z: f64,
    along_x: f64,
    along_y: f64,
    along_z: f64,
    reach: f64,
) {
    let origin = [x, y, z];
    let direction = [along_x, along_y, along_z];
    report(|| {
        let hit = match table {
            Some(table) => table.cast_ray(origin, direction, reach, ask_voxel)?,
            None => cast_ray(origin, direction, reach, |voxel| ask_voxel(voxel) != 0),
        };
        if let Some(hit @ RayHit { voxel, face, distance }) = hit {
            let [voxel, adjacent] = [voxel, hit.adjacent()].map(|voxel| voxel.map(f64::from));
            send_array(&[voxel, adjacent, [f64::from(face as u8), distance, 0.0]]);
        }
        Ok(())
    });
}

/// The halver and the reusable output buffer of one JavaScript `Halver`.
struct HalverState {
    halver: Halver,
    ids: Vec<u16>,
}

/// Makes a halver for a table, or for the kinds in the `Slot::Kinds` buffer if there is no table.
#[unsafe(no_mangle)]
extern "C" fn halver_new(inputs: &Inputs, table: Option<&BlockTable>) -> Box<HalverState> {
    let halver = table.map_or_else(|| Halver::from_kinds(kinds(inputs)), Halver::new);
    Box::new(HalverState { halver, ids: Vec::new() })
}

#[unsafe(no_mangle)]
extern "C" fn halver_free(_: Box<HalverState>) {}

/// Halves one chunk or eight. Unless all are missing, sends the result's size and then its ids.
#[unsafe(no_mangle)]
extern "C" fn halver_halve(state: &mut HalverState, inputs: &Inputs, has_eight: bool) {
    let HalverState { halver, ids } = state;
    report(|| {
        let coarse = if has_eight {
            let chunks = Chunks::new(inputs)?;
            halver.halve_eight(|offset| chunks.at(offset), ids)?
        } else {
            Some(halver.halve(Chunks::only(inputs)?, ids)?)
        };
        if let Some(size) = coarse.as_ref().map(ChunkView::size) {
            send_array(&size);
            send_array(ids);
        }
        Ok(())
    });
}
