//! The renderer: owns all GPU resources, and takes a frame from its description to its submission.

use glam::UVec2;

use super::arena::MeshArena;
use super::blocks::textures::BlockTextures;
use super::camera::MIN_NEAR_DISTANCE;
use super::culling::frustum_culling::FrustumCuller;
use super::culling::occlusion_culling::{HiZView, OcclusionCuller};
use super::device::gpu::{Gpu, GpuFault};
use super::device::timer::{GpuTimer, GpuTimes};
use super::frame::draws::DrawCommands;
use super::frame::near_plane::near_plane;
use super::frame::passes::{PassRecorder, Workload};
use super::frame::plan::FramePlan;
use super::frame::taa::{FrameState, TaaHistory, TaaSample};
use super::frame::view::FrameView;
use super::frame::visible_chunks::VisibleChunks;
use super::lighting::daylight::Daylight;
use super::lighting::light_volume::LightVolume;
use super::lighting::shadow_maps::{ShadowMaps, wanted_shadow_views};
use super::pipeline::cache::{PipelineCache, SceneFeatures};
use super::pipeline::key::PipelineKey;
use super::pipeline::layouts::Layouts;
use super::pipeline::targets::{Output, RenderTargets};
use super::pipeline::uniforms::Uniforms;
use super::settings::{Frame, Settings};
use super::trace::{TraceOutput, Tracer, traced_size};
use crate::light::LightUpdate;
use crate::stream::DrawMode;

/// Draws frames, and owns every GPU resource that they need.
pub struct Renderer {
    gpu: Gpu,
    arena: MeshArena,
    volume: LightVolume,
    textures: BlockTextures,
    layouts: Layouts,
    pipelines: PipelineCache,
    uniforms: Uniforms,
    shadows: ShadowMaps,
    targets: RenderTargets,
    draws: DrawCommands,
    /// The occlusion culler, which exists only while occlusion culling is switched on.
    culler: Option<OcclusionCuller>,
    /// Whether the last frame used occlusion culling.
    was_culled: bool,
    visible_chunks: VisibleChunks,
    history: TaaHistory,
    /// A counter that increases whenever the drawn meshes or their light change.
    version: u64,
    workload: Workload,
    timer: GpuTimer,
    /// The path tracer, which exists only while tracing is switched on.
    tracer: Option<Tracer>,
}

impl Renderer {
    /// Creates a renderer. Pipelines and render targets are created when a frame first needs them.
    pub fn new(gpu: Gpu) -> Self {
        let layouts = Layouts::new(&gpu);
        let shadows = ShadowMaps::new(&gpu, &layouts, ShadowMaps::shape_for(&Settings::default()));
        let volume = LightVolume::placeholder(&gpu);
        let textures = BlockTextures::new(&gpu);
        Self {
            arena: MeshArena::new(&gpu, &layouts),
            pipelines: PipelineCache::new(&gpu, &layouts),
            uniforms: Uniforms::new(&gpu, &layouts, &shadows, &volume, &textures),
            volume,
            textures,
            shadows,
            targets: RenderTargets::default(),
            draws: DrawCommands::new(&gpu),
            culler: None,
            was_culled: false,
            visible_chunks: VisibleChunks::default(),
            history: TaaHistory::default(),
            version: 0,
            workload: Workload::default(),
            timer: GpuTimer::new(&gpu),
            tracer: None,
            layouts,
            gpu,
        }
    }

    /// The device that the renderer draws with.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// The GPU memory that holds the chunk meshes.
    pub fn arena(&self) -> &MeshArena {
        &self.arena
    }

    /// The GPU memory that holds the chunk meshes, for inserting and removing them.
    pub fn arena_mut(&mut self) -> &mut MeshArena {
        &mut self.arena
    }

    /// Frees every mesh, and forgets their light.
    pub fn clear(&mut self) {
        self.arena.clear();
        self.volume.reset();
    }

    /// Uploads changed light values to the light volume.
    pub fn update_light(&mut self, update: &LightUpdate) {
        if self.volume.is_placeholder() {
            self.volume = LightVolume::new(&self.gpu);
            self.recreate_uniforms();
        }
        self.volume.store(&self.gpu, update);
        self.version += 1;
    }

