//! [`Session`] streams a scene's chunks and renders them. The window, the headless commands and the
//! tests all make a frame with the same two calls, [`Session::stream`] and [`Session::draw`]. The
//! methods that wait for the workers or the GPU are in `blocking.rs`.

use std::mem::replace;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use bitvox_core::{Aabb, Cropped, Note, POSITION_LIMIT, clamp_position};
use bitvox_mesh::AIR;
use glam::{DVec3, UVec2};
use web_time::Instant;

use super::choices::OptionOverrides;
use super::lod;
use super::options::Options;
use super::pacer::{Pacer, RenderScale};
use super::quality::Quality;
use super::query::{Query, query_handler};
use super::start::Start;
use crate::edit::CameraPose;
use crate::light::LightCoverage;
use crate::render::{
    Camera, CameraMedium, Effect, Frame, Gpu, GpuTimes, Output, Renderer, SceneFeatures,
    Surroundings, TraceOutput,
};
use crate::scene::Scene;
use crate::stream::{
    BudgetFit, DrawMode, LodLens, Observer, PendingQuery, QueryHandler, QueryPriority, RemotePool,
    WorkerSettings, World,
};

/// Above this camera speed, in voxels per second, voxel light is not computed: the camera would
/// have left the area before the light was ready.
const MAX_LIT_SPEED: f64 = 400.0;
/// The longest time for which the previous frame stays on screen while a new version of the scene
/// loads.
const MAX_HOLD: Duration = Duration::from_secs(1);

/// About how many times a chunk's mesh the path tracer needs of the memory budget.
const TRACED_BYTES_PER_MESH_BYTE: u64 = 6;
pub(crate) const CANNOT_TRACE: &str = "this graphics adapter cannot path trace, because it has no compute shaders. In a browser, that needs WebGPU";

/// The initial settings of a [`Session`].
#[derive(Clone, Debug)]
pub struct Setup {
    /// The view settings that the user has chosen.
    pub choices: OptionOverrides,
    /// The camera's initial pose.
    pub start: Start,
    /// The size of the output, in pixels.
    pub size: UVec2,
    /// The threads that build chunks.
    pub workers: WorkerSettings,
}

/// Streams and renders one scene on one GPU. It handles no input and has no interface.
pub struct Session {
    pub(super) world: World,
    /// The box that `world` is cropped to, if any. It lags behind `options.cut` until the next call
    /// to `stream`.
    cut: Option<Aabb>,
    pub(super) renderer: Renderer,
    scene: Arc<Scene>,
    query_handler: QueryHandler,
    workers: WorkerSettings,
    /// The number of remote workers, such as Web Workers, in addition to the threads in `workers`.
    pub(crate) remote_workers: usize,
    /// The default quality preset, chosen for the GPU that the session started on.
    pub(crate) default_quality: Quality,
    options: Options,
    camera: Camera,
    /// Where the camera started in this scene.
    pub(super) home: Camera,
    /// The point that the camera orbits, if it is orbiting.
    pivot: Option<DVec3>,
    /// The camera's velocity, in voxels per second.
    velocity: DVec3,
    /// While culling is frozen, the camera that culling and streaming keep using.
    frozen: Option<Camera>,
    /// The material that the camera was last known to be in.
    camera_material: u8,
    /// Whether `camera_material` was read at the camera's current position.
    is_camera_material_current: bool,
    pacer: Pacer,
    /// The camera at the last call to `stream`.
    streamed_camera: Camera,
    /// The render scale that the pacer chose at the last call to `stream`.
    auto_scale: f32,
    /// The animation time for ripples, plants and clouds.
    seconds: f32,
    /// Until this time, the previous frame stays on screen in place of an incomplete view.
    held_until: Option<Instant>,
    started: Instant,
    /// The time from `started` to the first complete view.
    ready: Option<Duration>,
}

fn ensure_size_fits(gpu: &Gpu, size: UVec2) -> Result<()> {
    let limit = gpu.device.limits().max_texture_dimension_2d;
    ensure!(size.max_element() <= limit, "this adapter draws at most {limit} pixels a side");
    Ok(())
}

