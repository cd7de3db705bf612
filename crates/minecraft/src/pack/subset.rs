//! The baked shapes and textures of some ids of a registry. A published site takes only this data
//! from the packs: the pixels, shapes and names of the blocks that the site uses. No file of a pack
//! is copied.
//!
//! Ids keep the numbers that the whole registry gave them, so a site's existing files stay valid
//! when the site gains or loses a kind of block. When a subset becomes a registry again, blank
//! placeholder entries fill the missing ids. Facets and textures are numbered anew, since only the
//! catalogue refers to them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Range, RangeInclusive};

use bitvox_core::{Appearance, Palette};
use bitvox_mesh::{
    AIR, AlphaMode, BlockClass, BlockEntry, BlockTable, Catalogue, Face, FaceCoverage, Facet,
    Fluid, Image, LightBlocking, Paint, Sprite, SurfaceKind, Tint, Variants,
};
use glam::{UVec2, Vec2, Vec3};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::climates::Climate;
use super::materials::FarMaterials;
use super::registry::Registry;
use super::sprites::{MAX_SIDE, MAX_TEXELS};

/// A fluid has a facet for each side of a full cell, and one for the top surface of still fluid.
const FLUID_FACETS: u32 = 7;
const CUBE_FACETS: u32 = 6;
/// How many blank facets a subset starts with. Placeholders and missing fluids refer to them.
const BLANK_FACETS: u32 = FLUID_FACETS;

/// One texture of a [`BlockSubset`], with its pixels.
#[derive(Serialize, Deserialize)]
pub struct Texture {
    /// The texture's name without its namespace or folders. Exports name their files after it.
    name: String,
    image: Image,
    alpha: AlphaMode,
    is_the_games: bool,
}

impl Texture {
    fn from_sprite(sprite: &Sprite) -> Self {
        Self {
            name: sprite.name.rsplit(['/', ':']).next().unwrap_or_default().to_owned(),
            // Resizing to the same size erases whatever an image editor has left in fully
            // transparent texels.
            image: sprite.image.resized(sprite.image.size),
            alpha: sprite.alpha,
            is_the_games: sprite.is_from_game_jar,
        }
    }

    /// The texture of the blank facets.
    fn blank() -> Self {
        let image = Image { size: UVec2::ONE, texels: vec![[u8::MAX; 4]], timeline: Vec::new() };
        Self { name: String::new(), image, alpha: AlphaMode::Solid, is_the_games: false }
    }

    /// The size of the texture's texels in bytes, uncompressed.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.image.texels[..])
    }

    fn is_valid(&self) -> bool {
        let Image { size, texels, timeline } = &self.image;
        (1..=MAX_SIDE).contains(&size.x)
            && (1..=MAX_SIDE).contains(&size.y)
            && !texels.is_empty()
            && texels.len().is_multiple_of(size.element_product() as usize)
            && timeline.iter().all(|&(frame, _)| (frame as usize) < self.image.frames().len())
    }

    fn into_sprite(self) -> Sprite {
        let Self { name, image, alpha, is_the_games } = self;
        Sprite { name: name.into(), image, alpha, is_from_game_jar: is_the_games }
    }
}

/// Everything that a subset stores about one block id.
#[derive(Serialize, Deserialize)]
struct BakedBlock {
    /// A state that has the id, such as `minecraft:oak_stairs[facing=east]`.
    state: String,
    entry: BlockEntry,
    far_material: u8,
}

/// The shapes and textures of some block ids, in a form that can be serialised. The fields are
/// those of a [`Catalogue`] and of [`FarMaterials`].
#[derive(Serialize, Deserialize)]
pub struct BlockSubset {
    blocks: BTreeMap<u16, BakedBlock>,
    facets: Vec<Facet>,
    owners: Vec<(u32, String)>,
    fluids: [u32; 2],
    climates: Vec<[[u8; 3]; 3]>,
    far_palette: Vec<Appearance>,
    far_snow: u8,
    /// The textures that the facets use. They may be taken out and stored separately, if they are
    /// put back in the same order.
    pub textures: Vec<Texture>,
}

