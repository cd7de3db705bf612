//! Materials for distant terrain (the coarser LOD levels), where a block is either a plain cube in
//! the mean colour of its textures, or air.
//!
//! A material is one byte, and there are far more than 256 mean colours, so a block takes the nearest in
//! a [palette](super::far_palette). Grass, leaves and water get a material for each of their tints.

use std::ops::Range;

use bitvox_core::{Appearance, BlockMaterials, ClimateTints, Palette, Pattern};
use bitvox_mesh::{
    AIR, AlphaMode, BlockClass, Face, Facet, Fluid, Tint, linear_to_srgb_bytes,
    srgb_bytes_to_linear,
};
use glam::{Vec2, Vec3};

use super::block_type::Role;
use super::climates::{Climate, WATER_TINTS};
use super::state_baker::BakedState;

/// The first material of grass. There is one for each climate.
const GRASS: u8 = 1;
/// The first material of tinted leaves. There is one for each climate.
const LEAVES: u8 = GRASS + Climate::COUNT;
/// The first material of water. There is one for each tint of water.
const WATER: u8 = LEAVES + Climate::COUNT;
/// The first of the materials that do not change with the climate.
pub(super) const FIRST_UNTINTED: u8 = WATER + WATER_TINTS.len() as u8;
/// A temporary material for a thin layer of snow, which turns the block under it white. The
/// material is replaced before a chunk is finished.
pub const SNOWFALL: u8 = u8::MAX;

/// The block states that hills are made of, grouped by their surface `Pattern`. In distant terrain they
/// are lit as a smooth slope, and not as steps.
const GROUND: [(Pattern, &str); 2] = [
    (
        Pattern::Grain,
        "dirt coarse_dirt podzol[snowy=false] mycelium[snowy=false] mud sand red_sand gravel \
        snow_block powder_snow",
    ),
    (
        Pattern::Rock,
        "stone andesite diorite granite deepslate[axis=y] tuff calcite sandstone terracotta",
    ),
];

/// The materials that stand for blocks in distant terrain.
#[derive(Debug)]
pub struct FarMaterials {
    /// The appearance of each material.
    pub palette: Palette,
    /// How many of the palette's materials are in use.
    pub(super) count: u8,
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
    /// and water, which are the ones that blocks are given.
    pub fn tinted(material: u8, climate: Climate) -> u8 {
        match material {
            GRASS | LEAVES => material + climate.0,
            WATER => WATER + climate.water(),
            _ => material,
        }
    }

    /// The version of each material for `climate`. In it, [`SNOWFALL`] becomes air.
    pub(super) fn tint_table(climate: Climate) -> [u8; 256] {
        std::array::from_fn(|material| match material as u8 {
            SNOWFALL => AIR,
            material => Self::tinted(material, climate),
        })
    }

    /// Chooses the materials of a block.
    pub(super) fn choose(&self, block: &BlockSummary) -> BlockMaterials {
        let distance_to =
            |&material: &u8| distance_squared(&block.appearance, &self.palette[material]) as u32;
        let nearest = || (FIRST_UNTINTED..self.count).min_by_key(distance_to).unwrap_or(GRASS);
        let nearest = block.reserved_material.unwrap_or_else(nearest);
        BlockMaterials { nearest, far: block.far_replacement.unwrap_or(nearest) }
    }

    /// The range of the materials that daylight passes through: leaves, water and glass. Air is not
    /// in the range.
    pub fn transparent_materials(&self) -> Range<u8> {
        let from_leaves = &self.palette.appearances()[LEAVES.into()..];
        let count = from_leaves.iter().take_while(|appearance| passes_daylight(appearance)).count();
        LEAVES..LEAVES + count as u8
    }
}

pub(super) fn passes_daylight(appearance: &Appearance) -> bool {
    appearance.is_translucent() || appearance.pattern == Pattern::Foliage
}

/// What decides the materials of one block state.
pub(super) struct BlockSummary {
    /// The block's mean colour, opacity and emission.
    pub appearance: Appearance,
    /// The material of a block that is invisible, or whose colour depends on the climate.
    pub reserved_material: Option<u8>,
    /// What replaces a block that is too small to be a cube in distant terrain.
    far_replacement: Option<u8>,
}

