//! Skirts: the faces on a chunk's border that its neighbours hide.
//!
//! A chunk is meshed against neighbours of its own level of detail (LOD). Where a chunk of another
//! LOD is drawn in a neighbour's place, a face that was hidden may be open to view. With its skirts
//! a chunk is a closed solid, so no crack can appear, whatever is next to it.

use std::ops::Range;

use fearless_simd::{Level as Isa, Simd, dispatch};

use super::id_masks::{equal, low_bits, sort, within};
use crate::ambient_occlusion::CornerAo;
use crate::plane_greedy::merge;
use crate::stored::Neighbourhood;
use crate::voxel::{Id, KindTable, Layout};
use crate::{CHUNK, ChunkError, ChunkView, Face, Mesh, Mesher, Opacity, PADDED, PaddedChunk, Quad};

impl Mesher {
    /// Replaces the contents of `mesh` with a chunk's skirts: the faces on its border that
    /// [`mesh_chunk`](Self::mesh_chunk) leaves out because an opaque neighbour hides them.
    ///
    /// `mesh.opaque(face)` is the skirt of one side. Draw it while the chunk on that side is drawn
    /// at another level of detail, and the seam has no gap. Skirts have only opaque voxels, and no
    /// ambient occlusion or light. `chunk_at` is as for `mesh_chunk`.
    ///
    /// ```
    /// use bitvox_mesh::{Algorithm, ChunkView, Face, Mesh, Mesher};
    ///
    /// let mut skirts = Mesh::default();
    /// let stone = |_| Some(ChunkView::uniform(1, [32; 3]));
    /// Mesher::new(Algorithm::BinaryGreedy).mesh_skirts(stone, &mut skirts)?;
    /// assert_eq!(skirts.opaque(Face::PosX)[0].size(), [32, 32]);
    /// # Ok::<(), bitvox_mesh::ChunkError>(())
    /// ```
    ///
    /// # Errors
    /// If a size or a palette index is wrong. `mesh` is then empty. All of the chunk's own indices
    /// are checked, but of a neighbour only those that touch the chunk.
    pub fn mesh_skirts<'a>(
        &self,
        chunk_at: impl FnMut([i32; 3]) -> Option<ChunkView<'a>>,
        mesh: &mut Mesh,
    ) -> Result<(), ChunkError> {
        mesh.clear();
        let mut chunks = Neighbourhood::EMPTY;
        match chunks.fill(chunk_at)? {
            Some(chunks) => {
                chunks.middle().check_indices()?;
                self.mesh_skirts_in(chunks, mesh)
            }
            None => Ok(()),
        }
    }

    /// [`mesh_skirts`](Self::mesh_skirts) for chunks that have already been gathered.
    pub(crate) fn mesh_skirts_in(
        &self,
        chunks: &Neighbourhood,
        mesh: &mut Mesh,
    ) -> Result<(), ChunkError> {
        mesh.clear();
        mesh.size = chunks.size;
        let mut side = Side::new();
        for face in Face::ALL {
            if let Some(neighbour) = chunks.chunk(face.normal()) {
                let chunks = [chunks.middle(), neighbour];
                add_skirt(&self.rules.blocks, chunks, face, &mut side, mesh)
                    .inspect_err(|_| mesh.clear())?;
            }
            mesh.end_group(Opacity::Opaque, face);
        }
        for face in Face::ALL {
            mesh.end_group(Opacity::Translucent, face);
        }
        Ok(())
    }
}

/// Adds the skirt between a stored chunk and its neighbour on the side `face`.
fn add_skirt(
    kinds: &KindTable,
    [chunk, neighbour]: [&ChunkView; 2],
    face: Face,
    side: &mut Side<u16>,
    mesh: &mut Mesh,
) -> Result<(), ChunkError> {
    let [width, height, depth] = face.to_plane(chunk.size());
    let slice = if face.is_positive() { depth - 1 } else { 0 };
    let to = Layout { size: face.to_xyz(width, height, 1), strides: face.to_xyz(1, 64, 64 * 64) };
    chunk.copy_box([0; 3], face.to_xyz(0, 0, slice), to, side.inside.as_flattened_mut())?;
    let touching = face.to_xyz(0, 0, depth - 1 - slice);
    neighbour.copy_box(face.normal(), touching, to, side.outside.as_flattened_mut())?;
    let cells = Cells { columns: low_bits(width), rows: 0..height };
    side.mesh(kinds, cells, Sharing::None, |[u, v], size, id| {
        let mut quad = Quad::new(face, [1; 3], size, id, CornerAo::OPEN);
        quad.translate(face.to_xyz(u, v, slice));
        mesh.append(1)[0] = quad;
    });
    Ok(())
}

