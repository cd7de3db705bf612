//! One dimension of a world, at full detail, straight from its region files or from a published site.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use bitvox_core::cache::{MemoryCache, memory_cache};
use bitvox_core::files::{Disk, FileSystem};
use bitvox_core::{Aabb, CLIMATE_STEP, Chunk, ChunkKey, Climates, Note};
use bitvox_mesh::{AIR, CHUNK};
use glam::{IVec2, IVec3, Vec3Swizzles};
use parking_lot::Mutex;
use quick_cache::Weighter;

use super::diagnostics::{DiagnosticLog, Diagnostics};
use super::store::{RegionStore, StoredDimension};
use crate::anvil::chunk::SECTION_SIDE;
use crate::anvil::column::{ChunkColumn, HEIGHT_LIMIT, REGION_SIDE, column_bounds};
use crate::anvil::decoder::{Cell, Decoder};
use crate::anvil::region::{REGION_CHUNKS, RegionError, RegionFile};
use crate::is_zip;
use crate::locate::zipped::{locate_in_zip, mount};
use crate::locate::{DimensionFiles, LocateError, data_version, locate};
use crate::pack::{Climate, Registry};

/// The size of the cache of decoded chunk columns. A mesher's chunk of 62³ overlaps up to 36
/// columns, and shares them with the chunks above, below and beside it.
const COLUMN_CACHE_BYTES: u64 = 96 << 20;
/// About how many chunk columns of ordinary land fit in the cache.
const TYPICAL_CACHED_COLUMNS: usize = 2048;
/// The y above which the Nether is cropped. It is below the lowest part of the roof, since with its
/// roof the Nether looks from outside like a plain slab of bedrock.
const NETHER_CUT_HEIGHT: i32 = 88;
/// About how many stored chunks [`Dimension::block_bounds`] reads to estimate the heights of the
/// land.
const HEIGHT_SAMPLES: usize = 600;

/// Tells the cache the size of a chunk column in bytes.
#[derive(Clone)]
struct ColumnBytes;

impl Weighter<IVec2, Arc<ChunkColumn<u16>>> for ColumnBytes {
    fn weight(&self, _: &IVec2, column: &Arc<ChunkColumn<u16>>) -> u64 {
        const OVERHEAD: usize = 256;
        (OVERHEAD + size_of_val(&column.layers[..]) + size_of_val(&column.legacy_layers[..])) as u64
    }
}

/// One dimension of a world, such as the overworld, cropped to a box. Blocks are decoded on demand.
pub struct Dimension {
    files: Arc<dyn FileSystem>,
    located: DimensionFiles,
    /// If set, regions come from this store and not from region files.
    store: Option<Box<dyn RegionStore>>,
    /// The crop box. Blocks outside it are read as air.
    cut: Aabb,
    registry: OnceLock<Arc<Registry>>,
    column_cache: MemoryCache<IVec2, Arc<ChunkColumn<u16>>, ColumnBytes>,
    diagnostic_log: Mutex<DiagnosticLog>,
    /// Decoders that no thread is using, kept for their buffers and id caches.
    idle_decoders: Mutex<Vec<Decoder>>,
}

impl Dimension {
    /// Finds a dimension's region files, without reading any chunk. `path` is a world's folder, a
    /// server's folder, a `level.dat`, a folder of region files, one region file, or a zip archive of
    /// any of those. With no `name` it opens the overworld, or else the only dimension. Blocks
    /// outside the box `cut` are left out.
    pub fn open(
        files: Arc<dyn FileSystem>,
        path: &Path,
        name: Option<&str>,
        cut: Option<Aabb>,
    ) -> Result<Self, LocateError> {
        let (located, files): (_, Arc<dyn FileSystem>) = if is_zip(&*files, path) {
            let zip = mount(&*files, path)?;
            (locate_in_zip(&zip, name)?, Arc::new(zip))
        } else {
            (locate(&*files, path, name)?, files)
        };
        Ok(Self::new(files, located, cut))
    }

