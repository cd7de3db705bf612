//! Exports any source of voxels to glTF, OBJ, STL or `.vox`.
//!
//! | File | Job |
//! |---|---|
//! | `options` | [`Export`], the user's options |
//! | `region` | reads and counts a box of a source |
//! | `meshing`, `chunks` | mesh that box a chunk at a time |
//! | `flush_faces`, `overhangs` | move apart the faces of neighbouring blocks that overlap in one plane |
//! | `rect` | a quad in the coordinates of the whole model |
//! | `model`, `volume` | the export methods of models and volumes |
//! | `materials`, `block_materials` | the materials of an exported file, for voxels and for blocks |
//! | `texture` | images, and the palette texture |
//! | `merge`, `atlas` | for baking: merge quads by shape alone, and paint texture atlases |
//! | `t_junctions` | splits edges, so that a mesh is watertight |
//! | `voxelizer`, `shells` | for 3D printing: turn blocks into cells, and find disconnected pieces |
//! | `mesh`, `blocks` | [`ModelMesh`], which supplies polygons to the writers |
//! | `glb`, `obj`, `stl`, `save` | the mesh writers, and the choice between them |
//! | `side_files` | names an `.obj`'s material and texture files, so that no other file is replaced |
//! | `vox` | the voxel writer |

mod atlas;
mod block_materials;
mod blocks;
mod chunks;
mod error;
mod flush_faces;
mod glb;
mod materials;
mod merge;
mod mesh;
mod meshing;
mod model;
mod obj;
mod options;
mod overhangs;
mod rect;
mod region;
mod save;
mod shells;
mod side_files;
mod stl;
mod t_junctions;
mod texture;
mod volume;
mod vox;
mod voxelizer;

pub use error::ExportError;
pub use glb::{GAME_TEXTURES_WARNING, max_quads_in_glb};
pub use mesh::ModelMesh;
pub use obj::sanitize_obj_name;
pub use options::{Colours, Export, Origin};
pub use region::{BlockTreatment, ExportRegion, Threads};
pub use save::ExportFormat;
