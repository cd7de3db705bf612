//! Opens the jars that mods carry inside their own jars.
//!
//! Such a jar must be inflated whole before its list of files can be read. Most are libraries with
//! no assets, so they are opened only when a file is in none of the outer packs.

use super::error::{AssetError, PackError, printable};
use super::folder::SkippedPacks;
use super::meta::PackFormat;
use super::pack::{Pack, PackFile};
use super::source::PackSource;
use super::stack::ASSET_KINDS;

/// How many levels of jars inside jars are opened.
const MAX_DEPTH: usize = 3;
/// The largest jar inside a jar, in bytes.
const MAX_JAR_BYTES: u64 = 64 << 20;
/// No more jars are opened once this many bytes of them have been inflated.
const MAX_TOTAL_BYTES: u64 = 512 << 20;
/// Each jar counts as at least this many bytes, so [`MAX_TOTAL_BYTES`] also bounds their number.
const MIN_JAR_BYTES: u64 = 64 << 10;

/// The jars inside some packs.
pub(super) struct NestedJars {
    /// The jars that have assets, from the lowest priority to the highest. They stay in memory.
    pub packs: Vec<Pack>,
    pub skipped: SkippedPacks,
    /// The pack format that selects the jars' overlays.
    format: PackFormat,
    /// The bytes that have been counted against [`MAX_TOTAL_BYTES`].
    total_bytes: u64,
}

impl NestedJars {
    /// Opens the jars inside `outer`, in order. A jar lies above the jars inside it.
    pub fn open(outer: &[Pack], format: PackFormat) -> Self {
        let skipped = SkippedPacks::default();
        let mut nested = Self { packs: Vec::new(), skipped, format, total_bytes: 0 };
        for pack in outer {
            nested.add_jars_in(pack, 1);
        }
        nested
    }

    /// Adds the jars inside `outer`, which are `depth` levels deep.
    fn add_jars_in(&mut self, outer: &Pack, depth: usize) {
        for jar in outer.nested_jars() {
            if let Some(mut pack) = self.open_jar(&jar, depth) {
                self.add_jars_in(&pack, depth + 1);
                pack.add_overlays(self.format);
                if !pack.namespaces(&ASSET_KINDS).is_empty() {
                    self.packs.push(pack);
                }
            }
        }
    }

    /// Opens one jar, or records why it is left out.
    fn open_jar(&mut self, jar: &PackFile, depth: usize) -> Option<Pack> {
        let bytes = match self.inflate(jar, depth) {
            Ok(bytes) => bytes,
            Err(error) => {
                self.skipped.unreadable.push(error.to_string());
                return None;
            }
        };
        let path = jar.pack.path.join(printable(jar.path()));
        let source =
            PackSource::from_bytes(bytes).map_err(|error| PackError::from_io(&path, error));
        match source.and_then(|source| Pack::new(source, &path)) {
            Ok(pack) => Some(pack),
            Err(error) => {
                self.skipped.add(error);
                None
            }
        }
    }

    /// Reads one jar, if it is within the limits.
    fn inflate(&mut self, jar: &PackFile, depth: usize) -> Result<Vec<u8>, AssetError> {
        if depth > MAX_DEPTH {
            return Err(jar.error(format!("it is inside more than {MAX_DEPTH} other jars")));
        }
        if self.total_bytes >= MAX_TOTAL_BYTES {
            let limit = MAX_TOTAL_BYTES >> 20;
            return Err(jar.error(format!("the jars inside jars take more than {limit} MiB")));
        }
        let bytes = jar.bytes(MAX_JAR_BYTES);
        // A read that failed may have inflated as much as the largest jar.
        let length = bytes.as_ref().map_or(MAX_JAR_BYTES, |bytes| bytes.len() as u64);
        self.total_bytes += length.max(MIN_JAR_BYTES);
        bytes
    }
}
