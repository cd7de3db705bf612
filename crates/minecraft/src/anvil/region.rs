//! One region file: a table of 1,024 slots, and a compressed stored chunk for each.
//!
//! The game may save while the file is being read. It writes a chunk into unused sectors, updates
//! the table, and then reuses the old sectors for other chunks. So bytes are trusted only if the
//! table on the disk still points at them after they have been read.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use bitvox_core::files::{FileStamp, FileSystem, OpenFile, is_not_found};
use flate2::{Decompress, FlushDecompress, Status};
use glam::IVec2;

use crate::unpack_gzip;

/// The number of stored chunks along each side of a region.
pub const REGION_CHUNKS: i32 = 32;
const SLOTS: usize = (REGION_CHUNKS * REGION_CHUNKS) as usize;
/// The unit of space in a region file, in bytes.
const SECTOR: u64 = 4096;
/// The size limit of a stored chunk, compressed or not. The game's chunks take about 50 KiB.
pub const MAX_CHUNK_BYTES: usize = 16 << 20;
/// Added to a chunk's compression method if its data is in a separate `.mcc` file.
const EXTERNAL_FLAG: u8 = 128;

/// How many sectors are read at once while chunks are read in the order of the file.
const READ_AHEAD_SECTORS: u64 = 32;

/// The most tries at reading a chunk that the game keeps moving to other sectors.
const MAX_MOVES: u32 = 100;
/// The pauses before a chunk that seems damaged is read again from a file that is being written.
/// The game overwrote chunks in place until 1.15, and it puts a large chunk's `.mcc` file in place
/// only after updating the table.
const RETRY_PAUSES: [Duration; 3] =
    [Duration::from_millis(2), Duration::from_millis(20), Duration::from_millis(200)];

/// The error for bytes that do not follow the format.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Damaged;

/// Why a stored chunk or a whole region cannot be read.
#[derive(Debug)]
pub(crate) enum RegionError {
    Damaged,
    /// The separate `.mcc` file of a large chunk is damaged or missing. The game may yet write it.
    DamagedExternal,
    /// The operating system failed to read a file. The text names the file and the cause.
    Io(String),
}

impl From<Damaged> for RegionError {
    fn from(_: Damaged) -> Self {
        Self::Damaged
    }
}

/// Gives a function that turns an I/O error into a [`RegionError`] that names the file.
fn io_error(path: &Path) -> impl Fn(io::Error) -> RegionError {
    |error| RegionError::Io(format!("{}: {error}", path.file_name().unwrap_or_default().display()))
}

/// An entry of a region's table, which says where a stored chunk is in the file.
#[derive(Clone, Copy, PartialEq)]
enum Slot {
    Vacant,
    /// The chunk's first sector, and its number of sectors.
    At(u32, u8),
    /// The entry is invalid: it points into the table, or into another chunk.
    Overlapping,
}

impl Slot {
    fn from_entry(entry: [u8; 4]) -> Self {
        match u32::from_be_bytes(entry) {
            0 => Self::Vacant,
            entry => Self::At(entry >> 8, entry as u8),
        }
    }
}

/// The buffers and the zlib state that one thread reuses from chunk to chunk.
#[derive(Default)]
pub(crate) struct Decompressor {
    packed: Vec<u8>,
    /// A second read of the bytes in `packed`, to detect a write that happened meanwhile.
    reread: Vec<u8>,
    unpacked: Vec<u8>,
    zlib: Option<Decompress>,
}

/// Sectors that were read before they were needed. Checking a read against the game's saving takes
/// several system calls, which the chunks in these sectors share.
#[derive(Default)]
struct ReadAhead {
    first_sector: u32,
    bytes: Vec<u8>,
    /// The table's entries at the time when the sectors had these bytes.
    table: Vec<u8>,
}

impl ReadAhead {
    /// A chunk's method of compression and its data, if the table gave its slot the sectors from
    /// `start` and they are all here.
    fn packed(&self, slot: usize, start: u32, count: u8) -> Option<&[u8]> {
        let offset = u64::from(start.checked_sub(self.first_sector)?) * SECTOR;
        let end = offset + u64::from(count) * SECTOR;
        let bytes =
            self.bytes.get(usize::try_from(offset + 4).ok()?..usize::try_from(end).ok()?)?;
        let entry = *self.table.as_chunks().0.get(slot)?;
        (Slot::from_entry(entry) == Slot::At(start, count)).then_some(bytes)
    }
}

/// An open `.mca` region file. It can be read while the game is saving to it.
pub struct RegionFile {
    files: Arc<dyn FileSystem>,
    file: Box<dyn OpenFile>,
    path: PathBuf,
    /// The position of the region's first stored chunk, in stored chunks.
    pub(crate) first_chunk: IVec2,
    slots: Vec<Slot>,
    /// The file's stamp when `slots` was read.
    stamp: FileStamp,
    /// The sector just after the chunk that was read last.
    next_sector: u32,
    read_ahead: ReadAhead,
    /// A hash of the file's stamp, checksum (if any) and table at the time it was opened. It changes
    /// when the file does.
    pub fingerprint: u64,
}

