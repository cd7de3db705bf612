//! Puts the chunks that streaming holds into the texture that rays are cast through: first the chunk tree,
//! then each chunk's bricks, and last the lamps.

use std::collections::HashMap;

use bitvox_core::Aabb;
use glam::{IVec3, UVec3};
use rayon::prelude::*;

use super::Texel;
use super::bricks::Bricks;
use super::chunk_tree::{ChunkTree, PlacedChunk};
use super::lamps::{Lamp, LampFinder, LampTree, facet_lights};
use crate::render::{Frame, Gpu, MeshArena};
use crate::stream::DrawnChunk;

pub(super) const MEMORY_WIDTH_LOG2: u32 = 12;
const MEMORY_WIDTH: usize = 1 << MEMORY_WIDTH_LOG2;

/// What identifies the geometry of a drawn chunk: its mesh's serial number, and the sides that have caps.
pub(super) type ChunkId = (u64, u8);

pub(super) fn chunk_id(chunk: &DrawnChunk, arena: &MeshArena) -> ChunkId {
    (arena.gpu_mesh(chunk.id).serial, chunk.caps)
}

struct TracedChunk {
    bricks: Bricks,
    lamps: Vec<Lamp>,
}

/// The bricks of the chunks that were traced last, so that a small move of the camera rebuilds few.
#[derive(Default)]
pub(super) struct BrickCache(HashMap<ChunkId, Option<TracedChunk>>);

impl BrickCache {
    fn update(&mut self, frame: &Frame, arena: &MeshArena) {
        let catalogue = frame.blocks.map(|catalogue| catalogue.snapshot());
        let catalogue = catalogue.as_deref();
        let facet_lights = &catalogue.map(facet_lights).unwrap_or_default();
        let finder = LampFinder { palette: frame.palette, catalogue, facet_lights };
        let mut old = std::mem::take(&mut self.0);
        let mut missing = Vec::new();
        for chunk in frame.chunks {
            let id = chunk_id(chunk, arena);
            if let Some(traced) = old.remove(&id) {
                self.0.insert(id, traced);
            } else {
                missing.push((
                    id,
                    arena.gpu_mesh(chunk.id).copy.as_ref().expect("meshes are kept for tracing"),
                ));
            }
        }
        drop(old);
        self.0.par_extend(missing.into_par_iter().map(|(id @ (_, caps), mesh)| {
            let bricks = Bricks::new(mesh, caps, finder.palette, catalogue);
            (id, bricks.map(|bricks| TracedChunk { bricks, lamps: finder.find(mesh) }))
        }));
    }
}

/// A scene on the GPU.
pub(super) struct TracedScene {
    pub memory: wgpu::TextureView,
    /// The chunks that it was made from.
    pub chunk_ids: Vec<ChunkId>,
    /// The box round its geometry, in voxels.
    pub bounds: Aabb,
    pub root: Aabb,
    pub root_shift: u32,
    pub first_lamp_texel: u32,
    pub lamp_levels: u32,
    pub lamp_origin: IVec3,
    pub has_coarse_chunks: bool,
    pub has_faces: bool,
    pub has_lamps: bool,
    /// Whether the farthest chunks were left out for want of memory.
    pub is_cut_short: bool,
}

