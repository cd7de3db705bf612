//! Crops any source to a box.

use std::ops::Deref;
use std::sync::Arc;

use bitvox_mesh::AIR;
use glam::{DVec3, IVec2};

use crate::{
    Aabb, BackgroundImport, Chunk, ChunkKey, LodPolicy, Note, Palette, ReadError, SharedCatalogue,
    Source,
};

/// A source cropped to a box. Everything outside the box is air, so the cut sides have faces.
pub struct Cropped<S> {
    /// A reference or smart pointer to the uncropped source.
    pub inner: S,
    /// The box of voxels to keep.
    pub bounds: Aabb,
}

impl Cropped<Arc<dyn Source>> {
    /// Crops `source` to `bounds`, or returns it unchanged if `bounds` is `None`.
    pub fn wrap(source: Arc<dyn Source>, bounds: Option<Aabb>) -> Arc<dyn Source> {
        match bounds {
            Some(bounds) => Arc::new(Self { inner: source, bounds }),
            None => source,
        }
    }
}

impl<S> Cropped<S> {
    /// The cells of a chunk and its padding that overlap the kept box, or `None` if none does.
    fn kept_cells(&self, key: ChunkKey) -> Option<Aabb> {
        let [low, last] =
            [self.bounds.low, self.bounds.high - 1].map(|at| at.div_euclid(key.cell_size()));
        let cells = Aabb { low, high: last + 1 }.intersection(Aabb::of_padded_chunk(key));
        if cells.is_empty() { None } else { Some(cells) }
    }
}

impl<S: Deref<Target: Source> + Send + Sync> Source for Cropped<S> {
    fn policy(&self) -> LodPolicy {
        self.inner.policy()
    }

    fn palette(&self) -> &Palette {
        self.inner.palette()
    }

    fn roots(&self, eye: DVec3, radius: f64) -> Vec<ChunkKey> {
        let mut roots = self.inner.roots(eye, radius);
        roots.retain(|&key| self.kept_cells(key).is_some());
        roots
    }

    fn read(&self, key: ChunkKey, chunk: &mut Chunk) -> Result<(), ReadError> {
        let Some(kept) = self.kept_cells(key) else {
            *chunk = Chunk::EMPTY;
            return Ok(());
        };
        let padded = Aabb::of_padded_chunk(key);
        self.inner.read(key, chunk)?;
        if let Chunk::Uniform { material, .. } = *chunk
            && material != AIR
            && kept != padded
        {
            chunk.materials_mut().as_bytes_mut().fill(material);
        }
        match chunk {
            Chunk::Uniform { .. } => {}
            Chunk::Materials(materials) => padded.clear_outside(kept, materials.as_bytes_mut()),
            Chunk::WideMaterials(cells) => padded.clear_outside(kept, &mut cells[..]),
            Chunk::Blocks(blocks) => padded.clear_outside(kept, &mut blocks.ids[..]),
        }
        Ok(())
    }

    fn catalogue(&self) -> Option<&Arc<SharedCatalogue>> {
        self.inner.catalogue()
    }

    fn ceiling(&self, column: IVec2) -> i32 {
        self.inner.ceiling(column).min(self.bounds.high.y)
    }

    fn columns(&self, within: Aabb) -> Box<dyn Iterator<Item = IVec2> + '_> {
        self.inner.columns(within.intersection(self.bounds))
    }

    fn chunks_in_column(&self, column: IVec2, within: Aabb) -> Vec<ChunkKey> {
        self.inner.chunks_in_column(column, within.intersection(self.bounds))
    }

    fn notes(&self) -> Vec<Note> {
        self.inner.notes()
    }

    fn version(&self) -> u64 {
        self.inner.version()
    }

    fn take_changes(&self) -> Vec<ChunkKey> {
        self.inner.take_changes()
    }

    fn background_import(&self) -> Option<&dyn BackgroundImport> {
        self.inner.background_import()
    }
}
