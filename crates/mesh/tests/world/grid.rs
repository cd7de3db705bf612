//! A table of blocks, and random worlds that can be cut into chunks of any size and format.

use std::collections::HashMap;

use bitvox_mesh::{BlockTable, BlockType, ChunkView, Pass};
use fastrand::Rng;

pub const AIR: u16 = 0;
pub const STONE: u16 = 1;
pub const GRASS: u16 = 2;
pub const LEAVES: u16 = 3;
pub const WATER: u16 = 4;
pub const SLAB: u16 = 5;
pub const TOP_SLAB: u16 = 6;
pub const STAIR: u16 = 7;
pub const TORCH: u16 = 8;
pub const GLOWSTONE: u16 = 9;
pub const GLASS: u16 = 10;
pub const WET_TORCH: u16 = 11;
/// An opaque cube whose id does not fit a byte.
pub const ORE: u16 = 300;

pub const SIZES: [[usize; 3]; 7] =
    [[5, 9, 3], [16; 3], [32; 3], [62; 3], [64; 3], [33, 4, 64], [2, 64, 17]];

pub const WHOLE: [[f32; 3]; 2] = [[0.0; 3], [1.0; 3]];
const LOWER_HALF: [[f32; 3]; 2] = [[0.0; 3], [1.0, 0.5, 1.0]];

/// The boxes that a block is made of.
pub fn boxes(id: u16) -> &'static [[[f32; 3]; 2]] {
    match id {
        AIR | WATER => &[],
        SLAB => &[LOWER_HALF],
        TOP_SLAB => &[[[0.0, 0.5, 0.0], [1.0; 3]]],
        STAIR => &[LOWER_HALF, [[0.5, 0.5, 0.0], [1.0; 3]]],
        TORCH | WET_TORCH => &[[[0.375, 0.0, 0.375], [0.625, 0.75, 0.625]]],
        _ => &[WHOLE],
    }
}

pub fn table() -> BlockTable {
    let block = |id| {
        let add_box = |shape: BlockType, &[min, max]: &[_; 2]| shape.with_box(min, max, [0; 6]);
        let shape = boxes(id).iter().fold(BlockType::shape(), add_box);
        match id {
            LEAVES => shape.with_pass(Pass::Cutout),
            WATER => BlockType::fluid([0; 6]),
            TORCH => shape.with_light(12).with_collision(&[]),
            WET_TORCH => shape.with_light(3).with_collision(&[]).with_fluid(WATER, 8),
            GLOWSTONE => shape.with_light(15),
            GLASS => shape.with_pass(Pass::Translucent),
            _ => shape,
        }
    };
    BlockTable::new((0..=ORE).map(block)).unwrap()
}

pub fn add(a: [i32; 3], b: [i32; 3]) -> [i32; 3] {
    [0, 1, 2].map(|axis| a[axis] + b[axis])
}

/// The lowest voxel of the chunk at `index`.
pub fn origin(index: [i32; 3], size: [usize; 3]) -> [i32; 3] {
    [0, 1, 2].map(|axis| index[axis] * size[axis] as i32)
}

/// Every `[x, y, z]` of a box that starts at 0. x runs fastest, then z, then y.
pub fn cells(size: [usize; 3]) -> impl Iterator<Item = [i32; 3]> {
    let [width, height, depth] = size.map(|side| side as i32);
    (0..height).flat_map(move |y| (0..depth).flat_map(move |z| (0..width).map(move |x| [x, y, z])))
}

/// A box of values that starts at 0, in the order of [`cells`].
#[derive(Clone)]
pub struct Grid<T> {
    pub size: [usize; 3],
    pub values: Vec<T>,
}

impl<T: Copy + Default> Grid<T> {
    pub fn from_fn(size: [usize; 3], value: impl FnMut([i32; 3]) -> T) -> Self {
        Self { size, values: cells(size).map(value).collect() }
    }

    fn index(&self, at: [i32; 3]) -> Option<usize> {
        let [x, y, z] = at.map(|at| at as usize);
        let [width, height, depth] = self.size;
        (x < width && y < height && z < depth).then(|| x + width * (z + depth * y))
    }

    /// The value at a position, or the default outside the box.
    pub fn get(&self, at: [i32; 3]) -> T {
        self.index(at).map_or(T::default(), |index| self.values[index])
    }

    pub fn set(&mut self, at: [i32; 3], value: T) {
        if let Some(index) = self.index(at) {
            self.values[index] = value;
        }
    }
}

