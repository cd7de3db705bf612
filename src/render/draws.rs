//! Chooses what each pass draws: one draw for each chunk and direction that is inside the pass's
//! frustum and faces its eye. Shadow passes also leave out what casts no shadow into the view.

use std::ops::Range;

use glam::{Mat4, UVec2, Vec3, Vec3A};
use wgpu::util::DrawIndexedIndirectArgs;

use super::arena::{Arena, Resident};
use super::frustum::{Bounds, Frustum};
use super::growing::GrowingBuffer;
use super::occlusion::Candidate;
use super::shadows::Map;
use super::{Gpu, Scenery};
use crate::voxel::CHUNK;
use crate::world::{Form, Group, Part, Shown};

/// The most quads in one draw: as many as 16-bit indices reach, short of the restart index.
const QUADS_A_DRAW: u32 = (1 << 14) - 1;

/// How far from a surface, in texels, the shader reads a shadow map.
const FILTER_REACH: f32 = 16.0;

/// Draws that share a page and a pipeline.
pub(super) struct Batch {
    pub page: usize,
    pub form: Form,
    pub draws: Range<usize>,
}

/// A shown chunk, placed relative to the camera.
struct Placed<'a> {
    shown: Shown,
    arena: &'a Arena,
    whole: Bounds,
    cell: Vec3A,
}

impl Placed<'_> {
    fn resident(&self) -> &Resident {
        self.arena.resident(self.shown.id)
    }

    /// A chunk that looks large is culled tile by tile.
    fn groups(&self) -> &[Group] {
        let is_large = self.cell.x * CHUNK as f32 > 0.5 * self.whole.distance();
        if is_large { &self.resident().tiles } else { &self.resident().groups }
    }

    fn bounds(&self, group: &Group) -> Bounds {
        let [low, high] = group
            .bounds
            .map(|corner| self.whole.low + Vec3A::from(corner.map(f32::from)) * self.cell);
        Bounds { low, high }
    }

    fn is_solid(&self, group: &Group) -> bool {
        group.part == Part::Opaque
            || group.part == Part::Cap && self.shown.caps >> group.face as u8 & 1 == 1
    }
}

pub(super) struct Draws {
    gpu: Gpu,
    indices: wgpu::Buffer,
    commands: Vec<DrawIndexedIndirectArgs>,
    pub indirect: Option<GrowingBuffer>,
    /// The camera's draws, which come first: the opaque ones, then the translucent ones.
    pub candidates: Vec<Candidate>,
    pub opaque: Vec<Batch>,
    pub translucent: Vec<Batch>,
    /// With occlusion culling, a copy of the opaque draws for its second phase. They come next.
    pub late: Vec<Batch>,
    /// For each shadow map.
    pub casters: Vec<Vec<Batch>>,
    pub camera_quads: u64,
}

impl Draws {
    pub fn new(gpu: &Gpu) -> Self {
        let quad = |quad: u32| [0, 1, 2, 0, 2, 3].map(|corner| (4 * quad + corner) as u16);
        let pattern: Vec<u16> = (0..QUADS_A_DRAW).flat_map(quad).collect();
        let indices =
            gpu.buffer("indices", size_of_val(&pattern[..]) as u64, wgpu::BufferUsages::INDEX);
        gpu.queue.write_buffer(&indices, 0, bytemuck::cast_slice(&pattern));
        let mut usage = wgpu::BufferUsages::INDIRECT;
        usage.set(wgpu::BufferUsages::STORAGE, gpu.abilities.compute);
        Self {
            gpu: gpu.clone(),
            indices,
            candidates: Vec::new(),
            late: Vec::new(),
            commands: Vec::new(),
            indirect: gpu.abilities.indirect.then(|| GrowingBuffer::new(gpu, "draws", usage)),
            opaque: Vec::new(),
            translucent: Vec::new(),
            casters: Vec::new(),
            camera_quads: 0,
        }
    }

