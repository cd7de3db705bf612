//! What a worker thread does with one job: generate, mesh, pack.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::jobs::Finished;
use super::{ChunkMesh, Style};
use crate::mesh::{InstructionSet, Mesh, Mesher};
use crate::voxel::{Blocks, ChunkKey, Grid, PaddedChunk, Source, Survey};

/// The memory that one thread reuses from chunk to chunk.
pub(super) struct Worker {
    source: Arc<dyn Source>,
    instructions: InstructionSet,
    blocks: Blocks,
    /// Without occlusion, and with it.
    meshers: [Option<(Style, Mesher)>; 2],
    chunk: PaddedChunk,
    mesh: Mesh,
    /// Time spent on chunks with no surface. It is added to the next that has one, since a stack
    /// of chunks shares most of its cost.
    unbilled: Duration,
}

impl Worker {
    pub fn new(source: Arc<dyn Source>, instructions: InstructionSet) -> Self {
        Self {
            blocks: Blocks::with_translucent(source.palette().translucent()),
            source,
            instructions,
            meshers: [None, None],
            chunk: PaddedChunk::default(),
            mesh: Mesh::default(),
            unbilled: Duration::ZERO,
        }
    }

    pub fn build(&mut self, key: ChunkKey, style: Style) -> Finished {
        let start = Instant::now();
        if let Survey::Uniform { material, throughout } = self.source.survey(key) {
            self.unbilled += start.elapsed();
            return Finished {
                mesh: ChunkMesh::uniform(key, style, material, throughout),
                times: None,
            };
        }
        // From level 2 on, a step in the terrain stands for a slope, which has no dark corners.
        let meshed_as =
            Style { ao: style.ao && (key.level < 2 || key.grid == Grid::Cubic), ..style };
        let slot = &mut self.meshers[usize::from(meshed_as.ao)];
        slot.take_if(|(made_for, _)| *made_for != meshed_as);
        let (_, mesher) = slot.get_or_insert_with(|| {
            let mesher = Mesher::new(style.algorithm).with_ao(meshed_as.ao);
            let mesher = mesher.with_translucent(self.source.palette().translucent());
            (meshed_as, mesher.with_instruction_set(self.instructions))
        });
        self.source.fill(key, &mut self.chunk);
        let filled = Instant::now();
        mesher.mesh(&self.chunk, &mut self.mesh);
        let meshing = filled.elapsed();

        self.unbilled += filled - start;
        let times = (!self.mesh.quads().is_empty()).then(|| {
            [std::mem::take(&mut self.unbilled), meshing].map(|time| time.as_secs_f32() * 1e6)
        });
        Finished { mesh: ChunkMesh::pack(key, style, &self.mesh, &self.chunk, &self.blocks), times }
    }
}
