//! Chunks as engines store them: with no padding, and dense, paletted or uniform.

mod error;
mod neighbourhood;
mod packed;
mod view;

pub use error::ChunkError;
pub(crate) use neighbourhood::Neighbourhood;
pub use view::ChunkView;
