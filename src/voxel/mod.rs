//! Materials, faces, coordinates and the padded chunk. This folder uses nothing else in the crate.

mod chunk;
mod face;
#[cfg(feature = "app")]
mod key;
mod material;
mod palette;
#[cfg(feature = "app")]
mod source;

pub use chunk::PaddedChunk;
pub(crate) use chunk::{CHUNK, PADDED};
pub use face::Face;
#[cfg(feature = "app")]
pub use key::{ChunkKey, Grid, POSITION_LIMIT};
pub(crate) use material::{AIR, MaterialSet};
pub use palette::{Look, Palette, Pattern};
#[cfg(feature = "app")]
pub use source::{Source, Survey};
