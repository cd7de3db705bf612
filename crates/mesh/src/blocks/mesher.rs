//! Meshes a chunk of blocks that have shapes. Whole cubes and fluids go through a [`Mesher`] and
//! merge. Every other block adds a patch (a facet placed at a cell) for each of its facets (the
//! faces of its model) that no neighbour hides.

use std::ops::Range;

use fearless_simd::{Level as Isa, dispatch};
use glam::IVec3;

use super::fluid_levels::FluidSurface;
use super::patch::{Patch, merge_patches};
use crate::ambient_occlusion::CornerAo;
use crate::{
    BlockChunk, BlockClass, BlockEntry, Catalogue, Face, Facet, Fluid, Layout, PADDED, Voxels,
};
use crate::{Mesh, Mesher, Quad};

/// The faces of a chunk of blocks, other than those of its opaque cubes.
#[derive(Clone, Debug, Default)]
pub struct Patches {
    /// The faces of shaped blocks, fluids and translucent cubes.
    pub outer: Vec<Patch>,
    /// The faces between two equal [`BlockClass::Lattice`] cubes, such as the leaves inside a tree.
    pub inner: Vec<Patch>,
}

/// Meshes chunks of shaped blocks. Keep one for each thread, so that its memory is reused.
#[derive(Default)]
pub struct BlockMesher {
    /// The chunk's ids as [`BlockChunk::write_cube_ids`] simplifies them for the mesher.
    cubes: Vec<u16>,
    /// For each cell, a bit for each side that its shape covers fully. All zeros between chunks.
    closed: Vec<u8>,
    /// The indices of the cells that the cube mesher cannot handle alone.
    shaped_cells: Vec<u32>,
    /// Patches that need no further merging.
    merged: Vec<Patch>,
}

/// Replaces `shaped_cells` with the indices of the cells whose id is in `ids`. Most rows have none.
fn find_cells(chunk: &BlockChunk, ids: Range<u16>, shaped_cells: &mut Vec<u32>) {
    shaped_cells.clear();
    dispatch!(Isa::new(), _ => for (row, first) in chunk.rows().iter().zip((0..).step_by(PADDED)) {
        let is_in = |id: u16| id.wrapping_sub(ids.start) < ids.end - ids.start;
        if row.iter().fold(false, |any, &id| any | is_in(id)) {
            shaped_cells.extend((first..).zip(row).filter(|(_, id)| is_in(**id)).map(|(index, _)| index));
        }
    });
}

/// The blocks of a chunk, for finding which facets are hidden and how they are shaded.
struct Surroundings<'a> {
    catalogue: &'a Catalogue,
    ids: &'a [u16],
    /// The lowest id that casts ambient occlusion, or `None` if ambient occlusion is off.
    opaque: Option<u16>,
}

impl Surroundings<'_> {
    /// Whether a neighbour hides `facet` of the block `entry` in the cell at `index`.
    fn hides(&self, index: usize, entry: &BlockEntry, facet: &Facet) -> bool {
        facet.hidden_by.as_ref().is_some_and(|(side, cover)| {
            let other = &self.catalogue[self.ids[Layout::CHUNK.step(index, *side)]];
            other.covers[side.opposite() as usize].contains(cover)
                || entry.cull_group.is_some() && entry.cull_group == other.cull_group
        })
    }

    /// A facet's ambient occlusion, computed as for the side of a cube from the layer of cells in
    /// front of the facet. Slanted and glowing facets have none.
    fn occlusion(&self, index: usize, facet: &Facet) -> CornerAo {
        let Some(opaque) = self.opaque.filter(|_| !facet.is_slanted && facet.glow == 0) else {
            return CornerAo::OPEN;
        };
        let front = if facet.is_flush { Layout::CHUNK.step(index, facet.face) } else { index };
        CornerAo::from_voxels(front, facet.face, Layout::CHUNK, |index| self.ids[index] >= opaque)
    }
}

