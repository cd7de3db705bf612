//! One block of every kind, described plainly, and worlds of them.

use bitvox_mesh::{BlockTable, BlockType, ChunkView, Pass};
use fastrand::Rng;

/// The lowest and highest corners of a box, in eighths of a block.
pub type Eighths = [[i32; 3]; 2];

pub const WHOLE: Eighths = [[0; 3], [8; 3]];

/// A block as the reference sees it.
#[derive(Clone, Default)]
pub struct Sample {
    pub boxes: Vec<Eighths>,
    pub pass: Pass,
    pub is_joined: bool,
    pub is_plant: bool,
    /// The number of the fluid in the cell, and its level.
    pub fluid: Option<(usize, u8)>,
    pub is_source: bool,
    pub light: u8,
}

impl Sample {
    pub fn is_opaque_cube(&self) -> bool {
        self.boxes == [WHOLE] && self.pass == Pass::Opaque
    }
}

/// The pass of each fluid.
pub const FLUID_PASSES: [Pass; 3] = [Pass::Translucent, Pass::Opaque, Pass::Translucent];

/// The texture layers of the block `id`. No other block has them.
pub fn layers(id: u16) -> [u16; 6] {
    [0, 1, 2, 3, 4, 5].map(|face| 6 * id + face)
}

fn samples() -> Vec<Sample> {
    let shape = |boxes: &[Eighths], pass| Sample { boxes: boxes.into(), pass, ..Sample::default() };
    let slab = [[0; 3], [8, 4, 8]];
    let dry = [
        Sample::default(),
        shape(&[WHOLE], Pass::Opaque),
        Sample { light: 12, ..shape(&[WHOLE], Pass::Opaque) },
        shape(&[WHOLE], Pass::Cutout),
        shape(&[WHOLE], Pass::Translucent),
        Sample { is_joined: true, ..shape(&[WHOLE], Pass::Cutout) },
        shape(&[slab], Pass::Opaque),
        shape(&[slab], Pass::Translucent),
        shape(&[[[0, 4, 0], [8; 3]]], Pass::Opaque),
        shape(&[slab, [[0, 4, 0], [4, 8, 8]]], Pass::Opaque),
        Sample { is_joined: true, ..shape(&[[[0, 0, 3], [8, 8, 5]]], Pass::Cutout) },
        Sample { light: 14, ..shape(&[[[3, 0, 3], [5, 5, 5]]], Pass::Opaque) },
        Sample { is_plant: true, pass: Pass::Cutout, ..Sample::default() },
    ];
    let mut all = Vec::from(dry.clone());
    all.push(Sample::default());
    for (fluid, pass) in FLUID_PASSES.into_iter().enumerate() {
        all.push(Sample { fluid: Some((fluid, 8)), is_source: true, pass, ..Sample::default() });
        all.extend(
            [1, 4, 8].map(|level| Sample { fluid: Some((fluid, level)), ..Sample::default() }),
        );
    }
    all.extend(dry[1..].iter().map(|block| Sample { fluid: Some((2, 8)), ..block.clone() }));
    all.push(Sample { fluid: Some((0, 6)), ..dry[6].clone() });
    all
}

/// The sample blocks in a random order, and their table.
pub struct Blocks {
    pub samples: Vec<Sample>,
    pub table: BlockTable,
}

impl Blocks {
    pub fn shuffled(random: &mut Rng) -> Self {
        let mut samples = samples();
        random.shuffle(&mut samples);
        let types = (0..).zip(&samples).map(|(id, sample)| block_type(&samples, id, sample));
        Self { table: BlockTable::new(types).unwrap(), samples }
    }

    fn find(&self, is_wanted: impl Fn(&Sample) -> bool) -> u16 {
        self.samples.iter().position(is_wanted).unwrap() as u16
    }

    pub fn air(&self) -> u16 {
        self.find(|block| block.boxes.is_empty() && block.fluid.is_none() && !block.is_plant)
    }
}

/// The id of a fluid's source block.
pub fn source_id(samples: &[Sample], fluid: usize) -> u16 {
    samples.iter().position(|block| block.is_source && block.fluid == Some((fluid, 8))).unwrap()
        as u16
}

fn block_type(samples: &[Sample], id: u16, sample: &Sample) -> BlockType {
    let mut block = match sample {
        Sample { is_source: true, .. } => BlockType::fluid(layers(id)),
        Sample { is_plant: true, .. } => BlockType::cross(layers(id)[0]),
        _ => BlockType::shape(),
    };
    for bounds in &sample.boxes {
        let [min, max] = bounds.map(|corner| corner.map(|eighths| eighths as f32 / 8.0));
        block = block.with_box(min, max, layers(id));
    }
    if let (Some((fluid, level)), false) = (sample.fluid, sample.is_source) {
        block = block.with_fluid(source_id(samples, fluid), level);
    }
    if sample.is_joined {
        block = block.joined();
    }
    block.with_pass(sample.pass).with_light(sample.light)
}

