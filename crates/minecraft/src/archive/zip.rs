//! A zip archive as a tree of files.

use std::hash::{Hash, Hasher};
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use bitvox_core::files::{FileStamp, FileSystem, OpenFile};
use rawzip::{MAX_CENTRAL_DIRECTORY_RECORD_SIZE, ZipLocator};

use super::directory::{Directory, NameFilter};
use super::entry::OpenEntry;
use super::reader::{Archive, MemoryFile, SharedReader, to_io_error};

/// A zip archive as a [`FileSystem`], with paths relative to its root. Several threads may inflate
/// from it at once.
pub struct Zip {
    archive: Arc<Archive>,
    directory: Directory,
    /// The archive's own modification time, which is given for every file in it.
    modified: Option<SystemTime>,
}

impl Zip {
    /// Reads an archive's list of entries, leaving out those with a `..` in their names. The error's
    /// kind is `FileTooLarge` past a limit, and `InvalidData` if the file is damaged or not a zip.
    pub fn open(files: &dyn FileSystem, path: &Path) -> io::Result<Self> {
        Self::open_filtered(files, path, &mut |_| true)
    }

    /// Like [`open`](Self::open), but has only the files whose names `keep` accepts.
    pub(crate) fn open_filtered(
        files: &dyn FileSystem,
        path: &Path,
        keep: NameFilter,
    ) -> io::Result<Self> {
        let FileStamp { length, modified, .. } = files.stamp(path)?;
        Ok(Self { modified, ..Self::from_file(files.open_to_keep(path)?, length, keep)? })
    }

    /// Like [`open_filtered`](Self::open_filtered), for an archive in memory.
    pub(crate) fn from_bytes(bytes: Vec<u8>, keep: NameFilter) -> io::Result<Self> {
        let length = bytes.len() as u64;
        Self::from_file(Box::new(MemoryFile(bytes)), length, keep)
    }

    fn from_file(file: Box<dyn OpenFile>, length: u64, keep: NameFilter) -> io::Result<Self> {
        let mut buffer = vec![0; MAX_CENTRAL_DIRECTORY_RECORD_SIZE];
        let archive = ZipLocator::new()
            .locate_in_reader(SharedReader::new(file, length), &mut buffer, length)
            .map_err(|(_, error)| to_io_error(error))?;
        let directory = Directory::read(&archive, &mut buffer, keep)?;
        Ok(Self { archive: Arc::new(archive), directory, modified: None })
    }

    /// Whether the archive has a file at a path such as `a/b.json`.
    pub(crate) fn has_file(&self, path: &str) -> bool {
        self.directory.file(path).is_some()
    }

    /// Whether the archive has a file under the folder at a path such as `a/b`.
    pub(crate) fn has_folder(&self, path: &str) -> bool {
        path.is_empty() || self.directory.has_folder(&folder_path(path))
    }

    /// The sorted names of the files and folders in the folder at a path such as `a/b`.
    pub(crate) fn names_in(&self, path: &str) -> Vec<&str> {
        self.directory.list(&folder_path(path))
    }

    /// Appends at most `limit` bytes from the start of the file at a path such as `a/b.json`.
    pub(crate) fn read_file(&self, path: &str, limit: u64, bytes: &mut Vec<u8>) -> io::Result<()> {
        self.directory.file(path).ok_or(ErrorKind::NotFound)?.read(&self.archive, limit, bytes)
    }

    /// The path of every file, sorted by folder and then by name.
    pub(crate) fn paths(&self) -> impl Iterator<Item = String> {
        self.directory.paths()
    }

    /// Hashes the path, the length and the checksum of every file. Nothing is read for this.
    pub(crate) fn hash_contents(&self, hasher: &mut impl Hasher) {
        self.directory.hash(hasher);
    }
}

impl FileSystem for Zip {
    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        if !self.stamp(folder)?.is_folder {
            return Err(ErrorKind::NotADirectory.into());
        }
        Ok(self.names_in(&entry_path(folder)?).into_iter().map(|name| folder.join(name)).collect())
    }

    fn open(&self, file: &Path) -> io::Result<Box<dyn OpenFile>> {
        let entry = self.directory.file(&entry_path(file)?).ok_or(ErrorKind::NotFound)?;
        Ok(Box::new(OpenEntry::new(self.archive.clone(), *entry)))
    }

    /// A file's length is the one that the archive states.
    fn stamp(&self, path: &Path) -> io::Result<FileStamp> {
        let path = entry_path(path)?;
        let is_folder = self.has_folder(&path);
        let length = if is_folder {
            0
        } else {
            self.directory.file(&path).ok_or(ErrorKind::NotFound)?.length()
        };
        Ok(FileStamp { is_folder, length, modified: self.modified })
    }
}

/// Whether a file starts as a zip archive does: with an entry, or with the end record of an empty one.
pub fn is_zip(files: &dyn FileSystem, path: &Path) -> bool {
    files.read(path, 4).is_ok_and(|start| start == b"PK\x03\x04" || start == b"PK\x05\x06")
}

/// A folder's path in the form that [`Directory`] takes.
fn folder_path(path: &str) -> String {
    if path.is_empty() { String::new() } else { [path, "/"].concat() }
}

/// A path relative to the archive's root as text, with one `/` between its parts.
fn entry_path(path: &Path) -> io::Result<String> {
    let parts = path.components().filter(|part| *part != Component::CurDir);
    let parts = parts.map(|part| match part {
        Component::Normal(part) => part.to_str(),
        _ => None,
    });
    Ok(parts.collect::<Option<Vec<_>>>().ok_or(ErrorKind::NotFound)?.join("/"))
}
