//! A model as a source of chunks at every level of detail.

use glam::{DVec3, IVec2, IVec3, UVec3};

use super::Model;
use super::bins::{Bin, Binner, Bins};
use crate::voxel::{AIR, CHUNK, ChunkKey, Grid, PaddedChunk, Palette, Source, Survey};

/// A model and its coarser levels, up to one that is a single chunk.
pub struct Levels {
    model: Model,
    /// From level 1 up.
    coarser: Vec<Bins>,
}

impl Levels {
    /// A cell is filled if any voxel in it is, so that thin things last, and has the material of
    /// the highest.
    pub fn new(model: Model) -> Self {
        let mut coarser: Vec<Bins> = Vec::new();
        while (CHUNK as u32) << coarser.len() < UVec3::from(model.size).max_element() {
            let mut binner = Binner::new();
            for (position, bin) in &coarser.last().unwrap_or(&model.bins).0 {
                bin.for_each_cell(|cell, material| {
                    binner.put((position * CHUNK as u32 + cell) / 2, material)
                });
            }
            coarser.push(binner.finish(|_| ()));
        }
        Self { model, coarser }
    }

    /// The finest level.
    pub fn model(&self) -> &Model {
        &self.model
    }

    fn bin(&self, key: ChunkKey) -> Option<&Bin> {
        let Bins(bins) =
            std::iter::once(&self.model.bins).chain(&self.coarser).nth(key.level.into())?;
        let position = UVec3::try_from(key.index).ok()?.to_array();
        let place = bins.binary_search_by_key(&position, |(chunk, _)| chunk.to_array()).ok()?;
        Some(&bins[place].1)
    }
}

impl Source for Levels {
    fn grid(&self) -> Grid {
        Grid::Cubic
    }

    fn palette(&self) -> &Palette {
        &self.model.palette
    }

    fn roots(&self, _: DVec3, _: f64) -> Vec<ChunkKey> {
        vec![ChunkKey { index: IVec3::ZERO, level: self.coarser.len() as u8, grid: Grid::Cubic }]
    }

    fn survey(&self, key: ChunkKey) -> Survey {
        self.bin(key).map_or(Survey::Uniform { material: AIR, throughout: true }, |_| Survey::Mixed)
    }

    fn fill(&self, key: ChunkKey, chunk: &mut PaddedChunk) {
        self.bin(key).unwrap_or(&Bin::List(Vec::new())).fill(chunk);
    }

    fn ceiling(&self, _: IVec2) -> i32 {
        self.model.size[1] as i32
    }
}
