//! One streaming update: take in the workers' results, walk the LOD octree, and queue the next
//! jobs.
//!
//! Changes to the source arrive as a *revision*: the list of changed chunks, with a new mesh for
//! each one that is in the octree. While a revision is being built, no other mesh is accepted,
//! because such a mesh might show some of the changes early. Afterwards, meshes of changed chunks
//! that were started before the revision are discarded.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;
use std::time::Duration;

use bitvox_core::{Aabb, Catalogue, Cell, ChunkKey, Note, Source};
use glam::{DVec3, IVec3};
use serde::Serialize;

use super::budget::{Budget, BudgetAction, BudgetFit, MemoryPressure};
use super::builder::BuiltChunk;
use super::chunk_mesh::ChunkMesh;
use super::error::StreamError;
use super::job::{Job, JobResult, MeshOutcome};
use super::lighting::Lighting;
use super::lod_plan::{Observer, ViewRange};
use super::meshing::MeshSettings;
use super::octree::Octree;
use super::pool::{Pool, WorkerSettings};
use super::protocol::{ImportFocus, encode_message};
use super::query::{PendingQuery, QueryHandler, QueryPriority};
use super::queues::{Event, Recipient, Task, UrgentWork};
use super::remote_pool::RemotePool;
use super::revision::{Revision, RevisionRequest};
use super::scheduler::MeshScheduler;
use super::seams::{self, DrawnChunk};
use super::store::{MeshId, MeshStore, MeshTotals, TrackedStore};
use super::timings::Timings;
use super::voxel_cache::VoxelCache;
use super::walk::{Walk, WalkFindings};
use crate::light::{LightCoverage, LightUpdate};

/// The limit on the bytes of meshes that one update uploads. The update's last chunk may take it
/// over the limit, and so may a revision.
const MAX_UPLOAD_BYTES: u64 = 4 << 20;
/// The number of queued chunks that keeps one worker busy for the whole of a slow frame.
const QUEUED_CHUNKS_PER_WORKER: usize = 64;
/// The maximum number of unreadable parts of the source that are listed in separate notes. One more
/// note covers the rest.
const MAX_LISTED_LOSSES: usize = 4;

/// The progress of rebuilding meshes after changes to the source.
enum RevisionState {
    Idle,
    InProgress,
    /// The source changed again while the last revision was being built, so that revision was
    /// discarded. These chunks must be included in the next revision.
    Retry(Vec<ChunkKey>),
}

/// The arguments of one [`World::update`].
#[derive(Clone, Copy, PartialEq)]
struct UpdateInputs {
    observer: Observer,
    range: ViewRange,
    meshing: MeshSettings,
}

/// Streams the chunks of one source around a camera: chooses their levels of detail, has workers
/// mesh them, and lists the meshes to draw.
pub struct World {
    source: Arc<dyn Source>,
    pool: Pool,
    scheduler: MeshScheduler,
    voxel_cache: RefCell<VoxelCache>,
    /// A snapshot of the source's catalogue, which has all the blocks in `voxel_cache`.
    catalogue: Option<Arc<Catalogue>>,
    lighting: Lighting,
    tree: Octree,
    shown: Vec<DrawnChunk>,
    totals: MeshTotals,
    budget: Budget,
    last_inputs: Option<UpdateInputs>,
    /// The last octree walk found nothing to build, and no revision has arrived since.
    is_at_rest: bool,
    /// The area that the last octree walk asked the background import to work on.
    import_focus: Option<ImportFocus>,
    /// Notes on the parts of the source that remote workers could not read.
    remote_losses: Vec<Note>,
    revision_state: RevisionState,
    shown_version: u64,
    mesh_times: Timings,
    generate_times: Timings,
}

