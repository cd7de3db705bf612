//! One uncompressed LOD level of a region. It has cells only where there are stored chunks, so its
//! cost is proportional to the number of those chunks.

use std::collections::{BTreeMap, BTreeSet};

use bitvox_mesh::AIR;
use bitvox_mesh::downsample::{BATCH_CELLS, halve};
use fearless_simd::{Level as SimdLevel, dispatch};
use glam::IVec2;

use crate::anvil::column::{ChunkColumn, LAYER_BLOCKS};
use crate::pack::FarMaterials;

/// The side of the square of cells that are downsampled together, as one batch.
pub(crate) const BATCH_SIDE: usize = BATCH_CELLS.isqrt();

/// Splits one input layer of a batch, 16×16 cells, into its rows of even z and its rows of odd z.
#[inline(always)]
fn split_rows(layer: &[u8; LAYER_BLOCKS]) -> [[u8; 2 * BATCH_CELLS]; 2] {
    let mut rows = [[AIR; 2 * BATCH_CELLS]; 2];
    for (z, row) in layer.as_chunks::<{ 2 * BATCH_SIDE }>().0.iter().enumerate() {
        rows[z % 2][z / 2 * 2 * BATCH_SIDE..][..2 * BATCH_SIDE].copy_from_slice(row);
    }
    rows
}

/// A vertical stack of layers, each of 8×8 cells. At LOD level 1 a tower covers one stored chunk,
/// and four towers are downsampled into one of the next level.
pub(crate) struct Tower {
    /// The y of the first layer, in cells.
    pub bottom: i32,
    pub layers: Vec<[u8; BATCH_CELLS]>,
}

impl Tower {
    /// Downsamples the 16×16 input layers from `bottom` up to `top`. `layer` returns the input
    /// layer at a given y. `rise` is the number of input layers for each output layer: 1 or 2.
    #[inline(always)]
    fn downsample(
        [bottom, top]: [i32; 2],
        rise: i32,
        layer: impl Fn(i32) -> [u8; LAYER_BLOCKS],
    ) -> Self {
        let (bottom, top) = (bottom.div_euclid(rise), (top + rise - 1).div_euclid(rise));
        let mut carried = [AIR; BATCH_CELLS];
        let mut layers = vec![[AIR; BATCH_CELLS]; (top - bottom) as usize];
        dispatch!(SimdLevel::new(), _ => for (y, cells) in (bottom..top).zip(&mut layers).rev() {
            let upper = split_rows(&layer(rise * y + rise - 1));
            let lower = if rise == 1 { upper } else { split_rows(&layer(rise * y)) };
            *cells = halve(upper.each_ref(), lower.each_ref(), &mut carried, FarMaterials::is_water);
        });
        while layers.pop_if(|layer| *layer == [AIR; BATCH_CELLS]).is_some() {}
        Self { bottom, layers }
    }

    fn top(&self) -> i32 {
        self.bottom + self.layers.len() as i32
    }

    /// Copies the tower's layer `y` into a wider layer of `side × side` cells. `at` is the tower's
    /// position in that layer, in towers.
    #[inline(always)]
    pub fn paste(&self, y: i32, cells: &mut [u8], side: usize, at: IVec2) {
        let Some(layer) = self.layers.get((y - self.bottom) as usize) else { return };
        let first = BATCH_SIDE * (at.y as usize * side + at.x as usize);
        // Slicing once lets the compiler drop the bounds check of each row.
        let cells = &mut cells[first..][..(BATCH_SIDE - 1) * side + BATCH_SIDE];
        for (z, row) in layer.as_chunks::<BATCH_SIDE>().0.iter().enumerate() {
            cells[z * side..][..BATCH_SIDE].copy_from_slice(row);
        }
    }
}

/// The half-open range of y, in cells, that the given towers span together.
fn heights<'a>(towers: impl Iterator<Item = &'a Tower>) -> [i32; 2] {
    let spans = towers.map(|tower| [tower.bottom, tower.top()]);
    spans.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or_default()
}

/// One LOD level of a region. The default is an empty level 1.
#[derive(Default)]
pub(crate) struct LodLevel {
    /// The towers, by their x and z in the region.
    pub towers: BTreeMap<[i32; 2], Tower>,
}

impl LodLevel {
    pub fn heights(&self) -> [i32; 2] {
        heights(self.towers.values())
    }

    /// Downsamples a stored chunk into level 1. `place` is its position in the region, in chunks.
    pub fn add(&mut self, column: &ChunkColumn<u8>, place: IVec2) {
        let layer = |y| *column.layer(y).unwrap_or(&[AIR; LAYER_BLOCKS]);
        self.towers
            .insert(place.into(), Tower::downsample([column.bottom, column.top()], 2, layer));
    }

    /// The towers in a square of `across × across` towers, each with its position in the square.
    /// `square` is the square's position in the region, in squares.
    pub fn towers_in_square(&self, square: IVec2, across: i32) -> Vec<(IVec2, &Tower)> {
        let places = (0..across * across).map(|place| IVec2::new(place % across, place / across));
        places
            .filter_map(|at| Some((at, self.towers.get(&(square * across + at).to_array())?)))
            .collect()
    }

    /// The next coarser level, whose cells are twice as wide and `rise` (1 or 2) times as tall.
    pub fn halved(&self, rise: i32) -> Self {
        let places = BTreeSet::from_iter(self.towers.keys().map(|place| place.map(|at| at / 2)));
        let tower = |place: [i32; 2]| {
            let four = self.towers_in_square(place.into(), 2);
            let layer = |y| {
                let mut cells = [AIR; LAYER_BLOCKS];
                for &(at, tower) in &four {
                    tower.paste(y, &mut cells, 2 * BATCH_SIDE, at);
                }
                cells
            };
            (place, Tower::downsample(heights(four.iter().map(|&(_, tower)| tower)), rise, layer))
        };
        Self { towers: places.into_iter().map(tower).collect() }
    }
}
