//! Helpers for testing chunk streaming without a GPU: a world whose meshes stay in main memory, and
//! voxel sources defined by a function.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use bitvox::internal::*;
use bitvox::{Face, InstructionSet, PaddedChunk, Quad};
use glam::{DVec3, IVec2, IVec3, Vec3Swizzles};

/// The limit on every wait: long enough for a slow machine, while a hang still fails the test.
pub const TIMEOUT: Duration = Duration::from_secs(120);

pub fn workers(threads: usize) -> WorkerSettings {
    WorkerSettings { threads, instructions: InstructionSet::default() }
}

pub fn at_rest(eye: DVec3) -> Observer {
    Observer { eye, forward: DVec3::NEG_Z, velocity: DVec3::ZERO, lens: LodLens::default() }
}

/// Polls `done` until it returns true. Panics after `TIMEOUT`, naming `what` it waited for.
pub fn until(what: &str, mut done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !done() {
        assert!(start.elapsed() < TIMEOUT, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// A mesh store in main memory, which stands in for the GPU and can simulate failed allocations.
#[derive(Default)]
pub struct MemoryStore {
    pub meshes: HashMap<MeshId, ChunkMesh>,
    /// The total number of meshes that have been inserted, including those since removed.
    pub inserted: u32,
    /// The size in bytes beyond which the store refuses meshes, as a full GPU does.
    pub capacity: Option<u64>,
    /// How many of the next insertions fail, whatever the size of the mesh.
    pub failures: u32,
}

impl MemoryStore {
    pub fn bytes(&self) -> u64 {
        self.meshes.values().map(ChunkMesh::bytes).sum()
    }
}

impl MeshStore for MemoryStore {
    fn insert(&mut self, mesh: &ChunkMesh, _: u64) -> Option<MeshId> {
        if self.failures > 0 {
            self.failures -= 1;
            return None;
        }
        if self.capacity.is_some_and(|capacity| self.bytes() + mesh.bytes() > capacity) {
            return None;
        }
        self.inserted += 1;
        self.meshes.insert(MeshId(self.inserted), mesh.clone());
        Some(MeshId(self.inserted))
    }

    fn remove(&mut self, id: MeshId) {
        self.meshes.remove(&id).expect("a mesh is removed once");
    }
}

/// A streaming `World`, its mesh store, and the inputs of its next update.
pub struct StreamHarness {
    pub world: World,
    pub store: MemoryStore,
    pub viewer: Observer,
    pub range: ViewRange,
    pub meshing: MeshSettings,
}

impl StreamHarness {
    pub fn new(world: World, eye: DVec3, distance: f64, detail: f64) -> Self {
        let range = ViewRange { distance, detail, budget: 1 << 30 };
        Self {
            world,
            store: MemoryStore::default(),
            viewer: at_rest(eye),
            range,
            meshing: MeshSettings::default(),
        }
    }

    /// A harness that streams the terrain of seed 1.
    pub fn terrain(eye: DVec3, distance: f64, detail: f64) -> Self {
        Self::new(World::new(Arc::new(Terrain::new(1)), workers(2)).unwrap(), eye, distance, detail)
    }

    pub fn step(&mut self) {
        self.try_step().unwrap();
    }

    /// Updates the world once, and checks that it refers to exactly the meshes in the store.
    pub fn try_step(&mut self) -> Result<(), String> {
        let outcome = self.world.update(self.viewer, self.range, self.meshing, &mut self.store);
        assert!(self.world.check() == self.store.meshes.keys().copied().collect());
        outcome.map_err(|error| error.to_string())
    }

    /// Updates the world until the voxel `at` has loaded, and returns its material.
    pub fn voxel(&mut self, at: IVec3) -> u8 {
        until("a voxel", || {
            if self.world.voxel(at).is_some() {
                return true;
            }
            self.step();
            false
        });
        self.world.voxel(at).unwrap()
    }

    /// Updates the world until the view is complete, calling `check` after each update.
    pub fn settle_checking(&mut self, mut check: impl FnMut(&Self)) {
        until("a complete view", || {
            self.step();
            check(self);
            self.world.is_complete()
        });
        assert_eq!(self.world.totals().bytes, self.store.bytes());
    }

    /// Updates the world until the view is complete.
    pub fn settle(&mut self) {
        self.settle_checking(|_| ());
    }

    pub fn shown(&self) -> impl Iterator<Item = &ChunkMesh> {
        self.world.drawn_chunks().iter().map(|shown| &self.store.meshes[&shown.id])
    }

    /// The finest LOD level among the displayed chunks that have an upward face in the column at
    /// `place` (x, z). `None` means that there is a hole in the ground.
    pub fn level_at(&self, place: IVec2) -> Option<u8> {
        let has_ground = |mesh: &&ChunkMesh| {
            let cell = (place - mesh.key.origin().xz()).div_euclid(mesh.key.cell_size().xz());
            let is_over = |quad: &Quad| {
                let [a, _, b, _] = quad.corners().map(|[x, _, z]| IVec2::new(x.into(), z.into()));
                quad.face() == Face::PosY && cell.clamp(a.min(b), a.max(b) - 1) == cell
            };
            cell.min_element() >= 0 && cell.max_element() < 62 && quads(mesh).iter().any(is_over)
        };
        self.shown().filter(has_ground).map(|mesh| mesh.key.level).min()
    }

    /// Sample positions (x, z) on a spiral round the camera, out to `distance` voxels.
    pub fn places(&self, distance: f64) -> impl Iterator<Item = IVec2> {
        let eye = self.viewer.eye.xz();
        let spiral = move |n: i32| {
            let turn = glam::DVec2::from_angle(2.4 * f64::from(n));
            (eye + turn * distance * (f64::from(n) / 60.0).powi(3)).floor().as_ivec2()
        };
        (0..=60).map(spiral)
    }

    /// Asserts that the ground has no holes within `distance` voxels, and that no chunk is
    /// displayed together with a coarser chunk that contains it.
    pub fn assert_whole(&self, distance: f64) {
        for place in self.places(distance) {
            assert!(self.level_at(place).is_some(), "a hole at {place}");
        }
        let keys: HashSet<ChunkKey> = self.shown().map(|mesh| mesh.key).collect();
        for key in &keys {
            let above = std::iter::successors(Some(key.parent()), |key| {
                (key.level < 15).then(|| key.parent())
            });
            assert!(
                above.into_iter().all(|parent| !keys.contains(&parent)),
                "{key:?} is drawn twice"
            );
        }
    }
}

/// The quads of a mesh, which must have been built for `DrawMode::Quads`.
pub fn quads(mesh: &ChunkMesh) -> &[Quad] {
    bytemuck::cast_slice(&mesh.words)
}

/// A voxel source that calls `paint` for the material of each cell, and uses the terrain's palette.
/// It extends 124 voxels from `origin` in every direction.
pub struct FnSource<F> {
    pub origin: IVec3,
    pub paint: F,
}

pub fn source_from_fn(paint: impl Fn(IVec3) -> u8 + Send + Sync + 'static) -> Arc<dyn Source> {
    Arc::new(FnSource { origin: IVec3::ZERO, paint })
}

impl<F: Fn(IVec3) -> u8 + Send + Sync> Source for FnSource<F> {
    fn policy(&self) -> LodPolicy {
        LodPolicy::EXACT
    }

    fn palette(&self) -> &Palette {
        &materials::PALETTE
    }

    fn roots(&self, _: DVec3, _: f64) -> Vec<ChunkKey> {
        let first = ChunkKey::containing(self.origin, 1, CellShape::Cubic);
        (0..8).map(|n| first.offset(-IVec3::new(n & 1, n >> 1 & 1, n >> 2))).collect()
    }

    fn read(&self, key: ChunkKey, chunk: &mut Chunk) -> Result<(), ReadError> {
        *chunk.materials_mut() = PaddedChunk::from_fn(|x, y, z| {
            let cell = key.first_cell() + IVec3::new(x as i32, y as i32, z as i32);
            (self.paint)(cell * key.cell_size() - self.origin)
        });
        Ok(())
    }

    fn ceiling(&self, _: IVec2) -> i32 {
        self.origin.y + 124
    }
}

/// A wrapper round a source that calls `gate` before each read, so a test can delay or fail reads.
pub struct Gated<F> {
    pub inner: Arc<dyn Source>,
    pub gate: F,
    /// Added to the inner source's version. Raising it makes the world retry chunks that were not
    /// ready.
    pub version_bumps: Arc<AtomicU64>,
}

pub fn gated(
    inner: Arc<dyn Source>,
    gate: impl Fn(ChunkKey) -> Result<(), ReadError> + Send + Sync + 'static,
) -> Arc<dyn Source> {
    Arc::new(Gated { inner, gate, version_bumps: Arc::default() })
}

impl<F: Fn(ChunkKey) -> Result<(), ReadError> + Send + Sync> Source for Gated<F> {
    fn policy(&self) -> LodPolicy {
        self.inner.policy()
    }

    fn palette(&self) -> &Palette {
        self.inner.palette()
    }

    fn roots(&self, eye: DVec3, reach: f64) -> Vec<ChunkKey> {
        self.inner.roots(eye, reach)
    }

    fn read(&self, key: ChunkKey, chunk: &mut Chunk) -> Result<(), ReadError> {
        (self.gate)(key)?;
        self.inner.read(key, chunk)
    }

    fn ceiling(&self, column: IVec2) -> i32 {
        self.inner.ceiling(column)
    }

    fn version(&self) -> u64 {
        self.inner.version() + self.version_bumps.load(Ordering::SeqCst)
    }

    fn take_changes(&self) -> Vec<ChunkKey> {
        self.inner.take_changes()
    }
}

/// Reads a chunk as a full array of materials, even if the source stores it as uniform or as
/// blocks.
pub fn read_materials(source: &dyn Source, key: ChunkKey) -> PaddedChunk {
    let mut chunk = read_chunk(source, key).unwrap();
    chunk.simplify_blocks(key, source);
    match chunk {
        Chunk::Uniform { material, .. } => PaddedChunk::from_fn(|_, _, _| material),
        Chunk::Materials(chunk) => chunk,
        Chunk::Blocks(_) => unreachable!("its blocks have been simplified"),
        Chunk::WideMaterials(_) => panic!("its materials are not bytes"),
    }
}

/// Whether a voxel is in the box from `low` to `high`, both included.
pub fn in_box(voxel: IVec3, low: [i32; 3], high: [i32; 3]) -> bool {
    voxel.clamp(low.into(), high.into()) == voxel
}
