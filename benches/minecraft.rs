//! Times streaming a large Minecraft world:
//! `cargo bench --bench minecraft -- REGION.mca [REGIONS_A_SIDE]`.
//!
//! The fully generated chunks of a real region are tiled over a square of 10×10 regions, unless
//! `REGIONS_A_SIDE` gives another size. Two threads stream this world at `--detail 256`, with
//! nothing drawn. If `BITVOX_PACK` names a jar or a resource pack, each timing includes reading and
//! baking that pack.

mod support;

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bitvox::internal::*;
use fastanvil::{Chunk, JavaChunk, Region};
use glam::{DVec3, IVec2, Vec3Swizzles};
use support::{Streamer, milliseconds};

/// The fully generated chunks of a real region, from which a world is tiled.
struct Sample {
    /// The zlib stream of each chunk.
    chunks: Vec<Vec<u8>>,
    /// The width of the sample in chunks. It is counted in the first row of the region that
    /// contains a fully generated chunk.
    row_length: usize,
}

fn read_sample(path: &str) -> Sample {
    let bytes = fs::read(path).unwrap();
    let word = |index: usize| u32::from_be_bytes(bytes.as_chunks().0[index]) as usize;
    let mut chunks = Vec::new();
    let mut rows = Vec::new();
    for slot in 0..1024 {
        let start = (word(slot) >> 8) * 4096;
        if start == 0 {
            continue;
        }
        let packed = &bytes[start + 5..start + 4 + word(start / 4)];
        let chunk = JavaChunk::from_bytes(&inflated(packed));
        if chunk.is_ok_and(|chunk| chunk.status().ends_with("full")) {
            chunks.push(packed.to_vec());
            rows.push(slot / 32);
        }
    }
    Sample { chunks, row_length: rows.iter().filter(|&&row| row == rows[0]).count() }
}

fn inflated(packed: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(1 << 17);
    flate2::bufread::ZlibDecoder::new(packed).read_to_end(&mut bytes).unwrap();
    bytes
}

/// Writes `side × side` region files, each full of the sample's chunks.
fn write_world(folder: &Path, sample: &Sample, side: usize) {
    let Sample { chunks, row_length: row } = sample;
    for (x, z) in (0..side * side).map(|region| (region % side, region / side)) {
        let mut bytes = vec![0; 8192];
        for slot in 0..1024 {
            let start = bytes.len();
            let (along, down) = (32 * x + slot % 32, 32 * z + slot / 32);
            let chunk = &chunks[(along % row + down * row) % chunks.len()];
            bytes.extend([&(chunk.len() as u32 + 1).to_be_bytes()[..], &[2], chunk].concat());
            bytes.resize(bytes.len().next_multiple_of(4096), 0);
            let entry = (start / 4096) << 8 | ((bytes.len() - start) / 4096);
            bytes[4 * slot..][..4].copy_from_slice(&(entry as u32).to_be_bytes());
        }
        fs::write(folder.join(format!("r.{x}.{z}.mca")), bytes).unwrap();
    }
}

/// The measurements from streaming a world once.
struct Timing {
    /// The seconds until the land within 200 blocks was shown at full detail.
    near_seconds: f64,
    /// The seconds until the whole world was shown.
    total_seconds: f64,
    mesh_mib: f64,
}

