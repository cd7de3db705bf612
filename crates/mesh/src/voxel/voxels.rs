//! A borrowed view of the caller's voxel array, in any axis order.

use std::fmt;

use super::{Face, PADDED, PaddedChunk};

/// The types that an id can have: `u8` and `u16`.
pub trait Id: Copy + Into<u16> + sealed::Sealed {}

impl Id for u8 {}
impl Id for u16 {}

mod sealed {
    /// A slice of either type of id.
    #[derive(Clone, Copy)]
    pub enum Ids<'a> {
        Bytes(&'a [u8]),
        Words(&'a [u16]),
    }

    pub trait Sealed: Sized {
        fn erase(ids: &[Self]) -> Ids<'_>;
    }

    impl Sealed for u8 {
        fn erase(ids: &[Self]) -> Ids<'_> {
            Ids::Bytes(ids)
        }
    }

    impl Sealed for u16 {
        fn erase(ids: &[Self]) -> Ids<'_> {
            Ids::Words(ids)
        }
    }
}

pub(crate) use sealed::Ids;

/// Where each voxel of a box is in a slice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The number of voxels along x, y and z, padding included.
    pub size: [usize; 3],
    /// The step in index between neighbouring voxels along x, y and z.
    pub strides: [usize; 3],
}

impl Layout {
    /// The layout of a [`PaddedChunk`].
    pub const CHUNK: Self = Self { size: [PADDED; 3], strides: [1, PADDED * PADDED, PADDED] };

    /// The index in the slice of the voxel at `[x, y, z]`.
    #[inline(always)]
    pub fn index(&self, [x, y, z]: [usize; 3]) -> usize {
        x * self.strides[0] + y * self.strides[1] + z * self.strides[2]
    }

    /// The index of the voxel in front of one face of the voxel at `index`.
    #[inline(always)]
    pub fn step(&self, index: usize, face: Face) -> usize {
        let stride = self.strides[face.axis()];
        if face.is_positive() { index + stride } else { index - stride }
    }

    /// The coordinates along one axis that are not padding.
    #[inline(always)]
    pub fn inner(&self, axis: usize) -> std::ops::Range<usize> {
        1..self.size[axis] - 1
    }

    /// The axes (0 for x, 1 for y, 2 for z), sorted from the shortest stride to the longest.
    /// Equal strides are in the order x, z, y.
    #[inline]
    pub fn axes_by_stride(&self) -> [usize; 3] {
        let [x, y, z] = self.strides;
        match (x <= z, z <= y, x <= y) {
            (true, true, _) => [0, 2, 1],
            (true, false, true) => [0, 1, 2],
            (true, false, false) => [1, 0, 2],
            (false, true, true) => [2, 0, 1],
            (false, true, false) => [2, 1, 0],
            (false, false, _) => [1, 2, 0],
        }
    }

    /// A box with no gaps, in which x runs fastest, then z, then y.
    #[inline]
    pub fn contiguous(size: [usize; 3]) -> Self {
        Self { size, strides: [1, size[0] * size[2], size[0]] }
    }

    /// A box with no gaps, whose `axes` are listed from the shortest stride to the longest.
    #[inline]
    pub(crate) fn ordered(size: [usize; 3], axes: [usize; 3]) -> Self {
        let mut strides = [1; 3];
        strides[axes[1]] = size[axes[0]];
        strides[axes[2]] = size[axes[0]] * size[axes[1]];
        Self { size, strides }
    }

    /// Checks the strides, and returns the length of the shortest slice that holds the box. No side
    /// may be 0.
    #[inline]
    pub(crate) fn checked_len(&self) -> Result<usize, VoxelsError> {
        let Self { size, strides } = *self;
        self.axes_by_stride().into_iter().try_fold(1, |len: usize, axis| {
            if strides[axis] < len && size[axis] > 1 {
                return Err(VoxelsError::Overlap { size, strides, axis, least: len });
            }
            let last = strides[axis].checked_mul(size[axis] - 1);
            last.and_then(|last| last.checked_add(len))
                .ok_or(VoxelsError::Overflow { size, strides })
        })
    }
}

/// Why an array cannot be read as [`Voxels`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum VoxelsError {
    /// A side is under 3 or over 64.
    Size {
        /// The size that was passed in.
        size: [usize; 3],
    },
    /// A stride is 0, or is less than the span of the axes with shorter strides, so voxels could
    /// overlap.
    Overlap {
        /// The size that was passed in.
        size: [usize; 3],
        /// The strides that were passed in.
        strides: [usize; 3],
        /// The axis whose stride is too short: 0 for x, 1 for y, 2 for z.
        axis: usize,
        /// The shortest valid stride for that axis.
        least: usize,
    },
    /// The index of the last voxel does not fit a `usize`.
    Overflow {
        /// The size that was passed in.
        size: [usize; 3],
        /// The strides that were passed in.
        strides: [usize; 3],
    },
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
}

