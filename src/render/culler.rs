//! Occlusion culling on the GPU. `shaders/culling.wgsl` explains the two phases.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2};
use wgpu::{BufferBindingType, BufferUsages, CommandEncoder, ComputePipeline};

use super::draws::Draws;
use super::growing::GrowingBuffer;
use super::layouts::{buffer, layout, texture};
use super::targets::Targets;
use super::timer::Timer;
use super::{Gpu, Scenery, Stage};

pub(super) const TIERS: usize = 4;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Culling {
    pub view_projection: Mat4,
    pub size: UVec2,
    pub count: u32,
    padding: u32,
}

/// The shader for depth with so many samples. OpenGL loads from depth only as from floats.
pub(super) fn source(samples: u32) -> String {
    let kind = if samples > 1 { "texture_multisampled_2d" } else { "texture_2d" };
    format!("{}alias DepthTexture = {kind}<f32>;", include_str!("../../shaders/culling.wgsl"))
}

fn tiles(size: UVec2, tier: usize) -> UVec2 {
    size.map(|side| side.div_ceil(4 << (2 * tier)))
}

pub(super) struct Culler {
    gpu: Gpu,
    pub samples: u32,
    layout: wgpu::BindGroupLayout,
    early: ComputePipeline,
    tiers: [ComputePipeline; TIERS],
    late: ComputePipeline,
    uniform: wgpu::Buffer,
    candidates: GrowingBuffer,
    /// A count of the quads drawn, then a word for each slot. Zeros mean that all were visible.
    memory: GrowingBuffer,
    pyramid: GrowingBuffer,
    /// The size that the pyramid was last built for.
    built_for: Option<UVec2>,
    quads_drawn: Arc<AtomicU32>,
}

/// What both phases of one frame need.
pub(super) struct Phases<'a> {
    culler: &'a Culler,
    bindings: wgpu::BindGroup,
    culling: Culling,
    /// The culling camera is frozen, so the pyramid stays as that camera saw it.
    keeps_pyramid: bool,
}

impl Culler {
    pub fn new(gpu: &Gpu, samples: u32) -> Self {
        let [read, write] =
            [true, false].map(|read_only| buffer(BufferBindingType::Storage { read_only }));
        let entries = [
            (0, buffer(BufferBindingType::Uniform)),
            (1, read),
            (2, write),
            (3, write),
            (4, write),
            (5, texture(samples > 1)),
        ];
        let layout = layout(gpu, wgpu::ShaderStages::COMPUTE, &entries);
        let groups = wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&layout)],
            ..Default::default()
        };
        let groups = gpu.device.create_pipeline_layout(&groups);
        let source = wgpu::ShaderSource::Wgsl(source(samples).into());
        let module =
            gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let pipeline = |entry: &str, tier: usize| {
            let constants = &[("TIER", tier as f64), ("SAMPLES", samples.into())];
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
            samples,
            layout,
            early: pipeline("choose_early", 0),
            tiers: std::array::from_fn(|tier| {
                pipeline(if tier == 0 { "first_tier" } else { "next_tier" }, tier)
            }),
            late: pipeline("choose_late", 0),
            uniform: gpu.buffer("culling", size_of::<Culling>() as u64, BufferUsages::UNIFORM),
            candidates: GrowingBuffer::new(gpu, "candidates", BufferUsages::STORAGE),
            memory: GrowingBuffer::new(
                gpu,
                "visibility",
                BufferUsages::STORAGE | BufferUsages::COPY_SRC,
            ),
            pyramid: GrowingBuffer::new(gpu, "depth pyramid", BufferUsages::STORAGE),
            built_for: None,
            quads_drawn: Arc::default(),
        }
    }

    /// In the latest frame that the GPU has finished.
    pub fn quads_drawn(&self) -> u64 {
        self.quads_drawn.load(Ordering::Relaxed).into()
    }

    /// Uploads a frame's draws. There is nothing to do without indirect draws, or if the camera
    /// is frozen and there is no pyramid of its view.
    pub fn prepare(
        &mut self,
        draws: &Draws,
        scenery: &Scenery,
        targets: &Targets,
    ) -> Option<Phases<'_>> {
        let (gpu, size, keeps_pyramid) = (&self.gpu, targets.size, scenery.frozen.is_some());
        if keeps_pyramid && self.built_for != Some(size) {
            return None;
        }
        self.built_for = Some(size);
        let culling = Culling {
            view_projection: scenery.frozen.unwrap_or(scenery.camera).view_projection(size),
            size,
            padding: 0,
            count: draws.candidates.len() as u32,
        };
        gpu.queue.write_buffer(&self.uniform, 0, bytemuck::bytes_of(&culling));
        self.candidates.write(gpu, bytemuck::cast_slice(&draws.candidates));
        let slots = draws.candidates.iter().map(|candidate| candidate.slot + 1).max().unwrap_or(0);
        self.memory.reserve(gpu, 4 * (1 + u64::from(slots)));
        self.pyramid.reserve(
            gpu,
            (0..TIERS).map(|tier| 4 * u64::from(tiles(size, tier).element_product())).sum(),
        );

        let resources = [
            (0, self.uniform.as_entire_binding()),
            (1, self.candidates.buffer.as_entire_binding()),
            (2, draws.indirect.as_ref()?.buffer.as_entire_binding()),
            (3, self.memory.buffer.as_entire_binding()),
            (4, self.pyramid.buffer.as_entire_binding()),
            (5, wgpu::BindingResource::TextureView(&targets.depth)),
        ];
        Some(Phases {
            bindings: gpu.bind(&self.layout, resources),
            culler: self,
            culling,
            keeps_pyramid,
        })
    }
}