/// Every `[x, y, z]` of a box. x runs fastest, then z, then y.
pub fn cells(size: [usize; 3]) -> impl Iterator<Item = [i32; 3]> {
    let [width, height, depth] = size.map(|side| side as i32);
    (0..width * height * depth).map(move |i| [i % width, i / width / depth, i / width % depth])
}

/// A chunk with its ids in each form of storage.
struct Chunk {
    ids: Vec<u16>,
    bytes_y_first: Vec<u8>,
    palette: Vec<u16>,
    bits: u32,
    words: Vec<u64>,
}

impl Chunk {
    fn new(ids: Vec<u16>, [width, height, depth]: [usize; 3]) -> Self {
        let mut palette = ids.clone();
        palette.sort_unstable();
        palette.dedup();
        let bits = palette.len().next_power_of_two().ilog2();
        let index = |id: &u16| palette.binary_search(id).unwrap() as u64;
        let word = |ids: &[u16]| ids.iter().rev().fold(0, |word, id| word << bits | index(id));
        let words = ids.chunks(64 / bits.max(1) as usize).map(word).collect();
        let bytes_y_first =
            (0..ids.len()).map(|i| ids[i / height + i % height * width * depth] as u8).collect();
        Self { ids, bytes_y_first, palette, bits, words }
    }
}

/// A chunk and its 26 neighbours, some of which may be missing.
pub struct World {
    pub size: [usize; 3],
    chunks: Vec<Option<Chunk>>,
}

impl World {
    /// A world of random boxes, each of one block, so that faces both merge and meet other kinds.
    pub fn random(random: &mut Rng, blocks: &Blocks, size: [usize; 3]) -> Self {
        let count = blocks.samples.len() as u16;
        let chunk = |index: usize| {
            if index != 13 && random.u8(..6) == 0 {
                return None;
            }
            let background = if random.bool() { blocks.air() } else { random.u16(..count) };
            let mut ids = vec![background; size.iter().product()];
            let box_count =
                if index != 13 && random.u8(..5) == 0 { 0 } else { random.usize(..150) };
            for _ in 0..box_count {
                let id = if random.u8(..4) == 0 { blocks.air() } else { random.u16(..count) };
                let longest = [1, 3, 8, 40][random.usize(..4)];
                let extent = size.map(|side| random.usize(1..=side.min(longest)));
                let low = [0, 1, 2].map(|axis| random.usize(..=size[axis] - extent[axis]));
                for cell in cells(extent) {
                    let [x, y, z] = [0, 1, 2].map(|axis| low[axis] + cell[axis] as usize);
                    ids[x + size[0] * (z + size[2] * y)] = id;
                }
            }
            Some(Chunk::new(ids, size))
        };
        Self { size, chunks: (0..27).map(chunk).collect() }
    }

    /// A world in which each chunk is all of one block.
    pub fn uniform(size: [usize; 3], mut id_at: impl FnMut([i32; 3]) -> u16) -> Self {
        let chunk = |offset: [i32; 3]| {
            let ids = vec![id_at(offset.map(|at| at - 1)); size.iter().product()];
            Some(Chunk::new(ids, size))
        };
        Self { size, chunks: cells([3; 3]).map(chunk).collect() }
    }

    fn chunk(&self, offset @ [x, y, z]: [i32; 3]) -> Option<&Chunk> {
        let is_near = offset.iter().all(|at| at.abs() <= 1);
        is_near.then(|| self.chunks[(13 + x + 3 * z + 9 * y) as usize].as_ref())?
    }

    /// The chunk at an offset. `format` picks 16-bit ids, bytes in another order, or a palette.
    pub fn view(&self, offset: [i32; 3], format: usize) -> Option<ChunkView<'_>> {
        let Chunk { ids, bytes_y_first, palette, bits, words } = self.chunk(offset)?;
        let size @ [width, height, depth] = self.size;
        let view = match format % 3 {
            0 => ChunkView::dense(ids, size, [1, width * depth, width]),
            1 => ChunkView::dense(bytes_y_first, size, [height, 1, width * height]),
            _ => ChunkView::paletted(palette, words, *bits, size),
        };
        Some(view.unwrap())
    }

    /// The id at a position that counts from the chunk in the middle, unless its chunk is missing.
    pub fn id(&self, at: [i32; 3]) -> Option<u16> {
        let size = self.size.map(|side| side as i32);
        let chunk = self.chunk([0, 1, 2].map(|axis| at[axis].div_euclid(size[axis])))?;
        let [x, y, z] = [0, 1, 2].map(|axis| at[axis].rem_euclid(size[axis]));
        Some(chunk.ids[(x + size[0] * (z + size[2] * y)) as usize])
    }
}
