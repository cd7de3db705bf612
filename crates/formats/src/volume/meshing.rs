//! [`Volume`], which meshes an array of any size a chunk at a time.

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use bitvox_mesh::{Algorithm, Block, Face, Id, Layout, Mesh, Mesher, Voxels};
use bytemuck::{Pod, Zeroable};

use super::array::{CHUNK_BUFFER_LEN, Integer, LAYER_GAP, StridedArray};
use super::error::{MAX_QUADS, VolumeError};
use super::id_map::IdMap;
use super::labels::LabelMeshes;
use super::mesh::{ChunkQuads, VolumeMesh};
use super::threads::run_parallel;

/// The fewest cells that are worth a thread. Meshing fewer is quicker than starting a thread.
const MIN_CELLS_PER_THREAD: u64 = 1 << 19;

/// A borrowed array of ids of any size, with air all round it. Id 0 is air.
///
/// It is copied and meshed a chunk of 62³ at a time, on all cores, or on the calling thread on
/// `wasm32`. Quads do not merge from chunk to chunk.
///
/// ```
/// use bitvox_formats::volume::Volume;
///
/// // 200 × 100 × 70, at ids[x + 200 * y + 200 * 100 * z].
/// let mut ids = vec![0i32; 200 * 100 * 70];
/// ids[150 + 200 * 80] = -7;
/// let volume = Volume::new(&ids, [200, 100, 70], [1, 200, 200 * 100])?;
/// let cube = volume.with_ao(true).with_spacing([1.0, 1.0, 2.5])?.mesh()?.buffers()?;
///
/// assert_eq!((cube.ids, cube.indices.len()), (vec![-7; 24], 36));
/// assert!(cube.positions.contains(&[151.0, 81.0, 2.5]));
/// # Ok::<(), bitvox_formats::volume::VolumeError>(())
/// ```
#[derive(Clone)]
pub struct Volume<'a, T> {
    array: StridedArray<'a, T>,
    ao: bool,
    has_one_id: bool,
    is_watertight: bool,
    /// Whether every id is meshed as if it were translucent, and so has faces against every other id.
    closes_each_id: bool,
    /// The translucent ids as unsigned bit patterns, sorted. Air is never among them.
    translucent: Vec<u64>,
    spacing: [f32; 3],
    is_cancelled: Option<&'a AtomicBool>,
}

impl<'a, T: Integer> Volume<'a, T> {
    /// Reads the cell at `(x, y, z)` from `ids[x * strides[0] + y * strides[1] + z * strides[2]]`.
    ///
    /// There is no padding, a side may be 0, and the strides may be anything. `ids` starts at the
    /// cell that is first in memory: along an axis with a negative stride, that cell has the
    /// highest coordinate.
    ///
    /// # Errors
    /// If a side is over 2²⁴, there are over 2⁴⁰ cells, or `ids` is short.
    pub fn new(ids: &'a [T], size: [usize; 3], strides: [isize; 3]) -> Result<Self, VolumeError> {
        StridedArray::new(bytemuck::cast_slice(ids), size, strides, size_of::<T>())
            .map(Self::from_array)
    }

