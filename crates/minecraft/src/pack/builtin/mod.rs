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

use bitvox_mesh::Image;

pub(super) use self::models::parse as parse_models;
use super::block_type::BlockType;

/// A texture of the built-in pack.
#[derive(Clone, Debug)]
pub(super) struct BuiltInTexture {
    pub image: Image,
    /// The name of one of the game's textures. If a pack has that texture, `image` is recoloured to
    /// match its mean colour.
    pub colours_of: Option<String>,
}

/// Every block of the game, with the common natural ones first.
pub(super) fn blocks() -> Vec<BlockType> {
    blocks::all()
}

/// Draws a texture that a built-in model names, such as `minecraft:block/stone`.
pub(super) fn image(texture: &str) -> Option<BuiltInTexture> {
    textures::draw(texture)
}

/// Guesses which known block the unknown block `name` most resembles. The result is a name that
/// `is_known` accepts. Neither `name` nor the result has a namespace.
pub(super) fn guess(name: &str, is_known: impl Fn(&str) -> bool) -> String {
    guess::guess(name, &is_known)
}
