//! Regions that are kept somewhere other than the game's files, such as in a published site.

use std::sync::Arc;

use bitvox_core::{Note, SharedCatalogue};
use glam::IVec2;

use crate::anvil::column::ChunkColumn;
use crate::lod::packed::{HeightRange, PackedLod};

/// A source of regions that are already decoded to block ids and have their LOD levels built.
/// Whatever a store cannot read is returned as empty, and is reported in its
/// [`notes`](Self::notes).
pub trait RegionStore: Send + Sync {
    /// The positions of a region's stored chunks.
    fn chunks(&self, region: IVec2) -> Vec<IVec2>;

    /// The blocks of one stored chunk. Every id in the result must be in `catalogue`.
    fn chunk_column(&self, chunk: IVec2, catalogue: &SharedCatalogue) -> ChunkColumn<u16>;

    /// The range of y that a region's blocks span, and its coarsest few LOD levels, from fine to coarse.
    fn coarsest_levels(&self, region: IVec2) -> (HeightRange, Vec<PackedLod>);

    /// One LOD level of a region. `level` is at least 1.
    fn level(&self, region: IVec2, level: u8) -> Option<Arc<PackedLod>>;

    /// Messages for the user about what could not be read so far.
    fn notes(&self) -> Vec<Note>;
}

/// A dimension in a [`RegionStore`].
pub struct StoredDimension {
    /// The dimension's name as the user writes it, such as `nether`.
    pub name: String,
    /// The names of all dimensions of the same world.
    pub all_names: Vec<String>,
    /// The x and z of the world spawn, in blocks.
    pub spawn: Option<IVec2>,
    /// The x and z of each region, in regions.
    pub regions: Vec<[i32; 2]>,
    /// The regions' contents.
    pub store: Box<dyn RegionStore>,
}
