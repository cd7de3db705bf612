//! Which blocks of a world a site may show.
//!
//! ```text
//!            outdoors                      ┌───┬───┐
//!   ───────┐ 1 ┌─────────────────┐ ┌───────┤ 3 d 3 d──t──   d  a door
//!          │   └───────┐         │2│       └───┴───┘ │x│    t  a trapdoor
//!          │      2  2 │ x x     │2│                 │x└──┐
//!          └───────────┘         │x│                 │x  x│ x  hidden
//! ```
//!
//! 1. *Outdoors* is the open sky and the wide space that joins it. In the Nether, large caverns
//!    are outdoors too.
//! 2. From there, sight spreads for 40 steps through whatever can be seen through.
//! 3. A block is *above ground* if it has no terrain over it, and a horizontal path through such
//!    blocks joins it to the outdoors. Above ground, a flood fill passes through every gap and
//!    door, with no limit on its distance.
//!
//! A site shows what those floods reach, and the blocks round it. All else becomes one kind of rock.
//!
//! After any change to these rules, change `site::FORMAT`, so that existing sites are made again.
//!
//! | File | Job |
//! |---|---|
//! | `blocks` | how each kind of block obstructs the view |
//! | `mask`, `occluders` | the obstructions in a stored chunk, as bit masks |
//! | `grid` | flood fills through many chunks |
//! | `sky`, `wide` | the two parts of the outdoors |

mod blocks;
mod grid;
mod mask;
mod occluders;
mod sky;
mod wide;

use std::ops::Range;

use fearless_simd::{Level as Isa, dispatch};
use glam::IVec2;

pub use self::blocks::BlockFlags;
pub use self::grid::Neighbour;
use self::grid::{BlockSet, Grid};
use self::mask::Mask;
use self::occluders::Layer;
pub use self::occluders::Occluders;
use bitvox_mesh::Face;
use bitvox_minecraft::{ChunkColumn, LAYER_BLOCKS};

use self::wide::WideSpace;

/// How far sight spreads from outdoors, in blocks.
const SIGHT_STEPS: u32 = 40;
/// The smallest margin of 16-block chunks that holds everything within [`SIGHT_STEPS`].
const SIGHT_MARGIN: i32 = SIGHT_STEPS.div_ceil(16) as i32;
/// How far a floor or a pool inside a building may be sunk into the ground, in blocks.
const SUNKEN_DEPTH: u32 = 4;
/// A closed cavern of the Nether that is this many blocks long is outdoors. A shorter one is a room.
const MIN_CAVERN_SPAN: usize = 96;

/// What counts as outdoors in a dimension.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outdoors {
    /// The open sky, and the wide space that joins it.
    Sky,
    /// The same space as `Sky`, and also large caverns.
    Caverns,
    /// Every block that does not seal its cell, however deep or enclosed.
    Everywhere,
}

impl Outdoors {
    /// The widths, in chunks, of the margins to try in turn round the published area. The first
    /// margin covers everything within [`SIGHT_STEPS`]. The wider ones are for a hall or a cavern
    /// that extends beyond the first.
    pub fn margins(self) -> &'static [i32] {
        match self {
            Self::Sky | Self::Caverns => &[SIGHT_MARGIN, 7, 16],
            Self::Everywhere => &[1],
        }
    }
}

/// A rectangle of stored chunks, from `low` up to but not including `high`.
#[derive(Clone, Copy)]
pub struct ChunkRect {
    pub low: IVec2,
    pub high: IVec2,
}

impl ChunkRect {
    pub fn grown(self, margin: i32) -> Self {
        Self { low: self.low - margin, high: self.high + margin }
    }

    pub fn contains(self, chunk: IVec2) -> bool {
        chunk.cmpge(self.low).all() && chunk.cmplt(self.high).all()
    }

