//! A box of sorted block ids inside one layer of padding, and its reduction to cubes.

use fearless_simd::prelude::*;
use fearless_simd::{Level as Isa, dispatch, u16x32};

use super::{BlockClass, BlockTable, Patch};
use crate::ambient_occlusion::CornerAo;
use crate::bits::Bits;
use crate::world::merge_skirt;
use crate::{AIR, Face, Layout, PADDED};

/// The number of ids in one vector.
const LANES: usize = 32;

/// Up to 62³ sorted ids inside one layer of padding. Whatever its size, the box has the strides of
/// [`Layout::CHUNK`], so a cell's index holds its coordinates in fixed bits.
#[derive(Clone, Copy)]
pub struct PaddedBlocks<'a> {
    /// The ids, up to the end of the box's last row of 64. Those outside the box may be anything.
    pub(super) ids: &'a [u16],
    /// The number of cells along x, y and z, padding included.
    pub(super) size: [usize; 3],
}

impl<'a> PaddedBlocks<'a> {
    /// A whole chunk of 62³ ids and its padding.
    #[inline]
    pub fn whole(ids: &'a [u16; PADDED * PADDED * PADDED]) -> Self {
        Self { ids, size: [PADDED; 3] }
    }

    /// The same box, cut down to its last layer and its last row that are not all air. It has the same
    /// faces, and meshing it touches less memory.
    #[must_use]
    pub fn trimmed(self) -> Self {
        let [width, height, depth] = self.size;
        let rows = self.ids.as_chunks::<PADDED>().0;
        let is_air = |y: usize, z: usize| rows[PADDED * y + z] == [u16::from(AIR); PADDED];
        let last_y = (1..height - 1).rfind(|&y| !(1..depth - 1).all(|z| is_air(y, z))).unwrap_or(1);
        let last_z = (1..depth - 1).rfind(|&z| !(1..=last_y).all(|y| is_air(y, z))).unwrap_or(1);
        Self { size: [width, last_y + 2, last_z + 2], ..self }
    }

    pub(super) fn layout(self) -> Layout {
        Layout { size: self.size, ..Layout::CHUNK }
    }

    /// Writes to `cubes` the ids that the cube mesher should see: flowing fluids and the blocks that
    /// stand in a fluid become that fluid's source block, and other shaped blocks become air.
    ///
    /// Replaces `shaped_cells` with the indices of the cells that the cube mesher cannot handle
    /// alone, in ascending order. Those are the cells just named, and lattices.
    pub fn write_cube_ids(
        self,
        table: &BlockTable,
        cubes: &mut Vec<u16>,
        shaped_cells: &mut Vec<u32>,
    ) {
        if cubes.len() < self.ids.len() {
            // Unlike `resize`, this leaves the memory untouched until it is used.
            *cubes = vec![0; self.ids.len()];
        }
        shaped_cells.clear();
        dispatch!(Isa::new(), simd => self.copy_and_find(simd, table, cubes, shaped_cells));
        for index in shaped_cells.iter().map(|&index| index as usize) {
            let entry = table.sorted_entry(self.ids[index]);
            if entry.class != BlockClass::Lattice {
                cubes[index] = entry.fluid.map_or(AIR.into(), |(fluid, _)| fluid.id());
            }
        }
    }

    /// Gives `emit` the patches of the opaque cubes on one side of the box that the padding hides.
    pub(super) fn skirt(self, table: &BlockTable, side: Face, mut emit: impl FnMut(Patch)) {
        let [width, height, depth] = side.to_plane(self.size).map(|padded| padded - 2);
        let slice = if side.is_positive() { depth } else { 1 };
        let index = |[u, v]: [usize; 2]| Layout::CHUNK.index(side.to_xyz(u + 1, v + 1, slice));
        let first_opaque = table.first_id(BlockClass::Opaque);
        let hidden_id = |cell: [usize; 2]| {
            let id = self.ids[index(cell)];
            let outside = table.sorted_entry(self.ids[Layout::CHUNK.step(index(cell), side)]);
            let is_hidden = outside.full_sides >> side.opposite() as u8 & 1 == 1;
            (id >= first_opaque && is_hidden).then_some(id)
        };
        merge_skirt([width, height], hidden_id, |first, size, id| {
            let patch = Patch::new(index(first), table.sorted_entry(id).side(side), CornerAo::OPEN);
            emit(patch.with_size(size.map(|cells| cells as u8)));
        });
    }

    /// Copies the ids to `cubes`, and lists the shaped cells.
    #[inline(always)]
    fn copy_and_find<S: Simd>(
        self,
        simd: S,
        table: &BlockTable,
        cubes: &mut [u16],
        shaped_cells: &mut Vec<u32>,
    ) {
        let first_shaped = table.first_id(BlockClass::Lattice);
        let shaped_count = table.first_id(BlockClass::Opaque) - first_shaped;
        let [width, height, depth] = self.size;
        let in_box = u64::MAX >> (PADDED - width);
        let rows = self.ids.as_chunks::<PADDED>().0;
        let cube_rows = cubes.as_chunks_mut::<PADDED>().0;
        for y in 0..height {
            for row in PADDED * y..PADDED * y + depth {
                let mut shaped = 0;
                for x in [0, LANES] {
                    if x < width {
                        let ids = u16x32::from_slice(simd, &rows[row][x..x + LANES]);
                        ids.store_slice(&mut cube_rows[row][x..x + LANES]);
                        shaped |= (ids - first_shaped).simd_lt(shaped_count).to_bitmask() << x;
                    }
                }
                for x in Bits(shaped & in_box) {
                    shaped_cells.push((PADDED * row + x) as u32);
                }
            }
        }
    }
}
