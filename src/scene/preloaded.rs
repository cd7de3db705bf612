//! A scene that is already in memory, so that it no longer depends on its file.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bitvox_core::files::{Disk, FileStamp, FileSystem, OpenFile};
use bitvox_formats::array::VoxelArray;

/// What a request opens in place of the file at its path.
#[derive(Clone)]
pub enum Preloaded {
    /// An array, which may never have been in a file.
    Array(Arc<VoxelArray>),
    /// The bytes of a model or a schematic.
    File(Arc<[u8]>),
}

impl Preloaded {
    /// Whether two scenes are the same memory.
    pub fn is_clone_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Array(own), Self::Array(other)) => Arc::ptr_eq(own, other),
            (Self::File(own), Self::File(other)) => Arc::ptr_eq(own, other),
            _ => false,
        }
    }
}

/// The disk, but for one file whose bytes are in memory.
pub(super) struct DiskWithFile {
    pub path: PathBuf,
    pub bytes: Arc<[u8]>,
}

impl FileSystem for DiskWithFile {
    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        Disk.list(folder)
    }

    fn open(&self, file: &Path) -> io::Result<Box<dyn OpenFile>> {
        if file == self.path {
            Ok(Box::new(io::Cursor::new(self.bytes.clone())))
        } else {
            Disk.open(file)
        }
    }

    fn open_to_keep(&self, file: &Path) -> io::Result<Box<dyn OpenFile>> {
        if file == self.path { self.open(file) } else { Disk.open_to_keep(file) }
    }

    fn stamp(&self, path: &Path) -> io::Result<FileStamp> {
        let own = FileStamp { is_folder: false, length: self.bytes.len() as u64, modified: None };
        if path == self.path { Ok(own) } else { Disk.stamp(path) }
    }

    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        if path == self.path { Ok(path.to_owned()) } else { Disk.resolve(path) }
    }
}
