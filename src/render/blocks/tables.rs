//! A block catalogue, laid out for `shaders/blocks.wgsl` and `shaders/patch.wgsl`. WebGL2 has no
//! storage buffers, so the table is a texture whose texels are four words each.
//!
//! | Texels | Words |
//! |---|---|
//! | Each of the first 65,536 | Words 0–2, for the cube whose id is the texel's index: the index of its first paint (see below), its number of variants, and its material. Word 3: the current atlas tile of the sprite whose number is the texel's index |
//! | Then four for each facet (a textured face of a block) | One corner. Word 0: x and y. Word 1: z, and two bits that say which of the facet's edges the corner is on. Word 2: u and v. Coordinates are in 4,096ths |
//! | And a fifth for each facet | The facet's paint |
//! | Then six for each variant of a cube | The paint of each side |
//!
//! A *paint* says how a face is textured. Its four words are: the sprite and the overlay sprite, in
//! 16 bits each; the sprite's tint; the overlay's tint; and these attributes:
//!
//! | Bits | 0–7 | 8–10 | 11–14 | 15–16 | 17 | 20–22 |
//! |---|---|---|---|---|---|---|
//! | | UV steps per cell | the face that it is lit as | glow | surface kind | slanted | its face |

use bitvox_core::{Catalogue, Sprite};
use bitvox_mesh::{BlockClass, Face, Facet, SurfaceKind, Tint, Variants};
use glam::Vec2;

use crate::render::blocks::atlas::Atlas;

/// The width of the table texture, in texels.
pub(crate) const TABLE_WIDTH: usize = 2048;
pub(crate) const FIRST_FACET: usize = 1 << 16;
pub(crate) const NO_OVERLAY: u16 = u16::MAX;
/// Each variant of a cube is repeated in proportion to its weight, so that the shader can pick one
/// uniformly. This is roughly the most variants, counting repeats, that one cube gets.
const MAX_VARIANTS: u64 = 64;

/// A block catalogue prepared for the GPU: its texture atlas and its lookup table. They grow with the
/// catalogue.
pub(crate) struct BlockTables {
    pub atlas: Atlas,
    pub texels: Vec<[u32; 4]>,
    /// How many of the catalogue's blocks and facets are in `texels`.
    block_count: usize,
    facet_count: usize,
    /// The [`Catalogue::max_sprite_side`] with which the atlas was made.
    max_sprite_side: u32,
}

/// What [`BlockTables::update`] has changed.
pub(crate) struct TableChanges {
    /// The first texel after [`FIRST_FACET`] that has changed. Any before `FIRST_FACET` may have.
    pub first_texel: usize,
    /// Whether the atlas was made anew, perhaps at another size.
    pub has_new_atlas: bool,
}

/// Packs a tint into a word. A fixed tint is an RGB colour in the low three bytes. For a biome
/// tint, the top byte holds 1 plus the tint's layer in the tint texture.
fn pack_tint(tint: Tint) -> u32 {
    match tint.climate_index() {
        Ok(layer) => (layer as u32 + 1) << 24,
        Err([red, green, blue]) => u32::from_le_bytes([red, green, blue, 0]),
    }
}

fn pack_paint(facet: &Facet) -> [u32; 4] {
    let steps = facet.repeats.into_iter().flat_map(|step| step.unwrap_or_default().to_array());
    let repeats: u32 =
        steps.zip(0..).map(|(step, place)| ((step + 1.0) as u32) << (2 * place)).sum();
    // Plants are lit as top faces, or their crossed quads would have a dark side and a bright one.
    let is_plant = facet.is_slanted && facet.surface == SurfaceKind::Leaf;
    let attributes = repeats
        | (if is_plant { Face::PosY } else { facet.face } as u32) << 8
        | u32::from(facet.glow) << 11
        | (facet.surface as u32) << 15
        | u32::from(facet.is_slanted) << 17
        | (facet.face as u32) << 20;
    let (overlay_sprite, overlay_tint) = match facet.overlay {
        Some(overlay) => (overlay.sprite, overlay.tint),
        None => (NO_OVERLAY, Tint::None),
    };
    let sprites = u32::from(facet.paint.sprite) | u32::from(overlay_sprite) << 16;
    [sprites, pack_tint(facet.paint.tint), pack_tint(overlay_tint), attributes]
}

