//! The C struct that points to a mesh's vertex and index arrays.

use bitvox_mesh::Buffers;

use crate::pointers::ptr_or_null;

/// Indexed triangles: four vertices and six indices for each quad, and then any vertices that make
/// the triangles watertight. An empty array is null.
#[repr(C)]
#[derive(Default)]
pub struct bitvox_triangles {
    /// The number of vertices in each array other than `indices`.
    pub vertex_count: usize,
    /// The x, y and z of each vertex.
    pub positions: *const f32,
    /// Three floats for each vertex: a unit vector that points out of the solid.
    pub normals: *const f32,
    /// Two texture coordinates for each vertex. They run from 0 to the quad's size in voxels, so a
    /// repeating texture tiles once per voxel.
    pub uvs: *const f32,
    /// The voxel id of each vertex.
    pub ids: *const u32,
    /// The ambient occlusion of each vertex, from 0 (dark) to 1 (open).
    pub occlusion: *const f32,
    /// For each vertex, the light of the voxel in front of its face, or 0 if you passed no light.
    /// Null in the mesh of a volume.
    pub light: *const u32,
    /// The length of `indices`.
    pub index_count: usize,
    /// Three vertex indices for each triangle, counter-clockwise as seen from outside.
    pub indices: *const u32,
}

impl From<Buffers<'_>> for bitvox_triangles {
    fn from(buffers: Buffers) -> Self {
        Self {
            vertex_count: buffers.positions.len(),
            positions: ptr_or_null(buffers.positions).cast(),
            normals: ptr_or_null(buffers.normals).cast(),
            uvs: ptr_or_null(buffers.uvs).cast(),
            ids: ptr_or_null(buffers.ids),
            occlusion: ptr_or_null(buffers.occlusion),
            light: ptr_or_null(buffers.light),
            index_count: buffers.indices.len(),
            indices: ptr_or_null(buffers.indices),
        }
    }
}
