//! Halves stored chunks, for coarser levels of detail.

use std::fmt;

use fearless_simd::{Level as Isa, dispatch};
use glam::IVec3;

use super::downsample::{BATCH_CELLS, halve};
use crate::voxel::Layout;
use crate::{AlphaMode, Block, BlockClass, BlockTable, ChunkError, ChunkView, LightBlocking};

// A cell is 0 if it is empty. Otherwise its low 16 bits are an id, and it has one of these flags.
const OPAQUE: u32 = 1 << 16;
const FLUID: u32 = 1 << 17;
const SEE_THROUGH: u32 = 1 << 18;

/// Makes chunks whose voxels are twice as large, for coarser levels of detail. Keep one for each
/// thread.
///
/// A coarse voxel is filled if at least four of its eight fine voxels are. It takes the commonest id
/// among those that are seen from above, so grass stays on top, and a fluid wins a tie. Cut-out and
/// translucent blocks other than fluids, such as glass, are ignored where four of the eight are
/// opaque, so they never make land see-through.
///
/// ```
/// use bitvox_mesh::{BlockTable, BlockType, ChunkView, Halver};
///
/// let table = BlockTable::new([BlockType::air(), BlockType::cube([0; 6])])?;
/// let mut halver = Halver::new(&table);
///
/// // Four chunks of stone under four of air become one chunk of the same size.
/// let mut ids = Vec::new();
/// let child = |[_, y, _]: [i32; 3]| Some(ChunkView::uniform(u16::from(y == 0), [32; 3]));
/// let coarse = halver.halve_eight(child, &mut ids)?.unwrap();
/// assert_eq!([15, 16].map(|y| coarse.get([31, y, 31])), [Some(1), Some(0)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Halver {
    /// The cell for each id.
    cells: Vec<u32>,
    /// The id that empty cells get.
    air: u16,
    /// The ids of one fine layer, with x running fastest.
    ids: Vec<u16>,
    /// The cells of the upper and the lower fine layer, each as its rows of even z and of odd z.
    layers: [[Vec<u32>; 2]; 2],
    carried: Vec<[u32; BATCH_CELLS]>,
}

impl Halver {
    /// A halver for the blocks of `table`. Cubes, fluids and shapes that stop light, such as slabs,
    /// count as filled. Other shapes, such as plants, count as the fluid that they stand in or as
    /// empty. A fluid becomes its source block, and empty voxels get the lowest id that is air.
    pub fn new(table: &BlockTable) -> Self {
        let blocks = || (0..=u16::MAX).map_while(|id| Some((id, table.entry(id)?)));
        let sources =
            Vec::from_iter(blocks().filter(|(_, block)| block.class == BlockClass::Source));
        let cells = blocks().map(|(id, block)| {
            let is_cube =
                matches!(block.class, BlockClass::Opaque | BlockClass::Glass | BlockClass::Lattice);
            let is_bulky = !block.parts.is_empty() && block.light_blocking >= LightBlocking::Bulky;
            if is_cube || is_bulky {
                let is_opaque = |facet: u32| table.facets[facet as usize].alpha == AlphaMode::Solid;
                let flag =
                    if block.facets(IVec3::ZERO).all(is_opaque) { OPAQUE } else { SEE_THROUGH };
                return flag | u32::from(id);
            }
            let source = block.fluid.and_then(|(fluid, _)| {
                sources.iter().find(|(_, source)| source.fluid.is_some_and(|(it, _)| it == fluid))
            });
            source.map_or(0, |&(id, _)| FLUID | u32::from(id))
        });
        Self::from_cells(cells.collect(), |id| table.kind(id))
    }

    /// A halver for the rule that you gave [`Mesher::with_blocks`](crate::Mesher::with_blocks).
    /// Opaque ids count as filled, translucent ones as fluids, and custom ones as empty.
    pub fn from_kinds(rule: impl FnMut(u16) -> Block) -> Self {
        let kinds = Vec::from_iter((0..=u16::MAX).map(rule));
        let cells = kinds.iter().zip(0..).map(|(kind, id)| match kind {
            Block::Opaque => OPAQUE | id,
            Block::Translucent => FLUID | id,
            Block::Air | Block::Custom => 0,
        });
        Self::from_cells(cells.collect(), |id| kinds[usize::from(id)])
    }

