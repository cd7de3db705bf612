//! Reads the block states of before 1.13, such as `stone[variant=granite]`, which structures and
//! Litematica files stored in place of numeric ids.
//!
//! A state's name gives its numeric id. Its variant (data value) is the one whose properties differ
//! least from the state's. Most properties have kept their names and values, so only the others are
//! listed here.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::names::{self, DYES, WOODS};
use super::properties::{FACINGS, nth, properties, sides};
use super::side::Side;
use super::{LegacyBlock, doors, variants};
use crate::pack::StateText;
use crate::renames::vanilla_name;

/// The names of before 1.13 that differ from today's name for the block's first variant, in the form
/// that [`names::numbered`] reads.
const OLD_NAMES: &str = "\
    2 grass 5 planks sapling 8 flowing_water 10 flowing_lava 17 log leaves 25 noteblock bed \
    golden_rail 30 web tallgrass deadbush 35 wool piston_extension yellow_flower red_flower \
    43 double_stone_slab stone_slab brick_block 50 torch 52 mob_spawner 62 lit_furnace \
    standing_sign wooden_door 67 stone_stairs wall_sign 72 wooden_pressure_plate \
    74 lit_redstone_ore unlit_redstone_torch redstone_torch 78 snow_layer 80 snow 83 reeds \
    85 fence pumpkin 90 portal lit_pumpkin 93 unpowered_repeater powered_repeater stained_glass \
    trapdoor monster_egg stonebrick 103 melon_block 107 fence_gate 111 waterlily nether_brick \
    124 lit_redstone_lamp double_wooden_slab wooden_slab 143 wooden_button skull \
    149 unpowered_comparator powered_comparator 153 quartz_ore 159 stained_hardened_clay \
    stained_glass_pane leaves2 log2 165 slime 171 carpet hardened_clay 175 double_plant \
    standing_banner wall_banner daylight_detector_inverted 181 double_stone_slab2 stone_slab2 \
    204 purpur_double_slab 206 end_bricks 208 grass_path 213 magma 215 red_nether_brick \
    227 silver_shulker_box 243 silver_glazed_terracotta 251 concrete concrete_powder";
/// The names in [`OLD_NAMES`] that 1.13 has too, though not always for the same block.
const SURVIVING_NAMES: [&str; 8] = [
    "grass",
    "stone_slab",
    "torch",
    "wall_sign",
    "redstone_torch",
    "snow",
    "pumpkin",
    "grass_path",
];
/// Properties that no block of the game has had since 1.13.
const OLD_PROPERTIES: [&str; 5] = ["variant", "contents", "damage", "explode", "wet"];

const STONES: &str = "stone granite smooth_granite diorite smooth_diorite andesite smooth_andesite";
const SLABS: &str = "stone sandstone wood_old cobblestone brick stone_brick nether_brick quartz";
const FLOWERS: &str = "\
    poppy blue_orchid allium houstonia red_tulip orange_tulip white_tulip pink_tulip oxeye_daisy";
const DOUBLE_PLANTS: &str = "sunflower syringa double_grass double_fern double_rose paeonia";
const MONSTER_EGGS: &str = "stone cobblestone stone_brick mossy_brick cracked_brick chiseled_brick";
const MUSHROOM_PARTS: &str = "\
    all_inside north_west north north_east west center east south_west south south_east stem - - - \
    all_outside all_stem";
const POT_CONTENTS: &str = "\
    empty rose dandelion oak_sapling spruce_sapling birch_sapling jungle_sapling mushroom_red \
    mushroom_brown cactus dead_bush fern acacia_sapling dark_oak_sapling";

/// Each block's numeric id, by its name before 1.13.
static NUMBERS: LazyLock<HashMap<String, u16>> = LazyLock::new(|| {
    let renamed = HashMap::from_iter(names::numbered(OLD_NAMES));
    let entry = |number: u16| match renamed.get(&usize::from(number)) {
        Some(&name) => Some((name.to_owned(), number)),
        None => Some((names::name(LegacyBlock::new(number << 4))?, number)),
    };
    (0..256).filter_map(entry).collect()
});

