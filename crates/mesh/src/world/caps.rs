//! Caps: the faces on a chunk's border that its padding hides.
//!
//! A chunk's padding holds its neighbours' cells, sampled at the chunk's own level of detail (LOD).
//! Next to a chunk of another LOD, the padding may hide a face that the real neighbour leaves open.
//! With its caps a chunk is a closed solid, so no crack can appear, whatever is next to it.

use fearless_simd::prelude::*;
use fearless_simd::{Level as Isa, dispatch, u8x64};

use crate::Quad;
use crate::ambient_occlusion::CornerAo;
use crate::plane_greedy::merge;
use crate::{AIR, CHUNK, Face, PADDED, PaddedChunk};

/// How the materials of a chunk's caps are chosen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CapMaterials {
    /// Each face keeps the material of its cell.
    Exact,
    /// Faces take their neighbours' materials, so that they merge. Far terrain changes material
    /// from cell to cell, and exact caps would increase its number of quads by more than half.
    Simplified,
}

/// The translucent materials as ranges: the first of each range, and how many more follow it.
#[derive(Default)]
pub struct TranslucentRanges(Vec<(u8, u8)>);

impl TranslucentRanges {
    /// Groups `materials`, which must be in ascending order, into ranges.
    pub fn new(materials: impl Iterator<Item = u8>) -> Self {
        Self(
            Vec::from_iter(materials)
                .chunk_by(|a, b| b - a == 1)
                .map(|run| (run[0], run.len() as u8 - 1))
                .collect(),
        )
    }
}

/// Adds the caps of one side of `chunk` to `out`. Returns whether any cell on that side is not
/// opaque.
pub fn cap_side(
    chunk: &PaddedChunk,
    TranslucentRanges(translucent): &TranslucentRanges,
    face: Face,
    materials: CapMaterials,
    out: &mut Vec<Quad>,
) -> bool {
    let slice = border(face);
    let padding = if face.is_positive() { PADDED - 1 } else { 0 };
    // The material of each face that the padding hides, and air where there is no such face.
    let mut hidden = [[AIR; PADDED]; PADDED];
    let mut closed = u64::MAX;
    dispatch!(Isa::new(), simd => for (v, row) in hidden.iter_mut().enumerate().take(CHUNK + 1).skip(1) {
        let (inside, outside) = (line(chunk, face, v, slice), line(chunk, face, v, padding));
        let [inside, outside] = [u8x64::load_array_ref(simd, &inside), u8x64::load_array_ref(simd, &outside)];
        let (mut solid, mut covered) = (inside.simd_ne(AIR), outside.simd_ne(AIR));
        for &(first, more) in translucent {
            solid &= (inside - first).simd_gt(more);
            covered &= (outside - first).simd_gt(more);
        }
        closed &= solid.to_bitmask();
        *row = (solid & covered).select(inside, u8x64::splat(simd, AIR)).into();
        (row[0], row[PADDED - 1]) = (AIR, AIR);
    });
    if materials == CapMaterials::Simplified {
        simplify_materials(&mut hidden, face);
    }

    let plane_of = |material: u8| -> [u64; PADDED] {
        let mut plane = [0; PADDED];
        dispatch!(Isa::new(), simd => for (mask, row) in plane.iter_mut().zip(&hidden) {
            *mask = u8x64::load_array_ref(simd, row).simd_eq(material).to_bitmask();
        });
        plane
    };
    let mut done = plane_of(AIR);
    while let Some(v) = done.iter().position(|&row| row != u64::MAX) {
        let material = hidden[v][done[v].trailing_ones() as usize];
        let plane = plane_of(material);
        for (done, row) in done.iter_mut().zip(plane) {
            *done |= row;
        }
        merge(plane, |[u, v], size| {
            out.push(Quad::new(face, [u, v, slice], size, material.into(), CornerAo::OPEN));
        });
    }
    // Bits 0 and 63 are padding, and do not count.
    closed | 1 | 1 << 63 != u64::MAX
}

/// Reduces the number of materials on one side. On a vertical side, each stack of cells takes the
/// material of its top cell. On a horizontal side, all cells take the commonest material.
fn simplify_materials(hidden: &mut [[u8; PADDED]; PADDED], face: Face) {
    let repaint = |cell: &mut u8, material: u8| {
        *cell = if *cell != AIR && material != AIR { material } else { *cell };
    };
    if face.axis() == 1 {
        let mut counts = [0u16; 256];
        for row in hidden.iter() {
            // Most rows hold a single material.
            if row[1..CHUNK] == row[2..=CHUNK] {
                counts[usize::from(row[1])] += CHUNK as u16;
            } else {
                for &cell in row {
                    counts[usize::from(cell)] += 1;
                }
            }
        }
        let commonest = (1..=u8::MAX).max_by_key(|&material| counts[usize::from(material)]);
        for cell in hidden.as_flattened_mut() {
            repaint(cell, commonest.unwrap_or(AIR));
        }
    } else {
        for v in (1..CHUNK).rev() {
            let above = hidden[v + 1];
            for (cell, above) in hidden[v].iter_mut().zip(above) {
                repaint(cell, above);
            }
        }
    }
}

/// The cap of a chunk that is all one opaque material.
pub fn whole_side(face: Face, material: u8) -> Quad {
    Quad::new(face, [1, 1, border(face)], [CHUNK; 2], material.into(), CornerAo::OPEN)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn simplified_caps_close_the_same_area_with_fewer_quads() {
        let mut random = fastrand::Rng::with_seed(1);
        let chunk = PaddedChunk::from_fn(
            |x, y, z| {
                if y < 20 + (x + z) / 2 { random.u8(1..4) } else { AIR }
            },
        );
        for face in Face::ALL {
            let [exact, simplified] =
                [CapMaterials::Exact, CapMaterials::Simplified].map(|materials| {
                    let mut caps = Vec::new();
                    cap_side(&chunk, &TranslucentRanges::default(), face, materials, &mut caps);
                    (caps.iter().map(|quad| quad.area()).sum::<u32>(), caps.len())
                });
            assert_eq!(exact.0, simplified.0, "{face:?}");
            assert!(
                simplified.1 <= CHUNK && exact.1 > 4 * CHUNK,
                "{face:?}: {exact:?} {simplified:?}"
            );
        }
    }
}
