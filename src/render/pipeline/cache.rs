//! Compiles and caches a render pipeline for each [`PipelineKey`] and combination of settings.

use std::collections::HashSet;
use std::num::NonZero;

use lru::LruCache;
use rayon::prelude::*;
use wgpu::VertexFormat::{Uint32, Uint32x2};
use wgpu::{BindGroupLayout, RenderPass, RenderPipeline};

use crate::render::arena::ChunkInstance;
use crate::render::pipeline::key::{PipelineKey, PipelineSpec};
use crate::render::pipeline::layouts::{Layouts, layout};
use crate::render::pipeline::targets::{DEPTH_FORMAT, RenderTarget, RenderTargets};
use crate::render::shaders::{Constant, RASTERISER, Shaders};
use crate::render::{Background, Effect, Effects, Gpu, Settings, View};
use crate::stream::{DrawMode, Packing};

/// How many pipelines the cache keeps: enough for the last few combinations of settings. All
/// combinations would be thousands of pipelines, and each takes more than a megabyte on a software
/// adapter.
const CACHE_CAPACITY: NonZero<usize> = NonZero::new(80).unwrap();

/// The effects that are switched by a shader override, each with the name of its override. The
/// other effects are whole passes.
const OVERRIDES: [(&str, Effect); 7] = [
    ("SHADOWS", Effect::Shadows),
    ("DETAIL", Effect::Detail),
    ("CLOUDS", Effect::Clouds),
    ("LIGHT", Effect::Light),
    ("REFLECTIONS", Effect::Reflections),
    ("MIST", Effect::Mist),
    ("CLOUD_SHADOWS", Effect::CloudShadows),
];

/// The properties of a scene that select shader variants.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct SceneFeatures {
    /// Whether the scene is a model that stands on a ground plane.
    pub is_model: bool,
    /// Whether the scene's full-detail chunks hold textured Minecraft blocks.
    pub has_blocks: bool,
    /// Whether the scene has more than 256 materials.
    pub has_wide_palette: bool,
}

/// The settings that are compiled into a pipeline as shader overrides.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct ShaderVariant {
    view: View,
    wireframe: bool,
    studio: bool,
    plain_background: bool,
    is_map: bool,
    scene: SceneFeatures,
    effects: Effects,
}

impl ShaderVariant {
    fn new(key: PipelineKey, settings: &Settings, scene: SceneFeatures) -> Self {
        if !key.depends_on_settings() {
            return Self::default();
        }
        let variant = Self::from_settings(settings, scene);
        Self { wireframe: variant.wireframe && key.draws_wireframe(), ..variant }
    }

    fn from_settings(settings: &Settings, scene: SceneFeatures) -> Self {
        let &Settings { view, wireframe, studio, is_map, .. } = settings;
        let mut effects = Effects::default();
        for (_, effect) in OVERRIDES {
            effects.set(effect, settings.has(effect));
        }
        Self {
            view,
            wireframe,
            studio,
            is_map,
            plain_background: settings.background != Background::Sky,
            scene,
            effects,
        }
    }

    fn constants(self) -> impl Iterator<Item = Constant> {
        let switches = [
            ("WIREFRAME", self.wireframe),
            ("STUDIO", self.studio),
            ("MAP", self.is_map),
            ("PLAIN_BACKGROUND", self.plain_background),
            ("MODEL", self.scene.is_model),
            ("BLOCKS", self.scene.has_blocks),
            ("WIDE_PALETTE", self.scene.has_wide_palette),
        ];
        let all = switches
            .into_iter()
            .chain(OVERRIDES.map(|(name, effect)| (name, self.effects.has(effect))));
        all.map(|(name, is_on)| (name, is_on.into())).chain([("VIEW", (self.view as u8).into())])
    }
}

/// The values that some settings and a scene give to the shaders' overrides.
pub(crate) fn shader_constants(
    settings: &Settings,
    scene: SceneFeatures,
) -> impl Iterator<Item = Constant> {
    ShaderVariant::from_settings(settings, scene).constants()
}

struct Pipeline {
    pipeline: RenderPipeline,
    /// The render targets that the pipeline samples, and the layout of their bind group.
    reads: Option<(&'static [RenderTarget], BindGroupLayout)>,
}

pub(crate) struct PipelineCache {
    gpu: Gpu,
    layouts: Layouts,
    pub shaders: Shaders,
    cache: LruCache<(PipelineKey, ShaderVariant), Pipeline>,
    pub scene: SceneFeatures,
    /// The number of pipelines compiled so far, including those evicted since.
    pub compiled: u64,
}

impl PipelineCache {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        Self {
            gpu: gpu.clone(),
            layouts: layouts.clone(),
            shaders: Shaders::new(gpu, &RASTERISER),
            cache: LruCache::new(CACHE_CAPACITY),
            scene: SceneFeatures::default(),
            compiled: 0,
        }
    }

