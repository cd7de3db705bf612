//! Wide space: wherever a cube of 8×8×8 blocks has room to move, as under an arch or in a cavern.
//!
//! The search runs on coarse cells of 4×4×4 blocks. A *room* is 2×2×2 empty cells, and is
//! identified by the cell at its minimum corner. A *cavern* is a connected group of rooms.

use bitvox_mesh::Face;
use glam::IVec2;

use super::grid::{BlockSet, Grid, Neighbour};
use super::mask::Mask;
use super::occluders::Layers;

/// The side of a coarse cell, in blocks.
const CELL: usize = 4;

/// The 4×4 cells of one coarse layer of a chunk. The cell at x and z is bit `x + 4 * z`.
pub(super) type Cells = u16;

/// Moves cells one step in a horizontal direction. Gives the cells that stay in their chunk, and
/// the cells that enter the next chunk.
#[inline(always)]
fn shift(cells: Cells, direction: Face) -> (Cells, Cells) {
    match direction {
        Face::PosX => (cells << 1 & 0xeeee, cells >> 3 & 0x1111),
        Face::NegX => (cells >> 1 & 0x7777, cells << 3 & 0x8888),
        Face::PosZ => (cells << 4, cells >> 12),
        Face::NegZ => (cells >> 4, cells << 12),
        Face::PosY | Face::NegY => (0, cells),
    }
}

/// The cells in which every block is in `blocks`.
#[inline(always)]
fn full_cells(blocks: Mask) -> Cells {
    // Most layers are all rock or all air.
    if blocks.is_empty() {
        return 0;
    }
    if (!blocks).is_empty() {
        return Cells::MAX;
    }
    let mut cells = 0;
    for (z, rows) in blocks.0.into_iter().enumerate() {
        let row = (rows & rows >> 16 & rows >> 32 & rows >> 48) as u16;
        // Bit 4x is set if the cell at x is full. Then those four bits are put side by side.
        let full = row & row >> 1 & row >> 2 & row >> 3 & 0x1111;
        cells |= ((full | full >> 3 | full >> 6 | full >> 9) & 0xf) << (CELL * z);
    }
    cells
}

/// For each coarse layer of a chunk, the cells that have only open space. There is air above `layers`.
pub(super) fn empty_cells(layers: &Layers) -> Vec<Cells> {
    let mut cells = vec![Cells::MAX; layers.len().div_ceil(CELL)];
    for (cells, bottom) in cells.iter_mut().zip((0..).step_by(CELL)) {
        let heights = bottom..layers.len().min(bottom + CELL);
        *cells = full_cells(heights.fold(Mask::FULL, |all, y| all & layers.get(y).airy()));
    }
    cells
}

/// The blocks of one layer that lie inside `cells`.
fn blocks_of(cells: Cells) -> Mask {
    Mask(std::array::from_fn(|z| {
        let row = u64::from(cells >> (CELL * z) & 0xf);
        ((row | row << 3 | row << 6 | row << 9) & 0x1111) * 0x000f_000f_000f_000f
    }))
}

/// One connected wide space.
#[derive(Default)]
pub(super) struct Cavern {
    /// Its rooms, as pairs of a coarse layer's index and the rooms in that layer.
    rooms: Vec<(usize, Cells)>,
    /// Whether some of it is under the open sky.
    pub reaches_the_sky: bool,
    /// Whether it reaches down to the empty space below the world.
    pub reaches_the_void: bool,
    /// Whether it ends at chunks that the game has not generated, which no player has been near.
    pub reaches_the_worlds_edge: bool,
    /// Whether it reaches the grid's outermost chunks, and so may go on beyond.
    pub leaves_the_grid: bool,
    /// Whether it has a room in the chunks that are being published.
    pub is_wanted: bool,
    /// Its extent along x or along z, whichever is greater, in blocks.
    pub span: usize,
}

