//! Bakes one block state: turns its models into facets, and those into a catalogue entry.
//!
//! The result depends only on the state and the packs, and not on what was baked before.

use std::ops::Range;
use std::sync::Arc;

use bitvox_core::Sprite;
use bitvox_mesh::geometry::{self, FaceMaterial};
use bitvox_mesh::{
    AlphaMode, BlockClass, BlockEntry, BlockTraits, Face, FaceCoverage, Facet, Fluid, Paint,
    SurfaceKind, Tint, Variants, linear_to_srgb_bytes,
};

use super::bake;
use super::block::{Block, StateTraits};
use super::block_type::Role;
use super::definition::{Element, ModelVariant, Side};
use super::fallback::{Choice, LoadedPart, choose_models};
use super::layering::separate_facets;
use super::problems::{LookProblem, ProblemKind};
use super::sprites::StateSprites;
use super::states::State;

/// A texture counts as grey if the channels of its mean colour differ by at most this share of the
/// brightest.
const MAX_GREY_SATURATION: f32 = 0.15;

/// A baked block state, with its own facets and sprites.
pub(super) struct BakedState {
    pub entry: BlockEntry,
    pub role: Role,
    /// If the block is a fluid, that fluid's seven facets. Otherwise empty.
    pub fluid_facets: Range<u32>,
    pub facets: Vec<Facet>,
    pub sprites: Vec<Arc<Sprite>>,
}

/// Bakes a state. It gives no baked state if the block's look must be guessed from its name.
pub(super) fn bake_state(
    block: &Block,
    state: &State,
    mut sprites: StateSprites,
) -> (Option<BakedState>, Option<LookProblem>) {
    let Choice { parts, problem } = choose_models(block, state, &mut sprites);
    let Some(parts) = parts else { return (None, problem) };
    let mut traits = block.state_traits(state);
    if problem == Some(ProblemKind::Empty.into()) {
        traits.role = Role::Invisible;
    }
    let baker = StateBaker { block, traits, sprites, facets: Vec::new() };
    (Some(baker.bake(parts)), problem)
}

fn is_grey(sprite: &Sprite) -> bool {
    let colour = glam::Vec3::from(linear_to_srgb_bytes(sprite.mean.0).map(f32::from));
    colour.max_element() - colour.min_element() <= MAX_GREY_SATURATION * colour.max_element()
}

#[inline]
fn combine_coverage(
    a: [FaceCoverage; 6],
    b: [FaceCoverage; 6],
    combine: impl Fn(u16, u16) -> u16 + Copy,
) -> [FaceCoverage; 6] {
    std::array::from_fn(|side| a[side].combine(b[side], combine))
}

struct StateBaker<'a> {
    block: &'a Block,
    traits: StateTraits,
    sprites: StateSprites<'a>,
    facets: Vec<Facet>,
}

