use bitvox_mesh::{InstructionSet, Mesh, PackedVertices, Triangles};
use fastrand::Rng;

use crate::world::{Format, World};
use crate::{SIZES, mesh_at};

#[test]
fn packed_vertices_equal_the_plain_ones_on_every_instruction_set() {
    let mut random = Rng::with_seed(1);
    let mut buffers = Vec::from_iter(
        InstructionSet::available().map(|set| PackedVertices::default().with_instruction_set(set)),
    );
    let mut triangles = Triangles::default();
    let mut farthest = 0;
    for size in SIZES.repeat(6) {
        let format = Format::random(&mut random);
        let world = World::random(&mut random, size, format, true);
        let mesh = mesh_at(&world, [0; 3], random.bool(), random.bool());
        triangles.fill(&mesh);
        for packed in &mut buffers {
            packed.fill(&mesh);
            for (vertices, plain) in [
                (packed.opaque(), triangles.opaque()),
                (packed.translucent(), triangles.translucent()),
            ] {
                assert_eq!(vertices.len(), plain.positions.len());
                for (index, vertex) in vertices.iter().enumerate() {
                    assert_eq!(vertex.position().map(f32::from), plain.positions[index]);
                    assert_eq!(vertex.face().normal().map(|at| at as f32), plain.normals[index]);
                    assert_eq!(u32::from(vertex.id()), plain.ids[index]);
                    assert_eq!(f32::from(vertex.ao()) / 3.0, plain.occlusion[index]);
                    assert_eq!(u32::from(vertex.light()), plain.light[index]);
                }
            }
            for (index, vertex) in packed.all().iter().enumerate() {
                assert_eq!(vertex.position(), mesh.quads()[index / 4].corners()[vertex.corner()]);
                farthest = vertex.position().into_iter().fold(farthest, u8::max);
            }
        }
    }
    assert_eq!(farthest, 64);
}

#[test]
fn an_empty_mesh_has_no_vertices() {
    let mut vertices = PackedVertices::default();
    assert!(vertices.all().is_empty());
    vertices.fill(&Mesh::default());
    assert!(vertices.opaque().is_empty() && vertices.translucent().is_empty());
}
