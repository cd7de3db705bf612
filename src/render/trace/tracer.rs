//! Runs the path tracer's passes, one short piece of work at each call.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bitvox_mesh::{CHUNK, srgb_bytes_to_linear};
use bytemuck::Zeroable;
use glam::{IVec3, UVec2};
use web_time::Instant;

use super::cutouts::cutout_table;
use super::pipelines::{
    BYTES_PER_PIXEL, MAX_TILE_PIXELS, TileTargets, TraceGroups, TracePipelines, TraceUniforms,
};
use super::scene::{BrickCache, TracedScene, chunk_id, upload};
use super::schedule::{Dispatch, PieceSize, Rectangle, Schedule, Tile, WORKGROUP_SIDE, tiles};
use super::{TraceOptions, TraceOutput};
use crate::render::frame::view::FrameView;
use crate::render::pipeline::cache::{SceneFeatures, shader_constants};
use crate::render::pipeline::layouts::Layouts;
use crate::render::shaders::Constant;
use crate::render::{Camera, CameraMedium, Effect, Frame, Gpu, MeshArena, Output, Settings};

/// The distance between the pixels that each pass of the denoiser compares.
const FILTER_STEPS: [u32; 5] = [1, 2, 4, 8, 16];

/// The most pixels in a tile. A tile may take a quarter of the memory budget.
fn max_tile_pixels(frame: &Frame) -> u32 {
    (frame.memory_budget / 4 / BYTES_PER_PIXEL).min(MAX_TILE_PIXELS) as u32
}

/// The size at which a frame is traced. A preview is one tile, and so may be smaller than its output.
pub(in crate::render) fn traced_size(frame: &Frame, settings: &Settings, output: UVec2) -> UVec2 {
    if settings.trace_output != TraceOutput::Preview {
        return output;
    }
    let share = f64::from(max_tile_pixels(frame)) / output.as_dvec2().element_product();
    (output.as_dvec2() * share.sqrt().min(1.0)).as_uvec2().max(UVec2::ONE)
}

/// Everything that an image depends on, but for the chunks.
#[derive(Clone, Copy, PartialEq)]
struct ImageKey {
    camera: Camera,
    settings: Settings,
    medium: CameraMedium,
    view_distance: f64,
    size: UVec2,
}

/// An image that is being traced.
struct Image {
    schedule: Schedule,
    groups: TraceGroups,
    uniforms: TraceUniforms,
    constants: Vec<Constant>,
    /// Whether the denoiser's passes run. They also make the bloom.
    is_filtered: bool,
    /// The tile that was resolved last, and the pair of images that holds it.
    resolved: Option<(Tile, usize)>,
}

/// A piece of work that has been submitted.
struct Piece {
    cost: f64,
    started: Instant,
    is_done: Arc<AtomicBool>,
}

pub(in crate::render) struct Tracer {
    gpu: Gpu,
    pipelines: TracePipelines,
    bricks: BrickCache,
    scene: Option<TracedScene>,
    targets: Option<TileTargets>,
    /// The key of the last frame, and the animation time at which that key first appeared.
    key: Option<(ImageKey, f32)>,
    image: Option<Image>,
    piece: Option<Piece>,
    piece_size: PieceSize,
}

