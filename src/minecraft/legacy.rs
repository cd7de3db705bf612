//! Blocks before 1.13, which had numbers: each as a block of today that looks like it.

/// Those whose variants all look alike. Numbers under 256 that are listed nowhere are small.
const PLAIN: &str = "\
    air=0,36,166,217 grass_block=2 cobblestone=4,67 bedrock=7 water=8,9 lava=10,11 gravel=13 gold_ore=14 \
    iron_ore=15 coal_ore=16 sponge=19 glass=20,102 lapis_ore=21 lapis_block=22 dispenser=23 \
    sandstone=24,128 note_block=25 red_bed=26 piston=29,33 gold_block=41 iron_block=42 \
    bricks=45,108 tnt=46 bookshelf=47 mossy_cobblestone=48 obsidian=49 spawner=52 \
    oak_planks=53,64,85,107 chest=54,146 diamond_ore=56 diamond_block=57 crafting_table=58 \
    farmland=60 furnace=61,62 iron_door=71 redstone_ore=73,74 snow=78 ice=79,212 snow_block=80 \
    cactus=81 clay=82 jukebox=84 pumpkin=86 netherrack=87 soul_sand=88 glowstone=89 \
    nether_portal=90 jack_o_lantern=91 stone=97 brown_mushroom_block=99 red_mushroom_block=100 \
    iron_bars=101 melon=103 stone_bricks=109 mycelium=110 nether_bricks=112,113,114 \
    enchanting_table=116 cauldron=118 end_portal=119 end_portal_frame=120 end_stone=121,206 \
    dragon_egg=122 redstone_lamp=123,124 emerald_ore=129 ender_chest=130 emerald_block=133 \
    spruce_planks=134,183,188,193 birch_planks=135,184,189,194 jungle_planks=136,185,190,195 \
    command_block=137,210,211 beacon=138 anvil=145 daylight_detector=151,178 \
    redstone_block=152 nether_quartz_ore=153 hopper=154 quartz_block=155,156 dropper=158 \
    acacia_leaves=161 acacia_planks=163,187,192,196 dark_oak_planks=164,186,191,197 \
    slime_block=165 sea_lantern=169 hay_block=170 terracotta=172 coal_block=173 packed_ice=174 \
    chorus_plant=199 chorus_flower=200 dirt_path=208 end_gateway=209 magma_block=213 \
    nether_wart_block=214 red_nether_bricks=215 bone_block=216 observer=218 \
    structure_block=255 red_sandstone=179,180,181,182 purpur_block=201,202,203,204,205";
const DYES: &str = "\
    white orange magenta light_blue yellow lime pink gray light_gray cyan purple blue brown green \
    red black";

/// Gives `None` for a number that only mods use.
pub(super) fn name(number: u16, variant: u16) -> Option<String> {
    // The high bits of a variant often say how the block is turned, so the lists repeat.
    let one_of =
        |names: &str| names.split(' ').cycle().nth(variant.into()).unwrap_or_default().to_owned();
    Some(match number {
        1 => one_of("stone granite granite diorite diorite andesite andesite"),
        3 => one_of("dirt coarse_dirt podzol"),
        5 | 125 | 126 => one_of("oak spruce birch jungle acacia dark_oak oak oak") + "_planks",
        12 => one_of("sand red_sand"),
        17 => one_of("oak_log spruce_log birch_log jungle_log"),
        18 => one_of("oak_leaves spruce_leaves birch_leaves jungle_leaves"),
        35 | 251 | 252 => one_of(DYES) + "_wool",
        43 | 44 => one_of(
            "stone sandstone oak_planks cobblestone bricks stone_bricks nether_bricks quartz_block",
        ),
        95 | 160 => one_of(DYES) + "_stained_glass",
        98 => one_of("stone_bricks mossy_stone_bricks stone_bricks stone_bricks"),
        139 => one_of("cobblestone mossy_cobblestone"),
        159 => one_of(DYES) + "_terracotta",
        162 => one_of("acacia_log dark_oak_log"),
        168 => one_of("prismarine prismarine dark_prismarine"),
        219..=250 => DYES.split(' ').nth(usize::from(number - 219) % 16)?.to_owned() + "_wool",
        253 | 254 | 256.. => return None,
        _ => {
            let mut entries = PLAIN.split(' ').filter_map(|entry| entry.split_once('='));
            let found = entries
                .find(|(_, numbers)| numbers.split(',').any(|listed| listed.parse() == Ok(number)));
            found.map_or("poppy", |(name, _)| name).to_owned()
        }
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_number_of_the_game_is_a_known_block() {
        for (number, variant) in
            (0..253).flat_map(|number| (0..16).map(move |variant| (number, variant)))
        {
            assert!(
                crate::minecraft::is_known_block(&super::name(number, variant).unwrap()),
                "{number}:{variant}"
            );
        }
        assert_eq!(
            [super::name(17, 6), super::name(35, 14)],
            ["birch_log", "red_wool"].map(|name| Some(name.to_owned()))
        );
    }
}
