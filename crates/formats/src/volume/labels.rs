//! A closed mesh for each id of a volume, as a segmentation needs.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use super::array::Integer;
use super::error::VolumeError;
use super::mesh::{ChunkQuads, VolumeBuffers, VolumeMesh};
use super::threads::run_parallel;

/// The fewest quads that are worth a thread.
const MIN_QUADS_PER_THREAD: usize = 1 << 13;

/// The closed surface of each id of a [`Volume`](super::Volume), from
/// [`Volume::mesh_labels`](super::Volume::mesh_labels).
#[derive(Clone)]
pub struct LabelMeshes<T>(
    /// Each id with its mesh, in the order of the ids' bits as unsigned numbers.
    pub Vec<(T, VolumeMesh<T>)>,
);

impl<T: Integer> LabelMeshes<T> {
    /// Sorts the quads of a mesh by their ids. Within its own mesh, each label has the compact id 1.
    pub(super) fn split(mut whole: VolumeMesh<T>) -> Self {
        let mut parts_by_id = BTreeMap::<u16, Vec<ChunkQuads>>::new();
        // One chunk's quads for each compact id, and the ids that have any.
        let mut buckets = vec![Vec::new(); 1 << 16];
        let mut used_ids = Vec::new();
        for ChunkQuads { corner, quads, .. } in std::mem::take(&mut whole.parts) {
            for quad in quads {
                let bucket = &mut buckets[usize::from(quad.id())];
                if bucket.is_empty() {
                    used_ids.push(quad.id());
                }
                bucket.push(quad.with_id(1));
            }
            for id in used_ids.drain(..) {
                let quads = std::mem::take(&mut buckets[usize::from(id)]);
                let part =
                    ChunkQuads { is_translucent: false, corner, quads, is_covered: Vec::new() };
                parts_by_id.entry(id).or_default().push(part);
            }
        }
        let label_mesh = |(compact_id, parts)| {
            let id = whole.original_id(compact_id);
            let VolumeMesh { size, spacing, is_watertight, .. } = whole;
            let wide_ids = Some(vec![0, id.bits()]);
            (id, VolumeMesh { parts, wide_ids, size, spacing, is_watertight, id: PhantomData })
        };
        Self(parts_by_id.into_iter().map(label_mesh).collect())
    }

    /// The `positions` and `indices` of each mesh's [`buffers`](VolumeMesh::buffers), in the same order. They
    /// are made on all cores. The other vectors are empty.
    ///
    /// # Errors
    /// As for [`VolumeMesh::buffers`].
    pub fn shape_buffers(&self) -> Result<Vec<VolumeBuffers<T>>, VolumeError> {
        let quads: usize = self.0.iter().map(|(_, mesh)| mesh.quads()).sum();
        let threads = (quads / MIN_QUADS_PER_THREAD).min(self.0.len()) as u64;
        let mut all = vec![None; self.0.len()];
        run_parallel(
            self.0.iter().zip(&mut all),
            threads,
            <()>::default,
            |(), ((_, mesh), slot)| {
                *slot = Some(mesh.shape_buffers()?);
                Ok(())
            },
        )?;
        Ok(all.into_iter().flatten().collect())
    }
}

impl<T: Integer> std::fmt::Debug for LabelMeshes<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("LabelMeshes").field("labels", &self.0.len()).finish_non_exhaustive()
    }
}
