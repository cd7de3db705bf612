//! Turns the chosen groups into one buffer of draws, and records them.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use wgpu::util::DrawIndexedIndirectArgs;

use super::Gpu;
use super::arena::Arena;
use super::choice::{Chooser, Chosen};
use super::growing::GrowingBuffer;
use super::shadows::Map;
use crate::world::Form;

/// The most quads in one draw: as many as 16-bit indices reach, short of the restart index.
const QUADS_A_DRAW: u32 = (1 << 14) - 1;

/// Draws that share a page and a pipeline.
pub(super) struct Batch {
    pub page: usize,
    pub form: Form,
    pub draws: Range<usize>,
}

/// A draw that occlusion culling may leave out.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Candidate {
    /// The box around it.
    pub low: Vec3,
    pub slot: u32,
    pub high: Vec3,
    /// The place of its command.
    pub draw: u32,
    /// The place of its command in the second phase. A translucent draw has only that one.
    pub late_draw: u32,
    padding: [u32; 3],
}

pub(super) struct Draws {
    gpu: Gpu,
    indices: wgpu::Buffer,
    commands: Vec<DrawIndexedIndirectArgs>,
    pub indirect: Option<GrowingBuffer>,
    /// The camera's draws.
    pub candidates: Vec<Candidate>,
    pub opaque: Vec<Batch>,
    pub translucent: Vec<Batch>,
    /// With occlusion culling, a copy of the opaque draws for its second phase.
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

    /// Replaces the last frame's draws.
    pub fn collect(&mut self, chooser: &Chooser, maps: &[Map], two_phases: bool) {
        self.commands.clear();
        self.candidates.clear();
        let (opaque, translucent) = (chooser.opaque(), chooser.translucent());
        self.camera_quads =
            opaque.iter().chain(&translucent).map(|chosen| chosen.group.quads.len() as u64).sum();
        self.opaque = self.add(&opaque);
        self.late = if two_phases { self.add(&opaque) } else { Vec::new() };
        self.translucent = self.add(&translucent);
        if two_phases {
            self.candidates.extend(candidates(&opaque, &self.opaque, &self.late));
            self.candidates.extend(candidates(&translucent, &self.translucent, &self.translucent));
        }
        self.casters = maps.iter().map(|map| self.add(&chooser.casters(map))).collect();
        if let Some(indirect) = &mut self.indirect {
            indirect.write(&self.gpu, bytemuck::cast_slice(&self.commands));
        }
    }

    fn add(&mut self, chosen: &[Chosen]) -> Vec<Batch> {
        let binding = |chosen: &Chosen| chosen.chunk.resident.binding();
        let batch = |alike: &[Chosen]| {
            let ((page, form), first) = (binding(&alike[0]), self.commands.len());
            self.commands.extend(alike.iter().flat_map(commands));
            Batch { page, form, draws: first..self.commands.len() }
        };
        chosen.chunk_by(|a, b| binding(a) == binding(b)).map(batch).collect()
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

fn commands(
    &Chosen { chunk, group, .. }: &Chosen,
) -> impl Iterator<Item = DrawIndexedIndirectArgs> + use<> {
    let (first_vertex, first_instance, end) =
        (chunk.resident.first_vertex, chunk.shown.id.0, group.quads.end);
    group.quads.clone().step_by(QUADS_A_DRAW as usize).map(move |first| DrawIndexedIndirectArgs {
        index_count: 6 * QUADS_A_DRAW.min(end - first),
        instance_count: 1,
        first_index: 0,
        base_vertex: (first_vertex + 4 * first) as i32,
        first_instance,
    })
}

/// One for each command of `chosen`, which were added as `early` and again as `late`.
fn candidates<'a>(
    chosen: &'a [Chosen<'a>],
    early: &'a [Batch],
    late: &'a [Batch],
) -> impl Iterator<Item = Candidate> {
    let [early, late] =
        [early, late].map(|batches| batches.iter().flat_map(|batch| batch.draws.clone()));
    let owners = chosen.iter().flat_map(|chosen| commands(chosen).map(move |_| chosen));
    owners.zip(early.zip(late)).map(|(Chosen { chunk, group, bounds }, (draw, late_draw))| {
        Candidate {
            low: bounds.low.into(),
            slot: chunk.shown.id.0 << 8 | u32::from(group.slot),
            high: bounds.high.into(),
            draw: draw as u32,
            late_draw: late_draw as u32,
            padding: [0; 3],
        }
    })
}
