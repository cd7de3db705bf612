//! Parses a stored chunk's NBT, in any of the layouts that the game has had, and unpacks the palette
//! indices of its sections. Worlds mix layouts, and tools write the wrong `DataVersion`, so each part
//! is recognised by its shape.

use bitvox_core::Aabb;
use fearless_simd::prelude::*;
use fearless_simd::{Level as SimdLevel, dispatch, u8x32};
use glam::{IVec2, IVec3};

use super::block_state::BlockState;
use super::region::Damaged;
use super::status;
use crate::legacy::LegacyBlock;
use crate::nbt::Tag;

/// The number of blocks along each side of a section, and so the width of a stored chunk.
pub const SECTION_SIDE: i32 = 16;
/// The number of blocks in a section.
pub(crate) const SECTION_BLOCKS: usize = (SECTION_SIDE * SECTION_SIDE * SECTION_SIDE) as usize;
/// The most sections in a chunk. Their y is a signed byte, but some chunks list a few of them twice.
const MAX_SECTIONS: usize = 512;
/// The most entries in a palette. It exceeds the number of blocks in a section, since entries may
/// be unused.
const MAX_ENTRIES: usize = 1 << 16;
/// The first `DataVersion` in which no index spans two longs.
const PADDED_LONGS: i64 = 2529;

#[derive(Clone, Copy)]
enum Encoding<'a> {
    /// Up to 1.12: each block has a byte for the low bits of its numeric id, and a nibble each for the
    /// high bits and for its variant (data value).
    Legacy { low: &'a [u8], high: &'a [u8], variants: &'a [u8] },
    /// From 1.13: a palette of block states, and indices into it that are packed in 64-bit longs.
    Paletted {
        palette: Tag<'a>,
        longs: &'a [[u8; 8]],
        /// Whether the chunk's `DataVersion` suggests that an index may span two longs.
        may_span: bool,
    },
}

/// A section of a stored chunk: 16³ blocks, in y, z, x order.
#[derive(Clone, Copy)]
pub(crate) struct Section<'a> {
    /// The section's height in the world, in sections.
    pub y: i32,
    encoding: Encoding<'a>,
    /// The section's palette of biomes, from 1.18 on.
    pub biomes: Tag<'a>,
}

/// The meaning of the values written by [`Section::unpack`].
pub(crate) enum Indexing {
    /// Every block is the palette's first entry. No index has been written.
    Uniform,
    /// Each value is an index into the section's palette.
    Indices,
    /// The section is from before 1.13. Each value is 16 times a block's numeric id, plus its variant.
    Legacy,
}

/// A chunk that the game has finished generating.
pub(crate) struct StoredChunk<'a> {
    /// The sections that have blocks, from the bottom up.
    pub sections: Vec<Section<'a>>,
    /// The biomes of the whole chunk, before 1.18.
    pub biomes: Tag<'a>,
    /// The version of the game that saved the chunk, which says what its blocks' names mean.
    pub data_version: Option<i64>,
    /// The `Level` compound, which held all of a chunk's data before 1.18.
    level: Tag<'a>,
}

