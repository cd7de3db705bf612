//! Turns quads into what a GPU draws.

mod triangles;

pub use triangles::{Buffers, Triangles};
// For the other bitvox crates. Like every `#[doc(hidden)]` item, these may change in any release.
#[doc(hidden)]
pub use triangles::{VertexSlices, quad_indices};
