//! A world, a renderer and the settings between them. The window and the headless commands make
//! their frames with the same two calls: [`Session::stream`] and [`Session::draw`].

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use glam::{DVec2, DVec3, IVec3, UVec2};

use super::cli::SceneFlags;
use super::quality::Quality;
use super::values::Position;
use crate::render::{Camera, Canvas, Gpu, Output, Picture, Renderer, Scenery, Settings};
use crate::terrain::Terrain;
use crate::voxel::{AIR, Pattern};
use crate::world::{Form, Range, Style, Viewer, Workers, World};

const DEFAULT_SEED: u64 = 1;

pub(super) struct Session {
    pub world: World,
    pub renderer: Renderer,
    pub terrain: Arc<Terrain>,
    pub seed: u64,
    pub workers: Workers,
    pub camera: Camera,
    /// In voxels a second.
    pub velocity: DVec3,
    pub range: Range,
    pub style: Style,
    pub settings: Settings,
    /// The clock that moves ripples and clouds.
    pub seconds: f32,
    started: Instant,
    /// How long the first complete view took.
    pub ready: Option<Duration>,
}

impl Session {
    pub fn new(gpu: Gpu, flags: &SceneFlags) -> Result<Self> {
        let started = Instant::now();
        let limit = gpu.device.limits().max_texture_dimension_2d;
        ensure!(
            flags.size.max_element() <= limit,
            "this adapter draws at most {limit} pixels a side"
        );
        let quality =
            flags.quality.unwrap_or(Quality::for_adapter(gpu.adapter.get_info().device_type));
        let (preset, meshing) = (quality.preset(), &flags.meshing);
        let workers =
            Workers { threads: meshing.threads(), instructions: meshing.simd.unwrap_or_default() };
        let seed = flags.seed.unwrap_or(DEFAULT_SEED);
        let terrain = Arc::new(Terrain::new(seed));
        let mut session = Self {
            world: World::new(terrain.clone(), workers)?,
            renderer: Renderer::new(gpu),
            terrain,
            seed,
            workers,
            camera: Camera { position: DVec3::ZERO, yaw: 0.0, pitch: -10.0, fov: flags.fov },
            velocity: DVec3::ZERO,
            range: Range {
                distance: flags.view_distance.unwrap_or(preset.distance),
                detail: flags.detail.unwrap_or(preset.detail),
                budget: flags.memory_budget << 20,
            },
            style: Style { algorithm: meshing.mesher, ao: !meshing.no_ao, form: flags.draw },
            settings: Settings {
                view: flags.view,
                wireframe: flags.wireframe,
                effects: preset.effects,
                cascades: preset.cascades,
                hour: flags.time,
            },
            seconds: 0.0,
            started,
            ready: None,
        };
        match flags.position {
            Some(Position::Exactly(position)) => session.camera.position = position,
            Some(Position::Above(place)) => session.camera.position = session.above(place),
            None => session.go_to_start(),
        }
        if let Some(look) = flags.look {
            (session.camera.yaw, session.camera.pitch) = look;
        }
        Ok(session)
    }

    fn go_to_start(&mut self) {
        let (position, heading) = self.terrain.viewpoint();
        self.camera =
            Camera { position, yaw: Camera::yaw_towards(heading), pitch: -4.0, ..self.camera };
    }

    /// The point 40 voxels above whatever is highest at a place.
    fn above(&self, place: DVec2) -> DVec3 {
        let column = place.floor().as_ivec2();
        let ceiling = self.world.source().ceiling(column);
        let filled = |&y: &i32| self.world.voxel(IVec3::new(column.x, y - 1, column.y)) != AIR;
        let top = (ceiling - 2048..=ceiling).rev().find(filled).unwrap_or(ceiling);
        DVec3::new(place.x, f64::from(top) + 40.0, place.y)
    }

    /// Moves to the start of another world.
    pub fn set_seed(&mut self, seed: u64) -> Result<()> {
        let terrain = Arc::new(Terrain::new(seed));
        self.world = World::new(terrain.clone(), self.workers)?;
        self.renderer.arena.clear();
        (self.terrain, self.seed) = (terrain, seed);
        self.go_to_start();
        Ok(())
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
        let viewer = Viewer {
            eye: self.camera.position,
            forward: self.camera.forward(),
            velocity: self.velocity,
        };
        self.renderer.arena.budget = self.range.budget;
        self.world.update(viewer, self.range, self.style, &mut self.renderer.arena)?;
        if self.world.is_complete() {
            self.ready.get_or_insert_with(|| self.started.elapsed());
        }
        Ok(())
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
        let around = self.world.voxel(self.camera.position.floor().as_ivec3());
        let scenery = Scenery {
            camera: self.camera,
            shown: self.world.shown(),
            palette,
            reach: self.range.reach(self.camera.position),
            haze: true,
            underwater: palette[around].pattern == Pattern::Water,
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