/// Three field names followed by [`status::FIELDS`], so that one pass over a compound finds them all.
fn with_status(names: [&'static str; 3]) -> [&'static str; 3 + status::FIELDS.len()] {
    std::array::from_fn(|place| {
        names.get(place).copied().unwrap_or_else(|| status::FIELDS[place - 3])
    })
}

impl<'a> StoredChunk<'a> {
    /// Parses a chunk's NBT. Gives `None` for a chunk that the game has not finished generating.
    pub fn parse(bytes: &'a [u8]) -> Result<Option<Self>, Damaged> {
        let names = with_status(["DataVersion", "Level", "sections"]);
        let [version, level, sections, status @ ..] = Tag::root(bytes, names).ok_or(Damaged)?;
        let [old_sections, lower_case, biomes, old_status @ ..] =
            level.fields(with_status(["Sections", "sections", "Biomes"]));
        match status::is_finished(status).or(status::is_finished(old_status)) {
            None if matches!(level.or(sections), Tag::Absent) => return Err(Damaged),
            Some(false) => return Ok(None),
            _ => {}
        }
        let listed = sections.or(old_sections).or(lower_case).items_with(Section::FIELDS);
        let data_version = version.integer();
        let may_span = data_version.unwrap_or(0) < PADDED_LONGS;
        if listed.len() > MAX_SECTIONS {
            return Err(Damaged);
        }
        let sections =
            listed.filter_map(|(_, fields)| Section::parse(fields, may_span).transpose());
        let mut sections = sections.collect::<Result<Vec<_>, _>>()?;
        // If several sections have the same y, the game keeps the last one.
        sections.reverse();
        sections.sort_by_key(|section| section.y);
        sections.dedup_by_key(|section| section.y);
        Ok(Some(Self { sections, biomes, data_version, level }))
    }

    /// The blocks of a section from before 1.13, with the extra state from their tile entities.
    pub fn legacy_blocks(
        &self,
        section: &Section,
        indices: &[u16; SECTION_BLOCKS],
    ) -> [LegacyBlock; SECTION_BLOCKS] {
        let mut numbers = indices.map(LegacyBlock::new);
        let has_any = numbers.iter().any(|block| block.has_entity());
        let entities = if has_any { self.level.field("TileEntities") } else { Tag::Absent };
        for (entity, place) in entities.items_with(["x", "y", "z"]) {
            let [Some(x), Some(y), Some(z)] = place.map(Tag::integer) else { continue };
            if y >> 4 == i64::from(section.y) {
                let block = &mut numbers[((x & 15) + 16 * (z & 15) + 256 * (y & 15)) as usize];
                *block = block.with_entity(entity);
            }
        }
        numbers
    }
}

impl<'a> Section<'a> {
    const FIELDS: [&'static str; 9] = [
        "Y",
        "block_states",
        "noise_biomes",
        "biomes",
        "Palette",
        "BlockStates",
        "Blocks",
        "Add",
        "Data",
    ];

    /// Parses the values of [`Self::FIELDS`]. Gives `None` for a section that has only light data.
    fn parse(fields: [Tag<'a>; 9], may_span: bool) -> Result<Option<Self>, Damaged> {
        let [y, states, noise_biomes, biomes, old_palette, old_data, low, high, variants] = fields;
        let [palette, data] = states.fields(["palette", "data"]);
        let nibbles = |tag| match tag {
            Tag::Bytes(bytes) if bytes.len() == SECTION_BLOCKS / 2 => Ok(bytes),
            Tag::Absent | Tag::Bytes([]) => Ok(&[0; SECTION_BLOCKS / 2][..]),
            _ => Err(Damaged),
        };
        let encoding = match (palette.or(old_palette), data.or(old_data), low) {
            (palette @ Tag::List(_, 1..=MAX_ENTRIES, _), data, _) => Encoding::Paletted {
                palette,
                longs: if let Tag::Longs(longs) = data { longs } else { &[] },
                may_span,
            },
            (Tag::Absent, _, Tag::Bytes(low)) if low.len() == SECTION_BLOCKS => {
                Encoding::Legacy { low, high: nibbles(high)?, variants: nibbles(variants)? }
            }
            (Tag::Absent, Tag::Absent | Tag::Longs([]), Tag::Absent | Tag::Bytes([]))
            | (Tag::List(_, 0, _), ..) => return Ok(None),
            _ => return Err(Damaged),
        };
        let y = y.integer().and_then(|y| i8::try_from(y).ok()).ok_or(Damaged)?;
        Ok(Some(Self { y: y.into(), encoding, biomes: noise_biomes.or(biomes) }))
    }

    /// The section's box in the world, in blocks, given the position of its stored chunk.
    pub fn extent(&self, chunk: IVec2) -> Aabb {
        let low = IVec3::new(chunk.x, self.y, chunk.y) * SECTION_SIDE;
        Aabb { low, high: low + SECTION_SIDE }
    }

    /// The section's block states. There are none before 1.13.
    pub fn palette(&self) -> impl Iterator<Item = BlockState<'a>> {
        let palette = if let Encoding::Paletted { palette, .. } = self.encoding {
            palette
        } else {
            Tag::Absent
        };
        BlockState::all_in(palette)
    }

    /// The SIMD fast path from packed indices to cells, with one byte shuffle for 32 blocks. It needs
    /// indices of 4 or 5 bits and a palette that fits in a vector, which nearly every section has.
    ///
    /// Gives `None` if the section does not qualify. Otherwise it writes `cells`, and says whether
    /// every index was inside the palette.
    pub fn translate(&self, palette: &[u8], cells: &mut [u8; SECTION_BLOCKS]) -> Option<bool> {
        self.look_up([table(palette.iter().copied())?], palette.len(), cells, |[bytes]| bytes)
    }

    /// As [`Self::translate`], for 16-bit ids. Their low and high bytes are shuffled separately.
    pub fn translate_ids(
        &self,
        palette: &[u16],
        cells: &mut [u16; SECTION_BLOCKS],
    ) -> Option<bool> {
        let [low, high] = [0, 8].map(|shift| table(palette.iter().map(|id| (id >> shift) as u8)));
        self.look_up(
            [low?, high?],
            palette.len(),
            cells,
            #[inline(always)]
            |[low, high]| std::array::from_fn(|at| u16::from(low[at]) | u16::from(high[at]) << 8),
        )
    }

    #[inline(always)]
    fn look_up<T, const N: usize>(
        &self,
        tables: [[u8; 32]; N],
        entries: usize,
        cells: &mut [T; SECTION_BLOCKS],
        join: impl Fn([[u8; 32]; N]) -> [T; 32],
    ) -> Option<bool> {
        let Encoding::Paletted { longs, .. } = self.encoding else { return None };
        let mut indices = [0; SECTION_BLOCKS + 16];
        dispatch!(SimdLevel::new(), simd => {
            match longs.len() {
                256 if entries <= 16 => spread_into_bytes::<4, 16>(longs, &mut indices),
                342 => spread_into_bytes::<5, 12>(longs, &mut indices),
                _ => return None,
            }
            for (cells, indices) in cells.as_chunks_mut::<32>().0.iter_mut().zip(indices.as_chunks::<32>().0) {
                let mut found = tables;
                for bytes in &mut found {
                    *bytes = u8x32::from_slice(simd, bytes).swizzle_dyn(u8x32::from_slice(simd, indices)).into();
                }
                *cells = join(found);
            }
            Some(usize::from(indices[..SECTION_BLOCKS].iter().fold(0, |highest, &index| highest.max(index))) < entries)
        })
    }

    /// The general path: writes the palette index of each block, or its raw value before 1.13.
    pub fn unpack(&self, indices: &mut [u16; SECTION_BLOCKS]) -> Result<Indexing, Damaged> {
        let (entries, longs, may_span) = match self.encoding {
            Encoding::Paletted { palette, longs, may_span } => {
                (palette.items().len(), longs, may_span)
            }
            Encoding::Legacy { low, high, variants } => {
                let nibble = |bytes: &[u8], index: usize| {
                    u16::from(bytes[index / 2] >> (index % 2 * 4) & 15)
                };
                for (index, number) in indices.iter_mut().enumerate() {
                    *number = nibble(high, index) << 12
                        | u16::from(low[index]) << 4
                        | nibble(variants, index);
                }
                return Ok(Indexing::Legacy);
            }
        };
        if entries == 1 || longs.is_empty() {
            return Ok(Indexing::Uniform);
        }
        // The number of longs gives the number of bits per index. Some tools use more bits than the
        // palette needs, and some use fewer if the palette's last entries are unused.
        let fits = |&(bits, spans): &(usize, bool)| {
            longs.len()
                == if spans {
                    SECTION_BLOCKS * bits / 64
                } else {
                    SECTION_BLOCKS.div_ceil(64 / bits)
                }
        };
        let usual = index_bits(entries).max(4);
        let mut shapes = (usual..=16)
            .chain((1..usual).rev())
            .flat_map(|bits| [(bits, may_span), (bits, !may_span)]);
        match shapes.find(fits).ok_or(Damaged)? {
            // Passing the commonest width as a constant lets the loop unroll.
            (4, _) => unpack_padded(longs, 4, indices),
            (bits, false) => unpack_padded(longs, bits, indices),
            (bits, true) => *indices = std::array::from_fn(|at| spanning_index(longs, bits, at)),
        }
        let highest = indices.iter().fold(0, |highest, &index| highest.max(index));
        if usize::from(highest) < entries { Ok(Indexing::Indices) } else { Err(Damaged) }
    }
}

/// A palette as a table for a byte shuffle, if it has from 2 to 32 entries.
fn table(bytes: impl ExactSizeIterator<Item = u8>) -> Option<[u8; 32]> {
    if !(2..=32).contains(&bytes.len()) {
        return None;
    }
    let mut table = [0; 32];
    for (entry, byte) in table.iter_mut().zip(bytes) {
        *entry = byte;
    }
    Some(table)
}

/// The number of bits needed to index a palette with this many entries.
pub(crate) fn index_bits(entries: usize) -> usize {
    entries.next_power_of_two().ilog2() as usize
}

/// Unpacks each long's `COUNT` indices of `BITS` bits into a byte each. Each group of eight indices
/// is spread out by repeatedly splitting it in half: `hgfedcba`, `hgfe dcba`, `hg fe dc ba`,
/// `h g f e d c b a`.
#[inline(always)]
fn spread_into_bytes<const BITS: usize, const COUNT: usize>(longs: &[[u8; 8]], indices: &mut [u8]) {
    let eight = |mut word: u64| {
        for (count, repeat) in [(4, 1), (2, 0x1_0000_0001), (1, 0x1_0001_0001_0001)] {
            let low = ((1u64 << (count * BITS)) - 1) * repeat;
            word = word & low | (word >> (count * BITS) & low) << (count * 8);
        }
        word.to_le_bytes()
    };
    for (indices, long) in indices.as_chunks_mut::<COUNT>().0.iter_mut().zip(longs) {
        let long = u64::from_be_bytes(*long);
        indices[..8].copy_from_slice(&eight(long));
        indices[8..].copy_from_slice(&eight(long >> (8 * BITS))[..COUNT - 8]);
    }
}

/// Unpacks indices that never span two longs: each long holds as many as fit, from its low end.
#[inline(always)]
pub(crate) fn unpack_padded(longs: &[[u8; 8]], bits: usize, indices: &mut [u16]) {
    let unpack = |group: &mut [u16], long: &[u8; 8]| {
        let long = u64::from_be_bytes(*long);
        for (place, index) in group.iter_mut().enumerate() {
            *index = (long >> (place * bits) & ((1 << bits) - 1)) as u16;
        }
    };
    let mut groups = indices.chunks_exact_mut(64 / bits);
    let mut longs = longs.iter();
    for (group, long) in (&mut groups).zip(&mut longs) {
        unpack(group, long);
    }
    unpack(groups.into_remainder(), longs.next().unwrap_or(&[0; 8]));
}

/// Reads index number `place` from indices of up to 16 bits that are packed with no gaps, and so may
/// span two longs.
#[inline]
pub(crate) fn spanning_index(longs: &[[u8; 8]], bits: usize, place: usize) -> u16 {
    let long =
        |place: usize| u128::from(longs.get(place).map_or(0, |long| u64::from_be_bytes(*long)));
    let bit = place * bits;
    ((long(bit / 64) | long(bit / 64 + 1) << 64) >> (bit % 64) & ((1 << bits) - 1)) as u16
}
