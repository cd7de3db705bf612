//! Vertex arrays, as C sees them.

use bitvox::Buffers;

use crate::pointers::start;

/// Indexed triangles: four vertices and six indices for each quad. An empty array is null.
#[repr(C)]
#[derive(Default)]
pub struct bitvox_triangles {
    /// Of every array but `indices`.
    pub vertex_count: usize,
    /// Three for each vertex.
    pub positions: *const f32,
    /// Three for each vertex: a unit vector that points out of the solid.
    pub normals: *const f32,
    /// Two for each vertex, from 0 to the quad's size, so that a repeating texture tiles once a voxel.
    pub uvs: *const f32,
    /// One for each vertex.
    pub ids: *const u32,
    /// One for each vertex, from 0 (dark) to 1 (open).
    pub occlusion: *const f32,
    /// One for each vertex: the light in front of the face, or 0 if none was given. Null for a volume.
    pub light: *const u32,
    /// Of `indices`.
    pub index_count: usize,
    /// Three for each triangle, counter-clockwise from outside.
    pub indices: *const u32,
}

impl From<Buffers<'_>> for bitvox_triangles {
    fn from(buffers: Buffers) -> Self {
        Self {
            vertex_count: buffers.positions.len(),
            positions: start(buffers.positions).cast(),
            normals: start(buffers.normals).cast(),
            uvs: start(buffers.uvs).cast(),
            ids: start(buffers.ids),
            occlusion: start(buffers.occlusion),
            light: start(buffers.light),
            index_count: buffers.indices.len(),
            indices: start(buffers.indices),
        }
    }
}
