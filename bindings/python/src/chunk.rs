//! Meshes one padded or stored chunk at a time.
//!
//! The NumPy arrays of a [`ChunkMesh`] are views of its buffers, and keep it alive. The buffers go
//! back to the mesher only when the last view is dropped, so an array never dangles or changes.

use std::mem;
use std::sync::{Arc, OnceLock};

use bitvox_mesh::{Algorithm, Block, Buffers, Id, Mesh, Voxels};
use bytemuck::{Pod, cast_slice};
use numpy::ndarray::{ArrayView1, ArrayView2};
use numpy::{PyArray1, PyArray2, PyUntypedArray};
use parking_lot::Mutex;
use pyo3::prelude::*;

use crate::arrays::{ArrayOwner, VoxelArray, readonly_view};
use crate::stored::StoredChunk;
use crate::value_error;

/// The buffers of the most recently dropped [`ChunkMesh`], which the next one reuses.
#[derive(Default)]
struct SpareBuffers {
    mesh: Mesh,
    triangles: bitvox_mesh::Triangles,
}

#[pyclass(frozen, module = "bitvox._native")]
pub struct Mesher {
    mesher: Mutex<bitvox_mesh::Mesher>,
    is_watertight: bool,
    spare: Arc<Mutex<SpareBuffers>>,
}

#[pymethods]
impl Mesher {
    #[new]
    fn new(
        ao: bool,
        watertight: bool,
        air: Vec<u16>,
        translucent: Vec<u16>,
        custom: Vec<u16>,
    ) -> Self {
        let mut kinds = vec![Block::Opaque; 1 << 16];
        for (ids, kind) in
            [(air, Block::Air), (translucent, Block::Translucent), (custom, Block::Custom)]
        {
            for id in ids {
                kinds[usize::from(id)] = kind;
            }
        }
        let mesher = bitvox_mesh::Mesher::new(Algorithm::BinaryGreedy).with_ao(ao);
        let mesher = mesher.with_blocks(|id| kinds[usize::from(id)]);
        Self { mesher: Mutex::new(mesher), is_watertight: watertight, spare: Arc::default() }
    }

    /// Meshes one padded chunk. `light` must have the same memory layout as `chunk`.
    fn mesh(
        &self,
        chunk: &Bound<PyUntypedArray>,
        light: Option<&Bound<PyUntypedArray>>,
    ) -> PyResult<ChunkMesh> {
        let cells = VoxelArray::new(chunk)?;
        let voxels =
            if cells.item_bytes == 1 { voxels::<u8>(&cells) } else { voxels::<u16>(&cells) }?;
        let voxels = match light {
            Some(light) => voxels.with_light(VoxelArray::new(light)?.bytes).map_err(value_error)?,
            None => voxels,
        };
        let mut mesh = mem::take(&mut self.spare.lock().mesh);
        chunk.py().detach(|| self.mesher.lock().mesh_voxels(voxels, &mut mesh));
        Ok(self.wrap(mesh))
    }

    /// Meshes the chunk in the middle of 3 × 3 × 3 chunks, among which z runs fastest, then y.
    fn mesh_chunk(&self, py: Python, chunks: [Option<Py<StoredChunk>>; 27]) -> PyResult<ChunkMesh> {
        let mut views = [None; 27];
        for (view, chunk) in views.iter_mut().zip(&chunks) {
            *view = chunk.as_ref().map(|chunk| chunk.get().view(py)).transpose()?;
        }
        let chunk_at = |[x, y, z]: [i32; 3]| views[(13 + 9 * x + 3 * y + z) as usize];
        let mut mesh = mem::take(&mut self.spare.lock().mesh);
        py.detach(|| self.mesher.lock().mesh_chunk(chunk_at, &mut mesh)).map_err(value_error)?;
        Ok(self.wrap(mesh))
    }
}

impl Mesher {
    fn wrap(&self, mesh: Mesh) -> ChunkMesh {
        let Self { is_watertight, spare, .. } = self;
        ChunkMesh {
            mesh,
            triangles: OnceLock::new(),
            is_watertight: *is_watertight,
            spare: spare.clone(),
        }
    }
}

fn voxels<'a, T: Id + Pod>(cells: &VoxelArray<'a>) -> PyResult<Voxels<'a>> {
    let (ids, strides) = cells.items::<T>()?;
    Voxels::new(ids, cells.size, strides).map_err(value_error)
}

/// The mesh of one chunk. Its arrays are read-only, and never change.
#[pyclass(frozen, module = "bitvox")]
pub struct ChunkMesh {
    mesh: Mesh,
    triangles: OnceLock<bitvox_mesh::Triangles>,
    is_watertight: bool,
    spare: Arc<Mutex<SpareBuffers>>,
}

// SAFETY: `mesh` never changes, and `triangles` is set only once, before it is first borrowed.
unsafe impl ArrayOwner for ChunkMesh {}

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
    fn triangles(&self) -> &bitvox_mesh::Triangles {
        self.triangles.get_or_init(|| {
            let spare = mem::take(&mut self.spare.lock().triangles);
            let mut triangles = spare.with_watertight(self.is_watertight);
            triangles.fill(&self.mesh);
            triangles
        })
    }

    /// Builds the vertex arrays if needed, without the GIL, and wraps the part that `select` picks.
    fn select_triangles(
        this: Bound<Self>,
        select: fn(&bitvox_mesh::Triangles) -> Buffers,
    ) -> Triangles {
        let mesh = this.get();
        this.py().detach(|| mesh.triangles());
        Triangles { mesh: this.unbind(), select }
    }
}

