//! Parses a stored chunk's NBT, in any of the layouts that the game has had, and unpacks the palette
//! indices of its sections. Worlds mix layouts, and tools write the wrong `DataVersion`, so each part
//! is recognised by its shape.

use std::ops::Range;

use bitvox_core::Aabb;
use fearless_simd::prelude::*;
use fearless_simd::{Level as SimdLevel, dispatch, u8x32, u8x64, u64x8};
use glam::{IVec2, IVec3};

use super::block_state::BlockState;
use super::region::{Damaged, MAX_CHUNK_BYTES};
use super::status;
use crate::legacy::LegacyBlock;
use crate::nbt::{Reader, Tag};

/// The number of blocks along each side of a section, and so the width of a stored chunk.
pub const SECTION_SIDE: i32 = 16;
/// The number of blocks in a section.
pub(crate) const SECTION_BLOCKS: usize = (SECTION_SIDE * SECTION_SIDE * SECTION_SIDE) as usize;
/// The most sections in a chunk. Their y is a signed byte, but some chunks list a few of them twice.
const MAX_SECTIONS: usize = 512;
/// The most entries in a palette. It exceeds the number of blocks in a section, since entries may
/// be unused.
const MAX_ENTRIES: usize = 1 << 16;
/// The most entries in all the palettes of a chunk. The largest chunk has room for fewer of the game's.
const MAX_CHUNK_ENTRIES: usize = MAX_CHUNK_BYTES / 16;
/// The palettes of most chunks have fewer entries than this in all.
pub(crate) const USUAL_CHUNK_ENTRIES: usize = 256;
/// The first `DataVersion` in which no index spans two longs.
const PADDED_LONGS: i64 = 2529;

enum Encoding<'a> {
    /// Up to 1.12: each block has a byte for the low bits of its numeric id, and a nibble each for the
    /// high bits and for its variant (data value).
    Legacy { low: &'a [u8], high: &'a [u8], variants: &'a [u8] },
    /// From 1.13: a palette of block states, and indices into it that are packed in 64-bit longs.
    Paletted {
        /// The palette's place in [`StoredChunk::states`].
        palette: Range<usize>,
        longs: &'a [[u8; 8]],
        /// Whether the chunk's `DataVersion` suggests that an index may span two longs.
        may_span: bool,
    },
}

/// A section of a stored chunk: 16³ blocks, in y, z, x order.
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
    /// The palettes of all sections, end to end.
    states: Vec<BlockState<'a>>,
    /// The list of block entities, which were once called tile entities.
    pub block_entities: Tag<'a>,
}

/// The fields of the compound that holds a chunk's data: `Level` before 1.18, and the root since.
#[derive(Default)]
struct ChunkFields<'a> {
    /// `None` if there is no such field. Damage in the sections is ignored if the chunk is unfinished.
    sections: Option<Result<Vec<Section<'a>>, Damaged>>,
    biomes: Tag<'a>,
    block_entities: Tag<'a>,
    status: [Tag<'a>; status::FIELDS.len()],
}

impl<'a> ChunkFields<'a> {
    /// Reads one field, and appends the entries of any palettes in it to `states`.
    fn read(
        &mut self,
        name: &[u8],
        field: &mut Reader<'a>,
        states: &mut Vec<BlockState<'a>>,
    ) -> Option<()> {
        match name {
            b"Sections" => self.sections = Some(read_sections(field, states)?),
            b"sections" if self.sections.is_none() => {
                self.sections = Some(read_sections(field, states)?);
            }
            b"Biomes" => self.biomes = field.tag()?,
            b"TileEntities" | b"block_entities" => self.block_entities = field.tag()?,
            _ => field.keep(name, status::FIELDS, &mut self.status)?,
        }
        Some(())
    }
}

/// Reads a list of sections. Gives `None` if the NBT is damaged, and an error if only its meaning is.
fn read_sections<'a>(
    list: &mut Reader<'a>,
    states: &mut Vec<BlockState<'a>>,
) -> Option<Result<Vec<Section<'a>>, Damaged>> {
    let count = list.list_length().unwrap_or(0);
    if count > MAX_SECTIONS {
        return list.tag().map(|_| Err(Damaged));
    }
    let mut sections = Vec::with_capacity(count);
    let mut outcome = Ok(());
    list.each_item(|item| {
        let mut fields = SectionFields::default();
        item.each_field(|name, field| fields.read(name, field, states))?;
        match fields.into_section() {
            Ok(section) => sections.extend(section),
            Err(damaged) => outcome = Err(damaged),
        }
        Some(())
    })?;
    Some(outcome.map(|()| sections))
}

