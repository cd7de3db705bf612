//! The table that says what each block id is.
//!
//! Inside the table, blocks have *sorted ids*: they are numbered class by class, so that a few
//! vector compares classify a whole chunk. A map leads from the user's ids to those.

use std::fmt;
use std::sync::OnceLock;

use super::vertex_writer::FacetPlan;
use super::{BlockClass, BlockEntry, Facet, Fluid};
use crate::Block;

/// The shape, textures, light and collision of every block id. Build one at start-up, and share it
/// between threads.
///
/// ```
/// use bitvox_mesh::{BlockTable, BlockType, Pass};
///
/// let slab = BlockType::shape().with_box([0.0; 3], [1.0, 0.5, 1.0], [0; 6]);
/// let table = BlockTable::new([
///     BlockType::air(),                                 // id 0
///     BlockType::cube([0; 6]),                          // id 1: stone
///     BlockType::cube([1; 6]).with_pass(Pass::Cutout),  // id 2: leaves
///     BlockType::fluid([2; 6]),                         // id 3: water
///     BlockType::air().with_fluid(3, 4),                // id 4: shallow, flowing water
///     slab.clone(),                                     // id 5
///     slab.with_fluid(3, BlockType::FULL_LEVEL),        // id 6: a slab in water
/// ])?;
/// assert_eq!(table.len(), 7);
/// # Ok::<(), bitvox_mesh::BlockTableError>(())
/// ```
#[derive(Clone)]
pub struct BlockTable {
    /// The blocks, indexed by sorted id. Air is first, and then the source block of each fluid.
    #[doc(hidden)]
    pub entries: Vec<BlockEntry>,
    /// The facets of all blocks. Entries and patches refer to them by index.
    #[doc(hidden)]
    pub facets: Vec<Facet>,
    /// For each fluid, the index of its first facet.
    pub(super) fluids: Vec<u32>,
    /// The sorted id for each of the user's ids, or `None` if the two are the same.
    pub(super) sorted_ids: Option<Vec<u16>>,
    /// For each facet, whether a neighbour of the same id hides it although both are see-through.
    /// Facets past the end are not hidden in that way.
    pub(super) joined_facets: Vec<bool>,
    /// The rows of [`corners`](Self::corners). Like `plans`, they are made on first use, because the
    /// app draws patches and needs neither.
    pub(super) corners: OnceLock<Vec<[u32; 4]>>,
    /// For each facet, how to write its vertices.
    pub(super) plans: OnceLock<Vec<FacetPlan>>,
}

impl BlockTable {
    /// The most blocks in a table.
    pub const MAX_BLOCKS: usize = 65_535;
    /// The most fluids in a table.
    pub const MAX_FLUIDS: usize = 256;
    /// The most faces in a table. A cube or a box has six, a quad has one and a fluid has seven.
    pub const MAX_FACES: usize = 1 << 18;

    /// A table of `entries` that are already sorted by [`BlockEntry::sort`]. `fluids` has the
    /// index of each fluid's first facet.
    #[doc(hidden)]
    pub fn from_sorted(entries: Vec<BlockEntry>, facets: Vec<Facet>, fluids: Vec<u32>) -> Self {
        Self {
            entries,
            facets,
            fluids,
            sorted_ids: None,
            joined_facets: Vec::new(),
            corners: OnceLock::new(),
            plans: OnceLock::new(),
        }
    }

    /// The number of block ids, which is at least 1.
    #[inline]
    #[expect(clippy::len_without_is_empty, reason = "a table is never empty")]
    pub fn len(&self) -> usize {
        self.sorted_ids.as_ref().map_or(self.entries.len(), Vec::len)
    }

    /// How a plain [`Mesher`](crate::Mesher) should treat an id, so that it can mesh just the cubes
    /// of the same chunks, for example for far land. Pass `|id| table.kind(id)` to
    /// [`with_blocks`](crate::Mesher::with_blocks).
    ///
    /// See-through cubes and cells of nothing but fluid are translucent, shapes are custom, and ids
    /// past the end of the table are opaque.
    pub fn kind(&self, id: u16) -> Block {
        let Some(entry) = self.entry(id) else { return Block::Opaque };
        match entry.class {
            BlockClass::Opaque => Block::Opaque,
            BlockClass::Glass | BlockClass::Lattice => Block::Translucent,
            _ if !entry.parts.is_empty() => Block::Custom,
            _ if entry.fluid.is_some() => Block::Translucent,
            _ => Block::Air,
        }
    }

    /// The properties of one of the user's ids, or `None` if the id is past the end of the table.
    #[doc(hidden)]
    #[inline]
    pub fn entry(&self, id: u16) -> Option<&BlockEntry> {
        self.sorted_id(id).map(|sorted_id| self.sorted_entry(sorted_id))
    }

    /// The sorted id for one of the user's ids, or `None` if the id is past the end of the table.
    #[inline]
    pub(crate) fn sorted_id(&self, id: u16) -> Option<u16> {
        match &self.sorted_ids {
            Some(sorted_ids) => sorted_ids.get(usize::from(id)).copied(),
            None => (usize::from(id) < self.entries.len()).then_some(id),
        }
    }

    /// The properties of a sorted id.
    #[inline]
    pub(crate) fn sorted_entry(&self, sorted_id: u16) -> &BlockEntry {
        &self.entries[usize::from(sorted_id)]
    }

    /// The lowest sorted id of `class`, or of the next class that has any ids.
    #[doc(hidden)]
    pub fn first_id(&self, class: BlockClass) -> u16 {
        self.entries.partition_point(|entry| entry.class < class) as u16
    }

    /// The index of the first of a fluid's seven facets: the six sides of a full cell, and then a
    /// flat surface at a source block's level.
    #[doc(hidden)]
    #[inline]
    pub fn first_facet(&self, fluid: Fluid) -> u32 {
        self.fluids[usize::from(fluid.0)]
    }

    /// How the cube mesher treats a sorted id, once the blocks that are not cubes are replaced by
    /// their fluid or by air.
    #[doc(hidden)]
    pub fn cube_kind(&self, sorted_id: u16) -> Block {
        match self.entries.get(usize::from(sorted_id)).map(|entry| entry.class) {
            Some(BlockClass::Air) => Block::Air,
            Some(BlockClass::Source | BlockClass::Glass | BlockClass::Lattice) => {
                Block::Translucent
            }
            _ => Block::Opaque,
        }
    }
}

impl fmt::Debug for BlockTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BlockTable")
            .field("blocks", &self.len())
            .field("faces", &self.facets.len())
            .field("fluids", &self.fluids.len())
            .finish()
    }
}