    /// Compiles every pipeline that frames with these settings may need, so that no frame stalls on
    /// one.
    pub fn prepare(
        &mut self,
        settings: &Settings,
        scene: SceneFeatures,
        draw_mode: DrawMode,
        format: wgpu::TextureFormat,
    ) {
        let settings = &settings.restricted_to(self.gpu.capabilities, scene.is_model);
        self.pipelines.scene = scene;
        self.update_culler(settings);
        let keys = PipelineKey::all(settings, draw_mode, scene, format);
        self.pipelines.prepare(&keys, settings);
        for key in keys {
            if let (PipelineKey::Opaque { geometry, .. }, Some(culler)) = (key, &mut self.culler) {
                culler.prepare(geometry);
            }
        }
    }

    /// Discards the TAA history, so that the next frame is not blended with earlier ones.
    pub fn reset_history(&mut self) {
        self.history.reset();
        if let Some(tracer) = &mut self.tracer {
            tracer.reset();
        }
    }

    /// Whether further frames of this view would change nothing except animations.
    pub fn is_converged(&self) -> bool {
        self.tracer.as_ref().map_or(self.history.is_converged(), Tracer::is_done)
    }

    /// The mean number of samples that the pixels of a traced image have, and the number that they will have.
    /// It is `None` until tracing has started.
    pub fn trace_progress(&self) -> Option<[u64; 2]> {
        self.tracer.as_ref()?.progress()
    }

    /// Whether the path tracer leaves out the farthest chunks for want of memory.
    pub fn is_trace_cut_short(&self) -> bool {
        self.tracer.as_ref().is_some_and(Tracer::is_cut_short)
    }

    /// Takes the path tracer one piece of work further. Returns the commands that draw its image, or `None`
    /// if the frame is to be rasterised.
    fn trace(
        &mut self,
        frame: &Frame,
        settings: &Settings,
        output: Output,
    ) -> Option<wgpu::CommandEncoder> {
        let Some(options) = settings.trace else {
            self.tracer = None;
            return None;
        };
        let tracer = self.tracer.get_or_insert_with(|| Tracer::new(&self.gpu, &self.layouts));
        let size = traced_size(frame, settings, output.size);
        let seconds = tracer.follow(frame, settings, &self.arena, size)?;
        let frame_view = &FrameView {
            frame: &Frame { seconds, ..*frame },
            settings,
            size,
            output: output.size,
            daylight: Daylight::new(settings, &frame.camera),
            taa: TaaSample::default(),
            near: MIN_NEAR_DISTANCE,
        };
        self.uniforms.write(&self.gpu, frame_view, &self.shadows, &self.volume, None);
        let frame_group = &self.uniforms.frame_group;
        tracer.advance(frame_view, options, self.pipelines.scene, &self.arena, frame_group);
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let is_preview = settings.trace_output == TraceOutput::Preview;
        let has_drawn = tracer.present(&mut encoder, frame_group, output, is_preview);
        (has_drawn || !is_preview).then_some(encoder)
    }

