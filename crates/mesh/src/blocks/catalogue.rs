//! The block catalogue: a table of blocks, with the textures and tints that its facets refer to.

use std::ops::{Deref, Index};
use std::sync::Arc;

use super::entry::{BlockClass, BlockEntry};
use super::facet::{AlphaMode, Tint};
use super::image::Image;
use super::table::BlockTable;
use crate::{AIR, Face};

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
    /// The blocks. Their ids are already sorted by [`BlockClass`].
    pub table: BlockTable,
    /// The index of each block's first facet, with the block's name, in ascending order of index.
    pub owners: Vec<(u32, String)>,
    /// The textures that facets refer to.
    pub sprites: Vec<Sprite>,
    /// For each climate (a biome's set of tints), the sRGB colours of grass, leaves and water.
    pub climates: Vec<[[u8; 3]; 3]>,
    /// For each block id, the material that stands for it at a coarse level of detail, where a
    /// block is either a cube or air.
    pub far_materials: Vec<u8>,
    /// For each climate, a table from each of the `far_materials` to its tinted material.
    pub far_tints: Vec<[u8; 256]>,
}

impl Catalogue {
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

impl Deref for Catalogue {
    type Target = BlockTable;

    #[inline]
    fn deref(&self) -> &BlockTable {
        &self.table
    }
}

impl Index<u16> for Catalogue {
    type Output = BlockEntry;

    #[inline]
    fn index(&self, id: u16) -> &BlockEntry {
        self.table.sorted_entry(id)
    }
}
