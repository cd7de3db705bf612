//! Blocks, faces, coordinates and arrays of voxels. This folder uses nothing else in the crate.

mod blocks;
#[cfg(feature = "viewer")]
mod cells;
mod chunk;
#[cfg_attr(not(feature = "viewer"), expect(dead_code, reason = "exports need a part"))]
mod extent;
mod face;
#[cfg_attr(not(feature = "viewer"), expect(dead_code, reason = "exports need a part"))]
mod key;
mod palette;
#[cfg_attr(not(feature = "viewer"), expect(dead_code, reason = "exports need a part"))]
mod source;
mod tally;
mod voxels;

pub use blocks::Block;
pub(crate) use blocks::{AIR, Blocks, Outline, Span};
#[cfg(feature = "viewer")]
pub use cells::{Cells, Sampler};
pub use chunk::PaddedChunk;
pub(crate) use chunk::{CHUNK, PADDED};
pub use extent::Extent;
pub use face::Face;
pub use key::{ChunkKey, Grid};
#[cfg(feature = "viewer")]
pub use key::{POSITION_LIMIT, limited};
pub(crate) use palette::to_srgb;
pub use palette::{Look, Palette, Pattern};
pub use source::{Note, Policy, Source, Survey, Unavailable};
pub use tally::Tally;
pub use voxels::{Id, Voxels, VoxelsError};
pub(crate) use voxels::{Ids, Layout};
