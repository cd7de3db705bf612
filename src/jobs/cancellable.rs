//! Lets a job cancel an export. The exporters know nothing of jobs, but they stop at the first
//! chunk that cannot be read, so cancelling makes reads fail.

use std::sync::Arc;

use bitvox_core::{
    Aabb, Chunk, ChunkKey, LodPolicy, Note, Palette, ReadError, SharedCatalogue, Source,
    VoxelCounts,
};
use glam::{DVec3, IVec2};

use super::progress::Monitor;

/// A source whose reads fail once a job has been cancelled. It is for exporting, not for streaming,
/// so it does not pass on the source's changes.
pub(super) struct CancellableSource<'a> {
    pub source: &'a dyn Source,
    pub monitor: &'a Monitor,
}

impl Source for CancellableSource<'_> {
    fn read(&self, key: ChunkKey, chunk: &mut Chunk) -> Result<(), ReadError> {
        self.monitor.check().map_err(|cancelled| ReadError::Failed(cancelled.into()))?;
        self.source.read(key, chunk)
    }

    fn policy(&self) -> LodPolicy {
        self.source.policy()
    }

    fn palette(&self) -> &Palette {
        self.source.palette()
    }

    fn roots(&self, eye: DVec3, reach: f64) -> Vec<ChunkKey> {
        self.source.roots(eye, reach)
    }

    fn catalogue(&self) -> Option<&Arc<SharedCatalogue>> {
        self.source.catalogue()
    }

    fn ceiling(&self, column: IVec2) -> i32 {
        self.source.ceiling(column)
    }

    fn columns(&self, within: Aabb) -> Box<dyn Iterator<Item = IVec2> + '_> {
        self.source.columns(within)
    }

    fn chunks_in_column(&self, column: IVec2, within: Aabb) -> Vec<ChunkKey> {
        self.source.chunks_in_column(column, within)
    }

    fn voxel_counts(&self) -> Option<&VoxelCounts> {
        self.source.voxel_counts()
    }

    fn notes(&self) -> Vec<Note> {
        self.source.notes()
    }

    fn version(&self) -> u64 {
        self.source.version()
    }
}
