//! A small game on bitvox-mesh: an endless world to walk through, dig and build in.
//! With `--flight` it looks for cracks instead, and `--no-expansion` lets it find some.

mod blocks;
mod flight;
mod material;
mod player;
mod world;

use bevy::{core_pipeline::tonemapping::Tonemapping, prelude::*, render::RenderPlugin};

const HELP: &str = "Click to play. Esc frees the mouse. WASD walks, Space jumps, left click digs, \
                    right click places. 1 stone, 2 slab, 3 leaves, 4 water, 5 torch, 6 flower";

/// The place of the camera, as a system's parameter.
type Eye<'w, 's> = Single<'w, 's, &'static mut Transform, With<Camera3d>>;

fn main() -> AppExit {
    let has_flag = |flag: &str| std::env::args().any(|argument| argument == flag);
    let is_flight = has_flag("--flight");
    let primary_window = Some(Window { title: HELP.into(), ..default() });
    let plugins = DefaultPlugins
        .set(WindowPlugin { primary_window, ..default() })
        .set(RenderPlugin { synchronous_pipeline_compilation: is_flight, ..default() });
    let mut app = App::new();
    app.add_plugins(plugins).init_resource::<world::Chunks>();
    material::add(&mut app, !has_flag("--no-expansion"));
    app.add_systems(Update, (world::show_meshes, world::stream).chain());
    app.add_plugins(if is_flight { flight::plugin } else { player::plugin });
    let lens = Projection::from(PerspectiveProjection { fov: 1.2, near: 0.05, ..default() });
    let start = Transform::from_xyz(0.5, 30.0, 0.5);
    app.world_mut().spawn((Camera3d::default(), start, lens, Tonemapping::None, Msaa::Off));
    app.run()
}
