//! What a ray needs to know of a facet's texture while it is being cast. Sampling the atlas there would take
//! longer than all the rest.
//!
//! There is a texel for each facet. Its words are the index of the first word of its mask; the mask's width and
//! height; and the texture's mean colour and alpha, as four bytes. The masks follow. Each has a bit for each
//! texel of a cut-out texture, which is set where that is solid.

use bitvox_core::Catalogue;
use bitvox_mesh::AlphaMode;

use super::Texel;

/// The table for a catalogue's facets, with animated textures as they are at the time `seconds`.
pub(super) fn cutout_table(catalogue: &Catalogue, seconds: f32) -> Vec<Texel> {
    let mut masks: Vec<u32> = Vec::new();
    let entries_by_sprite = Vec::from_iter(catalogue.sprites.iter().map(|sprite| {
        let image = &sprite.image;
        let first_word = (4 * catalogue.facets.len() + masks.len()) as u32;
        let (colour, alpha) = sprite.mean;
        let mean = u32::from_le_bytes(
            colour.extend(alpha).to_array().map(|part| (255.0 * part).round() as u8),
        );
        if sprite.alpha == AlphaMode::Solid {
            masks.push(1);
            return [first_word, 1, 1, mean];
        }
        let frame = image.frames().nth(image.frame_at(seconds) as usize).unwrap_or_default();
        let word = |texels: &[[u8; 4]]| {
            texels.iter().rev().fold(0, |bits, texel| bits << 1 | u32::from(texel[3] >= 128))
        };
        masks.extend(frame.chunks(32).map(word));
        [first_word, image.size.x, image.size.y, mean]
    }));
    let entries =
        catalogue.facets.iter().map(|facet| entries_by_sprite[usize::from(facet.paint.sprite)]);
    masks.resize(masks.len().next_multiple_of(4), 0);
    entries.chain(masks.as_chunks().0.iter().copied()).collect()
}
