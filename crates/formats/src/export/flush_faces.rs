//! Finds the faces that lie back to back in the boundary between two blocks, such as those of glass
//! beside a slab, and chooses which of them to nudge out of it.
//!
//! Every see-through face of such a pair moves. A solid face moves only if the other is solid too
//! and stays, so that floors and walls keep their seams closed. An opaque cube never moves.

use bitvox_core::{BlockChunk, Catalogue};
use bitvox_mesh::geometry::EPSILON;
use bitvox_mesh::{AIR, AlphaMode, BlockClass, BlockEntry, Face, Facet, PaddedChunk, Patch};
use glam::IVec3;

/// Whether a facet lies exactly in the side of its cell that it faces. [`Facet::is_flush`] does not
/// say that, because it is set before a state's facets are layered.
fn is_in_boundary(facet: &Facet) -> bool {
    let side = f32::from(facet.face.is_positive());
    !facet.is_slanted && (facet.corners[0][facet.face.axis()] - side).abs() < EPSILON
}

/// Whether the bounding rectangles of two facets on the same axis overlap.
fn rectangles_overlap(a: &Facet, b: &Facet) -> bool {
    let bounds = |facet: &Facet| {
        let [a, b, c, d] = [0, 1, 2, 3].map(|corner| facet.in_plane(corner));
        [a.min(b).min(c).min(d), a.max(b).max(c).max(d)]
    };
    let [a_low, a_high] = bounds(a);
    let [b_low, b_high] = bounds(b);
    a_low.max(b_low).cmplt(a_high.min(b_high)).all()
}

/// A chunk of blocks, for looking up what is in front of its patches.
pub(super) struct FlushFaces<'a> {
    pub catalogue: &'a Catalogue,
    /// The position of the chunk's lowest voxel.
    pub origin: IVec3,
    pub chunk: &'a BlockChunk,
}

impl FlushFaces<'_> {
    /// Returns a patch of this chunk, nudged if another face could overlap it in a side of its
    /// cells. A merged patch moves as a whole. The patch must not belong to an opaque cube.
    pub fn separate(&self, patch: Patch) -> Patch {
        let facet = &self.catalogue.facets[patch.facet()];
        let must_move = if !is_in_boundary(facet) {
            false
        } else if patch.is_sloped() {
            is_brim_full(patch, facet)
        } else {
            let mut cells = patch.split_into_cells(facet);
            cells.any(|cell| self.gives_way(facet, cell.voxel().map(i32::from).into()))
        };
        if must_move { patch.nudged() } else { patch }
    }

    /// The id of a cell of the chunk or of its padding.
    fn id(&self, cell: IVec3) -> u16 {
        let [x, y, z] = (cell + 1).to_array().map(|at| at as usize);
        self.chunk.ids[PaddedChunk::index(x, y, z)]
    }

    /// Whether `facet`, at `cell`, must make room for a face of the block in front of it.
    fn gives_way(&self, facet: &Facet, cell: IVec3) -> bool {
        let front_cell = cell + IVec3::from(facet.face.normal());
        if self.id(front_cell) == u16::from(AIR) {
            return false;
        }
        let own = &self.catalogue[self.id(cell)];
        let front = &self.catalogue[self.id(front_cell)];
        let is_solid = facet.alpha == AlphaMode::Solid;
        // Of two solid faces that could both move, the one that faces a negative direction does.
        if is_solid && facet.face.is_positive() && front.class != BlockClass::Opaque {
            return false;
        }
        front.facets(self.origin + front_cell).any(|index| {
            let other = &self.catalogue.facets[index as usize];
            other.face == facet.face.opposite()
                && is_in_boundary(other)
                && (!is_solid || other.alpha == AlphaMode::Solid)
                && !covers(own, facet.face, other)
                && rectangles_overlap(facet, other)
        })
    }
}

/// Whether `block` hides a facet of its neighbour on `side`.
fn covers(block: &BlockEntry, side: Face, facet: &Facet) -> bool {
    facet.hidden_by.as_ref().is_some_and(|(by, area)| {
        *by == side.opposite() && block.covers[side as usize].contains(area)
    })
}

/// Whether a triangle of a fluid's sloped surface can lie flat in the top of its cell.
fn is_brim_full(surface: Patch, facet: &Facet) -> bool {
    let top = f32::from(surface.voxel()[1]) + 1.0;
    surface.corners(facet).iter().filter(|corner| corner.position.y == top).count() >= 3
}
