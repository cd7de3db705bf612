//! Decides which chunks exist around a moving camera, and has them built on worker threads.
//! This folder uses `voxel` and `mesh`, and knows no graphics API: meshes go to a [`MeshStore`].

mod cache;
mod chunk_mesh;
mod detail;
mod jobs;
mod seams;
mod store;
mod timings;
mod tree;
mod worker;

use std::sync::Arc;

use glam::{DVec3, IVec3};

use self::cache::ChunkCache;
pub use self::chunk_mesh::{ChunkMesh, Form, Group, Part, Style};
use self::detail::Governor;
pub use self::detail::Range;
pub use self::jobs::WorkerError;
use self::jobs::{Delivery, Finished, Pool, Revision};
pub use self::seams::Shown;
use self::store::Ledger;
pub use self::store::{MeshId, MeshStore, Totals};
pub use self::timings::{Summary, Timings};
use self::tree::{Admission, Node, Walk};
use crate::mesh::InstructionSet;
use crate::voxel::{ChunkKey, PaddedChunk, Source, Survey};

/// The most mesh data that one update hands to the store, give or take a chunk.
const UPLOAD_BUDGET: u64 = 4 << 20;

/// Where the world is seen from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewer {
    /// The camera's position.
    pub eye: DVec3,
    /// The unit vector it looks along. What is in front is built first.
    pub forward: DVec3,
    /// In voxels a second. Detail is prepared a little ahead.
    pub velocity: DVec3,
}

impl Viewer {
    /// Where the camera will be in a fifth of a second, if that is not too far to prepare for.
    fn ahead(self, detail: f64) -> DVec3 {
        self.eye + (0.2 * self.velocity).clamp_length_max(0.3 * detail)
    }

    /// Whether a plan made from here still serves: the camera is not half way to what was prepared
    /// for. Most frames of a steady flight then have nothing to do.
    fn stands_for(self, now: Self, range: Range) -> bool {
        let slack = 0.5 * self.eye.distance(self.ahead(range.detail));
        self.eye.distance(now.eye) < slack && self.velocity.dot(now.velocity) > 0.0
    }
}

/// The threads that build chunks.
#[derive(Clone, Copy, Debug)]
pub struct Workers {
    /// How many.
    pub threads: usize,
    /// What their meshers may use.
    pub instructions: InstructionSet,
}

/// The chunks in view of one source.
pub struct World {
    source: Arc<dyn Source>,
    cache: ChunkCache,
    pool: Pool,
    roots: Vec<Node>,
    shown: Vec<Shown>,
    totals: Totals,
    governor: Governor,
    /// What the last update was asked for.
    asked: Option<(Viewer, Range, Style)>,
    waiting: usize,
    complete: bool,
    /// A revision has been asked for, and has not come yet.
    revising: bool,

    /// Microseconds to mesh each chunk in the present style.
    pub mesh_times: Timings,
    /// Microseconds to generate each chunk that has a surface.
    pub generate_times: Timings,
}

impl World {
    /// A world with nothing loaded.
    pub fn new(source: Arc<dyn Source>, workers: Workers) -> Result<Self, WorkerError> {
        Ok(Self {
            pool: Pool::new(source.clone(), workers)?,
            source,
            cache: ChunkCache::new(),
            roots: Vec::new(),
            shown: Vec::new(),
            totals: Totals::default(),
            governor: Governor::default(),
            asked: None,
            waiting: 0,
            complete: false,
            revising: false,
            mesh_times: Timings::default(),
            generate_times: Timings::default(),
        })
    }

