//! A sparse grid of 16-bit values, whose memory and time follow its blocks and not their box.
//!
//! Space is divided into *sections* of 16³ cells. A section with no block is not stored, and any other
//! stores only the box round its blocks. So a lone block takes one cell, and a flat floor one layer.

use bitvox_core::Aabb;
use foldhash::HashMap;
use glam::IVec3;

use super::error::{MAX_CELLS, MAX_SECTIONS, SchematicError};
use super::section::Section;
use crate::anvil::chunk::SECTION_SIDE;

/// The value of a cell that has no block.
pub(super) const AIR: u16 = 0;
/// The most cells that [`SparseGrid::fill`] holds in its buffer.
const MAX_BATCH_CELLS: i64 = if cfg!(test) { 1 << 16 } else { 1 << 25 };

/// A value for each position in space, which is [`AIR`] unless it has been set.
///
/// Positions must be within ±2³⁰. Sections are visited in an order that depends only on the calls
/// that built the grid.
#[derive(Default)]
pub(super) struct SparseGrid {
    sections: Vec<Section>,
    /// Each section's index in `sections`, by its position in sections from `origin`.
    indices: HashMap<IVec3, usize>,
    /// The lowest corner of the section at position 0.
    origin: IVec3,
    /// The box round all the blocks.
    bounds: Option<Aabb>,
    /// The total number of cells in `sections`.
    stored_cells: usize,
}

impl SparseGrid {
    /// Makes a grid from positions and their values. If a position is repeated, its last value wins.
    pub fn from_points(mut points: Vec<(IVec3, u16)>) -> Result<Self, SchematicError> {
        let mut grid = Self::default();
        points.sort_by_key(|&(at, _)| grid.section_position(at).to_array());
        let mut cells = Vec::new();
        let mut rest = &points[..];
        while let Some(&(first, _)) = rest.first() {
            let position = grid.section_position(first);
            let count = rest.iter().take_while(|(at, _)| grid.section_position(*at) == position);
            let (group, later) = rest.split_at(count.count());
            let boxes = group.iter().map(|&(at, _)| Aabb::from_corners(at, at));
            let area = boxes.fold(Aabb::from_corners(first, first), Aabb::union);
            cells.clear();
            cells.resize(area.volume(), AIR);
            for &(at, value) in group {
                cells[area.index_of(at)] = value;
            }
            grid.paste(area, &cells)?;
            rest = later;
        }
        Ok(grid)
    }

    /// Adds the blocks of a box, which replace any that are there. Air replaces nothing.
    ///
    /// Each call of `read` must fill its argument with the next cells of the box, in the order of
    /// [`Aabb::cells`]. The box is read a part at a time, so its air never has to fit in memory.
    pub fn fill(
        &mut self,
        area: Aabb,
        mut read: impl FnMut(&mut [u16]) -> Result<(), SchematicError>,
    ) -> Result<(), SchematicError> {
        if area.is_empty() {
            return Ok(());
        }
        // A batch is as many whole layers as fit in the buffer, or else some rows of one layer.
        let size = area.size().as_i64vec3();
        let layers = (MAX_BATCH_CELLS / (size.x * size.z)).clamp(1, SECTION_SIDE.into()) as i32;
        let rows = (MAX_BATCH_CELLS / size.x).clamp(1, size.z) as i32;
        let mut cells = Vec::new();
        for y in (area.low.y..area.high.y).step_by(layers as usize) {
            for z in (area.low.z..area.high.z).step_by(rows as usize) {
                let low = IVec3::new(area.low.x, y, z);
                let high = area.high.min(IVec3::new(area.high.x, y + layers, z + rows));
                let batch = Aabb { low, high };
                cells.resize(batch.volume(), AIR);
                read(&mut cells)?;
                self.paste(batch, &cells)?;
            }
        }
        Ok(())
    }

    /// Adds the blocks of an array, which has a value for each cell of `area`.
    pub fn paste(&mut self, area: Aabb, cells: &[u16]) -> Result<(), SchematicError> {
        for position in self.section_positions(area).cells() {
            let low = self.origin + position * SECTION_SIDE;
            let part = area.intersection(Aabb { low, high: low + SECTION_SIDE });
            if let Some(section) = Section::from_array(cells, area, part) {
                self.add(position, section)?;
            }
        }
        Ok(())
    }

