//! Meshes a whole NumPy array of any size in one call.

use bitvox_formats::volume::{Volume, VolumeBuffers, VolumeError, VolumeMesh};
use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyUntypedArray};
use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::arrays::VoxelArray;
use crate::surface::{RawId, Surface};

#[pyfunction]
pub fn mesh<'py>(
    cells: &Bound<'py, PyUntypedArray>,
    ao: bool,
    watertight: bool,
    translucent: Vec<u64>,
    spacing: [f32; 3],
) -> PyResult<Bound<'py, PyTuple>> {
    let py = cells.py();
    let cells = VoxelArray::new(cells)?;
    let mesh = match cells.item_bytes {
        1 => mesh_as::<u8>,
        2 => mesh_as::<u16>,
        4 => mesh_as::<u32>,
        _ => mesh_as::<u64>,
    };
    mesh(py, cells, ao, watertight, translucent, spacing)
}

fn mesh_as<'py, T: RawId>(
    py: Python<'py>,
    cells: VoxelArray,
    ao: bool,
    watertight: bool,
    translucent: Vec<u64>,
    spacing: [f32; 3],
) -> PyResult<Bound<'py, PyTuple>> {
    let meshed = py.detach(|| {
        let mesh = volume::<T>(&cells, watertight, spacing)?
            .with_ao(ao)
            .with_translucent(translucent.into_iter().filter_map(|id| id.try_into().ok()))
            .mesh()?;
        Ok((mesh.buffers()?, mesh))
    });
    let (buffers, mesh) = meshed.map_err(volume_error)?;
    into_fields(py, buffers, mesh)
}

#[pyfunction]
pub fn mesh_labels<'py>(
    cells: &Bound<'py, PyUntypedArray>,
    watertight: bool,
    spacing: [f32; 3],
) -> PyResult<Vec<Bound<'py, PyTuple>>> {
    let py = cells.py();
    let cells = VoxelArray::new(cells)?;
    let mesh_labels = match cells.item_bytes {
        1 => mesh_labels_as::<u8>,
        2 => mesh_labels_as::<u16>,
        4 => mesh_labels_as::<u32>,
        _ => mesh_labels_as::<u64>,
    };
    mesh_labels(py, cells, watertight, spacing)
}

fn mesh_labels_as<'py, T: RawId>(
    py: Python<'py>,
    cells: VoxelArray,
    watertight: bool,
    spacing: [f32; 3],
) -> PyResult<Vec<Bound<'py, PyTuple>>> {
    let meshed = py.detach(|| {
        let labels = volume::<T>(&cells, watertight, spacing)?.mesh_labels()?;
        Ok((labels.buffers()?, labels))
    });
    let (buffers, labels) = meshed.map_err(volume_error)?;
    let pairs = buffers.into_iter().zip(labels.0);
    pairs.map(|(buffers, (_, mesh))| into_fields(py, buffers, mesh)).collect()
}

fn volume<'a, T: RawId>(
    cells: &VoxelArray<'a>,
    watertight: bool,
    spacing: [f32; 3],
) -> Result<Volume<'a, T>, VolumeError> {
    Volume::from_bytes(cells.bytes, cells.size, cells.strides)?
        .with_watertight(watertight)
        .with_one_id(cells.is_bool)
        .with_spacing(spacing)
}

fn volume_error(error: VolumeError) -> PyErr {
    match error {
        VolumeError::OutOfMemory => PyMemoryError::new_err(error.to_string()),
        _ => PyValueError::new_err(error.to_string()),
    }
}

/// The first fields of Python's `Mesh`.
fn into_fields<T: RawId>(
    py: Python<'_>,
    buffers: VolumeBuffers<T>,
    mesh: VolumeMesh<T>,
) -> PyResult<Bound<'_, PyTuple>> {
    let VolumeBuffers { positions, normals, uvs, ids, occlusion, indices, opaque_indices, .. } =
        buffers;
    (
        rows(positions.into_flattened(), 3).into_pyarray(py),
        rows(normals.into_flattened(), 3).into_pyarray(py),
        rows(uvs.into_flattened(), 2).into_pyarray(py),
        ids.into_pyarray(py),
        occlusion.into_pyarray(py),
        rows(indices, 3).into_pyarray(py),
        opaque_indices / 3,
        Surface::from_mesh(mesh),
    )
        .into_pyobject(py)
}

/// Reshapes a flat vector into rows of `width` items, without copying.
fn rows<T>(items: Vec<T>, width: usize) -> Array2<T> {
    Array2::from_shape_vec((items.len() / width, width), items)
        .expect("the length is a multiple of the width")
}
