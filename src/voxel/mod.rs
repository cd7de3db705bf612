//! Materials, faces and the padded chunk. This folder uses nothing else in the crate.

mod chunk;
mod face;
mod material;

pub use chunk::PaddedChunk;
pub(crate) use chunk::{CHUNK, PADDED};
pub use face::Face;
pub(crate) use material::{AIR, MaterialSet};
