//! Materials for distant terrain (the coarser LOD levels), where a block is either a plain cube in
//! the mean colour of its textures, or air.
//!
//! A material is one byte, and there are far more than 256 mean colours, so similar colours are
//! clustered and share a material. Grass, leaves and water get a material for each of their tints.

use std::ops::Range;

use bitvox_core::{Appearance, Palette, Pattern};
use bitvox_mesh::{
    AIR, AlphaMode, BlockClass, BlockEntry, Catalogue, Face, Fluid, Paint, Tint,
    linear_to_srgb_bytes, srgb_bytes_to_linear,
};
use foldhash::{HashMap, HashSet};
use glam::{Vec2, Vec3};
use rayon::prelude::*;

use super::block_type::Role;
use super::climates::{Climate, WATER_TINTS, rgb_bytes};

/// The first material of grass. There is one for each climate.
const GRASS: u8 = 1;
/// The first material of tinted leaves. There is one for each climate.
const LEAVES: u8 = GRASS + Climate::COUNT;
/// The first material of water. There is one for each tint of water.
const WATER: u8 = LEAVES + Climate::COUNT;
/// The first of the materials that do not change with the climate.
const FIRST_UNTINTED: u8 = WATER + WATER_TINTS.len() as u8;
/// A temporary material for a thin layer of snow, which turns the block under it white. The
/// material is replaced before a chunk is finished.
pub const SNOWFALL: u8 = u8::MAX;

/// The blocks that hills are made of, grouped by their surface `Pattern`. In distant terrain they
/// are lit as a smooth slope, and not as steps.
const GROUND: [(Pattern, &str); 2] = [
    (
        Pattern::Grain,
        "dirt coarse_dirt podzol mycelium mud sand red_sand gravel snow_block powder_snow",
    ),
    (Pattern::Rock, "stone andesite diorite granite deepslate tuff calcite sandstone terracotta"),
];

/// The material that stands for each block id in distant terrain.
#[derive(Debug)]
pub struct FarMaterials {
    /// The appearance of each material.
    pub palette: Palette,
    /// The material of each block id, before [`tinted`](Self::tinted) adjusts it for the climate.
    pub materials: Vec<u8>,
    /// The material of a block that a layer of snow has whitened.
    pub snow: u8,
}

impl FarMaterials {
    /// The base materials of grass and water. Tinting for a climate adds one offset to grass and
    /// another to water. Leaves are not listed, since they take the same offset as grass.
    pub const TINTED: [u8; 2] = [GRASS, WATER];

    /// Whether `material` is grass or tinted leaves, of any climate.
    #[inline(always)]
    pub fn is_plant(material: u8) -> bool {
        material.wrapping_sub(GRASS) < WATER - GRASS
    }

    /// Whether `material` is water, of any tint.
    #[inline(always)]
    pub fn is_water(material: u8) -> bool {
        material.wrapping_sub(WATER) < FIRST_UNTINTED - WATER
    }

    /// The version of `material` for `climate`. It changes only the base materials of grass, leaves
    /// and water, which are the ones in [`materials`](Self::materials).
    pub fn tinted(material: u8, climate: Climate) -> u8 {
        match material {
            GRASS | LEAVES => material + climate.0,
            WATER => WATER + climate.water(),
            _ => material,
        }
    }

    /// Fills in the `far_materials` and `far_tints` of `catalogue`.
    pub(super) fn copy_to(&self, catalogue: &mut Catalogue) {
        let without_snowfall = |&material: &u8| if material == SNOWFALL { AIR } else { material };
        catalogue.far_materials = self.materials.iter().map(without_snowfall).collect();
        let tints = |climate| {
            std::array::from_fn(|material| Self::tinted(material as u8, Climate(climate)))
        };
        catalogue.far_tints = (0..Climate::COUNT).map(tints).collect();
    }

    /// The range of the materials that daylight passes through: leaves, water and glass. Air is not
    /// in the range.
    pub fn transparent_materials(&self) -> Range<u8> {
        let from_leaves = &self.palette.0[LEAVES.into()..];
        let count = from_leaves.iter().take_while(|appearance| passes_daylight(appearance)).count();
        LEAVES..LEAVES + count as u8
    }
}

fn passes_daylight(appearance: &Appearance) -> bool {
    appearance.is_translucent() || appearance.pattern == Pattern::Foliage
}

/// Sums over some facets, from which their mean colour and opacity follow.
#[derive(Clone, Copy)]
struct FacetSums {
    /// Linear colour, weighted by visible area.
    colour: Vec3,
    /// Area, weighted by alpha.
    visible_area: f32,
    /// The area of the facets that are alpha-blended.
    blended_area: f32,
    area: f32,
}

/// Finds the mean colours of a catalogue's blocks.
struct AverageColour<'a> {
    catalogue: &'a Catalogue,
    /// The mean linear colour and the mean alpha of each sprite.
    means: Vec<(Vec3, f32)>,
    /// The sums for each facet alone.
    facets: Vec<FacetSums>,
}

