//! What one chunk does to light.

use std::collections::HashSet;

use glam::IVec3;

use super::coverage::SIDE;
use crate::voxel::{AIR, CHUNK, Cells, ChunkKey, Extent, PADDED, Source, Unavailable};

pub(super) const WHOLE_ROW: u64 = (1 << CHUNK) - 1;

/// An opaque voxel or a glass one that gives off light: its place in its chunk, and its material.
pub(super) type Lamp = ([u8; 3], u8);

pub(super) struct Obstacles {
    /// A bit for each opaque voxel along x. The row at `(y, z)` is at `z + 62 * y`.
    pub solid: Vec<u64>,
    pub lamps: Vec<Lamp>,
}

impl Obstacles {
    pub fn read(source: &dyn Source, index: IVec3) -> Result<Self, Unavailable> {
        let key = ChunkKey { index, level: 0, grid: source.policy().grid };
        let palette = source.palette();
        let is_solid = |material: u8| material != AIR && !palette[material].is_translucent();
        let chunk = match Cells::read(source, key)? {
            Cells::Mixed(chunk) => chunk,
            // Nothing in it is next to air.
            Cells::Uniform(material) => {
                return Ok(Self {
                    solid: vec![WHOLE_ROW * u64::from(is_solid(material)); CHUNK * CHUNK],
                    lamps: Vec::new(),
                });
            }
        };
        let kinds: [[bool; 2]; 256] =
            std::array::from_fn(|id| [is_solid(id as u8), id != 0 && palette.0[id].is_emissive()]);
        let (mut solid, mut lamps) = (Vec::with_capacity(CHUNK * CHUNK), Vec::new());
        let mut last = (&[AIR; PADDED], 0, false);
        for (y, z) in (0..CHUNK).flat_map(|y| (0..CHUNK).map(move |z| (y, z))) {
            let row = &chunk.rows()[(y + 1) * PADDED + z + 1];
            let inner = || row[1..=CHUNK].iter().map(|&material| kinds[usize::from(material)]);
            // Most rows are like the one before.
            if (0..PADDED).fold(0, |differences, x| differences | row[x] ^ last.0[x]) != 0 {
                let (mask, glows) = inner().rfold((0, false), |(mask, glows), kind| {
                    (mask << 1 | u64::from(kind[0]), glows | kind[1])
                });
                last = (row, mask, glows);
            }
            solid.push(last.1);
            if last.2 {
                let glowing = inner().enumerate().filter(|(_, kind)| kind[1]);
                lamps.extend(glowing.map(|(x, _)| ([x as u8, y as u8, z as u8], row[x + 1])));
            }
        }
        Ok(Self { solid, lamps })
    }

    /// A box round the voxels in which two versions of the chunk at `index` differ.
    pub fn difference(&self, other: &Self, index: IVec3) -> Option<Extent> {
        let rows = self.solid.iter().zip(&other.solid).zip(0..).filter(|((a, b), _)| a != b);
        let rows = rows.map(|((a, b), row)| {
            let end = |x: u32| IVec3::new(x as i32, row / SIDE, row % SIDE);
            [end((a ^ b).trailing_zeros()), end((a ^ b).ilog2())]
        });
        let [ours, theirs] = [self, other].map(|chunk| HashSet::<_>::from_iter(&chunk.lamps));
        let lamps =
            ours.symmetric_difference(&theirs).map(|lamp| [IVec3::from(lamp.0.map(i32::from)); 2]);
        rows.chain(lamps)
            .map(|[a, b]| Extent::spanning(index * SIDE + a, index * SIDE + b))
            .reduce(Extent::hull)
    }
}