impl BlockMesher {
    /// Replaces `mesh` with the chunk's opaque cubes, and `patches` with all its other faces.
    ///
    /// `mesher` must classify ids with [`Catalogue::kind`]. `origin` is the world position of the
    /// chunk's lowest voxel. It is needed because a block's position picks its random variant.
    pub fn mesh(
        &mut self,
        (mesher, catalogue): (&mut Mesher, &Catalogue),
        (origin, chunk): (IVec3, &BlockChunk),
        mesh: &mut Mesh,
        patches: &mut Patches,
    ) {
        let opaque = catalogue.first_id(BlockClass::Opaque);
        find_cells(chunk, catalogue.first_id(BlockClass::Lattice)..opaque, &mut self.shaped_cells);
        chunk.write_cube_ids(catalogue, &mut self.cubes);
        self.mesh_cubes(mesher, catalogue, chunk, mesh);

        let Self { cubes, shaped_cells, merged, .. } = self;
        let entry = |index: u32| &catalogue[chunk.ids[index as usize]];
        let has_flow = shaped_cells
            .iter()
            .any(|&at| entry(at).fluid.is_some_and(|(_, drop)| drop != Fluid::SOURCE_DROP));
        let shows = |quad: Quad, closed: u8| closed >> quad.face().opposite() as u8 & 1 == 0;
        patches.outer.clear();
        patches.inner.clear();
        let opaque_count: usize = Face::ALL.iter().map(|&face| mesh.opaque(face).len()).sum();
        for (quad_index, &quad) in mesh.quads().iter().enumerate().skip(opaque_count) {
            match [Fluid::WATER, Fluid::LAVA].iter().find(|fluid| fluid.id() == quad.id()) {
                // A fluid's surface is below the top of its cell, so no block above hides it.
                Some(&fluid)
                    if quad.face() == Face::PosY
                        || shows(quad, covered_sides(mesh, quad_index)) =>
                {
                    let surface = FluidSurface { catalogue, chunk, cubes, fluid, has_flow };
                    surface.lower(quad, merged, &mut patches.outer)
                }
                None if shows(quad, covered_sides(mesh, quad_index)) => {
                    merged.push(Patch::from_quad(quad, catalogue[quad.id()].side(quad.face())))
                }
                _ => {}
            }
        }
        mesh.retain_opaque(shows);

        let blocks = Surroundings {
            catalogue,
            ids: &chunk.ids[..],
            opaque: mesher.has_ao().then_some(opaque),
        };
        for &index in &*shaped_cells {
            let cell = IVec3::from(Quad::POSITION_SHIFTS.map(|shift| (index >> shift) as i32 % 64));
            if cell.min_element() > 0 && cell.max_element() < PADDED as i32 - 1 {
                add_facets(&blocks, index as usize, origin + cell - 1, patches);
            }
        }
        merge_patches(&mut patches.outer, &catalogue.facets);
        merge_patches(&mut patches.inner, &catalogue.facets);
        patches.outer.append(merged);
    }

    /// Meshes the whole cubes, passing each cell's mask of fully covered sides in place of light.
    ///
    /// Faces with different light do not merge. So a shaped neighbour hides either all of a quad or
    /// none of it, and the quad's "light" says which.
    fn mesh_cubes(
        &mut self,
        mesher: &mut Mesher,
        catalogue: &Catalogue,
        chunk: &BlockChunk,
        mesh: &mut Mesh,
    ) {
        let Self { cubes, closed, shaped_cells, .. } = self;
        closed.resize(cubes.len(), 0);
        let mut any = 0;
        for index in shaped_cells.iter().map(|&index| index as usize) {
            closed[index] = catalogue[chunk.ids[index]].full_sides;
            any |= closed[index];
        }
        let voxels = Voxels::from_padded_ids(cubes);
        let with_light = || voxels.with_light(closed).expect("`closed` has a byte for each cell");
        mesher.mesh_voxels(if any == 0 { voxels } else { with_light() }, mesh);
        for &index in shaped_cells.iter() {
            closed[index as usize] = 0;
        }
    }
}

/// The mask of covered sides of the cells in front of a quad, which `mesh_cubes` passed as light.
fn covered_sides(mesh: &Mesh, quad_index: usize) -> u8 {
    mesh.light().get(quad_index).copied().unwrap_or(0)
}

/// Adds the visible facets of the block at `index`, whose world position is `position`.
fn add_facets(blocks: &Surroundings, index: usize, position: IVec3, patches: &mut Patches) {
    let id = blocks.ids[index];
    let facets = &blocks.catalogue.facets;
    let entry = &blocks.catalogue[id];
    if entry.class == BlockClass::Lattice {
        let within =
            Face::ALL.into_iter().filter(|&face| blocks.ids[Layout::CHUNK.step(index, face)] == id);
        patches
            .inner
            .extend(within.map(|face| Patch::new(index, entry.side(face), CornerAo::OPEN)));
        return;
    }
    for number in entry.facets(position) {
        let facet = &facets[number as usize];
        if !blocks.hides(index, entry, facet) {
            patches.outer.push(Patch::new(index, number, blocks.occlusion(index, facet)));
        }
    }
}