/// The coarse layers of a grid, ordered like the grid's layers of blocks.
pub(super) struct WideSpace<'a> {
    grid: &'a Grid<'a>,
    /// The number of coarse layers in each chunk. The lowest and the highest are a border.
    height: usize,
    /// The rooms that have not been assigned to a cavern yet.
    rooms: Vec<Cells>,
    /// The groups of 2×2×2 cells that are at least partly under the open sky, laid out like
    /// `rooms`.
    sunlit: Vec<Cells>,
}

impl<'a> WideSpace<'a> {
    pub fn new(grid: &'a Grid, open_sky: &BlockSet) -> Self {
        let height = (grid.height - 2) / CELL + 2;
        let mut rooms = vec![0; grid.chunks.len() * height];
        let mut sunlit = rooms.clone();
        for (chunk, neighbour) in grid.chunks.iter().enumerate() {
            let Neighbour::Present(occluders) = neighbour else { continue };
            let places = grid.places(chunk);
            let air_below = (grid.places_from_the_ground_up(chunk).start - places.start) / CELL;
            let own = &mut rooms[chunk * height + 1..(chunk + 1) * height - 1];
            own.fill(Cells::MAX);
            own[air_below..][..occluders.empty_cells.len()].copy_from_slice(&occluders.empty_cells);
            for (index, top) in (chunk * height + 1..).zip(places.skip(CELL - 1).step_by(CELL)) {
                if rooms[index] != 0 {
                    sunlit[index] = !full_cells(!open_sky[top]);
                }
            }
        }
        // So far each bit describes one cell. Make it describe the 2×2×2 cells that start there.
        let space = Self { grid, height, rooms: Vec::new(), sunlit: Vec::new() };
        for direction in [Face::NegX, Face::NegY, Face::NegZ] {
            rooms = space.combine_with_shifted(&rooms, direction, |own, next| own & next);
            sunlit = space.combine_with_shifted(&sunlit, direction, |own, next| own | next);
        }
        Self { rooms, sunlit, ..space }
    }

    /// How far apart the indices of neighbouring coarse layers are along the axis of a direction.
    fn stride(&self, direction: Face) -> usize {
        [self.height, 1, self.height * self.grid.size.x as usize][direction.axis()]
    }

    /// Shifts a copy of `layers` by one cell in `direction`, and combines each original cell with
    /// the shifted cell that lands on it.
    #[inline(always)]
    fn combine_with_shifted(
        &self,
        layers: &[Cells],
        direction: Face,
        combine: impl Fn(Cells, Cells) -> Cells,
    ) -> Vec<Cells> {
        let stride = self.stride(direction);
        let (to, from) = if direction.is_positive() { (stride, 0) } else { (0, stride) };
        let mut result = layers.to_vec();
        for (cells, &source) in result[to..].iter_mut().zip(&layers[from..]) {
            *cells = combine(*cells, shift(*cells, direction).0 | shift(source, direction).1);
        }
        result
    }

    /// The place in the grid of the lowest layer of blocks in a coarse layer.
    fn place(&self, index: usize) -> usize {
        self.grid.places(index / self.height).start + (index % self.height - 1) * CELL
    }

    /// Removes one cavern from `rooms`, and returns its rooms. It is the cavern that contains the
    /// first room of the coarse layer `first`.
    fn take_rooms(&mut self, first: usize) -> Vec<(usize, Cells)> {
        let mut taken = Vec::new();
        let mut stack = vec![(first, 1 << self.rooms[first].trailing_zeros())];
        while let Some((index, entered)) = stack.pop() {
            let free = self.rooms[index];
            let mut rooms = entered & free;
            if rooms == 0 {
                continue;
            }
            while rooms != free {
                let grown =
                    Face::ALL.iter().fold(rooms, |all, &way| all | shift(rooms, way).0) & free;
                if grown == rooms {
                    break;
                }
                rooms = grown;
            }
            self.rooms[index] &= !rooms;
            taken.push((index, rooms));
            for way in Face::ALL {
                let stride = self.stride(way);
                let next = if way.is_positive() { index + stride } else { index - stride };
                let entered = shift(rooms, way).1 & self.rooms[next];
                if entered != 0 {
                    stack.push((next, entered));
                }
            }
        }
        taken
    }

