//! A short cut through stage 5, for crowded rows.
//!
//! In noise or a lattice, a row has many quads and most are a single face. Those need no width and
//! no height, so the whole row can go at once: `compress` packs the bytes that a mask chooses.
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
use super::merge::Runs;
use super::queue::{Entries, Queue};
use super::rows::{Band, bands, lanes};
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
    runs: &Runs,
    queue: &mut Queue,
    mesh: &mut Mesh,
) {
    let mut kept = 0;
    for place in (0..queue.take(simd)).step_by(lanes::<S>()) {
        let entries = queue.entries(simd, place);
        let mut singles = entries.quads;
        if MERGE {
            let tall = queue.gather(simd, runs.continues(), place, Direction::<FACE>::NEXT);
            singles &= entries.starts & !tall;
        }
        let is_crowded = singles.count_ones().simd_ge(CROWD);
        for lane in Bits(is_crowded.to_bitmask()) {
            let row = queue.row(place, lane);
            emit_row::<S, FACE, AO>(simd, ids, direction, row, singles[lane], mesh);
        }
        let quads = is_crowded.select(entries.quads ^ singles, entries.quads);
        kept = queue.keep::<S, MERGE>(kept, Entries { quads, ..entries });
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
    let first = Direction::<FACE>::swap_axes((row * PADDED) as u64);
    let step = Direction::<FACE>::swap_axes(1) as usize;
    let bytes = match ids {
        Lookup::Chunk(bytes) if step == 1 => Some(&bytes[first as usize..][..PADDED]),
        _ => None,
    };

    let chosen = mask8x64::from_bitmask(simd, singles);
    let places = u8x64::from_fn(simd, |u| u as u8).compress(chosen).into();
    let (mut materials, mut shading) = ([0; PADDED], [Occlusion::OPEN.0; PADDED]);
    if let Some(bytes) = bytes {
        materials = u8x64::from_slice(simd, bytes).compress(chosen).into();
    }
    if AO {
        shading = occlusion(simd, direction, row).compress(chosen).into();
    }

    let count = singles.count_ones() as usize;
    let quads = mesh.append_padded::<PADDED>(count);
    for done in bands::<S>(count) {
        let index = (widen(simd, &places, done) << step.ilog2()) + first;
        let look = widen(simd, &materials, done) | widen(simd, &shading, done) << 8;
        Quad::drafts::<S>(Direction::<FACE>::FACE, index, Band::<S>::splat(simd, 0), look)
            .store_slice(bytemuck::cast_slice_mut(&mut quads[done..][..lanes::<S>()]));
    }
    if bytes.is_none() {
        ids.for_each(
            &mut quads[..count],
            #[inline(always)]
            |quad, id| {
                quad.set_look(Direction::<FACE>::FACE, id, quad.occlusion());
            },
        );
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