fn stream_world(world: &Path, cache: &Path, side: usize) -> Timing {
    let start = Instant::now();
    let middle = IVec2::splat(256 * side as i32 + 100);
    let disk: Arc<dyn FileSystem> = Arc::new(Disk);
    let pack = std::env::var_os("BITVOX_PACK");
    let registry = Registry::open(&disk, &Vec::from_iter(pack.map(Into::into))).unwrap();
    let dimension =
        Dimension::open(disk, world, None, None).unwrap().with_packs(registry, Vec::new());
    let source =
        Arc::new(WorldSource::new(dimension, LodCache::new(Some(cache.to_owned()), 2 << 30)));
    let eye = DVec3::new(middle.x.into(), 130.0, middle.y.into());
    let mut streamer = Streamer::new(source, 2, eye, 1_048_576.0);
    let mut near_seconds = None;
    while !streamer.world.is_complete() {
        streamer.step();
        let is_near =
            |key: ChunkKey| key.level == 0 && key.axis_distances(eye).xz().length() < 200.0;
        let shown = streamer
            .world
            .drawn_chunks()
            .iter()
            .filter(|shown| is_near(shown.key) && shown.key.index.y == 0)
            .count();
        let first = ChunkKey::containing(eye.as_ivec3(), 0, CellShape::Flattened);
        let wanted =
            (0..121).filter(|n| is_near(first.offset([n % 11 - 5, 0, n / 11 - 5].into()))).count();
        if near_seconds.is_none() && shown == wanted {
            near_seconds = Some(start.elapsed().as_secs_f64());
        }
        std::thread::sleep(Duration::from_secs(1) / 60);
    }
    Timing {
        near_seconds: near_seconds.unwrap(),
        total_seconds: start.elapsed().as_secs_f64(),
        mesh_mib: streamer.world.totals().bytes as f64 / f64::from(1 << 20),
    }
}

/// The throughput in chunks per second when two threads each run `work` on one region file.
fn rate(world: &Path, work: impl Fn(&Path) + Sync) -> f64 {
    let work = &work;
    let both = || {
        std::thread::scope(|scope| {
            for x in 0..2 {
                scope.spawn(move || work(&world.join(format!("r.{x}.0.mca"))));
            }
        })
    };
    2048e3 / milliseconds(both)
}

/// The baseline: `fastanvil` looks up each block's palette entry, and does nothing more with it.
fn with_fastanvil(path: &Path) {
    for data in Region::from_stream(File::open(path).unwrap()).unwrap().iter() {
        let chunk: fastanvil::CurrentJavaChunk = fastnbt::from_bytes(&data.unwrap().data).unwrap();
        for section in chunk.sections.iter().flat_map(|tower| tower.sections()) {
            let palette = section.block_states.palette();
            for index in section.block_states.try_iter_indices().into_iter().flatten() {
                std::hint::black_box(&palette[index]);
            }
        }
    }
}

fn peak_mib() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    Some(status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse::<u64>().ok()? >> 10)
}

fn main() {
    let arguments =
        Vec::from_iter(std::env::args().skip(1).filter(|argument| !argument.starts_with('-')));
    let Some(region) = arguments.first() else {
        eprintln!("name a region file of 1.18 or later, to tile a world from");
        return;
    };
    let side = arguments.get(1).map_or(10, |side| side.parse().unwrap());
    let world_folder = tempfile::TempDir::new().unwrap();
    let cache_folder = tempfile::TempDir::new().unwrap();
    let (world, cache) = (world_folder.path(), cache_folder.path());
    let sample = read_sample(region);
    write_world(world, &sample, side);

    let inflate = |_: &Path| {
        for chunk in sample.chunks.iter().cycle().take(1024) {
            std::hint::black_box(inflated(chunk));
        }
    };
    // The baselines run before and after the world is streamed, to cancel any drift in speed.
    let baselines = || [rate(world, with_fastanvil), rate(world, inflate)];
    let before = baselines();
    let Timing { near_seconds: near, total_seconds: first, mesh_mib: meshes } =
        stream_world(world, cache, side);
    let after = baselines();
    let [peer, floor] = [0, 1].map(|index| (before[index] * after[index]).sqrt());
    let second = stream_world(world, cache, side).total_seconds;
    let chunks = (1024 * side * side) as f64;
    let cached: u64 =
        fs::read_dir(cache).unwrap().map(|entry| entry.unwrap().metadata().unwrap().len()).sum();
    println!("{chunks} chunks\nthe land round the camera, first time: {near:.2} s");
    println!(
        "the whole world, first time: {first:.1} s, {:.0} chunks a second, {:.2}× fastanvil",
        chunks / first,
        chunks / first / peer
    );
    println!("fastanvil: {peer:.0} chunks a second; inflating alone: {floor:.0}");
    println!("the whole world, second time: {second:.2} s");
    println!(
        "peak memory without meshes: {:?} MiB; meshes: {meshes:.0} MiB; cache: {} MiB",
        peak_mib(),
        cached >> 20
    );
}
