//! Removes the T-junctions from a volume's triangles, a chunk at a time.

use std::array;

use bitvox_mesh::{CHUNK, EdgeSplitter};

use super::array::Integer;
use super::error::VolumeError;
use super::mesh::{ChunkQuads, VolumeBuffers, VolumeMesh};

impl<T: Integer> VolumeMesh<T> {
    /// Adds vertices to `buffers`, which hold four for each quad, and replaces the indices. If there are
    /// no normals, only positions are added.
    pub(super) fn split_edges(&self, buffers: &mut VolumeBuffers<T>) -> Result<(), VolumeError> {
        let VolumeBuffers { positions, normals, uvs, ids, occlusion, indices, opaque_indices } =
            buffers;
        indices.clear();
        let mut splitter = EdgeSplitter::default();
        let mut first_quad = 0;
        for part in &self.parts {
            self.mark_chunk(part.corner, &mut splitter);
            let (points, triangles) =
                splitter.split(&part.quads, first_quad, positions.len() as u32);
            if (positions.len() + points.len()) as u64 > 1 << 32 {
                return Err(VolumeError::TooManyVertices);
            }
            first_quad += part.quads.len() as u32;

            let origin = part.corner.map(|at| at as f32);
            try_append(positions, points, |point, _| {
                array::from_fn(|axis| {
                    (origin[axis] + f32::from(point.position[axis])) * self.spacing[axis]
                })
            })?;
            if !normals.is_empty() {
                try_append(uvs, points, |point, uvs| point.uv(uvs))?;
                try_append(normals, points, |point, normals| normals[point.ends[0] as usize])?;
                try_append(ids, points, |point, ids| ids[point.ends[0] as usize])?;
                try_append(occlusion, points, |point, shades| shades[point.ends[0] as usize])?;
            }
            indices.try_reserve(triangles.len()).map_err(|_| VolumeError::OutOfMemory)?;
            indices.extend_from_slice(triangles);
            if !part.is_translucent {
                *opaque_indices = indices.len();
            }
        }
        Ok(())
    }

    /// Starts the chunk whose lowest cell is `corner`, and marks its opaque and translucent quads.
    fn mark_chunk(&self, corner: [usize; 3], splitter: &mut EdgeSplitter) {
        let size = array::from_fn(|axis| (self.size[axis] - corner[axis]).min(CHUNK));
        let seams =
            array::from_fn(|axis| [corner[axis] > 0, corner[axis] + CHUNK < self.size[axis]]);
        splitter.start(size, seams);
        for is_translucent in [false, true] {
            let key = (is_translucent, corner);
            if let Ok(index) = self.parts.binary_search_by_key(&key, ChunkQuads::sort_key) {
                splitter.mark_corners(&self.parts[index].quads);
            }
        }
    }
}

/// Appends a value for each of `points`. `value` gets the point and the values so far.
fn try_append<P, V>(
    values: &mut Vec<V>,
    points: &[P],
    value: impl Fn(&P, &[V]) -> V,
) -> Result<(), VolumeError> {
    values.try_reserve(points.len()).map_err(|_| VolumeError::OutOfMemory)?;
    for point in points {
        values.push(value(point, values));
    }
    Ok(())
}
