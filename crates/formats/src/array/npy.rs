//! Reads and writes NumPy's `.npy` format. The header is parsed as data, and nothing in a file is run.

use std::io::{self, Write};
use std::path::Path;

use bitvox_core::files::{FileSystem, has_extension};
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, WriteOptions, WriterBuilder};

use super::error::ArrayError;
use super::raw::{ItemKind, RawArray};
use super::{MemoryOrder, VoxelArray};

const MAGIC: &[u8] = b"\x93NUMPY";
/// The longest header. NumPy itself refuses one of over 10,000 bytes.
const MAX_HEADER_BYTES: u64 = 1 << 14;

/// Whether a file is meant as a NumPy array: by its extension, or else by its first bytes.
pub fn looks_like_npy(files: &dyn FileSystem, path: &Path) -> bool {
    has_extension(path, &["npy", "npz"]) && !files.is_folder(path)
        || files.read(path, MAGIC.len() as u64).is_ok_and(|start| start == MAGIC)
}

/// Parses the header at the start of a file, and also returns its length.
fn read_header(start: &[u8]) -> Result<(NpyHeader, usize), ArrayError> {
    match start {
        [b'P', b'K', ..] => return Err(ArrayError::Npz),
        // Every pickle since protocol 2 starts with this byte.
        [0x80, ..] => return Err(ArrayError::Pickled),
        _ if !start.starts_with(MAGIC) => return Err(ArrayError::NotNpy),
        _ => {}
    }
    // The parser allocates whatever length the file claims, and takes exponential time over nested
    // brackets. A plain array's header has two: its dictionary and its shape.
    let (text_start, text_length) = match start[MAGIC.len()..] {
        [1, _, low, high, ..] | [2 | 3, _, low, high, 0, 0, ..] => (
            if start[MAGIC.len()] == 1 { 10 } else { 12 },
            usize::from(u16::from_le_bytes([low, high])),
        ),
        _ => return Err(ArrayError::DamagedHeader),
    };
    let length = text_start + text_length;
    let text = start.get(text_start..length).ok_or(ArrayError::DamagedHeader)?;
    if text.iter().filter(|byte| b"{[(".contains(byte)).count() > 2 {
        return Err(ArrayError::OtherType("records"));
    }
    Ok((NpyHeader::from_reader(start).or(Err(ArrayError::DamagedHeader))?, length))
}

fn describe(header: &NpyHeader) -> Result<RawArray<'_>, ArrayError> {
    let DType::Plain(item) = header.dtype() else { return Err(ArrayError::OtherType("records")) };
    let kind = match item.type_char() {
        TypeChar::Bool => ItemKind::Boolean,
        TypeChar::Int => ItemKind::Signed,
        TypeChar::Uint => ItemKind::Unsigned,
        TypeChar::Object => return Err(ArrayError::Pickled),
        TypeChar::Float | TypeChar::Complex => return Err(ArrayError::Floats),
        TypeChar::DateTime | TypeChar::TimeDelta => return Err(ArrayError::OtherType("times")),
        _ => return Err(ArrayError::OtherType("text or raw bytes")),
    };
    Ok(RawArray {
        shape: header.shape(),
        order: if header.order() == Order::C { MemoryOrder::C } else { MemoryOrder::Fortran },
        kind,
        item_bytes: item.size_field() as usize,
        is_big_endian: item.endianness() == Endianness::Big,
    })
}

impl VoxelArray {
    /// Reads a `.npy` file, as [`RawArray::read`] describes.
    pub fn open_npy(files: &dyn FileSystem, path: &Path) -> Result<Self, ArrayError> {
        let mut file = files.open(path)?;
        let mut bytes = Vec::new();
        file.read_at(0, MAX_HEADER_BYTES, &mut bytes)?;
        let (header, header_length) = read_header(&bytes)?;
        let raw = describe(&header)?;
        bytes.clear();
        file.read_at(header_length as u64, raw.byte_count()?, &mut bytes)?;
        raw.read(&bytes)
    }

    /// Writes a `.npy` file: RGBA bytes for an array of colours, and otherwise the labels, as the smallest
    /// type of integer that holds them.
    pub fn write_npy(&self, mut out: impl Write) -> io::Result<()> {
        let (values, order) = self.dense_values().map_err(io::Error::other)?;
        if self.is_of_colours && order == MemoryOrder::Fortran {
            // In Fortran's order, the channels of a cell are not next to each other.
            return self.cropped(self.bounds()).map_err(io::Error::other)?.write_npy(out);
        }
        let mut shape = self.size.map(u64::from).to_vec();
        let (type_name, items): (_, Vec<Vec<u8>>) = if self.is_of_colours {
            shape.push(4);
            ("|u1".to_owned(), self.entries.iter().map(|entry| entry.colour.to_vec()).collect())
        } else {
            let (letter, width) = self.label_type();
            let items =
                self.entries.iter().map(|entry| entry.label.to_le_bytes()[..width].to_vec());
            (format!("<{letter}{width}"), items.collect())
        };
        WriteOptions::new_header_only()
            .dtype(DType::Plain(type_name.parse().expect("NumPy has this type")))
            .shape(&shape)
            .order(if order == MemoryOrder::C { Order::C } else { Order::Fortran })
            .writer(&mut out)
            .write_header_only()?;
        match items[0].len() {
            1 => write_items::<1>(&values, &items, out),
            2 => write_items::<2>(&values, &items, out),
            4 => write_items::<4>(&values, &items, out),
            _ => write_items::<8>(&values, &items, out),
        }
    }

    /// NumPy's letter for the smallest type of integer that holds every label, and its size in bytes.
    pub fn label_type(&self) -> (char, usize) {
        let labels = self.entries.iter().map(|entry| entry.label);
        let is_signed = labels.clone().any(|label| label < 0);
        let fits = |width: &usize| {
            let end = 1 << (8 * width - usize::from(is_signed));
            labels.clone().all(|label| (-end..end).contains(&label))
        };
        (if is_signed { 'i' } else { 'u' }, [1, 2, 4].into_iter().find(fits).unwrap_or(8))
    }
}

/// Writes the item of `N` bytes that each value selects.
fn write_items<const N: usize>(
    values: &[u16],
    items: &[Vec<u8>],
    mut out: impl Write,
) -> io::Result<()> {
    let items: Vec<[u8; N]> = items.iter().flat_map(|item| item.first_chunk().copied()).collect();
    for batch in values.chunks(1 << 16) {
        let batch = Vec::from_iter(batch.iter().map(|&value| items[usize::from(value)]));
        out.write_all(batch.as_flattened())?;
    }
    Ok(())
}