/// Merges one side's skirt of `[width, height]` cells. `hidden_id` gives the id of the cell at
/// `[u, v]` if its face is hidden, and `emit` gets the corner, size and id of each quad.
pub(crate) fn merge_skirt(
    [width, height]: [usize; 2],
    hidden_id: impl Fn([usize; 2]) -> Option<u16>,
    emit: impl FnMut([usize; 2], [usize; 2], u16),
) {
    let mut side = Side::new();
    let mut hidden = [0; 64];
    for (v, row) in hidden.iter_mut().enumerate().take(height) {
        for u in 0..width {
            if let Some(id) = hidden_id([u, v]) {
                side.inside[v][u] = id;
                *row |= 1 << u;
            }
        }
    }
    dispatch!(Isa::new(), simd => side.merge_by_id(simd, hidden, Sharing::None, emit));
}

/// How the materials of a padded chunk's skirts are chosen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SkirtMaterials {
    /// Each face keeps the material of its cell.
    Exact,
    /// Faces take their neighbours' materials, so that they merge. Far terrain changes material
    /// from cell to cell, and exact skirts would increase its number of quads by more than half.
    Simplified,
}

/// Makes the skirts of [`PaddedChunk`]s.
pub struct PaddedSkirts {
    kinds: KindTable,
    side: Box<Side<u8>>,
}

impl PaddedSkirts {
    /// Id 0 is air, and all materials but the `translucent` ones are opaque.
    pub fn new(translucent: impl IntoIterator<Item = u8>) -> Self {
        Self { kinds: KindTable::with_translucent(translucent), side: Box::new(Side::new()) }
    }

    /// Adds the skirt of one side of `chunk` to `out`. Returns whether any cell on that side is not
    /// opaque.
    pub fn add_side(
        &mut self,
        chunk: &PaddedChunk,
        face: Face,
        materials: SkirtMaterials,
        out: &mut Vec<Quad>,
    ) -> bool {
        let slice = border(face);
        let padding = if face.is_positive() { PADDED - 1 } else { 0 };
        let cells = Cells { columns: low_bits(CHUNK) << 1, rows: 1..CHUNK + 1 };
        for v in cells.rows.clone() {
            self.side.inside[v] = line(chunk, face, v, slice);
            self.side.outside[v] = line(chunk, face, v, padding);
        }
        let sharing = match materials {
            SkirtMaterials::Exact => Sharing::None,
            SkirtMaterials::Simplified if face.axis() == 1 => Sharing::Commonest,
            SkirtMaterials::Simplified => Sharing::TopOfStack,
        };
        self.side.mesh(&self.kinds, cells, sharing, |[u, v], size, id| {
            out.push(Quad::new(face, [u, v, slice], size, id, CornerAo::OPEN));
        })
    }

    /// The skirt of a chunk that is all one opaque material.
    pub fn whole_side(face: Face, material: u8) -> Quad {
        Quad::new(face, [1, 1, border(face)], [CHUNK; 2], material.into(), CornerAo::OPEN)
    }
}

/// The padded coordinate of the outermost slice that is not padding, on the side `face`.
fn border(face: Face) -> usize {
    if face.is_positive() { CHUNK } else { 1 }
}

/// The materials of the row of cells along u, at `v` in one slice.
#[inline(always)]
fn line(chunk: &PaddedChunk, face: Face, v: usize, slice: usize) -> [u8; PADDED] {
    let [x, y, z] = face.to_xyz(0, v, slice);
    let rows = &chunk.rows()[y * PADDED..][..PADDED];
    if face.axis() == 0 { std::array::from_fn(|z| rows[z][x]) } else { rows[z] }
}

/// The ids on both sides of one border of a chunk, indexed by v and then u.
#[repr(align(64))]
struct Side<T> {
    inside: [[T; 64]; 64],
    outside: [[T; 64]; 64],
}

/// The cells of a [`Side`] that belong to the chunk.
struct Cells {
    /// A bit for each u.
    columns: u64,
    rows: Range<usize>,
}

/// Which faces of a skirt take another cell's id, so that they merge.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sharing {
    None,
    /// Each stack of faces along v takes the id of its top cell.
    TopOfStack,
    /// All faces take the commonest id.
    Commonest,
}

impl<T: Id + Default> Side<T> {
    fn new() -> Self {
        Self { inside: [[T::default(); 64]; 64], outside: [[T::default(); 64]; 64] }
    }

