//! Caps: the faces on a chunk's border that its padding hides.
//!
//! Padding copies the neighbour at the chunk's own level of detail. Beside a chunk of another
//! level it may hide a face that the real neighbour leaves open. With its caps a chunk is a closed
//! solid, so no crack can show, whatever is next to it.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use super::Quad;
use super::occlusion::Occlusion;
use super::plane_greedy::merge;
use crate::voxel::{AIR, CHUNK, Face, MaterialSet, PADDED, PaddedChunk};

/// Adds the caps of one side to `out`, and says whether any cell of that side is not opaque.
pub(crate) fn cap_side(
    chunk: &PaddedChunk,
    translucent: &MaterialSet,
    face: Face,
    out: &mut Vec<Quad>,
) -> bool {
    let (slice, padding) = (border(face), if face.is_positive() { PADDED - 1 } else { 0 });
    let opaque: [u8; 256] =
        std::array::from_fn(|m| if translucent.is_opaque(m as u8) { !0 } else { 0 });
    let mut hidden = [[AIR; PADDED]; PADDED];
    let mut closed = u8::MAX;
    for (v, row) in hidden.iter_mut().enumerate().take(CHUNK + 1).skip(1) {
        let (inside, outside) = (line(chunk, face, v, slice), line(chunk, face, v, padding));
        for u in 1..CHUNK + 1 {
            let solid = opaque[usize::from(inside[u])];
            closed &= solid;
            row[u] = inside[u] & solid & opaque[usize::from(outside[u])];
        }
    }

    let plane_of = |material: u8| -> [u64; PADDED] {
        let mut plane = [0; PADDED];
        dispatch!(Level::new(), simd => for (mask, row) in plane.iter_mut().zip(&hidden) {
            *mask = u8x64::load_array_ref(simd, row).simd_eq(material).to_bitmask();
        });
        plane
    };
    let mut done = plane_of(AIR);
    while let Some(v) = done.iter().position(|&row| row != u64::MAX) {
        let material = hidden[v][done[v].trailing_ones() as usize];
        let plane = plane_of(material);
        done.iter_mut().zip(plane).for_each(|(done, row)| *done |= row);
        merge(plane, |[u, v], size| {
            out.push(Quad::new(face, [u, v, slice], size, material, Occlusion::OPEN));
        });
    }
    closed == 0
}

/// The cap of a chunk that is all one opaque material.
pub(crate) fn whole_side(face: Face, material: u8) -> Quad {
    Quad::new(face, [1, 1, border(face)], [CHUNK; 2], material, Occlusion::OPEN)
}

fn border(face: Face) -> usize {
    if face.is_positive() { CHUNK } else { 1 }
}

/// The cells along u.
#[inline]
fn line(chunk: &PaddedChunk, face: Face, v: usize, slice: usize) -> [u8; PADDED] {
    let [x, y, z] = face.to_xyz(0, v, slice);
    let rows = &chunk.rows()[y * PADDED..][..PADDED];
    if face.axis() == 0 { std::array::from_fn(|z| rows[z][x]) } else { rows[z] }
}
