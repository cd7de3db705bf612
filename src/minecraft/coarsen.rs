//! The coarser levels of one region.
//!
//! Most faces of a world are in caves, so the hollows that daylight does not come near are filled in.

use std::collections::VecDeque;

use fearless_simd::{Level as Isa, dispatch};
use glam::IVec2;

use super::blocks::passes_daylight;
use super::dimension::REGION;
use super::halving::{BATCH, halve, rows_of};
use super::pillar::{AREA, Pillar};
use super::stored::SIDE;
use crate::voxel::AIR;

/// Cells along a side at level 1.
const FINEST: usize = REGION as usize / 2;
/// How many of those cells daylight goes sideways: under trees, bridges, roofs and small islands.
const SPREAD: usize = 20;

/// One level of a region: layers of `side × side` cells.
#[derive(Default)]
pub(super) struct Slab {
    pub side: usize,
    /// The y of the first layer, in cells.
    pub bottom: i32,
    pub layers: VecDeque<Vec<u8>>,
}

impl Slab {
    /// Level 1, with nothing in it yet.
    pub fn finest() -> Self {
        Self { side: FINEST, ..Self::default() }
    }

    fn top(&self) -> i32 {
        self.bottom + self.layers.len() as i32
    }

    /// Adds a stored chunk to level 1. `place` is its position in the region.
    pub fn add(&mut self, pillar: &Pillar, place: IVec2) {
        const HALF: usize = SIDE as usize / 2;
        let (bottom, top) = (pillar.bottom / 2, (pillar.top() + 1).div_euclid(2));
        if self.layers.is_empty() {
            self.bottom = bottom;
        }
        while self.bottom > bottom && top > bottom {
            self.layers.push_front(vec![AIR; FINEST * FINEST]);
            self.bottom -= 1;
        }
        while self.top() < top {
            self.layers.push_back(vec![AIR; FINEST * FINEST]);
        }
        let (mut carried, first) =
            ([AIR; BATCH], HALF * (place.y as usize * FINEST + place.x as usize));
        dispatch!(Isa::new(), _ => for y in (bottom..top).rev() {
            let upper = rows_of(pillar.layer(2 * y + 1).unwrap_or(&[AIR; AREA]), 2 * HALF, 0);
            let lower = rows_of(pillar.layer(2 * y).unwrap_or(&[AIR; AREA]), 2 * HALF, 0);
            let layer = &mut self.layers[(y - self.bottom) as usize][first..];
            for (z, row) in halve(&upper, &lower, &mut carried).as_chunks::<HALF>().0.iter().enumerate() {
                layer[z * FINEST..][..HALF].copy_from_slice(row);
            }
        });
    }

    /// The next level, whose cells are `rise` times as tall: 1 or 2.
    pub fn halved(&self, rise: i32) -> Self {
        let (side, air) = (self.side / 2, vec![AIR; self.side * self.side]);
        let (bottom, top) =
            (self.bottom.div_euclid(rise), (self.top() + rise - 1).div_euclid(rise));
        let layer = |y: i32| {
            usize::try_from(y - self.bottom).ok().and_then(|y| self.layers.get(y)).unwrap_or(&air)
        };
        let (mut carried, mut layers) =
            (vec![[AIR; BATCH]; (side * side).div_ceil(BATCH)], VecDeque::new());
        dispatch!(Isa::new(), _ => for y in (bottom..top).rev() {
            let (upper, lower, mut cells) = (layer(rise * y + rise - 1), layer(rise * y), Vec::with_capacity(BATCH * carried.len()));
            for (batch, carried) in carried.iter_mut().enumerate() {
                cells.extend(halve(&rows_of(upper, self.side, batch), &rows_of(lower, self.side, batch), carried));
            }
            cells.truncate(side * side);
            layers.push_front(cells);
        });
        Self { side, bottom, layers }
    }

