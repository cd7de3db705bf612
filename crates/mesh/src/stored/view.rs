//! A borrowed view of one stored chunk.

use std::fmt;

use super::ChunkError;
use super::packed::PackedIndices;
use crate::voxel::{Id, Ids, Layout};

/// A chunk of 1 to 64 voxels a side with no padding, borrowed from your engine's own storage.
///
/// Making a view takes constant time and copies nothing, so make one whenever a chunk is asked for.
///
/// ```
/// use bitvox_mesh::ChunkView;
///
/// let mut ids = vec![0u16; 32 * 32 * 32];
/// ids[1 + 32 * 3 + 32 * 32 * 2] = 4000;
/// let dense = ChunkView::dense(&ids, [32; 3], [1, 32 * 32, 32])?;
/// assert_eq!(dense.get([1, 2, 3]), Some(4000));
///
/// let mut words = vec![0u64; 32 * 32 * 32 / 16];
/// words[0] = 1 << 4; // the second voxel has palette index 1
/// let paletted = ChunkView::paletted(&[0, 4000], &words, 4, [32; 3])?;
/// assert_eq!(paletted.get([1, 0, 0]), Some(4000));
/// # Ok::<(), bitvox_mesh::ChunkError>(())
/// ```
#[derive(Clone, Copy)]
pub struct ChunkView<'a> {
    pub(crate) storage: Storage<'a>,
    /// Where each voxel is among the ids or the palette indices, and in `light`.
    pub(crate) layout: Layout,
    pub(crate) light: Option<&'a [u8]>,
}

/// How a chunk holds its ids.
#[derive(Clone, Copy)]
pub(crate) enum Storage<'a> {
    Dense(Ids<'a>),
    Paletted { palette: &'a [u16], indices: PackedIndices<'a> },
    Uniform(u16),
}

impl<'a> ChunkView<'a> {
    /// The most voxels that a chunk may have along one side.
    pub const MAX_SIDE: usize = 64;

    /// A chunk whose voxel `(x, y, z)` is `ids[x * strides[0] + y * strides[1] + z * strides[2]]`.
    /// The strides may be in any order and may skip elements.
    ///
    /// # Errors
    /// If a side is out of range, two voxels would overlap, an index overflows or `ids` is short.
    #[inline]
    pub fn dense<T: Id>(
        ids: &'a [T],
        size: [usize; 3],
        strides: [usize; 3],
    ) -> Result<Self, ChunkError> {
        check_size(size)?;
        let layout = Layout { size, strides };
        let needed = layout.checked_len().map_err(ChunkError::Strides)?;
        let ids = ids.get(..needed).ok_or(ChunkError::ShortIds { needed, found: ids.len() })?;
        Ok(Self { storage: Storage::Dense(T::erase(ids)), layout, light: None })
    }

    /// A chunk whose voxels are indices into `palette`, of `bits` bits each, packed as Minecraft
    /// packs them: x runs fastest, then z, then y; the lowest bits of a word come first; and no
    /// index spans two words. With 0 bits there are no words, and every voxel is `palette[0]`.
    ///
    /// # Errors
    /// If a side is out of range, `bits` is over 16, the palette is empty or `words` is short. An
    /// index past the end of the palette is an error later, when that voxel is read.
    #[inline]
    pub fn paletted(
        palette: &'a [u16],
        words: &'a [u64],
        bits: u32,
        size: [usize; 3],
    ) -> Result<Self, ChunkError> {
        check_size(size)?;
        let &first = palette.first().ok_or(ChunkError::EmptyPalette)?;
        if bits == 0 {
            return Ok(Self::uniform(first, size));
        }
        let indices = PackedIndices::new(words, bits, size[0] * size[1] * size[2])?;
        let palette = &palette[..palette.len().min(1 << bits)];
        let storage = Storage::Paletted { palette, indices };
        Ok(Self { storage, layout: Layout::contiguous(size), light: None })
    }

    /// A chunk whose voxels all have one id. A side out of range is an error when the chunk is used.
    #[inline]
    pub fn uniform(id: u16, size: [usize; 3]) -> Self {
        // The strides of a chunk that is too large are never used, but they must not overflow.
        let strides = Layout::contiguous(size.map(|side| side.min(Self::MAX_SIDE))).strides;
        Self { storage: Storage::Uniform(id), layout: Layout { size, strides }, light: None }
    }

    /// Adds a byte of light for each voxel, as [`Voxels::with_light`](crate::Voxels::with_light)
    /// does. A dense chunk's light has the strides of its ids. In other chunks x runs fastest, then
    /// z, then y.
    ///
    /// # Errors
    /// If `light` is too short.
    #[inline]
    pub fn with_light(self, light: &'a [u8]) -> Result<Self, ChunkError> {
        check_size(self.size())?;
        let needed = self.layout.index(self.size().map(|side| side - 1)) + 1;
        let short = ChunkError::ShortLight { needed, found: light.len() };
        Ok(Self { light: Some(light.get(..needed).ok_or(short)?), ..self })
    }

    /// The number of voxels along x, y and z.
    #[inline]
    pub fn size(&self) -> [usize; 3] {
        self.layout.size
    }

    /// The id of one voxel, or `None` if it is outside the chunk or its index is past the end of
    /// the palette.
    #[inline]
    pub fn get(&self, voxel: [usize; 3]) -> Option<u16> {
        if (0..3).any(|axis| voxel[axis] >= self.size()[axis]) {
            return None;
        }
        match self.storage {
            Storage::Dense(Ids::Bytes(ids)) => Some(ids[self.layout.index(voxel)].into()),
            Storage::Dense(Ids::Words(ids)) => Some(ids[self.layout.index(voxel)]),
            Storage::Paletted { palette, indices } => {
                palette.get(indices.get(self.layout.index(voxel))).copied()
            }
            Storage::Uniform(id) => Some(id),
        }
    }

    /// Checks the size, which [`uniform`](Self::uniform) cannot do.
    #[inline]
    pub(crate) fn check(&self) -> Result<(), ChunkError> {
        check_size(self.size())
    }
}

#[inline]
fn check_size(size: [usize; 3]) -> Result<(), ChunkError> {
    if size.iter().all(|side| (1..=ChunkView::MAX_SIDE).contains(side)) {
        Ok(())
    } else {
        Err(ChunkError::Size { size })
    }
}

impl fmt::Debug for ChunkView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let storage = match self.storage {
            Storage::Dense(_) => "dense",
            Storage::Paletted { .. } => "paletted",
            Storage::Uniform(_) => "uniform",
        };
        f.debug_struct("ChunkView")
            .field("storage", &storage)
            .field("size", &self.size())
            .field("has_light", &self.light.is_some())
            .finish_non_exhaustive()
    }
}
