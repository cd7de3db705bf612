//! Draws bitvox's 8-byte vertices as they are, with the shader functions that bitvox ships.

use bevy::asset::{RenderAssetUsages, uuid_handle};
use bevy::mesh::{Indices, MeshVertexAttribute, MeshVertexBufferLayoutRef};
use bevy::pbr::{MaterialPipeline, MaterialPipelineKey, MeshPipelineKey};
use bevy::render::{
    render_resource::TextureDimension::D2, render_resource::*, storage::ShaderBuffer,
};
use bevy::{prelude::*, shader::ShaderRef};
use bitvox_mesh::{BlockVertex, quad_indices, shaders::WGSL};

use crate::blocks::{TABLE, texel};

const SHADER: Handle<Shader> = uuid_handle!("6f1d3c52-8a0e-4b57-9d41-2c7be0a95f13");
const WORDS: MeshVertexAttribute = MeshVertexAttribute::new("Words", 7391, VertexFormat::Uint32x2);

#[derive(Asset, AsBindGroup, Clone, TypePath)]
pub struct BlockMaterial {
    #[storage(0, read_only)]
    corners: Handle<ShaderBuffer>,
    #[texture(1, dimension = "2d_array")]
    layers: Handle<Image>,
    /// 1 to close the cracks between quads, or 0 to leave them.
    #[uniform(2)]
    expansion: f32,
    alpha_mode: AlphaMode,
}

impl Material for BlockMaterial {
    fn vertex_shader() -> ShaderRef {
        SHADER.into()
    }
    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }
    fn alpha_mode(&self) -> AlphaMode {
        self.alpha_mode
    }
    fn specialize(
        _: &MaterialPipeline,
        pipeline: &mut RenderPipelineDescriptor,
        layout: &MeshVertexBufferLayoutRef,
        key: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        pipeline.vertex.buffers = vec![layout.0.get_layout(&[WORDS.at_shader_location(0)])?];
        let is_water = key.mesh_key.contains(MeshPipelineKey::BLEND_ALPHA);
        pipeline.primitive.cull_mode = (!is_water).then_some(Face::Back);
        Ok(())
    }
}

/// The material of each pass.
#[derive(Resource)]
pub struct Materials(pub [MeshMaterial3d<BlockMaterial>; 3]);

pub fn add(app: &mut App, closes_cracks: bool) {
    let world = app.add_plugins(MaterialPlugin::<BlockMaterial>::default()).world_mut();
    let source = Shader::from_wgsl([include_str!("blocks.wgsl"), WGSL].concat(), "blocks.wgsl");
    world.resource_mut::<Assets<Shader>>().insert(&SHADER, source).expect("a UUID is always valid");
    let corners = world.add_asset(ShaderBuffer::from(TABLE.corners().to_vec()));
    let size = Extent3d { width: 16, height: 16, depth_or_array_layers: 8 };
    let texels = (0..8 * 256).flat_map(|i| texel(IVec3::new(i % 16, i / 16 % 16, i / 256)));
    let format = TextureFormat::Rgba8UnormSrgb;
    let layers = world.add_asset(Image::new(size, D2, texels.collect(), format, default()));
    let materials = [AlphaMode::Opaque, AlphaMode::Mask(0.5), AlphaMode::Blend].map(|alpha_mode| {
        // Translucent quads must not overlap, or they would blend twice.
        let expansion = f32::from(closes_cracks && alpha_mode != AlphaMode::Blend);
        let (corners, layers) = (corners.clone(), layers.clone());
        MeshMaterial3d(world.add_asset(BlockMaterial { corners, layers, expansion, alpha_mode }))
    });
    world.insert_resource(Materials(materials));
}

pub fn to_bevy_mesh(vertices: &[BlockVertex]) -> Option<Mesh> {
    let words = Vec::from_iter(vertices.iter().map(|&vertex| <[u32; 2]>::from(vertex)));
    let indices = (0..vertices.len() as u32 / 4).flat_map(quad_indices).collect();
    let mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::RENDER_WORLD);
    let mesh = mesh.with_inserted_attribute(WORDS, words);
    (!vertices.is_empty()).then(|| mesh.with_inserted_indices(Indices::U32(indices)))
}
