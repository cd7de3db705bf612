//! A dimension as a source of the mesher's chunks at every LOD level.
//!
//! Level 0 is read straight from the region files. At the coarser levels a region is air until it has
//! been imported in the background, and its chunks are then reported as changed.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use bitvox_core::{
    Aabb, BackgroundImport, Chunk, ChunkKey, LodPolicy, Note, Palette, ReadError, SharedCatalogue,
    Source,
};
use bitvox_mesh::{AIR, CHUNK};
use glam::{DVec3, IVec2, IVec3, Vec3Swizzles};

use super::dimension::Dimension;
use crate::anvil::column::{HEIGHT_LIMIT, REGION_SIDE, column_bounds};
use crate::lod::disk_cache::LodCache;
use crate::lod::importer::Importer;
use crate::lod::packed::{CELL_SHAPE, MAX_LEVEL};

/// A [`Source`] that shows a Minecraft dimension, both at full detail and at the coarser LOD levels.
pub struct WorldSource {
    importer: Importer,
    roots: Vec<ChunkKey>,
}

/// The keys of the chunks at one LOD level whose cells or padding overlap a box of blocks.
fn keys_over(blocks: Aabb, level: u8) -> impl Iterator<Item = ChunkKey> {
    let cell = ChunkKey::containing(blocks.low, level, CELL_SHAPE).cell_size();
    let [low, high] = [blocks.low - cell, blocks.high - 1 + cell]
        .map(|corner| ChunkKey::containing(corner, level, CELL_SHAPE).index);
    Aabb { low, high: high + 1 }.cells().map(move |index| ChunkKey {
        index,
        level,
        cell_shape: CELL_SHAPE,
    })
}

impl WorldSource {
    /// The y of the game's sea level.
    pub const SEA_LEVEL: i32 = 63;

    /// Makes the source without reading any file. Regions are imported through
    /// [`Source::background_import`].
    pub fn new(dimension: Dimension, cache: LodCache) -> Self {
        let roots: HashSet<_> = dimension
            .regions()
            .flat_map(|region| keys_over(column_bounds(region, REGION_SIDE), MAX_LEVEL))
            .collect();
        let mut roots = Vec::from_iter(roots);
        roots.sort_unstable_by_key(|key| key.index.to_array());
        Self { importer: Importer::new(dimension, cache), roots }
    }

    /// The dimension that this source shows.
    pub fn dimension(&self) -> &Dimension {
        &self.importer.dimension
    }
}

impl Source for WorldSource {
    fn policy(&self) -> LodPolicy {
        LodPolicy { cell_shape: CELL_SHAPE, ao_levels: 2, exact_cap_levels: 3, edit_reach: 0.0 }
    }

    fn palette(&self) -> &Palette {
        &self.dimension().registry().far().palette
    }

    fn roots(&self, eye: DVec3, reach: f64) -> Vec<ChunkKey> {
        self.roots
            .iter()
            .copied()
            .filter(|key| key.axis_distances(eye).xz().length() <= reach)
            .collect()
    }

    fn read(&self, key: ChunkKey, chunk: &mut Chunk) -> Result<(), ReadError> {
        if key.level == 0 {
            self.dimension().read_blocks(key, chunk);
            return Ok(());
        }
        let cell = key.cell_size();
        let padded =
            Aabb { low: key.origin() - cell, high: key.origin() + cell * (CHUNK as i32 + 1) };
        let mut has_cells = false;
        let mut is_all_imported = true;
        for region in padded.grid_squares(REGION_SIDE) {
            let Some(state) = self.importer.regions.get(&region) else { continue };
            let [bottom, top] = *state.heights.get().unwrap_or(&[-HEIGHT_LIMIT, HEIGHT_LIMIT]);
            if bottom.max(padded.low.y) >= top.min(padded.high.y) {
                continue;
            }
            if state.heights.get().is_none() {
                is_all_imported = false;
            } else if let Some(level) = self.importer.level(region, key.level) {
                if !has_cells {
                    chunk.materials_mut().as_bytes_mut().fill(AIR);
                    has_cells = true;
                }
                level.copy_into(region, key, chunk.materials_mut());
            }
        }
        if !has_cells {
            *chunk = Chunk::Uniform { material: AIR, at_all_levels: is_all_imported };
        }
        Ok(())
    }

    fn catalogue(&self) -> Option<&Arc<SharedCatalogue>> {
        Some(self.dimension().registry().catalogue())
    }

    fn ceiling(&self, column: IVec2) -> i32 {
        let key =
            ChunkKey::containing(IVec3::new(column.x, 0, column.y), 0, self.policy().cell_shape);
        let under = Aabb { low: key.origin(), high: key.origin() + key.size() };
        self.dimension().heights(under).map_or(Self::SEA_LEVEL, |heights| heights[1])
    }

    fn columns(&self, within: Aabb) -> Box<dyn Iterator<Item = IVec2> + '_> {
        Box::new(self.dimension().columns(within))
    }

    fn chunks_in_column(&self, column: IVec2, within: Aabb) -> Vec<ChunkKey> {
        let under = column_bounds(column, CHUNK as i32).intersection(within);
        let [bottom, top] = self.dimension().heights(under).unwrap_or_default();
        under
            .intersection(under.with_y_range(bottom, top))
            .chunks_in_column(column, CELL_SHAPE)
            .collect()
    }

    fn notes(&self) -> Vec<Note> {
        self.dimension().notes()
    }

    fn version(&self) -> u64 {
        self.importer.imported_count.load(Ordering::SeqCst)
    }

    fn take_changes(&self) -> Vec<ChunkKey> {
        let mut changed = HashSet::new();
        for (region, [low, high]) in self.importer.show_imported() {
            let blocks = column_bounds(region, REGION_SIDE).with_y_range(low, high);
            if !blocks.is_empty() {
                changed.extend((1..=MAX_LEVEL).flat_map(|level| keys_over(blocks, level)));
            }
        }
        changed.into_iter().collect()
    }

    fn background_import(&self) -> Option<&dyn BackgroundImport> {
        Some(&self.importer)
    }
}
