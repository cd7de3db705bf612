//! What a world needs besides meshes: light, levels of detail, ray casts and collision boxes.

mod collision;
#[doc(hidden)]
pub mod downsample;
mod halver;
mod id_masks;
mod light;
mod ray;
mod skirts;

pub use collision::CollisionBoxes;
pub use halver::Halver;
pub use light::{ChunkLight, Light, Lighter};
pub use ray::{RayHit, cast_ray};
pub(crate) use skirts::merge_skirt;
// For the other bitvox crates. Like every `#[doc(hidden)]` item, these may change in any release.
#[doc(hidden)]
pub use {
    light::lighting,
    skirts::{PaddedSkirts, SkirtMaterials},
};