    /// Adds a section, on top of any that is already at `position`.
    fn add(&mut self, position: IVec3, section: Section) -> Result<(), SchematicError> {
        self.bounds = Some(section.bounds().union(self.bounds.unwrap_or(section.bounds())));
        if let Some(&index) = self.indices.get(&position) {
            let old = &mut self.sections[index];
            self.stored_cells -= old.cells().len();
            old.overlay(&section);
            self.stored_cells += old.cells().len();
        } else {
            self.stored_cells += section.cells().len();
            self.indices.insert(position, self.sections.len());
            self.sections.push(section);
        }
        if self.stored_cells > MAX_CELLS || self.sections.len() > MAX_SECTIONS {
            return Err(SchematicError::TooManyBlocks);
        }
        Ok(())
    }

    /// A copy in which each block has the value that `convert` gives for its position and its value.
    pub fn map(
        &self,
        mut convert: impl FnMut(IVec3, u16) -> Result<u16, SchematicError>,
    ) -> Result<Self, SchematicError> {
        let mut mapped = Self { origin: self.origin, ..Self::default() };
        let mut cells = Vec::new();
        for section in &self.sections {
            cells.clear();
            for (first, row) in section.rows(section.bounds()) {
                for (x, &value) in (first.x..).zip(row) {
                    cells.push(if value == AIR { AIR } else { convert(first.with_x(x), value)? });
                }
            }
            mapped.paste(section.bounds(), &cells)?;
        }
        Ok(mapped)
    }

    /// Moves every block by `offset`.
    pub fn translate(&mut self, offset: IVec3) {
        self.origin += offset;
        self.bounds =
            self.bounds.map(|Aabb { low, high }| Aabb { low: low + offset, high: high + offset });
        for section in &mut self.sections {
            section.translate(offset);
        }
    }

    /// The box round all the blocks, or `None` if there are none.
    pub fn bounds(&self) -> Option<Aabb> {
        self.bounds
    }

    /// The value at a position.
    pub fn get(&self, at: IVec3) -> u16 {
        self.section_at(self.section_position(at)).map_or(AIR, |section| section.get(at))
    }

    /// The sections whose boxes overlap `within`.
    pub fn sections_in(&self, within: Aabb) -> Vec<&Section> {
        let within = within.intersection(self.bounds.unwrap_or_default());
        if within.is_empty() {
            return Vec::new();
        }
        let overlaps = |section: &&Section| !section.bounds().intersection(within).is_empty();
        let positions = self.section_positions(within);
        // Look up each position in a small box, and go through the whole list for a large one.
        if positions.size().as_dvec3().element_product() < self.sections.len() as f64 {
            positions.cells().filter_map(|at| self.section_at(at)).filter(overlaps).collect()
        } else {
            self.sections.iter().filter(overlaps).collect()
        }
    }

    /// Counts the blocks inside `within`. Every value must be less than `value_count`.
    pub fn count(&self, within: Aabb, value_count: usize) -> BlockCounts {
        // Neighbouring cells are often alike, and a processor must finish adding to a counter before
        // it can add to it again. So each value has four counters, which take turns.
        let mut counters = vec![[0u32; 4]; value_count];
        let mut bounds = None;
        let mut add = |section: &Section| {
            bounds = Some(section.bounds().union(bounds.unwrap_or(section.bounds())));
            let (groups, rest) = section.cells().as_chunks::<4>();
            for group in groups.iter().filter(|&&group| group != [AIR; 4]) {
                for (turn, &value) in group.iter().enumerate() {
                    counters[usize::from(value)][turn] += 1;
                }
            }
            for &value in rest {
                counters[usize::from(value)][0] += 1;
            }
        };
        for section in self.sections_in(within) {
            if section.bounds().intersection(within) == section.bounds() {
                add(section);
            } else if let Some(cropped) = section.cropped(within) {
                add(&cropped);
            }
        }
        counters[usize::from(AIR)] = [0; 4];
        let by_value = counters.iter().map(|turns| turns.iter().sum::<u32>().into()).collect();
        BlockCounts { bounds, by_value }
    }

    fn section_at(&self, position: IVec3) -> Option<&Section> {
        self.indices.get(&position).map(|&index| &self.sections[index])
    }

