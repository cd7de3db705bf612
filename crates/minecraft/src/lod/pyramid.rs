//! Builds a region's LOD pyramid: all its coarser levels of detail, from its stored chunks.

use bitvox_core::ChunkKey;
use glam::{IVec2, IVec3};
use serde::{Deserialize, Serialize};

use super::caves::fill_caves;
use super::level::LodLevel;
use super::packed::{CELL_SHAPE, HeightRange, MAX_LEVEL, PackedLod};
use crate::anvil::column::ChunkColumn;
use crate::anvil::region::RegionFile;
use crate::world::diagnostics::Diagnostics;
use crate::world::dimension::Dimension;

/// How many stored chunks one step of an import reads: about ten milliseconds of work.
const CHUNKS_PER_STEP: usize = 32;

/// What an import finds out about a region, apart from its cells.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct RegionSummary {
    pub heights: HeightRange,
    pub diagnostics: Diagnostics,
}

/// The result of importing a region.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct LodPyramid {
    pub summary: RegionSummary,
    /// The levels from 1 to [`MAX_LEVEL`]. Finer ones are left out if a `RegionStore` or the disk
    /// cache has them.
    pub levels: Vec<PackedLod>,
}

/// Builds the LOD levels of one region from its chunk columns, which are added one at a time.
#[derive(Default)]
pub struct LodBuilder {
    level_one: LodLevel,
    heights: Option<HeightRange>,
}

impl LodBuilder {
    /// Adds a column of materials. `place` is its position in the region, in stored chunks.
    pub fn add(&mut self, column: &ChunkColumn<u8>, place: IVec2) {
        if !column.layers.is_empty() {
            let [low, high] = self.heights.unwrap_or([i32::MAX, i32::MIN]);
            self.heights = Some([low.min(column.bottom), high.max(column.top())]);
            self.level_one.add(column, place);
        }
    }

    /// Gives the region's range of y and every LOD level from 1 up.
    pub fn finish(self) -> (HeightRange, Vec<PackedLod>) {
        let mut lod = self.level_one;
        let cell_height =
            |level| ChunkKey { index: IVec3::ZERO, level, cell_shape: CELL_SHAPE }.cell_size().y;
        let mut levels = vec![PackedLod::new(&lod, 1)];
        for level in 2..=MAX_LEVEL {
            lod = lod.halved(cell_height(level) / cell_height(level - 1));
            levels.push(PackedLod::new(&lod, level));
        }
        (self.heights.unwrap_or_default(), levels)
    }
}

/// The import of one region, which can be paused between steps.
pub(crate) struct RegionImport {
    file: RegionFile,
    remaining_chunks: std::vec::IntoIter<IVec2>,
    builder: LodBuilder,
    diagnostics: Diagnostics,
}

impl RegionImport {
    pub fn new(dimension: &Dimension, file: RegionFile) -> Self {
        Self {
            remaining_chunks: dimension.crop_chunks(file.chunks_in_file_order()).into_iter(),
            file,
            builder: LodBuilder::default(),
            diagnostics: Diagnostics::default(),
        }
    }

    /// Whether there is no stored chunk left to read.
    pub fn is_done(&self) -> bool {
        self.remaining_chunks.len() == 0
    }

    /// Reads some more stored chunks, and says whether any are left.
    pub fn advance(&mut self, dimension: &Dimension) -> bool {
        for chunk in self.remaining_chunks.by_ref().take(CHUNKS_PER_STEP) {
            let column = dimension.decode_as(&mut self.file, chunk, &mut self.diagnostics);
            self.builder.add(&column, chunk - self.file.first_chunk);
        }
        !self.is_done()
    }

    pub fn finish(mut self, dimension: &Dimension) -> LodPyramid {
        fill_caves(&mut self.builder.level_one, dimension.registry().far());
        let (heights, levels) = self.builder.finish();
        LodPyramid { summary: RegionSummary { heights, diagnostics: self.diagnostics }, levels }
    }
}
