//! A block state as an NBT palette stores it, in any of the forms that the game has had.

use std::borrow::Cow;

use crate::nbt::{EncodedTag, Tag};

/// The most properties that [`BlockState::text`] writes. The game's own blocks have at most seven.
const MAX_PROPERTIES: usize = 64;

/// A block's name and its properties.
#[derive(Clone, Copy)]
pub(crate) struct BlockState<'a>(pub EncodedTag<'a>);

/// A property's value, which may be stored as a number.
fn value(given: Tag<'_>) -> Option<&str> {
    match given {
        Tag::Integer(number) => {
            "0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15".split(' ').nth(number.try_into().ok()?)
        }
        given => str::from_utf8(given.text()?).ok(),
    }
}

impl<'a> BlockState<'a> {
    /// The entries of a palette, in order.
    pub fn all_in(palette: Tag<'a>) -> impl Iterator<Item = Self> {
        palette.encoded_items().map(Self)
    }

    /// The entry's raw NBT, which serves as a cache key.
    pub fn bytes(&self) -> &'a [u8] {
        self.0.bytes
    }

    /// The block's name. An entry that has none is air, as it is in the game.
    pub fn name(&self) -> Cow<'a, str> {
        let entry = self.0.decode();
        let [old, new, bare] = entry.fields(["Name", "id", ""]);
        String::from_utf8_lossy(old.or(new).or(bare).or(entry).text().unwrap_or(b"air"))
    }

    fn properties(&self) -> Tag<'a> {
        let [old, new] = self.0.decode().fields(["Properties", "properties"]);
        old.or(new)
    }

    /// The state as text, such as `minecraft:oak_stairs[facing=east,half=top]`, with sorted properties.
    pub fn text(&self) -> String {
        let pair = |(name, given)| Some([str::from_utf8(name).ok()?, value(given)?].join("="));
        let mut pairs =
            Vec::from_iter(self.properties().entries().take(MAX_PROPERTIES).filter_map(pair));
        pairs.sort_unstable();
        if pairs.is_empty() {
            self.name().into_owned()
        } else {
            format!("{}[{}]", self.name(), pairs.join(","))
        }
    }
}
