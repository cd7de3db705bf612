//! Flies to 12 views under a magenta sky, and fails if any of it shows through the ground.

use bevy::{prelude::*, render::view::screenshot::*};

use crate::{Eye, world::Chunks, world::stream};

pub fn plugin(app: &mut App) {
    app.insert_resource(ClearColor(Color::srgb(1.0, 0.0, 1.0))).add_observer(count);
    app.add_systems(Update, fly.after(stream));
}

/// Stays at each view for four frames in which no chunk is missing, and captures the last.
fn fly(mut commands: Commands, mut eye: Eye, chunks: Res<Chunks>, mut frame: Local<u32>) {
    let view = (*frame / 4) as f32;
    eye.translation = Vec3::new(37.3 * view - 200.0, 48.0, -21.7 * view);
    // The camera looks down so far that the lower half of the picture is all ground.
    eye.rotation = Quat::from_euler(EulerRot::YXZ, 0.9 * view + 0.3, -0.5, 0.0);
    if chunks.jobs.is_empty() {
        *frame += 1;
        if frame.is_multiple_of(4) {
            commands.spawn(Screenshot::primary_window());
        }
    }
}

fn count(shot: On<ScreenshotCaptured>, mut commands: Commands, mut seen: Local<Vec<usize>>) {
    let pixels = shot.image.data.as_deref().unwrap_or_default().as_chunks::<4>().0;
    // No block is purple, so this also finds the sky behind water.
    let is_sky = |pixel: &&[u8; 4]| pixel[0].min(pixel[2]).saturating_sub(pixel[1]) > 30;
    assert!(pixels.iter().any(|pixel| is_sky(&pixel)), "the picture has no sky, so it is blank");
    seen.push(pixels[pixels.len() / 2..].iter().filter(is_sky).count());
    if seen.len() == 12 {
        println!("Background pixels below the horizon in each view: {:?}", *seen);
        commands.write_message(AppExit::from_code(seen.iter().any(|&count| count > 0).into()));
    }
}