    /// A dimension whose regions are in a store, and not in the game's files.
    pub fn from_store(stored: StoredDimension, cut: Aabb) -> Self {
        let StoredDimension { name, all_names, spawn, regions, store } = stored;
        let regions = regions.into_iter().map(|region| (region, PathBuf::new())).collect();
        let located = DimensionFiles { regions, spawn, name, all_names, notes: Vec::new() };
        Self { store: Some(store), ..Self::new(Arc::new(Disk), located, Some(cut)) }
    }

    fn new(files: Arc<dyn FileSystem>, mut located: DimensionFiles, cut: Option<Aabb>) -> Self {
        let all = Aabb {
            low: IVec3::new(i32::MIN, -HEIGHT_LIMIT, i32::MIN),
            high: IVec3::new(i32::MAX, HEIGHT_LIMIT, i32::MAX),
        };
        let cut = cut.map_or(all, |cut| cut.intersection(all));
        located.regions.retain(|&region, _| {
            !cut.intersection(column_bounds(region.into(), REGION_SIDE)).is_empty()
        });
        Self {
            files,
            located,
            store: None,
            cut,
            registry: OnceLock::new(),
            column_cache: memory_cache(COLUMN_CACHE_BYTES, TYPICAL_CACHED_COLUMNS, ColumnBytes),
            diagnostic_log: Mutex::default(),
            idle_decoders: Mutex::default(),
        }
    }

    /// The dimension's name as the user writes it, such as `nether` or `mod:moon`.
    pub fn name(&self) -> &str {
        &self.located.name
    }

    /// The names of all dimensions of the same world. Empty if only region files were opened.
    pub fn all_names(&self) -> &[String] {
        &self.located.all_names
    }

    /// The store that the regions come from, or `None` if they come from the game's own files.
    pub fn store(&self) -> Option<&dyn RegionStore> {
        self.store.as_deref()
    }

    /// The `DataVersion` in the world's `level.dat`, if there is one to read.
    pub fn data_version(&self) -> Option<i64> {
        data_version(&*self.files, self.located.regions.values().next()?.parent()?)
    }

    /// The name in the world's `level.dat`, if there is one to read.
    pub fn world_name(&self) -> Option<String> {
        crate::locate::world_name(&*self.files, self.located.regions.values().next()?.parent()?)
    }

    /// Uses the blocks of `registry` in place of the built-in ones. `notes` are the messages for the
    /// user from loading the resource packs.
    pub fn with_packs(mut self, registry: Arc<Registry>, notes: Vec<String>) -> Self {
        self.located.notes.extend(notes);
        Self { registry: registry.into(), ..self }
    }

    /// The registry that gives block states their ids and looks.
    pub fn registry(&self) -> &Arc<Registry> {
        self.registry.get_or_init(Registry::built_in)
    }

    fn with_decoder<T>(&self, work: impl FnOnce(&mut Decoder) -> T) -> T {
        let idle = self.idle_decoders.lock().pop();
        let mut decoder = idle.unwrap_or_else(|| Decoder::new(self.registry().clone()));
        let result = work(&mut decoder);
        self.idle_decoders.lock().push(decoder);
        result
    }

    /// Crops off the bedrock roof if this is the Nether. Other dimensions stay as they are.
    pub fn without_nether_roof(mut self) -> Self {
        if self.name() == "nether" && self.cut.high.y > NETHER_CUT_HEIGHT {
            self.cut.high.y = NETHER_CUT_HEIGHT;
            let note = format!(
                "the Nether's roof is cut off at y = {NETHER_CUT_HEIGHT}. A --box shows it"
            );
            self.located.notes.push(note);
        }
        self
    }

    /// The x and z of the world spawn, if it is in this dimension and inside the crop box.
    pub fn spawn(&self) -> Option<IVec2> {
        self.located.spawn.filter(|at| self.cut.contains(IVec3::new(at.x, self.cut.low.y, at.y)))
    }

