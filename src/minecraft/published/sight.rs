//! Which blocks a visitor may see: those within some steps of the outdoors, where a step passes anything
//! but a whole opaque cube, and the cubes beside those.
//!
//! A layer of a stored chunk is 256 bits, so a step is a few vector instructions. Each one looks only at
//! the layers beside those that the last has changed.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level as Isa, dispatch, u16x16};

use crate::minecraft::pillar::{AREA, Pillar};
use crate::minecraft::stored::SIDE;

pub(super) const STEPS: i32 = 40;
/// In the Nether, a hollow of 8×8 blocks that is so tall is outdoors.
const CAVERN: usize = 12;

/// A row of bits along x for each z.
pub(super) type Layer = [u16; SIDE as usize];
const NONE: Layer = [0; _];
const ALL: Layer = [u16::MAX; _];
/// That of each x.
const BITS: [u16; 16] =
    [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768];

#[inline(always)]
fn with(a: Layer, b: Layer, combine: impl Fn(u16, u16) -> u16) -> Layer {
    std::array::from_fn(|z| combine(a[z], b[z]))
}

#[inline(always)]
fn is_same(a: Layer, b: Layer) -> bool {
    with(a, b, |a, b| a ^ b).iter().fold(0, |any, row| any | row) == 0
}

/// Where a step can go in a stored chunk. Above and below its layers that is everywhere.
pub(super) struct Room {
    pub bottom: i32,
    pub layers: Vec<Layer>,
}

impl Room {
    /// Ids from `opaque` up stop a step.
    pub fn of(pillar: &Pillar<u16>, opaque: u16) -> Self {
        let mut layers = vec![NONE; pillar.layers.len()];
        dispatch!(Isa::new(), simd => for (bits, ids) in layers.as_flattened_mut().iter_mut().zip(pillar.layers.as_flattened().as_chunks().0) {
            *bits = u16x16::load_array_ref(simd, ids).simd_lt(opaque).to_bitmask() as u16;
        });
        Self { bottom: pillar.bottom, layers }
    }

    fn heights(&self) -> Range<i32> {
        self.bottom..self.bottom + self.layers.len() as i32
    }
}

/// What counts as outdoors.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outdoors {
    /// Whatever has no whole opaque cube above it.
    Sky,
    /// That, and large hollows.
    Caverns,
    /// Every hollow.
    Everywhere,
}

/// The quarters of a layer that are all room.
fn whole_quarters(layer: Layer) -> Layer {
    let halves = layer
        .as_chunks::<8>()
        .0
        .iter()
        .map(|rows| rows.iter().fold(u16::MAX, |all, row| all & row));
    let mut whole = NONE;
    for (rows, all) in whole.as_chunks_mut::<8>().0.iter_mut().zip(halves) {
        *rows = [u16::from_le_bytes(
            all.to_le_bytes().map(|byte| if byte == u8::MAX { byte } else { 0 }),
        ); 8];
    }
    whole
}

/// A rectangle of stored chunks, inside a border of solid ones. One that is missing is solid too.
pub(super) struct Sight {
    /// The y of each one's first layer. That and the last are only a border.
    bottom: i32,
    /// From a layer to the one beside it, along x and along z.
    strides: [usize; 2],
    room: Vec<Layer>,
    reached: Vec<Layer>,
}

impl Sight {
    /// The rows are along x, and all as long.
    pub fn of(rows: &[&[Option<Room>]], outdoors: Outdoors) -> Self {
        let spans =
            rows.iter().copied().flatten().flatten().map(Room::heights).filter(|it| !it.is_empty());
        let all = spans.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default();
        // One layer is open above them all and one below.
        let (bottom, height) = (all.start - 2, all.len() + 4);
        let strides = [height, height * (rows[0].len() + 2)];
        let blank = vec![NONE; strides[1] * (rows.len() + 2)];
        let mut sight = Self { bottom, strides, room: blank.clone(), reached: blank };
        for (z, row) in rows.iter().enumerate() {
            for (x, room) in row.iter().enumerate() {
                room.iter().for_each(|room| sight.enter([x, z], room, outdoors));
            }
        }
        dispatch!(Isa::new(), _ => sight.spread());
        sight
    }

    fn start(&self, [x, z]: [usize; 2]) -> usize {
        (x + 1) * self.strides[0] + (z + 1) * self.strides[1]
    }

