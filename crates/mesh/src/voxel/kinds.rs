//! What kind of block each id is, and the rule for which faces are visible.

use std::fmt;

/// The material of empty space.
pub const AIR: u8 = 0;

/// What an id means to a mesher. See [`Mesher::with_blocks`](crate::Mesher::with_blocks).
///
/// An opaque or translucent voxel has a face towards each neighbour that is neither opaque nor of
/// its own id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Block {
    /// Has no faces and hides none.
    Air,
    /// Hides the faces that touch it, and casts ambient occlusion.
    Opaque,
    /// Hides only the faces of its own id, and casts no ambient occlusion. Its quads are kept apart
    /// from the opaque ones.
    Translucent,
    /// Has a shape of your own, such as a slab or a plant. It acts as air, and
    /// [`Mesh::custom`](crate::Mesh::custom) says where it is.
    Custom,
}

impl Block {
    /// Whether a mesher makes quads for this kind of block.
    #[inline]
    pub(crate) fn has_faces(self) -> bool {
        matches!(self, Self::Opaque | Self::Translucent)
    }
}

/// The inclusive range of ids from `first` to `first + extra`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct IdRange {
    pub first: u16,
    pub extra: u16,
}

/// The ids that are not opaque, summarised as ranges that vector compares can test.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct NonOpaqueIds {
    /// The lowest id that is air, if any is.
    pub air: Option<u16>,
    /// The smallest range that holds every id that is not opaque, apart from `air`.
    pub bounds: Option<IdRange>,
    /// The ids that are not opaque, apart from `air`, as ranges of one kind each. `None` if there
    /// are so many ranges that a table is quicker than testing each.
    pub ranges: Option<Vec<(Block, IdRange)>>,
}

impl NonOpaqueIds {
    const MAX_RANGES: usize = 4;

    fn from_table(table: &[Block]) -> Self {
        let air = table.iter().position(|&block| block == Block::Air);
        let range = |first: usize, last: usize| IdRange {
            first: first as u16,
            extra: (last - first) as u16,
        };
        let mut ranges = Vec::new();
        let mut bounds = None;
        let mut end = 0;
        for run in table.chunk_by(|a, b| a == b) {
            let first = end + usize::from(air == Some(end));
            end += run.len();
            if run[0] != Block::Opaque && first < end {
                ranges.push((run[0], range(first, end - 1)));
                bounds = Some(range(ranges[0].1.first.into(), end - 1));
            }
        }
        Self {
            air: air.map(|id| id as u16),
            bounds,
            ranges: (ranges.len() <= Self::MAX_RANGES).then_some(ranges),
        }
    }
}

/// The kind of [`Block`] that each id is.
#[derive(Clone)]
pub(crate) struct KindTable {
    /// The kinds, indexed by id. There are at least 256, and ids past the end are opaque.
    table: Box<[Block]>,
    /// The ids that are not opaque: first among `u8` ids, then among `u16` ids.
    non_opaque: [NonOpaqueIds; 2],
}

impl KindTable {
    pub fn from_rule(rule: impl FnMut(u16) -> Block) -> Self {
        Self::from_table((0..=u16::MAX).map(rule).collect())
    }

    /// A table in which `materials` are translucent. Id 0 is always air, and all other ids are
    /// opaque.
    pub fn with_translucent(materials: impl IntoIterator<Item = u8>) -> Self {
        let mut table = [Block::Opaque; 256];
        for id in materials {
            table[usize::from(id)] = Block::Translucent;
        }
        table[usize::from(AIR)] = Block::Air;
        Self::from_table(table.into())
    }

    fn from_table(table: Box<[Block]>) -> Self {
        Self {
            non_opaque: [NonOpaqueIds::from_table(&table[..256]), NonOpaqueIds::from_table(&table)],
            table,
        }
    }

    #[inline]
    pub fn kind(&self, id: u16) -> Block {
        self.table.get(usize::from(id)).copied().unwrap_or(Block::Opaque)
    }

    #[inline]
    pub fn is_opaque(&self, id: u16) -> bool {
        self.kind(id) == Block::Opaque
    }

    /// The ids that are not opaque, among those that the id type `T` can hold.
    #[inline]
    pub fn non_opaque<T>(&self) -> &NonOpaqueIds {
        &self.non_opaque[size_of::<T>() - 1]
    }
}

impl Default for KindTable {
    fn default() -> Self {
        Self::with_translucent([])
    }
}

impl fmt::Debug for KindTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.non_opaque::<u16>().fmt(f)
    }
}
