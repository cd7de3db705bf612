//! Cuts an array into the chunks of a [`Model`], which is a source like any other.

use std::sync::Arc;

use bitvox_core::{Aabb, Palette, Source};
use bitvox_mesh::{CHUNK, PADDED};
use glam::{IVec3, UVec3};
use rayon::prelude::*;

use super::error::{ArrayError, MAX_CELLS, check_sides};
use super::stretch::Stretch;
use super::{MemoryOrder, Positions, VoxelArray};
use crate::export::{Export, ModelMesh};
use crate::model::bins::{Bin, BinsBuilder, CHUNK_CELLS};
use crate::model::{MAX_MEMORY_BYTES, Material, Model};
use crate::volume::Volume;

/// Memory use is checked each time this many points have been added.
const POINTS_PER_MEMORY_CHECK: usize = 1 << 20;

/// An array as a source of chunks.
pub struct ArrayModel {
    /// The voxels.
    pub source: Arc<dyn Source>,
    /// The number of chunks that have a voxel.
    pub chunk_count: usize,
    /// As [`VoxelArray::entries_by_material`] returns them.
    pub entries_by_material: Vec<u16>,
    /// How many voxels each cell has become.
    pub stretch: Stretch,
}

/// The cells of an array that go into a model, and the materials that they get.
struct Conversion<'a, M> {
    array: &'a VoxelArray,
    kept: Aabb,
    stretch: Stretch,
    /// The material of each entry.
    materials: Vec<M>,
}

impl VoxelArray {
    /// Makes a model of the cells inside `within`, on the current rayon pool. They keep their positions.
    /// With a `spacing`, each becomes a box of voxels in those proportions. Labels with no opacity are left
    /// out unless `keeps_invisible`.
    pub fn to_model(
        &self,
        within: Aabb,
        spacing: Option<[f32; 3]>,
        keeps_invisible: bool,
    ) -> Result<ArrayModel, ArrayError> {
        let stretch =
            spacing.map_or(Stretch::NONE, |spacing| Stretch::new(spacing, self.values.len()));
        let kept = self.bounds().intersection(within);
        let kept = if kept.is_empty() { Aabb::default() } else { kept };
        let cell_count = match self.positions {
            Positions::Dense(_) => kept.volume(),
            Positions::Points(_) => self.values.len(),
        };
        let far_corner = stretch.voxels_of(kept).high.as_u64vec3();
        if stretch.voxels_per_cell() * cell_count as f64 > 2.0 * MAX_CELLS as f64
            || check_sides(far_corner.into()).is_err()
        {
            return Err(ArrayError::TooStretched);
        }

        let entries_by_material = self.entries_by_material();
        let palette = self.palette(&entries_by_material);
        let mut materials = vec![0; self.entries.len()];
        for (material, &entry) in
            (0..=u16::MAX).zip(&entries_by_material).filter(|(_, it)| **it != 0)
        {
            if keeps_invisible || self.entries[usize::from(entry)].colour[3] > 0 {
                materials[usize::from(entry)] = material;
            }
        }
        let (source, chunk_count) = if palette.is_wide() {
            Conversion { array: self, kept, stretch, materials }.run(palette)?
        } else {
            let materials = materials.into_iter().map(|material| material as u8).collect();
            Conversion { array: self, kept, stretch, materials }.run(palette)?
        };
        Ok(ArrayModel { source, chunk_count, entries_by_material, stretch })
    }

    /// Makes a mesh of the cells inside `within`, with a closed and named node for each label.
    pub fn mesh_labels(&self, within: Aabb, export: Export) -> Result<ModelMesh, ArrayError> {
        let part = self.cropped(within)?;
        let size = UVec3::from(part.size);
        let strides = MemoryOrder::C.strides(size).map(usize::cast_signed);
        let meshes =
            Volume::new(&part.values, size.as_usizevec3().into(), strides)?.mesh_labels()?;
        Ok(meshes.to_nodes(export, |value| {
            let entry = &self.entries[usize::from(value)];
            (entry.name.clone(), entry.colour)
        }))
    }
}

impl<M: Material> Conversion<'_, M> {
    /// Returns the model and its number of chunks.
    fn run(&self, palette: Palette) -> Result<(Arc<dyn Source>, usize), ArrayError> {
        let bins = match &self.array.positions {
            _ if self.kept.is_empty() => BinsBuilder::new(),
            Positions::Dense(order) => self.dense_bins(*order),
            Positions::Points(points) => self.point_bins(points)?,
        };
        let model = Model::new(bins, palette);
        let chunk_count = model.chunk_count();
        Ok((Arc::new(model), chunk_count))
    }

    fn point_bins(&self, points: &[[u32; 3]]) -> Result<BinsBuilder<M>, ArrayError> {
        let mut bins = BinsBuilder::new();
        for (nth, (&point, &value)) in (1..).zip(points.iter().zip(&self.array.values)) {
            let cell = UVec3::from(point).as_ivec3();
            if self.kept.contains(cell) {
                for voxel in self.stretch.voxels_of(Aabb::from_corners(cell, cell)).cells() {
                    bins.insert(voxel.as_uvec3(), self.materials[usize::from(value)]);
                }
            }
            if nth % POINTS_PER_MEMORY_CHECK == 0 && bins.memory_bytes() > MAX_MEMORY_BYTES {
                return Err(ArrayError::OutOfMemory);
            }
        }
        Ok(bins)
    }

    fn dense_bins(&self, order: MemoryOrder) -> BinsBuilder<M> {
        let voxels = self.stretch.voxels_of(self.kept);
        let side = CHUNK as i32;
        let chunks = Aabb { low: voxels.low / side, high: (voxels.high - 1) / side + 1 };
        let bins = Vec::from_iter(chunks.cells()).into_par_iter().filter_map(|chunk| {
            let cells = self.read_chunk(chunk * side - 1, order);
            Some((chunk.as_uvec3(), Bin::from_cells(cells)?))
        });
        BinsBuilder::from_bins(bins.collect())
    }

    /// Reads the padded chunk whose lowest voxel is `first`.
    fn read_chunk(&self, first: IVec3, order: MemoryOrder) -> Box<[M]> {
        let array_strides = order.strides(self.array.size.into());
        let chunk_strides = [1, PADDED * PADDED, PADDED];
        // Along each axis, the offsets in the chunk and in the array of each layer that is kept.
        let [xs, ys, zs] = [0, 1, 2].map(|axis| {
            let layers = (0..PADDED).filter_map(|layer| {
                let cell = self.stretch.cell_of(first + layer as i32)[axis];
                let is_kept = (self.kept.low[axis]..self.kept.high[axis]).contains(&cell);
                is_kept.then(|| (layer * chunk_strides[axis], cell as usize * array_strides[axis]))
            });
            Vec::from_iter(layers)
        });
        // The array is far larger than the cache, so it is read along its fastest axis.
        let (rows, row_cells) = if order == MemoryOrder::C { (xs, zs) } else { (zs, xs) };
        let mut cells = bytemuck::zeroed_slice_box(CHUNK_CELLS);
        for (chunk_layer, array_layer) in ys {
            for (chunk_row, array_row) in &rows {
                let to = &mut cells[chunk_layer + chunk_row..];
                let from = &self.array.values[array_layer + array_row..];
                for &(in_chunk, in_array) in &row_cells {
                    to[in_chunk] = self.materials[usize::from(from[in_array])];
                }
            }
        }
        cells
    }
}
