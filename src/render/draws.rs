//! Turns the chosen groups into one buffer of draws, and records them.

use std::ops::Range;

use wgpu::util::DrawIndexedIndirectArgs;

use super::Gpu;
use super::arena::Arena;
use super::choice::Chosen;
use super::growing::GrowingBuffer;
use super::purpose::Geometry;
use crate::world::{Form, Packing};

/// The most quads in one draw: as many as 16-bit indices reach, short of the restart index.
const QUADS_A_DRAW: u32 = (1 << 14) - 1;

/// Draws that share a page and a pipeline.
pub(super) struct Batch {
    pub page: usize,
    pub geometry: Geometry,
    pub draws: Range<usize>,
}

/// The commands of one frame.
pub(super) struct Draws {
    gpu: Gpu,
    indices: wgpu::Buffer,
    commands: Vec<DrawIndexedIndirectArgs>,
    pub indirect: Option<GrowingBuffer>,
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
        let indirect = gpu.abilities.indirect.then(|| GrowingBuffer::new(gpu, "draws", usage));
        Self { gpu: gpu.clone(), indices, commands: Vec::new(), indirect }
    }

    pub fn clear(&mut self) {
        self.commands.clear();
    }

    pub fn len(&self) -> usize {
        self.commands.len()
    }

    /// The quads in a command.
    pub fn quads(&self, draw: usize) -> u32 {
        self.commands[draw].index_count / 6
    }

    pub fn quads_in(&self, batches: &[Batch]) -> u64 {
        batches
            .iter()
            .flat_map(|batch| batch.draws.clone())
            .map(|draw| u64::from(self.quads(draw)))
            .sum()
    }

    /// Adds commands that draw some groups.
    pub fn add(&mut self, chosen: &[Chosen]) -> Vec<Batch> {
        self.add_with(chosen, 1, |_, _| ())
    }

    /// The same, with so many instances. Groups that follow one another in the arena share a command.
    /// `note` hears of each group with each command that has a part of it.
    pub fn add_with(
        &mut self,
        chosen: &[Chosen],
        instance_count: u32,
        mut note: impl FnMut(&Chosen, usize),
    ) -> Vec<Batch> {
        let binding = |chosen: &Chosen| {
            let (page, packing) = chosen.chunk.resident.binding();
            (page, Geometry { packing, has_patches: chosen.group.part.has_patches() })
        };
        let batch = |alike: &[Chosen]| {
            let ((page, geometry), start) = (binding(&alike[0]), self.commands.len());
            for chosen in alike {
                let Range { start: first, end } = chosen.group.quads;
                for first in (first..end).step_by(QUADS_A_DRAW as usize) {
                    let next = DrawIndexedIndirectArgs {
                        index_count: 6 * QUADS_A_DRAW.min(end - first),
                        instance_count,
                        first_index: 0,
                        base_vertex: (chosen.chunk.resident.first_vertex + 4 * first) as i32,
                        first_instance: chosen.chunk.shown.id.0,
                    };
                    match self.commands[start..].last_mut().filter(|last| continues(last, &next)) {
                        Some(last) => last.index_count += next.index_count,
                        None => self.commands.push(next),
                    }
                    note(chosen, self.commands.len() - 1);
                }
            }
            Batch { page, geometry, draws: start..self.commands.len() }
        };
        chosen.chunk_by(|a, b| binding(a) == binding(b)).map(batch).collect()
    }

    /// After the last has been added.
    pub fn upload(&mut self) {
        if let Some(indirect) = &mut self.indirect {
            indirect.write(&self.gpu, bytemuck::cast_slice(&self.commands));
        }
    }

    /// Records a batch. The caller has set its pipeline.
    pub fn record(&self, pass: &mut wgpu::RenderPass, arena: &Arena, batch: &Batch) {
        let page = arena.page(batch.page);
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint16);
        pass.set_vertex_buffer(0, arena.chunk_buffer.buffer.slice(..));
        match batch.geometry.packing {
            Packing::Plain(Form::Quads) => pass.set_bind_group(1, page.quads.as_ref(), &[]),
            _ => pass.set_vertex_buffer(1, page.buffer.slice(..)),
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

fn continues(last: &DrawIndexedIndirectArgs, next: &DrawIndexedIndirectArgs) -> bool {
    last.first_instance == next.first_instance
        && last.base_vertex + (last.index_count / 6 * 4) as i32 == next.base_vertex
        && last.index_count + next.index_count <= 6 * QUADS_A_DRAW
}
