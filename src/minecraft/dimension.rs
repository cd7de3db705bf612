//! One dimension of a world, at full detail, straight from its region files.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use glam::{IVec2, IVec3, Vec2Swizzles, Vec3Swizzles};
use lru::LruCache;

use super::locate::{LocateError, Located, locate};
use super::pillar::{AREA, Decoder, Oddities, Pillar};
use super::region::{ACROSS, Damaged, RegionFile};
use super::stored::SIDE;
use crate::lock::Lock;
use crate::voxel::{AIR, CHUNK, ChunkKey, Extent, PADDED, PaddedChunk};

/// Blocks along a region's side.
pub(super) const REGION: i32 = ACROSS * SIDE;
/// No block is this far above or below 0.
pub(super) const HEIGHT: i32 = 128 * SIDE;
/// A chunk of 62 overlaps up to 25 pillars, and shares them with those above, below and beside it.
const KEPT_BYTES: usize = 48 << 20;
/// Seen from outside, the Nether is a slab of bedrock, so its view stops under the lowest of its roof.
const UNDER_THE_ROOF: i32 = 88;

struct Pillars {
    kept: LruCache<IVec2, Arc<Pillar>>,
    bytes: usize,
    /// What has been met, with each damaged chunk counted once.
    oddities: Oddities,
    damaged: HashSet<IVec2>,
}

/// The blocks of a dimension that are inside a box.
pub struct Dimension {
    files: Located,
    cut: Extent,
    pillars: Lock<Pillars>,
    spare: Lock<Vec<Decoder>>,
}

impl Dimension {
    /// Lists the regions, and reads none of them. `path` is a world's folder, its `level.dat`, a
    /// folder of region files or one of them.
    pub fn open(path: &Path, name: &str, cut: Option<Extent>) -> Result<Self, LocateError> {
        let mut files = locate(path, name)?;
        let all = Extent {
            low: IVec3::new(i32::MIN, -HEIGHT, i32::MIN),
            high: IVec3::new(i32::MAX, HEIGHT, i32::MAX),
        };
        let cut = cut.map_or(all, |cut| cut.overlap(all));
        files.regions.retain(|&region, _| !cut.overlap(extent(region.into(), REGION)).is_empty());
        let pillars = Lock::new(Pillars {
            kept: LruCache::unbounded(),
            bytes: 0,
            oddities: Oddities::default(),
            damaged: HashSet::new(),
        });
        Ok(Self { files, cut, pillars, spare: Lock::default() })
    }

    /// Takes the roof off, if it is the Nether.
    pub fn unroofed(mut self) -> Self {
        if self.files.is_nether {
            self.cut.high.y = self.cut.high.y.min(UNDER_THE_ROOF);
        }
        self
    }

    pub(super) fn cut(&self) -> Extent {
        self.cut
    }

    /// The position of each region file that reaches into the box.
    pub(crate) fn regions(&self) -> impl ExactSizeIterator<Item = IVec2> {
        self.files.regions.keys().map(|&region| region.into())
    }

    pub(super) fn path(&self, region: IVec2) -> Option<&Path> {
        self.files.regions.get(&region.to_array()).map(|path| &**path)
    }

    pub(super) fn open_region(&self, region: IVec2) -> Result<RegionFile, Damaged> {
        RegionFile::open(self.path(region).ok_or(Damaged)?, region)
    }

    /// The stored chunks of a region that reach into the box.
    pub(super) fn chunks(&self, file: &RegionFile) -> impl Iterator<Item = IVec2> {
        file.chunks().filter(|&chunk| !self.cut.overlap(extent(chunk, SIDE)).is_empty())
    }

    /// The columns of finest chunks that have stored chunks in a box. They come region by region, so
    /// that neighbours find one another's pillars still decoded.
    pub(super) fn columns(&self, within: Extent) -> impl Iterator<Item = IVec2> {
        let (within, mut listed) = (within.overlap(self.cut), HashSet::new());
        let part = move |square, side| {
            Some(extent(square, side).overlap(within)).filter(|part| !part.is_empty())
        };
        self.regions().filter(move |&region| part(region, REGION).is_some()).flat_map(
            move |region| {
                let Ok(file) = self.open_region(region) else {
                    self.note(region * ACROSS, Oddities { damaged: 1, ..Oddities::default() });
                    return Vec::new();
                };
                let parts = file.chunks().filter_map(|chunk| part(chunk, SIDE));
                let columns = parts.flat_map(|part| part.squares(CHUNK as i32));
                let mut columns = Vec::from_iter(columns.filter(|&column| listed.insert(column)));
                columns.sort_unstable_by_key(|column| column.to_array());
                columns
            },
        )
    }

    /// The pillars under a box that have anything in them, with their positions.
    fn pillars(&self, under: Extent) -> Vec<(IVec2, Arc<Pillar>)> {
        let (under, mut found, mut files) = (under.overlap(self.cut), Vec::new(), HashMap::new());
        if under.is_empty() {
            return found;
        }
        let mut decoder = self.spare.with(Vec::pop).unwrap_or_default();
        for chunk in under.squares(SIDE) {
            let region = chunk.div_euclid(IVec2::splat(ACROSS));
            let known = self
                .path(region)
                .and_then(|_| self.pillars.with(|pillars| pillars.kept.get(&chunk).cloned()));
            let pillar = known.or_else(|| {
                let file = files
                    .entry(region)
                    .or_insert_with(|| self.open_region(region))
                    .as_ref()
                    .ok()?;
                let mut met = Oddities::default();
                let pillar = decoder.decode(file, chunk, self.cut, &mut met);
                self.note(chunk, met);
                Some(self.keep(chunk, pillar))
            });
            found.extend(
                pillar.filter(|pillar| !pillar.layers.is_empty()).map(|pillar| (chunk, pillar)),
            );
        }
        self.spare.with(|spare| spare.push(decoder));
        found
    }

