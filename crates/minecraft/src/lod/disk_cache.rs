//! A cache of LOD pyramids on the disk, with one file for each region. Any file may be missing,
//! stale, damaged or unwritable at any moment, and its region is then simply imported again.
//!
//! A file starts with the region's fingerprint as a `u64`, and the length and CRC-32 of each record
//! as `u32`s. The records follow: the region's summary as JSON, then each LOD level. The file is
//! written atomically, by a rename.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use bitvox_core::Aabb;
use bitvox_core::files::TempFile;
use serde::{Deserialize, Serialize};

use super::packed::{MAX_LEVEL, PackedLod};
use super::pyramid::{LodPyramid, RegionSummary};
use crate::pack::Registry;

/// The version of the cache's format. Raise it when the same blocks would give a different file.
const FORMAT_VERSION: u32 = 4;
const HEADER_BYTES: usize = 8 + 8 * (1 + MAX_LEVEL as usize);
/// A record that claims to be longer than this is damaged.
const MAX_RECORD_BYTES: u32 = 256 << 20;

/// A folder that caches the LOD levels of regions, so that a world opens quickly the second time.
pub struct LodCache {
    folder: Option<PathBuf>,
    /// The size limit of the folder, in bytes.
    limit: u64,
    /// The bytes written since the folder was last trimmed.
    written: AtomicU64,
}

/// Identifies the pyramid of one region, with one crop box and one set of resource packs.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct CacheKey {
    /// A hash that names the cache file. It stays the same when the region file changes.
    name: u64,
    /// A hash that changes when the region file or the cache's format does.
    fingerprint: u64,
}

impl CacheKey {
    pub fn new(region: &Path, cut: Aabb, registry: &Registry, fingerprint: u64) -> Self {
        let mut hasher = DefaultHasher::new();
        (region, cut.low, cut.high, registry.fingerprint()).hash(&mut hasher);
        let name = hasher.finish();
        (fingerprint, FORMAT_VERSION).hash(&mut hasher);
        Self { name, fingerprint: hasher.finish() }
    }
}

impl LodCache {
    /// A cache of at most `limit` bytes, which evicts the least recently used files. With no
    /// `folder` nothing is cached.
    pub fn new(folder: Option<PathBuf>, limit: u64) -> Self {
        // Starting `written` at the limit makes the first write trim the folder.
        Self { folder, limit, written: AtomicU64::new(limit) }
    }

    /// A cache of 2 GiB in the user's cache folder.
    pub fn in_user_folder() -> Self {
        Self::new(dirs::cache_dir().map(|folder| folder.join("bitvox").join("minecraft")), 2 << 30)
    }

    fn path(&self, key: CacheKey) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(format!("{:016x}.levels", key.name)))
    }

    /// Reads record number `index` of a cache file, unless the file is missing, stale or damaged.
    fn record(&self, key: CacheKey, index: usize) -> Option<Vec<u8>> {
        let mut file = File::open(self.path(key)?).ok()?;
        let mut header = [0; HEADER_BYTES];
        file.read_exact(&mut header).ok()?;
        let entries = header.strip_prefix(&key.fingerprint.to_le_bytes())?.as_chunks().0;
        let length = |index: usize| u32::from_le_bytes(entries[2 * index]);
        let checksum = u32::from_le_bytes(entries[2 * index + 1]);
        if length(index) > MAX_RECORD_BYTES {
            return None;
        }
        let offset: u64 = (0..index).map(|earlier| u64::from(length(earlier))).sum();
        let mut record = vec![0; length(index) as usize];
        file.seek(SeekFrom::Start(HEADER_BYTES as u64 + offset)).ok()?;
        file.read_exact(&mut record).ok()?;
        (crc32fast::hash(&record) == checksum).then_some(record)
    }

    /// Reads a region's summary, and marks its file as recently used.
    pub(crate) fn summary(&self, key: CacheKey) -> Option<RegionSummary> {
        let summary = serde_json::from_slice(&self.record(key, 0)?).ok()?;
        if let Ok(file) = File::options().write(true).open(self.path(key)?) {
            // If this fails, the file is only evicted sooner.
            let _ = file.set_modified(SystemTime::now());
        }
        Some(summary)
    }

    pub(crate) fn level(&self, key: CacheKey, level: u8) -> Option<PackedLod> {
        self.record(key, level.into()).map(PackedLod)
    }

    pub(crate) fn store(&self, key: CacheKey, pyramid: &LodPyramid) -> io::Result<()> {
        let (Some(folder), Some(path)) = (&self.folder, self.path(key)) else {
            return Err(io::ErrorKind::NotFound.into());
        };
        let summary = serde_json::to_vec(&pyramid.summary)?;
        let mut records = vec![&summary];
        records.extend(pyramid.levels.iter().map(|level| &level.0));
        let mut bytes = key.fingerprint.to_le_bytes().to_vec();
        for record in &records {
            bytes.extend((record.len() as u32).to_le_bytes());
            bytes.extend(crc32fast::hash(record).to_le_bytes());
        }
        for record in records {
            bytes.extend_from_slice(record);
        }

        fs::create_dir_all(folder)?;
        // Trimming has to list the whole folder. To keep trimming rare, each trim leaves a
        // sixteenth of the size limit free.
        let length = bytes.len() as u64;
        let headroom = self.limit / 16;
        if self.written.fetch_add(length, Ordering::Relaxed) + length > headroom {
            self.written.store(length, Ordering::Relaxed);
            self.trim(folder, headroom.max(length))?;
        }
        let draft = TempFile::beside(&path)?;
        draft.file().write_all(&bytes)?;
        draft.publish(&path)
    }

    /// Deletes the least recently used files until `room` bytes are free. Temporary files that a
    /// killed process left behind are deleted like any other.
    fn trim(&self, folder: &Path, room: u64) -> io::Result<()> {
        let describe = |entry: fs::DirEntry| {
            let metadata = entry.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len(), entry.path()))
        };
        let mut files: Vec<_> = fs::read_dir(folder)?.flatten().filter_map(describe).collect();
        files.sort_unstable();
        let mut total = room;
        for (_, length, path) in files.into_iter().rev() {
            total += length;
            if total > self.limit {
                // Another process may have deleted the file already.
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}
