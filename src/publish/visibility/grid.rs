//! A rectangle of stored chunks as one array of layers, and flood fills through it.
//!
//! A set of blocks is a [`Mask`] for each layer, so one step of a flood moves 256 blocks at once. Each
//! step looks only at the layers beside those that the last step has changed.

use std::hint::select_unpredictable;
use std::ops::{Index, Range};
use std::sync::Arc;

use bitvox_mesh::Face;
use fearless_simd::{Level as Isa, dispatch};
use glam::IVec2;

use super::mask::Mask;
use super::occluders::{Layer, Occluders};

/// The number of layers of air that the grid has above and below all blocks, so that the 8×8×8 cube
/// with which `wide` searches for open space fits there.
const AIR_LAYERS: i32 = 8;

/// What is known of a stored chunk. A chunk that is not `Present` is treated as solid rock.
pub enum Neighbour {
    Present(Arc<Occluders>),
    /// The game has not generated it.
    Absent,
    /// It is damaged, or outside the grid.
    Unknown,
}

/// A set of blocks in a grid.
#[derive(Clone)]
pub(super) struct BlockSet {
    /// The set's blocks in each layer, indexed by place (see `Grid`).
    masks: Vec<Mask>,
    /// For each chunk, a lower bound on the places at which the set has blocks. Most of a world is
    /// far below anything that can be seen, and the bound lets a search skip that part.
    lowest: Vec<usize>,
    /// For each chunk, a place from which the set has every block up to the top. It lets a search skip
    /// the sky.
    full_from: Vec<usize>,
}

impl BlockSet {
    /// Adds `blocks` to the layer at `place`, which must belong to `chunk`.
    #[inline(always)]
    pub fn insert(&mut self, chunk: usize, place: usize, blocks: Mask) {
        self.masks[place] |= blocks;
        self.lowest[chunk] = self.lowest[chunk].min(place);
    }

    /// Adds every block at `places`, which must be the highest places of `chunk`.
    pub fn fill_to_the_top(&mut self, chunk: usize, places: Range<usize>) {
        self.lowest[chunk] = self.lowest[chunk].min(places.start);
        self.full_from[chunk] = places.start;
        self.masks[places].fill(Mask::FULL);
    }

    /// A place in `chunk` from which the set has every block up to the top, or the end of its places.
    pub fn full_from(&self, chunk: usize) -> usize {
        self.full_from[chunk]
    }

    /// A lower bound on the places in `chunk` at which the set has blocks.
    pub fn lowest(&self, chunk: usize) -> usize {
        self.lowest[chunk]
    }
}

impl Index<usize> for BlockSet {
    type Output = Mask;

    #[inline(always)]
    fn index(&self, place: usize) -> &Mask {
        &self.masks[place]
    }
}

/// Some stored chunks, inside a border of rock that is one chunk wide and one layer thick.
///
/// A *place* is the index of one layer of one chunk. Places run up a chunk, then along x, then along z.
pub(super) struct Grid<'a> {
    /// The position of the first chunk of the border.
    origin: IVec2,
    /// The grid's size along x and z in chunks, including the border.
    pub size: IVec2,
    /// The y of each chunk's lowest layer, which belongs to the border. `bottom + 1` is a multiple
    /// of 4.
    pub bottom: i32,
    /// The number of layers in each chunk: a multiple of 4, plus the two border layers.
    pub height: usize,
    /// The chunks, including the border, with x running fastest and then z.
    pub chunks: Vec<&'a Neighbour>,
    /// The layers of all chunks, indexed by place.
    pub layers: Vec<Layer<'a>>,
}

