//! One padded chunk at a time.

use bitvox::{Algorithm, Block, Face, Mesh, Mesher, Triangles, Voxels, VoxelsError};

use crate::host::{give, report};
use crate::inputs::{Inputs, Slot};

/// Numbered as in `src/mesher.js`.
const KINDS: [Block; 4] = [Block::Opaque, Block::Air, Block::Translucent, Block::Custom];

struct State {
    mesher: Mesher,
    mesh: Mesh,
    custom: Vec<[u16; 4]>,
    triangles: Triangles,
}

#[unsafe(no_mangle)]
extern "C" fn mesher_new(inputs: &Inputs, ao: bool) -> Box<State> {
    let kinds = inputs.get::<u8>(Slot::Rule);
    let mesher = Mesher::new(Algorithm::BinaryGreedy)
        .with_ao(ao)
        .with_blocks(|id| KINDS[usize::from(kinds[usize::from(id)])]);
    let (mesh, custom, triangles) = Default::default();
    Box::new(State { mesher, mesh, custom, triangles })
}

#[unsafe(no_mangle)]
extern "C" fn mesher_free(_: Box<State>) {}

/// Refuses a size or strides that no chunk can have, before any ids are copied.
#[unsafe(no_mangle)]
extern "C" fn chunk_check(inputs: &Inputs) {
    let [size, strides] = inputs.layout();
    report(|| match Voxels::new::<u8>(&[], size, strides) {
        Ok(_) | Err(VoxelsError::ShortIds { .. }) => Ok(()),
        Err(error) => Err(error.into()),
    });
}

/// Gives the quads, the groups, the light and the custom voxels.
#[unsafe(no_mangle)]
extern "C" fn mesher_mesh(state: &mut State, inputs: &Inputs, id_bytes: usize, has_light: bool) {
    let State { mesher, mesh, custom, .. } = state;
    let [size, strides] = inputs.layout();
    report(|| {
        let voxels = match id_bytes {
            1 => Voxels::new::<u8>(inputs.get(Slot::Ids), size, strides)?,
            _ => Voxels::new::<u16>(inputs.get(Slot::Ids), size, strides)?,
        };
        let voxels = if has_light { voxels.with_light(inputs.get(Slot::Light))? } else { voxels };
        mesher.mesh_voxels(voxels, mesh);

        let halves = [Mesh::opaque, Mesh::translucent];
        let mut groups = [0; 13];
        for group in 0..12 {
            groups[group + 1] = groups[group] + halves[group / 6](mesh, Face::ALL[group % 6]).len();
        }
        custom.clear();
        custom.extend(
            mesh.custom().iter().map(|&([x, y, z], id)| [x.into(), y.into(), z.into(), id]),
        );
        give(mesh.quads());
        give(&groups);
        give(mesh.light());
        give(custom);
        Ok(())
    });
}

/// Gives seven arrays of opaque triangles, then seven of translucent ones.
#[unsafe(no_mangle)]
extern "C" fn mesher_triangles(State { mesh, triangles, .. }: &mut State) {
    triangles.fill(mesh);
    for half in [triangles.opaque(), triangles.translucent()] {
        give(half.positions);
        give(half.normals);
        give(half.uvs);
        give(half.ids);
        give(half.occlusion);
        give(half.indices);
        give(half.light);
    }
}
