//! Benchmarks on chunks as engines store them: 32³ with no padding, dense or with 4-bit palettes.
//!
//! Each 64³ scene is mirrored along x and z, which makes a seamless world of 4×2×4 chunks that wraps
//! round. Every chunk has its own arrays and its own palette. The chunks that have a face are meshed
//! in a random order, in which their neighbours are not in the inner caches, and then row by row.

use std::hint::black_box;

use binary_greedy_meshing as bgm;
use bitvox::{Algorithm, ChunkView, Mesh, Mesher, PackedVertices, PaddedChunk};

use crate::fast_mesh::FastMesh;
use crate::layouts::{Array, ORDERS, cells};
use crate::race::{self, Contender, contender};
use crate::{Options, scatter, scenes};

const SIDE: usize = 32;
const PADDED: usize = SIDE + 2;
/// The number of chunks along x, y and z in one world.
const WORLD: [usize; 3] = [4, 2, 4];
/// The number of worlds, and the most chunks to mesh in all of them.
const WORLDS: u32 = 4;
const MESHED: usize = 64;

/// One chunk in each way of storing it.
struct Chunk {
    dense: Vec<u16>,
    palette: Vec<u16>,
    /// The palette indices at 4 bits each, and at 5.
    words: [Vec<u64>; 2],
}

impl Chunk {
    fn new(id_at: impl Fn([usize; 3]) -> u16) -> Self {
        let dense = Vec::from_iter(cells([SIDE; 3]).map(id_at));
        let mut palette = Vec::new();
        let mut index_of = |id: &u16| {
            if !palette.contains(id) {
                palette.push(*id);
            }
            palette.iter().position(|entry| entry == id).unwrap() as u64
        };
        let indices = Vec::from_iter(dense.iter().map(&mut index_of));
        let words = [4, 5].map(|bits| {
            let pack =
                |indices: &[u64]| indices.iter().rfold(0, |word, index| word << bits | index);
            indices.chunks(64 / bits).map(pack).collect()
        });
        Self { dense, palette, words }
    }

    fn view(&self, storage: Storage) -> ChunkView<'_> {
        match storage {
            Storage::Dense => ChunkView::dense(&self.dense, [SIDE; 3], [1, SIDE * SIDE, SIDE]),
            Storage::FourBits => ChunkView::paletted(&self.palette, &self.words[0], 4, [SIDE; 3]),
            Storage::FiveBits => ChunkView::paletted(&self.palette, &self.words[1], 5, [SIDE; 3]),
        }
        .unwrap()
    }
}

#[derive(Clone, Copy)]
enum Storage {
    Dense,
    FourBits,
    FiveBits,
}

struct Worlds {
    chunks: Vec<Chunk>,
    /// For each chunk to mesh, the indices in `chunks` of itself and its neighbours.
    neighbourhoods: Vec<[Option<usize>; 27]>,
}

impl Worlds {
    fn new(scene: fn(u32) -> PaddedChunk, is_shuffled: bool) -> Self {
        let mut worlds = Self { chunks: Vec::new(), neighbourhoods: Vec::new() };
        for voxels in (0..WORLDS).map(scene) {
            let first = worlds.chunks.len();
            for chunk in cells(WORLD) {
                worlds.chunks.push(Chunk::new(|cell| {
                    let [x, y, z] = [0, 1, 2].map(|axis| chunk[axis] * SIDE + cell[axis]);
                    scatter(voxels.get(x.min(127 - x), y, z.min(127 - z)))
                }));
                let mut around = cells([3; 3]).map(|step| {
                    let [x, z] = [0, 2].map(|axis| (chunk[axis] + step[axis] + 3) % 4);
                    // There is nothing above the world. The lowest chunks repeat below it.
                    let y = (chunk[1] + step[1]).saturating_sub(1);
                    (y < WORLD[1]).then_some(first + x + 4 * z + 16 * y)
                });
                worlds.neighbourhoods.push(std::array::from_fn(|_| around.next().unwrap()));
            }
        }
        let (mut mesher, mut mesh) = (Mesher::new(Algorithm::BinaryCulled), Mesh::default());
        let mut has_faces = (0..worlds.chunks.len())
            .map(|index| {
                worlds.mesh(index, Storage::Dense, &mut mesher, &mut mesh);
                !mesh.quads().is_empty()
            })
            .collect::<Vec<_>>()
            .into_iter();
        worlds.neighbourhoods.retain(|_| has_faces.next().unwrap());
        if is_shuffled {
            fastrand::Rng::with_seed(1).shuffle(&mut worlds.neighbourhoods);
        }
        worlds.neighbourhoods.truncate(MESHED);
        worlds
    }

