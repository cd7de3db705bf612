//! The settings shared by all meshers, and the input to the three meshers that read one voxel at a
//! time.

use super::ambient_occlusion::CornerAo;
use crate::voxel::{Face, Id, KindTable, Layout};

/// The settings that every mesher obeys.
#[derive(Clone, Debug, Default)]
pub(crate) struct MeshRules {
    pub blocks: KindTable,
    /// Whether to compute ambient occlusion.
    pub ao: bool,
}

/// The voxels and settings for the meshers that read one voxel at a time.
#[derive(Clone, Copy)]
pub(crate) struct Input<'a, T> {
    pub ids: &'a [T],
    pub light: Option<&'a [u8]>,
    pub layout: Layout,
    pub rules: &'a MeshRules,
}

/// The values that two faces must share to merge into one quad.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct MergeKey {
    pub id: u16,
    pub corner_ao: CornerAo,
    light: u8,
}

impl<T: Id> Input<'_, T> {
    #[inline]
    pub fn id(&self, index: usize) -> u16 {
        self.ids[index].into()
    }

    /// The merge key of one face of the voxel at `index`.
    #[inline]
    pub fn merge_key(&self, index: usize, face: Face) -> MergeKey {
        let front = self.layout.step(index, face);
        MergeKey {
            id: self.id(index),
            corner_ao: if self.rules.ao { self.corner_ao(front, face) } else { CornerAo::OPEN },
            light: self.light.map_or(0, |light| light[front]),
        }
    }

    /// The ambient occlusion of a face, where `front` is the index of the voxel in front of it.
    #[inline]
    fn corner_ao(&self, front: usize, face: Face) -> CornerAo {
        let is_opaque = |index| self.rules.blocks.is_opaque(self.id(index));
        CornerAo::from_voxels(front, face, self.layout, is_opaque)
    }
}
