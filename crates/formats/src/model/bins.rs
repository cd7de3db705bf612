//! Sparse storage for a model. Cells are sorted into one bin for each chunk that they touch, so
//! memory use depends on the occupied chunks and not on the bounding box.

use std::collections::HashMap;

use bitvox_core::{Chunk, VoxelCounts};
use bitvox_mesh::{CHUNK, Id, PADDED, PaddedChunk};
use bytemuck::Pod;
use glam::{UVec3, Vec3Swizzles};

/// The number of cells in a padded chunk.
pub(crate) const CHUNK_CELLS: usize = PADDED * PADDED * PADDED;
/// A list with this many entries takes about as much memory as a dense chunk.
const MAX_LIST_LEN: usize = CHUNK_CELLS / 4;

/// The type of a model's cells: `u8`, or `u16` for a wide palette. Its default value is air.
#[doc(hidden)]
pub trait Material: Id + Pod + Default + Eq + Into<usize> + Send + Sync {
    /// Turns `chunk` into a chunk of such cells, and returns them for the caller to overwrite.
    fn cells_of(chunk: &mut Chunk) -> &mut [Self];
}

impl Material for u8 {
    fn cells_of(chunk: &mut Chunk) -> &mut [Self] {
        chunk.materials_mut().as_bytes_mut()
    }
}

impl Material for u16 {
    fn cells_of(chunk: &mut Chunk) -> &mut [Self] {
        chunk.wide_materials_mut()
    }
}

/// One cell of a [`Bin::List`]. With a `u8` material it takes four bytes.
#[derive(Clone, Copy)]
pub(crate) struct Entry<M> {
    /// The cell's index in its padded chunk, in little-endian order.
    index: [u8; 3],
    material: M,
}

impl<M> Entry<M> {
    #[inline]
    fn new(index: usize, material: M) -> Self {
        let [index @ .., _] = (index as u32).to_le_bytes();
        Self { index, material }
    }

    #[inline]
    fn index(&self) -> usize {
        let [low, middle, high] = self.index;
        u32::from_le_bytes([low, middle, high, 0]) as usize
    }
}

/// The cells of one padded chunk.
pub(crate) enum Bin<M> {
    /// If a cell is listed twice, the later entry wins.
    List(Vec<Entry<M>>),
    /// [`CHUNK_CELLS`] cells, in the order of a [`PaddedChunk`]'s.
    Dense(Box<[M]>),
}

impl<M: Material> Bin<M> {
    /// The smaller kind of bin for the cells of a padded chunk, or `None` if they are all air.
    #[cfg(feature = "arrays")]
    pub fn from_cells(cells: Box<[M]>) -> Option<Self> {
        match cells.iter().filter(|&&material| material != M::default()).count() {
            0 => None,
            MAX_LIST_LEN.. => Some(Self::Dense(cells)),
            _ => {
                let filled = (0..).zip(cells).filter(|&(_, material)| material != M::default());
                Some(Self::List(
                    filled.map(|(index, material)| Entry::new(index, material)).collect(),
                ))
            }
        }
    }

    /// An estimate of the bytes that the bin has allocated.
    fn memory_bytes(&self) -> u64 {
        // The bin's entries in the builder's `Vec` and `HashMap`, which may each be half empty.
        const OVERHEAD: usize = 160;
        let bytes = match self {
            Self::List(list) => list.capacity() * size_of::<Entry<M>>(),
            Self::Dense(cells) => size_of_val(&**cells),
        };
        (OVERHEAD + bytes) as u64
    }

    #[inline]
    fn insert(&mut self, at: UVec3, material: M) {
        let index = PaddedChunk::index(at.x as usize, at.y as usize, at.z as usize);
        match self {
            Self::List(list) if list.len() < MAX_LIST_LEN => {
                list.push(Entry::new(index, material));
            }
            Self::List(_) => {
                let mut cells = bytemuck::zeroed_slice_box(CHUNK_CELLS);
                self.copy_to(&mut cells);
                cells[index] = material;
                *self = Self::Dense(cells);
            }
            Self::Dense(cells) => cells[index] = material,
        }
    }

    /// Replaces the cells of a padded chunk with the bin's.
    pub fn copy_to(&self, chunk: &mut [M]) {
        match self {
            Self::List(list) => {
                chunk.fill(M::default());
                for entry in list {
                    chunk[entry.index()] = entry.material;
                }
            }
            Self::Dense(cells) => chunk.copy_from_slice(cells),
        }
    }

    /// If the bin is a list, sorts it and removes its overwritten entries. `scratch` is a padded chunk
    /// that is all air before and after.
    fn compact(&mut self, scratch: &mut [M]) {
        let Self::List(list) = self else { return };
        for entry in list.iter() {
            scratch[entry.index()] = entry.material;
        }
        list.retain_mut(|entry| {
            entry.material = std::mem::take(&mut scratch[entry.index()]);
            entry.material != M::default()
        });
        list.sort_unstable_by_key(Entry::index);
        list.shrink_to_fit();
    }

