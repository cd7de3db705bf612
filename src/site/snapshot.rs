//! A *snapshot* is a scene that is published whole: every chunk at every level of detail, just as its source
//! gave it. Each piece holds one vertical stack of chunks.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use bitvox_core::{
    Aabb, Appearance, BlockChunk, Chunk, ChunkKey, LodPolicy, Note, Palette, ReadError,
    SharedCatalogue, Source, read_chunk,
};
use bitvox_mesh::{AIR, CHUNK, raw};
use bitvox_minecraft::pack::Registry;
use glam::{DVec3, IVec2, IVec3, Vec2Swizzles, Vec3Swizzles};
use parking_lot::Mutex;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::folder::SiteFolder;
use super::piece::{Piece, PieceError, pack, unpack};
use super::reader::{PieceCache, SiteReader};

/// A [`Chunk`] that is compressed separately from the others in its stack, so that a stack in the
/// cache stays small.
#[derive(Serialize, Deserialize)]
struct PackedChunk {
    /// For a chunk of blocks, the states that its cells are indices of.
    states: Vec<Arc<str>>,
    #[serde(with = "raw")]
    bytes: Vec<u8>,
}

/// A vertical stack of chunks, keyed by y. A chunk is left out if it is empty at its own level and
/// at every finer level.
type Stack = BTreeMap<i32, PackedChunk>;

/// A snapshot's entry in a site's index.
#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    policy: LodPolicy,
    appearances: Vec<Appearance>,
    /// The box round all its voxels.
    pub bounds: Aabb,
    roots: Vec<ChunkKey>,
    /// The piece of each stack, by its level, x and z.
    stacks: BTreeMap<(u8, i32, i32), Piece>,
}

/// The level, x and z that the chunks of a stack share.
fn stack_key(key: ChunkKey) -> (u8, i32, i32) {
    (key.level, key.index.x, key.index.z)
}

/// Replaces each block id in a chunk with its index in a list of the chunk's ids, and returns that list.
fn palettise(chunk: &mut BlockChunk) -> Vec<u16> {
    let mut indices = vec![None; 1 << u16::BITS];
    let mut ids = Vec::new();
    for cell in &mut chunk.ids[..] {
        *cell = *indices[usize::from(*cell)].get_or_insert_with(|| {
            ids.push(*cell);
            (ids.len() - 1) as u16
        });
    }
    ids
}

/// The reverse of [`palettise`]. Returns `None` if the chunk refers to anything that is missing.
fn restore_ids(
    chunk: &mut BlockChunk,
    states: &[Arc<str>],
    catalogue: &SharedCatalogue,
) -> Option<()> {
    let ids: Vec<u16> = states.iter().map(|state| catalogue.find(state)).collect::<Option<_>>()?;
    for cell in &mut chunk.ids[..] {
        *cell = *ids.get(usize::from(*cell))?;
    }
    catalogue.snapshot().has_climates(&chunk.climates.grid).then_some(())
}

/// Reads and packs a chunk, unless it is empty. Adds the ids of its blocks to `used_ids`.
fn pack_chunk(
    source: &dyn Source,
    key: ChunkKey,
    used_ids: &Mutex<BTreeSet<u16>>,
) -> Result<Option<PackedChunk>> {
    let mut chunk = read_chunk(source, key).map_err(|unavailable| match unavailable {
        ReadError::Failed(cause) => anyhow!(cause),
        ReadError::NotYet => anyhow!("the scene is being edited"),
    })?;
    let mut states = Vec::new();
    match &mut chunk {
        Chunk::Uniform { material: AIR, at_all_levels: true } => return Ok(None),
        Chunk::Blocks(blocks) => {
            let ids = palettise(blocks);
            let catalogue = source.catalogue().expect("blocks come from a catalogue").snapshot();
            states.extend(ids.iter().map(|&id| catalogue.state(id).clone()));
            used_ids.lock().extend(ids);
        }
        _ => {}
    }
    Ok(Some(PackedChunk { states, bytes: pack(&chunk) }))
}

impl Snapshot {
    /// Writes the pieces of a source that has no voxels outside `bounds`, on the current rayon
    /// pool. Also gives the ids of the blocks in them. `progress` is called with the number of
    /// levels done and the total number.
    pub fn write(
        source: &dyn Source,
        bounds: Aabb,
        folder: &SiteFolder,
        progress: &dyn Fn(u64, u64),
    ) -> Result<(Self, BTreeSet<u16>)> {
        let used_ids = Mutex::default();
        // Writes one stack. Gives its piece, unless the stack is empty, and the keys of its chunks'
        // children at the next finer level.
        let write_stack = |keys: &[ChunkKey]| -> Result<_> {
            let mut stack = Stack::new();
            let mut children = Vec::new();
            for &key in keys {
                if let Some(packed) = pack_chunk(source, key, &used_ids)? {
                    stack.insert(key.index.y, packed);
                    children.extend(key.children());
                }
            }
            if stack.is_empty() {
                return Ok((None, children));
            }
            let (level, x, z) = stack_key(keys[0]);
            let piece = folder.add(&format!("s{level}_{x}_{z}"), &stack)?;
            Ok((Some(((level, x, z), piece)), children))
        };

        let roots = source.roots(bounds.centre(), bounds.size().as_dvec3().length());
        let levels = 1 + roots.iter().map(|key| u64::from(key.level)).max().unwrap_or(0);
        let mut keys = roots.clone();
        let mut stacks = BTreeMap::new();
        for done in 0..levels {
            progress(done, levels);
            keys.sort_unstable_by_key(|&key| stack_key(key));
            let written = keys.par_chunk_by(|&a, &b| stack_key(a) == stack_key(b)).map(write_stack);
            let (pieces, children): (Vec<_>, Vec<_>) = written.collect::<Result<_>>()?;
            stacks.extend(pieces.into_iter().flatten());
            keys = children.concat();
        }
        let policy = LodPolicy { edit_reach: 0.0, ..source.policy() };
        let appearances = source.palette().appearances().to_vec();
        Ok((Self { policy, appearances, bounds, roots, stacks }, used_ids.into_inner()))
    }

