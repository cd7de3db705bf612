//! The queue between the frame thread and the rayon pool.
//!
//! Each update replaces the whole queue with what is wanted now. So a chunk that the camera has
//! left behind is never started, and nothing needs cancelling.

use std::any::Any;
use std::collections::HashSet;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard};

use glam::Vec3Swizzles;
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use super::worker::Worker;
use super::{ChunkMesh, Style, Workers};
use crate::voxel::{ChunkKey, Source};

/// Why chunks cannot be built.
#[derive(Debug, thiserror::Error)]
pub enum WorkerError {
    /// The system refused the threads.
    #[error("cannot start the worker threads")]
    Start(#[from] ThreadPoolBuildError),
    /// A bug, with the panic's message.
    #[error("a worker thread failed: {0}")]
    Panic(String),
}

pub(super) struct Job {
    pub key: ChunkKey,
    /// The lowest goes first.
    pub rank: f32,
}

pub(super) struct Finished {
    pub mesh: ChunkMesh,
    /// Microseconds to generate and to mesh, if the chunk has a surface.
    pub times: Option<[f32; 2]>,
}

struct Queue {
    /// The next job is the last.
    jobs: Vec<Job>,
    style: Style,
    /// Chunks that a worker has now.
    started: Vec<ChunkKey>,
    /// Chunks that were started, and whose result the frame thread has not yet taken.
    claimed: HashSet<ChunkKey>,
    idle: Vec<Worker>,
}

impl Queue {
    /// Prefers a job that is not above or below a started one, whose column it would wait for.
    fn start_next(&mut self) -> Option<ChunkKey> {
        let column = |key: &ChunkKey| (key.level, key.index.xz());
        let free = |job: &Job| self.started.iter().all(|key| column(key) != column(&job.key));
        let place = self.jobs.iter().rposition(free).or(self.jobs.len().checked_sub(1))?;
        let key = self.jobs.remove(place).key;
        self.started.push(key);
        self.claimed.insert(key);
        Some(key)
    }
}

type Outcome = Result<Finished, WorkerError>;

pub(super) struct Pool {
    threads: ThreadPool,
    queue: Arc<Mutex<Queue>>,
    sender: Sender<Outcome>,
    results: Receiver<Outcome>,
}

impl Pool {
    pub fn new(source: Arc<dyn Source>, workers: Workers) -> Result<Self, WorkerError> {
        let (sender, results) = channel();
        let failures = sender.clone();
        let threads = ThreadPoolBuilder::new()
            .num_threads(workers.threads)
            .thread_name(|index| format!("worker {index}"))
            .panic_handler(move |panic| {
                drop(failures.send(Err(WorkerError::Panic(message(&*panic)))))
            })
            .build()?;
        let worker = |_| Worker::new(source.clone(), workers.instructions);
        let queue = Queue {
            jobs: Vec::new(),
            style: Style::default(),
            started: Vec::new(),
            claimed: HashSet::new(),
            idle: (0..workers.threads).map(worker).collect(),
        };
        Ok(Self { threads, queue: Arc::new(Mutex::new(queue)), sender, results })
    }

    pub fn replace_queue(&self, mut jobs: Vec<Job>, style: Style) {
        jobs.sort_unstable_by(|a, b| b.rank.total_cmp(&a.rank));
        let mut queue = lock(&self.queue);
        jobs.retain(|job| !queue.claimed.contains(&job.key));
        let resting = queue.idle.len().saturating_sub(jobs.len());
        let woken = queue.idle.split_off(resting);
        (queue.jobs, queue.style) = (jobs, style);
        drop(queue);
        for worker in woken {
            let (queue, sender) = (self.queue.clone(), self.sender.clone());
            self.threads.spawn(move || drain(worker, &queue, &sender));
        }
    }

    /// A finished chunk, if there is one.
    pub fn take(&self) -> Result<Option<Finished>, WorkerError> {
        let finished = self.results.try_recv().ok().transpose()?;
        if let Some(finished) = &finished {
            lock(&self.queue).claimed.remove(&finished.mesh.key);
        }
        Ok(finished)
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        lock(&self.queue).jobs.clear();
    }
}

fn drain(mut worker: Worker, shared: &Mutex<Queue>, results: &Sender<Outcome>) {
    let mut queue = lock(shared);
    while let Some(key) = queue.start_next() {
        let style = queue.style;
        drop(queue);
        // Sending fails only when the world is gone.
        drop(results.send(Ok(worker.build(key, style))));
        queue = lock(shared);
        queue.started.retain(|started| *started != key);
    }
    queue.idle.push(worker);
}

fn lock(queue: &Mutex<Queue>) -> MutexGuard<'_, Queue> {
    queue.lock().expect("nothing panics under this lock")
}

fn message(panic: &(dyn Any + Send)) -> String {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message").to_owned()
}