    /// Compiles the pipelines for `keys` that are not cached yet, in parallel.
    pub fn prepare(&mut self, keys: &[PipelineKey], settings: &Settings) {
        let wanted = keys.iter().map(|&key| (key, ShaderVariant::new(key, settings, self.scene)));
        let missing =
            HashSet::<_>::from_iter(wanted.filter(|cache_key| self.cache.get(cache_key).is_none()));
        if missing.is_empty() {
            return;
        }
        let pipelines: Vec<_> = missing
            .par_iter()
            .map(|&cache_key| (cache_key, self.compile(cache_key.0, cache_key.1)))
            .collect();
        self.compiled += pipelines.len() as u64;
        for (cache_key, pipeline) in pipelines {
            self.cache.put(cache_key, pipeline);
        }
    }

    /// Sets the pipeline for `key` in `pass`, compiling it if needed, and binds the render targets
    /// that it may sample. Returns those targets.
    pub fn set(
        &mut self,
        pass: &mut RenderPass,
        key: PipelineKey,
        settings: &Settings,
        targets: &mut RenderTargets,
    ) -> &'static [RenderTarget] {
        let gpu = self.gpu.clone();
        let Pipeline { pipeline, reads } = self.get(key, settings);
        pass.set_pipeline(pipeline);
        let Some((sampled, layout)) = reads else { return &[] };
        pass.set_bind_group(2, targets.group(&gpu, sampled, layout), &[]);
        sampled
    }

    fn get(&mut self, key: PipelineKey, settings: &Settings) -> &Pipeline {
        let cache_key = (key, ShaderVariant::new(key, settings, self.scene));
        if !self.cache.contains(&cache_key) {
            self.compiled += 1;
            self.cache.put(cache_key, self.compile(key, cache_key.1));
        }
        self.cache.get(&cache_key).expect("the pipeline has just been cached")
    }

    fn compile(&self, key: PipelineKey, variant: ShaderVariant) -> Pipeline {
        let PipelineSpec {
            vertex,
            packing,
            fragment,
            reads,
            writes,
            is_additive,
            depth,
            cull_mode,
            flags,
        } = key.spec();
        let device = &self.gpu.device;
        let layouts = &self.layouts;
        let entries =
            Vec::from_iter(reads.iter().map(|target| (target.binding(), target.binding_type())));
        let reads = (!reads.is_empty())
            .then(|| (reads, layout(&self.gpu, wgpu::ShaderStages::VERTEX_FRAGMENT, &entries)));
        let groups = [
            Some(if writes.is_empty() { &layouts.depth_only_frame } else { &layouts.frame }),
            layouts.quads.as_ref().filter(|_| packing == Some(Packing::Plain(DrawMode::Quads))),
            if let PipelineKey::ShadowCaster(_) = key {
                Some(&layouts.shadow_projection)
            } else {
                reads.as_ref().map(|reads| &reads.1)
            },
        ];
        let (suffix, count, format) = match packing {
            None => ("", 0, Uint32),
            Some(Packing::Plain(DrawMode::Quads)) => ("_from_quads", 1, Uint32),
            Some(Packing::Plain(DrawMode::Vertices)) => ("_from_vertices", 2, Uint32),
            Some(Packing::Repeated) => ("_from_repeated", 2, Uint32x2),
        };
        let words = wgpu::VertexBufferLayout {
            array_stride: format.size(),
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &[wgpu::VertexAttribute { format, offset: 0, shader_location: 3 }],
        };
        let buffers = &[Some(ChunkInstance::LAYOUT), Some(words)][..count];
        let one = wgpu::BlendFactor::One;
        let add = wgpu::BlendComponent {
            src_factor: one,
            dst_factor: one,
            operation: wgpu::BlendOperation::Add,
        };
        let blend = is_additive.then_some(wgpu::BlendState { color: add, alpha: add });
        let targets = Vec::from_iter(
            writes
                .into_iter()
                .map(|format| Some(wgpu::ColorTargetState { blend, ..format.into() })),
        );
        let flags = flags.into_iter().map(|flag| (flag, 1.0));
        let constants = Vec::from_iter(variant.constants().chain(flags));
        let vertex = format!("{}{suffix}", vertex.unwrap_or("fullscreen"));
        let vertex_constants = self.shaders.stage_constants(&vertex, &constants);
        let fragment = fragment.map(|name| (name, self.shaders.stage_constants(name, &constants)));
        let options =
            |constants| wgpu::PipelineCompilationOptions { constants, ..Default::default() };
        let layout =
            wgpu::PipelineLayoutDescriptor { bind_group_layouts: &groups, ..Default::default() };
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(&format!("{key:?}")),
            layout: Some(&device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState {
                module: &self.shaders.module,
                entry_point: Some(&vertex),
                compilation_options: options(&vertex_constants),
                buffers,
            },
            fragment: fragment.as_ref().map(|(name, constants)| wgpu::FragmentState {
                module: &self.shaders.module,
                entry_point: Some(name),
                compilation_options: options(constants),
                targets: &targets,
            }),
            primitive: wgpu::PrimitiveState { cull_mode, ..Default::default() },
            depth_stencil: depth.map(|(test, writes)| wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(writes),
                depth_compare: Some(test),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        Pipeline { pipeline, reads }
    }
}