impl Session {
    /// Creates a session with an explicit camera and options. No chunks load until
    /// [`stream`](Self::stream) is called.
    pub fn new(
        gpu: Gpu,
        scene: Scene,
        camera: Camera,
        workers: WorkerSettings,
        options: Options,
    ) -> Result<Self> {
        let scene = Arc::new(scene);
        Ok(Self {
            world: World::new(scene.source.clone(), workers)?,
            cut: None,
            default_quality: Quality::for_adapter(&gpu),
            renderer: Renderer::new(gpu),
            query_handler: query_handler(scene.clone(), workers.instructions),
            scene,
            workers,
            remote_workers: 0,
            options,
            home: camera,
            pivot: None,
            held_until: None,
            camera: Camera { fov: options.fov, ..camera },
            velocity: DVec3::ZERO,
            frozen: None,
            camera_material: AIR,
            is_camera_material_current: false,
            pacer: Pacer::default(),
            streamed_camera: camera,
            auto_scale: 1.0,
            seconds: 0.0,
            started: Instant::now(),
            ready: None,
        })
    }

    /// Creates a session whose options and camera come from `setup` and the scene's defaults. Fails
    /// if the output is too large for the GPU.
    pub fn open(gpu: Gpu, scene: Scene, setup: &Setup) -> Result<Self> {
        let started = Instant::now();
        let &Setup { ref choices, start, size, workers } = setup;
        ensure_size_fits(&gpu, size)?;
        let options = Options::new(
            &scene,
            choices,
            Quality::for_adapter(&gpu),
            size,
            start.position.is_none(),
        );
        let camera = start.camera(&scene, &options, size);
        let mut session = Self::new(gpu, scene, camera, workers, options)?;
        session.set_options(options);
        Ok(Self { started, ..session })
    }

    /// Switches to another scene and resets the camera. Returns the old scene and its chunks, which
    /// are slow to drop, so that the caller can drop them on another thread.
    pub fn open_scene(&mut self, scene: Scene, setup: &Setup) -> Result<impl Send + use<>> {
        ensure_size_fits(self.renderer.gpu(), setup.size)?;
        let old_scene = self.replace_scene(scene)?;
        self.reset_view(setup)?;
        Ok(old_scene)
    }

    /// Takes the options and the camera from `setup` and the scene's defaults, as a new session does. The
    /// meshes that the new view can use are kept.
    pub fn reset_view(&mut self, setup: &Setup) -> Result<()> {
        let &Setup { ref choices, start, size, .. } = setup;
        ensure_size_fits(self.renderer.gpu(), size)?;
        let options = Options::new(
            &self.scene,
            choices,
            self.default_quality,
            size,
            start.position.is_none(),
        );
        let camera = start.camera(&self.scene, &options, size);
        self.camera = camera;
        self.home = camera;
        self.pivot = None;
        self.started = Instant::now();
        self.ready = None;
        self.renderer.reset_history();
        self.set_options(options);
        Ok(())
    }

    /// Swaps in another scene and keeps the camera. Returns the old scene and its chunks.
    pub(super) fn replace_scene(&mut self, scene: Scene) -> Result<impl Send + use<>> {
        let world = World::new(scene.source.clone(), self.workers)?;
        self.renderer.clear();
        self.camera_material = AIR;
        self.is_camera_material_current = false;
        self.frozen = None;
        self.cut = None;
        let old = (replace(&mut self.world, world), replace(&mut self.scene, Arc::new(scene)));
        self.query_handler = query_handler(self.scene.clone(), self.workers.instructions);
        Ok(old)
    }

    /// Moves the camera by `shift` to follow a scene that has moved, and keeps the last frame on
    /// screen until the new view is complete.
    pub(super) fn shift_and_hold(&mut self, shift: DVec3) {
        self.camera.position += shift;
        self.pivot = self.pivot.map(|pivot| pivot + shift);
        self.held_until = Some(Instant::now() + MAX_HOLD);
    }

    /// The streamed chunks of the scene.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Sends a query to the workers. `T` must be the answer type that the query's variant
    /// documents.
    pub(super) fn ask<T>(&self, query: &Query, priority: QueryPriority) -> PendingQuery<T> {
        self.world.query(query, self.query_handler.clone(), priority)
    }

    /// Hands jobs to remote workers, as many as they have room for. This is for sessions without
    /// threads, as in a browser.
    pub fn relay(&mut self, relay: &mut RemotePool) {
        self.remote_workers = relay.worker_count();
        self.world.dispatch_remote(relay, self.cut);
    }

    /// The renderer that draws the scene.
    pub fn renderer(&self) -> &Renderer {
        &self.renderer
    }

    /// The scene that is being shown.
    pub fn scene(&self) -> &Arc<Scene> {
        &self.scene
    }

