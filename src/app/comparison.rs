//! One view's chunks through every mesher, with and without occlusion.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use rayon::prelude::*;

use super::cli::thread_pool;
use super::session::Session;
use crate::mesh::{Algorithm, Mesh, Mesher};
use crate::voxel::{Cells, ChunkKey, Source, Unavailable};
use crate::world::{Form, Stopwatch, Workers};

/// The meshers take turns at so many chunks, which is too many to stay in the nearest caches.
const TURN: usize = 16;

/// One mesher's result.
#[derive(Clone, Copy)]
pub(super) struct Placing {
    pub algorithm: Algorithm,
    pub ao: bool,
    /// For a chunk, as a mean.
    pub microseconds: f32,
    /// Than `naive-culled`, with the same occlusion.
    pub times_faster: f32,
    pub triangles: u64,
    pub bytes: u64,
}

/// A comparison to make. Other threads may watch it, and stop it.
pub(super) struct Race {
    source: Arc<dyn Source>,
    keys: Vec<ChunkKey>,
    workers: Workers,
    form: Form,
    done: AtomicU64,
    pub is_stopped: AtomicBool,
}

impl Race {
    /// Over the chunks that a session shows now.
    pub fn of(session: &Session, form: Form) -> Self {
        let (eye, reach) =
            (session.camera().position, session.options().range.reach(session.camera().position));
        let keys = session
            .world()
            .shown()
            .iter()
            .map(|shown| shown.key)
            .filter(|key| key.gap(eye).with_y(0.0).length() < reach);
        let (source, workers) = (session.scene().source(), session.workers());
        Self {
            source,
            keys: keys.collect(),
            workers,
            form,
            done: AtomicU64::new(0),
            is_stopped: AtomicBool::new(false),
        }
    }

    /// How many chunks are done, and of how many.
    pub fn progress(&self) -> [u64; 2] {
        [self.done.load(Ordering::Relaxed), self.keys.len() as u64]
    }

    /// The fastest comes first, and those with occlusion before those without. `watch` is called as it goes.
    pub fn run(&self, watch: impl Fn() + Sync) -> Result<Vec<Placing>> {
        let entrants = Vec::from_iter(
            [true, false]
                .into_iter()
                .flat_map(|ao| Algorithm::ALL.iter().rev().map(move |&algorithm| (algorithm, ao))),
        );
        let meshers = || {
            let mesher = |&(algorithm, ao)| {
                Mesher::new(algorithm)
                    .with_ao(ao)
                    .with_translucent(self.source.palette().translucent())
                    .with_instruction_set(self.workers.instructions)
            };
            (Vec::from_iter(entrants.iter().map(mesher)), Mesh::default())
        };
        let turns = self.keys.par_chunks(TURN).map_init(meshers, |(meshers, mesh), keys| {
            self.turn(keys, meshers, mesh).inspect(|_| watch())
        });
        let turns: Vec<_> =
            thread_pool(Some(self.workers.threads))?.install(|| turns.collect::<Result<_>>())?;
        let chunks: usize = turns.iter().map(|turn| turn.0).sum();
        ensure!(chunks > 0, "there is nothing in view to mesh");

        let total = |place: usize| {
            turns.iter().fold((Duration::ZERO, 0), |sum, (_, each)| {
                (sum.0 + each[place].0, sum.1 + each[place].1)
            })
        };
        let placing = |(place, &(algorithm, ao)): (usize, &(Algorithm, bool))| {
            let (time, quads) = total(place);
            let naive = entrants
                .iter()
                .position(|&entrant| entrant == (Algorithm::NaiveCulled, ao))
                .unwrap_or(place);
            let (microseconds, times_faster) =
                (time.as_secs_f32() * 1e6 / chunks as f32, total(naive).0.div_duration_f32(time));
            Placing {
                algorithm,
                ao,
                microseconds,
                times_faster,
                triangles: 2 * quads,
                bytes: quads * u64::from(4 * self.form.words()),
            }
        };
        Ok(entrants.iter().enumerate().map(placing).collect())
    }

    /// How many of some chunks have voxels to mesh, and each mesher's time and quads for those.
    fn turn(
        &self,
        keys: &[ChunkKey],
        meshers: &mut [Mesher],
        mesh: &mut Mesh,
    ) -> Result<(usize, Vec<(Duration, u64)>)> {
        ensure!(!self.is_stopped.load(Ordering::Relaxed), "it was stopped");
        let mut chunks = Vec::new();
        for &key in keys {
            match Cells::read(&*self.source, key) {
                Ok(Cells::Mixed(chunk)) => chunks.push(chunk),
                Ok(Cells::Uniform(_)) | Err(Unavailable::NotYet) => {}
                Err(Unavailable::Failed(cause)) => return Err(anyhow!(cause)),
            }
        }
        let each = meshers.iter_mut().map(|mesher| {
            // The first use of a mesher's memory is not its work.
            chunks.iter().take(1).for_each(|chunk| mesher.mesh(chunk, mesh));
            let (quads, time) = Stopwatch::time(|| {
                let quads = chunks.iter().map(|chunk| {
                    mesher.mesh(chunk, mesh);
                    mesh.quads().len() as u64
                });
                quads.sum()
            });
            (time, quads)
        });
        let each = each.collect();
        self.done.fetch_add(keys.len() as u64, Ordering::Relaxed);
        Ok((chunks.len(), each))
    }
}
