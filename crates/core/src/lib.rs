//! The types that every part of bitvox shares: the [`Source`] of chunks at every level of detail
//! (LOD), the keys and boxes that address those chunks, a [`ChunkMesher`], and code to read and
//! safely write [`files`].

#![forbid(unsafe_code)]

mod aabb;
mod blocks;
pub mod cache;
mod chunk;
mod chunk_key;
mod chunk_mesher;
mod counts;
mod cropped;
pub mod files;
mod palette;
mod sampler;
mod source;

pub use aabb::Aabb;
pub use blocks::*;
pub use chunk::{Cell, Chunk, WideCells};
pub use chunk_key::{CellShape, ChunkKey, POSITION_LIMIT, clamp_position};
pub use chunk_mesher::ChunkMesher;
pub use counts::VoxelCounts;
pub use cropped::Cropped;
pub use palette::{Appearance, Palette, Pattern};
pub use sampler::{VoxelSampler, read_chunk};
pub use source::{BackgroundImport, LodPolicy, Note, ReadError, Source};