    fn from_cells(cells: Vec<u32>, kind: impl Fn(u16) -> Block) -> Self {
        let empty = (0..=u16::MAX).zip(&cells).filter(|&(_, &cell)| cell == 0).map(|(id, _)| id);
        let air = empty.min_by_key(|&id| kind(id) != Block::Air).unwrap_or(0);
        Self { cells, air, ids: Vec::new(), layers: Default::default(), carried: Vec::new() }
    }

    /// Replaces `ids` with a chunk that has half as many voxels as `chunk` along each side, and
    /// returns a view of it. In `ids`, x runs fastest, then z, then y.
    ///
    /// # Errors
    /// If a side is odd, or a size, a palette index or an id is wrong. `ids` is then empty.
    pub fn halve<'out>(
        &mut self,
        chunk: ChunkView,
        ids: &'out mut Vec<u16>,
    ) -> Result<ChunkView<'out>, ChunkError> {
        ids.clear();
        chunk.check()?;
        let size = chunk.size();
        if size.iter().any(|side| side % 2 == 1) {
            return Err(ChunkError::OddSize { size });
        }
        self.halve_box(&[([0; 3], chunk)], size.map(|side| side / 2), ids)
    }

    /// Replaces `ids` with one chunk that stands for 2×2×2 chunks and has their size, and returns a
    /// view of it. In `ids`, x runs fastest, then z, then y.
    ///
    /// `chunk_at` is asked for the offsets from `[0; 3]` to `[1; 3]`, and `None` is air. If all
    /// eight are `None`, so is the result. Sides may be odd.
    ///
    /// # Errors
    /// If a size, a palette index or an id is wrong. `ids` is then empty.
    pub fn halve_eight<'a, 'out>(
        &mut self,
        mut chunk_at: impl FnMut([i32; 3]) -> Option<ChunkView<'a>>,
        ids: &'out mut Vec<u16>,
    ) -> Result<Option<ChunkView<'out>>, ChunkError> {
        ids.clear();
        let offsets: [_; 8] =
            std::array::from_fn(|n| [n & 1, n >> 2, n >> 1 & 1].map(|at| at as i32));
        let chunks = offsets.map(|offset| (offset, chunk_at(offset)));
        let Some(first) = chunks.iter().find_map(|&(_, chunk)| chunk) else { return Ok(None) };
        first.check()?;
        let expected = first.size();
        let air = ChunkView::uniform(self.air, expected);
        let chunks = chunks.map(|(offset, chunk)| (offset, chunk.unwrap_or(air)));
        if let Some(&(offset, chunk)) = chunks.iter().find(|(_, chunk)| chunk.size() != expected) {
            return Err(ChunkError::NeighbourSize { offset, size: chunk.size(), expected });
        }
        self.halve_box(&chunks, expected, ids).map(Some)
    }

    /// Halves the box that `chunks` make up, given their offsets, to `size` voxels.
    fn halve_box<'out>(
        &mut self,
        chunks: &[([i32; 3], ChunkView)],
        size: [usize; 3],
        ids: &'out mut Vec<u16>,
    ) -> Result<ChunkView<'out>, ChunkError> {
        let [width, height, depth] = size;
        let batches = (width * depth).div_ceil(BATCH_CELLS);
        self.ids.resize(4 * width * depth, 0);
        for rows in self.layers.as_flattened_mut() {
            rows.resize(2 * BATCH_CELLS * batches, 0);
        }
        self.carried.clear();
        self.carried.resize(batches, [0; BATCH_CELLS]);
        ids.resize(width * height * depth, 0);
        let result = dispatch!(Isa::new(), _ => self.halve_layers(chunks, size, ids));
        result.inspect_err(|_| ids.clear())?;
        ChunkView::dense(ids, size, Layout::contiguous(size).strides)
    }

    #[inline(always)]
    fn halve_layers(
        &mut self,
        chunks: &[([i32; 3], ChunkView)],
        [width, _, depth]: [usize; 3],
        ids: &mut [u16],
    ) -> Result<(), ChunkError> {
        let air = self.air;
        let id_of = |cell: u32| if cell == 0 { air } else { cell as u16 };
        let mut may_carry = false;
        for (y, out) in ids.chunks_exact_mut(width * depth).enumerate().rev() {
            let upper = self.read_layer(chunks, 2 * y + 1, 2 * width, 0)?;
            let lower = self.read_layer(chunks, 2 * y, 2 * width, 1)?;
            // Most layers are all air or all rock.
            if let Some(cell) = upper.filter(|_| upper == lower && !may_carry) {
                out.fill(id_of(cell));
                continue;
            }
            may_carry = upper.is_none() || lower.is_none();
            for (rows, cell) in self.layers.iter_mut().zip([upper, lower]) {
                if let Some(cell) = cell {
                    rows[0].fill(cell);
                    rows[1].fill(cell);
                }
            }
            let batches = out.chunks_mut(BATCH_CELLS).zip(&mut self.carried);
            for (batch, (out, carried)) in batches.enumerate() {
                let [[a, b], [c, d]] = &mut self.layers;
                let mut rows = [a, b, c, d].map(|rows| &mut rows.as_chunks_mut().0[batch]);
                remove_see_through(&mut rows, carried);
                let [a, b, c, d] = rows;
                let cells = halve([a, b], [c, d], carried, |cell| cell & FLUID != 0);
                for (id, cell) in out.iter_mut().zip(cells) {
                    *id = id_of(cell);
                }
            }
        }
        Ok(())
    }

    /// Reads the fine layer at `y`, which is `width` voxels wide. Returns its cell if it has only
    /// one id, and otherwise writes it to `layers[slot]`.
    #[inline(always)]
    fn read_layer(
        &mut self,
        chunks: &[([i32; 3], ChunkView)],
        y: usize,
        width: usize,
        slot: usize,
    ) -> Result<Option<u32>, ChunkError> {
        let [side_x, side_y, side_z] = chunks[0].1.size();
        let to = Layout { size: [side_x, 1, side_z], strides: [1, self.ids.len(), width] };
        for (offset, chunk) in chunks.iter().filter(|(offset, _)| offset[1] as usize == y / side_y)
        {
            let start = to.index([offset[0] as usize * side_x, 0, offset[2] as usize * side_z]);
            chunk.copy_box(*offset, [0, y % side_y, 0], to, &mut self.ids[start..])?;
        }
        let lowest = self.ids.iter().fold(u16::MAX, |a, &b| a.min(b));
        let highest = self.ids.iter().fold(0, |a, &b| a.max(b));
        let Some(cells) = self.cells.get(..=usize::from(highest)) else {
            let index = self.ids.iter().position(|&id| id == highest).expect("a voxel has the id");
            let offset = [index % width / side_x, y / side_y, index / width / side_z];
            let offset = Some(offset.map(|at| at as i32));
            return Err(ChunkError::UnknownId { offset, id: highest, blocks: self.cells.len() });
        };
        if lowest == highest {
            return Ok(Some(cells[usize::from(highest)]));
        }
        for (z, ids) in self.ids.chunks_exact(width).enumerate() {
            for (cell, &id) in self.layers[slot][z % 2][z / 2 * width..].iter_mut().zip(ids) {
                *cell = cells[usize::from(id)];
            }
        }
        Ok(None)
    }
}

