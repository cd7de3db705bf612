//! Bakes a block model into facets: textured quads, rotated as the block's state asks.
//!
//! Each side of each element becomes one facet.

use bitvox_mesh::geometry::{
    BOX_CORNERS, EPSILON, FaceMaterial, Z_FIGHT_OFFSET, box_corner, is_cube, lift, nearest_face,
    new_facet, projected, snap, texture_axes,
};
use bitvox_mesh::{AlphaMode, Face, Facet};
use glam::{Affine3A, IVec3, Mat3A, Vec2, Vec3, Vec3A};

use super::definition::{Element, ModelVariant, Side};

/// How far a corner may be outside its cell, in blocks. Corners that a rotation about a distant
/// pivot moves further out are clamped to this distance.
const MAX_OVERHANG: f32 = 2.0;

/// The rotation of a model variant about the middle of its block.
struct Rotation(Mat3A);

impl Rotation {
    fn new(variant: &ModelVariant) -> Self {
        let quarter_turns = [
            Mat3A::from_cols(Vec3A::X, Vec3A::NEG_Z, Vec3A::Y),
            Mat3A::from_cols(Vec3A::Z, Vec3A::Y, Vec3A::NEG_X),
            Mat3A::from_cols(Vec3A::NEG_Y, Vec3A::X, Vec3A::Z),
        ];
        let mut matrix = Mat3A::IDENTITY;
        for (quarter_turn, count) in quarter_turns.into_iter().zip(variant.turns) {
            for _ in 0..count {
                matrix = quarter_turn * matrix;
            }
        }
        Self(matrix)
    }

    fn face(&self, face: Face) -> Face {
        nearest_face(self.0 * IVec3::from(face.normal()).as_vec3())
    }

    /// One corner of an element after the element's own transform and then this rotation, in
    /// blocks.
    fn corner(&self, element: &Element, ends: u8) -> Vec3 {
        let point = box_corner([element.from, element.to], ends);
        let point = element.transform.unwrap_or(Affine3A::IDENTITY).transform_point3a(point.into());
        // The rounding below removes the floating-point error of a rotation by a right angle.
        let turned = (self.0 * (point / 16.0 - 0.5) + 0.5)
            .clamp(Vec3A::splat(-MAX_OVERHANG), Vec3A::splat(1.0 + MAX_OVERHANG));
        snap(turned.into())
    }
}

/// The texture coordinates of a side's corners. `uv_lock` is the model's rotation if the variant
/// has `uvlock`.
fn uvs(element: &Element, face: Face, side: &Side, uv_lock: Option<&Rotation>) -> [Vec2; 4] {
    let [left, top, right, bottom] =
        side.uv.map(|uv| uv.map(|sixteenths| sixteenths / 16.0)).unwrap_or_else(|| {
            let [first, _, last, _] = BOX_CORNERS[face as usize]
                .map(|ends| projected(face, box_corner([element.from, element.to], ends) / 16.0));
            [first.x, first.y, last.x, last.y]
        });
    let mut uvs = [[left, top], [left, bottom], [right, bottom], [right, top]].map(Vec2::from);
    uvs.rotate_left(usize::from(side.turns % 4));
    // With `uvlock`, each point is rotated with the model, and then takes the texture coordinates
    // that a whole, unrotated cube has at that position.
    let Some(rotation) = uv_lock else { return uvs };
    let [right, down] = texture_axes(face);
    uvs.map(|uv| {
        projected(
            rotation.face(face),
            rotation.0 * (right * (uv.x - 0.5) + down * (uv.y - 0.5)) + 0.5,
        )
    })
}

/// Makes each facet that coincides with the one before it an overlay texture on that one, if that
/// makes the model an opaque cube, as with a grass block.
fn merge_overlays(facets: Vec<Facet>) -> Vec<Facet> {
    if facets.len() > 12 {
        return facets;
    }
    let mut merged = facets.clone();
    merged.dedup_by(|upper, lower| {
        let fits =
            (upper.corners, upper.uvs) == (lower.corners, lower.uvs) && lower.overlay.is_none();
        if fits {
            lower.overlay = Some(upper.paint);
        }
        fits
    });
    let is_solid = merged.iter().all(|facet| facet.alpha == AlphaMode::Solid);
    if is_solid && is_cube(&merged) { merged } else { facets }
}

/// Bakes a model variant into facets, sorted by face. `material` gives the surface of each side.
pub(super) fn facets(
    variant: &ModelVariant,
    mut material: impl FnMut(&Element, &Side) -> FaceMaterial,
) -> Vec<Facet> {
    let rotation = Rotation::new(variant);
    let mut facets = Vec::new();
    for element in &variant.model.elements {
        for (face, side) in Face::ALL.into_iter().zip(&element.sides) {
            let Some(side) = side else { continue };
            let corners @ [a, b, c, d] =
                BOX_CORNERS[face as usize].map(|ends| rotation.corner(element, ends));
            if (c - a).cross(d - b).length() > EPSILON * EPSILON {
                let uvs = uvs(element, face, side, variant.locks_uv.then_some(&rotation));
                let cull = side.cull.map(|cull| rotation.face(cull));
                let mut facet = new_facet(corners, uvs, cull, material(element, side));
                // The two sides of a flat element must not coincide, or a path tracer renders them
                // black.
                let is_sheet = element.from[face.axis()] == element.to[face.axis()]
                    && element.sides[face.opposite() as usize].is_some();
                lift(&mut facet, if is_sheet { 0.25 * Z_FIGHT_OFFSET } else { 0.0 });
                facets.push(facet);
            }
        }
    }
    facets.sort_by_key(|facet| facet.face);
    merge_overlays(facets)
}

/// The bounding box of each element that is not flat. A box is given as its lowest and highest
/// corners, in blocks, and is clipped to the cell.
pub(super) fn boxes(variant: &ModelVariant) -> Vec<[Vec3; 2]> {
    let rotation = Rotation::new(variant);
    let bounds = |element: &Element| {
        [Vec3::min, Vec3::max].map(|pick| {
            let corners = (1..8).map(|ends| rotation.corner(element, ends));
            corners.fold(rotation.corner(element, 0), pick).clamp(Vec3::ZERO, Vec3::ONE)
        })
    };
    let solids = variant
        .model
        .elements
        .iter()
        .filter(|element| (element.to - element.from).min_element() > 0.25);
    solids.map(bounds).filter(|[low, high]| high.cmpgt(*low).all()).collect()
}
