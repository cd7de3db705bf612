//! What occlusion culling saves and costs: `cargo bench --bench frame`. It needs an adapter.
//!
//! Each place is seen in four directions on five seeds, at 1280×720, `--detail 256` and a view
//! distance of 65,536, with no effects. Frames with and without culling take turns.

mod support;

use std::sync::Arc;
use std::time::Duration;

use bitvox::InstructionSet;
use bitvox::internal::*;
use glam::{DVec3, IVec2, IVec3, UVec2, Vec3Swizzles};
use support::{median, milliseconds};

const RANGE: Range = Range { distance: 65_536.0, detail: 256.0, budget: 1 << 30 };

/// The first point of a grid east of `start`, `rise` above the ground, with air round it.
fn find_air(world: &World, terrain: &Terrain, start: IVec2, rise: i32) -> DVec3 {
    let places = (0..).map(|step| start + IVec2::new(step / 16, step % 16) * 8);
    let mut points = places.map(|at| IVec3::new(at.x, terrain.height(at) as i32 + rise, at.y));
    let is_clear = |&point: &IVec3| {
        IVec3::AXES.iter().all(|&axis| (-2..=2).all(|step| world.voxel(point + axis * step) == 0))
    };
    points.find(is_clear).expect("the terrain is endless").as_dvec3()
}

/// Milliseconds a frame and quads drawn: with culling, and without.
fn compare(gpu: &Gpu, seed: u64, rise: i32) -> [[f64; 2]; 2] {
    let terrain = Arc::new(Terrain::new(seed));
    let workers = Workers { threads: 2, instructions: InstructionSet::default() };
    let mut world = World::new(terrain.clone(), workers).unwrap();
    let eye = find_air(&world, &terrain, terrain.viewpoint().0.as_ivec3().xz(), rise);
    let (mut renderer, canvas) =
        (Renderer::new(gpu.clone()), Canvas::new(gpu, UVec2::new(1280, 720)));
    renderer.arena.budget = RANGE.budget;
    let viewer = Viewer { eye, forward: DVec3::X, velocity: DVec3::ZERO };
    while !world.is_complete() {
        world.update(viewer, RANGE, Style::default(), &mut renderer.arena).unwrap();
        std::thread::sleep(Duration::from_millis(4));
    }

    let mut sums = [[0.0; 2]; 2];
    for yaw in [0.0, 90.0, 180.0, 270.0] {
        let scenery = Scenery {
            camera: Camera { position: eye, yaw, pitch: -5.0, fov: 70.0 },
            frozen: None,
            shown: world.shown(),
            palette: terrain.palette(),
            reach: RANGE.reach(eye),
            haze: true,
            underwater: false,
            seconds: 0.0,
        };
        for (occlusion, [time, quads]) in [true, false].into_iter().zip(&mut sums) {
            let settings = Settings { occlusion, hour: 12.0, cascades: 2, ..Settings::default() };
            let mut frame = || {
                renderer.draw(&scenery, &settings, canvas.output(), |_| ());
                gpu.finish().unwrap();
            };
            frame();
            *time += median((0..3).map(|_| milliseconds(&mut frame))) / 4.0;
            *quads += renderer.quads_drawn() as f64 / 4.0;
        }
    }
    sums
}

fn main() {
    let gpu = Gpu::headless(Abilities::ALL).unwrap();
    println!("{}\nplace    seed  without: ms    quads | with: time  quads", gpu.name());
    for (place, rise) in [("ground", 3), ("cave", -25), ("air", 900)] {
        for seed in 1..=5 {
            let [with, [time, quads]] = compare(&gpu, seed, rise);
            println!(
                "{place:<9}{seed:<4}{time:>13.0}{quads:>9.0} | {:>9.2}× {:>5.2}×",
                with[0] / time,
                with[1] / quads
            );
        }
    }
}
