//! Reads a box of any source, a chunk at a time. Every count and every export goes through here.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bitvox_core::{
    Aabb, BlockChunk, Chunk, ChunkKey, Cropped, Palette, ReadError, SharedCatalogue, Source,
    VoxelCounts, WideCells,
};
use bitvox_mesh::{AIR, CHUNK, PaddedChunk};
use glam::{IVec2, IVec3};
use parking_lot::Mutex;
use rayon::prelude::*;

use super::error::ExportError;

/// Which threads read and mesh a region.
#[derive(Clone, Copy)]
pub enum Threads {
    /// Only the calling thread.
    Current,
    /// The threads of the current rayon pool.
    Pool,
}

/// How an export represents blocks, such as those of Minecraft.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BlockTreatment {
    /// Blocks keep their shapes and textures.
    Shapes,
    /// Every visible block becomes a coloured cube, however small it is.
    Cubes,
    /// Large blocks become coloured cubes and small ones become air, as in the renderer's distant
    /// views.
    Bulk,
}

/// A chunk that has been read, and is not all air.
#[derive(Clone, Copy)]
pub(super) enum ChunkView<'a> {
    /// The material of each cell.
    Materials(&'a PaddedChunk),
    /// The material of each cell, if the palette is wide.
    WideMaterials(&'a WideCells),
    /// The block in each cell, if the region keeps the shapes of blocks.
    Blocks(&'a BlockChunk),
}

impl<'a> ChunkView<'a> {
    /// The chunk of a region that has no [`catalogue`](ExportRegion::catalogue). Wide materials are
    /// narrowed into `buffer`.
    pub fn narrow_materials(
        self,
        palette: &Palette,
        buffer: &'a mut PaddedChunk,
    ) -> &'a PaddedChunk {
        match self {
            Self::Materials(materials) => materials,
            Self::WideMaterials(cells) => {
                palette.narrow_chunk(cells, buffer);
                buffer
            }
            Self::Blocks(_) => panic!("the region keeps block shapes"),
        }
    }

    /// The material or the block id of the cell at an index of the padded chunk.
    #[inline]
    pub fn id(self, index: usize) -> u16 {
        match self {
            Self::Materials(materials) => materials.as_bytes()[index].into(),
            Self::WideMaterials(cells) => cells[index],
            Self::Blocks(blocks) => blocks.ids[index],
        }
    }

    /// The chunk of a region that has a [`catalogue`](ExportRegion::catalogue).
    pub fn blocks(self) -> &'a BlockChunk {
        let Self::Blocks(blocks) = self else { panic!("the region has no blocks") };
        blocks
    }
}

/// A box of a source, to count or to export. Everything outside the box counts as air, so the cut
/// sides have faces.
#[derive(Clone, Copy)]
pub struct ExportRegion<'a> {
    /// The source of the voxels.
    pub source: &'a dyn Source,
    /// The box to read, in voxels. For an endless source, time and memory grow with its size.
    pub within: Aabb,
    /// The box whose corner, base or centre is placed at the export's origin. With `None`, the
    /// bounding box of the voxels is used.
    pub anchor: Option<Aabb>,
    /// How blocks are represented, if the source has them.
    pub blocks: BlockTreatment,
    /// Which threads do the work.
    pub threads: Threads,
    /// Called with the number of steps that are done and the total number of steps.
    pub progress: &'a (dyn Fn(u64, u64) + Sync),
}

impl<'a> ExportRegion<'a> {
    /// A region that covers all of a finite source, and is read on the calling thread.
    pub fn whole(source: &'a dyn Source) -> Self {
        Self {
            source,
            within: Aabb::EVERYWHERE,
            anchor: None,
            blocks: BlockTreatment::Bulk,
            threads: Threads::Current,
            progress: &|_, _| (),
        }
    }

