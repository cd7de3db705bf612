//! Minecraft worlds that the tests write, and public ones.

#[path = "../../support/anvil.rs"]
mod anvil;
mod damage;
mod faults;
mod reading;
mod viewing;

use std::path::Path;
use std::sync::Arc;

use bitvox::internal::*;
use glam::DVec3;
use serde_json::Value;

use self::anvil::Era;
use crate::command::{bitvox, statistics};

fn info(folder: &Path, arguments: &str) -> Value {
    statistics(&mut bitvox(folder, &format!("info {arguments}")))
}

fn dimension(path: &Path) -> Dimension {
    Dimension::open(Arc::new(Disk), path, None, None).unwrap()
}

fn texts(overview: &Overview) -> Vec<String> {
    overview.notes().into_iter().map(|note| note.text).collect()
}

/// The dimension at a path, once all of it has been imported.
fn imported(path: &Path, cache: Cache) -> Arc<Overview> {
    import(dimension(path), cache)
}

fn import(dimension: Dimension, cache: Cache) -> Arc<Overview> {
    let overview = Overview::new(dimension, cache);
    overview.focus(DVec3::ZERO, f64::INFINITY);
    while overview.work() {}
    overview.take_changes();
    assert_eq!(overview.progress(), None);
    Arc::new(overview)
}

fn no_cache() -> Cache {
    Cache::new(None, 0)
}

/// Stone up to y = 30 with a cave in it, and `top` on that.
fn meadow(at: [i32; 2], top: &str) -> ([i32; 2], Vec<u8>) {
    let name = |[x, y, z]: [i32; 3]| match y {
        8..14 if (x & 15).min(z & 15) > 3 && (x & 15).max(z & 15) < 12 => "minecraft:cave_air",
        ..31 => "minecraft:stone",
        31 => top,
        _ => "minecraft:air",
    };
    (
        at,
        anvil::zlib(&anvil::chunk(Era::Flat, at, 0..3, ("minecraft:plains", 1), |at| {
            name(at).to_owned()
        })),
    )
}

/// Chunks from the origin on, all alike.
fn meadows(side: i32, top: &str) -> impl Iterator<Item = ([i32; 2], Vec<u8>)> + use<> {
    let (_, chunk) = meadow([0, 0], top);
    (0..side * side).map(move |place| ([place % side, place / side], chunk.clone()))
}
