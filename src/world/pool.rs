//! The worker threads, and the frame thread's ends of their channels.
//!
//! The channels are lock-free queues, so taking a job costs the same with any number of workers.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crossbeam_channel::{Receiver, Sender, bounded, unbounded};
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::errand::{Chore, Errand, News, Outcome, Stack, StreamError};
use super::worker::{Channels, MOST_BACKLOG, Step, Worker};
use crate::mesh::InstructionSet;
use crate::voxel::{ChunkKey, Source};

/// The threads that build chunks.
#[derive(Clone, Copy, Debug)]
pub struct Workers {
    /// How many.
    pub threads: usize,
    /// What their meshers may use.
    pub instructions: InstructionSet,
}

impl Workers {
    /// The threads to have beside a window. From four cores up, one is left for drawing.
    pub fn beside_a_window(cores: usize) -> usize {
        cores - usize::from(cores >= 4)
    }
}

/// Sending cannot fail: a worker that panics has reported it, and the rest do not end by themselves.
pub(super) struct Pool {
    threads: ThreadPool,
    stacks: (Sender<Stack>, Receiver<Stack>),
    errands: Sender<Errand>,
    chores: Sender<Chore>,
    bell: Sender<()>,
    outcomes: Receiver<(ChunkKey, Outcome)>,
    news: Receiver<News>,
    backlog: Arc<AtomicU64>,
}

impl Pool {
    pub fn new(source: Arc<dyn Source>, workers: Workers) -> Result<Self, StreamError> {
        let (stacks, errands, outcomes, news) =
            (unbounded(), unbounded(), unbounded(), unbounded());
        let (failures, backlog): (Sender<News>, Arc<AtomicU64>) = (news.0.clone(), Arc::default());
        let threads = ThreadPoolBuilder::new()
            .num_threads(workers.threads)
            .thread_name(|index| format!("worker {index}"))
            .panic_handler(move |panic| {
                drop(failures.send(News::Failed(StreamError::Panic(message(&*panic)))))
            })
            .build()?;
        let (chores, bell) = (unbounded(), bounded(threads.current_num_threads()));
        let channels = Channels {
            stacks: stacks.1.clone(),
            errands: errands.clone(),
            chores: chores.1,
            bell: bell.1,
            outcomes: outcomes.0,
            news: news.0,
            backlog: backlog.clone(),
        };
        threads.spawn_broadcast(move |_| {
            let mut worker = Worker::new(source.clone(), channels.clone(), workers.instructions);
            loop {
                match worker.step() {
                    Step::Worked => {}
                    Step::Idle => channels.wait(),
                    Step::Ended => return,
                }
            }
        });
        Ok(Self {
            threads,
            stacks,
            errands: errands.0,
            chores: chores.0,
            bell: bell.0,
            outcomes: outcomes.1,
            news: news.1,
            backlog,
        })
    }

    pub fn threads(&self) -> usize {
        self.threads.current_num_threads()
    }

    pub fn queue(&self, stack: Stack) {
        drop(self.stacks.0.send(stack));
    }

    /// Takes back the stacks that no worker has started.
    pub fn recall(&self) -> impl Iterator<Item = Stack> {
        self.stacks.1.try_iter()
    }

    pub fn send(&self, errand: Errand) {
        drop(self.errands.send(errand));
    }

    pub fn post(&self, chore: Chore) {
        drop(self.chores.send(chore));
    }

    /// Has every worker that sleeps ask the source for work.
    pub fn wake(&self) {
        (self.bell.len()..self.threads()).for_each(|_| _ = self.bell.try_send(()));
    }

    pub fn news(&self) -> Option<News> {
        self.news.try_recv().ok()
    }

    pub fn outcome(&self) -> Option<(ChunkKey, Outcome)> {
        let (key, outcome) = self.outcomes.try_recv().ok()?;
        if let Outcome::Built(finished) = &outcome {
            self.backlog.fetch_sub(finished.mesh.bytes(), Ordering::Relaxed);
        }
        Some((key, outcome))
    }

    pub fn is_backed_up(&self) -> bool {
        self.backlog.load(Ordering::Relaxed) > MOST_BACKLOG
    }
}

/// Waits for the steps that are under way, so that the source is let go, and its file with it.
impl Drop for Pool {
    fn drop(&mut self) {
        self.recall().for_each(drop);
        self.stacks = unbounded();
        self.threads.broadcast(|_| ());
    }
}

fn message(panic: &(dyn Any + Send)) -> String {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message").to_owned()
}
