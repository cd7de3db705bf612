//! A stored chunk as materials.

use std::collections::{BTreeSet, HashMap};

use glam::{IVec2, IVec3};

use super::blocks::{self, SMALL, SNOWFALL, WATER};
use super::notes::Oddities;
use super::region::{Damaged, RegionFile, Unpacker};
use super::stored::{BLOCKS, Indexing, SIDE, StoredChunk};
use super::{biomes, legacy};
use crate::voxel::{AIR, Extent};

/// Blocks in one layer.
pub(super) const AREA: usize = (SIDE * SIDE) as usize;
/// The most names that are remembered.
const MOST_NAMES: usize = 1 << 14;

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
    fn named(&mut self, name: &[u8]) -> Result<u8, u8> {
        self.by_name.get(name).copied().unwrap_or_else(|| {
            let found = blocks::material(&String::from_utf8_lossy(name));
            if self.by_name.len() < MOST_NAMES && name.len() < 256 {
                self.by_name.insert(name.to_owned(), found);
            }
            found
        })
    }

    fn numbered(&mut self, number: u16) -> Result<u8, u8> {
        if self.by_number.is_empty() {
            self.by_number.resize(1 << 16, None);
        }
        let find = || blocks::material(&legacy::name(number >> 4, number & 15).unwrap_or_default());
        *self.by_number[usize::from(number)].get_or_insert_with(find)
    }
}

/// The material that a block is drawn with, if it is dry.
fn drawn(found: Result<u8, u8>) -> u8 {
    match found.unwrap_or_else(|guess| guess) {
        SMALL => AIR,
        material => material,
    }
}

impl Oddities {
    fn is_news(&self, found: Result<u8, u8>, name: &[u8]) -> bool {
        match found {
            Ok(material) => material == SMALL && !self.has_small_blocks,
            Err(_) => self.unknown.wants(&String::from_utf8_lossy(name)),
        }
    }

    /// Takes note of a block that is there, with what [`blocks::material`] gave for it.
    pub fn add_block(&mut self, found: Result<u8, u8>, name: &str) {
        match found {
            Ok(material) => self.has_small_blocks |= material == SMALL,
            Err(_) => self.unknown.insert(name),
        }
    }
}

/// The indices of those of a section's blocks that are in `cut`, without those that repeat the last.
fn indices_in(indices: &[u16; BLOCKS], whole: Extent, cut: Extent) -> impl Iterator<Item = u16> {
    let shared = Some(whole.overlap(cut)).filter(|shared| !shared.is_empty());
    let rows = shared.into_iter().flat_map(move |shared| whole.places_of(shared));
    rows.flat_map(|row| indices[row].chunk_by(u16::eq).map(|run| run[0]))
}

impl Decoder {
    /// A chunk that is absent, unfinished or cannot be read is empty.
    pub fn decode(
        &mut self,
        region: &mut RegionFile,
        chunk: IVec2,
        cut: Extent,
        oddities: &mut Oddities,
    ) -> Pillar {
        let mut unpacker = std::mem::take(&mut self.unpacker);
        let read =
            region.read(chunk, &mut unpacker, |bytes| self.parse(bytes, chunk, cut, oddities));
        self.unpacker = unpacker;
        let mut pillar = read
            .map_err(|fault| oddities.add_fault(chunk, fault))
            .unwrap_or(None)
            .unwrap_or_default();
        pillar.cut(chunk, cut);
        pillar
    }

    fn parse(
        &mut self,
        bytes: &[u8],
        chunk: IVec2,
        cut: Extent,
        oddities: &mut Oddities,
    ) -> Result<Pillar, Damaged> {
        let mut pillar = Pillar::default();
        let Some(stored) = StoredChunk::parse(bytes)? else {
            oddities.unfinished.insert(chunk);
            return Ok(pillar);
        };
        let (mut indices, mut palette, mut has_snow) = ([0; BLOCKS], Vec::new(), false);
        for section in &stored.sections {
            let (whole, mut news) = (section.extent(chunk), Vec::new());
            palette.clear();
            for (index, state) in section.palette().enumerate() {
                let found = self.materials.named(state.name);
                news.extend(
                    oddities.is_news(found, state.name).then_some((index, found, state.name)),
                );
                palette.push(match drawn(found) {
                    AIR if state.is_waterlogged() => WATER,
                    material => material,
                });
            }
            let (palette, entries) = (&palette[..], palette.len());
            // A palette may list blocks that are gone.
            if !news.is_empty() {
                if let Indexing::Uniform = section.unpack(&mut indices)? {
                    indices.fill(0);
                }
                let mut is_there = vec![false; entries];
                indices_in(&indices, whole, cut)
                    .for_each(|index| is_there[usize::from(index)] = true);
                for (_, found, name) in news.into_iter().filter(|entry| is_there[entry.0]) {
                    oddities.add_block(found, &String::from_utf8_lossy(name));
                }
            }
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
                    Indexing::Numbers => {
                        let mut is_odd = false;
                        for (cell, &number) in cells.iter_mut().zip(&indices) {
                            let found = self.materials.numbered(number);
                            is_odd |=
                                found.is_err() | (found == Ok(SMALL)) & !oddities.has_small_blocks;
                            *cell = drawn(found);
                        }
                        let numbers =
                            is_odd.then(|| BTreeSet::from_iter(indices_in(&indices, whole, cut)));
                        for number in numbers.into_iter().flatten() {
                            oddities.add_block(
                                self.materials.numbered(number),
                                &(number >> 4).to_string(),
                            );
                        }
                    }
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
