//! Loads the textures that models name, each from the topmost pack that has it, or else from the
//! built-in pack.

use std::sync::Arc;

use bitvox_core::{Image, SharedCatalogue, Sprite};
use bitvox_mesh::{linear_to_srgb_bytes, srgb_bytes_to_linear};
use foldhash::HashMap;
use parking_lot::Mutex;

use super::assets::{AssetError, Assets, printable};
use super::builtin::{self, BuiltInTexture};

/// The packs, and what is known about their textures. It holds no pixels: those that a scene uses are in
/// its catalogue.
pub(super) struct SpriteLoader {
    pub assets: Assets,
    /// The error for each texture that a pack has but that cannot be read, by name.
    errors: Mutex<HashMap<Arc<str>, AssetError>>,
}

/// Recolours a built-in texture to the mean colour of its `colours_of` texture, if a pack has that.
fn recoloured(BuiltInTexture { mut image, colours_of }: BuiltInTexture, assets: &Assets) -> Image {
    if let Some(Ok(reference)) = colours_of.and_then(|name| assets.image(&name)) {
        let ratio = reference.mean().0 / (image.mean().0 + 1e-3);
        for [colour @ .., _] in &mut image.texels {
            *colour = linear_to_srgb_bytes(srgb_bytes_to_linear(*colour) * ratio);
        }
    }
    image
}

impl SpriteLoader {
    pub fn new(assets: Assets) -> Self {
        Self { assets, errors: Mutex::default() }
    }

    /// Loads one texture. If a pack has it but it is unreadable, the built-in texture of that name is
    /// used, if there is one.
    fn load(&self, name: &Arc<str>) -> Option<Sprite> {
        if !self.errors.lock().contains_key(name) {
            match self.assets.image(name) {
                Some(Ok(image)) => {
                    return Some(Sprite::new(name.clone(), image, self.assets.is_from_game(name)));
                }
                Some(Err(error)) => drop(self.errors.lock().insert(name.clone(), error)),
                None => {}
            }
        }
        let image = recoloured(builtin::image(name)?, &self.assets);
        Some(Sprite::new(name.clone(), image, false))
    }
}

/// The sprites of one block state.
pub(super) struct StateSprites<'a> {
    pub loader: &'a SpriteLoader,
    /// A catalogue that may have a sprite already, which saves loading it again.
    pub catalogue: Option<&'a SharedCatalogue>,
    pub all: Vec<Arc<Sprite>>,
}

impl StateSprites<'_> {
    /// The index in `all` of the sprite `name`, if it has been added.
    pub fn index(&self, name: &str) -> Option<usize> {
        self.all.iter().position(|sprite| *sprite.name == *name)
    }

    /// Adds the sprite `name`. The error says why that failed, or why the built-in texture was added in
    /// place of a pack's.
    pub fn add(&mut self, name: &Arc<str>) -> Result<(), String> {
        let mut exists = self.index(name).is_some();
        if !exists {
            let known = self.catalogue.and_then(|catalogue| catalogue.sprite(name));
            if let Some(sprite) = known.or_else(|| self.loader.load(name).map(Arc::new)) {
                self.all.push(sprite);
                exists = true;
            }
        }
        match self.loader.errors.lock().get(name) {
            Some(error) => Err(error.to_string()),
            None if exists => Ok(()),
            None => Err(format!("no pack has the texture {}", printable(name))),
        }
    }
}
