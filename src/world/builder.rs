//! One chunk, from its source to its packed mesh.

use std::time::Duration;

use super::chunk_mesh::{ChunkMesh, Meshing};
use super::timings::Stopwatch;
use crate::mesh::caps::{Finish, Translucents};
use crate::mesh::{Bodies, InstructionSet, Mesh, Mesher, join_bodies};
use crate::voxel::{ChunkKey, PaddedChunk, Source, Survey, Unavailable};

pub(super) struct Finished {
    pub mesh: ChunkMesh,
    /// Microseconds to generate and to mesh, if the chunk has a surface.
    pub times: Option<[f32; 2]>,
}

/// The memory that one thread reuses from chunk to chunk.
pub(super) struct Builder {
    instructions: InstructionSet,
    translucents: Translucents,
    waters: Bodies,
    /// Without occlusion, and with it.
    meshers: [Option<(Meshing, Mesher)>; 2],
    chunk: PaddedChunk,
    mesh: Mesh,
    /// Time spent on chunks with no surface. It is added to the next that has one, since a stack
    /// of chunks shares most of its cost.
    unbilled: Duration,
}

impl Builder {
    pub fn new(source: &dyn Source, instructions: InstructionSet) -> Self {
        Self {
            translucents: Translucents::new(source.palette().translucent()),
            waters: Bodies::of_water(source.palette()),
            instructions,
            meshers: [None, None],
            chunk: PaddedChunk::default(),
            mesh: Mesh::default(),
            unbilled: Duration::ZERO,
        }
    }

    pub fn build(
        &mut self,
        source: &dyn Source,
        key: ChunkKey,
        meshing: Meshing,
    ) -> Result<Finished, Unavailable> {
        let (survey, reading) = Stopwatch::time(|| source.read(key, &mut self.chunk));
        self.unbilled += reading;
        if let Survey::Uniform { material, throughout } = survey? {
            return Ok(Finished {
                mesh: ChunkMesh::uniform(key, meshing, material, throughout),
                times: None,
            });
        }
        let policy = source.policy();
        let meshed_as = Meshing { ao: meshing.ao && key.level < policy.occluded_levels, ..meshing };
        let slot = &mut self.meshers[usize::from(meshed_as.ao)];
        slot.take_if(|(made_for, _)| *made_for != meshed_as);
        let (_, mesher) = slot.get_or_insert_with(|| {
            let mesher = Mesher::new(meshing.algorithm).with_ao(meshed_as.ao);
            let mesher = mesher.with_translucent(source.palette().translucent());
            (meshed_as, mesher.with_instruction_set(self.instructions))
        });
        let ((), meshing_time) = Stopwatch::time(|| mesher.mesh(&self.chunk, &mut self.mesh));
        join_bodies(&mut self.mesh, &self.chunk, &self.waters);

        let times = (!self.mesh.quads().is_empty()).then(|| {
            [std::mem::take(&mut self.unbilled), meshing_time].map(|time| time.as_secs_f32() * 1e6)
        });
        let finish =
            if key.level < policy.exact_cap_levels { Finish::Exact } else { Finish::Draped };
        let mut mesh =
            ChunkMesh::pack(key, meshing, &self.mesh, &self.chunk, &self.translucents, finish);
        let palette = source.palette();
        mesh.has_lamps =
            self.mesh.quads().iter().any(|quad| palette[quad.material()].is_emissive());
        Ok(Finished { mesh, times })
    }
}
