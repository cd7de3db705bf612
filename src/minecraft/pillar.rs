//! A stored chunk as materials.

use std::collections::{BTreeSet, HashMap};

use glam::{IVec2, IVec3};

use super::blocks::{self, SNOWFALL, WATER};
use super::region::{Damaged, RegionFile, Unpacker};
use super::stored::{BLOCKS, Indexing, SIDE, StoredChunk};
use super::{biomes, legacy};
use crate::voxel::{AIR, Extent};

/// Blocks in one layer.
pub(super) const AREA: usize = (SIDE * SIDE) as usize;
/// The most names that are remembered, and the most unknown ones that are told of.
const MOST_NAMES: [usize; 2] = [1 << 14, 40];

/// What was wrong or strange in the chunks that were read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Oddities {
    /// Stored chunks and whole regions.
    pub damaged: u64,
    /// Some of the blocks whose look is a guess.
    pub unknown: BTreeSet<String>,
}

impl Oddities {
    pub fn add(&mut self, other: Self) {
        self.damaged += other.damaged;
        other.unknown.into_iter().for_each(|name| self.add_unknown(name));
    }

    pub fn add_unknown(&mut self, name: String) {
        self.unknown.insert(name.chars().take(80).collect());
        if self.unknown.len() > MOST_NAMES[1] {
            self.unknown.pop_last();
        }
    }

    /// At most one sentence for each kind.
    pub fn notes(&self) -> Vec<String> {
        let names = Vec::from_iter(self.unknown.iter().map(|name| name.escape_debug().to_string()))
            .join(", ");
        let more = if self.unknown.len() == MOST_NAMES[1] { " and perhaps more" } else { "" };
        let damaged = (self.damaged > 0)
            .then(|| format!("damaged chunks or regions are skipped: {}", self.damaged));
        let unknown = (!names.is_empty())
            .then(|| format!("the look of these unknown blocks is a guess: {names}{more}"));
        damaged.into_iter().chain(unknown).collect()
    }
}

/// The layers of a stored chunk, from the lowest to the highest section with something in it.
#[derive(Default)]
pub(super) struct Pillar {
    /// The y of the first layer: a multiple of 16.
    pub bottom: i32,
    pub layers: Vec<[u8; AREA]>,
}

impl Pillar {
    pub fn layer(&self, y: i32) -> Option<&[u8; AREA]> {
        self.layers.get(usize::try_from(y - self.bottom).ok()?)
    }

    /// A height that nothing in it reaches.
    pub fn top(&self) -> i32 {
        self.bottom + self.layers.len() as i32
    }

    fn let_snow_fall(&mut self) {
        let snow = blocks::material("snow_block").unwrap_or(AIR);
        for y in 0..self.layers.len() {
            let (under, rest) = self.layers.split_at_mut(y);
            let mut spare = [AIR; AREA];
            for (cell, below) in rest[0].iter_mut().zip(under.last_mut().unwrap_or(&mut spare)) {
                *below = if *cell == SNOWFALL && *below != AIR { snow } else { *below };
                *cell = if *cell == SNOWFALL { AIR } else { *cell };
            }
        }
    }

    /// Clears what is outside `cut`. `chunk` is its position in stored chunks.
    fn cut(&mut self, chunk: IVec2, cut: Extent) {
        let low = IVec3::new(chunk.x * SIDE, self.bottom, chunk.y * SIDE);
        let whole = Extent { low, high: low + IVec3::new(SIDE, self.layers.len() as i32, SIDE) };
        if cut.overlap(whole) != whole {
            let cells = self.layers.as_flattened_mut().iter_mut().zip(whole.cells());
            cells.filter(|(_, at)| !cut.contains(*at)).for_each(|(cell, _)| *cell = AIR);
            while self.layers.pop_if(|layer| *layer == [AIR; AREA]).is_some() {}
        }
    }
}

/// Turns stored chunks into pillars. Each thread needs one.
#[derive(Default)]
pub(super) struct Decoder {
    unpacker: Unpacker,
    materials: Materials,
    /// The height of the last pillar, which the next is likely to have.
    usual_layers: usize,
}

/// The materials of the blocks that have been seen. For a guess, it is an error.
#[derive(Default)]
struct Materials {
    by_name: HashMap<Vec<u8>, Result<u8, u8>>,
    /// By number and variant, once a world has any.
    by_number: Vec<Option<Result<u8, u8>>>,
}

impl Materials {
    fn named(&mut self, name: &[u8], oddities: &mut Oddities) -> u8 {
        let found = self.by_name.get(name).copied().unwrap_or_else(|| {
            let found = blocks::material(&String::from_utf8_lossy(name));
            if self.by_name.len() < MOST_NAMES[0] && name.len() < 256 {
                self.by_name.insert(name.to_owned(), found);
            }
            found
        });
        found.unwrap_or_else(|guess| {
            oddities.add_unknown(String::from_utf8_lossy(name).into_owned());
            guess
        })
    }

