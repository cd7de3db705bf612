//! Bind group layouts.

use wgpu::{BindGroupLayout, BindingType, ShaderStages};

use super::Gpu;

#[derive(Clone)]
pub(super) struct Layouts {
    pub frame: BindGroupLayout,
    pub caster_frame: BindGroupLayout,
    /// Only if the device can pull quads or cull them.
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

/// Whether a binding of group 0 is there in the passes that draw maps, and so cannot read them.
pub(super) fn is_for_maps(binding: u32) -> bool {
    matches!(binding, 0 | 1 | 6..=8)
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
        let colours =
            texture(TextureSampleType::Float { filterable: true }, TextureViewDimension::D2Array);
        let frame = [
            (0, uniform),
            (1, uniform),
            (2, texture(TextureSampleType::Depth, TextureViewDimension::D2Array)),
            (3, BindingType::Sampler(SamplerBindingType::Comparison)),
            (4, texture(TextureSampleType::Uint, TextureViewDimension::D3)),
            (5, BindingType::Sampler(SamplerBindingType::Filtering)),
            (6, texture(TextureSampleType::Uint, TextureViewDimension::D2)),
            (7, colours),
            (8, BindingType::Sampler(SamplerBindingType::Filtering)),
            (9, colours),
            (10, BindingType::Sampler(SamplerBindingType::Filtering)),
        ];
        let for_maps = Vec::from_iter(frame.into_iter().filter(|entry| is_for_maps(entry.0)));
        let when = |is_able: bool, stage| if is_able { stage } else { ShaderStages::NONE };
        let culling = when(gpu.abilities.compute, ShaderStages::COMPUTE);
        let readers = when(gpu.abilities.pulling, ShaderStages::VERTEX) | culling;
        Self {
            frame: layout(gpu, ShaderStages::VERTEX_FRAGMENT, &frame),
            caster_frame: layout(gpu, ShaderStages::VERTEX_FRAGMENT | culling, &for_maps),
            quads: (!readers.is_empty()).then(|| layout(gpu, readers, &[(0, storage)])),
            shadow_projection: layout(gpu, ShaderStages::VERTEX, &[(0, uniform)]),
        }
    }
}
