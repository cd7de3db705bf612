//! From a block's name to its material, by the table in `blocks.txt`.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::biomes::{CLIMATES, Climate, WATERS};
use crate::voxel::{AIR, Look, Palette, Pattern};

pub(super) const TABLE: &str = include_str!("blocks.txt");

/// Each of these is the first of a material for each climate, or for each kind of water.
const GRASS: u8 = 1;
const LEAVES: u8 = GRASS + CLIMATES.len() as u8;
pub(super) const WATER: u8 = LEAVES + CLIMATES.len() as u8;
const FIRST_UNTINTED: u8 = WATER + WATERS.len() as u8;
/// A layer of snow, which turns the block under it white. It is in no finished chunk.
pub(super) const SNOWFALL: u8 = u8::MAX;
/// A block that is too small to be a cube. It is in no finished chunk either.
pub(super) const SMALL: u8 = SNOWFALL - 1;

const SHAPES: [&str; 9] =
    ["_stairs", "_slab", "_wall", "_fence_gate", "_fence", "_door", "_pane", "_shelf", "_bars"];
const FINISHES: [&str; 8] =
    ["waxed_", "infested_", "polished_", "smooth_", "chiseled_", "cut_", "cracked_", "cobbled_"];
/// What a shape's name leaves off that of its block: `oak_stairs`, `brick_wall`, `quartz_slab`.
const ENDINGS: [&str; 4] = ["", "_planks", "s", "_block"];
/// For a name that the table lacks: a word in it, and the block that it then passes for.
const GUESSES: [(&str, &str); 21] = [
    ("leaves leaf", "oak_leaves"),
    ("glass window", "glass"),
    ("water", "water"),
    ("lava", "lava"),
    ("flower sapling bush fern vine vines plant sprout sprouts crop wire cable seeds", "poppy"),
    ("lamp lantern glow", "glowstone"),
    ("log wood stem trunk", "oak_log"),
    ("planks stairs slab fence door", "oak_planks"),
    ("ore", "iron_ore"),
    ("sand", "sand"),
    ("sandstone", "sandstone"),
    ("dirt soil mud", "dirt"),
    ("snow", "snow_block"),
    ("ice", "packed_ice"),
    ("moss", "moss_block"),
    ("brick bricks", "bricks"),
    ("marble quartz chalk", "quartz_block"),
    ("steel iron machine", "iron_block"),
    ("slate basalt", "deepslate"),
    ("grass", "grass_block"),
    ("air", "air"),
];

struct Table {
    palette: Palette,
    names: HashMap<&'static str, u8>,
    patterns: Vec<(&'static str, u8)>,
}

static BLOCKS: LazyLock<Table> = LazyLock::new(Table::new);

fn matte(colour: u32, pattern: Pattern) -> Look {
    let [_, red, green, blue] = colour.to_be_bytes();
    Look::matte([red, green, blue], pattern)
}

/// Parses a look of the table, which a test reads whole.
fn look(words: &[&str]) -> Option<Look> {
    use Pattern::*;
    let patterns = [
        ("plain", Plain),
        ("grain", Grain),
        ("rock", Rock),
        ("foliage", Foliage),
        ("bark", Bark),
        ("pane", Pane),
    ];
    let (_, pattern) = patterns.into_iter().find(|(name, _)| Some(name) == words.get(1))?;
    let look = matte(u32::from_str_radix(words[0], 16).ok()?, pattern);
    Some(match words[2..] {
        ["glow", emission] => Look { emission: emission.parse().ok()?, ..look },
        [opacity] => Look { opacity: opacity.parse().ok()?, ..look },
        _ => look,
    })
}

/// Whether `name` is `pattern` with any text for each `*`.
fn is_like(name: &str, pattern: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return name == pattern };
    name.strip_prefix(start).is_some_and(|name| {
        (0..=name.len()).any(|cut| name.get(cut..).is_some_and(|name| is_like(name, rest)))
    })
}

impl Table {
    fn new() -> Self {
        let mut looks = vec![matte(0, Pattern::Plain)];
        looks.extend(CLIMATES.iter().map(|(.., tints)| matte(tints.0, Pattern::Turf)));
        looks.extend(CLIMATES.iter().map(|(.., tints)| matte(tints.1, Pattern::Foliage)));
        looks.extend(
            WATERS.map(|(colour, opacity)| Look { opacity, ..matte(colour, Pattern::Water) }),
        );
        let (mut names, mut patterns) = (HashMap::new(), Vec::new());
        for (words, blocks) in TABLE
            .lines()
            .filter(|line| !line.starts_with('#'))
            .filter_map(|line| line.split_once(": "))
        {
            let material = match words {
                "nothing" => AIR,
                "small" => SMALL,
                "water" => WATER,
                "snowfall" => SNOWFALL,
                "grass" => GRASS,
                "leaves" => LEAVES,
                _ => {
                    looks
                        .push(look(&Vec::from_iter(words.split(' '))).expect("the table is valid"));
                    looks.len() as u8 - 1
                }
            };
            for name in blocks.split(' ') {
                match name.contains('*') {
                    true => patterns.push((name, material)),
                    false => {
                        assert!(names.insert(name, material).is_none(), "{name} is listed twice")
                    }
                }
            }
        }
        assert!(looks.len() <= SMALL.into(), "the table has too many looks");
        let palette =
            Palette(std::array::from_fn(|material| *looks.get(material).unwrap_or(&looks[0])));
        Self { palette, names, patterns }
    }

