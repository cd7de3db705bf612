//! Folders of mods and packs, such as the `mods` and `resourcepacks` of an instance of the game.

use std::path::{Path, PathBuf};

use bitvox_core::files::{FileSystem, has_extension};

use super::error::{PackError, printable};
use super::pack::PACK_MARKERS;

/// The most packs that get a note of their own for being unreadable.
const MAX_NAMED_PACKS: usize = 5;

/// The sorted paths of the jars, the zips and the unpacked packs in a folder. Returns `None` if
/// `folder` is not a folder of packs, as when it is a pack itself or only wraps one.
pub(super) fn list_packs(files: &dyn FileSystem, folder: &Path) -> Option<Vec<PathBuf>> {
    let has = |folder: &Path, name: &str| files.stamp(&folder.join(name)).is_ok();
    let is_pack = |folder: &Path| PACK_MARKERS.iter().any(|marker| has(folder, marker));
    let is_archive = |path: &Path| has_extension(path, &["jar", "zip"]);
    let mut paths = files.list(folder).ok()?;
    // A world may have a `resources.zip`, but is not a folder of packs.
    if is_pack(folder) || has(folder, "level.dat") {
        return None;
    }
    paths.retain(|path| {
        let name = path.file_name().unwrap_or_default().as_encoded_bytes();
        let is_ignored =
            name.starts_with(b".") || name == b"__MACOSX" || has_extension(path, &["disabled"]);
        !is_ignored && (is_archive(path) || is_pack(path))
    });
    paths.sort();
    if paths.len() > 1 || paths.iter().any(|path| is_archive(path)) { Some(paths) } else { None }
}

/// The packs in folders or in jars that could not be opened. They do not stop the other packs.
#[derive(Default)]
pub(super) struct SkippedPacks {
    /// Why each damaged or unreadable pack was left out.
    pub unreadable: Vec<String>,
    /// The packs that are for Minecraft before 1.13.
    old: Vec<PathBuf>,
}

impl SkippedPacks {
    /// Records why a pack was left out, unless it merely has nothing to draw.
    pub fn add(&mut self, error: PackError) {
        match error {
            PackError::NoAssets(_) | PackError::Other(..) | PackError::Several(..) => {}
            PackError::Old(path) => self.old.push(path),
            PackError::Missing(_) | PackError::Unreadable(..) | PackError::NotZip(_) => {
                self.unreadable.push(error.to_string());
            }
        }
    }

    /// Notes for the user on these packs.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        for cause in self.unreadable.iter().take(MAX_NAMED_PACKS) {
            notes.push(format!("{cause}. It is left out"));
        }
        if self.unreadable.len() > MAX_NAMED_PACKS {
            let count = self.unreadable.len();
            notes.push(format!("in all, {count} packs cannot be read and are left out"));
        }
        if let Some(first) = self.old.first() {
            let name = printable(first.file_name().unwrap_or_default().display());
            notes.push(match self.old.len() {
                1 => format!("{name} is left out, because it is for Minecraft before 1.13"),
                count => format!(
                    "{count} mods or packs, such as {name}, are left out, because they are for \
                     Minecraft before 1.13"
                ),
            });
        }
        notes
    }
}
