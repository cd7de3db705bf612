//! The packed quads that Python's `Mesh` keeps, to save them or to pickle them.

use std::any::Any;
use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use bitvox_formats::volume::{Integer, LabelMeshes, VolumeMesh};
use numpy::Element;
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::value_error;
use crate::volume::{into_fields, volume_error};

/// An unsigned integer type that voxel ids are read as. Ids are only compared, so their sign and
/// byte order do not matter, and the native module handles only their raw bits.
pub trait RawId: Integer + Element + Into<u64> + TryFrom<u64> {}

impl<T: Integer + Element + Into<u64> + TryFrom<u64>> RawId for T {}

/// Maps the raw bits of an id to its RGBA colour.
type Palette = HashMap<u64, [u8; 4]>;

/// One label's mesh, its name and its RGBA colour.
type Label = (Py<Surface>, String, [u8; 4]);

/// A [`VolumeMesh`] of any type of id.
trait AnyVolumeMesh: Any + Send + Sync {
    fn ids(&self) -> Vec<u64>;
    fn fields<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>>;
    fn save(&self, path: &Path, palette: &Palette) -> io::Result<()>;
    /// Saves `labels`, whose meshes must all have this one's type of id.
    fn save_labels(&self, path: &Path, labels: &[Label]) -> io::Result<()>;
    /// The size of an id in bytes, and the serialised mesh.
    fn encode(&self) -> postcard::Result<(usize, Vec<u8>)>;
}

impl<T: RawId> AnyVolumeMesh for VolumeMesh<T> {
    fn ids(&self) -> Vec<u64> {
        self.ids().into_iter().map(T::into).collect()
    }

    fn fields<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        into_fields(py, py.detach(|| self.buffers()).map_err(volume_error)?, self.clone())
    }

    fn save(&self, path: &Path, palette: &Palette) -> io::Result<()> {
        self.save(path, |id| palette.get(&id.into()).copied().unwrap_or([255; 4]))
    }

    fn save_labels(&self, path: &Path, labels: &[Label]) -> io::Result<()> {
        let mut meshes = Vec::new();
        for (surface, ..) in labels {
            let mesh = (&*surface.get().0 as &dyn Any).downcast_ref::<Self>();
            let cause = "the meshes are from different arrays";
            let mesh = mesh.ok_or_else(|| io::Error::new(io::ErrorKind::InvalidInput, cause))?;
            meshes.push((T::zeroed(), mesh.clone()));
        }
        let mut descriptions = labels.iter().map(|(_, name, colour)| (name.clone(), *colour));
        LabelMeshes(meshes).save(path, |_| descriptions.next().unwrap_or_default())
    }

    fn encode(&self) -> postcard::Result<(usize, Vec<u8>)> {
        Ok((size_of::<T>(), postcard::to_allocvec(self)?))
    }
}

/// The packed quads of a volume's mesh.
#[pyclass(frozen, module = "bitvox._native")]
pub struct Surface(Box<dyn AnyVolumeMesh>);

impl Surface {
    pub fn from_mesh<T: RawId>(mesh: VolumeMesh<T>) -> Self {
        Self(Box::new(mesh))
    }
}

#[pymethods]
impl Surface {
    /// Unpickles a surface.
    #[new]
    fn new(id_bytes: usize, encoded: &[u8]) -> PyResult<Self> {
        let surface = match id_bytes {
            1 => postcard::from_bytes(encoded).map(Self::from_mesh::<u8>),
            2 => postcard::from_bytes(encoded).map(Self::from_mesh::<u16>),
            4 => postcard::from_bytes(encoded).map(Self::from_mesh::<u32>),
            _ => postcard::from_bytes(encoded).map(Self::from_mesh::<u64>),
        };
        surface.map_err(value_error)
    }

    fn __getnewargs__(&self) -> PyResult<(usize, Vec<u8>)> {
        self.0.encode().map_err(value_error)
    }

    /// The first fields of Python's `Mesh`.
    fn fields<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        self.0.fields(py)
    }

    fn ids(&self, py: Python) -> Vec<u64> {
        py.detach(|| self.0.ids())
    }

    fn save(&self, py: Python, path: PathBuf, palette: Palette) -> PyResult<()> {
        py.detach(|| self.0.save(&path, &palette)).map_err(|error| save_error(&path, error))
    }
}

#[pyfunction]
pub fn save_labels(py: Python, path: PathBuf, labels: Vec<Label>) -> PyResult<()> {
    let Some((first, ..)) = labels.first() else {
        return Err(value_error(format!("cannot save {}: there are no labels", path.display())));
    };
    py.detach(|| first.get().0.save_labels(&path, &labels))
        .map_err(|error| save_error(&path, error))
}

fn save_error(path: &Path, error: io::Error) -> PyErr {
    let message = format!("cannot save {}: {error}", path.display());
    match error.kind() {
        io::ErrorKind::InvalidInput => PyValueError::new_err(message),
        io::ErrorKind::Other => PyOSError::new_err(message),
        kind => io::Error::new(kind, message).into(),
    }
}
