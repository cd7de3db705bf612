//! Reads an array of any type of integer, in either byte order and memory order, as labels or colours.

use std::borrow::Cow;

use super::error::{ArrayError, check_dense_size};
use super::indexing::{index_colours, index_keys};
use super::{Entry, MemoryOrder, Positions, VoxelArray};

/// What the items of a [`RawArray`] are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ItemKind {
    /// One byte, which is true unless it is 0.
    Boolean,
    /// A two's complement integer.
    Signed,
    /// An integer that is never negative.
    Unsigned,
}

/// The description of a contiguous array, as NumPy has it.
pub struct RawArray<'a> {
    /// `[x, y, z]` for labels, or `[x, y, z, 3 or 4]` for colours.
    pub shape: &'a [u64],
    /// Which axis runs fastest.
    pub order: MemoryOrder,
    /// What the items are.
    pub kind: ItemKind,
    /// The size of an item: 1, 2, 4 or 8.
    pub item_bytes: usize,
    /// Whether an item's most significant byte comes first.
    pub is_big_endian: bool,
}

impl RawArray<'_> {
    /// The size in cells, and the number of items in each cell.
    fn layout(&self) -> Result<([u32; 3], usize), ArrayError> {
        match *self.shape {
            [x, y, z] => Ok((check_dense_size([x, y, z])?, 1)),
            [x, y, z, channels @ (1 | 3 | 4)] => {
                Ok((check_dense_size([x, y, z])?, channels as usize))
            }
            _ => Err(ArrayError::Shape(self.shape.to_vec())),
        }
    }

    /// The number of bytes in the array. It fails if the shape is wrong or too large.
    pub fn byte_count(&self) -> Result<u64, ArrayError> {
        let (size, channels) = self.layout()?;
        Ok(size.map(u64::from).iter().product::<u64>() * (channels * self.item_bytes) as u64)
    }

    /// Reads the array from its bytes. Label 0 is air. So is a colour whose alpha is 0, or black if there
    /// is no alpha.
    pub fn read(&self, bytes: &[u8]) -> Result<VoxelArray, ArrayError> {
        let (size, channels) = self.layout()?;
        let needed = self.byte_count()?;
        let Some(bytes) = usize::try_from(needed).ok().and_then(|needed| bytes.get(..needed))
        else {
            return Err(ArrayError::CutShort { needed, found: bytes.len() as u64 });
        };
        let is_of_colours = channels > 1;
        let (values, entries) = if is_of_colours {
            self.read_colours(bytes, size, channels)?
        } else {
            self.read_labels(bytes)?
        };
        let positions = Positions::Dense(self.order);
        Ok(VoxelArray { size, origin: [0; 3], positions, values, entries, is_of_colours })
    }

    /// The number that an item stands for. `bits` are its bytes, read in little-endian order.
    fn number(&self, bits: u64) -> i128 {
        let unused_bits = 64 - 8 * self.item_bytes;
        let high_aligned = if self.is_big_endian { bits.swap_bytes() } else { bits << unused_bits };
        match self.kind {
            ItemKind::Signed => (high_aligned.cast_signed() >> unused_bits).into(),
            ItemKind::Unsigned | ItemKind::Boolean => (high_aligned >> unused_bits).into(),
        }
    }

    fn read_labels(&self, bytes: &[u8]) -> Result<(Vec<u16>, Vec<Entry>), ArrayError> {
        let rank = |bits| self.number(bits);
        let indexed = match (self.kind, self.item_bytes) {
            (ItemKind::Boolean, _) => {
                index_keys(bytes.iter().map(|&byte| u64::from(byte != 0)), rank)
            }
            (_, 1) => index_keys(items::<1>(bytes), rank),
            (_, 2) => index_keys(items::<2>(bytes), rank),
            (_, 4) => index_keys(items::<4>(bytes), rank),
            _ => index_keys(items::<8>(bytes), rank),
        };
        let (values, keys) = indexed.ok_or(ArrayError::TooManyLabels)?;
        let entries = keys[1..].iter().map(|&bits| Entry::for_label(self.number(bits)));
        Ok((values, [Entry::air()].into_iter().chain(entries).collect()))
    }

    /// Each item as one byte.
    fn channel_bytes<'b>(&self, bytes: &'b [u8]) -> Result<Cow<'b, [u8]>, ArrayError> {
        let channel = |item: &[u8]| {
            let number = self.number(little_endian_bits(item));
            u8::try_from(number).map_err(|_| ArrayError::NotAColour(number.to_string()))
        };
        match (self.kind, self.item_bytes) {
            (ItemKind::Boolean, _) => Err(ArrayError::NotAColour("booleans".to_owned())),
            (ItemKind::Unsigned, 1) => Ok(Cow::Borrowed(bytes)),
            _ => {
                bytes.chunks(self.item_bytes).map(channel).collect::<Result<_, _>>().map(Cow::Owned)
            }
        }
    }

    fn read_colours(
        &self,
        bytes: &[u8],
        size: [u32; 3],
        channels: usize,
    ) -> Result<(Vec<u16>, Vec<Entry>), ArrayError> {
        let bytes = self.channel_bytes(bytes)?;
        let count = bytes.len() / channels;
        let (cell_stride, channel_stride) = match self.order {
            MemoryOrder::C => (channels, 1),
            MemoryOrder::Fortran => (1, count),
        };
        let channel =
            |nth: usize, channel: usize| bytes[nth * cell_stride + channel * channel_stride];
        // An alpha of only 0 and 1 is a mask. As an opacity, it would make everything invisible.
        let is_alpha_a_mask = channels == 4 && (0..count).all(|nth| channel(nth, 3) <= 1);
        let colour = |nth| {
            let [red, green, blue] = [0, 1, 2].map(|which| channel(nth, which));
            let alpha = match channels {
                3 => u8::MAX * u8::from([red, green, blue] != [0; 3]),
                _ if is_alpha_a_mask => u8::MAX * channel(nth, 3),
                _ => channel(nth, 3),
            };
            [red, green, blue, alpha]
        };
        let strides = self.order.strides(size.into());
        let position =
            |nth: usize| [0, 1, 2].map(|axis| nth as u32 / strides[axis] as u32 % size[axis]);
        Ok(index_colours(count, colour, position))
    }
}

#[inline]
fn little_endian_bits(item: &[u8]) -> u64 {
    let mut bytes = [0; 8];
    bytes[..item.len()].copy_from_slice(item);
    u64::from_le_bytes(bytes)
}

/// The bits of each item of `N` bytes.
fn items<const N: usize>(bytes: &[u8]) -> impl ExactSizeIterator<Item = u64> {
    bytes.as_chunks::<N>().0.iter().map(|item| little_endian_bits(item))
}
