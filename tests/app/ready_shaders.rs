//! Runs the WGSL that the library ships, and compares its results with the CPU's unpacking.

use bitvox::{
    Algorithm, BlockMesh, BlockMesher, BlockTable, BlockType, ChunkLight, ChunkView, Lighter, Mesh,
    Mesher, PackedVertices, Pass, Triangles, shaders,
};
use bytemuck::{Pod, Zeroable, cast_slice};
use fastrand::Rng;
use glam::{Vec2, Vec3};
use wgpu::BufferUsages;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

use crate::render_harness::GPU;

const SIZE: [usize; 3] = [64, 4, 12];
const STRIDES: [usize; 3] = [1, 64 * 12, 64];

const ENTRY_POINTS: &str = "
struct Unpacked {
    position: vec3f, id: u32, normal: vec3f, occlusion: f32, outwards: vec3f, padding: f32,
    uv: vec2f, light: vec2f,
}

@group(0) @binding(0) var<storage, read> words: array<vec2u>;
@group(0) @binding(1) var<storage, read_write> results: array<Unpacked>;
@group(0) @binding(2) var<storage, read> rows: array<vec4u>;

fn unpacked(v: bitvox_vertex) -> Unpacked {
    return Unpacked(v.position, v.id, v.normal, v.occlusion, v.outwards, 0.0, v.uv, vec2f(f32(v.light), 0.0));
}

@compute @workgroup_size(4)
fn quads(@builtin(global_invocation_id) id: vec3u) {
    results[id.x] = unpacked(bitvox_unpack(words[id.x / 4u], id.x));
}

@compute @workgroup_size(4)
fn vertices(@builtin(global_invocation_id) id: vec3u) {
    results[id.x] = unpacked(bitvox_unpack_vertex(words[id.x]));
}

@compute @workgroup_size(4)
fn blocks(@builtin(global_invocation_id) id: vec3u) {
    let v = bitvox_unpack_block(words[id.x], rows[bitvox_block_row(words[id.x])]);
    results[id.x] = Unpacked(v.position, v.layer, v.normal, v.occlusion, v.outwards, 0.0, v.uv, vec2f(v.sky_light, v.block_light));
}";

/// A vertex as the entry points write it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Unpacked {
    position: Vec3,
    id: u32,
    normal: Vec3,
    occlusion: f32,
    outwards: Vec3,
    padding: f32,
    uv: Vec2,
    light: Vec2,
}

/// Runs an entry point for `count` vertices. Only `blocks` takes `rows`.
fn run(entry_point: &str, words: &[u8], rows: Option<&[[u32; 4]]>, count: usize) -> Vec<Unpacked> {
    assert!(count > 1000, "the test's chunk has too few faces");
    let device = &GPU.device;
    let source = wgpu::ShaderSource::Wgsl([shaders::WGSL, ENTRY_POINTS].concat().into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: Some(entry_point),
        compilation_options: Default::default(),
        cache: None,
    });
    let buffer = |contents: &[u8], usage| {
        device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
    };
    let storage = |contents| buffer(contents, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
    let zeros = vec![0; count * size_of::<Unpacked>()];
    let mut buffers = vec![storage(words), storage(&zeros)];
    buffers.extend(rows.map(|rows| storage(cast_slice(rows))));
    let entries = Vec::from_iter((0..).zip(&buffers).map(|(binding, buffer)| {
        wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() }
    }));
    let bind_group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &entries,
    });

    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &bind_group, &[]);
    pass.dispatch_workgroups(count as u32 / 4, 1, 1);
    drop(pass);
    let readback = buffer(&zeros, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
    encoder.copy_buffer_to_buffer(&buffers[1], 0, &readback, 0, None);
    GPU.queue.submit([encoder.finish()]);
    let (sender, receiver) = std::sync::mpsc::channel();
    readback.map_async(wgpu::MapMode::Read, .., move |mapped| sender.send(mapped).unwrap());
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    receiver.recv().unwrap().unwrap();
    bytemuck::pod_collect_to_vec(&readback.get_mapped_range(..).unwrap())
}

/// A chunk of runs of `choices`, between runs of air.
fn random_ids(random: &mut Rng, choices: &[u16]) -> Vec<u16> {
    let mut id = 0;
    let next = |_| {
        if random.u8(..3) == 0 {
            id = if random.bool() { 0 } else { choices[random.usize(..choices.len())] };
        }
        id
    };
    (0..SIZE.iter().product()).map(next).collect()
}

