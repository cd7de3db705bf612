//! Mounts a zip archive as a folder at the archive's own path. This suits large files that are read
//! in many small parts.
//!
//! A deflate stream cannot seek, so a file is inflated whole at the first read past its start.
//! It is then cached for all threads, until it is closed and its memory is needed.

use std::convert::Infallible;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use bitvox_core::cache::{MemoryCache, memory_cache};
use bitvox_core::files::{FileStamp, FileSystem, OpenFile};
use quick_cache::{Lifecycle, Weighter};

use super::entry::MAX_ENTRY_BYTES;
use super::reader::{damaged, part_of, too_large};
use super::zip::Zip;

/// Each cached file counts as at least this many bytes, so the cache's limit also bounds the number
/// of files.
const MIN_FILE_BYTES: u64 = 4 << 10;
/// About how many region files fit in the cache.
const TYPICAL_CACHED_FILES: usize = 64;

/// A cached file. It enters the cache before it is inflated, so that room is made first.
struct InflatedFile {
    /// The length that the archive states.
    length: u64,
    /// Set by the first thread that needs the bytes, while any others wait.
    bytes: OnceLock<io::Result<Vec<u8>>>,
}

/// Weighs cached files by their bytes, and never evicts an open one. Only open files can take the
/// cache past its limit.
#[derive(Clone, Default)]
struct FilePolicy;

impl Weighter<PathBuf, Arc<InflatedFile>> for FilePolicy {
    fn weight(&self, _: &PathBuf, file: &Arc<InflatedFile>) -> u64 {
        file.length.max(MIN_FILE_BYTES)
    }
}

impl Lifecycle<PathBuf, Arc<InflatedFile>> for FilePolicy {
    type RequestState = ();

    fn begin_request(&self) {}

    fn is_pinned(&self, _: &PathBuf, file: &Arc<InflatedFile>) -> bool {
        Arc::strong_count(file) > 1
    }
}

type FileCache = MemoryCache<PathBuf, Arc<InflatedFile>, FilePolicy, FilePolicy>;

/// A zip archive as a file system. Paths start with the archive's own, such as
/// `/maps/a.zip/Home/level.dat`, and nothing outside the archive exists.
pub struct MountedZip {
    root: PathBuf,
    zip: Zip,
    cache: Arc<FileCache>,
}

impl MountedZip {
    /// Opens an archive, with a cache of `limit` bytes of inflated files. It fails as [`Zip::open`] does.
    pub fn open(files: &dyn FileSystem, path: &Path, limit: u64) -> io::Result<Self> {
        let cache = Arc::new(memory_cache(limit, TYPICAL_CACHED_FILES, FilePolicy));
        Ok(Self { root: files.resolve(path)?, zip: Zip::open(files, path)?, cache })
    }

    /// The archive's own path.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The path of every file relative to the root, with `/` between its parts, sorted by
    /// folder and then by name.
    pub fn names(&self) -> impl Iterator<Item = String> {
        self.zip.paths()
    }

    fn inner<'a>(&self, path: &'a Path) -> io::Result<&'a Path> {
        path.strip_prefix(&self.root).or(Err(ErrorKind::NotFound.into()))
    }
}

impl FileSystem for MountedZip {
    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        Ok(self.zip.list(self.inner(folder)?)?.iter().map(|path| self.root.join(path)).collect())
    }

    fn open(&self, file: &Path) -> io::Result<Box<dyn OpenFile>> {
        Ok(Box::new(MountedFile {
            entry: self.zip.open(self.inner(file)?)?,
            path: file.to_owned(),
            length: self.stamp(file)?.length,
            archive: self.root.file_name().unwrap_or_default().display().to_string(),
            cache: self.cache.clone(),
            inflated: None,
        }))
    }

    fn stamp(&self, path: &Path) -> io::Result<FileStamp> {
        self.zip.stamp(self.inner(path)?)
    }
}

