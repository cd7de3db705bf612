//! The limits on a volume, and the errors for exceeding them.

/// The longest side of a volume, in cells. An `f32` holds every whole number up to this.
pub(super) const MAX_SIDE: usize = 1 << 24;
/// The most cells in a volume. Without a limit, strides of 0 could describe more cells than could
/// ever be read.
pub(super) const MAX_CELLS: u128 = 1 << 40;
/// The most quads in a mesh. At four vertices each, they use every index that a `u32` has.
pub(super) const MAX_QUADS: usize = 1 << 30;
/// The most distinct ids in a volume, not counting air.
pub(super) const MAX_IDS: usize = u16::MAX as usize;

/// Why a [`Volume`](super::Volume) cannot be made or meshed.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum VolumeError {
    /// A side is over 2²⁴, or there are over 2⁴⁰ cells.
    #[error(
        "the size is {size:?}, but a side may be at most {MAX_SIDE}, and the whole {MAX_CELLS} cells"
    )]
    Size {
        /// The size that was given, in cells.
        size: [usize; 3],
    },
    /// The slice ends before the last cell.
    #[error(
        "the ids are too short: the size {size:?} and the strides {strides:?} need {needed}, and there are {found}"
    )]
    Short {
        /// The size that was given, in cells.
        size: [usize; 3],
        /// The strides that were given.
        strides: [isize; 3],
        /// The shortest slice length that holds every cell.
        needed: u128,
        /// The length of the slice.
        found: usize,
    },
    /// A spacing is not from 10⁻¹² to 10¹².
    #[error("the spacing is {spacing:?}, but each must be from 1e-12 to 1e12")]
    Spacing {
        /// The spacing that was given.
        spacing: [f32; 3],
    },
    /// There are over 65,535 different ids besides air.
    #[error("there are more than 65,535 different ids besides 0")]
    TooManyIds,
    /// The mesh has over 2³⁰ quads.
    #[error(
        "the mesh has more than {MAX_QUADS} quads, so its indices would overflow 32 bits. Mesh the volume in parts"
    )]
    TooManyQuads,
    /// A watertight mesh has over 2³² vertices.
    #[error(
        "the watertight mesh has so many vertices that its indices would overflow 32 bits. Mesh the volume in parts"
    )]
    TooManyVertices,
    /// Memory for the mesh could not be allocated.
    #[error("there is not enough memory for the mesh")]
    OutOfMemory,
    /// The [cancel flag](super::Volume::with_cancel_flag) was set.
    #[error("meshing was cancelled")]
    Cancelled,
}