    /// The crop box, in blocks. Blocks outside it are read as air.
    pub fn crop_box(&self) -> Aabb {
        self.cut
    }

    /// The x and z, in regions, of each region that overlaps the crop box.
    pub fn regions(&self) -> impl ExactSizeIterator<Item = IVec2> {
        self.located.regions.keys().map(|&region| region.into())
    }

    /// The path of a region's file, or `None` if the dimension has no such region.
    pub fn region_path(&self, region: IVec2) -> Option<&Path> {
        self.located.regions.get(&region.to_array()).map(|path| &**path)
    }

    /// Opens a region's file, and gives its path too. `None` if the dimension has no such region.
    pub(crate) fn try_open_region(
        &self,
        region: IVec2,
    ) -> Option<Result<(RegionFile, &Path), RegionError>> {
        let path = self.region_path(region)?;
        Some(RegionFile::open(&self.files, path, region).map(|file| (file, path)))
    }

    /// Opens a region's file, if there is one. A failure is reported in [`Self::notes`].
    pub fn open_region(&self, region: IVec2) -> Option<RegionFile> {
        match self.try_open_region(region)? {
            Ok((file, _)) => Some(file),
            Err(error) => {
                self.add_diagnostics(region, &Diagnostics::from_error(error));
                None
            }
        }
    }

    /// Filters positions of stored chunks, keeping the chunks that overlap the crop box.
    pub(crate) fn crop_chunks(&self, chunks: impl IntoIterator<Item = IVec2>) -> Vec<IVec2> {
        let overlaps =
            |&chunk: &IVec2| !self.cut.intersection(column_bounds(chunk, SECTION_SIDE)).is_empty();
        chunks.into_iter().filter(overlaps).collect()
    }

    /// The positions of a region's stored chunks that overlap the crop box.
    pub fn chunks(&self, region: IVec2) -> Vec<IVec2> {
        if let Some(store) = self.store() {
            return self.crop_chunks(store.chunks(region));
        }
        self.open_region(region).map_or_else(Vec::new, |file| self.crop_chunks(file.chunks()))
    }

    /// Decodes one stored chunk into block ids, and adds any problems to `diagnostics`.
    pub fn decode(
        &self,
        file: &mut RegionFile,
        chunk: IVec2,
        diagnostics: &mut Diagnostics,
    ) -> ChunkColumn<u16> {
        self.decode_as(file, chunk, diagnostics)
    }

    /// As [`Self::decode`], into either block ids or LOD materials.
    pub(crate) fn decode_as<T: Cell>(
        &self,
        file: &mut RegionFile,
        chunk: IVec2,
        diagnostics: &mut Diagnostics,
    ) -> ChunkColumn<T> {
        self.with_decoder(|decoder| decoder.decode(file, chunk, self.cut, diagnostics))
    }

    /// The x and z of each vertical stack of the mesher's level-0 chunks that overlaps a stored
    /// chunk inside the box `within`. The stacks are ordered by region, so that blocks shared by
    /// neighbouring stacks are still cached when they are next read.
    pub fn columns(&self, within: Aabb) -> impl Iterator<Item = IVec2> {
        let within = within.intersection(self.cut);
        let mut listed = HashSet::new();
        let part = move |square, side| {
            Some(column_bounds(square, side).intersection(within)).filter(|part| !part.is_empty())
        };
        let regions = self.regions().filter(move |&region| part(region, REGION_SIDE).is_some());
        regions.flat_map(move |region| {
            let parts =
                self.chunks(region).into_iter().filter_map(|chunk| part(chunk, SECTION_SIDE));
            let stacks = parts.flat_map(|part| part.grid_squares(CHUNK as i32));
            let mut stacks: Vec<_> = stacks.filter(|&stack| listed.insert(stack)).collect();
            stacks.sort_unstable_by_key(|stack| stack.to_array());
            stacks
        })
    }

