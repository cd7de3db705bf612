//! Reads worlds, schematics and resource packs of Minecraft: Java Edition. It never writes them.
//!
//! The game's words keep their meanings here. A *block* is a voxel. A *stored chunk* is 16×16
//! blocks at every height, in *sections* of 16³, and has that name to distinguish it from the
//! mesher's cubic chunks. A *region* is a file of 32×32 stored chunks.
//!
//! | Module | Job |
//! |---|---|
//! | `locate` | From a path that the user gave to the region files of one dimension |
//! | `archive` | Reading gzip files and zip archives |
//! | `nbt` | The game's binary format |
//! | `anvil` | From a region file to columns of block ids |
//! | `legacy` | From the numeric block ids of before 1.13 to today's block states |
//! | `renames` | From the block states of 1.13 and later to today's |
//! | `world` | A dimension at full detail, as a source of chunks, and its statistics |
//! | `lod` | Building and caching the coarser levels of detail (LODs) of each region |
//! | `schematic` | A build in one file |
//! | [`pack`] | What blocks look like: resource packs and the built-in looks |

#![forbid(unsafe_code)]

mod anvil;
mod archive;
mod legacy;
mod locate;
mod lod;
mod nbt;
mod nbt_writer;
pub mod pack;
mod renames;
mod schematic;
mod world;

pub use self::anvil::chunk::SECTION_SIDE;
pub use self::anvil::column::{
    ChunkColumn, HEIGHT_LIMIT, LAYER_BLOCKS, REGION_SIDE, column_bounds,
};
pub use self::anvil::id_cache::FarMaterialCache;
pub use self::anvil::region::{REGION_CHUNKS, RegionFile};
pub use self::archive::gzip::unpack_gzip;
pub use self::archive::zip::{Zip, is_zip};
pub use self::locate::layout::short_dimension_name;
pub use self::locate::packs::find_mods;
pub use self::locate::unsupported::MODEL_EXTENSIONS;
pub use self::locate::zipped::is_resource_pack;
pub use self::locate::{contains_world, looks_like_world, world_folders};
pub use self::lod::disk_cache::LodCache;
pub use self::lod::packed::{HeightRange, PackedLod};
pub use self::lod::pyramid::LodBuilder;
pub use self::schematic::{
    Schematic, SchematicFormat, SchematicSource, SchematicWriter, UnwritableSchematic,
    is_block_state, looks_like_schematic,
};
pub use self::world::census::{BlockCensus, count_by_name};
pub use self::world::diagnostics::{ChunkSet, Diagnostics};
pub use self::world::dimension::Dimension;
pub use self::world::items::{ItemCount, material_list};
pub use self::world::source::WorldSource;
pub use self::world::store::{RegionStore, StoredDimension};
