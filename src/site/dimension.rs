//! The pieces (data files) of one Minecraft dimension. Each region has a small *header* piece,
//! which holds its coarsest levels of detail and names its other pieces. So the whole dimension can
//! be drawn after fetching only a few kilobytes for each region.

use std::collections::BTreeMap;
use std::sync::Arc;

use bitvox_core::{Aabb, Note, SharedCatalogue};
use bitvox_minecraft::{
    ChunkColumn, Dimension, HeightRange, PackedLod, REGION_CHUNKS, RegionStore, StoredDimension,
};
use foldhash::HashMap;
use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::piece::{Piece, PieceError};
use super::reader::{PieceCache, SiteReader};
use super::runs::Runs;
use super::tile::{TILE, Tile};

/// A dimension's entry in a site's index.
#[derive(Clone, Serialize, Deserialize)]
pub struct SiteDimension {
    /// The dimension's name as `--dimension` takes it, such as `nether`.
    pub name: String,
    /// The box that was published.
    pub cut: Aabb,
    /// The x and z at which players start.
    pub spawn: Option<IVec2>,
    /// The block state that stands in for everything hidden.
    pub filler: Arc<str>,
    /// The [`RegionHeader`] of each region, by the region's x and z.
    pub headers: BTreeMap<[i32; 2], Piece>,
}

impl SiteDimension {
    /// Opens the dimension, or the part of it that is in `cut`. `all_names` lists the site's dimensions.
    pub fn open(self, all_names: Vec<String>, site: SiteReader, cut: Option<Aabb>) -> Dimension {
        let cut = cut.map_or(self.cut, |cut| cut.intersection(self.cut));
        let regions = self.headers.keys().copied().collect();
        let store = Box::new(SiteRegions {
            site,
            filler: self.filler,
            header_pieces: self.headers,
            headers: PieceCache::with_capacity(256),
            tiles: PieceCache::with_capacity(32),
            levels: PieceCache::with_capacity(8),
        });
        let stored =
            StoredDimension { name: self.name, all_names, spawn: self.spawn, regions, store };
        Dimension::from_store(stored, cut)
    }
}

/// The first piece of a region that a visitor fetches.
#[derive(Serialize, Deserialize)]
pub struct RegionHeader {
    /// The range of y in which the region has blocks.
    pub heights: HeightRange,
    /// Which stored chunks the region has: a row for each z, with a bit for each x.
    pub chunks: [u32; REGION_CHUNKS as usize],
    /// The piece of each [`Tile`], by the tile's x and z in the world.
    pub tiles: BTreeMap<[i32; 2], Piece>,
    /// The pieces of the finer levels of detail, from level 1 up.
    pub finer: Vec<Piece>,
    /// The remaining, coarser levels of detail.
    pub coarser: Vec<PackedLod>,
}

/// The regions of a dimension, read from a site.
struct SiteRegions {
    site: SiteReader,
    filler: Arc<str>,
    header_pieces: BTreeMap<[i32; 2], Piece>,
    headers: PieceCache<IVec2, RegionHeader>,
    /// The chunks of each tile, by their indices in it.
    tiles: PieceCache<IVec2, HashMap<u8, Runs>>,
    levels: PieceCache<Piece, PackedLod>,
}

impl SiteRegions {
    /// Gives `None` if the site has no such region, or if its header cannot be read.
    fn header(&self, region: IVec2) -> Option<Arc<RegionHeader>> {
        let piece = self.header_pieces.get(&region.to_array())?;
        self.site.or_empty(self.headers.get_or_make(region, || self.site.read(piece)).map(Some))
    }

    fn read_tile(
        &self,
        piece: &Piece,
        catalogue: &SharedCatalogue,
    ) -> Result<HashMap<u8, Runs>, PieceError> {
        let tile: Tile = self.site.read(piece)?;
        catalogue.find(&self.filler).ok_or_else(|| piece.damaged())?;
        tile.unpack(catalogue).ok_or_else(|| piece.damaged())
    }
}

impl RegionStore for SiteRegions {
    fn chunks(&self, region: IVec2) -> Vec<IVec2> {
        let rows = self.header(region).map(|header| header.chunks).unwrap_or_default();
        let mut chunks = Vec::new();
        for (z, row) in (0..).zip(rows) {
            for x in (0..REGION_CHUNKS).filter(|x| row >> x & 1 == 1) {
                chunks.push(region * REGION_CHUNKS + IVec2::new(x, z));
            }
        }
        chunks
    }

    fn chunk_column(&self, chunk: IVec2, catalogue: &SharedCatalogue) -> ChunkColumn<u16> {
        let tile = chunk.div_euclid(IVec2::splat(TILE));
        let header = self.header(chunk.div_euclid(IVec2::splat(REGION_CHUNKS)));
        let Some(piece) = header.as_ref().and_then(|header| header.tiles.get(&tile.to_array()))
        else {
            return ChunkColumn::default();
        };
        let chunks =
            self.site.or_empty(self.tiles.get_or_make(tile, || self.read_tile(piece, catalogue)));
        match (chunks.get(&Tile::index_of(chunk)), catalogue.find(&self.filler)) {
            (Some(runs), Some(filler)) => runs.expand(filler, |id, _| id),
            _ => ChunkColumn::default(),
        }
    }

    fn coarsest_levels(&self, region: IVec2) -> (HeightRange, Vec<PackedLod>) {
        self.header(region)
            .map(|header| (header.heights, header.coarser.clone()))
            .unwrap_or_default()
    }

    fn level(&self, region: IVec2, level: u8) -> Option<Arc<PackedLod>> {
        let header = self.header(region)?;
        let index = usize::from(level) - 1;
        let Some(piece) = header.finer.get(index) else {
            return header.coarser.get(index - header.finer.len()).cloned().map(Arc::new);
        };
        self.site
            .or_empty(self.levels.get_or_make(piece.clone(), || self.site.read(piece)).map(Some))
    }

    fn notes(&self) -> Vec<Note> {
        self.site.notes()
    }
}
