//! A *piece* is one file of a site's data. Its name ends in its checksum and its length, so a name
//! always stands for the same bytes. A visitor therefore cannot mix old pieces with new ones, and
//! damage is detected.

use std::cell::RefCell;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use bitvox_core::files::{FileSystem, is_not_found};
use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use postcard::ser_flavors::Flavor;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The most bytes that a piece may have, packed or unpacked. No real piece comes near this.
const MAX_BYTES: u64 = 256 << 20;

/// Names a piece by its path within the site, such as `data/index-0a1b2c3d-456.bin`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Piece {
    pub(super) path: String,
}

/// Says which piece could not be read, and why.
#[derive(Clone, Debug, thiserror::Error)]
#[error("the piece {}: {cause}", .path.escape_debug())]
pub struct PieceError {
    path: String,
    cause: String,
}

thread_local! {
    /// Each thread reuses one compressor. Its state is a large aligned allocation, and making a new
    /// one for each piece fragments glibc's heap by about 130 kB for every region of a world.
    static COMPRESSOR: RefCell<ZlibEncoder<Vec<u8>>> =
        RefCell::new(ZlibEncoder::new(Vec::new(), Compression::new(2)));
}

/// Collects postcard's output. Its own `StdVec` calls `memcpy` for each number, and a
/// tile is mostly numbers of one byte.
struct Bytes(Vec<u8>);

impl Flavor for Bytes {
    type Output = Vec<u8>;

    #[inline(always)]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.push(byte);
        Ok(())
    }

    #[inline(always)]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        match *bytes {
            [byte] => self.0.push(byte),
            _ => self.0.extend_from_slice(bytes),
        }
        Ok(())
    }

    fn finalize(self) -> postcard::Result<Vec<u8>> {
        Ok(self.0)
    }
}

/// Serialises a value with postcard, and compresses it with zlib.
pub(super) fn pack(value: &impl Serialize) -> Vec<u8> {
    let bytes = postcard::serialize_with_flavor(value, Bytes(Vec::new()))
        .expect("every list in a piece has a length");
    let packed = COMPRESSOR.with_borrow_mut(|compressor| {
        compressor.write_all(&bytes)?;
        // Resetting finishes the stream, and returns the vector that holds it.
        compressor.reset(Vec::new())
    });
    packed.expect("writing to memory cannot fail")
}

/// Reverses [`pack`]. Gives `None` if the bytes are damaged.
pub(super) fn unpack<T: DeserializeOwned>(packed: &[u8]) -> Option<T> {
    let mut bytes = Vec::new();
    ZlibDecoder::new(packed).take(MAX_BYTES).read_to_end(&mut bytes).ok()?;
    postcard::from_bytes(&bytes).ok()
}

/// The end of the name of a piece with these bytes: their checksum, their length and `.bin`.
fn name_suffix(bytes: &[u8]) -> String {
    format!("-{:08x}-{}.bin", crc32fast::hash(bytes), bytes.len())
}

/// Whether `bytes` have the checksum and the length that the name of the piece at `path` states.
pub fn is_intact_piece(path: &str, bytes: &[u8]) -> bool {
    path.ends_with(&name_suffix(bytes))
}

impl Piece {
    /// Names a piece with these bytes. The `label` starts the name, and gives the pieces of
    /// different parts of a scene different names even if their bytes are equal.
    pub(super) fn new(label: &str, bytes: &[u8]) -> Self {
        Self { path: format!("data/{label}{}", name_suffix(bytes)) }
    }

    /// Splits the path of a piece's file into the site's folder and the piece.
    pub fn from_path(path: &Path) -> Option<(PathBuf, Self)> {
        let name = path.file_name()?.to_str()?;
        Some((path.parent()?.parent()?.to_owned(), Self { path: format!("data/{name}") }))
    }

    fn error(&self, cause: impl ToString) -> PieceError {
        PieceError { path: self.path.clone(), cause: cause.to_string() }
    }

    /// The error that reports this piece as damaged.
    pub(super) fn damaged(&self) -> PieceError {
        self.error("it is damaged")
    }

    /// Reads the piece's bytes from the folder `site`, and checks them against its name.
    pub(super) fn read_bytes(
        &self,
        files: &dyn FileSystem,
        site: &Path,
    ) -> Result<Vec<u8>, PieceError> {
        // A piece's name comes from another piece, so check that it cannot name a file outside the
        // site's folder.
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
        if !self.path.strip_prefix("data/").is_some_and(|name| name.bytes().all(is_plain)) {
            return Err(self.damaged());
        }
        match files.read(&site.join(&self.path), MAX_BYTES) {
            Ok(bytes) if is_intact_piece(&self.path, &bytes) => Ok(bytes),
            Ok(_) => Err(self.damaged()),
            Err(error) if is_not_found(&error) => Err(self.error("it is missing")),
            Err(error) => Err(self.error(error)),
        }
    }
}
