//! Minecraft: Java Edition worlds, read and never written. This folder uses `voxel` and `files`.
//!
//! The game's words keep their meanings here: a *block* is a voxel, a *stored chunk* is 16×16 of
//! them at every height, in *sections* of 16³, and a *region* is a file of 32×32 stored chunks.
//!
//! | File | Job |
//! |---|---|
//! | `locate` | from a path to a dimension's region files |
//! | `region`, `nbt`, `stored` | from a region file to palettes and indices |
//! | `blocks`, `legacy`, `biomes` | from names to materials |
//! | `pillar`, `dimension` | full detail, straight from the files |
//! | `coarsen`, `pyramid`, `cache` | the coarser levels of a region, and keeping them |
//! | `importer`, `overview` | doing that in the background, and the source that shows it all |

mod biomes;
mod blocks;
mod cache;
mod census;
mod coarsen;
mod dimension;
mod halving;
mod importer;
mod legacy;
mod locate;
mod nbt;
mod overview;
mod pillar;
mod pyramid;
mod region;
mod stored;

pub use self::blocks::is_known_block;
pub use self::cache::Cache;
pub(crate) use self::census::Census;
pub use self::dimension::Dimension;
pub(crate) use self::locate::{holds_a_world, is_for_minecraft};
pub use self::overview::Overview;
