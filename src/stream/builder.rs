//! Builds one chunk: reads it from its source, meshes it, and packs the mesh for the GPU.

use std::time::Duration;

use bitvox_core::{
    BlockChunk, Catalogue, Chunk, ChunkKey, ChunkMesher, ReadError, Source, WideCells,
};
use bitvox_mesh::{InstructionSet, Mesher, PaddedChunk, PaddedSkirts, SkirtMaterials, Voxels};
use serde::{Deserialize, Serialize};

use super::chunk_mesh::{ChunkMesh, QuadIds, Shapes};
use super::meshing::MeshSettings;
use super::timings::{SampledTimer, Stopwatch};

/// A chunk's packed mesh, and how long it took to build.
#[derive(Serialize, Deserialize)]
pub(super) struct BuiltChunk {
    pub mesh: ChunkMesh,
    /// The microseconds spent reading the chunk and meshing it, if it has faces and was timed.
    pub times: Option<[f32; 2]>,
}

/// Keeps a mesher for as long as the mesh settings stay the same.
#[derive(Default)]
struct CachedMesher(Option<(MeshSettings, ChunkMesher)>);

impl CachedMesher {
    /// Returns the mesher for `settings`. If a new one is needed, `set_up` adapts it to the source.
    fn get(
        &mut self,
        settings: MeshSettings,
        instructions: InstructionSet,
        set_up: impl FnOnce(Mesher) -> ChunkMesher,
    ) -> &mut ChunkMesher {
        self.0.take_if(|(cached_settings, _)| *cached_settings != settings);
        let (_, mesher) = self.0.get_or_insert_with(|| {
            let mesher = Mesher::new(settings.algorithm)
                .with_ao(settings.ao)
                .with_instruction_set(instructions);
            (settings, set_up(mesher))
        });
        mesher
    }
}

/// Builds the chunks of one source on one thread, and reuses its buffers from chunk to chunk.
pub(super) struct ChunkBuilder {
    skirts: PaddedSkirts,
    instructions: InstructionSet,
    ao_mesher: CachedMesher,
    no_ao_mesher: CachedMesher,
    block_mesher: CachedMesher,
    chunk: Chunk,
    /// The materials of the caps, for a chunk whose cells are not bytes. It is allocated for the first such chunk.
    border: Option<PaddedChunk>,
    /// Time spent reading since the last chunk that had faces. It is all counted as the read time
    /// of the next chunk that has faces, since the chunks of a column share most of their cost.
    pending_read_time: Duration,
    sampling: SampledTimer,
}

impl ChunkBuilder {
    pub fn new(source: &dyn Source, instructions: InstructionSet) -> Self {
        Self {
            skirts: PaddedSkirts::new(source.palette().translucent()),
            instructions,
            ao_mesher: CachedMesher::default(),
            no_ao_mesher: CachedMesher::default(),
            block_mesher: CachedMesher::default(),
            chunk: Chunk::default(),
            border: None,
            pending_read_time: Duration::ZERO,
            sampling: SampledTimer::default(),
        }
    }

    /// Reads, meshes and packs one chunk. `source` must be the source that was given to `new`.
    pub fn build(
        &mut self,
        source: &dyn Source,
        key: ChunkKey,
        settings: MeshSettings,
    ) -> Result<BuiltChunk, ReadError> {
        let mut chunk = std::mem::take(&mut self.chunk);
        let (read, read_time) = Stopwatch::time(|| source.read(key, &mut chunk));
        self.pending_read_time += read_time;
        read?;
        let finished = match &chunk {
            &Chunk::Uniform { material, at_all_levels } => BuiltChunk {
                mesh: ChunkMesh::uniform(key, settings, material, at_all_levels),
                times: None,
            },
            Chunk::Materials(materials) => {
                self.build_materials(source, materials, None, key, settings)
            }
            Chunk::WideMaterials(cells) => {
                let mut narrow = self.border.take().unwrap_or_default();
                source.palette().narrow_chunk(&cells[..], &mut narrow);
                let built = self.build_materials(source, &narrow, Some(cells), key, settings);
                self.border = Some(narrow);
                built
            }
            Chunk::Blocks(blocks) => {
                let catalogue = source.catalogue().expect("blocks come from a catalogue");
                self.build_blocks(&catalogue.snapshot(), blocks, key, settings)
            }
        };
        self.chunk = chunk;
        Ok(finished)
    }

