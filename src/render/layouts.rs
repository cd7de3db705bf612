//! Bind group layouts.

use wgpu::{BindGroupLayout, BindingType, ShaderStages};

use super::Gpu;

#[derive(Clone)]
pub(super) struct Layouts {
    pub frame: BindGroupLayout,
    pub caster_frame: BindGroupLayout,
    /// Only if the device can pull quads.
    pub quads: Option<BindGroupLayout>,
    pub shadow_projection: BindGroupLayout,
}

pub(super) fn layout(
    gpu: &Gpu,
    visibility: ShaderStages,
    entries: &[(u32, BindingType)],
) -> BindGroupLayout {
    let entry =
        |&(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = entries.iter().map(entry).collect();
    gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &entries,
    })
}

pub(super) fn buffer(ty: wgpu::BufferBindingType) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}

impl Layouts {
    pub fn new(gpu: &Gpu) -> Self {
        use wgpu::{SamplerBindingType, TextureSampleType, TextureViewDimension};
        let uniform = buffer(wgpu::BufferBindingType::Uniform);
        let storage = buffer(wgpu::BufferBindingType::Storage { read_only: true });
        let texture = |sample_type, view_dimension| BindingType::Texture {
            sample_type,
            view_dimension,
            multisampled: false,
        };
        let frame = [
            (0, uniform),
            (1, uniform),
            (2, texture(TextureSampleType::Depth, TextureViewDimension::D2Array)),
            (3, BindingType::Sampler(SamplerBindingType::Comparison)),
            (4, texture(TextureSampleType::Uint, TextureViewDimension::D3)),
            (5, BindingType::Sampler(SamplerBindingType::Filtering)),
        ];
        Self {
            frame: layout(gpu, ShaderStages::VERTEX_FRAGMENT, &frame),
            caster_frame: layout(gpu, ShaderStages::VERTEX, &frame[..2]),
            quads: gpu
                .abilities
                .pulling
                .then(|| layout(gpu, ShaderStages::VERTEX, &[(0, storage)])),
            shadow_projection: layout(gpu, ShaderStages::VERTEX, &[(0, uniform)]),
        }
    }
}
