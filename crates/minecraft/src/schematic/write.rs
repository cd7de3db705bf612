//! Writes a schematic as Sponge's `.schem` or as a `.litematic`.

use std::collections::BTreeMap;
use std::io::{self, Write};

use bitvox_core::Aabb;
use flate2::Compression;
use flate2::write::GzEncoder;
use glam::{IVec3, UVec3};

use super::Schematic;
use super::block_entity::BlockEntity;
use super::grid::{AIR, SparseGrid};
use crate::anvil::chunk::index_bits;
use crate::nbt_writer::Compound;
use crate::pack::StateText;
use crate::renames::{
    LATEST_RELEASE, NamingEra, RELEASE_1_14, naming_era, state_in_version, vanilla_name,
};

/// The longest side of a written schematic. Sponge's format stores a side in 16 bits.
const MAX_SIDE: u32 = u16::MAX as u32;
/// The most cells in the box of a written schematic. Both formats store every cell, air too.
const MAX_VOLUME: i64 = 1 << 27;

/// A format in which a schematic can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SchematicFormat {
    /// Version 2 of Sponge's `.schem`, which every WorldEdit since 1.13 reads.
    Sponge,
    /// Litematica's `.litematic`, with one region.
    Litematic,
}

/// Why a part of a schematic cannot be written.
#[derive(Debug, thiserror::Error)]
pub enum UnwritableSchematic {
    /// It has only air.
    #[error("it has no blocks")]
    Empty,
    /// The box round its blocks has this size.
    #[error(
        "its blocks span {} by {} by {}, and a schematic may have {MAX_SIDE} along a side and {MAX_VOLUME} in all",
        .0.x, .0.y, .0.z
    )]
    TooLarge(UVec3),
}

/// A part of a schematic, ready to be written.
pub struct SchematicWriter<'a> {
    grid: &'a SparseGrid,
    /// The box round the blocks. Its lowest corner becomes the file's origin.
    pub bounds: Aabb,
    /// The number of blocks.
    pub blocks: u64,
    /// The `DataVersion` under which the states and the block entities are written.
    pub data_version: i64,
    /// The file's states. The first is air.
    palette: Vec<String>,
    /// The index in `palette` for each value of the grid.
    indices: Vec<u16>,
    /// The entities of the blocks in `bounds`, each with its type.
    entities: Vec<(&'a BlockEntity, String)>,
    /// What the user should know about the file.
    pub notes: Vec<String>,
}

impl Schematic {
    /// The version of the game for which the states are written, and whether they must be converted to it.
    fn written_version(&self) -> (i64, bool) {
        // A reader has renamed 1.13's `stone_slab`, so a file that still has one is from a later release.
        let is_later =
            |state: &String| vanilla_name(StateText::parse(state).name) == Some("stone_slab");
        match self.naming_version {
            None => (LATEST_RELEASE, true),
            version @ Some(number) if naming_era(version) == NamingEra::Flattening => {
                (if self.states.iter().any(is_later) { RELEASE_1_14 } else { number }, true)
            }
            Some(version) => (version, self.has_mixed_versions),
        }
    }

    /// Prepares to write the blocks that are inside `within`.
    pub fn writer(&self, within: Aabb) -> Result<SchematicWriter<'_>, UnwritableSchematic> {
        let counts = self.grid.count(within, self.states.len());
        let bounds = counts.bounds.ok_or(UnwritableSchematic::Empty)?;
        let size = bounds.size();
        if size.max_element() > MAX_SIDE || size.as_i64vec3().element_product() > MAX_VOLUME {
            return Err(UnwritableSchematic::TooLarge(size));
        }

        let (data_version, must_convert) = self.written_version();
        let mut values_by_state = BTreeMap::<String, Vec<usize>>::new();
        let mut unnamed = 0;
        for (value, state) in self.states.iter().enumerate().filter(|it| counts.by_value[it.0] > 0)
        {
            let mut state =
                if must_convert { state_in_version(state, data_version) } else { state.clone() };
            if state.bytes().all(|byte| byte.is_ascii_digit()) {
                unnamed += counts.by_value[value];
                state = format!("unknown:id_{state}");
            } else if !StateText::parse(&state).name.contains(':') {
                state.insert_str(0, "minecraft:");
            }
            values_by_state.entry(state).or_default().push(value);
        }
        let mut indices = vec![0; self.states.len()];
        for (index, values) in (1..=u16::MAX).zip(values_by_state.values()) {
            for &value in values {
                indices[value] = index;
            }
        }
        let air = "minecraft:air".to_owned();
        let palette = Vec::from_iter([air].into_iter().chain(values_by_state.into_keys()));

        // Where a file has two entities for one block, the later one counts.
        let mut entities = BTreeMap::new();
        for entity in self.block_entities.iter().filter(|it| bounds.contains(it.position)) {
            let value = self.grid.get(entity.position);
            if value != AIR {
                let id = entity.id_for(&palette[usize::from(indices[usize::from(value)])]);
                entities.insert(bounds.index_of(entity.position), (entity, id));
            }
        }
        let mut notes = Vec::new();
        if unnamed > 0 {
            notes.push(format!(
                "{unnamed} blocks of mods have only a number, so they are named like unknown:id_3000"
            ));
        }
        if self.has_mixed_versions && !entities.is_empty() {
            notes.push(
                "its block entities are from older releases than its DataVersion, so the game may leave \
                 out some of their contents, such as enchantments"
                    .to_owned(),
            );
        }
        Ok(SchematicWriter {
            grid: &self.grid,
            bounds,
            blocks: counts.by_value.iter().sum(),
            data_version,
            palette,
            indices,
            entities: entities.into_values().collect(),
            notes,
        })
    }
}

