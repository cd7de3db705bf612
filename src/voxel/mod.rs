//! Blocks, faces, coordinates and arrays of voxels. This folder uses nothing else in the crate.

mod block_chunk;
mod blocks;
#[cfg_attr(not(feature = "viewer"), expect(dead_code, reason = "exports need a part"))]
mod catalogue;
#[cfg(feature = "viewer")]
mod cells;
mod chunk;
mod cut;
#[cfg_attr(not(feature = "viewer"), expect(dead_code, reason = "exports need a part"))]
mod extent;
mod face;
#[cfg_attr(not(feature = "viewer"), expect(dead_code, reason = "exports need a part"))]
mod facet;
#[cfg_attr(not(feature = "viewer"), expect(dead_code, reason = "exports need a part"))]
mod image;
#[cfg_attr(not(feature = "viewer"), expect(dead_code, reason = "exports need a part"))]
mod key;
mod palette;
#[cfg(feature = "viewer")]
pub(crate) mod raw;
#[cfg_attr(not(feature = "viewer"), expect(dead_code, reason = "exports need a part"))]
mod source;
mod tally;
mod voxels;

pub use block_chunk::{BlockChunk, Climates};
#[cfg(feature = "viewer")]
pub(crate) use block_chunk::{CLIMATE_STEP, CLIMATES_ACROSS};
pub use blocks::Block;
pub(crate) use blocks::{AIR, Blocks, Outline, Span};
pub use catalogue::{Catalogue, Class, Entry, Fluid, Sprite};
#[cfg(feature = "viewer")]
pub use catalogue::{Shade, Variants};
#[cfg(feature = "viewer")]
pub use cells::{Cell, Cells, Sampler};
pub use chunk::PaddedChunk;
pub(crate) use chunk::{CHUNK, PADDED};
pub use cut::Cut;
pub use extent::Extent;
pub use face::Face;
#[cfg(feature = "viewer")]
pub use facet::Cover;
pub use facet::{Alpha, Facet, Paint, Stuff, Tint};
#[cfg(feature = "viewer")]
pub use image::Image;
pub use key::{ChunkKey, Grid};
#[cfg(feature = "viewer")]
pub use key::{POSITION_LIMIT, limited};
pub use palette::{Look, Palette, Pattern};
pub(crate) use palette::{from_bytes, to_bytes, to_srgb};
pub use source::{Exchange, Note, Policy, Source, Survey, Unavailable};
pub use tally::Tally;
pub use voxels::{Id, Voxels, VoxelsError};
pub(crate) use voxels::{Ids, Layout};
