//! Passes decoded chunks from one region to a neighbour that is made later.
//!
//! Each region reads a margin of its neighbours' chunks, so the chunks along a border are needed twice.
//! This is only a cache. A region that finds no chunk here decodes it, with the same result.

use std::sync::Arc;

use bitvox_minecraft::ChunkColumn;
use bitvox_minecraft::pack::LookProblems;
use glam::IVec2;
use lru::LruCache;
use parking_lot::Mutex;

use super::visibility::Occluders;

/// The most memory that waiting chunks may take for each thread. The oldest are dropped first.
const MAX_BYTES_PER_THREAD: usize = 40 << 20;
/// Regions are made in bands of this many rows. The chunks that one column of a band leaves for the next
/// then fit in [`MAX_BYTES_PER_THREAD`], however large the world is.
const BAND_ROWS: i32 = 8;

/// The key by which regions are sorted before they are made: band by band, within a band from west to
/// east, and within a column from north to south.
pub(super) fn work_order(region: IVec2) -> [i32; 3] {
    [region.y.div_euclid(BAND_ROWS), region.x, region.y]
}

/// The region to the south, if it is the next in [`work_order`].
pub(super) fn next_in_band(region: IVec2) -> Option<IVec2> {
    Some(region + IVec2::Y).filter(|next| next.y % BAND_ROWS != 0)
}

/// A stored chunk that has been decoded.
pub(super) struct DecodedChunk {
    pub occluders: Arc<Occluders>,
    /// The chunk's blocks and the problems with their looks. Only its own region needs them.
    pub blocks: Option<(ChunkColumn<u16>, LookProblems)>,
}

impl DecodedChunk {
    fn bytes(&self) -> usize {
        let layers = self.blocks.as_ref().map_or(&[][..], |(column, _)| &column.layers);
        self.occluders.bytes() + size_of_val(layers)
    }
}

/// Names one version of a stored chunk.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ChunkVersion {
    pub chunk: IVec2,
    /// The fingerprint of the region file that it is read from.
    pub fingerprint: u64,
}

struct Waiting {
    chunks: LruCache<ChunkVersion, DecodedChunk>,
    /// The size of `chunks`.
    bytes: usize,
}

/// The chunks that wait for another region. All threads share it.
pub(super) struct Handover(Mutex<Waiting>);

impl Handover {
    pub fn new() -> Self {
        Self(Mutex::new(Waiting { chunks: LruCache::unbounded(), bytes: 0 }))
    }

    pub fn leave(&self, version: ChunkVersion, chunk: DecodedChunk) {
        let mut waiting = self.0.lock();
        waiting.bytes += chunk.bytes();
        if let Some(replaced) = waiting.chunks.put(version, chunk) {
            waiting.bytes -= replaced.bytes();
        }
        while waiting.bytes > MAX_BYTES_PER_THREAD * rayon::current_num_threads()
            && let Some((_, oldest)) = waiting.chunks.pop_lru()
        {
            waiting.bytes -= oldest.bytes();
        }
    }

    pub fn take(&self, version: ChunkVersion) -> Option<DecodedChunk> {
        let mut waiting = self.0.lock();
        let chunk = waiting.chunks.pop(&version)?;
        waiting.bytes -= chunk.bytes();
        Some(chunk)
    }
}
