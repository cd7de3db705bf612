//! Reads block states, models and textures from a stack of *packs*, as the game does, into the
//! types of [`definition`](super::definition). A pack is the game's jar, a mod's jar, or a resource
//! pack as a zip or a folder.

mod atlas;
mod block_states;
mod cache;
mod element;
mod error;
mod folder;
mod game;
mod json;
mod loader;
mod meta;
mod model;
mod model_file;
mod nested;
mod pack;
mod parents;
mod resource_location;
mod source;
mod stack;
#[cfg(test)]
mod tests;
mod texture;

use std::hash::{DefaultHasher, Hasher};
use std::path::PathBuf;
use std::sync::Arc;

pub(super) use self::error::AssetError;
pub use self::error::PackError;
pub use self::game::{LauncherFolders, find_game};
use self::model::Models;
use self::resource_location::ResourceLocation;
use bitvox_core::files::FileSystem;
use bitvox_mesh::Image;

use self::atlas::{Atlas, TextureFiles};
use self::pack::Pack;
use self::stack::{PackStack, find_topmost};
use super::definition::BlockDefinition;

/// A stack of open packs. In look-ups, a name without a namespace is in `minecraft`, and a name
/// that the game would reject is never found.
#[derive(Default)]
pub(super) struct Assets {
    packs: PackStack,
    models: Models,
    atlas: Atlas,
}

impl Assets {
    /// Opens the packs, and the folders of packs, at `paths`. Later packs override earlier ones.
    pub fn open(files: &Arc<dyn FileSystem>, paths: &[PathBuf]) -> Result<Self, PackError> {
        Ok(Self { packs: PackStack::open(files, paths)?, ..Self::default() })
    }

    /// Notes for the user on the packs that were left out of a folder or a jar. A jar inside a jar
    /// has a note only once a look-up has needed the jars inside jars.
    #[cfg_attr(not(test), expect(dead_code))]
    pub fn notes(&self) -> Vec<String> {
        self.packs.notes()
    }

    /// A hash that changes whenever the packs' contents or their order may have changed. It does
    /// not depend on where the packs are. Each call walks the packs that are folders.
    #[cfg_attr(not(test), expect(dead_code))]
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for (position, pack) in self.packs.outer().iter().enumerate() {
            hasher.write_u64(position as u64);
            pack.hash_contents(&mut hasher);
        }
        hasher.finish()
    }

    /// The `namespace:name` of every block that has a file in `blockstates`, sorted.
    pub fn blocks(&self) -> Vec<String> {
        let mut blocks = Vec::from_iter(self.packs.outer().iter().flat_map(Pack::blocks));
        blocks.sort();
        blocks.dedup();
        blocks
    }

    /// Reads a block's definition from the topmost pack that has one, or returns `None` if no pack
    /// does.
    pub fn definition(&self, block: &str) -> Option<Result<BlockDefinition, AssetError>> {
        let found =
            find_topmost(&self.packs, &ResourceLocation::new(block)?.file("blockstates", "json"))?;
        Some(block_states::read(&found, &|name| self.models.get(&self.packs, name, &found)))
    }

    /// Reads a texture such as `minecraft:block/stone`, or returns `None` if no pack has it. Every
    /// call decodes the file again.
    pub fn image(&self, texture: &str) -> Option<Result<Image, AssetError>> {
        Some(self.texture(texture)?.read())
    }

    /// Whether a texture comes from the game's own jar.
    pub fn is_from_game(&self, texture: &str) -> bool {
        self.texture(texture).is_some_and(|found| found.is_from_game())
    }

    fn texture(&self, name: &str) -> Option<TextureFiles<'_>> {
        self.atlas.find(&self.packs, &ResourceLocation::new(name)?)
    }
}
