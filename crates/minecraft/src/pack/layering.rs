//! Moves apart the facets of one block state that overlap in one plane, as the arms of a wall or of
//! redstone wire do.
//!
//! The game draws a later facet over an earlier one, and that order is kept. A see-through facet
//! rises above the earlier ones. A solid facet stays, and the earlier ones sink under it, since
//! raising it would open a crack along its edges.

use bitvox_mesh::coplanar::{FlatQuad, RESERVED_DEPTHS, STEP};
use bitvox_mesh::geometry::{EPSILON, Z_FIGHT_OFFSET, lift};
use bitvox_mesh::{AlphaMode, Facet, Variants};

/// A facet is compared with at most this many facets before it and after it, so that the time for a
/// huge model is linear. Each of the game's blocks has fewer.
const MAX_COMPARED: usize = 256;

/// A facet that is being layered.
struct LayeredFacet {
    /// The facet's index among those of the state.
    index: usize,
    part: usize,
    variant: usize,
    /// The facet's outline before it is moved.
    quad: FlatQuad,
    /// How far the facet is to move along its normal, in blocks.
    shift: f32,
}

impl LayeredFacet {
    /// Whether one block can show both facets. It shows only one variant of each part.
    fn can_meet(&self, other: &Self) -> bool {
        self.part != other.part || self.variant == other.variant
    }
}

/// Which way a facet moves to get clear of others.
#[derive(Clone, Copy)]
struct Direction {
    /// 1 along the facet's normal, or −1 against it.
    sign: f32,
    /// The distance between two layers, in blocks.
    spacing: f32,
}

const RISE: Direction = Direction { sign: 1.0, spacing: Z_FIGHT_OFFSET };
/// A facet that sinks no longer lines up with the next block's, so it sinks as little as it can.
const SINK: Direction = Direction { sign: -1.0, spacing: STEP };

/// Moves the facets of `parts` along their normals, so that no two overlap in one plane, and none
/// is in a plane that [`bitvox_mesh::coplanar`] reserves. `parts` refer to `facets`.
pub(super) fn separate_facets(parts: &[Variants], facets: &mut [Facet]) {
    let mut all = Vec::new();
    for (part, variants) in parts.iter().enumerate() {
        for (variant, (_, range)) in variants.iter().enumerate() {
            for index in range.clone().map(|index| index as usize) {
                let facet = &mut facets[index];
                leave_reserved_planes(facet);
                let quad = FlatQuad { corners: facet.corners, normal: facet.normal() };
                all.push(LayeredFacet { index, part, variant, quad, shift: 0.0 });
            }
        }
    }
    let mut gaps = Vec::new();
    for place in 0..all.len() {
        let facet = &facets[all[place].index];
        if facet.alpha != AlphaMode::Solid {
            let earlier = &all[place.saturating_sub(MAX_COMPARED)..place];
            all[place].shift = free_shift(facet, &all[place], earlier, RISE, &mut gaps);
        }
    }
    for place in (0..all.len()).rev() {
        let facet = &facets[all[place].index];
        let later = &all[place + 1..all.len().min(place + 1 + MAX_COMPARED)];
        all[place].shift = free_shift(facet, &all[place], later, SINK, &mut gaps);
    }
    for layered in all {
        lift(&mut facets[layered.index], layered.shift);
    }
}

/// The distance along a facet's normal to each plane that it must stay out of, in blocks.
fn reserved_gaps(facet: &Facet) -> impl Iterator<Item = f32> + use<> {
    let position = facet.corners[0][facet.face.axis()];
    let to_front = if facet.face.is_positive() { 1.0 - position } else { position };
    let to_back = to_front - 1.0;
    let near_front = RESERVED_DEPTHS.map(|depth| to_front - depth);
    let near_back = RESERVED_DEPTHS.map(|depth| to_back + depth);
    let is_slanted = facet.is_slanted;
    near_front.into_iter().chain(near_back).filter(move |_| !is_slanted)
}

/// Moves a facet towards the middle of its cell until it is in no reserved plane.
fn leave_reserved_planes(facet: &mut Facet) {
    let is_in_high_half = facet.corners[0][facet.face.axis()] > 0.5;
    let inwards = if is_in_high_half == facet.face.is_positive() { -STEP } else { STEP };
    while reserved_gaps(facet).any(|gap| gap.abs() < EPSILON) {
        lift(facet, inwards);
    }
}

/// The shift that puts `layered` beyond those of `others` that began in its plane and face its way,
/// and in the plane of none of them. `facet` is its facet, and `gaps` is a buffer.
fn free_shift(
    facet: &Facet,
    layered: &LayeredFacet,
    others: &[LayeredFacet],
    Direction { sign, spacing }: Direction,
    gaps: &mut Vec<f32>,
) -> f32 {
    let quad = &layered.quad;
    let mut least = sign * layered.shift;
    gaps.clear();
    for other in others.iter().filter(|other| layered.can_meet(other)) {
        let Some(first_gap) = quad.gap_to(&other.quad) else { continue };
        let facing = quad.normal.dot(other.quad.normal).signum();
        gaps.push(sign * (first_gap + facing * other.shift));
        if facing > 0.0 && first_gap.abs() < quad.clearance() {
            least = least.max(sign * other.shift + spacing);
        }
    }
    if gaps.is_empty() {
        return layered.shift;
    }
    gaps.extend(reserved_gaps(facet).map(|gap| sign * gap));
    sign * quad.first_free_shift(least, gaps)
}
