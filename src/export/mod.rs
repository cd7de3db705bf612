//! From voxels to glTF, OBJ and STL. This folder uses `voxel`, `mesh` and `formats`.
//!
//! | File | Job |
//! |---|---|
//! | `choices` | what the user asks for |
//! | `chunked`, `rect` | meshing a chunk at a time, and quads placed in the whole |
//! | `merge`, `atlas` | for baking: merging by shape alone, and painting the textures |
//! | `weld` | splitting edges, so that there is no T-junction |
//! | `mesh` | [`ModelMesh`], which gives the writers polygons |
//! | `glb`, `obj`, `stl`, `save` | the writers, and the choice between them |

mod atlas;
mod choices;
mod chunked;
mod glb;
mod merge;
mod mesh;
mod obj;
mod rect;
mod save;
mod stl;
mod weld;

pub use choices::{Colours, Export, Origin};
#[cfg(feature = "viewer")]
pub(crate) use chunked::Piece;
pub(crate) use chunked::{Chunked, PieceMaker};
pub use mesh::ModelMesh;
pub(crate) use mesh::{Object, Staging};
#[cfg(feature = "viewer")]
pub(crate) use {obj::plain_name, save::Format};