    fn listed(&self, name: &str) -> Option<u8> {
        let like = || {
            self.patterns.iter().find(|(pattern, _)| is_like(name, pattern)).map(|found| found.1)
        };
        self.names.get(name).copied().or_else(like)
    }

    fn find(&self, mut name: &str) -> Option<u8> {
        loop {
            let whole = SHAPES.iter().find_map(|shape| name.strip_suffix(shape)).unwrap_or(name);
            // The shape of a block that is left out, as bamboo is, is one of its planks.
            let of_whole = || {
                ENDINGS.iter().find_map(|ending| {
                    self.listed(&format!("{whole}{ending}"))
                        .filter(|&found| ![AIR, SMALL].contains(&found))
                })
            };
            if let found @ Some(_) = self.listed(name).or_else(of_whole) {
                return found;
            }
            name = FINISHES.iter().find_map(|finish| name.strip_prefix(finish))?;
        }
    }

    /// The known block that the name ends with, or else one that a word in it suggests.
    fn guess(&self, name: &str) -> u8 {
        let mut endings = std::iter::successors(Some(name), |name| Some(name.split_once('_')?.1));
        let suggested =
            |word| GUESSES.iter().find(|(words, _)| words.split(' ').any(|known| known == word));
        let by_word = || self.find(name.rsplit('_').find_map(suggested)?.1);
        endings.find_map(|ending| self.find(ending)).or_else(by_word).unwrap_or(self.names["stone"])
    }
}

pub(super) fn palette() -> &'static Palette {
    &BLOCKS.palette
}

/// The material of a block before it is tinted, or as an error a guess at it.
pub(super) fn material(name: &str) -> Result<u8, u8> {
    // No real name is this long, and matching takes time with the length.
    let name = &name[..name.floor_char_boundary(128)];
    match name.split_once(':').unwrap_or(("minecraft", name)) {
        ("minecraft", name) => BLOCKS.find(name).ok_or_else(|| BLOCKS.guess(name)),
        (_, name) => Err(BLOCKS.guess(name)),
    }
}

/// Whether a block has a look or is left out on purpose, so that it needs no guess.
pub fn is_known_block(name: &str) -> bool {
    material(name).is_ok()
}

/// A plant and water: the two ways in which a material follows the climate.
pub(super) const TINTED: [u8; 2] = [GRASS, WATER];

#[inline(always)]
pub(super) fn is_tinted(material: u8) -> bool {
    material.wrapping_sub(GRASS) < FIRST_UNTINTED - GRASS
}

pub(super) fn tinted(material: u8, climate: Climate) -> u8 {
    match material {
        GRASS | LEAVES => material + climate,
        WATER => WATER + CLIMATES[usize::from(climate)].2.2,
        _ => material,
    }
}

#[inline(always)]
pub(super) fn is_water(material: u8) -> bool {
    material.wrapping_sub(WATER) < FIRST_UNTINTED - WATER
}

/// For each material, whether daylight gets past it.
pub(super) fn passes_daylight() -> [bool; 256] {
    let trees = ["spruce", "birch", "cherry", "pale_oak", "azalea"].into_iter().chain([
        "red_poplar",
        "orange_poplar",
        "yellow_poplar",
    ]);
    let other_leaves = Vec::from_iter(trees.map(|tree| BLOCKS.find(&format!("{tree}_leaves"))));
    std::array::from_fn(|material| {
        let material = material as u8;
        material == AIR
            || palette()[material].is_translucent()
            || (LEAVES..WATER).contains(&material)
            || other_leaves.contains(&Some(material))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shapes_finishes_and_strangers_look_like_their_family() {
        for (name, like, is_known) in [
            ("minecraft:dark_oak_fence_gate", "dark_oak_planks", true),
            ("bamboo_stairs", "bamboo_planks", true),
            ("polished_blackstone_brick_wall", "blackstone", true),
            ("waxed_oxidized_cut_copper_slab", "oxidized_copper", true),
            ("light_blue_stained_glass_pane", "light_blue_stained_glass", true),
            ("smooth_quartz_stairs", "quartz_block", true),
            ("spruce_wall_hanging_sign", "poppy", true),
            ("polished_sulfur_wall", "sulfur", true),
            ("cinnabar_brick_stairs", "cinnabar", true),
            ("poplar_shelf", "poplar_planks", true),
            ("stripped_poplar_wood", "poplar_planks", true),
            ("red_wool_slab", "red_wool", true),
            ("red_shrub", "poppy", true),
            ("shelf_mushroom", "poppy", true),
            ("mod:mossy_spruce_planks", "spruce_planks", false),
            ("mod:maple_leaves", "oak_leaves", false),
            ("mod:stone", "stone", false),
            ("minecraft:tin_ore", "iron_ore", false),
            ("é:é", "stone", false),
        ] {
            let like = material(like).unwrap();
            assert_eq!(material(name), if is_known { Ok(like) } else { Err(like) }, "{name}");
        }
    }

    #[test]
    fn the_newest_blocks_have_looks_of_their_own() {
        let names = "stone oak_planks oak_log oak_leaves white_bed sulfur potent_sulfur cinnabar \
            poplar_planks poplar_log red_poplar_leaves orange_poplar_leaves yellow_poplar_leaves straw_bed";
        let looks: HashMap<_, _> =
            names.split(' ').map(|name| (material(name).unwrap(), name)).collect();
        assert_eq!(looks.len(), names.split(' ').count());
    }
}
