//! The jobs that workers run, and their results. Both are serialisable, so the same types serve
//! worker threads and Web Workers.

use bitvox_core::{CatalogueMirror, Chunk, ChunkKey};
use serde::{Deserialize, Serialize};

use super::builder::BuiltChunk;
use super::meshing::MeshSettings;
use super::query::QueryHandler;
use crate::light::LightEngine;

/// One unit of work for [`Worker::run`](super::worker::Worker::run).
#[derive(Serialize, Deserialize)]
pub(super) enum Job {
    /// Read a chunk from the source, mesh it and pack the mesh for the GPU.
    BuildMesh(ChunkKey, MeshSettings),
    /// Read a chunk's voxels from the source.
    ReadChunk(ChunkKey),
    /// Recompute the light that is out of date, then compute light for at most `max_new_bricks` new
    /// bricks (the cubes into which the lit volume is divided).
    UpdateLight { engine: Box<LightEngine>, max_new_bricks: usize },
    /// Answer an encoded query about the source.
    Query {
        request: Vec<u8>,
        /// A function cannot be serialised, so a remote worker fills in its own handler.
        #[serde(skip)]
        handler: Option<QueryHandler>,
    },
}

/// The result of a [`Job`]. The variants are in the same order as the jobs that produce them.
#[derive(Serialize, Deserialize)]
pub(super) enum JobResult {
    Mesh(ChunkKey, MeshOutcome),
    /// The chunk's voxels, or `None` if the source was not ready.
    Chunk(ChunkKey, Option<Chunk>),
    Light {
        engine: Box<LightEngine>,
        source_was_ready: bool,
    },
    /// The encoded answer to a query.
    Answer(Vec<u8>),
}

impl JobResult {
    /// Translates a remote worker's block ids and facets into those of our own catalogue.
    pub fn renumber_blocks(&mut self, mirror: &CatalogueMirror) {
        match self {
            Self::Mesh(_, MeshOutcome::Ready(built)) => built.mesh.renumber_blocks(mirror),
            Self::Chunk(_, Some(Chunk::Blocks(blocks))) => {
                for id in &mut blocks.ids[..] {
                    *id = mirror.id(*id);
                }
            }
            _ => {}
        }
    }
}

/// How a request to mesh one chunk ended.
#[derive(Serialize, Deserialize)]
pub(super) enum MeshOutcome {
    Ready(Box<BuiltChunk>),
    /// The source cannot supply the chunk yet.
    SourceNotReady,
    /// The chunk was not meshed, because too many meshes were already waiting for the frame thread.
    Skipped,
}

impl MeshOutcome {
    /// The size of the packed mesh in bytes, or 0 if there is no mesh.
    pub fn bytes(&self) -> u64 {
        if let Self::Ready(finished) = self { finished.mesh.bytes() } else { 0 }
    }
}

/// A batch of [`Job::BuildMesh`] jobs for chunks in one vertical column. One worker runs the whole
/// batch, because such chunks share most of the cost of generating them.
#[derive(Serialize, Deserialize)]
pub(super) struct ChunkStack {
    pub keys: Vec<ChunkKey>,
    pub meshing: MeshSettings,
}
