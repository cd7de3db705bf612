//! What a user may name that is not one scene: a folder of them, or a pack.

use std::path::{Path, PathBuf};

use crate::files::{Disk, Files};
use crate::minecraft::{THINGS, holds_a_world, is_a_pack};

/// The models and schematics of a folder that is no world, if it has any.
pub fn models_in(folder: &Path) -> Option<Vec<PathBuf>> {
    let models = Disk.with_ending(folder, THINGS).ok()?;
    (!models.is_empty() && !holds_a_world(&Disk, folder)).then_some(models)
}

/// Whether a file or a folder is a resource pack or a jar, and no scene. It may read the disk.
pub fn is_pack(path: &Path) -> bool {
    is_a_pack(&Disk, path)
}
