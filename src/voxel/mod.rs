//! Blocks, faces, coordinates and arrays of voxels. This folder uses nothing else in the crate.

mod blocks;
#[cfg(feature = "viewer")]
mod cells;
mod chunk;
#[cfg(feature = "viewer")]
mod extent;
mod face;
#[cfg(feature = "viewer")]
mod key;
mod palette;
#[cfg(feature = "viewer")]
mod source;
mod voxels;

pub use blocks::Block;
pub(crate) use blocks::{AIR, Blocks, Outline, Span};
#[cfg(feature = "viewer")]
pub use cells::{Cells, Sampler};
pub use chunk::PaddedChunk;
pub(crate) use chunk::{CHUNK, PADDED};
#[cfg(feature = "viewer")]
pub use extent::Extent;
pub use face::Face;
#[cfg(feature = "viewer")]
pub use key::{ChunkKey, Grid, POSITION_LIMIT, limited};
pub(crate) use palette::to_srgb;
pub use palette::{Look, Palette, Pattern};
#[cfg(feature = "viewer")]
pub use source::{Note, Policy, Source, Survey, Unavailable};
pub use voxels::{Id, Voxels, VoxelsError};
pub(crate) use voxels::{Ids, Layout};
