//! Lights a stored chunk from the chunks around and above it.

use std::fmt;
use std::ops::RangeInclusive;

use fearless_simd::{Level as Isa, dispatch};

use super::bulky::BulkyLight;
use super::chunk_light::{Cell, ChunkLight, Light};
use super::heightmap::SkyHeightmap;
use super::obstacles::{LightProperties, Obstacles};
use super::propagation::{Falloff, Stepped};
use super::solver::{LightSolver, overlap};
use crate::voxel::Layout;
use crate::world::id_masks::{IdRows, listed_ids};
use crate::{BlockTable, ChunkError, ChunkView, dirty_chunks};

/// Computes the sky light and block light of chunks. Keep one for each thread.
///
/// A chunk's light depends only on the voxels within [`REACH`](Self::REACH) of it, and on those
/// above them. So your engine need not store light, chunks can be lit in any order, and neighbours
/// always agree at their borders.
///
/// ```
/// use bitvox_mesh::{BlockTable, BlockType, ChunkLight, ChunkView, Lighter};
///
/// let table = BlockTable::new([BlockType::air(), BlockType::cube([0; 6])])?;
/// // An empty chunk, under a roof that ends where the chunks towards +x start.
/// let world = |[x, y, _]: [i32; 3]| Some(ChunkView::uniform(u16::from(y == 1 && x < 1), [32; 3]));
///
/// let mut light = ChunkLight::default();
/// Lighter::default().light_chunk(&table, 1, world, &mut light)?;
/// assert_eq!([32, 31, 30, 0].map(|x| light.get([x, 5, 5]).sky), [255, 238, 221, 0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Default)]
pub struct Lighter {
    /// The solver for chunks up to 32 voxels wide.
    narrow: LightSolver<Stepped, 64, 1>,
    wide: LightSolver<Stepped, 96, 1>,
    scratch: Scratch,
}

#[derive(Default)]
struct Scratch {
    ids: Vec<u16>,
    obstacles: Obstacles<1>,
    heightmap: SkyHeightmap,
    bulky: BulkyLight,
}

impl Lighter {
    /// How many voxels beyond a chunk, along each axis, can affect its light.
    pub const REACH: usize = Stepped::MARGIN + 1;
    /// The largest `chunks_above` that [`light_chunk`](Self::light_chunk) accepts.
    pub const MAX_CHUNKS_ABOVE: usize = 4096;

    /// Replaces `light` with that of the chunk at the offset `[0; 3]`.
    ///
    /// `chunk_at` gives the chunk at an offset, and `None` is air. It is asked for the chunks within
    /// [`REACH`](Self::REACH), which are the 26 neighbours if no side is under 16. It is also asked
    /// for those above them, but for no offset higher than `chunks_above`: there is only sky. So
    /// pass the number of chunks between this one and the top of your world.
    ///
    /// If the chunk itself is `None`, `light` becomes its default. To light an empty chunk, give a
    /// uniform view of air.
    ///
    /// # Errors
    /// If a size, a palette index or an id is wrong, or `chunks_above` is over 4,096. `light` is
    /// then its default. All of the chunk's own voxels are checked. Those of another chunk are
    /// checked only where they are read, and none is read if the chunk's palette is enough to show
    /// how it obstructs light.
    pub fn light_chunk<'a>(
        &mut self,
        table: &BlockTable,
        chunks_above: usize,
        mut chunk_at: impl FnMut([i32; 3]) -> Option<ChunkView<'a>>,
        light: &mut ChunkLight,
    ) -> Result<(), ChunkError> {
        light.fill([0; 3], Light::SKY);
        if chunks_above > Self::MAX_CHUNKS_ABOVE {
            return Err(ChunkError::ChunksAbove { chunks_above });
        }
        let Some(middle) = chunk_at([0; 3]) else { return Ok(()) };
        middle.check()?;
        middle.check_indices()?;
        let mut world = Surroundings {
            table,
            chunk_at: &mut chunk_at,
            size: middle.size(),
            top: chunks_above as i32,
            scratch: &mut self.scratch,
        };
        if world.size[0] <= 32 {
            world.light(&mut self.narrow, light)
        } else {
            world.light(&mut self.wide, light)
        }
    }

    /// The indices of the chunks to light again after `voxel` has changed, each once. They include
    /// all the chunks whose meshes the voxel touches.
    ///
    /// The edit may have opened or closed the sky for the voxels under it. `bottom` is the y at which
    /// that ends: the y of the first block under `voxel` that hides the sky. Any lower y, such as
    /// the floor of your world, is right too, but lists more chunks.
    ///
    /// ```
    /// use bitvox_mesh::Lighter;
    ///
    /// // A torch on the ground, in the middle of a chunk of 64³.
    /// assert!(Lighter::dirty_chunks([32, 32, 32], [64; 3], 31).eq([[0, 0, 0]]));
    /// ```
    ///
    /// # Panics
    /// If a side of `chunk_size` is 0.
    pub fn dirty_chunks(
        voxel: [i32; 3],
        chunk_size: [usize; 3],
        bottom: i32,
    ) -> impl Iterator<Item = [i32; 3]> + Clone {
        let low = [voxel[0], bottom.min(voxel[1]), voxel[2]];
        let near = dirty_chunks(voxel, chunk_size, Self::REACH);
        let [_, top, _] = near.clone().last().expect("a voxel is in a chunk");
        let [_, floor, _] =
            dirty_chunks(low, chunk_size, Self::REACH).next().expect("a voxel is in a chunk");
        let columns = near.filter(move |&[_, y, _]| y == top);
        // Light steps through faces, so its distance is the sum of those along the three axes.
        let is_reached = move |chunk: &[i32; 3]| {
            let steps = [0, 1, 2].map(|axis| {
                let side = chunk_size[axis] as i128;
                let first = i128::from(chunk[axis]) * side;
                (first - 1 - i128::from(voxel[axis]))
                    .max(i128::from(low[axis]) - first - side)
                    .max(0)
            });
            steps.iter().sum::<i128>() <= Stepped::MARGIN as i128
        };
        (floor..=top)
            .rev()
            .flat_map(move |y| columns.clone().map(move |[x, _, z]| [x, y, z]))
            .filter(is_reached)
    }
}

