//! A worker that shares no memory with the frame thread, such as a Web Worker. It gets its jobs
//! from a [`RemotePool`](super::RemotePool).

use std::collections::VecDeque;
use std::sync::Arc;

use bitvox_core::{Aabb, Cropped, Note, RowCursor, Source};
use bitvox_mesh::InstructionSet;

use super::job::{Job, JobResult};
use super::pool::{Pool, WorkerSettings};
use super::protocol::{FromWorker, JobId, ToWorker, decode_message, encode_message};
use super::query::QueryHandler;
use super::queues::Event;
use super::work_loop::{Step, WorkLoop};
use crate::light::LightEngine;

/// Runs the jobs of a [`RemotePool`](super::RemotePool) against its own copy of the source. The
/// source's full-resolution chunks must never change, because edits are not sent to the copies.
pub struct RemoteWorker {
    /// The whole source, before any cropping.
    source: Arc<dyn Source>,
    query_handler: QueryHandler,
    /// A pool with no threads. It queues chunk stacks, and shares time between them and the import.
    pool: Pool,
    /// The ids of the chunk stacks that are queued in `pool`, oldest first.
    queued_stacks: VecDeque<JobId>,
    /// Holds the light engine's caches between light jobs, because the caches are not serialised
    /// with the engine.
    light_caches: LightEngine,
    /// The notes on unreadable parts of the source that were last sent to the remote pool.
    reported_losses: Vec<Note>,
    /// How much of the source's catalogue has been sent to the remote pool.
    sent_rows: RowCursor,
    /// Encoded results that wait to be sent.
    outbox: Vec<Vec<u8>>,
}

impl RemoteWorker {
    /// Creates worker number `index`, counted from 0, of `worker_count`. Each worker does its own
    /// share of the source's background import.
    pub fn new(
        source: Arc<dyn Source>,
        query_handler: QueryHandler,
        index: usize,
        worker_count: usize,
    ) -> Self {
        if let Some(import) = source.background_import() {
            import.divide(index, worker_count);
        }
        Self {
            pool: threadless_pool(&source, None),
            source,
            query_handler,
            queued_stacks: VecDeque::new(),
            light_caches: LightEngine::default(),
            reported_losses: Vec::new(),
            sent_rows: RowCursor::default(),
            outbox: Vec::new(),
        }
    }

    /// Handles a message from the remote pool. Single jobs run at once, but chunk stacks are only
    /// queued for [`step`](Self::step).
    pub fn receive(&mut self, message: &[u8]) {
        match decode_message(message) {
            ToWorker::NewWorld { crop } => {
                self.pool = threadless_pool(&self.source, crop);
                self.light_caches = LightEngine::default();
                // The remote pool counts unfinished jobs, so even abandoned stacks need a reply.
                for id in std::mem::take(&mut self.queued_stacks) {
                    self.send_results(id, Vec::new());
                }
            }
            ToWorker::SetImportFocus(focus) => {
                if let Some(import) = self.source.background_import() {
                    import.focus(focus.eye, focus.distance);
                }
            }
            ToWorker::AddImported(data) => {
                if let Some(import) = self.source.background_import() {
                    import.adopt(&data);
                }
            }
            ToWorker::ApplyChanges => {
                self.source.take_changes();
            }
            ToWorker::Run(id, job) => {
                let result = self.run(job);
                self.send_results(id, vec![result]);
            }
            ToWorker::QueueStack(id, stack) => {
                self.queued_stacks.push_back(id);
                self.pool.queue_stack(stack);
            }
        }
    }

    /// Meshes one chunk stack, or runs a slice of the import. Returns whether there was any work.
    pub fn step(&mut self) -> bool {
        let step = self.work_loop().step();
        let mut results = Vec::new();
        while let Some((key, outcome)) = self.pool.next_mesh() {
            results.push(JobResult::Mesh(key, outcome));
        }
        if !results.is_empty()
            && let Some(id) = self.queued_stacks.pop_front()
        {
            self.send_results(id, results);
        }
        step == Step::Worked
    }

    /// Takes the messages that the caller must deliver to the remote pool, in order. Failures and
    /// notes on unreadable data come first, ahead of the results that they affect.
    pub fn take_messages(&mut self) -> Vec<Vec<u8>> {
        let mut messages = Vec::new();
        while let Some(Event::Failed(error)) = self.pool.next_event() {
            messages.push(FromWorker::Failed(error.to_string()));
        }
        let losses = Vec::from_iter(self.source.notes().into_iter().filter(|note| note.is_loss));
        if losses != self.reported_losses {
            self.reported_losses.clone_from(&losses);
            messages.push(FromWorker::Losses(losses));
        }
        if let Some(import) = self.source.background_import() {
            messages.extend(import.take_parcels().into_iter().map(FromWorker::Imported));
        }
        messages.iter().map(encode_message).chain(self.outbox.drain(..)).collect()
    }

    /// Restores the parts of a job that serialisation leaves out, and runs it.
    fn run(&mut self, mut job: Job) -> JobResult {
        match &mut job {
            Job::UpdateLight { engine, .. } => engine.take_caches_from(&mut self.light_caches),
            Job::Query { handler, .. } => *handler = Some(self.query_handler.clone()),
            Job::BuildMesh(..) | Job::ReadChunk(_) => {}
        }
        let mut result = self.work_loop().worker.run(job);
        if let JobResult::Light { engine, .. } = &mut result {
            self.light_caches.take_caches_from(engine);
        }
        result
    }

    fn work_loop(&mut self) -> &mut WorkLoop {
        self.pool.inline_worker().expect("a remote worker's pool has no threads")
    }

    fn send_results(&mut self, id: JobId, results: Vec<JobResult>) {
        if let Some(catalogue) = self.source.catalogue().filter(|it| !it.is_complete()) {
            let rows = catalogue.snapshot().rows_since(&mut self.sent_rows);
            if !rows.is_empty() {
                self.outbox.push(encode_message(&FromWorker::Baked(rows)));
            }
        }
        self.outbox.push(encode_message(&FromWorker::Done(id, results)));
    }
}

fn threadless_pool(source: &Arc<dyn Source>, crop: Option<Aabb>) -> Pool {
    let settings = WorkerSettings { threads: 0, instructions: InstructionSet::default() };
    Pool::new(Cropped::wrap(source.clone(), crop), settings)
        .expect("only starting threads can fail")
}
