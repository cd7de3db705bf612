//! Occlusion culling on the GPU. `shaders/occlusion.wgsl` explains the two phases.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2, Vec3};
use wgpu::{BufferBindingType, BufferUsages, CommandEncoder, ComputePipeline};

use super::draws::Draws;
use super::frustum::Bounds;
use super::growing::GrowingBuffer;
use super::pipelines::{buffer, layout, texture};
use super::targets::Targets;
use super::timer::Timer;
use super::{Gpu, Scenery, Stage};
use crate::world::{Group, MeshId};

pub(super) const LEVELS: usize = 4;

/// The box around one draw.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Candidate {
    pub low: Vec3,
    pub slot: u32,
    pub high: Vec3,
    padding: u32,
}

impl Candidate {
    #[inline]
    pub fn new(mesh: MeshId, group: &Group, Bounds { low, high }: Bounds) -> Self {
        let slot = mesh.0 << 8 | u32::from(group.slot);
        Self { low: low.into(), slot, high: high.into(), padding: 0 }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Culling {
    pub view_projection: Mat4,
    pub size: UVec2,
    pub opaque: u32,
    pub count: u32,
}

/// The shader for depth with so many samples. OpenGL loads from depth only as from floats.
pub(super) fn source(samples: u32) -> String {
    let kind = if samples > 1 { "texture_multisampled_2d" } else { "texture_2d" };
    format!("{}alias DepthTexture = {kind}<f32>;", include_str!("../../shaders/occlusion.wgsl"))
}

fn tiles(size: UVec2, level: usize) -> UVec2 {
    size.map(|side| side.div_ceil(4 << (2 * level)))
}

pub(super) struct Occlusion {
    gpu: Gpu,
    pub samples: u32,
    layout: wgpu::BindGroupLayout,
    early: ComputePipeline,
    levels: [ComputePipeline; LEVELS],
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
    occlusion: &'a Occlusion,
    bindings: wgpu::BindGroup,
    culling: Culling,
    /// The culling camera is frozen, so the pyramid stays as that camera saw it.
    keeps_pyramid: bool,
}

impl Occlusion {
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
        let pipeline = |entry: &str, level: usize| {
            let constants = &[("LEVEL", level as f64), ("SAMPLES", samples.into())];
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
            levels: std::array::from_fn(|level| {
                pipeline(if level == 0 { "first_level" } else { "next_level" }, level)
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
            opaque: draws.opaque.last().map_or(0, |batch| batch.draws.end as u32),
            count: draws.candidates.len() as u32,
        };
        gpu.queue.write_buffer(&self.uniform, 0, bytemuck::bytes_of(&culling));
        self.candidates.write(gpu, bytemuck::cast_slice(&draws.candidates));
        let slots = draws.candidates.iter().map(|candidate| candidate.slot + 1).max().unwrap_or(0);
        self.memory.reserve(gpu, 4 * (1 + u64::from(slots)));
        self.pyramid.reserve(
            gpu,
            (0..LEVELS).map(|level| 4 * u64::from(tiles(size, level).element_product())).sum(),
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
            occlusion: self,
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
        encoder.clear_buffer(&self.occlusion.memory.buffer, 0, Some(4));
        let mut pass = self.begin(encoder, timer);
        pass.set_pipeline(&self.occlusion.early);
        pass.dispatch_workgroups(self.culling.opaque.div_ceil(64), 1, 1);
    }

    /// After the early draws.
    pub fn late(&self, encoder: &mut CommandEncoder, timer: &mut Timer) {
        let Occlusion { gpu, levels, late, memory, quads_drawn, .. } = self.occlusion;
        let mut pass = self.begin(encoder, timer);
        for (level, pipeline) in levels.iter().enumerate().filter(|_| !self.keeps_pyramid) {
            let groups = tiles(self.culling.size, level).map(|side| side.div_ceil(8));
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