    /// Gives `emit` the corner, size and id of each quad of the skirt. Returns whether any cell
    /// inside the border is not opaque.
    fn mesh(
        &self,
        kinds: &KindTable,
        cells: Cells,
        sharing: Sharing,
        emit: impl FnMut([usize; 2], [usize; 2], u16),
    ) -> bool {
        dispatch!(Isa::new(), simd => {
            let mut hidden = [0; 64];
            let mut is_open = false;
            for v in cells.rows {
                let inside = opaque_cells(simd, kinds, &self.inside[v]) & cells.columns;
                is_open |= inside != cells.columns;
                hidden[v] = inside & opaque_cells(simd, kinds, &self.outside[v]);
            }
            self.merge_by_id(simd, hidden, sharing, emit);
            is_open
        })
    }

    /// Sorts the `hidden` faces into a bit plane for each id, and merges them into quads.
    #[inline(always)]
    fn merge_by_id<S: Simd>(
        &self,
        simd: S,
        hidden: [u64; 64],
        sharing: Sharing,
        mut emit: impl FnMut([usize; 2], [usize; 2], u16),
    ) {
        // The number of faces that the commonest id has, and that id.
        let mut commonest = None;
        let mut left = hidden;
        // The highest face that is left is always at the top of its stack.
        while let Some(top) = left.iter().rposition(|&row| row != 0) {
            let id = self.inside[top][left[top].trailing_zeros() as usize].into();
            let mut plane = [0; 64];
            for v in (0..=top).rev() {
                let mut same = equal(simd, &self.inside[v], id);
                if sharing == Sharing::TopOfStack && v < 63 {
                    same = same & !hidden[v + 1] | plane[v + 1];
                }
                plane[v] = same & hidden[v];
                left[v] &= !same;
            }
            if sharing == Sharing::Commonest {
                let count: u32 = plane.iter().map(|row| row.count_ones()).sum();
                commonest = commonest.max(Some((count, id)));
            } else {
                merge(plane, |corner, size| emit(corner, size, id));
            }
        }
        if let Some((_, id)) = commonest {
            merge(hidden, |corner, size| emit(corner, size, id));
        }
    }
}

/// A bit for each of `ids` that is opaque.
#[inline(always)]
fn opaque_cells<S: Simd, T: Id>(simd: S, kinds: &KindTable, ids: &[T; 64]) -> u64 {
    let non_opaque = kinds.non_opaque::<T>();
    let mut open = 0;
    if let Some(air) = non_opaque.air {
        open = equal(simd, ids, air);
    }
    // Only the ids within these bounds need to be looked up.
    if let Some(bounds) = non_opaque.bounds {
        let others = sort(simd, ids, within(simd, ids, bounds), |id| Some([!kinds.is_opaque(id)]));
        open |= others.unwrap_or([0])[0];
    }
    !open
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::AIR;

    #[test]
    fn simplified_skirts_close_the_same_area_with_fewer_quads() {
        let mut random = fastrand::Rng::with_seed(1);
        let chunk = PaddedChunk::from_fn(
            |x, y, z| {
                if y < 20 + (x + z) / 2 { random.u8(1..4) } else { AIR }
            },
        );
        for face in Face::ALL {
            let [exact, simplified] =
                [SkirtMaterials::Exact, SkirtMaterials::Simplified].map(|materials| {
                    let mut quads = Vec::new();
                    PaddedSkirts::new([]).add_side(&chunk, face, materials, &mut quads);
                    (quads.iter().map(|quad| quad.area()).sum::<u32>(), quads.len())
                });
            assert_eq!(exact.0, simplified.0, "{face:?}");
            assert!(
                simplified.1 <= CHUNK && exact.1 > 4 * CHUNK,
                "{face:?}: {exact:?} {simplified:?}"
            );
        }
    }

    #[test]
    fn a_simplified_side_takes_the_top_of_each_stack_and_a_floor_the_commonest_material() {
        let chunk = PaddedChunk::from_fn(|x, y, _| match y {
            0..5 => 1 + u8::from(x > 9),
            5 => 3,
            7 => 4,
            _ => AIR,
        });
        let quads = |face| {
            let mut quads = Vec::new();
            PaddedSkirts::new([]).add_side(&chunk, face, SkirtMaterials::Simplified, &mut quads);
            Vec::from_iter(quads.iter().map(|quad| (quad.id(), quad.size())))
        };
        assert_eq!(quads(Face::NegZ), [(4, [62, 1]), (3, [62, 5])]);
        assert_eq!(quads(Face::NegY), [(2, [62, 62])]);
    }
}