impl Tracer {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        Self {
            gpu: gpu.clone(),
            pipelines: TracePipelines::new(gpu, layouts),
            bricks: BrickCache::default(),
            scene: None,
            targets: None,
            key: None,
            image: None,
            piece: None,
            piece_size: PieceSize::default(),
        }
    }

    /// Discards the image, so that the next frame starts a new one.
    pub fn reset(&mut self) {
        self.key = None;
        self.image = None;
    }

    /// The mean number of samples that the pixels have and will have, once tracing has started.
    pub fn progress(&self) -> Option<[u64; 2]> {
        Some(self.image.as_ref()?.schedule.progress())
    }

    pub fn is_done(&self) -> bool {
        self.image.as_ref().is_some_and(|image| image.schedule.is_done())
    }

    /// Whether the farthest chunks are left out for want of memory.
    pub fn is_cut_short(&self) -> bool {
        self.scene.as_ref().is_some_and(|scene| scene.is_cut_short)
    }

    /// Discards the image if a frame shows anything else. Returns the animation time to trace at, or `None`
    /// for a preview whose camera or chunks have not come to rest.
    pub fn follow(
        &mut self,
        frame: &Frame,
        settings: &Settings,
        arena: &MeshArena,
        size: UVec2,
    ) -> Option<f32> {
        let &Frame { camera, medium, view_distance, .. } = frame;
        let key = ImageKey { camera, settings: *settings, medium, view_distance, size };
        let is_still = self.key.is_some_and(|(last, _)| last == key);
        let ids = frame.chunks.iter().map(|chunk| chunk_id(chunk, arena));
        self.scene.take_if(|scene| !ids.eq(scene.chunk_ids.iter().copied()));
        if !is_still || self.scene.is_none() {
            self.image = None;
            self.key = Some((key, frame.seconds));
        }
        let may_start =
            is_still && frame.is_complete || settings.trace_output != TraceOutput::Preview;
        self.key.map(|(_, seconds)| seconds).filter(|_| may_start || self.image.is_some())
    }

    fn start_image(
        &mut self,
        view: &FrameView,
        options: TraceOptions,
        features: SceneFeatures,
        arena: &MeshArena,
    ) -> Image {
        let &FrameView { frame, settings, size, .. } = view;
        let max_pixels =
            max_tile_pixels(frame).max(u32::from(size != view.output) * size.element_product());
        let is_preview = settings.trace_output == TraceOutput::Preview;
        let schedule = Schedule::new(tiles(size, max_pixels), settings.samples, is_preview);
        self.targets.take_if(|targets| targets.size != schedule.tile_size());
        let targets =
            self.targets.get_or_insert_with(|| TileTargets::new(&self.gpu, schedule.tile_size()));
        let scene = self.scene.get_or_insert_with(|| {
            let tile_bytes = BYTES_PER_PIXEL * u64::from(max_tile_pixels(frame));
            let max_bytes = frame.memory_budget.saturating_sub(arena.reserved_bytes() + tile_bytes);
            TracedScene::new(&self.gpu, frame, arena, &mut self.bricks, max_bytes)
        });

        let eye = frame.camera.position;
        let from_eye = |voxel: IVec3| (voxel.as_dvec3() - eye).as_vec3();
        let eye_unit = (eye / CHUNK as f64).floor().as_ivec3();
        let uniforms = TraceUniforms {
            eye_unit,
            eye_in_unit: -from_eye(eye_unit * CHUNK as i32),
            root_shift: scene.root_shift,
            root_low: scene.root.low,
            root_size: scene.root.size(),
            low: from_eye(scene.bounds.low),
            high: from_eye(scene.bounds.high),
            lamp_tree: scene.first_lamp_texel,
            lamp_levels: scene.lamp_levels,
            eye_among_lamps: -from_eye(scene.lamp_origin),
            aperture: options.aperture,
            focus: options.focus.unwrap_or(0.0),
            bounces: options.bounces,
            even_sky: srgb_bytes_to_linear(options.sky.unwrap_or_default()),
            is_denoised: options.denoise.into(),
            ..TraceUniforms::zeroed()
        };
        let cutouts =
            frame.blocks.map(|catalogue| cutout_table(&catalogue.snapshot(), frame.seconds));
        let has_bloom = scene.has_lamps && settings.has(Effect::Glow);
        let mut appearances = frame.palette.appearances().iter();
        let switches = [
            ("LEVELS", scene.root_shift > 0 || scene.has_coarse_chunks),
            ("FACES", scene.has_faces),
            ("LAMPS", scene.has_lamps),
            ("GLOSS", appearances.any(|it| it.metal > 0.0 || it.roughness < 1.0)),
            ("EVEN_SKY", options.sky.is_some()),
            ("TRACED_BLOOM", has_bloom),
            ("RADIANCE", settings.trace_output == TraceOutput::Radiance),
        ];
        let switches = switches.map(|(name, is_on)| (name, is_on.into()));
        Image {
            schedule,
            groups: self.pipelines.groups(
                targets,
                &scene.memory,
                &upload(&self.gpu, cutouts.unwrap_or_default()),
            ),
            uniforms,
            constants: shader_constants(settings, features).chain(switches).collect(),
            is_filtered: options.denoise || has_bloom,
            resolved: None,
        }
    }

    /// Submits the next piece of work, unless the last is still running. The frame's uniforms must have been
    /// written for `view`, and are in `frame_group`.
    pub fn advance(
        &mut self,
        view: &FrameView,
        options: TraceOptions,
        features: SceneFeatures,
        arena: &MeshArena,
        frame_group: &wgpu::BindGroup,
    ) {
        if let Some(piece) = self.piece.take_if(|piece| piece.is_done.load(Ordering::Acquire)) {
            self.piece_size.adapt(piece.cost, piece.started.elapsed());
        }
        if self.piece.is_some() || self.is_done() {
            return;
        }
        let is_new = self.image.is_none();
        let mut image =
            self.image.take().unwrap_or_else(|| self.start_image(view, options, features, arena));
        let mut passes = Passes {
            gpu: &self.gpu,
            pipelines: &mut self.pipelines,
            frame_group,
            image: &mut image,
        };
        if is_new {
            // The new view may be far slower to trace than the last.
            self.piece_size = PieceSize::default();
            if options.aperture > 0.0 && options.focus.is_none() {
                passes.focus();
            }
        }

        let started = Instant::now();
        let mut cost = 0.0;
        while let Some(dispatch) = passes.image.schedule.next(self.piece_size.0 - cost) {
            passes.trace(&dispatch);
            cost += dispatch.cost();
            let samples = dispatch.samples.end;
            let is_previewed =
                view.settings.trace_output == TraceOutput::Preview && samples.is_power_of_two();
            if dispatch.ends_pass() && (is_previewed || samples == view.settings.samples) {
                passes.resolve(dispatch.tile, samples);
                break;
            }
            if !dispatch.ends_pass() || cost >= self.piece_size.0 {
                break;
            }
        }
        let is_done = Arc::new(AtomicBool::new(false));
        self.piece = Some(Piece { cost, started, is_done: is_done.clone() });
        self.gpu.queue.on_submitted_work_done(move || is_done.store(true, Ordering::Release));
        self.image = Some(image);
    }

    /// Draws the tile that was resolved last into `output`. Returns false if there is none yet.
    pub fn present(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        frame_group: &wgpu::BindGroup,
        output: Output,
        is_preview: bool,
    ) -> bool {
        let Some(image) = &mut self.image else { return false };
        // A picture keeps its tiles, so each is drawn once. The screen needs its one tile in every frame.
        let resolved = if is_preview { image.resolved } else { image.resolved.take() };
        let Some((Tile { kept, traced }, pair)) = resolved else { return false };
        let uniforms = TraceUniforms { tile_low: traced.low, ..image.uniforms };
        self.gpu.queue.write_buffer(&self.pipelines.uniforms, 0, bytemuck::bytes_of(&uniforms));
        let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        let target = wgpu::RenderPassColorAttachment {
            view: output.view,
            depth_slice: None,
            resolve_target: None,
            ops,
        };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("traced image"),
            color_attachments: &[Some(target)],
            ..Default::default()
        });
        if !is_preview {
            pass.set_scissor_rect(kept.low.x, kept.low.y, kept.size.x, kept.size.y);
        }
        pass.set_pipeline(self.pipelines.present(&image.constants, output.format));
        pass.set_bind_group(0, frame_group, &[]);
        pass.set_bind_group(1, &image.groups.present[pair], &[]);
        pass.draw(0..3, 0..1);
        true
    }
}