    fn enter(&mut self, place: [usize; 2], own: &Room, outdoors: Outdoors) {
        let inner = self.start(place) + 1..self.start(place) + self.strides[0] - 1;
        let (room, reached) = (&mut self.room[inner.clone()], &mut self.reached[inner]);
        room.fill(ALL);
        let first = if own.layers.is_empty() { 0 } else { (own.bottom - self.bottom - 1) as usize };
        let own_part = first..first + own.layers.len();
        room[own_part.clone()].copy_from_slice(&own.layers);
        let mut rays = ALL;
        for (reached, &room) in reached.iter_mut().zip(&*room).rev() {
            rays = with(rays, room, |ray, room| ray & room);
            *reached = rays;
        }
        if outdoors == Outdoors::Everywhere {
            reached[own_part.clone()].copy_from_slice(&own.layers);
        }
        if outdoors == Outdoors::Caverns {
            let quarters = Vec::from_iter(own.layers.iter().copied().map(whole_quarters));
            for (y, run) in own_part.zip(quarters.windows(CAVERN)) {
                let open = run.iter().fold(ALL, |all, &layer| with(all, layer, |a, b| a & b));
                reached[y..y + CAVERN]
                    .iter_mut()
                    .for_each(|it| *it = with(*it, open, |a, b| a | b));
            }
        }
    }

    /// The places of the layers that touch one.
    #[inline(always)]
    fn beside(&self, place: usize) -> [usize; 6] {
        let [x, z] = self.strides;
        [place - 1, place + 1, place - x, place + x, place - z, place + z]
    }

    /// What is reached in a layer, or is a step from what is.
    #[inline(always)]
    fn widened(&self, place: usize) -> Layer {
        let (own, [below, above, west, east, north, south]) =
            (self.reached[place], self.beside(place).map(|it| &self.reached[it]));
        let (mut northern, mut southern) = ([north[15]; 16], [south[0]; 16]);
        northern[1..].copy_from_slice(&own[..15]);
        southern[..15].copy_from_slice(&own[1..]);
        std::array::from_fn(|z| {
            let along_x = own[z] << 1 | own[z] >> 1 | west[z] >> 15 | east[z] << 15;
            own[z] | along_x | northern[z] | southern[z] | below[z] | above[z]
        })
    }

    #[inline(always)]
    fn spread(&mut self) {
        let is_dark =
            |sight: &Self, place: usize| !is_same(sight.room[place], sight.reached[place]);
        let mut due = Vec::from_iter((0..self.room.len()).filter(|&it| is_dark(self, it)));
        let (mut gains, mut listed) = (Vec::new(), vec![0u8; self.room.len()]);
        for step in 1..=STEPS as u8 {
            for place in due.drain(..) {
                let layer = with(self.widened(place), self.room[place], |a, b| a & b);
                gains.extend((!is_same(layer, self.reached[place])).then_some((place, layer)));
            }
            gains.iter().for_each(|&(place, layer)| self.reached[place] = layer);
            for (place, _) in gains.drain(..) {
                for other in self.beside(place).into_iter().chain([place]) {
                    if std::mem::replace(&mut listed[other], step) != step && is_dark(self, other) {
                        due.push(other);
                    }
                }
            }
        }
    }

    /// Turns what cannot be seen of one stored chunk into `filler`. What has nothing solid under it stays
    /// empty, so that an island in the void keeps its shape.
    pub fn hide(&self, place: [usize; 2], pillar: &mut Pillar<u16>, filler: u16) {
        let first = (self.start(place) as i32 + pillar.bottom - self.bottom) as usize;
        dispatch!(Isa::new(), _ => self.hide_from(first, pillar, filler));
    }

    #[inline(always)]
    fn hide_from(&self, first: usize, pillar: &mut Pillar<u16>, filler: u16) {
        let mut void = ALL;
        for (place, ids) in (first..).zip(&mut pillar.layers) {
            let (room, reached) = (self.room[place], self.reached[place]);
            let walls = with(self.widened(place), room, |near, room| near & !room);
            let seen = with(walls, reached, |a, b| a | b);
            void = with(void, room, |a, b| a & b);
            if is_same(with(seen, void, |a, b| a | b), NONE) {
                *ids = [filler; AREA];
                continue;
            }
            for (z, row) in ids.as_chunks_mut::<16>().0.iter_mut().enumerate() {
                for (id, bit) in row.iter_mut().zip(BITS) {
                    let hidden = if void[z] & bit == 0 { filler } else { 0 };
                    *id = if seen[z] & bit == 0 { hidden } else { *id };
                }
            }
        }
    }
}
