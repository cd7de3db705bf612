//! The GPU memory that holds all chunk meshes, whether packed as quads or as vertices.
//!
//! Meshes are sub-allocated from several large buffers, called pages, because one binding may be
//! limited to 128 MiB, and so that growing never copies.

use std::collections::HashSet;

use bitvox_core::{Aabb, Climates};
use bytemuck::{Pod, Zeroable};
use glam::IVec3;
use offset_allocator::{Allocation, Allocator};
use wgpu::BufferUsages;

use super::Gpu;
use super::device::growing_buffer::GrowingBuffer;
use super::pipeline::layouts::Layouts;
use crate::stream::{ChunkMesh, MeshId, MeshStore, Packing, QuadGroup};

const PAGE_BYTES: u64 = 64 << 20;
/// The unit of allocation, in bytes: the size of one quad stored as four vertices.
const UNIT_BYTES: u64 = 16;
/// The bit of `ChunkInstance::scale` that marks a chunk that has just appeared, so that TAA fades
/// it in.
const FADING_IN: u32 = 1 << 10;

/// The per-chunk data of the vertex shader. It is an instance attribute, so an indirect draw can
/// select it with `first_instance`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ChunkInstance {
    origin: IVec3,
    scale: u32,
    first_vertex: u32,
}

impl ChunkInstance {
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![0 => Sint32x3, 1 => Uint32, 2 => Uint32],
    };
}

/// One large GPU buffer, from which meshes are sub-allocated.
pub(super) struct Page {
    pub buffer: wgpu::Buffer,
    /// `buffer` bound as a storage buffer, if the device supports vertex pulling or compute
    /// shaders.
    pub quads: Option<wgpu::BindGroup>,
    allocator: Allocator,
    mesh_count: usize,
}

/// A chunk mesh that is stored in the arena: where it is, and what culling needs to know of it.
pub(super) struct GpuMesh {
    pub packing: Packing,
    pub page: usize,
    pub first_vertex: u32,
    /// The size of the mesh's cells as shaders read it: log2 of the width in bits 0–4, and log2 of
    /// the height in bits 5–9.
    pub scale: u32,
    pub groups: Vec<QuadGroup>,
    pub tiles: Vec<QuadGroup>,
    /// A number that is unique to this mesh. Unlike a [`MeshId`], it is never reused.
    pub serial: u64,
    /// The bounding box of the mesh's quads, in world voxels.
    pub extent: Aabb,
    pub has_lamps: bool,
    /// The mesh in main memory, if the arena [keeps copies](MeshArena::keeps_copies).
    pub copy: Option<ChunkMesh>,
    allocation: Allocation,
    units: u32,
}

impl GpuMesh {
    /// The page and the packing, which draws must share to be in one batch.
    pub fn binding(&self) -> (usize, Packing) {
        (self.page, self.packing)
    }
}

/// The GPU memory that holds all chunk meshes.
pub struct MeshArena {
    gpu: Gpu,
    quads_layout: Option<wgpu::BindGroupLayout>,
    pages: Vec<Option<Page>>,
    /// The stored meshes, indexed by [`MeshId`]. `chunks` has the same indices.
    meshes: Vec<Option<GpuMesh>>,
    chunks: Vec<ChunkInstance>,
    chunks_changed: bool,
    free_ids: Vec<MeshId>,
    inserted: u64,
    /// The biome climates of the block chunks inserted since the last frame, which the renderer has
    /// yet to upload as tints.
    pub(super) climates: Vec<Climates>,
    pub(super) chunk_buffer: GrowingBuffer,
    /// Whether each new mesh is also kept in main memory, for the path tracer.
    pub keeps_copies: bool,
}