    /// Like [`new`](Self::new), for ids that may not be aligned. The strides are in bytes.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn from_bytes(
        bytes: &'a [u8],
        size: [usize; 3],
        strides: [isize; 3],
    ) -> Result<Self, VolumeError> {
        StridedArray::new(bytes, size, strides, 1).map(Self::from_array)
    }

    fn from_array(array: StridedArray<'a, T>) -> Self {
        Self {
            array,
            ao: false,
            has_one_id: false,
            is_watertight: false,
            closes_each_id: false,
            translucent: Vec::new(),
            spacing: [1.0; 3],
            is_cancelled: None,
        }
    }

    /// Turns ambient occlusion on or off, as [`Mesher::with_ao`] does. It starts off.
    #[must_use]
    pub fn with_ao(self, ao: bool) -> Self {
        Self { ao, ..self }
    }

    /// If `has_one_id` is true, reads every id but air as 1, which makes the array a mask.
    #[must_use]
    pub fn with_one_id(self, has_one_id: bool) -> Self {
        Self { has_one_id, ..self }
    }

    /// If `watertight` is true, the mesh's [`buffers`](VolumeMesh::buffers) and saved files have no
    /// T-junctions. It starts as false.
    ///
    /// Once equal positions are merged, the opaque triangles form a closed surface. Each of its edges
    /// has two triangles, or four where two cells touch only along that edge.
    #[must_use]
    pub fn with_watertight(self, watertight: bool) -> Self {
        Self { is_watertight: watertight, ..self }
    }

    /// Sets the ids that are [`Block::Translucent`], replacing any earlier list. Id 0 is always
    /// air, even if it is listed. Unlisted ids are opaque.
    #[must_use]
    pub fn with_translucent(self, ids: impl IntoIterator<Item = T>) -> Self {
        let mut translucent = Vec::from_iter(ids.into_iter().map(T::bits).filter(|&id| id != 0));
        translucent.sort_unstable();
        Self { translucent, ..self }
    }

    /// Sets the size of a cell along x, y and z. It starts as 1.
    ///
    /// # Errors
    /// Fails if a spacing is not from 10⁻¹² to 10¹².
    pub fn with_spacing(self, spacing: [f32; 3]) -> Result<Self, VolumeError> {
        if !spacing.iter().all(|side| (1e-12..=1e12).contains(side)) {
            return Err(VolumeError::Spacing { spacing });
        }
        Ok(Self { spacing, ..self })
    }

    /// Makes meshing fail with [`VolumeError::Cancelled`] soon after another thread sets `flag`.
    #[must_use]
    pub fn with_cancel_flag(self, flag: &'a AtomicBool) -> Self {
        Self { is_cancelled: Some(flag), ..self }
    }

    fn check_cancelled(&self) -> Result<(), VolumeError> {
        match self.is_cancelled {
            Some(flag) if flag.load(Ordering::Relaxed) => Err(VolumeError::Cancelled),
            _ => Ok(()),
        }
    }

    /// Meshes the volume. The result takes 8 or 9 bytes a quad. Each thread uses about 2 MiB of
    /// scratch memory, and the calling thread keeps its own for the next call.
    ///
    /// It reads the array once, or up to three times if an id does not fit 16 bits. The result
    /// does not depend on the number of threads.
    ///
    /// # Errors
    /// If there are over 65,535 different ids besides air, over 2³⁰ quads, or too little memory.
    pub fn mesh(&self) -> Result<VolumeMesh<T>, VolumeError> {
        self.mesh_up_to(MAX_QUADS)
    }

    /// Makes a closed mesh for each id, in one pass. Where two ids touch, each has its own faces, so no id
    /// is lost inside another. Ambient occlusion and the translucent ids do not apply.
    ///
    /// # Errors
    /// As for [`mesh`](Self::mesh).
    pub fn mesh_labels(&self) -> Result<LabelMeshes<T>, VolumeError> {
        let closed = Self { closes_each_id: true, ao: false, translucent: Vec::new(), ..*self };
        Ok(LabelMeshes::split(closed.mesh()?))
    }

    fn mesh_up_to(&self, max_quads: usize) -> Result<VolumeMesh<T>, VolumeError> {
        let Self { array, translucent, .. } = self;
        let translucent_u16 =
            Vec::from_iter(translucent.iter().filter_map(|&id| u16::try_from(id).ok()));
        let mut wide_ids = None;
        let parts = if self.has_one_id {
            self.mesh_chunks(max_quads, &translucent_u16, |at, ids| {
                Ok(array.copy_chunk(at, ids, |id| u8::from(id != 0)))
            })
        } else if size_of::<T>() == 1 {
            self.mesh_chunks(max_quads, &translucent_u16, |at, ids| {
                Ok(array.copy_chunk(at, ids, |id| id as u8))
            })
        } else if size_of::<T>() == 2 {
            self.mesh_chunks(max_quads, &translucent_u16, |at, ids| {
                Ok(array.copy_chunk(at, ids, |id| id as u16))
            })
        } else {
            // Most arrays of a wide type hold ids that fit 16 bits, so first try without an id map.
            let parts = self.mesh_chunks(max_quads, &translucent_u16, |at, ids| {
                let mut all_bits = 0;
                let layout = array.copy_chunk(at, ids, |id| {
                    all_bits |= id;
                    id as u16
                });
                u16::try_from(all_bits).map(|_| layout).map_err(|_| VolumeError::TooManyIds)
            });
            match parts {
                Err(VolumeError::TooManyIds) => {
                    let id_map = IdMap::new(array, translucent, self.max_threads(), || {
                        self.check_cancelled()
                    })?;
                    let compact_ids = translucent.iter().filter_map(|&id| id_map.get(id));
                    let parts =
                        self.mesh_chunks(max_quads, &Vec::from_iter(compact_ids), |at, ids| {
                            Ok(array.copy_chunk(at, ids, id_map.lookup()))
                        });
                    wide_ids = Some(id_map.ids);
                    parts
                }
                parts => parts,
            }
        }?;
        Ok(VolumeMesh {
            parts,
            wide_ids,
            size: array.size,
            spacing: self.spacing,
            is_watertight: self.is_watertight,
            id: PhantomData,
        })
    }

    fn max_threads(&self) -> u64 {
        self.array.cells() / MIN_CELLS_PER_THREAD
    }

    /// Meshes every chunk. `read` copies a chunk's ids into a buffer, and `translucent` is a sorted
    /// list of the translucent ids, numbered as `read` writes them.
    fn mesh_chunks<I: Id + Eq + Pod>(
        &self,
        max_quads: usize,
        translucent: &[u16],
        read: impl Fn([usize; 3], &mut [I]) -> Result<Layout, VolumeError> + Sync,
    ) -> Result<Vec<ChunkQuads>, VolumeError> {
        let quads = AtomicUsize::new(0);
        let start = || Worker::new(self.ao, translucent, self.closes_each_id);
        let work = |worker: &mut Worker, corner| {
            self.check_cancelled()?;
            let layout = read(corner, worker.buffer.ids())?;
            let added = worker.mesh::<I>(corner, layout)?;
            if added + quads.fetch_add(added, Ordering::Relaxed) > max_quads {
                return Err(VolumeError::TooManyQuads);
            }
            Ok(())
        };
        let mut parts = Vec::new();
        for worker in run_parallel(self.array.chunk_corners(), self.max_threads(), start, work)? {
            parts.extend(worker.parts);
            SPARE.set(Some((worker.mesher, worker.buffer)));
        }
        ChunkQuads::sort(&mut parts);
        Ok(parts)
    }
}