    /// Finds every cavern. `is_wanted` says whether a chunk of the grid is being published.
    pub fn caverns(&mut self, is_wanted: impl Fn(usize) -> bool) -> Vec<Cavern> {
        let mut caverns = Vec::new();
        for first in 0..self.rooms.len() {
            while self.rooms[first] != 0 {
                let rooms = self.take_rooms(first);
                caverns.push(self.describe(rooms, &is_wanted));
            }
        }
        caverns
    }

    fn describe(&self, rooms: Vec<(usize, Cells)>, is_wanted: impl Fn(usize) -> bool) -> Cavern {
        if rooms.iter().any(|&(index, rooms)| rooms & self.sunlit[index] != 0) {
            return Cavern { rooms, reaches_the_sky: true, ..Cavern::default() };
        }
        let reaches_the_void = rooms.iter().any(|(index, _)| index % self.height == 1);
        let mut cavern = Cavern { reaches_the_void, ..Cavern::default() };
        let mut low = IVec2::MAX;
        let mut high = IVec2::MIN;
        for &(index, cells) in &rooms {
            let chunk = index / self.height;
            cavern.is_wanted |= is_wanted(chunk);
            cavern.leaves_the_grid |= self.grid.is_outermost(chunk);
            let position = self.grid.position(chunk);
            // The rooms that lie along the west, east, north and south sides of a chunk.
            for (step, along) in
                [([-1, 0], 0x1111), ([1, 0], 0x4444), ([0, -1], 0xf), ([0, 1], 0xf00)]
            {
                let beyond = self.grid.chunks[self.grid.index(position + IVec2::from(step))];
                cavern.reaches_the_worlds_edge |=
                    cells & along != 0 && matches!(beyond, Neighbour::Absent);
            }
            let columns = (cells | cells >> 4 | cells >> 8 | cells >> 12) & 0xf;
            let first = [columns.trailing_zeros(), cells.trailing_zeros() / 4].map(|it| it as i32);
            let last = [columns.ilog2(), cells.ilog2() / 4].map(|it| it as i32);
            low = low.min(4 * position + IVec2::from(first));
            high = high.max(4 * position + IVec2::from(last) + 2);
        }
        Cavern { rooms, span: (high - low).max_element() as usize * CELL, ..cavern }
    }

    /// Whether a cavern reaches the grid's outermost chunks at a point that has no terrain above it.
    pub fn leaves_above_ground(&self, cavern: &Cavern) -> bool {
        cavern.rooms.iter().any(|&(index, rooms)| {
            let chunk = index / self.height;
            let above = &self.grid.layers[self.place(index)..self.grid.places(chunk).end];
            self.grid.is_outermost(chunk)
                && !above.iter().fold(blocks_of(rooms), |open, it| open & !it.terrain()).is_empty()
        })
    }

    /// Adds the blocks of some caverns to a set.
    pub fn add_blocks(&self, caverns: &[Cavern], set: &mut BlockSet) {
        let mut inside = vec![0; self.rooms.len()];
        for &(index, rooms) in caverns.iter().flat_map(|cavern| &cavern.rooms) {
            inside[index] |= rooms;
        }
        // Expand each room from its corner cell to all eight of its cells.
        for direction in [Face::PosX, Face::PosY, Face::PosZ] {
            inside = self.combine_with_shifted(&inside, direction, |own, before| own | before);
        }
        for chunk in self.grid.present() {
            let coarse_layers = &inside[chunk * self.height + 1..];
            for (first, &cells) in self.grid.places(chunk).step_by(CELL).zip(coarse_layers) {
                if cells != 0 && !(!set[first]).is_empty() {
                    let blocks = blocks_of(cells);
                    (first..first + CELL).for_each(|place| set.insert(chunk, place, blocks));
                }
            }
        }
    }
}
