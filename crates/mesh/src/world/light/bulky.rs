//! Spreads light through bulky blocks, such as slabs and stairs.
//!
//! The solver's rows treat a bulky block as a wall. This stage follows it, and works voxel by voxel
//! from the bulky blocks outwards, so a region that has none costs nothing.

use std::array::from_fn;

use super::propagation::{Falloff, Stepped};
use crate::{BlockTable, Face, FaceCoverage};

/// A voxel's position in the solver's region.
pub(super) type Position = [u8; 3];

/// A bulky block in the region.
struct Bulky {
    at: Position,
    id: u16,
    /// A bit for each side that the block covers by itself.
    closed_sides: u8,
    /// Its sky light and its block light.
    levels: [u8; 2],
}

/// One channel of the solver's light. Both slices have a row for each z and y of the region.
pub(super) struct Channel<'a, const WIDTH: usize> {
    /// The light of the voxels that are passable or emit light. It is 0 in all others.
    pub light: &'a mut [[u8; WIDTH]],
    pub passable: &'a [[u8; WIDTH]],
    pub is_sky: bool,
}

/// The bulky blocks of one region, and their light.
#[derive(Default)]
pub(super) struct BulkyLight {
    /// The size of the region.
    size: [usize; 3],
    blocks: Vec<Bulky>,
    /// For each voxel, its index in `blocks`. It is never cleared, so an entry counts only if that
    /// block is at the voxel.
    indices: Vec<u32>,
    /// For each level from 0 to 15, the voxels that have gained it and are yet to pass it on.
    queues: [Vec<Position>; 16],
}

impl BulkyLight {
    /// Starts a region with no bulky blocks, around a box of `size` voxels.
    pub fn begin(&mut self, size: [usize; 3]) {
        self.size = size.map(|side| side + 2 * Stepped::MARGIN);
        self.blocks.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    /// Adds a block, unless it is too far from the box to matter.
    #[inline]
    pub fn add(&mut self, at: Position, id: u16, closed_sides: u8) {
        if !self.reaches_box(at, u8::MAX) {
            return;
        }
        let voxels = self.size.iter().product();
        if self.indices.len() < voxels {
            self.indices.resize(voxels, 0);
        }
        let voxel = self.voxel_index(at);
        self.indices[voxel] = self.blocks.len() as u32;
        self.blocks.push(Bulky { at, id, closed_sides, levels: [0; 2] });
    }

    /// Lights the bulky blocks, and adds to `channel` the light that comes out of them.
    pub fn spread<const WIDTH: usize>(&mut self, table: &BlockTable, channel: Channel<WIDTH>) {
        let Channel { light, passable, is_sky } = channel;
        let (light, passable) = (light.as_flattened_mut(), passable.as_flattened());
        let slot = usize::from(!is_sky);
        let depth = self.size[2];
        let index_of = |at: Position| {
            usize::from(at[0]) + WIDTH * (usize::from(at[2]) + depth * usize::from(at[1]))
        };

        for index in 0..self.blocks.len() {
            let Bulky { at, closed_sides, .. } = self.blocks[index];
            let through =
                |side| if has(closed_sides, side) { 0 } else { light[index_of(step(at, side))] };
            // Only a voxel under the open sky has full sky light, and that falls without loss.
            let incoming = if is_sky && through(Face::PosY) == u8::MAX {
                u8::MAX
            } else {
                Face::ALL.into_iter().map(through).fold(0, u8::max).saturating_sub(17)
            };
            let emitted = light[index_of(at)];
            self.blocks[index].levels[slot] = incoming.max(emitted);
            if incoming > emitted {
                self.enqueue(at, incoming);
            }
        }

        // The brightest voxels go first, so each passes its light on only once.
        for level in (2..16).rev() {
            let next_level = 17 * (level - 1);
            while let Some(at) = self.queues[usize::from(level)].pop() {
                let from = self.find(at);
                let closed_sides = from.map_or(0, |from| self.blocks[from].closed_sides);
                for side in Face::ALL.into_iter().filter(|&side| !has(closed_sides, side)) {
                    let next = step(at, side);
                    if passable[index_of(next)] != 0 {
                        if light[index_of(next)] < next_level {
                            light[index_of(next)] = next_level;
                            self.enqueue(next, next_level);
                        }
                    } else if let Some(to) = self.find(next)
                        && self.blocks[to].levels[slot] < next_level
                        && !has(self.blocks[to].closed_sides, side.opposite())
                        && !from.is_some_and(|from| self.is_sealed(table, from, side, to))
                    {
                        self.blocks[to].levels[slot] = next_level;
                        self.enqueue(next, next_level);
                    }
                }
            }
        }
    }

    /// For each bulky block in the box: its position there, its sky light and block light, and a bit
    /// for each side through which no light passes.
    pub fn lit_blocks(
        &self,
        table: &BlockTable,
    ) -> impl Iterator<Item = ([usize; 3], [u8; 2], u8)> {
        let in_box = self.blocks.iter().enumerate().filter(|(_, it)| self.distance(it.at) == 0);
        in_box.map(move |(from, block)| {
            let mut closed_sides = block.closed_sides;
            for side in Face::ALL {
                let next = self.find(step(block.at, side));
                let is_sealed = next.is_some_and(|to| self.is_sealed(table, from, side, to));
                closed_sides |= u8::from(is_sealed) << side as u8;
            }
            (block.at.map(|at| usize::from(at) - Stepped::MARGIN), block.levels, closed_sides)
        })
    }

    /// Whether the block `from` and the block `to` on its side `side` together cover all of that
    /// side, as a bottom slab and a top slab do.
    #[inline]
    fn is_sealed(&self, table: &BlockTable, from: usize, side: Face, to: usize) -> bool {
        let cover = |index: usize, side: Face| {
            let entry = table.entry(self.blocks[index].id).expect("scanning has checked the id");
            entry.covers[side as usize]
        };
        cover(from, side).combine(cover(to, side.opposite()), |a, b| a | b) == FaceCoverage::FULL
    }

    /// Queues a voxel, if its neighbours can get light from it that matters.
    #[inline]
    fn enqueue(&mut self, at: Position, level: u8) {
        if level > 17 && self.reaches_box(at, level) {
            self.queues[usize::from(level / 17)].push(at);
        }
    }

    /// Whether light of `level` at a voxel can get to the box. If so, the voxel is not in the
    /// region's outermost layer.
    #[inline]
    fn reaches_box(&self, at: Position, level: u8) -> bool {
        17 * self.distance(at) < usize::from(level)
    }

    /// The number of steps from a voxel to the box.
    #[inline]
    fn distance(&self, at: Position) -> usize {
        let steps = |axis: usize| {
            let at = usize::from(at[axis]);
            Stepped::MARGIN.saturating_sub(at.min(self.size[axis] - 1 - at))
        };
        steps(0) + steps(1) + steps(2)
    }

    /// The index in `blocks` of the block at a voxel.
    #[inline]
    fn find(&self, at: Position) -> Option<usize> {
        let index = self.indices[self.voxel_index(at)] as usize;
        self.blocks.get(index).is_some_and(|block| block.at == at).then_some(index)
    }

    #[inline]
    fn voxel_index(&self, at: Position) -> usize {
        let [x, y, z] = at.map(usize::from);
        x + self.size[0] * (z + self.size[2] * y)
    }
}

#[inline]
fn has(sides: u8, side: Face) -> bool {
    sides >> side as u8 & 1 == 1
}

#[inline]
fn step(at: Position, side: Face) -> Position {
    from_fn(|axis| at[axis].wrapping_add_signed(side.normal()[axis] as i8))
}
