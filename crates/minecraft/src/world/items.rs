//! Converts block states to the items that a player needs to build them. For example, a door is one
//! item, a double slab is two slabs, and a wall torch is a torch.

use std::collections::BTreeMap;

use crate::pack::StateText;
use crate::renames::{current_state, vanilla_name};

/// The slots in a shulker box.
const SHULKER_SLOTS: u64 = 27;

/// One line of a material list: an item, and how many of it a build needs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ItemCount {
    /// The item's name with its namespace, such as `minecraft:torch`. A mod's block from before 1.13
    /// is named by its numeric id.
    pub name: String,
    /// How many of the item are needed.
    pub count: u64,
    /// How many of the item fit in an inventory slot: 64, 16 or 1.
    pub stack_size: u64,
}

impl ItemCount {
    /// The number of inventory slots needed, rounded up.
    pub fn stacks(&self) -> u64 {
        self.count.div_ceil(self.stack_size.max(1))
    }

    /// The number of full stacks, and the number of items besides those.
    pub fn full_stacks_and_rest(&self) -> [u64; 2] {
        let stack_size = self.stack_size.max(1);
        [self.count / stack_size, self.count % stack_size]
    }

    /// The shulker boxes needed, at 27 slots each, rounded up.
    pub fn shulker_boxes(&self) -> u64 {
        self.stacks().div_ceil(SHULKER_SLOTS)
    }
}

/// The items needed to build the blocks counted in `states`, most numerous first and then by name.
/// Counts saturate.
///
/// A key is a state such as `minecraft:oak_door[facing=east,half=upper]`. The namespace may be
/// missing, and a property that is left out has its default. A mod's block, or a bare number,
/// counts as an item of the same name. If it has the properties of a door, a bed or a slab, it is
/// counted like one. A block that stands in water needs a bucket of water too.
pub fn material_list(states: &BTreeMap<String, u64>) -> Vec<ItemCount> {
    let mut totals = BTreeMap::<(String, u64), u64>::new();
    for (key, &blocks) in states {
        let key = current_state(key, None);
        let state = State(StateText::parse(&key));
        let count = blocks.saturating_mul(state.pieces());
        let mut add = |name, stack, count| {
            if count > 0 {
                let total = totals.entry((name, stack)).or_default();
                *total = total.saturating_add(count);
            }
        };
        if state.holds_water() {
            add("minecraft:water_bucket".to_owned(), 1, blocks);
        }
        if let Some(block) = vanilla_name(state.0.name) {
            if let Some((item, each)) = contents(block, &state) {
                add(format!("minecraft:{item}"), stack_size(item), blocks.saturating_mul(each));
            }
            let count = count.saturating_mul(amount(block, &state));
            for item in ingredients(block) {
                add(format!("minecraft:{item}"), stack_size(&item), count);
            }
        } else {
            add(state.0.name.to_owned(), if state.is("part", "foot") { 1 } else { 64 }, count);
        }
    }
    let mut items: Vec<_> = totals
        .into_iter()
        .map(|((name, stack), count)| ItemCount { name, count, stack_size: stack })
        .collect();
    items.sort_by_key(|item| std::cmp::Reverse(item.count));
    items
}

/// A block state, with helper methods for making a material list.
struct State<'a>(StateText<'a>);

impl State<'_> {
    fn is(&self, property: &str, value: &str) -> bool {
        self.0.property(property) == Some(value)
    }

    /// The value of a numeric property, or 0 if it is missing or not a number.
    fn number(&self, property: &str) -> u64 {
        self.0.property(property).and_then(|value| value.parse().ok()).unwrap_or(0)
    }

    /// Whether the block's cell is a source of water too.
    fn holds_water(&self) -> bool {
        let name = vanilla_name(self.0.name).unwrap_or_default();
        if matches!(name, "kelp" | "kelp_plant" | "seagrass" | "tall_seagrass" | "bubble_column") {
            return true;
        }
        match self.0.property("waterlogged") {
            // Some tools write booleans as 1 and 0.
            Some(value) => matches!(value, "true" | "1"),
            None => {
                let corals = ["_coral", "_coral_fan", "_coral_wall_fan"];
                matches!(name, "sea_pickle" | "conduit")
                    || corals.iter().any(|coral| name.ends_with(coral))
            }
        }
    }

    /// How many placed blocks this state counts as: 0 for the second half of a door, tall plant or
    /// bed, 2 for a double slab, and otherwise 1.
    fn pieces(&self) -> u64 {
        let second_half = self.is("half", "upper") || self.is("part", "head");
        if second_half { 0 } else { 1 + u64::from(self.is("type", "double")) }
    }
}

