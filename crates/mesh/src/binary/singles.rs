//! A fast path for stage 5, for dense rows: rows with many quads of a single face.
//!
//! In noise or a lattice, most quads are a single face. Those need no width or height, so a whole
//! row can be emitted at once. With AVX-512, `compress` packs the bytes that a mask selects.
//! Otherwise a table lists the set bits of each byte of the mask.
//!
//! ```text
//! quads      0 1 0 1 0 0 1 1      each at the end of its first run
//! starts     0 1 0 1 0 1 0 1
//! tall       0 0 0 1 0 0 0 0      the next row continues it
//! singles    0 1 0 0 0 0 0 1      quads & starts & !tall
//! indices    1 7                  0, 1, 2… compressed by singles
//! ```

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x64, u32x16};

use super::cull::Direction;
use super::drafts::{Drafts, ROOM};
use super::emit::first_row;
use super::lane::{Lane, Words};
use super::queue::{Entries, Queue, compress_table};
use crate::ambient_occlusion::CornerAo;
use crate::bits::Bits;
use crate::voxel::{Face, PADDED};

/// The fewest single-face quads that make a row dense.
const MIN_DENSE_FACES: u64 = 8;

/// Turns the single-face quads of dense rows into drafts that hold their ambient occlusion, and
/// removes them from `queue`, which must hold whole bands. Calls `finish` to empty `drafts`.
#[inline(always)]
pub(super) fn emit<S: Simd, L: Lane, const HORIZONTAL: bool>(
    simd: S,
    direction: Direction<L, HORIZONTAL>,
    ao: bool,
    queue: &mut Queue,
    drafts: &mut Drafts,
    mut finish: impl FnMut(&mut Drafts),
) {
    let mut kept = 0;
    for band in 0..queue.len / Words::<S>::LEN {
        let entries = queue.get(simd, band * Words::<S>::LEN);
        let first = first_row(entries);
        let singles = L::from_words::<S>(entries.quads & entries.starts & !entries.tall);
        let is_dense = singles.count_ones().simd_ge(L::truncate(MIN_DENSE_FACES));
        for lane in Bits(is_dense.to_bitmask()) {
            let row = DenseRow::new(direction.face, first + lane, singles[lane].into() << L::FIRST);
            let shading = if ao { Some(row_ao(simd, direction, first + lane)) } else { None };
            let shapes = drafts.shapes[drafts.len..].first_chunk_mut().expect(ROOM);
            let shades = drafts.details[drafts.len..].first_chunk_mut().expect(ROOM);
            row.write(simd, shading, shapes, shades);
            drafts.len += row.singles.count_ones() as usize;
        }
        let emitted = L::words::<S>(is_dense.select(singles, singles & L::truncate(0)));
        kept = queue.put(Entries { quads: entries.quads ^ emitted, ..entries }, kept, false);
        if drafts.has_enough() {
            finish(drafts);
        }
    }
    queue.len = kept;
    if drafts.len > 0 {
        finish(drafts);
    }
}

/// The single-face quads of one padded row.
#[derive(Clone, Copy)]
struct DenseRow {
    singles: u64,
    /// The index of the row's first voxel in a padded chunk, which is also its draft's shape.
    first: u32,
    /// The step in index from one voxel of the row to the next is `1 << shift`.
    shift: u32,
}

impl DenseRow {
    #[inline(always)]
    fn new(face: Face, row: usize, singles: u64) -> Self {
        // For faces that look along x, a bit's position gives z and the row's position gives x.
        let (first, shift) = match face.axis() {
            0 => (row / PADDED * PADDED * PADDED + row % PADDED, 6),
            _ => (row * PADDED, 0),
        };
        Self { singles, first: first as u32, shift }
    }

    /// Writes the row's drafts. `shading` holds each face's ambient occlusion.
    #[inline(always)]
    fn write<S: Simd>(
        self,
        simd: S,
        shading: Option<u8x64<S>>,
        shapes: &mut [u32; PADDED],
        shades: &mut [u32; PADDED],
    ) {
        let vectors = (self.singles.count_ones() as usize).div_ceil(16);
        let positions = set_bits(simd, self.singles);
        for (vector, shapes) in shapes.as_chunks_mut().0[..vectors].iter_mut().enumerate() {
            ((widen(simd, &positions, vector) << self.shift) + self.first).store_array(shapes);
        }
        if let Some(shading) = shading {
            let shading = shading.swizzle_dyn(u8x64::load_array(simd, positions)).into();
            for (vector, shades) in shades.as_chunks_mut().0[..vectors].iter_mut().enumerate() {
                widen(simd, &shading, vector).store_array(shades);
            }
        }
    }
}

/// The positions of the set bits of `mask`, lowest first. The elements after them are under 64.
#[inline(always)]
fn set_bits<S: Simd>(simd: S, mask: u64) -> [u8; PADDED] {
    // A byte `compress` is fast only if one native vector holds 64 bytes, as with AVX-512.
    if S::u8s::LEN == PADDED {
        return u8x64::from_fn(simd, |u| u as u8)
            .compress(mask8x64::from_bitmask(simd, mask))
            .into();
    }
    static IN_BYTE: [[u8; 8]; 256] = compress_table(1);
    let mut positions = [0; PADDED];
    let mut count = 0;
    for (first, byte) in (0..).step_by(8).zip(mask.to_le_bytes()) {
        let in_byte = u64::from_le_bytes(IN_BYTE[usize::from(byte)]);
        let in_mask = in_byte + u64::from_le_bytes([first; 8]);
        positions[count..][..8].copy_from_slice(&in_mask.to_le_bytes());
        count += byte.count_ones() as usize;
    }
    positions
}

/// Zero-extends one of the four groups of 16 bytes.
#[inline(always)]
fn widen<S: Simd>(simd: S, bytes: &[u8; PADDED], group: usize) -> u32x16<S> {
    u32x16::from_fn(
        simd,
        #[inline(always)]
        |lane| bytes[16 * group + lane].into(),
    )
}

/// The ambient occlusion of all 64 possible faces of a row, one byte each.
#[inline(always)]
fn row_ao<S: Simd, L: Lane, const HORIZONTAL: bool>(
    simd: S,
    direction: Direction<L, HORIZONTAL>,
    row: usize,
) -> u8x64<S> {
    let front = direction.front(row);
    let next = Direction::<L, HORIZONTAL>::NEXT;
    let rows = [-next, 0, next].map(|v| direction.opaque().get(front, v));
    let mut bytes = u8x64::splat(simd, 0);
    for (bit, plane) in CornerAo::bit_planes(rows).into_iter().enumerate() {
        bytes = mask8x64::from_bitmask(simd, plane).select(bytes | 1 << bit, bytes);
    }
    bytes
}