/// An open file of the archive.
struct MountedFile {
    entry: Box<dyn OpenFile>,
    path: PathBuf,
    /// The length that the archive states.
    length: u64,
    /// The archive's file name, for messages.
    archive: String,
    cache: Arc<FileCache>,
    /// Pins the file in the cache for as long as it is open.
    inflated: Option<Arc<InflatedFile>>,
}

impl MountedFile {
    fn inflate(&mut self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        // Asking for one byte more makes the read reach the end, where the checksum is checked.
        self.entry.read_at(0, self.length + 1, &mut bytes).inspect_err(|error| {
            // A disk error may be temporary, so it is not cached for the next reader. An error from
            // damaged data stays cached.
            if error.kind() != ErrorKind::InvalidData {
                self.cache.remove(&self.path);
            }
        })?;
        if bytes.len() as u64 > self.length {
            return Err(damaged());
        }
        bytes.shrink_to_fit();
        Ok(bytes)
    }

    fn read(&mut self, offset: u64, length: u64, bytes: &mut Vec<u8>) -> io::Result<()> {
        if self.length > MAX_ENTRY_BYTES {
            return Err(too_large(format!("it is larger than {} MiB", MAX_ENTRY_BYTES >> 20)));
        }
        let file = match self.inflated.take().or_else(|| self.cache.get(&self.path)) {
            Some(file) => file,
            // The start of a file, such as a region's table, can be read without inflating the rest.
            None if offset == 0 => return self.entry.read_at(0, length, bytes),
            None => {
                let new = || Arc::new(InflatedFile { length: self.length, bytes: OnceLock::new() });
                let Ok(file) =
                    self.cache.get_or_insert_with(&self.path, || Ok::<_, Infallible>(new()));
                file
            }
        };
        self.inflated = Some(file.clone());
        let whole = file.bytes.get_or_init(|| self.inflate()).as_ref();
        let whole = whole.map_err(|error| io::Error::new(error.kind(), error.to_string()))?;
        bytes.extend_from_slice(part_of(whole, offset, length));
        Ok(())
    }
}

impl OpenFile for MountedFile {
    fn read_at(&mut self, offset: u64, length: u64, bytes: &mut Vec<u8>) -> io::Result<()> {
        self.read(offset, length, bytes)
            .map_err(|error| io::Error::new(error.kind(), format!("in {}, {error}", self.archive)))
    }

    fn checksum(&self) -> Option<u32> {
        self.entry.checksum()
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;
    use bitvox_core::files::Disk;

    /// An archive of four files, named `0` to `3`, whose cache has room for two of them.
    fn mounted(folder: &Path) -> MountedZip {
        let mut zip = zip::ZipWriter::new(std::fs::File::create(folder.join("a.zip")).unwrap());
        for name in 0..4 {
            zip.start_file(name.to_string(), zip::write::SimpleFileOptions::default()).unwrap();
            zip.write_all(&[name; 10_000]).unwrap();
        }
        zip.finish().unwrap();
        MountedZip::open(&Disk, &folder.join("a.zip"), 25_000).unwrap()
    }

    #[test]
    fn files_are_evicted_to_make_room_unless_they_are_open() {
        let folder = tempfile::TempDir::new().unwrap();
        let zip = mounted(folder.path());
        let read = |name: u8, offset: u64| {
            let mut file = zip.open(&zip.root.join(name.to_string())).unwrap();
            let mut bytes = Vec::new();
            file.read_at(offset, 2, &mut bytes).unwrap();
            assert_eq!(bytes, [name; 2]);
            file
        };
        let is_cached = |name: u8| zip.cache.peek(&zip.root.join(name.to_string())).is_some();
        read(3, 0);
        assert!(!is_cached(3), "reading the start of a file does not inflate the rest");
        for name in [0, 1, 0, 2] {
            read(name, 5000);
            assert!(is_cached(name) && zip.cache.weight() <= 25_000);
        }
        let open = [0, 1, 2].map(|name| read(name, 5000));
        assert!((0..3).all(is_cached));
        drop(open);
        read(3, 5000);
        assert!(is_cached(3) && zip.cache.weight() <= 25_000);
    }
}
