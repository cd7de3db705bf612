//! Where a pack's files are: in a zip archive or in a folder. Paths here are text, such as
//! `assets/minecraft`, and are relative to the pack's root.

use std::borrow::Cow;
use std::collections::HashSet;
use std::hash::{Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bitvox_core::files::{FileStamp, FileSystem, is_not_found};

use crate::Zip;

/// The files of one pack.
pub(super) enum PackSource {
    Zip {
        zip: Zip,
        /// The pack's root in the archive, which is empty for the archive's own root.
        root: String,
    },
    Folder(Folder),
}

/// A pack's root folder. Nothing outside it is read.
pub(super) struct Folder {
    files: Arc<dyn FileSystem>,
    /// The folder's path, with symbolic links resolved.
    root: PathBuf,
}

impl PackSource {
    /// Opens a folder, a zip or a jar.
    pub fn open(files: &Arc<dyn FileSystem>, path: &Path) -> io::Result<Self> {
        if !files.is_folder(path) {
            return Self::open_zip(&**files, path);
        }
        let root = files.resolve(path)?;
        files.list(&root)?;
        Ok(Self::Folder(Folder { files: files.clone(), root }))
    }

    /// Opens a zip or a jar.
    pub fn open_zip(files: &dyn FileSystem, path: &Path) -> io::Result<Self> {
        let zip = Zip::open_filtered(files, path, &mut without_code_and_data())?;
        Ok(Self::Zip { zip, root: String::new() })
    }

    /// Opens a zip or a jar that is in memory.
    pub fn from_bytes(bytes: Vec<u8>) -> io::Result<Self> {
        let zip = Zip::from_bytes(bytes, &mut without_code_and_data())?;
        Ok(Self::Zip { zip, root: String::new() })
    }

    /// Makes a folder in the root the new root.
    pub fn enter(&mut self, name: &str) {
        match self {
            Self::Zip { root, .. } => *root = join(root, name).into_owned(),
            Self::Folder(folder) => folder.root.push(name),
        }
    }

    /// Whether a file is at `path`. A file that cannot be read counts, so that reading it can
    /// report the cause.
    pub fn has_file(&self, path: &str) -> bool {
        match self {
            Self::Zip { zip, root } => zip.has_file(&join(root, path)),
            Self::Folder(Folder { files, root }) => match files.stamp(&root.join(path)) {
                Ok(stamp) => !stamp.is_folder,
                Err(error) => !is_not_found(&error),
            },
        }
    }

    /// Whether a folder is at `path`.
    pub fn has_folder(&self, path: &str) -> bool {
        match self {
            Self::Zip { zip, root } => zip.has_folder(&join(root, path)),
            Self::Folder(folder) => folder.stamp(path).is_ok_and(|stamp| stamp.is_folder),
        }
    }

    /// Whether a file or a folder is at `path`.
    pub fn has(&self, path: &str) -> bool {
        match self {
            Self::Zip { .. } => self.has_folder(path) || self.has_file(path),
            Self::Folder(folder) => folder.stamp(path).is_ok(),
        }
    }

    /// The sorted names in a folder, without hidden ones. An unreadable folder counts as empty.
    pub fn list(&self, path: &str) -> Vec<String> {
        let mut names = match self {
            Self::Zip { zip, root } => {
                zip.names_in(&join(root, path)).into_iter().map(String::from).collect()
            }
            Self::Folder(folder) => folder.list(path),
        };
        names.retain(|name| !name.starts_with('.'));
        names
    }

    /// Appends at most `limit` bytes from the start of a file.
    pub fn read(&self, path: &str, limit: u64, bytes: &mut Vec<u8>) -> io::Result<()> {
        match self {
            Self::Zip { zip, root } => zip.read_file(&join(root, path), limit, bytes),
            Self::Folder(folder) => {
                folder.files.open(&folder.resolve(path)?)?.read_at(0, limit, bytes)
            }
        }
    }

    /// Hashes what shows whether the files at or under `paths` have changed: for an archive, the
    /// checksums of all its files, and for a folder, the lengths and times of those files.
    pub fn hash_contents(&self, paths: Vec<String>, hasher: &mut impl Hasher) {
        match self {
            Self::Zip { zip, .. } => zip.hash_contents(hasher),
            Self::Folder(folder) => folder.hash_stamps(paths, hasher),
        }
    }
}

impl Folder {
    /// Resolves symbolic links in a path, and fails if they lead out of the pack.
    fn resolve(&self, path: &str) -> io::Result<PathBuf> {
        let path = self.files.resolve(&self.root.join(path))?;
        if !path.starts_with(&self.root) {
            return Err(io::Error::other("it is a link that leads out of the pack"));
        }
        Ok(path)
    }

    fn stamp(&self, path: &str) -> io::Result<FileStamp> {
        self.files.stamp(&self.resolve(path)?)
    }

    fn list(&self, path: &str) -> Vec<String> {
        let paths = self.resolve(path).and_then(|path| self.files.list(&path)).unwrap_or_default();
        let names = paths.iter().filter_map(|path| path.file_name()?.to_str());
        let mut names = Vec::from_iter(names.map(String::from));
        names.sort();
        names
    }

    fn hash_stamps(&self, mut pending: Vec<String>, hasher: &mut impl Hasher) {
        // The resolved paths of the folders visited, since symbolic links may form a cycle.
        let mut visited = HashSet::new();
        while let Some(path) = pending.pop() {
            let Ok(stamp) = self.files.stamp(&self.root.join(&path)) else { continue };
            if !stamp.is_folder {
                (path, stamp).hash(hasher);
            } else if let Ok(resolved) = self.resolve(&path) {
                (&path, resolved.strip_prefix(&self.root).ok()).hash(hasher);
                if visited.insert(resolved) {
                    pending.extend(self.list(&path).iter().map(|name| format!("{path}/{name}")));
                }
            }
        }
    }
}

/// Joins two paths, either of which may be empty.
pub(super) fn join<'a>(folder: &'a str, path: &'a str) -> Cow<'a, str> {
    match (folder, path) {
        ("", only) | (only, "") => only.into(),
        _ => [folder, "/", path].concat().into(),
    }
}

/// A filter that leaves out a jar's classes and its `data` folder, which are most of its files. One
/// file in `data` is kept, so that a data pack can still be recognised.
fn without_code_and_data() -> impl FnMut(&[u8]) -> bool {
    let mut needs_data = true;
    move |name| {
        if name.starts_with(b"data/") {
            std::mem::take(&mut needs_data)
        } else {
            !name.ends_with(b".class")
        }
    }
}
