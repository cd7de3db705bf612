//! Our meshers against the published ones: `cargo bench --bench peers [-- FILTER…]`.
//!
//! One thread meshes 16 different chunks of each scene in turn, since a branch predictor would
//! learn a single one. Contenders take turns within each round, and each time is a median over
//! the rounds. We start from voxel bytes; `fast_mesh` is handed its masks.
//!
//! A filter keeps the scenes whose name contains it. `--cold` flushes the caches before every
//! chunk, `--quick` leaves out the slow contenders, and `--simd=NAME` picks our instruction set.
//! Each `.vox` file in the folder `BITVOX_PUBLIC_MODELS` is one more scene, of all its chunks.

#[path = "../tests/support/peer.rs"]
mod peer;
#[path = "../tests/support/scenes.rs"]
mod scenes;

use std::collections::BTreeSet;
use std::hint::black_box;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use binary_greedy_meshing as bgm;
use bitvox::{Algorithm, InstructionSet, Mesh, Mesher, Model, PaddedChunk};
use block_mesh::{GreedyQuadsBuffer, RIGHT_HANDED_Y_UP_CONFIG, UnitQuadBuffer};
use block_mesh_bgm::{BinaryGreedyQuadsBuffer, binary_greedy_quads};
use fastrand::Rng;

const CHUNKS: u32 = 16;
const FAST_MESH: &str = "binary-greedy-meshing fast_mesh";

struct Options {
    filters: Vec<String>,
    cold: bool,
    quick: bool,
    instructions: InstructionSet,
}

struct Contender<'a> {
    name: String,
    is_peer: bool,
    /// Meshes the chunk with this index and returns the number of quads.
    run: Box<dyn FnMut(usize) -> usize + 'a>,
}

struct Outcome {
    name: String,
    micros: f64,
    quads: usize,
    /// The fastest peer's time over this contender's.
    ratio: f64,
}

fn contender<'a>(name: &str, is_peer: bool, run: impl FnMut(usize) -> usize + 'a) -> Contender<'a> {
    Contender { name: name.to_owned(), is_peer, run: Box::new(run) }
}

fn ours<'a>(chunks: &'a [PaddedChunk], options: &Options) -> Vec<Contender<'a>> {
    let mut list = Vec::new();
    let mut add = |name: String, mesher: Mesher| {
        let mut mesher = mesher.with_instruction_set(options.instructions);
        let mut mesh = Mesh::default();
        list.push(contender(&name, false, move |index| {
            mesher.mesh(&chunks[index], &mut mesh);
            black_box(mesh.quads()).len()
        }));
    };
    for &algorithm in Algorithm::ALL.iter().rev().take(if options.quick { 2 } else { 5 }) {
        add(algorithm.name().to_owned(), Mesher::new(algorithm));
        add(format!("{} + AO", algorithm.name()), Mesher::new(algorithm).with_ao(true));
    }
    let with_water = Mesher::new(Algorithm::BinaryGreedy).with_translucent([scenes::WATER]);
    add("binary-greedy, water translucent".to_owned(), with_water);
    list
}

/// The least that any mesher must do: read each voxel once and write as many quads as ours does.
fn floor(chunks: &[PaddedChunk]) -> Contender<'_> {
    let (mut mesher, mut mesh) = (Mesher::new(Algorithm::BinaryGreedy), Mesh::default());
    let count = |chunk| {
        mesher.mesh(chunk, &mut mesh);
        mesh.quads().len()
    };
    let counts: Vec<usize> = chunks.iter().map(count).collect();
    let mut out = vec![0u64; counts.iter().copied().max().unwrap_or(0)];
    contender("floor: read, then write", false, move |index| {
        let words: &[u64] = bytemuck::cast_slice(chunks[index].as_bytes());
        let folded = fearless_simd::dispatch!(fearless_simd::Level::new(), _ => {
            words.iter().fold(0, |all, word| all ^ word)
        });
        out[..counts[index]].fill(folded);
        black_box(&out[..counts[index]]).len()
    })
}

fn fast_mesh(chunks: &[PaddedChunk]) -> Contender<'static> {
    let prepare = |chunk: &PaddedChunk| {
        let mut voxels = vec![0; 64 * 64 * 64];
        for (x, y, z) in (0..64 * 64 * 64).map(|i| (i % 64, i / 4096, i / 64 % 64)) {
            // Its z runs fastest, then x, then y.
            voxels[z + 64 * x + 4096 * y] = u16::from(chunk.get(x, y, z));
        }
        (bgm::compute_opaque_mask::<62>(&voxels, &BTreeSet::new()), voxels)
    };
    let inputs: Vec<_> = chunks.iter().map(prepare).collect();
    let (mut mesher, translucent) = (bgm::Mesher::<62>::new(), vec![0; 64 * 64]);
    contender(FAST_MESH, true, move |index| {
        // Its `clear` also zeroes masks that `fast_mesh` overwrites, so it is spared that.
        mesher.quads.iter_mut().for_each(Vec::clear);
        mesher.fast_mesh(&inputs[index].1, &inputs[index].0, &translucent);
        black_box(&mesher.quads).iter().map(Vec::len).sum()
    })
}

