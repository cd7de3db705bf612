//! The faces that are not sides of opaque cubes, in the form in which `traversal.wgsl` tests them.
//!
//! A face is a parallelogram or a triangle, in the coordinates of its cell. It has four texels:
//!
//! | Texel | Words |
//! |---|---|
//! | 0 | Its plane: the unit normal, and the normal's dot product with any point of the face |
//! | 1, 2 | Two rows of a matrix, which give how far a point is along each of the face's edges, from 0 to 1 |
//! | 3 | Its surface word. Then its texture coordinates at its first corner, and their change along each edge. A side of a cell of glass has its colour and opacity as four bytes instead |

use bitvox_core::Appearance;
use bitvox_mesh::{AlphaMode, Face, Facet, Patch, SurfaceKind};
use glam::{IVec3, Vec2, Vec3, Vec4};

use super::Texel;

// The flags of a surface word. Its low 20 bits are a material, a block id or a facet.
pub(super) const IS_BLOCK: u32 = 1 << 20;
pub(super) const IS_FACET: u32 = 1 << 21;
pub(super) const IS_TRIANGLE: u32 = 1 << 22;
pub(super) const IS_TWO_SIDED: u32 = 1 << 23;
pub(super) const IS_CUTOUT: u32 = 1 << 24;
pub(super) const IS_TRANSLUCENT: u32 = 1 << 25;
pub(super) const IS_WATER: u32 = 1 << 26;

/// A face is this much larger than it should be, as a share of its edges, so that no ray slips between two.
const OVERLAP: f32 = 1e-5;
/// A face that reaches less far than this out of its cell does not count as overhanging.
const MAX_SLACK: f32 = 0.005;

/// One face, in the coordinates of a cell.
#[derive(Clone, Copy)]
pub(super) struct TracedFace {
    /// A corner, and the two corners next to it, counter-clockwise.
    corners: [Vec3; 3],
    uvs: [Vec2; 3],
    surface: u32,
    /// For a side of a cell, its linear colour and its opacity.
    glass: Option<[u8; 4]>,
}

impl TracedFace {
    /// One side of a cell of glass or water. It can also be hit from inside if `borders_air`.
    pub fn of_translucent_cell(
        face: Face,
        material: u16,
        appearance: &Appearance,
        borders_air: bool,
    ) -> Self {
        let normal = IVec3::from(face.normal()).as_vec3();
        let [u, v] = [Vec3::X, Vec3::Y].map(|axis| Vec3::from(face.to_xyz(axis.x, axis.y, 0.0)));
        let [u, v] = if u.cross(v).dot(normal) > 0.0 { [u, v] } else { [v, u] };
        let corner = normal.max(Vec3::ZERO);
        let colour = Vec3::from(appearance.linear_colour()).extend(appearance.opacity);
        let glass = Some(colour.to_array().map(|part| (255.0 * part).round() as u8));
        let mut surface = u32::from(material) | IS_TRANSLUCENT;
        if borders_air {
            surface |= IS_TWO_SIDED;
        }
        if appearance.is_water() {
            surface |= IS_WATER;
        }
        Self { corners: [corner, corner + u, corner + v], uvs: [Vec2::ZERO; 3], surface, glass }
    }

    /// The one or two faces that a patch has in each of its cells.
    pub fn of_patch(patch: Patch, facet: &Facet) -> Vec<Self> {
        let patch = patch.split_into_cells(facet).next().unwrap_or(patch);
        let cell = Vec3::from(patch.voxel().map(f32::from));
        let corners = patch.corners(facet);
        // A position in the chunk has lost a few bits, which would keep equal faces from being shared.
        let position = |nth: usize| ((corners[nth].position - cell) * 16_384.0).round() / 16_384.0;
        let surface = patch.facet() as u32
            | IS_FACET
            | match facet.alpha {
                _ if facet.surface == SurfaceKind::Water => {
                    IS_TRANSLUCENT | IS_WATER | IS_TWO_SIDED
                }
                AlphaMode::Solid => 0,
                AlphaMode::Cutout => IS_CUTOUT,
                AlphaMode::Blended => IS_TRANSLUCENT,
            };
        let face = |order: [usize; 3], flags| Self {
            corners: order.map(position),
            uvs: order.map(|nth| corners[nth].uv),
            surface: surface | flags,
            glass: None,
        };
        if (position(0) + position(2)).abs_diff_eq(position(1) + position(3), 1e-3) {
            vec![face([0, 1, 3], 0)]
        } else {
            vec![face([0, 1, 3], IS_TRIANGLE), face([2, 3, 1], IS_TRIANGLE)]
        }
    }

    /// The first and the last of the cells that the face is in, relative to its own.
    pub fn cells(&self) -> [IVec3; 2] {
        let [a, b, c] = self.corners;
        let d = if self.surface & IS_TRIANGLE == 0 { b + c - a } else { a };
        let low = (a.min(b).min(c).min(d) + MAX_SLACK).floor().as_ivec3();
        let last = (a.max(b).max(c).max(d) - MAX_SLACK).floor().as_ivec3();
        // A face that lies in a side of its cell belongs to that cell.
        let own = IVec3::ZERO.clamp(low.min(last), low.max(last));
        let is_flat = low.cmpgt(last);
        [IVec3::select(is_flat, own, low), IVec3::select(is_flat, own, last)]
    }

    /// The face's texels, as the cell at `offset` from its own lists it. `None` if it has no area.
    pub fn texels(&self, offset: IVec3) -> Option<[Texel; 4]> {
        let [corner, second, third] = self.corners.map(|corner| corner - offset.as_vec3());
        let [u, v] = [second - corner, third - corner];
        let area = u.cross(v).length();
        let normal = u.cross(v).try_normalize()?;
        let row = |across: Vec3| {
            let along = across / area * (1.0 - 2.0 * OVERLAP);
            along.extend(OVERLAP - along.dot(corner))
        };
        let bits = |floats: Vec4| floats.to_array().map(f32::to_bits);
        let fixed_point = |uv: Vec2| {
            let [low, high] =
                (uv * 4096.0).round().to_array().map(|part| u32::from(part as i16 as u16));
            low | high << 16
        };
        let [uv, second_uv, third_uv] = self.uvs;
        Some([
            bits(normal.extend(normal.dot(corner))),
            bits(row(v.cross(normal))),
            bits(row(normal.cross(u))),
            [
                self.surface,
                self.glass.map_or(fixed_point(uv), u32::from_le_bytes),
                fixed_point(second_uv - uv),
                fixed_point(third_uv - uv),
            ],
        ])
    }
}
