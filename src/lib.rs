//! Voxel meshing.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod mesh;
mod voxel;

pub use mesh::{Algorithm, InstructionSet, Mesh, Mesher, Quad, Vertex};
pub use voxel::{Face, PaddedChunk};