    /// If there are `wide` cells, they are meshed, and `chunk` gives only the caps.
    fn build_materials(
        &mut self,
        source: &dyn Source,
        chunk: &PaddedChunk,
        wide: Option<&WideCells>,
        key: ChunkKey,
        settings: MeshSettings,
    ) -> BuiltChunk {
        let policy = source.policy();
        let palette = source.palette();
        let ao = settings.ao && key.level < policy.ao_levels;
        let cached = if ao { &mut self.ao_mesher } else { &mut self.no_ao_mesher };
        let mesher = cached.get(MeshSettings { ao, ..settings }, self.instructions, |mesher| {
            ChunkMesher::for_materials(mesher, palette)
        });
        let meshing_time = self.sampling.time(|| {
            match wide {
                Some(cells) => mesher.mesh_voxels(Voxels::from_padded_ids(cells)),
                None => mesher.mesh_materials(chunk),
            }
            !mesher.mesh().quads().is_empty()
        });
        if wide.is_none() {
            mesher.join_fluids(chunk);
        }

        let finish = if key.level < policy.exact_cap_levels {
            SkirtMaterials::Exact
        } else {
            SkirtMaterials::Simplified
        };
        let ids = if wide.is_some() { QuadIds::WideMaterials } else { QuadIds::Materials };
        let quads = (mesher.mesh(), ids);
        let mut mesh = ChunkMesh::pack((key, settings), quads, chunk, &mut self.skirts, finish);
        mesh.has_lamps = mesher.mesh().quads().iter().any(|quad| palette[quad.id()].is_emissive());
        self.with_times(mesh, meshing_time)
    }

    fn build_blocks(
        &mut self,
        catalogue: &Catalogue,
        blocks: &BlockChunk,
        key: ChunkKey,
        settings: MeshSettings,
    ) -> BuiltChunk {
        let mesher = self
            .block_mesher
            .get(settings, self.instructions, |mesher| ChunkMesher::for_blocks(mesher, catalogue));
        let meshing_time = self.sampling.time(|| {
            mesher.mesh_blocks(catalogue, key.origin(), blocks);
            !(mesher.mesh().quads().is_empty() && mesher.patches().outer.is_empty())
        });
        let border = self.border.get_or_insert_default();
        blocks.paint_border(catalogue, border);
        let patches = mesher.patches();
        let shapes = Shapes { patches, facets: &catalogue.facets, climates: &blocks.climates };
        let quads = (mesher.mesh(), QuadIds::Blocks(shapes));
        let mut mesh = ChunkMesh::pack(
            (key, settings),
            quads,
            border,
            &mut self.skirts,
            SkirtMaterials::Exact,
        );
        mesh.has_lamps = mesher.mesh().quads().iter().any(|quad| catalogue[quad.id()].lamp.0 > 0)
            || patches.outer.iter().any(|patch| catalogue.facets[patch.facet()].glow > 0);
        self.with_times(mesh, meshing_time)
    }

    /// Attaches the read time and the meshing time to a mesh, if it has faces.
    fn with_times(&mut self, mesh: ChunkMesh, meshing_time: Option<Duration>) -> BuiltChunk {
        if mesh.quads == 0 {
            return BuiltChunk { mesh, times: None };
        }
        let read_time = std::mem::take(&mut self.pending_read_time);
        let microseconds = |time: Duration| time.as_secs_f32() * 1e6;
        let times = meshing_time.map(|meshing_time| [read_time, meshing_time].map(microseconds));
        BuiltChunk { mesh, times }
    }
}