impl<'a> Grid<'a> {
    /// Builds a grid of the chunks from `low` up to but not including `high`.
    pub fn new(low: IVec2, high: IVec2, chunk_at: impl Fn(IVec2) -> &'a Neighbour) -> Self {
        let origin = low - 1;
        let size = high - low + 2;
        let mut chunks = Vec::new();
        let mut lowest = i32::MAX;
        let mut highest = i32::MIN;
        for index in 0..size.x * size.y {
            let position = origin + IVec2::new(index % size.x, index / size.x);
            let is_inside = position.cmpge(low).all() && position.cmplt(high).all();
            let chunk = if is_inside { chunk_at(position) } else { &Neighbour::Unknown };
            if let Neighbour::Present(occluders) = chunk
                && !occluders.layers.is_empty()
            {
                lowest = lowest.min(occluders.bottom);
                highest = highest.max(occluders.bottom + occluders.layers.len() as i32);
            }
            chunks.push(chunk);
        }
        let heights = if lowest < highest { lowest..highest } else { 0..0 };
        let bottom = heights.start - AIR_LAYERS - 1;
        let height = heights.len().next_multiple_of(4) + 2 * (AIR_LAYERS as usize + 1);

        let mut layers = vec![Layer::ROCK; chunks.len() * height];
        for (chunk, column) in chunks.iter().zip(layers.chunks_mut(height)) {
            let Neighbour::Present(occluders) = chunk else { continue };
            column[1..height - 1].fill(Layer::AIR);
            for (y, layer) in (occluders.bottom..).zip(occluders.layers.iter()) {
                column[(y - bottom) as usize] = layer;
            }
        }
        Self { origin, size, bottom, height, chunks, layers }
    }

    /// The world position, in chunks, of the chunk whose index is `chunk`.
    pub fn position(&self, chunk: usize) -> IVec2 {
        self.origin + IVec2::new(chunk as i32 % self.size.x, chunk as i32 / self.size.x)
    }

    /// The index of the chunk at a position in the world.
    pub fn index(&self, position: IVec2) -> usize {
        (position - self.origin).dot(IVec2::new(1, self.size.x)) as usize
    }

    /// Whether a chunk is in or next to the border, so that a space in it may continue outside the
    /// grid.
    pub fn is_outermost(&self, chunk: usize) -> bool {
        let offset = self.position(chunk) - self.origin;
        offset.min_element() <= 1 || (self.size - offset).min_element() <= 2
    }

    /// The indices of the chunks that are present.
    pub fn present(&self) -> impl Iterator<Item = usize> {
        (0..self.chunks.len()).filter(|&chunk| matches!(self.chunks[chunk], Neighbour::Present(_)))
    }

    /// The places of a chunk's layers from the bottom up, without the border.
    pub fn places(&self, chunk: usize) -> Range<usize> {
        chunk * self.height + 1..(chunk + 1) * self.height - 1
    }

    /// The places of a chunk's layers, without the air under its lowest block.
    pub fn places_from_the_ground_up(&self, chunk: usize) -> Range<usize> {
        let Range { start, end } = self.places(chunk);
        match self.chunks[chunk] {
            Neighbour::Present(occluders) if !occluders.layers.is_empty() => {
                start + (occluders.bottom - self.bottom - 1) as usize..end
            }
            _ => start..end,
        }
    }

    /// A set with no block in it.
    pub fn empty_set(&self) -> BlockSet {
        let ends = Vec::from_iter((0..self.chunks.len()).map(|chunk| self.places(chunk).end));
        BlockSet {
            masks: bytemuck::zeroed_vec(self.layers.len()),
            lowest: ends.clone(),
            full_from: ends,
        }
    }

    /// The places of the layers in `chunk` that may have blocks within one step of `set`.
    pub fn places_near(&self, chunk: usize, set: &BlockSet) -> Range<usize> {
        let row = self.size.x as usize;
        let around = [chunk, chunk - 1, chunk + 1, chunk - row, chunk + row];
        let layers = around.map(|other| set.lowest(other) - other * self.height);
        let lowest = layers.into_iter().fold(usize::MAX, usize::min);
        chunk * self.height + (lowest - 1).max(1)..self.places(chunk).end
    }

