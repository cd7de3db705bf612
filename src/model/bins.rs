//! Sorts cells into the chunks that they touch, so that memory follows what is occupied.

use std::collections::HashMap;

use glam::UVec3;

use crate::voxel::{AIR, CHUNK, PADDED, PaddedChunk};

/// A list of this many entries is as large as a chunk.
const LONGEST_LIST: usize = PADDED * PADDED * PADDED / 4;

/// The cells of one padded chunk.
pub(super) enum Bin {
    /// `256 * index + material` for each. Later entries win.
    List(Vec<u32>),
    Dense(PaddedChunk),
}

impl Bin {
    /// The memory that it holds.
    fn bytes(&self) -> u64 {
        // Its entries in the list and the table of bins, which may each be half empty.
        const OVERHEAD: usize = 160;
        let entries = if let Self::List(list) = self { list.capacity() } else { LONGEST_LIST };
        (OVERHEAD + 4 * entries) as u64
    }

    #[inline]
    fn put(&mut self, at: UVec3, material: u8) {
        let index = PaddedChunk::index(at.x as usize, at.y as usize, at.z as usize);
        match self {
            Self::List(list) if list.len() < LONGEST_LIST => {
                list.push((index as u32) << 8 | u32::from(material))
            }
            Self::List(_) => {
                let mut chunk = PaddedChunk::default();
                self.fill(&mut chunk);
                chunk.as_bytes_mut()[index] = material;
                *self = Self::Dense(chunk);
            }
            Self::Dense(chunk) => chunk.as_bytes_mut()[index] = material,
        }
    }

    pub fn fill(&self, chunk: &mut PaddedChunk) {
        match self {
            Self::List(list) => {
                chunk.as_bytes_mut().fill(AIR);
                list.iter()
                    .for_each(|&entry| chunk.as_bytes_mut()[entry as usize >> 8] = entry as u8);
            }
            Self::Dense(cells) => chunk.clone_from(cells),
        }
    }

    /// Leaves one entry for each cell, in order. `scratch` is air before and after.
    fn settle(&mut self, scratch: &mut PaddedChunk) {
        let (Self::List(list), cells) = (self, scratch.as_bytes_mut()) else { return };
        list.iter().for_each(|&entry| cells[entry as usize >> 8] = entry as u8);
        list.retain_mut(|entry| {
            let winner = std::mem::take(&mut cells[*entry as usize >> 8]);
            *entry = *entry & !0xff | u32::from(winner);
            winner != AIR
        });
        list.sort_unstable();
        list.shrink_to_fit();
    }

    /// Visits each cell that is not air or padding, from the bottom up, with the padding removed
    /// from its position.
    pub fn for_each_cell(&self, mut visit: impl FnMut(UVec3, u8)) {
        let mut entry = |index: u32, material: u8| {
            let at = UVec3::new(index & 63, index >> 12, index >> 6 & 63).wrapping_sub(UVec3::ONE);
            if material != AIR && at.max_element() < CHUNK as u32 {
                visit(at, material);
            }
        };
        match self {
            Self::List(list) => list.iter().for_each(|&packed| entry(packed >> 8, packed as u8)),
            Self::Dense(chunk) => {
                (0..).zip(chunk.as_bytes()).for_each(|(index, &material)| entry(index, material))
            }
        }
    }
}

/// Chunks that are being filled, by their position in chunks.
pub(super) struct Binner {
    bins: Vec<(UVec3, Bin)>,
    places: HashMap<UVec3, usize>,
    /// The last place that was looked up for each position modulo 4, which spares most hashing.
    recent: [usize; 64],
}

impl Binner {
    pub fn new() -> Self {
        Self { bins: Vec::new(), places: HashMap::new(), recent: [0; 64] }
    }

    #[inline]
    fn bin(&mut self, chunk: UVec3) -> &mut Bin {
        let recent = &mut self.recent[(chunk & 3).dot(UVec3::new(1, 4, 16)) as usize];
        if self.bins.get(*recent).is_none_or(|(found, _)| *found != chunk) {
            *recent = *self.places.entry(chunk).or_insert_with(|| {
                self.bins.push((chunk, Bin::List(Vec::new())));
                self.bins.len() - 1
            });
        }
        &mut self.bins[*recent].1
    }

    /// Puts a cell into its chunk, and into the padding of up to seven others.
    #[inline]
    pub fn put(&mut self, cell: UVec3, material: u8) {
        const SIDE: u32 = CHUNK as u32;
        let (low, high) = (cell.saturating_sub(UVec3::ONE) / SIDE, (cell + 1) / SIDE);
        if low == high {
            return self.bin(low).put(cell + 1 - low * SIDE, material);
        }
        for y in low.y..=high.y {
            for z in low.z..=high.z {
                for chunk in (low.x..=high.x).map(|x| UVec3::new(x, y, z)) {
                    self.bin(chunk).put(cell + 1 - chunk * SIDE, material);
                }
            }
        }
    }

    /// The memory that the bins hold. It visits them all.
    pub fn bytes(&self) -> u64 {
        self.bins.iter().map(|(_, bin)| bin.bytes()).sum()
    }

    /// Drops the chunks that have only padding. `count` sees the material of each cell once.
    pub fn finish(mut self, mut count: impl FnMut(u8)) -> Bins {
        let mut scratch = PaddedChunk::default();
        self.bins.retain_mut(|(_, bin)| {
            bin.settle(&mut scratch);
            let mut occupied = false;
            bin.for_each_cell(|_, material| {
                occupied = true;
                count(material);
            });
            occupied
        });
        self.bins.sort_unstable_by_key(|(chunk, _)| chunk.to_array());
        Bins(self.bins)
    }
}

/// The occupied chunks of one level, sorted by position.
pub(super) struct Bins(pub Vec<(UVec3, Bin)>);

#[cfg(feature = "viewer")]
impl Bins {
    /// Calls `visit` for the chunks from `low` to `high`, both included. Each step is a search that
    /// skips to where the next could be.
    pub fn for_each_within(&self, low: UVec3, high: UVec3, mut visit: impl FnMut(UVec3, &Bin)) {
        let (mut rest, mut next) = (&self.0[..], low.to_array());
        loop {
            rest = &rest[rest.partition_point(|(at, _)| at.to_array() < next)..];
            let Some((at, bin)) = rest.first().filter(|(at, _)| at.x <= high.x) else { return };
            next = match at.to_array() {
                [x, y, _] if y < low.y => [x, low.y, low.z],
                [x, y, _] if y > high.y => [x + 1, low.y, low.z],
                [x, y, z] if z < low.z => [x, y, low.z],
                [x, y, z] if z > high.z => [x, y + 1, low.z],
                [x, y, z] => {
                    visit(*at, bin);
                    [x, y, z + 1]
                }
            };
        }
    }
}
