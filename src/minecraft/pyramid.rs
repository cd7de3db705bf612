//! A region's coarser levels, compressed in tiles so that a chunk unpacks only what it overlaps.

use glam::{IVec2, IVec3};

use super::coarsen::Slab;
use super::dimension::{Dimension, REGION, extent};
use super::pillar::{Decoder, Oddities};
use super::region::RegionFile;
use crate::voxel::{ChunkKey, Extent, Grid, PADDED, PaddedChunk};

/// The coarsest level, at which a region is one cell wide.
pub(super) const TOP: u8 = REGION.ilog2() as u8;
pub(super) const GRID: Grid = Grid::Flattened;
/// The most cells along a tile's side.
const TILE: i32 = 32;
/// About ten milliseconds of work.
const CHUNKS_A_STEP: usize = 32;

/// One level of one region: its first layer and the number of layers, as `i32`s; where each tile
/// ends, as `u32`s; and each tile's cells in y, z, x order, as an LZ4 block.
pub(super) struct Tiles(pub Vec<u8>);

impl Tiles {
    fn of(slab: &Slab) -> Self {
        let side = slab.side.min(TILE as usize);
        let (across, mut blocks) = (slab.side / side, Vec::new());
        let mut bytes = [slab.bottom, slab.layers.len() as i32].map(i32::to_le_bytes).concat();
        for (z, x) in (0..across).flat_map(|z| (0..across).map(move |x| (z * side, x * side))) {
            let rows = slab
                .layers
                .iter()
                .flat_map(|layer| layer.chunks_exact(slab.side).skip(z).take(side));
            let mut cells = Vec::with_capacity(side * side * slab.layers.len());
            // A copy of a constant length is no call.
            rows.for_each(|row| match row[x..].first_chunk::<{ TILE as usize }>() {
                Some(whole) => cells.extend_from_slice(whole),
                None => cells.extend_from_slice(&row[x..][..side]),
            });
            blocks.extend(lz4_flex::compress(&cells));
            bytes.extend((blocks.len() as u32).to_le_bytes());
        }
        bytes.extend(blocks);
        Self(bytes)
    }

    /// Copies its part of a chunk of its level. It stops at anything that is not as `of` wrote it.
    pub fn copy(&self, region: IVec2, key: ChunkKey, chunk: &mut PaddedChunk) -> Option<()> {
        let number = |place: usize| Some(i32::from_le_bytes(*self.0.as_chunks().0.get(place)?));
        let (bottom, layers) =
            (i16::try_from(number(0)?).ok()?.into(), i32::from(u16::try_from(number(1)?).ok()?));
        let width = REGION >> key.level;
        let (side, whole) =
            (width.min(TILE), extent(region, width).between(bottom, bottom + layers));
        let padded = Extent { low: key.first_cell(), high: key.first_cell() + PADDED as i32 };
        let (across, wanted) = (width / side, whole.overlap(padded));
        let blocks =
            self.0.get(4 * (2 + across * across) as usize..).filter(|_| !wanted.is_empty())?;
        let mut cells = vec![0; (side * side * layers) as usize];
        for tile in wanted.squares(side) {
            let place = (tile - region * across).dot(IVec2::new(1, across)) as usize;
            let start = if place == 0 { 0 } else { number(1 + place)? };
            lz4_flex::decompress_into(
                blocks.get(start as usize..number(2 + place)? as usize)?,
                &mut cells,
            )
            .ok()?;
            let tile = extent(tile, side).between(bottom, bottom + layers);
            let shared = tile.overlap(padded);
            for (from, to) in tile.places_of(shared).zip(padded.places_of(shared)) {
                chunk.as_bytes_mut()[to].copy_from_slice(&cells[from]);
            }
        }
        Some(())
    }
}

/// What is known of a region once it has been read.
#[derive(Clone, Default)]
pub(super) struct Digest {
    /// Its lowest layer, and the one above its highest. They are equal if it is empty.
    pub heights: [i32; 2],
    pub oddities: Oddities,
}

pub(super) struct Pyramid {
    pub digest: Digest,
    /// From level 1 to [`TOP`].
    pub levels: Vec<Tiles>,
}

/// A region that is being read.
pub(super) struct Import {
    file: RegionFile,
    unread: std::vec::IntoIter<IVec2>,
    decoder: Decoder,
    slab: Slab,
    heights: Option<[i32; 2]>,
    oddities: Oddities,
}

impl Import {
    pub fn new(dimension: &Dimension, file: RegionFile) -> Self {
        Self {
            unread: Vec::from_iter(dimension.chunks(&file)).into_iter(),
            file,
            decoder: Decoder::default(),
            slab: Slab::finest(),
            heights: None,
            oddities: Oddities::default(),
        }
    }

    /// Reads some more stored chunks, and says whether any are left.
    pub fn advance(&mut self, dimension: &Dimension) -> bool {
        for chunk in self.unread.by_ref().take(CHUNKS_A_STEP) {
            let pillar =
                self.decoder.decode(&self.file, chunk, dimension.cut(), &mut self.oddities);
            if !pillar.layers.is_empty() {
                let [low, high] = self.heights.unwrap_or([i32::MAX, i32::MIN]);
                self.heights = Some([low.min(pillar.bottom), high.max(pillar.top())]);
                self.slab.add(&pillar, chunk - self.file.first);
            }
        }
        self.unread.len() > 0
    }

    pub fn finish(self) -> Pyramid {
        let Self { mut slab, heights, oddities, .. } = self;
        slab.fill_hollows();
        let tall = |level| ChunkKey { index: IVec3::ZERO, level, grid: GRID }.cell().y;
        let mut levels = vec![Tiles::of(&slab)];
        for level in 2..=TOP {
            slab = slab.halved(tall(level) / tall(level - 1));
            levels.push(Tiles::of(&slab));
        }
        Pyramid { digest: Digest { heights: heights.unwrap_or_default(), oddities }, levels }
    }
}
