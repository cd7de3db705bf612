//! Chunks as engines store them: unpadded, and dense, paletted or uniform.

use bitvox_mesh::{ChunkView, Id};
use bytemuck::Pod;
use numpy::prelude::*;
use numpy::{PyArray1, PyUntypedArray};
use pyo3::prelude::*;

use crate::arrays::{VoxelArray, as_slice};
use crate::value_error;

/// The arrays of one chunk. They are checked again at each use, since Python can reshape them.
#[pyclass(frozen, module = "bitvox._native")]
pub struct StoredChunk {
    storage: Storage,
    light: Option<Py<PyUntypedArray>>,
}

enum Storage {
    Dense(Py<PyUntypedArray>),
    Paletted { palette: Py<PyArray1<u16>>, words: Py<PyArray1<u64>>, bits: u32, size: [usize; 3] },
    Uniform { id: u16, size: [usize; 3] },
}

#[pymethods]
impl StoredChunk {
    /// `light` must have the same memory layout as `ids`.
    #[staticmethod]
    fn dense(
        py: Python,
        ids: Py<PyUntypedArray>,
        light: Option<Py<PyUntypedArray>>,
    ) -> PyResult<Self> {
        Self { storage: Storage::Dense(ids), light }.checked(py)
    }

    /// In `light`, x must run fastest, then z, then y.
    #[staticmethod]
    fn paletted(
        py: Python,
        palette: Py<PyArray1<u16>>,
        words: Py<PyArray1<u64>>,
        bits: u32,
        size: [usize; 3],
        light: Option<Py<PyUntypedArray>>,
    ) -> PyResult<Self> {
        Self { storage: Storage::Paletted { palette, words, bits, size }, light }.checked(py)
    }

    /// In `light`, x must run fastest, then z, then y.
    #[staticmethod]
    fn uniform(
        py: Python,
        id: u16,
        size: [usize; 3],
        light: Option<Py<PyUntypedArray>>,
    ) -> PyResult<Self> {
        Self { storage: Storage::Uniform { id, size }, light }.checked(py)
    }
}

impl StoredChunk {
    fn checked(self, py: Python) -> PyResult<Self> {
        self.view(py)?;
        Ok(self)
    }

    pub fn view<'a>(&'a self, py: Python<'a>) -> PyResult<ChunkView<'a>> {
        let view = match &self.storage {
            Storage::Dense(ids) => {
                let cells = VoxelArray::new(ids.bind(py))?;
                if cells.item_bytes == 1 { dense::<u8>(&cells) } else { dense::<u16>(&cells) }?
            }
            Storage::Paletted { palette, words, bits, size } => {
                let palette = as_slice(palette.bind(py).as_untyped())?;
                let words = as_slice(words.bind(py).as_untyped())?;
                ChunkView::paletted(palette, words, *bits, *size).map_err(value_error)?
            }
            &Storage::Uniform { id, size } => ChunkView::uniform(id, size),
        };
        match &self.light {
            Some(light) => {
                view.with_light(VoxelArray::new(light.bind(py))?.bytes).map_err(value_error)
            }
            None => Ok(view),
        }
    }
}

fn dense<'a, T: Id + Pod>(cells: &VoxelArray<'a>) -> PyResult<ChunkView<'a>> {
    let (ids, strides) = cells.items::<T>()?;
    ChunkView::dense(ids, cells.size, strides).map_err(value_error)
}

/// Each side of `chunk_size` must be at least 1.
#[pyfunction]
pub fn dirty_chunks(voxel: [i32; 3], chunk_size: [usize; 3], reach: usize) -> Vec<(i32, i32, i32)> {
    bitvox_mesh::dirty_chunks(voxel, chunk_size, reach).map(Into::into).collect()
}
