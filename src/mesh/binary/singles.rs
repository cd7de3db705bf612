//! A short cut through stage 5, for crowded rows.
//!
//! In noise or a lattice, a row has many quads and most are a single face. Those need no width and
//! no height, so the whole row can go at once. With AVX-512, `compress` packs the bytes that a mask
//! chooses. Without, a loop over so many bits is worth its one unpredictable end.
//!
//! ```text
//! quads      0 1 0 1 0 0 1 1      each at the end of its first run
//! starts     0 1 0 1 0 1 0 1
//! tall       0 0 0 1 0 0 0 0      the next row continues it
//! singles    0 1 0 0 0 0 0 1      quads & starts & !tall
//! places     1 7                  0, 1, 2… compressed by singles
//! ```

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x64};

use super::cull::Direction;
use super::ids::Lookup;
use super::queue::Queue;
use super::rows::{Band, ROWS, WIDEST_BAND, bands, lanes};
use crate::mesh::bits::Bits;
use crate::mesh::occlusion::Occlusion;
use crate::mesh::{Mesh, Quad};
use crate::voxel::PADDED;

/// The fewest single faces that make a row crowded.
const CROWD: u64 = 8;

/// Moves the single faces of crowded rows from the queue to `mesh`.
#[inline(always)]
pub(super) fn emit<S: Simd, const FACE: usize, const MERGE: bool, const AO: bool>(
    simd: S,
    ids: Lookup,
    direction: Direction<FACE>,
    queue: &mut Queue,
    mesh: &mut Mesh,
) {
    let mut kept = 0;
    for place in (0..queue.take(simd)).step_by(lanes::<S>()) {
        let entries = queue.entries(simd, place);
        let mut singles = entries.quads;
        if MERGE {
            singles &= entries.starts & !entries.tall;
        }
        let is_crowded = singles.count_ones().simd_ge(CROWD);
        for lane in Bits(is_crowded.to_bitmask()) {
            let row = queue.row(place, lane);
            emit_row::<S, FACE, AO>(simd, ids, direction, row, singles[lane], mesh);
        }
        let quads = is_crowded.select(entries.quads ^ singles, entries.quads);
        kept = queue.keep::<S, MERGE>(place, quads, kept);
    }
    queue.set_len(kept);
}

#[inline(always)]
fn emit_row<S: Simd, const FACE: usize, const AO: bool>(
    simd: S,
    ids: Lookup,
    direction: Direction<FACE>,
    row: usize,
    singles: u64,
    mesh: &mut Mesh,
) {
    let count = singles.count_ones() as usize;
    let quads = mesh.append_padded::<PADDED>(count);
    let first = Direction::<FACE>::swap_axes((row * PADDED) as u64);
    let step = Direction::<FACE>::swap_axes(1) as usize;
    let shading = match AO {
        true => occlusion(simd, direction, row),
        false => u8x64::splat(simd, Occlusion::OPEN.0),
    };
    // Only a chunk's rows are sure to be 64 bytes long. Other ids are filled in afterwards.
    static NO_IDS: [u8; ROWS] = [0; ROWS];
    let voxels = match ids {
        Lookup::Chunk(bytes) => &bytes[first as usize..][..=(PADDED - 1) * step],
        _ => &NO_IDS[..=(PADDED - 1) * step],
    };
    if lanes::<S>() == WIDEST_BAND {
        compress::<S, FACE, AO>(simd, first, singles, voxels, shading, quads);
    } else {
        let (shading, mut left): ([u8; PADDED], _) = (shading.into(), singles);
        for pair in &mut quads.as_chunks_mut::<2>().0[..count.div_ceil(2)] {
            for quad in pair {
                let u = (left | 1 << 63).trailing_zeros() as usize;
                let shade = if AO { shading[u] } else { Occlusion::OPEN.0 };
                let look = u64::from(voxels[u * step]) | u64::from(shade) << 8;
                *quad = bytemuck::cast(Quad::drafts(
                    Direction::<FACE>::FACE,
                    first + (u * step) as u64,
                    0,
                    look,
                ));
                left &= left.wrapping_sub(1);
            }
        }
    }
    if !matches!(ids, Lookup::Chunk(_)) {
        ids.paint(simd, quads, count, |_| {});
    }
}

/// Drafts the `singles` of the row whose first voxel has the index `first`, a band at a time.
#[inline(always)]
fn compress<S: Simd, const FACE: usize, const AO: bool>(
    simd: S,
    first: u64,
    singles: u64,
    voxels: &[u8],
    shading: u8x64<S>,
    quads: &mut [Quad; PADDED],
) {
    let step = Direction::<FACE>::swap_axes(1) as usize;
    let chosen = mask8x64::from_bitmask(simd, singles);
    let places = u8x64::from_fn(simd, |u| u as u8).compress(chosen).into();
    let shading = if AO { shading.compress(chosen) } else { shading }.into();
    let mut materials = [0; PADDED];
    if step == 1 {
        materials = u8x64::from_slice(simd, voxels).compress(chosen).into();
    }
    for done in bands::<S>(singles.count_ones() as usize) {
        let index = (widen(simd, &places, done) << step.ilog2()) + first;
        // The voxels of a row along z lie apart, and are read one by one.
        let materials = match step {
            1 => widen(simd, &materials, done),
            _ => Band::<S>::from_fn(
                simd,
                #[inline(always)]
                |lane| voxels[usize::from(places[done + lane]) % PADDED * step].into(),
            ),
        };
        let look = materials | widen(simd, &shading, done) << 8;
        Quad::drafts(Direction::<FACE>::FACE, index, Band::<S>::splat(simd, 0), look)
            .store_slice(bytemuck::cast_slice_mut(&mut quads[done..][..lanes::<S>()]));
    }
}

/// One byte to a lane, from `first` on.
#[inline(always)]
fn widen<S: Simd>(simd: S, bytes: &[u8; PADDED], first: usize) -> Band<S> {
    Band::<S>::from_fn(
        simd,
        #[inline(always)]
        |lane| bytes[first + lane].into(),
    )
}

/// The occlusion of every face that the row could have.
#[inline(always)]
fn occlusion<S: Simd, const FACE: usize>(
    simd: S,
    direction: Direction<FACE>,
    row: usize,
) -> u8x64<S> {
    let (front, next) = (Direction::<FACE>::FRONT, Direction::<FACE>::NEXT);
    let rows = [-next, 0, next].map(|v| direction.opaque().get(row, front + v));
    let mut bytes = u8x64::splat(simd, 0);
    for (bit, plane) in Occlusion::bit_planes(rows).into_iter().enumerate() {
        bytes = mask8x64::from_bitmask(simd, plane).select(bytes | 1 << bit, bytes);
    }
    bytes
}
