//! Tests of reading a world while a simulated Minecraft keeps saving its chunks.

use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use bitvox::internal::*;
use glam::IVec3;

use super::anvil::{self, ChunkFormat};
use super::publishing::PublishFixture;
use super::{dimension, imported, info, no_cache, texts};
use crate::command::{bitvox, statistics};

const SECTOR: usize = 4096;
/// The number of chunks along each side of the test world.
const SIDE: i32 = 12;
const WOOLS: [&str; 4] = ["red_wool", "blue_wool", "lime_wool", "black_wool"];

/// The block at a position. Each chunk has its own combination of wool colour and height, so the
/// test always notices if the wrong chunk is read.
fn block([x, y, z]: [i32; 3]) -> &'static str {
    let number = x / 16 + SIDE * (z / 16);
    let is_gold = x >= 8 * SIDE && y == number / 4;
    match y {
        _ if is_gold => "gold_block",
        _ if y <= number / 4 => WOOLS[number as usize % 4],
        _ => "air",
    }
}

/// A region file whose chunks are rewritten and moved the way Minecraft does it.
struct RegionSaver {
    file: File,
    /// Each chunk's slot in the region's location table, and its bytes as [`anvil::zlib`] gives
    /// them.
    chunks: Vec<(usize, Vec<u8>)>,
    /// For each slot, the chunk's first sector and its number of sectors.
    table: Vec<(usize, usize)>,
    is_used: Vec<bool>,
    rng: fastrand::Rng,
}

impl RegionSaver {
    fn new(path: &Path) -> Self {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let chunks = (0..SIDE * SIDE).map(|number| {
            let at = [number % SIDE, number / SIDE];
            let tag =
                anvil::chunk(ChunkFormat::Flat, at, 0..3, ("plains", 1), |at| block(at).to_owned());
            ((at[0] + 32 * at[1]) as usize, anvil::zlib(&tag))
        });
        let mut saver = Self {
            file: File::create(path).unwrap(),
            chunks: chunks.collect(),
            table: vec![(0, 0); 1024],
            is_used: Vec::from_iter((0..4096).map(|sector| sector < 2)),
            rng: fastrand::Rng::with_seed(1),
        };
        for chunk in 0..saver.chunks.len() {
            saver.save(chunk);
        }
        saver
    }

    fn write_at(&mut self, offset: usize, bytes: &[u8]) {
        self.file.seek(SeekFrom::Start(offset as u64)).unwrap();
        self.file.write_all(bytes).unwrap();
    }

    /// Writes a chunk to the first free sectors, updates the region's table of chunk locations, and
    /// then frees the chunk's old sectors.
    fn save(&mut self, chunk: usize) {
        let (slot, packed) = self.chunks[chunk].clone();
        let mut bytes = [&(packed.len() as u32).to_be_bytes()[..], &packed].concat();
        let count = bytes.len().div_ceil(SECTOR) + self.rng.usize(..2);
        bytes.resize(count * SECTOR, 0);
        let start = self.is_used.windows(count).position(|run| !run.contains(&true)).unwrap();
        self.is_used[start..start + count].fill(true);
        self.write_at(start * SECTOR, &bytes);
        let (old_start, old_count) = std::mem::replace(&mut self.table[slot], (start, count));
        let entries = self.table.iter().map(|(start, count)| (start << 8 | count) as u32);
        let table = Vec::from_iter(entries.flat_map(u32::to_be_bytes));
        self.write_at(0, &table);
        self.is_used[old_start..old_start + old_count].fill(false);
    }

    /// Runs `readings` on another thread while saving random chunks at about `chunks_a_second`.
    fn saving_during(&mut self, chunks_a_second: u32, readings: impl FnOnce() + Send) {
        let is_done = AtomicBool::new(false);
        std::thread::scope(|scope| {
            let reader = scope.spawn(|| {
                let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(readings));
                is_done.store(true, Ordering::Relaxed);
                outcome
            });
            while !is_done.load(Ordering::Relaxed) {
                let chunk = self.rng.usize(..self.chunks.len());
                self.save(chunk);
                // The sleep only sets the rate of saving. The test's result does not depend on it.
                std::thread::sleep(Duration::from_secs(1) / chunks_a_second);
            }
            reader.join().unwrap().unwrap();
        });
    }
}

#[test]
fn every_command_gives_exactly_the_worlds_blocks_while_the_game_saves() {
    let fixture = PublishFixture::new();
    let mut saver = RegionSaver::new(&fixture.path("w/region/r.0.0.mca"));
    let folder = fixture.path("");
    // All the gold is outside this box, so gold in the result would come from a misplaced chunk.
    let part = "--box 0,0,0,95,47,191";
    let read = || {
        let export = format!("mesh w -o out.stl --pack none {part}");
        let export_notes = statistics(&mut bitvox(&folder, &export))["notes"].take();
        assert_eq!(fixture.publish(&format!("w {part}"))["notes"], serde_json::json!([]));
        let counts = ["w", &format!("w {part}"), "site"].map(|scene| info(&folder, scene));
        (counts, export_notes, fs::read(fixture.path("out.stl")).unwrap())
    };
    let at_rest = read();
    assert!(at_rest.0[0]["blocks"].get("gold_block").is_some());
    assert!(at_rest.0[1]["blocks"].get("gold_block").is_none());
    saver.saving_during(400, || {
        for _ in 0..4 {
            assert!(read() == at_rest);
        }
    });
}

#[test]
fn the_windows_chunks_are_right_at_every_level_while_the_game_saves() {
    let fixture = PublishFixture::new();
    let mut saver = RegionSaver::new(&fixture.path("w/region/r.0.0.mca"));
    let read = || {
        let world = imported(&fixture.path("w"), no_cache());
        let mut chunks = Vec::new();
        for (level, at) in [(0, [9, 9, 9]), (0, [130, 9, 130]), (1, [9, 9, 9]), (2, [9, 9, 9])] {
            let key = ChunkKey::containing(IVec3::from(at), level, CellShape::Flattened);
            let chunk = read_chunk(&*world, key).unwrap();
            assert!(!matches!(chunk, Chunk::Uniform { .. }));
            // Block ids follow the order in which chunks are read, which follows their sectors.
            let catalogue = world.catalogue().unwrap().snapshot();
            chunks.push(match &chunk {
                Chunk::Blocks(blocks) => {
                    let runs = blocks.ids.chunk_by(|a, b| a == b);
                    encode_message(&Vec::from_iter(
                        runs.map(|run| (catalogue.state(run[0]).to_string(), run.len())),
                    ))
                }
                _ => encode_message(&chunk),
            });
        }
        (
            chunks,
            texts(&world),
            BlockCensus::from_region(&dimension(&fixture.path("w")), [0, 0].into()).states,
        )
    };
    let at_rest = read();
    for chunks_a_second in [400, 20_000] {
        saver.saving_during(chunks_a_second, || {
            for _ in 0..10 {
                assert!(read() == at_rest);
            }
        });
    }
}