impl StateBaker<'_> {
    fn bake(mut self, mut parts: Vec<LoadedPart>) -> BakedState {
        let StateTraits { role, lamp, fluid, .. } = self.traits;
        let mut fluid_facets = 0..0;
        if let Role::Fluid(fluid) = role {
            // A fluid's shape comes from its level. Its model is a cube that gives only the textures.
            fluid_facets = self.bake_fluid(fluid, parts.remove(0).remove(0));
        }
        let boxes = parts.iter().flat_map(|part| bake::boxes(&part[0])).collect();
        let mut covers = [FaceCoverage::default(); 6];
        let mut baked_parts = Vec::new();
        for part in &parts {
            let (variants, part_covers) = self.bake_part(part);
            covers = combine_coverage(covers, part_covers, |a, b| a | b);
            baked_parts.push(variants);
        }
        let baked_parts = self.merge_cube_sides(baked_parts);
        separate_facets(&baked_parts, &mut self.facets);
        let baked_parts = self.split_off_repeating(baked_parts);
        let traits = BlockTraits {
            fluid,
            is_source: matches!((role, fluid), (Role::Fluid(_), Some((_, Fluid::SOURCE_DROP)))),
            is_glass: role == Role::Glass,
            is_leaves: role == Role::Leaves,
            is_invisible: role == Role::Invisible,
            is_passable: role == Role::Passable,
            cull_group: (role == Role::Glass)
                .then(|| crc32fast::hash(self.block.name().as_bytes())),
            lamp,
        };
        let mut entry = BlockEntry::new(baked_parts, &self.facets, covers, boxes, traits);
        // Water inside an opaque cube is invisible.
        if entry.class == BlockClass::Opaque {
            entry.fluid = None;
        }
        BakedState { entry, role, fluid_facets, facets: self.facets, sprites: self.sprites.all }
    }

    fn add_facets(&mut self, facets: Vec<Facet>) -> Range<u32> {
        let first = self.facets.len() as u32;
        self.facets.extend(facets);
        first..self.facets.len() as u32
    }

    fn bake_variant(&self, variant: &ModelVariant) -> Vec<Facet> {
        let StateTraits { role, tint, lamp, .. } = self.traits;
        // A guess from the block's name gives way to the pack: to a model that says which of its
        // elements glow, and to a texture that has its own colour.
        let is_guessed = self.block.is_guessed;
        let has_own_glow = variant.model.elements.iter().any(|element| element.emission > 0);
        let glow = if is_guessed && has_own_glow { 0 } else { lamp.0 };
        bake::facets(variant, |element: &Element, side: &Side| {
            let index = self.sprites.index(&side.texture).expect("a model's textures are loaded");
            let sprite = &self.sprites.all[index];
            let is_tinted = side.is_tinted && (!is_guessed || is_grey(sprite));
            let is_leaf =
                role == Role::Leaves || role == Role::Passable && sprite.alpha == AlphaMode::Cutout;
            FaceMaterial {
                paint: Paint {
                    sprite: index as u16,
                    tint: if is_tinted { tint } else { Tint::None },
                },
                alpha: if side.is_translucent { AlphaMode::Blended } else { sprite.alpha },
                surface: if is_leaf { SurfaceKind::Leaf } else { SurfaceKind::Plain },
                glow: glow.max(element.emission),
            }
        })
    }

    /// Bakes each variant of a part. Also returns the area of each side of the cell that they all cover.
    fn bake_part(&mut self, part: &LoadedPart) -> (Variants, [FaceCoverage; 6]) {
        let mut variants = Vec::new();
        let mut covers = [FaceCoverage::FULL; 6];
        for variant in part {
            let facets = self.bake_variant(variant);
            covers = combine_coverage(covers, geometry::opaque_coverage(&facets), |a, b| a & b);
            variants.push((variant.weight, self.add_facets(facets)));
        }
        (variants.into(), covers)
    }

    /// Bakes a fluid's cube into the seven facets that [`geometry::fluid_facets`] describes. The four
    /// sides use the flowing texture, if a pack has one.
    fn bake_fluid(&mut self, fluid: Fluid, mut cube: ModelVariant) -> Range<u32> {
        let name = if fluid == Fluid::WATER { "water" } else { "lava" };
        let flow: Arc<str> = format!("minecraft:block/{name}_flow").into();
        if self.sprites.add(&flow).is_ok() {
            let sides = &mut Arc::make_mut(&mut cube.model).elements[0].sides;
            for (side, face) in sides.iter_mut().zip(Face::ALL) {
                if face.axis() != 1
                    && let Some(side) = side
                {
                    side.texture = flow.clone();
                }
            }
        }
        let mut facets = geometry::fluid_facets(self.bake_variant(&cube));
        for facet in &mut facets {
            (facet.alpha, facet.surface) = if fluid == Fluid::WATER {
                (AlphaMode::Blended, SurfaceKind::Water)
            } else {
                (AlphaMode::Solid, SurfaceKind::Plain)
            };
        }
        self.add_facets(facets)
    }

    /// Splits each part that has one variant in two: the facets that can merge with a neighbour's,
    /// and the others.
    ///
    /// Two states share facets only if a whole part is equal, and only shared facets merge. Without
    /// the split, a wall whose top has been layered would not merge its sides with the wall above.
    fn split_off_repeating(&mut self, parts: Vec<Variants>) -> Vec<Variants> {
        let can_merge = |facet: &Facet| facet.repeats != [None; 2];
        let mut split = Vec::new();
        for part in parts {
            let [(weight, range)] = &part[..] else {
                split.push(part);
                continue;
            };
            let facets = &mut self.facets[range.start as usize..range.end as usize];
            facets.sort_by_key(can_merge);
            let middle = range.start + facets.partition_point(|facet| !can_merge(facet)) as u32;
            if middle == range.start || middle == range.end {
                split.push(part);
            } else {
                split.push([(*weight, range.start..middle)].into());
                split.push([(*weight, middle..range.end)].into());
            }
        }
        split
    }

    /// If there are six parts and each is one side of a cube, as in a huge mushroom's block, merges
    /// them into one part. Any other parts are returned unchanged.
    fn merge_cube_sides(&mut self, parts: Vec<Variants>) -> Vec<Variants> {
        if parts.len() != 6 || parts.iter().any(|part| part.len() > 1 || part[0].1.len() != 1) {
            return parts;
        }
        let mut sides =
            Vec::from_iter(parts.iter().map(|part| self.facets[part[0].1.start as usize].clone()));
        sides.sort_by_key(|facet| facet.face);
        if geometry::is_cube(&sides) { vec![[(1, self.add_facets(sides))].into()] } else { parts }
    }
}
