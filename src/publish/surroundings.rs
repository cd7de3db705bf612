//! Reads the stored chunks in and round one region, and keeps them for as long as they are needed.

use std::collections::BTreeMap;
use std::sync::Arc;

use bitvox_minecraft::{ChunkColumn, Diagnostics, Dimension, REGION_CHUNKS, RegionFile};
use glam::IVec2;

use super::handover::{ChunkVersion, DecodedChunk, Handover, next_in_band};
use super::visibility::{BlockFlags, ChunkRect, Neighbour, Occluders};

/// The chunks that have been read for one region.
pub(super) struct Surroundings<'a> {
    dimension: &'a Dimension,
    block_flags: &'a BlockFlags<'a>,
    handover: &'a Handover,
    /// The width in chunks of the margin that every region reads.
    margin: i32,
    region: IVec2,
    /// The region's own file, unless that cannot be opened.
    own_file: Option<RegionFile>,
    /// The neighbouring region that is being read, and its file unless that is missing or damaged.
    /// Only one neighbour's file is open at a time, since every thread opens its own files and the
    /// operating system limits the number of open files.
    neighbour: Option<(IVec2, Option<RegionFile>)>,
    /// The fingerprint that each neighbour's file had when it was first read.
    pub fingerprints: BTreeMap<[i32; 2], u64>,
    chunks: foldhash::HashMap<IVec2, Neighbour>,
    /// The blocks of the chunks that are about to be published.
    columns: foldhash::HashMap<IVec2, ChunkColumn<u16>>,
    /// What is wrong with the region's own chunks, and any file that could not be read.
    pub diagnostics: Diagnostics,
}

/// The region that a stored chunk is in.
pub(super) fn region_of(chunk: IVec2) -> IVec2 {
    chunk.div_euclid(IVec2::splat(REGION_CHUNKS))
}

impl<'a> Surroundings<'a> {
    pub fn new(
        dimension: &'a Dimension,
        block_flags: &'a BlockFlags,
        handover: &'a Handover,
        margin: i32,
        region: IVec2,
    ) -> Self {
        Self {
            dimension,
            block_flags,
            handover,
            margin,
            region,
            own_file: dimension.open_region(region),
            neighbour: None,
            fingerprints: BTreeMap::new(),
            chunks: foldhash::HashMap::default(),
            columns: foldhash::HashMap::default(),
            diagnostics: Diagnostics::default(),
        }
    }

    /// The region's own file, unless that cannot be opened.
    pub fn own_file(&self) -> Option<&RegionFile> {
        self.own_file.as_ref()
    }

    /// Reads the chunks of an `area` that are not loaded yet, and keeps the blocks of those that
    /// `needs_blocks` picks.
    pub fn load(&mut self, area: ChunkRect, needs_blocks: impl Fn(IVec2) -> bool) {
        let mut chunks = Vec::from_iter(area.chunks());
        chunks.sort_by_key(|chunk| region_of(*chunk).to_array());
        for chunk in chunks {
            let is_at_hand = match self.chunks.get(&chunk) {
                Some(Neighbour::Present(_)) => {
                    !needs_blocks(chunk) || self.columns.contains_key(&chunk)
                }
                Some(Neighbour::Absent | Neighbour::Unknown) => true,
                None => false,
            };
            if is_at_hand {
                continue;
            }
            let neighbour = match self.read(chunk, needs_blocks(chunk)) {
                Ok(occluders) => Neighbour::Present(occluders),
                Err(missing) => missing,
            };
            self.chunks.insert(chunk, neighbour);
        }
    }