impl SchematicWriter<'_> {
    /// The number of block entities.
    pub fn block_entities(&self) -> usize {
        self.entities.len()
    }

    /// Writes the file. `name` is what Litematica calls it. The same blocks always give the same bytes.
    pub fn write(&self, format: SchematicFormat, name: &str, out: impl Write) -> io::Result<()> {
        let file = match format {
            SchematicFormat::Sponge => self.sponge().into_file("Schematic"),
            SchematicFormat::Litematic => self.litematic(name).into_file(""),
        };
        let mut encoder = GzEncoder::new(out, Compression::new(4));
        encoder.write_all(&file)?;
        encoder.finish().map(drop)
    }

    /// Calls `visit` with the palette indices of each layer, from the bottom up, with x running fastest.
    fn for_each_layer(&self, mut visit: impl FnMut(&[u16])) {
        let mut cells = Vec::new();
        for y in self.bounds.low.y..self.bounds.high.y {
            let layer = self.bounds.with_y_range(y, y + 1);
            cells.clear();
            cells.resize(layer.volume(), 0);
            for section in self.grid.sections_in(layer) {
                for (first, row) in section.rows(layer) {
                    for (cell, &value) in cells[layer.index_of(first)..].iter_mut().zip(row) {
                        *cell = self.indices[usize::from(value)];
                    }
                }
            }
            visit(&cells);
        }
    }

    fn sponge(&self) -> Compound {
        let mut varints = Vec::with_capacity(self.bounds.volume());
        self.for_each_layer(|cells| {
            for mut index in cells.iter().copied() {
                while index >= 0x80 {
                    varints.push(index as u8 | 0x80);
                    index >>= 7;
                }
                varints.push(index as u8);
            }
        });
        let mut palette = Compound::default();
        for (index, state) in (0..).zip(&self.palette) {
            palette.int(state, index);
        }
        let entities = Vec::from_iter(self.entities.iter().map(|(entity, id)| {
            let position = (entity.position - self.bounds.low).to_array();
            Compound::with(|it| it.ints("Pos", &position).text("Id", id).raw(&entity.fields.0))
        }));
        let size = self.bounds.size();
        let no_offset =
            Compound::with(|it| it.int("WEOffsetX", 0).int("WEOffsetY", 0).int("WEOffsetZ", 0));
        Compound::with(|root| {
            root.int("Version", 2)
                .int("DataVersion", self.data_version as i32)
                .compound("Metadata", &no_offset)
                .short("Width", size.x as u16)
                .short("Height", size.y as u16)
                .short("Length", size.z as u16)
                .ints("Offset", &[0; 3])
                .int("PaletteMax", self.palette.len() as i32)
                .compound("Palette", &palette)
                .bytes("BlockData", &varints)
                .list("BlockEntities", &entities)
        })
    }

    /// The indices with no gaps between them, lowest bits first.
    fn packed_indices(&self) -> Vec<u64> {
        let bits = index_bits(self.palette.len()).max(2);
        let mut longs = Vec::with_capacity((self.bounds.volume() / 64 + 1) * bits);
        let mut pending = 0u128;
        let mut pending_bits = 0;
        self.for_each_layer(|cells| {
            for &index in cells {
                pending |= u128::from(index) << pending_bits;
                pending_bits += bits;
                if pending_bits >= 64 {
                    longs.push(pending as u64);
                    pending >>= 64;
                    pending_bits -= 64;
                }
            }
        });
        if pending_bits > 0 {
            longs.push(pending as u64);
        }
        longs
    }

    fn litematic(&self, name: &str) -> Compound {
        let size = Compound::with(|it| it.xyz(self.bounds.size().as_ivec3()));
        let entities = Vec::from_iter(self.entities.iter().map(|(entity, id)| {
            let position = entity.position - self.bounds.low;
            Compound::with(|it| it.xyz(position).text("id", id).raw(&entity.fields.0))
        }));
        let region = Compound::with(|it| {
            it.compound("Position", &Compound::with(|it| it.xyz(IVec3::ZERO)))
                .compound("Size", &size)
                .list(
                    "BlockStatePalette",
                    &Vec::from_iter(self.palette.iter().map(|it| palette_entry(it))),
                )
                .longs("BlockStates", &self.packed_indices())
                .list("TileEntities", &entities)
                .list("Entities", &[])
                .list("PendingBlockTicks", &[])
                .list("PendingFluidTicks", &[])
        });
        let metadata = Compound::with(|it| {
            it.text("Name", name)
                .text("Author", "")
                .text("Description", "")
                .int("RegionCount", 1)
                .int("TotalBlocks", self.blocks as i32)
                .int("TotalVolume", self.bounds.volume() as i32)
                .long("TimeCreated", 0)
                .long("TimeModified", 0)
                .compound("EnclosingSize", &size)
        });
        // Litematica raised its format's version for 1.18, and again for the item components of 1.20.5.
        let format_version = match self.data_version {
            ..2860 => 5,
            2860..3837 => 6,
            _ => 7,
        };
        Compound::with(|root| {
            root.int("Version", format_version)
                .int("MinecraftDataVersion", self.data_version as i32)
                .compound("Metadata", &metadata)
                .compound("Regions", &Compound::with(|it| it.compound(name, &region)))
        })
    }
}

/// A block state as an entry of an NBT palette.
fn palette_entry(state: &str) -> Compound {
    let (name, pairs) = state.trim_end_matches(']').split_once('[').unwrap_or((state, ""));
    let mut properties = Compound::default();
    for (key, value) in pairs.split(',').filter_map(|pair| pair.split_once('=')) {
        properties.text(key, value);
    }
    let mut entry = Compound::with(|it| it.text("Name", name));
    if !properties.0.is_empty() {
        entry.compound("Properties", &properties);
    }
    entry
}