    /// `chunk` stands for its region, if that cannot be opened.
    pub(super) fn note(&self, chunk: IVec2, met: Oddities) {
        if met != Oddities::default() {
            self.pillars.with(|Pillars { oddities, damaged, .. }| {
                oddities.add(Oddities {
                    damaged: (met.damaged > 0 && damaged.insert(chunk)).into(),
                    ..met
                });
            });
        }
    }

    /// What has been met at full detail.
    pub(super) fn oddities(&self) -> Oddities {
        self.pillars.with(|pillars| pillars.oddities.clone())
    }

    fn keep(&self, chunk: IVec2, pillar: Pillar) -> Arc<Pillar> {
        let (pillar, weight) =
            (Arc::new(pillar), |pillar: &Pillar| AREA * (1 + pillar.layers.capacity()));
        // What is evicted is freed outside the lock.
        let _evicted = self.pillars.with(|Pillars { kept, bytes, .. }| {
            let mut evicted = Vec::from_iter(kept.put(chunk, pillar.clone()));
            *bytes = *bytes + weight(&pillar) - evicted.first().map_or(0, |old| weight(old));
            while let Some((_, old)) = (*bytes > KEPT_BYTES).then(|| kept.pop_lru()).flatten() {
                *bytes -= weight(&old);
                evicted.push(old);
            }
            evicted
        });
        pillar
    }

    /// Fills a chunk of level 0, unless that would be all air.
    pub(crate) fn fill(&self, key: ChunkKey, chunk: &mut PaddedChunk) -> bool {
        let padded = Extent { low: key.first_cell(), high: key.first_cell() + PADDED as i32 };
        let mut pillars = self.pillars(padded);
        pillars.retain(|(_, pillar)| pillar.bottom < padded.high.y && pillar.top() > padded.low.y);
        if !pillars.is_empty() {
            chunk.as_bytes_mut().fill(AIR);
        }
        for (position, pillar) in &pillars {
            let whole = extent(*position, SIDE).between(pillar.bottom, pillar.top());
            let shared = whole.overlap(padded);
            for (from, to) in whole.places_of(shared).zip(padded.places_of(shared)) {
                chunk.as_bytes_mut()[to].copy_from_slice(&pillar.layers.as_flattened()[from]);
            }
        }
        !pillars.is_empty()
    }

    /// The lowest layer over or under a box, and the one above the highest, to a section.
    pub(crate) fn heights(&self, under: Extent) -> Option<[i32; 2]> {
        let spans = self
            .pillars(under.between(-HEIGHT, HEIGHT))
            .into_iter()
            .map(|(_, pillar)| [pillar.bottom, pillar.top()]);
        spans.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }

    /// A height that no block at `(x, z)` reaches, if there is any near it.
    pub(super) fn ceiling(&self, column: IVec2) -> Option<i32> {
        Some(self.heights(Extent { low: column.xxy(), high: column.xxy() + 1 })?[1])
    }

    /// The part of a box that has blocks, to a section, unless the box is too wide to look through.
    pub(crate) fn occupied(&self, cut: Extent) -> Option<Extent> {
        let regions = self.regions().map(|region| extent(region, REGION)).reduce(Extent::hull)?;
        let cut = Some(cut.overlap(regions))
            .filter(|cut| (cut.high - cut.low).xz().max_element() <= REGION)?;
        let boxes = self
            .pillars(cut)
            .into_iter()
            .map(|(chunk, pillar)| extent(chunk, SIDE).between(pillar.bottom, pillar.top()));
        Some(boxes.reduce(Extent::hull)?.overlap(cut)).filter(|found| !found.is_empty())
    }

    /// A direction in x and z in which there is land some way from a column, if there is one.
    pub(crate) fn outlook(&self, column: IVec2) -> Option<glam::DVec2> {
        let mut headings = (0..8)
            .map(|eighth| glam::DVec2::from_angle((45.0 * f64::from(eighth) - 60.0).to_radians()));
        headings.find(|heading| self.ceiling(column + (heading * 70.0).as_ivec2()).is_some())
    }

    /// Where to start: the spawn or, if there is no land there, the middle of some that is near.
    pub fn landing(&self) -> IVec2 {
        let spawn = self.files.spawn.filter(|spawn| spawn.abs().max_element() < i32::MAX / 2);
        if let Some(spawn) = spawn.filter(|&spawn| self.ceiling(spawn).is_some()) {
            return spawn;
        }
        let (near, mut regions) = (spawn.unwrap_or_default(), Vec::from_iter(self.regions()));
        regions.sort_by_key(|&region| {
            (region * REGION + REGION / 2).as_i64vec2().distance_squared(near.as_i64vec2())
        });
        let in_region = |region| {
            let mut chunks = Vec::from_iter(self.chunks(&self.open_region(region).ok()?));
            let middle = chunks.iter().map(|chunk| chunk.as_dvec2()).sum::<glam::DVec2>()
                / chunks.len() as f64;
            chunks.sort_by_key(|chunk| chunk.as_dvec2().distance_squared(middle) as u64);
            let mut middles = chunks.into_iter().map(|chunk| {
                (chunk * SIDE + SIDE / 2).min(self.cut.high.xz() - 1).max(self.cut.low.xz())
            });
            middles.find(|&column| self.ceiling(column).is_some())
        };
        regions.into_iter().take(64).find_map(in_region).unwrap_or(near)
    }
}

/// The blocks of one square of a grid, at every height.
pub(super) fn extent(square: IVec2, side: i32) -> Extent {
    Extent { low: (square * side).xxy(), high: (square * side + side).xxy() }
        .between(-HEIGHT, HEIGHT)
}
