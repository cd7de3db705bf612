//! A chunk at full detail, whose cells hold the block ids of a [`Catalogue`].

use bitvox_mesh::{AIR, BlockClass, PADDED, PaddedBlocks, PaddedChunk};
use glam::{IVec2, IVec3, Vec3Swizzles};

use super::catalogue::Catalogue;

/// The distance in blocks between climate samples. Each sample is in the middle of a square this
/// many blocks wide, and tints blend between samples.
pub const CLIMATE_STEP: i32 = 8;
/// The number of climate samples along x and along z: enough to surround a chunk.
pub const CLIMATES_ACROSS: usize = 10;

/// A grid of climates (biome tints) over and around a chunk. They are the same at every height.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Climates {
    /// The x and z of the grid's first square, in units of [`CLIMATE_STEP`] blocks.
    pub first: IVec2,
    /// Indices into [`Catalogue::climates`], with x running fastest.
    #[cfg_attr(feature = "serde", serde(with = "bitvox_mesh::raw"))]
    pub grid: [u8; CLIMATES_ACROSS * CLIMATES_ACROSS],
}

impl Climates {
    /// Samples the climates of the chunk whose lowest voxel is at `origin`. `at` gives the climate
    /// at a world x and z.
    pub fn sample(origin: IVec3, at: impl Fn(IVec2) -> u8) -> Self {
        let first = (origin.xz() - CLIMATE_STEP / 2).div_euclid(IVec2::splat(CLIMATE_STEP));
        let grid = std::array::from_fn(|index| {
            let square =
                IVec2::new((index % CLIMATES_ACROSS) as i32, (index / CLIMATES_ACROSS) as i32);
            at((first + square) * CLIMATE_STEP + CLIMATE_STEP / 2)
        });
        Self { first, grid }
    }

    /// The climate at a world x and z. Outside the grid, the nearest square's climate is used.
    #[inline]
    pub fn at(&self, column: IVec2) -> u8 {
        let square = column.div_euclid(IVec2::splat(CLIMATE_STEP)) - self.first;
        let square = square.clamp(IVec2::ZERO, IVec2::splat(CLIMATES_ACROSS as i32 - 1));
        self.grid[square.x as usize + CLIMATES_ACROSS * square.y as usize]
    }
}

/// 62³ blocks inside one layer of padding, in the order of a [`PaddedChunk`]'s cells.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct BlockChunk {
    /// Each cell's id.
    #[cfg_attr(feature = "serde", serde(with = "bitvox_mesh::raw"))]
    pub ids: Box<[u16; PADDED * PADDED * PADDED]>,
    /// The climates that tint the chunk's grass, leaves and water.
    pub climates: Climates,
}

/// A chunk of air.
impl Default for BlockChunk {
    fn default() -> Self {
        Self { ids: bytemuck::zeroed_box(), climates: Climates::sample(IVec3::ZERO, |_| 0) }
    }
}

impl BlockChunk {
    /// The rows along x. The one at `(y, z)` is at index `z + 64 * y`.
    #[inline]
    pub fn rows(&self) -> &[[u16; PADDED]] {
        self.ids.as_chunks().0
    }

    /// The chunk's ids, as the mesher reads them.
    #[inline]
    pub fn blocks(&self) -> PaddedBlocks<'_> {
        PaddedBlocks::whole(&self.ids)
    }

    /// Fills the two outermost layers of `chunk` with materials: the padding and the cells next to
    /// it. An opaque cube gets its own material, and all other blocks become air.
    pub fn paint_border(&self, catalogue: &Catalogue, chunk: &mut PaddedChunk) {
        let opaque = catalogue.first_id(BlockClass::Opaque);
        let material = |id: u16| if id < opaque { AIR } else { catalogue.material(id) };
        let is_outer = |at: usize| !(2..PADDED - 2).contains(&at);
        for (index, (cells, ids)) in chunk.rows_mut().iter_mut().zip(self.rows()).enumerate() {
            if is_outer(index / PADDED) || is_outer(index % PADDED) {
                *cells = ids.map(material);
            } else {
                for x in [0, 1, PADDED - 2, PADDED - 1] {
                    cells[x] = material(ids[x]);
                }
            }
        }
    }

    /// Fills `chunk` with each block's material for coarse levels of detail, tinted by its climate.
    /// `first_cell` is the world position of the lowest cell of the padding.
    pub fn paint_from_afar(
        &self,
        catalogue: &Catalogue,
        first_cell: IVec3,
        chunk: &mut PaddedChunk,
    ) {
        self.paint(|id| catalogue.far_material(id), chunk);
        let is_tinted: [bool; 256] = std::array::from_fn(|material| {
            catalogue.climates.iter().any(|it| usize::from(it.far_materials[material]) != material)
        });
        for (index, material) in chunk.as_bytes_mut().iter_mut().enumerate() {
            if is_tinted[usize::from(*material)] {
                let column = IVec2::new((index % PADDED) as i32, (index / PADDED % PADDED) as i32);
                let climate = self.climates.at(first_cell.xz() + column);
                *material =
                    catalogue.climates[usize::from(climate)].far_materials[usize::from(*material)];
            }
        }
    }

    /// Fills `chunk` with the material that `pick` returns for each cell's block id.
    fn paint(&self, pick: impl Fn(u16) -> u8, chunk: &mut PaddedChunk) {
        let mut last = (0, pick(0));
        for (cells, ids) in chunk.rows_mut().iter_mut().zip(self.rows()) {
            let mut material = |id: u16| {
                if id != last.0 {
                    last = (id, pick(id));
                }
                last.1
            };
            // Most rows are all of one block.
            *cells = if ids[1..] == ids[..PADDED - 1] {
                [material(ids[0]); _]
            } else {
                ids.map(material)
            };
        }
    }
}
