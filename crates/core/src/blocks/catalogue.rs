//! The block catalogue: a table of blocks, with the textures and tints that its facets refer to.

use std::ops::{Deref, Index};
use std::sync::Arc;

use bitvox_mesh::{AIR, BlockClass, BlockEntry, BlockTable, Face, Tint};

use super::baked_block::{BakedBlock, BlockMaterials, LazyMaterials};
use super::sprite::Sprite;

/// A fluid has a facet for each side of a full cell, and one for the top surface of still fluid.
pub(super) const FLUID_FACETS: u32 = 7;

/// How one climate (a group of biomes) tints blocks.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ClimateTints {
    /// The sRGB colours of grass, leaves and water.
    pub colours: [[u8; 3]; 3],
    /// The tinted material for each [`far`](BlockMaterials::far) material.
    #[cfg_attr(feature = "serde", serde(with = "bitvox_mesh::raw"))]
    pub far_materials: [u8; 256],
}

/// What a catalogue knows about a block besides its entry in the table. See [`BakedBlock`].
#[derive(Clone)]
pub(super) struct BlockDetails {
    pub id: u16,
    pub state: Arc<str>,
    pub is_visible: bool,
    pub materials: LazyMaterials,
}

/// The shapes, textures and colours of the blocks that a scene has named up to some moment. An id that
/// no block has yet counts as air.
///
/// Ids and the indices of facets and sprites never change, but they depend on the order in which blocks
/// were named. So nothing that is shown, exported or stored may depend on their values.
#[derive(Clone)]
pub struct Catalogue {
    /// The blocks and their facets.
    pub table: BlockTable,
    /// Indexed by [`BlockTable::entry_index`].
    pub(super) details: Vec<BlockDetails>,
    /// The index of the first of a run of facets, with the name of the block that they belong to, in
    /// ascending order of index.
    pub(super) owners: Vec<(u32, Arc<str>)>,
    /// The textures that facets refer to.
    pub sprites: Vec<Arc<Sprite>>,
    /// The longest side that a sprite has, at most. It is halved whenever the sprites outgrow their
    /// memory.
    pub max_sprite_side: u32,
    /// The tints of each climate.
    pub climates: Arc<[ClimateTints]>,
}

impl Catalogue {
    /// A catalogue that has only air.
    pub(super) fn new(climates: Arc<[ClimateTints]>) -> Self {
        let air = BlockDetails {
            id: AIR.into(),
            state: "minecraft:air".into(),
            is_visible: false,
            materials: BlockMaterials::default().into(),
        };
        Self {
            table: BlockTable::growing(),
            details: vec![air],
            owners: Vec::new(),
            sprites: Vec::new(),
            max_sprite_side: Sprite::MAX_SIDE,
            climates,
        }
    }

    /// The id of every block, in the order in which they were added. Air is first.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = u16> {
        self.details.iter().map(|details| details.id)
    }

    #[inline]
    fn details(&self, id: u16) -> &BlockDetails {
        &self.details[self.table.entry_index(id)]
    }

    /// The text of the block state that has an id. See [`BakedBlock::state`].
    pub fn state(&self, id: u16) -> &Arc<str> {
        &self.details(id).state
    }

    /// Whether a block counts as a voxel. Air and blocks that only emit light do not.
    #[inline]
    pub fn is_visible(&self, id: u16) -> bool {
        self.details(id).is_visible
    }

    /// The material nearest to a block's mean colour. It is air only if the block is invisible.
    #[inline]
    pub fn material(&self, id: u16) -> u8 {
        self.details(id).materials.nearest
    }

    /// A block's material at a coarse level of detail, before it is tinted.
    #[inline]
    pub fn far_material(&self, id: u16) -> u8 {
        self.details(id).materials.far
    }

    /// A block in the form that can be added to another catalogue, with this one's facets and sprites.
    pub fn baked(&self, id: u16) -> BakedBlock {
        let BlockDetails { state, is_visible, materials, .. } = self.details(id).clone();
        let entry = self[id].clone();
        let fluid_facets = match (entry.class, entry.fluid) {
            (BlockClass::Source, Some((fluid, _))) => {
                self.first_facet(fluid)..self.first_facet(fluid) + FLUID_FACETS
            }
            _ => 0..0,
        };
        BakedBlock { state, entry, fluid_facets, is_visible, materials }
    }

    /// Whether this catalogue has all of `climates`.
    pub fn has_climates(&self, climates: &[u8]) -> bool {
        climates.iter().all(|&climate| usize::from(climate) < self.climates.len())
    }

    /// The name of the block that a facet belongs to, without the `minecraft` namespace.
    pub fn owner(&self, facet: usize) -> &str {
        &self.owners[self.owners.partition_point(|owner| owner.0 as usize <= facet) - 1].1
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
        self.climates[usize::from(climate)].colour(tint)
    }

    /// The material that surrounds a camera inside block `id`, at a `height` from 0 to 1 in the
    /// cell. `is_deep` says whether there is more fluid above.
    pub fn material_around(&self, id: u16, height: f64, is_deep: bool) -> u8 {
        match (self[id].class, self[id].fluid) {
            (BlockClass::Opaque, _) => self.material(id),
            (_, Some((fluid, drop))) if is_deep || height < 1.0 - f64::from(drop) / 9.0 => {
                self.material(fluid.id())
            }
            _ => AIR,
        }
    }
}

impl ClimateTints {
    /// The sRGB colour of `tint` in this climate.
    #[inline]
    pub fn colour(&self, tint: Tint) -> [u8; 3] {
        match tint.climate_index() {
            Ok(index) => self.colours[index],
            Err(fixed_colour) => fixed_colour,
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