impl MeshArena {
    pub(super) fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        Self {
            gpu: gpu.clone(),
            quads_layout: layouts.quads.clone(),
            pages: Vec::new(),
            meshes: Vec::new(),
            chunks: Vec::new(),
            chunks_changed: false,
            free_ids: Vec::new(),
            inserted: 0,
            climates: Vec::new(),
            keeps_copies: false,
            chunk_buffer: GrowingBuffer::new(gpu, "chunks", BufferUsages::VERTEX),
        }
    }

    /// The size of all pages in bytes, including their free space.
    pub fn reserved_bytes(&self) -> u64 {
        self.pages.iter().flatten().map(|page| page.buffer.size()).sum()
    }

    /// Frees every mesh.
    pub fn clear(&mut self) {
        self.pages.clear();
        self.meshes.clear();
        self.chunks.clear();
        self.free_ids.clear();
        self.climates.clear();
    }

    /// Checks the arena's bookkeeping for tests, and panics if it is inconsistent. Returns the ids
    /// of all stored meshes.
    pub fn check_invariants(&self) -> HashSet<MeshId> {
        let ids = (0..self.meshes.len() as u32).map(MeshId);
        let (held, free): (HashSet<_>, HashSet<_>) =
            ids.partition(|id| self.meshes[id.0 as usize].is_some());
        assert!(self.chunks.len() == self.meshes.len() && self.free_ids.len() == free.len());
        assert!(
            self.free_ids.iter().copied().collect::<HashSet<_>>() == free,
            "the list of free mesh ids is wrong"
        );
        for (index, page) in self.pages.iter().enumerate() {
            let meshes = self.meshes.iter().flatten().filter(|gpu_mesh| gpu_mesh.page == index);
            let mut spans: Vec<_> =
                meshes.map(|gpu_mesh| (gpu_mesh.allocation.offset, gpu_mesh.units)).collect();
            assert_eq!(
                page.as_ref().map(|page| page.mesh_count),
                Some(spans.len()).filter(|&count| count > 0)
            );
            let Some(page) = page else { continue };
            let capacity = (page.buffer.size() / UNIT_BYTES) as u32;
            let used: u32 = spans.iter().map(|span| span.1).sum();
            assert_eq!(
                page.allocator.storage_report().total_free_space,
                capacity - used,
                "a page leaks"
            );
            spans.push((capacity, 0));
            spans.sort_unstable();
            assert!(
                spans.windows(2).all(|pair| pair[0].0 + pair[0].1 <= pair[1].0),
                "meshes overlap"
            );
        }
        held
    }

    pub(super) fn gpu_mesh(&self, id: MeshId) -> &GpuMesh {
        self.meshes[id.0 as usize].as_ref().expect("only stored meshes are drawn")
    }

    pub(super) fn page(&self, index: usize) -> &Page {
        self.pages[index].as_ref().expect("a page lasts as long as its meshes")
    }

    /// The number of meshes that have ever been inserted.
    pub(super) fn inserted(&self) -> u64 {
        self.inserted
    }

    /// Sets or clears a chunk's `FADING_IN` bit. The mesh may have been removed already.
    pub(super) fn set_fading_in(&mut self, id: MeshId, is_fading_in: bool) {
        if let Some(chunk) = self.chunks.get_mut(id.0 as usize) {
            chunk.scale =
                if is_fading_in { chunk.scale | FADING_IN } else { chunk.scale & !FADING_IN };
            self.chunks_changed = true;
        }
    }

    pub(super) fn upload_chunks(&mut self) {
        if std::mem::take(&mut self.chunks_changed) {
            self.chunk_buffer.write(&self.gpu, bytemuck::cast_slice(&self.chunks));
        }
    }

    fn allocate(&mut self, units: u32, budget: u64) -> Option<(usize, Allocation)> {
        for (index, page) in self.pages.iter_mut().enumerate() {
            if let Some(page) = page
                && let Some(allocation) = page.allocator.allocate(units)
            {
                return Some((index, allocation));
            }
        }
        let mut page = self.new_page(units, budget)?;
        let allocation = page.allocator.allocate(units)?;
        let index = self.pages.iter().position(Option::is_none).unwrap_or(self.pages.len());
        self.pages.resize_with(self.pages.len().max(index + 1), || None);
        self.pages[index] = Some(page);
        Some((index, allocation))
    }

    /// Creates a page with room for at least `units` allocation units, or returns `None` if the
    /// device is out of memory. `budget` is the memory budget in bytes. Unless `units` needs more,
    /// the page is limited to the unreserved part of the budget, or to a sixteenth of the budget if
    /// that is larger.
    fn new_page(&self, units: u32, budget: u64) -> Option<Page> {
        // Because of fragmentation, the pages may need a little more memory than the budget.
        let expected = budget.saturating_sub(self.reserved_bytes()).max(budget / 16);
        let min_capacity = offset_allocator::ext::min_allocator_size(units);
        let capacity = min_capacity.max((expected.min(PAGE_BYTES) / UNIT_BYTES) as u32);
        let mut usage = BufferUsages::VERTEX;
        usage.set(BufferUsages::STORAGE, self.quads_layout.is_some());

        let allocate = || self.gpu.buffer("arena page", u64::from(capacity) * UNIT_BYTES, usage);
        let buffer = self.gpu.catch_error(wgpu::ErrorFilter::OutOfMemory, allocate)?;
        let quads = self
            .quads_layout
            .as_ref()
            .map(|layout| self.gpu.bind(layout, [(0, buffer.as_entire_binding())]));
        Some(Page {
            buffer,
            quads,
            allocator: Allocator::with_max_allocs(capacity, 1 << 15),
            mesh_count: 0,
        })
    }
}