    /// The source's block catalogue, if the region keeps the shapes of blocks.
    pub fn catalogue(&self) -> Option<&'a Arc<SharedCatalogue>> {
        self.source.catalogue().filter(|_| self.blocks == BlockTreatment::Shapes)
    }

    /// Calls `visit` with each chunk and its lowest voxel, and returns the results in an order that
    /// does not depend on the threads. Each thread gets its own state from `new_state`. It fails if
    /// the source reports data that it could not read.
    pub(super) fn map<S, T: Send>(
        &self,
        new_state: impl Fn() -> S + Sync + Send,
        visit: impl Fn(&mut S, IVec3, ChunkView) -> Result<Option<T>, ExportError> + Sync,
    ) -> Result<Vec<T>, ExportError> {
        let columns = Vec::from_iter(self.source.columns(self.within));
        let done = AtomicU64::new(0);
        let start = || (new_state(), Chunk::default(), Chunk::default());
        let visit_column = |(state, chunk, materials_buffer): &mut (S, Chunk, Chunk),
                            &column: &IVec2| {
            let mut results = Vec::new();
            for key in self.source.chunks_in_column(column, self.within) {
                if let Some(chunk) = self.read(key, chunk, materials_buffer)? {
                    results.extend(visit(state, key.origin(), chunk)?);
                }
            }
            (self.progress)(done.fetch_add(1, Ordering::Relaxed) + 1, columns.len() as u64);
            Ok(results)
        };
        let results_by_column: Result<Vec<Vec<T>>, ExportError> = match self.threads {
            Threads::Current => {
                let mut state = start();
                columns.iter().map(|column| visit_column(&mut state, column)).collect()
            }
            Threads::Pool => {
                columns.par_iter().with_min_len(4).map_init(start, visit_column).collect()
            }
        };
        let results_by_column = results_by_column?;
        if let Some(loss) = self.source.notes().into_iter().find(|note| note.is_loss) {
            return Err(ExportError::Loss(loss.text));
        }
        Ok(results_by_column.into_iter().flatten().collect())
    }

    /// Like [`map`](Self::map), and also counts the voxels. `check` sees the counts as they grow,
    /// and can stop the work with an error.
    pub(super) fn map_and_count<S, T: Send>(
        &self,
        check: impl Fn(&VoxelCounts) -> Result<(), ExportError> + Sync,
        new_state: impl Fn() -> S + Sync + Send,
        visit: impl Fn(&mut S, IVec3, ChunkView) -> Result<Option<T>, ExportError> + Sync,
    ) -> Result<(VoxelCounts, Vec<T>), ExportError> {
        if let Some(known) = self.known_counts() {
            check(known)?;
            return Ok((known.clone(), self.map(new_state, visit)?));
        }
        // An export of blocks needs no palette, which is slow to make. It counts them all as material 1.
        let material_count =
            if self.catalogue().is_some() { 2 } else { self.source.palette().appearances().len() };
        let new_counts = || VoxelCounts::with_ids(material_count);
        let total = Mutex::new(new_counts());
        let results = self.map(new_state, |state, origin, chunk| {
            let mut counts = new_counts();
            match chunk {
                ChunkView::Materials(materials) => counts.add_chunk(origin, materials.as_bytes()),
                ChunkView::WideMaterials(cells) => counts.add_chunk(origin, cells),
                ChunkView::Blocks(blocks) => {
                    let catalogue = self.catalogue().expect("blocks come from a catalogue");
                    counts.add_blocks(origin, blocks, &catalogue.snapshot());
                }
            }
            let mut total = total.lock();
            total.add(&counts);
            check(&total)?;
            drop(total);
            visit(state, origin, chunk)
        })?;
        Ok((total.into_inner(), results))
    }

    /// Counts the region's voxels. `check` sees the counts as they grow, and can stop the work with
    /// an error.
    pub fn count_voxels(
        &self,
        check: impl Fn(&VoxelCounts) -> Result<(), ExportError> + Sync,
    ) -> Result<VoxelCounts, ExportError> {
        match self.known_counts() {
            Some(known) => check(known).map(|()| known.clone()),
            None => Ok(self.map_and_count(check, || (), |(), _, _| Ok(None::<()>))?.0),
        }
    }

    /// Returns the material of each cell of the region's box, with z running fastest, then y, then x. The
    /// region must have no [`catalogue`](Self::catalogue), and its box must fit in memory.
    pub fn read_materials(&self) -> Result<Vec<u16>, ExportError> {
        let size = self.within.size().as_usizevec3();
        let materials = Mutex::new(vec![0; size.element_product()]);
        self.map(
            || (),
            |(), origin, chunk| {
                let padded = Aabb { low: origin - 1, high: origin + CHUNK as i32 + 1 };
                let mut materials = materials.lock();
                for cell in padded.grown(-1).intersection(self.within).cells() {
                    let at = (cell - self.within.low).as_usizevec3();
                    materials[at.z + size.z * (at.y + size.y * at.x)] =
                        chunk.id(padded.index_of(cell));
                }
                Ok(None::<()>)
            },
        )?;
        Ok(materials.into_inner())
    }

    /// The counts that the source already has, if all its voxels are inside the region.
    fn known_counts(&self) -> Option<&VoxelCounts> {
        let is_inside = |bounds: Aabb| bounds.intersection(self.within) == bounds;
        self.source.voxel_counts().filter(|counts| counts.bounds().is_none_or(is_inside))
    }

    /// Reads a chunk, or returns `None` if it is all air. `materials_buffer` holds the materials of
    /// a chunk that is not stored as materials.
    fn read<'c>(
        &self,
        key: ChunkKey,
        chunk: &'c mut Chunk,
        materials_buffer: &'c mut Chunk,
    ) -> Result<Option<ChunkView<'c>>, ExportError> {
        let cropped = Cropped { inner: self.source, bounds: self.within };
        cropped.read(key, chunk).map_err(|error| match error {
            ReadError::NotYet => ExportError::Changed,
            ReadError::Failed(cause) => ExportError::Unreadable(cause),
        })?;
        Ok(match &*chunk {
            Chunk::Uniform { material: AIR, .. } => None,
            Chunk::Uniform { material, .. } => {
                let materials = materials_buffer.materials_mut();
                materials.as_bytes_mut().fill(*material);
                Some(ChunkView::Materials(materials))
            }
            Chunk::Materials(materials) => Some(ChunkView::Materials(materials)),
            Chunk::WideMaterials(cells) => Some(ChunkView::WideMaterials(cells)),
            Chunk::Blocks(blocks) if self.blocks == BlockTreatment::Shapes => {
                Some(ChunkView::Blocks(blocks))
            }
            Chunk::Blocks(blocks) => {
                let materials = materials_buffer.materials_mut();
                self.paint(key, blocks, materials);
                Some(ChunkView::Materials(materials))
            }
        })
    }

    /// Converts each block into a material, according to the region's [`BlockTreatment`].
    fn paint(&self, key: ChunkKey, blocks: &BlockChunk, materials: &mut PaddedChunk) {
        let catalogue = self.source.catalogue().expect("blocks come from a catalogue").snapshot();
        blocks.paint_from_afar(&catalogue, key.first_cell(), materials);
        if self.blocks == BlockTreatment::Cubes {
            // Large blocks already have tinted materials. Fill in the small blocks, which are still
            // air.
            for (material, &id) in materials.as_bytes_mut().iter_mut().zip(&blocks.ids[..]) {
                if *material == AIR {
                    *material = catalogue.material(id);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::LazyLock;

    use bitvox_core::{LodPolicy, Note};
    use glam::DVec3;

    use super::*;

    /// A source that returns the function's result for every chunk, and reports the given notes.
    struct Mock(fn() -> Result<Chunk, ReadError>, Vec<Note>);

    impl Source for Mock {
        fn policy(&self) -> LodPolicy {
            LodPolicy::EXACT
        }

        fn palette(&self) -> &Palette {
            static BLACK: LazyLock<Palette> = LazyLock::new(|| Palette::new([]));
            &BLACK
        }

        fn roots(&self, _: DVec3, _: f64) -> Vec<ChunkKey> {
            Vec::new()
        }

        fn read(&self, _: ChunkKey, chunk: &mut Chunk) -> Result<(), ReadError> {
            *chunk = self.0()?;
            Ok(())
        }

        fn ceiling(&self, _: IVec2) -> i32 {
            i32::MAX
        }

        fn notes(&self) -> Vec<Note> {
            self.1.clone()
        }
    }

    #[test]
    fn a_source_that_fails_or_has_lost_a_part_is_not_written() {
        let solid = || Ok(Chunk::Uniform { material: 1, at_all_levels: true });
        let note = |is_loss| vec![Note { text: "a region is gone".to_owned(), is_loss }];
        for (source, cause) in [
            (Mock(solid, note(false)), None),
            (Mock(solid, note(true)), Some("a region is gone")),
            (Mock(|| Err(ReadError::NotYet), Vec::new()), Some("changed")),
            (Mock(|| Err(ReadError::Failed("bad disk".into())), Vec::new()), Some("bad disk")),
        ] {
            for threads in [Threads::Current, Threads::Pool] {
                let within = Aabb::from_corners(IVec3::splat(-3), IVec3::splat(3));
                let region = ExportRegion { within, threads, ..ExportRegion::whole(&source) };
                let folder = tempfile::tempdir().unwrap();
                match (region.save_vox(&folder.path().join("a.vox")), cause) {
                    (Ok((counts, _)), None) => {
                        assert_eq!((counts.voxels(), counts.bounds()), (343, Some(within)))
                    }
                    (Err(error), Some(cause)) => assert!(error.to_string().contains(cause)),
                    (outcome, _) => panic!("{outcome:?}"),
                }
                assert_eq!(folder.path().read_dir().unwrap().count(), usize::from(cause.is_none()));
            }
        }
    }
}
