//! Anything that can fill chunks.

use glam::{DVec3, IVec2};

use super::{ChunkKey, Grid, PaddedChunk, Palette};

/// What a source knows about a chunk without filling it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Survey {
    /// It may have faces.
    Mixed,
    /// It has no faces, because it is all of one material.
    Uniform {
        /// Air, or an opaque material that the padding has too.
        material: u8,
        /// Every finer chunk inside it is the same, so there is no need to look at them.
        throughout: bool,
    },
}

/// Voxels at every level of detail. A key gives the same chunk on any thread, until
/// [`take_changes`](Self::take_changes) lists it.
pub trait Source: Send + Sync {
    /// The shape of its cells.
    fn grid(&self) -> Grid;

    /// The look of its materials.
    fn palette(&self) -> &Palette;

    /// Chunks of one level that hold everything within a horizontal `reach` of `eye`.
    fn roots(&self, eye: DVec3, reach: f64) -> Vec<ChunkKey>;

    /// Says cheaply whether a chunk is worth filling.
    fn survey(&self, key: ChunkKey) -> Survey;

    /// Overwrites every cell of `chunk`, padding included.
    fn fill(&self, key: ChunkKey, chunk: &mut PaddedChunk);

    /// A height that no voxel at `(x, z)` reaches, and that is not far above the highest.
    fn ceiling(&self, column: IVec2) -> i32;

    /// Whether [`take_changes`](Self::take_changes) may have something to say. It never waits.
    fn has_changes(&self) -> bool {
        false
    }

    /// Makes the changes that are waiting, and returns every chunk that is not as it was at the
    /// last call.
    fn take_changes(&self) -> Vec<ChunkKey> {
        Vec::new()
    }
}