impl BlockSubset {
    /// Extracts `ids` from `registry`, along with air and any fluids that those blocks stand in. It
    /// runs on the current rayon pool.
    pub fn new(registry: &Registry, ids: &BTreeSet<u16>) -> Self {
        let catalogue = &**registry.catalogue();
        // Meshing a block that stands in a fluid also needs that fluid's source block.
        let sources = ids.iter().filter_map(|&id| catalogue[id].fluid).map(|(fluid, _)| fluid.id());
        let ids = BTreeSet::from_iter(ids.iter().copied().chain(sources).chain([AIR.into()]));

        let old_facets = Vec::from_iter(facets_used_by(catalogue, &ids));
        // Gives a facet's new number. A dropped facet gets the number of the next facet that is
        // kept.
        let renumber =
            |old: u32| BLANK_FACETS + old_facets.partition_point(|&kept| kept < old) as u32;
        let mut facets = Vec::from_iter((0..BLANK_FACETS).map(blank_facet));
        let mut owners = vec![(0, String::new())];
        for &old in &old_facets {
            let owner = &catalogue.owners[catalogue.owner(old as usize)].1;
            if owners.last().is_some_and(|last| last.1 != *owner) {
                owners.push((facets.len() as u32, owner.clone()));
            }
            facets.push(catalogue.facets[old as usize].clone());
        }
        let textures = take_textures(catalogue, &mut facets[BLANK_FACETS as usize..]);

        let mut states = registry.states();
        let mut blocks = BTreeMap::new();
        for id in ids {
            let mut entry = catalogue[id].clone();
            for variants in &mut entry.parts {
                let moved = |(weight, old): &(u32, Range<u32>)| {
                    (*weight, renumber(old.start)..renumber(old.end))
                };
                *variants = variants.iter().map(moved).collect();
            }
            let state = std::mem::take(&mut states[usize::from(id)]);
            let far_material = registry.far.materials[usize::from(id)];
            blocks.insert(id, BakedBlock { state, entry, far_material });
        }
        let fluids = [Fluid::WATER, Fluid::LAVA].map(|fluid| {
            let first = catalogue.first_facet(fluid);
            if old_facets.binary_search(&first).is_ok() { renumber(first) } else { 0 }
        });
        Self {
            blocks,
            facets,
            owners,
            fluids,
            climates: catalogue.climates.clone(),
            far_palette: registry.far.palette.0.to_vec(),
            far_snow: registry.far.snow,
            textures,
        }
    }

    /// Turns the subset back into a registry. Also returns, for each id, the text of a block state
    /// with that id. The text is empty for a placeholder. Returns `None` if the subset is invalid,
    /// as a damaged file's may be.
    pub fn into_registry(self) -> Option<(Registry, Vec<String>)> {
        if !self.has_valid_tables() {
            return None;
        }
        let mut entries: Vec<BlockEntry> = Vec::new();
        let mut states = Vec::new();
        let mut materials = Vec::new();
        let blank_cube = Variants::from([(1, 0..CUBE_FACETS)]);
        // The source blocks of water and lava have fixed ids, so every catalogue has entries up to
        // those ids.
        let last_id = self.blocks.keys().copied().fold(Fluid::LAVA.id(), u16::max);
        let mut blocks = self.blocks;
        for id in 0..=last_id {
            let least_class = entries.last().map_or(BlockClass::Air, |previous| previous.class);
            let block = blocks.remove(&id).unwrap_or_else(|| BakedBlock {
                state: String::new(),
                entry: placeholder(id, least_class, &blank_cube),
                far_material: AIR,
            });
            if block.entry.class < least_class || !is_valid(id, &block.entry, self.facets.len()) {
                return None;
            }
            entries.push(block.entry);
            states.push(block.state);
            materials.push(block.far_material);
        }
        let palette = Palette(self.far_palette.try_into().ok()?);
        let catalogue = Catalogue {
            table: BlockTable::from_sorted(entries, self.facets, self.fluids.into()),
            owners: self.owners,
            sprites: self.textures.into_iter().map(Texture::into_sprite).collect(),
            climates: self.climates,
            far_materials: Vec::new(),
            far_tints: Vec::new(),
        };
        let far = FarMaterials { palette, materials, snow: self.far_snow };
        Some((Registry::from_baked(catalogue, far), states))
    }