    /// The settings of the threads that build chunks.
    pub fn workers(&self) -> WorkerSettings {
        self.workers
    }

    /// The current settings of the view.
    pub fn options(&self) -> Options {
        self.options
    }

    /// Changes the settings of the view, and applies their field of view and projection to the
    /// camera.
    pub fn set_options(&mut self, options: Options) {
        self.frozen = options.is_frozen.then(|| self.frozen.unwrap_or(self.camera));
        self.options = options;
        self.move_to(self.camera, self.velocity);
    }

    /// The camera that frames are drawn from.
    pub fn camera(&self) -> Camera {
        self.camera
    }

    /// Moves the camera. Its field of view and projection still come from the options. `velocity`
    /// is in voxels per second, and lets streaming load ahead.
    pub fn move_to(&mut self, camera: Camera, velocity: DVec3) {
        let camera = self.options.map.map_or(camera, |height| {
            let ground = match self.scene.surroundings {
                Surroundings::Land(sea) => sea,
                Surroundings::Model(extent) => extent.centre().y,
                Surroundings::Void => 0.0,
            };
            Camera {
                position: camera.position.with_y(ground + height),
                yaw: 0.0,
                pitch: -90.0,
                ..camera
            }
        });
        self.is_camera_material_current &= camera.position == self.camera.position;
        self.camera =
            Camera { position: clamp_position(camera.position), fov: self.options.fov, ..camera };
        self.velocity = velocity;
        let distance = || self.options.ortho.then(|| self.camera.position.distance(self.focus()));
        self.camera.ortho_distance = self.options.map.or_else(distance);
    }

    /// The point that the camera orbits, or the centre of the map. `None` when flying or walking.
    pub fn pivot(&self) -> Option<DVec3> {
        self.options.map.map(|height| self.camera.position - height * DVec3::Y).or(self.pivot)
    }

    /// Sets the point that the camera orbits. With `None`, the camera turns on the spot.
    pub fn set_pivot(&mut self, pivot: Option<DVec3>) {
        self.pivot = pivot;
    }

    /// The point that the camera looks at: the pivot if there is one. Otherwise it lies straight
    /// ahead, as far away as the model's centre, or in a world about where the line of sight meets
    /// sea level.
    pub fn focus(&self) -> DVec3 {
        let eye = self.camera.position;
        let forward = self.camera.forward();
        let distance = match (self.pivot(), self.scene.outline(), self.scene.surroundings) {
            (Some(pivot), ..) => return pivot,
            (_, Some(outline), _) => (outline.centre - eye).dot(forward),
            (.., Surroundings::Land(sea)) => {
                ((eye.y - sea).abs() / forward.y.abs().max(0.25)).max(32.0)
            }
            _ => 32.0,
        };
        // Keep the point within the world's coordinate limit, even if that brings it nearer to the
        // camera.
        let room =
            (POSITION_LIMIT - eye * forward.signum()) / forward.abs().max(DVec3::splat(1e-9));
        eye + forward * distance.min(room.min_element()).max(2.0)
    }

    /// Sets the animation time for ripples, plants and clouds, in seconds.
    pub fn set_seconds(&mut self, seconds: f32) {
        self.seconds = seconds;
    }

    /// The current render scale, as a fraction of the output's width.
    pub fn scale(&self) -> f32 {
        match self.options.scale {
            RenderScale::Auto => self.auto_scale,
            RenderScale::Fixed(share) => share,
        }
    }

    /// Whether the render scale is the one that is used while the camera is still.
    pub fn is_full_size(&self) -> bool {
        self.scale() == self.options.scale.at_rest()
    }

    /// Sets the screen's refresh rate for dynamic resolution. Without this call, the rate is
    /// estimated from frame times.
    pub fn set_refresh_rate(&mut self, hertz: f32) {
        self.pacer.set_rate(hertz);
    }

    /// How long the first complete view took to load, or `None` while it is still loading.
    pub fn load_time(&self) -> Option<Duration> {
        self.ready
    }

    /// The material around the camera if that is a kind of water, and otherwise air. Picking rays
    /// pass through this material, and digging fills holes with it.
    pub(super) fn fluid_around(&self) -> u8 {
        if self.world.source().palette()[self.camera_material].is_water() {
            self.camera_material
        } else {
            AIR
        }
    }

