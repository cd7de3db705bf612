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
use crate::light::Coverage;
use crate::render::{
    Camera, Canvas, Effect, Effects, Gpu, GpuTimes, Medium, Output, Picture, Renderer, Scenery,
    Surroundings,
};
use crate::voxel::{AIR, POSITION_LIMIT, Pattern, limited};
use crate::world::{Fit, Form, Range, Viewer, Workers, World};

/// In faster flight, in voxels a second, light would be left behind before it was seen.
const FASTEST_LIT: f64 = 400.0;
/// For how long the last version of a model may stay on screen while the next loads.
const LONGEST_HOLD: Duration = Duration::from_secs(1);

/// One scene on one device.
pub struct Session {
    world: World,
    renderer: Renderer,
    scene: Arc<Scene>,
    workers: Workers,
    options: Options,
    /// What to go back to when terrain replaces a model.
    for_terrain: (Range, Effects),
    camera: Camera,
    /// Where the camera started in this scene.
    home: Camera,
    /// The point that it turns about, if it orbits.
    pivot: Option<DVec3>,
    /// In voxels a second.
    velocity: DVec3,
    /// While culling is frozen, the camera that it and streaming still follow.
    frozen: Option<Camera>,
    /// The material that the camera was last known to be in, and whether that was where it is now.
    medium: (u8, bool),
    /// The clock that moves ripples, plants and clouds.
    seconds: f32,
    held_until: Option<Instant>,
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
            for_terrain: (options.range, options.settings.effects),
            home: camera,
            pivot: None,
            held_until: None,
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
        let usual = Options::of(flags, gpu.adapter.get_info().device_type);
        let is_framed =
            flags.fov.is_none() && flags.position.is_none() && scene.exhibit().is_some();
        let mut options =
            if is_framed { usual.with_lens(true) } else { usual }.for_scene(&scene, flags.size());
        options.range = with_flags(options.range, flags);
        if flags.effects.is_some() {
            options.settings.effects = usual.settings.effects;
        }
        let camera = Start { position: flags.position, look: flags.look }.camera(
            &scene,
            &options,
            flags.size(),
        );
        let mut session = Self::new(gpu, scene, camera, flags.meshing.workers(has_window), usual)?;
        session.set_options(options);
        Ok(Self { started, ..session })
    }

    /// Moves to another scene, and to a camera in it. With none, the scene is another version of the
    /// same model, and the view stays as it is. The caller has kept the edits of this one, and gets
    /// what is left of it, which takes a while to drop.
    pub(super) fn show(
        &mut self,
        scene: Scene,
        camera: Option<Camera>,
        size: UVec2,
    ) -> Result<impl Send + use<>> {
        let old_world =
            std::mem::replace(&mut self.world, World::new(scene.source(), self.workers)?);
        self.renderer.clear();
        let old = std::mem::replace(&mut self.scene, Arc::new(scene));
        if let Scene::Terrain(_) = *old {
            self.for_terrain = (self.options.range, self.options.settings.effects);
        }
        let mut usual = Options { is_frozen: false, ..self.options };
        usual.range = Range { budget: usual.range.budget, ..self.for_terrain.0 };
        if let Some(camera) = camera {
            (usual.settings.effects, usual.fov) = (self.for_terrain.1, camera.fov);
            (self.camera, self.home, self.pivot) = (camera, camera, None);
            self.renderer.forget_frames();
            self.set_options(usual.for_scene(&self.scene, size));
        } else {
            let shift = self
                .scene
                .exhibit()
                .zip(old.exhibit())
                .map_or(DVec3::ZERO, |(new, old)| new.model().shift_from(old.model()));
            self.camera.position += shift;
            self.pivot = self.pivot.map(|pivot| pivot + shift);
            self.held_until = Some(Instant::now() + LONGEST_HOLD);
            // A range that the user has chosen stays.
            let [before, now] = [&old, &self.scene].map(|scene| usual.for_scene(scene, size).range);
            self.set_options(Options {
                range: if self.options.range == before { now } else { self.options.range },
                ..usual
            });
        }
        self.medium = (AIR, false);
        Ok((old_world, old))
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
        self.frozen = options.is_frozen.then(|| self.frozen.unwrap_or(self.camera));
        self.options = options;
        self.move_to(self.camera, self.velocity);
    }

    /// Where the picture is taken from.
    pub fn camera(&self) -> Camera {
        self.camera
    }

    /// Places the camera. Its field of view and its projection stay those of the options.
    pub fn move_to(&mut self, camera: Camera, velocity: DVec3) {
        self.medium.1 &= camera.position == self.camera.position;
        (self.camera, self.velocity) = (
            Camera { position: limited(camera.position), fov: self.options.fov, ..camera },
            velocity,
        );
        self.camera.parallel =
            self.options.ortho.then(|| self.camera.position.distance(self.focus()));
    }

    pub(super) fn home(&self) -> Camera {
        self.home
    }

    /// The point that the camera turns about, if it orbits.
    pub fn pivot(&self) -> Option<DVec3> {
        self.pivot
    }

    pub(super) fn set_pivot(&mut self, pivot: Option<DVec3>) {
        self.pivot = pivot;
    }

    /// The point ahead of the camera that is as far as what it looks at: the pivot, the middle of
    /// what is framed, or the level of the sea.
    pub(super) fn focus(&self) -> DVec3 {
        let (eye, forward) = (self.camera.position, self.camera.forward());
        let distance = match (self.pivot, &*self.scene, self.scene.surroundings()) {
            (Some(pivot), ..) => return pivot,
            (_, &Scene::Minecraft { framed: Some(extent), .. }, _)
            | (.., Surroundings::Model(extent)) => (extent.middle() - eye).dot(forward),
            (.., Surroundings::Land(sea)) => {
                ((eye.y - sea).abs() / forward.y.abs().max(0.25)).max(32.0)
            }
            (.., Surroundings::Void) => 32.0,
        };
        // It stays within the limit, even if that brings it nearer.
        let room =
            (POSITION_LIMIT - eye * forward.signum()) / forward.abs().max(DVec3::splat(1e-9));
        eye + forward * distance.min(room.min_element()).max(2.0)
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
    pub(super) fn material_around(&self) -> u8 {
        self.medium.0
    }

    /// The same, as far as the picture goes.
    pub fn medium(&self) -> Medium {
        match self.world.source().palette()[self.medium.0] {
            _ if self.medium.0 == AIR || self.options.ortho => Medium::Air,
            look if look.pattern == Pattern::Water => Medium::Water,
            look if look.opacity < 1.0 => Medium::Air,
            _ => Medium::Solid,
        }
    }

    /// Whether a frame drawn now would lack nothing.
    pub fn is_complete(&self) -> bool {
        self.world.is_complete() && self.medium.1
    }

    /// Asks less of a device that has run out of memory.
    pub(super) fn economise(&mut self) {
        let Options { range, settings, .. } = &mut self.options;
        // The meshes may not have loaded yet.
        range.budget = (self.world.totals().bytes.max(64 << 20).min(range.budget) / 2).max(1 << 20);
        settings.effects =
            settings.effects.without(&[Effect::Shadows, Effect::Smoothing, Effect::Light]);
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
        self.world.light(self.coverage(camera.position));
        self.world.update(
            viewer,
            self.options.range,
            self.options.meshing,
            self.renderer.arena_mut(),
        )?;
        self.world.take_relit().iter().for_each(|relit| self.renderer.relight(relit));
        let Camera { position, yaw, pitch, .. } = self.camera;
        let medium = self.world.voxel(position.floor().as_ivec3());
        self.medium = (medium.unwrap_or(self.medium.0), medium.is_some());
        if self.is_complete() {
            self.held_until = None;
            self.ready.get_or_insert_with(|| self.started.elapsed());
        }
        if let Some(saver) = self.scene.saver() {
            saver.set_camera(Pose { position, look: (yaw, pitch) });
        }
        Ok(())
    }

    /// Light is wanted over all of a model that fits, and otherwise round the eye or the pivot.
    fn coverage(&self, eye: DVec3) -> Option<Coverage> {
        if !self.options.settings.has(Effect::Light) {
            return None;
        }
        let model = self.scene.exhibit().map(|exhibit| exhibit.model().extent());
        let is_outside = self.pivot.is_some()
            || self.options.ortho
            || model.is_some_and(|model| model.gap(eye) > 62.0);
        let near =
            || Coverage::around(if is_outside { self.focus() } else { eye }, self.world.lit());
        model.and_then(Coverage::over).or_else(|| (self.velocity.length() < FASTEST_LIT).then(near))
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

    /// Makes every pipeline that the present options may need.
    pub fn prepare(&mut self, format: wgpu::TextureFormat) {
        self.renderer.prepare(
            &self.options.settings,
            self.scene.exhibit().is_some(),
            self.options.meshing.form,
            format,
        );
    }

    /// Submits one frame. `overlay` may record more on top of it.
    pub fn draw(&mut self, output: Output, overlay: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let is_still = self.options.settings.studio && self.scene.exhibit().is_some();
        let scenery = Scenery {
            camera: self.camera,
            frozen: self.frozen,
            shown: self.world.shown(),
            palette: self.world.source().palette(),
            lit: self.world.lit(),
            reach: self.options.range.reach(self.camera.position),
            surroundings: self.scene.surroundings(),
            medium: self.medium(),
            seconds: if is_still { 0.0 } else { self.seconds },
            is_held: self.held_until.is_some_and(|until| Instant::now() < until),
        };
        self.renderer.draw(&scenery, &self.options.settings, output, overlay);
    }

    /// Waits for the frames drawn so far.
    pub fn finish(&mut self) -> Result<()> {
        Ok(self.renderer.finish()?)
    }

    /// The GPU times of the frames that have finished. They come one call late.
    pub fn finished_frames(&mut self) -> impl Iterator<Item = GpuTimes> {
        self.renderer.finished_frames()
    }

    /// Draws one more frame with no HUD, and waits for it.
    pub fn picture(&mut self, canvas: &Canvas) -> Result<Picture> {
        self.draw(canvas.output(), |_| ());
        self.finish()?;
        Ok(canvas.read(self.renderer.gpu())?)
    }

    /// Draws the present view afresh, until it has converged. `watch` is called after each frame.
    pub fn still(&mut self, canvas: &Canvas, mut watch: impl FnMut()) -> Result<Picture> {
        self.renderer.forget_frames();
        // Occlusion culling and the shadow maps learn from the frame before, so there are at least two.
        for frame in 0.. {
            if frame > 1 && self.renderer.is_converged() {
                break;
            }
            self.draw(canvas.output(), |_| ());
            self.finish()?;
            watch();
        }
        Ok(canvas.read(self.renderer.gpu())?)
    }
}