    /// Whether the snapshot has no voxels.
    pub fn is_empty(&self) -> bool {
        self.stacks.is_empty()
    }
}

/// Reads a snapshot's chunks from a site.
pub struct SnapshotSource {
    snapshot: Snapshot,
    palette: Palette,
    registry: Option<Arc<Registry>>,
    site: SiteReader,
    stacks: PieceCache<Piece, Stack>,
}

impl SnapshotSource {
    /// Opens a snapshot. `registry` is needed if the scene had Minecraft's blocks.
    pub fn new(snapshot: Snapshot, registry: Option<Arc<Registry>>, site: SiteReader) -> Self {
        let palette = Palette::new(snapshot.appearances.iter().copied());
        Self { snapshot, palette, registry, site, stacks: PieceCache::with_capacity(256) }
    }

    fn stack(&self, piece: &Piece) -> Result<Arc<Stack>, PieceError> {
        self.stacks.get_or_make(piece.clone(), || self.site.read(piece))
    }

    fn chunk(&self, key: ChunkKey) -> Result<Chunk, PieceError> {
        let Some(piece) = self.snapshot.stacks.get(&stack_key(key)) else {
            return Ok(Chunk::EMPTY);
        };
        let stack = self.stack(piece)?;
        let Some(PackedChunk { states, bytes }) = stack.get(&key.index.y) else {
            return Ok(Chunk::EMPTY);
        };
        let mut chunk = unpack(bytes).ok_or_else(|| piece.damaged())?;
        if let Chunk::Blocks(blocks) = &mut chunk {
            let catalogue = self.catalogue().filter(|_| key.level == 0);
            let restored = catalogue.and_then(|catalogue| restore_ids(blocks, states, catalogue));
            restored.ok_or_else(|| piece.damaged())?;
        }
        let material_count = self.palette.appearances().len();
        if let Chunk::WideMaterials(cells) = &chunk
            && cells.iter().any(|&material| usize::from(material) >= material_count)
        {
            return Err(piece.damaged());
        }
        Ok(chunk)
    }
}

impl Source for SnapshotSource {
    fn policy(&self) -> LodPolicy {
        self.snapshot.policy
    }

    fn palette(&self) -> &Palette {
        &self.palette
    }

    fn roots(&self, eye: DVec3, reach: f64) -> Vec<ChunkKey> {
        self.snapshot
            .roots
            .iter()
            .copied()
            .filter(|key| key.axis_distances(eye).xz().length() <= reach)
            .collect()
    }

    /// If a chunk's piece cannot be read, the chunk is empty and the failure is reported in a note.
    fn read(&self, key: ChunkKey, chunk: &mut Chunk) -> Result<(), ReadError> {
        *chunk = self.site.or_empty(self.chunk(key));
        Ok(())
    }

    fn catalogue(&self) -> Option<&Arc<SharedCatalogue>> {
        self.registry.as_ref().map(|registry| registry.catalogue())
    }

    fn ceiling(&self, _: IVec2) -> i32 {
        self.snapshot.bounds.high.y
    }

    fn columns(&self, within: Aabb) -> Box<dyn Iterator<Item = IVec2> + '_> {
        let stacks = self.snapshot.stacks.keys().take_while(|&&(level, ..)| level == 0);
        let mut columns = Vec::from_iter(stacks.map(|&(_, x, z)| IVec2::new(x, z)));
        let part = within.intersection(self.snapshot.bounds);
        columns.retain(|&column| {
            let low = (column * CHUNK as i32).xxy();
            let footprint = Aabb { low, high: low + CHUNK as i32 };
            !footprint.with_y_range(part.low.y, part.high.y).intersection(part).is_empty()
        });
        columns.sort_unstable_by_key(|column| [column.y, column.x]);
        Box::new(columns.into_iter())
    }

    fn chunks_in_column(&self, column: IVec2, within: Aabb) -> Vec<ChunkKey> {
        let Some(piece) = self.snapshot.stacks.get(&(0, column.x, column.y)) else {
            return Vec::new();
        };
        let stack = self.site.or_empty(self.stack(piece));
        let cell_shape = self.policy().cell_shape;
        let key = |&y| ChunkKey { index: IVec3::new(column.x, y, column.y), level: 0, cell_shape };
        let is_inside =
            |&key: &ChunkKey| !Aabb::of_padded_chunk(key).grown(-1).intersection(within).is_empty();
        stack.keys().map(key).filter(is_inside).collect()
    }

    fn notes(&self) -> Vec<Note> {
        self.site.notes()
    }
}
