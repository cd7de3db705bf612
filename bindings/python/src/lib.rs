//! The extension module `bitvox._native`. The Python files in `python/bitvox` wrap it, check the
//! arguments and hold most of the documentation.

mod arrays;
mod chunk;
mod interrupt;
mod scene;
mod stored;
mod surface;
mod volume;

use std::ffi::OsString;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(volume::mesh, module)?)?;
    module.add_function(wrap_pyfunction!(volume::mesh_labels, module)?)?;
    module.add_function(wrap_pyfunction!(surface::save_labels, module)?)?;
    module.add_function(wrap_pyfunction!(stored::dirty_chunks, module)?)?;
    module.add_function(wrap_pyfunction!(scene::label_colours, module)?)?;
    module.add_function(wrap_pyfunction!(run_command, module)?)?;
    module.add_class::<scene::Scene>()?;
    module.add_class::<stored::StoredChunk>()?;
    module.add_class::<surface::Surface>()?;
    module.add_class::<chunk::Mesher>()?;
    module.add_class::<chunk::ChunkMesh>()?;
    module.add_class::<chunk::Triangles>()
}

/// Runs the `bitvox` command, and returns its exit status.
#[pyfunction]
fn run_command(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| bitvox::internal::main(&arguments))
}

fn value_error(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}
