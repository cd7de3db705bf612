//! Meshes a whole NumPy array of any size in one call.

use std::sync::atomic::{AtomicBool, Ordering};

use bitvox_formats::volume::{Volume, VolumeBuffers, VolumeError, VolumeMesh};
use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyUntypedArray};
use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::arrays::VoxelArray;
use crate::interrupt::interruptible;
use crate::surface::{RawId, Surface};

/// A smaller array is meshed on the calling thread. It is done too soon to be worth interrupting.
const MIN_INTERRUPTIBLE_CELLS: usize = 1 << 22;

/// Runs `work` on the array without the GIL. Ctrl-C sets the flag that `work` is given.
fn run<T: Send>(
    py: Python,
    cells: &VoxelArray,
    work: impl FnOnce(&AtomicBool) -> Result<T, VolumeError> + Send,
) -> PyResult<T> {
    let is_cancelled = &AtomicBool::new(false);
    let outcome = if cells.size.into_iter().fold(1, usize::saturating_mul) < MIN_INTERRUPTIBLE_CELLS
    {
        py.detach(|| work(is_cancelled))
    } else {
        interruptible(py, || is_cancelled.store(true, Ordering::Relaxed), || work(is_cancelled))?
    };
    outcome.map_err(volume_error)
}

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
    let (buffers, mesh) = run(py, &cells, |is_cancelled| {
        let mesh = volume::<T>(&cells, watertight, spacing)?
            .with_cancel_flag(is_cancelled)
            .with_ao(ao)
            .with_translucent(translucent.into_iter().filter_map(|id| id.try_into().ok()))
            .mesh()?;
        Ok((mesh.buffers()?, mesh))
    })?;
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
    let (buffers, labels) = run(py, &cells, |is_cancelled| {
        let labels = volume::<T>(&cells, watertight, spacing)?
            .with_cancel_flag(is_cancelled)
            .mesh_labels()?;
        Ok((labels.shape_buffers()?, labels))
    })?;
    let pairs = buffers.into_iter().zip(labels.0);
    let fields = |(buffers, (label, mesh)): (VolumeBuffers<T>, (T, _))| {
        let positions = rows(buffers.positions.into_flattened(), 3).into_pyarray(py);
        let indices = rows(buffers.indices, 3).into_pyarray(py);
        (label.into(), positions, indices, Surface::from_mesh(mesh)).into_pyobject(py)
    };
    pairs.map(fields).collect()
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

pub fn volume_error(error: VolumeError) -> PyErr {
    match error {
        VolumeError::OutOfMemory => PyMemoryError::new_err(error.to_string()),
        _ => PyValueError::new_err(error.to_string()),
    }
}

/// The first fields of Python's `Mesh`.
pub fn into_fields<T: RawId>(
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
