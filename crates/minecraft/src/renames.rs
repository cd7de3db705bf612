//! The blocks that the game has renamed since 1.13. `legacy` converts the blocks from before that.
//!
//! Most old names were never used again, so they are converted whatever version a file claims to be
//! from. The exception is `stone_slab`: in 1.13 it was today's `smooth_stone_slab`, and 1.14 gave
//! the name to a new block.

use std::borrow::Cow;

use crate::pack::StateText;

/// The first `DataVersion` with block states in place of numeric ids: 17w47a, a snapshot of 1.13.
pub(crate) const FLATTENING: i64 = 1451;
/// The first `DataVersion` in which `stone_slab` is today's block, early in the work on 1.14.
const NEW_STONE_SLAB: i64 = 1802;
/// The first `DataVersion` in which a filled cauldron is a block of its own, early in the work on 1.17.
const SPLIT_CAULDRON: i64 = 2679;

/// The `DataVersion` of 1.13.2.
pub(crate) const RELEASE_1_13: i64 = 1631;
/// The `DataVersion` of 1.14.
pub(crate) const RELEASE_1_14: i64 = 1952;
/// The `DataVersion` of 26.1, whose names are today's.
pub(crate) const LATEST_RELEASE: i64 = 4786;
/// The first `DataVersion` in which a wall's arms have two heights, early in the work on 1.16.
const TALL_WALLS: i64 = 2503;

/// Each name that a release had and that is no longer used, with today's name, and a `DataVersion`
/// between the last release with the old name and the first with the new one.
const RELEASE_NAMES: [(&str, &str, i64); 5] = [
    ("sign", "oak_sign", 1901),
    ("wall_sign", "oak_wall_sign", 1901),
    ("grass_path", "dirt_path", 2681),
    ("grass", "short_grass", 3692),
    ("chain", "iron_chain", 4500),
];

/// As [`RELEASE_NAMES`], for names that only snapshots after 1.13 had.
const SNAPSHOT_NAMES: [(&str, &str); 9] = [
    ("bee_hive", "beehive"),
    ("crimson_fungi", "crimson_fungus"),
    ("warped_fungi", "warped_fungus"),
    ("soul_fire_torch", "soul_torch"),
    ("soul_fire_wall_torch", "soul_wall_torch"),
    ("soul_fire_lantern", "soul_lantern"),
    ("azalea_leaves_flowers", "flowering_azalea_leaves"),
    ("cave_vines_head", "cave_vines"),
    ("cave_vines_body", "cave_vines_plant"),
];

/// A block's name without its namespace, if the block is the game's own. A bare number, which names
/// a mod's block from before 1.13, is not.
pub(crate) fn vanilla_name(name: &str) -> Option<&str> {
    let name = name.strip_prefix("minecraft:").unwrap_or(name);
    (!name.contains(':') && !name.bytes().all(|byte| byte.is_ascii_digit())).then_some(name)
}

/// A range of the game's versions in which every block state has one meaning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum NamingEra {
    /// 1.13 and its snapshots.
    Flattening,
    /// 1.14 and later.
    #[default]
    Current,
}

/// The era of a `DataVersion`. [`current_state`] gives the same results throughout an era.
///
/// A missing version counts as current. So does one from before 1.13, since that can only be wrong
/// in a file that has the block states of 1.13 or later.
#[inline]
pub(crate) fn naming_era(data_version: Option<i64>) -> NamingEra {
    match data_version {
        Some(FLATTENING..NEW_STONE_SLAB) => NamingEra::Flattening,
        _ => NamingEra::Current,
    }
}

/// Today's form of a block state from 1.13 or later, such as `minecraft:water_cauldron[level=2]` for
/// `minecraft:cauldron[level=2]`. A state that needs no change, such as a mod's, is borrowed.
///
/// The state keeps its namespace, or its lack of one. Converting the result again with no version
/// changes nothing.
pub(crate) fn current_state(state_text: &str, data_version: Option<i64>) -> Cow<'_, str> {
    let state = StateText::parse(state_text);
    let Some(name) = vanilla_name(state.name) else { return state_text.into() };
    let new_name = match name {
        "stone_slab" => return unambiguous_state(state_text, data_version),
        "cauldron" if state.property("level").is_some_and(|level| level != "0") => "water_cauldron",
        _ => {
            let mut renames =
                RELEASE_NAMES.map(|(old, new, _)| (old, new)).into_iter().chain(SNAPSHOT_NAMES);
            renames.find(|(old, _)| *old == name).map_or(name, |(_, new)| new)
        }
    };
    if new_name != name {
        return state_text.replacen(name, new_name, 1).into();
    }
    let (_, properties) = state_text.split_once('[').unwrap_or_default();
    let pairs = properties.trim_end_matches(']').split(',').filter_map(|pair| pair.split_once('='));
    if pairs.clone().all(|(key, value)| current_property(name, key, value).is_none()) {
        return state_text.into();
    }
    let pairs = pairs.map(|(key, value)| {
        let (key, value) = current_property(name, key, value).unwrap_or((key, value));
        format!("{key}={value}")
    });
    format!("{}[{}]", state.name, Vec::from_iter(pairs).join(",")).into()
}