    /// Whether the tables other than `blocks` are within their limits, and refer only to textures
    /// and facets that exist.
    fn has_valid_tables(&self) -> bool {
        let has_texture = |paint: &Paint| usize::from(paint.sprite) < self.textures.len();
        let is_painted =
            |facet: &Facet| has_texture(&facet.paint) && facet.overlay.iter().all(has_texture);
        let has_fluid =
            |&first: &u32| u64::from(first) + u64::from(FLUID_FACETS) <= self.facets.len() as u64;
        let atlas_texels = |Texture { image, .. }: &Texture| {
            u64::from(image.tile_side()).pow(2) * image.frames().len() as u64
        };
        self.textures.len() <= 1 << u16::BITS
            && self.textures.iter().all(Texture::is_valid)
            && self.textures.iter().map(atlas_texels).sum::<u64>() <= 2 * MAX_TEXELS
            && self.facets.iter().all(is_painted)
            && self.fluids.iter().all(has_fluid)
            && self.owners.first().is_some_and(|owner| owner.0 == 0)
            && self.owners.is_sorted_by_key(|owner| owner.0)
            && self.climates.len() == usize::from(Climate::COUNT)
            && !self.blocks.contains_key(&u16::MAX)
    }
}

/// The indices of all the facets that may be drawn for `ids`, including the facets of their fluids.
fn facets_used_by(catalogue: &Catalogue, ids: &BTreeSet<u16>) -> BTreeSet<u32> {
    let mut used = BTreeSet::new();
    for &id in ids {
        for (_, facets) in catalogue[id].parts.iter().flat_map(|variants| variants.iter()) {
            used.extend(facets.clone());
        }
        if let Some((fluid, _)) = catalogue[id].fluid {
            let first = catalogue.first_facet(fluid);
            used.extend(first..first + FLUID_FACETS);
        }
    }
    used
}

/// Returns the blank texture followed by the textures that `facets` use, and renumbers the facets'
/// textures to index that list.
fn take_textures(catalogue: &Catalogue, facets: &mut [Facet]) -> Vec<Texture> {
    let mut sprites = Vec::new();
    let mut new_numbers = BTreeMap::new();
    for facet in facets {
        for paint in [&mut facet.paint].into_iter().chain(&mut facet.overlay) {
            paint.sprite = *new_numbers.entry(paint.sprite).or_insert_with(|| {
                sprites.push(&catalogue.sprites[usize::from(paint.sprite)]);
                sprites.len() as u16
            });
        }
    }
    let mut textures = vec![Texture::blank()];
    textures.par_extend(sprites.into_par_iter().map(Texture::from_sprite));
    textures
}

/// A facet with no area.
fn blank_facet(number: u32) -> Facet {
    Facet {
        corners: [Vec3::ZERO; 4],
        uvs: [Vec2::ZERO; 4],
        paint: Paint { sprite: 0, tint: Tint::None },
        overlay: None,
        alpha: AlphaMode::Solid,
        surface: SurfaceKind::Plain,
        glow: 0,
        face: Face::ALL.get(number as usize).copied().unwrap_or(Face::PosY),
        is_slanted: false,
        is_flush: false,
        hidden_by: None,
        repeats: [Some(Vec2::X), Some(Vec2::Y)],
    }
}

/// The fluid that an id must have because of its class, if any.
fn fluid_of(id: u16, class: BlockClass) -> Option<Fluid> {
    match class {
        BlockClass::Source if id == Fluid::WATER.id() => Some(Fluid::WATER),
        BlockClass::Source | BlockClass::Molten => Some(Fluid::LAVA),
        BlockClass::Wet => Some(Fluid::WATER),
        _ => None,
    }
}

/// The classes that an id may have. Air and the sources of fluids have fixed ids.
fn classes_of(id: u16) -> RangeInclusive<BlockClass> {
    if id == u16::from(AIR) {
        BlockClass::Air..=BlockClass::Air
    } else if id <= Fluid::LAVA.id() {
        BlockClass::Source..=BlockClass::Source
    } else {
        BlockClass::Glass..=BlockClass::Opaque
    }
}

/// A blank entry for an id that the subset lacks. Its class is at least `least_class`, so that ids
/// stay sorted by class.
fn placeholder(id: u16, least_class: BlockClass, blank_cube: &Variants) -> BlockEntry {
    let class = least_class.max(*classes_of(id).start());
    BlockEntry {
        class,
        parts: vec![blank_cube.clone()],
        fluid: fluid_of(id, class).map(|fluid| (fluid, Fluid::SOURCE_DROP)),
        covers: [FaceCoverage::default(); 6],
        full_sides: 0,
        cull_group: None,
        lamp: (0, [0; 3]),
        light_blocking: LightBlocking::Clear,
        boxes: Vec::new(),
        is_passable: true,
        material: AIR,
    }
}

