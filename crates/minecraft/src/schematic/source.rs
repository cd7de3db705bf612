//! A schematic as a source of chunks.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bitvox_core::{
    Aabb, CellShape, Chunk, ChunkKey, Climates, LodPolicy, Note, Palette, ReadError,
    SharedCatalogue, Source,
};
use bitvox_mesh::{AIR, CHUNK};
use glam::{DVec3, IVec2, IVec3, Vec3Swizzles};
use rayon::prelude::*;

use super::Schematic;
use super::grid::{self, BlockCounts, SparseGrid};
use super::section::ROW_CELLS;
use crate::pack::{Climate, LookProblems, Registry};
use crate::world::census::block_name;

/// A [`Source`] that shows a schematic, cropped to a box. It is always shown at full detail.
pub struct SchematicSource {
    /// The whole schematic, without cropping.
    pub schematic: Schematic,
    /// The blocks' looks.
    pub registry: Arc<Registry>,
    /// The block id for each entry of the schematic's palette. An entry that no block inside the
    /// crop box uses is air.
    ids: Vec<u16>,
    /// The bounding box of the blocks inside the crop box, or `None` if there is only air.
    pub bounds: Option<Aabb>,
    /// The blocks inside the crop box.
    counts: BlockCounts,
    /// The columns of chunks that have a block inside the crop box, by their z and x.
    columns: BTreeMap<[i32; 2], Column>,
    notes: Vec<String>,
}

/// The part of a schematic that is in one column of chunks.
#[derive(Default)]
struct Column {
    /// The y index of each chunk that has a block.
    chunks: BTreeSet<i32>,
    /// A y coordinate that is above all the column's blocks.
    ceiling: i32,
}

/// The level 0 chunk with this index.
fn chunk_key(index: IVec3) -> ChunkKey {
    ChunkKey { index, level: 0, cell_shape: CellShape::Cubic }
}

/// The indices of the level 0 chunks that a box overlaps. The box must not be empty.
fn chunk_indices(area: Aabb) -> Aabb {
    let index = |voxel| ChunkKey::containing(voxel, 0, CellShape::Cubic).index;
    Aabb::from_corners(index(area.low), index(area.high - 1))
}

/// Finds the chunks that have a block inside `cut`, and groups them by their z and x.
fn occupied_columns(grid: &SparseGrid, cut: Aabb) -> BTreeMap<[i32; 2], Column> {
    let mut columns = BTreeMap::<_, Column>::new();
    for section in grid.sections_in(cut) {
        let shown = section.bounds().intersection(cut);
        for index in chunk_indices(shown).cells() {
            let part = Aabb::of_padded_chunk(chunk_key(index)).grown(-1).intersection(shown);
            if section.has_block_in(part) {
                let column = columns.entry([index.z, index.x]).or_default();
                column.chunks.insert(index.y);
                column.ceiling = column.ceiling.max(part.high.y);
            }
        }
    }
    columns
}

impl SchematicSource {
    /// Makes a source for the part of a schematic that is inside the crop box `cut`. `notes` are
    /// the messages for the user from loading the resource packs. It bakes the states of that part, on
    /// the current rayon pool.
    pub fn new(
        schematic: Schematic,
        cut: Aabb,
        registry: Arc<Registry>,
        mut notes: Vec<String>,
    ) -> Self {
        let counts = schematic.grid.count(cut, schematic.states.len());
        let bounds = counts.bounds;
        let used =
            schematic.states.par_iter().enumerate().filter(|&(at, _)| counts.by_value[at] > 0);
        let resolved: Vec<_> =
            used.map(|(index, state)| (index, registry.resolve(state))).collect();
        let mut ids = vec![AIR.into(); schematic.states.len()];
        let mut problems = LookProblems::default();
        for (index, resolved) in resolved {
            ids[index] = resolved.id;
            if let Some(problem) = resolved.problem {
                problems.insert(block_name(&schematic.states[index]), &problem);
            }
        }
        notes.extend(registry.notes());
        notes.extend(problems.notes());
        if bounds.is_none() {
            notes.push("it has no blocks to show".to_owned());
        }
        let columns = occupied_columns(&schematic.grid, cut);
        Self { schematic, registry, ids, bounds, counts, columns, notes }
    }

    /// The number of blocks in each state inside the crop box, as [`Schematic::count`] gives it.
    pub fn states(&self) -> BTreeMap<String, u64> {
        self.schematic.by_state(&self.counts)
    }

    /// The column of chunks at an x and z, in chunks, if it has a block.
    fn column(&self, column: IVec2) -> Option<&Column> {
        self.columns.get(&[column.y, column.x])
    }

    /// The overlap of a box with the bounds of the blocks, unless it is empty.
    fn part(&self, within: Aabb) -> Option<Aabb> {
        Some(self.bounds?.intersection(within)).filter(|part| !part.is_empty())
    }

