//! One bit for each block of a 16×16 layer of a stored chunk.

use std::ops::{BitAnd, BitOr, BitOrAssign, Not};

use bitvox_mesh::Face;
use bytemuck::{Pod, Zeroable};

/// The bits of a word that are the blocks with the lowest x.
const WEST: u64 = 0x0001_0001_0001_0001;
const EAST: u64 = WEST << 15;

/// A set of blocks in one layer. The block at x and z is bit `x + 16 * z`, so each word holds four rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Mask(pub [u64; 4]);

impl Mask {
    pub const EMPTY: Self = Self([0; 4]);
    pub const FULL: Self = Self([u64::MAX; 4]);

    /// The row at `z`, in which bit x is the block at x.
    #[inline(always)]
    pub fn row(self, z: usize) -> u16 {
        (self.0[z / 4] >> (z % 4 * 16)) as u16
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0.iter().fold(0, |any, rows| any | rows) == 0
    }

    /// Whether any of the blocks is on a side of the layer, and so touches the layer beyond that side.
    #[inline(always)]
    pub fn touches(self, side: Face) -> bool {
        let all_rows = self.0.iter().fold(0, |any, rows| any | rows);
        match side {
            Face::NegX => all_rows & WEST != 0,
            Face::PosX => all_rows & EAST != 0,
            Face::NegY | Face::PosY => all_rows != 0,
            Face::NegZ => self.row(0) != 0,
            Face::PosZ => self.row(15) != 0,
        }
    }

    /// Moves the blocks one step east (+x). `west` is the same layer of the chunk to the west.
    #[inline(always)]
    pub fn shift_east(self, west: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] << 1 & !WEST | west.0[at] >> 15 & WEST))
    }

    /// Moves the blocks one step west (−x). `east` is the same layer of the chunk to the east.
    #[inline(always)]
    pub fn shift_west(self, east: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] >> 1 & !EAST | east.0[at] << 15 & EAST))
    }

    /// Moves the blocks one step south (+z). `north` is the same layer of the chunk to the north.
    #[inline(always)]
    pub fn shift_south(self, north: Self) -> Self {
        let before = [north.0[3], self.0[0], self.0[1], self.0[2]];
        Self(std::array::from_fn(|at| self.0[at] << 16 | before[at] >> 48))
    }

    /// Moves the blocks one step north (−z). `south` is the same layer of the chunk to the south.
    #[inline(always)]
    pub fn shift_north(self, south: Self) -> Self {
        let after = [self.0[1], self.0[2], self.0[3], south.0[0]];
        Self(std::array::from_fn(|at| self.0[at] >> 16 | after[at] << 48))
    }
}

impl BitAnd for Mask {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] & other.0[at]))
    }
}

impl BitOr for Mask {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] | other.0[at]))
    }
}

impl BitOrAssign for Mask {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl Not for Mask {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(std::array::from_fn(|at| !self.0[at]))
    }
}