impl<T> fmt::Debug for Volume<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Volume").field("size", &self.array.size).finish_non_exhaustive()
    }
}

/// Whether every cell of a copied chunk has the same id, so that it has no faces.
fn is_uniform<I: Copy + Eq>(ids: &[I], layout: Layout) -> bool {
    let stride = layout.strides[layout.axes_by_stride()[2]];
    // The fold has no early exit, so the compiler can vectorise the comparison of a layer.
    let is_same = |layer: &[I]| layer.iter().fold(true, |is_same, &id| is_same & (id == ids[0]));
    ids.chunks(stride).all(|layer| is_same(&layer[..stride - LAYER_GAP]))
}

/// Holds the ids of a padded chunk, in whole cache lines.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct ChunkBuffer([u16; CHUNK_BUFFER_LEN]);

impl ChunkBuffer {
    fn ids<I: Pod>(&mut self) -> &mut [I] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

thread_local! {
    /// The last call's mesher and buffer. Zeroing new ones would make a small volume take a sixth
    /// longer to mesh.
    static SPARE: Cell<Option<(Mesher, Box<ChunkBuffer>)>> = const { Cell::new(None) };
}

/// The mesher, buffers and results of one thread.
struct Worker {
    mesher: Mesher,
    buffer: Box<ChunkBuffer>,
    mesh: Mesh,
    /// A buffer for whether each cell of a chunk is filled. It is `None` unless some id is
    /// translucent.
    filled: Option<Vec<u8>>,
    parts: Vec<ChunkQuads>,
}

impl Worker {
    fn new(ao: bool, translucent: &[u16], closes_each_id: bool) -> Self {
        let fresh = || (Mesher::new(Algorithm::BinaryGreedy), bytemuck::zeroed_box());
        let (mesher, buffer) = SPARE.take().unwrap_or_else(fresh);
        let mesher = match translucent.last() {
            _ if closes_each_id => {
                mesher.with_blocks(|id| if id == 0 { Block::Air } else { Block::Translucent })
            }
            None | Some(..256) => mesher.with_translucent(translucent.iter().map(|&id| id as u8)),
            Some(_) => mesher.with_blocks(|id| match translucent.binary_search(&id) {
                Ok(_) => Block::Translucent,
                Err(_) if id == 0 => Block::Air,
                Err(_) => Block::Opaque,
            }),
        };
        let filled = (!translucent.is_empty()).then(Vec::new);
        Self {
            mesher: mesher.with_ao(ao),
            buffer,
            mesh: Mesh::default(),
            filled,
            parts: Vec::new(),
        }
    }

