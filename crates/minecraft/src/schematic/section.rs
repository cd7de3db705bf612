//! One section of a sparse grid: the blocks in a cube of 16³ cells, stored as the box round them.

use bitvox_core::Aabb;
use glam::IVec3;

use super::grid::AIR;
use crate::anvil::chunk::SECTION_SIDE;

/// The most cells in a row of a section.
pub(super) const ROW_CELLS: usize = SECTION_SIDE as usize;

/// A box of at most 16³ cells, with a block on each of its six sides.
pub(super) struct Section {
    bounds: Aabb,
    /// A value for each cell of `bounds`, in the order of [`Aabb::cells`].
    cells: Box<[u16]>,
}

/// The first cell and the values of each row of `part`, in an array that covers `area`.
#[inline(always)]
fn rows(cells: &[u16], area: Aabb, part: Aabb) -> impl Iterator<Item = (IVec3, &[u16])> {
    let width = part.size().x as usize;
    part.rows().map(move |first| (first, &cells[area.index_of(first)..][..width]))
}

/// Merges a row into `columns` with a bitwise OR, and says whether the row has a block.
#[inline(always)]
fn merge_row(columns: &mut [u16; ROW_CELLS], row: &[u16]) -> bool {
    let mut merged = AIR;
    for (column, &value) in columns.iter_mut().zip(row) {
        *column |= value;
        merged |= value;
    }
    merged != AIR
}

/// The box round the blocks in `part` of an array that covers `area`.
fn find_bounds(cells: &[u16], area: Aabb, part: Aabb) -> Option<Aabb> {
    let mut columns = [AIR; ROW_CELLS];
    let mut low = IVec3::MAX;
    let mut high = IVec3::MIN;
    rows(cells, area, part).for_each(|(first, row)| {
        // A row of known length compiles to a few vector instructions.
        let has_block = match row.first_chunk::<ROW_CELLS>() {
            Some(whole) => merge_row(&mut columns, whole),
            None => merge_row(&mut columns, row),
        };
        if has_block {
            low = low.min(first);
            high = high.max(first);
        }
    });
    low.x = part.low.x + columns.iter().position(|&column| column != AIR)? as i32;
    high.x = part.low.x + columns.iter().rposition(|&column| column != AIR)? as i32;
    Some(Aabb::from_corners(low, high))
}

impl Section {
    /// Copies the blocks in `part` of an array that covers `area`, or gives `None` if that part has
    /// none. `part` must be inside `area`, and from 1 to 16 cells along each side.
    pub fn from_array(cells: &[u16], area: Aabb, part: Aabb) -> Option<Self> {
        let bounds = find_bounds(cells, area, part)?;
        let mut copy = Vec::with_capacity(bounds.volume());
        rows(cells, area, bounds).for_each(|(_, row)| copy.extend_from_slice(row));
        Some(Self { bounds, cells: copy.into() })
    }

    /// The blocks inside `within`, which must overlap the section, or `None` if there are none.
    pub fn cropped(&self, within: Aabb) -> Option<Self> {
        Self::from_array(&self.cells, self.bounds, self.bounds.intersection(within))
    }

    /// Adds the blocks of another section at the same position, which replace this one's.
    pub fn overlay(&mut self, other: &Self) {
        let bounds = self.bounds.union(other.bounds);
        if bounds != self.bounds {
            let grown = Self { bounds, cells: vec![AIR; bounds.volume()].into() };
            let old = std::mem::replace(self, grown);
            self.overlay(&old);
        }
        for (first, row) in other.rows(other.bounds) {
            for (cell, &value) in self.cells[bounds.index_of(first)..].iter_mut().zip(row) {
                *cell = if value == AIR { *cell } else { value };
            }
        }
    }

    /// Moves the blocks by `offset`.
    pub fn translate(&mut self, offset: IVec3) {
        self.bounds.low += offset;
        self.bounds.high += offset;
    }

    /// The box round the blocks.
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// A value for each cell of [`Self::bounds`], in the order of [`Aabb::cells`].
    pub fn cells(&self) -> &[u16] {
        &self.cells
    }

    /// The value at any position.
    pub fn get(&self, at: IVec3) -> u16 {
        if self.bounds.contains(at) { self.cells[self.bounds.index_of(at)] } else { AIR }
    }

    /// The first cell and the values of each row along x, cut to `within`, which must overlap the
    /// section.
    #[inline(always)]
    pub fn rows(&self, within: Aabb) -> impl Iterator<Item = (IVec3, &[u16])> {
        rows(&self.cells, self.bounds, self.bounds.intersection(within))
    }

    /// Whether there is a block inside `within`, which must overlap the section.
    pub fn has_block_in(&self, within: Aabb) -> bool {
        self.rows(within).any(|(_, row)| row.iter().any(|&value| value != AIR))
    }
}
