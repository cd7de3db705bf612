//! A whole volume in one call.

use bitvox::{Integer, Volume};

use crate::host::{Result, give, report};
use crate::inputs::{Inputs, Slot};

/// Gives six arrays of triangles, then the number of opaque indices. Ids are only compared, so
/// signed ones are read as unsigned.
#[unsafe(no_mangle)]
extern "C" fn volume_mesh(inputs: &Inputs, id_bytes: usize, ao: bool, x: f32, y: f32, z: f32) {
    report(|| match id_bytes {
        1 => mesh::<u8>(inputs, ao, [x, y, z]),
        2 => mesh::<u16>(inputs, ao, [x, y, z]),
        _ => mesh::<u32>(inputs, ao, [x, y, z]),
    });
}

fn mesh<T: Integer>(inputs: &Inputs, ao: bool, spacing: [f32; 3]) -> Result {
    let [size, strides] = inputs.layout();
    let volume = Volume::<T>::new(inputs.get(Slot::Ids), size, strides.map(usize::cast_signed))?
        .with_ao(ao)
        .with_translucent(inputs.get(Slot::Rule).iter().copied())
        .with_spacing(spacing)?;
    let buffers = volume.mesh()?.buffers()?;
    give(&buffers.positions);
    give(&buffers.normals);
    give(&buffers.uvs);
    give(&buffers.ids);
    give(&buffers.occlusion);
    give(&buffers.indices);
    give(&[buffers.opaque_indices]);
    Ok(())
}
