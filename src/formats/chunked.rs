//! Anything that can be meshed whole, a chunk at a time.

use glam::IVec3;

use super::Piece;
use crate::mesh::{Mesh, Mesher, join_waters};
use crate::voxel::{PaddedChunk, Palette};

/// Voxels in parts, which threads can share out.
pub(crate) trait Chunked: Sync {
    fn palette(&self) -> &Palette;

    fn parts(&self) -> usize;

    /// Puts each chunk of a part into `chunk` in turn, and calls `visit` with its lowest voxel.
    fn for_each_chunk(
        &self,
        part: usize,
        chunk: &mut PaddedChunk,
        visit: &mut dyn FnMut(IVec3, &PaddedChunk),
    );
}

/// Meshes parts, with memory of its own. Each thread needs one.
pub(crate) struct PieceMaker<'a> {
    voxels: &'a dyn Chunked,
    mesher: Mesher,
    chunk: PaddedChunk,
    mesh: Mesh,
}

impl<'a> PieceMaker<'a> {
    /// The mesher is told which materials are translucent.
    pub fn new(voxels: &'a dyn Chunked, mesher: Mesher) -> Self {
        let mesher = mesher.with_translucent(voxels.palette().translucent());
        Self { voxels, mesher, chunk: PaddedChunk::default(), mesh: Mesh::default() }
    }

    /// `watch` sees each chunk too.
    pub fn make(&mut self, part: usize, mut watch: impl FnMut(IVec3, &PaddedChunk)) -> Vec<Piece> {
        let (Self { voxels, mesher, chunk, mesh }, mut pieces) = (self, Vec::new());
        voxels.for_each_chunk(part, chunk, &mut |origin, chunk| {
            watch(origin, chunk);
            mesher.mesh(chunk, mesh);
            join_waters(mesh, chunk, voxels.palette());
            pieces.push(Piece { origin, quads: mesh.quads().to_vec() });
        });
        pieces
    }
}
