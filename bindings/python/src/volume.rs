//! Meshes a whole array.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use bitvox::{Integer, Volume, VolumeBuffers, VolumeError, VolumeMesh};
use numpy::ndarray::Array2;
use numpy::{Element, IntoPyArray, PyUntypedArray};
use pyo3::exceptions::{PyMemoryError, PyOSError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::arrays::Cells;

/// The types that cells are read as. Ids are only compared, so their sign and byte order do not
/// matter, and in this file an id is its bits.
trait Bits: Integer + Element + Into<u64> + TryFrom<u64> {}

impl<T: Integer + Element + Into<u64> + TryFrom<u64>> Bits for T {}

type Palette = HashMap<u64, [u8; 4]>;

/// A [`VolumeMesh`] of any type of id.
trait Quads: Send + Sync {
    fn ids(&self) -> Vec<u64>;
    fn save(&self, path: &Path, palette: &Palette) -> io::Result<()>;
}

impl<T: Bits> Quads for VolumeMesh<T> {
    fn ids(&self) -> Vec<u64> {
        self.ids().into_iter().map(T::into).collect()
    }

    fn save(&self, path: &Path, palette: &Palette) -> io::Result<()> {
        self.save(path, |id| palette.get(&id.into()).copied().unwrap_or([255; 4]))
    }
}

/// The packed quads of a mesh, which are kept to save it.
#[pyclass(frozen, module = "bitvox._native")]
pub struct Surface(Box<dyn Quads>);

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
    translucent: Vec<u64>,
    spacing: [f32; 3],
) -> PyResult<Bound<'py, PyTuple>> {
    let (py, cells) = (cells.py(), Cells::of(cells)?);
    let mesh = match cells.width {
        1 => mesh_as::<u8>,
        2 => mesh_as::<u16>,
        4 => mesh_as::<u32>,
        _ => mesh_as::<u64>,
    };
    mesh(py, cells, ao, translucent, spacing)
}

fn mesh_as<'py, T: Bits>(
    py: Python<'py>,
    cells: Cells,
    ao: bool,
    translucent: Vec<u64>,
    spacing: [f32; 3],
) -> PyResult<Bound<'py, PyTuple>> {
    let meshed = py.detach(|| {
        let mesh = Volume::<T>::from_bytes(cells.bytes, cells.size, cells.strides)?
            .with_ao(ao)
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

fn rows<T>(items: Vec<T>, width: usize) -> Array2<T> {
    Array2::from_shape_vec((items.len() / width, width), items).expect("the rows are whole")
}
