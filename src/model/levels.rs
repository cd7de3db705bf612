//! A model as a source of chunks at every level of detail.

use glam::{DVec3, IVec2, IVec3, UVec3};

use super::Model;
use super::bins::{Binner, Bins};
use crate::voxel::{
    AIR, CHUNK, ChunkKey, Grid, PADDED, PaddedChunk, Palette, Policy, Source, Survey, Unavailable,
};

const SIDE: u32 = CHUNK as u32;

/// A model and its coarser levels, up to one that is a single chunk.
///
/// A cell is filled if any voxel in it is, so that thin things last, and has the material of the
/// highest. A level is stored only if it has at most half the chunks of the last that is. The others
/// are as sparse as that one, and are made from it a chunk at a time.
pub struct Levels {
    model: Model,
    /// With their levels, from the finest up.
    stored: Vec<(u8, Bins)>,
    top: u8,
}

impl Levels {
    /// Visits each voxel about once.
    pub fn new(model: Model) -> Self {
        let longest = (model.low.as_uvec3() + UVec3::from(model.size)).max_element();
        let top = longest.div_ceil(SIDE).next_power_of_two().ilog2() as u8;
        let mut levels = Self { model, stored: Vec::new(), top };
        let mut occupied: Vec<UVec3> = levels.model.bins.0.iter().map(|bin| bin.0).collect();
        for level in 1..=top {
            occupied.iter_mut().for_each(|chunk| *chunk /= 2);
            occupied.sort_unstable_by_key(|chunk| chunk.to_array());
            occupied.dedup();
            let (shift, finer) = levels.nearest(level);
            if 2 * occupied.len() <= finer.0.len() {
                let mut binner = Binner::new();
                for (chunk, bin) in &finer.0 {
                    bin.for_each_cell(|cell, material| {
                        binner.put((chunk * SIDE + cell) >> shift, material)
                    });
                }
                levels.stored.push((level, binner.finish(|_| ())));
            }
        }
        levels
    }

    /// The finest level.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The coarsest stored level that is no coarser than `level`, and by how many it is finer.
    fn nearest(&self, level: u8) -> (u8, &Bins) {
        let found = self.stored.iter().rfind(|(stored, _)| *stored <= level);
        found.map_or((level, &self.model.bins), |(stored, bins)| (level - stored, bins))
    }
}

impl Source for Levels {
    fn policy(&self) -> Policy {
        Policy::EXACT
    }

    fn palette(&self) -> &Palette {
        &self.model.palette
    }

    fn roots(&self, _: DVec3, _: f64) -> Vec<ChunkKey> {
        vec![ChunkKey { index: IVec3::ZERO, level: self.top, grid: Grid::Cubic }]
    }

    fn read(&self, key: ChunkKey, chunk: &mut PaddedChunk) -> Result<Survey, Unavailable> {
        let (shift, bins) = self.nearest(key.level);
        let mut survey = Survey::Uniform { material: AIR, throughout: true };
        let Ok(index) = UVec3::try_from(key.index) else { return Ok(survey) };
        bins.for_each_within(index << shift, ((index + 1) << shift) - 1, |_, bin| {
            survey = Survey::Mixed;
            if shift == 0 {
                bin.fill(chunk);
            }
        });
        if shift > 0 && survey == Survey::Mixed {
            chunk.as_bytes_mut().fill(AIR);
            let low = (key.first_cell().max(IVec3::ZERO).as_uvec3() << shift) / SIDE;
            let high = (((index * SIDE + SIDE + 1) << shift) - 1) / SIDE;
            bins.for_each_within(low, high, |finer, bin| {
                bin.for_each_cell(|cell, material| {
                    let at =
                        (((finer * SIDE + cell) >> shift).as_ivec3() - key.first_cell()).as_uvec3();
                    if at.max_element() < PADDED as u32 {
                        chunk.set(at.x as usize, at.y as usize, at.z as usize, material);
                    }
                });
            });
        }
        Ok(survey)
    }

    fn ceiling(&self, _: IVec2) -> i32 {
        self.model.low.y + self.model.size[1] as i32
    }
}