    /// Every chunk in it, along x and then along z.
    pub fn chunks(self) -> impl Iterator<Item = IVec2> {
        let Self { low, high } = self;
        (low.y..high.y).flat_map(move |z| (low.x..high.x).map(move |x| IVec2::new(x, z)))
    }
}

/// The blocks that a visitor can see in some chunks.
pub struct Visibility<'a> {
    grid: Grid<'a>,
    /// The cells that can be seen into. The blocks next to them are visible too.
    reached: BlockSet,
}

impl<'a> Visibility<'a> {
    /// Works out which blocks in `wanted` are visible, from the chunks within `margin` of it.
    ///
    /// Gives `None` if the answer depends on chunks beyond the margin. The last of
    /// [`Outdoors::margins`] always gives an answer: an above-ground space that reaches the edge of
    /// that margin is too long to be a sealed room, so it is shown.
    pub fn compute(
        wanted: ChunkRect,
        margin: i32,
        outdoors: Outdoors,
        chunk_at: impl Fn(IVec2) -> &'a Neighbour,
    ) -> Option<Self> {
        let known = wanted.grown(margin);
        let grid = Grid::new(known.low, known.high, chunk_at);
        let is_last_try = outdoors.margins().last() == Some(&margin);
        let search = Search { grid: &grid, wanted, is_last_try };
        let mut reached = match outdoors {
            Outdoors::Everywhere => search.every_hollow(),
            Outdoors::Sky | Outdoors::Caverns => dispatch!(Isa::new(), _ => search.run(outdoors))?,
        };
        // A dirt path or a chest blocks the view but does not fill its cell, so slivers of its
        // neighbours are still visible.
        let partial = |place: usize| grid.layers[place].hollow() & !grid.layers[place].clear();
        grid.flood(&mut reached, 1, Layer::gaps, partial);
        Some(Self { grid, reached })
    }

    /// The places in the grid of a stored chunk's layers, from its lowest up.
    fn places_of(&self, chunk: usize, column: &ChunkColumn<u16>) -> Range<usize> {
        let Range { start, end } = self.grid.places(chunk);
        start + (column.bottom - self.grid.bottom - 1).max(0) as usize..end
    }

    /// How many of a stored chunk's lowest layers are *buried*: [`Self::hide`] would make them all
    /// filler. It may count too few.
    pub fn buried_layers(&self, chunk: IVec2, column: &ChunkColumn<u16>) -> usize {
        let chunk = self.grid.index(chunk);
        let places = self.places_of(chunk, column);
        if places.is_empty() || !self.grid.layers[places.start].hollow().is_empty() {
            return 0;
        }
        let near = self.grid.places_near(chunk, &self.reached);
        near.start.saturating_sub(places.start).min(column.layers.len())
    }

    /// Replaces the hidden blocks of one stored chunk with `filler`. Hidden space with nothing
    /// solid under it becomes air instead, so that an island in the void keeps its shape.
    ///
    /// The lowest `buried` layers are left as they are. That number must be at most
    /// [`Self::buried_layers`].
    pub fn hide(&self, chunk: IVec2, column: &mut ChunkColumn<u16>, buried: usize, filler: u16) {
        let chunk = self.grid.index(chunk);
        dispatch!(Isa::new(), _ => self.hide_in_vectors(chunk, column, buried, filler));
    }

    #[inline(always)]
    fn hide_in_vectors(
        &self,
        chunk: usize,
        column: &mut ChunkColumn<u16>,
        buried: usize,
        filler: u16,
    ) {
        let near = self.grid.places_near(chunk, &self.reached);
        let mut void = if buried == 0 { Mask::FULL } else { Mask::EMPTY };
        for (place, ids) in self.places_of(chunk, column).zip(&mut column.layers).skip(buried) {
            let layer = self.grid.layers[place];
            let mut shown = self.reached[place];
            if near.contains(&place) && !(!shown).is_empty() {
                let beside = self.grid.step(&self.reached, place, Layer::gaps, |_, _| Mask::FULL);
                shown |= beside & !layer.clear();
            }
            void = void & layer.hollow();
            if (shown | void).is_empty() {
                *ids = [filler; LAYER_BLOCKS];
            } else {
                replace(ids, !shown & !void, filler);
                replace(ids, !shown & void, 0);
            }
        }
    }
}

