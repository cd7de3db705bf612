//! Occlusion culling on the GPU. `shaders/culling.wgsl` explains the two phases.
//!
//! Its verdicts are read back without waiting, and say only in which phase a group is drawn. A stale
//! one costs a little time, and never changes the picture.

use std::collections::HashSet;
use std::sync::mpsc::{Receiver, Sender, channel};

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2, Vec3};
use wgpu::{BufferBindingType, BufferUsages, CommandEncoder, ComputePipeline};

use super::choice::Chosen;
use super::draws::{Batch, Draws};
use super::growing::GrowingBuffer;
use super::layouts::{buffer, layout};
use super::targets::{Image, Targets};
use super::timer::Timer;
use super::{Camera, Gpu, Stage};

pub(super) const TIERS: usize = 4;
pub(super) const CULLING_SOURCE: &str = include_str!("../../shaders/culling.wgsl");

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Culling {
    pub view_projection: Mat4,
    pub size: UVec2,
    pub count: u32,
    padding: u32,
}

/// A group to test: the box round it, and the place of its command.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Candidate {
    pub low: Vec3,
    pub draw: u32,
    pub high: Vec3,
    padding: u32,
}

/// What the verdicts of one frame are about.
#[derive(Default)]
struct Trial {
    /// For each candidate: its slot, its command, and the quads in that.
    cases: Vec<[u32; 3]>,
    /// Commands before this one are drawn whatever the verdict.
    first_late: u32,
}

/// What they were.
struct Verdicts {
    hidden: HashSet<u32>,
    quads_drawn: u64,
}

impl Trial {
    fn conclude(self, verdicts: &[u32]) -> Verdicts {
        let cases = || self.cases.iter().zip(verdicts);
        let mut drawn = Vec::from_iter(
            cases()
                .filter(|&(case, &hidden)| hidden == 0 || case[1] < self.first_late)
                .map(|(case, _)| [case[1], case[2]]),
        );
        drawn.dedup();
        Verdicts {
            hidden: cases().filter(|(_, hidden)| **hidden != 0).map(|(case, _)| case[0]).collect(),
            quads_drawn: drawn.iter().map(|draw| u64::from(draw[1])).sum(),
        }
    }
}

fn tier_size(size: UVec2, tier: usize) -> UVec2 {
    size.map(|side| side.div_ceil(4 << (2 * tier)))
}

pub(super) struct Culler {
    gpu: Gpu,
    layout: wgpu::BindGroupLayout,
    tiers: [ComputePipeline; TIERS],
    judge: ComputePipeline,
    uniform: wgpu::Buffer,
    candidates: GrowingBuffer,
    verdicts: GrowingBuffer,
    pyramid: GrowingBuffer,
    /// The size that the pyramid was last built for.
    pub built_for: Option<UVec2>,
    trial: Trial,
    read_back: (Sender<Verdicts>, Receiver<Verdicts>),
    latest: Verdicts,
}