/// Empties the see-through cells of a batch that could replace an opaque one: those that are carried
/// from above, and those in a coarse cell that its opaque cells fill by themselves.
#[inline(always)]
fn remove_see_through(
    rows: &mut [&mut [u32; 2 * BATCH_CELLS]; 4],
    carried: &mut [u32; BATCH_CELLS],
) {
    for cell in carried {
        *cell = if *cell & SEE_THROUGH == 0 { *cell } else { 0 };
    }
    let mut opaque = [0; 2 * BATCH_CELLS];
    let mut flags = 0;
    for row in &*rows {
        for (sum, cell) in opaque.iter_mut().zip(row.iter()) {
            *sum += cell & OPAQUE;
            flags |= cell;
        }
    }
    if flags & SEE_THROUGH == 0 {
        return;
    }
    for pair in opaque.as_chunks_mut::<2>().0 {
        *pair = [pair[0] + pair[1]; 2];
    }
    for row in rows {
        for (cell, sum) in row.iter_mut().zip(&opaque) {
            *cell = if (*cell & SEE_THROUGH != 0) & (*sum >= 4 * OPAQUE) { 0 } else { *cell };
        }
    }
}

impl fmt::Debug for Halver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Halver").field("air", &self.air).finish_non_exhaustive()
    }
}
