//! What a table holds for one block id: its class, shape, light and collision boxes.

use std::ops::Range;
use std::sync::Arc;

use glam::{IVec3, Vec3};

use super::facet::{AlphaMode, FaceCoverage, Facet};
use super::geometry::is_cube;
use crate::Face;

/// A fluid's index among those of its table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Fluid(pub u8);

impl Fluid {
    /// Water, in a Minecraft catalogue.
    pub const WATER: Self = Self(0);
    /// Lava, in a Minecraft catalogue.
    pub const LAVA: Self = Self(1);

    /// How many ninths of a block the surface of a source block is below the top of its cell.
    pub const SOURCE_DROP: u8 = 1;

    /// The sorted id of the fluid's source block.
    #[inline]
    pub const fn id(self) -> u16 {
        1 + self.0 as u16
    }
}

/// How a block is meshed. Ids are numbered class by class in this order, so that a few vector
/// compares classify a whole chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum BlockClass {
    /// Empty space, which has id 0.
    Air,
    /// The source block of a [`Fluid`].
    Source,
    /// A see-through cube with no faces towards blocks of its own id.
    Glass,
    /// A see-through cube, such as leaves. Its faces towards blocks of its own id are drawn when
    /// the camera is close.
    Lattice,
    /// A fluid where it flows, or a shaped block that stands in one.
    Wet,
    /// Any other block that is not an opaque cube. It may have no faces.
    Shape,
    /// A whole cube that hides what it touches.
    Opaque,
}

impl BlockClass {
    /// The number of classes.
    pub(super) const COUNT: usize = Self::Opaque as usize + 1;
}

/// How a block obstructs sky light and lamp light.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum LightBlocking {
    /// Light passes freely.
    Clear,
    /// Light spreads through the block, but cells below it do not count as under open sky.
    Canopy,
    /// Light enters and leaves through the sides that the block does not cover, as with a slab. Cells
    /// below it do not count as under open sky.
    Bulky,
    /// The block stops light.
    Solid,
}

/// The alternative shapes of one part of a block. A hash of the block's position picks one.
///
/// Each shape has a weight and a range in its table's facets. The facets in a range are sorted
/// by direction.
pub type Variants = Arc<[(u32, Range<u32>)]>;

/// The properties of one block id. Block states with the same appearance and light share an entry.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct BlockEntry {
    /// How the block is meshed.
    pub class: BlockClass,
    /// The parts of the block's model. A whole cube has one part, with six facets in each variant.
    pub parts: Vec<Variants>,
    /// The fluid that the block is or stands in, and how many ninths of a block that fluid's
    /// surface is below the top of the cell.
    pub fluid: Option<(Fluid, u8)>,
    /// The area that the block hides on each side of its cell, in the order of [`Face::ALL`].
    pub covers: [FaceCoverage; 6],
    /// Bit `face as u8` is set if the block hides all of that side of its cell.
    pub full_sides: u8,
    /// Neighbouring blocks with the same group hide one another's faces, as glass panes do.
    pub cull_group: Option<u32>,
    /// The light that the block emits: its level from 0 to 15, and its colour in sRGB.
    pub lamp: (u8, [u8; 3]),
    /// How the block obstructs light.
    pub light_blocking: LightBlocking,
    /// The minimum and maximum corners of each box of the block's shape, all within its cell.
    pub boxes: Vec<[Vec3; 2]>,
    /// Whether a player can walk through the block's boxes.
    pub is_passable: bool,
}

/// The properties of a block that its shape does not show.
#[derive(Clone, Copy, Default)]
pub struct BlockTraits {
    /// As [`BlockEntry::fluid`].
    pub fluid: Option<(Fluid, u8)>,
    /// Whether the block is the source block of its fluid.
    pub is_source: bool,
    /// Whether a cut-out cube has no faces towards blocks of its own id.
    pub is_glass: bool,
    /// Whether the block shades the cells below it from the open sky.
    pub is_leaves: bool,
    /// Whether the block may count as air, unless it emits light or stands in a fluid.
    pub is_invisible: bool,
    /// Whether a player can walk through the block, unless it is an opaque cube.
    pub is_passable: bool,
    /// As [`BlockEntry::cull_group`].
    pub cull_group: Option<u32>,
    /// As [`BlockEntry::lamp`].
    pub lamp: (u8, [u8; 3]),
}

