//! The block catalogue: a table that gives each block id its shape, textures, light and collision
//! boxes.

use std::ops::{Index, Range};
use std::sync::Arc;

use glam::{IVec3, Vec3};

use super::facet::{AlphaMode, FaceCoverage, Facet, Tint};
use super::image::Image;
use crate::{AIR, Block, Face};

/// A kind of fluid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Fluid {
    /// Water, which shaped blocks may stand in (waterlogging).
    Water,
    /// Lava, which is drawn as a solid.
    Lava,
}

impl Fluid {
    /// Every fluid.
    pub const ALL: [Self; 2] = [Self::Water, Self::Lava];

    /// How many ninths of a block the surface of a source block is below the top of its cell.
    pub const SOURCE_DROP: u8 = 1;

    /// The block id of the fluid's source block.
    #[inline]
    pub const fn id(self) -> u16 {
        1 + self as u16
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
    /// Flowing water, or a shaped block that stands in water.
    Wet,
    /// Flowing lava.
    Molten,
    /// Any other block that is not an opaque cube. It may have no faces.
    Shape,
    /// A whole cube that hides what it touches.
    Opaque,
}

/// How a block obstructs sky light and lamp light.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum LightBlocking {
    /// Light passes freely.
    Clear,
    /// Light spreads through the block, but cells below it do not count as under open sky.
    Canopy,
    /// The block stops light, but is itself lit through the sides that it does not cover, as a slab
    /// is.
    Bulky,
    /// The block stops light.
    Solid,
}

/// The alternative shapes of one part of a block. A hash of the block's position picks one.
///
/// Each shape has a weight and a range in [`Catalogue::facets`]. The facets in a range are sorted
/// by direction.
pub type Variants = Arc<[(u32, Range<u32>)]>;

/// Serialises the parts of a [`BlockEntry`] as plain lists. Parts that entries share are
/// duplicated.
#[cfg(feature = "serde")]
mod parts_as_lists {
    use serde::{Deserialize, Deserializer, Serializer};

    use super::Variants;

    pub fn serialize<S: Serializer>(parts: &[Variants], out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(parts.iter().map(|variants| &variants[..]))
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Vec<Variants>, D::Error> {
        Ok(Vec::<Vec<_>>::deserialize(from)?.into_iter().map(Variants::from).collect())
    }
}

/// The properties of one block id. Block states with the same appearance and light share an entry.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct BlockEntry {
    /// How the block is meshed.
    pub class: BlockClass,
    /// The parts of the block's model. A whole cube has one part, with six facets in each variant.
    #[cfg_attr(feature = "serde", serde(with = "parts_as_lists"))]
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
    /// The material nearest to the block's mean colour. It is air only if the block is invisible.
    pub material: u8,
}

impl BlockEntry {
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

/// A named texture.
#[derive(Clone, Debug)]
pub struct Sprite {
    /// The name with its namespace and folder, such as `minecraft:block/stone`.
    pub name: Arc<str>,
    /// The texture's pixels and animation.
    pub image: Image,
    /// Whether the image is opaque, a cut-out or blended.
    pub alpha: AlphaMode,
    /// Whether the texture comes from Minecraft's own jar file.
    pub is_from_game_jar: bool,
}

/// The shapes, textures and colours of every block that a world may contain.
#[derive(Debug)]
pub struct Catalogue {
    /// The blocks, indexed by id and therefore sorted by [`BlockClass`].
    pub entries: Vec<BlockEntry>,
    /// The facets of all blocks. Entries and patches refer to them by index.
    pub facets: Vec<Facet>,
    /// The index of each block's first facet, with the block's name, in ascending order of index.
    pub owners: Vec<(u32, String)>,
    /// The textures that facets refer to.
    pub sprites: Vec<Sprite>,
    /// For each fluid, the index of the first of its seven facets: the six sides of a full cell,
    /// then a flat surface at a source block's level.
    pub fluids: [u32; 2],
    /// For each climate (a biome's set of tints), the sRGB colours of grass, leaves and water.
    pub climates: Vec<[[u8; 3]; 3]>,
    /// For each block id, the material that stands for it at a coarse level of detail, where a
    /// block is either a cube or air.
    pub far_materials: Vec<u8>,
    /// For each climate, a table from each of the `far_materials` to its tinted material.
    pub far_tints: Vec<[u8; 256]>,
}

impl Catalogue {
    /// The lowest id of `class`, or of the next class that has any ids.
    pub fn first_id(&self, class: BlockClass) -> u16 {
        self.entries.partition_point(|entry| entry.class < class) as u16
    }

    /// How the cube mesher treats an id, once [`write_cube_ids`](super::BlockChunk::write_cube_ids)
    /// has replaced the blocks that are not cubes.
    pub fn kind(&self, id: u16) -> Block {
        match self.entries.get(usize::from(id)).map(|entry| entry.class) {
            Some(BlockClass::Air) => Block::Air,
            Some(BlockClass::Source | BlockClass::Glass | BlockClass::Lattice) => {
                Block::Translucent
            }
            _ => Block::Opaque,
        }
    }

    /// Whether all of `ids` and all of `climates` are in range for this catalogue.
    pub fn has_all(&self, ids: &[u16], climates: &[u8]) -> bool {
        ids.iter().max().is_none_or(|&id| usize::from(id) < self.entries.len())
            && climates.iter().all(|&climate| usize::from(climate) < self.climates.len())
    }

    /// The index in [`owners`](Self::owners) of the block that a facet belongs to.
    pub fn owner(&self, facet: usize) -> usize {
        self.owners.partition_point(|owner| owner.0 as usize <= facet) - 1
    }

    /// Whether a block fills one side of its cell, even if it is see-through.
    #[inline]
    pub fn is_sturdy(&self, id: u16, side: Face) -> bool {
        self[id].full_sides >> side as u8 & 1 == 1
            || matches!(self[id].class, BlockClass::Glass | BlockClass::Lattice)
    }

    /// The sRGB colour of `tint` in a climate.
    #[inline]
    pub fn tint(&self, tint: Tint, climate: u8) -> [u8; 3] {
        match tint.climate_index() {
            Ok(index) => self.climates[usize::from(climate)][index],
            Err(fixed_colour) => fixed_colour,
        }
    }

    /// The material that surrounds a camera inside block `id`, at a `height` from 0 to 1 in the
    /// cell. `is_deep` says whether there is more fluid above.
    pub fn material_around(&self, id: u16, height: f64, is_deep: bool) -> u8 {
        match (self[id].class, self[id].fluid) {
            (BlockClass::Opaque, _) => self[id].material,
            (_, Some((fluid, drop))) if is_deep || height < 1.0 - f64::from(drop) / 9.0 => {
                self[fluid.id()].material
            }
            _ => AIR,
        }
    }
}

impl Index<u16> for Catalogue {
    type Output = BlockEntry;

    #[inline]
    fn index(&self, id: u16) -> &BlockEntry {
        &self.entries[usize::from(id)]
    }
}
