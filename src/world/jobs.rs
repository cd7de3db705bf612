//! The queue between the frame thread and the rayon pool.
//!
//! Each update replaces the whole queue with what is wanted now. So a chunk that the camera has
//! left behind is never started, and nothing needs cancelling.
//!
//! When the source has changes, the workers finish what they have and stop. The last one makes a
//! [`Revision`] with the help of the others. So a chunk that was built before a change always
//! reaches the frame thread before that change does.

use std::any::Any;
use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard};

use glam::Vec3Swizzles;
use rayon::prelude::*;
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

/// Changes to the source, which must all appear in one frame.
pub(super) struct Revision {
    pub changed: Vec<ChunkKey>,
    /// For those of them that the tree had or wanted.
    pub meshes: Vec<ChunkMesh>,
}

pub(super) enum Delivery {
    Chunk(Finished),
    Revision(Revision),
}

enum Phase {
    Streaming,
    /// A revision of these chunks starts when no other is being built.
    Draining(Vec<ChunkKey>),
    Revising,
}

struct Queue {
    phase: Phase,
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
        if !matches!(self.phase, Phase::Streaming) {
            return None;
        }
        let column = |key: &ChunkKey| (key.level, key.index.xz());
        let free = |job: &Job| self.started.iter().all(|key| column(key) != column(&job.key));
        let place = self.jobs.iter().rposition(free).or(self.jobs.len().checked_sub(1))?;
        let key = self.jobs.remove(place).key;
        self.started.push(key);
        self.claimed.insert(key);
        Some(key)
    }

    /// The chunks of a revision, if one can start now.
    fn start_revision(&mut self) -> Option<Vec<ChunkKey>> {
        let Phase::Draining(live) = &mut self.phase else { return None };
        let live = self.started.is_empty().then(|| std::mem::take(live))?;
        self.phase = Phase::Revising;
        Some(live)
    }
}

type Outcome = Result<Delivery, WorkerError>;

/// What the workers share.
struct Crew {
    source: Arc<dyn Source>,
    queue: Mutex<Queue>,
    results: Sender<Outcome>,
}

pub(super) struct Pool {
    threads: ThreadPool,
    crew: Arc<Crew>,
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
            phase: Phase::Streaming,
            jobs: Vec::new(),
            style: Style::default(),
            started: Vec::new(),
            claimed: HashSet::new(),
            idle: (0..workers.threads).map(worker).collect(),
        };
        let crew = Arc::new(Crew { source, queue: Mutex::new(queue), results: sender });
        Ok(Self { threads, crew, results })
    }

    /// With `live`, a revision of those chunks goes ahead of the jobs.
    pub fn replace_queue(&self, mut jobs: Vec<Job>, style: Style, live: Option<Vec<ChunkKey>>) {
        jobs.sort_unstable_by(|a, b| b.rank.total_cmp(&a.rank));
        let mut queue = self.crew.lock();
        jobs.retain(|job| !queue.claimed.contains(&job.key));
        let needed = jobs.len().max(live.is_some().into());
        let resting = queue.idle.len().saturating_sub(needed);
        let woken = queue.idle.split_off(resting);
        (queue.jobs, queue.style) = (jobs, style);
        if let Some(live) = live {
            queue.phase = Phase::Draining(live);
        }
        drop(queue);
        for worker in woken {
            let crew = self.crew.clone();
            self.threads.spawn(move || crew.work(worker));
        }
    }

    pub fn inject_panic(&self) {
        self.threads.spawn(|| panic!("this panic was injected"));
    }

    /// The next thing that the workers have finished, if there is one.
    pub fn take(&self) -> Result<Option<Delivery>, WorkerError> {
        let delivery = self.results.try_recv().ok().transpose()?;
        if let Some(Delivery::Chunk(finished)) = &delivery {
            self.crew.lock().claimed.remove(&finished.mesh.key);
        }
        Ok(delivery)
    }
}

/// Waits for the chunks that are being built, so that the source is let go, and its file with it.
impl Drop for Pool {
    fn drop(&mut self) {
        self.crew.lock().jobs.clear();
        self.threads.broadcast(|_| ());
    }
}

impl Crew {
    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().expect("nothing panics under this lock")
    }

    fn deliver(&self, delivery: Delivery) {
        // Sending fails only when the world is gone.
        drop(self.results.send(Ok(delivery)));
    }

    fn work(self: Arc<Self>, mut worker: Worker) {
        let mut queue = self.lock();
        loop {
            let style = queue.style;
            if let Some(key) = queue.start_next() {
                drop(queue);
                self.deliver(Delivery::Chunk(worker.build(key, style)));
                queue = self.lock();
                queue.started.retain(|started| *started != key);
            } else if let Some(live) = queue.start_revision() {
                let mut helpers = std::mem::take(&mut queue.idle);
                drop(queue);
                let revision =
                    self.revise(&live, style, helpers.iter_mut().chain([&mut worker]).collect());
                // Under the lock, or the frame thread could ask for the next one too soon.
                queue = self.lock();
                queue.phase = Phase::Streaming;
                self.deliver(Delivery::Revision(revision));
                for helper in helpers.into_iter().chain(queue.idle.drain(..)) {
                    let crew = self.clone();
                    rayon::spawn(move || crew.work(helper));
                }
            } else {
                return queue.idle.push(worker);
            }
        }
    }

    fn revise(&self, live: &[ChunkKey], style: Style, workers: Vec<&mut Worker>) -> Revision {
        let changed = self.source.take_changes();
        let keys: Vec<_> = changed.iter().filter(|key| live.contains(key)).collect();
        let next = AtomicUsize::new(0);
        let share = |worker: &mut Worker| -> Vec<ChunkMesh> {
            let keys = std::iter::from_fn(|| keys.get(next.fetch_add(1, Ordering::Relaxed)));
            keys.map(|&&key| worker.build(key, style).mesh).collect()
        };
        let meshes = workers.into_par_iter().take(keys.len()).flat_map_iter(share).collect();
        Revision { changed, meshes }
    }
}

fn message(panic: &(dyn Any + Send)) -> String {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message").to_owned()
}
