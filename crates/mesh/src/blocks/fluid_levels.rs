//! Lowers the surface of a fluid to its level within the block.
//!
//! A mesher treats a fluid as whole cubes. The quads that reach the surface are lowered here: in
//! one piece where the surface is flat, and cell by cell where it slopes.

use super::patch::Patch;
use crate::Quad;
use crate::ambient_occlusion::CornerAo;
use crate::{BlockClass, BlockTable, Face, Fluid, Layout, PADDED};

/// The step in index from a cell to the cell above it.
const UP: usize = PADDED * PADDED;

/// What is needed to work out the surface height of one fluid in one chunk.
pub(super) struct FluidSurface<'a> {
    pub table: &'a BlockTable,
    /// The chunk's sorted ids.
    pub ids: &'a [u16],
    /// The chunk's ids as the mesher saw them, with each fluid replaced by its source block.
    pub cubes: &'a [u16],
    pub fluid: Fluid,
    /// Whether any fluid in the chunk has a different level from a source block's.
    pub has_flow: bool,
}

impl FluidSurface<'_> {
    fn has_fluid(&self, index: usize) -> bool {
        self.cubes[index] == self.fluid.id()
    }

    /// How many ninths of a block the surface drops at the corner shared by the 2×2 cells that
    /// start at index `first`.
    ///
    /// Only the cells that hold the fluid count. The drop is 0 if any of them has more fluid above
    /// it. Otherwise it is their mean drop, with a source block weighted ten times.
    fn drop_at(&self, first: usize) -> u8 {
        let (mut sum, mut weights) = (0, 0);
        for index in [0, 1, PADDED, PADDED + 1].map(|step| first + step) {
            if !self.has_fluid(index) {
                continue;
            }
            if self.has_fluid(index + UP) {
                return 0;
            }
            let drop = self.table.sorted_entry(self.ids[index]).fluid.map_or(0, |level| level.1);
            let weight = if drop == Fluid::SOURCE_DROP { 10 } else { 1 };
            sum += weight * drop;
            weights += weight;
        }
        (sum + weights / 2) / weights
    }

    /// The surface's drop at each of the four top corners of a cell, with x running fastest.
    fn drops(&self, index: usize) -> [u8; 4] {
        [PADDED + 1, PADDED, 1, 0].map(|back| self.drop_at(index - back))
    }

    /// Whether the surface is flat, at a source block's level, over the rectangle of cells that
    /// starts at index `first`.
    fn is_flat(&self, first: usize, [width, depth]: [usize; 2]) -> bool {
        let is_source = |index: usize| {
            self.table
                .sorted_entry(self.ids[index])
                .fluid
                .is_none_or(|level| level.1 == Fluid::SOURCE_DROP)
        };
        (0..depth + 2).map(|z| first - 1 + z * PADDED - PADDED).all(|row| {
            let mut cells = row..row + width + 2;
            !cells.clone().any(|index| self.has_fluid(index + UP) && self.has_fluid(index))
                && (!self.has_flow || cells.all(is_source))
        })
    }

    /// Adds the surface of the one cell at `index`, as [`lower`](Self::lower) does for a quad. A cell
    /// whose fluid touches a cube above it at all four corners gets none.
    pub fn add_cell(&self, index: usize, out: &mut Vec<Patch>, mergeable: &mut Vec<Patch>) {
        let first_facet = self.table.first_facet(self.fluid);
        let open = CornerAo::OPEN;
        match self.drops(index) {
            [0, 0, 0, 0] if self.is_under_cube(index) => {}
            drops if drops == [Fluid::SOURCE_DROP; 4] => {
                mergeable.push(Patch::new(index, first_facet + 6, open))
            }
            drops => {
                out.push(Patch::new(index, first_facet + Face::PosY as u32, open).with_slope(drops))
            }
        }
    }

    fn is_under_cube(&self, index: usize) -> bool {
        self.table.sorted_entry(self.ids[index + UP]).class == BlockClass::Opaque
    }

    /// Converts one of the fluid's quads to patches. Single cells with a flat surface go to
    /// `mergeable`, to be merged later, and all other patches go to `out`.
    pub fn lower(&self, quad: Quad, out: &mut Vec<Patch>, mergeable: &mut Vec<Patch>) {
        let face = quad.face();
        let first_facet = self.table.first_facet(self.fluid);
        let facet = first_facet + face as u32;
        let flat_surface = first_facet + 6;
        let open = CornerAo::OPEN;
        let first = quad.index() + Quad::PADDING as usize;
        let size = quad.size();
        let [width, height] = size.map(usize::from);
        let [u, v, _] = face.to_plane(Layout::CHUNK.strides);
        let row = |nth: usize| (0..width).map(move |step| first + nth * v + step * u);
        let is_deep = |index: usize| self.has_fluid(index + UP);
        match face {
            Face::PosY if self.is_flat(first, [width, height]) => {
                out.push(Patch::new(first, flat_surface, open).with_size(size))
            }
            Face::PosY => {
                for index in (0..height).flat_map(row) {
                    self.add_cell(index, out, mergeable);
                }
            }
            _ if face == Face::NegY || row(height - 1).all(is_deep) => {
                out.push(Patch::new(first, facet, open).with_size(size))
            }
            _ => {
                // Only the top row of a side reaches the surface.
                if height > 1 {
                    out.push(Patch::new(first, facet, open).with_size([size[0], size[1] - 1]));
                }
                let top = |index| Patch::new(index, facet, open).with_slope(self.drops(index));
                out.extend(row(height - 1).map(top));
            }
        }
    }
}