impl std::fmt::Display for VoxelsError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Size { size } => write!(
                f,
                "the size is {size:?}, but each side must be 3 to 64, padding included. Mesh a larger volume in pieces"
            ),
            Self::Overlap { size, strides, axis, least } => write!(
                f,
                "the strides {strides:?} overlap at size {size:?}: the stride of {} must be at least {least}",
                ["x", "y", "z"].get(*axis).unwrap_or(&"an axis")
            ),
            Self::Overflow { size, strides } => {
                write!(f, "the strides {strides:?} make an index overflow at size {size:?}")
            }
            Self::ShortIds { needed, found } => write!(
                f,
                "the ids are too short: the size, which includes the padding, and the strides need {needed}, and there are {found}"
            ),
            Self::ShortLight { needed, found } => write!(
                f,
                "the light is too short: the size and strides need {needed}, and there are {found}"
            ),
        }
    }
}

impl std::error::Error for VoxelsError {}

/// A box of up to 62³ voxels inside one layer of padding, borrowed from an array of your own.
///
/// The padding holds the neighbouring voxels. It hides faces and casts ambient occlusion but gets
/// no faces, and positions in the mesh count from the first voxel inside the padding. Axes are
/// right-handed, with y up.
///
/// ```
/// use bitvox_mesh::{Algorithm, Mesh, Mesher, Voxels};
///
/// // A 32³ chunk with its padding, stored as ids[x + 34 * z + 34 * 34 * y].
/// let mut ids = vec![0u16; 34 * 34 * 34];
/// ids[1 + 34 * 3 + 34 * 34 * 2] = 4000;
/// let voxels = Voxels::new(&ids, [34, 34, 34], [1, 34 * 34, 34])?;
///
/// let mut mesh = Mesh::default();
/// Mesher::new(Algorithm::BinaryGreedy).mesh_voxels(voxels, &mut mesh);
/// assert_eq!((mesh.quads()[0].id(), mesh.quads()[0].voxel()), (4000, [0, 1, 2]));
/// # Ok::<(), bitvox_mesh::VoxelsError>(())
/// ```
#[derive(Clone, Copy)]
pub struct Voxels<'a> {
    /// The ids. This slice and `light` both end at the last voxel.
    pub(crate) ids: Ids<'a>,
    pub(crate) light: Option<&'a [u8]>,
    pub(crate) layout: Layout,
}

impl<'a> Voxels<'a> {
    /// Reads the voxel at `(x, y, z)` from `ids[x * strides[0] + y * strides[1] + z * strides[2]]`.
    ///
    /// `size` is along x, y and z and includes the padding, so each is from 3 to 64. The strides
    /// may be in any order and may skip elements. For a window into a larger array, pass that
    /// array's strides and `&ids[first..]`, where `first` is the index of the window's lowest
    /// voxel of padding.
    ///
    /// This takes constant time. The binary meshers read the array in place if one stride is 1 and
    /// the box spans under 2³² elements. Otherwise they first copy it.
    ///
    /// # Errors
    /// If a side is out of range, two voxels would overlap, an index overflows or `ids` is short.
    pub fn new<T: Id>(
        ids: &'a [T],
        size: [usize; 3],
        strides: [usize; 3],
    ) -> Result<Self, VoxelsError> {
        if size.iter().any(|side| !(3..=PADDED).contains(side)) {
            return Err(VoxelsError::Size { size });
        }
        let layout = Layout { size, strides };
        let needed = layout.checked_len()?;
        let ids = ids.get(..needed).ok_or(VoxelsError::ShortIds { needed, found: ids.len() })?;
        Ok(Self { ids: T::erase(ids), light: None, layout })
    }

    /// Adds a byte of light for each voxel, laid out like the ids. For a window, pass
    /// `&light[first..]` as you passed `&ids[first..]`.
    ///
    /// A face takes the light of the voxel in front of it, and merges only with faces that have the
    /// same light. The byte's meaning is up to you: for example, four bits of sky light and four of
    /// lamp light. [`Mesh::light`](crate::Mesh::light) gives it back for each quad.
    ///
    /// # Errors
    /// If `light` is too short.
    pub fn with_light(self, light: &'a [u8]) -> Result<Self, VoxelsError> {
        let needed = self.layout.checked_len()?;
        let short = VoxelsError::ShortLight { needed, found: light.len() };
        Ok(Self { light: Some(light.get(..needed).ok_or(short)?), ..self })
    }

    /// Borrows 64³ ids that are laid out like a [`PaddedChunk`]. Panics if there are fewer.
    #[doc(hidden)]
    pub fn from_padded_ids<T: Id>(ids: &'a [T]) -> Self {
        let Layout { size, strides } = Layout::CHUNK;
        Self::new(ids, size, strides).expect("a padded chunk needs 64³ ids")
    }
}

impl<'a> From<&'a PaddedChunk> for Voxels<'a> {
    fn from(chunk: &'a PaddedChunk) -> Self {
        Self { ids: Ids::Bytes(chunk.as_bytes()), light: None, layout: Layout::CHUNK }
    }
}

impl fmt::Debug for Voxels<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Voxels")
            .field("size", &self.layout.size)
            .field("strides", &self.layout.strides)
            .field("has_light", &self.light.is_some())
            .finish_non_exhaustive()
    }
}
