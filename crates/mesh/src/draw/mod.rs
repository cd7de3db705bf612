//! Turns quads into what a GPU draws.
//!
//! | File | Job |
//! |---|---|
//! | `packed_vertices` | 8-byte vertices, for engines that cannot pull quads from a storage buffer |
//! | `shaders` | the shader functions that unpack quads and vertices, and close cracks |
//! | `triangles` | plain vertex and index buffers |
//! | `watertight` | splits the edges of those triangles at T-junctions |

mod packed_vertices;
pub mod shaders;
mod triangles;
mod watertight;

pub use packed_vertices::{PackedVertex, PackedVertices};
pub use triangles::{Buffers, Triangles, quad_indices};
// For the other bitvox crates. Like every `#[doc(hidden)]` item, these may change in any release.
#[doc(hidden)]
pub use {
    triangles::VertexSlices,
    watertight::{EdgeSplitter, SplitPoint, triangulate_outline},
};
