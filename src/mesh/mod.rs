//! Turns a box of voxels into quads, in five ways. This folder uses only `voxel`.
//!
//! Read in this order: `naive_culled` (the definition of the result), `naive_greedy`,
//! `plane_greedy`, then `binary`, which holds the two tuned meshers.

mod binary;
mod bits;
mod buffer;
#[cfg(feature = "app")]
pub(crate) mod caps;
mod mesher;
mod naive_culled;
mod naive_greedy;
mod occlusion;
mod plane_greedy;
mod quad;
mod simd;
mod triangles;

#[cfg(feature = "app")]
pub use binary::Stage;
pub use buffer::Mesh;
pub(crate) use buffer::Opacity;
pub use mesher::{Algorithm, Mesher};
pub use quad::{Quad, Vertex};
pub use simd::InstructionSet;
pub use triangles::{Buffers, Triangles};

use self::occlusion::Occlusion;
use crate::voxel::{Blocks, Face, Id, Layout};

/// The settings that every mesher obeys.
#[derive(Clone, Debug, Default)]
struct Rules {
    blocks: Blocks,
    ao: bool,
}

/// What the meshers that read one voxel at a time are given.
#[derive(Clone, Copy)]
struct Input<'a, T> {
    ids: &'a [T],
    light: Option<&'a [u8]>,
    layout: Layout,
    rules: &'a Rules,
}

impl<T: Id> Input<'_, T> {
    #[inline]
    fn id(&self, index: usize) -> u16 {
        self.ids[index].into()
    }

    /// What two faces must share to merge.
    #[inline]
    fn look(&self, index: usize, face: Face) -> Look {
        let front = self.layout.step(index, face);
        Look {
            id: self.id(index),
            occlusion: Occlusion::from_voxels(self, face, front),
            light: self.light.map_or(0, |light| light[front]),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Look {
    id: u16,
    occlusion: Occlusion,
    light: u8,
}