    /// Meshes the chunk in the worker's buffer, appends its quads to `parts`, and returns their
    /// number.
    fn mesh<I: Id + Eq + Pod>(
        &mut self,
        corner: [usize; 3],
        layout: Layout,
    ) -> Result<usize, VolumeError> {
        let ids = &self.buffer.ids::<I>()[..=layout.index(layout.size.map(|side| side - 1))];
        if is_uniform(ids, layout) {
            return Ok(0);
        }
        let mut voxels = Voxels::new(ids, layout.size, layout.strides)
            .expect("the layout describes a padded chunk");
        // Pass the mask of filled cells as the light. Each quad's light then says whether a
        // translucent cell is in front of it.
        if let Some(filled) = &mut self.filled {
            filled.clear();
            filled.extend(ids.iter().map(|&id| u8::from(id.into() != 0)));
            voxels = voxels.with_light(filled).expect("the mask has a value for each cell");
        }
        self.mesher.mesh_voxels(voxels, &mut self.mesh);

        let quads = self.mesh.quads();
        let is_covered = self.mesh.light();
        let opaque = Face::ALL.iter().map(|&face| self.mesh.opaque(face).len()).sum();
        for (is_translucent, range) in [(false, 0..opaque), (true, opaque..quads.len())] {
            if !range.is_empty() {
                let is_covered = try_copy(is_covered.get(range.clone()).unwrap_or_default())?;
                self.parts.push(ChunkQuads {
                    is_translucent,
                    corner,
                    quads: try_copy(&quads[range])?,
                    is_covered,
                });
            }
        }
        Ok(quads.len())
    }
}

/// Copies a slice, and returns an error rather than aborting if memory runs out.
fn try_copy<T: Copy>(items: &[T]) -> Result<Vec<T>, VolumeError> {
    let mut copy = Vec::new();
    copy.try_reserve_exact(items.len()).map_err(|_| VolumeError::OutOfMemory)?;
    copy.extend_from_slice(items);
    Ok(copy)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_quad_past_the_limit_is_refused() {
        // The bar spans four chunks, with four side quads in each, and has two ends.
        let bar = Volume::new(&[1u8], [200, 1, 1], [0; 3]).unwrap();
        assert_eq!(bar.mesh_up_to(18).unwrap().quads(), 18);
        assert_eq!(bar.mesh_up_to(17).unwrap_err(), VolumeError::TooManyQuads);
        assert_eq!(4 * MAX_QUADS as u64 - 1, u64::from(u32::MAX));
    }
}
