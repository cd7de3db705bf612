//! Counts voxels by id, and finds their bounding box.

use bitvox_mesh::{AIR, CHUNK, PADDED};
use glam::IVec3;

use crate::{Aabb, BlockChunk, Catalogue};

/// An inverted box: its union with any other box is that other box.
const NO_BOUNDS: Aabb = Aabb { low: IVec3::MAX, high: IVec3::MIN };

/// The number of voxels with each id, and their bounding box. Air is never counted.
///
/// ```
/// use bitvox_core::VoxelCounts;
/// use glam::IVec3;
///
/// let mut counts = VoxelCounts::with_ids(1000);
/// counts.add_row(IVec3::ZERO, &[0u16, 700, 0, 700, 0], |id| id == 0);
/// assert_eq!((counts.by_id()[700], counts.size()), (2, [3, 1, 1]));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VoxelCounts {
    counts: Vec<u64>,
    bounds: Aabb,
}

impl VoxelCounts {
    /// Creates a counter for the ids `0..id_count`. Counting a larger id panics.
    pub fn with_ids(id_count: usize) -> Self {
        Self { counts: vec![0; id_count], bounds: NO_BOUNDS }
    }

    /// Counts one voxel, which must not be air.
    #[inline]
    pub fn add_voxel(&mut self, position: IVec3, id: impl Into<usize>) {
        self.counts[id.into()] += 1;
        self.bounds = self.bounds.union(Aabb::from_corners(position, position));
    }

    /// Counts a row of cells that starts at the position `first` and runs along x.
    #[inline]
    pub fn add_row<Id>(&mut self, first: IVec3, row: &[Id], is_air: impl Fn(Id) -> bool)
    where
        Id: Copy + Eq + Into<usize>,
    {
        let Some((&first_id, rest)) = row.split_first() else { return };
        // Most rows repeat a single id. One slice comparison detects such a row.
        let is_uniform = *rest == row[..rest.len()];
        if is_uniform && is_air(first_id) {
            return;
        }
        let Some(start) = row.iter().position(|&id| !is_air(id)) else { return };
        let last = row.iter().rposition(|&id| !is_air(id)).unwrap_or(start);
        let counts = &mut self.counts[..];
        if is_uniform {
            counts[first_id.into()] += row.len() as u64;
        } else {
            for &id in &row[start..=last] {
                counts[id.into()] += u64::from(!is_air(id));
            }
        }
        let [low, high] = [start, last].map(|x| first + IVec3::X * x as i32);
        self.bounds = self.bounds.union(Aabb::from_corners(low, high));
    }

    /// Counts the part of an array that is inside `within`. `ids` has an id for each cell of
    /// `array_bounds`, in the order of [`Aabb::cells`].
    pub fn add_array<Id>(
        &mut self,
        ids: &[Id],
        array_bounds: Aabb,
        within: Aabb,
        is_air: impl Fn(Id) -> bool,
    ) where
        Id: Copy + Eq + Into<usize>,
    {
        let counted = array_bounds.intersection(within);
        if counted.is_empty() {
            return;
        }
        for (first, row) in counted.rows().zip(array_bounds.row_ranges(counted)) {
            self.add_row(first, &ids[row], &is_air);
        }
    }

    /// Adds the voxels of another counter, which must have the same ids.
    pub fn add(&mut self, other: &Self) {
        for (count, added) in self.counts.iter_mut().zip(other.by_id()) {
            *count += added;
        }
        self.bounds = self.bounds.union(other.bounds);
    }

    /// The number of voxels with each id, indexed by id. The count of air is 0.
    pub fn by_id(&self) -> &[u64] {
        &self.counts
    }

    /// The total number of voxels.
    pub fn voxels(&self) -> u64 {
        self.by_id().iter().sum()
    }

    /// The bounding box of the voxels, or `None` if there are none.
    pub fn bounds(&self) -> Option<Aabb> {
        if self.bounds.is_empty() { None } else { Some(self.bounds) }
    }

    /// The size of the bounding box in voxels, or zeros if there are no voxels.
    pub fn size(&self) -> [u32; 3] {
        self.bounds().map_or([0; 3], |bounds| bounds.size().into())
    }

    /// Counts the voxels of a chunk, but not of its padding. `origin` is the chunk's lowest voxel, and
    /// `cells` are in the order of a [`PaddedChunk`](bitvox_mesh::PaddedChunk)'s.
    pub fn add_chunk<Id>(&mut self, origin: IVec3, cells: &[Id])
    where
        Id: Copy + Eq + Into<usize>,
    {
        let padded = Aabb { low: origin - 1, high: origin + CHUNK as i32 + 1 };
        self.add_array(cells, padded, padded.grown(-1), |material| material.into() == 0);
    }

    /// Counts the visible blocks of a chunk, but not of its padding, all as material 1. `origin` is the
    /// chunk's lowest voxel.
    pub fn add_blocks(&mut self, origin: IVec3, chunk: &BlockChunk, catalogue: &Catalogue) {
        for first in (Aabb { low: IVec3::ZERO, high: IVec3::splat(CHUNK as i32) }).rows() {
            let ids = &chunk.rows()[(first.y as usize + 1) * PADDED + first.z as usize + 1];
            let is_visible = |id| u8::from(id != u16::from(AIR) && catalogue.is_visible(id));
            // Most rows are all of one block.
            let row = match ids[0] {
                _ if ids[1..] != ids[..PADDED - 1] => ids.map(is_visible),
                id if is_visible(id) == AIR => continue,
                _ => [1; PADDED],
            };
            self.add_row(origin + first, &row[1..=CHUNK], |material| material == AIR);
        }
    }

    /// Each material that is in use, with its number of voxels.
    pub fn materials(&self) -> impl Iterator<Item = (u16, u64)> {
        (0..=u16::MAX).zip(self.counts.iter().copied()).filter(|&(_, voxels)| voxels > 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_array_is_counted_only_within_the_box_and_without_any_kind_of_air() {
        let array_bounds = Aabb { low: IVec3::new(-2, 0, 0), high: IVec3::new(2, 1, 3) };
        let ids: [u16; 12] = [300, 0, 1, 0, 300, 300, 300, 300, 2, 1, 2, 0];
        let within = Aabb { low: IVec3::new(-1, 0, 0), ..Aabb::EVERYWHERE };
        let mut counts = VoxelCounts::with_ids(301);
        counts.add_array(&ids, array_bounds, within, |id| id < 2);
        assert_eq!([counts.by_id()[2], counts.by_id()[300], counts.voxels()], [1, 3, 4]);
        assert_eq!(counts.bounds(), Some(Aabb { low: IVec3::new(-1, 0, 1), ..array_bounds }));
    }
}
