//! Times the block mesher, light, skirts, halving and collision boxes, on hills with slabs, water,
//! trees and torches.
//!
//! Run it with `cargo bench -p bitvox-mesh --bench blocks`. It rotates through 16 chunks that hold
//! the surface, and reports the mean time for a chunk in the best of 200 rounds.

use std::collections::HashMap;
use std::hint::black_box;
use std::time::{Duration, Instant};

use bitvox_mesh::{
    Algorithm, BlockMesh, BlockMesher, BlockTable, BlockType, ChunkLight, ChunkView,
    CollisionBoxes, Halver, Lighter, Mesh, Mesher, Pass,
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

    fn view(&self, key: [i32; 3], is_paletted: bool) -> Option<ChunkView<'_>> {
        let side = self.side;
        let (ids, words) = self.chunks.get(&key)?;
        Some(if is_paletted {
            ChunkView::paletted(&[0, 1, 2, 3, 4, 5, 6], words, 4, [side; 3]).unwrap()
        } else {
            ChunkView::dense(ids, [side; 3], [1, side * side, side]).unwrap()
        })
    }

    /// The views around the `nth` of the 16 chunks to mesh, looked up before any timing.
    fn around<'a>(
        &'a self,
        nth: i32,
        is_paletted: bool,
    ) -> impl Fn([i32; 3]) -> Option<ChunkView<'a>> {
        let key = |i| [nth % 4 + i % 3 - 1, i / 9 - 1, nth / 4 + i / 3 % 3 - 1];
        let views = Vec::from_iter((0..27).map(|i| self.view(key(i), is_paletted)));
        move |[x, y, z]| views[(13 + x + 3 * z + 9 * y) as usize]
    }
}

/// Prints the time that `mesh` takes for one of 16 chunks, and the mean of the `things` that it counts.
fn report(name: &str, things: &str, mut mesh: impl FnMut(usize) -> usize) {
    let mut best = Duration::MAX;
    let mut count = 0;
    for _ in 0..200 {
        let start = Instant::now();
        count = black_box((0..16).map(&mut mesh).sum());
        best = best.min(start.elapsed());
    }
    println!("{name:40} {:6.1} µs {:5} {things}", best.as_secs_f64() * 1e6 / 16.0, count / 16);
}

/// Times the jobs that a world needs besides its meshes.
fn report_world(name: &str, table: &BlockTable, world: &World, is_paletted: bool) {
    let chunks = Vec::from_iter((0..16).map(|nth| world.around(nth, is_paletted)));
    let mut lighter = Lighter::default();
    let mut light = ChunkLight::default();
    report(&format!("{name}, Lighter"), "chunk", |nth| {
        lighter.light_chunk(table, 1, &chunks[nth], &mut light).unwrap();
        1
    });
    // Each edit is on the ground, in one of the four chunks in the middle.
    let side = world.side as i32;
    report(&format!("{name}, light after an edit"), "chunks", |nth| {
        let [x, z] = [17, 27].map(|step| side + step * nth as i32 % (2 * side));
        let ground = (0..16).find(|&y| terrain([x, y, z]) == GRASS).unwrap();
        let mut count = 0;
        for [x, y, z] in Lighter::dirty_chunks([x, ground + 1, z], [world.side; 3], ground) {
            let chunk_at =
                |at: [i32; 3]| world.view([x + at[0], y + at[1], z + at[2]], is_paletted);
            lighter.light_chunk(table, (1 - y) as usize, chunk_at, &mut light).unwrap();
            count += 1;
        }
        count
    });
    let mesher = Mesher::new(Algorithm::BinaryGreedy).with_blocks(|id| table.kind(id));
    let mut skirts = Mesh::default();
    report(&format!("{name}, skirts"), "quads", |nth| {
        mesher.mesh_skirts(&chunks[nth], &mut skirts).unwrap();
        skirts.quads().len()
    });
    let mut halver = Halver::new(table);
    let mut ids = Vec::new();
    report(&format!("{name}, halving"), "voxels", |nth| {
        halver.halve(chunks[nth]([0; 3]).unwrap(), &mut ids).unwrap();
        ids.len()
    });
    let mut boxes = CollisionBoxes::default();
    report(&format!("{name}, collision boxes"), "boxes", |nth| {
        table.collision_boxes(chunks[nth]([0; 3]).unwrap(), &mut boxes).unwrap();
        boxes.boxes().len()
    });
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
            report(&format!("{name}, Mesher (cubes only)"), "quads", |nth| {
                cube_mesher.mesh_chunk(&chunks[nth], &mut cubes).unwrap();
                cubes.quads().len()
            });
            for (lighting, is_lit) in [("no light", false), ("smooth light", true)] {
                report(&format!("{name}, {lighting}"), "quads", |nth| {
                    let light = is_lit.then_some(&lights[nth]);
                    mesher.mesh_chunk(&table, &chunks[nth], light, &mut mesh).unwrap();
                    Pass::ALL.iter().map(|&pass| mesh.vertices(pass).len() / 4).sum()
                });
            }
            report_world(&name, &table, &world, is_paletted);
        }
        for (name, id) in [("air", AIR), ("stone", STONE)] {
            let mut lighter = Lighter::default();
            let mut light = ChunkLight::default();
            report(&format!("{}³, uniform {name}, Lighter", world.side), "chunk", |_| {
                let chunk_at = |_| Some(ChunkView::uniform(id, [world.side; 3]));
                lighter.light_chunk(&table, 1, chunk_at, &mut light).unwrap();
                1
            });
        }
    }
}
