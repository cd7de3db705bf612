//! Blocks beyond cubes: their shapes and textures, and the mesher for them.

mod block_chunk;
mod block_type;
mod catalogue;
mod entry;
mod error;
mod facet;
mod fluid_bodies;
mod fluid_levels;
#[doc(hidden)]
pub mod geometry;
mod image;
mod mesher;
mod patch;
mod srgb;
mod table;
mod table_builder;

pub use block_type::{BlockType, Pass};
pub use entry::LightBlocking;
pub use error::{BlockFault, BlockTableError};
pub use table::BlockTable;
// For the other bitvox crates. Like every `#[doc(hidden)]` item, these may change in any release.
#[doc(hidden)]
pub use {
    block_chunk::{BlockChunk, CLIMATE_STEP, CLIMATES_ACROSS, Climates},
    catalogue::{Catalogue, Sprite},
    entry::{BlockClass, BlockEntry, BlockTraits, Fluid, Variants},
    facet::{AlphaMode, FaceCoverage, Facet, Paint, SurfaceKind, Tint},
    fluid_bodies::{FluidBodies, remove_internal_faces},
    image::Image,
    mesher::{BlockMesher, Patches},
    patch::Patch,
    srgb::{linear_to_srgb, linear_to_srgb_bytes, srgb_bytes_to_linear},
};