/// Which side of 1.13 ("the Flattening") a block state can be from.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Vintage {
    BeforeFlattening,
    AfterFlattening,
    /// The state is valid on both sides, or is a mod's.
    Either,
}

/// Tells from a state's name and properties which versions of the game can have written it.
pub(crate) fn vintage(state: StateText) -> Vintage {
    let Some(name) = vanilla_name(state.name) else { return Vintage::Either };
    let has = |property: &str| state.property(property).is_some();
    if !NUMBERS.contains_key(name) || has("waterlogged") {
        return Vintage::AfterFlattening;
    }
    let is_gone = OLD_NAMES.split(' ').any(|old| old == name) && !SURVIVING_NAMES.contains(&name);
    if is_gone || OLD_PROPERTIES.into_iter().any(has) || name == "grass" && has("snowy") {
        Vintage::BeforeFlattening
    } else {
        Vintage::Either
    }
}

/// The block that a state from before 1.13 stands for, or `None` if the game had no such name.
pub(super) fn parse(state: StateText) -> Option<LegacyBlock> {
    let number = *NUMBERS.get(vanilla_name(state.name)?)?;
    let default_facing = match number {
        50 | 75 | 76 | 198 | 219..=234 => "up",
        154 => "down",
        _ => "north",
    };
    let differs = |pair: &&str| {
        let (property, value) = pair.split_once('=').unwrap_or_default();
        let given = state.property(property).or((property == "facing").then_some(default_facing));
        given.is_some_and(|given| given != value)
    };
    (0..16)
        .filter(|&variant| variants::known(number, variant) == variant)
        .map(|variant| LegacyBlock::new(number << 4 | variant))
        .min_by_key(|&block| stored_properties(block).split(',').filter(differs).count())
}

