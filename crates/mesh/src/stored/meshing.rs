//! Meshes a stored chunk: gathers it into a padded array, in pieces if it is too large for one.

use fearless_simd::Level as Isa;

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
    padded: PaddedCopy,
    /// The mesh of each piece of a chunk that has several.
    piece_meshes: Vec<Mesh>,
}

/// The ids and the light of one piece with its padding.
#[derive(Default)]
struct PaddedCopy {
    ids: Vec<u16>,
    light: Vec<u8>,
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
        let mut chunks = Neighbourhood::EMPTY;
        let Some(chunks) = chunks.fill(chunk_at)? else { return Ok(()) };
        // The buffers are moved out, so that the mesher can be borrowed while they are.
        let mut buffers = std::mem::take(&mut self.padding);
        let result = buffers.mesh(self, chunks, mesh);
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
        let blocks = &mesher.rules.blocks;
        let isa = mesher.instructions.isa;
        let air = blocks.non_opaque::<u16>().air;
        if air.is_none() && !chunks.is_complete() {
            return Err(ChunkError::NoAir);
        }
        // Buried chunks, and the layers of air at the top of a chunk, are not even gathered.
        let height = match air {
            _ if chunks.is_uniform_with_sides(|id| blocks.is_opaque(id)) => 0,
            Some(air) => chunks.middle().height_without(isa, air),
            None => chunks.size[1],
        };
        let Self { padded, piece_meshes } = self;
        let count = pieces(chunks.size).len();
        if piece_meshes.len() < count {
            piece_meshes.resize_with(count, Mesh::default);
        }
        for (mut piece, piece_mesh) in pieces(chunks.size).zip(&mut *piece_meshes) {
            let target = if count == 1 { &mut *mesh } else { piece_mesh };
            piece.size[1] = piece.size[1].min(height.saturating_sub(piece.low[1]));
            target.clear();
            if piece.size[1] > 0 {
                mesher.mesh_voxels(padded.gather(isa, chunks, piece, air.unwrap_or(0))?, target);
            }
            if piece.low != [0; 3] {
                target.translate(piece.low);
            }
        }
        if count > 1 {
            mesh.concatenate(&piece_meshes[..count]);
        }
        mesh.size = chunks.size;
        Ok(())
    }
}

impl PaddedCopy {
    /// Gathers a piece and one layer of the voxels around it. Missing chunks get the id `air`.
    fn gather(
        &mut self,
        isa: Isa,
        chunks: &Neighbourhood,
        piece: Piece,
        air: u16,
    ) -> Result<Voxels<'_>, ChunkError> {
        let middle = chunks.middle();
        let low = piece.low.map(|at| at as i32 - 1);
        // The copy keeps the chunk's order of axes, so that whole rows are copied.
        let layout =
            Layout::ordered(piece.size.map(|side| side + 2), middle.layout.axes_by_stride());
        let len = layout.size.iter().product();
        let ids = first_elements(&mut self.ids, len);
        chunks.copy_box(isa, low, layout, air, ids)?;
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
