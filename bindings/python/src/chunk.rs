//! Meshes one padded chunk at a time.
//!
//! A result's arrays are views of its buffers, and keep it alive. Only when the last has gone do
//! the buffers go back to the mesher, so an array that is kept neither dangles nor changes.

use std::mem;
use std::sync::{Arc, OnceLock};

use bitvox::{Algorithm, Block, Buffers, Face, Id, Mesh, Voxels};
use bytemuck::{Pod, cast_slice, try_cast_slice};
use numpy::ndarray::{ArrayView1, ArrayView2};
use numpy::{PyArray1, PyArray2, PyUntypedArray};
use parking_lot::Mutex;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arrays::{Cells, Lender, lend};

/// The buffers of the result that went last.
#[derive(Default)]
struct Spare {
    mesh: Mesh,
    triangles: bitvox::Triangles,
}

#[pyclass(frozen, module = "bitvox._native")]
pub struct Mesher {
    mesher: Mutex<bitvox::Mesher>,
    spare: Arc<Mutex<Spare>>,
}

#[pymethods]
impl Mesher {
    #[new]
    fn new(ao: bool, air: Vec<u16>, translucent: Vec<u16>, custom: Vec<u16>) -> Self {
        let mut kinds = vec![Block::Opaque; 1 << 16];
        for (ids, kind) in
            [(air, Block::Air), (translucent, Block::Translucent), (custom, Block::Custom)]
        {
            ids.into_iter().for_each(|id| kinds[usize::from(id)] = kind);
        }
        let mesher = bitvox::Mesher::new(Algorithm::BinaryGreedy).with_ao(ao);
        let mesher = mesher.with_blocks(|id| kinds[usize::from(id)]);
        Self { mesher: Mutex::new(mesher), spare: Arc::default() }
    }

    /// `light` must have its cells in the order that `chunk` has.
    fn mesh(
        &self,
        chunk: &Bound<PyUntypedArray>,
        light: Option<&Bound<PyUntypedArray>>,
    ) -> PyResult<ChunkMesh> {
        let cells = Cells::of(chunk)?;
        let voxels = if cells.width == 1 { voxels::<u8>(&cells) } else { voxels::<u16>(&cells) }?;
        let voxels = match light {
            Some(light) => voxels.with_light(Cells::of(light)?.bytes).map_err(value_error)?,
            None => voxels,
        };
        let mut mesh = mem::take(&mut self.spare.lock().mesh);
        chunk.py().detach(|| self.mesher.lock().mesh_voxels(voxels, &mut mesh));
        Ok(ChunkMesh { mesh, triangles: OnceLock::new(), spare: self.spare.clone() })
    }
}

fn voxels<'a, T: Id + Pod>(cells: &Cells<'a>) -> PyResult<Voxels<'a>> {
    let strides = cells.strides.map(|stride| stride.max(0) as usize / size_of::<T>());
    let ids = try_cast_slice::<_, T>(cells.bytes).map_err(value_error)?;
    Voxels::new(ids, cells.size, strides).map_err(value_error)
}