    /// The non-empty chunk columns that overlap a box in x and z, with their positions.
    pub(crate) fn chunk_columns(&self, area: Aabb) -> Vec<(IVec2, Arc<ChunkColumn<u16>>)> {
        let mut columns = self.all_chunk_columns(area.intersection(self.cut));
        columns.retain(|(_, column)| !column.layers.is_empty());
        columns
    }

    /// As [`Self::chunk_columns`], including columns that are empty or outside the crop box.
    fn all_chunk_columns(&self, area: Aabb) -> Vec<(IVec2, Arc<ChunkColumn<u16>>)> {
        let mut columns = Vec::new();
        if area.is_empty() {
            return columns;
        }
        let mut open_files = HashMap::new();
        for chunk in area.grid_squares(SECTION_SIDE) {
            if let Some(column) = self.load_column(chunk, &mut open_files) {
                columns.push((chunk, column));
            }
        }
        columns
    }

    /// Gets a chunk column from the cache, the store or its region file. `open_files` has the region
    /// files that the caller has tried to open so far.
    fn load_column(
        &self,
        chunk: IVec2,
        open_files: &mut HashMap<IVec2, Option<RegionFile>>,
    ) -> Option<Arc<ChunkColumn<u16>>> {
        let region = chunk.div_euclid(IVec2::splat(REGION_CHUNKS));
        if self.region_path(region).is_some()
            && let Some(column) = self.column_cache.get(&chunk)
        {
            return Some(column);
        }
        let mut column;
        if let Some(store) = self.store() {
            column = store.chunk_column(chunk, self.registry().catalogue());
            column.crop(chunk, self.cut);
        } else {
            let file = open_files.entry(region).or_insert_with(|| self.open_region(region));
            let file = file.as_mut()?;
            let mut diagnostics = self.diagnostic_log.lock().with_reported_blocks();
            column = self.decode(file, chunk, &mut diagnostics);
            self.add_diagnostics(region, &diagnostics);
            // A later read may succeed, so the failure is not cached.
            if diagnostics.is_partial {
                return None;
            }
        }
        column.layers.shrink_to_fit();
        let column = Arc::new(column);
        self.column_cache.insert(chunk, column.clone());
        Some(column)
    }

    /// Records the problems found in reading a region, so that [`Self::notes`] reports them.
    pub fn add_diagnostics(&self, region: IVec2, diagnostics: &Diagnostics) {
        self.diagnostic_log.lock().add(region, diagnostics);
    }

    /// The messages for the user about everything read so far, such as damaged chunks.
    pub fn notes(&self) -> Vec<Note> {
        let mut notes = self.store().map(RegionStore::notes).unwrap_or_default();
        notes.extend(self.diagnostic_log.lock().notes());
        if let Some(registry) = self.registry.get() {
            notes.extend(registry.notes().into_iter().map(Note::from));
        }
        notes.extend(self.located.notes.iter().cloned().map(Note::from));
        notes
    }

    /// Reads the block ids and climates of one of the mesher's chunks at full detail (level 0).
    pub(crate) fn read_blocks(&self, key: ChunkKey, chunk: &mut Chunk) {
        let padded = Aabb::of_padded_chunk(key);
        let mut columns = self.chunk_columns(padded);
        columns.retain(|(_, column)| column.bottom < padded.high.y && column.top() > padded.low.y);
        if columns.is_empty() {
            *chunk = Chunk::EMPTY;
            return;
        }
        let chunk = chunk.blocks_mut();
        chunk.ids.fill(AIR.into());
        for (position, column) in &columns {
            let whole = column.bounds(*position);
            let shared = whole.intersection(padded);
            for (from, to) in whole.row_ranges(shared).zip(padded.row_ranges(shared)) {
                chunk.ids[to].copy_from_slice(&column.layers.as_flattened()[from]);
            }
        }
        if columns.iter().any(|(_, column)| !column.legacy_layers.is_empty()) {
            self.connect_legacy_blocks(padded, &mut chunk.ids[..]);
        }
        let climate_area = padded.grown(CLIMATE_STEP).intersection(self.cut);
        let around: HashMap<_, _> = self.all_chunk_columns(climate_area).into_iter().collect();
        chunk.climates = Climates::sample(key.origin(), |xz| {
            let xz = xz.clamp(self.cut.low.xz(), self.cut.high.xz() - 1);
            around.get(&(xz >> 4)).map_or(Climate::PLAINS, |column| column.climate(xz)).0
        });
    }

