//! Scenes: loading them, reading them as arrays, saving, rendering and showing them. Options arrive as the
//! flags of the `bitvox` command.

use std::ffi::OsString;
use std::path::PathBuf;
use std::{io, process};

use bitvox::internal::{
    EmbeddedRenderer, EmbeddedScene, FlagError, GpuError, GpuFault, Monitor, Picture,
};
use bitvox_formats::array::{ItemKind, MemoryOrder, RawArray, VoxelArray, label_colour};
use numpy::ndarray::{Array2, Array3, ShapeBuilder};
use numpy::prelude::*;
use numpy::{PyArray2, PyArray3, PyReadonlyArray2, PyUntypedArray};
use parking_lot::Mutex;
use pyo3::exceptions::{PyOSError, PyRuntimeError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::arrays::as_slice;
use crate::interrupt::interruptible;
use crate::value_error;

type Flags = Vec<OsString>;
type Notes = Vec<String>;
/// What Python gives for some labels: a row of RGBA for each, and a name for each.
type Descriptions<'py> = (Option<PyReadonlyArray2<'py, u8>>, Option<Vec<Option<String>>>);

/// The renderer that all scenes share, with the id of the process that made it.
static RENDERER: Mutex<Option<(u32, EmbeddedRenderer)>> = Mutex::new(None);

/// Turns an error of the program into the exception that Python's users would catch for it.
fn exception(error: anyhow::Error) -> PyErr {
    let message = format!("{error:#}");
    if error.downcast_ref().is_some_and(|flag: &FlagError| flag.is_unknown) {
        return PyTypeError::new_err(message);
    }
    if error.is::<GpuError>() || error.is::<GpuFault>() {
        return PyRuntimeError::new_err(message);
    }
    match error.chain().find_map(|cause| cause.downcast_ref().map(io::Error::kind)) {
        None | Some(io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData) => {
            PyValueError::new_err(message)
        }
        Some(io::ErrorKind::Other) => PyOSError::new_err(message),
        Some(kind) => io::Error::new(kind, message).into(),
    }
}

/// Runs a job so that Ctrl-C cancels it.
fn run_job<T: Send>(
    py: Python,
    job: impl FnOnce(&Monitor) -> anyhow::Result<T> + Send,
) -> PyResult<T> {
    let monitor = &Monitor::default();
    interruptible(py, || monitor.cancel(), || job(monitor))?.map_err(exception)
}

fn with_renderer<T>(work: impl FnOnce(&mut EmbeddedRenderer) -> T) -> T {
    let mut shared = RENDERER.lock();
    // The child of a `fork` has none of the renderer's threads, so it can neither use nor drop it.
    std::mem::forget(shared.take_if(|(owner, _)| *owner != process::id()));
    work(&mut shared.get_or_insert_with(|| (process::id(), EmbeddedRenderer::default())).1)
}

fn read_array(array: &Bound<PyUntypedArray>) -> PyResult<VoxelArray> {
    let dtype = array.dtype();
    let is_fortran = array.is_fortran_contiguous() && !array.is_c_contiguous();
    let raw = RawArray {
        shape: &Vec::from_iter(array.shape().iter().map(|&side| side as u64)),
        order: if is_fortran { MemoryOrder::Fortran } else { MemoryOrder::C },
        kind: match dtype.kind() {
            b'b' => ItemKind::Boolean,
            b'i' => ItemKind::Signed,
            b'u' => ItemKind::Unsigned,
            _ => return Err(PyTypeError::new_err("expected booleans or integers")),
        },
        item_bytes: dtype.itemsize(),
        is_big_endian: (dtype.is_native_byteorder() == Some(false)) != cfg!(target_endian = "big"),
    };
    let refusal = |cause| value_error(format!("cannot use the array: {cause}"));
    // The size is checked before a view is copied.
    raw.byte_count().map_err(refusal)?;
    let contiguous = if array.is_contiguous() {
        array.clone()
    } else {
        array.call_method0("copy")?.cast_into()?
    };
    let bytes = as_slice(&contiguous)?;
    array.py().detach(|| raw.read(bytes)).map_err(refusal)
}

/// The rows of a contiguous array whose last axis has `N` items.
fn rows<'a, T: numpy::Element, const N: usize>(
    array: &'a PyReadonlyArray2<T>,
) -> PyResult<&'a [[T; N]]> {
    if array.shape()[1] != N || !array.is_c_contiguous() {
        return Err(value_error(format!("expected contiguous rows of {N} items")));
    }
    Ok(array.as_slice()?.as_chunks().0)
}

