//! The files of a published site: how they are laid out, written and read. `crate::publish` decides
//! what goes into them.
//!
//! | File | Job |
//! |---|---|
//! | `piece` | one file of data, which is named after its contents |
//! | `reader` | reading and caching pieces |
//! | `folder` | writing files so that the site always works, and removing old ones |
//! | `viewer` | the web page that shows the site |
//! | `blocks` | the shapes and textures of the site's blocks |
//! | `runs`, `tile` | run-length encoding of Minecraft's chunks, and 8×8 chunks as one piece |
//! | `sort` | counting sort |
//! | `dimension` | the pieces of a Minecraft dimension |
//! | `snapshot` | the pieces of any other scene |

mod blocks;
mod dimension;
mod folder;
mod piece;
mod reader;
mod runs;
mod snapshot;
mod sort;
mod tile;
mod viewer;

pub use self::blocks::SiteBlocks;
pub use self::dimension::{RegionHeader, SiteDimension};
pub use self::folder::SiteFolder;
pub use self::piece::{Piece, is_intact_piece};
pub use self::reader::SiteReader;
pub use self::runs::Runs;
pub use self::snapshot::{Snapshot, SnapshotSource};
pub use self::sort::counting_sort;
pub use self::tile::{TILE, TileBuilder};
pub use self::viewer::{FORMAT, WebViewer, index_of};
