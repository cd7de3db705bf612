//! Meshes stored chunks of blocks into vertices.

use std::fmt;

use glam::IVec3;

use super::gather::Gatherer;
use super::vertex_writer::VertexWriter;
use super::{BlockClass, BlockTable, BlockVertex, Pass, Patch, PatchMesher, Patches};
use crate::stored::{Neighbourhood, Piece, Storage, pieces};
use crate::{Algorithm, ChunkError, ChunkLight, ChunkView, Face, Light, Mesh, Mesher};

/// The vertices of one chunk of blocks, in three passes. Reuse one, and meshing stops allocating.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BlockMesh {
    passes: [Vec<BlockVertex>; 3],
    skirts: [Vec<BlockVertex>; 6],
}

impl BlockMesh {
    /// The vertices of one pass: four for each quad, counter-clockwise from the front.
    /// [`quad_indices`](crate::quad_indices) gives each quad's triangles.
    #[inline]
    pub fn vertices(&self, pass: Pass) -> &[BlockVertex] {
        &self.passes[pass as usize]
    }

    /// The skirt of one side: the opaque faces of cubes and shapes there that the next chunk hides.
    /// Draw it in the opaque pass while that chunk is drawn at another level of detail.
    ///
    /// It is empty unless the mesher was made [`with_skirts`](BlockMesher::with_skirts).
    #[inline]
    pub fn skirt(&self, side: Face) -> &[BlockVertex] {
        &self.skirts[side as usize]
    }

    fn clear(&mut self) {
        for vertices in self.passes.iter_mut().chain(&mut self.skirts) {
            vertices.clear();
        }
    }
}

/// Meshes chunks of the blocks in a [`BlockTable`], one at a time. Keep one for each thread.
///
/// ```
/// use bitvox_mesh::{BlockMesh, BlockMesher, BlockTable, BlockType, ChunkView, Pass};
///
/// let table = BlockTable::new([BlockType::cube([0; 6]), BlockType::fluid([1; 6])])?;
/// // An endless lake. The chunk in the middle is water, on stone and under air.
/// let chunk_at = |[_, y, _]: [i32; 3]| (y <= 0).then(|| ChunkView::uniform((y + 1) as u16, [16; 3]));
///
/// let mut mesh = BlockMesh::default();
/// BlockMesher::new().mesh_chunk(&table, chunk_at, None, &mut mesh)?;
///
/// // The surface is one quad, a ninth of a block below the top of the chunk.
/// let surface = mesh.vertices(Pass::Translucent);
/// assert_eq!(surface.len(), 4);
/// assert!((surface[0].unpack(&table).position[1] - (16.0 - 1.0 / 9.0)).abs() < 0.001);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct BlockMesher {
    cube_mesher: Mesher,
    /// The first id that `cube_mesher` takes to be opaque, if it has been given a rule. Tables that
    /// agree on this id have the same rule.
    first_opaque_cube: Option<u16>,
    has_skirts: bool,
    gatherer: Gatherer,
    patch_mesher: PatchMesher,
    quads: Mesh,
    patches: Patches,
    cell_light: Vec<[Light; 4]>,
}

impl Default for BlockMesher {
    fn default() -> Self {
        Self::new()
    }
}

impl BlockMesher {
    /// A mesher with ambient occlusion on and skirts off.
    pub fn new() -> Self {
        Self {
            cube_mesher: Mesher::new(Algorithm::BinaryGreedy).with_ao(true),
            first_opaque_cube: None,
            has_skirts: false,
            gatherer: Gatherer::default(),
            patch_mesher: PatchMesher::with_covered_surfaces(),
            quads: Mesh::default(),
            patches: Patches::default(),
            cell_light: Vec::new(),
        }
    }

    /// Turns ambient occlusion on or off. Only opaque cubes cast it.
    #[must_use]
    pub fn with_ao(self, ao: bool) -> Self {
        Self { cube_mesher: self.cube_mesher.with_ao(ao), ..self }
    }

    /// Turns [skirts](BlockMesh::skirt) on or off. Only worlds with levels of detail need them.
    #[must_use]
    pub fn with_skirts(self, has_skirts: bool) -> Self {
        Self { has_skirts, ..self }
    }