impl RegionFile {
    /// Opens a region file and reads its table. `position` is in regions. An empty file is an empty
    /// region.
    pub(crate) fn open(
        files: &Arc<dyn FileSystem>,
        path: &Path,
        position: IVec2,
    ) -> Result<Self, RegionError> {
        let mut region = Self {
            stamp: files.stamp(path).map_err(io_error(path))?,
            files: files.clone(),
            file: files.open(path).map_err(io_error(path))?,
            path: path.to_owned(),
            first_chunk: position * REGION_CHUNKS,
            slots: Vec::new(),
            next_sector: 0,
            read_ahead: ReadAhead::default(),
            fingerprint: 0,
        };
        let table = region.read_table()?;
        let mut hasher = DefaultHasher::new();
        (region.stamp, region.file.checksum(), table).hash(&mut hasher);
        region.fingerprint = hasher.finish();
        Ok(region)
    }

    /// Fills `slots` from the file, and gives the bytes of its table.
    fn read_table(&mut self) -> Result<Vec<u8>, RegionError> {
        let mut table = Vec::with_capacity(2 * SECTOR as usize);
        self.file.read_at(0, 2 * SECTOR, &mut table).map_err(io_error(&self.path))?;
        // The second sector has only timestamps, so a file that is cut off in that sector is still
        // usable.
        if (1..SECTOR as usize).contains(&table.len()) {
            return Err(RegionError::Damaged);
        }
        table.resize(2 * SECTOR as usize, 0);
        self.slots = table.as_chunks().0[..SLOTS].iter().copied().map(Slot::from_entry).collect();
        self.find_overlaps()?;
        Ok(table)
    }

    /// Reads the table again, and says whether the file has been written since the last time.
    fn refresh(&mut self) -> Result<bool, RegionError> {
        let stamp = self.files.stamp(&self.path).map_err(io_error(&self.path))?;
        let old_slots = self.slots.clone();
        self.read_ahead.bytes.clear();
        self.read_table()?;
        Ok(std::mem::replace(&mut self.stamp, stamp) != stamp || self.slots != old_slots)
    }

    /// Marks the slots that point into the table or into another chunk. Of two chunks that overlap,
    /// the one that starts first is trusted.
    fn find_overlaps(&mut self) -> Result<(), RegionError> {
        let mut starts = Vec::new();
        for (index, slot) in self.slots.iter().enumerate() {
            if let Slot::At(start, count) = *slot {
                starts.push((start, index, count));
            }
        }
        starts.sort_unstable();
        let mut last = None;
        for (start, index, count) in starts {
            // A sector count that is too large is harmless if, by its stated length, the chunk ends
            // before the next chunk starts.
            let is_reached = match last {
                Some((before, count)) if start < before + u32::from(count).max(1) => {
                    4 + self.length_at(before)? > u64::from(start - before) * SECTOR
                }
                _ => false,
            };
            if start < 2 || is_reached {
                self.slots[index] = Slot::Overlapping;
            } else {
                last = Some((start, count));
            }
        }
        Ok(())
    }

    /// Whether the region's table lists a stored chunk, which must lie in this region.
    pub fn has_chunk(&self, chunk: IVec2) -> bool {
        self.slots[self.slot_of(chunk)] != Slot::Vacant
    }

    fn slot_of(&self, chunk: IVec2) -> usize {
        (chunk - self.first_chunk).dot(IVec2::new(1, REGION_CHUNKS)) as usize
    }

    /// The length in bytes that the chunk at a sector states for itself, or 0 past the end of the file.
    fn length_at(&mut self, sector: u32) -> Result<u64, RegionError> {
        let mut length = Vec::new();
        self.file
            .read_at(u64::from(sector) * SECTOR, 4, &mut length)
            .map_err(io_error(&self.path))?;
        Ok(length.try_into().map_or(0, u32::from_be_bytes).into())
    }

    /// The position of each stored chunk.
    pub fn chunks(&self) -> impl Iterator<Item = IVec2> {
        let taken = (0..).zip(&self.slots).filter(|(_, slot)| !matches!(slot, Slot::Vacant));
        taken.map(|(index, _)| {
            self.first_chunk + IVec2::new(index % REGION_CHUNKS, index / REGION_CHUNKS)
        })
    }

    /// As [`Self::chunks`], in the order of their sectors, which is the quickest order to read them in.
    pub(crate) fn chunks_in_file_order(&self) -> Vec<IVec2> {
        let mut chunks = Vec::from_iter(self.chunks());
        chunks.sort_by_key(|&chunk| match self.slots[self.slot_of(chunk)] {
            Slot::At(start, _) => start,
            Slot::Vacant | Slot::Overlapping => 0,
        });
        chunks
    }

