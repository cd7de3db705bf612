//! Stored chunks give the meshes of padded arrays.

mod errors;
mod meshing;
mod world;