impl World {
    /// Starts the worker threads. No chunk is loaded until the first [`update`](Self::update).
    pub fn new(source: Arc<dyn Source>, workers: WorkerSettings) -> Result<Self, StreamError> {
        Ok(Self {
            pool: Pool::new(source.clone(), workers)?,
            voxel_cache: RefCell::new(VoxelCache::new(&*source)),
            catalogue: None,
            source,
            scheduler: MeshScheduler::default(),
            lighting: Lighting::new(),
            tree: Octree::default(),
            shown: Vec::new(),
            totals: MeshTotals::default(),
            budget: Budget::default(),
            last_inputs: None,
            is_at_rest: false,
            import_focus: None,
            remote_losses: Vec::new(),
            revision_state: RevisionState::Idle,
            shown_version: 0,
            mesh_times: Timings::default(),
            generate_times: Timings::default(),
        })
    }

    /// Uploads finished meshes to `store`, switches levels of detail, and queues the workers' next
    /// jobs. Call it once a frame. It never waits for a worker.
    pub fn update(
        &mut self,
        observer: Observer,
        range: ViewRange,
        meshing: MeshSettings,
        store: &mut dyn MeshStore,
    ) -> Result<(), StreamError> {
        let previous = self.last_inputs;
        let observer = match previous {
            Some(previous) if previous.observer.is_still_valid_for(observer, range) => {
                previous.observer
            }
            _ => observer,
        };
        let inputs = UpdateInputs { observer, range, meshing };
        self.last_inputs = Some(inputs);
        if previous.is_some_and(|previous| previous.meshing != meshing) {
            self.mesh_times = Timings::default();
        }
        let same_settings = previous.is_some_and(|previous| {
            previous.observer.lens == observer.lens
                && previous.range == range
                && previous.meshing == meshing
        });
        if !same_settings {
            self.budget.reset(range.budget);
        }
        self.budget.camera_moved(observer.eye);

        let mut store = TrackedStore::new(store, self.totals);
        let received = self.receive(meshing, &mut store);
        self.catalogue = self.source.catalogue().map(|catalogue| catalogue.snapshot());
        if let Ok(refusal) = received
            && (!self.is_at_rest || previous != Some(inputs))
        {
            self.walk_and_schedule(inputs, refusal, &mut store);
        }
        self.totals = store.totals;
        if store.changed {
            self.shown.clear();
            seams::list_drawn_chunks(&self.tree.roots, &mut self.shown);
        }
        self.request_revision(meshing);
        self.lighting.dispatch(&self.pool);
        if self.import_progress().is_some() {
            self.pool.wake_workers();
        }
        received?;
        Ok(())
    }

    /// Puts the workers' results into the octree. Returns the worst memory pressure that occurred
    /// while inserting their meshes.
    fn receive(
        &mut self,
        meshing: MeshSettings,
        store: &mut TrackedStore,
    ) -> Result<MemoryPressure, StreamError> {
        let mut worst = MemoryPressure::None;
        while let Some(event) = self.pool.next_event() {
            match event {
                Event::Failed(error) => return Err(error),
                Event::ChunkRead { key, request_id, chunk } => {
                    self.voxel_cache.get_mut().receive(key, request_id, chunk)
                }
                Event::LightUpdated { engine, source_was_ready } => {
                    self.lighting.return_engine(engine, source_was_ready)
                }
                Event::RevisionFinished(revision) => {
                    worst = worst.max(self.apply_revision(revision, store))
                }
            }
        }
        let upload_limit = store.uploaded + MAX_UPLOAD_BYTES;
        while matches!(self.revision_state, RevisionState::Idle)
            && store.uploaded < upload_limit
            && let Some(BuiltChunk { mesh, times }) = self.scheduler.next_mesh(&self.pool)
        {
            if let Some([generate_time, mesh_time]) = times {
                self.generate_times.push(generate_time);
                if mesh.meshing == meshing {
                    self.mesh_times.push(mesh_time);
                }
            }
            worst = worst.max(self.insert_mesh(&mesh, store));
        }
        Ok(worst)
    }

    fn insert_mesh(&mut self, mesh: &ChunkMesh, store: &mut TrackedStore) -> MemoryPressure {
        let is_wanted = self.scheduler.mark_arrived(mesh.key);
        let pressure = self.tree.insert_mesh(mesh, is_wanted, &self.budget, store);
        self.budget.record(pressure, store.totals.bytes);
        pressure
    }

