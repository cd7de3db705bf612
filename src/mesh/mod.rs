//! Turns a padded chunk into quads, in five ways. This folder uses only `voxel`.
//!
//! Read in this order: `naive_culled` (the definition of the result), `naive_greedy`,
//! `plane_greedy`, then `binary`, which holds the two tuned meshers.

mod binary;
mod buffer;
#[cfg(feature = "app")]
pub(crate) mod caps;
mod mesher;
mod naive_culled;
mod naive_greedy;
mod occlusion;
mod plane_greedy;
mod quad;
mod simd;

#[cfg(feature = "app")]
pub use binary::Stage;
pub use buffer::Mesh;
pub(crate) use buffer::Opacity;
pub use mesher::{Algorithm, Mesher};
pub use quad::{Quad, Vertex};
pub use simd::InstructionSet;

use crate::voxel::{MaterialSet, PaddedChunk};

/// What every mesher is given.
#[derive(Clone, Copy)]
struct Input<'a> {
    chunk: &'a PaddedChunk,
    translucent: &'a MaterialSet,
    ao: bool,
}
