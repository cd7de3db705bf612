//! Sponge's `.schem`, versions 1 to 3, which WorldEdit writes.

use bitvox_core::Aabb;

use super::block_entity::BlockEntity;
use super::error::NOT_IN_PALETTE;
use super::error::SchematicError::{self, Damaged, TooFewBlocks};
use super::grid::{AIR, SparseGrid};
use super::palette::PaletteBuilder;
use super::{Biomes, Schematic, read_extent};
use crate::nbt::{Fields, Tag};
use crate::pack::Climate;
use crate::renames::RELEASE_1_13;

/// How many varints are tested at a time for being one byte each.
const GROUP: usize = 16;

/// The value that `value_of` gives to each name in a palette, ordered by the names' indices. An
/// index that the palette skips has the value `missing`.
fn read_palette(
    palette: Tag,
    missing: u16,
    mut value_of: impl FnMut(&str) -> Result<u16, SchematicError>,
) -> Result<Vec<u16>, SchematicError> {
    let mut values = Vec::new();
    for (name, number) in palette.entries() {
        let number = number.integer().and_then(|number| u16::try_from(number).ok());
        let number = usize::from(number.ok_or(Damaged("a number in its palette is out of range"))?);
        values.resize(values.len().max(number + 1), missing);
        values[number] = value_of(&String::from_utf8_lossy(name))?;
    }
    Ok(values)
}

/// A state with its properties in the order that the other formats' readers give them.
fn with_sorted_properties(state: &str) -> String {
    let Some((name, properties)) = state.strip_suffix(']').and_then(|it| it.split_once('[')) else {
        return state.to_owned();
    };
    let mut pairs = Vec::from_iter(properties.split(','));
    pairs.sort_unstable();
    format!("{name}[{}]", pairs.join(","))
}

/// Why [`Indices::read`] failed.
enum IndexError {
    CutShort,
    NotInPalette,
}

/// The palette indices that have yet to be read. They are varints: seven bits in each byte, lowest
/// first, with the top bit set in every byte but the last.
struct Indices<'a>(&'a [u8]);

impl Indices<'_> {
    /// Fills `cells` with the entries of `palette` that the next indices select.
    fn read(&mut self, palette: &[u16], cells: &mut [u16]) -> Result<(), IndexError> {
        let entry = |index: usize| palette.get(index).copied().ok_or(IndexError::NotInPalette);
        for cells in cells.chunks_mut(GROUP) {
            match (self.0.split_first_chunk::<GROUP>(), cells.first_chunk_mut::<GROUP>()) {
                (Some((bytes, rest)), Some(cells)) if bytes.is_ascii() => {
                    if *bytes == [bytes[0]; GROUP] {
                        *cells = [entry(bytes[0].into())?; GROUP];
                    } else {
                        for (cell, &byte) in cells.iter_mut().zip(bytes) {
                            *cell = entry(byte.into())?;
                        }
                    }
                    self.0 = rest;
                }
                _ => {
                    for cell in cells {
                        *cell = entry(self.next().ok_or(IndexError::CutShort)?)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Reads one index. One that is too large for a `usize` saturates.
    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let (index, rest) = match self.0 {
            [only @ ..0x80, rest @ ..] => (usize::from(*only), rest),
            [low, high @ ..0x80, rest @ ..] => {
                (usize::from(low & 0x7f) | usize::from(*high) << 7, rest)
            }
            bytes => {
                let (varint, rest) = bytes.split_at(bytes.iter().position(u8::is_ascii)? + 1);
                let add = |high: usize, byte| high.saturating_mul(128) | usize::from(byte & 0x7f);
                (varint.iter().copied().rev().fold(0, add), rest)
            }
        };
        self.0 = rest;
        Some(index)
    }

    /// Skips `count` indices, or gives `None` if there are fewer.
    fn skip(&mut self, mut count: u64) -> Option<()> {
        // Each index takes at least one byte, so the next `count` bytes never hold too many.
        while count > 0 {
            let bytes = self.0.split_off(..usize::try_from(count).ok()?)?;
            count -= bytes.iter().filter(|byte| byte.is_ascii()).count() as u64;
        }
        Some(())
    }
}

/// Reads the top one of `layers` layers of biomes. If it cannot be read, the schematic loses only its
/// tints.
fn read_biomes(names: Tag, data: Tag, extent: Aabb, layers: u32) -> Option<Biomes> {
    let climate_of = |name: &str| Ok(Climate::from_biome_name(name).0.into());
    let palette = read_palette(names, Climate::PLAINS.0.into(), climate_of).ok()?;
    let size = extent.size();
    let mut indices = Indices(data.bytes());
    indices.skip(u64::from(size.x) * u64::from(size.z) * u64::from(layers.checked_sub(1)?))?;
    let mut climates = Vec::new();
    let mut row = vec![0; size.x as usize];
    for _ in 0..size.z {
        indices.read(&palette, &mut row).ok()?;
        climates.extend(row.iter().map(|&climate| Climate(climate as u8)));
    }
    Some(Biomes { area: extent.with_y_range(0, 1), climates })
}

/// Reads a block entity. From version 3 of the format on, its own fields are nested in `Data`.
fn read_entity(entity: Tag, is_nested: bool) -> Option<BlockEntity> {
    let [Tag::Ints(&[x, y, z]), data] = entity.fields(["Pos", "Data"]) else { return None };
    let outer = BlockEntity::new([x, y, z].map(i32::from_be_bytes).into(), entity);
    if !is_nested {
        return Some(outer);
    }
    Some(BlockEntity { fields: BlockEntity::new(outer.position, data).fields, ..outer })
}

pub(super) fn read(root: &Fields) -> Result<Schematic, SchematicError> {
    let [names, data, nested] = root.get("Blocks").fields(["Palette", "Data", "BlockEntities"]);
    let names = names.or(root.get("Palette"));
    if !matches!(names, Tag::Compound(_)) {
        return Err(SchematicError::Unknown);
    }
    let mut indices = Indices(data.or(root.get("BlockData")).bytes());
    let extent = read_extent(root, indices.0.len())?;
    let mut states = PaletteBuilder::default();
    let palette = read_palette(names, AIR, |name| states.add(with_sorted_properties(name)))?;
    let mut grid = SparseGrid::default();
    grid.fill(extent, |cells| {
        indices.read(&palette, cells).map_err(|error| match error {
            IndexError::CutShort => TooFewBlocks(extent.size().into()),
            IndexError::NotInPalette => NOT_IN_PALETTE,
        })
    })?;

    let data_version = root.get("DataVersion").integer();
    // Version 1 of the format has no `DataVersion`, and WorldEdit wrote it only for 1.13.
    let is_first_format = root.get("Version").integer() == Some(1);
    let naming_version = data_version.or(is_first_format.then_some(RELEASE_1_13));
    let mut schematic = Schematic::new(grid, states.into_list(naming_version), data_version);
    if is_first_format {
        schematic.naming_version = naming_version;
    }
    let entities = nested.or(root.get("BlockEntities")).or(root.get("TileEntities"));
    let is_nested = !matches!(nested, Tag::Absent);
    schematic.block_entities =
        entities.items().filter_map(|entity| read_entity(entity, is_nested)).collect();
    if schematic.grid.bounds().is_some() {
        let [names, data] = root.get("Biomes").fields(["Palette", "Data"]);
        schematic.biomes = read_biomes(names, data, extent, extent.size().y)
            .or_else(|| read_biomes(root.get("BiomePalette"), root.get("BiomeData"), extent, 1));
    }
    Ok(schematic)
}
