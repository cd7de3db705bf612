//! Schematics: builds that players save to share. `sponge`, `mcedit`, `litematic` and `structure` each
//! read one format, into a sparse `grid` of `section`s and a `palette` of block states. `upgrade`
//! converts the blocks of before 1.13, and `source` serves the result as chunks.
//!
//! `from_world` and `from_voxels` make a schematic of another scene, and `write` saves one. Its
//! `block_entity`s go with it, and `old_entities` converts those of before 1.13.

mod block_entity;
mod error;
mod from_voxels;
mod from_world;
mod grid;
mod litematic;
mod mcedit;
mod old_entities;
mod palette;
mod section;
mod source;
mod sponge;
mod structure;
#[cfg(test)]
mod tests;
mod upgrade;
mod write;

use std::collections::BTreeMap;
use std::path::Path;

use bitvox_core::Aabb;
use bitvox_core::files::{FileSystem, has_extension};
use glam::{I64Vec3, IVec2, IVec3};

use self::block_entity::BlockEntity;
use self::error::SchematicError::{self, Damaged};
use self::error::{MAX_BYTES, MAX_SIDE};
pub use self::from_voxels::is_block_state;
use self::grid::{BlockCounts, SparseGrid};
pub use self::source::SchematicSource;
pub use self::write::{SchematicFormat, SchematicWriter, UnwritableSchematic};
use crate::locate::unsupported::{SCHEMATIC_EXTENSIONS, UnsupportedFormat};
use crate::nbt::{Fields, Tag};
use crate::pack::Climate;
use crate::renames::FLATTENING;
use crate::{is_zip, unpack_gzip};

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
/// The first two bytes of uncompressed NBT: the type byte of the root compound, and the high byte
/// of the length of its name.
const NBT_MAGIC: [u8; 2] = [10, 0];

/// The blocks that were read from a `.schem`, `.schematic`, `.litematic` or `.nbt` file.
pub struct Schematic {
    /// Each block's index into `states`.
    grid: SparseGrid,
    /// The palette of block states, such as `minecraft:oak_stairs[facing=east]`. The first is air.
    states: Vec<String>,
    biomes: Option<Biomes>,
    /// The `DataVersion` of the game that the schematic was saved from, if known.
    pub data_version: Option<i64>,
    block_entities: Vec<BlockEntity>,
    /// The `DataVersion`, from 1.13 on, under which the schematic is written again.
    naming_version: Option<i64>,
    /// Whether some of its blocks were saved by an older release than that.
    has_mixed_versions: bool,
}

/// The climate of each column of blocks.
struct Biomes {
    /// The columns that `climates` covers, as one layer of cells at y = 0. It is not empty.
    area: Aabb,
    climates: Vec<Climate>,
}

impl Biomes {
    /// The climate at an x and z. Outside the area, it is that of the nearest column.
    fn at(&self, column: IVec2) -> Climate {
        let cell = IVec3::new(column.x, 0, column.y).clamp(self.area.low, self.area.high - 1);
        self.climates[self.area.index_of(cell)]
    }
}

/// Checks the size of the box round everything in a schematic.
fn check_span(size: I64Vec3) -> Result<(), SchematicError> {
    if size.max_element() > MAX_SIDE { Err(SchematicError::TooLarge(size)) } else { Ok(()) }
}

/// Reads the box from the `Width`, `Height` and `Length` fields of Sponge's and MCEdit's formats.
/// `most_cells` is the greatest number of cells that the file's arrays can hold.
fn read_extent(root: &Fields, most_cells: usize) -> Result<Aabb, SchematicError> {
    // Sizes are unsigned 16-bit numbers, which NBT stores as signed.
    let side = |name| {
        let side = root.get(name).integer()?;
        Some(if (-32_768..0).contains(&side) { side + 65_536 } else { side })
    };
    let [Some(x), Some(y), Some(z)] = ["Width", "Height", "Length"].map(side) else {
        return Err(Damaged("it has no size"));
    };
    let size = I64Vec3::new(x, y, z);
    if size.min_element() < 0 {
        return Err(Damaged("its size is negative"));
    }
    check_span(size)?;
    if (x * y).saturating_mul(z) > most_cells as i64 {
        return Err(SchematicError::TooFewBlocks(size));
    }
    Ok(Aabb { low: IVec3::ZERO, high: size.as_ivec3() })
}

/// Reads the `x`, `y` and `z` fields of a compound.
fn read_xyz(tag: Tag) -> Option<IVec3> {
    let [x, y, z] = tag.fields(["x", "y", "z"]).map(|part| i32::try_from(part.integer()?).ok());
    Some(IVec3::new(x?, y?, z?))
}

/// Whether a file is meant as a schematic: it has a schematic's extension, or else it starts with
/// the magic bytes of gzip or NBT and its extension is not one that a world's files use.
pub fn looks_like_schematic(files: &dyn FileSystem, path: &Path) -> bool {
    if has_extension(path, SCHEMATIC_EXTENSIONS) {
        return !files.is_folder(path) && !is_zip(files, path);
    }
    !has_extension(path, &["dat", "dat_old", "mca"])
        && UnsupportedFormat::from_extension(path).is_none()
        && files.read(path, 2).is_ok_and(|start| start == GZIP_MAGIC || start == NBT_MAGIC)
}

