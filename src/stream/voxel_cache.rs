//! The frame thread's only access to voxels: an LRU cache of chunks that workers have read for it.

use std::num::NonZero;

use bitvox_core::{Cell, CellShape, Chunk, ChunkKey, Source};
use glam::IVec3;
use lru::LruCache;

use super::job::Job;
use super::pool::Pool;
use super::queues::{Recipient, Task, UrgentWork};

/// The cache's capacity in chunks when each voxel is a one-byte material: at most 48 MiB.
const MATERIAL_CHUNK_CAPACITY: NonZero<usize> = NonZero::new(192).unwrap();
/// The cache's capacity in chunks when each voxel takes two bytes: at most 48 MiB.
const BLOCK_CHUNK_CAPACITY: NonZero<usize> = NonZero::new(96).unwrap();

enum Entry {
    /// A worker is reading the chunk. Results with any other request id may be out of date.
    Requested(u64),
    Loaded(Chunk),
}

pub(super) struct VoxelCache {
    chunks: LruCache<ChunkKey, Entry>,
    last_request_id: u64,
    requests_in_flight: usize,
}

impl VoxelCache {
    pub fn new(source: &dyn Source) -> Self {
        let capacity = if source.catalogue().is_some() || source.palette().is_wide() {
            BLOCK_CHUNK_CAPACITY
        } else {
            MATERIAL_CHUNK_CAPACITY
        };
        Self { chunks: LruCache::new(capacity), last_request_id: 0, requests_in_flight: 0 }
    }

    /// Returns the cell at a position if its chunk is cached. If not, asks a worker to read it.
    pub fn cell(&mut self, at: IVec3, grid: CellShape, pool: &Pool) -> Option<Cell> {
        let key = ChunkKey::containing(at, 0, grid);
        match self.chunks.get(&key) {
            Some(Entry::Loaded(chunk)) => return Some(chunk.cell(key, at)),
            Some(Entry::Requested(_)) => return None,
            None => {}
        }
        // Without this limit, a fast camera would keep the workers reading chunks far behind it.
        if self.requests_in_flight < 2 * pool.worker_count() {
            self.last_request_id += 1;
            self.requests_in_flight += 1;
            self.chunks.put(key, Entry::Requested(self.last_request_id));
            let recipient = Recipient::VoxelCache { request_id: self.last_request_id };
            pool.queue_urgent(UrgentWork::Task(Task { job: Job::ReadChunk(key), recipient }));
        }
        None
    }

    /// Handles a worker's reply to a request. `chunk` is `None` if the source was not ready.
    pub fn receive(&mut self, key: ChunkKey, request_id: u64, chunk: Option<Chunk>) {
        self.requests_in_flight -= 1;
        if matches!(self.chunks.peek(&key), Some(Entry::Requested(id)) if *id == request_id) {
            match chunk {
                Some(chunk) => self.insert(key, chunk),
                None => self.remove(key),
            }
        }
    }

    pub fn insert(&mut self, key: ChunkKey, chunk: Chunk) {
        self.chunks.put(key, Entry::Loaded(chunk));
    }

    pub fn remove(&mut self, key: ChunkKey) {
        self.chunks.pop(&key);
    }

    /// The keys of all chunks that are cached or requested.
    pub fn keys(&self) -> Vec<ChunkKey> {
        self.chunks.iter().map(|(key, _)| *key).collect()
    }
}
