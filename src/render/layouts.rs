//! Bind group layouts.

use wgpu::{BindGroupLayout, BindingType, ShaderStages};

use super::Gpu;

#[derive(Clone)]
pub(super) struct Layouts {
    pub frame: BindGroupLayout,
    pub caster_frame: BindGroupLayout,
    /// Only if the device can pull quads.
    pub quads: Option<BindGroupLayout>,
    pub opaque_scene: BindGroupLayout,
    pub shadow_projection: BindGroupLayout,
    pub compose: BindGroupLayout,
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

pub(super) fn texture(multisampled: bool) -> BindingType {
    let sample_type = wgpu::TextureSampleType::Float { filterable: false };
    BindingType::Texture {
        sample_type,
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled,
    }
}

impl Layouts {
    pub fn new(gpu: &Gpu) -> Self {
        let (uniform, texture) = (buffer(wgpu::BufferBindingType::Uniform), texture(false));
        let storage = buffer(wgpu::BufferBindingType::Storage { read_only: true });
        let maps = BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Depth,
            view_dimension: wgpu::TextureViewDimension::D2Array,
            multisampled: false,
        };
        let sampler = BindingType::Sampler(wgpu::SamplerBindingType::Comparison);
        let (vertex, fragment) = (ShaderStages::VERTEX, ShaderStages::FRAGMENT);
        Self {
            frame: layout(
                gpu,
                vertex | fragment,
                &[(0, uniform), (1, uniform), (2, maps), (3, sampler)],
            ),
            caster_frame: layout(gpu, vertex, &[(0, uniform)]),
            quads: gpu.abilities.pulling.then(|| layout(gpu, vertex, &[(0, storage)])),
            opaque_scene: layout(gpu, fragment, &[(0, texture)]),
            shadow_projection: layout(gpu, vertex, &[(1, uniform)]),
            compose: layout(gpu, fragment, &[(1, texture), (2, texture), (3, texture)]),
        }
    }
}