fn pack_corner(facet: &Facet, corner: usize) -> [u32; 4] {
    let pack_fixed_point = |pair: Vec2| {
        let [low, high] =
            (pair * 4096.0 + 32_768.5).as_u16vec2().to_array().map(|half| u32::from(half ^ 0x8000));
        low | high << 16
    };
    // Inset the UVs, so that a pixel on the very edge does not wrap round to the other side of the
    // texture.
    let uv =
        facet.uvs[corner] + (facet.uvs[(corner + 2) % 4] - facet.uvs[corner]).signum() / 2048.0;
    let position = facet.corners[corner];
    let [u, v] = facet.is_at_high_end(corner).map(u32::from);
    [
        pack_fixed_point(position.truncate()),
        pack_fixed_point(Vec2::X * position.z) | u << 16 | v << 17,
        pack_fixed_point(uv),
        0,
    ]
}

/// The facet (textured face) indices of each variant of a block, repeated in proportion to the
/// variant's weight.
fn weighted_facets(variants: &Variants) -> impl Iterator<Item = u32> {
    let total: u64 = variants.iter().map(|variant| u64::from(variant.0)).sum();
    variants.iter().flat_map(move |(weight, facets)| {
        let times = (u64::from(*weight) * total.min(MAX_VARIANTS)).div_ceil(total);
        std::iter::repeat_n(facets.clone(), times as usize).flatten()
    })
}

impl BlockTables {
    /// Tables with no block.
    pub fn new() -> Self {
        Self {
            atlas: Atlas::new(&[]),
            texels: vec![[0; 4]; FIRST_FACET],
            block_count: 0,
            facet_count: 0,
            max_sprite_side: Sprite::MAX_SIDE,
        }
    }

    /// Adds what `catalogue` has gained since the last call. Returns `None` if that is no block.
    pub fn update(&mut self, catalogue: &Catalogue) -> Option<TableChanges> {
        if self.block_count == catalogue.ids().len() {
            return None;
        }
        self.block_count = catalogue.ids().len();

        let new_sprites = &catalogue.sprites[self.atlas.tiles.len()..];
        let has_new_atlas = self.max_sprite_side != catalogue.max_sprite_side
            || !self.atlas.has_room_for(new_sprites);
        if has_new_atlas {
            self.atlas = Atlas::new(&catalogue.sprites);
            self.max_sprite_side = catalogue.max_sprite_side;
        } else {
            self.atlas.append(new_sprites);
        }
        for (texel, tiles) in self.texels.iter_mut().zip(&self.atlas.tiles) {
            texel[3] = tiles[0];
        }

        // New facets take the place of the cubes' paints, which are then written again after them.
        let first_texel = FIRST_FACET + 5 * self.facet_count;
        let texels = &mut self.texels;
        texels.truncate(first_texel);
        for facet in &catalogue.facets[self.facet_count..] {
            texels.extend([0, 1, 2, 3].map(|nth| pack_corner(facet, nth)));
            texels.push(pack_paint(facet));
        }
        self.facet_count = catalogue.facets.len();
        for id in catalogue.ids().filter(|&id| catalogue[id].class == BlockClass::Opaque) {
            let first = texels.len();
            let sides = weighted_facets(&catalogue[id].parts[0]);
            texels.extend(sides.map(|side| pack_paint(&catalogue.facets[side as usize])));
            let count = (texels.len() - first) as u32 / 6;
            let words = [first as u32, count, catalogue.material(id).into()];
            texels[usize::from(id)][..3].copy_from_slice(&words);
        }
        texels.resize(texels.len().next_multiple_of(TABLE_WIDTH), [0; 4]);
        Some(TableChanges { first_texel, has_new_atlas })
    }
}