    /// For level 1. Cells that are neither open to the day nor beside one that is become the rock of
    /// their layer. That fills caves, and leaves little to compress.
    pub fn fill_hollows(&mut self) {
        while self.layers.pop_back_if(|layer| layer.iter().all(|&cell| cell == AIR)).is_some() {}
        let passes = passes_daylight();
        let clear = Vec::from_iter(
            self.layers.iter().map(|layer| BitLayer::of(layer, |cell| passes[usize::from(cell)])),
        );
        // From above, and from the void below.
        let mut open = vec![BitLayer::NONE; clear.len()];
        for is_rising in [false, true] {
            let mut ray = BitLayer::ALL;
            for y in (0..clear.len()).map(|y| if is_rising { y } else { clear.len() - 1 - y }) {
                ray = ray.and(&clear[y]);
                open[y] = open[y].or(&ray);
            }
        }
        for (open, clear) in
            open.iter_mut().zip(&clear).filter(|(open, _)| **open != BitLayer::NONE)
        {
            (0..SPREAD).for_each(|_| *open = open.widened().and(clear));
        }
        for (y, layer) in self.layers.iter_mut().enumerate() {
            let above_and_below =
                [y.wrapping_sub(1), y + 1, y + 2].map(|y| open.get(y).unwrap_or(&BitLayer::ALL));
            // The lowest layer has the void under it, and keeps its colours but not its hollows.
            let is_kept =
                above_and_below.into_iter().fold(open[y].widened(), |kept, other| kept.or(other));
            let mut counts = [0u32; 256];
            layer.iter().step_by(7).for_each(|&cell| counts[usize::from(cell)] += 1);
            let solids = (0..=u8::MAX)
                .filter(|&cell| !passes[usize::from(cell)] && counts[usize::from(cell)] > 0);
            let Some(rock) = solids.max_by_key(|&cell| counts[usize::from(cell)]) else { continue };
            let keeps = is_kept
                .0
                .iter()
                .zip(&clear[y].0)
                .zip(&open[y].0)
                .map(|((kept, clear), open)| kept & !clear | open);
            for (cells, keeps) in layer.as_chunks_mut::<64>().0.iter_mut().zip(keeps) {
                match keeps {
                    0 => cells.fill(rock),
                    u64::MAX => {}
                    _ => cells.iter_mut().enumerate().for_each(|(x, cell)| {
                        *cell = if keeps >> x & 1 == 1 { *cell } else { rock }
                    }),
                }
            }
        }
    }
}

/// The words in a row of a [`BitLayer`].
const WORDS: usize = FINEST / 64;

/// One bit for each cell of a layer of level 1.
#[derive(Clone, PartialEq)]
struct BitLayer([u64; FINEST * WORDS]);

impl BitLayer {
    const NONE: Self = Self([0; FINEST * WORDS]);
    const ALL: Self = Self([u64::MAX; FINEST * WORDS]);

    fn of(layer: &[u8], test: impl Fn(u8) -> bool) -> Self {
        let cells = layer.as_chunks::<64>().0;
        Self(std::array::from_fn(|word| {
            cells[word].iter().rev().fold(0, |bits, &cell| bits << 1 | u64::from(test(cell)))
        }))
    }

    fn and(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }

    fn or(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    /// With the four neighbours of each bit.
    fn widened(&self) -> Self {
        let (rows, mut wide) = (self.0.as_chunks::<WORDS>().0, Self::NONE);
        for (z, out) in wide.0.as_chunks_mut::<WORDS>().0.iter_mut().enumerate() {
            let [before, row, after] =
                [z.saturating_sub(1), z, (z + 1).min(FINEST - 1)].map(|z| rows[z]);
            let beside = |word: usize| row.get(word).copied().unwrap_or(0);
            *out = std::array::from_fn(|word| {
                let along = row[word] << 1
                    | row[word] >> 1
                    | beside(word.wrapping_sub(1)) >> 63
                    | beside(word + 1) << 63;
                before[word] | row[word] | after[word] | along
            });
        }
        wide
    }
}
