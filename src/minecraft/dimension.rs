//! One dimension of a world, at full detail, straight from its region files.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use glam::{IVec2, IVec3, Vec2Swizzles, Vec3Swizzles};
use lru::LruCache;
use parking_lot::Mutex;

use super::decoder::{Cell, Decoder};
use super::locate::{LocateError, Located, data_version, locate};
use super::lookup::id;
use super::notes::{Ledger, Oddities};
use super::pillar::Pillar;
use super::region::{ACROSS, Fault, RegionFile};
use super::stored::SIDE;
use super::zipped::{locate_in, mount};
use crate::files::{Files, is_zip};
use crate::pack::{Climate, Registry};
use crate::voxel::{AIR, BlockChunk, CHUNK, CLIMATE_STEP, ChunkKey, Climates, Extent, Note};

/// Blocks along a region's side.
pub(super) const REGION: i32 = ACROSS * SIDE;
/// No block is this far above or below 0.
pub(super) const HEIGHT: i32 = 128 * SIDE;
/// A chunk of 62 overlaps up to 36 pillars, and shares them with those above, below and beside it.
const KEPT_BYTES: usize = 96 << 20;
/// Seen from outside, the Nether is a slab of bedrock, so its view stops under the lowest of its roof.
const UNDER_THE_ROOF: i32 = 88;
/// About how many stored chunks are read to frame a box.
const SAMPLES: usize = 600;

struct Pillars {
    kept: LruCache<IVec2, Arc<Pillar<u16>>>,
    bytes: usize,
}

/// The blocks of a dimension that are inside a box.
pub struct Dimension {
    files: Arc<dyn Files>,
    located: Located,
    cut: Extent,
    registry: OnceLock<Arc<Registry>>,
    pillars: Mutex<Pillars>,
    ledger: Mutex<Ledger>,
    spare: Mutex<Vec<Decoder>>,
}

impl Dimension {
    /// Lists the regions, and reads no chunk. `path` is a world's folder, a server's, a `level.dat`,
    /// a folder of region files, one of them, or a zip archive of any of those. With no `name` it is
    /// the overworld, or else the only dimension.
    pub fn open(
        files: Arc<dyn Files>,
        path: &Path,
        name: Option<&str>,
        cut: Option<Extent>,
    ) -> Result<Self, LocateError> {
        let (mut located, files): (_, Arc<dyn Files>) = if is_zip(&*files, path) {
            let zip = mount(&*files, path)?;
            (locate_in(&zip, name)?, Arc::new(zip))
        } else {
            (locate(&*files, path, name)?, files)
        };
        let all = Extent {
            low: IVec3::new(i32::MIN, -HEIGHT, i32::MIN),
            high: IVec3::new(i32::MAX, HEIGHT, i32::MAX),
        };
        let cut = cut.map_or(all, |cut| cut.overlap(all));
        located.regions.retain(|&region, _| !cut.overlap(extent(region.into(), REGION)).is_empty());
        let pillars = Mutex::new(Pillars { kept: LruCache::unbounded(), bytes: 0 });
        let (registry, ledger, spare) = Default::default();
        Ok(Self { files, located, cut, registry, pillars, ledger, spare })
    }

    /// The `DataVersion` of its world, if that is known.
    pub fn version(&self) -> Option<i64> {
        data_version(&*self.files, self.located.regions.values().next()?.parent()?)
    }

    /// With these blocks in place of the built-in ones, and what there is to tell of them.
    pub fn with_packs(mut self, registry: Arc<Registry>, notes: Vec<String>) -> Self {
        self.located.notes.extend(notes);
        Self { registry: registry.into(), ..self }
    }

    pub(super) fn registry(&self) -> &Arc<Registry> {
        self.registry.get_or_init(Registry::built_in)
    }

    fn with_decoder<T>(&self, work: impl FnOnce(&mut Decoder) -> T) -> T {
        let spare = self.spare.lock().pop();
        let mut decoder = spare.unwrap_or_else(|| Decoder::new(self.registry().clone()));
        let outcome = work(&mut decoder);
        self.spare.lock().push(decoder);
        outcome
    }

    /// Takes the roof off, if it is the Nether.
    pub fn unroofed(mut self) -> Self {
        if self.located.is_nether && self.cut.high.y > UNDER_THE_ROOF {
            self.cut.high.y = UNDER_THE_ROOF;
            let note =
                format!("the Nether's roof is cut off at y = {UNDER_THE_ROOF}. A --box shows it");
            self.located.notes.push(note);
        }
        self
    }