fn block_meshers<'a>(blocks: &'a [Vec<peer::Block>]) -> [Contender<'a>; 3] {
    let (faces, shape, low, high) = (RIGHT_HANDED_Y_UP_CONFIG.faces, &peer::SHAPE, [0; 3], [63; 3]);
    let mut binary = BinaryGreedyQuadsBuffer::new();
    let mut greedy = GreedyQuadsBuffer::new(64 * 64 * 64);
    let mut unit = UnitQuadBuffer::new();
    [
        contender("block-mesh-bgm", true, move |index| {
            binary_greedy_quads(&blocks[index], shape, low, high, &faces, &mut binary);
            binary.quads.num_quads()
        }),
        contender("block-mesh greedy_quads", true, move |index| {
            block_mesh::greedy_quads(&blocks[index], shape, low, high, &faces, &mut greedy);
            greedy.quads.num_quads()
        }),
        contender("block-mesh visible_block_faces", true, move |index| {
            unit.reset();
            block_mesh::visible_block_faces(&blocks[index], shape, low, high, &faces, &mut unit);
            unit.num_quads()
        }),
    ]
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn race(chunks: &[PaddedChunk], options: &Options) -> Vec<Outcome> {
    let blocks: Vec<_> = chunks.iter().map(peer::blocks).collect();
    let mut contenders = ours(chunks, options);
    contenders.extend([floor(chunks), fast_mesh(chunks)]);
    contenders.extend(block_meshers(&blocks).into_iter().take(if options.quick { 1 } else { 3 }));

    let mut flush = vec![0u8; if options.cold { 96 << 20 } else { 0 }];
    let mut times = vec![Vec::new(); contenders.len()];
    let mut quads = vec![0; contenders.len()];
    let (mut order, mut random) = (Vec::from_iter(0..contenders.len()), Rng::with_seed(1));
    let start = Instant::now();
    while times[0].len() < 5 || start.elapsed() < Duration::from_secs(4) {
        // Whoever follows a slow contender is slower for it, so each round has a new order.
        random.shuffle(&mut order);
        for &place in &order {
            let contender = &mut contenders[place];
            // An untimed pass warms the caches and buffers of each contender alike.
            quads[place] = (0..chunks.len()).map(&mut contender.run).sum::<usize>() / chunks.len();
            let mut total = Duration::ZERO;
            for index in 0..chunks.len() {
                black_box(&mut flush).iter_mut().step_by(64).for_each(|byte| *byte ^= 1);
                let start = Instant::now();
                (contender.run)(index);
                total += start.elapsed();
            }
            times[place].push(total.as_secs_f64() * 1e6 / chunks.len() as f64);
        }
    }

    let micros: Vec<f64> = times.iter().cloned().map(median).collect();
    let peers = (0..contenders.len()).filter(|&place| contenders[place].is_peer);
    let best = peers.min_by(|&a, &b| micros[a].total_cmp(&micros[b])).expect("there are peers");
    let outcome = |(place, contender): (usize, Contender)| Outcome {
        name: contender.name,
        micros: micros[place],
        quads: quads[place],
        ratio: median(
            times[best].iter().zip(&times[place]).map(|(peer, own)| peer / own).collect(),
        ),
    };
    contenders.into_iter().enumerate().map(outcome).collect()
}

fn public_models() -> BTreeSet<PathBuf> {
    let folder = std::env::var_os("BITVOX_PUBLIC_MODELS");
    let entries = folder.into_iter().flat_map(|folder| std::fs::read_dir(folder).unwrap());
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "vox")).collect()
}

fn print(scene: &str, outcomes: &[Outcome]) {
    for Outcome { name, micros, quads, ratio } in outcomes {
        println!("{scene:<14.13}{name:<34}{micros:>11.1}{quads:>9}{ratio:>15.2}");
    }
    println!();
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let simd = arguments.iter().find_map(|argument| argument.strip_prefix("--simd="));
    let options = Options {
        filters: arguments.iter().filter(|argument| !argument.starts_with('-')).cloned().collect(),
        cold: arguments.iter().any(|argument| argument == "--cold"),
        quick: arguments.iter().any(|argument| argument == "--quick"),
        instructions: simd.map_or_else(InstructionSet::default, |name| {
            let found = InstructionSet::available().find(|set| set.name() == name);
            found.expect("--simd names an instruction set that this processor has")
        }),
    };
    let wanted = |name: &str| {
        options.filters.is_empty() || options.filters.iter().any(|filter| name.contains(filter))
    };

    println!("{:?}, {} caches", options.instructions, if options.cold { "cold" } else { "warm" });
    println!(
        "{:<14}{:<34}{:>11}{:>9}{:>15}",
        "scene", "mesher", "µs a chunk", "quads", "× fastest peer"
    );
    let mut terrain = Vec::new();
    for (place, (scene, make)) in scenes::SCENES.into_iter().enumerate().filter(|s| wanted(s.1.0)) {
        let outcomes = race(&(0..CHUNKS).map(make).collect::<Vec<_>>(), &options);
        print(scene, &outcomes);
        if place < 3 {
            terrain.push(outcomes);
        }
    }
    for path in public_models() {
        let name = path.file_stem().unwrap().to_string_lossy();
        let model = Model::open(&path).unwrap();
        if wanted(&name) && model.voxels() > 0 {
            print(&name, &race(&Vec::from_iter(model.chunks().map(|(_, chunk)| chunk)), &options));
        }
    }
    if let [hills, cliffs, caves] = &terrain[..] {
        println!("geometric mean of hills, cliffs and caves");
        for ((a, b), c) in hills.iter().zip(cliffs).zip(caves) {
            let mean = |of: fn(&Outcome) -> f64| (of(a) * of(b) * of(c)).cbrt();
            let (micros, quads, ratio) =
                (mean(|o| o.micros), mean(|o| o.quads as f64), mean(|o| o.ratio));
            println!("{:<14}{:<34}{micros:>11.1}{quads:>9.0}{ratio:>15.2}", "mean", a.name);
        }
    }
}
