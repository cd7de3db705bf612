//! Guesses, from its name, which built-in block an unknown block (such as a mod's) looks like.

use super::blocks::{exists, stem};

/// Words that may occur in a block's name, separated by spaces, and the built-in block that they
/// suggest.
const HINTS: [(&str, &str); 32] = [
    ("leaves leaf", "oak_leaves"),
    ("glass window", "glass"),
    ("pane", "glass_pane"),
    ("bars", "iron_bars"),
    ("chain", "iron_chain"),
    ("wall", "cobblestone_wall"),
    ("carpet rug", "white_carpet"),
    ("bed", "red_bed"),
    ("wool", "white_wool"),
    ("water", "water"),
    ("lava", "lava"),
    ("flower", "poppy"),
    ("sapling", "oak_sapling"),
    ("bush fern plant sprout sprouts crop seeds", "fern"),
    ("vine vines", "vine"),
    ("wire cable", "redstone_wire"),
    ("lamp lantern light glow", "glowstone"),
    ("log wood stem trunk", "oak_log"),
    ("planks stairs slab fence door", "oak_planks"),
    ("ore", "iron_ore"),
    ("sand", "sand"),
    ("sandstone", "sandstone"),
    ("dirt soil mud", "dirt"),
    ("snow", "snow_block"),
    ("ice", "packed_ice"),
    ("moss", "moss_block"),
    ("brick bricks tile tiles", "bricks"),
    ("marble quartz chalk", "quartz_block"),
    ("steel iron machine", "iron_block"),
    ("slate basalt", "cobbled_deepslate"),
    ("grass", "grass_block"),
    ("air", "air"),
];
/// Words that say what a block is only at the end of its name. A `water_wheel` is not water.
const ONLY_AT_THE_END: [&str; 4] = ["air", "lava", "light", "water"];
/// The colours whose names have two words, each of which counts as one word.
const TWO_WORD_COLOURS: [&str; 3] = ["light_blue", "light_gray", "light_grey"];
/// Only this many bytes at the end of a name are used. No real name is longer, and longer names
/// take longer to guess.
const MAX_NAME_BYTES: usize = 128;

/// Where each word of a name starts, and the word.
fn words(name: &str) -> Vec<(usize, &str)> {
    let mut words = Vec::new();
    let mut start = 0;
    while let Some(rest) = name.get(start..) {
        let is_first = |colour: &&str| {
            rest.strip_prefix(colour)
                .is_some_and(|after| after.is_empty() || after.starts_with('_'))
        };
        let colour = TWO_WORD_COLOURS.into_iter().find(is_first);
        let word = colour.or(rest.split('_').next()).unwrap_or_default();
        words.push((start, word));
        start += word.len() + 1;
    }
    words
}

fn hint(word: &str) -> Option<&'static str> {
    let found = HINTS.iter().find(|(words, _)| words.split(' ').any(|hint_word| hint_word == word));
    found.map(|(_, block)| *block)
}

/// Guesses which built-in block the block `name` most resembles, by whole words and ignoring its
/// namespace. It returns the first of these guesses that is built in, or else `stone`:
///
/// First, each suffix of the name: `mossy_spruce_planks` gives `spruce_planks`. Then each suffix,
/// preceded by a material that the name suggests or else by `oak`: `marble_slab` gives
/// `quartz_slab`. Then the [`HINTS`] for the name's words, last word first: `tin_ore` gives
/// `iron_ore`.
pub(in crate::pack) fn guess(name: &str) -> String {
    let name = name.rsplit(':').next().unwrap_or(name);
    let name = &name[name.ceil_char_boundary(name.len().saturating_sub(MAX_NAME_BYTES))..];
    let words = words(name);
    let endings = || words.iter().map(|&(start, _)| &name[start..]);
    let mut backwards = words.iter().rev().map(|&(_, word)| word);
    let last_word = backwards.next();
    let earlier_words = backwards.filter(|word| !ONLY_AT_THE_END.contains(word));

    // The game's `light` is invisible, and a mod's `ceiling_light` is not.
    let whole = endings().filter(|&ending| ending != "light").map(str::to_owned);
    let materials = earlier_words.clone().map(|word| hint(word).map_or(word, stem));
    let shaped = materials
        .chain(["oak"])
        .flat_map(|material| endings().map(move |shape| format!("{material}_{shape}")));
    let hinted = last_word.into_iter().chain(earlier_words).filter_map(hint).map(str::to_owned);
    let mut guesses = whole.chain(shaped).chain(hinted);
    guesses.find(|block| exists(block)).unwrap_or_else(|| "stone".to_owned())
}