impl Culler {
    pub fn new(gpu: &Gpu) -> Self {
        let [read, write] =
            [true, false].map(|read_only| buffer(BufferBindingType::Storage { read_only }));
        let entries = [
            (0, buffer(BufferBindingType::Uniform)),
            (1, read),
            (2, write),
            (3, write),
            (4, write),
            (5, Image::Depth.binding_type()),
        ];
        let layout = layout(gpu, wgpu::ShaderStages::COMPUTE, &entries);
        let groups = wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&layout)],
            ..Default::default()
        };
        let groups = gpu.device.create_pipeline_layout(&groups);
        let source = wgpu::ShaderSource::Wgsl(CULLING_SOURCE.into());
        let module =
            gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let pipeline = |entry: &str, tier: usize| {
            let constants = &[("TIER", tier as f64)];
            gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry),
                layout: Some(&groups),
                module: &module,
                entry_point: Some(entry),
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants,
                    ..Default::default()
                },
                cache: None,
            })
        };
        Self {
            gpu: gpu.clone(),
            layout,
            tiers: std::array::from_fn(|tier| {
                pipeline(if tier == 0 { "first_tier" } else { "next_tier" }, tier)
            }),
            judge: pipeline("judge", 0),
            uniform: gpu.buffer("culling", size_of::<Culling>() as u64, BufferUsages::UNIFORM),
            candidates: GrowingBuffer::new(gpu, "candidates", BufferUsages::STORAGE),
            verdicts: GrowingBuffer::new(
                gpu,
                "verdicts",
                BufferUsages::STORAGE | BufferUsages::COPY_SRC,
            ),
            pyramid: GrowingBuffer::new(gpu, "depth pyramid", BufferUsages::STORAGE),
            built_for: None,
            trial: Trial::default(),
            read_back: channel(),
            latest: Verdicts { hidden: HashSet::new(), quads_drawn: 0 },
        }
    }

    /// Takes in the verdicts of the frames that the GPU has finished, and returns the quads drawn
    /// in the latest.
    pub fn catch_up(&mut self) -> u64 {
        if let Some(verdicts) = self.read_back.1.try_iter().last() {
            self.latest = verdicts;
        }
        self.latest.quads_drawn
    }

    /// Adds the commands of the first phase, those of the second, and the translucent ones.
    pub fn arrange(
        &mut self,
        draws: &mut Draws,
        opaque: &[Chosen],
        translucent: &[Chosen],
    ) -> [Vec<Batch>; 3] {
        self.catch_up();
        let (late, early): (Vec<_>, Vec<_>) =
            opaque.iter().partition(|chosen| self.latest.hidden.contains(&chosen.slot()));
        let (mut candidates, mut slots) = (Vec::new(), Vec::new());
        let mut note = |chosen: &Chosen, draw: usize| {
            let (low, high) = (chosen.bounds.low.into(), chosen.bounds.high.into());
            candidates.push(Candidate { low, draw: draw as u32, high, padding: 0 });
            slots.push(chosen.slot());
        };
        let early = draws.add_with(&early, 1, &mut note);
        let first_late = draws.len() as u32;
        let batches =
            [early, draws.add_with(&late, 0, &mut note), draws.add_with(translucent, 0, &mut note)];
        let cases = slots
            .into_iter()
            .zip(&candidates)
            .map(|(slot, case)| [slot, case.draw, draws.quads(case.draw as usize)]);
        self.trial = Trial { cases: cases.collect(), first_late };
        self.candidates.write(&self.gpu, bytemuck::cast_slice(&candidates));
        batches
    }

    /// Between the phases. For a `frozen` camera, the pyramid stays as that camera saw it.
    pub fn judge(
        &mut self,
        encoder: &mut CommandEncoder,
        timer: &mut Timer,
        draws: &Draws,
        targets: &Targets,
        camera: Camera,
        is_frozen: bool,
    ) {
        let (gpu, size, trial) = (&self.gpu, targets.size, std::mem::take(&mut self.trial));
        let Some(indirect) = &draws.indirect else { return };
        let (count, bytes) = (trial.cases.len() as u32, 4 * trial.cases.len().max(1) as u64);
        self.built_for = Some(size);
        let culling =
            Culling { view_projection: camera.view_projection(size), size, count, padding: 0 };
        gpu.queue.write_buffer(&self.uniform, 0, bytemuck::bytes_of(&culling));
        self.verdicts.reserve(gpu, bytes);
        self.pyramid.reserve(
            gpu,
            (0..TIERS).map(|tier| 4 * u64::from(tier_size(size, tier).element_product())).sum(),
        );
        let resources = [
            (0, self.uniform.as_entire_binding()),
            (1, self.candidates.buffer.as_entire_binding()),
            (2, indirect.buffer.as_entire_binding()),
            (3, self.verdicts.buffer.as_entire_binding()),
            (4, self.pyramid.buffer.as_entire_binding()),
            (5, wgpu::BindingResource::TextureView(targets.view(Image::Depth))),
        ];

        let timestamp_writes = timer.compute_pass(Stage::Culling);
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: Some("culling"),
            timestamp_writes,
        });
        pass.set_bind_group(0, &gpu.bind(&self.layout, resources), &[]);
        for (tier, pipeline) in self.tiers.iter().enumerate().filter(|_| !is_frozen) {
            let groups = tier_size(size, tier).map(|side| side.div_ceil(8));
            pass.set_pipeline(pipeline);
            pass.dispatch_workgroups(groups.x, groups.y, 1);
        }
        pass.set_pipeline(&self.judge);
        pass.dispatch_workgroups(count.div_ceil(64), 1, 1);
        drop(pass);

        let copy = gpu.buffer("verdicts read back", bytes, BufferUsages::MAP_READ);
        encoder.copy_buffer_to_buffer(&self.verdicts.buffer, 0, &copy, 0, bytes);
        let (mapped, sender) = (copy.clone(), self.read_back.0.clone());
        encoder.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., move |outcome| {
            if let Some(bytes) = outcome.ok().and_then(|()| mapped.get_mapped_range(..).ok()) {
                drop(sender.send(trial.conclude(&bytemuck::pod_collect_to_vec(&bytes[..]))));
            }
        });
    }
}