/// If `parts` are a whole cube in every variant, returns the alpha mode of its most transparent
/// side.
fn cube_alpha(parts: &[Variants], facets: &[Facet]) -> Option<AlphaMode> {
    let [variants] = parts else { return None };
    let cubes = variants.iter().map(|(_, range)| &facets[range.start as usize..range.end as usize]);
    if !cubes.clone().all(is_cube) {
        return None;
    }
    cubes.flatten().map(|facet| facet.alpha).max()
}

/// Chooses the class of a block whose `parts` refer to `facets`.
fn choose_class(parts: &[Variants], facets: &[Facet], traits: &BlockTraits) -> BlockClass {
    match (traits.fluid, cube_alpha(parts, facets)) {
        (_, Some(AlphaMode::Solid)) => BlockClass::Opaque,
        (Some(_), _) if traits.is_source => BlockClass::Source,
        (Some(_), _) => BlockClass::Wet,
        // The mesher gives a merged quad one texture, so a transparent cube with several variants
        // must have the class `Shape`, and not be meshed as a cube.
        (None, Some(alpha)) if parts[0].len() == 1 => {
            if traits.is_glass || alpha == AlphaMode::Blended {
                BlockClass::Glass
            } else {
                BlockClass::Lattice
            }
        }
        _ if traits.is_invisible && traits.lamp.0 == 0 => BlockClass::Air,
        _ => BlockClass::Shape,
    }
}

impl BlockEntry {
    /// Builds an entry, and derives its class and how it blocks light. `parts` refer to `facets`.
    pub fn new(
        parts: Vec<Variants>,
        facets: &[Facet],
        covers: [FaceCoverage; 6],
        boxes: Vec<[Vec3; 2]>,
        traits: BlockTraits,
    ) -> Self {
        let class = choose_class(&parts, facets, &traits);
        let is_full = |side: usize| covers[side] == FaceCoverage::FULL;
        let mut entry = Self {
            class,
            parts,
            fluid: traits.fluid,
            covers,
            full_sides: (0..6).map(|side| u8::from(is_full(side)) << side).sum(),
            cull_group: traits.cull_group,
            lamp: traits.lamp,
            light_blocking: LightBlocking::Clear,
            boxes,
            is_passable: traits.is_passable && class != BlockClass::Opaque,
        };
        entry.light_blocking = match entry.full_sides {
            _ if traits.is_leaves => LightBlocking::Canopy,
            0b11_1111 => LightBlocking::Solid,
            1.. if entry.volume() > 0.4 => LightBlocking::Bulky,
            _ => LightBlocking::Clear,
        };
        entry
    }

    /// The total volume of the block's boxes, where a whole cell is 1.
    pub fn volume(&self) -> f32 {
        self.boxes.iter().map(|&[low, high]| (high - low).element_product()).sum()
    }

    /// The indices of the block's facets at the world position `at`. A hash of that position picks
    /// each part's variant.
    pub fn facets(&self, at: IVec3) -> impl Iterator<Item = u32> {
        let spread = at.as_uvec3().wrapping_mul([0x9e37_79b1, 0x85eb_ca77, 0xc2b2_ae3d].into());
        let sum = spread.x.wrapping_add(spread.y).wrapping_add(spread.z);
        let hash = (sum ^ sum >> 15).wrapping_mul(0x2c1b_3c6d) >> 8;
        self.parts.iter().flat_map(move |variants| {
            let mut left = match variants.len() {
                1 => 0,
                _ => {
                    u64::from(hash)
                        % variants.iter().map(|variant| u64::from(variant.0)).sum::<u64>()
                }
            };
            let is_chosen = |(weight, _): &&(u32, _)| {
                left.checked_sub((*weight).into()).inspect(|&rest| left = rest).is_none()
            };
            variants.iter().find(is_chosen).map_or(0..0, |variant| variant.1.clone())
        })
    }

    /// The index of the facet on one side of a whole cube, in its first variant.
    #[inline]
    pub fn side(&self, face: Face) -> u32 {
        self.parts[0][0].1.start + face as u32
    }
}
