//! A world and a renderer, for taking pictures and comparing them.

use std::sync::{Arc, LazyLock};

use bitvox::internal::*;
use glam::{DVec3, UVec2, Vec3};

use crate::rig::{at_rest, until, workers};

pub const SIZE: UVec2 = UVec2::new(256, 192);

/// One device for all tests. With no adapter they fail.
pub static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless(Abilities::ALL).unwrap());

pub struct Stage {
    pub world: World,
    pub renderer: Renderer,
    pub canvas: Canvas,
    pub camera: Camera,
    pub frozen: Option<Camera>,
    pub range: Range,
    pub style: Style,
    pub settings: Settings,
    pub underwater: bool,
}

impl Stage {
    /// At full detail, at noon, with no effects.
    pub fn new(source: Arc<dyn Source>) -> Self {
        Self::on(&GPU, source)
    }

    pub fn on(gpu: &Gpu, source: Arc<dyn Source>) -> Self {
        Self {
            world: World::new(source, workers(2)).unwrap(),
            renderer: Renderer::new(gpu.clone()),
            canvas: Canvas::new(gpu, SIZE),
            camera: Camera { position: DVec3::ZERO, yaw: 0.0, pitch: 0.0, fov: 70.0 },
            range: Range { distance: 4096.0, detail: 4096.0, budget: 64 << 20 },
            frozen: None,
            style: Style::default(),
            settings: Settings { cascades: 2, hour: 12.0, occlusion: true, ..Settings::default() },
            underwater: false,
        }
    }

    /// At the start of a seed's terrain.
    pub fn terrain(seed: u64, distance: f64, detail: f64) -> Self {
        let terrain = Arc::new(Terrain::new(seed));
        let (position, heading) = terrain.viewpoint();
        let mut stage = Self::new(terrain);
        stage.range = Range { distance, detail, ..stage.range };
        stage.aim(position.to_array(), Camera::yaw_towards(heading), -10.0);
        stage
    }

    pub fn aim(&mut self, position: [f64; 3], yaw: f64, pitch: f64) -> &mut Self {
        self.camera = Camera { position: position.into(), yaw, pitch, ..self.camera };
        self
    }

    pub fn step(&mut self) {
        let viewer = at_rest(self.camera.position);
        self.renderer.arena.budget = self.range.budget;
        self.world.update(viewer, self.range, self.style, &mut self.renderer.arena).unwrap();
    }

    /// Draws whatever is loaded.
    pub fn frame(&mut self) -> Picture {
        let scenery = Scenery {
            camera: self.camera,
            frozen: self.frozen,
            shown: self.world.shown(),
            palette: self.world.source().palette(),
            reach: self.range.reach(self.camera.position),
            haze: false,
            underwater: self.underwater,
            seconds: 0.0,
        };
        self.renderer.draw(&scenery, &self.settings, self.canvas.output(), |_| ());
        self.canvas.read(self.renderer.gpu()).unwrap()
    }

    /// Draws the complete view.
    pub fn shoot(&mut self) -> Picture {
        until("a complete view", || {
            self.step();
            self.world.is_complete()
        });
        self.frame()
    }
}

/// The share of pixels in which some channel differs by more than `levels`.
pub fn difference(a: &Picture, b: &Picture, levels: u8) -> f64 {
    assert_eq!(a.size, b.size);
    let differs = |(a, b): &(&[u8; 3], &[u8; 3])| (0..3).any(|c| a[c].abs_diff(b[c]) > levels);
    a.pixels.iter().zip(&b.pixels).filter(differs).count() as f64 / a.pixels.len() as f64
}

/// The colour at some pixels right of and below the middle.
pub fn pixel(picture: &Picture, right: i32, down: i32) -> Vec3 {
    let at = (picture.size / 2).saturating_add_signed([right, down].into());
    Vec3::from(picture.pixels[(at.x + at.y * picture.size.x) as usize].map(f32::from))
}

/// The black pixels of a picture of the coverage view.
pub fn holes(pixels: &[[u8; 3]]) -> usize {
    pixels.iter().filter(|pixel| pixel[0] < 128).count()
}