impl<'a> AverageColour<'a> {
    fn new(catalogue: &'a Catalogue) -> Self {
        let means = Vec::from_iter(catalogue.sprites.iter().map(|sprite| sprite.image.mean()));
        let facets = catalogue.facets.iter().map(|facet| {
            let (colour, alpha) = means[usize::from(facet.paint.sprite)];
            let area = facet.area();
            let tint = srgb_bytes_to_linear(catalogue.tint(facet.paint.tint, Climate::PLAINS.0));
            FacetSums {
                colour: colour * tint * alpha * area,
                visible_area: alpha * area,
                blended_area: if facet.alpha == AlphaMode::Blended { area } else { 0.0 },
                area,
            }
        });
        Self { catalogue, facets: facets.collect(), means }
    }

    fn sum(&self, facets: impl IntoIterator<Item = u32>) -> FacetSums {
        // The areas start just above zero, to avoid dividing by zero.
        let mut sums =
            FacetSums { colour: Vec3::ZERO, visible_area: 1e-9, blended_area: 0.0, area: 1e-9 };
        for index in facets {
            let facet = &self.facets[index as usize];
            sums.colour += facet.colour;
            sums.visible_area += facet.visible_area;
            sums.blended_area += facet.blended_area;
            sums.area += facet.area;
        }
        sums
    }

    /// The mean appearance of a block. Terrain is mostly seen from above, so a cube whose top
    /// differs from its bottom, as podzol's does, takes the colour of its top alone.
    fn appearance(&self, entry: &BlockEntry, pattern: Pattern) -> Appearance {
        let paint = |face| self.catalogue.facets[entry.side(face) as usize].paint;
        let sums = match (entry.fluid, &entry.parts[..]) {
            (Some((fluid, _)), []) => {
                self.sum([self.catalogue.first_facet(fluid) + Face::PosY as u32])
            }
            _ if entry.class == BlockClass::Opaque && paint(Face::PosY) != paint(Face::NegY) => {
                self.sum([entry.side(Face::PosY)])
            }
            _ => self.sum(entry.parts.iter().flat_map(|variants| variants[0].1.clone())),
        };
        let colour = sums.colour / sums.visible_area;
        let is_glass = entry.class == BlockClass::Glass || sums.blended_area > 0.5 * sums.area;
        // This approximates `glow_of` in `blocks.wgsl`, averaged over texels whose brightness
        // varies round the mean.
        let brightness = ((colour.max_element() - 0.15) / 0.7).clamp(0.0, 1.0);
        Appearance {
            // Both the front and the back of distant glass are drawn, so each gets part of the
            // opacity.
            opacity: if is_glass {
                (1.0 - (1.0 - sums.visible_area / sums.area).max(0.0).sqrt()).clamp(0.1, 0.8)
            } else {
                1.0
            },
            emission: 2.4 * (f32::from(entry.lamp.0) / 15.0).sqrt() * brightness,
            ..Appearance::matte(linear_to_srgb_bytes(colour), pattern)
        }
    }
}

/// The squared distance between two appearances, in units of 8-bit sRGB values. It is huge if they
/// differ in pattern, or if only one is translucent or emissive.
fn distance_squared(a: &Appearance, b: &Appearance) -> f32 {
    let colour = Vec3::from(a.colour.map(f32::from)) - Vec3::from(b.colour.map(f32::from));
    let kind = |appearance: &Appearance| {
        (appearance.pattern, appearance.is_translucent(), appearance.is_emissive())
    };
    let finish = Vec2::new(100.0 * (a.opacity - b.opacity), 30.0 * (a.emission - b.emission));
    colour.length_squared() + finish.length_squared() + 1e6 * f32::from(kind(a) != kind(b))
}

/// A hashable key that is equal for appearances that are nearly identical.
fn quantised(appearance: &Appearance) -> ([u8; 3], u8, u8, u8) {
    (
        appearance.colour,
        appearance.pattern as u8,
        (20.0 * appearance.opacity) as u8,
        (10.0 * appearance.emission + 0.9) as u8,
    )
}

/// Chooses at most `max_count` appearances so that every other appearance is near a chosen one.
/// Appearances that come earlier in the list are preferred. It clusters greedily, with a radius
/// that grows until few enough are chosen.
fn representatives(appearances: &[Appearance], max_count: usize) -> Vec<Appearance> {
    let cluster = |radius: f32| {
        let mut chosen = Vec::new();
        for appearance in appearances {
            if !chosen.iter().any(|other| distance_squared(appearance, other) <= radius * radius) {
                chosen.push(*appearance);
            }
            if chosen.len() > max_count {
                return None;
            }
        }
        Some(chosen)
    };
    let mut radii = (0..).map(|step| 6.0 * 1.2f32.powi(step));
    radii.find_map(cluster).expect("a large enough radius leaves one cluster")
}

