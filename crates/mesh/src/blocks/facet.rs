//! Facets: the textured faces that block models are made of.

use glam::{Vec2, Vec3};

use crate::Face;

/// The colour that a texture is multiplied by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Tint {
    /// No tint: the texture is multiplied by white.
    None,
    /// The climate's colour of grass.
    Grass,
    /// The climate's colour of leaves.
    Foliage,
    /// The climate's colour of water.
    Water,
    /// A fixed sRGB tint, which no climate changes.
    Fixed([u8; 3]),
}

impl Tint {
    /// `Ok` with the tint's index among a climate's three colours, or `Err` with its sRGB colour if
    /// it does not depend on the climate.
    #[inline]
    pub fn climate_index(self) -> Result<usize, [u8; 3]> {
        match self {
            Self::Grass => Ok(0),
            Self::Foliage => Ok(1),
            Self::Water => Ok(2),
            Self::None => Err([u8::MAX; 3]),
            Self::Fixed(colour) => Err(colour),
        }
    }
}

/// How a texture's alpha channel is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum AlphaMode {
    /// Every texel is opaque.
    Solid,
    /// Each texel is either opaque or a hole (alpha testing).
    Cutout,
    /// Texels are partly transparent (alpha blending).
    Blended,
}

/// A tinted texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Paint {
    /// The texture's index in the catalogue's sprites.
    pub sprite: u16,
    /// The colour that the texture is multiplied by.
    pub tint: Tint,
}

/// The kind of surface that a facet belongs to, where that changes its lighting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum SurfaceKind {
    /// An ordinary surface.
    Plain,
    /// Leaves and plants, which transmit some light.
    Leaf,
    /// Water, which ripples and gets its tint from its depth.
    Water,
}

/// An area of one side of a cell, as a 16×16 bitmap: a row of bits along u for each step along v.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FaceCoverage(pub [u16; 16]);

impl FaceCoverage {
    /// The whole side.
    pub const FULL: Self = Self([u16::MAX; 16]);

    /// The rectangle from `low` to `high`, in sixteenths of a block.
    pub fn from_rect(low: Vec2, high: Vec2) -> Self {
        let [low, high] = [low, high].map(|at| at.clamp(Vec2::ZERO, Vec2::splat(16.0)).as_uvec2());
        let row = ((1u32 << high.x) - 1) & !((1 << low.x) - 1);
        Self(std::array::from_fn(|v| row as u16 * u16::from((low.y..high.y).contains(&(v as u32)))))
    }

    /// Whether this area contains all of `other`.
    #[inline]
    pub fn contains(&self, other: &Self) -> bool {
        self.0.iter().zip(other.0).fold(0, |left, (own, other)| left | other & !own) == 0
    }

    /// Combines two areas row by row with a bitwise operation.
    #[inline]
    pub fn combine(self, other: Self, combine: impl Fn(u16, u16) -> u16) -> Self {
        Self(std::array::from_fn(|v| combine(self.0[v], other.0[v])))
    }
}

/// One flat, textured, four-cornered face of a block model.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Facet {
    /// The corners in blocks, from the lowest corner of the block, counter-clockwise from the
    /// front.
    pub corners: [Vec3; 4],
    /// The corners' texture coordinates, from the top left. The texture repeats outside 0 to 1.
    pub uvs: [Vec2; 4],
    /// The facet's texture and tint.
    pub paint: Paint,
    /// A cut-out texture drawn over `paint`, such as the grass on the side of a grass block.
    pub overlay: Option<Paint>,
    /// The alpha mode of the texture in `paint`.
    pub alpha: AlphaMode,
    /// The kind of surface, for lighting.
    pub surface: SurfaceKind,
    /// How much the facet's bright texels glow, from 0 to 15.
    pub glow: u8,
    /// The axis direction nearest to the facet's normal.
    pub face: Face,
    /// Whether the normal differs from the direction `face`.
    pub is_slanted: bool,
    /// Whether the facet lies on the boundary of its cell, on the side `face`.
    pub is_flush: bool,
    /// The side on which a neighbour can hide the facet, and the area that the neighbour must
    /// cover.
    pub hidden_by: Option<(Face, FaceCoverage)>,
    /// For u and for v, how far the texture coordinates move from one cell to the next.
    ///
    /// It is `Some` only if the facet spans its cell along that axis and its texture tiles with the
    /// cells, so that one stretched facet can stand for a row of them.
    pub repeats: [Option<Vec2>; 2],
}

impl Facet {
    /// The unit normal, which points out of the facet's front.
    #[inline]
    pub fn normal(&self) -> Vec3 {
        let [a, b, c, d] = self.corners;
        (c - a).cross(d - b).normalize_or_zero()
    }

    /// The facet's area, in units of one whole block face.
    #[inline]
    pub fn area(&self) -> f32 {
        let [a, b, c, d] = self.corners;
        0.5 * (c - a).cross(d - b).length()
    }

    /// A corner's position along the u and v axes of the facet's direction.
    #[inline]
    pub fn in_plane(&self, corner: usize) -> Vec2 {
        Vec3::from(self.face.to_plane(self.corners[corner].into())).truncate()
    }

    /// Whether a corner is at the facet's high end along u, and along v.
    #[inline]
    pub fn is_at_high_end(&self, corner: usize) -> [bool; 2] {
        self.in_plane(corner).cmpgt(self.in_plane((corner + 2) % 4)).into()
    }

    /// Whether the facet covers one whole side of its cell, and shows its texture exactly once.
    pub fn is_whole_side(&self) -> bool {
        let is_once = |step: Option<Vec2>| step.is_some_and(|step| step.abs().element_sum() == 1.0);
        let starts_whole = (self.uvs[0] - self.uvs[0].round()).abs().max_element() < 1e-4;
        self.is_flush && starts_whole && self.repeats.into_iter().all(is_once)
    }
}
