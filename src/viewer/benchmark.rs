//! Times every mesher on one batch of chunks. This runs on a worker.

use std::time::Duration;

use bitvox_core::{Chunk, ChunkKey, ReadError, Source, read_chunk};
use bitvox_mesh::{InstructionSet, Mesh, Mesher, Voxels};
use parking_lot::Mutex;

use super::scores::{Score, Scores, rows};
use crate::stream::Stopwatch;

/// The meshers take turns at a batch, and each one's fastest round counts, since whatever else the
/// machine does can only slow a round down. Every mesher gets this many rounds.
const MIN_ROUNDS: u32 = 2;
/// A fast mesher gets more rounds, up to this many.
const MAX_ROUNDS: u32 = 7;
/// A mesher gets no extra round once it has been timed for this long.
const ENOUGH_TIME: Duration = Duration::from_millis(20);

/// The meshers for one row of the comparison table.
struct MesherPair {
    for_materials: Mesher,
    /// `None` if the source has no Minecraft blocks.
    for_blocks: Option<Mesher>,
}

/// The state that workers share to time the meshers.
pub(super) struct MesherBenchmark {
    instructions: InstructionSet,
    /// A pool of meshers and output buffers. Reusing them keeps allocation out of the timings.
    pool: Mutex<Vec<(Vec<MesherPair>, Mesh)>>,
}

impl MesherBenchmark {
    pub fn new(instructions: InstructionSet) -> Self {
        Self { instructions, pool: Mutex::default() }
    }

    fn new_meshers(&self, source: &dyn Source) -> Vec<MesherPair> {
        let pair = |(algorithm, ao)| {
            let new = || Mesher::new(algorithm).with_ao(ao).with_instruction_set(self.instructions);
            MesherPair {
                for_materials: source.palette().set_up(new()),
                for_blocks: source
                    .catalogue()
                    .map(|catalogue| catalogue.snapshot())
                    .map(|catalogue| new().with_blocks(|id| catalogue.cube_kind(id))),
            }
        };
        rows().map(pair).collect()
    }

    /// Meshes the chunks at `keys` with every mesher, and returns the times and quad counts.
    /// Minecraft blocks are meshed only if they are full cubes, because other shapes cost the same
    /// with any mesher.
    pub fn time_batch(&self, source: &dyn Source, keys: &[ChunkKey]) -> Result<Scores, String> {
        let mut materials = Vec::new();
        let mut wide_materials = Vec::new();
        let mut cubes = Vec::new();
        for &key in keys {
            match (read_chunk(source, key), source.catalogue()) {
                (Ok(Chunk::Materials(chunk)), _) => materials.push(chunk),
                (Ok(Chunk::WideMaterials(cells)), _) => wide_materials.push(cells),
                (Ok(Chunk::Blocks(chunk)), Some(catalogue)) => {
                    let mut ids = Vec::new();
                    chunk.blocks().write_cube_ids(&catalogue.snapshot(), &mut ids, &mut Vec::new());
                    cubes.push(ids);
                }
                (Err(ReadError::Failed(cause)), _) => return Err(cause.to_string()),
                _ => {}
            }
        }
        // Each chunk's voxels, and whether they are Minecraft blocks.
        let mut chunks = Vec::new();
        chunks.extend(materials.iter().map(|chunk| (Voxels::from(chunk), false)));
        chunks.extend(wide_materials.iter().map(|ids| (Voxels::from_padded_ids(&ids[..]), false)));
        chunks.extend(cubes.iter().map(|ids| (Voxels::from_padded_ids(ids), true)));

        let pooled = self.pool.lock().pop();
        let (mut meshers, mut mesh) =
            pooled.unwrap_or_else(|| (self.new_meshers(source), Mesh::default()));
        let unmeasured = |(algorithm, ao)| Score { algorithm, ao, time: Duration::MAX, quads: 0 };
        let mut scores = Vec::from_iter(rows().map(unmeasured));
        for round in 0..MAX_ROUNDS {
            for (score, pair) in scores.iter_mut().zip(&mut meshers) {
                if round >= MIN_ROUNDS && score.time * round > ENOUGH_TIME {
                    continue;
                }
                let mut count_quads = |&(voxels, has_blocks): &(Voxels, bool)| {
                    let mesher = match &mut pair.for_blocks {
                        Some(mesher) if has_blocks => mesher,
                        _ => &mut pair.for_materials,
                    };
                    mesher.mesh_voxels(voxels, &mut mesh);
                    mesh.quads().len() as u64
                };
                let time = Stopwatch::time_repeatable(|| {
                    score.quads = chunks.iter().map(&mut count_quads).sum();
                });
                score.time = score.time.min(time);
            }
        }
        self.pool.lock().push((meshers, mesh));
        Ok(Scores { chunks: chunks.len(), rows: scores })
    }
}