impl fmt::Debug for Lighter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Lighter").finish_non_exhaustive()
    }
}

/// The chunks around the one that is being lit. Positions count from that chunk's lowest voxel.
struct Surroundings<'a, 'b> {
    table: &'b BlockTable,
    chunk_at: &'b mut dyn FnMut([i32; 3]) -> Option<ChunkView<'a>>,
    /// The size of each chunk.
    size: [usize; 3],
    /// The y offset of the highest chunks that may hold blocks.
    top: i32,
    scratch: &'b mut Scratch,
}

/// The part of one chunk that is read, along one axis.
#[derive(Clone, Copy)]
struct Span {
    /// The chunk's offset.
    offset: i32,
    /// The first coordinate in that chunk.
    low: usize,
    len: usize,
    /// The first coordinate, counted from the chunk that is being lit.
    start: i32,
}

impl Surroundings<'_, '_> {
    fn light<const WIDTH: usize>(
        &mut self,
        solver: &mut LightSolver<Stepped, WIDTH, 1>,
        light: &mut ChunkLight,
    ) -> Result<(), ChunkError> {
        let padded = self.size.map(|side| side + 2);
        solver.begin(padded);
        self.scratch.bulky.begin(padded);
        for z in self.offsets(2) {
            for x in self.offsets(0) {
                self.add_column(self.span(0, x), self.span(2, z), solver)?;
            }
        }
        if !solver.has_lamps()
            && let Some(sky) = solver.uniform_sky()
        {
            light.fill(self.size, Light { sky, block: 0 });
        } else {
            solver.solve_with(&mut self.scratch.bulky, self.table);
            write_light(solver, &self.scratch.bulky, self.table, self.size, light);
        }
        Ok(())
    }

    /// The offsets along one axis of the chunks that are within reach.
    fn offsets(&self, axis: usize) -> RangeInclusive<i32> {
        let count = Lighter::REACH.div_ceil(self.size[axis]) as i32;
        -count..=count
    }

    /// The part of the chunk at `offset` that is within reach along one axis.
    fn span(&self, axis: usize, offset: i32) -> Span {
        let side = self.size[axis];
        let origin = offset * side as i32;
        let inside = overlap(origin + Lighter::REACH as i32, side, side + 2 * Lighter::REACH);
        Span { offset, low: inside.start, len: inside.len(), start: origin + inside.start as i32 }
    }

