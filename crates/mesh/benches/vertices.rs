//! Times each way of turning quads into vertices, on 16 chunks of hills with ambient occlusion.

use std::hint::black_box;
use std::time::{Duration, Instant};

use bitvox_mesh::{Algorithm, InstructionSet, Mesh, Mesher, PackedVertices, Triangles, Voxels};

const ROUNDS: usize = 300;

/// The mesh of the `nth` chunk of a row of rolling hills.
fn hills(side: usize, nth: usize) -> Mesh {
    let padded = side + 2;
    let id_at = |index: usize| {
        let x = (index % padded + nth * side) as f32;
        let z = (index / padded % padded) as f32;
        let y = (index / padded / padded) as f32;
        let ground =
            16.0 + 6.0 * (x * 0.11).sin() * (z * 0.13).cos() + 2.0 * (x * 0.31 + z * 0.23).sin();
        u8::from(y < ground) + u8::from(y < ground - 3.0)
    };
    let ids = Vec::from_iter((0..padded.pow(3)).map(id_at));
    let voxels = Voxels::new(&ids, [padded; 3], [1, padded * padded, padded]).unwrap();
    let mut mesh = Mesh::default();
    Mesher::new(Algorithm::BinaryGreedy).with_ao(true).mesh_voxels(voxels, &mut mesh);
    mesh
}

/// Prints the median time for each quad.
fn report(name: &str, meshes: &[Mesh], mut fill: impl FnMut(&Mesh)) {
    let mut times = [Duration::ZERO; ROUNDS].map(|_| {
        let start = Instant::now();
        for mesh in meshes {
            fill(mesh);
        }
        start.elapsed()
    });
    times.sort();
    let quads: usize = meshes.iter().map(|mesh| mesh.quads().len()).sum();
    println!("  {name:<26}{:6.2} ns a quad", times[ROUNDS / 2].as_nanos() as f64 / quads as f64);
}

fn main() {
    for side in [32, 62] {
        let meshes = Vec::from_iter((0..16).map(|nth| hills(side, nth)));
        let quads: usize = meshes.iter().map(|mesh| mesh.quads().len()).sum();
        println!("{side}³, {} quads a chunk", quads / meshes.len());
        for set in InstructionSet::available() {
            let mut vertices = PackedVertices::default().with_instruction_set(set);
            let name = format!("PackedVertices, {}", set.name());
            report(&name, &meshes, |mesh| black_box(&mut vertices).fill(mesh));
        }
        for (name, watertight) in [("Triangles", false), ("Triangles, watertight", true)] {
            let mut triangles = Triangles::default().with_watertight(watertight);
            report(name, &meshes, |mesh| black_box(&mut triangles).fill(mesh));
        }
    }
}