    /// Records and submits one frame. `overlay` may record more passes on top of it, such as a HUD.
    pub fn draw(
        &mut self,
        frame: &Frame,
        settings: &Settings,
        output: Output,
        overlay: impl FnOnce(&mut wgpu::CommandEncoder),
    ) {
        let &Frame { camera, frozen_camera: frozen, medium, view_distance: reach, scale, .. } =
            frame;
        let scene = SceneFeatures {
            is_model: frame.model().is_some(),
            has_blocks: frame.blocks.is_some(),
            has_wide_palette: frame.palette.is_wide(),
        };
        let settings = &settings.restricted_to(self.gpu.capabilities, scene.is_model);
        let size = (output.size.as_vec2() * scale).round().as_uvec2().max(UVec2::ONE);
        self.pipelines.scene = scene;
        self.update_block_textures(frame);
        if let Some(mut encoder) = self.trace(frame, settings, output) {
            self.history.reset();
            overlay(&mut encoder);
            self.gpu.queue.submit([encoder.finish()]);
            return;
        }
        self.update_targets(settings, output);
        let changed = self.visible_chunks.update(frame.chunks, &mut self.arena);
        self.arena.upload_chunks();
        self.version += changed.len() as u64;

        let state = FrameState {
            camera,
            frozen,
            settings: *settings,
            medium,
            reach,
            scale,
            version: self.version,
        };
        let taa = self.history.next(state, frame.seconds, frame.is_held);
        let frame_view = &FrameView {
            frame,
            settings,
            size,
            output: output.size,
            daylight: Daylight::new(settings, &camera),
            taa,
            near: near_plane(&self.gpu, frame, &self.arena, output.size),
        };
        let wanted = wanted_shadow_views(
            settings,
            &camera,
            frame_view.daylight.direction.as_dvec3(),
            frame.model(),
            taa.sample,
        );
        let redraws = self.shadows.update(&self.gpu, wanted, &changed, camera.position);
        // Culling for a frozen camera needs a Hi-Z pyramid that was built from that camera's view.
        let use_occlusion_culling = self
            .culler
            .as_ref()
            .is_some_and(|culler| frozen.is_none() || culler.has_built_hi_z(&self.targets));
        let frustum_culler = FrustumCuller::new(&self.arena, frame_view);
        let plan = &FramePlan::new(
            &frustum_culler,
            &mut self.draws,
            use_occlusion_culling,
            redraws,
            frame_view,
        );
        self.uniforms.write(&self.gpu, frame_view, &self.shadows, &self.volume, Some(plan));
        self.was_culled = plan.candidates.is_some();
        if let Some(culler) = &mut self.culler
            && let Some(candidates) = &plan.candidates
        {
            let hi_z_view = HiZView { camera, projection: frame_view.projection(), size };
            culler.upload(candidates, &self.draws, &self.targets, hi_z_view, frozen);
        }

        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.timer.begin_frame(scale);
        let Self { arena, pipelines, uniforms, shadows, targets, draws, culler, timer, .. } = self;
        let mut recorder = PassRecorder {
            arena,
            pipelines,
            uniforms,
            shadows,
            targets,
            draws,
            culler: culler.as_mut().filter(|_| self.was_culled),
            timer,
            encoder: &mut encoder,
            frame_view,
            plan,
            workload: Workload::default(),
        };
        recorder.record_frame(output);
        let casters = plan.casters.iter().map(|(_, batches)| draws.quads_in(batches));
        self.workload = Workload {
            quads: draws.quads_in(&plan.opaque) + draws.quads_in(&plan.translucent),
            shadow_quads: casters.sum(),
            ..recorder.workload
        };
        overlay(&mut encoder);
        self.timer.end_frame(&mut encoder);
        self.gpu.queue.submit([encoder.finish()]);
    }

    /// Recreates bind group 0. Call it after replacing any texture in that group.
    fn recreate_uniforms(&mut self) {
        self.uniforms =
            Uniforms::new(&self.gpu, &self.layouts, &self.shadows, &self.volume, &self.textures);
    }

    /// Brings the block textures up to date: their tables, animated sprites and biome tints.
    fn update_block_textures(&mut self, frame: &Frame) {
        let has_new_blocks = self.textures.update(&self.gpu, frame.blocks);
        if self.textures.update_wide_palette(&self.gpu, frame.palette) || has_new_blocks {
            self.recreate_uniforms();
        }
        self.textures.animate(&self.gpu, frame.seconds);
        for climates in self.arena.climates.drain(..) {
            self.textures.upload_tints(&self.gpu, &climates);
        }
    }

    fn update_culler(&mut self, settings: &Settings) {
        if !settings.occlusion_culling {
            self.culler = None;
        } else if self.culler.is_none() {
            self.culler =
                Some(OcclusionCuller::new(&self.gpu, &self.layouts, &self.pipelines.shaders));
        }
    }

    fn update_targets(&mut self, settings: &Settings, output: Output) {
        if self.targets.fit(&self.gpu, output, settings) {
            self.history.reset();
        }
        self.update_culler(settings);
        if self.shadows.shape != ShadowMaps::shape_for(settings) {
            self.shadows =
                ShadowMaps::new(&self.gpu, &self.layouts, ShadowMaps::shape_for(settings));
            self.recreate_uniforms();
        }
    }

    /// Waits until the GPU has finished the frames drawn so far.
    pub fn finish(&self) -> Result<(), GpuFault> {
        self.gpu.finish()
    }

    /// The statistics of the last frame.
    pub fn workload(&self) -> Workload {
        let culler = self.culler.as_ref().filter(|_| self.was_culled);
        Workload {
            quads: culler.map_or(self.workload.quads, OcclusionCuller::quads_drawn),
            ..self.workload
        }
    }

    /// The number of render and compute pipelines compiled so far.
    pub fn pipelines_compiled(&self) -> u64 {
        self.pipelines.compiled
            + self.culler.as_ref().map_or(0, OcclusionCuller::pipelines_compiled)
    }

    /// The number of render target textures created so far.
    pub fn targets_created(&self) -> u64 {
        self.targets.created
    }

    /// Takes the GPU times of the frames that have finished since the last call. They arrive a
    /// frame late, and only the last few are kept between calls.
    pub fn finished_frames(&mut self) -> impl Iterator<Item = GpuTimes> {
        self.timer.finished()
    }
}