    pub(super) fn spawn(&self) -> Option<IVec2> {
        self.located.spawn
    }

    pub(super) fn cut(&self) -> Extent {
        self.cut
    }

    /// The position of each region file that reaches into the box.
    pub(crate) fn regions(&self) -> impl ExactSizeIterator<Item = IVec2> {
        self.located.regions.keys().map(|&region| region.into())
    }

    pub(super) fn path(&self, region: IVec2) -> Option<&Path> {
        self.located.regions.get(&region.to_array()).map(|path| &**path)
    }

    /// A region's file and its path, if it is listed.
    pub(super) fn try_region(&self, region: IVec2) -> Option<Result<(RegionFile, &Path), Fault>> {
        let path = self.path(region)?;
        Some(RegionFile::open(&self.files, path, region).map(|file| (file, path)))
    }

    /// If it is listed and cannot be opened, that is noted.
    pub(super) fn open_region(&self, region: IVec2) -> Option<RegionFile> {
        let opened = self.try_region(region)?.map(|(file, _)| file);
        opened.map_err(|fault| self.note(region, &Oddities::of(fault))).ok()
    }

    /// The stored chunks of a region that reach into the box.
    pub(super) fn chunks(&self, file: &RegionFile) -> Vec<IVec2> {
        file.chunks().filter(|&chunk| !self.cut.overlap(extent(chunk, SIDE)).is_empty()).collect()
    }

