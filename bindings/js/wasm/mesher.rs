//! The exports behind JavaScript's `Mesher` class, which meshes one padded or stored chunk at a time.

use bitvox_mesh::{
    Algorithm, Block, Mesh, Mesher, PackedVertices, Triangles, Voxels, VoxelsError, quad_indices,
};

use crate::chunks::Chunks;
use crate::host::{report, send_array};
use crate::inputs::{Inputs, Slot};

/// The block kind that each number in the `Slot::Kinds` buffer stands for. The order must match
/// `KINDS` in `src/kinds.js`.
const KINDS: [Block; 4] = [Block::Opaque, Block::Air, Block::Translucent, Block::Custom];

/// The mesher and the reusable output buffers of one JavaScript `Mesher`.
struct State {
    mesher: Mesher,
    mesh: Mesh,
    custom: Vec<[u16; 4]>,
    triangles: Triangles,
    vertices: PackedVertices,
}

impl State {
    /// Sends the latest mesh as four arrays: quads, group offsets, light and custom voxels.
    fn send_mesh(&mut self) {
        let Self { mesh, custom, .. } = self;
        custom.clear();
        custom.extend(
            mesh.custom().iter().map(|&([x, y, z], id)| [x.into(), y.into(), z.into(), id]),
        );
        send_array(mesh.quads());
        send_array(&mesh.group_offsets());
        send_array(mesh.light());
        send_array(custom);
    }
}

/// The block kind of each id, from the `Slot::Kinds` buffer.
pub fn kinds(inputs: &Inputs) -> impl Fn(u16) -> Block {
    let kinds = inputs.get::<u8>(Slot::Kinds);
    |id| KINDS[usize::from(kinds[usize::from(id)])]
}

#[unsafe(no_mangle)]
extern "C" fn mesher_new(inputs: &Inputs, ao: bool, watertight: bool) -> Box<State> {
    Box::new(State {
        mesher: Mesher::new(Algorithm::BinaryGreedy).with_ao(ao).with_blocks(kinds(inputs)),
        mesh: Mesh::default(),
        custom: Vec::new(),
        triangles: Triangles::default().with_watertight(watertight),
        vertices: PackedVertices::default(),
    })
}

#[unsafe(no_mangle)]
extern "C" fn mesher_free(_: Box<State>) {}

/// Empties the latest mesh.
#[unsafe(no_mangle)]
extern "C" fn mesher_clear(state: &mut State) {
    state.mesh.clear();
}

/// Reports an error if the size or the strides are invalid for a chunk. JavaScript calls this
/// before it copies any ids.
#[unsafe(no_mangle)]
extern "C" fn chunk_check(inputs: &Inputs) {
    let [size, strides] = inputs.layout();
    report(|| match Voxels::new::<u8>(&[], size, strides) {
        Ok(_) | Err(VoxelsError::ShortIds { .. }) => Ok(()),
        Err(error) => Err(error.into()),
    });
}

/// Meshes a padded chunk, and sends the mesh.
#[unsafe(no_mangle)]
extern "C" fn mesher_mesh(state: &mut State, inputs: &Inputs, id_bytes: usize, has_light: bool) {
    let [size, strides] = inputs.layout();
    report(|| {
        let voxels = match id_bytes {
            1 => Voxels::new::<u8>(inputs.get(Slot::Ids), size, strides)?,
            _ => Voxels::new::<u16>(inputs.get(Slot::Ids), size, strides)?,
        };
        let voxels = if has_light { voxels.with_light(inputs.get(Slot::Light))? } else { voxels };
        state.mesher.mesh_voxels(voxels, &mut state.mesh);
        state.send_mesh();
        Ok(())
    });
}

/// Meshes a stored chunk or its skirts, and sends the mesh.
#[unsafe(no_mangle)]
extern "C" fn mesher_mesh_chunk(state: &mut State, inputs: &Inputs, wants_skirts: bool) {
    report(|| {
        let chunks = Chunks::new(inputs)?;
        let chunk_at = |offset| chunks.at(offset);
        if wants_skirts {
            state.mesher.mesh_skirts(chunk_at, &mut state.mesh)?;
        } else {
            state.mesher.mesh_chunk(chunk_at, &mut state.mesh)?;
        }
        state.send_mesh();
        Ok(())
    });
}

/// Converts the latest mesh into triangles. Sends seven arrays for the opaque triangles, then seven
/// for the translucent triangles.
#[unsafe(no_mangle)]
extern "C" fn mesher_triangles(state: &mut State) {
    let State { mesh, triangles, .. } = state;
    triangles.fill(mesh);
    for buffers in [triangles.opaque(), triangles.translucent()] {
        send_array(buffers.positions);
        send_array(buffers.normals);
        send_array(buffers.uvs);
        send_array(buffers.ids);
        send_array(buffers.occlusion);
        send_array(buffers.indices);
        send_array(buffers.light);
    }
}

/// Converts the latest mesh into packed vertices. Sends the opaque ones, then the translucent ones.
#[unsafe(no_mangle)]
extern "C" fn mesher_vertices(state: &mut State) {
    let State { mesh, vertices, .. } = state;
    vertices.fill(mesh);
    send_array(vertices.opaque());
    send_array(vertices.translucent());
}

/// Sends the indices of the triangles of `quads` quads.
#[unsafe(no_mangle)]
extern "C" fn indices_of_quads(quads: u32) {
    send_array(&Vec::from_iter((0..quads).map(quad_indices)));
}