    /// Applies all of a revision at once. If any chunk could not be read, applies only the
    /// revision's light and marks the revision to be retried.
    fn apply_revision(&mut self, revision: Revision, store: &mut TrackedStore) -> MemoryPressure {
        let Revision { version, changed, results } = revision;
        let mut light_engine = None;
        let mut meshes = Vec::new();
        let mut chunks = Vec::new();
        let mut is_incomplete = false;
        for result in results {
            match result {
                JobResult::Light { engine, .. } => light_engine = Some(engine),
                JobResult::Mesh(_, MeshOutcome::Ready(finished)) => meshes.push(finished.mesh),
                JobResult::Chunk(key, Some(chunk)) => chunks.push((key, chunk)),
                // The source was not ready, because it has changed again.
                JobResult::Mesh(..) | JobResult::Chunk(_, None) => is_incomplete = true,
                JobResult::Answer(_) => unreachable!("a revision has no queries"),
            }
        }
        match light_engine {
            Some(engine) => self.lighting.return_engine(engine, true),
            None => self.lighting.invalidate(&changed),
        }
        if is_incomplete {
            self.revision_state = RevisionState::Retry(changed);
            return MemoryPressure::None;
        }
        self.revision_state = RevisionState::Idle;
        self.shown_version = version;
        self.is_at_rest = false;
        self.scheduler.invalidate(&changed);
        for key in changed {
            self.voxel_cache.get_mut().remove(key);
            self.tree.mark_stale(key);
        }
        for (key, chunk) in chunks {
            self.voxel_cache.get_mut().insert(key, chunk);
        }
        let mut worst = MemoryPressure::None;
        for mesh in meshes {
            worst = worst.max(self.insert_mesh(&mesh, store));
        }
        worst
    }

    /// Walks the octree, adjusts the detail to the memory budget, and queues the missing meshes.
    /// `refusal` is the worst memory pressure that occurred while inserting meshes in this update.
    fn walk_and_schedule(
        &mut self,
        inputs: UpdateInputs,
        refusal: MemoryPressure,
        store: &mut TrackedStore,
    ) {
        let UpdateInputs { observer, range, meshing } = inputs;
        let plan = self.budget.plan(range, observer);
        let fit = self.budget.fit();
        self.import_focus = Some(ImportFocus { eye: observer.eye, distance: plan.load_distance() });
        if let Some(import) = self.source.background_import() {
            import.focus(observer.eye, plan.load_distance());
        }
        let spare_capacity = (QUEUED_CHUNKS_PER_WORKER * self.pool.worker_count())
            .saturating_sub(self.pending_chunks());
        let walk = Walk {
            observer,
            plan: &plan,
            budget: &self.budget,
            meshing,
            edit_reach: self.source.policy().edit_reach,
            spare_requests: if fit == BudgetFit::Whole { spare_capacity } else { 0 },
            store,
            found: WalkFindings::default(),
        };
        let (mut requests, pressure) = walk.run(&mut self.tree, &*self.source);
        let bytes_at_rest = requests.is_empty().then_some(store.totals.bytes);
        let action = match fit {
            BudgetFit::Impossible(_) => BudgetAction::Continue,
            _ => self.budget.adjust(pressure.combine(refusal), bytes_at_rest, &plan, observer.eye),
        };
        if action == BudgetAction::Restart {
            self.tree.set_roots(Vec::new(), store);
        }
        if action == BudgetAction::Restart || matches!(self.budget.fit(), BudgetFit::Impossible(_))
        {
            requests.clear();
        }
        self.is_at_rest = requests.is_empty() && action == BudgetAction::Continue;
        self.scheduler.reschedule(requests, meshing, &self.pool);
    }

