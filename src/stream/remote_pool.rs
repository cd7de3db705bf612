//! Sends a world's jobs to workers that share no memory with it, such as Web Workers.
//!
//! Each worker has its own copy of the source. The workers divide the background import among
//! themselves, and the pool forwards the data that one worker has imported to all workers. So every
//! copy applies the same changes at the same point in its stream of messages.
//!
//! Each worker also bakes its own blocks, and so gives them its own ids. The pool adds those blocks to
//! the frame thread's catalogue, and renumbers the worker's results.

use std::collections::HashMap;
use std::sync::Arc;

use bitvox_core::{Aabb, CatalogueMirror, Note, Source};

use super::error::StreamError;
use super::job::Job;
use super::protocol::{FromWorker, ImportFocus, JobId, ToWorker, decode_message, encode_message};
use super::queues::{Event, Recipient, Task, UrgentWork, WorkerQueues};
use super::work_loop::WorkLoop;

/// A worker with this many unfinished jobs gets no more chunk stacks. The limit is a compromise: a
/// long queue keeps the worker busy for a whole frame, but stacks that have been sent cannot be
/// taken back.
const MAX_JOBS_IN_FLIGHT: usize = 12;

/// The worker that runs all light jobs, so that it can cache the chunks that lighting reads.
const LIGHT_WORKER: usize = 0;

/// The world whose jobs a [`RemotePool`] is currently sending.
#[derive(Clone)]
struct AttachedWorld {
    queues: WorkerQueues,
    source: Arc<dyn Source>,
}

/// The frame thread's end of the connection to the remote workers of one scene. It produces and
/// consumes encoded messages, and the caller transports them.
pub struct RemotePool {
    /// The number of unfinished jobs and chunk stacks on each worker.
    jobs_in_flight: Vec<usize>,
    world: Option<AttachedWorld>,
    /// The recipient of each unfinished job of the current world.
    recipients: HashMap<JobId, Recipient>,
    last_job_id: JobId,
    /// The area that the workers were last told to import.
    focus: Option<ImportFocus>,
    /// Encoded messages that wait to be sent, each with the index of its worker.
    outbox: Vec<(usize, Vec<u8>)>,
    /// For each worker, notes on the parts of the source that it could not read.
    losses: Vec<Vec<Note>>,
    /// For each worker, the blocks that it has baked.
    mirrors: Vec<CatalogueMirror>,
}

impl RemotePool {
    /// Creates a pool for `workers` remote workers. There must be at least one.
    pub fn new(workers: usize) -> Self {
        Self {
            jobs_in_flight: vec![0; workers],
            world: None,
            recipients: HashMap::new(),
            last_job_id: 0,
            focus: None,
            outbox: Vec::new(),
            losses: vec![Vec::new(); workers],
            mirrors: (0..workers).map(|_| CatalogueMirror::default()).collect(),
        }
    }

    /// Takes the messages that the caller must deliver, in order, each with the index of its worker.
    pub fn take_messages(&mut self) -> Vec<(usize, Vec<u8>)> {
        std::mem::take(&mut self.outbox)
    }

    /// The number of remote workers.
    pub fn worker_count(&self) -> usize {
        self.jobs_in_flight.len()
    }

