//! Makes each region's pyramid, nearest first, or finds it in the cache.

use std::collections::HashMap;
use std::num::NonZero;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crossbeam_channel::{Receiver, Sender, unbounded};
use glam::IVec2;
use lru::LruCache;

use super::cache::{Cache, Label};
use super::dimension::{Dimension, REGION, extent};
use super::pillar::{Decoder, Oddities};
use super::pyramid::{Digest, Pyramid, TOP, Tiles};
use crate::lock::Lock;

/// How many regions' tiles stay in memory at level 1. Each coarser level, being about a quarter of
/// the size, keeps four times as many.
const KEPT: usize = 32;

/// A region, and what was found in it.
type Arrival = (IVec2, Digest);

#[derive(Default)]
pub(super) struct Record {
    /// Set once the region shows.
    pub digest: OnceLock<Digest>,
    label: OnceLock<Label>,
    /// Held while the region is read again, so that only one thread does it.
    rereading: Mutex<()>,
}

/// The regions that no thread has started on.
struct Backlog {
    /// The nearest to `focus` is the last.
    regions: Vec<IVec2>,
    focus: Option<IVec2>,
}

pub(super) struct Importer {
    pub dimension: Dimension,
    pub records: HashMap<IVec2, Record>,
    /// Regions that are ready to show.
    pub arrivals: (Sender<Arrival>, Receiver<Arrival>),
    pub arrived: AtomicU64,
    pub is_stopped: AtomicBool,
    cache: Cache,
    backlog: Lock<Backlog>,
    /// Where the camera is, as two `i32`s.
    focus: AtomicU64,
    /// From level 1 up.
    kept: Vec<Lock<LruCache<IVec2, Arc<Tiles>>>>,
}

impl Importer {
    pub fn new(dimension: Dimension, cache: Cache) -> Self {
        let kept = |level: u8| {
            Lock::new(LruCache::sparse(
                NonZero::new(KEPT << (2 * level.min(6))).expect("it is not 0"),
            ))
        };
        Self {
            records: dimension.regions().map(|region| (region, Record::default())).collect(),
            backlog: Lock::new(Backlog { regions: dimension.regions().collect(), focus: None }),
            dimension,
            arrivals: unbounded(),
            arrived: AtomicU64::new(0),
            is_stopped: AtomicBool::new(false),
            cache,
            focus: AtomicU64::new(0),
            kept: (0..TOP).map(kept).collect(),
        }
    }

    /// It never waits.
    pub fn focus_on(&self, column: IVec2) {
        // In quarters of a region, so that the nearest neighbours come before the others.
        self.focus
            .store(bytemuck::cast(column.div_euclid(IVec2::splat(REGION / 4))), Ordering::Relaxed);
    }

    fn next(&self) -> Option<IVec2> {
        let focus: IVec2 = bytemuck::cast(self.focus.load(Ordering::Relaxed));
        self.backlog.with(|backlog| {
            if backlog.focus.replace(focus) != Some(focus) {
                let distance = |region: &IVec2| {
                    (8 * region + 3).as_i64vec2().distance_squared((2 * focus).as_i64vec2())
                };
                backlog.regions.sort_unstable_by_key(|region| std::cmp::Reverse(distance(region)));
            }
            backlog.regions.pop().filter(|_| !self.is_stopped.load(Ordering::Relaxed))
        })
    }

    /// One thread's share of the work.
    pub fn run(&self) {
        let mut decoder = Decoder::default();
        while let Some(region) = self.next() {
            let digest =
                match self.dimension.open_region(region).ok().zip(self.dimension.path(region)) {
                    None => Digest {
                        oddities: Oddities { damaged: 1, ..Oddities::default() },
                        ..Digest::default()
                    },
                    Some((file, path)) => {
                        let cut = self.dimension.cut().overlap(extent(region, REGION));
                        let label = *self.records[&region]
                            .label
                            .get_or_init(|| Label::new(path, cut, file.stamp));
                        let import = || {
                            self.keep(
                                region,
                                label,
                                Pyramid::import(&self.dimension, &file, &mut decoder),
                            )
                            .0
                        };
                        self.cache.digest(label).unwrap_or_else(import)
                    }
                };
            self.arrivals.0.send((region, digest)).expect("the receiver is beside the sender");
            self.arrived.fetch_add(1, Ordering::SeqCst);
        }
    }

    fn keep(&self, region: IVec2, label: Label, pyramid: Pyramid) -> (Digest, Vec<Arc<Tiles>>) {
        if let Err(error) = self.cache.store(label, &pyramid) {
            log::info!("cannot write to the cache: {error}");
        }
        let levels = Vec::from_iter(pyramid.levels.into_iter().map(Arc::new));
        for (kept, tiles) in self.kept.iter().zip(&levels) {
            kept.with(|kept| kept.push(region, tiles.clone()));
        }
        (pyramid.digest, levels)
    }

    /// One level of a region that has arrived: from memory, the cache, or the region's own file.
    pub fn tiles(&self, region: IVec2, level: u8) -> Option<Arc<Tiles>> {
        let (record, kept) = (self.records.get(&region)?, &self.kept[usize::from(level) - 1]);
        let (label, in_memory) =
            (*record.label.get()?, || kept.with(|kept| kept.get(&region).cloned()));
        let in_cache = || {
            let tiles = Arc::new(self.cache.level(label, level)?);
            kept.with(|kept| kept.push(region, tiles.clone()));
            Some(tiles)
        };
        in_memory().or_else(in_cache).or_else(|| {
            let _alone = record.rereading.lock().unwrap_or_else(PoisonError::into_inner);
            in_memory().or_else(|| {
                let pyramid = Pyramid::import(
                    &self.dimension,
                    &self.dimension.open_region(region).ok()?,
                    &mut Decoder::default(),
                );
                Some(self.keep(region, label, pyramid).1.swap_remove(usize::from(level) - 1))
            })
        })
    }
}
