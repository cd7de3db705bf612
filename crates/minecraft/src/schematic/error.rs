//! The errors of reading a schematic, and the limits on its size.

use std::io;

use glam::I64Vec3;

use self::SchematicError::Damaged;
use crate::locate::unsupported::UnsupportedFormat;

/// The most cells that a schematic stores, which are those in the box round each section's blocks.
pub(super) const MAX_CELLS: usize = 1 << 27;
/// The most sections of 16³ cells that have blocks.
pub(super) const MAX_SECTIONS: usize = 1 << 20;
/// The most cells along one side of a schematic. Up to this, an `f32` holds every position exactly.
pub(super) const MAX_SIDE: i64 = 1 << 24;
/// The most bytes that a schematic's file may unpack to.
pub(super) const MAX_BYTES: u64 = 512 << 20;
/// The most block states in a schematic, since its palette indices have 16 bits.
pub(super) const MAX_STATES: usize = 1 << 16;

pub(super) const NOT_IN_PALETTE: SchematicError = Damaged("a block is not in its palette");

/// Why a file cannot be read as a schematic. In the messages "it" is that file, whose path the
/// caller prints first.
#[derive(Debug, thiserror::Error)]
pub enum SchematicError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is damaged or cut short: {0}")]
    Damaged(&'static str),
    #[error("it is damaged or cut short: it has fewer blocks than its size calls for, which is {} by {} by {}", .0.x, .0.y, .0.z)]
    TooFewBlocks(I64Vec3),
    #[error(
        "it is not a schematic in a format that can be read: Sponge, MCEdit, Litematica or a structure"
    )]
    Unknown,
    #[error("it is {0}")]
    UnsupportedFormat(UnsupportedFormat),
    #[error("it is a world's level.dat, which has no blocks. Open the world's folder")]
    Level,
    #[error(
        "it is for Minecraft's {0} Edition, whose blocks have other numbers than Java Edition's"
    )]
    Materials(&'static str),
    #[error("it has more than {MAX_STATES} block states, the most for a schematic")]
    TooVaried,
    #[error("it unpacks to more than {} MiB, the most for a schematic", MAX_BYTES >> 20)]
    TooLong,
    #[error("it is {} by {} by {} blocks, and a schematic may have {MAX_SIDE} along a side", .0.x, .0.y, .0.z)]
    TooLarge(I64Vec3),
    #[error(
        "it has too many blocks: a schematic may fill {MAX_CELLS} cells, in {MAX_SECTIONS} sections of 16 by 16 by 16"
    )]
    TooManyBlocks,
}
