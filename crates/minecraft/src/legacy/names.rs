//! Today's name for each numeric block id from before 1.13.

use super::{LegacyBlock, entities};

/// The blocks that have one name for all their variants, in the form that [`numbered`] reads.
const FIXED_NAMES: &str = "\
    0 air 2 grass_block 4 cobblestone 7 bedrock water water lava lava 13 gravel gold_ore iron_ore \
    coal_ore 20 glass lapis_ore lapis_block dispenser 25 note_block 27 powered_rail detector_rail \
    sticky_piston cobweb 32 dead_bush piston piston_head 36 moving_piston dandelion \
    39 brown_mushroom red_mushroom gold_block iron_block 45 bricks tnt bookshelf mossy_cobblestone \
    obsidian 51 fire spawner oak_stairs chest redstone_wire diamond_ore diamond_block \
    crafting_table wheat farmland furnace furnace oak_sign oak_door ladder rail cobblestone_stairs \
    oak_wall_sign lever stone_pressure_plate iron_door oak_pressure_plate redstone_ore \
    redstone_ore 77 stone_button snow ice snow_block cactus clay sugar_cane jukebox oak_fence \
    carved_pumpkin netherrack soul_sand glowstone nether_portal jack_o_lantern cake repeater \
    repeater 96 oak_trapdoor 99 brown_mushroom_block red_mushroom_block iron_bars glass_pane melon \
    pumpkin_stem melon_stem vine oak_fence_gate brick_stairs stone_brick_stairs mycelium lily_pad \
    nether_bricks nether_brick_fence nether_brick_stairs nether_wart enchanting_table \
    brewing_stand cauldron end_portal end_portal_frame end_stone dragon_egg redstone_lamp \
    redstone_lamp 127 cocoa sandstone_stairs emerald_ore ender_chest tripwire_hook tripwire \
    emerald_block spruce_stairs birch_stairs jungle_stairs command_block beacon 141 carrots \
    potatoes oak_button 146 trapped_chest light_weighted_pressure_plate \
    heavy_weighted_pressure_plate comparator comparator daylight_detector redstone_block \
    nether_quartz_ore hopper 156 quartz_stairs activator_rail dropper 163 acacia_stairs \
    dark_oak_stairs slime_block barrier iron_trapdoor 169 sea_lantern hay_block 172 terracotta \
    coal_block packed_ice 178 daylight_detector 180 red_sandstone_stairs red_sandstone_slab \
    red_sandstone_slab 198 end_rod chorus_plant chorus_flower purpur_block purpur_pillar \
    purpur_stairs purpur_slab purpur_slab end_stone_bricks beetroots dirt_path end_gateway \
    repeating_command_block chain_command_block frosted_ice magma_block nether_wart_block \
    red_nether_bricks bone_block structure_void observer 255 structure_block";
pub(super) const DYES: &str = "\
    white orange magenta light_blue yellow lime pink gray light_gray cyan purple blue brown green \
    red black";
pub(super) const WOODS: &str = "oak spruce birch jungle acacia dark_oak";
/// The woods of the gates and fences other than oak's, in the order of their numeric ids.
const FENCE_WOODS: &str = "spruce birch jungle dark_oak acacia";
const STONES: &str =
    "stone granite polished_granite diorite polished_diorite andesite polished_andesite";
const SANDSTONES: &str = " chiseled_ cut_";
const STONE_BRICKS: &str =
    "stone_bricks mossy_stone_bricks cracked_stone_bricks chiseled_stone_bricks";
const SLABS: &str =
    "smooth_stone sandstone petrified_oak cobblestone brick stone_brick nether_brick quartz";
const FLOWERS: &str = "\
    poppy blue_orchid allium azure_bluet red_tulip orange_tulip white_tulip pink_tulip oxeye_daisy";
const DOUBLE_PLANTS: &str = "sunflower lilac tall_grass large_fern rose_bush peony";
const SKULLS: &str = "skeleton wither_skeleton zombie player creeper dragon";

