//! Biomes, as the few climates that colour grass, leaves and water. The grouping and the colours are
//! model-labelled.

use super::nbt::{Tag, vanilla};
use super::stored::{BLOCKS, Section, index_bits, unpack_padded};

/// The place of a row in [`CLIMATES`].
pub(super) type Climate = u8;

/// The colours of grass and of leaves, and the place of the water in [`WATERS`].
pub(super) struct Tints(pub u32, pub u32, pub u8);

/// Words in a biome's name, its numbers before 1.18, and its tints. The first row with a word that
/// the name contains wins, and the last is for all other biomes.
pub(super) const CLIMATES: [(&str, &[u8], Tints); 14] = [
    ("warm_ocean", &[44, 45, 47, 48], Tints(0x64983f, 0x437a28, 1)),
    ("cold_ocean", &[46, 49], Tints(0x5f9147, 0x41752c, 2)),
    (
        "snow frozen ice_ jagged",
        &[10, 11, 12, 13, 26, 30, 31, 50, 140, 158],
        Tints(0x5c8a6a, 0x3d6b50, 2),
    ),
    ("cherry", &[], Tints(0x80a843, 0x6f963a, 0)),
    ("swamp", &[6, 134], Tints(0x566438, 0x44552a, 3)),
    ("jungle mushroom", &[14, 15, 21, 22, 23, 149, 151, 168, 169], Tints(0x4a9e2e, 0x2c8416, 0)),
    ("badlands", &[37, 38, 39, 165, 166, 167], Tints(0x84763f, 0x786438, 0)),
    ("savanna desert nether", &[2, 8, 17, 35, 36, 130, 163, 164], Tints(0x928f42, 0x75742a, 0)),
    ("pale", &[], Tints(0x6b7566, 0x5e6656, 3)),
    ("dark_forest", &[29, 157], Tints(0x45752d, 0x33691f, 0)),
    ("birch", &[27, 28, 155, 156], Tints(0x5f934a, 0x447a30, 0)),
    (
        "taiga windswept grove meadow stony",
        &[3, 5, 19, 20, 25, 32, 33, 34, 131, 133, 160, 161, 162],
        Tints(0x5c8c58, 0x416f40, 0),
    ),
    ("forest", &[4, 18, 132], Tints(0x56943e, 0x387824, 0)),
    ("", &[], Tints(0x669640, 0x467826, 0)),
];
const PLAIN: Climate = CLIMATES.len() as u8 - 1;

/// The colour and opacity of ordinary, warm, cold and swampy water.
pub(super) const WATERS: [(u32, f32); 4] =
    [(0x2a62b4, 0.4), (0x2fb0d0, 0.4), (0x283c9c, 0.48), (0x4c6440, 0.62)];

fn of_name(name: &[u8]) -> Climate {
    let name = String::from_utf8_lossy(vanilla(name));
    let has_word = |row: &(&str, _, _)| row.0.split(' ').any(|word| name.contains(word));
    CLIMATES.iter().position(has_word).map_or(PLAIN, |place| place as u8)
}

fn of_number(number: u8) -> Climate {
    CLIMATES.iter().position(|row| row.1.contains(&number)).map_or(PLAIN, |place| place as u8)
}

/// The climate of each 4×4×4 blocks of a section, in y, z, x order. `of_chunk` is the field that
/// held biomes before 1.18. What is missing or damaged is plain: no block is lost for that.
pub(super) fn climates(section: &Section, of_chunk: Tag) -> [Climate; 64] {
    let column = |cell: usize| (cell / 4 % 4 * 4 + 2) * 16 + cell % 4 * 4 + 2;
    let number = |found: Option<&[u8; 4]>| found.map_or(PLAIN, |&[.., number]| of_number(number));
    match of_chunk {
        Tag::Bytes(columns) => std::array::from_fn(|cell| {
            columns.get(column(cell)).map_or(PLAIN, |&number| of_number(number))
        }),
        Tag::Ints(columns) if columns.len() == 256 => {
            std::array::from_fn(|cell| number(columns.get(column(cell))))
        }
        Tag::Ints(cells) => {
            std::array::from_fn(|cell| number(cells.get(64 * section.y.max(0) as usize + cell)))
        }
        _ => {
            let [palette, data] = section.biomes.fields(["palette", "data"]);
            let names = palette.items().take(BLOCKS);
            let palette = Vec::from_iter(names.map(|name| name.text().map_or(PLAIN, of_name)));
            let mut indices = [0; 64];
            match (data, index_bits(palette.len())) {
                // From 26.4 each block may have its own.
                (Tag::Longs(longs), bits @ 1..) if longs.len() >= BLOCKS / 64 => {
                    let mut of_blocks = [0; BLOCKS];
                    unpack_padded(longs, bits, &mut of_blocks);
                    indices = std::array::from_fn(|cell| {
                        of_blocks[(cell / 16 * 4 + 2) * 256 + column(cell)]
                    });
                }
                (Tag::Longs(longs), bits @ 1..) => unpack_padded(longs, bits, &mut indices),
                _ => {}
            }
            indices.map(|index| palette.get(usize::from(index)).copied().unwrap_or(PLAIN))
        }
    }
}
