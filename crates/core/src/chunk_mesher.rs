//! Meshes the chunks of a [`Source`](crate::Source), for the renderer and the exporters alike.

use bitvox_mesh::{
    FluidBodies, Mesh, Mesher, PaddedChunk, PatchMesher, Patches, Voxels, remove_internal_faces,
};
use glam::IVec3;

use crate::{BlockChunk, Catalogue, Palette};

/// A [`Mesher`] that is set up for the materials or the blocks of one source, with output buffers
/// that it reuses from chunk to chunk. Each thread needs its own.
///
/// The constructors keep the algorithm, instruction set and ambient occlusion setting of the mesher
/// that they are given, and replace its rule for which ids are air, opaque or translucent.
pub struct ChunkMesher {
    mesher: Mesher,
    fluid_bodies: FluidBodies,
    /// Created when the first chunk of blocks is meshed.
    patch_mesher: Option<PatchMesher>,
    mesh: Mesh,
    patches: Patches,
}

impl ChunkMesher {
    fn new(mesher: Mesher) -> Self {
        Self {
            mesher,
            fluid_bodies: FluidBodies([0; 256]),
            patch_mesher: None,
            mesh: Mesh::default(),
            patches: Patches::default(),
        }
    }

    /// Creates a mesher for chunks of `palette`'s materials. All the palette's water materials form
    /// one fluid body: a group of materials with no faces between them.
    pub fn for_materials(mesher: Mesher, palette: &Palette) -> Self {
        let mesher = palette.set_up(mesher);
        Self { fluid_bodies: palette.water_bodies(), ..Self::new(mesher) }
    }

    /// Creates a mesher for chunks of `catalogue`'s blocks, and of any that it gains later.
    pub fn for_blocks(mesher: Mesher, catalogue: &Catalogue) -> Self {
        Self::new(mesher.with_blocks(|id| catalogue.cube_kind(id)))
    }

    /// Creates a mesher for 3D printing: every material is opaque, and ambient occlusion is off.
    pub fn for_solid(mesher: Mesher) -> Self {
        Self::new(mesher.with_ao(false).with_translucent([]))
    }

    /// Replaces the groups of materials that [`join_fluids`](Self::join_fluids) treats as one body.
    #[must_use]
    pub fn with_fluid_bodies(self, fluid_bodies: FluidBodies) -> Self {
        Self { fluid_bodies, ..self }
    }

    /// Meshes a chunk of materials. Call [`join_fluids`](Self::join_fluids) next. That is a separate
    /// step so that a caller can time the meshing algorithm alone.
    #[inline]
    pub fn mesh_materials(&mut self, chunk: &PaddedChunk) {
        self.mesher.mesh(chunk, &mut self.mesh);
    }

    /// Removes the faces between materials of one fluid body, such as two colours of water. `chunk`
    /// must be the chunk that was just meshed.
    #[inline]
    pub fn join_fluids(&mut self, chunk: &PaddedChunk) {
        remove_internal_faces(&mut self.mesh, chunk, &self.fluid_bodies);
    }

    /// Meshes an array of materials, which may have any strides and may include light values.
    #[inline]
    pub fn mesh_voxels(&mut self, voxels: Voxels<'_>) {
        self.mesher.mesh_voxels(voxels, &mut self.mesh);
    }

    /// Meshes a chunk of blocks whose lowest voxel is at `origin`. `catalogue` must have all its
    /// blocks.
    pub fn mesh_blocks(&mut self, catalogue: &Catalogue, origin: IVec3, chunk: &BlockChunk) {
        self.patch_mesher.get_or_insert_default().mesh(
            (&mut self.mesher, &catalogue.table),
            (origin, chunk.blocks().trimmed()),
            &mut self.mesh,
            &mut self.patches,
        );
    }

    /// The quads of the last chunk. For a chunk of blocks, these are only the opaque cubes' faces.
    #[inline]
    pub fn mesh(&self) -> &Mesh {
        &self.mesh
    }

    /// The faces of the last chunk of blocks that are not in [`mesh`](Self::mesh).
    #[inline]
    pub fn patches(&self) -> &Patches {
        &self.patches
    }
}
