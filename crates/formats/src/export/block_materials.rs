//! The materials for exporting blocks. There is one material for each combination of texture and
//! tint.
//!
//! Tints and overlays are painted into the images, because importers disagree on every other way to
//! express them, and an `.obj` has no other way.

use std::collections::{HashMap, HashSet};

use bitvox_core::{Appearance, Catalogue, Pattern, Sprite};
use bitvox_mesh::{
    AlphaMode, Facet, Paint, SurfaceKind, Tint, linear_to_srgb_bytes, srgb_bytes_to_linear,
};
use glam::{Vec2, Vec3};

use super::atlas::pack_textures;
use super::materials::{Material, for_export};
use super::texture::Texture;

/// The index of a sprite in the catalogue, and its tint in sRGB.
type TintedSprite = (u16, [u8; 3]);

/// Everything that distinguishes one block material from another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct MaterialKey {
    base: TintedSprite,
    overlay: Option<TintedSprite>,
    alpha: AlphaMode,
    /// The light level that the face gives off, from 0 to 15.
    glow: u8,
    is_water: bool,
}

/// Where a material's texture is after the textures have been packed into atlases.
pub(super) struct AtlasTile {
    /// The index of the atlas material that replaces the original material.
    pub material: u32,
    /// The lowest UV of the texture's rectangle in the atlas.
    pub low: Vec2,
    /// The size of the texture's rectangle, in UV units.
    pub size: Vec2,
}

/// Creates materials and textures for block faces on first use.
pub(super) struct BlockMaterials<'a> {
    catalogue: &'a Catalogue,
    pub materials: Vec<Material>,
    pub textures: Vec<Texture>,
    /// The index in `materials` for each key.
    indices: HashMap<MaterialKey, u32>,
    /// Caches the latest lookup for each facet (face of a block model), as
    /// `[climate, material index + 1]`. A climate is a biome tint. The second number is 0 before
    /// the first lookup.
    recent: Vec<[u32; 2]>,
    /// The texture names in use. They are in lower case, because they also name files.
    names: HashSet<String>,
    /// Whether any texture is one of Minecraft's own.
    pub has_game_textures: bool,
}

/// The texels of the first frame that an animated sprite shows.
fn first_frame(sprite: &Sprite) -> &[[u8; 4]] {
    sprite.image.frames().nth(sprite.image.frame_at(0.0) as usize).unwrap_or_default()
}

fn colour([red, green, blue, _]: [u8; 4]) -> Vec3 {
    srgb_bytes_to_linear([red, green, blue])
}

