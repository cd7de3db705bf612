//! Materials, and the rule for which faces show.

use std::ops::RangeInclusive;

/// The material of empty space.
pub(crate) const AIR: u8 = 0;

/// The materials that light passes through. Air is never a member.
#[derive(Clone, Debug)]
pub(crate) struct MaterialSet {
    members: [bool; 256],
    ranges: Vec<RangeInclusive<u8>>,
}

impl MaterialSet {
    #[inline]
    pub fn contains(&self, material: u8) -> bool {
        self.members[usize::from(material)]
    }

    /// The members as ascending ranges, which vector compares can test.
    #[inline]
    pub fn ranges(&self) -> &[RangeInclusive<u8>] {
        &self.ranges
    }

    /// Whether a material hides faces and casts occlusion.
    #[inline]
    pub fn is_opaque(&self, material: u8) -> bool {
        material != AIR && !self.contains(material)
    }

    /// Whether a voxel has a face towards the voxel in `front` of it.
    #[inline]
    pub fn shows(&self, material: u8, front: u8) -> bool {
        material != AIR && material != front && !self.is_opaque(front)
    }
}

impl FromIterator<u8> for MaterialSet {
    fn from_iter<I: IntoIterator<Item = u8>>(materials: I) -> Self {
        let mut members = [false; 256];
        for material in materials {
            members[usize::from(material)] = material != AIR;
        }
        let sorted: Vec<u8> = (0..=u8::MAX).filter(|&m| members[usize::from(m)]).collect();
        let ranges = sorted.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..=run[run.len() - 1]);
        Self { members, ranges: ranges.collect() }
    }
}

impl Default for MaterialSet {
    fn default() -> Self {
        Self::from_iter([])
    }
}
