//! The [`Source`] trait, which terrain, models and Minecraft worlds implement to supply chunks.

use std::error::Error;
use std::sync::Arc;

use bitvox_mesh::CHUNK;
use glam::{DVec3, IVec2};

use crate::{Aabb, CellShape, Chunk, ChunkKey, Palette, SharedCatalogue, VoxelCounts};

/// Why [`Source::read`] could not return a chunk.
#[derive(Debug)]
pub enum ReadError {
    /// The chunk is not ready. Try again after the next [`Source::take_changes`]. The source must
    /// increase its [`version`](Source::version) to prompt that call.
    NotYet,
    /// The source has failed, and reading again will not help.
    Failed(Box<dyn Error + Send + Sync>),
}

/// How a source's chunks are shaped and meshed at each level of detail (LOD).
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct LodPolicy {
    /// How the height of cells grows from level to level.
    pub cell_shape: CellShape,
    /// LOD levels below this number are meshed with ambient occlusion.
    pub ao_levels: u8,
    /// Below this LOD level, caps (the border faces that close cracks between levels) have the
    /// exact materials of their cells. At coarser levels, caps use fewer materials so that more of
    /// their faces merge.
    pub exact_cap_levels: u8,
    /// The greatest distance from the camera, in voxels, at which an edit can take effect. Within
    /// this distance even uniform chunks are subdivided, so that all the chunks exposed by an edit
    /// are updated in the same frame.
    pub edit_reach: f64,
}

impl LodPolicy {
    /// The policy of a source that cannot be edited and whose levels are all meshed like level 0.
    pub const EXACT: Self = Self {
        cell_shape: CellShape::Cubic,
        ao_levels: u8::MAX,
        exact_cap_levels: u8::MAX,
        edit_reach: 0.0,
    };
}

/// A warning for the user about a source, such as which parts of it are left out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Note {
    /// The message: one sentence, with no initial capital and no full stop.
    pub text: String,
    /// Whether the warning is about data that could not be read. The viewer carries on without the
    /// data, but a command fails.
    pub is_loss: bool,
}

impl From<String> for Note {
    fn from(text: String) -> Self {
        Self { text, is_loss: false }
    }
}

/// Work that a source does in the background to prepare its coarser levels, such as the import of a
/// Minecraft world. Finished chunks are reported by [`Source::take_changes`].
///
/// Copies of a source that share no memory, as in Web Workers, can divide the work. Each finished
/// result is then a serialised *parcel*, which a copy of the source applies when the parcel is
/// passed to [`adopt`](Self::adopt).
pub trait BackgroundImport {
    /// Asks for everything within a horizontal `radius` of `eye` to be imported, nearest first. It
    /// never blocks.
    fn focus(&self, eye: DVec3, radius: f64);

    /// Does a few milliseconds of the work that [`focus`](Self::focus) asked for, and returns
    /// whether there was any to do. Any number of threads may call it.
    fn work(&self) -> bool;

    /// `[done, total]` in units of work, or `None` if no work is left. It never blocks.
    fn progress(&self) -> Option<[u64; 2]>;

    /// Splits the work into `shares` equal shares, and limits this copy of the source to the `nth`
    /// share.
    fn divide(&self, nth: usize, shares: usize);

    /// Returns the serialised results that this copy of the source has finished since the last
    /// call.
    fn take_parcels(&self) -> Vec<Vec<u8>>;

    /// Applies a result that [`take_parcels`](Self::take_parcels) returned in any copy of the
    /// source, this one included.
    fn adopt(&self, parcel: &[u8]);
}

/// Supplies chunks of voxels at every level of detail (LOD). Every successful read of a key, on any
/// thread, gives the same chunk until [`take_changes`](Self::take_changes) lists that key.
///
/// The render thread calls only the methods that are documented never to block.
pub trait Source: Send + Sync {
    /// How this source's chunks are shaped and meshed at each LOD level. It never blocks.
    fn policy(&self) -> LodPolicy;

    /// The appearance of this source's materials. Only the first call may block.
    fn palette(&self) -> &Palette;

    /// The roots of the LOD octree: chunks that do not overlap, and that cover everything within a
    /// horizontal `radius` of `eye`. It never blocks.
    fn roots(&self, eye: DVec3, radius: f64) -> Vec<ChunkKey>;

    /// Reads the chunk at `key` into `chunk`, and reuses its memory if possible.
    fn read(&self, key: ChunkKey, chunk: &mut Chunk) -> Result<(), ReadError>;

    /// The shapes and textures of this source's blocks, if its level 0 chunks are
    /// [`Chunk::Blocks`]. [`read`](Self::read) adds to it. It never blocks.
    fn catalogue(&self) -> Option<&Arc<SharedCatalogue>> {
        None
    }

    /// A tight upper bound on the height of one column of level 0 chunks: a y coordinate that is
    /// above all its voxels. `column` is the x and z of any voxel in that column.
    fn ceiling(&self, column: IVec2) -> i32;

    /// The x and z, in chunks, of each column of level 0 chunks that may have a voxel in `within`.
    /// Columns that are cheaper to read together are consecutive. There may be too many columns to
    /// collect into a `Vec`.
    fn columns(&self, within: Aabb) -> Box<dyn Iterator<Item = IVec2> + '_> {
        Box::new(within.grid_squares(CHUNK as i32))
    }

    /// The level 0 chunks in `column` that may have a voxel in `within`, from the bottom up.
    /// `column` is an item of [`columns`](Self::columns).
    fn chunks_in_column(&self, column: IVec2, within: Aabb) -> Vec<ChunkKey> {
        let top = within.high.y.min(self.ceiling(column * CHUNK as i32));
        within
            .with_y_range(within.low.y, top)
            .chunks_in_column(column, self.policy().cell_shape)
            .collect()
    }

    /// The counts of all this source's voxels, if they are known without reading. It never blocks.
    fn voxel_counts(&self) -> Option<&VoxelCounts> {
        None
    }

    /// Warnings for the user about everything that has been read so far. It never blocks.
    fn notes(&self) -> Vec<Note> {
        Vec::new()
    }

    /// A counter that increases whenever [`take_changes`](Self::take_changes) may have new changes.
    /// It never blocks.
    fn version(&self) -> u64 {
        0
    }

    /// Applies pending changes, and returns the key of every chunk that has changed since the last
    /// call. Those chunks are ready to read, unless they change again.
    fn take_changes(&self) -> Vec<ChunkKey> {
        Vec::new()
    }

    /// This source's background work, if it has any. It never blocks.
    fn background_import(&self) -> Option<&dyn BackgroundImport> {
        None
    }
}