impl Grid<u16> {
    /// Hills, with boxes of every block above and below the ground, and lone blocks between them.
    pub fn random(random: &mut Rng, size: [usize; 3]) -> Self {
        let mut grid =
            Self::from_fn(size, |[x, y, z]| match y - size[1] as i32 / 3 - (x + z) / 9 {
                ..0 => STONE,
                0 => GRASS,
                _ => AIR,
            });
        for turn in 0..grid.values.len() / 1500 + 20 {
            let low = size.map(|side| random.i32(0..side as i32));
            let ids = [AIR, AIR, AIR, STONE, ORE, LEAVES, WATER, SLAB, TOP_SLAB, STAIR, GLASS];
            let (id, extent) = if turn % 4 == 0 {
                (random.u16(SLAB..=WET_TORCH), [1; 3])
            } else {
                (ids[random.usize(..ids.len())], [20, 5, 20].map(|most| random.usize(1..most)))
            };
            for cell in cells(extent) {
                grid.set(add(low, cell), id);
            }
        }
        grid
    }

    /// Cuts the grid into chunks, and stores each in a random format.
    pub fn cut(&self, random: &mut Rng, size: [usize; 3]) -> Chunks {
        let counts = [0, 1, 2].map(|axis| self.size[axis].div_ceil(size[axis]));
        let chunk = |index| {
            let ids = Grid::from_fn(size, |cell| self.get(add(origin(index, size), cell)));
            (index, Chunk::new(random, &ids))
        };
        Chunks { counts, chunks: cells(counts).map(chunk).collect() }
    }
}

pub struct Chunks {
    /// The number of chunks along each axis.
    pub counts: [usize; 3],
    chunks: HashMap<[i32; 3], Chunk>,
}

impl Chunks {
    /// The closure that gives the chunks at offsets from the one at `index`.
    pub fn around<'a>(&'a self, index: [i32; 3]) -> impl Fn([i32; 3]) -> Option<ChunkView<'a>> {
        move |offset| self.chunks.get(&add(index, offset)).map(Chunk::view)
    }
}

pub struct Chunk {
    size: [usize; 3],
    storage: Storage,
}

enum Storage {
    Bytes(Vec<u8>, [usize; 3]),
    Words(Vec<u16>, [usize; 3]),
    Paletted(Vec<u16>, Vec<u64>, u32),
}

impl Chunk {
    pub fn new(random: &mut Rng, ids: &Grid<u16>) -> Self {
        let size @ [width, height, depth] = ids.size;
        let storage = if random.bool() {
            let mut palette = ids.values.clone();
            palette.dedup();
            palette.sort_unstable();
            palette.dedup();
            // A palette of one id with 0 bits is a uniform chunk.
            let bits = palette.len().next_power_of_two().ilog2() + random.u32(..2);
            let index = |id| palette.binary_search(id).unwrap() as u64;
            let word = |ids| <[u16]>::iter(ids).rev().fold(0, |word, id| word << bits | index(id));
            let words = ids.values.chunks(64 / bits.max(1) as usize).map(word).collect();
            Storage::Paletted(palette, words, bits)
        } else {
            let strides = [
                [1, width * depth, width],
                [1, width + 3, (width + 3) * height],
                [height * depth, 1, height],
            ][random.usize(..3)];
            let index =
                |cell: [i32; 3]| (0..3).map(|a| cell[a] as usize * strides[a]).sum::<usize>();
            // The gaps between rows hold an id that is not in the table.
            let mut words = vec![u16::MAX; index(size.map(|side| side as i32 - 1)) + 1];
            for (cell, &id) in cells(size).zip(&ids.values) {
                words[index(cell)] = id;
            }
            if ids.values.contains(&ORE) || random.bool() {
                Storage::Words(words, strides)
            } else {
                Storage::Bytes(words.iter().map(|&id| id as u8).collect(), strides)
            }
        };
        Self { size, storage }
    }

    pub fn view(&self) -> ChunkView<'_> {
        let view = match &self.storage {
            Storage::Bytes(ids, strides) => ChunkView::dense(ids, self.size, *strides),
            Storage::Words(ids, strides) => ChunkView::dense(ids, self.size, *strides),
            Storage::Paletted(palette, words, bits) => {
                ChunkView::paletted(palette, words, *bits, self.size)
            }
        };
        view.unwrap()
    }
}