    fn chunk(&self, index: usize, [x, y, z]: [i32; 3]) -> Option<&Chunk> {
        self.neighbourhoods[index][(13 + x + 3 * z + 9 * y) as usize].map(|at| &self.chunks[at])
    }

    fn mesh(&self, index: usize, storage: Storage, mesher: &mut Mesher, mesh: &mut Mesh) {
        mesher.mesh_chunk(|offset| Some(self.chunk(index, offset)?.view(storage)), mesh).unwrap();
    }

    /// A copy of a chunk inside one layer of its neighbours.
    fn padded(&self, index: usize) -> Array<u16> {
        Array::new([PADDED; 3], ORDERS[0].1, [0; 3], 0, |cell| {
            let offset = cell.map(|at| at.div_ceil(SIDE) as i32 - 1);
            let [x, y, z] = cell.map(|at| (at + SIDE - 1) % SIDE);
            self.chunk(index, offset).map_or(0, |chunk| chunk.dense[x + SIDE * (z + SIDE * y)])
        })
    }

    /// Unpacks a chunk's 4-bit indices into a padded array, as an engine would for another crate's
    /// mesher. That mesher has no ambient occlusion, so only six neighbours are read.
    fn unpack(&self, index: usize, padded: &mut [[u16; PADDED]; PADDED * PADDED]) {
        let lookup = |offset| {
            let mut palette = [0; 16];
            let Some(chunk) = self.chunk(index, offset) else {
                return (palette, &[[0; 2]; SIDE * SIDE]);
            };
            palette[..chunk.palette.len()].copy_from_slice(&chunk.palette);
            (palette, chunk.words[0].as_chunks().0.first_chunk().unwrap())
        };
        let unpack_row = |palette: &[u16; 16], words: [u64; 2], row: &mut [u16; PADDED]| {
            for (ids, word) in row[1..].as_chunks_mut::<16>().0.iter_mut().zip(words) {
                for (nth, id) in ids.iter_mut().enumerate() {
                    *id = palette[(word >> (4 * nth) & 15) as usize];
                }
            }
        };
        let [middle, left, right] = [[0, 0, 0], [-1, 0, 0], [1, 0, 0]].map(lookup);
        for from in 0..SIDE * SIDE {
            let row = &mut padded[(from / SIDE + 1) * PADDED + from % SIDE + 1];
            unpack_row(&middle.0, middle.1[from], row);
            row[0] = left.0[(left.1[from][1] >> 60) as usize];
            row[PADDED - 1] = right.0[(right.1[from][0] & 15) as usize];
        }
        for (side, from, to) in [(-1, SIDE - 1, 0), (1, 0, PADDED - 1)] {
            let [along_y, along_z] = [[0, side, 0], [0, 0, side]].map(lookup);
            for at in 0..SIDE {
                unpack_row(
                    &along_y.0,
                    along_y.1[from * SIDE + at],
                    &mut padded[to * PADDED + at + 1],
                );
                unpack_row(
                    &along_z.0,
                    along_z.1[at * SIDE + from],
                    &mut padded[(at + 1) * PADDED + to],
                );
            }
        }
    }
}