fn rgba_table(py: Python<'_>, colours: Vec<[u8; 4]>) -> Bound<'_, PyArray2<u8>> {
    Array2::from(colours).into_pyarray(py)
}

/// The default colour of each label, as a row of RGBA.
#[pyfunction]
pub fn label_colours(py: Python<'_>, labels: Vec<i128>) -> Bound<'_, PyArray2<u8>> {
    let colours = labels.into_iter().map(label_colour);
    rgba_table(py, colours.map(|[red, green, blue]| [red, green, blue, u8::MAX]).collect())
}

/// An array, a model or a schematic in memory, or the path of a world.
#[pyclass(frozen, module = "bitvox._native")]
pub struct Scene(EmbeddedScene);

#[pymethods]
impl Scene {
    /// Unpickles a scene.
    #[new]
    fn new(encoded: &[u8]) -> PyResult<Self> {
        EmbeddedScene::from_bytes(encoded).map(Self).map_err(exception)
    }

    fn __getnewargs__(&self, py: Python) -> (Vec<u8>,) {
        (py.detach(|| self.0.to_bytes()),)
    }

    #[staticmethod]
    fn load(py: Python, path: PathBuf, flags: Flags) -> PyResult<(Self, Notes)> {
        let (scene, notes) = py.detach(|| EmbeddedScene::load(&path, &flags)).map_err(exception)?;
        Ok((Self(scene), notes))
    }

    /// `describe` is called with the array's labels, but for 0.
    #[staticmethod]
    fn from_array(
        cells: &Bound<PyUntypedArray>,
        describe: Option<&Bound<PyAny>>,
        flags: Flags,
    ) -> PyResult<Self> {
        let mut array = read_array(cells)?;
        if let Some(describe) = describe {
            let entries = array.entries_mut();
            let labels = Vec::from_iter(entries.iter().map(|entry| entry.label));
            let (colours, names): Descriptions = describe.call1((labels,))?.extract()?;
            if let Some(colours) = &colours {
                for (entry, colour) in entries.iter_mut().zip(rows(colours)?) {
                    entry.colour = *colour;
                }
            }
            for (entry, name) in entries.iter_mut().zip(names.into_iter().flatten()) {
                if let Some(name) = name {
                    entry.name = name;
                }
            }
        }
        EmbeddedScene::from_array(array, &flags).map(Self).map_err(exception)
    }

    /// A scene of other cells, whose ids mean what they do in this one.
    fn with_ids(&self, cells: &Bound<PyUntypedArray>, flags: Flags) -> PyResult<Self> {
        let mut array = read_array(cells)?;
        array.describe_like(&run_job(cells.py(), |monitor| self.0.to_array(monitor))?.0);
        EmbeddedScene::from_array(array, &flags).map(Self).map_err(exception)
    }

    #[staticmethod]
    fn has_flag(name: &str) -> bool {
        EmbeddedScene::has_flag(name)
    }

    #[staticmethod]
    fn from_points(
        py: Python,
        points: PyReadonlyArray2<i32>,
        colours: Option<PyReadonlyArray2<u8>>,
        flags: Flags,
    ) -> PyResult<Self> {
        let points = rows(&points)?;
        let colours = colours.as_ref().map(rows).transpose()?;
        if let Some(colours) = colours.filter(|colours| colours.len() != points.len()) {
            let [points, colours] = [points.len(), colours.len()];
            return Err(value_error(format!("there are {points} points, but {colours} colours")));
        }
        let array = py.detach(|| VoxelArray::from_points(points, colours));
        let array =
            array.map_err(|cause| value_error(format!("cannot use the points: {cause}")))?;
        EmbeddedScene::from_array(array, &flags).map(Self).map_err(exception)
    }

    #[getter]
    fn name(&self) -> String {
        self.0.name()
    }

    #[getter]
    fn spacing(&self) -> [f32; 3] {
        self.0.spacing()
    }

    /// Returns each cell's index into the labels, if `with_cells` is true; the labels and their dtype; their
    /// colours and names; the origin; and the notes.
    fn read<'py>(&self, py: Python<'py>, with_cells: bool) -> PyResult<Bound<'py, PyTuple>> {
        let (array, notes) = run_job(py, |monitor| self.0.to_array(monitor))?;
        let mut cells = None;
        if with_cells {
            let refusal = |cause| value_error(format!("cannot make a dense array: {cause}"));
            let (values, order) = py.detach(|| array.dense_values()).map_err(refusal)?;
            let shape = array.bounds().size().to_array().map(|side| side as usize);
            let shape = shape.set_f(order == MemoryOrder::Fortran);
            let values = Array3::from_shape_vec(shape, values.into_owned()).map_err(value_error)?;
            cells = Some(values.into_pyarray(py));
        }
        let entries = array.entries().iter();
        let (letter, width) = array.label_type();
        (
            cells,
            Vec::from_iter(entries.clone().map(|entry| entry.label)),
            format!("{letter}{width}"),
            rgba_table(py, entries.clone().map(|entry| entry.colour).collect()),
            Vec::from_iter(entries.map(|entry| &entry.name)),
            <(i32, i32, i32)>::from(array.origin),
            notes,
        )
            .into_pyobject(py)
    }

    fn save(&self, py: Python, flags: Flags) -> PyResult<Notes> {
        run_job(py, |monitor| self.0.save(&flags, monitor))
    }

    fn save_picture(&self, py: Python, path: PathBuf, flags: Flags) -> PyResult<Notes> {
        run_job(py, |monitor| {
            with_renderer(|renderer| renderer.save(&self.0, &path, &flags, monitor))
        })
    }

    fn render<'py>(
        &self,
        py: Python<'py>,
        flags: Flags,
    ) -> PyResult<(Bound<'py, PyArray3<u8>>, Notes)> {
        let (Picture { size, pixels, alpha }, notes) = run_job(py, |monitor| {
            with_renderer(|renderer| renderer.render(&self.0, &flags, monitor))
        })?;
        let rgba = pixels
            .into_iter()
            .zip(alpha)
            .map(|([red, green, blue], alpha)| [red, green, blue, alpha]);
        let shape = [size.y as usize, size.x as usize, 4];
        let picture = Array3::from_shape_vec(shape, Vec::from_iter(rgba).into_flattened());
        Ok((picture.map_err(value_error)?.into_pyarray(py), notes))
    }

    #[staticmethod]
    fn check_window_flags(flags: Flags) -> PyResult<()> {
        EmbeddedScene::check_window_flags(&flags).map_err(exception)
    }

    fn show(&self, py: Python, flags: Flags) -> PyResult<()> {
        py.detach(|| self.0.show(&flags))
            .map_err(|error| PyRuntimeError::new_err(format!("{error:#}")))
    }
}