    /// Gives `solver` the obstacles and the sky heights of one column of chunks.
    fn add_column<const WIDTH: usize>(
        &mut self,
        x: Span,
        z: Span,
        solver: &mut LightSolver<Stepped, WIDTH, 1>,
    ) -> Result<(), ChunkError> {
        let height = self.size[1];
        let ceiling = (height + Lighter::REACH) as i32;
        self.scratch.heightmap.reset([x.len, z.len], -(Lighter::REACH as i32)..ceiling);
        // The voxels above the reach matter only where they hide the sky.
        for offset in ceiling / height as i32..=self.top {
            if self.scratch.heightmap.is_covered() {
                break;
            }
            let start = ceiling.max(offset * height as i32);
            let low = start as usize % height;
            if self.read([x, Span { offset, low, len: height - low, start }, z])? {
                self.scratch.heightmap.cover(&self.scratch.obstacles, start);
            }
        }
        // The solver's box starts at the voxel [-1; 3].
        for offset in self.offsets(1).rev() {
            let y = self.span(1, offset);
            if offset <= self.top && self.read([x, y, z])? {
                self.scratch.heightmap.cover(&self.scratch.obstacles, y.start);
                solver.add_obstacles(&self.scratch.obstacles, [x, y, z].map(|span| span.start + 1));
                let low = [x, y, z].map(|span| (span.start + Lighter::REACH as i32) as u8);
                for &(at, closed_sides, id) in &self.scratch.obstacles.bulky {
                    let at = [0, 1, 2].map(|axis| low[axis] + at[axis]);
                    self.scratch.bulky.add(at, id, closed_sides);
                }
            }
        }
        solver.add_sky(&self.scratch.heightmap, [x.start + 1, 1, z.start + 1]);
        Ok(())
    }

    /// Reads part of a chunk into the scratch obstacles. Returns false, and reads nothing, if it is
    /// plain that the part has no effect on light.
    fn read(&mut self, part: [Span; 3]) -> Result<bool, ChunkError> {
        let offset = part.map(|span| span.offset);
        let size = part.map(|span| span.len);
        let Some(chunk) = (self.chunk_at)(offset) else { return Ok(false) };
        if chunk.size() != self.size {
            let size = chunk.size();
            return Err(ChunkError::NeighbourSize { offset, size, expected: self.size });
        }
        let table = self.table;
        let Scratch { ids, obstacles, .. } = self.scratch;
        match listed_ids(&chunk).and_then(|ids| shared_properties(table, ids)) {
            Some(block) if block.masks() == [false; 3] => return Ok(false),
            Some(block) => obstacles.fill(size, block),
            None => {
                let rows =
                    IdRows::from_chunk(&chunk, offset, part.map(|span| span.low), size, ids)?;
                obstacles.scan(rows, |id| properties(table, id)).map_err(|id| {
                    ChunkError::UnknownId { offset: Some(offset), id, blocks: table.len() }
                })?;
            }
        }
        Ok(true)
    }
}

#[inline(always)]
fn properties(table: &BlockTable, id: u16) -> Option<LightProperties<1>> {
    table.entry(id).map(|block| LightProperties::from_block(block, || [17 * block.lamp.0]))
}

/// The properties of the first of `ids`, if all of them stop light alike and none is a lamp or
/// bulky. Most chunks under the ground have such a palette, and need not be unpacked.
fn shared_properties(table: &BlockTable, ids: &[u16]) -> Option<LightProperties<1>> {
    let first = properties(table, ids[0])?;
    let masks @ [_, _, is_lamp_or_bulky] = first.masks();
    let is_alike = |&id: &u16| properties(table, id).is_some_and(|block| block.masks() == masks);
    (!is_lamp_or_bulky && ids.iter().all(is_alike)).then_some(first)
}

/// Copies the solver's result to `light`, for a chunk of `size`.
fn write_light<const WIDTH: usize>(
    solver: &LightSolver<Stepped, WIDTH, 1>,
    bulky: &BulkyLight,
    table: &BlockTable,
    size: [usize; 3],
    light: &mut ChunkLight,
) {
    let layout = Layout::contiguous(size.map(|side| side + 2));
    let [width, height, depth] = layout.size;
    dispatch!(Isa::new(), _ => light.write(size, #[inline(always)] |cells| {
        cells.reserve(width * height * depth);
        for y in 0..height {
            for z in 0..depth {
                let row = solver.row(y, z);
                let mut packed = [Cell::new(Light::SKY, 0); WIDTH];
                for (x, cell) in packed.iter_mut().enumerate() {
                    let light = Light { sky: row.sky[x], block: row.lamps[0][x] };
                    *cell = Cell::new(light, !row.passable[x] & Cell::ALL_SIDES);
                }
                cells.extend_from_slice(&packed[Stepped::MARGIN..][..width]);
            }
        }
        for (voxel, [sky, block], closed_sides) in bulky.lit_blocks(table) {
            cells[layout.index(voxel)] = Cell::new(Light { sky, block }, closed_sides);
        }
    }));
}
