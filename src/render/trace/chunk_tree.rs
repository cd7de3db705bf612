//! The tree in which a ray finds the chunks, whatever their levels of detail.
//!
//! Space is counted in *units*, the cubes of full-detail chunks. The root is a grid of any size, and each
//! other node has 8×8×8 entries, in the order x, z, y. A coarse chunk fills as many entries as it covers. An
//! entry is one texel:
//!
//! | Word | For an empty entry | For a node | For a chunk |
//! |---|---|---|---|
//! | 0 | | Its first texel | Its first texel |
//! | 1 | [`ENTRY_EMPTY`] | [`ENTRY_NODE`] | [`ENTRY_CHUNK`], and above bit 2 the size of its cells |
//! | 2 | | | The corner and the size of its box of bricks, in six fields of 5 bits |
//! | 3 | Its distance to an entry that is not empty | | |

use bitvox_core::{Aabb, ChunkKey};
use glam::{IVec3, UVec3};

use super::Texel;
use super::distances::chebyshev_distances;

pub(super) const ENTRY_EMPTY: u32 = 0;
pub(super) const ENTRY_NODE: u32 = 1;
pub(super) const ENTRY_CHUNK: u32 = 2;

/// The box of a node's entries.
const NODE: Aabb = Aabb { low: IVec3::ZERO, high: IVec3::splat(8) };
/// The most entries in the root, and along one of its sides.
const MAX_ROOT_ENTRIES: u64 = 1 << 16;
const MAX_ROOT_SIDE: u32 = 128;

/// A chunk to put into the tree.
pub(super) struct PlacedChunk {
    pub key: ChunkKey,
    /// Its box of bricks.
    pub bricks: Aabb,
    /// Its first texel, counted from the end of the tree.
    pub first_texel: u32,
}

impl PlacedChunk {
    fn units(&self) -> Aabb {
        let size = self.key.cell_size();
        Aabb { low: self.key.index * size, high: (self.key.index + 1) * size }
    }

    fn entry(&self) -> Texel {
        let size = self.key.cell_size();
        let fields = UVec3::new(1, 1 << 5, 1 << 10);
        let bricks = self.bricks.low.as_uvec3().dot(fields) | self.bricks.size().dot(fields) << 15;
        [self.first_texel, ENTRY_CHUNK | size.x.ilog2() << 2 | size.y.ilog2() << 7, bricks, 0]
    }
}

/// The entries that a box of units touches, if an entry is 2^`shift` units wide.
fn entries_touching(units: Aabb, shift: u32) -> Aabb {
    Aabb { low: units.low >> shift, high: ((units.high - 1) >> shift) + 1 }
}

pub(super) struct ChunkTree {
    /// The root, and then the other nodes.
    pub texels: Vec<Texel>,
    /// The root's entries, counted from the world's origin.
    pub root: Aabb,
    /// Log2 of the side of an entry of the root, in units.
    pub root_shift: u32,
}

impl ChunkTree {
    /// A tree of chunks that do not overlap.
    pub fn new(chunks: &[PlacedChunk]) -> Self {
        let units = chunks.iter().map(PlacedChunk::units).reduce(Aabb::union).unwrap_or(NODE);
        let fits = |&shift: &u32| {
            let size = entries_touching(units, shift).size();
            size.max_element() <= MAX_ROOT_SIDE
                && size.as_u64vec3().element_product() <= MAX_ROOT_ENTRIES
        };
        let root_shift = (0..).step_by(3).find(fits).expect("a box fits in a few large entries");
        let root = entries_touching(units, root_shift);
        let mut tree = Self { texels: vec![[0; 4]; root.volume()], root, root_shift };
        for chunk in chunks {
            tree.insert(chunk, 0, root, root_shift);
        }

        let chunks_start = tree.texels.len() as u32;
        let (root_entries, nodes) = tree.texels.split_at_mut(root.volume());
        let nodes = nodes.chunks_mut(NODE.volume()).map(|node| (node, NODE));
        for (entries, bounds) in [(root_entries, root)].into_iter().chain(nodes) {
            let is_empty = entries.iter().map(|entry| entry[1] == ENTRY_EMPTY);
            let distances = chebyshev_distances(bounds.size(), is_empty);
            for (entry, distance) in entries.iter_mut().zip(distances) {
                entry[3] = distance.into();
                if entry[1] & 3 == ENTRY_CHUNK {
                    entry[0] += chunks_start;
                }
            }
        }
        tree
    }

    /// Adds a chunk to the node that starts at the texel `first`. Its `entries` are 2^`shift` units wide.
    fn insert(&mut self, chunk: &PlacedChunk, first: usize, entries: Aabb, shift: u32) {
        let fills_entries = chunk.key.cell_size().min_element() >= 1 << shift;
        for entry in entries_touching(chunk.units(), shift).intersection(entries).cells() {
            let index = first + entries.index_of(entry);
            if fills_entries {
                self.texels[index] = chunk.entry();
                continue;
            }
            if self.texels[index][1] != ENTRY_NODE {
                self.texels[index] = [self.texels.len() as u32, ENTRY_NODE, 0, 0];
                self.texels.resize(self.texels.len() + NODE.volume(), [0; 4]);
            }
            let children = Aabb { low: entry * 8, high: entry * 8 + 8 };
            self.insert(chunk, self.texels[index][0] as usize, children, shift - 3);
        }
    }
}
