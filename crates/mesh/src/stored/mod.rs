//! Chunks as engines store them: with no padding, and dense, paletted or uniform.
//!
//! A stored chunk is meshed by gathering it, with one layer of its neighbours, into a padded array
//! that stays in the processor's cache. So it goes through the same meshers as any other array.

mod copy;
mod dirty;
mod error;
mod lines;
mod meshing;
mod neighbourhood;
mod nibbles;
mod packed;
mod unpack;
mod view;

pub use dirty::dirty_chunks;
pub use error::ChunkError;
pub(crate) use meshing::{PaddingBuffers, Piece, pieces};
pub(crate) use neighbourhood::{Neighbourhood, Part};
pub use view::ChunkView;
pub(crate) use view::Storage;