/// Checks that each corner of a quad grows straight away from the opposite corner.
fn assert_grows_outwards(quad: &[Unpacked]) {
    for (corner, vertex) in quad.iter().enumerate() {
        let diagonal = vertex.position - quad[corner ^ 2].position;
        assert_eq!(vertex.outwards, diagonal.signum() * (1.0 - vertex.normal.abs()));
    }
}

#[test]
fn quads_and_packed_vertices_unpack_to_the_plain_triangles() {
    let mut random = Rng::with_seed(1);
    let ids = random_ids(&mut random, &[1, 300, 65_535]);
    let light = Vec::from_iter(ids.iter().map(|_| [0, 0, 0, 0, 7, 255][random.usize(..6)]));
    let chunk = ChunkView::dense(&ids, SIZE, STRIDES).unwrap().with_light(&light).unwrap();
    let mut mesh = Mesh::default();
    let mut mesher = Mesher::new(Algorithm::BinaryGreedy).with_ao(true);
    mesher.mesh_chunk(|offset| (offset == [0; 3]).then_some(chunk), &mut mesh).unwrap();
    let mut packed = PackedVertices::default();
    packed.fill(&mesh);
    let mut triangles = Triangles::default();
    triangles.fill(&mesh);
    let plain = triangles.opaque();

    for (entry_point, words) in
        [("quads", cast_slice(mesh.quads())), ("vertices", cast_slice(packed.all()))]
    {
        let found = run(entry_point, words, None, plain.positions.len());
        for (index, vertex) in found.iter().enumerate() {
            assert_eq!(vertex.position, plain.positions[index].into());
            assert_eq!(vertex.normal, plain.normals[index].into());
            assert_eq!(vertex.id, plain.ids[index]);
            assert!((vertex.occlusion - plain.occlusion[index]).abs() < 1e-5);
            let light = if entry_point == "quads" { 0 } else { plain.light[index] };
            assert_eq!(vertex.light.x, light as f32);
            let shift = |index: usize| found[index].uv - Vec2::from(plain.uvs[index]);
            assert_eq!(shift(index), shift(index / 4 * 4).floor());
        }
        for quad in found.chunks(4) {
            assert_grows_outwards(quad);
        }
    }
}

#[test]
fn block_vertices_unpack_as_they_do_on_the_cpu() {
    const PLANT_LAYER: u16 = 40_000;
    let table = BlockTable::new([
        BlockType::air(),
        BlockType::cube([0, 1, 2, 3, 4, 5]),
        BlockType::shape().with_box([-0.25, 0.0, 0.0], [1.0, 0.5, 0.75], [6; 6]).with_light(14),
        BlockType::cross(PLANT_LAYER),
        BlockType::fluid([7; 6]),
        BlockType::air().with_fluid(4, 3),
    ])
    .unwrap();
    let ids = random_ids(&mut Rng::with_seed(2), &[1, 2, 3, 4, 5]);
    let chunk_at =
        |offset| (offset == [0; 3]).then(|| ChunkView::dense(&ids, SIZE, STRIDES).unwrap());
    let mut light = ChunkLight::default();
    Lighter::default().light_chunk(&table, 1, chunk_at, &mut light).unwrap();
    let mut mesh = BlockMesh::default();
    BlockMesher::new().mesh_chunk(&table, chunk_at, Some(&light), &mut mesh).unwrap();

    for pass in Pass::ALL {
        let vertices = mesh.vertices(pass);
        let found = run("blocks", cast_slice(vertices), Some(table.corners()), vertices.len());
        for (found, vertex) in found.iter().zip(vertices) {
            let expected = vertex.unpack(&table);
            assert!(found.position.abs_diff_eq(expected.position.into(), 1e-4));
            assert!(found.normal.abs_diff_eq(expected.normal.into(), 1e-4));
            assert_eq!((found.uv, found.id), (expected.uv.into(), expected.layer));
            let shading = Vec3::new(expected.sky_light, expected.block_light, expected.occlusion);
            assert!(found.light.extend(found.occlusion).abs_diff_eq(shading, 1e-5));
        }
        match pass {
            Pass::Opaque => found.chunks(4).for_each(assert_grows_outwards),
            Pass::Cutout => assert!(found.iter().all(|plant| plant.outwards == Vec3::ZERO)),
            Pass::Translucent => {}
        }
    }
}
