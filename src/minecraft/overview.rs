//! A dimension as a source of chunks at every level.
//!
//! Level 0 is read from the region files at once. At the others a region is air until it has been
//! imported, and then arrives as a change.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread::JoinHandle;

use glam::{DVec3, IVec2, IVec3, Vec3Swizzles};

use super::blocks::palette;
use super::cache::Cache;
use super::dimension::{Dimension, HEIGHT, REGION, extent, squares};
use super::importer::Importer;
use super::pillar::Oddities;
use super::pyramid::{GRID, TOP};
use crate::voxel::{
    AIR, CHUNK, ChunkKey, Extent, PaddedChunk, Palette, Policy, Source, Survey, Unavailable,
};

/// Each thread holds a region at level 1: 6 MiB, or 128 MiB if it is as tall as can be.
const MOST_THREADS: usize = 16;

/// All of a dimension, near and far.
pub struct Overview {
    importer: Arc<Importer>,
    roots: Vec<ChunkKey>,
    /// The regions that show.
    shown: AtomicU64,
    threads: Vec<JoinHandle<()>>,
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

    /// Starts importing, from the regions nearest to a place.
    pub fn start(
        dimension: Dimension,
        cache: Cache,
        threads: usize,
        near: IVec2,
    ) -> std::io::Result<Self> {
        let roots: HashSet<_> =
            dimension.regions().flat_map(|region| keys_over(extent(region, REGION), TOP)).collect();
        let mut roots = Vec::from_iter(roots);
        roots.sort_unstable_by_key(|key| key.index.to_array());
        let importer = Arc::new(Importer::new(dimension, cache));
        importer.focus_on(near);
        let mut overview = Self { importer, roots, shown: AtomicU64::new(0), threads: Vec::new() };
        for index in 0..threads.min(MOST_THREADS) {
            let (importer, thread) = (overview.importer.clone(), std::thread::Builder::new());
            overview
                .threads
                .push(thread.name(format!("importer {index}")).spawn(move || importer.run())?);
        }
        Ok(overview)
    }

    /// What there is to tell of the regions that show.
    pub fn notes(&self) -> Vec<String> {
        let mut all = Oddities::default();
        let digests = self.importer.records.values().filter_map(|record| record.digest.get());
        digests.for_each(|digest| all.add(digest.oddities.clone()));
        all.notes()
    }
}

/// Waits for the regions that are being imported, so that their files are finished.
impl Drop for Overview {
    fn drop(&mut self) {
        self.importer.is_stopped.store(true, Ordering::Relaxed);
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
    }
}

impl Source for Overview {
    fn policy(&self) -> Policy {
        Policy { grid: GRID, occluded_levels: 2, exact_cap_levels: 3, edit_reach: 0.0 }
    }

    fn palette(&self) -> &Palette {
        palette()
    }

    fn roots(&self, eye: DVec3, reach: f64) -> Vec<ChunkKey> {
        self.importer.focus_on(eye.xz().as_ivec2());
        self.roots.iter().copied().filter(|key| key.gap(eye).xz().length() <= reach).collect()
    }

    fn read(&self, key: ChunkKey, chunk: &mut PaddedChunk) -> Result<Survey, Unavailable> {
        let (cell, nothing) =
            (key.cell(), |throughout| Survey::Uniform { material: AIR, throughout });
        if key.level == 0 {
            return Ok(if self.importer.dimension.fill(key, chunk) {
                Survey::Mixed
            } else {
                nothing(true)
            });
        }
        let padded =
            Extent { low: key.origin() - cell, high: key.origin() + cell * (CHUNK as i32 + 1) };
        let mut survey = nothing(true);
        for (region, record) in squares(padded, REGION)
            .filter_map(|region| Some((region, self.importer.records.get(&region)?)))
        {
            let [bottom, top] =
                record.digest.get().map_or([-HEIGHT, HEIGHT], |digest| digest.heights);
            if bottom.max(padded.low.y) >= top.min(padded.high.y) {
                continue;
            }
            if record.digest.get().is_none() {
                survey = if survey == Survey::Mixed { survey } else { nothing(false) };
            } else if let Some(tiles) = self.importer.tiles(region, key.level) {
                if std::mem::replace(&mut survey, Survey::Mixed) != Survey::Mixed {
                    chunk.as_bytes_mut().fill(AIR);
                }
                tiles.copy(region, key, chunk);
            }
        }
        Ok(survey)
    }

    fn ceiling(&self, column: IVec2) -> i32 {
        let key = ChunkKey::containing(IVec3::new(column.x, 0, column.y), 0, self.policy().grid);
        let under = Extent { low: key.origin(), high: key.origin() + key.size() };
        self.importer.dimension.heights(under).map_or(Self::SEA, |heights| heights[1])
    }

    fn version(&self) -> u64 {
        self.importer.arrived.load(Ordering::SeqCst)
    }

    fn take_changes(&self) -> Vec<ChunkKey> {
        let mut changed = HashSet::new();
        for (region, digest) in self.importer.arrivals.1.try_iter() {
            let [bottom, top] = digest.heights;
            if bottom < top {
                changed.extend((1..=TOP).flat_map(|level| {
                    keys_over(extent(region, REGION).between(bottom, top), level)
                }));
            }
            self.importer.records[&region].digest.get_or_init(|| digest);
            self.shown.fetch_add(1, Ordering::SeqCst);
        }
        changed.into_iter().collect()
    }

    fn progress(&self) -> Option<[u64; 2]> {
        let (shown, all) = (self.shown.load(Ordering::SeqCst), self.importer.records.len() as u64);
        (shown < all).then_some([shown, all])
    }
}
