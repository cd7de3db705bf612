//! The quads of a meshed volume, and their conversion to vertex buffers.

use std::convert::Infallible;
use std::fmt;
use std::hint::black_box;
use std::marker::PhantomData;

use bitvox_mesh::{Quad, VertexSlices, quad_indices};
use bytemuck::{Pod, cast_slice_mut};

use super::array::Integer;
use super::error::VolumeError;
use super::threads::run_parallel;

/// The fewest quads that are worth a thread. Expanding fewer is quicker than starting a thread.
const MIN_QUADS_PER_THREAD: usize = 1 << 14;

/// The opaque or the translucent quads of one chunk.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct ChunkQuads {
    pub is_translucent: bool,
    /// The chunk's lowest cell.
    pub corner: [usize; 3],
    #[cfg_attr(feature = "serde", serde(with = "bitvox_mesh::raw"))]
    pub quads: Vec<Quad>,
    /// For each quad, 1 if translucent cells are in front of it. Empty if no id is translucent.
    #[cfg_attr(not(feature = "files"), expect(dead_code, reason = "only `save` reads it"))]
    pub is_covered: Vec<u8>,
}

impl ChunkQuads {
    /// Sorts `parts` with the opaque ones first, so that their order does not depend on thread
    /// timing.
    pub(super) fn sort(parts: &mut [Self]) {
        parts.sort_unstable_by_key(Self::sort_key);
    }

    pub(super) fn sort_key(&self) -> (bool, [usize; 3]) {
        (self.is_translucent, self.corner)
    }
}

/// The surface of a [`Volume`](super::Volume) as packed quads, to draw or to save.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct VolumeMesh<T> {
    pub(crate) parts: Vec<ChunkQuads>,
    /// The array's id for each [`Quad::id`], or `None` if the quads hold the array's own ids.
    pub(super) wide_ids: Option<Vec<u64>>,
    pub(crate) size: [usize; 3],
    pub(crate) spacing: [f32; 3],
    pub(crate) is_watertight: bool,
    pub(super) id: PhantomData<T>,
}

/// A [`VolumeMesh`] as indexed triangles, the opaque ones first. The vectors are like the slices of
/// [`Buffers`](bitvox_mesh::Buffers), and all but `indices` have one element for each vertex.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct VolumeBuffers<T> {
    /// The position of each vertex. Cell (0, 0, 0) spans from the origin to the volume's spacing
    /// (its cell size).
    pub positions: Vec<[f32; 3]>,
    /// Unit vectors that point out of the solid.
    pub normals: Vec<[f32; 3]>,
    /// Texture coordinates, from 0 to the quad's size in cells, whatever the spacing.
    pub uvs: Vec<[f32; 2]>,
    /// The id of each vertex's cell, with the value that it has in the array.
    pub ids: Vec<T>,
    /// Ambient occlusion at each vertex: 0 (dark), ⅓, ⅔ or 1 (open).
    pub occlusion: Vec<f32>,
    /// Three vertex indices for each triangle, counter-clockwise from outside.
    pub indices: Vec<u32>,
    /// The number of `indices` that belong to opaque triangles. They come before the translucent
    /// ones.
    pub opaque_indices: usize,
}

impl<T: Integer> VolumeMesh<T> {
    /// The number of quads. Each is two triangles, or more if the mesh is watertight.
    pub fn quads(&self) -> usize {
        self.parts.iter().map(|part| part.quads.len()).sum()
    }

    /// The distinct ids that have at least one face.
    pub fn ids(&self) -> Vec<T> {
        self.compact_ids().into_iter().map(|compact_id| self.original_id(compact_id)).collect()
    }

    /// The distinct values of [`Quad::id`] in the mesh, in increasing order.
    pub(crate) fn compact_ids(&self) -> Vec<u16> {
        let mut is_used = vec![false; 1 << 16];
        for part in &self.parts {
            for quad in &part.quads {
                is_used[usize::from(quad.id())] = true;
            }
        }
        (0..=u16::MAX).filter(|&compact_id| is_used[usize::from(compact_id)]).collect()
    }

    /// The id in the caller's array that a [`Quad::id`] stands for.
    pub(crate) fn original_id(&self, compact_id: u16) -> T {
        T::from_bits(
            self.wide_ids.as_ref().map_or(compact_id.into(), |ids| ids[usize::from(compact_id)]),
        )
    }

