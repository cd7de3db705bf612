//! A box of any source.

use std::ops::Deref;
use std::sync::Arc;

use glam::{DVec3, IVec2};

use super::{
    AIR, BlockChunk, Catalogue, ChunkKey, Exchange, Extent, Note, PaddedChunk, Palette, Policy,
    Source, Survey, Unavailable,
};

/// The voxels of a source that are in a box. All round it is air, so the cut has closed sides.
pub struct Cut<S> {
    /// A reference to the whole.
    pub whole: S,
    /// The box.
    pub kept: Extent,
}

#[cfg(feature = "viewer")]
impl Cut<Arc<dyn Source>> {
    /// A box of a source, or all of it.
    pub fn of(whole: Arc<dyn Source>, kept: Option<Extent>) -> Arc<dyn Source> {
        match kept {
            Some(kept) => Arc::new(Self { whole, kept }),
            None => whole,
        }
    }
}

impl<S> Cut<S> {
    /// The cells of a chunk's level that reach into the box, if the chunk or its padding has any.
    fn cells(&self, key: ChunkKey) -> Option<Extent> {
        let [low, last] = [self.kept.low, self.kept.high - 1].map(|at| at.div_euclid(key.cell()));
        Some(Extent { low, high: last + 1 }.overlap(Extent::padded(key)))
            .filter(|it| !it.is_empty())
    }
}

impl<S: Deref<Target: Source> + Send + Sync> Source for Cut<S> {
    fn policy(&self) -> Policy {
        self.whole.policy()
    }

    fn palette(&self) -> &Palette {
        self.whole.palette()
    }

    fn roots(&self, eye: DVec3, reach: f64) -> Vec<ChunkKey> {
        let mut roots = self.whole.roots(eye, reach);
        roots.retain(|&key| self.cells(key).is_some());
        roots
    }

    fn read(&self, key: ChunkKey, chunk: &mut PaddedChunk) -> Result<Survey, Unavailable> {
        let (padded, Some(kept)) = (Extent::padded(key), self.cells(key)) else {
            return Ok(Survey::Uniform { material: AIR, throughout: true });
        };
        match self.whole.read(key, chunk)? {
            Survey::Mixed => {}
            Survey::Uniform { material, .. } if material != AIR && kept != padded => {
                chunk.as_bytes_mut().fill(material)
            }
            uniform => return Ok(uniform),
        }
        padded.clear_outside(kept, chunk.as_bytes_mut());
        Ok(Survey::Mixed)
    }

    fn catalogue(&self) -> Option<&Arc<Catalogue>> {
        self.whole.catalogue()
    }

    fn read_blocks(&self, key: ChunkKey, chunk: &mut BlockChunk) -> bool {
        let kept = self.cells(key).filter(|_| self.whole.read_blocks(key, chunk));
        kept.map(|kept| Extent::padded(key).clear_outside(kept, &mut chunk.ids[..])).is_some()
    }

    fn ceiling(&self, column: IVec2) -> i32 {
        self.whole.ceiling(column).min(self.kept.high.y)
    }

    fn columns(&self, within: Extent) -> Box<dyn Iterator<Item = IVec2> + '_> {
        self.whole.columns(within.overlap(self.kept))
    }

    fn stack(&self, column: IVec2, within: Extent) -> Vec<ChunkKey> {
        self.whole.stack(column, within.overlap(self.kept))
    }

    fn notes(&self) -> Vec<Note> {
        self.whole.notes()
    }

    fn version(&self) -> u64 {
        self.whole.version()
    }

    fn take_changes(&self) -> Vec<ChunkKey> {
        self.whole.take_changes()
    }

    fn focus(&self, eye: DVec3, reach: f64) {
        self.whole.focus(eye, reach);
    }

    fn work(&self) -> bool {
        self.whole.work()
    }

    fn exchange(&self) -> Option<&dyn Exchange> {
        self.whole.exchange()
    }

    fn progress(&self) -> Option<[u64; 2]> {
        self.whole.progress()
    }
}
