//! Files in and out: MagicaVoxel scenes are read, and glTF and OBJ are written. This folder uses
//! `voxel` and `mesh`.

mod error;
mod export;
mod glb;
mod obj;
mod replace;
pub(crate) mod vox;

pub use error::ModelError;
#[cfg(feature = "app")]
pub(crate) use export::Format;
pub use export::ModelMesh;
pub(crate) use export::Piece;
pub(crate) use replace::Replacement;
#[cfg(feature = "app")]
pub(crate) use replace::draft_beside;
