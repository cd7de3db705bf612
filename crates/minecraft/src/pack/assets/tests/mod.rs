//! Tests that write small packs to disk and read them back.

mod archives;
mod atlases;
mod blocks;
mod games;
mod images;
mod loaders;
mod mods;
mod packs;
mod parents;

use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bitvox_core::files::{Disk, FileSystem};
use tempfile::TempDir;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::stack::find_topmost;
use super::{AssetError, Assets, PackDefinition, PackError, ResourceLocation};
use crate::pack::definition::{BlockDefinition, Model, Part};

const STATES: &str = "assets/minecraft/blockstates/a.json";
const MODEL: &str = "assets/minecraft/models/block/a.json";
const PLAIN: &str = r#"{"variants": {"": {"model": "block/a"}}}"#;

fn zipped(entries: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// A temporary folder in which a test makes its packs.
struct Sandbox(TempDir);

impl Sandbox {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    fn file(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    fn zip(&self, name: &str, entries: &[(&str, impl AsRef<[u8]>)]) -> PathBuf {
        self.file(name, zipped(entries))
    }

    fn folder(&self, name: &str, entries: &[(&str, impl AsRef<[u8]>)]) -> PathBuf {
        for (file, bytes) in entries {
            self.file(&format!("{name}/{file}"), bytes);
        }
        self.path(name)
    }
}

fn open(paths: &[&Path]) -> Result<Assets, PackError> {
    let files: Arc<dyn FileSystem> = Arc::new(Disk);
    Assets::open(&files, &Vec::from_iter(paths.iter().map(PathBuf::from)))
}

/// Zips `entries` into a pack, opens it, and passes it to `inspect`.
fn with<T>(entries: &[(&str, impl AsRef<[u8]>)], inspect: impl FnOnce(&Assets) -> T) -> T {
    inspect(&open(&[&Sandbox::new().zip("p.zip", entries)]).unwrap())
}

/// Loads the model `name` from packs that have the file [`STATES`].
fn load_model(assets: &Assets, name: &str) -> Result<Arc<Model>, AssetError> {
    let referrer = find_topmost(&assets.packs, STATES).unwrap().name();
    assets.models.get(&assets.packs, &ResourceLocation::new(name).unwrap(), &referrer)
}

/// Reads a block's topmost definition, with all its models.
fn definition(assets: &Assets, block: &str) -> Option<Result<BlockDefinition, AssetError>> {
    let load = |found: PackDefinition| {
        let mut parts = Vec::new();
        for part in &found.definition.parts {
            parts.push(Part { when: part.when.clone(), variants: assets.models(&found, part)? });
        }
        Ok(BlockDefinition { parts, is_exclusive: found.definition.is_exclusive })
    };
    Some(assets.definitions(block).into_iter().next()?.and_then(load))
}

#[track_caller]
fn assert_says(error: Option<impl ToString>, words: &str) {
    let message = error.expect(words).to_string();
    assert!(message.contains(words), "{message}");
}