impl BlockSummary {
    /// Summarises a baked state whose text is `state`. `plains` are the tints of [`Climate::PLAINS`].
    pub fn new(baked: &BakedState, state: &str, plains: &ClimateTints) -> Self {
        let BakedState { entry, role, .. } = baked;
        let volume = entry.volume();
        let is_cube = match role {
            Role::Fluid(Fluid::LAVA) => true,
            Role::Glass => volume > 0.1,
            _ => volume > 0.3,
        };
        let fluid_or_air = if entry.fluid.is_some() { WATER } else { AIR };
        let reserved_material = match (top_facet(baked).map(|top| top.paint.tint), role) {
            (_, Role::Fluid(Fluid::WATER)) => Some(WATER),
            (_, Role::Invisible) => Some(fluid_or_air),
            (Some(Tint::Grass), _) if is_cube => Some(GRASS),
            (Some(Tint::Foliage), Role::Leaves) => Some(LEAVES),
            _ => None,
        };
        let far_replacement = match role {
            Role::Snow if volume < 0.5 => Some(SNOWFALL),
            _ if is_cube => None,
            _ => Some(fluid_or_air),
        };
        let state = state.strip_prefix("minecraft:").unwrap_or(state);
        let ground = GROUND.iter().find(|(_, states)| states.split(' ').any(|it| it == state));
        let pattern = match ground {
            Some(&(pattern, _)) => pattern,
            None if *role == Role::Leaves => Pattern::Foliage,
            None => Pattern::Plain,
        };
        Self {
            appearance: mean_appearance(baked, pattern, plains),
            reserved_material,
            far_replacement,
        }
    }

    /// Whether the block has any material but air.
    pub fn is_visible(&self) -> bool {
        self.reserved_material != Some(AIR)
    }
}

/// The facets of the first variant of each part of a block.
fn first_facets(baked: &BakedState) -> impl Iterator<Item = &Facet> {
    let indices = baked.entry.parts.iter().flat_map(|variants| variants[0].1.clone());
    indices.map(|index| &baked.facets[index as usize])
}

/// The surface of a fluid, or else the first of a block's facets that faces up.
pub(super) fn top_facet(baked: &BakedState) -> Option<&Facet> {
    match baked.role {
        Role::Fluid(_) => {
            Some(&baked.facets[baked.fluid_facets.start as usize + Face::PosY as usize])
        }
        _ => first_facets(baked).find(|facet| facet.face == Face::PosY),
    }
}

/// The mean appearance of a block. Terrain is mostly seen from above, so a cube whose top differs from
/// its bottom, as podzol's does, takes the colour of its top alone.
fn mean_appearance(baked: &BakedState, pattern: Pattern, plains: &ClimateTints) -> Appearance {
    let entry = &baked.entry;
    let paint = |face| baked.facets[entry.side(face) as usize].paint;
    let is_top_alone = matches!(baked.role, Role::Fluid(_))
        || entry.class == BlockClass::Opaque && paint(Face::PosY) != paint(Face::NegY);
    let facets =
        if is_top_alone { Vec::from_iter(top_facet(baked)) } else { first_facets(baked).collect() };

    // The areas start just above zero, to avoid dividing by zero.
    let mut area = 1e-9;
    let mut visible_area = 1e-9;
    let mut blended_area = 0.0;
    let mut colour_sum = Vec3::ZERO;
    for facet in facets {
        let (colour, alpha) = baked.sprites[usize::from(facet.paint.sprite)].mean;
        let tint = srgb_bytes_to_linear(plains.colour(facet.paint.tint));
        let facet_area = facet.area();
        colour_sum += colour * tint * alpha * facet_area;
        visible_area += alpha * facet_area;
        area += facet_area;
        if facet.alpha == AlphaMode::Blended {
            blended_area += facet_area;
        }
    }
    let colour = colour_sum / visible_area;
    let is_glass = entry.class == BlockClass::Glass || blended_area > 0.5 * area;
    // This approximates `glow_of` in `blocks.wgsl`, averaged over texels whose brightness varies round
    // the mean.
    let brightness = ((colour.max_element() - 0.15) / 0.7).clamp(0.0, 1.0);
    Appearance {
        // Both the front and the back of distant glass are drawn, so each gets part of the opacity.
        opacity: if is_glass {
            (1.0 - (1.0 - visible_area / area).max(0.0).sqrt()).clamp(0.1, 0.8)
        } else {
            1.0
        },
        emission: 2.4 * (f32::from(entry.lamp.0) / 15.0).sqrt() * brightness,
        ..Appearance::matte(linear_to_srgb_bytes(colour), pattern)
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
