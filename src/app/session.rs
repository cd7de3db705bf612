//! A world, a renderer and the options between them. The window, the headless commands and the
//! tests make their frames with the same two calls: [`Session::stream`] and [`Session::draw`].

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use glam::{DVec3, UVec2};

use super::cli::SceneFlags;
use super::options::{Options, with_flags};
use super::scene::Scene;
use super::start::Start;
use crate::edit::Pose;
use crate::render::{Camera, Canvas, Effects, Gpu, GpuTimes, Output, Picture, Renderer, Scenery};
use crate::voxel::{AIR, Pattern};
use crate::world::{Fit, Form, Range, Viewer, Workers, World};

/// One scene on one device.
pub struct Session {
    world: World,
    renderer: Renderer,
    scene: Arc<Scene>,
    workers: Workers,
    options: Options,
    /// The range to go back to when terrain replaces a model.
    terrain_range: Range,
    camera: Camera,
    /// In voxels a second.
    velocity: DVec3,
    /// While culling is frozen, the camera that it and streaming still follow.
    frozen: Option<Camera>,
    /// The material that the camera was last known to be in, and whether that was where it is now.
    medium: (u8, bool),
    /// The clock that moves ripples and clouds.
    seconds: f32,
    started: Instant,
    ready: Option<Duration>,
}

impl Session {
    /// Nothing is loaded yet.
    pub fn new(
        gpu: Gpu,
        scene: Scene,
        camera: Camera,
        workers: Workers,
        options: Options,
    ) -> Result<Self> {
        Ok(Self {
            world: World::new(scene.source(), workers)?,
            renderer: Renderer::new(gpu),
            scene: Arc::new(scene),
            workers,
            options,
            terrain_range: options.range,
            camera: Camera { fov: options.fov, ..camera },
            velocity: DVec3::ZERO,
            frozen: None,
            medium: (AIR, false),
            seconds: 0.0,
            started: Instant::now(),
            ready: None,
        })
    }

    pub(super) fn of_flags(
        gpu: Gpu,
        scene: Scene,
        flags: &SceneFlags,
        has_window: bool,
    ) -> Result<Self> {
        let (started, limit) = (Instant::now(), gpu.device.limits().max_texture_dimension_2d);
        ensure!(
            flags.size().max_element() <= limit,
            "this adapter draws at most {limit} pixels a side"
        );
        let options = Options::of(flags, gpu.adapter.get_info().device_type);
        let range = with_flags(options.range_for(&scene, flags.size()), flags);
        let camera = Start { position: flags.position, look: flags.look }.camera(
            &scene,
            flags.fov,
            flags.size(),
        );
        let session = Self::new(gpu, scene, camera, flags.meshing.workers(has_window), options)?;
        Ok(Self { options: Options { range, ..options }, started, ..session })
    }

    /// Moves to another scene. The caller has kept the edits of this one, and gets what is left of
    /// it, which takes a while to drop.
    pub(super) fn show(
        &mut self,
        scene: Scene,
        camera: Camera,
        size: UVec2,
    ) -> Result<impl Send + use<>> {
        let old_world =
            std::mem::replace(&mut self.world, World::new(scene.source(), self.workers)?);
        self.renderer.arena_mut().clear();
        if let Scene::Terrain(_) = *self.scene {
            self.terrain_range = self.options.range;
        }
        self.options.range = Range { budget: self.options.range.budget, ..self.terrain_range };
        let range = self.options.range_for(&scene, size);
        self.set_options(Options { range, is_frozen: false, ..self.options });
        self.move_to(camera, DVec3::ZERO);
        Ok((old_world, std::mem::replace(&mut self.scene, Arc::new(scene))))
    }

    /// The chunks in view.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// What draws them.
    pub fn renderer(&self) -> &Renderer {
        &self.renderer
    }

    /// What is being shown.
    pub fn scene(&self) -> &Arc<Scene> {
        &self.scene
    }

    pub(super) fn workers(&self) -> Workers {
        self.workers
    }

    /// What the user can change.
    pub fn options(&self) -> Options {
        self.options
    }

    /// Changes it.
    pub fn set_options(&mut self, options: Options) {
        self.camera.fov = options.fov;
        self.frozen = options.is_frozen.then(|| self.frozen.unwrap_or(self.camera));
        self.options = options;
    }

    /// Where the picture is taken from.
    pub fn camera(&self) -> Camera {
        self.camera
    }

