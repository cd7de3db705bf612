//! Meshes an array of any size, with any strides and any integer type.
//!
//! | File | Job |
//! |---|---|
//! | `array` | addresses the caller's cells, and copies a chunk of them with its padding |
//! | `id_map` | maps ids of any width to the `u16`s that a mesher takes |
//! | `meshing` | [`Volume`], which meshes each chunk |
//! | `mesh` | [`VolumeMesh`], which keeps the quads and turns them into vertices |
//! | `labels` | [`LabelMeshes`], a closed mesh for each id |
//! | `threads` | spreads meshing or vertex generation over the cores |
//! | `watertight` | splits the edges of the triangles at T-junctions |

mod array;
mod error;
mod id_map;
mod labels;
mod mesh;
mod meshing;
mod threads;
mod watertight;

pub use array::Integer;
pub use error::VolumeError;
pub use labels::LabelMeshes;
pub use mesh::{VolumeBuffers, VolumeMesh};
pub use meshing::Volume;