/// How many items it takes to place a vanilla block, such as 3 for three candles.
fn amount(block: &str, state: &State) -> u64 {
    match block {
        "air" | "cave_air" | "void_air" | "fire" | "soul_fire" | "bubble_column" => 0,
        "nether_portal" | "end_portal" | "end_gateway" | "frosted_ice" => 0,
        "piston_head" | "moving_piston" | "flowing_water" | "flowing_lava" => 0,
        "water" | "lava" => u64::from(state.number("level") == 0),
        // A carpet spreads up the wall beside it by itself. The block that it spreads into has
        // `bottom=false`, and needs no item.
        "pale_moss_carpet" => u64::from(!state.is("bottom", "false")),
        "snow" => state.number("layers").clamp(1, 8),
        "vine" | "glow_lichen" | "sculk_vein" | "resin_clump" => {
            let faces = ["down", "up", "north", "south", "west", "east"];
            faces.iter().map(|face| u64::from(state.is(face, "true"))).sum::<u64>().max(1)
        }
        _ => ["candles", "pickles", "eggs", "flower_amount", "segment_amount"]
            .iter()
            .fold(1, |most, property| state.number(property).clamp(most, 4)),
    }
}

/// The item that a player puts into a vanilla block after placing it, and how many of that item.
fn contents(block: &str, state: &State) -> Option<(&'static str, u64)> {
    match block {
        "end_portal_frame" => Some(("ender_eye", state.is("eye", "true").into())),
        "respawn_anchor" => Some(("glowstone", state.number("charges").min(4))),
        "lectern" => Some(("writable_book", state.is("has_book", "true").into())),
        "chiseled_bookshelf" => {
            let is_occupied = |slot: &u8| state.is(&format!("slot_{slot}_occupied"), "true");
            Some(("book", (0..6).filter(is_occupied).count() as u64))
        }
        _ => None,
    }
}

/// The names, without a namespace, of the items needed to place a vanilla block.
fn ingredients(block: &str) -> Vec<String> {
    if let Some(plant) = block.strip_prefix("potted_") {
        return vec!["flower_pot".into(), plant.replace("azalea_bush", "azalea")];
    }
    if block.ends_with("candle_cake") {
        return vec!["cake".into(), block.replace("_cake", "")];
    }
    if let Some(filling) = block.strip_suffix("_cauldron") {
        return vec!["cauldron".into(), format!("{filling}_bucket")];
    }
    let item = match block {
        "water" | "lava" | "powder_snow" => &format!("{block}_bucket"),
        "farmland" | "dirt_path" => "dirt",
        "redstone_wire" => "redstone",
        "tripwire" => "string",
        "wheat" => "wheat_seeds",
        "carrots" => "carrot",
        "potatoes" => "potato",
        "beetroots" => "beetroot_seeds",
        "melon_stem" | "attached_melon_stem" => "melon_seeds",
        "pumpkin_stem" | "attached_pumpkin_stem" => "pumpkin_seeds",
        "torchflower_crop" => "torchflower_seeds",
        "pitcher_crop" => "pitcher_pod",
        "cocoa" => "cocoa_beans",
        "sweet_berry_bush" => "sweet_berries",
        "cave_vines" | "cave_vines_plant" => "glow_berries",
        "kelp_plant" => "kelp",
        "weeping_vines_plant" => "weeping_vines",
        "twisting_vines_plant" => "twisting_vines",
        "bamboo_sapling" => "bamboo",
        "big_dripleaf_stem" => "big_dripleaf",
        "tall_seagrass" => "seagrass",
        "wall_torch" => "torch",
        _ => &block.replace("_wall_", "_"),
    };
    vec![item.into()]
}

