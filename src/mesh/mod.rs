//! Turns a box of voxels into quads, in five ways. This folder uses only `voxel`.
//!
//! Read in this order: `naive_culled` (the definition of the result), `naive_greedy`,
//! `plane_greedy`, then `binary`, which holds the two tuned meshers. `shapes` adds to any of them
//! the blocks that are no cubes.

mod binary;
mod bits;
mod buffer;
#[cfg(feature = "viewer")]
pub(crate) mod caps;
mod fluids;
mod input;
mod levels;
mod mesher;
mod naive_culled;
mod naive_greedy;
mod occlusion;
mod patch;
mod plane_greedy;
mod quad;
mod shapes;
mod simd;
mod triangles;

#[cfg(feature = "viewer")]
pub use binary::MeshStage;
pub use buffer::Mesh;
pub(crate) use buffer::Opacity;
pub(crate) use fluids::{Bodies, join_bodies};
pub use mesher::{Algorithm, Mesher};
pub(crate) use patch::Patch;
pub use quad::{Quad, Vertex};
pub(crate) use shapes::{Patches, Shaper};
pub use simd::InstructionSet;
pub use triangles::{Buffers, Triangles};
pub(crate) use triangles::{Shapes, indices_of};