    /// The place of the layer next to the one at `place`, in the direction `side`.
    #[inline(always)]
    pub fn beside(&self, place: usize, side: Face) -> usize {
        match side {
            Face::PosX => place + self.height,
            Face::NegX => place - self.height,
            Face::PosY => place + 1,
            Face::NegY => place - 1,
            Face::PosZ => place + self.height * self.size.x as usize,
            Face::NegZ => place - self.height * self.size.x as usize,
        }
    }

    /// The blocks of a layer that are one step from a `set`. For a layer and a side, `exits` gives
    /// the blocks that a step may leave through that side, and `entrances` gives the blocks that it
    /// may enter through that side.
    #[inline(always)]
    pub fn step(
        &self,
        set: &BlockSet,
        place: usize,
        exits: impl Fn(Layer<'a>, Face) -> Mask,
        entrances: impl Fn(Layer<'a>, Face) -> Mask,
    ) -> Mask {
        let layer = self.layers[place];
        let own = |direction: Face| set[place] & exits(layer, direction);
        let incoming = |direction: Face| {
            let source = self.beside(place, direction.opposite());
            set[source] & exits(self.layers[source], direction)
        };
        let east = own(Face::PosX).shift_east(incoming(Face::PosX));
        let west = own(Face::NegX).shift_west(incoming(Face::NegX));
        let south = own(Face::PosZ).shift_south(incoming(Face::PosZ));
        let north = own(Face::NegZ).shift_north(incoming(Face::NegZ));
        east & entrances(layer, Face::NegX)
            | west & entrances(layer, Face::PosX)
            | south & entrances(layer, Face::NegZ)
            | north & entrances(layer, Face::PosZ)
            | incoming(Face::PosY) & entrances(layer, Face::NegY)
            | incoming(Face::NegY) & entrances(layer, Face::PosY)
    }

    /// Grows `set` by up to `max_steps` steps. A step may go between two blocks if `sides` says
    /// that both are open on the side that they share. A step must end in one of the blocks that
    /// `allowed` returns for the layer that the step ends in. `allowed` must return no blocks of
    /// the border.
    pub fn flood(
        &self,
        set: &mut BlockSet,
        max_steps: u32,
        sides: impl Fn(Layer<'a>, Face) -> Mask + Copy,
        allowed: impl Fn(usize) -> Mask,
    ) {
        dispatch!(Isa::new(), _ => self.flood_in_vectors(set, max_steps, sides, allowed));
    }

    #[inline(always)]
    fn flood_in_vectors(
        &self,
        set: &mut BlockSet,
        max_steps: u32,
        sides: impl Fn(Layer<'a>, Face) -> Mask + Copy,
        allowed: impl Fn(usize) -> Mask,
    ) {
        // True for a layer that need not be queued: it is in `due` already, or it is known to have
        // no blocks left to reach.
        let mut is_settled = vec![false; self.layers.len()];
        let mut due = Vec::new();
        for chunk in self.present() {
            let near = self.places_near(chunk, set);
            is_settled[near.clone()].fill(true);
            for place in near.start..set.full_from(chunk) {
                if !(allowed(place) & !set[place]).is_empty() {
                    due.push(place);
                }
            }
        }
        let mut gains = Vec::new();
        for _ in 0..max_steps {
            for place in due.drain(..) {
                let unreached = allowed(place) & !set[place];
                if unreached.is_empty() {
                    continue;
                }
                let gain = self.step(set, place, sides, sides) & unreached;
                is_settled[place] = (unreached & !gain).is_empty();
                if !gain.is_empty() {
                    gains.push((place, gain));
                }
            }
            for (place, gain) in gains.drain(..) {
                set.insert(place / self.height, place, gain);
                let mut queue = |place: usize| {
                    if !std::mem::replace(&mut is_settled[place], true) {
                        due.push(place);
                    }
                };
                queue(place);
                for side in Face::ALL {
                    // A side that the new blocks do not touch queues `place` again, which does nothing.
                    queue(select_unpredictable(
                        gain.touches(side),
                        self.beside(place, side),
                        place,
                    ));
                }
            }
            if due.is_empty() {
                break;
            }
        }
    }
}