    /// Decodes one stored chunk, and adds what is odd in it to `met`.
    pub(super) fn decode<T: Cell>(
        &self,
        file: &mut RegionFile,
        chunk: IVec2,
        met: &mut Oddities,
    ) -> Pillar<T> {
        self.with_decoder(|decoder| decoder.decode(file, chunk, self.cut, met))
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
                let Some(file) = self.open_region(region) else { return Vec::new() };
                let parts = file.chunks().filter_map(|chunk| part(chunk, SIDE));
                let columns = parts.flat_map(|part| part.squares(CHUNK as i32));
                let mut columns = Vec::from_iter(columns.filter(|&column| listed.insert(column)));
                columns.sort_unstable_by_key(|column| column.to_array());
                columns
            },
        )
    }

    /// The pillars under a box that have anything in them, with their positions.
    pub(super) fn pillars(&self, under: Extent) -> Vec<(IVec2, Arc<Pillar<u16>>)> {
        let mut found = self.all_pillars(under.overlap(self.cut));
        found.retain(|(_, pillar)| !pillar.layers.is_empty());
        found
    }

    /// The same, with those that are empty or outside the cut.
    fn all_pillars(&self, under: Extent) -> Vec<(IVec2, Arc<Pillar<u16>>)> {
        let (mut found, mut files) = (Vec::new(), HashMap::new());
        if under.is_empty() {
            return found;
        }
        for chunk in under.squares(SIDE) {
            let region = chunk.div_euclid(IVec2::splat(ACROSS));
            let known =
                self.path(region).and_then(|_| self.pillars.lock().kept.get(&chunk).cloned());
            let pillar = known.or_else(|| {
                let file =
                    files.entry(region).or_insert_with(|| self.open_region(region)).as_mut()?;
                let mut met = self.ledger.lock().known_blocks();
                let pillar = self.decode(file, chunk, &mut met);
                self.note(region, &met);
                (!met.is_partial).then(|| self.keep(chunk, pillar))
            });
            found.extend(pillar.map(|pillar| (chunk, pillar)));
        }
        found
    }

    pub(super) fn note(&self, region: IVec2, met: &Oddities) {
        self.ledger.lock().add(region, met);
    }

    /// What there is to tell of all that has been read.
    pub(super) fn notes(&self) -> Vec<Note> {
        let mut notes = self.ledger.lock().notes();
        notes.extend(self.located.notes.iter().cloned().map(Note::from));
        notes
    }

    fn keep(&self, chunk: IVec2, mut pillar: Pillar<u16>) -> Arc<Pillar<u16>> {
        pillar.layers.shrink_to_fit();
        let pillar = Arc::new(pillar);
        let weight =
            |it: &Pillar<u16>| 256 + size_of_val(&it.layers[..]) + size_of_val(&it.numbers[..]);
        // What is evicted is freed outside the lock.
        let _evicted = {
            let Pillars { kept, bytes } = &mut *self.pillars.lock();
            let mut evicted = Vec::from_iter(kept.put(chunk, pillar.clone()));
            *bytes = *bytes + weight(&pillar) - evicted.first().map_or(0, |old| weight(old));
            while let Some((_, old)) = (*bytes > KEPT_BYTES).then(|| kept.pop_lru()).flatten() {
                *bytes -= weight(&old);
                evicted.push(old);
            }
            evicted
        };
        pillar
    }

    /// Fills a chunk of level 0, unless that would be all air.
    pub(super) fn fill(&self, key: ChunkKey, chunk: &mut BlockChunk) -> bool {
        let padded = Extent::padded(key);
        let mut pillars = self.pillars(padded);
        pillars.retain(|(_, pillar)| pillar.bottom < padded.high.y && pillar.top() > padded.low.y);
        if pillars.is_empty() {
            return false;
        }
        chunk.ids.fill(AIR.into());
        for (position, pillar) in &pillars {
            let whole = pillar.extent(*position);
            let shared = whole.overlap(padded);
            for (from, to) in whole.places_of(shared).zip(padded.places_of(shared)) {
                chunk.ids[to].copy_from_slice(&pillar.layers.as_flattened()[from]);
            }
        }
        if pillars.iter().any(|(_, pillar)| !pillar.numbers.is_empty()) {
            self.settle(padded, &mut chunk.ids[..]);
        }
        let around = HashMap::<_, _>::from_iter(
            self.all_pillars(padded.grown(CLIMATE_STEP).overlap(self.cut)),
        );
        chunk.climates = Climates::round(key.origin(), |column| {
            let column = column.clamp(self.cut.low.xz(), self.cut.high.xz() - 1);
            around.get(&(column >> 4)).map_or(Climate::PLAIN, |pillar| pillar.climate(column)).0
        });
        true
    }

    /// Gives the blocks from before 1.13 in a box the states that their neighbours decide.
    fn settle(&self, padded: Extent, ids: &mut [u16]) {
        let wanted = padded.overlap(self.cut);
        let around = HashMap::<_, _>::from_iter(self.all_pillars(wanted.grown(1)));
        let number = |at: IVec3| {
            around.get(&(at.xz() >> 4)).map_or_else(Default::default, |it| it.number(at))
        };
        self.with_decoder(|Decoder { lookup, .. }| {
            for (position, pillar) in around.iter().filter(|(_, pillar)| !pillar.numbers.is_empty())
            {
                let cells = pillar.extent(*position).overlap(wanted).cells();
                for (at, block) in
                    cells.map(|at| (at, pillar.number(at))).filter(|it| it.1.is_loose())
                {
                    let settled = lookup.settle(block, |offset| number(at + offset));
                    ids[padded.place(at)] = id(lookup.number(settled));
                }
            }
        });
    }

    /// The lowest layer over or under a box, and the one above the highest, to a section.
    pub(crate) fn heights(&self, under: Extent) -> Option<[i32; 2]> {
        let spans = self
            .pillars(under.between(-HEIGHT, HEIGHT))
            .into_iter()
            .map(|(_, pillar)| [pillar.bottom, pillar.top()]);
        spans.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }

    /// The part of its box that has blocks, to a section. A large one's heights are those of a sample.
    pub(crate) fn occupied(&self) -> Option<Extent> {
        let files = self.regions().filter_map(|region| self.open_region(region));
        let chunks = Vec::from_iter(files.flat_map(|file| self.chunks(&file)));
        // An odd step does not keep to a few rows of a region.
        let step = (chunks.len() / SAMPLES) | 1;
        let all = chunks.iter().map(|&chunk| extent(chunk, SIDE));
        let pillars = all.clone().step_by(step).flat_map(|under| self.pillars(under));
        let found = pillars.map(|(chunk, pillar)| pillar.extent(chunk)).reduce(Extent::hull)?;
        let found = match step {
            1 => found,
            _ => all.reduce(Extent::hull)?.between(found.low.y, found.high.y),
        };
        Some(found.overlap(self.cut)).filter(|found| !found.is_empty())
    }
}

/// The blocks of one square of a grid, at every height.
pub(super) fn extent(square: IVec2, side: i32) -> Extent {
    Extent { low: (square * side).xxy(), high: (square * side + side).xxy() }
        .between(-HEIGHT, HEIGHT)
}