    /// Corrects the ids of blocks from before 1.13 whose state depends on their neighbours, such as
    /// fences and stairs. `ids` has the blocks of the box `padded`.
    pub fn connect_legacy_blocks(&self, padded: Aabb, ids: &mut [u16]) {
        let wanted = padded.intersection(self.cut);
        let around: HashMap<_, _> = self.all_chunk_columns(wanted.grown(1)).into_iter().collect();
        let block_at = |at: IVec3| {
            let column = around.get(&(at.xz() >> 4));
            column.map_or_else(Default::default, |column| column.legacy_block(at))
        };
        self.with_decoder(|Decoder { id_cache, .. }| {
            for (position, column) in &around {
                let shared = column.bounds(*position).intersection(wanted);
                if column.legacy_layers.is_empty() || shared.is_empty() {
                    continue;
                }
                for at in shared.cells() {
                    let block = column.legacy_block(at);
                    if block.depends_on_neighbours() {
                        let connected = id_cache.connect(block, |offset| block_at(at + offset));
                        ids[padded.index_of(at)] = id_cache.legacy_id(connected).id;
                    }
                }
            }
        });
    }

    /// The range of y that has blocks, rounded outwards to whole sections. Only blocks within the x
    /// and z range of `under` count.
    pub fn heights(&self, under: Aabb) -> Option<[i32; 2]> {
        let spans = self
            .chunk_columns(under.with_y_range(-HEIGHT_LIMIT, HEIGHT_LIMIT))
            .into_iter()
            .map(|(_, column)| [column.bottom, column.top()]);
        spans.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }

    /// The bounding box of the regions, within the crop box. It needs no file to be read.
    pub fn region_bounds(&self) -> Option<Aabb> {
        let bounds =
            self.regions().map(|region| column_bounds(region, REGION_SIDE)).reduce(Aabb::union)?;
        Some(bounds.intersection(self.cut))
    }

    /// The bounding box of the stored chunks in x and z. In y it spans the whole crop box.
    pub fn footprint(&self) -> Option<Aabb> {
        let chunks = self.regions().flat_map(|region| self.chunks(region));
        Some(
            chunks
                .map(|chunk| column_bounds(chunk, SECTION_SIDE))
                .reduce(Aabb::union)?
                .intersection(self.cut),
        )
    }

    /// The bounding box of the blocks, rounded out to sections and cropped. For a large area, the
    /// heights come from a sample of the stored chunks.
    pub fn block_bounds(&self) -> Option<Aabb> {
        let chunks = Vec::from_iter(self.regions().flat_map(|region| self.chunks(region)));
        // The step is odd, since an even number would sample only a few rows of each region.
        let step = (chunks.len() / HEIGHT_SAMPLES) | 1;
        let all = chunks.iter().map(|&chunk| column_bounds(chunk, SECTION_SIDE));
        let sample = all.clone().step_by(step).flat_map(|area| self.chunk_columns(area));
        let mut found = sample.map(|(chunk, column)| column.bounds(chunk)).reduce(Aabb::union)?;
        if step > 1 {
            found = all.reduce(Aabb::union)?.with_y_range(found.low.y, found.high.y);
        }
        Some(found.intersection(self.cut)).filter(|found| !found.is_empty())
    }
}
