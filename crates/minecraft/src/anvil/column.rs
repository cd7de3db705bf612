//! A decoded stored chunk: block ids for full detail, or materials for the coarser LOD levels.

use bitvox_core::{Aabb, CLIMATE_STEP};
use bitvox_mesh::AIR;
use fearless_simd::{Level as SimdLevel, dispatch};
use glam::{IVec2, IVec3, Vec2Swizzles};

use super::chunk::{SECTION_BLOCKS, SECTION_SIDE};
use super::region::REGION_CHUNKS;
use crate::legacy::LegacyBlock;
use crate::pack::{Climate, FarMaterials, SNOWFALL};

/// The number of blocks in one horizontal layer of a stored chunk.
pub const LAYER_BLOCKS: usize = (SECTION_SIDE * SECTION_SIDE) as usize;
/// The number of blocks along each side of a region.
pub const REGION_SIDE: i32 = REGION_CHUNKS * SECTION_SIDE;
/// Every block's y is in `-HEIGHT_LIMIT..HEIGHT_LIMIT`.
pub const HEIGHT_LIMIT: i32 = 128 * SECTION_SIDE;

/// The box of one square of a horizontal grid, such as a stored chunk or a region, at every height.
/// `side` is the grid's spacing in blocks.
#[inline]
pub fn column_bounds(square: IVec2, side: i32) -> Aabb {
    Aabb { low: (square * side).xxy(), high: (square * side + side).xxy() }
        .with_y_range(-HEIGHT_LIMIT, HEIGHT_LIMIT)
}

/// The blocks of a stored chunk, from its lowest to its highest section that is not all air. `T` is
/// `u16` for block ids, or `u8` for LOD materials.
pub struct ChunkColumn<T> {
    /// The y of the first layer: a multiple of 16.
    pub bottom: i32,
    /// The layers of 16×16 blocks from the bottom up, with x running fastest.
    pub layers: Vec<[T; LAYER_BLOCKS]>,
    /// The climate of each 8×8 quarter of the column, at the height of the column's top.
    pub climates: [Climate; 4],
    /// For a chunk from before 1.13, the same layers as they were stored, without cropping. Otherwise empty.
    pub legacy_layers: Vec<[LegacyBlock; LAYER_BLOCKS]>,
}

impl<T> Default for ChunkColumn<T> {
    fn default() -> Self {
        Self {
            bottom: 0,
            layers: Vec::new(),
            climates: [Climate::PLAINS; 4],
            legacy_layers: Vec::new(),
        }
    }
}

impl<T: Copy + Default + PartialEq> ChunkColumn<T> {
    /// The layer at a y in the world, if the column has it.
    #[inline]
    pub fn layer(&self, y: i32) -> Option<&[T; LAYER_BLOCKS]> {
        self.layers.get(usize::try_from(y - self.bottom).ok()?)
    }

    /// The y just above the highest layer.
    #[inline]
    pub fn top(&self) -> i32 {
        self.bottom + self.layers.len() as i32
    }

    /// The column's box in the world, in blocks. `chunk` is its position in stored chunks.
    pub fn bounds(&self, chunk: IVec2) -> Aabb {
        let low = IVec3::new(chunk.x * SECTION_SIDE, self.bottom, chunk.y * SECTION_SIDE);
        Aabb { low, high: low + IVec3::new(SECTION_SIDE, self.layers.len() as i32, SECTION_SIDE) }
    }

    /// The climate at the x and z of a block in this column.
    #[inline]
    pub fn climate(&self, xz: IVec2) -> Climate {
        let quarter = (xz & (SECTION_SIDE - 1)) / CLIMATE_STEP;
        self.climates[(quarter.x + 2 * quarter.y) as usize]
    }

    /// The stored pre-1.13 block at a world position, or air if the column has none at that height.
    /// The position's x and z must be in this column.
    pub(crate) fn legacy_block(&self, at: IVec3) -> LegacyBlock {
        let layer =
            usize::try_from(at.y - self.bottom).ok().and_then(|y| self.legacy_layers.get(y));
        layer.map_or_else(Default::default, |layer| {
            layer[((at.x & 15) + SECTION_SIDE * (at.z & 15)) as usize]
        })
    }

    /// Turns the blocks outside the box `cut` into air. `chunk` is the column's position in stored chunks.
    pub fn crop(&mut self, chunk: IVec2, cut: Aabb) {
        let whole = self.bounds(chunk);
        if cut.intersection(whole) != whole {
            whole.clear_outside(cut, self.layers.as_flattened_mut());
            while self.layers.pop_if(|layer| *layer == [T::default(); LAYER_BLOCKS]).is_some() {}
        }
    }
}

impl ChunkColumn<u8> {
    /// Replaces each thin layer of snow with air, and gives the block under it the material `snow`.
    pub fn flatten_snow_layers(&mut self, snow: u8) {
        for y in 0..self.layers.len() {
            let (under, rest) = self.layers.split_at_mut(y);
            let mut spare = [AIR; LAYER_BLOCKS];
            for (cell, below) in rest[0].iter_mut().zip(under.last_mut().unwrap_or(&mut spare)) {
                *below = if *cell == SNOWFALL && *below != AIR { snow } else { *below };
                *cell = if *cell == SNOWFALL { AIR } else { *cell };
            }
        }
    }
}

/// Replaces each plant and water material in a section with the tinted material for its climate.
pub(crate) fn tint(cells: &mut [u8; SECTION_BLOCKS], climates: &[Climate; 64]) {
    dispatch!(SimdLevel::new(), _ => tint_in_vectors(cells, climates));
}

#[inline(always)]
fn tint_in_vectors(cells: &mut [u8; SECTION_BLOCKS], climates: &[Climate; 64]) {
    // The offset from the base material to the tinted one in each column, for plants and for water.
    let mut steps = [[0; LAYER_BLOCKS]; 2];
    let mut climates_below = None;
    for (layers, climates) in
        cells.as_chunks_mut::<{ 4 * LAYER_BLOCKS }>().0.iter_mut().zip(climates.as_chunks::<16>().0)
    {
        if climates_below.replace(climates) != Some(climates) {
            for (steps, kind) in steps.iter_mut().zip(FarMaterials::TINTED) {
                for (rows, four) in
                    steps.as_chunks_mut::<64>().0.iter_mut().zip(climates.as_chunks::<4>().0)
                {
                    let step = |x: usize| [FarMaterials::tinted(kind, four[x]) - kind; 4];
                    *rows = bytemuck::cast([[step(0), step(1), step(2), step(3)]; 4]);
                }
            }
        }
        for layer in layers.as_chunks_mut::<LAYER_BLOCKS>().0 {
            for (at, cell) in layer.iter_mut().enumerate() {
                let (is_plant, is_water) =
                    (FarMaterials::is_plant(*cell), FarMaterials::is_water(*cell));
                *cell += steps[0][at] & u8::from(is_plant).wrapping_neg()
                    | steps[1][at] & u8::from(is_water).wrapping_neg();
            }
        }
    }
}