    pub fn collect(
        &mut self,
        arena: &Arena,
        scenery: &Scenery,
        size: UVec2,
        maps: &[Map],
        two_phases: bool,
    ) {
        let camera = scenery.frozen.unwrap_or(scenery.camera);
        let place = |&shown: &Shown| {
            let low = (shown.key.origin().as_dvec3() - camera.position).as_vec3a();
            let cell = shown.key.cell().as_vec3a();
            Placed { shown, arena, whole: Bounds { low, high: low + cell * CHUNK as f32 }, cell }
        };
        let all: Vec<Placed> = scenery.shown.iter().map(place).collect();
        self.commands.clear();

        self.candidates.clear();

        let view = Frustum::of(camera.view_projection(size));
        let seen = in_order(&all, &[view], Bounds::distance);
        self.opaque = self.batch(&seen, &[view], |chunk, group, bounds| {
            let axis = group.face.axis();
            let faces_us = if group.face.is_positive() {
                bounds.low[axis] < 0.0
            } else {
                bounds.high[axis] > 0.0
            };
            faces_us && chunk.is_solid(group)
        });
        let opaque = self.commands.len();
        self.translucent =
            self.batch(&seen, &[view], |_, group, _| group.part == Part::Translucent);
        self.camera_quads = self.commands.iter().map(|draw| u64::from(draw.index_count / 6)).sum();

        let count = self.commands.len();
        self.late.clear();
        if two_phases {
            self.commands.extend_from_within(..opaque);
            let copy = |batch: &Batch| Batch {
                draws: batch.draws.start + count..batch.draws.end + count,
                ..*batch
            };
            self.late.extend(self.opaque.iter().map(copy));
        }

        self.casters.clear();
        let to_camera =
            Mat4::from_translation((camera.position - scenery.camera.position).as_vec3());
        for map in maps {
            let frustums = [
                Frustum::of(map.projection * to_camera),
                view.lit_from(map.light, FILTER_REACH * map.texel),
            ];
            let lit = in_order(&all, &frustums, |whole| {
                -Vec3::from(whole.low + whole.high).dot(map.light)
            });
            let batches = self.batch(&lit, &frustums, |chunk, group, _| {
                let towards = map.light[group.face.axis()];
                chunk.is_solid(group)
                    && if group.face.is_positive() { towards > 0.0 } else { towards < 0.0 }
            });
            self.casters.push(batches);
        }
        self.candidates.truncate(count);
        if let Some(indirect) = &mut self.indirect {
            indirect.write(&self.gpu, bytemuck::cast_slice(&self.commands));
        }
    }

    fn batch(
        &mut self,
        chunks: &[&Placed],
        frustums: &[Frustum],
        wanted: impl Fn(&Placed, &Group, Bounds) -> bool,
    ) -> Vec<Batch> {
        let mut batches = Vec::new();
        for alike in chunks.chunk_by(|a, b| binding(a) == binding(b)) {
            let start = self.commands.len();
            for chunk in alike {
                for group in chunk.groups() {
                    let bounds = chunk.bounds(group);
                    if wanted(chunk, group, bounds)
                        && frustums.iter().all(|frustum| frustum.touches(bounds))
                    {
                        self.push(chunk, group, bounds);
                    }
                }
            }
            let (page, form) = binding(alike[0]);
            batches.extend((start < self.commands.len()).then_some(Batch {
                page,
                form,
                draws: start..self.commands.len(),
            }));
        }
        batches
    }

    fn push(&mut self, chunk: &Placed, group: &Group, bounds: Bounds) {
        for first in group.quads.clone().step_by(QUADS_A_DRAW as usize) {
            self.candidates.push(Candidate::new(chunk.shown.id, group, bounds));
            self.commands.push(DrawIndexedIndirectArgs {
                index_count: 6 * QUADS_A_DRAW.min(group.quads.end - first),
                instance_count: 1,
                first_index: 0,
                base_vertex: (chunk.resident().first_vertex + 4 * first) as i32,
                first_instance: chunk.shown.id.0,
            });
        }
    }

    /// Records a batch. The caller has set its pipeline.
    pub fn record(&self, pass: &mut wgpu::RenderPass, arena: &Arena, batch: &Batch) {
        let page = arena.page(batch.page);
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint16);
        pass.set_vertex_buffer(0, arena.chunk_buffer.buffer.slice(..));
        match batch.form {
            Form::Quads => pass.set_bind_group(1, page.quads.as_ref(), &[]),
            Form::Vertices => pass.set_vertex_buffer(1, page.buffer.slice(..)),
        }
        if let Some(indirect) = &self.indirect {
            let offset = batch.draws.start * size_of::<DrawIndexedIndirectArgs>();
            pass.multi_draw_indexed_indirect(
                &indirect.buffer,
                offset as u64,
                batch.draws.len() as u32,
            );
        } else {
            for draw in &self.commands[batch.draws.clone()] {
                pass.draw_indexed(
                    0..draw.index_count,
                    draw.base_vertex,
                    draw.first_instance..draw.first_instance + 1,
                );
            }
        }
    }
}

fn binding(chunk: &Placed) -> (usize, Form) {
    (chunk.resident().page, chunk.resident().form)
}

/// The chunks in a frustum, by binding and then nearest first, so that depth tests save shading.
fn in_order<'a>(
    all: &'a [Placed<'a>],
    frustums: &[Frustum],
    depth: impl Fn(Bounds) -> f32,
) -> Vec<&'a Placed<'a>> {
    let mut inside: Vec<_> = all
        .iter()
        .filter(|chunk| frustums.iter().all(|frustum| frustum.touches(chunk.whole)))
        .collect();
    inside.sort_by_cached_key(|chunk| (binding(chunk), depth(chunk.whole) as i32));
    inside
}