    /// Starts a revision if the source has changed and none is in progress.
    fn request_revision(&mut self, meshing: MeshSettings) {
        let source_has_changed = self.is_changing();
        let carried_over = match &mut self.revision_state {
            RevisionState::Idle if source_has_changed => Vec::new(),
            RevisionState::Retry(changed) => std::mem::take(changed),
            _ => return,
        };
        self.revision_state = RevisionState::InProgress;
        let mut meshed_chunks = self.tree.meshed_chunks();
        meshed_chunks.extend(self.scheduler.wanted());
        self.pool.queue_urgent(UrgentWork::StartRevision(RevisionRequest {
            meshed_chunks,
            cached_chunks: self.voxel_cache.get_mut().keys(),
            meshing,
            light_engine: self.lighting.take_engine(),
            carried_over,
        }));
    }

    /// Forgets all meshes and light, and any memory limit that was learnt from the store running
    /// out of room. Call it when the store has lost its contents.
    pub fn forget_meshes(&mut self) {
        self.tree = Octree::default();
        self.totals = MeshTotals::default();
        self.last_inputs = None;
        self.is_at_rest = false;
        self.shown.clear();
        self.lighting.reset();
    }

    /// Sets the volume in which voxel light is computed. It takes effect in the next update. `None`
    /// turns light off.
    pub fn set_light_coverage(&mut self, coverage: Option<LightCoverage>) {
        self.lighting.set_coverage(coverage);
    }

    /// The volume in which voxel light is computed, if light is on.
    pub fn light_coverage(&self) -> Option<LightCoverage> {
        self.lighting.coverage
    }

    /// Takes the light that has been computed since the last call, oldest first.
    pub fn take_light_updates(&mut self) -> Vec<LightUpdate> {
        std::mem::take(&mut self.lighting.updates)
    }

    /// Has a worker call `handler` with the encoded `request`. The handler must return an encoded
    /// `T`. A remote worker calls the handler that it was created with instead.
    pub fn query<T>(
        &self,
        request: &impl Serialize,
        handler: QueryHandler,
        priority: QueryPriority,
    ) -> PendingQuery<T> {
        let (pending, slot) = PendingQuery::new();
        let job = Job::Query { request: encode_message(request), handler: Some(handler) };
        let task = Task { job, recipient: Recipient::Query(slot) };
        match priority {
            QueryPriority::Urgent => self.pool.queue_urgent(UrgentWork::Task(task)),
            QueryPriority::Background => self.pool.queue_background(task),
        }
        pending
    }

    /// Sleeps for `time` while the workers run. A world with no threads runs jobs itself instead.
    pub fn pause(&mut self, time: Duration) {
        self.pool.pause(time);
    }

    /// For a world with no threads: hands `remote` as many jobs as its workers have room for.
    /// `crop` is the box to which this world's source is cropped. The workers crop their copies to
    /// match.
    pub fn dispatch_remote(&mut self, remote: &mut RemotePool, crop: Option<Aabb>) {
        if let Some(local) = self.pool.inline_worker() {
            remote.dispatch(local, crop, self.import_focus);
        }
        self.remote_losses = remote.losses();
    }

    /// Messages for the user about the source, from all workers. Those about data that could not be
    /// read come first. It never waits.
    pub fn notes(&self) -> Vec<Note> {
        let (own_losses, others): (Vec<_>, Vec<_>) =
            self.source.notes().into_iter().partition(|note| note.is_loss);
        let losses = BTreeSet::from_iter(
            own_losses.iter().chain(&self.remote_losses).map(|note| &note.text[..]),
        );
        let mut listed = Vec::from_iter(losses.iter().copied().take(MAX_LISTED_LOSSES));
        if losses.len() > MAX_LISTED_LOSSES {
            listed.push("cannot read other parts either");
        }
        let listed = listed.into_iter().map(|text| Note { text: text.to_owned(), is_loss: true });
        listed.chain(others).collect()
    }

    /// The progress of the source's background import as `[done, total]`, or `None` if there is
    /// nothing to import.
    pub fn import_progress(&self) -> Option<[u64; 2]> {
        self.source.background_import()?.progress()
    }

    /// The source of this world's voxels.
    pub fn source(&self) -> &dyn Source {
        &*self.source
    }

