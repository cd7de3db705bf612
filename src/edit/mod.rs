//! Terrain with the user's changes on top, and the file that keeps them. This folder uses `voxel`,
//! `terrain` and `formats`.
//!
//! | File | Job |
//! |---|---|
//! | `ray` | finds the voxel that is aimed at |
//! | `block`, `workbench` | paint a box of voxels, and carry the change up through the levels |
//! | `history` | undo and redo |
//! | `patches` | the changed chunks, in memory or in the file |
//! | `file`, `storage`, `saver` | the world file, its bytes, and the thread that writes it |

mod block;
mod file;
mod history;
mod patches;
mod ray;
mod saver;
mod storage;
mod workbench;

use std::collections::HashSet;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use glam::{DVec3, IVec2};

pub use self::block::Stroke;
pub use self::file::{Access, FileError, Pose, WorldFile};
use self::history::{Direction, History};
use self::patches::Patches;
pub use self::ray::{Hit, cast};
pub use self::saver::Saver;
use self::workbench::Workbench;
use crate::terrain::Terrain;
use crate::voxel::{ChunkKey, Grid, PaddedChunk, Palette, Source, Survey};

/// The bit of a stored cell that says an edit set it. Terrain's materials are all below it.
const TOUCHED: u8 = 0x80;

/// Something that the user does to the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    /// Fills a ball. One that changes nothing is not a step to undo.
    Paint(Stroke),
    /// Takes the last stroke back.
    Undo,
    /// Makes the last undone stroke again.
    Redo,
}

/// One seed's terrain, and every edit of it.
pub struct Edits {
    seed: u64,
    terrain: Terrain,
    patches: Patches,
    queue: Mutex<Vec<Edit>>,
    /// Held while the queue is applied, so that edits keep their order.
    applied: Mutex<Applied>,
    /// Something was submitted since the last [`Source::take_changes`] began.
    unannounced: AtomicBool,
}

#[derive(Default)]
struct Applied {
    history: History,
    changed: HashSet<ChunkKey>,
}

/// After a panic elsewhere, what is there must still be saved.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Edits {
    /// Untouched terrain, with no file.
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            terrain: Terrain::new(seed),
            patches: Patches::default(),
            queue: Mutex::default(),
            applied: Mutex::default(),
            unannounced: AtomicBool::new(false),
        }
    }

    /// Opens a world file, and returns the camera that it holds too. Chunks are read as needed.
    pub fn open(path: &Path, access: Access) -> Result<(Self, Option<Pose>), FileError> {
        let (file, header, keys) = WorldFile::open(path, access)?;
        Ok((
            Self { patches: Patches::in_file(file, keys), ..Self::new(header.seed) },
            header.camera,
        ))
    }

    /// The seed of the terrain.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The terrain without its edits.
    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    /// Queues an edit. It never waits.
    pub fn submit(&self, edit: Edit) {
        lock(&self.queue).push(edit);
        self.unannounced.store(true, Ordering::SeqCst);
    }

    /// Whether a chunk of the file has turned out to be unreadable. Nothing is saved after that.
    pub fn check(&self) -> Result<(), FileError> {
        self.patches.check()
    }

    fn apply_queue(&self) -> MutexGuard<'_, Applied> {
        let mut applied = lock(&self.applied);
        let queue = std::mem::take(&mut *lock(&self.queue));
        for edit in queue {
            let mut bench = Workbench::new(&self.terrain, &self.patches);
            match edit {
                Edit::Paint(stroke) => applied.history.paint(stroke, &mut bench),
                Edit::Undo => applied.history.step(Direction::Back, &mut bench),
                Edit::Redo => applied.history.step(Direction::Forward, &mut bench),
            }
            applied.changed.extend(bench.finish());
        }
        applied
    }
}

impl Source for Edits {
    fn grid(&self) -> Grid {
        self.terrain.grid()
    }

    fn palette(&self) -> &Palette {
        self.terrain.palette()
    }

    fn roots(&self, eye: DVec3, reach: f64) -> Vec<ChunkKey> {
        self.terrain.roots(eye, reach)
    }

    fn survey(&self, key: ChunkKey) -> Survey {
        if self.patches.has(key) {
            return Survey::Mixed;
        }
        match self.terrain.survey(key) {
            Survey::Uniform { material, throughout } => Survey::Uniform {
                material,
                throughout: throughout && !self.patches.has_any_inside(key),
            },
            mixed => mixed,
        }
    }

    fn fill(&self, key: ChunkKey, chunk: &mut PaddedChunk) {
        let Some(patch) = self.patches.get(key) else { return self.terrain.fill(key, chunk) };
        let is_whole = key.level == 0;
        if !is_whole {
            self.terrain.fill(key, chunk);
        }
        for (cell, &stored) in chunk.as_bytes_mut().iter_mut().zip(patch.as_bytes()) {
            *cell = if is_whole || stored >= TOUCHED { stored & !TOUCHED } else { *cell };
        }
    }

    fn ceiling(&self, column: IVec2) -> i32 {
        self.terrain.ceiling(column).max(self.patches.ceiling(column))
    }

    fn has_changes(&self) -> bool {
        self.unannounced.load(Ordering::SeqCst)
    }

    fn take_changes(&self) -> Vec<ChunkKey> {
        self.unannounced.store(false, Ordering::SeqCst);
        self.apply_queue().changed.drain().collect()
    }
}
