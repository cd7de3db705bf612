//! Sky light and block light. The light of a box is computed afresh from the voxels around it, so
//! nothing is kept from one box to the next.
//!
//! | File | Purpose |
//! |---|---|
//! | `obstacles` | which voxels block light or emit it |
//! | `heightmap` | the height above which each column is open to the sky |
//! | `propagation` | spreads light from voxel to voxel |
//! | `solver` | lights a box, given its obstacles and heightmaps |
//! | `bulky` | then spreads light through slabs and stairs |
//! | `lighter` | feeds stored chunks to the solver |
//! | `chunk_light` | the result, and its smooth values at the corners of faces |

mod bulky;
mod chunk_light;
mod heightmap;
mod lighter;
mod obstacles;
mod propagation;
mod solver;

pub use chunk_light::{ChunkLight, Light};
pub use lighter::Lighter;

/// The stages of lighting, from which the bitvox app computes coloured light. They may change in
/// any release.
#[doc(hidden)]
pub mod lighting {
    pub use super::heightmap::SkyHeightmap;
    pub use super::obstacles::{LightProperties, Obstacles};
    pub use super::propagation::{Falloff, Round};
    pub use super::solver::{LightSolver, LitBlock, LitRow};
    pub use crate::world::id_masks::IdRows;
}
