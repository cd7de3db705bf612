//! The only voxel bytes that are kept: a few chunks that were looked at lately.

use std::num::NonZero;
use std::sync::{Arc, Mutex};

use lru::LruCache;

use crate::voxel::{ChunkKey, PaddedChunk};

/// 48 MiB.
const CAPACITY: NonZero<usize> = NonZero::new(192).unwrap();

pub(super) struct ChunkCache(Mutex<LruCache<ChunkKey, Arc<PaddedChunk>>>);

impl ChunkCache {
    pub fn new() -> Self {
        Self(Mutex::new(LruCache::new(CAPACITY)))
    }

    pub fn get(&self, key: ChunkKey) -> Option<Arc<PaddedChunk>> {
        self.0.lock().expect("nothing panics under this lock").get(&key).cloned()
    }

    pub fn remove(&self, key: ChunkKey) {
        self.0.lock().expect("nothing panics under this lock").pop(&key);
    }

    pub fn put(&self, key: ChunkKey, chunk: Arc<PaddedChunk>) {
        self.0.lock().expect("nothing panics under this lock").put(key, chunk);
    }
}
