//! Bind group layouts, and a pipeline for each pass and combination of settings.

use std::num::NonZero;

use lru::LruCache;
use wgpu::{BindGroupLayout, BindingType, RenderPipeline, ShaderStages, TextureFormat};

use super::arena::Chunk;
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

/// What a pipeline draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Job {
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
    made: LruCache<(Job, Variant), RenderPipeline>,
}

impl Pipelines {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        let source = wgpu::ShaderSource::Wgsl(SOURCE.into());
        let module =
            gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let maker = Maker { device: gpu.device.clone(), layouts: layouts.clone(), module };
        Self { maker, made: LruCache::new(KEPT) }
    }

    pub fn get(&mut self, job: Job, settings: &Settings) -> &RenderPipeline {
        let Settings { view, wireframe, effects, .. } = *settings;
        let variant = match job {
            Job::Caster(_) => Variant::default(),
            Job::Sky | Job::Compose { .. } => Variant { view, wireframe: false, effects },
            Job::Opaque(_) | Job::Translucent(_) => Variant { view, wireframe, effects },
        };
        let make = || self.maker.make(job, variant, settings.samples());
        self.made.get_or_insert((job, variant), make)
    }
}

/// What every pipeline is made from.
struct Maker {
    device: wgpu::Device,
    layouts: Layouts,
    module: wgpu::ShaderModule,
}

impl Maker {
    fn make(&self, job: Job, variant: Variant, samples: u32) -> RenderPipeline {
        let form = match job {
            Job::Caster(form) | Job::Opaque(form) | Job::Translucent(form) => Some(form),
            Job::Sky | Job::Compose { .. } => None,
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
        let (groups, fragment, targets) = match job {
            Job::Caster(_) => (
                [Some(&layouts.caster_frame), quads, Some(&layouts.shadow_projection)],
                None,
                vec![],
            ),
            Job::Opaque(_) => ([frame, quads, None], Some("opaque"), plain(HALF_FLOAT)),
            Job::Sky => ([frame, None, None], Some("sky"), plain(HALF_FLOAT)),
            Job::Translucent(_) => (
                [frame, quads, Some(&layouts.opaque_scene)],
                Some("translucent"),
                vec![Some(sum); 2],
            ),
            Job::Compose { format, .. } => {
                ([frame, Some(&layouts.compose), None], Some("compose"), plain(format))
            }
        };
        let vertex = match (job, form) {
            (Job::Caster(_), Some(form)) => format!("caster_from_{}", form.name()),
            (_, Some(form)) => format!("surface_from_{}", form.name()),
            (_, None) => "screen".to_owned(),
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
            ("TRANSLUCENT", matches!(job, Job::Compose { translucent: true, .. }).into()),
            ("UNDERWATER", matches!(job, Job::Compose { underwater: true, .. }).into()),
            ("ENCODE_SRGB", matches!(job, Job::Compose { format, .. } if !format.is_srgb()).into()),
        ];
        let options =
            wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        let solid = matches!(job, Job::Caster(_) | Job::Opaque(_));
        let layout =
            wgpu::PipelineLayoutDescriptor { bind_group_layouts: &groups, ..Default::default() };
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(&format!("{job:?}")),
            layout: Some(&self.device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState {
                module: &self.module,
                entry_point: Some(&vertex),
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
            depth_stencil: (!matches!(job, Job::Compose { .. })).then(|| wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(solid),
                depth_compare: Some(if job == Job::Sky {
                    wgpu::CompareFunction::Equal
                } else {
                    wgpu::CompareFunction::Greater
                }),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState {
                count: if matches!(job, Job::Caster(_) | Job::Compose { .. }) {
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
