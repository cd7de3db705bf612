//! A *tile* holds the [`Runs`] of 8×8 stored chunks, laid out so that they compress well: column by column,
//! with each kind of number in a list of its own.
//!
//! ```text
//! two columns   filler to 63, grass, air     filler to 64, grass, fern, air
//! symbols       grass air 0                  grass fern air 0
//! starts        63                           +1
//! lengths       1                            1 1
//! ```

use std::sync::Arc;

use bitvox_core::{Catalogue, SharedCatalogue};
use bitvox_minecraft::pack::Climate;
use bitvox_minecraft::{HEIGHT_LIMIT, LAYER_BLOCKS};
use foldhash::HashMap;
use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::runs::{Change, Runs};
use super::sort::counting_sort;

/// The number of stored chunks along a tile's side.
pub const TILE: i32 = 8;

/// The fields of one chunk's [`Runs`], without its changes.
#[derive(Serialize, Deserialize)]
struct ChunkHeader {
    /// See [`Tile::index_of`].
    index: u8,
    bottom: i32,
    height: u16,
    climates: [u8; 4],
}

/// The blocks of up to 8×8 stored chunks, as one piece of a site.
#[derive(Default, Serialize, Deserialize)]
pub struct Tile {
    headers: Vec<ChunkHeader>,
    /// The tile's palette: the block state of each symbol, from symbol 1 up.
    states: Vec<Arc<str>>,
    /// The symbol of each run. A 0 ends a column.
    symbols: Vec<u16>,
    /// The height of each column's first change, relative to that of the column before it.
    starts: Vec<i16>,
    /// The distance from each change to the next one in its column.
    lengths: Vec<u16>,
}

/// Makes a [`Tile`].
#[derive(Default)]
pub struct TileBuilder {
    tile: Tile,
    /// The block id of each symbol, from symbol 1 up.
    ids: Vec<u16>,
    /// By block id: its symbol, or 0 if the tile does not have it yet.
    symbol_by_id: Vec<u16>,
}

impl TileBuilder {
    /// The block ids that the tile's runs have. The filler block below each column's first run is
    /// not included.
    pub fn ids(&self) -> &[u16] {
        &self.ids
    }

    /// The symbol of a block id, which is added to the palette if it is new.
    fn symbol(&mut self, id: u16) -> u16 {
        if self.symbol_by_id.len() <= usize::from(id) {
            self.symbol_by_id.resize(usize::from(id) + 1, 0);
        }
        let symbol = &mut self.symbol_by_id[usize::from(id)];
        if *symbol == 0 {
            self.ids.push(id);
            *symbol = self.ids.len() as u16;
        }
        *symbol
    }

    /// Adds the runs of one stored chunk. `chunk` is its position in the world, in chunks.
    pub fn add(&mut self, chunk: IVec2, runs: &Runs) {
        self.tile.headers.push(ChunkHeader {
            index: Tile::index_of(chunk),
            bottom: runs.bottom,
            height: runs.height,
            climates: runs.climates.map(|climate| climate.0),
        });
        let changes = counting_sort(&runs.changes, LAYER_BLOCKS, |change| change.column.into());

        // Most columns have a few changes, so a loop over each column would be badly predicted. Each of
        // these loops goes through the whole chunk instead.
        let first = self.tile.symbols.len();
        self.tile.symbols.resize(first + changes.len() + LAYER_BLOCKS, 0);
        for (place, change) in (first..).zip(&changes) {
            // Each earlier column has ended with a 0.
            self.tile.symbols[place + usize::from(change.column)] = self.symbol(change.id);
        }

        let mut starts = [None; LAYER_BLOCKS];
        for change in changes.iter().rev() {
            starts[usize::from(change.column)] = Some(change.y as i16);
        }
        let mut last_start = 0;
        for start in starts.into_iter().flatten() {
            self.tile.starts.push(start - last_start);
            last_start = start;
        }

        let lengths = &mut self.tile.lengths;
        let mut end = lengths.len();
        lengths.resize(end + changes.len(), 0);
        for [lower, upper] in changes.array_windows() {
            // The length is overwritten unless the two changes are in the same column.
            lengths[end] = upper.y.wrapping_sub(lower.y);
            end += usize::from(lower.column == upper.column);
        }
        lengths.truncate(end);
    }

    /// Finishes the tile. `catalogue` must have all its blocks.
    pub fn finish(self, catalogue: &Catalogue) -> Tile {
        Tile {
            states: self.ids.iter().map(|&id| catalogue.state(id).clone()).collect(),
            ..self.tile
        }
    }
}

impl Tile {
    /// The index of a stored chunk within its tile, with x running fastest.
    pub(super) fn index_of(chunk: IVec2) -> u8 {
        chunk.rem_euclid(IVec2::splat(TILE)).dot(IVec2::new(1, TILE)) as u8
    }

    /// Gives each stored chunk by its index in the tile, or `None` if the tile is damaged.
    pub(super) fn unpack(self, catalogue: &SharedCatalogue) -> Option<HashMap<u8, Runs>> {
        let ids: Vec<u16> =
            self.states.iter().map(|state| catalogue.find(state)).collect::<Option<_>>()?;
        let catalogue = catalogue.snapshot();
        let mut symbols = self.symbols.into_iter();
        let mut starts = self.starts.into_iter();
        let mut lengths = self.lengths.into_iter();
        let mut chunks = HashMap::default();
        for ChunkHeader { index, bottom, height, climates } in self.headers {
            let is_in_the_world =
                (-HEIGHT_LIMIT..=HEIGHT_LIMIT - i32::from(height)).contains(&bottom);
            if !is_in_the_world || !catalogue.has_climates(&climates) {
                return None;
            }
            let mut changes = Vec::new();
            let mut last_start = 0u16;
            for column in 0..=u8::MAX {
                let mut last_y: Option<u16> = None;
                while let Some(symbol) = symbols.next()?.checked_sub(1) {
                    let y = if let Some(last_y) = last_y {
                        last_y.checked_add(lengths.next()?)?
                    } else {
                        last_start = last_start.checked_add_signed(starts.next()?)?;
                        last_start
                    };
                    if y >= height {
                        return None;
                    }
                    last_y = Some(y);
                    changes.push(Change { y, column, id: *ids.get(usize::from(symbol))? });
                }
            }
            let changes = counting_sort(&changes, height.into(), |change| change.y.into());
            chunks.insert(index, Runs { bottom, height, climates: climates.map(Climate), changes });
        }
        Some(chunks)
    }
}
