//! The path tracer's pipelines, uniforms and targets.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, UVec2, UVec3, Vec3};
use wgpu::{
    BindGroup, BindGroupLayout, BindingResource, BindingType, ShaderStages, TextureFormat,
    TextureUsages,
};

use crate::render::Gpu;
use crate::render::device::gpu::attachment;
use crate::render::pipeline::layouts::{Layouts, buffer, layout};
use crate::render::shaders::{Constant, Shaders, TRACER};

/// The size of `PixelSums` in `scene.wgsl`, and of what comes before the first in the buffer.
const PIXEL_SUMS_BYTES: u64 = 80;
const ACCUMULATOR_HEADER_BYTES: u64 = 16;
/// The GPU memory for each pixel of a tile: its sums, and two pairs of images.
pub(super) const BYTES_PER_PIXEL: u64 = PIXEL_SUMS_BYTES + 4 * 16;
/// The most pixels in a tile. Their sums fit in 128 MiB, which is all that WebGPU promises to bind.
pub(super) const MAX_TILE_PIXELS: u64 = 1_600_000;
const IMAGE_FORMAT: TextureFormat = TextureFormat::Rgba32Float;

/// `Trace` in `scene.wgsl`, which documents the fields.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct TraceUniforms {
    pub eye_unit: IVec3,
    pub root_shift: u32,
    pub eye_in_unit: Vec3,
    pub aperture: f32,
    pub root_low: IVec3,
    pub focus: f32,
    pub root_size: UVec3,
    pub bounces: u32,
    pub low: Vec3,
    pub lamp_tree: u32,
    pub high: Vec3,
    pub lamp_levels: u32,
    pub eye_among_lamps: Vec3,
    pub first_sample: u32,
    pub even_sky: Vec3,
    pub end_sample: u32,
    pub tile_low: UVec2,
    pub tile_size: UVec2,
    pub first_square: u32,
    pub is_focusing: u32,
    pub filter_step: u32,
    pub is_denoised: u32,
}

/// The buffer and the images in which one tile is traced and denoised.
pub(super) struct TileTargets {
    pub size: UVec2,
    accumulator: wgpu::Buffer,
    /// Two pairs of a lighting and a bloom image. Each pass reads one pair and writes the other.
    images: [[wgpu::TextureView; 2]; 2],
}

impl TileTargets {
    pub fn new(gpu: &Gpu, size: UVec2) -> Self {
        let image = |_| {
            let usage = TextureUsages::STORAGE_BINDING | TextureUsages::TEXTURE_BINDING;
            let descriptor =
                wgpu::TextureDescriptor { usage, ..attachment("traced tile", size, IMAGE_FORMAT) };
            gpu.device.create_texture(&descriptor).create_view(&Default::default())
        };
        let bytes = ACCUMULATOR_HEADER_BYTES + PIXEL_SUMS_BYTES * u64::from(size.element_product());
        Self {
            size,
            accumulator: gpu.buffer("traced sums", bytes, wgpu::BufferUsages::STORAGE),
            images: std::array::from_fn(|_| std::array::from_fn(image)),
        }
    }
}

/// Group 1 of every pass. Each is indexed by the pair of images that the pass reads.
pub(super) struct TraceGroups {
    pub compute: [BindGroup; 2],
    pub present: [BindGroup; 2],
}

/// A pipeline's entry point and the bits of its overrides' values.
type CacheKey = (&'static str, Vec<(&'static str, u64)>);

pub(super) struct TracePipelines {
    gpu: Gpu,
    shaders: Shaders,
    frame_layout: BindGroupLayout,
    compute_layout: BindGroupLayout,
    present_layout: BindGroupLayout,
    pub uniforms: wgpu::Buffer,
    compute: HashMap<CacheKey, wgpu::ComputePipeline>,
    present: HashMap<(CacheKey, TextureFormat), wgpu::RenderPipeline>,
}

fn options<'a>(constants: &'a [Constant]) -> wgpu::PipelineCompilationOptions<'a> {
    wgpu::PipelineCompilationOptions { constants, ..Default::default() }
}

fn cache_key(entry_point: &'static str, constants: &[Constant]) -> CacheKey {
    (entry_point, constants.iter().map(|&(name, value)| (name, value.to_bits())).collect())
}

