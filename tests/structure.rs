//! Checks the layering of the application's modules. Cargo already enforces the layering of the
//! crates.

use std::collections::BTreeSet;
use std::path::Path;

/// The modules of `src` from the bottom up. Each may use only those before it.
const LAYERS: [&str; 16] = [
    "markers", "light", "terrain", "edit", "stream", "render", "site", "scene", "publish",
    "viewer", "jobs", "flags", "signals", "app", "window", "commands",
];

/// The code of a file, or of every file in a folder, without its comments.
fn code(path: &Path) -> String {
    if path.is_dir() {
        return path.read_dir().unwrap().map(|entry| code(&entry.unwrap().path())).collect();
    }
    let text = std::fs::read_to_string(path).unwrap();
    text.lines().filter(|line| !line.trim_start().starts_with("//")).collect()
}

#[test]
fn each_module_uses_only_those_under_it() {
    let mut uses = BTreeSet::new();
    for path in Path::new("src").read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let module = path.file_stem().unwrap().to_str().unwrap();
        if ["lib", "main"].contains(&module) {
            continue;
        }
        let height = LAYERS.iter().position(|&layer| layer == module).expect(module);
        let code = code(&path);
        for (other_height, other) in LAYERS.into_iter().enumerate() {
            if code.contains(&format!("crate::{other}::")) {
                assert!(other_height <= height, "{module} uses {other}, which is above it");
                uses.insert((height, other_height));
            }
        }
    }
    assert!(uses.len() > LAYERS.len(), "imports are not being found");
}