impl Phases<'_> {
    fn begin<'a>(
        &self,
        encoder: &'a mut CommandEncoder,
        timer: &mut Timer,
    ) -> wgpu::ComputePass<'a> {
        let timestamp_writes = timer.compute_pass(Stage::Culling);
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: Some("culling"),
            timestamp_writes,
        });
        pass.set_bind_group(0, &self.bindings, &[]);
        pass
    }

    /// Before anything is drawn.
    pub fn early(&self, encoder: &mut CommandEncoder, timer: &mut Timer) {
        encoder.clear_buffer(&self.culler.memory.buffer, 0, Some(4));
        let mut pass = self.begin(encoder, timer);
        pass.set_pipeline(&self.culler.early);
        pass.dispatch_workgroups(self.culling.count.div_ceil(64), 1, 1);
    }

    /// After the early draws.
    pub fn late(&self, encoder: &mut CommandEncoder, timer: &mut Timer) {
        let Culler { gpu, tiers, late, memory, quads_drawn, .. } = self.culler;
        let mut pass = self.begin(encoder, timer);
        for (tier, pipeline) in tiers.iter().enumerate().filter(|_| !self.keeps_pyramid) {
            let groups = tiles(self.culling.size, tier).map(|side| side.div_ceil(8));
            pass.set_pipeline(pipeline);
            pass.dispatch_workgroups(groups.x, groups.y, 1);
        }
        pass.set_pipeline(late);
        pass.dispatch_workgroups(self.culling.count.div_ceil(64), 1, 1);
        drop(pass);

        let count = gpu.buffer("quads drawn", 4, BufferUsages::MAP_READ);
        encoder.copy_buffer_to_buffer(&memory.buffer, 0, &count, 0, 4);
        let (mapped, quads_drawn) = (count.clone(), quads_drawn.clone());
        encoder.map_buffer_on_submit(&count, wgpu::MapMode::Read, .., move |outcome| {
            if let Some(bytes) = outcome.ok().and_then(|()| mapped.get_mapped_range(..).ok()) {
                quads_drawn.store(bytemuck::pod_read_unaligned(&bytes[..]), Ordering::Relaxed);
            }
        });
    }
}
