//! Run-length encoding of a stored chunk along y. Only the heights at which a column of blocks
//! changes its id are kept. Once everything hidden has become one filler block, there are few such
//! heights.

use bitvox_minecraft::pack::{Climate, FarMaterials, Registry, SNOWFALL};
use bitvox_minecraft::{ChunkColumn, FarMaterialCache, LAYER_BLOCKS, SECTION_SIDE};
use fearless_simd::prelude::*;
use fearless_simd::{Level as Isa, dispatch, u16x32};

/// The start of a run: from the layer `y` up, one column of blocks has `id`.
#[derive(Clone, Copy, Default)]
pub(super) struct Change {
    /// Counted from the chunk's lowest layer.
    pub y: u16,
    /// The column's `x + 16 * z` within the chunk.
    pub column: u8,
    pub id: u16,
}

/// A stored chunk as runs. Below its first change, each column is filler: the block that stands in
/// for everything hidden.
pub struct Runs {
    /// The y of the chunk's lowest layer.
    pub(super) bottom: i32,
    /// The number of layers.
    pub(super) height: u16,
    /// The climate of each quarter of the chunk.
    pub(super) climates: [Climate; 4],
    /// Sorted from the bottom up.
    pub(super) changes: Vec<Change>,
}

/// A bit for each place at which two lists of ids differ.
#[inline(always)]
fn differences<S: Simd>(simd: S, a: &[u16; 64], b: &[u16; 64]) -> u64 {
    let mut bits = 0;
    for (half, (a, b)) in a.as_chunks().0.iter().zip(b.as_chunks().0).enumerate() {
        let differs = u16x32::load_array_ref(simd, a).simd_ne(u16x32::load_array_ref(simd, b));
        bits |= differs.to_bitmask() << (32 * half);
    }
    bits
}

impl Runs {
    /// Encodes a chunk, by comparing each layer with the one under it, 64 blocks at a time. The lowest
    /// `buried` layers are not read, and count as filler.
    pub fn new(chunk: &ChunkColumn<u16>, buried: usize, filler: u16) -> Self {
        let mut changes = Vec::with_capacity(8 * LAYER_BLOCKS);
        let mut below = &[filler; LAYER_BLOCKS];
        dispatch!(Isa::new(), simd => for (y, layer) in (buried as u16..).zip(&chunk.layers[buried..]) {
            for (part, (ids, under)) in layer.as_chunks().0.iter().zip(below.as_chunks().0).enumerate() {
                let mut changed = differences(simd, ids, under);
                while changed != 0 {
                    let lane = changed.trailing_zeros() as usize;
                    changes.push(Change { y, column: (lane + 64 * part) as u8, id: ids[lane] });
                    changed &= changed - 1;
                }
            }
            below = layer;
        });
        Self {
            bottom: chunk.bottom,
            height: chunk.layers.len() as u16,
            climates: chunk.climates,
            changes,
        }
    }

    /// Decodes the chunk. `to_cell` turns the id and the column of each run into the cell to store.
    pub(super) fn expand<T: Copy>(
        &self,
        filler: T,
        mut to_cell: impl FnMut(u16, u8) -> T,
    ) -> ChunkColumn<T> {
        let mut layer = [filler; LAYER_BLOCKS];
        let mut layers = Vec::with_capacity(self.height.into());
        let mut changes = self.changes.iter().peekable();
        for y in 0..self.height {
            while let Some(change) = changes.next_if(|change| change.y == y) {
                layer[usize::from(change.column)] = to_cell(change.id, change.column);
            }
            layers.push(layer);
        }
        ChunkColumn {
            bottom: self.bottom,
            layers,
            climates: self.climates,
            legacy_layers: Vec::new(),
        }
    }

    /// Decodes the chunk into the materials that represent its blocks at coarse levels of detail.
    pub fn expand_to_far_materials(
        &self,
        filler: u16,
        registry: &Registry,
        cache: &mut FarMaterialCache,
    ) -> ChunkColumn<u8> {
        let mut has_snow = false;
        let mut chunk = self.expand(cache.get(filler, registry), |id, column| {
            let [x, z] = [column % SECTION_SIDE as u8, column / SECTION_SIDE as u8]
                .map(|block| usize::from(block / 8));
            let material = cache.get(id, registry);
            has_snow |= material == SNOWFALL;
            FarMaterials::tinted(material, self.climates[x + 2 * z])
        });
        if has_snow {
            chunk.flatten_snow_layers(registry.far().snow);
        }
        chunk
    }
}
