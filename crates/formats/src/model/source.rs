//! The [`Source`] implementation of [`Model`].

use bitvox_core::{
    Aabb, CellShape, Chunk, ChunkKey, LodPolicy, Note, Palette, ReadError, Source, VoxelCounts,
};
use bitvox_mesh::CHUNK;
use glam::{DVec3, IVec2, IVec3, UVec3, Vec2Swizzles, Vec3Swizzles};

use super::{Material, Model};

impl<M: Material> Model<M> {
    /// The lowest and highest position of the level 0 chunks that may have a voxel in a box.
    fn chunk_range(&self, within: Aabb) -> Option<[UVec3; 2]> {
        let part = self.levels.counts.bounds()?.intersection(within);
        if part.is_empty() {
            return None;
        }
        Some([part.low, part.high - 1].map(|corner| corner.as_uvec3() / CHUNK as u32))
    }
}

impl<M: Material> Source for Model<M> {
    fn policy(&self) -> LodPolicy {
        LodPolicy::EXACT
    }

    fn palette(&self) -> &Palette {
        &self.palette
    }

    fn roots(&self, _: DVec3, _: f64) -> Vec<ChunkKey> {
        vec![ChunkKey {
            index: IVec3::ZERO,
            level: self.levels.top_level(),
            cell_shape: CellShape::Cubic,
        }]
    }

    fn read(&self, key: ChunkKey, chunk: &mut Chunk) -> Result<(), ReadError> {
        self.levels.read(key, chunk);
        Ok(())
    }

    fn ceiling(&self, _: IVec2) -> i32 {
        self.levels.counts.bounds().map_or(0, |bounds| bounds.high.y)
    }

    fn columns(&self, within: Aabb) -> Box<dyn Iterator<Item = IVec2> + '_> {
        let mut columns = Vec::new();
        if let Some([low, high]) = self.chunk_range(within) {
            self.levels.finest.for_each_within(low, high, |at, _| columns.push(at.xz().as_ivec2()));
        }
        columns.dedup();
        Box::new(columns.into_iter())
    }

    fn chunks_in_column(&self, column: IVec2, within: Aabb) -> Vec<ChunkKey> {
        let mut keys = Vec::new();
        let side = CHUNK as i32;
        let column_bounds = Aabb { low: (column * side).xxy(), high: (column * side + side).xxy() };
        let column_bounds = column_bounds.with_y_range(within.low.y, within.high.y);
        if let Some([low, high]) = self.chunk_range(column_bounds.intersection(within)) {
            self.levels.finest.for_each_within(low, high, |at, _| {
                keys.push(ChunkKey { index: at.as_ivec3(), level: 0, cell_shape: CellShape::Cubic })
            });
        }
        keys
    }

    fn voxel_counts(&self) -> Option<&VoxelCounts> {
        Some(&self.levels.counts)
    }

    fn notes(&self) -> Vec<Note> {
        self.notes.iter().cloned().map(Note::from).collect()
    }
}
