//! A dimension as a source of chunks at every level.
//!
//! Level 0 is read from the region files at once. At the others a region is air until it has been
//! imported, and then arrives as a change.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use glam::{DVec3, IVec2, IVec3, Vec3Swizzles};

use super::cache::Cache;
use super::dimension::Dimension;
use super::importer::Importer;
use super::levels::{GRID, TOP};
use super::pillar::{HEIGHT, REGION, extent};
use crate::voxel::{
    AIR, BlockChunk, CHUNK, Catalogue, ChunkKey, Exchange, Extent, Note, PaddedChunk, Palette,
    Policy, Source, Survey, Unavailable,
};

/// All of a dimension, near and far.
pub struct Overview {
    importer: Importer,
    roots: Vec<ChunkKey>,
}

/// The chunks of a level whose cells or padding meet a box.
fn keys_over(blocks: Extent, level: u8) -> impl Iterator<Item = ChunkKey> {
    let cell = ChunkKey::containing(blocks.low, level, GRID).cell();
    let [low, high] = [blocks.low - cell, blocks.high - 1 + cell]
        .map(|corner| ChunkKey::containing(corner, level, GRID).index);
    Extent { low, high: high + 1 }.cells().map(move |index| ChunkKey { index, level, grid: GRID })
}

impl Overview {
    /// The height of the game's sea.
    pub const SEA: i32 = 63;

    /// It reads no region and no cache. Importing begins with [`Source::focus`] and [`Source::work`].
    pub fn new(dimension: Dimension, cache: Cache) -> Self {
        let roots: HashSet<_> =
            dimension.regions().flat_map(|region| keys_over(extent(region, REGION), TOP)).collect();
        let mut roots = Vec::from_iter(roots);
        roots.sort_unstable_by_key(|key| key.index.to_array());
        Self { importer: Importer::new(dimension, cache), roots }
    }

    /// What it shows.
    pub fn dimension(&self) -> &Dimension {
        &self.importer.dimension
    }
}

impl Source for Overview {
    fn policy(&self) -> Policy {
        Policy { grid: GRID, occluded_levels: 2, exact_cap_levels: 3, edit_reach: 0.0 }
    }

    fn palette(&self) -> &Palette {
        &self.dimension().registry().far.palette
    }

    fn roots(&self, eye: DVec3, reach: f64) -> Vec<ChunkKey> {
        self.roots.iter().copied().filter(|key| key.gap(eye).xz().length() <= reach).collect()
    }

    fn read(&self, key: ChunkKey, chunk: &mut PaddedChunk) -> Result<Survey, Unavailable> {
        let (cell, nothing) =
            (key.cell(), |throughout| Survey::Uniform { material: AIR, throughout });
        if key.level == 0 {
            return Ok(self.dimension().registry().read_cubes(self, key, chunk));
        }
        let padded =
            Extent { low: key.origin() - cell, high: key.origin() + cell * (CHUNK as i32 + 1) };
        let mut survey = nothing(true);
        for (region, record) in padded
            .squares(REGION)
            .filter_map(|region| Some((region, self.importer.records.get(&region)?)))
        {
            let [bottom, top] = *record.heights.get().unwrap_or(&[-HEIGHT, HEIGHT]);
            if bottom.max(padded.low.y) >= top.min(padded.high.y) {
                continue;
            }
            if record.heights.get().is_none() {
                survey = if survey == Survey::Mixed { survey } else { nothing(false) };
            } else if let Some(level) = self.importer.level(region, key.level) {
                if std::mem::replace(&mut survey, Survey::Mixed) != Survey::Mixed {
                    chunk.as_bytes_mut().fill(AIR);
                }
                level.copy(region, key, chunk);
            }
        }
        Ok(survey)
    }

    fn catalogue(&self) -> Option<&Arc<Catalogue>> {
        Some(&self.dimension().registry().catalogue)
    }

    fn read_blocks(&self, key: ChunkKey, chunk: &mut BlockChunk) -> bool {
        self.dimension().fill(key, chunk)
    }

    fn ceiling(&self, column: IVec2) -> i32 {
        let key = ChunkKey::containing(IVec3::new(column.x, 0, column.y), 0, self.policy().grid);
        let under = Extent { low: key.origin(), high: key.origin() + key.size() };
        self.dimension().heights(under).map_or(Self::SEA, |heights| heights[1])
    }

    fn columns(&self, within: Extent) -> Box<dyn Iterator<Item = IVec2> + '_> {
        Box::new(self.dimension().columns(within))
    }

    fn stack(&self, column: IVec2, within: Extent) -> Vec<ChunkKey> {
        let under = extent(column, CHUNK as i32).overlap(within);
        let [bottom, top] = self.dimension().heights(under).unwrap_or_default();
        under.overlap(under.between(bottom, top)).stack(column, GRID).collect()
    }

    fn notes(&self) -> Vec<Note> {
        self.dimension().notes()
    }

    fn version(&self) -> u64 {
        self.importer.arrived.load(Ordering::SeqCst)
    }

    fn take_changes(&self) -> Vec<ChunkKey> {
        let arrivals = self.importer.show_arrivals().into_iter();
        let blocks =
            arrivals.map(|(region, [low, high])| extent(region, REGION).between(low, high));
        let changed = blocks
            .filter(|blocks| !blocks.is_empty())
            .flat_map(|blocks| (1..=TOP).flat_map(move |level| keys_over(blocks, level)));
        HashSet::<_>::from_iter(changed).into_iter().collect()
    }

    fn focus(&self, eye: DVec3, reach: f64) {
        self.importer.focus_on(eye.xz(), reach);
    }

    fn work(&self) -> bool {
        self.importer.work()
    }

    fn exchange(&self) -> Option<&dyn Exchange> {
        Some(&self.importer)
    }

    fn progress(&self) -> Option<[u64; 2]> {
        Some(self.importer.progress()).filter(|[shown, all]| shown < all)
    }
}