    /// Whether the frame is rendered as seen from air, from under water or from inside a solid.
    pub fn medium(&self) -> CameraMedium {
        match self.world.source().palette()[self.camera_material] {
            _ if self.camera_material == AIR || self.options.ortho => CameraMedium::Air,
            material if material.is_water() => CameraMedium::Water,
            material if material.is_translucent() => CameraMedium::Air,
            _ => CameraMedium::Solid,
        }
    }

    /// Whether everything in the view has loaded.
    pub fn is_complete(&self) -> bool {
        self.world.is_complete() && self.is_camera_material_current && self.cut == self.options.cut
    }

    /// Whether the picture is finished, and has nothing in it that moves.
    pub(super) fn is_at_rest(&self) -> bool {
        let has_animated_textures = || {
            let mut sprites = self.world.catalogue().into_iter().flat_map(|it| &it.sprites);
            sprites.any(|sprite| sprite.image.frames().len() > 1)
        };
        let is_object = self.scene.object_bounds().is_some();
        let is_traced = self.options.settings.trace.is_some();
        let is_still =
            is_traced || self.options.map.is_some() || is_object && !has_animated_textures();
        is_still
            && self.is_complete()
            && self.is_full_size()
            && self.streamed_camera == self.camera
            && self.renderer.is_converged()
    }

    /// Warnings for the user about what is missing from the view or unusual in it. It never blocks.
    pub fn notes(&self) -> Vec<Note> {
        let is_empty = self.world.is_complete() && self.world.totals().chunks == 0;
        let own_note = match self.world.budget_fit() {
            _ if self.renderer.is_trace_cut_short() => {
                Some("the farthest voxels are not traced, to fit the memory budget")
            }
            BudgetFit::Coarsened => Some("far detail is left out, to fit the memory budget"),
            BudgetFit::Whole if is_empty && self.scene.object_bounds().is_none() => {
                Some("there are no blocks to show")
            }
            _ => None,
        };
        let mut notes = self.world.notes();
        notes.extend(own_note.map(|text| text.to_owned().into()));
        notes
    }

    /// Continues on another GPU device after the last one was lost. All meshes are rebuilt.
    pub fn replace_gpu(&mut self, gpu: Gpu) {
        self.renderer = Renderer::new(gpu);
        self.world.forget_meshes();
    }

    /// Uploads finished meshes and queues work for the current camera and options. Call it once per
    /// frame. It never blocks.
    pub fn stream(&mut self) -> Result<()> {
        if !self.renderer.gpu().capabilities.vertex_pulling {
            self.options.meshing.draw_mode = DrawMode::Vertices;
        }
        let mut range = self.options.range;
        let is_traced = self.options.settings.trace.is_some();
        if is_traced {
            ensure!(self.renderer.gpu().capabilities.can_trace(), CANNOT_TRACE);
            self.options.meshing.draw_mode = DrawMode::Quads;
            range.budget /= TRACED_BYTES_PER_MESH_BYTE;
        }
        if is_traced && !self.renderer.arena().keeps_copies {
            self.renderer.clear();
            self.world.forget_meshes();
            self.shift_and_hold(DVec3::ZERO);
        }
        // Copies are kept from then on, so that switching the tracer on again loads nothing.
        self.renderer.arena_mut().keeps_copies |= is_traced;
        if self.cut != self.options.cut {
            self.restart_world()?;
        }
        let (camera, velocity) =
            self.frozen.map_or((self.camera, self.velocity), |camera| (camera, DVec3::ZERO));
        if self.streamed_camera != self.camera {
            self.pacer.camera_moved();
        }
        self.streamed_camera = self.camera;
        self.auto_scale = self.pacer.scale();
        let lens = self.options.pixels.map_or(LodLens::default(), |size| {
            let lens = if self.options.map.is_some() { lod::map_lens } else { lod::lens };
            lens(&camera, size, self.options.range.detail, self.scale().into())
        });
        let observer = Observer { eye: camera.position, forward: camera.forward(), velocity, lens };
        self.world.set_light_coverage(self.light_coverage(camera.position));
        self.world.update(observer, range, self.options.meshing, self.renderer.arena_mut())?;
        for relit in self.world.take_light_updates().iter() {
            self.renderer.update_light(relit);
        }
        let Camera { position, yaw, pitch, .. } = self.camera;
        // An orthographic view is always drawn as if from air, so no voxel has to be read.
        let medium =
            if self.options.ortho { Some(AIR) } else { self.world.material_around(position) };
        self.camera_material = medium.unwrap_or(self.camera_material);
        self.is_camera_material_current = medium.is_some();
        if self.is_complete() {
            self.held_until = None;
            self.ready.get_or_insert_with(|| self.started.elapsed());
        }
        if let Some(editor) = &self.scene.editor {
            editor.set_camera(CameraPose { position, look: (yaw, pitch) });
        }
        Ok(())
    }

