//! A region's LOD levels, compressed in square tiles so that reading a chunk decompresses only the
//! tiles that it overlaps.

use bitvox_core::{Aabb, CellShape, ChunkKey};
use bitvox_mesh::{AIR, PaddedChunk};
use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::level::BATCH_SIDE;
use super::level::LodLevel;
use crate::anvil::column::{REGION_SIDE, column_bounds};

/// The coarsest LOD level, at which a region is one cell wide.
pub(crate) const MAX_LEVEL: u8 = REGION_SIDE.ilog2() as u8;
/// The shape of a Minecraft world's cells at the coarser levels.
pub(crate) const CELL_SHAPE: CellShape = CellShape::Flattened;
/// The side of a compressed tile, in cells. A level that is narrower has one smaller tile.
const TILE_SIDE: i32 = 32;

/// One LOD level of one region, compressed.
///
/// The bytes start with two `i32`s: the y of the first layer and the number of layers. Next is a
/// `u32` for each tile, the offset at which the tile ends. Then come the tiles, each an LZ4 block
/// of its cells in y, z, x order. A tile with no stored chunk has no bytes.
#[derive(Clone, Serialize, Deserialize)]
pub struct PackedLod(#[serde(with = "bitvox_mesh::raw")] pub Vec<u8>);

impl PackedLod {
    /// Compresses `lod`, which has the cells of LOD level number `level`.
    pub(crate) fn new(lod: &LodLevel, level: u8) -> Self {
        let [bottom, top] = lod.heights();
        let width = REGION_SIDE >> level;
        let side = width.min(TILE_SIDE) as usize;
        let across = width / side as i32;
        // The coarsest levels are narrower than a tower. The whole tower is pasted, and the excess
        // is cropped off afterwards.
        let pasted = side.max(BATCH_SIDE);
        let mut blocks = Vec::new();
        let mut bytes = [bottom, top - bottom].map(i32::to_le_bytes).concat();
        for tile in 0..across * across {
            let tile = IVec2::new(tile % across, tile / across);
            let towers = lod.towers_in_square(tile, (pasted / BATCH_SIDE) as i32);
            if !towers.is_empty() {
                let mut cells = vec![AIR; pasted * pasted * (top - bottom) as usize];
                for (y, layer) in (bottom..).zip(cells.chunks_exact_mut(pasted * pasted)) {
                    for &(at, tower) in &towers {
                        tower.paste(y, layer, pasted, at);
                    }
                }
                if side < BATCH_SIDE {
                    let is_inside = |index: &usize| {
                        index % BATCH_SIDE < side && index / BATCH_SIDE % BATCH_SIDE < side
                    };
                    cells = (0..cells.len()).filter(is_inside).map(|index| cells[index]).collect();
                }
                blocks.extend(lz4_flex::compress(&cells));
            }
            bytes.extend((blocks.len() as u32).to_le_bytes());
        }
        bytes.extend(blocks);
        Self(bytes)
    }

    /// Copies this level's cells into a chunk of the same LOD level, where the two overlap. Returns
    /// `None` if they do not overlap, or if the compressed bytes are damaged.
    pub(crate) fn copy_into(
        &self,
        region: IVec2,
        key: ChunkKey,
        chunk: &mut PaddedChunk,
    ) -> Option<()> {
        let number = |place: usize| Some(i32::from_le_bytes(*self.0.as_chunks().0.get(place)?));
        let bottom = i32::from(i16::try_from(number(0)?).ok()?);
        let layers = i32::from(u16::try_from(number(1)?).ok()?);
        let width = REGION_SIDE >> key.level;
        let side = width.min(TILE_SIDE);
        let across = width / side;
        let padded = Aabb::of_padded_chunk(key);
        let wanted =
            column_bounds(region, width).with_y_range(bottom, bottom + layers).intersection(padded);
        if wanted.is_empty() {
            return None;
        }
        let blocks = self.0.get(4 * (2 + across * across) as usize..)?;
        let mut cells = vec![0; (side * side * layers) as usize];
        for square in wanted.grid_squares(side) {
            let place = (square - region * across).dot(IVec2::new(1, across)) as usize;
            let start = if place == 0 { 0 } else { number(1 + place)? };
            let block = blocks.get(start as usize..number(2 + place)? as usize)?;
            if block.is_empty() {
                continue;
            }
            lz4_flex::decompress_into(block, &mut cells).ok()?;
            let square = column_bounds(square, side).with_y_range(bottom, bottom + layers);
            let shared = square.intersection(padded);
            for (from, to) in square.row_ranges(shared).zip(padded.row_ranges(shared)) {
                chunk.as_bytes_mut()[to].copy_from_slice(&cells[from]);
            }
        }
        Some(())
    }
}

/// A half-open range of y: the lowest layer with blocks, and the one above the highest. The two are
/// equal if there are no blocks.
pub type HeightRange = [i32; 2];
