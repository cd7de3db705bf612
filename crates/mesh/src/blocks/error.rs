//! The ways in which a table of blocks can be wrong.

use std::fmt;

use super::{BlockTable, BlockType};

/// Why a [`BlockTable`] cannot be built.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BlockTableError {
    /// The id of the block that is wrong, or of the first that does not fit.
    pub id: u16,
    /// What is wrong.
    pub fault: BlockFault,
}

/// What is wrong with one block of a [`BlockTable`]. Each `index` counts the block's boxes, quads or
/// collision boxes, from 0.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum BlockFault {
    /// The table has no blocks.
    Missing,
    /// The table has more than [`BlockTable::MAX_BLOCKS`] blocks.
    TooManyBlocks,
    /// The table has more than [`BlockTable::MAX_FLUIDS`] fluids.
    TooManyFluids,
    /// The table has more than [`BlockTable::MAX_FACES`] faces.
    TooManyFaces,
    /// A coordinate is out of range or is NaN.
    Coordinate {
        /// What the coordinate belongs to, such as `box` or `collision box`.
        part: &'static str,
        /// The index of that part.
        index: usize,
        /// The coordinate.
        value: f32,
        /// The lowest and the highest valid value.
        range: [f32; 2],
    },
    /// A box's minimum is not below its maximum.
    InvertedBox {
        /// Either `box` or `collision box`.
        part: &'static str,
        /// The index of the box.
        index: usize,
        /// The axis on which the box is inverted or flat: 0 for x, 1 for y, 2 for z.
        axis: usize,
    },
    /// A quad has no area, or its corners are not in order around it.
    EmptyQuad {
        /// The index of the quad.
        index: usize,
    },
    /// The block holds a fluid, but names a block that is not a fluid's source.
    UnknownFluid {
        /// The id that was named.
        source: u16,
    },
    /// A fluid's level is 0 or over [`BlockType::FULL_LEVEL`].
    FluidLevel {
        /// The level that was passed in.
        level: u8,
    },
    /// A fluid's source block has boxes or quads.
    FluidWithShape,
    /// The level of the emitted light is over 15.
    LightLevel {
        /// The level that was passed in.
        level: u8,
    },
}

impl fmt::Display for BlockTableError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "block {}: ", self.id)?;
        let mut over_limit = |limit, what| write!(f, "a table may have at most {limit} {what}");
        match self.fault {
            BlockFault::TooManyBlocks => over_limit(BlockTable::MAX_BLOCKS, "blocks"),
            BlockFault::TooManyFluids => over_limit(BlockTable::MAX_FLUIDS, "fluids"),
            BlockFault::TooManyFaces => over_limit(BlockTable::MAX_FACES, "faces"),
            BlockFault::Missing => f.write_str("the table is empty, but needs at least one block"),
            BlockFault::Coordinate { part, index, value, range: [low, high] } => write!(
                f,
                "{part} {index} has the coordinate {value}, but each must be from {low} to {high}"
            ),
            BlockFault::InvertedBox { part, index, axis } => write!(
                f,
                "{part} {index} is inverted or flat: its min must be below its max along {}",
                ["x", "y", "z"].get(axis).unwrap_or(&"each axis")
            ),
            BlockFault::EmptyQuad { index } => {
                write!(f, "quad {index} has no area, or its corners are not in order around it")
            }
            BlockFault::UnknownFluid { source } => {
                write!(f, "it holds the fluid {source}, but no fluid's source block has that id")
            }
            BlockFault::FluidLevel { level } => write!(
                f,
                "the fluid's level is {level}, but it must be from 1 to {}",
                BlockType::FULL_LEVEL
            ),
            BlockFault::FluidWithShape => f.write_str(
                "a fluid's source block cannot have a shape: make a second block that holds the fluid",
            ),
            BlockFault::LightLevel { level } => {
                write!(f, "the emitted light is {level}, but it must be from 0 to 15")
            }
        }
    }
}

impl std::error::Error for BlockTableError {}