    /// Takes in finished chunks, swaps levels and renews the workers' queue. It never waits.
    pub fn update(
        &mut self,
        viewer: Viewer,
        range: Range,
        style: Style,
        store: &mut dyn MeshStore,
    ) -> Result<(), WorkerError> {
        let viewer = self
            .asked
            .map(|asked| asked.0)
            .filter(|last| last.stands_for(viewer, range))
            .unwrap_or(viewer);
        let before = self.asked.replace((viewer, range, style));
        if self.is_complete() && before == self.asked {
            // Only chunks that are no longer wanted can still arrive, or a panic.
            while self.pool.take()?.is_some() {}
            return Ok(());
        }
        if before.is_some_and(|before| before.2 != style) {
            self.mesh_times = Timings::default();
        }
        if before.is_some_and(|before| (before.1, before.2) != (range, style)) {
            self.governor.reconsider();
        }

        let mut ledger = Ledger::new(store, self.totals);
        let refused = self.receive(range, style, &mut ledger)?;
        let budget = self.governor.budget(range);
        let mut walk =
            Walk::new(viewer, self.governor.plan(range, viewer.eye), budget, style, ledger);
        walk.roots(&mut self.roots, &*self.source);
        let Walk { jobs, pressure, ledger, .. } = walk;

        self.totals = ledger.totals;
        if ledger.changed {
            self.shown.clear();
            seams::list(&self.roots, &mut self.shown);
        }
        self.waiting = jobs.len();
        let idle = jobs.is_empty();
        let steady =
            self.governor.adjust(pressure.or(refused), idle, self.totals.bytes, range, viewer.eye);
        self.complete = idle && steady;
        let live = (!self.revising && self.source.has_changes()).then(|| {
            let mut live = Vec::new();
            tree::live(&self.roots, &mut live);
            live
        });
        self.revising |= live.is_some();
        self.pool.replace_queue(jobs, style, live);
        Ok(())
    }

    /// Puts finished chunks into the tree, and returns the worst refusal among them.
    fn receive(
        &mut self,
        range: Range,
        style: Style,
        ledger: &mut Ledger,
    ) -> Result<Admission, WorkerError> {
        let mut worst = Admission::Settled;
        while ledger.uploaded < UPLOAD_BUDGET {
            let meshes = match self.pool.take()? {
                None => break,
                Some(Delivery::Chunk(Finished { mesh, times })) => {
                    if let Some([generate, meshing]) = times {
                        self.generate_times.push(generate);
                        if mesh.style == style {
                            self.mesh_times.push(meshing);
                        }
                    }
                    vec![mesh]
                }
                Some(Delivery::Revision(Revision { changed, meshes })) => {
                    for key in changed {
                        self.cache.remove(key);
                        tree::outdate(&mut self.roots, key);
                    }
                    self.revising = false;
                    meshes
                }
            };
            for mesh in meshes {
                let admission =
                    tree::admit(&mut self.roots, &mesh, self.governor.budget(range), ledger);
                self.governor.note(admission, ledger.totals.bytes);
                worst = worst.max(admission);
            }
        }
        Ok(worst)
    }

    /// Forgets every mesh, after the store has lost them.
    pub fn forget_meshes(&mut self) {
        self.roots.clear();
        self.shown.clear();
        (self.totals, self.complete) = (Totals::default(), false);
    }

    /// What the world is made of.
    pub fn source(&self) -> &dyn Source {
        &*self.source
    }

    /// The material at a position.
    pub fn voxel(&self, at: IVec3) -> u8 {
        let key = ChunkKey::containing(at, 0, self.source.grid());
        let chunk = match self.cache.get(key) {
            Some(chunk) => chunk,
            None => {
                if let Survey::Uniform { material, .. } = self.source.survey(key) {
                    return material;
                }
                let mut chunk = PaddedChunk::default();
                self.source.fill(key, &mut chunk);
                let chunk = Arc::new(chunk);
                self.cache.put(key, chunk.clone());
                chunk
            }
        };
        let [x, y, z] = (at - key.first_cell()).to_array().map(|c| c as usize);
        chunk.get(x, y, z)
    }

    /// The meshes to draw. Together they cover each point once.
    pub fn shown(&self) -> &[Shown] {
        &self.shown
    }

    /// The sizes of all meshes in the store.
    pub fn totals(&self) -> Totals {
        self.totals
    }

    /// How many chunks are queued or being built.
    pub fn waiting(&self) -> usize {
        self.waiting
    }

    /// Whether the last update found nothing left to do.
    pub fn is_complete(&self) -> bool {
        self.complete && !self.is_changing()
    }

    /// Whether the source has changes that the meshes do not show yet.
    pub fn is_changing(&self) -> bool {
        self.revising || self.source.has_changes()
    }

    /// Makes a worker panic, to test what follows.
    pub fn inject_panic(&self) {
        self.pool.inject_panic();
    }

    /// The style of every mesh, if the view is complete.
    pub fn completed_style(&self) -> Option<Style> {
        self.asked.filter(|_| self.is_complete()).map(|asked| asked.2)
    }

    /// Whether the memory budget is holding detail back.
    pub fn is_squeezed(&self) -> bool {
        self.governor.is_squeezed()
    }
}
