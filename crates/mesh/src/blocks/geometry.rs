//! Builds facets, and derives from their corners how they are culled and merged and what they hide.

use glam::{BVec3, Vec2, Vec3};

use super::entry::Fluid;
use super::facet::{AlphaMode, FaceCoverage, Facet, Paint, SurfaceKind};
use crate::Face;

/// Lengths that differ by less than this, in blocks, count as equal.
pub const EPSILON: f32 = 1e-4;
/// How far a facet is moved from another in the same plane, in blocks, to prevent z-fighting.
pub const Z_FIGHT_OFFSET: f32 = 1.0 / 1024.0;

/// The four corners of each side of a box, counter-clockwise from the top left of the texture.
/// Bits 0, 1 and 2 say whether a corner takes its x, y and z from the box's highest corner or,
/// if clear, its lowest.
pub const BOX_CORNERS: [[u8; 4]; 6] =
    [[7, 5, 1, 3], [2, 0, 4, 6], [2, 6, 7, 3], [4, 0, 1, 5], [6, 4, 5, 7], [3, 1, 0, 2]];

/// The 3D directions of a texture's u (right) and v (down) axes on one side of a whole cube.
pub fn texture_axes(face: Face) -> [Vec3; 2] {
    match face {
        Face::PosX => [Vec3::NEG_Z, Vec3::NEG_Y],
        Face::NegX => [Vec3::Z, Vec3::NEG_Y],
        Face::PosY => [Vec3::X, Vec3::Z],
        Face::NegY => [Vec3::X, Vec3::NEG_Z],
        Face::PosZ => [Vec3::X, Vec3::NEG_Y],
        Face::NegZ => [Vec3::NEG_X, Vec3::NEG_Y],
    }
}

/// The texture coordinates of `point`, in blocks, when it is projected onto one side of a whole
/// cube.
pub fn projected(face: Face, point: Vec3) -> Vec2 {
    Vec2::from(texture_axes(face).map(|axis| axis.dot(point - 0.5))) + 0.5
}

/// The face whose normal is nearest to `direction`. Ties go to y, then to z.
pub fn nearest_face(direction: Vec3) -> Face {
    let axis = (direction.abs() * Vec3::new(1.0, 1.002, 1.001)).max_position();
    Face::ALL[2 * axis + usize::from(direction[axis] < 0.0)]
}

/// The surface of a facet. The fields are those of [`Facet`].
#[derive(Clone, Copy)]
pub struct FaceMaterial {
    /// The texture and tint.
    pub paint: Paint,
    /// How the texture's alpha channel is drawn.
    pub alpha: AlphaMode,
    /// The kind of surface, for lighting.
    pub surface: SurfaceKind,
    /// How much bright texels glow, from 0 to 15.
    pub glow: u8,
}

/// Builds a facet, and derives from its corners how it can be culled and merged. `cull` is the
/// direction of the neighbour that may hide it.
pub fn new_facet(
    corners: [Vec3; 4],
    uvs: [Vec2; 4],
    cull: Option<Face>,
    material: FaceMaterial,
) -> Facet {
    let FaceMaterial { paint, alpha, surface, glow } = material;
    let mut facet = Facet {
        corners,
        uvs,
        paint,
        overlay: None,
        alpha,
        surface,
        glow,
        face: Face::PosY,
        is_slanted: false,
        is_flush: false,
        hidden_by: None,
        repeats: [None; 2],
    };
    let face = nearest_face(facet.normal());
    let depth = corners[0][face.axis()];
    facet.face = face;
    facet.is_slanted = corners.iter().any(|corner| (corner[face.axis()] - depth).abs() > EPSILON);
    facet.is_flush = !facet.is_slanted && (depth - f32::from(face.is_positive())).abs() < EPSILON;
    // Start at the lowest corner, as the mesher's quads do.
    let first = (0..4).min_by_key(|&corner| (facet.in_plane(corner).element_sum() * 4096.0) as i32);
    facet.corners.rotate_left(first.unwrap_or(0));
    facet.uvs.rotate_left(first.unwrap_or(0));

    let [low, high] = [Vec2::min, Vec2::max]
        .map(|pick| (1..4).map(|corner| facet.in_plane(corner)).fold(facet.in_plane(0), pick));
    if is_rectangle(&facet) {
        facet.repeats = [0, 1].map(|axis| {
            let next = [1, 3].into_iter().find(|&corner| facet.is_at_high_end(corner)[axis])?;
            let step = facet.uvs[next] - facet.uvs[0];
            let is_whole =
                (step - step.round()).length() < EPSILON && step.abs().max_element() < 1.5;
            (is_whole && low[axis].abs() < EPSILON && (high[axis] - 1.0).abs() < EPSILON)
                .then(|| step.round())
        });
    }
    facet.hidden_by = cull.map(|side| {
        if side == face && facet.is_flush {
            (
                side,
                FaceCoverage::from_rect((16.0 * low + 0.01).floor(), (16.0 * high - 0.01).ceil()),
            )
        } else {
            (side, FaceCoverage::FULL)
        }
    });
    facet
}