/// The properties that a block's variant stood for before 1.13, such as `axis=x,variant=oak`.
fn stored_properties(block: LegacyBlock) -> String {
    let number = block.number();
    let variant = block.variant();
    let (low, high) = (variant % 8, variant / 8);
    let one_of = |words: &str| format!("variant={}", nth(words, variant));
    let half = nth("bottom top", high);
    // The first log and leaves have four kinds of wood, and the second have the other two.
    let wood = nth(WOODS, variant % 4 + if number > 160 { 4 } else { 0 });
    match number {
        1 => one_of(STONES),
        3 => one_of("dirt coarse_dirt podzol"),
        5 | 125 => one_of(WOODS),
        12 => one_of("sand red_sand"),
        97 => one_of(MONSTER_EGGS),
        98 => one_of("stonebrick mossy_stonebrick cracked_stonebrick chiseled_stonebrick"),
        99 | 100 => one_of(MUSHROOM_PARTS),
        139 => one_of("cobblestone mossy_cobblestone"),
        155 => one_of("default chiseled lines_y lines_x lines_z"),
        168 => one_of("prismarine prismarine_bricks dark_prismarine"),
        19 => format!("wet={}", variant == 1),
        24 => format!("type={}sandstone", nth(" chiseled_ smooth_", variant)),
        179 => format!("type={}red_sandstone", nth(" chiseled_ smooth_", variant)),
        35 | 95 | 159 | 160 | 171 | 251 | 252 => {
            format!("color={}", nth(DYES, variant).replace("light_gray", "silver"))
        }

        43 => format!("seamless={},variant={}", high == 1, nth(SLABS, low)),
        44 => format!("half={half},variant={}", nth(SLABS, low)),
        126 => format!("half={half},variant={}", nth(WOODS, low)),
        181 => format!("seamless={}", high == 1),
        182 | 205 => format!("half={half}"),

        6 => format!("stage={high},type={}", nth(WOODS, low)),
        17 | 162 => format!("axis={},variant={wood}", nth("y x z none", variant / 4)),
        18 | 161 => format!("decayable={},variant={wood}", low < 4),
        31 => format!("type={}", nth("dead_bush tall_grass fern", variant)),
        38 => format!("type={}", nth(FLOWERS, variant)),
        106 => sides(variant),
        140 => format!("contents={}", nth(POT_CONTENTS, variant)),
        175 => format!("half={},variant={}", nth("lower upper", high), nth(DOUBLE_PLANTS, low)),

        46 => format!("explode={}", variant == 1),
        50 | 75..=77 | 143 => {
            format!("facing={},powered={}", nth("down east west south north up", low), high == 1)
        }
        69 => {
            let facing = nth("down_x east west south north up_z up_x down_z", low);
            format!("facing={facing},powered={}", high == 1)
        }
        doors!() if high == 0 => {
            format!("facing={},half=lower,open={}", Side::from_block(block), low >= 4)
        }
        doors!() => {
            format!("half=upper,hinge={},powered={}", nth("left right", low % 2), low & 2 != 0)
        }
        118 => format!("level={variant}"),
        144 => format!("facing={}", nth(FACINGS, low)),
        145 => format!("damage={},facing={}", variant / 4, Side::from_block(block)),
        _ => properties(block),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn convert(old: &str) -> Option<String> {
        Some(parse(StateText::parse(old))?.state()?.replace("minecraft:", ""))
    }

    #[test]
    fn every_variant_of_every_block_is_found_again_from_its_old_state() {
        assert_eq!(NUMBERS.len(), 254);
        for (name, &number) in NUMBERS.iter() {
            for block in (0..16).map(|variant| LegacyBlock::new(number << 4 | variant)) {
                let old = format!("minecraft:{name}[{}]", stored_properties(block));
                assert_eq!(parse(StateText::parse(&old)).unwrap().state(), block.state(), "{old}");
            }
        }
    }

    #[test]
    fn states_as_the_game_wrote_them_become_todays() {
        for (old, new) in [
            ("grass[snowy=false]", "grass_block"),
            ("stone[variant=smooth_diorite]", "polished_diorite"),
            ("snow", "snow_block"),
            ("snow_layer[layers=3]", "snow[layers=3]"),
            ("wool[color=silver]", "light_gray_wool"),
            ("silver_shulker_box[facing=west]", "light_gray_shulker_box[facing=west]"),
            ("log2[axis=none,variant=dark_oak]", "dark_oak_wood[axis=y]"),
            (
                "leaves[check_decay=true,decayable=false,variant=birch]",
                "birch_leaves[persistent=true]",
            ),
            ("stone_slab[half=top,variant=stone]", "smooth_stone_slab[type=top]"),
            ("double_stone_slab[seamless=true,variant=sandstone]", "smooth_sandstone"),
            (
                "stone_stairs[facing=west,half=top,shape=inner_left]",
                "cobblestone_stairs[facing=west,half=top,shape=straight]",
            ),
            ("tallgrass[type=tall_grass]", "short_grass"),
            ("double_plant[facing=north,half=lower,variant=syringa]", "lilac[half=lower]"),
            ("torch", "torch"),
            ("torch[facing=north]", "wall_torch[facing=north]"),
            ("lever[facing=up_x,powered=true]", "lever[face=floor,facing=west,powered=true]"),
            (
                "stone_button[facing=down,powered=false]",
                "stone_button[face=ceiling,facing=north,powered=false]",
            ),
            ("lit_furnace[facing=east]", "furnace[facing=east,lit=true]"),
            ("pumpkin[facing=west]", "carved_pumpkin[facing=west]"),
            ("quartz_block[variant=lines_x]", "quartz_pillar[axis=x]"),
            ("anvil[damage=2,facing=east]", "damaged_anvil[facing=east]"),
            ("cauldron[level=1]", "water_cauldron[level=1]"),
            (
                "vine[east=false,north=false,south=true,up=true,west=false]",
                "vine[east=false,north=false,south=true,west=false,up=false]",
            ),
            (
                "wooden_door[facing=north,half=upper,hinge=right,open=true,powered=false]",
                "oak_door[facing=east,half=upper,hinge=right,open=false,powered=false]",
            ),
        ] {
            assert_eq!(convert(old).as_deref(), Some(new));
        }
        assert_eq!([convert("mod:stone"), convert("granite")], [None, None]);
    }
}
