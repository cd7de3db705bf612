//! Minecraft: Java Edition worlds, read and never written. This folder uses `voxel` and `files`.
//!
//! The game's words keep their meanings here: a *block* is a voxel, a *stored chunk* is 16×16 of
//! them at every height, in *sections* of 16³, and a *region* is a file of 32×32 stored chunks.
//!
//! | File | Job |
//! |---|---|
//! | `locate`, `layout`, `foreign` | from a path to a dimension's region files |
//! | `region`, `nbt`, `stored`, `status` | from a region file to palettes and indices |
//! | `blocks`, `legacy`, `biomes` | from names to materials |
//! | `pillar`, `dimension`, `landing` | full detail, straight from the files, and where to start in it |
//! | `census`, `notes` | counting blocks by name, and telling what is left out |
//! | `coarsen`, `halving`, `hollows` | the coarser levels of a region |
//! | `pyramid`, `cache` | packing and keeping them |
//! | `importer`, `overview` | doing that in steps, and the source that shows it all |

mod biomes;
mod blocks;
mod cache;
mod census;
mod coarsen;
mod dimension;
mod foreign;
mod halving;
mod hollows;
mod importer;
mod landing;
mod layout;
mod legacy;
mod locate;
mod nbt;
mod notes;
mod overview;
mod pillar;
mod pyramid;
mod region;
mod status;
mod stored;

pub use self::blocks::is_known_block;
pub use self::cache::Cache;
pub(crate) use self::census::Census;
pub use self::dimension::Dimension;
pub(crate) use self::locate::{holds_a_world, is_for_minecraft};
pub use self::overview::Overview;
