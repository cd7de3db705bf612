//! Random worlds of 3×3×3 chunks, each stored in its own way.

use bitvox_mesh::{Block, ChunkView};
use fastrand::Rng;

pub const ORDERS: [[usize; 3]; 6] =
    [[0, 2, 1], [0, 1, 2], [2, 0, 1], [2, 1, 0], [1, 0, 2], [1, 2, 0]];

pub fn kind(id: u16) -> Block {
    match id {
        0 | 40_000 => Block::Air,
        5 | 6 | 900 => Block::Translucent,
        7 => Block::Custom,
        _ => Block::Opaque,
    }
}

/// Every `[x, y, z]` of a box. x runs fastest, then z, then y.
pub fn cells([width, height, depth]: [usize; 3]) -> impl Iterator<Item = [usize; 3]> {
    (0..width * height * depth).map(move |i| [i % width, i / width / depth, i / width % depth])
}

pub fn strides(size: [usize; 3], order: [usize; 3], gap: usize) -> [usize; 3] {
    let mut strides = [0; 3];
    let mut span = 1;
    for axis in order {
        strides[axis] = span;
        span = span * size[axis] + gap;
    }
    strides
}

pub fn index(cell: [usize; 3], strides: [usize; 3]) -> usize {
    (0..3).map(|axis| cell[axis] * strides[axis]).sum()
}

pub fn pack(indices: &[usize], bits: u32) -> Vec<u64> {
    let word = |indices: &[usize]| indices.iter().rev().fold(0, |word, &i| word << bits | i as u64);
    indices.chunks(64 / bits as usize).map(word).collect()
}

/// The ways in which a test stores its chunks.
#[derive(Clone, Copy, Debug)]
pub enum Format {
    Bytes([usize; 3]),
    Words([usize; 3]),
    Paletted(u32),
    Uniform,
}

impl Format {
    pub fn random(random: &mut Rng) -> Self {
        let order = ORDERS[random.usize(..6)];
        match random.u8(..5) {
            0 => Self::Bytes(order),
            1 => Self::Words(order),
            2 => Self::Paletted(4),
            3 => Self::Paletted(random.u32(1..=16)),
            _ => Self::Uniform,
        }
    }
}

pub struct Chunk {
    format: Format,
    size: [usize; 3],
    pub strides: [usize; 3],
    /// The ids and the light, both laid out by `strides`.
    pub ids: Vec<u16>,
    pub light: Vec<u8>,
    bytes: Vec<u8>,
    palette: Vec<u16>,
    words: Vec<u64>,
}

impl Chunk {
    /// A chunk in three bands: one id at the bottom, noise in the middle and one id at the top. Each
    /// band may be missing.
    pub fn random(random: &mut Rng, size: [usize; 3], format: Format) -> Self {
        let mut palette = vec![0, 1, 2, 5, 6, 7, 1];
        match format {
            Format::Bytes(_) => {}
            Format::Words(_) => palette.extend([900, 40_000, 65_535]),
            Format::Paletted(bits) => {
                palette.extend([900, 40_000, 65_535]);
                palette.extend((0..random.usize(..300)).map(|_| random.u16(..)));
                random.shuffle(&mut palette[1..]);
                palette.truncate((1 << bits) - random.usize(..2));
            }
            Format::Uniform => palette = vec![[0, 1, 5, 7, 40_000][random.usize(..5)]],
        }
        let strides = match format {
            Format::Bytes(order) | Format::Words(order) => strides(size, order, random.usize(..2)),
            _ => strides(size, ORDERS[0], 0),
        };
        let len = index(size.map(|side| side - 1), strides) + 1;
        let (mut indices, mut light) = (vec![0; len], vec![0; len]);
        let [ground, sky] = [(); 2].map(|()| random.usize(..=size[1]));
        let bottom = random.usize(..palette.len());
        let mut noise = 0;
        for cell in cells(size) {
            if random.u8(..4) == 0 {
                noise = random.usize(..palette.len()) * random.usize(..2);
            }
            let at = index(cell, strides);
            indices[at] = if cell[1] >= sky {
                0
            } else if cell[1] < ground {
                bottom
            } else {
                noise
            };
            light[at] = u8::from(random.u8(..20) == 0) * 200;
        }
        let ids = Vec::from_iter(indices.iter().map(|&index| palette[index]));
        let words = if let Format::Paletted(bits) = format { pack(&indices, bits) } else { vec![] };
        let bytes = ids.iter().map(|&id| id as u8).collect();
        Self { format, size, strides, ids, light, bytes, palette, words }
    }

    pub fn view(&self, is_lit: bool) -> ChunkView<'_> {
        let view = match self.format {
            Format::Bytes(_) => ChunkView::dense(&self.bytes, self.size, self.strides),
            Format::Words(_) => ChunkView::dense(&self.ids, self.size, self.strides),
            Format::Paletted(bits) => {
                ChunkView::paletted(&self.palette, &self.words, bits, self.size)
            }
            Format::Uniform => Ok(ChunkView::uniform(self.palette[0], self.size)),
        };
        let view = view.unwrap();
        if is_lit { view.with_light(&self.light).unwrap() } else { view }
    }
}

pub struct World {
    pub size: [usize; 3],
    chunks: Vec<Option<Chunk>>,
}

impl World {
    /// The chunk in the middle has the format `middle`, and so do all others unless `is_mixed`.
    pub fn random(random: &mut Rng, size: [usize; 3], middle: Format, is_mixed: bool) -> Self {
        let chunk = |index| {
            let format = if is_mixed && index != 13 { Format::random(random) } else { middle };
            (index == 13 || random.u8(..6) > 0).then(|| Chunk::random(random, size, format))
        };
        Self { size, chunks: (0..27).map(chunk).collect() }
    }

    pub fn chunk(&self, [x, y, z]: [i32; 3]) -> Option<&Chunk> {
        self.chunks[(13 + x + 3 * y + 9 * z) as usize].as_ref()
    }

    /// The id and the light of a voxel, whose position counts from the chunk in the middle.
    pub fn voxel(&self, at: [i32; 3]) -> (u16, u8) {
        let offset = [0, 1, 2].map(|axis| at[axis].div_euclid(self.size[axis] as i32));
        let cell = [0, 1, 2].map(|axis| at[axis].rem_euclid(self.size[axis] as i32) as usize);
        self.chunk(offset).map_or((0, 0), |chunk| {
            let index = index(cell, chunk.strides);
            (chunk.ids[index], chunk.light[index])
        })
    }
}
