//! Reading MagicaVoxel scenes, and writing any file safely. This folder uses `voxel`.

mod error;
mod replace;
pub(crate) mod vox;

pub use error::ModelError;
pub(crate) use replace::Replacement;
#[cfg(feature = "viewer")]
pub(crate) use replace::{Unfinished, abandon_unfinished, sync_if_supported};