    /// The position of the section that contains a cell.
    fn section_position(&self, at: IVec3) -> IVec3 {
        (at - self.origin) >> SECTION_SIDE.ilog2()
    }

    /// The positions of the sections that a box overlaps. The box must not be empty.
    fn section_positions(&self, area: Aabb) -> Aabb {
        Aabb::from_corners(self.section_position(area.low), self.section_position(area.high - 1))
    }
}

/// The blocks in a part of a grid.
pub(super) struct BlockCounts {
    /// The box round the blocks, or `None` if there are none.
    pub bounds: Option<Aabb>,
    /// The number of blocks with each value. The count of [`AIR`] is 0.
    pub by_value: Vec<u64>,
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    /// A value from 1 to 4 for about one cell in `rarity`, and air for the others.
    fn scattered(at: IVec3, rarity: u32) -> u16 {
        let hash = crc32fast::hash(bytemuck::bytes_of(&(at * rarity as i32).to_array()));
        if hash.is_multiple_of(rarity) { 1 + (hash >> 30) as u16 } else { AIR }
    }

    fn assert_holds(grid: &SparseGrid, blocks: &BTreeMap<[i32; 3], u16>) {
        assert!(blocks.iter().all(|(&at, &value)| grid.get(at.into()) == value));
        for within in [
            Aabb::EVERYWHERE,
            Aabb::from_corners(IVec3::new(-3, 2, 5), IVec3::new(20, 17, 9)),
            Aabb::from_corners(IVec3::splat(900), IVec3::splat(999)),
            Aabb::default(),
        ] {
            let mut expected = bitvox_core::VoxelCounts::with_ids(5);
            for (&at, &value) in blocks.iter().filter(|(at, _)| within.contains((**at).into())) {
                expected.add_voxel(at.into(), value);
            }
            let counts = grid.count(within, 5);
            assert_eq!(
                (counts.bounds, &counts.by_value[..]),
                (expected.bounds(), expected.by_id())
            );
        }
    }

    #[test]
    fn overlapping_boxes_and_points_give_the_blocks_of_a_plain_map() {
        let mut grid = SparseGrid::default();
        let mut points = Vec::new();
        // The last two boxes are too wide for a batch of 16 layers, and for one of a single layer.
        for (low, size, rarity) in [
            ([0, 0, 0], [40, 35, 33], 900),
            ([-7, 3, -20], [30, 20, 45], 1),
            ([5, -2, 5], [100, 20, 90], 7),
            ([-9, 4, 1], [300, 2, 250], 31),
        ] {
            let area = Aabb { low: low.into(), high: IVec3::from(low) + IVec3::from(size) };
            let mut values = area.cells().map(|at| scattered(at, rarity));
            let read = |cells: &mut [u16]| {
                cells.fill_with(|| values.next().unwrap());
                Ok(())
            };
            grid.fill(area, read).unwrap();
            let added = area.cells().map(|at| (at, scattered(at, rarity)));
            points.extend(added.filter(|&(_, value)| value != AIR));
        }
        let blocks = BTreeMap::from_iter(points.iter().map(|&(at, value)| (at.into(), value)));
        assert_holds(&grid, &blocks);
        assert_holds(&SparseGrid::from_points(points).unwrap(), &blocks);

        let offset = IVec3::new(3, -5, 11);
        grid.translate(offset);
        let moved =
            blocks.iter().map(|(&at, value)| ((IVec3::from(at) + offset).into(), 5 - value));
        assert_holds(&grid.map(|_, value| Ok(5 - value)).unwrap(), &moved.collect());
    }

    #[test]
    fn only_the_box_round_each_sections_blocks_is_stored() {
        let points = [([0; 3], 1), ([1 << 23; 3], 1), ([15; 3], 1), ([15; 3], AIR), ([99; 3], AIR)];
        let grid = SparseGrid::from_points(points.map(|(at, value)| (at.into(), value)).into());
        let grid = grid.unwrap();
        assert_eq!((grid.sections.len(), grid.stored_cells), (2, 2));
    }

    #[test]
    fn too_many_sections_are_refused() {
        let points = (0..=MAX_SECTIONS as i32).map(|x| (IVec3::X * x * SECTION_SIDE, 1));
        let grid = SparseGrid::from_points(points.collect());
        assert!(matches!(grid, Err(SchematicError::TooManyBlocks)));
    }
}
