//! Blocks beyond cubes: their shapes and textures, and the mesher for them.

mod block_chunk;
mod catalogue;
mod facet;
mod fluid_bodies;
mod fluid_levels;
mod image;
mod mesher;
mod patch;
mod srgb;

// For the other bitvox crates. Like every `#[doc(hidden)]` item, these may change in any release.
#[doc(hidden)]
pub use {
    block_chunk::{BlockChunk, CLIMATE_STEP, CLIMATES_ACROSS, Climates},
    catalogue::{BlockClass, BlockEntry, Catalogue, Fluid, LightBlocking, Sprite, Variants},
    facet::{AlphaMode, FaceCoverage, Facet, Paint, SurfaceKind, Tint},
    fluid_bodies::{FluidBodies, remove_internal_faces},
    image::Image,
    mesher::{BlockMesher, Patches},
    patch::Patch,
    srgb::{linear_to_srgb, linear_to_srgb_bytes, srgb_bytes_to_linear},
};