    /// Places the camera. Its field of view stays that of the options.
    pub fn move_to(&mut self, camera: Camera, velocity: DVec3) {
        self.medium.1 &= camera.position == self.camera.position;
        (self.camera, self.velocity) = (Camera { fov: self.options.fov, ..camera }, velocity);
    }

    /// Sets the clock that moves ripples and clouds.
    pub fn set_seconds(&mut self, seconds: f32) {
        self.seconds = seconds;
    }

    /// How long the first complete view took.
    pub(super) fn ready(&self) -> Option<Duration> {
        self.ready
    }

    /// The material that the camera was last known to be in.
    pub(super) fn medium(&self) -> u8 {
        self.medium.0
    }

    /// Whether a frame drawn now would lack nothing.
    pub fn is_complete(&self) -> bool {
        self.world.is_complete() && self.medium.1
    }

    /// Asks less of a device that has run out of memory.
    pub(super) fn economise(&mut self) {
        let Options { range, settings, .. } = &mut self.options;
        range.budget = (self.world.totals().bytes / 2).max(1 << 20);
        settings.effects = Effects { shadows: false, multisampling: false, ..settings.effects };
    }

    /// Carries on with another device, after the last one was lost.
    pub fn replace_gpu(&mut self, gpu: Gpu) {
        self.renderer = Renderer::new(gpu);
        self.world.forget_meshes();
    }

    /// Brings the meshes one step closer to the present camera and options. It never waits.
    pub fn stream(&mut self) -> Result<()> {
        if !self.renderer.gpu().abilities.pulling {
            self.options.meshing.form = Form::Vertices;
        }
        let (camera, velocity) =
            self.frozen.map_or((self.camera, self.velocity), |camera| (camera, DVec3::ZERO));
        let viewer = Viewer { eye: camera.position, forward: camera.forward(), velocity };
        self.world.update(
            viewer,
            self.options.range,
            self.options.meshing,
            self.renderer.arena_mut(),
        )?;
        let Camera { position, yaw, pitch, .. } = self.camera;
        let medium = self.world.voxel(position.floor().as_ivec3());
        self.medium = (medium.unwrap_or(self.medium.0), medium.is_some());
        if self.is_complete() {
            self.ready.get_or_insert_with(|| self.started.elapsed());
        }
        if let Some(saver) = self.scene.saver() {
            saver.set_camera(Pose { position, look: (yaw, pitch) });
        }
        Ok(())
    }

    /// Streams without drawing until the view is complete. `watch` sees each step.
    pub fn load(&mut self, mut watch: impl FnMut(&Self)) -> Result<()> {
        loop {
            let start = Instant::now();
            self.stream()?;
            // Uploads hold their staging memory until something is submitted.
            self.renderer.gpu().queue.submit([]);
            self.renderer.gpu().check()?;
            watch(self);
            if self.is_complete() {
                return self.ensure_fit();
            }
            // A step takes longer as the tree grows, and the workers need the time more.
            std::thread::sleep(
                (2 * start.elapsed()).clamp(Duration::from_millis(3), Duration::from_millis(100)),
            );
        }
    }

    /// Fails if the view has been given up for want of memory.
    pub(super) fn ensure_fit(&self) -> Result<()> {
        match self.world.fit() {
            Fit::Impossible(shortage) => Err(shortage.into()),
            Fit::Whole | Fit::Coarsened => Ok(()),
        }
    }

    /// Submits one frame. `overlay` may record more on top of it.
    pub fn draw(&mut self, output: Output, overlay: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let (palette, mut settings) = (self.world.source().palette(), self.options.settings);
        settings.effects.multisampling &=
            output.size.element_product() <= self.options.most_multisampled;
        let scenery = Scenery {
            camera: self.camera,
            frozen: self.frozen,
            shown: self.world.shown(),
            palette,
            reach: self.options.range.reach(self.camera.position),
            haze: matches!(*self.scene, Scene::Terrain(_) | Scene::Minecraft { .. }),
            underwater: palette[self.medium()].pattern == Pattern::Water,
            seconds: self.seconds,
        };
        self.renderer.draw(&scenery, &settings, output, overlay);
    }

    /// The GPU times of the frames that have finished. They come one call late.
    pub fn finished_frames(&mut self) -> impl Iterator<Item = GpuTimes> {
        self.renderer.finished_frames()
    }

    /// Draws the present view with no HUD, and waits for it.
    pub(super) fn picture(&mut self, size: UVec2) -> Result<Picture> {
        let canvas = Canvas::new(self.renderer.gpu(), size);
        self.draw(canvas.output(), |_| ());
        Ok(canvas.read(self.renderer.gpu())?)
    }
}
