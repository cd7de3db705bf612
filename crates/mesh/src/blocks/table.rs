//! The table that says what each block id is.
//!
//! Inside the table, blocks have *sorted ids*: they are numbered class by class, so that a few
//! vector compares classify a whole chunk. A map leads from the user's ids to those.
//!
//! A table that [grows](BlockTable::growing) leaves a gap after each class, so that adding a block
//! changes no other block's id.

use std::fmt;
use std::sync::OnceLock;

use super::vertex_writer::FacetPlan;
use super::{BlockClass, BlockEntry, BlockTraits, Facet, Fluid};
use crate::Block;

/// The first sorted id of each [`BlockClass`] in a table that grows. Nothing tells wet and dry shapes
/// apart by id, so they share one range.
const GROWING_CLASS_STARTS: [u16; BlockClass::COUNT] = [0, 1, 3, 2048, 4096, 4096, 49_152];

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
    /// The blocks, in the order in which they were added. Air is first.
    pub(super) entries: Vec<BlockEntry>,
    /// The index in `entries` for each sorted id. It is 0 for an id that no block has.
    pub(super) entry_indices: Vec<u16>,
    /// The lowest sorted id of each class. Air is first, and then the source block of each fluid.
    pub(super) class_starts: [u16; BlockClass::COUNT],
    /// The facets of all blocks. Entries and patches refer to them by index.
    #[doc(hidden)]
    pub facets: Vec<Facet>,
    /// For each fluid, the index of its first facet.
    pub(super) fluids: Vec<u32>,
    /// The sorted id for each of the user's ids.
    pub(super) sorted_ids: Vec<u16>,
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

    /// A table that has only air, and no sorted ids yet.
    pub(super) fn of_air() -> Self {
        let traits = BlockTraits { is_invisible: true, is_passable: true, ..Default::default() };
        Self {
            entries: vec![BlockEntry::new(Vec::new(), &[], Default::default(), Vec::new(), traits)],
            entry_indices: Vec::new(),
            class_starts: [0; _],
            facets: Vec::new(),
            fluids: Vec::new(),
            sorted_ids: Vec::new(),
            joined_facets: Vec::new(),
            corners: OnceLock::new(),
            plans: OnceLock::new(),
        }
    }

    /// A table that has only air, to which blocks and two fluids can be [pushed](Self::push). It is
    /// for a [`PatchMesher`](super::PatchMesher), and its blocks have only sorted ids.
    #[doc(hidden)]
    pub fn growing() -> Self {
        Self {
            entry_indices: vec![0; 1 << u16::BITS],
            class_starts: GROWING_CLASS_STARTS,
            fluids: vec![0; 2],
            ..Self::of_air()
        }
    }

    /// Adds a block to a [growing](Self::growing) table, and returns its sorted id, or `None` if no id
    /// is left for it. A cube whose class has no id left becomes a shape, which is slower to mesh.
    ///
    /// `entry` must be neither air nor the source block of a fluid.
    #[doc(hidden)]
    pub fn push(&mut self, mut entry: BlockEntry) -> Option<u16> {
        let id = self.free_id(entry.class).or_else(|| {
            entry.class = BlockClass::Shape;
            self.free_id(entry.class)
        })?;
        self.set_entry(id, entry);
        Some(id)
    }

    /// Adds the source block of a fluid to a [growing](Self::growing) table. Its id is
    /// [`Fluid::id`]. `first_facet` is as [`first_facet`](Self::first_facet) returns it.
    #[doc(hidden)]
    pub fn push_fluid(&mut self, fluid: Fluid, entry: BlockEntry, first_facet: u32) {
        self.fluids[usize::from(fluid.0)] = first_facet;
        self.set_entry(fluid.id(), entry);
    }

    fn set_entry(&mut self, sorted_id: u16, entry: BlockEntry) {
        self.entry_indices[usize::from(sorted_id)] = self.entries.len() as u16;
        self.entries.push(entry);
    }

    /// The lowest id of a class that no block has, in a growing table.
    fn free_id(&self, class: BlockClass) -> Option<u16> {
        let start = self.first_id(class);
        let end = self.class_starts.into_iter().find(|&other| other > start).unwrap_or(u16::MAX);
        let indices = &self.entry_indices[start.into()..end.into()];
        Some(start + indices.partition_point(|&index| index != 0) as u16).filter(|&id| id < end)
    }

    /// The number of block ids, which is at least 1.
    #[inline]
    #[expect(clippy::len_without_is_empty, reason = "a table is never empty")]
    pub fn len(&self) -> usize {
        self.sorted_ids.len()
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
        self.sorted_ids.get(usize::from(id)).copied()
    }

    /// The place of a sorted id's block in the order in which blocks were added. It is 0 for air, and
    /// for an id that no block has.
    #[doc(hidden)]
    #[inline]
    pub fn entry_index(&self, sorted_id: u16) -> usize {
        self.entry_indices[usize::from(sorted_id)].into()
    }

    /// The properties of a sorted id.
    #[doc(hidden)]
    #[inline]
    pub fn sorted_entry(&self, sorted_id: u16) -> &BlockEntry {
        &self.entries[self.entry_index(sorted_id)]
    }

    /// The lowest sorted id of `class`, or of the next class that has any ids.
    #[doc(hidden)]
    #[inline]
    pub fn first_id(&self, class: BlockClass) -> u16 {
        self.class_starts[class as usize]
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
    #[inline]
    pub fn cube_kind(&self, sorted_id: u16) -> Block {
        match sorted_id {
            0 => Block::Air,
            _ if sorted_id < self.first_id(BlockClass::Wet) => Block::Translucent,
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
