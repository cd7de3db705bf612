//! The baked shapes and textures of some blocks of a registry. A published site takes only this data
//! from the packs: the pixels, shapes and names of the blocks that the site uses. No file of a pack is
//! copied.
//!
//! A site's other files name a block by its state's text, and never by its id. So they stay valid when
//! the site gains or loses a kind of block.

use std::collections::BTreeMap;
use std::sync::Arc;

use bitvox_core::{
    Appearance, CatalogueMirror, CatalogueRows, ClimateTints, Palette, RowCursor, SharedCatalogue,
    Sprite,
};
use bitvox_mesh::BlockClass;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::climates::Climate;
use super::materials::FarMaterials;
use super::registry::Registry;

/// The shapes and textures of some blocks, in a form that can be serialised.
#[derive(Serialize, Deserialize)]
pub struct BlockSubset {
    /// The whole of a catalogue that has only these blocks.
    pub rows: CatalogueRows,
    climates: Arc<[ClimateTints]>,
    far_palette: Vec<Appearance>,
    far_snow: u8,
}

/// A copy of a sprite with nothing that a visitor should not get. `index` keeps its name unique.
fn for_publishing(sprite: &Sprite, index: usize) -> Sprite {
    Sprite {
        // Exports name their files after the stem.
        name: format!("{index}/{}", sprite.stem()).into(),
        // Resizing to the same size erases whatever an image editor has left in fully transparent
        // texels.
        image: sprite.image.resized(sprite.image.size),
        ..*sprite
    }
}

impl BlockSubset {
    /// Extracts the blocks `ids` from `registry`, along with any fluids that they stand in. The result
    /// does not depend on the values of the ids. It runs on the current rayon pool.
    pub fn new(registry: &Registry, ids: impl IntoIterator<Item = u16>) -> Self {
        let whole = registry.catalogue().snapshot();
        // The source blocks of fluids come first, since the blocks that stand in them need them.
        let mut sorted = BTreeMap::new();
        for id in ids {
            for id in [id].into_iter().chain(whole[id].fluid.map(|(fluid, _)| fluid.id())) {
                sorted.insert((whole[id].class != BlockClass::Source, whole.state(id)), id);
            }
        }
        let part = SharedCatalogue::new(whole.climates.clone());
        for id in sorted.into_values() {
            part.add(&whole.baked(id), &whole.facets, &whole.sprites)
                .expect("a part of a catalogue fits in a catalogue");
        }
        let mut rows = part.snapshot().rows_since(&mut RowCursor::default());
        rows.sprites.par_iter_mut().enumerate().for_each(|(index, sprite)| {
            *sprite = Arc::new(for_publishing(sprite, index));
        });
        let far = registry.far();
        Self {
            rows,
            climates: whole.climates.clone(),
            far_palette: far.palette.appearances().to_vec(),
            far_snow: far.snow,
        }
    }

    /// Turns the subset into a registry, whose catalogue is complete. Returns `None` if the subset is
    /// invalid, as a damaged file's may be.
    pub fn into_registry(self) -> Option<Registry> {
        if !self.rows.is_valid() || self.climates.len() != usize::from(Climate::COUNT) {
            return None;
        }
        let catalogue = SharedCatalogue::new(self.climates);
        CatalogueMirror::default().adopt(self.rows, &catalogue).ok()?;
        let palette = Palette::new(self.far_palette);
        let far = FarMaterials { palette, count: 0, snow: self.far_snow };
        Some(Registry::from_complete(catalogue.completed(), far))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use bitvox_core::{Catalogue, Image};
    use bitvox_mesh::Facet;
    use glam::UVec2;

    use super::*;
    use crate::pack::builtin;

    fn subset(states: &[&str]) -> BlockSubset {
        let registry = Registry::built_in();
        BlockSubset::new(&registry, Vec::from_iter(states.iter().map(|state| registry.id(state))))
    }

    /// Each facet of each variant, with the texels of its texture in place of that texture's number.
    fn painted_facets(catalogue: &Catalogue, id: u16) -> Vec<(Facet, String, Vec<Image>)> {
        let variants = catalogue[id].parts.iter().flat_map(|variants| variants.iter());
        let mut all = Vec::new();
        for number in variants.flat_map(|(_, facets)| facets.clone()) {
            let mut facet = catalogue.facets[number as usize].clone();
            let mut images = Vec::new();
            for paint in [&mut facet.paint].into_iter().chain(&mut facet.overlay) {
                let image =
                    &catalogue.sprites[usize::from(std::mem::take(&mut paint.sprite))].image;
                images.push(image.resized(image.size));
            }
            all.push((facet, catalogue.owner(number as usize).to_owned(), images));
        }
        all
    }

    #[test]
    fn every_block_keeps_its_look() {
        let registry = Registry::built_in();
        let ids = Vec::from_iter(builtin::block_names().iter().map(|name| registry.id(name)));
        let bytes = postcard::to_stdvec(&BlockSubset::new(&registry, ids.clone())).unwrap();
        let stored = postcard::from_bytes::<BlockSubset>(&bytes).unwrap().into_registry().unwrap();
        let whole = registry.catalogue().snapshot();
        let part = stored.catalogue().snapshot();
        for id in ids {
            let stored_id = stored.catalogue().find(whole.state(id)).unwrap();
            assert_eq!(part[stored_id].class, whole[id].class);
            assert_eq!(part.far_material(stored_id), whole.far_material(id));
            assert!(painted_facets(&part, stored_id) == painted_facets(&whole, id));
        }
    }

    #[test]
    fn the_bytes_do_not_depend_on_the_order_of_baking() {
        let mut states = ["oak_fence[east=true]", "lava", "oak_fence[waterlogged=true]", "glass"];
        let bytes = postcard::to_stdvec(&subset(&states)).unwrap();
        states.reverse();
        assert!(postcard::to_stdvec(&subset(&states)).unwrap() == bytes);
    }

    #[test]
    fn a_fluid_is_there_only_if_a_block_needs_it() {
        let names = |state: &str| {
            BTreeSet::from_iter(subset(&[state]).rows.sprites.iter().map(|it| it.stem().to_owned()))
        };
        assert_eq!(names("dirt"), ["dirt".to_owned()].into());
        let wet = names("stone_slab[waterlogged=true]");
        assert!(wet.contains("water_still") && !wet.contains("lava_still"), "{wet:?}");
    }

    #[test]
    fn a_subset_that_refers_to_what_it_lacks_is_refused() {
        let damages: [fn(&mut BlockSubset); 8] = [
            |subset| subset.rows.facets.truncate(10),
            |subset| subset.rows.sprites.truncate(1),
            |subset| Arc::make_mut(&mut subset.rows.sprites[1]).image.size = UVec2::ZERO,
            |subset| Arc::make_mut(&mut subset.rows.sprites[1]).image.timeline = vec![(99, 1.0)],
            |subset| subset.rows.blocks[0].1.fluid_facets.end = u32::MAX,
            |subset| drop(subset.rows.blocks.remove(0)),
            |subset| subset.climates = [].into(),
            |subset| subset.rows.blocks[1].1.entry.parts.clear(),
        ];
        let states = ["stone", "stone_slab[waterlogged=true]"];
        assert!(subset(&states).into_registry().is_some());
        for (number, damage) in damages.into_iter().enumerate() {
            let mut subset = subset(&states);
            damage(&mut subset);
            assert!(subset.into_registry().is_none(), "fault {number}");
        }
    }
}
