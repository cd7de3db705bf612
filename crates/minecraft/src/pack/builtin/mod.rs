//! The built-in pack: a shape and a texture for every block. It uses none of the game's files.
//!
//! The pack is written as text tables, which share the syntax of [`table`]:
//!
//! | Tables | Contents | Read by |
//! |---|---|---|
//! | `sets.txt` | which woods, dyes, coppers and corals there are | [`table`] |
//! | `models/` | the boxes of each shape | [`models`] |
//! | `blocks/` | each block's properties, models and traits, by families | [`blocks`](mod@blocks) |
//! | `textures/` | each texture, as layers of [`patterns`] | [`textures`] |
//!
//! The shapes follow the blocks' dimensions. The drawings are our own, and the colours are
//! model-labelled estimates. A mistake in a table panics, and the tests read them all.

mod blocks;
mod guess;
mod models;
mod patterns;
mod table;
#[cfg(test)]
mod tests;
mod textures;

use bitvox_core::Image;

pub(super) use self::guess::guess;
pub(super) use self::models::Models;
use super::block_type::BlockType;

/// A texture of the built-in pack.
#[derive(Clone, Debug)]
pub(super) struct BuiltInTexture {
    pub image: Image,
    /// The name of one of the game's textures. If a pack has that texture, `image` is recoloured to
    /// match its mean colour.
    pub colours_of: Option<String>,
}

/// The game's block `name`, which has no namespace, if there is one.
pub(super) fn block(name: &str) -> Option<BlockType> {
    blocks::parse(name)
}

/// The name of every block of the game, without its namespace, sorted.
pub fn block_names() -> Vec<&'static str> {
    blocks::names()
}

/// Draws a texture that a built-in model names, such as `minecraft:block/stone`.
pub(super) fn image(texture: &str) -> Option<BuiltInTexture> {
    textures::draw(texture)
}

/// A checksum of the built-in pack's tables.
pub(super) fn checksum() -> u32 {
    let others = [blocks::FAMILIES, table::SETS_TEXT, patterns::MASKS_TEXT];
    let mut hasher = crc32fast::Hasher::new();
    for table in [&blocks::TABLES[..], &models::TABLES, &textures::TABLES, &others].concat() {
        hasher.update(table.as_bytes());
    }
    hasher.finalize()
}