/// The fields of a section, in any layout.
#[derive(Default)]
struct SectionFields<'a> {
    y: Option<i64>,
    /// The palette's place in [`StoredChunk::states`], or `None` if there is no such field.
    palette: Option<Result<Range<usize>, Damaged>>,
    /// The packed indices into the palette.
    data: Tag<'a>,
    biomes: Tag<'a>,
    /// The three arrays of [`Encoding::Legacy`].
    low: Tag<'a>,
    high: Tag<'a>,
    variants: Tag<'a>,
}

impl<'a> SectionFields<'a> {
    /// Reads one field, and appends the entries of any palette in it to `states`. Of two fields with the
    /// same meaning, the one with the newer name is kept.
    #[inline(always)]
    fn read(
        &mut self,
        name: &[u8],
        field: &mut Reader<'a>,
        states: &mut Vec<BlockState<'a>>,
    ) -> Option<()> {
        match name {
            b"Y" => self.y = field.tag()?.integer(),
            b"block_states" => field.each_field(|name, field| {
                match name {
                    b"palette" => self.palette = Some(read_palette(field, states)?),
                    b"data" => self.data = field.tag()?,
                    _ => _ = field.tag()?,
                }
                Some(())
            })?,
            b"Palette" if self.palette.is_none() => {
                self.palette = Some(read_palette(field, states)?)
            }
            b"BlockStates" => self.data = self.data.or(field.tag()?),
            b"noise_biomes" => self.biomes = field.tag()?,
            b"biomes" => self.biomes = self.biomes.or(field.tag()?),
            b"Blocks" => self.low = field.tag()?,
            b"Add" => self.high = field.tag()?,
            b"Data" => self.variants = field.tag()?,
            _ => _ = field.tag()?,
        }
        Some(())
    }

    /// Gives `None` for a section that has only light data.
    #[inline(always)]
    fn into_section(self) -> Result<Option<Section<'a>>, Damaged> {
        let Self { y, palette, data, biomes, low, high, variants } = self;
        let nibbles = |tag| match tag {
            Tag::Bytes(bytes) if bytes.len() == SECTION_BLOCKS / 2 => Ok(bytes),
            Tag::Absent | Tag::Bytes([]) => Ok(&[0; SECTION_BLOCKS / 2][..]),
            _ => Err(Damaged),
        };
        let encoding = match (palette.transpose()?, data, low) {
            (Some(palette), ..) if palette.is_empty() => return Ok(None),
            (Some(palette), data, _) => Encoding::Paletted {
                palette,
                longs: if let Tag::Longs(longs) = data { longs } else { &[] },
                may_span: false,
            },
            (None, _, Tag::Bytes(low)) if low.len() == SECTION_BLOCKS => {
                Encoding::Legacy { low, high: nibbles(high)?, variants: nibbles(variants)? }
            }
            (None, Tag::Absent | Tag::Longs([]), Tag::Absent | Tag::Bytes([])) => return Ok(None),
            _ => return Err(Damaged),
        };
        let y = y.and_then(|y| i8::try_from(y).ok()).ok_or(Damaged)?;
        Ok(Some(Section { y: y.into(), encoding, biomes }))
    }
}

/// Appends a palette's entries to `states`, and gives their place. Fails as [`read_sections`] does.
#[inline(always)]
fn read_palette<'a>(
    list: &mut Reader<'a>,
    states: &mut Vec<BlockState<'a>>,
) -> Option<Result<Range<usize>, Damaged>> {
    let first = states.len();
    let max_count = MAX_ENTRIES.min(MAX_CHUNK_ENTRIES - first);
    if list.list_length().is_none_or(|count| count > max_count) {
        return list.tag().map(|_| Err(Damaged));
    }
    list.each_item(|entry| {
        states.push(BlockState(entry.encoded()?));
        Some(())
    })?;
    Some(Ok(first..states.len()))
}

impl<'a> StoredChunk<'a> {
    /// Parses a chunk's NBT in one pass. Gives `None` for a chunk that the game has not finished generating.
    pub fn parse(bytes: &'a [u8]) -> Result<Option<Self>, Damaged> {
        let mut states = Vec::with_capacity(USUAL_CHUNK_ENTRIES);
        let mut data_version = None;
        let mut root = ChunkFields::default();
        let mut level = None;
        let read = Reader::root(bytes).ok_or(Damaged)?.each_field(|name, field| match name {
            b"DataVersion" => field.tag().map(|tag| data_version = tag.integer()),
            b"Level" => {
                let level = level.insert(ChunkFields::default());
                field.each_field(|name, field| level.read(name, field, &mut states))
            }
            _ => root.read(name, field, &mut states),
        });
        read.ok_or(Damaged)?;
        let is_chunk = level.is_some() || root.sections.is_some();
        let level = level.unwrap_or_default();
        match status::is_finished(root.status).or(status::is_finished(level.status)) {
            None if !is_chunk => return Err(Damaged),
            Some(false) => return Ok(None),
            _ => {}
        }
        let mut sections = root.sections.or(level.sections).transpose()?.unwrap_or_default();
        // The version may be stored after the sections.
        for section in &mut sections {
            if let Encoding::Paletted { may_span, .. } = &mut section.encoding {
                *may_span = data_version.unwrap_or(0) < PADDED_LONGS;
            }
        }
        if !sections.is_sorted_by(|lower, upper| lower.y < upper.y) {
            // If several sections have the same y, the game keeps the last one.
            sections.reverse();
            sections.sort_by_key(|section| section.y);
            sections.dedup_by_key(|section| section.y);
        }
        let block_entities = root.block_entities.or(level.block_entities);
        Ok(Some(Self { sections, biomes: level.biomes, data_version, states, block_entities }))
    }

