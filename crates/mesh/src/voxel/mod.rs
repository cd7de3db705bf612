//! What a mesher reads: padded arrays of voxels, and the kind of block that each id is.

mod face;
mod kinds;
mod padded_chunk;
mod voxels;

pub use face::Face;
pub use kinds::{AIR, Block};
pub(crate) use kinds::{IdRange, KindTable, NonOpaqueIds};
pub use padded_chunk::{CHUNK, PADDED, PaddedChunk};
pub(crate) use voxels::Ids;
pub use voxels::{Id, Layout, Voxels, VoxelsError};
