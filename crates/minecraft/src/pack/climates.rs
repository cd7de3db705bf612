//! Groups Minecraft's biomes into a few climates, which give grass, leaves and water their tints.
//! The grouping and the colours are model-labelled.

use std::cell::RefCell;

use bitvox_core::{ClimateTints, Image};
use glam::Vec2;

use super::materials::FarMaterials;

/// A group of biomes that share their tints of grass, leaves and water. The number is an index into
/// a catalogue's `climates`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Climate(pub u8);

/// Which biomes belong to one climate, and its colours.
struct ClimateInfo {
    /// Words separated by spaces. A biome belongs to the first climate for which one of these words
    /// occurs in the biome's name.
    words: &'static str,
    /// The numeric ids that the climate's biomes had before Minecraft 1.18.
    legacy_ids: &'static [u8],
    /// The temperature and downfall at which to look up a pack's colour maps, or `None` if the
    /// colours are fixed.
    weather: Option<[f32; 2]>,
    /// The tints of grass and leaves as `0xRRGGBB`, used when no colour map applies.
    colours: [u32; 2],
    /// The tint of water, as an index into [`WATER_TINTS`].
    water: u8,
}

const fn row(
    words: &'static str,
    legacy_ids: &'static [u8],
    weather: Option<[f32; 2]>,
    colours: [u32; 2],
    water: u8,
) -> ClimateInfo {
    ClimateInfo { words, legacy_ids, weather, colours, water }
}

const SNOWY: &[u8] = &[10, 11, 12, 13, 26, 30, 31, 50, 140, 158];
const TAIGA: &[u8] = &[3, 5, 19, 20, 25, 32, 33, 34, 131, 133, 160, 161, 162];
const JUNGLE: &[u8] = &[14, 15, 21, 22, 23, 149, 151, 168, 169];
const DRY: &[u8] = &[2, 8, 17, 35, 36, 130, 163, 164];

/// Every climate. The last is for all biomes that match no other.
const CLIMATES: [ClimateInfo; 14] = [
    row("warm_ocean", &[44, 45, 47, 48], Some([0.5, 0.5]), [0x8eb971, 0x71a74d], 1),
    row("cold_ocean", &[46, 49], Some([0.5, 0.5]), [0x8eb971, 0x71a74d], 2),
    row("snow frozen ice_ jagged", SNOWY, Some([0.0, 0.5]), [0x80b497, 0x60a17b], 2),
    row("cherry", &[], None, [0xb6db61, 0xb6db61], 0),
    row("swamp", &[6, 134], None, [0x6a7039, 0x6a7039], 3),
    row("jungle mushroom", JUNGLE, Some([0.95, 0.9]), [0x59c93c, 0x30bb0b], 0),
    row("badlands", &[37, 38, 39, 165, 166, 167], None, [0x90814d, 0x9e814d], 0),
    row("savanna desert nether", DRY, Some([1.0, 0.0]), [0xbfb755, 0xaea42a], 0),
    row("pale", &[], None, [0x778272, 0x878d76], 3),
    row("dark_forest", &[29, 157], None, [0x507a32, 0x59ae30], 0),
    row("birch", &[27, 28, 155, 156], Some([0.6, 0.6]), [0x88bb67, 0x6ba941], 0),
    row("taiga windswept grove meadow stony", TAIGA, Some([0.25, 0.8]), [0x86b783, 0x68a464], 0),
    row("forest", &[4, 18, 132], Some([0.7, 0.8]), [0x79c05a, 0x59ae30], 0),
    row("", &[], Some([0.8, 0.4]), [0x91bd59, 0x77ab2f], 0),
];

/// The tints of ordinary, warm, cold and swamp water, as `0xRRGGBB`.
pub(super) const WATER_TINTS: [u32; 4] = [0x3f76e4, 0x43d5ee, 0x3d57d6, 0x617b64];

/// Splits `0xRRGGBB` into red, green and blue.
pub(super) fn rgb_bytes(colour: u32) -> [u8; 3] {
    let [_, red, green, blue] = colour.to_be_bytes();
    [red, green, blue]
}

impl Climate {
    /// How many climates there are.
    pub(super) const COUNT: u8 = CLIMATES.len() as u8;
    /// The climate of plains, and of any biome that is not recognised.
    pub const PLAINS: Self = Self(Self::COUNT - 1);

    fn find(matches: impl Fn(&ClimateInfo) -> bool) -> Self {
        CLIMATES.iter().position(matches).map_or(Self::PLAINS, |index| Self(index as u8))
    }

    /// The climate of a biome with a name such as `minecraft:snowy_taiga`.
    pub fn from_biome_name(biome: &str) -> Self {
        const MAX_RECENT: usize = 16;
        thread_local! {
            /// The biomes that were last matched. Every section of a chunk names its biomes, and
            /// they are nearly always the same as in the last few sections.
            static RECENT: RefCell<Vec<(String, Climate)>> = const { RefCell::new(Vec::new()) };
        }
        RECENT.with_borrow_mut(|recent| {
            if let Some(&(_, climate)) = recent.iter().find(|(name, _)| name == biome) {
                return climate;
            }
            let climate = Self::find(|row| row.words.split(' ').any(|word| biome.contains(word)));
            recent.truncate(MAX_RECENT - 1);
            recent.insert(0, (biome.to_owned(), climate));
            climate
        })
    }

    /// The climate of a biome with a numeric id, as worlds stored them before Minecraft 1.18.
    pub fn from_biome_id(biome: u8) -> Self {
        Self::find(|row| row.legacy_ids.contains(&biome))
    }

    /// The index in [`WATER_TINTS`] of this climate's water.
    pub(super) fn water(self) -> u8 {
        CLIMATES[usize::from(self.0)].water
    }
}

/// The tints of each climate. `maps` are the packs' colour maps
/// for grass and for foliage, in which temperature rises to the left and downfall rises upwards.
pub(super) fn tints(maps: [Option<Image>; 2]) -> Vec<ClimateTints> {
    let climate_tints = |(row, climate): (&ClimateInfo, u8)| {
        let [grass, leaves] = [0, 1].map(|nth| match (&maps[nth], row.weather) {
            (Some(map), Some([temperature, downfall])) => {
                let at = ((1.0 - Vec2::new(temperature, temperature * downfall))
                    * (map.size - 1).as_vec2())
                .as_uvec2();
                let [red, green, blue, _] = map.texels[(at.x + at.y * map.size.x) as usize];
                [red, green, blue]
            }
            _ => rgb_bytes(row.colours[nth]),
        });
        ClimateTints {
            colours: [grass, leaves, rgb_bytes(WATER_TINTS[usize::from(row.water)])],
            far_materials: FarMaterials::tint_table(Climate(climate)),
        }
    };
    CLIMATES.iter().zip(0..).map(climate_tints).collect()
}