impl MeshStore for MeshArena {
    fn insert(&mut self, mesh: &ChunkMesh, budget: u64) -> Option<MeshId> {
        let units = mesh.bytes().div_ceil(UNIT_BYTES) as u32;
        let (index, allocation) = self.allocate(units, budget)?;
        let page = self.pages[index].as_mut()?;
        page.mesh_count += 1;
        let offset = u64::from(allocation.offset) * UNIT_BYTES;
        self.gpu.queue.write_buffer(&page.buffer, offset, bytemuck::cast_slice(&mesh.words));

        let id = self.free_ids.pop().unwrap_or_else(|| {
            self.meshes.push(None);
            self.chunks.push(ChunkInstance::zeroed());
            MeshId(self.chunks.len() as u32 - 1)
        });
        let key = mesh.key;
        let packing = mesh.packing;
        let groups = mesh.groups.clone();
        // A quad has four vertices and a word has four bytes, so words per quad equal bytes per
        // vertex.
        let first_vertex = offset as u32 / packing.words_per_quad();
        let scale = key.cell_size().x.ilog2() | key.cell_size().y.ilog2() << 5;
        let boxes = groups.iter().map(|group| {
            let [low, high] = group
                .bounds
                .map(|corner| key.origin() + IVec3::from(corner.map(i32::from)) * key.cell_size());
            Aabb { low, high }
        });
        let extent = boxes.reduce(Aabb::union).expect("a stored mesh has quads");
        self.inserted += 1;
        self.climates.extend(mesh.climates.clone());
        // Without base vertex support, the vertex buffer is bound from the chunk's own start, so
        // its vertices are numbered from 0.
        let numbered_from = first_vertex * u32::from(self.gpu.capabilities.base_vertex);
        self.chunks[id.0 as usize] =
            ChunkInstance { origin: key.origin(), scale, first_vertex: numbered_from };
        self.meshes[id.0 as usize] = Some(GpuMesh {
            packing,
            page: index,
            first_vertex,
            scale,
            groups,
            tiles: mesh.tiles.clone(),
            serial: self.inserted,
            extent,
            has_lamps: mesh.has_lamps,
            copy: self.keeps_copies.then(|| mesh.clone()),
            allocation,
            units,
        });
        self.chunks_changed = true;
        Some(id)
    }

    fn remove(&mut self, id: MeshId) {
        let gpu_mesh = self.meshes[id.0 as usize].take().expect("a mesh is removed once");
        self.free_ids.push(id);
        if let Some(page) = &mut self.pages[gpu_mesh.page] {
            page.allocator.free(gpu_mesh.allocation);
            page.mesh_count -= 1;
            if page.mesh_count == 0 {
                self.pages[gpu_mesh.page] = None;
            }
        }
    }
}