impl TracedScene {
    /// Uploads a frame's chunks, or as many of the nearest as fit in `max_bytes`.
    pub fn new(
        gpu: &Gpu,
        frame: &Frame,
        arena: &MeshArena,
        cache: &mut BrickCache,
        max_bytes: u64,
    ) -> Self {
        cache.update(frame, arena);
        let traced =
            |chunk: &DrawnChunk| Some((chunk.key, cache.0[&chunk_id(chunk, arena)].as_ref()?));
        let mut chunks = Vec::from_iter(frame.chunks.iter().filter_map(traced));
        // The order also makes the picture independent of the order in which the chunks arrived.
        let eye = frame.camera.position;
        chunks.sort_by_cached_key(|(key, _)| {
            (key.axis_distances(eye).length() as u64, key.origin().to_array())
        });

        let max_rows = gpu.device.limits().max_texture_dimension_2d as usize;
        let max_texels =
            (max_bytes as usize / size_of::<Texel>()).clamp(1 << 17, max_rows * MEMORY_WIDTH);
        let count = chunks.len();
        let tree = loop {
            let mut next_texel = 0;
            let placed = chunks.iter().map(|&(key, chunk)| {
                let first_texel = next_texel as u32;
                next_texel += chunk.bricks.texels.len();
                PlacedChunk { key, bricks: chunk.bricks.bounds, first_texel }
            });
            let tree = ChunkTree::new(&Vec::from_iter(placed));
            let lamps: usize = chunks.iter().map(|(_, chunk)| chunk.lamps.len()).sum();
            if tree.texels.len() + next_texel + LampTree::MAX_TEXELS_PER_LAMP * (lamps + 1)
                <= max_texels
            {
                break tree;
            }
            chunks.truncate(chunks.len() * 7 / 8);
        };

        let lamp_origin = eye.floor().as_ivec3();
        let lamps = Vec::from_iter(chunks.iter().flat_map(|(key, chunk)| {
            let offset = (key.origin() - lamp_origin).as_vec3();
            chunk.lamps.iter().map(move |lamp| lamp.moved(offset))
        }));
        let has_lamps = !lamps.is_empty();
        let lamps = LampTree::new(lamps, lamp_origin);

        let ChunkTree { mut texels, root, root_shift } = tree;
        for (_, chunk) in &chunks {
            texels.extend_from_slice(&chunk.bricks.texels);
        }
        let first_lamp_texel = texels.len() as u32;
        texels.extend(lamps.texels);
        let boxes = chunks.iter().map(|(key, chunk)| {
            let Aabb { low, high } = chunk.bricks.bounds;
            let [low, high] = [low, high]
                .map(|brick| key.origin() + (4 * brick * key.cell_size()).min(key.size()));
            Aabb { low, high }
        });
        Self {
            memory: upload(gpu, texels),
            chunk_ids: frame.chunks.iter().map(|chunk| chunk_id(chunk, arena)).collect(),
            bounds: boxes.reduce(Aabb::union).unwrap_or_default(),
            root,
            root_shift,
            first_lamp_texel,
            lamp_levels: lamps.levels,
            lamp_origin: lamps.origin,
            has_coarse_chunks: frame.chunks.iter().any(|chunk| chunk.key.level > 0),
            has_faces: chunks.iter().any(|(_, chunk)| chunk.bricks.has_faces),
            has_lamps,
            is_cut_short: chunks.len() < count,
        }
    }
}

/// Makes a texture that shaders read as a list of `texels`. A software adapter reads a storage texture fastest.
pub(super) fn upload(gpu: &Gpu, mut texels: Vec<Texel>) -> wgpu::TextureView {
    /// An upload is staged in a buffer, which may be limited to 256 MiB. This many rows take 32 MiB.
    const ROWS_PER_UPLOAD: usize = 512;
    texels.resize(texels.len().max(1).next_multiple_of(MEMORY_WIDTH), [0; 4]);
    let size = UVec3::new(MEMORY_WIDTH as u32, (texels.len() / MEMORY_WIDTH) as u32, 1);
    let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
        usage: wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::COPY_DST,
        ..crate::render::device::gpu::attachment(
            "traced scene",
            size.truncate(),
            wgpu::TextureFormat::Rgba32Uint,
        )
    });
    for (first_row, rows) in
        (0..).step_by(ROWS_PER_UPLOAD).zip(texels.chunks(ROWS_PER_UPLOAD * MEMORY_WIDTH))
    {
        let area = [UVec3::Y * first_row, size.with_y((rows.len() / MEMORY_WIDTH) as u32)];
        gpu.write_texels(&texture, 0, area, rows);
    }
    texture.create_view(&Default::default())
}