/// Today's name and value for a property of the block `name`, if the game has changed either.
fn current_property<'a>(name: &str, key: &'a str, value: &str) -> Option<(&'a str, &'static str)> {
    const HEART_STATE: &str = "creaking_heart_state";
    Some(match (name, key, value) {
        // Before 1.16 a wall's arms had only one height.
        (_, "east" | "north" | "south" | "west", "true") if name.ends_with("_wall") => (key, "low"),
        (_, "east" | "north" | "south" | "west", "false") if name.ends_with("_wall") => {
            (key, "none")
        }
        // Before 1.16 a jigsaw could not be turned about the direction that it faces.
        ("jigsaw", "facing", "down") => ("orientation", "down_south"),
        ("jigsaw", "facing", "up") => ("orientation", "up_north"),
        ("jigsaw", "facing", "north") => ("orientation", "north_up"),
        ("jigsaw", "facing", "south") => ("orientation", "south_up"),
        ("jigsaw", "facing", "west") => ("orientation", "west_up"),
        ("jigsaw", "facing", "east") => ("orientation", "east_up"),
        // A creaking heart had the property `creaking` in 1.21.2, and `active` in 1.21.4.
        ("creaking_heart", "creaking", "disabled") | ("creaking_heart", "active", "false") => {
            (HEART_STATE, "uprooted")
        }
        ("creaking_heart", "creaking", "dormant") => (HEART_STATE, "dormant"),
        ("creaking_heart", "creaking", "active") | ("creaking_heart", "active", "true") => {
            (HEART_STATE, "awake")
        }
        _ => return None,
    })
}

/// A state as its file has it, unless its name now belongs to another block. Blocks are counted in
/// this form, which means the same with or without the file's version.
pub(crate) fn unambiguous_state(state_text: &str, data_version: Option<i64>) -> Cow<'_, str> {
    if naming_era(data_version) == NamingEra::Flattening
        && vanilla_name(StateText::parse(state_text).name) == Some("stone_slab")
    {
        return state_text.replacen("stone_slab", "smooth_stone_slab", 1).into();
    }
    state_text.into()
}

/// A state as the release with this `DataVersion`, from 1.13 on, writes it. The state must be
/// [unambiguous](unambiguous_state), and of a block that the release has.
pub(crate) fn state_in_version(state_text: &str, data_version: i64) -> String {
    let state = current_state(state_text, None);
    let Some(name) = vanilla_name(StateText::parse(&state).name) else { return state.into_owned() };
    if name.ends_with("_wall") && data_version < TALL_WALLS {
        return state.replace("=none", "=false").replace("=low", "=true").replace("=tall", "=true");
    }
    let reused = [
        ("stone_slab", "smooth_stone_slab", NEW_STONE_SLAB),
        ("cauldron", "water_cauldron", SPLIT_CAULDRON),
    ];
    let mut renames = RELEASE_NAMES.into_iter().chain(reused);
    match renames.find(|&(_, new, since)| new == name && data_version < since) {
        Some((old, new, _)) => state.replacen(new, old, 1),
        None => state.into_owned(),
    }
}

/// The names under which a pack for an older release has today's block `name`. Neither has a
/// namespace.
///
/// `pack_version` is the `DataVersion` of the game that the pack was made for. A name that another
/// block has today, such as `stone_slab`, is given only if that version is known to be old enough.
pub(crate) fn former_names(
    name: &str,
    pack_version: Option<i64>,
) -> impl Iterator<Item = &'static str> {
    let reused = match (name, pack_version) {
        ("smooth_stone_slab", Some(..NEW_STONE_SLAB)) => Some("stone_slab"),
        ("water_cauldron", Some(..SPLIT_CAULDRON)) => Some("cauldron"),
        _ => None,
    };
    let retired = RELEASE_NAMES.iter().find(|(_, new, _)| *new == name).map(|(old, ..)| *old);
    retired.into_iter().chain(reused)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pack::Registry;

    #[test]
    fn a_state_means_what_it_meant_in_its_version() {
        for (old, version, new) in [
            ("minecraft:stone_slab[type=top]", Some(1631), "minecraft:smooth_stone_slab[type=top]"),
            ("stone_slab", Some(1952), "stone_slab"),
            ("stone_slab", Some(1343), "stone_slab"),
            ("stone_slab", None, "stone_slab"),
            ("mod:stone_slab", Some(1631), "mod:stone_slab"),
            ("sandstone_slab", Some(1631), "sandstone_slab"),
            ("minecraft:sign[rotation=3]", Some(1631), "minecraft:oak_sign[rotation=3]"),
            ("grass", None, "short_grass"),
            ("mod:chain", None, "mod:chain"),
            ("cauldron[level=2]", Some(2586), "water_cauldron[level=2]"),
            ("cauldron[level=0]", Some(2586), "cauldron[level=0]"),
            (
                "brick_wall[east=true,up=true,west=false]",
                None,
                "brick_wall[east=low,up=true,west=none]",
            ),
            ("oak_fence[east=true]", None, "oak_fence[east=true]"),
            ("jigsaw[facing=east]", None, "jigsaw[orientation=east_up]"),
            ("creaking_heart[active=true]", None, "creaking_heart[creaking_heart_state=awake]"),
        ] {
            assert_eq!(current_state(old, version), new);
            assert!(matches!(current_state(new, None), Cow::Borrowed(_)), "{new}");
            assert_eq!(current_state(&unambiguous_state(old, version), None), new);
        }
    }

    #[test]
    fn every_new_name_is_a_block() {
        for new in RELEASE_NAMES.iter().map(|it| it.1).chain(SNAPSHOT_NAMES.map(|it| it.1)) {
            assert!(Registry::built_in().resolve(new).problem.is_none(), "{new}");
        }
    }

    #[test]
    fn a_reused_name_is_offered_only_to_a_pack_that_is_old_enough() {
        let former = |name, version| Vec::from_iter(former_names(name, version));
        assert_eq!(former("iron_chain", None), ["chain"]);
        assert_eq!(former("smooth_stone_slab", Some(1631)), ["stone_slab"]);
        assert_eq!(former("water_cauldron", Some(2586)), ["cauldron"]);
        for version in [None, Some(2724)] {
            assert!(former("smooth_stone_slab", version).is_empty());
            assert!(former("water_cauldron", version).is_empty());
        }
    }
}
