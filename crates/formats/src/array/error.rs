//! The limits on an array, and the reasons why one cannot be used.

use std::io;

use crate::volume::VolumeError;

/// The most cells in a dense array. A 32-bit program, such as the web page, has less memory.
pub(super) const MAX_CELLS: u64 = if usize::BITS > 32 { 1 << 30 } else { 1 << 27 };
/// The longest side of an array, in cells. An `f32` holds every whole number up to this.
const MAX_SIDE: u64 = 1 << 24;
/// The most points in a sparse array.
pub(super) const MAX_POINTS: u64 = 1 << 26;

/// Why a [`VoxelArray`](super::VoxelArray) cannot be read, made or shown.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message describes its variant")]
pub enum ArrayError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Mesh(#[from] VolumeError),
    #[error("it is not a NumPy .npy file")]
    NotNpy,
    #[error("it is a .npz archive of arrays. Save one of them with `numpy.save`")]
    Npz,
    #[error("its header is damaged")]
    DamagedHeader,
    #[error("it is cut short: its array needs {needed} bytes, and there are {found}")]
    CutShort { needed: u64, found: u64 },
    #[error(
        "it holds pickled Python objects, which are never loaded because they can run code. Save an array of \
         integers"
    )]
    Pickled,
    #[error(
        "it holds floating-point numbers, and a cell needs an integer. Save a mask such as `array > 0.5`, \
         labels such as `array.astype(int)`, or colours as `uint8`"
    )]
    Floats,
    #[error("it holds {0}, and a cell needs a boolean or an integer")]
    OtherType(&'static str),
    #[error(
        "its shape is {0:?}, and must be [x, y, z] for labels, or [x, y, z, 3 or 4] for colours"
    )]
    Shape(Vec<u64>),
    #[error("it has the shape of colours, which must be integers from 0 to 255, but it holds {0}")]
    NotAColour(String),
    #[error("it has more than 65,535 different labels besides 0")]
    TooManyLabels,
    #[error("it is {} by {} by {} cells, and an array may have {MAX_CELLS} cells", .0[0], .0[1], .0[2])]
    TooManyCells([u64; 3]),
    #[error("it is {} by {} by {} cells, and a side may have {MAX_SIDE}", .0[0], .0[1], .0[2])]
    TooLong([u64; 3]),
    #[error("there are more than {MAX_POINTS} points")]
    TooManyPoints,
    #[error("its points need more than 4 GiB of memory")]
    OutOfMemory,
    #[error(
        "its cells are so far from cubes that it is too large to show. Use a smaller box, or a more even \
         spacing"
    )]
    TooStretched,
}

pub(super) fn check_sides(size: [u64; 3]) -> Result<[u32; 3], ArrayError> {
    if size.iter().any(|&side| side > MAX_SIDE) {
        return Err(ArrayError::TooLong(size));
    }
    Ok(size.map(|side| side as u32))
}

pub(super) fn check_dense_size(size: [u64; 3]) -> Result<[u32; 3], ArrayError> {
    if size.into_iter().fold(1, u64::saturating_mul) > MAX_CELLS {
        return Err(ArrayError::TooManyCells(size));
    }
    check_sides(size)
}
