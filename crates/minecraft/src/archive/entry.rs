//! Inflates one file of a zip archive.

use std::cell::RefCell;
use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;

use bitvox_core::files::OpenFile;
use flate2::{Decompress, FlushDecompress, Status};
use rawzip::{CompressionMethod, ZipArchiveEntryWayfinder, ZipFileHeaderRecord};

use super::reader::{Archive, damaged, invalid, part_of, to_io_error, too_large};

/// The most bytes that one entry may inflate to, whatever size it states.
pub(super) const MAX_ENTRY_BYTES: u64 = 256 << 20;
/// The most compressed bytes that are read ahead of the inflater.
const MAX_READ_AHEAD_BYTES: u64 = 64 << 10;

/// Where one file lies in an archive, and how it is packed.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    location: ZipArchiveEntryWayfinder,
    /// The CRC-32 of the inflated file.
    pub checksum: u32,
    method: CompressionMethod,
    is_encrypted: bool,
}

impl Entry {
    pub fn new(record: &ZipFileHeaderRecord) -> Self {
        Self {
            location: record.wayfinder(),
            checksum: record.crc32(),
            method: record.compression_method(),
            is_encrypted: record.flags().is_encrypted(),
        }
    }

    /// The inflated length that the archive states, which may be untrue.
    pub fn length(&self) -> u64 {
        self.location.uncompressed_size_hint()
    }

    /// Appends at most `limit` bytes from the start of the file. The checksum is checked if the file
    /// ends before the limit.
    pub fn read(&self, archive: &Archive, limit: u64, bytes: &mut Vec<u8>) -> io::Result<()> {
        if self.is_encrypted {
            return Err(invalid("it is encrypted"));
        }
        let packed = archive.get_entry(self.location).map_err(to_io_error)?.reader();
        let start = bytes.len();
        let limit = limit.min(MAX_ENTRY_BYTES + 1);
        bytes.reserve(self.length().min(limit).min(1 << 20) as usize);
        match self.method {
            CompressionMethod::STORE => {
                packed.take(limit).read_to_end(bytes)?;
            }
            CompressionMethod::DEFLATE => {
                let ahead = self.location.compressed_size_hint().min(limit);
                let ahead = ahead.clamp(1, MAX_READ_AHEAD_BYTES) as usize;
                let mut packed = BufReader::with_capacity(ahead, packed);
                INFLATER
                    .with_borrow_mut(|inflater| inflate(inflater, &mut packed, limit, bytes))?;
            }
            _ => return Err(invalid("it is packed in a way that the game cannot read either")),
        }
        let length = (bytes.len() - start) as u64;
        if length > MAX_ENTRY_BYTES {
            Err(too_large(format!("it inflates past {} MiB", MAX_ENTRY_BYTES >> 20)))
        } else if length < limit && crc32fast::hash(&bytes[start..]) != self.checksum {
            Err(damaged())
        } else {
            Ok(())
        }
    }
}

thread_local! {
    /// The inflater is reused: a new one for each of a jar's thousands of files fragments glibc's
    /// heap, which wastes 90 MiB.
    static INFLATER: RefCell<Decompress> = RefCell::new(Decompress::new(false));
}

/// Inflates a raw deflate stream, and appends at most `limit` bytes of it to `bytes`.
fn inflate(
    inflater: &mut Decompress,
    packed: &mut impl BufRead,
    limit: u64,
    bytes: &mut Vec<u8>,
) -> io::Result<()> {
    let end = bytes.len() + limit as usize;
    inflater.reset(false);
    while bytes.len() < end {
        bytes.reserve(256);
        let (read, written) = (inflater.total_in(), bytes.len());
        let status = inflater.decompress_vec(packed.fill_buf()?, bytes, FlushDecompress::None);
        packed.consume((inflater.total_in() - read) as usize);
        match status {
            Ok(Status::StreamEnd) => break,
            Ok(_) if (read, written) != (inflater.total_in(), bytes.len()) => {}
            _ => return Err(damaged()),
        }
    }
    bytes.truncate(end);
    Ok(())
}

/// One file of an archive, open for reading at any offset.
pub(super) struct OpenEntry {
    archive: Arc<Archive>,
    entry: Entry,
    /// The inflated file. A deflate stream cannot seek, so the first read at a nonzero offset
    /// inflates the whole file and keeps it here.
    whole: Option<Vec<u8>>,
}

impl OpenEntry {
    pub fn new(archive: Arc<Archive>, entry: Entry) -> Self {
        Self { archive, entry, whole: None }
    }
}

impl OpenFile for OpenEntry {
    fn read_at(&mut self, offset: u64, length: u64, bytes: &mut Vec<u8>) -> io::Result<()> {
        let mut whole = Vec::new();
        match self.whole.take() {
            Some(kept) => whole = kept,
            None if offset == 0 => return self.entry.read(&self.archive, length, bytes),
            None => self.entry.read(&self.archive, u64::MAX, &mut whole)?,
        }
        bytes.extend_from_slice(part_of(&whole, offset, length));
        self.whole = Some(whole);
        Ok(())
    }

    fn checksum(&self) -> Option<u32> {
        Some(self.entry.checksum)
    }
}