    fn numbered(&mut self, numbers: &[u16; BLOCKS], cells: &mut [u8], oddities: &mut Oddities) {
        self.by_number.resize(1 << 16, None);
        let mut unknown = BTreeSet::new();
        for (cell, &number) in cells.iter_mut().zip(numbers) {
            let find =
                || blocks::material(&legacy::name(number >> 4, number & 15).unwrap_or_default());
            *cell = self.by_number[usize::from(number)].get_or_insert_with(find).unwrap_or_else(
                |guess| {
                    unknown.insert(number >> 4);
                    guess
                },
            );
        }
        unknown.into_iter().for_each(|number| oddities.add_unknown(number.to_string()));
    }
}

impl Decoder {
    /// A chunk that is absent, unfinished or damaged is empty.
    pub fn decode(
        &mut self,
        region: &RegionFile,
        chunk: IVec2,
        cut: Extent,
        oddities: &mut Oddities,
    ) -> Pillar {
        let mut pillar = self.try_decode(region, chunk, oddities).unwrap_or_else(|Damaged| {
            oddities.damaged += 1;
            Pillar::default()
        });
        pillar.cut(chunk, cut);
        pillar
    }

    fn try_decode(
        &mut self,
        region: &RegionFile,
        chunk: IVec2,
        oddities: &mut Oddities,
    ) -> Result<Pillar, Damaged> {
        let mut pillar = Pillar::default();
        let bytes = region.read(chunk, &mut self.unpacker)?;
        let Some(stored) = bytes.map(StoredChunk::parse).transpose()?.flatten() else {
            return Ok(pillar);
        };
        let (mut indices, mut palette, mut has_snow) = ([0; BLOCKS], [AIR; BLOCKS], false);
        for section in &stored.sections {
            let mut entries = 0;
            for (material, state) in palette.iter_mut().zip(section.palette()) {
                let state = state?;
                *material = match self.materials.named(state.name, oddities) {
                    AIR if state.is_waterlogged() => WATER,
                    material => material,
                };
                entries += 1;
            }
            let palette = &palette[..entries];
            if entries > 0 && palette.iter().all(|&material| material == AIR) {
                section.unpack(&mut indices)?;
                continue;
            }
            if pillar.layers.is_empty() {
                pillar.bottom = section.y * SIDE;
                pillar.layers.reserve(self.usual_layers);
            }
            let first = (section.y * SIDE - pillar.bottom) as usize;
            pillar.layers.resize(first, [AIR; AREA]);
            pillar.layers.extend_from_slice(&[[AIR; AREA]; SIDE as usize]);
            let cells =
                &mut pillar.layers[first..].as_flattened_mut().as_chunks_mut::<BLOCKS>().0[0];
            match section.translate(palette, cells) {
                Some(true) => {}
                Some(false) => return Err(Damaged),
                None => match section.unpack(&mut indices)? {
                    Indexing::Uniform => cells.fill(palette[0]),
                    Indexing::Indices => cells
                        .iter_mut()
                        .zip(&indices)
                        .for_each(|(cell, &index)| *cell = palette[usize::from(index)]),
                    Indexing::Numbers => self.materials.numbered(&indices, cells, oddities),
                },
            }
            let may_have = |is_it: fn(u8) -> bool| {
                entries == 0 || palette.iter().any(|&material| is_it(material))
            };
            if may_have(blocks::is_tinted) {
                tint(cells, &biomes::climates(section, stored.biomes));
            }
            has_snow |= may_have(|material| material == SNOWFALL);
        }
        self.usual_layers = pillar.layers.len().min(256);
        if has_snow {
            pillar.let_snow_fall();
        }
        Ok(pillar)
    }
}

fn tint(cells: &mut [u8; BLOCKS], climates: &[biomes::Climate; 64]) {
    for (layers, climates) in
        cells.as_chunks_mut::<{ 4 * AREA }>().0.iter_mut().zip(climates.as_chunks::<16>().0)
    {
        // What is added to a plant's material and to water's, in each column.
        let mut steps = [[0; AREA]; 2];
        for (steps, kind) in steps.iter_mut().zip(blocks::TINTED) {
            let by_quarter = climates.map(|climate| blocks::tinted(kind, climate) - kind);
            for (quarter, steps) in steps.as_chunks_mut::<4>().0.iter_mut().enumerate() {
                *steps = [by_quarter[quarter / 16 * 4 + quarter % 4]; 4];
            }
        }
        for layer in layers.as_chunks_mut::<AREA>().0 {
            for (at, cell) in layer.iter_mut().enumerate() {
                let (is_plant, is_water) =
                    (blocks::is_tinted(*cell) & (*cell < WATER), *cell == WATER);
                *cell += steps[0][at] & u8::from(is_plant).wrapping_neg()
                    | steps[1][at] & u8::from(is_water).wrapping_neg();
            }
        }
    }
}