    /// Calls `visit` for each cell that is not air or padding, from the bottom up. It passes the
    /// cell's position in the unpadded chunk, and its material.
    pub fn for_each_cell(&self, mut visit: impl FnMut(UVec3, M)) {
        let mut entry = |index: u32, material: M| {
            let at = UVec3::new(index & 63, index >> 12, index >> 6 & 63).wrapping_sub(UVec3::ONE);
            if material != M::default() && at.max_element() < CHUNK as u32 {
                visit(at, material);
            }
        };
        match self {
            Self::List(list) => {
                for listed in list {
                    entry(listed.index() as u32, listed.material);
                }
            }
            Self::Dense(cells) => {
                for (index, &material) in (0..).zip(cells) {
                    entry(index, material);
                }
            }
        }
    }
}

/// Collects cells in any order into [`Bins`]. Each bin is keyed by its chunk's position in chunks.
pub(crate) struct BinsBuilder<M> {
    bins: Vec<(UVec3, Bin<M>)>,
    /// The index in `bins` of each chunk position.
    indices: HashMap<UVec3, usize>,
    /// A direct-mapped cache of indices into `bins`, addressed by the chunk's x, y and z modulo 4.
    /// It avoids most hashing.
    recent: [usize; 64],
}

impl<M: Material> BinsBuilder<M> {
    pub fn new() -> Self {
        Self { bins: Vec::new(), indices: HashMap::new(), recent: [0; 64] }
    }

    /// A builder that has these whole chunks, each with its padding filled in.
    #[cfg(feature = "arrays")]
    pub fn from_bins(bins: Vec<(UVec3, Bin<M>)>) -> Self {
        let indices = bins.iter().enumerate().map(|(index, (chunk, _))| (*chunk, index)).collect();
        Self { bins, indices, recent: [0; 64] }
    }

    #[inline]
    fn bin(&mut self, chunk: UVec3) -> &mut Bin<M> {
        let recent = &mut self.recent[(chunk & 3).dot(UVec3::new(1, 4, 16)) as usize];
        if self.bins.get(*recent).is_none_or(|(found, _)| *found != chunk) {
            *recent = *self.indices.entry(chunk).or_insert_with(|| {
                self.bins.push((chunk, Bin::List(Vec::new())));
                self.bins.len() - 1
            });
        }
        &mut self.bins[*recent].1
    }

    /// Puts a cell into its chunk, and into the padding of up to seven neighbouring chunks.
    #[inline]
    pub fn insert(&mut self, cell: UVec3, material: M) {
        const SIDE: u32 = CHUNK as u32;
        let low = cell.saturating_sub(UVec3::ONE) / SIDE;
        let high = (cell + 1) / SIDE;
        if low == high {
            return self.bin(low).insert(cell + 1 - low * SIDE, material);
        }
        for y in low.y..=high.y {
            for z in low.z..=high.z {
                for chunk in (low.x..=high.x).map(|x| UVec3::new(x, y, z)) {
                    self.bin(chunk).insert(cell + 1 - chunk * SIDE, material);
                }
            }
        }
    }

    /// An estimate of the bytes that all bins have allocated. Computing it takes time in proportion
    /// to the number of bins.
    pub fn memory_bytes(&self) -> u64 {
        self.bins.iter().map(|(_, bin)| bin.memory_bytes()).sum()
    }

    /// Drops the chunks whose only filled cells are in their padding, and counts the cells.
    pub fn finish(mut self) -> (Bins<M>, VoxelCounts) {
        let mut scratch = bytemuck::zeroed_vec(CHUNK_CELLS);
        let mut counts = VoxelCounts::with_ids(1 << (8 * size_of::<M>()));
        self.bins.retain_mut(|(chunk, bin)| {
            bin.compact(&mut scratch);
            let origin = *chunk * CHUNK as u32;
            let mut has_voxels = false;
            if let Bin::Dense(cells) = bin {
                let before = counts.voxels();
                counts.add_chunk(origin.as_ivec3(), cells);
                has_voxels = counts.voxels() > before;
            } else {
                bin.for_each_cell(|cell, material| {
                    counts.add_voxel((origin + cell).as_ivec3(), material);
                    has_voxels = true;
                });
            }
            has_voxels
        });
        self.bins.sort_unstable_by_key(|&(chunk, _)| sort_key(chunk));
        (Bins(self.bins), counts)
    }
}

/// The order of chunks in [`Bins`]. It keeps each column of chunks together, from the bottom up.
fn sort_key(chunk: UVec3) -> [u32; 3] {
    chunk.xzy().to_array()
}

/// The occupied chunks of one LOD level with their positions in chunks, ordered by [`sort_key`].
pub(crate) struct Bins<M>(pub Vec<(UVec3, Bin<M>)>);

impl<M> Bins<M> {
    /// Calls `visit` for the occupied chunks from `low` to `high`, both included. Each step is a
    /// binary search for the next position in that box.
    pub fn for_each_within(&self, low: UVec3, high: UVec3, mut visit: impl FnMut(UVec3, &Bin<M>)) {
        let mut rest = &self.0[..];
        let mut next = sort_key(low);
        loop {
            rest = &rest[rest.partition_point(|&(at, _)| sort_key(at) < next)..];
            let Some((at, bin)) = rest.first().filter(|(at, _)| at.x <= high.x) else { return };
            next = match sort_key(*at) {
                [x, z, _] if z < low.z => [x, low.z, low.y],
                [x, z, _] if z > high.z => [x + 1, low.z, low.y],
                [x, z, y] if y < low.y => [x, z, low.y],
                [x, z, y] if y > high.y => [x, z + 1, low.y],
                [x, z, y] => {
                    visit(*at, bin);
                    [x, z, y + 1]
                }
            };
        }
    }
}
