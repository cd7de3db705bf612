//! The bind group layouts that pipelines share.

use wgpu::{BindGroupLayout, BindingType, ShaderStages};

use crate::render::Gpu;

#[derive(Clone)]
pub(crate) struct Layouts {
    /// Group 0: the frame's uniforms, shadow maps, light volume and block textures.
    pub frame: BindGroupLayout,
    /// Group 0 for depth-only and compute passes. See [`is_in_depth_only_group`].
    pub depth_only_frame: BindGroupLayout,
    /// Group 1: an arena page as a storage buffer. `None` if the device supports neither vertex
    /// pulling nor compute shaders.
    pub quads: Option<BindGroupLayout>,
    /// Group 2 of a shadow pass: the matrix of the shadow map that is being drawn.
    pub shadow_projection: BindGroupLayout,
}

pub(crate) fn layout(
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

pub(crate) fn buffer(ty: wgpu::BufferBindingType) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}

/// Whether a binding of group 0 is also present in depth-only passes. Those passes draw the shadow
/// maps, and so must not bind the shadow maps.
pub(crate) fn is_in_depth_only_group(binding: u32) -> bool {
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
        let depth_only_group =
            Vec::from_iter(frame.into_iter().filter(|entry| is_in_depth_only_group(entry.0)));
        let stage_if =
            |is_supported: bool, stage| if is_supported { stage } else { ShaderStages::NONE };
        let compute = stage_if(gpu.capabilities.compute, ShaderStages::COMPUTE);
        let readers = stage_if(gpu.capabilities.vertex_pulling, ShaderStages::VERTEX) | compute;
        Self {
            frame: layout(gpu, ShaderStages::VERTEX_FRAGMENT | compute, &frame),
            depth_only_frame: layout(
                gpu,
                ShaderStages::VERTEX_FRAGMENT | compute,
                &depth_only_group,
            ),
            quads: (!readers.is_empty()).then(|| layout(gpu, readers, &[(0, storage)])),
            shadow_projection: layout(gpu, ShaderStages::VERTEX, &[(0, uniform)]),
        }
    }
}
