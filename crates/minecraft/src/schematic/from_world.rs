//! Copies a box of a world into a schematic, with its exact block states and its block entities.

use std::collections::BTreeSet;

use bitvox_core::Aabb;
use foldhash::HashMap;
use glam::{IVec2, IVec3};

use super::block_entity::BlockEntity;
use super::error::SchematicError;
use super::grid::{AIR, SparseGrid};
use super::upgrade::{self, OldBlock};
use super::{Schematic, read_xyz};
use crate::anvil::chunk::{Indexing, SECTION_BLOCKS, SECTION_SIDE, StoredChunk};
use crate::anvil::column::column_bounds;
use crate::anvil::region::{Damaged, Decompressor};
use crate::legacy::LegacyBlock;
use crate::nbt::Tag;
use crate::renames::unambiguous_state;
use crate::world::census::is_air;
use crate::world::diagnostics::Diagnostics;
use crate::world::dimension::Dimension;

/// A block as a chunk stores it.
#[derive(Clone, PartialEq, Eq, Hash)]
enum StoredBlock {
    Numbered(u16),
    Named(String),
}

/// The part of one stored chunk that is inside the box.
#[derive(Default)]
struct ChunkPart {
    /// The box of each section's part, its palette, and an index into that for each of its cells.
    sections: Vec<(Aabb, Vec<StoredBlock>, Vec<u16>)>,
    /// The position and the encoded compound of each block entity.
    entities: Vec<(IVec3, Vec<u8>)>,
    data_version: Option<i64>,
}

impl ChunkPart {
    fn read(bytes: &[u8], chunk: IVec2, within: Aabb) -> Result<Option<Self>, Damaged> {
        let Some(stored) = StoredChunk::parse(bytes)? else { return Ok(None) };
        let mut part = Self { data_version: stored.data_version, ..Self::default() };
        let mut indices = [0; SECTION_BLOCKS];
        for section in &stored.sections {
            let whole = section.extent(chunk);
            let area = whole.intersection(within);
            if area.is_empty() {
                continue;
            }
            let mut palette = Vec::from_iter(stored.palette(section).iter().map(|state| {
                StoredBlock::Named(
                    unambiguous_state(&state.text(), stored.data_version).into_owned(),
                )
            }));
            match section.unpack(&mut indices)? {
                Indexing::Uniform => indices.fill(0),
                Indexing::Indices => {}
                Indexing::Legacy => {
                    let numbers = Vec::from_iter(BTreeSet::from(indices));
                    indices = indices.map(|raw| numbers.partition_point(|&it| it < raw) as u16);
                    palette = numbers.into_iter().map(StoredBlock::Numbered).collect();
                }
            }
            let cells = whole.row_ranges(area).flat_map(|row| &indices[row]).copied().collect();
            part.sections.push((area, palette, cells));
        }
        let corner = IVec3::new(chunk.x, 0, chunk.y) * SECTION_SIDE;
        for entity in stored.block_entities.items() {
            let Some(IVec3 { x, y, z }) = read_xyz(entity) else { continue };
            // The chunk's place in its region counts, as it does for its blocks.
            let position = corner + IVec3::new(x & 15, y, z & 15);
            if within.contains(position) {
                let fields = entity.encoded_fields().flat_map(|(_, _, bytes)| bytes);
                part.entities.push((position, fields.copied().chain([0]).collect()));
            }
        }
        Ok(Some(part))
    }
}

/// The chunks that have been copied so far.
#[derive(Default)]
struct WorldCopy {
    grid: SparseGrid,
    /// The grid's value for each block. Values count from 1.
    values: HashMap<StoredBlock, u16>,
    /// The position and the encoded compound of each block entity.
    entities: Vec<(IVec3, Vec<u8>)>,
    /// The versions of the chunks that have added a block. A chunk with none counts as 0.
    versions: BTreeSet<i64>,
}

impl WorldCopy {
    fn value_of(&mut self, block: &StoredBlock) -> Result<u16, SchematicError> {
        let next = u16::try_from(self.values.len() + 1).or(Err(SchematicError::TooVaried));
        match (block, self.values.get(block)) {
            (_, Some(&known)) => Ok(known),
            (StoredBlock::Numbered(..16), _) => Ok(AIR),
            (StoredBlock::Named(state), _) if is_air(state) => Ok(AIR),
            _ => Ok(*self.values.entry(block.clone()).or_insert(next?)),
        }
    }

    fn add(&mut self, part: ChunkPart) -> Result<(), SchematicError> {
        let version = part.data_version.unwrap_or(0);
        for (area, palette, mut cells) in part.sections {
            let values: Result<Vec<u16>, _> = palette.iter().map(|it| self.value_of(it)).collect();
            let values = values?;
            for cell in &mut cells {
                *cell = values[usize::from(*cell)];
            }
            if cells.iter().any(|&cell| cell != AIR) {
                self.versions.insert(version);
                self.grid.paste(area, &cells)?;
            }
        }
        self.entities.extend(part.entities);
        Ok(())
    }

    fn into_schematic(self) -> Result<Schematic, SchematicError> {
        let mut blocks = vec![OldBlock::Named("minecraft:air"); self.values.len() + 1];
        for (block, &value) in &self.values {
            blocks[usize::from(value)] = match block {
                &StoredBlock::Numbered(raw) => OldBlock::Numbered(LegacyBlock::new(raw)),
                StoredBlock::Named(state) => OldBlock::Named(state),
            };
        }
        let entities = self.entities.iter().map(|(at, bytes)| (*at, Tag::Compound(bytes)));
        let version = self.versions.last().copied();
        let has_numbers = blocks.iter().any(|block| matches!(block, OldBlock::Numbered(_)));
        if has_numbers {
            let block_of = |value: u16| blocks[usize::from(value)];
            return upgrade::convert(&self.grid, block_of, &entities.collect(), version);
        }
        let name =
            |block: &OldBlock| if let OldBlock::Named(it) = block { it } else { "" }.to_owned();
        let mut schematic = Schematic::new(self.grid, blocks.iter().map(name).collect(), version);
        schematic.block_entities = entities.map(|(at, tag)| BlockEntity::new(at, tag)).collect();
        schematic.has_mixed_versions = self.versions.len() > 1;
        Ok(schematic)
    }
}

impl Schematic {
    /// Copies the blocks of a dimension that are inside `within`. Chunks that cannot be read are added to
    /// the dimension's notes. `step` is called for each chunk, and can stop the work.
    pub fn from_world(
        dimension: &Dimension,
        within: Aabb,
        mut step: impl FnMut() -> std::io::Result<()>,
    ) -> Result<Self, SchematicError> {
        let mut copy = WorldCopy::default();
        let mut decompressor = Decompressor::default();
        for region in dimension.regions() {
            let Some(mut file) = dimension.open_region(region) else { continue };
            let mut diagnostics = Diagnostics::default();
            let is_inside = |&chunk: &IVec2| {
                !within.intersection(column_bounds(chunk, SECTION_SIDE)).is_empty()
            };
            for chunk in Vec::from_iter(file.chunks().filter(is_inside)) {
                step()?;
                let read = |bytes: &[u8]| ChunkPart::read(bytes, chunk, within);
                match file.read(chunk, &mut decompressor, read).map(Option::flatten) {
                    Ok(Some(part)) => copy.add(part)?,
                    Ok(None) => diagnostics.unfinished.insert(chunk),
                    Err(error) => diagnostics.add_error(chunk, error),
                }
            }
            dimension.add_diagnostics(region, &diagnostics);
        }
        copy.into_schematic()
    }
}
