//! Single voxels of a source.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use glam::{DVec2, DVec3, IVec3};
use serde::{Deserialize, Serialize};

use super::{AIR, BlockChunk, ChunkKey, PaddedChunk, Source, Survey, Unavailable};

/// The contents of a chunk.
#[derive(Serialize, Deserialize)]
pub enum Cells {
    /// All of one material.
    Uniform(u8),
    /// Any other materials.
    Mixed(#[serde(with = "super::raw")] PaddedChunk),
    /// Blocks of the source's catalogue.
    Blocks(Box<BlockChunk>),
}

/// The contents of a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cell {
    /// One of the source's palette.
    Material(u8),
    /// An id of its catalogue.
    Block(u16),
}

impl Cell {
    /// Its material, or the one nearest to its block's colour.
    pub fn material(self, source: &dyn Source) -> u8 {
        match self {
            Self::Material(material) => material,
            Self::Block(id) => source.catalogue().map_or(AIR, |catalogue| catalogue[id].material),
        }
    }
}

impl Cells {
    /// Reads a chunk on this thread, as blocks if it has them.
    pub fn read(source: &dyn Source, key: ChunkKey) -> Result<Self, Unavailable> {
        if key.level > 0 || source.catalogue().is_none() {
            return Self::read_materials(source, key);
        }
        let mut chunk = Box::default();
        Ok(if source.read_blocks(key, &mut chunk) {
            Self::Blocks(chunk)
        } else {
            Self::Uniform(AIR)
        })
    }

    /// The same, with each block as a cube or as nothing.
    pub fn read_materials(source: &dyn Source, key: ChunkKey) -> Result<Self, Unavailable> {
        let mut chunk = PaddedChunk::default();
        Ok(match source.read(key, &mut chunk)? {
            Survey::Uniform { material, .. } => Self::Uniform(material),
            Survey::Mixed => Self::Mixed(chunk),
        })
    }

    /// What is in a cell, if these are those of `key`, the chunk that holds it.
    pub fn cell(&self, key: ChunkKey, at: IVec3) -> Cell {
        let [x, y, z] = (at - key.first_cell()).to_array().map(|at| at as usize);
        match self {
            Self::Uniform(material) => Cell::Material(*material),
            Self::Mixed(chunk) => Cell::Material(chunk.get(x, y, z)),
            Self::Blocks(chunk) => Cell::Block(chunk.ids[PaddedChunk::index(x, y, z)]),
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

    /// What is at a position, unless the source cannot give it.
    pub fn cell(&mut self, at: IVec3) -> Option<Cell> {
        let key = ChunkKey::containing(at, 0, self.source.policy().grid);
        let cells = match self.chunks.entry(key) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(Cells::read(self.source, key).ok()?),
        };
        Some(cells.cell(key, at))
    }

    /// The material of that.
    pub fn voxel(&mut self, at: IVec3) -> Option<u8> {
        Some(self.cell(at)?.material(self.source))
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
