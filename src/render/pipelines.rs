//! A pipeline for each pass and combination of settings.

use std::num::NonZero;

use lru::LruCache;
use wgpu::{RenderPipeline, TextureFormat};

use super::arena::Chunk;
use super::layouts::Layouts;
use super::{Effects, Gpu, Settings, View};
use crate::world::Form;

pub(super) const DEPTH: TextureFormat = TextureFormat::Depth32Float;
pub(super) const HALF_FLOAT: TextureFormat = TextureFormat::Rgba16Float;

/// Enough for the last few combinations of settings. All of them would be over a thousand
/// pipelines, and each takes more than a megabyte on a software adapter.
const KEPT: NonZero<usize> = NonZero::new(32).unwrap();

pub(super) const SOURCE: &str = concat!(
    include_str!("../../shaders/frame.wgsl"),
    include_str!("../../shaders/unpack.wgsl"),
    include_str!("../../shaders/air.wgsl"),
    include_str!("../../shaders/shadow.wgsl"),
    include_str!("../../shaders/pattern.wgsl"),
    include_str!("../../shaders/surface.wgsl"),
    include_str!("../../shaders/screen.wgsl"),
);

/// What a pipeline draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Purpose {
    Caster(Form),
    Opaque(Form),
    Sky,
    Translucent(Form),
    Compose { format: TextureFormat, translucent: bool, underwater: bool },
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Variant {
    view: View,
    wireframe: bool,
    effects: Effects,
}

pub(super) struct Pipelines {
    maker: Maker,
    made: LruCache<(Purpose, Variant), RenderPipeline>,
}

impl Pipelines {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        let source = wgpu::ShaderSource::Wgsl(SOURCE.into());
        let module =
            gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let maker = Maker { device: gpu.device.clone(), layouts: layouts.clone(), module };
        Self { maker, made: LruCache::new(KEPT) }
    }

    pub fn get(&mut self, purpose: Purpose, settings: &Settings) -> &RenderPipeline {
        let Settings { view, wireframe, effects, .. } = *settings;
        let variant = match purpose {
            Purpose::Caster(_) => Variant::default(),
            Purpose::Sky | Purpose::Compose { .. } => Variant { view, wireframe: false, effects },
            Purpose::Opaque(_) | Purpose::Translucent(_) => Variant { view, wireframe, effects },
        };
        let make = || self.maker.make(purpose, variant, settings.samples());
        self.made.get_or_insert((purpose, variant), make)
    }
}

/// What every pipeline is made from.
struct Maker {
    device: wgpu::Device,
    layouts: Layouts,
    module: wgpu::ShaderModule,
}

impl Maker {
    fn make(&self, purpose: Purpose, variant: Variant, samples: u32) -> RenderPipeline {
        let form = match purpose {
            Purpose::Caster(form) | Purpose::Opaque(form) | Purpose::Translucent(form) => {
                Some(form)
            }
            Purpose::Sky | Purpose::Compose { .. } => None,
        };
        let layouts = &self.layouts;
        let quads = layouts.quads.as_ref().filter(|_| form == Some(Form::Quads));
        let plain = |format: TextureFormat| vec![Some(format.into())];
        let one = wgpu::BlendFactor::One;
        let add = wgpu::BlendComponent {
            src_factor: one,
            dst_factor: one,
            operation: wgpu::BlendOperation::Add,
        };
        let sum = wgpu::ColorTargetState {
            blend: Some(wgpu::BlendState { color: add, alpha: add }),
            ..HALF_FLOAT.into()
        };
        let frame = Some(&layouts.frame);
        let (groups, fragment, targets) = match purpose {
            Purpose::Caster(_) => (
                [Some(&layouts.caster_frame), quads, Some(&layouts.shadow_projection)],
                None,
                vec![],
            ),
            Purpose::Opaque(_) => ([frame, quads, None], Some("opaque"), plain(HALF_FLOAT)),
            Purpose::Sky => ([frame, None, None], Some("sky"), plain(HALF_FLOAT)),
            Purpose::Translucent(_) => (
                [frame, quads, Some(&layouts.opaque_scene)],
                Some("translucent"),
                vec![Some(sum); 2],
            ),
            Purpose::Compose { format, .. } => {
                ([frame, Some(&layouts.compose), None], Some("compose"), plain(format))
            }
        };
        let vertex = match (purpose, form) {
            (Purpose::Caster(_), Some(Form::Quads)) => "caster_from_quads",
            (Purpose::Caster(_), Some(Form::Vertices)) => "caster_from_vertices",
            (_, Some(Form::Quads)) => "surface_from_quads",
            (_, Some(Form::Vertices)) => "surface_from_vertices",
            (_, None) => "screen",
        };
        let bits = wgpu::VertexBufferLayout {
            array_stride: 4,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![3 => Uint32],
        };
        let buffers = [Some(Chunk::LAYOUT), Some(bits)];
        let constants = [
            ("SHADOWS", variant.effects.shadows.into()),
            ("DETAIL", variant.effects.detail.into()),
            ("CLOUDS", variant.effects.clouds.into()),
            ("LATE_AIR", (!variant.effects.multisampling).into()),
            ("WIREFRAME", variant.wireframe.into()),
            ("VIEW", (variant.view as u8).into()),
            ("TRANSLUCENT", matches!(purpose, Purpose::Compose { translucent: true, .. }).into()),
            ("UNDERWATER", matches!(purpose, Purpose::Compose { underwater: true, .. }).into()),
            (
                "ENCODE_SRGB",
                matches!(purpose, Purpose::Compose { format, .. } if !format.is_srgb()).into(),
            ),
        ];
        let options =
            wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        let solid = matches!(purpose, Purpose::Caster(_) | Purpose::Opaque(_));
        let layout =
            wgpu::PipelineLayoutDescriptor { bind_group_layouts: &groups, ..Default::default() };
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(&format!("{purpose:?}")),
            layout: Some(&self.device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState {
                module: &self.module,
                entry_point: Some(vertex),
                compilation_options: options.clone(),
                buffers: &buffers[..form.map_or(0, |form| 1 + usize::from(form == Form::Vertices))],
            },
            fragment: fragment.map(|name| wgpu::FragmentState {
                module: &self.module,
                entry_point: Some(name),
                compilation_options: options,
                targets: &targets,
            }),
            primitive: wgpu::PrimitiveState {
                cull_mode: solid.then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: (!matches!(purpose, Purpose::Compose { .. })).then(|| {
                wgpu::DepthStencilState {
                    format: DEPTH,
                    depth_write_enabled: Some(solid),
                    depth_compare: Some(if purpose == Purpose::Sky {
                        wgpu::CompareFunction::Equal
                    } else {
                        wgpu::CompareFunction::Greater
                    }),
                    stencil: Default::default(),
                    bias: Default::default(),
                }
            }),
            multisample: wgpu::MultisampleState {
                count: if matches!(purpose, Purpose::Caster(_) | Purpose::Compose { .. }) {
                    1
                } else {
                    samples
                },
                ..Default::default()
            },
            multiview_mask: None,
            cache: None,
        })
    }
}
