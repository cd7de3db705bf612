//! Files in and out: MagicaVoxel scenes are read, and glTF and OBJ are written. This folder uses
//! `voxel` and `mesh`.

mod chunked;
mod error;
mod export;
mod glb;
mod obj;
mod replace;
mod save;
pub(crate) mod vox;

pub(crate) use chunked::{Chunked, PieceMaker};
pub use error::ModelError;
pub use export::ModelMesh;
pub(crate) use export::Piece;
#[cfg(feature = "app")]
pub(crate) use obj::library_name;
pub(crate) use replace::Replacement;
#[cfg(feature = "app")]
pub(crate) use replace::{Unfinished, abandon_unfinished, sync_if_supported};
#[cfg(feature = "app")]
pub(crate) use save::Format;
