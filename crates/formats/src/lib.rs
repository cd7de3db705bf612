//! Reads and writes whole voxel models: meshes arrays of any size, reads MagicaVoxel scenes, and
//! writes glTF, OBJ, STL and `.vox` files.
//!
//! Without the default feature `files`, only [`volume`] is built. The feature `arrays` adds NumPy's `.npy` files.

#![forbid(unsafe_code)]

#[cfg(feature = "arrays")]
pub mod array;
#[cfg(feature = "files")]
pub mod export;
#[cfg(feature = "files")]
pub mod model;
pub mod volume;
