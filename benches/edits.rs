//! From an edit to its meshes, and opening a large world: `cargo bench --bench edits`.

mod support;

use std::sync::Arc;
use std::time::Duration;

use bitvox::internal::*;
use glam::{IVec3, Vec3Swizzles};
use support::{Streamer, median, milliseconds, rank};

/// Digs and builds on the ground near the camera. The time runs until the last mesh has been
/// handed to the store, and includes the frame thread's two updates.
fn strokes() {
    let edits = Arc::new(Edits::new(1));
    let eye = edits.terrain().viewpoint().0;
    let mut streamer = Streamer::new(edits.clone(), 2, eye, 65_536.0);
    streamer.settle(Duration::from_millis(4));
    let mut random = fastrand::Rng::with_seed(1);
    println!("radius  median ms   p90 ms   max ms");
    for radius in [0, 8, 32, 64] {
        let mut times = Vec::new();
        for turn in 0..200 {
            let place =
                eye.as_ivec3() + IVec3::new(random.i32(-100..100), 0, random.i32(-100..100));
            let centre = place.with_y(edits.terrain().height(place.xz()) as i32 - 2);
            let material = if turn % 2 == 0 && Sampler::new(&*edits).voxel(centre) != Some(0) {
                0
            } else {
                materials::WOOD
            };
            times.push(milliseconds(|| {
                edits.submit(Edit::Paint(Stroke::ball(centre, radius, material)));
                streamer.step();
                while streamer.world.is_changing() {
                    std::thread::sleep(Duration::from_micros(20));
                    streamer.step();
                }
            }));
            edits.submit(Edit::Undo);
            streamer.settle(Duration::from_millis(1));
        }
        let [middle, high, most] = [0.5, 0.9, 1.0].map(|share| rank(times.iter().copied(), share));
        println!("{radius:<6}{middle:>11.2}{high:>9.2}{most:>9.2}");
    }
}

fn opening() {
    let (folder, edits) = (tempfile::TempDir::new().unwrap(), Arc::new(Edits::new(1)));
    let path = folder.path().join("world");
    let saver = Saver::start(edits.clone(), path.clone()).unwrap();
    for chunk in 0..10_000 {
        let place = IVec3::new(chunk % 100, 0, chunk / 100) * 62 + 31;
        let centre = place.with_y(edits.terrain().height(place.xz()) as i32);
        edits.submit(Edit::Paint(Stroke::ball(centre, 4, materials::LAMP)));
    }
    saver.flush().unwrap();
    drop((saver, edits));
    let time = median((0..5).map(|_| milliseconds(|| Edits::open(&path, Access::Write).unwrap())));
    println!(
        "\na ball in each of 10,000 surface chunks: {} MiB, opens in {time:.0} ms",
        path.metadata().unwrap().len() >> 20
    );
}

fn main() {
    strokes();
    opening();
}
