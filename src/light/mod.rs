//! Voxel lighting: sky light and coloured lamp light, flood-filled in a volume around the camera.
//!
//! Light is computed in *bricks*, which are as large as chunks but offset by half a chunk. So a
//! brick depends only on the eight chunks around its centre, and is the same whatever else is
//! loaded. The stages of lighting are those of `bitvox_mesh::Lighter`.
//!
//! ```text
//! chunks  |       62       |       62       |
//! brick           |       62       |
//! needs       |16 |                | 16|        the reach of light
//! ```
//!
//! | File | Purpose |
//! |---|---|
//! | `coverage` | which bricks are lit |
//! | `obstacles` | reads which voxels of a chunk block light or emit it |
//! | `heightmap` | reads the height above which each column is open to the sky |
//! | `texels` | computes the texels for one part of one brick |
//! | `engine` | keeps the bricks up to date as the camera moves and voxels change |

mod coverage;
mod engine;
mod heightmap;
mod obstacles;
mod texels;

pub use self::coverage::{BRICKS_PER_SIDE, LightCoverage};
pub use self::engine::{LightEngine, LightUpdate};
pub use self::texels::LightTexels;
