//! The export behind JavaScript's `mesh` function, which meshes a whole volume in one call.

use bitvox_formats::volume::{Integer, Volume};

use crate::host::{Result, report, send_array};
use crate::inputs::{Inputs, Slot};

/// Meshes a volume. `x`, `y` and `z` are the size of one voxel. Sends five vertex attribute arrays
/// and the index array, then the number of opaque indices. Ids are only compared, so signed ids are
/// read as unsigned.
#[unsafe(no_mangle)]
extern "C" fn volume_mesh(
    inputs: &Inputs,
    id_bytes: usize,
    ao: bool,
    watertight: bool,
    x: f32,
    y: f32,
    z: f32,
) {
    report(|| match id_bytes {
        1 => mesh::<u8>(inputs, ao, watertight, [x, y, z]),
        2 => mesh::<u16>(inputs, ao, watertight, [x, y, z]),
        _ => mesh::<u32>(inputs, ao, watertight, [x, y, z]),
    });
}

fn mesh<T: Integer>(inputs: &Inputs, ao: bool, watertight: bool, spacing: [f32; 3]) -> Result {
    let [size, strides] = inputs.layout();
    let volume = Volume::<T>::new(inputs.get(Slot::Ids), size, strides.map(usize::cast_signed))?
        .with_ao(ao)
        .with_watertight(watertight)
        .with_translucent(inputs.get(Slot::Kinds).iter().copied())
        .with_spacing(spacing)?;
    let buffers = volume.mesh()?.buffers()?;
    send_array(&buffers.positions);
    send_array(&buffers.normals);
    send_array(&buffers.uvs);
    send_array(&buffers.ids);
    send_array(&buffers.occlusion);
    send_array(&buffers.indices);
    send_array(&[buffers.opaque_indices]);
    Ok(())
}
