//! The textures that a frame is built up in.

use glam::UVec2;
use wgpu::{BindingResource, TextureView};

use super::Gpu;
use super::gpu::attachment;
use super::layouts::Layouts;
use super::pipelines::{DEPTH, HALF_FLOAT};

/// A colour target, and where its samples are averaged if it has several.
pub(super) struct Colour {
    pub drawn: TextureView,
    pub resolved: Option<TextureView>,
}

impl Colour {
    fn readable(&self) -> BindingResource<'_> {
        BindingResource::TextureView(self.resolved.as_ref().unwrap_or(&self.drawn))
    }
}

pub(super) struct Targets {
    pub size: UVec2,
    pub samples: u32,
    pub depth: TextureView,
    /// Opaque quads and the sky in linear light, with their depth in alpha.
    pub scene: Colour,
    /// The two sums over translucent faces.
    pub layers: [Colour; 2],
    pub for_translucent: wgpu::BindGroup,
    pub for_compose: wgpu::BindGroup,
}

impl Targets {
    pub fn new(gpu: &Gpu, layouts: &Layouts, size: UVec2, samples: u32) -> Self {
        let view = |label, format, sample_count| {
            let mut descriptor = attachment(label, size, format);
            if sample_count > 1 {
                descriptor.sample_count = sample_count;
            }
            // Of the multisampled targets, only depth is ever read, for occlusion culling.
            if sample_count > 1 && (format != DEPTH || !gpu.abilities.readable_samples) {
                descriptor.usage = wgpu::TextureUsages::RENDER_ATTACHMENT;
            }
            gpu.device.create_texture(&descriptor).create_view(&Default::default())
        };
        let colour = |label| Colour {
            drawn: view(label, HALF_FLOAT, samples),
            resolved: (samples > 1).then(|| view(label, HALF_FLOAT, 1)),
        };
        let (scene, layers) = (colour("scene"), [colour("layers"), colour("layer depth")]);
        let all = [(1, scene.readable()), (2, layers[0].readable()), (3, layers[1].readable())];
        Self {
            for_translucent: gpu.bind(&layouts.opaque_scene, [(0, scene.readable())]),
            for_compose: gpu.bind(&layouts.compose, all),
            depth: view("depth", DEPTH, samples),
            size,
            samples,
            scene,
            layers,
        }
    }
}