    /// Reads the block ids and climates of a chunk at full detail (level 0).
    fn read_blocks(&self, key: ChunkKey, chunk: &mut Chunk) {
        let padded = Aabb::of_padded_chunk(key);
        let is_occupied =
            self.column(key.index.xz()).is_some_and(|column| column.chunks.contains(&key.index.y));
        let Some(part) = self.part(padded).filter(|_| is_occupied) else {
            *chunk = Chunk::EMPTY;
            return;
        };
        let chunk = chunk.air_blocks_mut();
        let palette = &self.ids[..];
        let translate = |row: &[u16], ids: &mut [u16]| {
            for (id, &state) in ids.iter_mut().zip(row) {
                *id = palette[usize::from(state)];
            }
        };
        for section in self.schematic.grid.sections_in(part) {
            section.rows(part).for_each(|(first, row)| {
                let ids = &mut chunk.ids[padded.index_of(first)..][..row.len()];
                // Whole rows are the commonest, and their known length lets the loop unroll.
                match row.first_chunk::<ROW_CELLS>() {
                    Some(whole) if *whole == [grid::AIR; ROW_CELLS] => {}
                    Some(whole) => translate(whole, &mut ids[..ROW_CELLS]),
                    None => translate(row, ids),
                }
            });
        }
        let biomes = self.schematic.biomes.as_ref();
        chunk.climates = Climates::sample(key.origin(), |column| {
            biomes.map_or(Climate::PLAINS, |biomes| biomes.at(column)).0
        });
    }

    /// Reads a chunk of a coarser LOD level, in which each cell has the material of its highest block.
    fn read_coarse(&self, key: ChunkKey, chunk: &mut Chunk) {
        let padded = Aabb::of_padded_chunk(key);
        let in_blocks = |cells: Aabb| {
            let scale = |corner: IVec3| corner.saturating_mul(key.cell_size());
            self.part(Aabb { low: scale(cells.low), high: scale(cells.high) }).unwrap_or_default()
        };
        let inside = in_blocks(padded.grown(-1));
        let sections = self.schematic.grid.sections_in(inside);
        if !sections.iter().any(|section| section.has_block_in(inside)) {
            *chunk = Chunk::EMPTY;
            return;
        }
        let catalogue = self.registry.catalogue().snapshot();
        let materials = Vec::from_iter(self.ids.iter().map(|&id| catalogue.material(id)));
        let cells = chunk.materials_mut().as_bytes_mut();
        cells.fill(AIR);
        // Sections come in no order, so each cell keeps the y, z and x of its highest block so far.
        let part = in_blocks(padded);
        let written = Aabb::from_corners(part.low >> key.level, (part.high - 1) >> key.level);
        let mut highest = vec![[0; 3]; written.volume()];
        for section in self.schematic.grid.sections_in(part) {
            section.rows(part).for_each(|(first, row)| {
                // Only the row's last block in each cell can be that cell's highest.
                let mut previous_x = None;
                for (offset, &state) in row.iter().enumerate().rev() {
                    let x = first.x + offset as i32;
                    let material = materials[usize::from(state)];
                    if material == AIR || previous_x == Some(x >> key.level) {
                        continue;
                    }
                    let cell = first.with_x(x) >> key.level;
                    previous_x = Some(cell.x);
                    let highest = &mut highest[written.index_of(cell)];
                    if [first.y, first.z, x] >= *highest {
                        *highest = [first.y, first.z, x];
                        cells[padded.index_of(cell)] = material;
                    }
                }
            });
        }
    }
}

impl Source for SchematicSource {
    fn policy(&self) -> LodPolicy {
        LodPolicy::EXACT
    }

    fn palette(&self) -> &Palette {
        &self.registry.far().palette
    }

    fn roots(&self, eye: DVec3, reach: f64) -> Vec<ChunkKey> {
        let columns = self.columns(Aabb::EVERYWHERE);
        let keys = columns.flat_map(|column| self.chunks_in_column(column, Aabb::EVERYWHERE));
        keys.filter(|key| key.axis_distances(eye).xz().length() <= reach).collect()
    }

    /// Coarser LOD levels are used only to aim the camera at the schematic.
    fn read(&self, key: ChunkKey, chunk: &mut Chunk) -> Result<(), ReadError> {
        if key.level == 0 {
            self.read_blocks(key, chunk);
        } else {
            self.read_coarse(key, chunk);
        }
        Ok(())
    }

    fn catalogue(&self) -> Option<&Arc<SharedCatalogue>> {
        Some(self.registry.catalogue())
    }

    fn ceiling(&self, column: IVec2) -> i32 {
        let floor = self.bounds.map_or(0, |bounds| bounds.low.y);
        let column = self.column(column.div_euclid(IVec2::splat(CHUNK as i32)));
        column.map_or(floor, |column| column.ceiling)
    }

    fn columns(&self, within: Aabb) -> Box<dyn Iterator<Item = IVec2> + '_> {
        let Some(part) = self.part(within) else { return Box::new(std::iter::empty()) };
        let Aabb { low, high } = chunk_indices(part);
        let rows = self.columns.range([low.z, low.x]..[high.z - 1, high.x]);
        let columns = rows.map(|(&[z, x], _)| IVec2::new(x, z));
        Box::new(columns.filter(move |column| (low.x..high.x).contains(&column.x)))
    }

    fn chunks_in_column(&self, column: IVec2, within: Aabb) -> Vec<ChunkKey> {
        let (Some(part), Some(found)) = (self.part(within), self.column(column)) else {
            return Vec::new();
        };
        let Aabb { low, high } = chunk_indices(part);
        let heights = found.chunks.range(low.y..high.y);
        heights.map(|&y| chunk_key(IVec3::new(column.x, y, column.y))).collect()
    }

    fn notes(&self) -> Vec<Note> {
        self.notes.iter().cloned().map(Note::from).collect()
    }
}