    /// Replaces the contents of `mesh` with the visible faces of a chunk.
    ///
    /// `chunk_at` gives the chunk at an offset from `[-1; 3]` to `[1; 3]`, where `[0; 3]` is the one
    /// to mesh. `None` is air, whatever id 0 is. The chunks must have one size, but may be stored in
    /// different ways.
    ///
    /// With the chunk's `light`, each vertex gets smooth light. Without it, each has full sky light
    /// and no block light. The bytes of [`ChunkView::with_light`] are not read.
    ///
    /// # Errors
    /// If a size is wrong, or a voxel that is read has an index past the end of its palette or an id
    /// past the end of `table`. `mesh` is then empty.
    pub fn mesh_chunk<'a>(
        &mut self,
        table: &BlockTable,
        chunk_at: impl FnMut([i32; 3]) -> Option<ChunkView<'a>>,
        light: Option<&ChunkLight>,
        mesh: &mut BlockMesh,
    ) -> Result<(), ChunkError> {
        mesh.clear();
        let mut chunks = Neighbourhood::EMPTY;
        let Some(chunks) = chunks.fill(chunk_at)? else { return Ok(()) };
        self.mesh_pieces(table, chunks, light, mesh).inspect_err(|_| mesh.clear())
    }

    fn mesh_pieces(
        &mut self,
        table: &BlockTable,
        chunks: &Neighbourhood,
        light: Option<&ChunkLight>,
        mesh: &mut BlockMesh,
    ) -> Result<(), ChunkError> {
        if let Some(size) = light.map(ChunkLight::size).filter(|&size| size != chunks.size) {
            return Err(ChunkError::LightSize { size, expected: chunks.size });
        }
        if has_no_faces(table, chunks, self.has_skirts) {
            return Ok(());
        }
        self.set_rule(table);
        let daylight = ChunkLight::default();
        let light = light.unwrap_or(&daylight);
        pieces(chunks.size).try_for_each(|piece| self.mesh_piece(table, chunks, piece, light, mesh))
    }

    /// Tells the cube mesher what kind of block each sorted id is, unless it knows already.
    fn set_rule(&mut self, table: &BlockTable) {
        let first_opaque_cube = Some(table.first_id(BlockClass::Wet));
        if self.first_opaque_cube != first_opaque_cube {
            self.first_opaque_cube = first_opaque_cube;
            self.cube_mesher = self.cube_mesher.fork().with_blocks(|id| table.cube_kind(id));
        }
    }

    fn mesh_piece(
        &mut self,
        table: &BlockTable,
        chunks: &Neighbourhood,
        piece: Piece,
        light: &ChunkLight,
        mesh: &mut BlockMesh,
    ) -> Result<(), ChunkError> {
        let Self { cube_mesher, gatherer, patch_mesher, quads, patches, cell_light, .. } = self;
        let blocks = gatherer.gather(table, chunks, piece)?;
        // A user's blocks have no random variants, so the chunk's position does not matter.
        patch_mesher.mesh((cube_mesher, table), (IVec3::ZERO, blocks), quads, patches);

        let mut writer = VertexWriter::new(table, light, piece.low, cell_light);
        for face in Face::ALL {
            for &quad in quads.opaque(face) {
                let patch = Patch::from_quad(quad, table.sorted_entry(quad.id()).side(face));
                writer.write(patch, &mut mesh.passes[Pass::Opaque as usize]);
            }
        }
        for &patch in patches.outer.iter().chain(&patches.inner) {
            writer.write(patch, &mut mesh.passes[writer.pass(patch) as usize]);
        }
        if self.has_skirts {
            for side in Face::ALL.into_iter().filter(|&side| touches(piece, side, chunks.size)) {
                let out = &mut mesh.skirts[side as usize];
                blocks.skirt(table, side, |patch| writer.write(patch, out));
                patch_mesher.skirt_of_shapes(table, blocks, side, |patch| writer.write(patch, out));
            }
        }
        Ok(())
    }
}

/// Whether a piece reaches one side of its chunk.
fn touches(piece: Piece, side: Face, chunk_size: [usize; 3]) -> bool {
    let axis = side.axis();
    let low = piece.low[axis];
    if side.is_positive() { low + piece.size[axis] == chunk_size[axis] } else { low == 0 }
}

/// Whether the uniform chunks among `chunks` are enough to show that the one in the middle has no
/// faces: it is air, or it is cubes that all six neighbours hide.
fn has_no_faces(table: &BlockTable, chunks: &Neighbourhood, has_skirts: bool) -> bool {
    let uniform_id = |offset: [i32; 3]| match chunks.chunk(offset)?.storage {
        Storage::Uniform(id) => table.sorted_id(id),
        _ => None,
    };
    let Some(id) = uniform_id([0; 3]) else { return false };
    let class = |id: u16| table.sorted_entry(id).class;
    let hides = |face: Face| {
        uniform_id(face.normal())
            .is_some_and(|other| other == id || class(other) == BlockClass::Opaque)
    };
    match class(id) {
        BlockClass::Air => true,
        BlockClass::Opaque if has_skirts => false,
        BlockClass::Source | BlockClass::Glass | BlockClass::Opaque => {
            Face::ALL.into_iter().all(hides)
        }
        _ => false,
    }
}

impl fmt::Debug for BlockMesher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BlockMesher")
            .field("ao", &self.cube_mesher.has_ao())
            .field("skirts", &self.has_skirts)
            .finish_non_exhaustive()
    }
}
