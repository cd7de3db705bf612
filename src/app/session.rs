//! A world, a renderer and the settings between them. The window and the headless commands make
//! their frames with the same two calls: [`Session::stream`] and [`Session::draw`].

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use glam::{DVec3, UVec2, UVec3};

use super::cli::SceneFlags;
use super::quality::Quality;
use super::scene::Scene;
use super::start::Start;
use crate::edit::Pose;
use crate::render::{Camera, Canvas, Effects, Gpu, Output, Picture, Renderer, Scenery, Settings};
use crate::voxel::Pattern;
use crate::world::{Form, Range, Style, Viewer, Workers, World};

pub(super) struct Session {
    pub world: World,
    pub renderer: Renderer,
    pub scene: Scene,
    pub workers: Workers,
    pub camera: Camera,
    /// In voxels a second.
    pub velocity: DVec3,
    /// While culling is frozen, the camera that it and streaming still follow.
    pub frozen: Option<Camera>,
    pub range: Range,
    /// The range to go back to when terrain replaces a model.
    terrain_range: Range,
    pub style: Style,
    pub settings: Settings,
    /// The clock that moves ripples and clouds.
    pub seconds: f32,
    started: Instant,
    /// How long the first complete view took.
    pub ready: Option<Duration>,
}

impl Session {
    pub fn new(gpu: Gpu, scene: Scene, flags: &SceneFlags) -> Result<Self> {
        let started = Instant::now();
        let limit = gpu.device.limits().max_texture_dimension_2d;
        ensure!(
            flags.size().max_element() <= limit,
            "this adapter draws at most {limit} pixels a side"
        );
        let quality =
            flags.quality.unwrap_or(Quality::for_adapter(gpu.adapter.get_info().device_type));
        let (preset, meshing) = (quality.preset(), &flags.meshing);
        let workers =
            Workers { threads: meshing.threads(), instructions: meshing.simd.unwrap_or_default() };
        let world = World::new(scene.source(), workers)?;
        let terrain_range = Range {
            distance: preset.distance,
            detail: preset.detail,
            budget: flags.memory_budget << 20,
        };
        let with_flags = |range: Range| Range {
            distance: flags.view_distance.unwrap_or(range.distance),
            detail: flags.detail.unwrap_or(range.detail),
            ..range
        };
        Ok(Self {
            camera: Start { position: flags.position, look: flags.look }.camera(
                &scene,
                &world,
                flags.fov,
                flags.size(),
            ),
            velocity: DVec3::ZERO,
            frozen: None,
            range: with_flags(range_for(&scene, terrain_range)),
            terrain_range: with_flags(terrain_range),
            world,
            renderer: Renderer::new(gpu),
            scene,
            workers,
            style: Style { algorithm: meshing.mesher, ao: !meshing.no_ao, form: flags.draw },
            settings: Settings {
                view: flags.view,
                wireframe: flags.wireframe,
                effects: preset.effects,
                cascades: preset.cascades,
                hour: flags.time,
                occlusion: !flags.no_occlusion,
            },
            seconds: 0.0,
            started,
            ready: None,
        })
    }

    /// Moves to the start of another scene. The caller has kept the edits of this one.
    pub fn show(&mut self, scene: Scene, size: UVec2) -> Result<()> {
        self.world = World::new(scene.source(), self.workers)?;
        self.renderer.arena.clear();
        if let Scene::Terrain(_) = self.scene {
            self.terrain_range = self.range;
        }
        self.range = range_for(&scene, Range { budget: self.range.budget, ..self.terrain_range });
        self.camera = Start::default().camera(&scene, &self.world, self.camera.fov, size);
        (self.scene, self.frozen) = (scene, None);
        Ok(())
    }

    /// Asks less of a device that has run out of memory.
    pub fn economise(&mut self) {
        self.range.budget = (self.world.totals().bytes / 2).max(1 << 20);
        self.settings.effects =
            Effects { shadows: false, multisampling: false, ..self.settings.effects };
    }

    /// The material that the camera is in.
    pub fn medium(&self) -> u8 {
        self.world.voxel(self.camera.position.floor().as_ivec3())
    }

    /// Carries on with another device, after the last one was lost.
    pub fn replace_gpu(&mut self, gpu: Gpu) {
        self.renderer = Renderer::new(gpu);
        self.world.forget_meshes();
    }

    /// Brings the meshes one step closer to the present camera and settings.
    pub fn stream(&mut self) -> Result<()> {
        if !self.renderer.gpu().abilities.pulling {
            self.style.form = Form::Vertices;
        }
        let (camera, velocity) =
            self.frozen.map_or((self.camera, self.velocity), |camera| (camera, DVec3::ZERO));
        let viewer = Viewer { eye: camera.position, forward: camera.forward(), velocity };
        self.renderer.arena.budget = self.range.budget;
        self.world.update(viewer, self.range, self.style, &mut self.renderer.arena)?;
        if self.world.is_complete() {
            self.ready.get_or_insert_with(|| self.started.elapsed());
        }
        if let Some(saver) = self.scene.saver() {
            saver.set_camera(Pose {
                position: self.camera.position,
                look: (self.camera.yaw, self.camera.pitch),
            });
        }
        self.scene.check()
    }

    /// Streams without drawing until the view is complete.
    pub fn load(&mut self) -> Result<()> {
        loop {
            self.stream()?;
            // Uploads hold their staging memory until something is submitted.
            self.renderer.gpu().queue.submit([]);
            self.renderer.gpu().check()?;
            if self.world.is_complete() {
                return Ok(());
            }
            std::thread::sleep(Duration::from_millis(4));
        }
    }

    pub fn draw(&mut self, output: Output, overlay: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let palette = self.world.source().palette();

        let scenery = Scenery {
            camera: self.camera,
            frozen: self.frozen,
            shown: self.world.shown(),
            palette,
            reach: self.range.reach(self.camera.position),
            haze: matches!(self.scene, Scene::Terrain(_)),
            underwater: palette[self.medium()].pattern == Pattern::Water,
            seconds: self.seconds,
        };
        self.renderer.draw(&scenery, &self.settings, output, overlay);
    }

    /// Draws the present view with no HUD, and waits for it.
    pub fn picture(&mut self, size: UVec2) -> Result<Picture> {
        let canvas = Canvas::new(self.renderer.gpu(), size);
        self.draw(canvas.output(), |_| ());
        Ok(canvas.read(self.renderer.gpu())?)
    }
}

/// A model is shown whole and at full detail, for as long as the memory budget allows.
fn range_for(scene: &Scene, terrain: Range) -> Range {
    let Scene::Model { levels, .. } = scene else { return terrain };
    let across = UVec3::from(levels.model().size()).as_dvec3().length().ceil();
    Range {
        distance: (16.0 * across).max(1_048_576.0),
        detail: (8.0 * across).max(4096.0),
        ..terrain
    }
}