/// Today's name of a block, without its namespace. Gives `None` for an id that only mods use.
pub(super) fn name(block: LegacyBlock) -> Option<String> {
    let number = usize::from(block.number());
    let variant = block.variant();
    let extra = block.extra();
    let nth = |words: &str, place: usize| words.split(' ').nth(place).map(str::to_owned);
    let wall_if = |is_on_wall: bool| if is_on_wall { "wall_" } else { "" };
    let log = if variant < 12 { "_log" } else { "_wood" };
    Some(match number {
        1 => nth(STONES, variant)?,
        3 => nth("dirt coarse_dirt podzol", variant)?,
        12 => nth("sand red_sand", variant)?,
        19 => nth("sponge wet_sponge", variant)?,
        24 => nth(SANDSTONES, variant)? + "sandstone",
        179 => nth(SANDSTONES, variant)? + "red_sandstone",
        97 if variant < 2 => nth("infested_stone infested_cobblestone", variant)?,
        97 => format!("infested_{}", nth(STONE_BRICKS, variant - 2)?),
        98 => nth(STONE_BRICKS, variant)?,
        139 => nth("cobblestone_wall mossy_cobblestone_wall", variant)?,
        155 => nth("quartz_block chiseled_quartz_block quartz_pillar", variant.min(2))?,
        168 => nth("prismarine prismarine_bricks dark_prismarine", variant)?,

        // Double slabs with no seam are blocks of their own.
        43 if variant == 8 => "smooth_stone".into(),
        43 if variant == 9 => "smooth_sandstone".into(),
        43 if variant == 15 => "smooth_quartz".into(),
        181 if variant == 8 => "smooth_red_sandstone".into(),
        43 | 44 => nth(SLABS, variant % 8)? + "_slab",

        5 => nth(WOODS, variant)? + "_planks",
        6 => nth(WOODS, variant % 8)? + "_sapling",
        17 => nth(WOODS, variant % 4)? + log,
        162 => nth(WOODS, variant % 4 + 4)? + log,
        18 => nth(WOODS, variant % 4)? + "_leaves",
        161 => nth(WOODS, variant % 4 + 4)? + "_leaves",
        125 | 126 => nth(WOODS, variant % 8)? + "_slab",
        183..=187 => nth(FENCE_WOODS, number - 183)? + "_fence_gate",
        188..=192 => nth(FENCE_WOODS, number - 188)? + "_fence",
        193..=197 => nth(WOODS, number - 192)? + "_door",

        35 => nth(DYES, variant)? + "_wool",
        95 => nth(DYES, variant)? + "_stained_glass",
        159 => nth(DYES, variant)? + "_terracotta",
        160 => nth(DYES, variant)? + "_stained_glass_pane",
        171 => nth(DYES, variant)? + "_carpet",
        219..=234 => nth(DYES, number - 219)? + "_shulker_box",
        235..=250 => nth(DYES, number - 235)? + "_glazed_terracotta",
        251 => nth(DYES, variant)? + "_concrete",
        252 => nth(DYES, variant)? + "_concrete_powder",
        26 => nth(DYES, entities::dye(block))? + "_bed",
        176 => nth(DYES, entities::dye(block))? + "_banner",
        177 => nth(DYES, entities::dye(block))? + "_wall_banner",

        31 => nth("dead_bush short_grass fern", variant)?,
        38 => nth(FLOWERS, variant)?,
        99 | 100 if matches!(variant, 10 | 15) => "mushroom_stem".into(),
        104 | 105 if extra != 0 => format!("attached_{}", fixed_name(number)?),
        140 => match entities::plant(block) {
            Some(plant) => format!("potted_{}", name(plant)?),
            None => "flower_pot".into(),
        },
        175 => nth(DOUBLE_PLANTS, if variant < 8 { variant } else { extra })?,

        50 => format!("{}torch", wall_if(variant < 5)),
        75 | 76 => format!("redstone_{}torch", wall_if(variant < 5)),
        118 if variant > 0 => "water_cauldron".into(),
        144 => {
            let noun = if extra / 16 < 2 { "skull" } else { "head" };
            format!("{}_{}{noun}", nth(SKULLS, extra / 16)?, wall_if(variant % 8 > 1))
        }
        145 => nth("anvil chipped_anvil damaged_anvil", variant / 4)?,
        _ => fixed_name(number)?.into(),
    })
}

/// Looks a numeric id up in [`FIXED_NAMES`].
fn fixed_name(number: usize) -> Option<&'static str> {
    numbered(FIXED_NAMES).find(|&(listed, _)| listed == number).map(|(_, name)| name)
}

/// The names in a list, each with its numeric id. A number in the list is the id of the next name,
/// and the names after that have consecutive ids.
pub(super) fn numbered(list: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut next = 0;
    list.split(' ').filter_map(move |word| {
        if let Ok(listed) = word.parse() {
            next = listed;
            return None;
        }
        next += 1;
        Some((next - 1, word))
    })
}
