//! Single voxels of a source.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use glam::{DVec2, DVec3, IVec3};

use super::{AIR, ChunkKey, PaddedChunk, Source, Survey, Unavailable};

/// The contents of a chunk.
pub enum Cells {
    /// All of one material.
    Uniform(u8),
    /// Anything else.
    Mixed(PaddedChunk),
}

impl Cells {
    /// Reads a chunk on this thread.
    pub fn read(source: &dyn Source, key: ChunkKey) -> Result<Self, Unavailable> {
        let mut chunk = PaddedChunk::default();
        Ok(match source.read(key, &mut chunk)? {
            Survey::Uniform { material, .. } => Self::Uniform(material),
            Survey::Mixed => Self::Mixed(chunk),
        })
    }

    /// The material of a voxel, if these are the cells of `key`, the finest chunk that holds it.
    pub fn voxel(&self, key: ChunkKey, at: IVec3) -> u8 {
        let [x, y, z] = (at - key.first_cell()).to_array().map(|at| at as usize);
        match self {
            Self::Uniform(material) => *material,
            Self::Mixed(chunk) => chunk.get(x, y, z),
        }
    }
}

/// Reads voxels on a thread that may wait. It keeps every chunk, and notices no change.
pub struct Sampler<'a> {
    source: &'a dyn Source,
    chunks: HashMap<ChunkKey, Cells>,
}

impl<'a> Sampler<'a> {
    /// Reads nothing yet.
    pub fn new(source: &'a dyn Source) -> Self {
        Self { source, chunks: HashMap::new() }
    }

    /// The material at a position, unless the source cannot give it.
    pub fn voxel(&mut self, at: IVec3) -> Option<u8> {
        let key = ChunkKey::containing(at, 0, self.source.policy().grid);
        let cells = match self.chunks.entry(key) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(Cells::read(self.source, key).ok()?),
        };
        Some(cells.voxel(key, at))
    }

    /// The point 40 voxels above whatever is highest at an x and a z.
    pub fn above(&mut self, place: DVec2) -> DVec3 {
        let column = place.floor().as_ivec2();
        let ceiling = self.source.ceiling(column);
        let filled = |&y: &i32| self.voxel(IVec3::new(column.x, y - 1, column.y)) != Some(AIR);
        let top = (ceiling - (1 << 15)..=ceiling).rev().find(filled).unwrap_or(ceiling);
        DVec3::new(place.x, f64::from(top) + 40.0, place.y)
    }
}
