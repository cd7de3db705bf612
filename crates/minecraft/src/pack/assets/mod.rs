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

use bitvox_core::Image;
use bitvox_core::files::FileSystem;

use self::error::FileName;
pub use self::error::PackError;
pub(super) use self::error::{AssetError, printable};
pub use self::game::{LauncherFolders, find_game};
use self::model::Models;
use self::resource_location::ResourceLocation;

use self::atlas::{Atlas, TextureFiles};
use self::meta::GameVersion;
use self::pack::PackFile;
use self::stack::PackStack;
use super::definition::{BlockDefinition, ModelVariant, Part};
use crate::renames::former_names;

/// A block's definition in one pack.
pub(super) struct PackDefinition {
    pub definition: BlockDefinition<ResourceLocation>,
    /// Whether that pack is the game's own jar.
    pub is_from_game: bool,
    file: FileName,
}

/// A part of a definition whose models are not loaded yet.
pub(super) type PackPart = Part<ResourceLocation>;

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
    pub fn notes(&self) -> Vec<String> {
        self.packs.notes()
    }

    /// A hash that changes whenever the packs' contents or their order may have changed. It does
    /// not depend on where the packs are. Each call walks the packs that are folders.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for (position, pack) in self.packs.outer().iter().enumerate() {
            hasher.write_u64(position as u64);
            pack.hash_contents(&mut hasher);
        }
        hasher.finish()
    }

    /// The topmost pack that is the game's own jar, if any is.
    fn game(&self) -> Option<&GameVersion> {
        self.packs.outer().iter().rev().find_map(|pack| pack.game.as_ref())
    }

    /// Whether the game's own jar is among the packs.
    pub fn has_game(&self) -> bool {
        self.game().is_some()
    }

    /// Reads a block's definition from each pack that has one, topmost first. A pack for an older game
    /// may have it under a former name. No model is loaded.
    pub fn definitions(&self, block: &str) -> Vec<Result<PackDefinition, AssetError>> {
        let version = self.game().and_then(|game| game.data);
        let mut names = vec![block];
        for name in former_names(block, version) {
            names.push(name);
        }
        let files = names
            .into_iter()
            .filter_map(ResourceLocation::new)
            .map(|name| name.file("blockstates", "json"));
        let read = |found: PackFile| {
            Ok(PackDefinition {
                definition: block_states::read(&found)?,
                is_from_game: found.pack.game.is_some(),
                file: found.name(),
            })
        };
        self.packs.find_all(&Vec::from_iter(files)).into_iter().map(read).collect()
    }

    /// Loads the models of one part of a definition.
    pub fn models(
        &self,
        definition: &PackDefinition,
        part: &PackPart,
    ) -> Result<Vec<ModelVariant>, AssetError> {
        let load = |&ModelVariant { ref model, turns, locks_uv, weight }| {
            let model = self.models.get(&self.packs, model, &definition.file)?;
            Ok(ModelVariant { model, turns, locks_uv, weight })
        };
        part.variants.iter().map(load).collect()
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

/// Opens a pack or a folder of packs, and returns whether it is or has the game's own jar.
pub fn is_game(files: &Arc<dyn FileSystem>, path: &std::path::Path) -> Result<bool, PackError> {
    Ok(Assets::open(files, &[path.to_owned()])?.has_game())
}
