//! Times `BlockMesher::mesh_chunk` on hills with slabs, water, trees and torches.
//!
//! Run it with `cargo bench -p bitvox-mesh --bench blocks`. It rotates through 16 chunks that hold
//! the surface, and reports the mean time for a chunk in the best of 200 rounds.

use std::collections::HashMap;
use std::hint::black_box;
use std::time::{Duration, Instant};

use bitvox_mesh::{
    Algorithm, BlockMesh, BlockMesher, BlockTable, BlockType, ChunkLight, ChunkView, Lighter, Mesh,
    Mesher, Pass,
};

const AIR: u16 = 0;
const STONE: u16 = 1;
const GRASS: u16 = 2;
const SLAB: u16 = 3;
const WATER: u16 = 4;
const LEAVES: u16 = 5;
const TORCH: u16 = 6;

fn table() -> BlockTable {
    BlockTable::new([
        BlockType::air(),
        BlockType::cube([0; 6]),
        BlockType::cube([1; 6]),
        BlockType::shape().with_box([0.0; 3], [1.0, 0.5, 1.0], [0; 6]),
        BlockType::fluid([2; 6]),
        BlockType::cube([3; 6]).with_pass(Pass::Cutout),
        BlockType::shape().with_box([0.4, 0.0, 0.4], [0.6, 0.6, 0.6], [4; 6]).with_light(14),
    ])
    .unwrap()
}

/// The block at a position. The surface lies between y = 0 and y = 16.
fn terrain([x, y, z]: [i32; 3]) -> u16 {
    let (u, v) = (x as f32 / 9.0, z as f32 / 11.0);
    let height = 5.5 + 3.0 * u.sin() * v.cos() + 1.5 * (u + 1.7 * v).sin();
    let ground = height as i32;
    let from_tree = [x.rem_euclid(16) - 8, y - 13, z.rem_euclid(16) - 8];
    match y - ground {
        ..0 => STONE,
        0 => GRASS,
        _ if y <= 4 => WATER,
        1 if x % 23 == 0 && z % 19 == 0 => TORCH,
        1 if height.fract() > 0.6 => SLAB,
        _ if from_tree.iter().map(|step| step * step).sum::<i32>() < 8 => LEAVES,
        _ => AIR,
    }
}

/// Each chunk's ids, and the same as 4-bit indices into a palette of all ids.
struct World {
    side: usize,
    chunks: HashMap<[i32; 3], (Vec<u16>, Vec<u64>)>,
}

impl World {
    fn new(side: usize) -> Self {
        let n = side as i32;
        let chunk = |key @ [x, y, z]: [i32; 3]| {
            let id = |i: i32| terrain([x * n + i % n, y * n + i / n / n, z * n + i / n % n]);
            let ids = Vec::from_iter((0..n * n * n).map(id));
            let word =
                |ids: &[u16]| ids.iter().rev().fold(0, |word, &id| word << 4 | u64::from(id));
            let words = ids.chunks(16).map(word).collect();
            (key, (ids, words))
        };
        let keys = (0..6 * 6 * 3).map(|i| [i % 6 - 1, i / 36 - 1, i / 6 % 6 - 1]);
        Self { side, chunks: keys.map(chunk).collect() }
    }

    /// The views around the `nth` of the 16 chunks to mesh, looked up before any timing.
    fn around<'a>(
        &'a self,
        nth: i32,
        is_paletted: bool,
    ) -> impl Fn([i32; 3]) -> Option<ChunkView<'a>> {
        let side = self.side;
        let views = Vec::from_iter((0..27).map(|i| {
            let (ids, words) =
                &self.chunks[&[nth % 4 + i % 3 - 1, i / 9 - 1, nth / 4 + i / 3 % 3 - 1]];
            if is_paletted {
                ChunkView::paletted(&[0, 1, 2, 3, 4, 5, 6], words, 4, [side; 3]).unwrap()
            } else {
                ChunkView::dense(ids, [side; 3], [1, side * side, side]).unwrap()
            }
        }));
        move |[x, y, z]| Some(views[(13 + x + 3 * z + 9 * y) as usize])
    }
}

/// Prints the time that `mesh` takes for one of 16 chunks, and the mean of the quads that it counts.
fn report(name: &str, mut mesh: impl FnMut(usize) -> usize) {
    let mut best = Duration::MAX;
    let mut quads = 0;
    for _ in 0..200 {
        let start = Instant::now();
        quads = black_box((0..16).map(&mut mesh).sum());
        best = best.min(start.elapsed());
    }
    println!("{name:40} {:6.1} µs {:5} quads", best.as_secs_f64() * 1e6 / 16.0, quads / 16);
}

fn main() {
    let table = table();
    let (mut mesher, mut mesh) = (BlockMesher::new(), BlockMesh::default());
    let mut cube_mesher =
        Mesher::new(Algorithm::BinaryGreedy).with_ao(true).with_blocks(|id| table.kind(id));
    let mut cubes = Mesh::default();
    for world in [32, 16].map(World::new) {
        for (storage, is_paletted) in [("dense", false), ("paletted", true)] {
            let name = format!("{}³, {storage}", world.side);
            let chunks = Vec::from_iter((0..16).map(|nth| world.around(nth, is_paletted)));
            let lights = Vec::from_iter(chunks.iter().map(|chunk_at| {
                let mut light = ChunkLight::default();
                Lighter::default().light_chunk(&table, 1, chunk_at, &mut light).unwrap();
                light
            }));
            report(&format!("{name}, Mesher (cubes only)"), |nth| {
                cube_mesher.mesh_chunk(&chunks[nth], &mut cubes).unwrap();
                cubes.quads().len()
            });
            for (lighting, is_lit) in [("no light", false), ("smooth light", true)] {
                report(&format!("{name}, {lighting}"), |nth| {
                    let light = is_lit.then_some(&lights[nth]);
                    mesher.mesh_chunk(&table, &chunks[nth], light, &mut mesh).unwrap();
                    Pass::ALL.iter().map(|&pass| mesh.vertices(pass).len() / 4).sum()
                });
            }
        }
    }
}
