//! One block state, baked and ready to be added to a catalogue.

use std::ops::{Deref, Range};
use std::sync::{Arc, LazyLock};

use bitvox_mesh::BlockEntry;

/// The materials of a source's palette that stand for a block where it has no texture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct BlockMaterials {
    /// The material nearest to the block's mean colour. It is air only if the block is invisible.
    pub nearest: u8,
    /// The block's material at a coarse level of detail, before it is tinted. There a block is either a
    /// cube or air.
    pub far: u8,
}

/// A block's materials, which are chosen when they are first needed. Choosing them takes a palette,
/// which is slow to make and which an export of textured blocks never needs.
#[derive(Clone)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(from = "BlockMaterials", into = "BlockMaterials")
)]
pub struct LazyMaterials(Arc<LazyLock<BlockMaterials, ChooseMaterials>>);

type ChooseMaterials = Box<dyn FnOnce() -> BlockMaterials + Send>;

impl LazyMaterials {
    /// Materials that `choose` gives on first use.
    pub fn new(choose: impl FnOnce() -> BlockMaterials + Send + 'static) -> Self {
        Self(Arc::new(LazyLock::new(Box::new(choose))))
    }
}

impl Deref for LazyMaterials {
    type Target = BlockMaterials;

    #[inline]
    fn deref(&self) -> &BlockMaterials {
        &self.0
    }
}

impl From<BlockMaterials> for LazyMaterials {
    fn from(materials: BlockMaterials) -> Self {
        Self::new(move || materials)
    }
}

impl From<LazyMaterials> for BlockMaterials {
    fn from(materials: LazyMaterials) -> Self {
        *materials
    }
}

/// Everything about one block state but its facets and sprites. It refers to those by their indices in
/// lists that come with it.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct BakedBlock {
    /// The state as text, such as `minecraft:oak_stairs[facing=east,half=top]`. It identifies the block
    /// in every catalogue that was baked from the same packs.
    pub state: Arc<str>,
    /// The block's shape, light and collision boxes.
    pub entry: BlockEntry,
    /// For the source block of a fluid, the seven facets of that fluid. Otherwise empty.
    pub fluid_facets: Range<u32>,
    /// Whether the block counts as a voxel. One that only emits light does not.
    pub is_visible: bool,
    /// The block's materials.
    pub materials: LazyMaterials,
}

impl BakedBlock {
    /// Each range of facets that the block refers to.
    pub fn facet_ranges(&self) -> impl Iterator<Item = Range<u32>> {
        let variants = self.entry.parts.iter().flat_map(|variants| variants.iter());
        variants.map(|(_, facets)| facets.clone()).chain([self.fluid_facets.clone()])
    }
}
