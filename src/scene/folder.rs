//! A folder that stands for several scenes.

use std::path::{Path, PathBuf};

use crate::files::{Disk, Files};
use crate::minecraft::holds_a_world;

/// The `.vox` files of a folder that is no world, if it has any.
pub fn models_in(folder: &Path) -> Option<Vec<PathBuf>> {
    let models = Disk.with_ending(folder, "vox").ok()?;
    (!models.is_empty() && !holds_a_world(&Disk, folder)).then_some(models)
}