/// Whether all of a facet's edges are parallel to the axes.
pub(super) fn is_rectangle(facet: &Facet) -> bool {
    let is_axis_aligned =
        |next: usize| (facet.in_plane(next) - facet.in_plane(0)).abs().min_element() < EPSILON;
    !facet.is_slanted && is_axis_aligned(1) && is_axis_aligned(3)
}

/// The part of a cell's side that `facet` covers, even if it is see-through.
fn coverage(facet: &Facet) -> FaceCoverage {
    if !facet.is_flush || !is_rectangle(facet) {
        return FaceCoverage::default();
    }
    FaceCoverage::from_rect(
        (16.0 * facet.in_plane(0) - 0.01).ceil(),
        (16.0 * facet.in_plane(2) + 0.01).floor(),
    )
}

/// Whether `facets` are the six whole sides of a cell, in the order of [`Face::ALL`], and each can
/// be culled by its neighbour.
pub fn is_cube(facets: &[Facet]) -> bool {
    let is_side = |(facet, face): (&Facet, Face)| {
        facet.face == face
            && facet.is_whole_side()
            && facet.hidden_by.is_some_and(|(neighbour, _)| neighbour == face)
    };
    facets.len() == 6 && facets.iter().zip(Face::ALL).all(is_side)
}

/// Rounds a position to 1/4096 of a block.
pub fn snap(point: Vec3) -> Vec3 {
    (point * 4096.0).round() / 4096.0
}

/// One corner of the box from `low` to `high`. The bits of `ends` select it, as in [`BOX_CORNERS`].
pub fn box_corner([low, high]: [Vec3; 2], ends: u8) -> Vec3 {
    Vec3::select(BVec3::new(ends & 1 != 0, ends & 2 != 0, ends & 4 != 0), high, low)
}

/// The area of each side of a cell that `facets` cover together, in the order of [`Face::ALL`].
pub(super) fn outlines<'a>(facets: impl Iterator<Item = &'a Facet>) -> [FaceCoverage; 6] {
    let mut sides = [FaceCoverage::default(); 6];
    for facet in facets.filter(|facet| facet.is_flush) {
        let side = &mut sides[facet.face as usize];
        *side = side.combine(coverage(facet), |a, b| a | b);
    }
    sides
}

/// The area of each side of a cell that `facets` cover opaquely. That part of the neighbouring
/// block's face is hidden.
pub fn opaque_coverage(facets: &[Facet]) -> [FaceCoverage; 6] {
    outlines(facets.iter().filter(|facet| facet.alpha == AlphaMode::Solid))
}

/// Moves a facet along its normal by `distance` blocks.
pub fn lift(facet: &mut Facet, distance: f32) {
    let offset = facet.normal() * distance;
    for corner in &mut facet.corners {
        *corner += offset;
    }
}

/// Turns the six sides of a cube into a fluid's seven facets: the sides of a full cell, and then
/// the top surface of still fluid. The sides and the bottom are slightly inside the cell, behind
/// the faces of any block that stands in the fluid.
pub fn fluid_facets(mut sides: Vec<Facet>) -> Vec<Facet> {
    let mut surface = sides[Face::PosY as usize].clone();
    lift(&mut surface, -f32::from(Fluid::SOURCE_DROP) / 9.0);
    for side in sides.iter_mut().filter(|side| side.face != Face::PosY) {
        lift(side, -Z_FIGHT_OFFSET);
    }
    sides.push(surface);
    sides
}