#[pymethods]
impl ChunkMesh {
    /// The packed quads: a row of two 32-bit words for each.
    ///
    /// ```text
    /// word 0   bits 0-5 x    6-11 z    12-17 y    18-23 width - 1    24-29 height - 1
    /// word 1   bits 0-7 id, low byte    8-15 ambient occlusion    16-18 face    24-31 id, high byte
    /// ```
    #[getter]
    fn quads<'py>(this: &Bound<'py, Self>) -> Bound<'py, PyArray2<u32>> {
        readonly_view(this, |owner| ArrayView2::from(cast_slice::<_, [u32; 2]>(owner.mesh.quads())))
    }

    /// Group n is `quads[groups[n] : groups[n + 1]]`. Groups 0 to 5 are opaque, and face
    /// +x, -x, +y, -y, +z and -z. Groups 6 to 11 are translucent, in that order.
    #[getter]
    fn groups(&self) -> [usize; 13] {
        self.mesh.group_offsets()
    }

    /// For each quad, the light of the voxels in front of it. Empty if you passed no light.
    #[getter]
    fn light<'py>(this: &Bound<'py, Self>) -> Bound<'py, PyArray1<u8>> {
        readonly_view(this, |owner| ArrayView1::from(owner.mesh.light()))
    }

    /// A new array with the x, y, z and id of each custom voxel, in no fixed order.
    #[getter]
    fn custom<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray2<u16>> {
        let row = |&([x, y, z], id): &([u8; 3], u16)| [x.into(), y.into(), z.into(), id];
        let rows = Vec::from_iter(self.mesh.custom().iter().map(row));
        PyArray2::from_owned_array(py, rows.into())
    }

    /// The opaque triangles, to draw first. All triangles are built on the first use of `opaque` or
    /// `translucent`.
    #[getter]
    fn opaque(this: Bound<Self>) -> Triangles {
        Self::select_triangles(this, bitvox_mesh::Triangles::opaque)
    }

    /// The translucent triangles, to blend over the opaque ones. They are not depth-sorted.
    #[getter]
    fn translucent(this: Bound<Self>) -> Triangles {
        Self::select_triangles(this, bitvox_mesh::Triangles::translucent)
    }

    fn __repr__(&self) -> String {
        format!("<bitvox.ChunkMesh of {} quads>", self.mesh.quads().len())
    }
}

/// The opaque or the translucent triangles of a chunk, for one draw call. Every array except
/// `indices` has a row for each vertex.
#[pyclass(frozen, module = "bitvox")]
pub struct Triangles {
    mesh: Py<ChunkMesh>,
    select: fn(&bitvox_mesh::Triangles) -> Buffers,
}

// SAFETY: its only data is a `ChunkMesh`, which is itself an `ArrayOwner`.
unsafe impl ArrayOwner for Triangles {}

impl Triangles {
    fn buffers(&self) -> Buffers<'_> {
        (self.select)(self.mesh.get().triangles())
    }
}

#[pymethods]
impl Triangles {
    /// The x, y and z of each vertex, in voxels from the chunk's lowest corner, padding excluded.
    #[getter]
    fn positions<'py>(this: &Bound<'py, Self>) -> Bound<'py, PyArray2<f32>> {
        readonly_view(this, |owner| owner.buffers().positions.into())
    }

    /// The normal of each vertex: a unit vector that points out of the solid.
    #[getter]
    fn normals<'py>(this: &Bound<'py, Self>) -> Bound<'py, PyArray2<f32>> {
        readonly_view(this, |owner| owner.buffers().normals.into())
    }

    /// Texture coordinates, from 0 to the quad's size, so that a texture repeats once per voxel.
    #[getter]
    fn uvs<'py>(this: &Bound<'py, Self>) -> Bound<'py, PyArray2<f32>> {
        readonly_view(this, |owner| owner.buffers().uvs.into())
    }

    /// For each vertex, the id of the voxel that its face belongs to.
    #[getter]
    fn ids<'py>(this: &Bound<'py, Self>) -> Bound<'py, PyArray1<u32>> {
        readonly_view(this, |owner| owner.buffers().ids.into())
    }

    /// The ambient occlusion of each vertex, from 0 (dark) to 1 (open).
    #[getter]
    fn occlusion<'py>(this: &Bound<'py, Self>) -> Bound<'py, PyArray1<f32>> {
        readonly_view(this, |owner| owner.buffers().occlusion.into())
    }

    /// For each vertex, the light of the voxel in front of its face, or 0 if you passed no light.
    #[getter]
    fn light<'py>(this: &Bound<'py, Self>) -> Bound<'py, PyArray1<u32>> {
        readonly_view(this, |owner| owner.buffers().light.into())
    }

    /// A row of three vertex indices for each triangle, counter-clockwise as seen from outside.
    #[getter]
    fn indices<'py>(this: &Bound<'py, Self>) -> Bound<'py, PyArray2<u32>> {
        readonly_view(this, |owner| owner.buffers().indices.as_chunks::<3>().0.into())
    }
}
