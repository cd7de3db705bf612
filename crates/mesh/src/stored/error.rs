//! The ways in which a stored chunk can be wrong, and the check of its palette indices.

use std::fmt;

use fearless_simd::{Level as Isa, dispatch};

use super::packed::PackedIndices;
use super::{ChunkView, Storage};
use crate::VoxelsError;

/// Why a [`ChunkView`](crate::ChunkView) cannot be made or read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ChunkError {
    /// A side is 0 or over 64.
    Size {
        /// The size that was passed in.
        size: [usize; 3],
    },
    /// The strides make voxels overlap, or make an index overflow.
    Strides(VoxelsError),
    /// The ids end before the last voxel.
    ShortIds {
        /// The index of the last voxel, plus one.
        needed: usize,
        /// The length of the slice.
        found: usize,
    },
    /// The light ends before the last voxel.
    ShortLight {
        /// The index of the last voxel, plus one.
        needed: usize,
        /// The length of the slice.
        found: usize,
    },
    /// A palette index has more than 16 bits.
    Bits {
        /// The number of bits that was passed in.
        bits: u32,
    },
    /// The words of palette indices end before the last voxel.
    ShortWords {
        /// The number of 64-bit words that the size and the bits need.
        needed: usize,
        /// The length of the slice.
        found: usize,
    },
    /// The palette has no entries.
    EmptyPalette,
    /// A voxel's index is past the end of its chunk's palette.
    PaletteIndex {
        /// The chunk's offset from the one that was asked for.
        offset: [i32; 3],
        /// The voxel's position in that chunk.
        voxel: [usize; 3],
        /// The voxel's palette index.
        index: usize,
        /// The number of entries in the palette.
        entries: usize,
    },
    /// A neighbour's size differs from that of the chunk in the middle.
    NeighbourSize {
        /// The neighbour's offset.
        offset: [i32; 3],
        /// The neighbour's size.
        size: [usize; 3],
        /// The size of the chunk in the middle.
        expected: [usize; 3],
    },
    /// A neighbour is missing, and the mesher has no id that is air to put in its place.
    NoAir,
    /// A voxel's id is past the end of the table of blocks.
    UnknownId {
        /// The chunk's offset from the one that was asked for. `None` for a ray cast, which reads
        /// single voxels.
        offset: Option<[i32; 3]>,
        /// The voxel's id.
        id: u16,
        /// The number of blocks in the table.
        blocks: usize,
    },
    /// The light was computed for a chunk of another size.
    LightSize {
        /// The size that the light was computed for.
        size: [usize; 3],
        /// The size of the chunk.
        expected: [usize; 3],
    },
    /// Too many chunks are said to lie above the one that is to be lit.
    ChunksAbove {
        /// The number that was passed in.
        chunks_above: usize,
    },
    /// A chunk cannot be halved, because one of its sides is odd.
    OddSize {
        /// The size of the chunk.
        size: [usize; 3],
    },
}

impl fmt::Display for ChunkError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Size { size } => {
                write!(f, "the chunk's size is {size:?}, but each side must be 1 to 64")
            }
            Self::Strides(error) => error.fmt(f),
            Self::ShortIds { needed, found } => write!(
                f,
                "the ids are too short: the size and strides need {needed}, and there are {found}"
            ),
            &Self::ShortLight { needed, found } => VoxelsError::ShortLight { needed, found }.fmt(f),
            Self::Bits { bits } => {
                write!(f, "a palette index may have at most 16 bits, not {bits}")
            }
            Self::ShortWords { needed, found } => write!(
                f,
                "the words are too short: the size and bits need {needed} words of 64 bits, and there are {found}"
            ),
            Self::EmptyPalette => f.write_str("the palette is empty"),
            Self::PaletteIndex { offset, voxel, index, entries } => write!(
                f,
                "voxel {voxel:?} of the chunk at offset {offset:?} has the palette index {index}, but its palette ends at index {}",
                entries.saturating_sub(1)
            ),
            Self::NeighbourSize { offset, size, expected } => write!(
                f,
                "the neighbour at offset {offset:?} has the size {size:?}, but the chunk in the middle has the size {expected:?}"
            ),
            Self::NoAir => f.write_str(
                "a missing neighbour counts as air, but the mesher's kinds of block make no id air",
            ),
            Self::UnknownId { offset, id, blocks } => {
                f.write_str("a voxel")?;
                if let Some(offset) = offset {
                    write!(f, " of the chunk at offset {offset:?}")?;
                }
                let last = blocks.saturating_sub(1);
                write!(f, " has the id {id}, but the table of blocks ends at id {last}")
            }
            Self::LightSize { size, expected } => write!(
                f,
                "the light is for a chunk of size {size:?}, but this chunk has the size {expected:?}"
            ),
            Self::ChunksAbove { chunks_above } => write!(
                f,
                "chunks_above is {chunks_above}, but it must be from 0 to {}",
                crate::Lighter::MAX_CHUNKS_ABOVE
            ),
            Self::OddSize { size } => {
                write!(f, "a chunk of size {size:?} cannot be halved: each side must be even")
            }
        }
    }
}

impl std::error::Error for ChunkError {}

impl ChunkView<'_> {
    /// Checks every palette index of the chunk at the offset `[0; 3]`, without unpacking them.
    pub(crate) fn check_indices(&self) -> Result<(), ChunkError> {
        match self.storage {
            Storage::Paletted { palette, indices }
                if palette.len() < 1 << indices.bits
                    && has_index_from(palette.len(), indices, self.size().iter().product()) =>
            {
                Err(self.index_error([0; 3]))
            }
            _ => Ok(()),
        }
    }
}

/// Whether any of the first `count` indices is `limit` or more.
fn has_index_from(limit: usize, indices: PackedIndices, count: usize) -> bool {
    let PackedIndices { words, bits, per_word, .. } = indices;
    // With every other index masked out, adding `2^bits - limit` to those that are left makes the
    // bad ones carry into the gap above them.
    let ones = (0..per_word).step_by(2).fold(0u64, |ones, slot| ones | 1 << (slot * bits));
    let mask = ones * ((1 << bits) - 1);
    let excess = ones * ((1 << bits) - limit as u64);
    let sums = |word: u64| ((word & mask) + excess) | ((word >> bits & mask) + excess);
    let (last, in_last) = indices.locate(count - 1);
    let used_bits = |slots: u32| u64::MAX >> (64 - slots * bits);
    let used = used_bits(per_word);
    let rest = dispatch!(Isa::new(), _ => {
        words[..last].iter().fold(0, |all, word| all | sums(word & used))
    });
    (rest | sums(words[last] & used_bits(in_last + 1))) & !mask != 0
}
