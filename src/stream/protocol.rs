//! The messages between a [`RemotePool`](super::RemotePool) and its
//! [`RemoteWorker`](super::RemoteWorker)s, and their encoding as bytes.

use bitvox_core::{Aabb, CatalogueRows, Note};
use bitvox_mesh::raw;
use glam::DVec3;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::job::{ChunkStack, Job, JobResult};

/// Identifies a job or a chunk stack among all those that one remote pool has sent.
pub(super) type JobId = u64;

/// The area that the source's background import should work on.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct ImportFocus {
    pub eye: DVec3,
    /// The area's horizontal radius around `eye`, in voxels.
    pub distance: f64,
}

/// A message from the remote pool to a worker.
#[derive(Serialize, Deserialize)]
pub(super) enum ToWorker {
    /// Start working on a new world. The world consists of the part of the source inside `crop`, or
    /// the whole source if `crop` is `None`.
    NewWorld {
        crop: Option<Aabb>,
    },
    SetImportFocus(ImportFocus),
    /// Add data that one of the workers has imported to this worker's copy of the source.
    AddImported(#[serde(with = "raw")] Vec<u8>),
    /// Apply the imported data that has been added so far. The frame thread applies the same data
    /// to its copy of the source when it sends this message.
    ApplyChanges,
    /// Run a job at once.
    Run(JobId, Job),
    /// Queue a chunk stack, to be meshed in a later step.
    QueueStack(JobId, ChunkStack),
}

/// A message from a worker to the remote pool.
#[derive(Serialize, Deserialize)]
pub(super) enum FromWorker {
    /// The blocks that this worker has baked since it last sent any. Its results use its own ids for
    /// them.
    Baked(CatalogueRows),
    /// The one result of a job, or a result for each chunk of a stack. A stack that was abandoned
    /// because a new world started has no results.
    Done(JobId, Vec<JobResult>),
    /// Data that this worker has imported, to be passed on to every copy of the source.
    Imported(#[serde(with = "raw")] Vec<u8>),
    /// Notes on all the parts of the source that this worker could not read.
    Losses(Vec<Note>),
    /// The source failed with this error message.
    Failed(String),
}

/// Serialises a message. Only the same build of the program can decode the bytes.
pub fn encode_message(message: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(message).expect("every list in a message has a known length")
}

/// Deserialises a message that this build of the program encoded. Panics if the bytes are invalid.
pub fn decode_message<T: DeserializeOwned>(bytes: &[u8]) -> T {
    postcard::from_bytes(bytes).expect("the message was encoded by the same build")
}
