//! Reads the biomes of a stored chunk as climates: the sets of colours that tint plants and water.

use super::chunk::{SECTION_BLOCKS, SECTION_SIDE, Section, StoredChunk, index_bits, unpack_padded};
use crate::nbt::Tag;
use crate::pack::Climate;

const PLAIN: Climate = Climate::PLAINS;

fn climate_of_biome(name: &[u8]) -> Climate {
    Climate::from_biome_name(&String::from_utf8_lossy(name))
}

/// The climate in the middle of each 8×8 quarter of a stored chunk, at height `y`. It comes from the
/// highest section that starts at or below `y`.
pub(crate) fn at_height(stored: &StoredChunk, y: i32) -> [Climate; 4] {
    let section = stored.sections.iter().rfind(|section| section.y * SECTION_SIDE <= y);
    let Some(section) = section.or(stored.sections.last()) else { return [PLAIN; 4] };
    let all = climates(section, stored.biomes);
    let layer = (y - section.y * SECTION_SIDE).clamp(0, 15) / 4;
    [5, 7, 13, 15].map(|cell| all[16 * layer as usize + cell])
}

/// The climate of each cell of 4×4×4 blocks in a section, in y, z, x order. `chunk_biomes` is the field
/// that held biomes before 1.18. Missing or damaged biomes give the plain climate, and are no error.
pub(crate) fn climates(section: &Section, chunk_biomes: Tag) -> [Climate; 64] {
    let column = |cell: usize| (cell / 4 % 4 * 4 + 2) * 16 + cell % 4 * 4 + 2;
    let number = |found: Option<&[u8; 4]>| {
        found.map_or(PLAIN, |&[.., number]| Climate::from_biome_id(number))
    };
    match chunk_biomes {
        Tag::Bytes(columns) => std::array::from_fn(|cell| {
            columns.get(column(cell)).map_or(PLAIN, |&number| Climate::from_biome_id(number))
        }),
        Tag::Ints(columns) if columns.len() == 256 => {
            std::array::from_fn(|cell| number(columns.get(column(cell))))
        }
        Tag::Ints(cells) => {
            std::array::from_fn(|cell| number(cells.get(64 * section.y.max(0) as usize + cell)))
        }
        _ => {
            let [palette, data] = section.biomes.fields(["palette", "data"]);
            let names = palette.items().take(SECTION_BLOCKS);
            let mut palette = names.map(|name| name.text().map_or(PLAIN, climate_of_biome));
            if palette.len() <= 1 {
                return [palette.next().unwrap_or(PLAIN); 64];
            }
            let palette = Vec::from_iter(palette);
            let mut indices = [0; 64];
            match (data, index_bits(palette.len())) {
                // From 26.4 on, each block may have its own biome.
                (Tag::Longs(longs), bits @ 1..) if longs.len() >= SECTION_BLOCKS / 64 => {
                    let mut per_block = [0; SECTION_BLOCKS];
                    unpack_padded(longs, bits, &mut per_block);
                    indices = std::array::from_fn(|cell| {
                        per_block[(cell / 16 * 4 + 2) * 256 + column(cell)]
                    });
                }
                (Tag::Longs(longs), bits @ 1..) => unpack_padded(longs, bits, &mut indices),
                _ => {}
            }
            indices.map(|index| palette.get(usize::from(index)).copied().unwrap_or(PLAIN))
        }
    }
}
