//! Decodes stored chunks into [`ChunkColumn`]s of block ids or of LOD materials.

use std::collections::BTreeSet;
use std::sync::Arc;

use bitvox_core::Aabb;
use glam::IVec2;

use super::biomes;
use super::chunk::{
    Indexing, SECTION_BLOCKS, SECTION_SIDE, Section, StoredChunk, USUAL_CHUNK_ENTRIES,
};
use super::column::{ChunkColumn, LAYER_BLOCKS, tint};
use super::id_cache::IdCache;
use super::region::{Damaged, Decompressor, RegionFile};
use crate::legacy::LegacyBlock;
use crate::pack::{FarMaterials, Registry, SNOWFALL, StateText};
use crate::world::diagnostics::Diagnostics;

/// What a chunk column holds for each block: a `u16` block id for full detail, or a `u8` material
/// for the coarser LOD levels.
pub(crate) trait Cell: Copy + Default + PartialEq {
    const IS_MATERIAL: bool;

    fn from_id(id: u16, id_cache: &mut IdCache) -> Self;

    /// The SIMD fast path for this type of cell. See [`Section::translate`] for the result.
    fn translate(_: &Section, _palette: &[Self], _: &mut [Self; SECTION_BLOCKS]) -> Option<bool>;

    /// Applies biome colours to one section. The palette is empty for a section from before 1.13.
    fn tint(_: &mut [Self; SECTION_BLOCKS], _palette: &[Self], _: &Section, _: &StoredChunk) {}

    /// The last step for a whole column. `palettes` has every value that any of its sections may hold.
    fn finish(_: &mut ChunkColumn<Self>, _palettes: &[Self], _: &Registry) {}
}

impl Cell for u16 {
    const IS_MATERIAL: bool = false;

    fn from_id(id: u16, _: &mut IdCache) -> Self {
        id
    }

    fn translate(
        section: &Section,
        palette: &[u16],
        cells: &mut [u16; SECTION_BLOCKS],
    ) -> Option<bool> {
        section.translate_ids(palette, cells)
    }
}

impl Cell for u8 {
    const IS_MATERIAL: bool = true;

    fn from_id(id: u16, id_cache: &mut IdCache) -> Self {
        id_cache.far_material(id)
    }

    fn translate(
        section: &Section,
        palette: &[u8],
        cells: &mut [u8; SECTION_BLOCKS],
    ) -> Option<bool> {
        section.translate(palette, cells)
    }

    fn tint(
        cells: &mut [u8; SECTION_BLOCKS],
        palette: &[u8],
        section: &Section,
        stored: &StoredChunk,
    ) {
        let is_tinted = |&cell: &u8| FarMaterials::is_plant(cell) || FarMaterials::is_water(cell);
        if palette.is_empty() || palette.iter().any(is_tinted) {
            tint(cells, &biomes::climates(section, stored.biomes));
        }
    }

    fn finish(column: &mut ChunkColumn<u8>, palettes: &[u8], registry: &Registry) {
        if palettes.contains(&SNOWFALL) {
            column.flatten_snow_layers(registry.far().snow);
        }
    }
}

/// Decodes stored chunks on one thread, and reuses its buffers and id cache from chunk to chunk.
pub(crate) struct Decoder {
    decompressor: Decompressor,
    pub id_cache: IdCache,
}

/// The position of a stored chunk, and the crop box outside which its blocks are not wanted.
#[derive(Clone, Copy)]
struct ChunkCrop {
    chunk: IVec2,
    cut: Aabb,
}

impl ChunkCrop {
    /// The distinct values of `indices` among the blocks of a section that are inside the crop box.
    fn indices_in(self, section: &Section, indices: &[u16; SECTION_BLOCKS]) -> BTreeSet<u16> {
        let whole = section.extent(self.chunk);
        let shared = Some(whole.intersection(self.cut)).filter(|shared| !shared.is_empty());
        let rows = shared.into_iter().flat_map(|shared| whole.row_ranges(shared));
        rows.flat_map(|row| indices[row].chunk_by(u16::eq).map(|run| run[0])).collect()
    }
}

impl Decoder {
    pub fn new(registry: Arc<Registry>) -> Self {
        Self { decompressor: Decompressor::default(), id_cache: IdCache::new(registry) }
    }

    /// Decodes one stored chunk. One that is missing, unfinished or unreadable gives an empty column.
    pub fn decode<T: Cell>(
        &mut self,
        region: &mut RegionFile,
        chunk: IVec2,
        cut: Aabb,
        diagnostics: &mut Diagnostics,
    ) -> ChunkColumn<T> {
        let mut decompressor = std::mem::take(&mut self.decompressor);
        let read = region.read(chunk, &mut decompressor, |bytes| {
            self.parse(bytes, ChunkCrop { chunk, cut }, diagnostics)
        });
        self.decompressor = decompressor;
        match read {
            Ok(column) => column.unwrap_or_default(),
            Err(error) => {
                diagnostics.add_error(chunk, error);
                ChunkColumn::default()
            }
        }
    }