/// Submits the compute passes of one image.
struct Passes<'a> {
    gpu: &'a Gpu,
    pipelines: &'a mut TracePipelines,
    frame_group: &'a wgpu::BindGroup,
    image: &'a mut Image,
}

impl Passes<'_> {
    /// Runs an entry point on `size` pixels. It reads the pair of images `read`, and writes the other.
    fn run(
        &mut self,
        entry_point: &'static str,
        uniforms: TraceUniforms,
        size: UVec2,
        read: usize,
    ) {
        self.gpu.queue.write_buffer(&self.pipelines.uniforms, 0, bytemuck::bytes_of(&uniforms));
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(self.pipelines.compute(entry_point, &self.image.constants));
        pass.set_bind_group(0, self.frame_group, &[]);
        pass.set_bind_group(1, &self.image.groups.compute[read], &[]);
        pass.dispatch_workgroups(
            size.x.div_ceil(WORKGROUP_SIDE),
            size.y.div_ceil(WORKGROUP_SIDE),
            1,
        );
        drop(pass);
        self.gpu.queue.submit([encoder.finish()]);
    }

    fn tile_uniforms(&self, Rectangle { low, size }: Rectangle, end_sample: u32) -> TraceUniforms {
        TraceUniforms { tile_low: low, tile_size: size, end_sample, ..self.image.uniforms }
    }

    /// Measures the depth in the middle of the picture.
    fn focus(&mut self) {
        let uniforms = self.tile_uniforms(Rectangle { low: UVec2::ZERO, size: UVec2::ONE }, 1);
        self.run("trace_paths", TraceUniforms { is_focusing: 1, ..uniforms }, UVec2::ONE, 0);
    }

    fn trace(&mut self, Dispatch { tile, samples, squares }: &Dispatch) {
        let uniforms = self.tile_uniforms(tile.traced, samples.end);
        let uniforms =
            TraceUniforms { first_sample: samples.start, first_square: squares.start, ..uniforms };
        self.run("trace_paths", uniforms, UVec2::new(squares.len() as u32, 1) * WORKGROUP_SIDE, 0);
    }

    /// Denoises a tile whose pixels all have `samples`, and adds the background.
    fn resolve(&mut self, tile: Tile, samples: u32) {
        let uniforms = self.tile_uniforms(tile.traced, samples);
        let mut passes = Vec::new();
        if self.image.is_filtered {
            passes.push(("begin_denoising", 0));
            passes.extend(FILTER_STEPS.map(|step| ("denoise", step)));
        }
        passes.push(("resolve_trace", 0));
        for (index, &(entry_point, filter_step)) in passes.iter().enumerate() {
            self.run(
                entry_point,
                TraceUniforms { filter_step, ..uniforms },
                tile.traced.size,
                index % 2,
            );
        }
        self.image.resolved = Some((tile, passes.len() % 2));
    }
}
