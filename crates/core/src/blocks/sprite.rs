//! A named texture.

use std::sync::Arc;

use bitvox_mesh::AlphaMode;
use glam::{UVec2, Vec3};

use super::image::Image;

/// A named texture, with the facts about it that baking a block needs. Those facts stay the same when
/// the image is shrunk.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Sprite {
    /// The name with its namespace and folder, such as `minecraft:block/stone`.
    pub name: Arc<str>,
    /// The texture's pixels and animation.
    pub image: Image,
    /// Whether the image is opaque, a cut-out or blended.
    pub alpha: AlphaMode,
    /// As [`Image::mean`] returns it: the mean colour in linear light, and the mean alpha.
    pub mean: (Vec3, f32),
    /// Whether the texture comes from Minecraft's own jar file.
    pub is_from_game_jar: bool,
}

impl Sprite {
    /// The longest side that a frame may have, in texels.
    pub const MAX_SIDE: u32 = 1024;

    /// Makes a sprite. An image with a side over [`MAX_SIDE`](Self::MAX_SIDE) is shrunk.
    pub fn new(name: Arc<str>, mut image: Image, is_from_game_jar: bool) -> Self {
        let alpha = image.alpha();
        if image.size.max_element() > Self::MAX_SIDE {
            image = image.resized(image.size.min(UVec2::splat(Self::MAX_SIDE)));
        }
        Self { name, alpha, mean: image.mean(), image, is_from_game_jar }
    }

    /// The sprite's name without its namespace and folders, such as `stone`.
    pub fn stem(&self) -> &str {
        self.name.rsplit(['/', ':']).next().unwrap_or_default()
    }

    /// How many texels the sprite takes in an atlas, if its frames are at most `max_side` across.
    pub fn atlas_texels(&self, max_side: u32) -> u64 {
        u64::from(self.image.tile_side().min(max_side)).pow(2) * self.image.frames().len() as u64
    }

    /// Shrinks the sprite until its frames are at most `max_side` across, which is a power of two. It
    /// halves step by step, so shrinking twice gives the same texels as shrinking once.
    pub(super) fn shrink(self: &mut Arc<Self>, max_side: u32) {
        while self.image.tile_side() > max_side {
            let size = self.image.size.min(UVec2::splat(self.image.tile_side() / 2));
            let image = self.image.resized(size);
            *self = Arc::new(Self { name: self.name.clone(), image, ..**self });
        }
    }
}
