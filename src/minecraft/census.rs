//! Counts a dimension's blocks by name.

use std::collections::BTreeMap;

use glam::{IVec2, IVec3};

use super::blocks::is_known_block;
use super::dimension::{Dimension, extent};
use super::legacy;
use super::nbt::vanilla;
use super::pillar::Oddities;
use super::region::{Damaged, Unpacker};
use super::stored::{BLOCKS, Indexing, SIDE, Section, StoredChunk};
use crate::voxel::Extent;

/// Past this many names, which no real world has, further ones are counted as `other`.
const MOST_NAMES: usize = 1 << 17;

#[derive(Default)]
pub(crate) struct Census {
    /// Stored chunks that are finished and were read.
    pub chunks: u64,
    pub unfinished: u64,
    pub oddities: Oddities,
    /// Round the blocks.
    pub bounds: Option<Extent>,
    /// All but the three kinds of air. Before 1.13 a name is the block's number.
    pub blocks: BTreeMap<String, u64>,
}

impl Census {
    /// Of one region.
    pub fn of(dimension: &Dimension, region: IVec2) -> Self {
        let (mut census, mut unpacker) = (Self::default(), Unpacker::default());
        let Ok(file) = dimension.open_region(region) else {
            census.oddities.damaged = 1;
            return census;
        };
        for chunk in dimension.chunks(&file) {
            let bytes = file.read(chunk, &mut unpacker).and_then(|bytes| bytes.ok_or(Damaged));
            match bytes.and_then(|bytes| Self::of_chunk(bytes, chunk, dimension.cut())) {
                Ok(found) => census = census.add(found),
                Err(Damaged) => census.oddities.damaged += 1,
            }
        }
        let is_known = |name: &str| {
            name.parse()
                .map_or_else(|_| is_known_block(name), |number| legacy::name(number, 0).is_some())
        };
        census
            .blocks
            .keys()
            .filter(|name| !is_known(name))
            .for_each(|name| census.oddities.add_unknown(name.clone()));
        census
    }

    fn of_chunk(bytes: &[u8], chunk: IVec2, cut: Extent) -> Result<Self, Damaged> {
        let Some(stored) = StoredChunk::parse(bytes)? else {
            return Ok(Self { unfinished: 1, ..Self::default() });
        };
        let (mut census, mut indices) = (Self { chunks: 1, ..Self::default() }, [0; BLOCKS]);
        for section in &stored.sections {
            let names = section
                .palette()
                .map(|state| Ok(state?.name))
                .collect::<Result<Vec<_>, Damaged>>()?;
            let mut is_air = Vec::from_iter(
                names
                    .iter()
                    .map(|name| matches!(vanilla(name), b"air" | b"cave_air" | b"void_air")),
            );
            match section.unpack(&mut indices)? {
                Indexing::Uniform if is_air[0] => continue,
                Indexing::Uniform => indices.fill(0),
                Indexing::Indices => {}
                Indexing::Numbers => {
                    indices = indices.map(|number| number >> 4);
                    is_air = (0..BLOCKS).map(|number| number == 0).collect();
                }
            }
            let whole = extent(chunk, SIDE).between(section.y * SIDE, section.y * SIDE + SIDE);
            for (index, count) in census
                .count(&indices, &is_air, whole, cut)
                .into_iter()
                .enumerate()
                .filter(|&(index, count)| count > 0 && !is_air[index])
            {
                let name = names.get(index).map_or_else(
                    || index.to_string(),
                    |name| String::from_utf8_lossy(name).chars().take(256).collect(),
                );
                *census.blocks.entry(name).or_default() += count;
            }
        }
        Ok(census)
    }

    /// Counts each index in the part of a section that is inside `cut`, and widens the bounds.
    fn count(
        &mut self,
        indices: &[u16; BLOCKS],
        is_air: &[bool],
        whole: Extent,
        cut: Extent,
    ) -> Vec<u64> {
        let (mut counts, shared) = (vec![0; is_air.len()], whole.overlap(cut));
        if shared.is_empty() {
            return counts;
        }
        let (mut low, mut high) = (IVec3::MAX, IVec3::MIN);
        for row in whole.places_of(shared) {
            let (first, row) = (Section::position(row.start), &indices[row]);
            row.iter().for_each(|&index| counts[usize::from(index)] += 1);
            let is_block = |&index: &u16| !is_air[usize::from(index)];
            if let (Some(start), Some(end)) =
                (row.iter().position(is_block), row.iter().rposition(is_block))
            {
                (low, high) = (
                    low.min(first + IVec3::X * start as i32),
                    high.max(first + IVec3::X * end as i32),
                );
            }
        }
        self.widen(
            (low.x <= high.x).then(|| Extent { low: whole.low + low, high: whole.low + high + 1 }),
        );
        counts
    }

    fn widen(&mut self, bounds: Option<Extent>) {
        self.bounds = self.bounds.into_iter().chain(bounds).reduce(Extent::hull);
    }

    pub fn add(mut self, other: Self) -> Self {
        (self.chunks, self.unfinished) =
            (self.chunks + other.chunks, self.unfinished + other.unfinished);
        self.oddities.add(other.oddities);
        self.widen(other.bounds);
        for (name, count) in other.blocks {
            let has_room = self.blocks.len() < MOST_NAMES || self.blocks.contains_key(&name);
            *self.blocks.entry(if has_room { name } else { "other".to_owned() }).or_default() +=
                count;
        }
        self
    }
}