/// Whether `entry` meets the assumptions of the meshers and exporters, in a catalogue of
/// `facet_count` facets.
fn is_valid(id: u16, entry: &BlockEntry, facet_count: usize) -> bool {
    let is_cube =
        matches!(entry.class, BlockClass::Glass | BlockClass::Lattice | BlockClass::Opaque);
    let is_valid_variant = |(weight, facets): &(u32, Range<u32>)| {
        *weight > 0
            && facets.start <= facets.end
            && facets.end as usize <= facet_count
            && (!is_cube || facets.len() == CUBE_FACETS as usize)
    };
    let is_valid_part =
        |variants: &Variants| !variants.is_empty() && variants.iter().all(is_valid_variant);
    let is_in_cell = |[low, high]: &[Vec3; 2]| {
        (low.cmpge(Vec3::ZERO) & low.cmple(*high) & high.cmple(Vec3::ONE)).all()
    };
    classes_of(id).contains(&entry.class)
        && entry.fluid.map(|(fluid, _)| fluid) == fluid_of(id, entry.class)
        && entry.fluid.is_none_or(|(_, ninths_below_top)| ninths_below_top <= 9)
        && entry.lamp.0 <= 15
        && (!is_cube || entry.parts.len() == 1)
        && entry.parts.iter().all(is_valid_part)
        && entry.boxes.iter().all(is_in_cell)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn subset(states: &[&str]) -> BlockSubset {
        let registry = Registry::built_in();
        let ids = states.iter().map(|state| registry.parse(state).unwrap()).collect();
        BlockSubset::new(&registry, &ids)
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
            all.push((facet, catalogue.owners[catalogue.owner(number as usize)].1.clone(), images));
        }
        all
    }

    #[test]
    fn any_ids_keep_their_numbers_and_their_looks() {
        let whole = Registry::built_in();
        let count = whole.catalogue().entries.len() as u16;
        for step in [1, 37, 1009] {
            let ids = BTreeSet::from_iter((0..count).step_by(step));
            let bytes = postcard::to_stdvec(&BlockSubset::new(&whole, &ids)).unwrap();
            let stored: BlockSubset = postcard::from_bytes(&bytes).unwrap();
            let (part, states) = stored.into_registry().unwrap();
            for &id in ids.iter().step_by(ids.len().div_ceil(300)) {
                assert_eq!(whole.parse(&states[usize::from(id)]), Ok(id));
                assert_eq!(part.catalogue()[id].class, whole.catalogue()[id].class);
                assert!(
                    painted_facets(part.catalogue(), id) == painted_facets(whole.catalogue(), id)
                );
            }
        }
    }

    #[test]
    fn a_fluid_is_there_only_if_a_block_needs_it() {
        let names = |state: &str| {
            BTreeSet::from_iter(subset(&[state]).textures.into_iter().map(|texture| texture.name))
        };
        assert_eq!(names("stone"), ["", "stone"].map(str::to_owned).into());
        let wet = names("stone_slab[waterlogged=true]");
        assert!(wet.contains("water_still") && !wet.contains("lava_still"), "{wet:?}");
    }

    #[test]
    fn a_subset_that_refers_to_what_it_lacks_is_refused() {
        let damages: [fn(&mut BlockSubset); 7] = [
            |subset| subset.facets.truncate(10),
            |subset| subset.textures.truncate(1),
            |subset| subset.textures[1].image.size = UVec2::ZERO,
            |subset| subset.textures[1].image.timeline = vec![(1, 1.0)],
            |subset| subset.fluids[1] = u32::MAX,
            |subset| subset.climates.clear(),
            |subset| subset.blocks.last_entry().unwrap().get_mut().entry.parts.clear(),
        ];
        assert!(subset(&["stone"]).into_registry().is_some());
        for (number, damage) in damages.into_iter().enumerate() {
            let mut subset = subset(&["stone"]);
            damage(&mut subset);
            assert!(subset.into_registry().is_none(), "fault {number}");
        }
    }
}
