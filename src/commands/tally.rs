//! Counts what is meshed, as it goes by.

use glam::IVec3;

use crate::export::Piece;
use crate::voxel::{AIR, CHUNK, Extent, PADDED, PaddedChunk};

#[derive(Clone)]
pub(super) struct Tally {
    pub quads: u64,
    pub faces: u64,
    pub voxels: u64,
    pub bounds: Option<Extent>,
    is_used: [bool; 256],
}

impl Default for Tally {
    fn default() -> Self {
        Self { quads: 0, faces: 0, voxels: 0, bounds: None, is_used: [false; 256] }
    }
}

impl Tally {
    pub fn colours(&self) -> usize {
        self.is_used[1..].iter().filter(|&&is_used| is_used).count()
    }

    pub fn count_piece(&mut self, piece: &Piece) {
        self.quads += piece.quads.len() as u64;
        self.faces += piece.faces();
    }

    pub fn count_voxels(&mut self, origin: IVec3, chunk: &PaddedChunk) {
        for first in (Extent { low: IVec3::ZERO, high: IVec3::splat(CHUNK as i32) }).rows() {
            let row =
                &chunk.rows()[(first.y as usize + 1) * PADDED + first.z as usize + 1][1..=CHUNK];
            let is_voxel = |&cell: &u8| cell != AIR;
            if let (Some(start), Some(end)) =
                (row.iter().position(is_voxel), row.iter().rposition(is_voxel))
            {
                self.voxels += row.iter().filter(|cell| is_voxel(cell)).count() as u64;
                row.iter().for_each(|&cell| self.is_used[usize::from(cell)] = true);
                let [low, high] = [start, end].map(|x| origin + first.with_x(x as i32));
                self.bounds = self
                    .bounds
                    .into_iter()
                    .chain([Extent::spanning(low, high)])
                    .reduce(Extent::hull);
            }
        }
    }

    pub fn add(self, other: Self) -> Self {
        Self {
            quads: self.quads + other.quads,
            faces: self.faces + other.faces,
            voxels: self.voxels + other.voxels,
            bounds: self.bounds.into_iter().chain(other.bounds).reduce(Extent::hull),
            is_used: std::array::from_fn(|material| {
                self.is_used[material] || other.is_used[material]
            }),
        }
    }
}
