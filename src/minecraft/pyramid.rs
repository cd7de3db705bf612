//! A region's coarser levels, compressed in squares so that a chunk unpacks only what it overlaps.

use glam::{IVec2, IVec3};
use serde::{Deserialize, Serialize};

use super::coarsen::Slab;
use super::dimension::{Dimension, REGION, extent};
use super::halving::WIDE;
use super::hollows::fill_hollows;
use super::notes::Oddities;
use super::region::RegionFile;
use crate::voxel::{AIR, ChunkKey, Extent, Grid, PaddedChunk};

/// The coarsest level, at which a region is one cell wide.
pub(super) const TOP: u8 = REGION.ilog2() as u8;
pub(super) const GRID: Grid = Grid::Flattened;
/// The most cells along a square's side.
const SQUARE: i32 = 32;
/// About ten milliseconds of work.
const CHUNKS_A_STEP: usize = 32;

/// One level of one region: its first layer and the number of layers, as `i32`s; where each square
/// ends, as `u32`s; and each square's cells in y, z, x order, as an LZ4 block. A square with no
/// stored chunk has no bytes.
#[derive(Serialize, Deserialize)]
pub(super) struct PackedLevel(#[serde(with = "crate::voxel::raw")] pub Vec<u8>);

impl PackedLevel {
    fn of(slab: &Slab, level: u8) -> Self {
        let ([bottom, top], width) = (slab.heights(), REGION >> level);
        // The coarsest levels are narrower than their one tower.
        let (side, mut blocks) = (width.min(SQUARE) as usize, Vec::new());
        let (across, pasted) = (width / side as i32, side.max(WIDE));
        let mut bytes = [bottom, top - bottom].map(i32::to_le_bytes).concat();
        for place in 0..across * across {
            let towers =
                slab.square(IVec2::new(place % across, place / across), (pasted / WIDE) as i32);
            if !towers.is_empty() {
                let mut cells = vec![AIR; pasted * pasted * (top - bottom) as usize];
                for (y, layer) in (bottom..).zip(cells.chunks_exact_mut(pasted * pasted)) {
                    towers.iter().for_each(|&(at, tower)| tower.paste(y, layer, pasted, at));
                }
                if side < WIDE {
                    let is_inside =
                        |place: &usize| place % WIDE < side && place / WIDE % WIDE < side;
                    cells = (0..cells.len()).filter(is_inside).map(|place| cells[place]).collect();
                }
                blocks.extend(lz4_flex::compress(&cells));
            }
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
            (width.min(SQUARE), extent(region, width).between(bottom, bottom + layers));
        let padded = Extent::padded(key);
        let (across, wanted) = (width / side, whole.overlap(padded));
        let blocks =
            self.0.get(4 * (2 + across * across) as usize..).filter(|_| !wanted.is_empty())?;
        let mut cells = vec![0; (side * side * layers) as usize];
        for square in wanted.squares(side) {
            let place = (square - region * across).dot(IVec2::new(1, across)) as usize;
            let start = if place == 0 { 0 } else { number(1 + place)? };
            let block = blocks.get(start as usize..number(2 + place)? as usize)?;
            if block.is_empty() {
                continue;
            }
            lz4_flex::decompress_into(block, &mut cells).ok()?;
            let square = extent(square, side).between(bottom, bottom + layers);
            let shared = square.overlap(padded);
            for (from, to) in square.places_of(shared).zip(padded.places_of(shared)) {
                chunk.as_bytes_mut()[to].copy_from_slice(&cells[from]);
            }
        }
        Some(())
    }
}

/// A region's lowest layer, and the one above its highest. They are equal if it is empty.
pub(super) type Heights = [i32; 2];

/// What is known of a region once it has been read.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Digest {
    pub heights: Heights,
    pub oddities: Oddities,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Pyramid {
    pub digest: Digest,
    /// From level 1 to [`TOP`]. The finest are left out if they are at hand elsewhere.
    pub levels: Vec<PackedLevel>,
}

/// A region that is being read.
pub(super) struct Import {
    file: RegionFile,
    unread: std::vec::IntoIter<IVec2>,
    slab: Slab,
    heights: Option<Heights>,
    oddities: Oddities,
}

impl Import {
    pub fn new(dimension: &Dimension, file: RegionFile) -> Self {
        Self {
            unread: dimension.chunks(&file).into_iter(),
            file,
            slab: Slab::default(),
            heights: None,
            oddities: Oddities::default(),
        }
    }

    /// Whether there is no stored chunk left to read.
    pub fn is_empty(&self) -> bool {
        self.unread.len() == 0
    }

    /// Reads some more stored chunks, and says whether any are left.
    pub fn advance(&mut self, dimension: &Dimension) -> bool {
        for chunk in self.unread.by_ref().take(CHUNKS_A_STEP) {
            let pillar = dimension.decode(&mut self.file, chunk, &mut self.oddities);
            if !pillar.layers.is_empty() {
                let [low, high] = self.heights.unwrap_or([i32::MAX, i32::MIN]);
                self.heights = Some([low.min(pillar.bottom), high.max(pillar.top())]);
                self.slab.add(&pillar, chunk - self.file.first);
            }
        }
        !self.is_empty()
    }

    pub fn finish(self, dimension: &Dimension) -> Pyramid {
        let Self { mut slab, heights, oddities, .. } = self;
        fill_hollows(&mut slab, &dimension.registry().far);
        let tall = |level| ChunkKey { index: IVec3::ZERO, level, grid: GRID }.cell().y;
        let mut levels = vec![PackedLevel::of(&slab, 1)];
        for level in 2..=TOP {
            slab = slab.halved(tall(level) / tall(level - 1));
            levels.push(PackedLevel::of(&slab, level));
        }
        Pyramid { digest: Digest { heights: heights.unwrap_or_default(), oddities }, levels }
    }
}
