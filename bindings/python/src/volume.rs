//! Meshes a whole NumPy array of any size in one call, and saves the mesh.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use bitvox_formats::volume::{Integer, Volume, VolumeBuffers, VolumeError, VolumeMesh};
use numpy::ndarray::Array2;
use numpy::{Element, IntoPyArray, PyUntypedArray};
use pyo3::exceptions::{PyMemoryError, PyOSError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::arrays::VoxelArray;

/// An unsigned integer type that voxel ids are read as. Ids are only compared, so their sign and
/// byte order do not matter, and this file handles only their raw bits.
trait RawId: Integer + Element + Into<u64> + TryFrom<u64> {}

impl<T: Integer + Element + Into<u64> + TryFrom<u64>> RawId for T {}

/// Maps the raw bits of an id to its RGBA colour.
type Palette = HashMap<u64, [u8; 4]>;

/// A [`VolumeMesh`] of any type of id.
trait AnyVolumeMesh: Send + Sync {
    fn ids(&self) -> Vec<u64>;
    fn save(&self, path: &Path, palette: &Palette) -> io::Result<()>;
}

impl<T: RawId> AnyVolumeMesh for VolumeMesh<T> {
    fn ids(&self) -> Vec<u64> {
        self.ids().into_iter().map(T::into).collect()
    }

    fn save(&self, path: &Path, palette: &Palette) -> io::Result<()> {
        self.save(path, |id| palette.get(&id.into()).copied().unwrap_or([255; 4]))
    }
}

/// The packed quads of a volume's mesh. Python's `Mesh` keeps them for its `save` method.
#[pyclass(frozen, module = "bitvox._native")]
pub struct Surface(Box<dyn AnyVolumeMesh>);

#[pymethods]
impl Surface {
    fn ids(&self, py: Python) -> Vec<u64> {
        py.detach(|| self.0.ids())
    }

    fn save(&self, py: Python, path: PathBuf, palette: Palette) -> PyResult<()> {
        py.detach(|| self.0.save(&path, &palette)).map_err(|error| {
            let message = format!("cannot save {}: {error}", path.display());
            match error.kind() {
                io::ErrorKind::InvalidInput => PyValueError::new_err(message),
                io::ErrorKind::Other => PyOSError::new_err(message),
                kind => io::Error::new(kind, message).into(),
            }
        })
    }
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
    let meshed = py.detach(|| {
        let mesh = Volume::<T>::from_bytes(cells.bytes, cells.size, cells.strides)?
            .with_ao(ao)
            .with_watertight(watertight)
            .with_one_id(cells.is_bool)
            .with_translucent(translucent.into_iter().filter_map(|id| id.try_into().ok()))
            .with_spacing(spacing)?
            .mesh()?;
        Ok((mesh.buffers()?, mesh))
    });
    let (buffers, mesh) = meshed.map_err(|error| match error {
        VolumeError::OutOfMemory => PyMemoryError::new_err(error.to_string()),
        _ => PyValueError::new_err(error.to_string()),
    })?;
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
        Surface(Box::new(mesh)),
    )
        .into_pyobject(py)
}

/// Reshapes a flat vector into rows of `width` items, without copying.
fn rows<T>(items: Vec<T>, width: usize) -> Array2<T> {
    Array2::from_shape_vec((items.len() / width, width), items)
        .expect("the length is a multiple of the width")
}