/// Sets the id of each of a layer's `blocks` to `replacement`.
#[inline(always)]
fn replace(ids: &mut [u16; LAYER_BLOCKS], blocks: Mask, replacement: u16) {
    if blocks.is_empty() {
        return;
    }
    let bits: [u16; 16] = std::array::from_fn(|x| 1 << x);
    for (z, row) in ids.as_chunks_mut::<16>().0.iter_mut().enumerate() {
        let mask = blocks.row(z);
        *row = std::array::from_fn(|x| if mask & bits[x] == 0 { row[x] } else { replacement });
    }
}

/// Runs the flood fills that find which cells can be seen into.
struct Search<'a> {
    grid: &'a Grid<'a>,
    wanted: ChunkRect,
    /// Whether no wider margin will be tried.
    is_last_try: bool,
}

impl Search<'_> {
    /// Finds the cells that can be seen into. Gives `None` if a wider margin is needed.
    #[inline(always)]
    fn run(&self, rule: Outdoors) -> Option<BlockSet> {
        let grid = self.grid;
        let hollow = |place: usize| grid.layers[place].hollow();
        let outdoors = self.outdoors(rule)?;
        let uncovered = self.uncovered(&outdoors);

        let mut above_ground = outdoors.clone();
        let sideways =
            |_: Layer, side: Face| if side.axis() == 1 { Mask::EMPTY } else { Mask::FULL };
        grid.flood(&mut above_ground, u32::MAX, sideways, |place| uncovered[place]);

        let mut reached = outdoors;
        grid.flood(&mut reached, SIGHT_STEPS, Layer::see_through, hollow);
        let indoors = |place: usize| above_ground[place] & hollow(place);
        grid.flood(&mut reached, u32::MAX, Layer::gaps_or_doors, indoors);

        // The door of a long hall may be outside the grid.
        let possible = if self.is_last_try { &above_ground } else { &uncovered };
        let from_outside = self.flood_from_outside(possible, &reached);
        if self.is_last_try {
            for chunk in grid.present() {
                for place in from_outside.lowest(chunk)..grid.places(chunk).end {
                    reached.insert(chunk, place, from_outside[place]);
                }
            }
        } else if self.wanted_chunks().any(|it| grid.places(it).contains(&from_outside.lowest(it)))
        {
            return None;
        }
        self.add_sunken_floors(&above_ground, &mut reached);
        Some(reached)
    }

    fn wanted_chunks(&self) -> impl Iterator<Item = usize> {
        self.wanted.chunks().map(|chunk| self.grid.index(chunk))
    }

    fn every_hollow(&self) -> BlockSet {
        let mut set = self.grid.empty_set();
        for chunk in self.grid.present() {
            // Skip the air under the world, or the world's underside would be shown.
            for place in self.grid.places_from_the_ground_up(chunk) {
                set.insert(chunk, place, self.grid.layers[place].hollow());
            }
        }
        set
    }

    /// Finds the blocks that are outdoors. Gives `None` if a wider margin is needed to tell a
    /// cavern from a sealed room.
    fn outdoors(&self, rule: Outdoors) -> Option<BlockSet> {
        let mut outdoors = sky::open_sky(self.grid);
        let mut space = WideSpace::new(self.grid, &outdoors);
        let mut open = Vec::new();
        for cavern in space.caverns(|chunk| self.wanted.contains(self.grid.position(chunk))) {
            let has_caverns = rule == Outdoors::Caverns && !cavern.reaches_the_void;
            let is_natural = cavern.span >= MIN_CAVERN_SPAN || cavern.reaches_the_worlds_edge;
            let is_under_a_vast_roof =
                self.is_last_try && cavern.is_wanted && space.leaves_above_ground(&cavern);
            if cavern.reaches_the_sky || has_caverns && is_natural || is_under_a_vast_roof {
                open.push(cavern);
            } else if has_caverns && cavern.is_wanted && cavern.leaves_the_grid && !self.is_last_try
            {
                return None;
            }
        }
        space.add_blocks(&open, &mut outdoors);
        Some(outdoors)
    }

    /// The blocks that have no terrain between them and the outdoors above. Terrain must be 3×3 blocks
    /// wide to count, so that the wall of a stone house is not taken for a hill. The sky above a chunk's
    /// highest obstruction is left out, since it is outdoors already.
    #[inline(always)]
    fn uncovered(&self, outdoors: &BlockSet) -> BlockSet {
        let grid = self.grid;
        let terrain = |place: usize| grid.layers[place].terrain();
        let wide_along_x = |place: usize| {
            let own = terrain(place);
            let west = terrain(grid.beside(place, Face::NegX));
            let east = terrain(grid.beside(place, Face::PosX));
            own & own.shift_east(west) & own.shift_west(east)
        };
        let mut uncovered = grid.empty_set();
        for chunk in grid.present() {
            let mut open = Mask::FULL;
            for place in (grid.places(chunk).start..=outdoors.full_from(chunk)).rev() {
                open |= outdoors[place];
                if !(open & terrain(place)).is_empty() {
                    let own = wide_along_x(place);
                    let north = wide_along_x(grid.beside(place, Face::NegZ));
                    let south = wide_along_x(grid.beside(place, Face::PosZ));
                    open = open & !(own & own.shift_south(north) & own.shift_north(south));
                }
                if !open.is_empty() {
                    uncovered.insert(chunk, place, open);
                } else if place <= outdoors.lowest(chunk) {
                    break;
                }
            }
        }
        uncovered
    }

    /// The `possible` blocks that have not been `reached`, and that someone could walk to from the
    /// outermost chunks of the grid.
    #[inline(always)]
    fn flood_from_outside(&self, possible: &BlockSet, reached: &BlockSet) -> BlockSet {
        let grid = self.grid;
        let allowed =
            |place: usize| possible[place] & grid.layers[place].hollow() & !reached[place];
        let mut set = grid.empty_set();
        for chunk in grid.present().filter(|&chunk| grid.is_outermost(chunk)) {
            for place in possible.lowest(chunk)..reached.full_from(chunk) {
                if !allowed(place).is_empty() {
                    set.insert(chunk, place, allowed(place));
                }
            }
        }
        grid.flood(&mut set, u32::MAX, Layer::gaps_or_doors, allowed);
        set
    }

    /// Adds to `reached` the blocks that can be seen straight down from the above-ground blocks in
    /// `reached`, to a depth of `SUNKEN_DEPTH`.
    #[inline(always)]
    fn add_sunken_floors(&self, above_ground: &BlockSet, reached: &mut BlockSet) {
        let grid = self.grid;
        // Only the wanted chunks and those that touch them can affect what is shown.
        let relevant = self.wanted.grown(1);
        for chunk in grid.present().filter(|&chunk| relevant.contains(grid.position(chunk))) {
            let end = grid.places(chunk).end.min(reached.full_from(chunk) + 1);
            for start in above_ground.lowest(chunk)..end {
                let mut rays = reached[start] & above_ground[start] & !reached[start - 1];
                rays = rays & grid.layers[start].clear();
                for place in (grid.places(chunk).start..start).rev().take(SUNKEN_DEPTH as usize) {
                    if rays.is_empty() {
                        break;
                    }
                    rays = rays & grid.layers[place].see_through(Face::PosY);
                    reached.insert(chunk, place, rays);
                    rays = rays & grid.layers[place].see_through(Face::NegY);
                }
            }
        }
    }
}
