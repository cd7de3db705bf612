//! What a world needs besides meshes: light, levels of detail, ray casts and collision boxes.

mod id_masks;
mod light;
mod skirts;

pub use light::{ChunkLight, Light, Lighter};
// For the other bitvox crates. Like every `#[doc(hidden)]` item, these may change in any release.
pub(crate) use skirts::merge_skirt;
#[doc(hidden)]
pub use {
    light::lighting,
    skirts::{PaddedSkirts, SkirtMaterials},
};
