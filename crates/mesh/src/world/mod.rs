//! What a world needs besides meshes.

#[doc(hidden)]
pub mod caps;
