//! A worker thread's loop.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crossbeam_channel::{Receiver, Sender, select_biased, unbounded};

use super::builder::Builder;
use super::errand::{
    Collection, Errand, Interests, News, Outcome, Redo, Redone, Revision, Stack, StreamError,
};
use crate::mesh::InstructionSet;
use crate::voxel::{Cells, ChunkKey, Source, Unavailable};

/// Workers build no stacks while this many bytes of meshes wait for the frame thread.
pub(super) const MOST_BACKLOG: u64 = 64 << 20;

/// New blocks of light: a few milliseconds of work, and at most 8 MiB to upload.
const BLOCKS_AN_ERRAND: usize = 8;

/// The workers' ends of the channels. Sending fails only when the world is gone, and is then moot.
#[derive(Clone)]
pub(super) struct Worker {
    pub source: Arc<dyn Source>,
    pub stacks: Receiver<Stack>,
    pub errands: (Sender<Errand>, Receiver<Errand>),
    pub outcomes: Sender<(ChunkKey, Outcome)>,
    pub news: Sender<News>,
    /// The bytes of the meshes in `outcomes`.
    pub backlog: Arc<AtomicU64>,
}

impl Worker {
    /// Returns when the channel of stacks closes.
    pub fn run(&self, instructions: InstructionSet) {
        let mut builder = Builder::new(&*self.source, instructions);
        loop {
            select_biased! {
                recv(self.errands.1) -> errand => errand.into_iter().for_each(|errand| self.errand(errand, &mut builder)),
                recv(self.stacks) -> stack => match stack {
                    Ok(stack) => self.stack(stack, &mut builder),
                    Err(_) => return,
                },
            }
        }
    }

    fn stack(&self, Stack { keys, meshing }: Stack, builder: &mut Builder) {
        for key in keys {
            let outcome = if self.backlog.load(Ordering::Relaxed) > MOST_BACKLOG {
                Outcome::Skipped
            } else if let Some(finished) = self.ready(builder.build(&*self.source, key, meshing)) {
                self.backlog.fetch_add(finished.mesh.bytes(), Ordering::Relaxed);
                Outcome::Built(finished)
            } else {
                Outcome::NotYet
            };
            drop(self.outcomes.send((key, outcome)));
            self.errands.1.try_iter().for_each(|errand| self.errand(errand, builder));
        }
    }

    /// Reports a failure, after which nothing else matters.
    fn ready<T>(&self, read: Result<T, Unavailable>) -> Option<T> {
        match read {
            Ok(value) => return Some(value),
            Err(Unavailable::NotYet) => {}
            Err(Unavailable::Failed(cause)) => {
                drop(self.news.send(News::Failed(StreamError::Source(cause))))
            }
        }
        None
    }

    fn errand(&self, errand: Errand, builder: &mut Builder) {
        let cells = |key| self.ready(Cells::read(&*self.source, key));
        match errand {
            Errand::Fetch(key, ticket) => {
                drop(self.news.send(News::Fetched(key, ticket, cells(key))))
            }
            Errand::Light(mut lighter) => {
                let was_ready = self.ready(lighter.work(&*self.source, BLOCKS_AN_ERRAND)).is_some();
                drop(self.news.send(News::Lit(lighter, was_ready)));
            }
            Errand::Revise(interests) => self.revise(interests),
            Errand::Redo(redo, collection) => {
                let part = match redo {
                    Redo::Light(mut lighter) => {
                        self.ready(lighter.work(&*self.source, 0));
                        Some(Redone::Light(lighter))
                    }
                    Redo::Cells(key) => cells(key).map(|cells| Redone::Cells(key, cells)),
                    Redo::Mesh(key, meshing) => {
                        let finished = self.ready(builder.build(&*self.source, key, meshing));
                        finished.map(|finished| Redone::Mesh(finished.mesh))
                    }
                };
                drop(collection.parts.send(part.unwrap_or(Redone::Overtaken)));
                self.let_go(collection);
            }
            Errand::Panic => panic!("this panic was injected"),
        }
    }

    /// Makes the source's changes, and shares out what they call for among all workers.
    fn revise(&self, Interests { meshes, cells, meshing, lighter, carried }: Interests) {
        let version = self.source.version();
        let changed: HashSet<_> = self.source.take_changes().into_iter().chain(carried).collect();
        let meshes: HashSet<_> = meshes.into_iter().filter(|key| changed.contains(key)).collect();
        let cells = cells.into_iter().filter(|key| changed.contains(key)).map(Redo::Cells);
        let all = Vec::from_iter(changed.iter().copied());
        let light = lighter.map(|mut lighter| {
            lighter.outdate(&all);
            Redo::Light(lighter)
        });
        let redos = light
            .into_iter()
            .chain(meshes.into_iter().map(|key| Redo::Mesh(key, meshing)))
            .chain(cells);

        let (sender, parts) = unbounded();
        let revision = Revision { version, changed: all, parts };
        let collection = Arc::new(Collection { revision, parts: sender });
        for redo in redos {
            drop(self.errands.0.send(Errand::Redo(redo, collection.clone())));
        }
        self.let_go(collection);
    }

    fn let_go(&self, collection: Arc<Collection>) {
        if let Some(Collection { revision, .. }) = Arc::into_inner(collection) {
            drop(self.news.send(News::Revised(revision)));
        }
    }
}