    /// Decompresses a stored chunk and passes its NBT to `parse`. Gives `None` if the region has no
    /// such chunk. A chunk that seems damaged is tried again if the file is being written.
    pub(crate) fn read<T>(
        &mut self,
        chunk: IVec2,
        decompressor: &mut Decompressor,
        mut parse: impl FnMut(&[u8]) -> Result<T, Damaged>,
    ) -> Result<Option<T>, RegionError> {
        let mut outcome = self.read_once(chunk, decompressor, &mut parse);
        let mut is_live = false;
        for pause in RETRY_PAUSES {
            let seems_damaged =
                matches!(outcome, Err(RegionError::Damaged | RegionError::DamagedExternal));
            if !seems_damaged || !self.file.may_change() {
                break;
            }
            is_live = is_live || self.refresh()?;
            if !is_live {
                break;
            }
            std::thread::sleep(pause);
            self.refresh()?;
            outcome = self.read_once(chunk, decompressor, &mut parse);
        }
        outcome
    }

    /// Fills `packed` with a chunk's method of compression and its data.
    fn read_sectors(
        &mut self,
        start: u32,
        count: u8,
        packed: &mut Vec<u8>,
    ) -> Result<(), RegionError> {
        // Some tools write a length that is too short, and some servers write a sector count that
        // is too small. Reading too much is safe, because each compression format marks its own
        // end.
        let stated = if count == u8::MAX { self.length_at(start)? } else { 0 };
        let length = (u64::from(count) * SECTOR).saturating_sub(4).max(stated);
        if length > MAX_CHUNK_BYTES as u64 {
            return Err(RegionError::Damaged);
        }
        packed.clear();
        packed.reserve(length as usize);
        let offset = u64::from(start) * SECTOR + 4;
        self.file.read_at(offset, length, packed).map_err(io_error(&self.path))
    }

    /// Reads a slot's current entry from the table on the disk.
    fn current_slot(&mut self, slot: usize) -> Result<Slot, RegionError> {
        let mut entry = Vec::with_capacity(4);
        self.file.read_at(4 * slot as u64, 4, &mut entry).map_err(io_error(&self.path))?;
        Ok(entry.try_into().map_or(Slot::Vacant, Slot::from_entry))
    }

    /// Fills `read_ahead` from the sector `start` on, with the same check as in [`Self::read_packed`].
    fn fill_read_ahead(&mut self, start: u32, reread: &mut Vec<u8>) -> io::Result<()> {
        let mut ahead = std::mem::take(&mut self.read_ahead);
        let mut read = |sector: u32, count: u64, bytes: &mut Vec<u8>| {
            bytes.clear();
            bytes.reserve((count * SECTOR) as usize);
            self.file.read_at(u64::from(sector) * SECTOR, count * SECTOR, bytes)
        };
        read(start, READ_AHEAD_SECTORS, &mut ahead.bytes)?;
        read(0, 1, &mut ahead.table)?;
        read(start, READ_AHEAD_SECTORS, reread)?;
        if ahead.bytes == *reread {
            self.read_ahead = ReadAhead { first_sector: start, ..ahead };
        }
        Ok(())
    }

    /// Reads a slot's compressed bytes into `decompressor.packed`, following the chunk if the game
    /// moves it. Gives `false` if the slot is vacant.
    fn read_packed(
        &mut self,
        slot: usize,
        decompressor: &mut Decompressor,
    ) -> Result<bool, RegionError> {
        for _ in 0..MAX_MOVES {
            let (start, count) = match self.slots[slot] {
                Slot::Vacant => return Ok(false),
                Slot::Overlapping => return Err(RegionError::Damaged),
                Slot::At(start, count) => (start, count),
            };
            let is_in_order = self.next_sector == start;
            self.next_sector = start + u32::from(count);
            if is_in_order
                && self.file.may_change()
                && self.read_ahead.packed(slot, start, count).is_none()
            {
                // If the error concerns this chunk, the read below reports it.
                _ = self.fill_read_ahead(start, &mut decompressor.reread);
            }
            if let Some(packed) = self.read_ahead.packed(slot, start, count) {
                packed.clone_into(&mut decompressor.packed);
                return Ok(true);
            }
            self.read_sectors(start, count, &mut decompressor.packed)?;
            if !self.file.may_change() {
                return Ok(true);
            }
            let current = self.current_slot(slot)?;
            if current != self.slots[slot] {
                self.slots[slot] = current;
                continue;
            }
            // The game can move a chunk out of its sectors and back again, so the sectors are read
            // both before and after the table is checked.
            self.read_sectors(start, count, &mut decompressor.reread)?;
            if decompressor.reread == decompressor.packed {
                return Ok(true);
            }
        }
        Err(io_error(&self.path)(io::Error::other("a chunk changes faster than it can be read")))
    }