fn value_error(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// The mesh of one chunk. Its arrays are read-only, and never change.
#[pyclass(frozen, module = "bitvox")]
pub struct ChunkMesh {
    mesh: Mesh,
    triangles: OnceLock<bitvox::Triangles>,
    spare: Arc<Mutex<Spare>>,
}

// SAFETY: `mesh` is never changed, and `triangles` only once, before it is first borrowed.
unsafe impl Lender for ChunkMesh {}

impl Drop for ChunkMesh {
    fn drop(&mut self) {
        let mut spare = self.spare.lock();
        spare.mesh = mem::take(&mut self.mesh);
        if let Some(triangles) = self.triangles.take() {
            spare.triangles = triangles;
        }
    }
}

impl ChunkMesh {
    fn triangles(&self) -> &bitvox::Triangles {
        self.triangles.get_or_init(|| {
            let mut triangles = mem::take(&mut self.spare.lock().triangles);
            triangles.fill(&self.mesh);
            triangles
        })
    }

    fn half(this: Bound<Self>, half: fn(&bitvox::Triangles) -> Buffers) -> Triangles {
        let mesh = this.get();
        this.py().detach(|| mesh.triangles());
        Triangles { mesh: this.unbind(), half }
    }
}

#[pymethods]
impl ChunkMesh {
    /// Two words for each quad.
    ///
    /// ```text
    /// word 0   bits 0-5 x    6-11 z    12-17 y    18-23 width - 1    24-29 height - 1
    /// word 1   bits 0-7 id, low byte    8-15 occlusion    16-18 face    24-31 id, high byte
    /// ```
    #[getter]
    fn quads<'py>(this: &Bound<'py, Self>) -> Bound<'py, PyArray2<u32>> {
        lend(this, |it| ArrayView2::from(cast_slice::<_, [u32; 2]>(it.mesh.quads())))
    }

    /// Group n is `quads[groups[n] : groups[n + 1]]`. Groups 0 to 5 are opaque, and look along
    /// +x, -x, +y, -y, +z and -z. Groups 6 to 11 are translucent, in that order.
    #[getter]
    fn groups(&self) -> Vec<usize> {
        let groups = [Mesh::opaque, Mesh::translucent]
            .map(|half| Face::ALL.map(|face| half(&self.mesh, face).len()));
        (0..=12).map(|group| groups.as_flattened()[..group].iter().sum()).collect()
    }

    /// For each quad, the light in front of it. Empty if none was given.
    #[getter]
    fn light<'py>(this: &Bound<'py, Self>) -> Bound<'py, PyArray1<u8>> {
        lend(this, |it| ArrayView1::from(it.mesh.light()))
    }

    /// A new array with the x, y, z and id of each custom voxel, in no fixed order.
    #[getter]
    fn custom<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray2<u16>> {
        let row = |&([x, y, z], id): &([u8; 3], u16)| [x.into(), y.into(), z.into(), id];
        let rows = Vec::from_iter(self.mesh.custom().iter().map(row));
        PyArray2::from_owned_array(py, rows.into())
    }

    /// The triangles to draw first. They are made when either half is first asked for.
    #[getter]
    fn opaque(this: Bound<Self>) -> Triangles {
        Self::half(this, bitvox::Triangles::opaque)
    }

    /// The triangles to blend over them. They are not sorted by distance.
    #[getter]
    fn translucent(this: Bound<Self>) -> Triangles {
        Self::half(this, bitvox::Triangles::translucent)
    }

    fn __repr__(&self) -> String {
        format!("<bitvox.ChunkMesh of {} quads>", self.mesh.quads().len())
    }
}

/// One draw's worth of a chunk. All arrays but `indices` have a row for each vertex.
#[pyclass(frozen, module = "bitvox")]
pub struct Triangles {
    mesh: Py<ChunkMesh>,
    half: fn(&bitvox::Triangles) -> Buffers,
}

// SAFETY: it holds only a `ChunkMesh`, which is one.
unsafe impl Lender for Triangles {}

impl Triangles {
    fn buffers(&self) -> Buffers<'_> {
        (self.half)(self.mesh.get().triangles())
    }
}

#[pymethods]
impl Triangles {
    /// In voxels, from the first one inside the padding.
    #[getter]
    fn positions<'py>(this: &Bound<'py, Self>) -> Bound<'py, PyArray2<f32>> {
        lend(this, |it| it.buffers().positions.into())
    }

    /// Unit vectors that point out of the solid.
    #[getter]
    fn normals<'py>(this: &Bound<'py, Self>) -> Bound<'py, PyArray2<f32>> {
        lend(this, |it| it.buffers().normals.into())
    }

    /// From 0 to the quad's size, so that a repeating texture tiles once a voxel.
    #[getter]
    fn uvs<'py>(this: &Bound<'py, Self>) -> Bound<'py, PyArray2<f32>> {
        lend(this, |it| it.buffers().uvs.into())
    }

    /// The id behind the face.
    #[getter]
    fn ids<'py>(this: &Bound<'py, Self>) -> Bound<'py, PyArray1<u32>> {
        lend(this, |it| it.buffers().ids.into())
    }

    /// From 0 (dark) to 1 (open).
    #[getter]
    fn occlusion<'py>(this: &Bound<'py, Self>) -> Bound<'py, PyArray1<f32>> {
        lend(this, |it| it.buffers().occlusion.into())
    }

    /// The light in front of the face, or 0 if none was given.
    #[getter]
    fn light<'py>(this: &Bound<'py, Self>) -> Bound<'py, PyArray1<u32>> {
        lend(this, |it| it.buffers().light.into())
    }

    /// A row of three for each triangle, counter-clockwise from outside.
    #[getter]
    fn indices<'py>(this: &Bound<'py, Self>) -> Bound<'py, PyArray2<u32>> {
        lend(this, |it| it.buffers().indices.as_chunks::<3>().0.into())
    }
}