/// Our mesher on padded arrays, which is the reference, and on stored chunks.
fn against_padded<'a>(worlds: &'a Worlds, options: &Options) -> Vec<Contender<'a>> {
    let padded = Vec::from_iter((0..worlds.neighbourhoods.len()).map(|index| worlds.padded(index)));
    let (mut mesher, mut mesh) = (options.greedy().with_ao(true), Mesh::default());
    let mut list = vec![contender("a padded array", true, move |index| {
        mesher.mesh_voxels(padded[index].voxels(), &mut mesh);
        black_box(mesh.quads()).len()
    })];
    for (name, storage) in [
        ("dense", Storage::Dense),
        ("4-bit palettes", Storage::FourBits),
        ("5-bit palettes", Storage::FiveBits),
    ] {
        let (mut mesher, mut mesh) = (options.greedy().with_ao(true), Mesh::default());
        list.push(contender(name, false, move |index| {
            worlds.mesh(index, storage, &mut mesher, &mut mesh);
            black_box(mesh.quads()).len()
        }));
    }
    list
}

/// From 4-bit palettes to packed quads, or on to four packed vertices for each.
fn against_peer<'a>(
    worlds: &'a Worlds,
    options: &Options,
    to_vertices: bool,
) -> Vec<Contender<'a>> {
    let mut list = Vec::new();
    for (name, ao) in [("binary-greedy", false), ("binary-greedy + AO", true)] {
        let (mut mesher, mut mesh) = (options.greedy().with_ao(ao), Mesh::default());
        let mut vertices = PackedVertices::default().with_instruction_set(options.instructions);
        list.push(contender(name, false, move |index| {
            worlds.mesh(index, Storage::FourBits, &mut mesher, &mut mesh);
            if to_vertices {
                vertices.fill(&mesh);
                black_box(vertices.all());
            }
            black_box(mesh.quads()).len()
        }));
    }
    let mut peer = FastMesh::<SIDE>::new();
    let mut padded = Box::new([[0; PADDED]; PADDED * PADDED]);
    let mut vertices = Vec::new();
    list.push(contender("binary-greedy-meshing", true, move |index| {
        worlds.unpack(index, &mut padded);
        let count = peer.mesh(padded.as_flattened());
        if to_vertices {
            vertices.clear();
            for (face, quads) in (0..).map(bgm::Face::from).take(6).zip(peer.quads()) {
                // The peer's vertex has no room for an id, so each gets a second word.
                vertices.extend(quads.iter().map(|&quad| {
                    face.vertices_packed(quad).map(|vertex| [vertex.0, quad.voxel_id() as u32])
                }));
            }
            black_box(&vertices);
        }
        count
    }));
    list
}

pub fn run(options: &Options) {
    for (order, is_shuffled) in [("in a random order", true), ("row by row", false)] {
        println!("Stored 32³ chunks, meshed {order}\n");
        run_in_order(options, is_shuffled);
    }
}

fn run_in_order(options: &Options, is_shuffled: bool) {
    let scenes = scenes::SCENES[..3].iter().filter(|(name, _)| options.wants(name));
    let scenes =
        Vec::from_iter(scenes.map(|&(name, scene)| (name, Worlds::new(scene, is_shuffled))));
    let table = |heading: &str, contenders: &dyn Fn(&Worlds) -> Vec<Contender>| {
        race::print_heading(heading);
        let mut terrain = Vec::new();
        for (name, worlds) in &scenes {
            let outcomes = race::race(contenders(worlds), worlds.neighbourhoods.len(), options);
            race::print(name, &outcomes);
            terrain.push(outcomes);
        }
        race::print_mean(&terrain);
    };
    let heading = "To packed quads with AO; here the peer is our own mesher on a padded array";
    table(heading, &|worlds| against_padded(worlds, options));
    table("4-bit palettes to packed quads", &|worlds| against_peer(worlds, options, false));
    table("4-bit palettes to 8-byte vertices", &|worlds| against_peer(worlds, options, true));
}