/// How strongly a texel of a glowing block glows, from 0 to 1. As in the shader, only bright texels
/// glow.
fn glow_factor(colour: Vec3) -> f32 {
    let t = ((colour.max_element() - 0.3) / 0.5).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

impl<'a> BlockMaterials<'a> {
    pub fn new(catalogue: &'a Catalogue) -> Self {
        Self {
            catalogue,
            materials: Vec::new(),
            textures: Vec::new(),
            indices: HashMap::new(),
            recent: vec![[0; 2]; catalogue.facets.len()],
            names: HashSet::new(),
            has_game_textures: false,
        }
    }

    /// Returns the material index for a facet (face of a block model), and creates the material if
    /// needed. `climate` returns the biome tint, and is called only if the facet may use that tint.
    #[inline]
    pub fn material_index(&mut self, facet_index: usize, climate: impl FnOnce() -> u8) -> u32 {
        let facet = &self.catalogue.facets[facet_index];
        let depends_on_climate = |paint: Paint| paint.tint.climate_index().is_ok();
        let climate =
            if depends_on_climate(facet.paint) || facet.overlay.is_some() { climate() } else { 0 };
        if self.recent[facet_index][0] != u32::from(climate) || self.recent[facet_index][1] == 0 {
            self.recent[facet_index] = [climate.into(), self.find_or_create(facet, climate) + 1];
        }
        self.recent[facet_index][1] - 1
    }

    /// Packs all textures created so far into atlases, and merges the materials that differ only in
    /// their texture. [`material_index`](Self::material_index) then gives an index into the
    /// returned tiles.
    pub fn pack_into_atlases(&mut self) -> Vec<AtlasTile> {
        let materials = std::mem::take(&mut self.materials);
        let textures = std::mem::take(&mut self.textures);
        let sizes =
            Vec::from_iter(materials.iter().map(|material| textures[material.texture].size));
        let (slots, pages) =
            pack_textures("atlas", &sizes, |index| Some(&textures[materials[index].texture]));
        let (_, glow_pages) = pack_textures("glow", &sizes, |index| {
            Some(&textures[materials[index].emissive_texture?])
        });
        self.textures = pages;

        // An emissive atlas page is added to `self.textures` only when a material needs it.
        let mut glow_pages = Vec::from_iter(glow_pages.into_iter().map(Some));
        let mut glow_texture_of_page = HashMap::new();
        let mut joined_materials = HashMap::new();
        let mut tiles = Vec::new();
        for ((material, slot), size) in materials.into_iter().zip(slots).zip(sizes) {
            let Material { appearance, alpha, .. } = material;
            let page = slot.page as usize;
            let mut emissive_texture = None;
            if material.emissive_texture.is_some() {
                emissive_texture = Some(*glow_texture_of_page.entry(page).or_insert_with(|| {
                    self.textures.push(glow_pages[page].take().expect("each page is taken once"));
                    self.textures.len() - 1
                }));
            }
            let key = (page, alpha, appearance.is_water(), appearance.emission.to_bits());
            let joined = *joined_materials.entry(key).or_insert_with(|| {
                let kind = match alpha {
                    _ if appearance.is_water() => "water",
                    _ if emissive_texture.is_some() => "glowing",
                    AlphaMode::Solid => "solid",
                    AlphaMode::Cutout => "cutout",
                    AlphaMode::Blended => "translucent",
                };
                let name = format!("{kind}_{}", self.materials.len() + 1);
                self.materials.push(Material { name, texture: page, emissive_texture, ..material });
                self.materials.len() as u32 - 1
            });
            let page_size = self.textures[page].size.as_vec2();
            tiles.push(AtlasTile {
                material: joined,
                low: slot.low.as_vec2() / page_size,
                size: size.as_vec2() / page_size,
            });
        }
        tiles
    }

    fn find_or_create(&mut self, facet: &Facet, climate: u8) -> u32 {
        let catalogue = self.catalogue;
        let layer = |paint: Paint| (paint.sprite, catalogue.tint(paint.tint, climate));
        let sprite = &catalogue.sprites[usize::from(facet.paint.sprite)];
        let (_, tint) = layer(facet.paint);
        let is_bright = |&texel: &[u8; 4]| {
            texel[3] > 0 && glow_factor(colour(texel) * srgb_bytes_to_linear(tint)) > 0.1
        };
        let glow = if facet.glow > 0 && first_frame(sprite).iter().any(is_bright) {
            facet.glow
        } else {
            0
        };
        let key = MaterialKey {
            base: layer(facet.paint),
            overlay: facet.overlay.map(layer),
            alpha: facet.alpha,
            glow,
            is_water: facet.surface == SurfaceKind::Water,
        };
        if let Some(&index) = self.indices.get(&key) {
            return index;
        }
        let index = self.materials.len() as u32;
        let material = self.create(key);
        self.materials.push(material);
        self.indices.insert(key, index);
        index
    }

    /// Paints the textures for a key, adds them to `textures`, and returns their material.
    fn create(&mut self, key: MaterialKey) -> Material {
        let MaterialKey { base, overlay, alpha, glow, is_water } = key;
        let sprite = |layer: TintedSprite| &self.catalogue.sprites[usize::from(layer.0)];
        self.has_game_textures |=
            [base].into_iter().chain(overlay).any(|layer| sprite(layer).is_from_game_jar);
        let base_sprite = sprite(base);
        let size = base_sprite.image.size;
        let mut texels = first_frame(base_sprite).to_vec();
        let paint = |texel: &mut [u8; 4], colour: Vec3| {
            texel[..3].copy_from_slice(&linear_to_srgb_bytes(colour))
        };
        if base.1 != self.catalogue.tint(Tint::None, 0) {
            for texel in &mut texels {
                paint(texel, colour(*texel) * srgb_bytes_to_linear(base.1));
            }
        }
        if let Some(overlay) = overlay {
            let upper = Sprite {
                image: sprite(overlay).image.resized(size),
                ..Sprite::clone(sprite(overlay))
            };
            for (texel, &upper) in texels.iter_mut().zip(first_frame(&upper)) {
                let opacity = f32::from(upper[3]) / 255.0;
                paint(
                    texel,
                    colour(*texel).lerp(colour(upper) * srgb_bytes_to_linear(overlay.1), opacity),
                );
            }
        }

        let stem =
            base_sprite.stem().replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
        let mut names = [stem.clone()].into_iter().chain((2..).map(|nth| format!("{stem}.{nth}")));
        let name = names
            .find(|name| self.names.insert(name.to_lowercase()))
            .expect("the numbered names never run out");
        let mut add = |name: String, texels: &[[u8; 4]], has_alpha| {
            self.textures.push(Texture::from_texels(name, size.as_ivec2(), texels, has_alpha));
            self.textures.len() - 1
        };
        let texture = add(name.clone(), &texels, alpha != AlphaMode::Solid && !is_water);
        let mut emissive_texture = None;
        if glow > 0 {
            for texel in &mut texels {
                paint(texel, colour(*texel) * glow_factor(colour(*texel)));
            }
            emissive_texture = Some(add(format!("{name}.glow"), &texels, false));
        }
        let water = for_export(Appearance {
            opacity: Appearance::WATER_OPACITY,
            ..Appearance::matte([255; 3], Pattern::Water)
        });
        let appearance = Appearance {
            emission: 2.4 * (f32::from(glow) / 15.0).sqrt(),
            ..if is_water { water } else { Appearance::matte([255; 3], Pattern::Plain) }
        };
        Material {
            name,
            appearance,
            texture,
            emissive_texture,
            alpha: if is_water { AlphaMode::Solid } else { alpha },
        }
    }
}
