//! Ambient occlusion at the corners of a face, after Mikola Lysenko.
//!
//! A face's ambient occlusion (AO) depends on the nine voxels in front of it. They are numbered as
//! bits, with the face behind bit 4:
//!
//! ```text
//!   v
//!   6 7 8      Corner 0 touches the side voxels 1 and 3 and the diagonal voxel 0.
//!   3 4 5      Its shade is 0 if both sides are opaque, else 3 minus the number of opaque ones.
//!   0 1 2  u
//! ```

use fearless_simd::prelude::*;
use fearless_simd::{u8x32, u16x16};

use crate::voxel::{Face, Layout};

/// The ambient occlusion of a face: a 2-bit shade for each corner, from 0 (dark) to 3 (open).
///
/// The corners are in u, v order: (0, 0), (1, 0), (1, 1), (0, 1), from the lowest bits up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CornerAo(pub u8);

/// For each corner of a face, which bits of the 3×3 neighbourhood are its two side voxels and its
/// diagonal voxel.
const TOUCHING: [[usize; 3]; 4] = [[1, 3, 0], [1, 5, 2], [7, 5, 8], [7, 3, 6]];

/// The ambient occlusion for each 9-bit mask of opaque voxels in front of a face.
static BY_NEIGHBOURS: [CornerAo; 512] = {
    let mut table = [CornerAo(0); 512];
    let mut index = 0;
    while index < 512 * 4 {
        let (opaque, corner) = (index / 4, index % 4);
        let [a, b, diagonal] = TOUCHING[corner];
        let sides = (opaque >> a & 1) + (opaque >> b & 1);
        let shade = if sides == 2 { 0 } else { 3 - sides - (opaque >> diagonal & 1) };
        table[opaque].0 |= (shade as u8) << (2 * corner);
        index += 1;
    }
    table
};

/// For each of the three rows in front of a face, and each pattern of its three opaque bits, the
/// corners that those voxels touch. Bit `2 * corner` is for a side voxel, and the bit above it is
/// for a diagonal voxel.
const BY_ROW: [[u8; 8]; 3] = {
    let mut table = [[0; 8]; 3];
    let mut index = 0;
    while index < 8 * 4 * 3 {
        let (pattern, corner, nth) = (index / 12, index / 3 % 4, index % 3);
        let voxel = TOUCHING[corner][nth];
        table[voxel / 3][pattern] |= ((pattern >> (voxel % 3) & 1) << (2 * corner + nth / 2)) as u8;
        index += 1;
    }
    table
};

/// Replaces the low byte of each lane, which is under 8, with that entry of `table`. The high byte
/// becomes `table[0]`.
#[inline(always)]
fn look_up<S: Simd>(table: [u8; 8], indices: u16x16<S>) -> u16x16<S> {
    let table = u8x32::from_fn(indices.token(), |index| table[index % 8]);
    table.swizzle_dyn_within_blocks(indices.to_bytes()).bitcast()
}

impl CornerAo {
    /// No corner is darkened.
    pub const OPEN: Self = Self(u8::MAX);

    /// Looks up the shades from a 9-bit mask of the opaque voxels in front of the face, with u
    /// running fastest.
    #[inline(always)]
    pub(crate) fn from_neighbours(opaque: usize) -> Self {
        BY_NEIGHBOURS[opaque % 512]
    }

    /// The ambient occlusion of a face, where `front` is the index of the voxel in front of it.
    #[inline]
    pub(crate) fn from_voxels(
        front: usize,
        face: Face,
        layout: Layout,
        is_opaque: impl Fn(usize) -> bool,
    ) -> Self {
        let [u, v, _] = face.to_plane(layout.strides);
        let bit =
            |bit: usize| usize::from(is_opaque(front - u - v + bit % 3 * u + bit / 3 * v)) << bit;
        Self::from_neighbours((0..9).map(bit).sum())
    }

    /// The ambient occlusion of 16 faces at once, in the low byte of each lane. `rows` holds the
    /// opaque bits of the three rows in front of each face, and the three that matter start at bit
    /// `first`, which is under 8.
    #[inline(always)]
    pub(crate) fn from_rows<S: Simd>(rows: [u16x16<S>; 3], first: u16x16<S>) -> u16x16<S> {
        // Multiplying moves the three bits to the top of the lane. Few instruction sets can shift
        // each lane by its own amount. Shifting left first drops the lookup's high byte.
        let factor = look_up([128, 64, 32, 16, 8, 4, 2, 1], first) << 8 >> 2;
        let [before, middle, after] =
            [(rows[0] * factor) >> 13, (rows[1] * factor) >> 13, (rows[2] * factor) >> 13];
        // Each of these has one bit for each corner, in the low bit of that corner's shade.
        let outer = look_up(BY_ROW[0], before) | look_up(BY_ROW[2], after);
        let (side, other_side) = (outer & 0x55, look_up(BY_ROW[1], middle));
        // Two opaque sides count as three opaque voxels, whatever the diagonal one is.
        let diagonal = (outer >> 1) & 0x55 | (side & other_side);
        (side + other_side + diagonal) ^ 0xff
    }

    /// The ambient occlusion of 64 faces at once, from the opaque masks of the three rows in front
    /// of them. Mask `n` of the result holds bit `n` of each face's `CornerAo`.
    #[inline(always)]
    pub(crate) fn bit_planes(rows: [u64; 3]) -> [u64; 8] {
        let mut planes = [0; 8];
        for (corner, touching) in TOUCHING.into_iter().enumerate() {
            let [a, b, diagonal] =
                touching.map(|bit| rows[bit / 3].rotate_left(1).rotate_right(bit as u32 % 3));
            // The shade is 0 if both sides are opaque. Otherwise its low bit is set for an even
            // number of opaque voxels, and its high bit for at most one.
            planes[2 * corner] = !((a & b) | (a ^ b ^ diagonal));
            planes[2 * corner + 1] = !((a & b) | ((a | b) & diagonal));
        }
        planes
    }

    /// The corner at which a quad's vertices start, so that the triangles `0 1 2` and `0 2 3` share
    /// the brighter diagonal. The winding does not matter, since reversing it keeps both diagonals.
    #[inline]
    pub(crate) fn first_corner(self) -> usize {
        let [a, b, c, d] = self.shades();
        usize::from(a + c < b + d)
    }

    /// The four corners' shades, in u, v order.
    #[inline]
    pub(crate) fn shades(self) -> [u8; 4] {
        [0, 2, 4, 6].map(|shift| self.0 >> shift & 3)
    }
}
