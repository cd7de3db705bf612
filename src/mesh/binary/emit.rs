//! Stage 5: turn each remaining bit into a quad.
//!
//! A loop over the bits of each row would end unpredictably, once a row, and that would cost more
//! than the quads do. So the rows wait in a queue. Each round takes one bit from every row and
//! keeps the rows that have more:
//!
//! ```text
//! round 1    a 0110    b 0100    c 1011      three quads
//! round 2    a 0010    c 0011                two
//! round 3    c 0001                          one
//! ```

use bytemuck::Zeroable;
use fearless_simd::prelude::*;

use super::cull::Direction;
use super::rows::{BAND, Band, ROWS, Rows, occupied};
use crate::mesh::occlusion::Occlusion;
use crate::mesh::{Mesh, Quad};
use crate::voxel::{PADDED, PaddedChunk};

/// Measures quads.
pub(super) trait Sizes: Copy {
    /// The width and height of the quad whose first run is in `row` and stops at bit `end`.
    /// `next` is the step to the quad's next row.
    fn size(self, row: usize, end: u32, next: isize) -> [u32; 2];
}

/// Every quad is one face.
#[derive(Clone, Copy)]
pub(super) struct Unit;

impl Sizes for Unit {
    #[inline(always)]
    fn size(self, _: usize, _: u32, _: isize) -> [u32; 2] {
        [1, 1]
    }
}

/// For each choice of a band's rows, their places in the band, moved to the front.
static PLACES: [[u16; BAND]; 1 << BAND] = {
    let mut table = [[0; BAND]; 1 << BAND];
    let mut index = 0;
    while index < BAND << BAND {
        let (choice, place) = (index / BAND, index % BAND);
        if choice >> place & 1 == 1 {
            table[choice][(choice % (1 << place)).count_ones() as usize] = place as u16;
        }
        index += 1;
    }
    table
};

/// The quads that are still to be written.
#[derive(Zeroable)]
pub(super) struct Pending {
    /// One bit for each. Emitting takes every bit, so this is all zero between directions.
    pub bits: Rows,
    /// The rows of `bits` that are not zero.
    queue: [u16; ROWS + BAND],
    /// The bits that one round took, each as `64 * row + bit`.
    taken: [u32; ROWS],
}

impl Pending {
    /// Adds the occupied rows of a band to the `queued` rows, and returns the new count.
    #[inline(always)]
    pub fn enqueue<S: Simd>(&mut self, queued: usize, first_row: usize, band: Band<S>) -> usize {
        let rows = occupied(band);
        // Four 16-bit additions in one: no row number is large enough to carry.
        let places: u64 = bytemuck::cast(PLACES[rows as usize % (1 << BAND)]);
        let numbers: [u16; BAND] =
            bytemuck::cast(places + first_row as u64 * 0x0001_0001_0001_0001);
        self.queue[queued % ROWS..][..BAND].copy_from_slice(&numbers);
        queued + rows.count_ones() as usize
    }

    #[inline(always)]
    pub fn emit<const FACE: usize, const AO: bool>(
        &mut self,
        mut queued: usize,
        chunk: &PaddedChunk,
        direction: Direction<FACE>,
        sizes: impl Sizes,
        mesh: &mut Mesh,
    ) {
        let voxels = chunk.as_bytes();
        while queued > 0 {
            let quads = mesh.append(queued);
            queued = self.take_round(queued);
            for (quad, &bit) in quads.iter_mut().zip(&self.taken) {
                *quad = make_quad::<FACE, AO>(voxels, direction, sizes, bit);
            }
        }
    }

    /// Moves the lowest bit of each queued row to `taken`, and returns how many rows have more.
    #[inline(always)]
    fn take_round(&mut self, queued: usize) -> usize {
        let mut kept = 0;
        for index in 0..queued.min(ROWS) {
            let row = usize::from(self.queue[index]) % ROWS;
            let bits = self.bits.get(row, 0);
            self.taken[index] = (row * PADDED) as u32 + bits.trailing_zeros();
            let rest = bits & bits.wrapping_sub(1);
            self.bits.set(row, rest);
            // Always write, and keep it only if it counts: no branch to mispredict.
            self.queue[kept % ROWS] = row as u16;
            kept += usize::from(rest != 0);
        }
        kept
    }
}

/// All faces of a quad look alike, so the one at its bit speaks for them.
#[inline(always)]
fn make_quad<const FACE: usize, const AO: bool>(
    voxels: &[u8; ROWS * PADDED],
    direction: Direction<FACE>,
    sizes: impl Sizes,
    bit: u32,
) -> Quad {
    let (front, next) = (Direction::<FACE>::FRONT, Direction::<FACE>::NEXT);
    let bit = bit % voxels.len() as u32;
    let (row, end) = (bit as usize / PADDED, bit % PADDED as u32);
    let occlusion = if AO {
        let opaque = direction.opaque();
        let rows =
            [opaque.get(row, front - next), opaque.get(row, front), opaque.get(row, front + next)];
        Occlusion::from_rows(rows, end)
    } else {
        Occlusion::OPEN
    };
    let size = sizes.size(row, end, next);
    let (last, step) = Direction::<FACE>::voxel(bit);
    let first = last - (size[0] - 1) * step;
    Quad::at_index(Direction::<FACE>::FACE, first, size, voxels[last as usize], occlusion)
}
