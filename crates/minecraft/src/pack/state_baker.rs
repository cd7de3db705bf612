//! Bakes the states of one block into catalogue entries. States that look alike and emit the same
//! light share an entry. Otherwise the mesher would put faces between neighbouring blocks of leaves
//! or water that differ only in an invisible property.

use std::ops::Range;
use std::ptr;
use std::sync::Arc;

use bitvox_mesh::geometry::{self, FaceMaterial};
use bitvox_mesh::{
    AlphaMode, BlockClass, BlockEntry, BlockTraits, FaceCoverage, Facet, Fluid, Paint, SurfaceKind,
    Tint, Variants,
};
use foldhash::HashMap;
use glam::Vec3;

use super::bake;
use super::block_type::Role;
use super::definition::{Element, Model, ModelVariant, Part, Side};
use super::sprites::Sprites;

/// The most facets in all the states of one block together.
const MAX_BLOCK_FACETS: usize = 1 << 16;
/// The most facets that may be drawn for one block in any one state.
const MAX_STATE_FACETS: usize = 4096;

/// The error when a block has too many states or facets to fit in the catalogue.
pub(super) struct OverLimit;

/// The inputs to a block state's catalogue entry, apart from its models.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct StateTraits {
    pub role: Role,
    pub tint: Tint,
    /// The level of the emitted light, from 0 to 15, and its colour in sRGB.
    pub lamp: (u8, [u8; 3]),
    /// The fluid that the block is or stands in, and how many ninths of a block its surface is
    /// below the top.
    pub fluid: Option<(Fluid, u8)>,
    /// The block's index among all blocks. It is set only if faces between two blocks of this type
    /// are culled, as for glass.
    pub kin: Option<u32>,
}

/// A catalogue entry whose material for distant terrain is not yet chosen, with what is needed to
/// choose it.
pub(super) struct BakedState {
    pub entry: BlockEntry,
    pub role: Role,
}

/// A part of a definition, once its models have been baked.
struct BakedPart {
    variants: Variants,
    /// The area of each side of the cell that every variant covers.
    covers: [FaceCoverage; 6],
    /// The bounding boxes of the first variant's elements.
    boxes: Vec<[Vec3; 2]>,
}

/// Identifies a baked part, so that each is baked only once.
#[derive(PartialEq, Eq, Hash)]
struct PartKey {
    source: PartSource,
    tint: Tint,
    light_level: u8,
}

/// What a part is baked from. The pointers are only compared, never followed.
#[derive(PartialEq, Eq, Hash)]
enum PartSource {
    /// A part with one variant, which other parts may have too.
    Single { model: *const Model, turns: [u8; 3], locks_uv: bool },
    /// A part with several variants.
    Several(*const Part),
}

/// Bakes the states of one block, reusing what they have in common. Facets are numbered from 0
/// within the block.
pub(super) struct StateBaker<'a> {
    sprites: &'a Sprites,
    pub facets: Vec<Facet>,
    pub baked_states: Vec<BakedState>,
    baked_parts: Vec<BakedPart>,
    /// Indices into `baked_parts`.
    part_indices: HashMap<PartKey, usize>,
    /// Indices into `baked_states`, by a state's part indices and traits.
    state_indices: HashMap<(Vec<usize>, StateTraits), usize>,
}

fn bake_variant(
    variant: &ModelVariant,
    state_traits: &StateTraits,
    sprites: &Sprites,
) -> Vec<Facet> {
    bake::facets(variant, |element: &Element, side: &Side| {
        let sprite = sprites.numbers[&side.texture];
        let texture_alpha = sprites.all[usize::from(sprite)].alpha;
        let is_leaf = state_traits.role == Role::Leaves
            || state_traits.role == Role::Passable && texture_alpha == AlphaMode::Cutout;
        FaceMaterial {
            paint: Paint {
                sprite,
                tint: if side.is_tinted { state_traits.tint } else { Tint::None },
            },
            alpha: if side.is_translucent { AlphaMode::Blended } else { texture_alpha },
            surface: if is_leaf { SurfaceKind::Leaf } else { SurfaceKind::Plain },
            glow: state_traits.lamp.0.max(element.emission),
        }
    })
}

/// Bakes a fluid's cube into the seven facets that [`geometry::fluid_facets`] describes.
pub(super) fn bake_fluid(
    cube: &ModelVariant,
    state_traits: &StateTraits,
    sprites: &Sprites,
) -> Vec<Facet> {
    let is_water = state_traits.role == Role::Fluid(Fluid::WATER);
    let mut facets = geometry::fluid_facets(bake_variant(cube, state_traits, sprites));
    for facet in &mut facets {
        (facet.alpha, facet.surface) = if is_water {
            (AlphaMode::Blended, SurfaceKind::Water)
        } else {
            (AlphaMode::Solid, SurfaceKind::Plain)
        };
    }
    facets
}

#[inline]
fn combine_coverage(
    a: [FaceCoverage; 6],
    b: [FaceCoverage; 6],
    combine: impl Fn(u16, u16) -> u16 + Copy,
) -> [FaceCoverage; 6] {
    std::array::from_fn(|side| a[side].combine(b[side], combine))
}