/// Reads uncompressed NBT in any of the formats, which it recognises by their fields.
fn read(bytes: &[u8]) -> Result<Schematic, SchematicError> {
    let mut root = Fields::root(bytes).ok_or_else(|| explain_invalid_nbt(bytes))?;
    if let inner @ Tag::Compound(_) = root.get("Schematic") {
        root = Fields::new(inner);
    }
    match ["Blocks", "Palette", "Regions", "blocks"].map(|name| root.get(name)) {
        [Tag::Bytes(_), ..] => mcedit::read(&root),
        [Tag::Compound(_), ..] | [_, Tag::Compound(_), ..] => sponge::read(&root),
        [_, _, Tag::Compound(_), _] => litematic::read(&root),
        [.., Tag::List(..)] => structure::read(&root),
        _ => match root.get("Data").fields(["LevelName", "SpawnX", "DataVersion"]) {
            [Tag::Absent, Tag::Absent, Tag::Absent] => Err(SchematicError::Unknown),
            _ => Err(SchematicError::Level),
        },
    }
}

/// The error for bytes that cannot be read as Java Edition's NBT.
fn explain_invalid_nbt(bytes: &[u8]) -> SchematicError {
    // Bedrock Edition's NBT is little-endian, so the low byte of a name's length comes first.
    let bedrock_field = b"\x0d\0block_indices";
    if !bytes.starts_with(&NBT_MAGIC) {
        SchematicError::Unknown
    } else if bytes.windows(bedrock_field.len()).any(|window| window == bedrock_field) {
        SchematicError::UnsupportedFormat(UnsupportedFormat::Structure)
    } else {
        Damaged("its NBT cannot be read to the end")
    }
}

impl Schematic {
    /// A schematic with no biomes and no block entities.
    fn new(grid: SparseGrid, states: Vec<String>, data_version: Option<i64>) -> Self {
        Self {
            grid,
            states,
            biomes: None,
            data_version,
            block_entities: Vec::new(),
            naming_version: data_version.filter(|&version| version >= FLATTENING),
            has_mixed_versions: false,
        }
    }

    /// Reads a schematic file, and moves it so that the bounding box of its blocks starts at the origin.
    pub fn open(files: &dyn FileSystem, path: &Path) -> Result<Self, SchematicError> {
        if files.stamp(path)?.length > MAX_BYTES {
            return Err(SchematicError::TooLong);
        }
        Self::parse(&files.read(path, MAX_BYTES + 1)?)
    }

    /// As [`Self::open`], from the bytes of a file in any of the formats, packed with gzip or not.
    pub fn parse(bytes: &[u8]) -> Result<Self, SchematicError> {
        let mut unpacked = Vec::new();
        let bytes = if bytes.starts_with(&GZIP_MAGIC) {
            unpack_gzip(bytes, MAX_BYTES + 1, &mut unpacked)
                .or(Err(Damaged("it cannot be unpacked")))?;
            &unpacked
        } else {
            bytes
        };
        if bytes.len() as u64 > MAX_BYTES {
            return Err(SchematicError::TooLong);
        }
        let mut schematic = read(bytes)?;
        let lowest = schematic.grid.bounds().unwrap_or_default().low;
        schematic.grid.translate(-lowest);
        for entity in &mut schematic.block_entities {
            entity.position = entity.position.saturating_sub(lowest);
        }
        if let Some(Biomes { area, .. }) = &mut schematic.biomes {
            area.low -= lowest.with_y(0);
            area.high -= lowest.with_y(0);
        }
        Ok(schematic)
    }

    /// The bounding box of the blocks inside `within`, and the number of those blocks in each
    /// state, such as `minecraft:oak_log[axis=x]`. Air does not count.
    pub fn count(&self, within: Aabb) -> (Option<Aabb>, BTreeMap<String, u64>) {
        let counts = self.grid.count(within, self.states.len());
        (counts.bounds, self.by_state(&counts))
    }

    /// The block states that [`for_each_row`](Self::for_each_row) refers to. The first is air.
    pub fn states(&self) -> &[String] {
        &self.states
    }

    /// Calls `visit` with the first cell and the states of rows along x, which together have every block
    /// inside `within`.
    pub fn for_each_row(&self, within: Aabb, mut visit: impl FnMut(IVec3, &[u16])) {
        for section in self.grid.sections_in(within) {
            section.rows(within).for_each(|(first, row)| visit(first, row));
        }
    }

    /// Turns counts by palette index into counts by state, and leaves out those of 0.
    fn by_state(&self, counts: &BlockCounts) -> BTreeMap<String, u64> {
        let mut sums = BTreeMap::new();
        for (state, &count) in self.states.iter().zip(&counts.by_value) {
            if count > 0 {
                *sums.entry(state.clone()).or_default() += count;
            }
        }
        sums
    }
}