    /// Gives the occluders of a chunk, and keeps its blocks if `needs_blocks` is set. Both come from the
    /// same read, since the game could save the chunk between two reads. The error says whether the chunk
    /// is absent or could not be read.
    fn read(&mut self, chunk: IVec2, needs_blocks: bool) -> Result<Arc<Occluders>, Neighbour> {
        let version = ChunkVersion { chunk, fingerprint: self.file_with(chunk)?.fingerprint };
        let is_own = region_of(chunk) == self.region;
        let waiting = self.handover.take(version);
        let waiting = waiting.filter(|waiting| !is_own || waiting.blocks.is_some());
        let DecodedChunk { occluders, mut blocks } = match waiting {
            Some(waiting) => waiting,
            None => self.decode(chunk)?,
        };
        // Problems in a neighbouring region's chunk are reported when that region is published.
        if is_own && let Some((column, looks)) = blocks.take() {
            self.diagnostics.looks.insert_all(&looks);
            if needs_blocks {
                self.columns.insert(chunk, column);
            }
        }
        // Blocks are large, so only the next region is left any. The region to the east comes later, and
        // is left the occluders for its margin.
        let next = next_in_band(self.region);
        let blocks = blocks.filter(|_| Some(region_of(chunk)) == next);
        let is_wanted = next.is_some_and(|next| self.is_read_by(next, chunk))
            || is_own && self.is_read_by(self.region + IVec2::X, chunk);
        // A chunk that could not be read looks empty, and every region that needs it must find that out.
        if is_wanted && self.diagnostics.loss.is_none() {
            self.handover.leave(version, DecodedChunk { occluders: occluders.clone(), blocks });
        }
        Ok(occluders)
    }

    /// Whether a region exists, and a chunk is in it or in its margin.
    fn is_read_by(&self, region: IVec2, chunk: IVec2) -> bool {
        let area = ChunkRect { low: region * REGION_CHUNKS, high: (region + 1) * REGION_CHUNKS };
        area.grown(self.margin).contains(chunk) && self.dimension.region_path(region).is_some()
    }

    /// The region file that has a chunk. Fails as [`Self::read`] does.
    fn file_with(&mut self, chunk: IVec2) -> Result<&mut RegionFile, Neighbour> {
        let dimension = self.dimension;
        let region = region_of(chunk);
        let file = if region == self.region {
            &mut self.own_file
        } else {
            self.neighbour.take_if(|(open, _)| *open != region);
            let (_, file) =
                self.neighbour.get_or_insert_with(|| (region, dimension.open_region(region)));
            if let Some(file) = file {
                self.fingerprints.entry(region.into()).or_insert(file.fingerprint);
            }
            file
        };
        match file {
            Some(file) if file.has_chunk(chunk) => Ok(file),
            None if dimension.region_path(region).is_some() => Err(Neighbour::Unknown),
            _ => Err(Neighbour::Absent),
        }
    }

    /// Decodes a chunk from its file. Fails as [`Self::read`] does.
    fn decode(&mut self, chunk: IVec2) -> Result<DecodedChunk, Neighbour> {
        let dimension = self.dimension;
        let mut own = std::mem::take(&mut self.diagnostics);
        let mut theirs = Diagnostics::default();
        let diagnostics = if region_of(chunk) == self.region { &mut own } else { &mut theirs };
        let column = self.file_with(chunk).map(|file| dimension.decode(file, chunk, diagnostics));
        let is_damaged = diagnostics.damaged.contains(chunk);
        let is_unfinished = diagnostics.unfinished.contains(chunk);
        self.diagnostics = own;
        let mut column = column?;
        if is_damaged {
            return Err(Neighbour::Unknown);
        }
        if is_unfinished {
            return Err(Neighbour::Absent);
        }
        self.diagnostics.loss = self.diagnostics.loss.take().or(theirs.loss);
        if !column.legacy_layers.is_empty() {
            dimension.connect_legacy_blocks(column.bounds(chunk), column.layers.as_flattened_mut());
            column.legacy_layers = Vec::new();
        }
        let occluders = Arc::new(Occluders::new(&column, self.block_flags));
        Ok(DecodedChunk { occluders, blocks: Some((column, theirs.looks)) })
    }

    /// A chunk that has been loaded.
    pub fn chunk(&self, chunk: IVec2) -> &Neighbour {
        &self.chunks[&chunk]
    }

    /// Removes and returns the blocks that `load` kept for the chunks in an `area`, with x running
    /// fastest, then z.
    pub fn take_blocks(&mut self, area: ChunkRect) -> Vec<(IVec2, ChunkColumn<u16>)> {
        area.chunks().filter_map(|chunk| self.columns.remove_entry(&chunk)).collect()
    }

    /// Frees the chunks north of the row of chunks at `z`.
    pub fn forget_before(&mut self, z: i32) {
        self.chunks.retain(|chunk, _| chunk.y >= z);
    }
}
