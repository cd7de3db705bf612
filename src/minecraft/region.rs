//! One region file: a table of 1,024 slots, and a compressed stored chunk for each.

use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use flate2::{Decompress, FlushDecompress, Status};
use glam::IVec2;

/// Stored chunks along a side.
pub(super) const ACROSS: i32 = 32;
const SLOTS: usize = (ACROSS * ACROSS) as usize;
const SECTOR: u64 = 4096;
/// The most that a stored chunk may take, packed or unpacked. The game's own take about 50 KiB.
const MOST_BYTES: usize = 16 << 20;

/// A stored chunk that cannot be read, for whatever reason.
#[derive(Clone, Copy, Debug)]
pub(super) struct Damaged;

impl From<io::Error> for Damaged {
    fn from(_: io::Error) -> Self {
        Self
    }
}

#[derive(Clone, Copy)]
enum Slot {
    Vacant,
    /// The first sector, and how many.
    At(u32, u8),
    /// It points into the table, or into another chunk.
    Overlapping,
}

/// The memory that one thread reuses from chunk to chunk.
#[derive(Default)]
pub(super) struct Unpacker {
    packed: Vec<u8>,
    unpacked: Vec<u8>,
    zlib: Option<Decompress>,
}

pub(super) struct RegionFile {
    file: File,
    path: PathBuf,
    /// In stored chunks.
    pub first: IVec2,
    slots: Vec<Slot>,
    /// Differs whenever the file has changed.
    pub stamp: u64,
}

impl RegionFile {
    /// `position` is in regions. An empty file is an empty region.
    pub fn open(path: &Path, position: IVec2) -> Result<Self, Damaged> {
        let metadata = path.metadata().ok().filter(|found| found.is_file()).ok_or(Damaged)?;
        let (mut file, mut table) = (File::open(path)?, [0; 2 * SECTOR as usize]);
        if metadata.len() > 0 {
            file.read_exact(&mut table)?;
        }
        let mut hasher = DefaultHasher::new();
        (metadata.len(), metadata.modified().ok(), &table[..]).hash(&mut hasher);
        let slot = |&entry: &[u8; 4]| match u32::from_be_bytes(entry) {
            0 => Slot::Vacant,
            entry => Slot::At(entry >> 8, entry as u8),
        };
        let slots = table.as_chunks().0[..SLOTS].iter().map(slot).collect();
        let mut region = Self {
            file,
            path: path.to_owned(),
            first: position * ACROSS,
            slots,
            stamp: hasher.finish(),
        };
        region.find_overlaps();
        Ok(region)
    }

    /// Of two chunks that overlap, the one that starts first is believed.
    fn find_overlaps(&mut self) {
        let start = |(slot, place): (&Slot, usize)| {
            if let &Slot::At(start, count) = slot { Some((start, place, count)) } else { None }
        };
        let mut starts: Vec<_> = self.slots.iter().zip(0..).filter_map(start).collect();
        starts.sort_unstable();
        let mut last = None;
        for (start, place, count) in starts {
            // A count that is too large does no harm if the chunk's own length stops short.
            let reaches = |(before, count): (u32, u8)| {
                let end = |length| u64::from(before) * SECTOR + 4 + length;
                start < before + u32::from(count).max(1)
                    && self
                        .length_at(before)
                        .is_ok_and(|length| end(length) > u64::from(start) * SECTOR)
            };
            if start < 2 || last.is_some_and(reaches) {
                self.slots[place] = Slot::Overlapping;
            } else {
                last = Some((start, count));
            }
        }
    }

    /// Leaves the file just after the length.
    fn length_at(&self, sector: u32) -> io::Result<u64> {
        let mut length = [0; 4];
        (&self.file).seek(SeekFrom::Start(u64::from(sector) * SECTOR))?;
        (&self.file).read_exact(&mut length)?;
        Ok(u32::from_be_bytes(length).into())
    }

