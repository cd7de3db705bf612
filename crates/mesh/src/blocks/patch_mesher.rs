//! Meshes a chunk of blocks that have shapes. Whole cubes and fluids go through a [`Mesher`] and
//! merge. Every other block adds a patch (a facet placed at a cell) for each of its facets (the
//! faces of its model) that no neighbour hides.

use fearless_simd::prelude::*;
use fearless_simd::{Level as Isa, dispatch, u16x32};
use glam::IVec3;

use super::fluid_levels::FluidSurface;
use super::patch::{Patch, PatchMerger};
use super::{AlphaMode, BlockClass, BlockEntry, BlockTable, Facet, Fluid, PaddedBlocks};
use crate::ambient_occlusion::CornerAo;
use crate::bits::Bits;
use crate::{Face, Layout, Mesh, Mesher, Quad, Voxels};

/// The faces of a chunk of blocks, other than those of its opaque cubes.
#[derive(Clone, Debug, Default)]
pub struct Patches {
    /// The faces of shaped blocks, fluids and translucent cubes.
    pub outer: Vec<Patch>,
    /// The faces between two equal [`BlockClass::Lattice`] cubes, such as the leaves inside a tree.
    pub inner: Vec<Patch>,
}

/// Meshes padded chunks of sorted ids into quads and patches, for the app and for
/// [`BlockMesher`](super::BlockMesher). Keep one for each thread, to reuse its memory.
#[derive(Default)]
pub struct PatchMesher {
    /// The chunk's ids as [`PaddedBlocks::write_cube_ids`] simplifies them for the mesher.
    cubes: Vec<u16>,
    /// For each cell, a bit for each side that its shape covers fully. All zeros between chunks.
    closed: Vec<u8>,
    /// The indices of the cells that the cube mesher cannot handle alone.
    shaped_cells: Vec<u32>,
    /// Patches that need no further merging.
    merged: Vec<Patch>,
    merger: PatchMerger,
    /// Whether a fluid has a surface in the gap under an opaque cube. The app leaves those out, so
    /// that the flooded caves of a large world add no translucent faces.
    has_covered_surfaces: bool,
}

/// The blocks of a chunk, for finding which facets are hidden and how they are shaded.
struct Surroundings<'a> {
    table: &'a BlockTable,
    ids: &'a [u16],
    /// The lowest id that casts ambient occlusion, or `None` if ambient occlusion is off.
    opaque: Option<u16>,
}