impl<'a> StateBaker<'a> {
    pub fn new(sprites: &'a Sprites) -> Self {
        Self {
            sprites,
            facets: Vec::new(),
            baked_states: Vec::new(),
            baked_parts: Vec::new(),
            part_indices: HashMap::default(),
            state_indices: HashMap::default(),
        }
    }

    fn add_facets(&mut self, facets: Vec<Facet>) -> Range<u32> {
        let first = self.facets.len() as u32;
        self.facets.extend(facets);
        first..self.facets.len() as u32
    }

    fn facets_in(&self, range: &Range<u32>) -> &[Facet] {
        &self.facets[range.start as usize..range.end as usize]
    }

    /// Bakes a part unless it has been baked already, and returns its index in `baked_parts`.
    fn bake_part(&mut self, part: &Part, state_traits: &StateTraits) -> Result<usize, OverLimit> {
        let source = match &part.variants[..] {
            [only] => PartSource::Single {
                model: Arc::as_ptr(&only.model),
                turns: only.turns,
                locks_uv: only.locks_uv,
            },
            _ => PartSource::Several(ptr::from_ref(part)),
        };
        let key = PartKey { source, tint: state_traits.tint, light_level: state_traits.lamp.0 };
        if let Some(&index) = self.part_indices.get(&key) {
            return Ok(index);
        }
        let mut variants = Vec::new();
        let mut covers = [FaceCoverage::FULL; 6];
        for variant in &part.variants {
            let facets = bake_variant(variant, state_traits, self.sprites);
            covers = combine_coverage(covers, geometry::opaque_coverage(&facets), |a, b| a & b);
            if self.facets.len() + facets.len() > MAX_BLOCK_FACETS {
                return Err(OverLimit);
            }
            variants.push((variant.weight, self.add_facets(facets)));
        }
        self.part_indices.insert(key, self.baked_parts.len());
        self.baked_parts.push(BakedPart {
            variants: variants.into(),
            covers,
            boxes: bake::boxes(&part.variants[0]),
        });
        Ok(self.baked_parts.len() - 1)
    }

    /// Bakes a state that is made of `parts`, unless an equal one has been baked already, and
    /// returns its index in `baked_states`.
    pub fn bake_state(
        &mut self,
        parts: &[&Part],
        state_traits: StateTraits,
    ) -> Result<usize, OverLimit> {
        let indices = parts.iter().map(|part| self.bake_part(part, &state_traits));
        let key = (indices.collect::<Result<Vec<_>, _>>()?, state_traits);
        if let Some(&index) = self.state_indices.get(&key) {
            return Ok(index);
        }
        let (indices, _) = &key;
        let largest_variant = |&part: &usize| {
            self.baked_parts[part].variants.iter().map(|(_, facets)| facets.len()).max()
        };
        if indices.iter().filter_map(largest_variant).sum::<usize>() > MAX_STATE_FACETS {
            return Err(OverLimit);
        }
        let baked = self.combine_parts(indices, &state_traits);
        // Water inside an opaque cube is invisible, so a waterlogged cube shares the entry of its
        // dry state.
        let index = if baked.entry.class == BlockClass::Opaque && state_traits.fluid.is_some() {
            self.bake_state(parts, StateTraits { fluid: None, ..state_traits })?
        } else {
            self.baked_states.push(baked);
            self.baked_states.len() - 1
        };
        Ok(*self.state_indices.entry(key).or_insert(index))
    }

    /// If there are six parts and each is one side of a cube, as in a huge mushroom's block, merges
    /// them into one part. Any other parts are returned unchanged.
    fn merge_cube_sides(&mut self, parts: Vec<Variants>) -> Vec<Variants> {
        if parts.len() != 6 || parts.iter().any(|part| part.len() > 1 || part[0].1.len() != 1) {
            return parts;
        }
        let mut sides =
            Vec::from_iter(parts.iter().map(|part| self.facets_in(&part[0].1)[0].clone()));
        sides.sort_by_key(|facet| facet.face);
        if geometry::is_cube(&sides) { vec![[(1, self.add_facets(sides))].into()] } else { parts }
    }

    /// Builds the catalogue entry of a state from the indices of its baked parts.
    fn combine_parts(&mut self, indices: &[usize], state_traits: &StateTraits) -> BakedState {
        let &StateTraits { role, lamp, fluid, kin, .. } = state_traits;
        let parts = self.merge_cube_sides(
            indices.iter().map(|&part| self.baked_parts[part].variants.clone()).collect(),
        );
        let baked_parts = indices.iter().map(|&part| &self.baked_parts[part]);
        let covers = baked_parts.clone().fold([FaceCoverage::default(); 6], |all, part| {
            combine_coverage(all, part.covers, |a, b| a | b)
        });
        let boxes = baked_parts.flat_map(|part| &part.boxes).copied().collect();
        let traits = BlockTraits {
            fluid,
            is_source: matches!((role, fluid), (Role::Fluid(_), Some((_, Fluid::SOURCE_DROP)))),
            is_glass: role == Role::Glass,
            is_leaves: role == Role::Leaves,
            is_invisible: role == Role::Invisible,
            is_passable: role == Role::Passable,
            cull_group: kin,
            lamp,
        };
        BakedState { entry: BlockEntry::new(parts, &self.facets, covers, boxes, traits), role }
    }
}
