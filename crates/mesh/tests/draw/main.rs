//! Packed vertices and watertight triangles agree with the quads that they come from.

mod packed_vertices;
mod watertight;
#[expect(dead_code, reason = "these tests need only some of its helpers")]
#[path = "../stored/world.rs"]
mod world;

use bitvox_mesh::{Algorithm, Mesh, Mesher};

use crate::world::{World, kind};

const SIZES: [[usize; 3]; 7] =
    [[1; 3], [5, 9, 3], [16; 3], [32; 3], [62, 5, 62], [64, 6, 64], [7, 64, 9]];

/// The mesh of the chunk at `place` in a world, with air beyond the world.
fn mesh_at(world: &World, place: [i32; 3], ao: bool, is_lit: bool) -> Mesh {
    let chunk_at = |offset: [i32; 3]| {
        let at = [0, 1, 2].map(|axis| place[axis] + offset[axis]);
        if at.iter().any(|at| at.abs() > 1) {
            return None;
        }
        world.chunk(at).map(|chunk| chunk.view(is_lit))
    };
    let mut mesh = Mesh::default();
    let mut mesher = Mesher::new(Algorithm::BinaryGreedy).with_ao(ao).with_blocks(kind);
    mesher.mesh_chunk(chunk_at, &mut mesh).unwrap();
    mesh
}