impl TracePipelines {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        let view_dimension = wgpu::TextureViewDimension::D2;
        let texture =
            |sample_type| BindingType::Texture { sample_type, view_dimension, multisampled: false };
        let read = texture(wgpu::TextureSampleType::Float { filterable: false });
        let access = wgpu::StorageTextureAccess::WriteOnly;
        let written = BindingType::StorageTexture { access, format: IMAGE_FORMAT, view_dimension };
        let access = wgpu::StorageTextureAccess::ReadOnly;
        let texels = BindingType::StorageTexture {
            access,
            format: TextureFormat::Rgba32Uint,
            view_dimension,
        };
        let uniform = buffer(wgpu::BufferBindingType::Uniform);
        let compute = [
            (0, read),
            (1, read),
            (2, written),
            (3, written),
            (4, uniform),
            (5, texels),
            (6, buffer(wgpu::BufferBindingType::Storage { read_only: false })),
            (7, texels),
        ];
        Self {
            gpu: gpu.clone(),
            shaders: Shaders::new(gpu, &TRACER),
            frame_layout: layouts.frame.clone(),
            compute_layout: layout(gpu, ShaderStages::COMPUTE, &compute),
            present_layout: layout(
                gpu,
                ShaderStages::FRAGMENT,
                &[(0, read), (1, read), (4, uniform)],
            ),
            uniforms: gpu.buffer(
                "trace",
                size_of::<TraceUniforms>() as u64,
                wgpu::BufferUsages::UNIFORM,
            ),
            compute: HashMap::new(),
            present: HashMap::new(),
        }
    }

    pub fn groups(
        &self,
        targets: &TileTargets,
        scene_memory: &wgpu::TextureView,
        cutouts: &wgpu::TextureView,
    ) -> TraceGroups {
        let resources = |read: usize| {
            let [lighting_in, bloom_in] =
                targets.images[read].each_ref().map(BindingResource::TextureView);
            let [lighting_out, bloom_out] =
                targets.images[1 - read].each_ref().map(BindingResource::TextureView);
            (0..).zip([
                lighting_in,
                bloom_in,
                lighting_out,
                bloom_out,
                self.uniforms.as_entire_binding(),
                BindingResource::TextureView(scene_memory),
                targets.accumulator.as_entire_binding(),
                BindingResource::TextureView(cutouts),
            ])
        };
        let is_presented = |(binding, _): &(u32, _)| matches!(binding, 0 | 1 | 4);
        TraceGroups {
            compute: [0, 1].map(|read| self.gpu.bind(&self.compute_layout, resources(read))),
            present: [0, 1].map(|read| {
                self.gpu.bind(&self.present_layout, resources(read).filter(is_presented))
            }),
        }
    }

    fn pipeline_layout(&self, own: &BindGroupLayout) -> wgpu::PipelineLayout {
        let bind_group_layouts = &[Some(&self.frame_layout), Some(own)];
        self.gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts,
            ..Default::default()
        })
    }

    /// The compute pipeline of an entry point. It is compiled on first use.
    pub fn compute(
        &mut self,
        entry_point: &'static str,
        constants: &[Constant],
    ) -> &wgpu::ComputePipeline {
        let constants = self.shaders.stage_constants(entry_point, constants);
        let key = cache_key(entry_point, &constants);
        if !self.compute.contains_key(&key) {
            let pipeline =
                self.gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                    label: Some(entry_point),
                    layout: Some(&self.pipeline_layout(&self.compute_layout)),
                    module: &self.shaders.module,
                    entry_point: Some(entry_point),
                    compilation_options: options(&constants),
                    cache: None,
                });
            self.compute.insert(key.clone(), pipeline);
        }
        &self.compute[&key]
    }

    /// The pipeline that tone maps a tile into an output.
    pub fn present(
        &mut self,
        constants: &[Constant],
        format: TextureFormat,
    ) -> &wgpu::RenderPipeline {
        const FRAGMENT: &str = "present_trace";
        let encoding = [("ENCODE_SRGB", (!format.is_srgb()).into())];
        let [vertex_constants, constants] = ["fullscreen", FRAGMENT].map(|entry_point| {
            self.shaders.stage_constants(entry_point, &[constants, &encoding].concat())
        });
        let key = (cache_key(FRAGMENT, &constants), format);
        if !self.present.contains_key(&key) {
            let module = &self.shaders.module;
            let pipeline =
                self.gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                    label: Some(FRAGMENT),
                    layout: Some(&self.pipeline_layout(&self.present_layout)),
                    vertex: wgpu::VertexState {
                        module,
                        entry_point: Some("fullscreen"),
                        compilation_options: options(&vertex_constants),
                        buffers: &[],
                    },
                    fragment: Some(wgpu::FragmentState {
                        module,
                        entry_point: Some(FRAGMENT),
                        compilation_options: options(&constants),
                        targets: &[Some(format.into())],
                    }),
                    primitive: Default::default(),
                    depth_stencil: None,
                    multisample: Default::default(),
                    multiview_mask: None,
                    cache: None,
                });
            self.present.insert(key.clone(), pipeline);
        }
        &self.present[&key]
    }
}