    /// The position of each stored chunk.
    pub fn chunks(&self) -> impl Iterator<Item = IVec2> {
        let taken = (0..).zip(&self.slots).filter(|(_, slot)| !matches!(slot, Slot::Vacant));
        taken.map(|(place, _)| self.first + IVec2::new(place % ACROSS, place / ACROSS))
    }

    /// The bytes of a stored chunk of this region, if it has one there.
    pub fn read<'a>(
        &self,
        chunk: IVec2,
        unpacker: &'a mut Unpacker,
    ) -> Result<Option<&'a [u8]>, Damaged> {
        let (start, count) =
            match self.slots[(chunk - self.first).dot(IVec2::new(1, ACROSS)) as usize] {
                Slot::Vacant => return Ok(None),
                Slot::Overlapping => return Err(Damaged),
                Slot::At(start, count) => (start, count),
            };
        // Some tools write the length short, and some servers the count. Each format marks its end.
        let length = self.length_at(start)?;
        let length = (u64::from(count) * SECTOR).saturating_sub(4).max(if count == u8::MAX {
            length
        } else {
            0
        });
        let Unpacker { packed, unpacked, zlib } = unpacker;
        packed.clear();
        read_at_most(&self.file, length, packed)?;
        let method = *packed.first().ok_or(Damaged)?;
        if method >= 128 {
            packed.truncate(1);
            let path = self.path.with_file_name(format!("c.{}.{}.mcc", chunk.x, chunk.y));
            let length = path.metadata().ok().filter(|found| found.is_file()).ok_or(Damaged)?.len();
            read_at_most(&File::open(path)?, length, packed)?;
        }
        unpacked.clear();
        match method % 128 {
            1 => gunzip(&packed[1..], unpacked)?,
            2 => {
                inflate(zlib.get_or_insert_with(|| Decompress::new(true)), &packed[1..], unpacked)?
            }
            3 => return Ok(Some(&packed[1..])),
            4 => unpack_lz4(&packed[1..], unpacked).ok_or(Damaged)?,
            _ => return Err(Damaged),
        }
        Ok(Some(unpacked))
    }
}

fn read_at_most(file: &File, length: u64, bytes: &mut Vec<u8>) -> Result<(), Damaged> {
    bytes.reserve(
        usize::try_from(length).ok().filter(|&length| length <= MOST_BYTES).ok_or(Damaged)?,
    );
    file.take(length).read_to_end(bytes)?;
    Ok(())
}

pub(super) fn gunzip(packed: impl Read, unpacked: &mut Vec<u8>) -> Result<(), Damaged> {
    let length =
        flate2::read::GzDecoder::new(packed).take(MOST_BYTES as u64 + 1).read_to_end(unpacked)?;
    if length > MOST_BYTES { Err(Damaged) } else { Ok(()) }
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
            _ if unpacked.len() > MOST_BYTES => return Err(Damaged),
            Ok(Status::StreamEnd) => return Ok(()),
            // It stopped for want of room, and not of input.
            Ok(_) if unpacked.len() == unpacked.capacity() => {}
            _ => return Err(Damaged),
        }
    }
}

/// lz4-java's framing: blocks that each have a magic word, a method, two lengths and a checksum.
/// An empty block ends them.
fn unpack_lz4(mut packed: &[u8], unpacked: &mut Vec<u8>) -> Option<()> {
    loop {
        let (&method, numbers) =
            packed.split_off(..21)?.strip_prefix(b"LZ4Block")?.split_first()?;
        let [size, full_size] =
            [0, 1].map(|place| u32::from_le_bytes(numbers.as_chunks().0[place]) as usize);
        let (block, start) = (packed.split_off(..size)?, unpacked.len());
        if full_size == 0 {
            return Some(());
        }
        unpacked.resize(Some(start.checked_add(full_size)?).filter(|&end| end <= MOST_BYTES)?, 0);
        match method >> 4 {
            1 if size == full_size => unpacked[start..].copy_from_slice(block),
            2 if lz4_flex::decompress_into(block, &mut unpacked[start..]).ok()? == full_size => {}
            _ => return None,
        }
    }
}