impl Surroundings<'_> {
    /// Whether a neighbour hides the facet `number` of the block `entry` in the cell at `index`.
    fn hides(&self, index: usize, entry: &BlockEntry, number: usize) -> bool {
        self.table.facets[number].hidden_by.as_ref().is_some_and(|(side, cover)| {
            let other_id = self.ids[Layout::CHUNK.step(index, *side)];
            let other = self.table.sorted_entry(other_id);
            other.covers[side.opposite() as usize].contains(cover)
                || entry.cull_group.is_some() && entry.cull_group == other.cull_group
                || self.table.joined_facets.get(number) == Some(&true)
                    && other_id == self.ids[index]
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

impl PatchMesher {
    /// A mesher that also gives a fluid its surface under opaque cubes.
    pub(super) fn with_covered_surfaces() -> Self {
        Self { has_covered_surfaces: true, ..Self::default() }
    }

    /// Replaces `mesh` with the chunk's opaque cubes, and `patches` with all its other faces.
    ///
    /// `mesher` must classify ids with [`BlockTable::cube_kind`]. `origin` is the world position of the
    /// chunk's lowest voxel. It is needed because a block's position picks its random variant.
    pub fn mesh(
        &mut self,
        (mesher, table): (&mut Mesher, &BlockTable),
        (origin, chunk): (IVec3, PaddedBlocks),
        mesh: &mut Mesh,
        patches: &mut Patches,
    ) {
        let opaque = table.first_id(BlockClass::Opaque);
        chunk.write_cube_ids(table, &mut self.cubes, &mut self.shaped_cells);
        self.mesh_cubes(mesher, table, chunk, mesh);

        let Self { cubes, shaped_cells, merged, merger, has_covered_surfaces, .. } = self;
        let entry = |index: u32| table.sorted_entry(chunk.ids[index as usize]);
        let has_flow = shaped_cells
            .iter()
            .any(|&at| entry(at).fluid.is_some_and(|(_, drop)| drop != Fluid::SOURCE_DROP));
        let shows = |quad: Quad, closed: u8| closed >> quad.face().opposite() as u8 & 1 == 0;
        patches.outer.clear();
        patches.inner.clear();
        let opaque_count: usize = Face::ALL.iter().map(|&face| mesh.opaque(face).len()).sum();
        for (quad_index, &quad) in mesh.quads().iter().enumerate().skip(opaque_count) {
            let entry = table.sorted_entry(quad.id());
            let is_shown = shows(quad, covered_sides(mesh, quad_index));
            match entry.fluid {
                // A fluid's surface is below the top of its cell, so no block above hides it.
                Some((fluid, _)) if is_shown || quad.face() == Face::PosY => {
                    let surface = FluidSurface { table, ids: chunk.ids, cubes, fluid, has_flow };
                    surface.lower(quad, merged, &mut patches.outer)
                }
                None if is_shown => merged.push(Patch::from_quad(quad, entry.side(quad.face()))),
                _ => {}
            }
        }
        if *has_covered_surfaces {
            for_each_covered_fluid(table, chunk, cubes, |index, fluid| {
                let surface = FluidSurface { table, ids: chunk.ids, cubes, fluid, has_flow };
                surface.add_cell(index, merged, &mut patches.outer);
            });
        }
        mesh.retain_opaque(shows);
        patches.outer.sort_unstable_by_key(|patch| patch.cell_order());

        let blocks =
            Surroundings { table, ids: chunk.ids, opaque: mesher.has_ao().then_some(opaque) };
        for &index in &*shaped_cells {
            if let Some(cell) = inner_cell(chunk, index) {
                add_facets(&blocks, index as usize, origin + cell - 1, patches);
            }
        }
        merger.merge(&mut patches.outer, &table.facets);
        merger.merge(&mut patches.inner, &table.facets);
        patches.outer.append(merged);
    }

    /// Gives `emit` the opaque faces of shapes on one side of `chunk` that the padding hides. `chunk`
    /// must be the one that was meshed last.
    pub(super) fn skirt_of_shapes(
        &mut self,
        table: &BlockTable,
        chunk: PaddedBlocks,
        side: Face,
        emit: impl FnMut(Patch),
    ) {
        let blocks = Surroundings { table, ids: chunk.ids, opaque: None };
        let slice = if side.is_positive() { chunk.size[side.axis()] - 2 } else { 1 };
        for &index in &self.shaped_cells {
            let is_on_side = index as usize >> Quad::POSITION_SHIFTS[side.axis()] & 63 == slice;
            if !is_on_side || inner_cell(chunk, index).is_none() {
                continue;
            }
            let index = index as usize;
            let entry = table.sorted_entry(chunk.ids[index]);
            if entry.class == BlockClass::Lattice {
                continue;
            }
            // A user's blocks have no random variants, so the position does not matter.
            let hidden = entry.facets(IVec3::ZERO).filter(|&number| {
                let facet = &table.facets[number as usize];
                facet.face == side
                    && facet.alpha == AlphaMode::Solid
                    && blocks.hides(index, entry, number as usize)
            });
            self.merged.extend(hidden.map(|number| Patch::new(index, number, CornerAo::OPEN)));
        }
        self.merger.merge(&mut self.merged, &table.facets);
        self.merged.drain(..).for_each(emit);
    }

    /// Meshes the whole cubes, passing each cell's mask of fully covered sides in place of light.
    ///
    /// Faces with different light do not merge. So a shaped neighbour hides either all of a quad or
    /// none of it, and the quad's "light" says which.
    fn mesh_cubes(
        &mut self,
        mesher: &mut Mesher,
        table: &BlockTable,
        chunk: PaddedBlocks,
        mesh: &mut Mesh,
    ) {
        let Self { cubes, closed, shaped_cells, .. } = self;
        if closed.len() != cubes.len() {
            *closed = vec![0; cubes.len()];
        }
        let mut any = 0;
        for index in shaped_cells.iter().map(|&index| index as usize) {
            closed[index] = table.sorted_entry(chunk.ids[index]).full_sides;
            any |= closed[index];
        }
        let Layout { size, strides } = chunk.layout();
        let voxels = Voxels::new(cubes, size, strides).expect("`cubes` has an id for each cell");
        let with_light = || voxels.with_light(closed).expect("`closed` has a byte for each cell");
        mesher.mesh_voxels(if any == 0 { voxels } else { with_light() }, mesh);
        for &index in shaped_cells.iter() {
            closed[index as usize] = 0;
        }
    }
}

/// The padded position of the cell at `index`, or `None` if the cell is padding.
#[inline(always)]
fn inner_cell(chunk: PaddedBlocks, index: u32) -> Option<IVec3> {
    let far_padding = IVec3::from(chunk.size.map(|side| side as i32 - 1));
    let cell = IVec3::from(Quad::POSITION_SHIFTS.map(|shift| (index >> shift) as i32 % 64));
    (cell.min_element() > 0 && cell.cmplt(far_padding).all()).then_some(cell)
}

/// Visits each cell that holds a fluid and has an opaque cube above it. The cube mesher gives such a
/// cell no top face.
fn for_each_covered_fluid(
    table: &BlockTable,
    chunk: PaddedBlocks,
    cubes: &[u16],
    mut visit: impl FnMut(usize, Fluid),
) {
    let layout = chunk.layout();
    let fluid_count = table.fluids.len() as u16;
    let opaque = table.first_id(BlockClass::Opaque);
    let inside = (1 << (layout.size[0] - 1)) - 2;
    dispatch!(Isa::new(), simd => for y in layout.inner(1) {
        for z in layout.inner(2) {
            let row = layout.index([0, y, z]);
            let mut covered = 0;
            for x in (0..layout.size[0]).step_by(32) {
                let load = |first: usize| u16x32::from_slice(simd, &cubes[first + x..][..32]);
                // The source blocks of the fluids have the ids from 1 up.
                let is_fluid = (load(row) - 1).simd_lt(fluid_count);
                covered |= (is_fluid & load(layout.step(row, Face::PosY)).simd_ge(opaque)).to_bitmask() << x;
            }
            for x in Bits(covered & inside) {
                visit(row + x, Fluid((cubes[row + x] - 1) as u8));
            }
        }
    });
}

/// The mask of covered sides of the cells in front of a quad, which `mesh_cubes` passed as light.
fn covered_sides(mesh: &Mesh, quad_index: usize) -> u8 {
    mesh.light().get(quad_index).copied().unwrap_or(0)
}

/// Adds the visible facets of the block at `index`, whose world position is `position`.
fn add_facets(blocks: &Surroundings, index: usize, position: IVec3, patches: &mut Patches) {
    let id = blocks.ids[index];
    let facets = &blocks.table.facets;
    let entry = blocks.table.sorted_entry(id);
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
        if !blocks.hides(index, entry, number as usize) {
            patches.outer.push(Patch::new(index, number, blocks.occlusion(index, facet)));
        }
    }
}
