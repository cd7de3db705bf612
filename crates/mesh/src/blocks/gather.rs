//! Gathers a piece of a stored chunk and its padding, and turns the user's ids into sorted ids.

use fearless_simd::{Level as Isa, dispatch};

use super::{BlockTable, PaddedBlocks};
use crate::stored::{Neighbourhood, Part, Piece, Storage};
use crate::{AIR, ChunkError, ChunkView, Layout, PADDED};

/// The memory that gathering reuses from chunk to chunk.
#[derive(Default)]
pub(super) struct Gatherer {
    ids: Vec<u16>,
    /// One chunk's palette, in sorted ids.
    palette: Vec<u16>,
}

impl Gatherer {
    /// Copies `piece` and one layer of the voxels around it. Missing chunks are air.
    pub fn gather(
        &mut self,
        table: &BlockTable,
        chunks: &Neighbourhood,
        piece: Piece,
    ) -> Result<PaddedBlocks<'_>, ChunkError> {
        let size = piece.size.map(|side| side + 2);
        let len = size[1] * PADDED * PADDED;
        if self.ids.len() < len {
            self.ids.resize(len, 0);
        }
        let first = piece.low.map(|at| at as i32 - 1);
        chunks.for_each_part(first, Layout { size, ..Layout::CHUNK }, |part| {
            let Part { offset, low, to, start } = part;
            let out = &mut self.ids[start..];
            let Some(chunk) = chunks.chunk(offset) else {
                return ChunkView::uniform(AIR.into(), chunks.size).copy_box(offset, low, to, out);
            };
            let voxel_count = to.size.iter().product();
            if let Some(sorted) = with_sorted_palette(table, chunk, voxel_count, &mut self.palette)
            {
                return sorted.copy_box(offset, low, to, out);
            }
            chunk.copy_box(offset, low, to, out)?;
            sort_ids(table, to, out).map_err(|id| ChunkError::UnknownId {
                offset: Some(offset),
                id,
                blocks: table.len(),
            })
        })?;
        Ok(PaddedBlocks { ids: &self.ids[..len], size })
    }
}

/// A view of `chunk` that gives sorted ids, if it is uniform or has a palette that is worth
/// converting to read `voxel_count` voxels.
///
/// A palette with an unknown id gives `None`, because that is an error only if a voxel has the id.
fn with_sorted_palette<'a>(
    table: &BlockTable,
    chunk: &ChunkView<'a>,
    voxel_count: usize,
    sorted_palette: &'a mut Vec<u16>,
) -> Option<ChunkView<'a>> {
    let storage = match chunk.storage {
        Storage::Uniform(id) => Storage::Uniform(table.sorted_id(id)?),
        Storage::Paletted { palette, indices } if palette.len() <= voxel_count => {
            sorted_palette.clear();
            for &id in palette {
                sorted_palette.push(table.sorted_id(id)?);
            }
            Storage::Paletted { palette: sorted_palette, indices }
        }
        _ => return None,
    };
    Some(ChunkView { storage, ..*chunk })
}

/// Replaces the user's ids in a box by sorted ids. The box has the strides of [`Layout::CHUNK`].
/// The error is an unknown id.
fn sort_ids(table: &BlockTable, layout: Layout, ids: &mut [u16]) -> Result<(), u16> {
    // The usual widths get loops of a constant length.
    dispatch!(Isa::new(), _ => match layout.size[0] {
        1 => sort_rows(table, layout, 1, ids),
        16 => sort_rows(table, layout, 16, ids),
        32 => sort_rows(table, layout, 32, ids),
        width => sort_rows(table, layout, width, ids),
    })
}

/// Does the work of [`sort_ids`] for rows of `width` ids.
#[inline(always)]
fn sort_rows(table: &BlockTable, layout: Layout, width: usize, ids: &mut [u16]) -> Result<(), u16> {
    for y in 0..layout.size[1] {
        for z in 0..layout.size[2] {
            let row = &mut ids[Layout::CHUNK.index([0, y, z])..][..width];
            let first = row[0];
            // Most rows are all of one block.
            if row.iter().fold(0, |differences, &id| differences | (id ^ first)) == 0 {
                row.fill(table.sorted_id(first).ok_or(first)?);
            } else {
                for id in row {
                    *id = table.sorted_id(*id).ok_or(*id)?;
                }
            }
        }
    }
    Ok(())
}
