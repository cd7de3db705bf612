//! Looks around, walks, digs and places blocks.

use bevy::window::{CursorGrabMode::Locked, CursorOptions};
use bevy::{input::keyboard::KeyCode::*, input::mouse::AccumulatedMouseMotion, prelude::*};
use bitvox_mesh::CollisionBoxes;

use crate::blocks::{AIR, SLAB, STONE, TABLE, WATER, WET_SLAB};
use crate::{Eye, world::Chunks, world::cells, world::view};

type Keys<'w> = Res<'w, ButtonInput<KeyCode>>;
/// The lowest and highest corners of the player's body, from the eye.
const BODY: [Vec3; 2] = [Vec3::new(-0.3, -1.6, -0.3), Vec3::new(0.3, 0.2, 0.3)];

pub fn plugin(app: &mut App) {
    app.insert_resource(ClearColor(Color::linear_rgb(0.35, 0.55, 0.85)));
    app.add_systems(Startup, aim).add_systems(Update, (look, walk, build).chain());
}

/// Puts a crosshair in front of the camera.
fn aim(mut commands: Commands, camera: Single<Entity, With<Camera3d>>, assets: Res<AssetServer>) {
    let white = MeshMaterial3d(assets.add(StandardMaterial { unlit: true, ..default() }));
    for bar in [Rectangle::new(0.003, 0.0003), Rectangle::new(0.0003, 0.003)] {
        let mesh = Mesh::from(bar).translated_by(Vec3::NEG_Z * 0.06);
        commands.spawn((ChildOf(*camera), Mesh3d(assets.add(mesh)), white.clone()));
    }
}

fn look(mut eye: Eye, mouse: Res<AccumulatedMouseMotion>, cursor: Single<&CursorOptions>) {
    let (yaw, pitch, _) = eye.rotation.to_euler(EulerRot::YXZ);
    let turned = Vec2::new(yaw, pitch) - mouse.delta * if cursor.visible { 0.0 } else { 0.003 };
    eye.rotation = Quat::from_euler(EulerRot::YXZ, turned.x, turned.y.clamp(-1.55, 1.55), 0.0);
}

/// Whether the body overlaps a block when the eye is at `eye`.
fn collides(chunks: &mut Chunks, eye: Vec3) -> bool {
    let first = (eye + BODY[0]).floor().as_ivec3();
    let ids = Vec::from_iter(cells(first, first + 2).map(|at| chunks.get(at)));
    let mut solids = CollisionBoxes::default();
    TABLE.collision_boxes(view(&ids, 3), &mut solids).expect("every id is in the table");
    let [low, high] = BODY.map(|corner| eye + corner - first.as_vec3());
    solids.boxes().iter().any(|&[min, max]| (low.cmplt(max.into()) & high.cmpgt(min.into())).all())
}

/// Moves the player. `vy` is the upward speed, in blocks a second.
fn walk(mut eye: Eye, mut chunks: ResMut<Chunks>, keys: Keys, time: Res<Time>, mut vy: Local<f32>) {
    let axis = |plus, minus| f32::from(keys.pressed(plus)) - f32::from(keys.pressed(minus));
    let heading = eye.right() * axis(KeyD, KeyA) + Vec3::Y.cross(*eye.right()) * axis(KeyW, KeyS);
    // Short steps keep a slow frame from carrying the body through a wall.
    let steps = (time.delta_secs() * 240.0).ceil();
    let (at, seconds) = (&mut eye.translation, time.delta_secs() / steps);
    for _ in 0..steps as u32 {
        let is_swimming = chunks.get((*at - Vec3::Y * 1.4).floor().as_ivec3()) == WATER;
        *vy = (*vy - 28.0 * seconds).max(if is_swimming { -2.0 } else { -50.0 });
        let is_stopped = collides(&mut chunks, *at + Vec3::Y * *vy * seconds);
        let is_standing = is_stopped && *vy < 0.0;
        *vy = if is_stopped { 0.0 } else { *vy };
        at.y += *vy * seconds;
        if keys.pressed(Space) && (is_standing || is_swimming) {
            *vy = 8.5;
        }
        for along in [Vec3::X, Vec3::Z] {
            // If the way is blocked, try half a block higher, which steps up a slab.
            let level = *at + along * heading.normalize_or_zero() * 5.0 * seconds;
            let ways = [level, level + Vec3::Y * 0.501 * f32::from(is_standing)];
            *at = ways.into_iter().find(|&to| !collides(&mut chunks, to)).unwrap_or(*at);
        }
    }
}

/// Chooses, digs and places blocks. A click captures the mouse, and Esc frees it.
fn build(
    eye: Eye,
    mut chunks: ResMut<Chunks>,
    keys: Keys,
    mouse: Res<ButtonInput<MouseButton>>,
    mut cursor: Single<&mut CursorOptions>,
    mut held: Local<u8>,
) -> Result {
    let mut digits = (STONE..).zip([Digit1, Digit2, Digit3, Digit4, Digit5, Digit6]);
    *held = digits.find(|&(_, key)| keys.just_pressed(key)).map_or(STONE.max(*held), |(id, _)| id);
    let [origin, aim] = [eye.translation, *eye.forward()].map(|vector| vector.as_dvec3().into());
    let hit = TABLE.cast_ray(origin, aim, 7.0, |at| chunks.get(at.into()).into())?;
    match (mouse.get_just_pressed().next(), hit) {
        _ if keys.just_pressed(Escape) => **cursor = default(),
        (Some(_), _) if cursor.visible => (cursor.visible, cursor.grab_mode) = (false, Locked),
        (Some(MouseButton::Left), Some(hit)) => chunks.set(hit.voxel.into(), AIR),
        (Some(MouseButton::Right), Some(hit)) => {
            let at = hit.adjacent().into();
            let old = chunks.get(at);
            chunks.set(at, if (old, *held) == (WATER, SLAB) { WET_SLAB } else { *held });
            if collides(&mut chunks, eye.translation) {
                chunks.set(at, old);
            }
        }
        _ => {}
    }
    Ok(())
}
