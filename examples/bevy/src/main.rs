//! Meshes 32³ chunks of `u16` ids with bitvox and draws them in Bevy, with a texture array and
//! ambient occlusion. `cargo run` circles the scene; `cargo run -- OUT.png` writes a picture.

mod world;

use bevy::asset::{RenderAssetUsages, load_internal_asset, uuid_handle};
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::pbr::{ExtendedMaterial, MaterialExtension};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::render_resource::AsBindGroup;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured, save_to_disk};
use bevy::shader::ShaderRef;
use bitvox::{Algorithm, Buffers, Mesher, Triangles, Voxels};

const CHUNK: usize = 32;
const SHADER: Handle<Shader> = uuid_handle!("6f1d3c52-8a0e-4b57-9d41-2c7be0a95f13");
/// The crates, which the camera circles.
const CENTRE: Vec3 = Vec3::new(77.5, 35.0, 79.5);

type Blocks = ExtendedMaterial<StandardMaterial, Layers>;

#[derive(Asset, AsBindGroup, Clone, TypePath)]
struct Layers {
    #[texture(100, dimension = "2d_array")]
    #[sampler(101)]
    layers: Handle<Image>,
}

impl MaterialExtension for Layers {
    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }
}

fn main() -> AppExit {
    let picture = std::env::args().nth(1);
    let render = RenderPlugin { synchronous_pipeline_compilation: picture.is_some(), ..default() };
    let mut app = App::new();
    app.add_plugins((DefaultPlugins.set(render), MaterialPlugin::<Blocks>::default()))
        .insert_resource(ClearColor(Color::srgb(0.6, 0.76, 0.92)))
        .insert_resource(GlobalAmbientLight { brightness: 450.0, ..default() })
        .add_systems(Startup, (spawn_chunks, spawn_camera));
    load_internal_asset!(app, SHADER, "blocks.wgsl", Shader::from_wgsl);
    match picture {
        Some(path) => app.add_systems(Update, photograph(path)),
        None => app.add_systems(Update, circle),
    };
    app.run()
}

fn spawn_chunks(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut images: ResMut<Assets<Image>>,
    mut blocks: ResMut<Assets<Blocks>>,
    mut plain: ResMut<Assets<StandardMaterial>>,
) -> Result {
    let layers = images.add(world::textures());
    let [solid, blended] = [AlphaMode::Opaque, AlphaMode::Blend].map(|alpha_mode| {
        let base = StandardMaterial { alpha_mode, perceptual_roughness: 1.0, ..default() };
        blocks.add(Blocks { base, extension: Layers { layers: layers.clone() } })
    });
    let flower = (
        Mesh3d(meshes.add(Cuboid::new(0.3, 0.5, 0.3))),
        MeshMaterial3d(plain.add(Color::srgb(0.9, 0.2, 0.25))),
    );

    // One mesher and one set of buffers serve every chunk.
    let mut mesher = Mesher::new(Algorithm::BinaryGreedy).with_ao(true).with_blocks(world::kind_of);
    let (mut mesh, mut triangles) = (bitvox::Mesh::default(), Triangles::default());
    let ids = world::generate();
    let [xs, ys, zs] = world::SIZE.map(|side| Vec::from_iter((0..side - 2).step_by(CHUNK)));
    for corner in xs.iter().flat_map(|&x| ys.iter().map(move |&y| [x, y])) {
        for corner in zs.iter().map(|&z| [corner[0], corner[1], z]) {
            // A window into the world's array: the neighbours are the padding, and nothing is copied.
            let voxels = Voxels::new(&ids[world::index(corner)..], [CHUNK + 2; 3], world::STRIDES)?;
            mesher.mesh_voxels(voxels, &mut mesh);
            triangles.fill(&mesh);

            let origin = Vec3::from(corner.map(|at| at as f32));
            for (buffers, material) in
                [(triangles.opaque(), &solid), (triangles.translucent(), &blended)]
            {
                if !buffers.indices.is_empty() {
                    commands.spawn((
                        Mesh3d(meshes.add(to_bevy(buffers))),
                        MeshMaterial3d(material.clone()),
                        Transform::from_translation(origin),
                    ));
                }
            }
            for &(voxel, _id) in mesh.custom() {
                let middle = origin + Vec3::from(voxel.map(f32::from)) + Vec3::new(0.5, 0.25, 0.5);
                commands.spawn((flower.clone(), Transform::from_translation(middle)));
            }
        }
    }
    Ok(())
}

/// The second set of UVs carries each vertex's texture layer and occlusion.
fn to_bevy(buffers: Buffers) -> Mesh {
    let layers = buffers.ids.iter().zip(buffers.normals).map(|(&id, &n)| world::layer(id, n));
    let extras = layers.zip(buffers.occlusion).map(|(layer, &occlusion)| [layer, occlusion]);
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::RENDER_WORLD)
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, buffers.positions.to_vec())
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, buffers.normals.to_vec())
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, buffers.uvs.to_vec())
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_1, Vec::from_iter(extras))
        .with_inserted_indices(Indices::U32(buffers.indices.to_vec()))
}

fn spawn_camera(mut commands: Commands) {
    let eye = Transform::from_translation(CENTRE + Vec3::new(13.0, 9.0, 17.0));
    commands.spawn((Camera3d::default(), Tonemapping::None, eye.looking_at(CENTRE, Vec3::Y)));
    commands.spawn((
        DirectionalLight { illuminance: 2_200.0, ..default() },
        Transform::default().looking_to(Vec3::new(-0.3, -1.0, -0.6), Vec3::Y),
    ));
}

fn circle(time: Res<Time>, mut camera: Single<&mut Transform, With<Camera3d>>) {
    camera.rotate_around(CENTRE, Quat::from_rotation_y(0.3 * time.delta_secs()));
}

/// Saves the tenth frame, by which every asset has reached the GPU, and quits.
fn photograph(path: String) -> impl FnMut(Commands, Local<u32>) {
    move |mut commands, mut frames| {
        *frames += 1;
        if *frames == 10 {
            let quit = |_: On<ScreenshotCaptured>, mut exit: MessageWriter<AppExit>| {
                exit.write(AppExit::Success);
            };
            let mut screenshot = commands.spawn(Screenshot::primary_window());
            screenshot.observe(save_to_disk(path.clone())).observe(quit);
        }
    }
}
