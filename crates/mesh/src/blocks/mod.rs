//! Blocks beyond cubes: their shapes and textures, and the mesher for them.

mod block_type;
#[doc(hidden)]
pub mod coplanar;
mod entry;
mod error;
mod facet;
mod fluid_bodies;
mod fluid_levels;
mod gather;
#[doc(hidden)]
pub mod geometry;
mod mesher;
mod padded_blocks;
mod patch;
mod patch_mesher;
mod srgb;
mod table;
mod table_builder;
mod vertex;
mod vertex_writer;

pub use block_type::{BlockType, Pass};
pub use entry::LightBlocking;
pub use error::{BlockFault, BlockTableError};
pub use mesher::{BlockMesh, BlockMesher};
pub use table::BlockTable;
pub use vertex::{BlockAttributes, BlockVertex};
// For the other bitvox crates. Like every `#[doc(hidden)]` item, these may change in any release.
#[doc(hidden)]
pub use {
    entry::{BlockClass, BlockEntry, BlockTraits, Fluid, Variants},
    facet::{AlphaMode, FaceCoverage, Facet, Paint, SurfaceKind, Tint},
    fluid_bodies::{FluidBodies, remove_internal_faces},
    padded_blocks::PaddedBlocks,
    patch::Patch,
    patch_mesher::{PatchMesher, Patches},
    srgb::{linear_to_srgb, linear_to_srgb_bytes, srgb_bytes_to_linear},
};