    /// The cell at a voxel position, or `None` if its chunk is not cached yet. A worker then reads
    /// the chunk for a later update, so this never waits.
    pub fn cell(&self, at: IVec3) -> Option<Cell> {
        self.voxel_cache.borrow_mut().cell(at, self.source.policy().cell_shape, &self.pool)
    }

    /// The blocks of the chunks that are cached, if the source has blocks.
    pub fn catalogue(&self) -> Option<&Catalogue> {
        self.catalogue.as_deref()
    }

    /// The material at a voxel position, or `None` if its chunk is not cached yet.
    pub fn voxel(&self, at: IVec3) -> Option<u8> {
        Some(self.cell(at)?.material(&*self.source))
    }

    /// The material that surrounds a camera at `eye`, or `None` if its chunk is not cached yet. A
    /// camera is inside a block only if the block is opaque, and inside a fluid only below the
    /// fluid's surface.
    pub fn material_around(&self, eye: DVec3) -> Option<u8> {
        let at = eye.floor().as_ivec3();
        let (Cell::Block(id), Some(catalogue)) = (self.cell(at)?, self.catalogue()) else {
            return self.voxel(at);
        };
        let above = self.cell(at + IVec3::Y)?;
        let has_fluid_above = matches!(above, Cell::Block(id) if catalogue[id].fluid.is_some());
        Some(catalogue.material_around(id, eye.y.rem_euclid(1.0), has_fluid_above))
    }

    /// The meshes to draw, before culling. They cover each point exactly once, and some lie beyond
    /// the view distance.
    pub fn drawn_chunks(&self) -> &[DrawnChunk] {
        &self.shown
    }

    /// The total size of all meshes in the store.
    pub fn totals(&self) -> MeshTotals {
        self.totals
    }

    /// The time to mesh each chunk with the current settings, in microseconds.
    pub fn mesh_times(&self) -> &Timings {
        &self.mesh_times
    }

    /// The time to read or generate each chunk that has a surface, in microseconds.
    pub fn generate_times(&self) -> &Timings {
        &self.generate_times
    }

    /// The number of chunks that are queued, being built, or waiting for the source.
    pub fn pending_chunks(&self) -> usize {
        self.scheduler.wanted().len()
    }

    /// Whether all meshes and light are loaded and up to date. [`budget_fit`](Self::budget_fit)
    /// says whether memory limited the detail.
    pub fn is_complete(&self) -> bool {
        self.is_at_rest
            && self.lighting.is_done()
            && self.import_progress().is_none()
            && !self.is_changing()
    }

    /// The [`Source::version`] that the current meshes reflect.
    pub fn shown_version(&self) -> u64 {
        self.shown_version
    }

    /// Whether the source has changes that the meshes do not reflect yet.
    pub fn is_changing(&self) -> bool {
        self.source.version() != self.shown_version
    }

    /// The settings with which every mesh was built, or `None` while the view is still loading.
    pub fn completed_meshing(&self) -> Option<MeshSettings> {
        if self.is_complete() { self.last_inputs.map(|inputs| inputs.meshing) } else { None }
    }

    /// Whether the requested detail fits in the memory budget.
    pub fn budget_fit(&self) -> BudgetFit {
        self.budget.fit()
    }

    /// Makes a worker panic, so that tests can check how that is reported.
    pub fn inject_panic(&self) {
        self.pool.queue_urgent(UrgentWork::Panic);
    }

    /// For tests: panics unless every invariant holds. Returns the ids that the store must contain.
    pub fn check(&self) -> HashSet<MeshId> {
        let mut shown = Vec::new();
        seams::list_drawn_chunks(&self.tree.roots, &mut shown);
        assert!(shown == self.shown, "the list of meshes to draw is out of date");
        if self.is_complete() && !matches!(self.budget_fit(), BudgetFit::Impossible(_)) {
            assert!(self.totals.bytes <= self.budget.limit(), "a complete view exceeds its budget");
        }
        self.tree.check(self.totals)
    }
}