    /// Appends a section's palette to `palettes`, and adds the problems of its blocks to `diagnostics`.
    fn read_palette<T: Cell>(
        &mut self,
        stored: &StoredChunk,
        section: &Section,
        crop: ChunkCrop,
        palettes: &mut Vec<T>,
        diagnostics: &mut Diagnostics,
    ) -> Result<(), Damaged> {
        let mut problems = Vec::new();
        for (index, &state) in stored.palette(section).iter().enumerate() {
            let resolved = self.id_cache.resolve(state, stored.data_version);
            palettes.push(T::from_id(resolved.id, &mut self.id_cache));
            if let Some(problem) = resolved.problem {
                let name = state.name();
                if diagnostics.looks.would_keep(&name, &problem) {
                    problems.push((index as u16, name, problem));
                }
            }
        }
        // A palette may list blocks that the section no longer has, and those are not reported.
        if !problems.is_empty() {
            let mut indices = [0; SECTION_BLOCKS];
            section.unpack(&mut indices)?;
            let used = crop.indices_in(section, &indices);
            for (index, name, problem) in problems {
                if used.contains(&index) {
                    diagnostics.looks.insert(&name, &problem);
                }
            }
        }
        Ok(())
    }

    fn parse<T: Cell>(
        &mut self,
        bytes: &[u8],
        crop: ChunkCrop,
        diagnostics: &mut Diagnostics,
    ) -> Result<ChunkColumn<T>, Damaged> {
        let air = T::default();
        let mut column = ChunkColumn::default();
        let Some(stored) = StoredChunk::parse(bytes)? else {
            diagnostics.unfinished.insert(crop.chunk);
            return Ok(column);
        };
        let mut indices = [0; SECTION_BLOCKS];
        let mut palettes = Vec::with_capacity(USUAL_CHUNK_ENTRIES);
        // The sections that are not all air, each with the place of its palette in `palettes`.
        let mut filled = Vec::with_capacity(stored.sections.len());
        for section in &stored.sections {
            let first_entry = palettes.len();
            self.read_palette(&stored, section, crop, &mut palettes, diagnostics)?;
            let palette = &palettes[first_entry..];
            if palette.is_empty() || palette.iter().any(|&cell| cell != air) {
                filled.push((section, first_entry..palettes.len()));
            } else if palette.len() > 1 {
                // A section of air is unpacked only to find out whether it is damaged.
                section.unpack(&mut indices)?;
            }
        }
        if let (Some((lowest, _)), Some((highest, _))) = (filled.first(), filled.last()) {
            column.bottom = lowest.y * SECTION_SIDE;
            let height = (highest.y + 1) * SECTION_SIDE - column.bottom;
            column.layers.reserve_exact(height as usize);
        }
        for (section, entries) in filled {
            let palette = &palettes[entries];
            let first = (section.y * SECTION_SIDE - column.bottom) as usize;
            column.layers.resize(first + SECTION_SIDE as usize, [air; LAYER_BLOCKS]);
            let cells =
                &mut column.layers[first..].as_flattened_mut().as_chunks_mut::<SECTION_BLOCKS>().0
                    [0];
            let mut is_legacy = false;
            match T::translate(section, palette, cells) {
                Some(true) => {}
                Some(false) => return Err(Damaged),
                None => match section.unpack(&mut indices)? {
                    Indexing::Uniform => cells.fill(palette[0]),
                    Indexing::Indices => *cells = indices.map(|index| palette[usize::from(index)]),
                    Indexing::Legacy => is_legacy = true,
                },
            }
            if is_legacy {
                let numbers =
                    self.decode_legacy(&stored, section, crop, &indices, cells, diagnostics);
                if !T::IS_MATERIAL {
                    column.legacy_layers.resize(first, [LegacyBlock::default(); LAYER_BLOCKS]);
                    column.legacy_layers.extend_from_slice(numbers.as_chunks().0);
                }
            }
            T::tint(cells, palette, section, &stored);
            if is_legacy {
                palettes.extend(cells.chunk_by(T::eq).map(|run| run[0]));
            }
        }
        T::finish(&mut column, &palettes, &self.id_cache.registry);
        column.crop(crop.chunk, crop.cut);
        if !T::IS_MATERIAL {
            column.climates = biomes::at_height(&stored, column.top() - 1);
        }
        Ok(column)
    }

    /// Writes the cells of a section from before 1.13, without the state that depends on
    /// neighbours. Returns the blocks, so that [`IdCache::connect`] can add that state later.
    fn decode_legacy<T: Cell>(
        &mut self,
        stored: &StoredChunk,
        section: &Section,
        crop: ChunkCrop,
        indices: &[u16; SECTION_BLOCKS],
        cells: &mut [T; SECTION_BLOCKS],
        diagnostics: &mut Diagnostics,
    ) -> [LegacyBlock; SECTION_BLOCKS] {
        let numbers = if T::IS_MATERIAL {
            indices.map(LegacyBlock::new)
        } else {
            stored.legacy_blocks(section, indices)
        };
        let mut has_problem = false;
        for (cell, &block) in cells.iter_mut().zip(&numbers) {
            let resolved = self.id_cache.legacy_id(block);
            has_problem |= resolved.has_problem;
            *cell = T::from_id(resolved.id, &mut self.id_cache);
        }
        if has_problem {
            for block in crop.indices_in(section, indices).into_iter().map(LegacyBlock::new) {
                if self.id_cache.legacy_id(block).has_problem
                    && let Some(problem) = self.id_cache.resolve_legacy(block).problem
                {
                    let state = block.state().unwrap_or_else(|| block.number().to_string());
                    diagnostics.looks.insert(StateText::parse(&state).name, &problem);
                }
            }
        }
        numbers
    }
}
