//! A model's chunks at every level of detail (LOD).

use std::sync::OnceLock;

use bitvox_core::{Chunk, ChunkKey, VoxelCounts};
use bitvox_mesh::{CHUNK, PADDED, PaddedChunk};
use glam::{IVec3, UVec3};

use super::bins::{Bins, BinsBuilder, Material};

const SIDE: u32 = CHUNK as u32;

/// The LOD pyramid of a model, from level 0 up to the level at which the model fits in one chunk.
///
/// A coarse cell is filled if any voxel in it is, so that thin features survive, and it has the
/// material of its highest voxel. A level is stored only if it has at most half as many chunks as
/// the stored level below it. Storing the other levels would save little, so their chunks are
/// downsampled on demand.
pub(super) struct LodLevels<M> {
    pub finest: Bins<M>,
    pub counts: VoxelCounts,
    /// The level number and the chunks of each stored coarse level, finest first. They are built
    /// when a coarse chunk is first read.
    stored: OnceLock<Vec<(u8, Bins<M>)>>,
}

impl<M: Material> LodLevels<M> {
    pub fn new(voxels: BinsBuilder<M>) -> Self {
        let (finest, counts) = voxels.finish();
        Self { finest, counts, stored: OnceLock::new() }
    }

    /// The LOD level at which the whole model fits in one chunk.
    pub fn top_level(&self) -> u8 {
        let longest = self.counts.bounds().map_or(0, |bounds| bounds.high.max_element() as u32);
        longest.div_ceil(SIDE).next_power_of_two().ilog2() as u8
    }

    /// Builds the coarse levels that are worth storing. It visits each voxel about once.
    fn build_coarse_levels(&self) -> Vec<(u8, Bins<M>)> {
        let mut stored = Vec::new();
        let mut occupied: Vec<UVec3> = self.finest.0.iter().map(|bin| bin.0).collect();
        for level in 1..=self.top_level() {
            for chunk in &mut occupied {
                *chunk /= 2;
            }
            occupied.sort_unstable_by_key(|chunk| chunk.to_array());
            occupied.dedup();
            let (shift, finer) = self.nearest_stored(&stored, level);
            if 2 * occupied.len() <= finer.0.len() {
                let mut builder = BinsBuilder::new();
                for (chunk, bin) in &finer.0 {
                    bin.for_each_cell(|cell, material| {
                        builder.insert((chunk * SIDE + cell) >> shift, material)
                    });
                }
                stored.push((level, builder.finish().0));
            }
        }
        stored
    }

    /// Finds the coarsest stored level that is no coarser than `level`. Returns the difference
    /// between the two levels, and the stored level's chunks.
    fn nearest_stored<'a>(&'a self, stored: &'a [(u8, Bins<M>)], level: u8) -> (u8, &'a Bins<M>) {
        let found = stored.iter().rfind(|(stored, _)| *stored <= level);
        found.map_or((level, &self.finest), |(stored, bins)| (level - stored, bins))
    }

    /// Reads the chunk at `key` into `chunk`. If the key's level is not stored, the chunk is
    /// downsampled from a finer level.
    pub fn read(&self, key: ChunkKey, chunk: &mut Chunk) {
        let (shift, bins) = match key.level {
            0 => (0, &self.finest),
            level => {
                self.nearest_stored(self.stored.get_or_init(|| self.build_coarse_levels()), level)
            }
        };
        let Ok(index) = UVec3::try_from(key.index) else {
            *chunk = Chunk::EMPTY;
            return;
        };
        let mut has_voxels = false;
        bins.for_each_within(index << shift, ((index + 1) << shift) - 1, |_, bin| {
            has_voxels = true;
            if shift == 0 {
                bin.copy_to(M::cells_of(chunk));
            }
        });
        if !has_voxels {
            *chunk = Chunk::EMPTY;
        } else if shift > 0 {
            let cells = M::cells_of(chunk);
            cells.fill(M::default());
            let low = (key.first_cell().max(IVec3::ZERO).as_uvec3() << shift) / SIDE;
            let high = (((index * SIDE + SIDE + 1) << shift) - 1) / SIDE;
            bins.for_each_within(low, high, |finer, bin| {
                bin.for_each_cell(|cell, material| {
                    let at =
                        (((finer * SIDE + cell) >> shift).as_ivec3() - key.first_cell()).as_uvec3();
                    if at.max_element() < PADDED as u32 {
                        cells[PaddedChunk::index(at.x as usize, at.y as usize, at.z as usize)] =
                            material;
                    }
                });
            });
        }
    }
}
