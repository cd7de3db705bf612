//! The read-only [`FileSystem`] trait, which hides whether files are on a disk, in an archive or in
//! a browser.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// The metadata of a file or folder. Comparing two stamps shows whether a file has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileStamp {
    /// Whether the path is a folder.
    pub is_folder: bool,
    /// The file's length in bytes.
    pub length: u64,
    /// The time of the last modification, if the file system records it.
    pub modified: Option<SystemTime>,
}

/// A read-only tree of folders and files.
pub trait FileSystem: Send + Sync {
    /// The path of everything in a folder, in any order.
    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>>;

    /// Opens a file for random access. It fails for anything but a regular file.
    fn open(&self, file: &Path) -> io::Result<Box<dyn OpenFile>>;

    /// Like [`open`](Self::open), for a file that stays open for a long time. Any number of these
    /// may be open at once, whatever the system's limit on file handles.
    fn open_to_keep(&self, file: &Path) -> io::Result<Box<dyn OpenFile>> {
        self.open(file)
    }

    /// Whether a path is a symbolic link to something that is not there.
    fn is_dangling_link(&self, _path: &Path) -> bool {
        false
    }

    /// The metadata of a file or folder. Symbolic links are followed.
    fn stamp(&self, path: &Path) -> io::Result<FileStamp>;

    /// The canonical form of a path, which is equal for all paths to the same file.
    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(path.to_owned())
    }

    /// Reads the first `max_bytes` of a file, or the whole file if it is shorter.
    fn read(&self, file: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open(file)?.read_at(0, max_bytes, &mut bytes)?;
        Ok(bytes)
    }

    /// Opens a file to read from start to end. On a disk, the file may also be a pipe.
    fn stream(&self, file: &Path) -> io::Result<Box<dyn Read>> {
        Ok(Box::new(io::Cursor::new(self.read(file, u64::MAX)?)))
    }

    /// Whether a path is known to lead to a folder.
    fn is_folder(&self, path: &Path) -> bool {
        self.stamp(path).is_ok_and(|stamp| stamp.is_folder)
    }

    /// The sorted paths in a folder that have one of the `extensions`. Hidden files are left out,
    /// since macOS leaves a `._` file beside each file that it copies to another system's disk.
    fn list_with_extension(&self, folder: &Path, extensions: &[&str]) -> io::Result<Vec<PathBuf>> {
        let is_hidden = |path: &Path| {
            path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
        };
        let mut paths = self.list(folder)?;
        paths.retain(|path| has_extension(path, extensions) && !is_hidden(path));
        paths.sort();
        Ok(paths)
    }
}

/// An open file that one thread at a time can read at any offset.
pub trait OpenFile: Send {
    /// Appends `length` bytes from `offset` on, or as many as there are before the end.
    fn read_at(&mut self, offset: u64, length: u64, bytes: &mut Vec<u8>) -> io::Result<()>;

    /// Whether another program can write to the file while it is open.
    fn may_change(&self) -> bool {
        false
    }

    /// A checksum of the whole file, if one is known without reading the file.
    fn checksum(&self) -> Option<u32> {
        None
    }
}

/// A file that is in memory.
impl<T: AsRef<[u8]> + Send> OpenFile for io::Cursor<T> {
    fn read_at(&mut self, offset: u64, length: u64, bytes: &mut Vec<u8>) -> io::Result<()> {
        self.set_position(offset);
        self.take(length).read_to_end(bytes).map(drop)
    }
}

/// Whether a path has one of the `extensions`, ignoring ASCII case.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| {
        extensions.iter().any(|extension| found.eq_ignore_ascii_case(extension))
    })
}

/// Whether an error means that the path does not exist, as opposed to being unreadable.
pub fn is_not_found(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}