    /// The block states of one of this chunk's sections. There are none before 1.13.
    pub fn palette(&self, section: &Section) -> &[BlockState<'a>] {
        match &section.encoding {
            Encoding::Paletted { palette, .. } => &self.states[palette.clone()],
            Encoding::Legacy { .. } => &[],
        }
    }

    /// The blocks of a section from before 1.13, with the extra state from their tile entities.
    pub fn legacy_blocks(
        &self,
        section: &Section,
        indices: &[u16; SECTION_BLOCKS],
    ) -> [LegacyBlock; SECTION_BLOCKS] {
        let mut numbers = indices.map(LegacyBlock::new);
        let has_any = numbers.iter().any(|block| block.has_entity());
        let entities = if has_any { self.block_entities } else { Tag::Absent };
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

impl Section<'_> {
    /// The section's box in the world, in blocks, given the position of its stored chunk.
    pub fn extent(&self, chunk: IVec2) -> Aabb {
        let low = IVec3::new(chunk.x, self.y, chunk.y) * SECTION_SIDE;
        Aabb { low, high: low + SECTION_SIDE }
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
        // A batch is a whole number of vectors and of longs, and is small enough to stay in the L1 cache.
        const BATCH: usize = 384;
        let per_long = match longs.len() {
            256 if entries <= 16 => 16,
            342 => 12,
            _ => return None,
        };
        dispatch!(SimdLevel::new(), simd => {
            let tables = tables.map(|table| u8x32::load_array_ref(simd, &table));
            let mut highest = u8x32::splat(simd, 0);
            let mut indices = [0; BATCH];
            for (cells, longs) in cells.chunks_mut(BATCH).zip(longs.chunks(BATCH / per_long)) {
                if per_long == 16 {
                    spread_nibbles(simd, longs, &mut indices);
                } else {
                    spread_five_bits(longs, &mut indices);
                }
                for (cells, indices) in cells.as_chunks_mut::<32>().0.iter_mut().zip(indices.as_chunks().0) {
                    let indices = u8x32::load_array_ref(simd, indices);
                    highest = highest.max(indices);
                    let mut found = [[0; 32]; N];
                    for (bytes, table) in found.iter_mut().zip(tables) {
                        *bytes = table.swizzle_dyn(indices).into();
                    }
                    *cells = join(found);
                }
            }
            Some(usize::from(highest.reduce_max()) < entries)
        })
    }

    /// The general path: writes the palette index of each block, or its raw value before 1.13.
    pub fn unpack(&self, indices: &mut [u16; SECTION_BLOCKS]) -> Result<Indexing, Damaged> {
        let (entries, longs, may_span) = match self.encoding {
            Encoding::Paletted { ref palette, longs, may_span } => (palette.len(), longs, may_span),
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

/// Unpacks indices of 4 bits into a byte each.
#[inline(always)]
fn spread_nibbles<S: Simd>(simd: S, longs: &[[u8; 8]], indices: &mut [u8]) {
    let packed = longs.as_flattened().as_chunks().0;
    for (indices, packed) in indices.as_chunks_mut::<128>().0.iter_mut().zip(packed) {
        let longs: u64x8<S> = u8x64::load_array_ref(simd, packed).bitcast();
        let pairs: u8x64<S> = longs.swap_bytes().bitcast();
        let (first, second) = (pairs & 15).interleave(pairs >> 4);
        first.store_slice(&mut indices[..64]);
        second.store_slice(&mut indices[64..]);
    }
}

/// Unpacks each long's 12 indices of 5 bits into a byte each. Each group of eight indices is spread out
/// by repeatedly splitting it in half: `hgfedcba`, `hgfe dcba`, `hg fe dc ba`, `h g f e d c b a`.
#[inline(always)]
fn spread_five_bits(longs: &[[u8; 8]], indices: &mut [u8]) {
    const BITS: usize = 5;
    const COUNT: usize = 64 / BITS;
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
