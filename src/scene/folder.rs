//! A folder that stands for several scenes.

use std::fs;
use std::path::{Path, PathBuf};

use crate::minecraft::holds_a_world;

/// The `.vox` files of a folder that is no world, if it has any.
pub fn models_in(folder: &Path) -> Option<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)
        .ok()
        .filter(|_| !holds_a_world(folder))?
        .flatten()
        .map(|entry| entry.path());
    // macOS leaves a `._` file beside each one that it copies to another system's disk.
    let is_model = |path: &PathBuf| {
        let is_hidden =
            path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("vox")) && !is_hidden
    };
    let mut models = Vec::from_iter(paths.filter(is_model));
    models.sort();
    Some(models).filter(|models| !models.is_empty())
}
