//! Draws a world's meshes into any texture view. This folder uses `voxel` and `world`, and
//! knows nothing of windows.
//!
//! A frame is: shadow maps, opaque quads in two phases of occlusion culling, sky, translucent
//! quads, and one pass that composes and tone-maps them. `shaders/` holds the WGSL.

mod adapters;
mod arena;
mod camera;
mod choice;
mod culler;
mod daylight;
mod draws;
mod frustum;
mod gpu;
mod growing;
mod layouts;
mod passes;
mod picture;
mod pipelines;
mod settings;
mod shadows;
mod targets;
mod timer;
mod uniforms;

use glam::UVec2;

pub use self::arena::Arena;
pub use self::camera::Camera;
use self::choice::Chooser;
use self::culler::Culler;
use self::draws::Draws;
pub use self::gpu::{Abilities, Fault, Gpu};
use self::layouts::Layouts;
pub use self::picture::{Canvas, Picture};
use self::pipelines::Pipelines;
pub use self::settings::{Effects, Scenery, Settings, View};
use self::shadows::Shadows;
use self::targets::Targets;
use self::timer::Timer;
pub use self::timer::{GpuTimes, Stage};
use self::uniforms::Uniforms;

/// The texture that a frame ends up in.
#[derive(Clone, Copy)]
pub struct Output<'a> {
    /// It must be usable as a render attachment.
    pub view: &'a wgpu::TextureView,
    /// Any colour format. The picture is the same with or without sRGB.
    pub format: wgpu::TextureFormat,
    /// In pixels.
    pub size: UVec2,
}

/// Everything on the GPU.
pub struct Renderer {
    gpu: Gpu,
    arena: Arena,
    layouts: Layouts,
    pipelines: Pipelines,
    uniforms: Uniforms,
    shadows: Shadows,
    targets: Option<Targets>,
    draws: Draws,
    /// Present while occlusion culling is on.
    culler: Option<Culler>,
    timer: Timer,
}

impl Renderer {
    /// Pipelines and targets are made when a frame first needs them.
    pub fn new(gpu: Gpu) -> Self {
        let layouts = Layouts::new(&gpu);
        let shadows = Shadows::new(&gpu, &layouts, 1);
        Self {
            arena: Arena::new(&gpu, &layouts),
            pipelines: Pipelines::new(&gpu, &layouts),
            uniforms: Uniforms::new(&gpu, &layouts, &shadows),
            shadows,
            targets: None,
            draws: Draws::new(&gpu),
            culler: None,
            timer: Timer::new(&gpu),
            layouts,
            gpu,
        }
    }

    /// The device that it draws with.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Where the world puts its meshes.
    pub fn arena(&self) -> &Arena {
        &self.arena
    }

    /// The same, to change.
    pub fn arena_mut(&mut self) -> &mut Arena {
        &mut self.arena
    }

    /// Submits one frame. `overlay` may record more on top of it.
    pub fn draw(
        &mut self,
        scenery: &Scenery,
        settings: &Settings,
        output: Output,
        overlay: impl FnOnce(&mut wgpu::CommandEncoder),
    ) {
        let settings = &settings.within(self.gpu.abilities);
        self.fit_textures(settings, output.size);
        let maps = self.shadows.aim(&self.gpu, scenery, settings);
        self.arena.upload_chunks();
        self.draws.collect(
            &Chooser::new(&self.arena, scenery, output.size),
            &maps,
            settings.culling,
        );
        self.uniforms.write(&self.gpu, scenery, settings, output.size, &maps);

        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.timer.begin_frame();
        self.record_passes(&mut encoder, settings, output, &maps, scenery);
        overlay(&mut encoder);
        self.timer.end_frame(&mut encoder);
        self.gpu.queue.submit([encoder.finish()]);
    }

    fn fit_textures(&mut self, settings: &Settings, size: UVec2) {
        let samples = settings.samples();
        if self.targets.as_ref().is_none_or(|old| (old.size, old.samples) != (size, samples)) {
            self.targets = Some(Targets::new(&self.gpu, &self.layouts, size, samples));
        }
        self.culler.take_if(|old| !settings.culling || old.samples != samples);
        if settings.culling {
            self.culler.get_or_insert_with(|| Culler::new(&self.gpu, samples));
        }
        let map_size = if settings.effects.shadows { shadows::MAP_SIZE } else { 1 };
        if self.shadows.size != map_size {
            self.shadows = Shadows::new(&self.gpu, &self.layouts, map_size);
            self.uniforms = Uniforms::new(&self.gpu, &self.layouts, &self.shadows);
        }
    }

    /// The quads in the last frame's camera passes, after all culling.
    pub fn quads_drawn(&self) -> u64 {
        self.culler.as_ref().map_or(self.draws.camera_quads, Culler::quads_drawn)
    }

    /// The GPU times of the frames that have finished. They come one call late.
    pub fn finished_frames(&mut self) -> impl Iterator<Item = GpuTimes> {
        self.timer.finished()
    }
}