/// The stack size of a vanilla item: how many fit in one inventory slot.
fn stack_size(item: &str) -> u64 {
    match item.rsplit('_').next() {
        Some("bed" | "cake" | "bucket") => 1,
        Some("box") if item.ends_with("shulker_box") => 1,
        Some("book") if item == "writable_book" => 1,
        Some("sign" | "banner") => 16,
        _ => 64,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list(states: &[(&str, u64)]) -> Vec<ItemCount> {
        material_list(&states.iter().map(|&(state, count)| (state.to_owned(), count)).collect())
    }

    #[test]
    fn a_block_gives_what_a_player_gathers() {
        for (state, expected) in [
            ("minecraft:oak_door[facing=east,half=upper]", ""),
            ("oak_stairs[half=top,waterlogged=true]", "1 oak_stairs/64, 1 water_bucket/1"),
            ("oak_stairs[waterlogged=false]", "1 oak_stairs/64"),
            ("mod:pipe[waterlogged=true]", "1 water_bucket/1, 1 mod:pipe/64"),
            ("small_dripleaf[half=upper,waterlogged=true]", "1 water_bucket/1"),
            ("sea_pickle[pickles=3,waterlogged=true]", "3 sea_pickle/64, 1 water_bucket/1"),
            ("kelp_plant", "1 kelp/64, 1 water_bucket/1"),
            ("bubble_column", "1 water_bucket/1"),
            ("tube_coral_wall_fan", "1 tube_coral_fan/64, 1 water_bucket/1"),
            ("tube_coral_block", "1 tube_coral_block/64"),
            ("respawn_anchor[charges=3]", "3 glowstone/64, 1 respawn_anchor/64"),
            ("lectern[has_book=true]", "1 lectern/64, 1 writable_book/1"),
            ("chiseled_bookshelf[slot_5_occupied=true]", "1 book/64, 1 chiseled_bookshelf/64"),
            ("grass_path", "1 dirt/64"),
            ("wall_sign", "1 oak_sign/16"),
            ("chain", "1 iron_chain/64"),
            ("red_bed", "1 red_bed/1"),
            ("oak_slab[type=double]", "2 oak_slab/64"),
            ("snow[layers=7]", "7 snow/64"),
            ("red_candle[candles=3]", "3 red_candle/64"),
            ("vine[east=true,up=true,west=false]", "2 vine/64"),
            ("oak_wall_hanging_sign", "1 oak_hanging_sign/16"),
            ("potted_azalea_bush", "1 azalea/64, 1 flower_pot/64"),
            ("red_candle_cake", "1 cake/1, 1 red_candle/64"),
            ("cauldron[level=2]", "1 cauldron/64, 1 water_bucket/1"),
            ("end_portal_frame[eye=true]", "1 end_portal_frame/64, 1 ender_eye/64"),
            ("lava", "1 lava_bucket/1"),
            ("water[level=3]", ""),
            ("mod:wall_torch[type=double]", "2 mod:wall_torch/64"),
            ("mod:cot[part=foot]", "1 mod:cot/1"),
            ("sea_pickle[pickles=99,=,", "4 sea_pickle/64, 1 water_bucket/1"),
        ] {
            let line =
                |item: &ItemCount| format!("{} {}/{}", item.count, item.name, item.stack_size);
            let lines: Vec<_> = list(&[(state, 1)]).iter().map(line).collect();
            assert_eq!(lines.join(", ").replace("minecraft:", ""), expected, "{state}");
        }
    }

    #[test]
    fn totals_merge_sort_saturate_and_round_up() {
        let slabs = ("oak_slab[type=double]", u64::MAX);
        let items = list(&[("torch", 1728), ("wall_torch", 1), ("4000", 1729), slabs, ("tnt", 0)]);
        let totals: Vec<_> = items.iter().map(|item| (item.name.as_str(), item.count)).collect();
        let expected =
            [("minecraft:oak_slab", u64::MAX), ("4000", 1729), ("minecraft:torch", 1729)];
        assert_eq!(totals, expected);
        assert_eq!((items[2].stacks(), items[2].shulker_boxes()), (28, 2));
    }
}
