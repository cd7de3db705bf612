//! Connects the `rawzip` crate to an [`OpenFile`] and to [`io::Error`].

use std::io::{self, ErrorKind, Read};

use bitvox_core::files::OpenFile;
use parking_lot::Mutex;
use rawzip::{ReaderAt, ZipArchive};

/// The smallest read from an archive's file. Most entries fit in it, with their headers.
const MIN_READ_BYTES: usize = 4 << 10;
/// The largest read from an archive's file, which is small enough to stay in the CPU's cache.
const MAX_READ_BYTES: usize = 64 << 10;

/// An archive whose end record has been found.
pub(super) type Archive = ZipArchive<SharedReader>;

/// An archive's file, which several threads may read.
pub(super) struct SharedReader {
    length: u64,
    buffered: Mutex<BufferedFile>,
}

/// A file, and the result of the last small read from it.
struct BufferedFile {
    file: Box<dyn OpenFile>,
    /// The offset of `bytes` in the file.
    start: u64,
    bytes: Vec<u8>,
}

impl SharedReader {
    pub fn new(file: Box<dyn OpenFile>, length: u64) -> Self {
        Self { length, buffered: Mutex::new(BufferedFile { file, start: 0, bytes: Vec::new() }) }
    }
}

impl ReaderAt for SharedReader {
    fn read_at(&self, into: &mut [u8], offset: u64) -> io::Result<usize> {
        if offset >= self.length {
            return Ok(0);
        }
        let BufferedFile { file, start, bytes } = &mut *self.buffered.lock();
        if !(*start..*start + bytes.len() as u64).contains(&offset) {
            let length = into.len().clamp(MIN_READ_BYTES, MAX_READ_BYTES);
            let mut fresh = Vec::with_capacity(length);
            file.read_at(offset, length as u64, &mut fresh)?;
            // A large read is not kept, because hundreds of archives may be open.
            if length > MIN_READ_BYTES {
                return fresh.as_slice().read(into);
            }
            *start = offset;
            *bytes = fresh;
        }
        (&bytes[(offset - *start) as usize..]).read(into)
    }
}

/// A file whose bytes are all in memory.
pub(super) struct MemoryFile(pub Vec<u8>);

impl OpenFile for MemoryFile {
    fn read_at(&mut self, offset: u64, length: u64, bytes: &mut Vec<u8>) -> io::Result<()> {
        bytes.extend_from_slice(part_of(&self.0, offset, length));
        Ok(())
    }
}

/// The `length` bytes of `whole` from `offset` on, or as many as there are before its end.
pub(super) fn part_of(whole: &[u8], offset: u64, length: u64) -> &[u8] {
    let within = |place: u64| place.min(whole.len() as u64) as usize;
    &whole[within(offset)..within(offset.saturating_add(length))]
}

pub(super) fn too_large(cause: String) -> io::Error {
    io::Error::new(ErrorKind::FileTooLarge, cause)
}

pub(super) fn invalid(cause: &str) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, cause)
}

pub(super) fn damaged() -> io::Error {
    invalid("it is damaged")
}

/// Keeps an error of the disk as it is, and reports any other as damage.
pub(super) fn to_io_error(error: rawzip::Error) -> io::Error {
    match error.into_kind() {
        rawzip::ErrorKind::IO(error) if error.kind() != ErrorKind::UnexpectedEof => error,
        _ => damaged(),
    }
}