    /// Handles a message from the worker with the given index.
    pub fn receive(&mut self, worker: usize, message: &[u8]) {
        let Some(AttachedWorld { queues, source }) = self.world.clone() else { return };
        match decode_message(message) {
            FromWorker::Baked(rows) => {
                let catalogue = source.catalogue().expect("every copy of a source has a catalogue");
                if self.mirrors[worker].adopt(rows, catalogue).is_err() {
                    let cause = "the scene has more kinds of block than fit in memory";
                    queues.send_event(Event::Failed(StreamError::Source(cause.into())));
                }
            }
            FromWorker::Done(id, mut results) => {
                self.jobs_in_flight[worker] -= 1;
                // A job from an earlier world has no recipient any more.
                let Some(recipient) = self.recipients.remove(&id) else { return };
                if source.catalogue().is_some_and(|catalogue| !catalogue.is_complete()) {
                    for result in &mut results {
                        result.renumber_blocks(&self.mirrors[worker]);
                    }
                }
                // `repeat_n` moves `recipient` into its last item instead of cloning it. A leftover
                // clone would keep a revision from being delivered.
                for (recipient, result) in
                    std::iter::repeat_n(recipient, results.len()).zip(results)
                {
                    queues.route(recipient, result);
                }
            }
            FromWorker::Imported(data) => {
                if let Some(import) = source.background_import() {
                    import.adopt(&data);
                }
                self.broadcast(&ToWorker::AddImported(data));
            }
            FromWorker::Losses(losses) => self.losses[worker] = losses,
            FromWorker::Failed(cause) => {
                queues.send_event(Event::Failed(StreamError::Source(cause.into())))
            }
        }
    }

    /// Notes on the parts of the source that any worker could not read. May contain duplicates.
    pub(super) fn losses(&self) -> Vec<Note> {
        self.losses.concat()
    }

    /// Takes jobs from the queues of a world's `local` worker, and assigns them to remote workers.
    /// `crop` is the box to which that world has cropped the source.
    pub(super) fn dispatch(
        &mut self,
        local: &mut WorkLoop,
        crop: Option<Aabb>,
        focus: Option<ImportFocus>,
    ) {
        let queues = local.queues.clone();
        let source = local.worker.source.clone();
        let is_same_world = self
            .world
            .as_ref()
            .is_some_and(|world| world.queues.events.same_channel(&queues.events));
        if !is_same_world {
            self.world = Some(AttachedWorld { queues: queues.clone(), source: source.clone() });
            self.recipients.clear();
            self.broadcast(&ToWorker::NewWorld { crop });
        }
        if let Some(focus) = focus
            && source.background_import().is_some()
            && self.focus != Some(focus)
        {
            self.focus = Some(focus);
            self.broadcast(&ToWorker::SetImportFocus(focus));
        }
        for work in queues.urgent.try_iter() {
            if let UrgentWork::Task(task) = work {
                self.send_task(task);
            } else {
                // A revision starts on the local copy of the source. It queues urgent tasks. This
                // loop sends them after `ApplyChanges`, which brings the workers' copies up to
                // date.
                self.broadcast(&ToWorker::ApplyChanges);
                local.run_urgent(work);
            }
        }
        while self.jobs_in_flight[self.least_busy_worker()] < MAX_JOBS_IN_FLIGHT
            && let Ok(stack) = queues.stacks.try_recv()
        {
            self.assign(self.least_busy_worker(), Recipient::Scheduler, |id| {
                ToWorker::QueueStack(id, stack)
            });
        }
        while self.jobs_in_flight.contains(&0)
            && let Ok(task) = queues.background.try_recv()
        {
            self.send_task(task);
        }
    }

    fn send_task(&mut self, task: Task) {
        if task.is_cancelled() {
            return;
        }
        let worker = match task.job {
            Job::UpdateLight { .. } => LIGHT_WORKER,
            _ => self.least_busy_worker(),
        };
        self.assign(worker, task.recipient, |id| ToWorker::Run(id, task.job));
    }

    /// Creates a job id, sends a worker a message with that id, and records the recipient of the
    /// result.
    fn assign(
        &mut self,
        worker: usize,
        recipient: Recipient,
        message: impl FnOnce(JobId) -> ToWorker,
    ) {
        self.last_job_id += 1;
        self.jobs_in_flight[worker] += 1;
        self.recipients.insert(self.last_job_id, recipient);
        self.outbox.push((worker, encode_message(&message(self.last_job_id))));
    }

    fn broadcast(&mut self, message: &ToWorker) {
        let bytes = encode_message(message);
        for worker in 0..self.worker_count() {
            self.outbox.push((worker, bytes.clone()));
        }
    }

    fn least_busy_worker(&self) -> usize {
        (0..self.worker_count()).min_by_key(|&worker| self.jobs_in_flight[worker]).unwrap_or(0)
    }
}
