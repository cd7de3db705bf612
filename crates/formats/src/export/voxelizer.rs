//! Voxelizes blocks for 3D printing. Each block becomes 8×8×8 cells, filled from the boxes of its
//! shape, and the cells are meshed like any voxels. So stairs and slabs are exact, and the solid is
//! as watertight as a model's.
//!
//! ```text
//! a pane, in 16ths   . . . . . . . # # . . . . . . .
//! in cells           .   .   .   #   #   .   .   .        rounded outwards, to two cells or more
//! ```

use bitvox_core::{Aabb, BlockChunk, ChunkMesher, SharedCatalogue};
use bitvox_mesh::{BlockEntry, CHUNK, Mesher, PaddedChunk, Voxels};
use glam::{IVec3, Vec3};

use super::chunks::ChunkQuads;

/// The number of cells along a block's side.
pub(super) const CELLS_PER_BLOCK: i32 = 8;
/// The number of blocks along the side of a batch that is meshed at once. A batch's cells and their
/// padding fit in one chunk.
const BATCH_BLOCKS: i32 = 7;
/// The number of cells along the side of a batch and its neighbouring blocks.
const BUFFER_SIDE: usize = ((BATCH_BLOCKS + 2) * CELLS_PER_BLOCK) as usize;
/// A block that a player can walk through, such as a torch, is left out unless it fills more than
/// this fraction of its cube.
const MIN_PASSABLE_VOLUME: f32 = 0.05;

/// The filled cells of one block: a byte for each y and z, with z running fastest, and a bit for
/// each x.
type BlockMask = [u8; (CELLS_PER_BLOCK * CELLS_PER_BLOCK) as usize];

fn block_mask(entry: &BlockEntry) -> BlockMask {
    if entry.fluid.is_some() {
        return [u8::MAX; _];
    }
    let volume: f32 = entry.boxes.iter().map(|[low, high]| (high - low).element_product()).sum();
    let mut mask: BlockMask = [0; _];
    if entry.is_passable && volume <= MIN_PASSABLE_VOLUME {
        return mask;
    }
    for &[low, high] in entry.boxes.iter() {
        let [low, high] = [low, high].map(|corner: Vec3| corner * CELLS_PER_BLOCK as f32);
        let low = (low + 0.01).floor().as_ivec3();
        let high = (high - 0.01).ceil().as_ivec3();
        // A box thinner than two cells grows towards the middle of its block.
        let shortfall = (2 - (high - low)).max(IVec3::ZERO);
        let is_far = (low + high).cmpgt(IVec3::splat(CELLS_PER_BLOCK));
        let low = IVec3::select(is_far, low - shortfall, low);
        let high = IVec3::select(is_far, high, high + shortfall);
        for row in (Aabb { low, high }).rows() {
            mask[(row.y * CELLS_PER_BLOCK + row.z) as usize] |=
                ((1 << high.x) - (1 << low.x)) as u8;
        }
    }
    mask
}

/// Meshes chunks of blocks as one solid. It reuses its buffers, so each thread needs its own.
pub(super) struct Voxelizer<'a> {
    mesher: ChunkMesher,
    catalogue: &'a SharedCatalogue,
    /// The mask of each block met so far, by its entry's index in the catalogue.
    masks: Vec<BlockMask>,
    cells: Vec<u8>,
}

impl<'a> Voxelizer<'a> {
    pub fn new(mesher: Mesher, catalogue: &'a SharedCatalogue) -> Self {
        let mesher = ChunkMesher::for_solid(mesher);
        Self { mesher, catalogue, masks: Vec::new(), cells: vec![0; BUFFER_SIDE.pow(3)] }
    }

    /// Meshes a chunk whose lowest block is at `origin`, in batches. Each batch's origin is in
    /// blocks, and its quads are in cells.
    pub fn mesh_chunk(&mut self, origin: IVec3, chunk: &BlockChunk) -> Vec<ChunkQuads> {
        let catalogue = self.catalogue.snapshot();
        let mut masks = std::mem::take(&mut self.masks);
        masks.extend(catalogue.ids().skip(masks.len()).map(|id| block_mask(&catalogue[id])));
        let count = CHUNK.div_ceil(BATCH_BLOCKS as usize) as i32;
        let id = |at: IVec3| chunk.ids[PaddedChunk::index(at.x as _, at.y as _, at.z as _)];
        let mask = |at: IVec3| &masks[catalogue.entry_index(id(at))];
        let mut batches = Vec::new();
        for low in (Aabb { low: IVec3::ZERO, high: IVec3::splat(count) }).cells() {
            let low = low * BATCH_BLOCKS;
            let padded =
                Aabb { low, high: (low + BATCH_BLOCKS).min(IVec3::splat(CHUNK as i32)) + 2 };
            let is_all = |bits: u8| padded.cells().all(|at| *mask(at) == [bits; _]);
            if is_all(0) || is_all(u8::MAX) {
                continue;
            }
            for at in padded.cells() {
                self.write_block(at - low, mask(at));
            }
            let size = ((padded.size() - 2) * CELLS_PER_BLOCK as u32 + 2)
                .to_array()
                .map(|side| side as usize);
            let first =
                (CELLS_PER_BLOCK as usize - 1) * (1 + BUFFER_SIDE + BUFFER_SIDE * BUFFER_SIDE);
            let voxels = Voxels::new(
                &self.cells[first..],
                size,
                [1, BUFFER_SIDE * BUFFER_SIDE, BUFFER_SIDE],
            );
            self.mesher.mesh_voxels(voxels.expect("the batch fits in the buffer"));
            batches.push(ChunkQuads {
                origin: origin + low,
                quads: self.mesher.mesh().quads().to_vec(),
                covered: 0,
            });
        }
        self.masks = masks;
        batches
    }

    /// Writes the cells of one block into the buffer. `block` is its position in the padded batch.
    fn write_block(&mut self, block: IVec3, mask: &BlockMask) {
        let [x, y, z] = (block * CELLS_PER_BLOCK).to_array().map(|at| at as usize);
        for (row, &bits) in mask.iter().enumerate() {
            let y = y + row / CELLS_PER_BLOCK as usize;
            let z = z + row % CELLS_PER_BLOCK as usize;
            let cells: [u8; CELLS_PER_BLOCK as usize] =
                std::array::from_fn(|cell| bits >> cell & 1);
            self.cells[x + BUFFER_SIDE * (z + BUFFER_SIDE * y)..][..cells.len()]
                .copy_from_slice(&cells);
        }
    }
}