    fn read_once<T>(
        &mut self,
        chunk: IVec2,
        decompressor: &mut Decompressor,
        parse: impl FnOnce(&[u8]) -> Result<T, Damaged>,
    ) -> Result<Option<T>, RegionError> {
        if !self.read_packed(self.slot_of(chunk), decompressor)? {
            return Ok(None);
        }
        let packed = &mut decompressor.packed;
        let method = *packed.first().ok_or(Damaged)?;
        if method < EXTERNAL_FLAG {
            return Ok(Some(parse(decompressor.unpack(method)?)?));
        }
        packed.truncate(1);
        let path = self.path.with_file_name(format!("c.{}.{}.mcc", chunk.x, chunk.y));
        let read = |mut file: Box<dyn OpenFile>| file.read_at(0, MAX_CHUNK_BYTES as u64, packed);
        if let Err(error) = self.files.open(&path).and_then(read)
            && !is_not_found(&error)
        {
            return Err(io_error(&path)(error));
        }
        let parsed = decompressor.unpack(method - EXTERNAL_FLAG).and_then(parse);
        parsed.map(Some).or(Err(RegionError::DamagedExternal))
    }
}

/// When the game last saved any chunk of a region file, as a Unix time, or 0 if that is not known.
pub(crate) fn last_saved(files: &dyn FileSystem, region: &Path) -> u32 {
    let table = files.read(region, 2 * SECTOR).unwrap_or_default();
    table.as_chunks().0.iter().skip(SLOTS).map(|&time| u32::from_be_bytes(time)).max().unwrap_or(0)
}

impl Decompressor {
    /// Decompresses what follows the first byte of `packed`. The methods are 1 for gzip, 2 for zlib,
    /// 3 for none and 4 for LZ4.
    fn unpack(&mut self, method: u8) -> Result<&[u8], Damaged> {
        let Self { packed, unpacked, zlib, .. } = self;
        let packed = &packed[1..];
        unpacked.clear();
        match method {
            1 => gunzip(packed, unpacked)?,
            2 => inflate(zlib.get_or_insert_with(|| Decompress::new(true)), packed, unpacked)?,
            3 => return Ok(packed),
            4 => unpack_lz4(packed, unpacked).ok_or(Damaged)?,
            _ => return Err(Damaged),
        }
        Ok(unpacked)
    }
}

/// Decompresses gzip. More than [`MAX_CHUNK_BYTES`] of output counts as damage.
pub(crate) fn gunzip(packed: &[u8], unpacked: &mut Vec<u8>) -> Result<(), Damaged> {
    let outcome = unpack_gzip(packed, MAX_CHUNK_BYTES as u64 + 1, unpacked);
    if outcome.is_ok() && unpacked.len() <= MAX_CHUNK_BYTES { Ok(()) } else { Err(Damaged) }
}

fn inflate(zlib: &mut Decompress, packed: &[u8], unpacked: &mut Vec<u8>) -> Result<(), Damaged> {
    zlib.reset(true);
    loop {
        unpacked.reserve(1 << 17);
        let status = zlib.decompress_vec(
            &packed[zlib.total_in() as usize..],
            unpacked,
            FlushDecompress::Finish,
        );
        match status {
            _ if unpacked.len() > MAX_CHUNK_BYTES => return Err(Damaged),
            Ok(Status::StreamEnd) => return Ok(()),
            // The output buffer is full, so there may be more to inflate.
            Ok(_) if unpacked.len() == unpacked.capacity() => {}
            _ => return Err(Damaged),
        }
    }
}

/// Decompresses LZ4 in lz4-java's framing: blocks that each have a magic word, a method, two lengths
/// and a checksum. An empty block marks the end.
fn unpack_lz4(mut packed: &[u8], unpacked: &mut Vec<u8>) -> Option<()> {
    loop {
        let (&method, numbers) =
            packed.split_off(..21)?.strip_prefix(b"LZ4Block")?.split_first()?;
        let [size, full_size] =
            [0, 1].map(|index| u32::from_le_bytes(numbers.as_chunks().0[index]) as usize);
        let block = packed.split_off(..size)?;
        let start = unpacked.len();
        if full_size == 0 {
            return Some(());
        }
        let end = start.checked_add(full_size)?;
        if end > MAX_CHUNK_BYTES {
            return None;
        }
        unpacked.resize(end, 0);
        match method >> 4 {
            1 if size == full_size => unpacked[start..].copy_from_slice(block),
            2 if lz4_flex::decompress_into(block, &mut unpacked[start..]).ok()? == full_size => {}
            _ => return None,
        }
    }
}