    /// Makes four vertices and six indices for each quad, on all cores. For each quad, the result
    /// takes 168 bytes plus the size of four ids. The vertices that make a mesh watertight come after
    /// those of all the quads.
    ///
    /// # Errors
    /// If there is too little memory, or a watertight mesh has over 2³² vertices.
    pub fn buffers(&self) -> Result<VolumeBuffers<T>, VolumeError> {
        let quads = self.quads();
        let room = self.room_for_quads();
        // Reserve the total size in one request, so that even a system that overcommits memory can
        // refuse it. This also makes glibc keep that much memory mapped, so a loop over small
        // volumes avoids the page faults that would take most of its time.
        let total_bytes = room.saturating_mul(168 + 4 * size_of::<T>());
        black_box(&mut Vec::<u8>::new())
            .try_reserve_exact(total_bytes)
            .map_err(|_| VolumeError::OutOfMemory)?;

        let opaque = self.parts.iter().filter(|part| !part.is_translucent);
        let mut buffers = VolumeBuffers {
            positions: zeroed(quads, room, 4)?,
            normals: zeroed(quads, room, 4)?,
            uvs: zeroed(quads, room, 4)?,
            ids: zeroed(quads, room, 4)?,
            occlusion: zeroed(quads, room, 4)?,
            indices: zeroed(quads, room, 6)?,
            opaque_indices: opaque.map(|part| 6 * part.quads.len()).sum(),
        };
        let mut shapes = VertexSlices {
            positions: cast_slice_mut(&mut buffers.positions),
            normals: cast_slice_mut(&mut buffers.normals),
            uvs: cast_slice_mut(&mut buffers.uvs),
            occlusion: cast_slice_mut(&mut buffers.occlusion),
        };
        let mut ids = &mut buffers.ids[..];
        let mut indices = &mut buffers.indices[..];
        // Each part splits its slices off the front of the remaining buffers.
        let jobs = self.parts.iter().map(|part| {
            let count = part.quads.len();
            let first = quads - ids.len() / 4;
            let ids = ids.split_off_mut(..4 * count).expect("each quad has room");
            let indices = indices.split_off_mut(..6 * count).expect("each quad has room");
            (part, first as u32, shapes.split_off(count), ids, indices)
        });
        let threads = (quads / MIN_QUADS_PER_THREAD).min(self.parts.len()) as u64;
        let Ok(_) = run_parallel(
            jobs,
            threads,
            <()>::default,
            |(), (part, first, shapes, ids, indices)| {
                shapes.fill_placed(&part.quads, part.corner.map(|at| at as f32), self.spacing);
                for (ids, quad) in ids.as_chunks_mut().0.iter_mut().zip(&part.quads) {
                    *ids = [self.original_id(quad.id()); 4];
                }
                let mut next = quad_indices(first);
                for indices in indices.as_chunks_mut().0 {
                    *indices = next;
                    next = next.map(|index| index.wrapping_add(4));
                }
                Ok::<_, Infallible>(())
            },
        );
        if self.is_watertight {
            self.split_edges(&mut buffers)?;
        }
        Ok(buffers)
    }

    /// The number of quads to reserve memory for. It leaves room for the vertices and triangles that splitting
    /// usually adds, since growing the vectors afterwards would take longer than the splitting.
    fn room_for_quads(&self) -> usize {
        let quads = self.quads();
        if self.is_watertight { quads + quads / 2 } else { quads }
    }

    /// The `positions` and `indices` of [`buffers`](Self::buffers), for a mesh with no ambient occlusion.
    /// The other vectors are empty, which saves most of the memory and of the time.
    pub(super) fn shape_buffers(&self) -> Result<VolumeBuffers<T>, VolumeError> {
        let room = self.room_for_quads();
        let mut buffers = VolumeBuffers {
            positions: reserved(room, 4)?,
            normals: Vec::new(),
            uvs: Vec::new(),
            ids: Vec::new(),
            occlusion: Vec::new(),
            indices: reserved(room, 6)?,
            opaque_indices: 0,
        };
        for ChunkQuads { corner, quads, .. } in &self.parts {
            let origin = corner.map(|at| at as f32);
            let place = |at: [u8; 3]| {
                [0, 1, 2].map(|axis| (origin[axis] + f32::from(at[axis])) * self.spacing[axis])
            };
            for quad in quads {
                buffers.positions.extend_from_slice(&quad.corners().map(place));
            }
        }
        if self.is_watertight {
            self.split_edges(&mut buffers)?;
        } else {
            buffers.indices.extend((0..self.quads() as u32).flat_map(quad_indices));
        }
        buffers.opaque_indices = buffers.indices.len();
        Ok(buffers)
    }
}

impl<T: Integer> fmt::Debug for VolumeMesh<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("VolumeMesh").field("quads", &self.quads()).finish_non_exhaustive()
    }
}

/// A vector of zeros for `quads` quads, with the capacity for `room` quads.
fn zeroed<E: Pod>(quads: usize, room: usize, per_quad: usize) -> Result<Vec<E>, VolumeError> {
    let mut zeros = bytemuck::try_zeroed_vec(room.saturating_mul(per_quad))
        .map_err(|()| VolumeError::OutOfMemory)?;
    zeros.truncate(quads * per_quad);
    Ok(zeros)
}

/// An empty vector with the capacity for `room` quads.
fn reserved<E>(room: usize, per_quad: usize) -> Result<Vec<E>, VolumeError> {
    let mut vector = Vec::new();
    vector
        .try_reserve_exact(room.saturating_mul(per_quad))
        .map_err(|_| VolumeError::OutOfMemory)?;
    Ok(vector)
}