    /// Drops all meshes and pending jobs, and streams the scene again, cropped as the options say.
    /// The last frame stays on screen meanwhile.
    pub fn restart_world(&mut self) -> Result<()> {
        let source = Cropped::wrap(self.scene.source.clone(), self.options.cut);
        self.world = World::new(source, self.workers)?;
        self.cut = self.options.cut;
        self.renderer.clear();
        self.shift_and_hold(DVec3::ZERO);
        Ok(())
    }

    /// The region to compute voxel light for: a whole model if it is small enough, and otherwise
    /// the surroundings of the camera or of the point that it looks at.
    fn light_coverage(&self, eye: DVec3) -> Option<LightCoverage> {
        let settings = self.options.settings;
        if !settings.has(Effect::Light) || settings.trace_output != TraceOutput::Preview {
            return None;
        }
        let model = self.cut.or(self.scene.object_bounds());
        let is_outside = self.pivot.is_some()
            || self.options.ortho
            || model.is_some_and(|model| model.distance_to(eye) > 62.0);
        let near = || {
            LightCoverage::around(
                if is_outside { self.focus() } else { eye },
                self.world.light_coverage(),
            )
        };
        model
            .and_then(LightCoverage::containing)
            .or_else(|| (self.velocity.length() < MAX_LIT_SPEED).then(near))
    }

    /// Returns an error if even the coarsest view does not fit the memory budget.
    pub fn ensure_fit(&self) -> Result<()> {
        match self.world.budget_fit() {
            BudgetFit::Impossible(shortage) => Err(shortage.into()),
            BudgetFit::Whole | BudgetFit::Coarsened => Ok(()),
        }
    }

    /// Compiles every render pipeline that the current options may need, so that no later frame has
    /// to compile one.
    pub fn prepare(&mut self, format: wgpu::TextureFormat) {
        self.renderer.prepare(
            &self.options.settings,
            SceneFeatures {
                is_model: self.scene.object_bounds().is_some(),
                has_blocks: self.scene.has_blocks(),
                has_wide_palette: self.scene.source.palette().is_wide(),
            },
            self.options.meshing.draw_mode,
            format,
        );
    }

    /// Submits one frame to the GPU. `overlay` can record commands that draw on top of it, such as
    /// the HUD.
    pub fn draw(&mut self, output: Output, overlay: impl FnOnce(&mut wgpu::CommandEncoder)) {
        self.draw_at(self.scale(), output, overlay);
    }

    /// Like [`draw`](Self::draw), at a given render scale.
    pub(super) fn draw_at(
        &mut self,
        scale: f32,
        output: Output,
        overlay: impl FnOnce(&mut wgpu::CommandEncoder),
    ) {
        // A model in studio lighting (white light, with no time of day) is not animated, unless it
        // has Minecraft blocks, whose textures can be animated.
        let is_still = self.options.settings.studio
            && self.scene.object_bounds().is_some()
            && !self.scene.has_blocks();
        let frame = Frame {
            camera: self.camera,
            scale,
            frozen_camera: self.frozen,
            chunks: self.world.drawn_chunks(),
            palette: self.world.source().palette(),
            blocks: self.scene.source.catalogue(),
            light_coverage: self.world.light_coverage(),
            view_distance: self.options.range.distance_from(self.camera.position),
            surroundings: self.scene.surroundings,
            medium: self.medium(),
            seconds: if is_still { 0.0 } else { self.seconds },
            is_complete: self.is_complete(),
            memory_budget: self.options.range.budget,
            is_held: self.held_until.is_some_and(|until| Instant::now() < until),
        };
        self.renderer.draw(&frame, &self.options.settings, output, overlay);
    }

    /// Records that a frame ended `interval` after the previous frame. Returns the GPU times of the
    /// frames that have finished since the last call. GPU times arrive a frame late.
    pub fn end_frame(&mut self, interval: Duration) -> Vec<GpuTimes> {
        let finished = Vec::from_iter(self.renderer.finished_frames());
        let timed = Vec::from_iter(finished.iter().map(|times| (times.scale, times.total())));
        self.pacer
            .end_frame(interval, self.renderer.gpu().capabilities.timestamps.then_some(&timed));
        finished
    }
}
