//! Copies blocks between catalogues that share no memory, and so give them different ids.
//!
//! ```text
//! a worker's catalogue ── rows_since ──▶ CatalogueRows ── CatalogueMirror::adopt ──▶ the viewer's catalogue
//! ```
//!
//! A published site stores its blocks as rows too.

use std::ops::Range;
use std::sync::Arc;

use bitvox_mesh::{BlockClass, Facet, Fluid, Paint, Variants};
use glam::Vec3;

use super::baked_block::BakedBlock;
use super::catalogue::{Catalogue, FLUID_FACETS};
use super::image::Image;
use super::shared::{CatalogueFull, SharedCatalogue};
use super::sprite::Sprite;

/// What a catalogue has gained since some moment. The indices in it are those of the whole catalogue.
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct CatalogueRows {
    /// The new sprites. They may be taken out and stored apart, if they are put back in the same order.
    pub sprites: Vec<Arc<Sprite>>,
    /// The new facets.
    pub facets: Vec<Facet>,
    /// The new blocks, with their ids.
    pub blocks: Vec<(u16, BakedBlock)>,
}

/// How much of a catalogue has been copied as rows.
#[derive(Clone, Copy, Default)]
pub struct RowCursor {
    sprites: usize,
    facets: usize,
    /// The number of blocks, without air.
    blocks: usize,
}

impl Catalogue {
    /// The rows that were added after `cursor`, which moves to the end.
    pub fn rows_since(&self, cursor: &mut RowCursor) -> CatalogueRows {
        let new_ids = self.ids().skip(1 + cursor.blocks);
        let rows = CatalogueRows {
            sprites: self.sprites[cursor.sprites..].to_vec(),
            facets: self.facets[cursor.facets..].to_vec(),
            blocks: new_ids.map(|id| (id, self.baked(id))).collect(),
        };
        *cursor = RowCursor {
            sprites: self.sprites.len(),
            facets: self.facets.len(),
            blocks: self.ids().len() - 1,
        };
        rows
    }
}

impl CatalogueRows {
    /// Whether there is no row at all.
    pub fn is_empty(&self) -> bool {
        self.sprites.is_empty() && self.facets.is_empty() && self.blocks.is_empty()
    }

    /// Whether these are all the rows of a catalogue, and meet the assumptions of the meshers, the
    /// renderer and the exporters. Check rows that come from a file.
    pub fn is_valid(&self) -> bool {
        let has_sprite = |paint: &Paint| usize::from(paint.sprite) < self.sprites.len();
        let is_painted =
            |facet: &Facet| has_sprite(&facet.paint) && facet.overlay.iter().all(has_sprite);
        self.sprites.iter().all(|sprite| is_valid_image(&sprite.image))
            && self.facets.iter().all(is_painted)
            && self.blocks.iter().all(|(_, block)| is_valid_block(block, self.facets.len()))
    }
}

fn is_valid_image(image: &Image) -> bool {
    let Image { size, texels, timeline } = image;
    (1..=Sprite::MAX_SIDE).contains(&size.x)
        && (1..=Sprite::MAX_SIDE).contains(&size.y)
        && !texels.is_empty()
        && texels.len().is_multiple_of(size.element_product() as usize)
        && timeline.iter().all(|&(frame, _)| (frame as usize) < image.frames().len())
}

fn is_valid_block(block: &BakedBlock, facet_count: usize) -> bool {
    let entry = &block.entry;
    let is_cube =
        matches!(entry.class, BlockClass::Glass | BlockClass::Lattice | BlockClass::Opaque);
    let is_valid_variant =
        |(weight, facets): &(u32, Range<u32>)| *weight > 0 && (!is_cube || facets.len() == 6);
    let is_valid_part =
        |variants: &Variants| !variants.is_empty() && variants.iter().all(is_valid_variant);
    let is_in_cell = |[low, high]: &[Vec3; 2]| {
        (low.cmpge(Vec3::ZERO) & low.cmple(*high) & high.cmple(Vec3::ONE)).all()
    };
    entry.class != BlockClass::Air
        && entry.fluid.is_some() == matches!(entry.class, BlockClass::Source | BlockClass::Wet)
        && entry.fluid.is_none_or(|(fluid, drop)| fluid <= Fluid::LAVA && drop <= 9)
        && (entry.class != BlockClass::Source || block.fluid_facets.len() == FLUID_FACETS as usize)
        && entry.lamp.0 <= 15
        && (!is_cube || entry.parts.len() == 1)
        && entry.parts.iter().all(is_valid_part)
        && entry.boxes.iter().all(is_in_cell)
        && block.facet_ranges().all(|it| it.start <= it.end && it.end as usize <= facet_count)
}

/// Follows the rows of another catalogue, and translates its ids and facets into those of our own.
#[derive(Default)]
pub struct CatalogueMirror {
    /// The other catalogue's sprites and facets so far, since later blocks refer to them too.
    sprites: Vec<Arc<Sprite>>,
    facets: Vec<Facet>,
    /// Our id for each of the other's ids.
    ids: Vec<u16>,
    /// Our index for each of the other's facets.
    facet_indices: Vec<u32>,
}

impl CatalogueMirror {
    /// Adds the other catalogue's next rows to our own. If some blocks do not fit, the rest are still
    /// added.
    pub fn adopt(
        &mut self,
        rows: CatalogueRows,
        own: &SharedCatalogue,
    ) -> Result<(), CatalogueFull> {
        // Where we have a sprite already, the copy's memory is freed.
        let shared = |sprite: Arc<Sprite>| own.sprite(&sprite.name).unwrap_or(sprite);
        self.sprites.extend(rows.sprites.into_iter().map(shared));
        self.facets.extend(rows.facets);
        self.facet_indices.resize(self.facets.len(), 0);
        self.ids.resize(1 << u16::BITS, 0);
        let mut outcome = Ok(());
        for (id, block) in rows.blocks {
            let Ok(own_id) = own.add(&block, &self.facets, &self.sprites) else {
                outcome = Err(CatalogueFull);
                continue;
            };
            self.ids[usize::from(id)] = own_id;
            let own_block = own.snapshot().baked(own_id);
            for (theirs, ours) in block.facet_ranges().zip(own_block.facet_ranges()) {
                for (theirs, ours) in theirs.zip(ours) {
                    self.facet_indices[theirs as usize] = ours;
                }
            }
        }
        outcome
    }

    /// Our id for one of the other catalogue's. It is air if the block did not fit.
    #[inline]
    pub fn id(&self, id: u16) -> u16 {
        self.ids.get(usize::from(id)).copied().unwrap_or(0)
    }

    /// Our index for one of the other catalogue's facets. It is 0 if the facet did not fit.
    #[inline]
    pub fn facet(&self, facet: usize) -> u32 {
        self.facet_indices[facet]
    }
}