/// Builds the palette of distant terrain, and sets the `material` of each catalogue entry.
///
/// `roles_and_volumes` is indexed by id. `order` has every id, with the commonest blocks first.
/// `default_id` gives the id of the default state of a block, by name.
pub(super) fn assign(
    catalogue: &mut Catalogue,
    roles_and_volumes: &[(Role, f32)],
    order: &[u16],
    default_id: impl Fn(&str) -> u16,
) -> FarMaterials {
    let averages = AverageColour::new(catalogue);
    let mut patterns = Vec::from_iter(roles_and_volumes.iter().map(|(role, _)| match role {
        Role::Leaves => Pattern::Foliage,
        _ => Pattern::Plain,
    }));
    for (pattern, names) in GROUND {
        for name in names.split(' ') {
            patterns[usize::from(default_id(name))] = pattern;
        }
    }
    let appearances = catalogue
        .entries
        .par_iter()
        .zip(patterns)
        .map(|(entry, pattern)| averages.appearance(entry, pattern));
    let appearances: Vec<_> = appearances.collect();
    let top_paint = |id: u16| {
        let tops = catalogue[id].parts.iter().flat_map(|variants| variants[0].1.clone());
        tops.map(|index| &catalogue.facets[index as usize])
            .find(|facet| facet.face == Face::PosY)
            .map(|facet| facet.paint)
    };
    let is_cube = |id: u16| match roles_and_volumes[usize::from(id)] {
        (Role::Fluid(Fluid::LAVA), _) => true,
        (Role::Glass, volume) => volume > 0.1,
        (_, volume) => volume > 0.3,
    };
    let reserved_material = |id: u16| match (
        top_paint(id).map(|paint| paint.tint),
        roles_and_volumes[usize::from(id)].0,
    ) {
        (_, Role::Fluid(Fluid::WATER)) => Some(WATER),
        (_, Role::Invisible) => Some(if catalogue[id].fluid.is_some() { WATER } else { AIR }),
        (Some(Tint::Grass), _) if is_cube(id) => Some(GRASS),
        (Some(Tint::Foliage), Role::Leaves) => Some(LEAVES),
        _ => None,
    };

    let mut by_material = vec![Appearance::matte([0; 3], Pattern::Plain)];
    for (name, layer, pattern) in
        [("grass_block", 0, Pattern::Turf), ("oak_leaves", 1, Pattern::Foliage)]
    {
        let paint = top_paint(default_id(name));
        by_material.extend(catalogue.climates.iter().map(|tints| {
            let colour = match paint {
                Some(Paint { sprite, tint: Tint::Grass | Tint::Foliage }) => {
                    averages.means[usize::from(sprite)].0 * srgb_bytes_to_linear(tints[layer])
                }
                _ => 0.3 * srgb_bytes_to_linear(tints[layer]),
            };
            Appearance::matte(linear_to_srgb_bytes(colour), pattern)
        }));
    }
    let water = catalogue.facets
        [catalogue.first_facet(Fluid::WATER) as usize + Face::PosY as usize]
        .paint
        .sprite;
    by_material.extend(WATER_TINTS.map(|tint| {
        let colour = linear_to_srgb_bytes(
            averages.means[usize::from(water)].0 * srgb_bytes_to_linear(rgb_bytes(tint)),
        );
        Appearance {
            opacity: Appearance::WATER_OPACITY,
            ..Appearance::matte(colour, Pattern::Water)
        }
    }));
    let cubes = order.iter().filter(|&&id| is_cube(id) && reserved_material(id).is_none());
    let mut candidates = Vec::from_iter(cubes.map(|&id| appearances[usize::from(id)]));
    let mut seen = HashSet::default();
    candidates.retain(|appearance| seen.insert(quantised(appearance)));
    by_material.extend(representatives(&candidates, (SNOWFALL - FIRST_UNTINTED).into()));
    by_material[FIRST_UNTINTED.into()..].sort_by_key(|appearance| !passes_daylight(appearance));

    let mut nearest_cache = HashMap::default();
    let mut nearest = |appearance: Appearance| {
        let distance_to = |&material: &u8| {
            distance_squared(&appearance, &by_material[usize::from(material)]) as u32
        };
        let find =
            || (FIRST_UNTINTED..by_material.len() as u8).min_by_key(distance_to).unwrap_or(GRASS);
        *nearest_cache.entry(quantised(&appearance)).or_insert_with(find)
    };
    let mut entry_materials = Vec::new();
    let mut materials = Vec::new();
    for (id, &appearance) in (0..=u16::MAX).zip(&appearances) {
        let material = reserved_material(id).unwrap_or_else(|| nearest(appearance));
        entry_materials.push(material);
        materials.push(match roles_and_volumes[usize::from(id)] {
            (Role::Snow, ..0.5) => SNOWFALL,
            _ if is_cube(id) => material,
            _ if catalogue[id].fluid.is_some() => WATER,
            _ => AIR,
        });
    }
    let snow = entry_materials[usize::from(default_id("snow_block"))];
    for (entry, material) in catalogue.table.entries.iter_mut().zip(entry_materials) {
        entry.material = material;
    }
    let palette = Palette(std::array::from_fn(|material| {
        *by_material.get(material).unwrap_or(&by_material[0])
    }));
    FarMaterials { palette, materials, snow }
}
