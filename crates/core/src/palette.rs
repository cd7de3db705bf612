//! The colours and surface properties of materials.

use std::ops::Index;
use std::sync::Arc;

use bitvox_mesh::{Block, FluidBodies, Id, Mesher, PaddedChunk, srgb_bytes_to_linear};
use glam::IVec4;
use strum::VariantArray;

/// The procedural texture that the shader draws on a material. It repeats for each voxel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, VariantArray)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Pattern {
    /// One flat colour.
    #[default]
    Plain,
    /// Fine grains.
    Grain,
    /// Grains, and horizontal strata.
    Rock,
    /// Coarse, uneven patches.
    Foliage,
    /// Vertical streaks.
    Bark,
    /// Ripples and reflections, and a tint that grows with depth.
    Water,
    /// Glass: reflections, and an outline round each voxel.
    Pane,
    /// Grass: fine grains, with earth on the lower part of the sides and plants on top.
    Turf,
}

/// How one material looks. To classify a material, call methods such as
/// [`is_water`](Self::is_water) and do not compare the fields.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Appearance {
    /// Red, green and blue, in sRGB.
    pub colour: [u8; 3],
    /// The fraction of light that a face blocks, from 0 to 1.
    pub opacity: f32,
    /// The light given off, as a multiple of the colour.
    pub emission: f32,
    /// How metallic the surface is, from 0 to 1. Only exported files use it, not the renderer.
    pub metal: f32,
    /// The surface's roughness, from 0 (a mirror) to 1. Only exported files use it.
    pub roughness: f32,
    /// The procedural texture on the material's faces.
    pub pattern: Pattern,
}

impl Appearance {
    /// The opacity of Minecraft water at every LOD level. The renderer makes deeper water more
    /// opaque.
    pub const WATER_OPACITY: f32 = 0.4;

    /// An opaque, rough material that gives off no light.
    pub const fn matte(colour: [u8; 3], pattern: Pattern) -> Self {
        Self { colour, opacity: 1.0, emission: 0.0, metal: 0.0, roughness: 1.0, pattern }
    }

    /// Whether light passes through the material, as it does through glass and water.
    #[inline]
    pub fn is_translucent(&self) -> bool {
        self.opacity < 1.0
    }

    /// Whether the material gives off light.
    #[inline]
    pub fn is_emissive(&self) -> bool {
        self.emission > 0.0
    }

    /// Whether the material is water: the player can swim in it, and its tint grows with depth.
    #[inline]
    pub fn is_water(&self) -> bool {
        self.pattern == Pattern::Water
    }

    /// The kind of material as a word: `glass`, `emissive`, `metal`, `glossy` or `matte`.
    pub fn kind(&self) -> &'static str {
        if self.is_translucent() {
            "glass"
        } else if self.is_emissive() {
            "emissive"
        } else if self.metal != 0.0 {
            "metal"
        } else if self.roughness == 1.0 {
            "matte"
        } else {
            "glossy"
        }
    }

    /// The colour and the opacity as a point, so that materials which look alike are near each other.
    /// Every translucent material is far from every opaque one.
    #[inline]
    pub fn colour_point(&self) -> IVec4 {
        let [red, green, blue] = self.colour.map(i32::from);
        let opacity = if self.is_translucent() { (255.0 * self.opacity) as i32 } else { 1024 };
        IVec4::new(red, green, blue, opacity)
    }

    /// The material's colour in linear RGB.
    #[inline]
    pub fn linear_colour(&self) -> [f32; 3] {
        srgb_bytes_to_linear(self.colour).into()
    }
}

/// The appearance of each material. It is cheap to clone.
///
/// Most palettes have 256 materials, so that a cell is a byte. A *wide* palette has up to 65,536, which are
/// plain colours with an opacity. Its first 256 stand in for the rest wherever only a byte fits: in caps,
/// in light and in `.vox` files.
#[derive(Clone, Debug, PartialEq)]
pub struct Palette {
    appearances: Arc<[Appearance]>,
    /// For each material, the nearest of the first 256.
    narrowed: Arc<[u8]>,
}

impl Palette {
    /// The number of materials in a palette that is not wide.
    pub const NARROW_LEN: usize = 256;

    /// Makes a palette, and fills it up to 256 materials with black. The first is air.
    pub fn new(appearances: impl IntoIterator<Item = Appearance>) -> Self {
        let mut appearances = Vec::from_iter(appearances.into_iter().take(1 << u16::BITS));
        let black = Appearance::matte([0; 3], Pattern::Plain);
        appearances.resize(appearances.len().max(Self::NARROW_LEN), black);
        let (narrow, wide) = appearances.split_at(Self::NARROW_LEN);
        let points = Vec::from_iter(narrow.iter().map(Appearance::colour_point));
        let nearest = |appearance: &Appearance| {
            let point = appearance.colour_point();
            (1..=u8::MAX).min_by_key(|&other| points[usize::from(other)].distance_squared(point))
        };
        let narrowed = (0..=u8::MAX).chain(wide.iter().filter_map(nearest)).collect();
        Self { appearances: appearances.into(), narrowed }
    }

    /// The appearance of each material.
    #[inline]
    pub fn appearances(&self) -> &[Appearance] {
        &self.appearances
    }

    /// The appearances of the first 256 materials, to change.
    pub fn narrow_mut(&mut self) -> &mut [Appearance] {
        &mut Arc::make_mut(&mut self.appearances)[..Self::NARROW_LEN]
    }

    /// Whether there are more than 256 materials.
    #[inline]
    pub fn is_wide(&self) -> bool {
        self.appearances.len() > Self::NARROW_LEN
    }

    /// Whether two palettes are unchanged clones of each other. Unlike `==`, it takes no time.
    pub fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.appearances, &other.appearances)
    }

    /// The material among the first 256 that looks most like `material`.
    #[inline]
    pub fn narrow(&self, material: u16) -> u8 {
        self.narrowed[usize::from(material)]
    }

    /// Fills `chunk` with the [`narrow`](Self::narrow) material of each of a wide chunk's cells.
    pub fn narrow_chunk(&self, cells: &[u16], chunk: &mut PaddedChunk) {
        for (narrow, &material) in chunk.as_bytes_mut().iter_mut().zip(cells) {
            *narrow = self.narrow(material);
        }
    }

    /// Tells a mesher which materials are translucent.
    pub fn set_up(&self, mesher: Mesher) -> Mesher {
        if !self.is_wide() {
            return mesher.with_translucent(self.translucent());
        }
        mesher.with_blocks(|material| match self.appearances.get(usize::from(material)) {
            _ if material == 0 => Block::Air,
            Some(appearance) if appearance.is_translucent() => Block::Translucent,
            _ => Block::Opaque,
        })
    }

    /// Groups all water materials into one fluid body, so that no faces are left between them.
    pub fn water_bodies(&self) -> FluidBodies {
        FluidBodies(std::array::from_fn(|material| self.appearances[material].is_water().into()))
    }

    /// The materials among the first 256 that light passes through.
    #[inline]
    pub fn translucent(&self) -> impl Iterator<Item = u8> {
        (1..=u8::MAX).filter(|&material| self[material].is_translucent())
    }
}

impl<M: Id> Index<M> for Palette {
    type Output = Appearance;

    #[inline]
    fn index(&self, material: M) -> &Appearance {
        &self.appearances[usize::from(material.into())]
    }
}
