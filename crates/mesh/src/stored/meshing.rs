//! Meshes a stored chunk: gathers it into a padded array, in pieces if it is too large for one.

use super::{ChunkError, ChunkView, Neighbourhood};
use crate::voxel::{CHUNK, Ids, Layout};
use crate::{Mesh, Mesher, Voxels};

/// A box of a chunk that is small enough for a mesher.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Piece {
    /// The position of the piece's lowest voxel in the chunk.
    pub low: [usize; 3],
    /// The size of the piece, without padding.
    pub size: [usize; 3],
}

/// Cuts a chunk into pieces of at most 62 voxels a side. A longer side is cut after 32 voxels.
pub(crate) fn pieces(size: [usize; 3]) -> impl ExactSizeIterator<Item = Piece> {
    let counts = size.map(|side| side.div_ceil(CHUNK));
    (0..counts[0] * counts[1] * counts[2]).map(move |index| {
        let halves =
            [index % counts[0], index / counts[0] / counts[2], index / counts[0] % counts[2]];
        let low = halves.map(|half| 32 * half);
        let size = [0, 1, 2].map(|axis| match counts[axis] {
            1 => size[axis],
            _ => (size[axis] - low[axis]).min(32),
        });
        Piece { low, size }
    })
}

/// The memory that [`Mesher::mesh_chunk`] reuses from chunk to chunk.
#[derive(Default)]
pub(crate) struct PaddingBuffers {
    ids: Vec<u16>,
    light: Vec<u8>,
    /// The mesh of each piece of a chunk that has several.
    piece_meshes: Vec<Mesh>,
}

impl Mesher {
    /// Replaces the contents of `mesh` with the surface of a chunk that has no padding.
    ///
    /// `chunk_at` gives the chunk at an offset from `[-1; 3]` to `[1; 3]`, where `[0; 3]` is the one
    /// to mesh. `None` is air. The chunks must have one size, but may be stored in different ways.
    /// If the chunk in the middle has [light](ChunkView::with_light), a neighbour with none is dark.
    ///
    /// The quads are those that [`mesh_voxels`](Self::mesh_voxels) makes from a padded copy. A side
    /// of 63 or 64 voxels is meshed in two parts, and quads do not merge across its 32nd voxel.
    ///
    /// ```
    /// use bitvox_mesh::{Algorithm, ChunkView, Mesh, Mesher};
    ///
    /// // An endless plain of id 7, whose surface is at the top of the chunk in the middle.
    /// let chunk_at = |[_, y, _]: [i32; 3]| (y <= 0).then(|| ChunkView::uniform(7, [32; 3]));
    /// let mut mesh = Mesh::default();
    /// Mesher::new(Algorithm::BinaryGreedy).mesh_chunk(chunk_at, &mut mesh)?;
    /// assert_eq!((mesh.quads().len(), mesh.quads()[0].size()), (1, [32, 32]));
    /// # Ok::<(), bitvox_mesh::ChunkError>(())
    /// ```
    ///
    /// # Errors
    /// If a size is wrong, a voxel that is read has an index past the end of its palette, or a
    /// neighbour is missing and no id is air. `mesh` is then empty.
    pub fn mesh_chunk<'a>(
        &mut self,
        chunk_at: impl FnMut([i32; 3]) -> Option<ChunkView<'a>>,
        mesh: &mut Mesh,
    ) -> Result<(), ChunkError> {
        mesh.clear();
        let Some(chunks) = Neighbourhood::new(chunk_at)? else { return Ok(()) };
        // The buffers are moved out, so that the mesher can be borrowed while they are.
        let mut buffers = std::mem::take(&mut self.padding);
        let result = buffers.mesh(self, &chunks, mesh);
        self.padding = buffers;
        result
    }
}

impl PaddingBuffers {
    fn mesh(
        &mut self,
        mesher: &mut Mesher,
        chunks: &Neighbourhood,
        mesh: &mut Mesh,
    ) -> Result<(), ChunkError> {
        let count = pieces(chunks.size).len();
        if count == 1 {
            let whole = Piece { low: [0; 3], size: chunks.size };
            let voxels = self.pad(mesher, chunks, whole)?;
            mesher.mesh_voxels(voxels, mesh);
        } else {
            self.piece_meshes.resize_with(8, Mesh::default);
            for (index, piece) in pieces(chunks.size).enumerate() {
                let mut piece_mesh = std::mem::take(&mut self.piece_meshes[index]);
                let voxels = self.pad(mesher, chunks, piece)?;
                mesher.mesh_voxels(voxels, &mut piece_mesh);
                piece_mesh.translate(piece.low);
                self.piece_meshes[index] = piece_mesh;
            }
            mesh.concatenate(&self.piece_meshes[..count]);
        }
        mesh.size = chunks.size;
        Ok(())
    }

    /// Gathers a piece and one layer of the voxels around it.
    fn pad(
        &mut self,
        mesher: &Mesher,
        chunks: &Neighbourhood,
        piece: Piece,
    ) -> Result<Voxels<'_>, ChunkError> {
        let air = match mesher.rules.blocks.non_opaque::<u16>().air {
            Some(air) => air,
            None if chunks.is_complete() => 0,
            None => return Err(ChunkError::NoAir),
        };
        let middle = chunks.middle();
        let low = piece.low.map(|at| at as i32 - 1);
        // The copy keeps the chunk's order of axes, so that whole rows are copied.
        let layout =
            Layout::ordered(piece.size.map(|side| side + 2), middle.layout.axes_by_stride());
        let len = layout.size.iter().product();
        let ids = first_elements(&mut self.ids, len);
        chunks.copy_box(low, layout, air, ids)?;
        let light = middle.light.map(|_| {
            let light = first_elements(&mut self.light, len);
            chunks.copy_light(low, layout, light);
            &*light
        });
        Ok(Voxels { ids: Ids::Words(ids), light, layout })
    }
}

/// The first `len` elements of `buffer`, which grows if it is too short.
fn first_elements<T: Copy + Default>(buffer: &mut Vec<T>, len: usize) -> &mut [T] {
    if buffer.len() < len {
        buffer.resize(len, T::default());
    }
    &mut buffer[..len]
}
