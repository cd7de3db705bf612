//! One view's chunks through every mesher, with and without occlusion, on the world's idle workers.

use std::sync::{Arc, Weak};
use std::time::Duration;

use anyhow::{Result, anyhow};
use crossbeam_channel::{Receiver, unbounded};
use parking_lot::Mutex;

use super::session::Session;
use super::units::{bytes, count, time};
use crate::mesh::{Algorithm, InstructionSet, Mesh, Mesher};
use crate::voxel::{Cells, ChunkKey, Source, Unavailable, Voxels};
use crate::world::{Form, Stopwatch};

/// The meshers take turns at so many chunks, which is too many to stay in the nearest caches.
const TURN: usize = 16;

/// The rows of the table: with occlusion and then without, and the fastest first.
fn rows() -> impl Iterator<Item = (Algorithm, bool)> {
    let with = |ao| Algorithm::ALL.iter().rev().map(move |&algorithm| (algorithm, ao));
    with(true).chain(with(false))
}

/// One mesher's work.
#[derive(Clone, Copy, Debug)]
pub struct Score {
    /// Which.
    pub algorithm: Algorithm,
    /// Whether with ambient occlusion.
    pub ao: bool,
    /// For all the chunks.
    pub time: Duration,
    /// Of all the chunks.
    pub quads: u64,
}

impl Score {
    /// What its quads take in a packed form.
    pub fn bytes(&self, form: Form) -> u64 {
        self.quads * u64::from(4 * form.words())
    }
}

/// The table of meshers.
#[derive(Clone, Debug)]
pub struct Scores {
    /// How many had voxels to mesh.
    chunks: usize,
    /// With occlusion and then without, and the fastest first.
    pub rows: Vec<Score>,
}

impl Scores {
    /// The heading of each column after the mesher's name, its width, and what it means.
    pub const COLUMNS: [(&str, usize, &str); 4] = [
        ("a chunk", 8, "The mean time to mesh a chunk of 62³"),
        ("as long", 9, "That time, against binary greedy's"),
        ("triangles", 12, "In all the chunks"),
        ("memory", 10, "For their packed quads"),
    ];

    /// One row.
    pub fn of(&self, algorithm: Algorithm, ao: bool) -> Score {
        let found = self.rows.iter().find(|row| (row.algorithm, row.ao) == (algorithm, ao));
        *found.expect("every mesher has both its rows")
    }

    /// A row's mean for a chunk.
    pub fn microseconds(&self, score: Score) -> f32 {
        score.time.as_secs_f32() * 1e6 / self.chunks as f32
    }

    fn times_as_long(&self, score: Score) -> f32 {
        score.time.div_duration_f32(self.of(Algorithm::BinaryGreedy, score.ao).time)
    }

    /// A row's figures, each as wide as its column.
    pub fn figures(&self, score: Score, form: Form) -> String {
        let cells = [
            time(self.microseconds(score)),
            format!("{:.1}×", self.times_as_long(score)),
            count(2 * score.quads),
            bytes(score.bytes(form)),
        ];
        let columns = cells.iter().zip(Self::COLUMNS);
        columns.map(|(cell, (_, width, _))| format!("{cell:>width$}")).collect()
    }

    /// What the table comes to.
    pub fn verdict(&self, ao: bool) -> String {
        let [ours, culled] =
            [Algorithm::BinaryGreedy, Algorithm::NaiveCulled].map(|each| self.of(each, ao).quads);
        format!(
            "Here binary greedy is {:.1} times faster than ordinary greedy (naive-greedy), and makes \
             {:.0}% fewer triangles than culling, {} ambient occlusion.",
            self.times_as_long(self.of(Algorithm::NaiveGreedy, ao)),
            100.0 * (culled - ours) as f64 / culled.max(1) as f64,
            if ao { "with" } else { "without" },
        )
    }
}

/// One row's mesher for materials, and one for blocks if there are any.
type Meshers = (Mesher, Option<Mesher>);

/// What the workers need for a turn.
struct Bench {
    source: Arc<dyn Source>,
    instructions: InstructionSet,
    /// Meshers and their output, whose memory has been used before. Its first use is not their work.
    spare: Mutex<Vec<(Vec<Meshers>, Mesh)>>,
}

impl Bench {
    fn meshers(&self) -> Vec<Meshers> {
        let meshers = |(algorithm, ao)| {
            let new = || Mesher::new(algorithm).with_ao(ao).with_instruction_set(self.instructions);
            let for_blocks = self.source.catalogue().map(|it| new().with_blocks(|id| it.kind(id)));
            (new().with_translucent(self.source.palette().translucent()), for_blocks)
        };
        rows().map(meshers).collect()
    }

    /// Of blocks, only the cubes count: other shapes are the same under any mesher.
    fn turn(&self, keys: &[ChunkKey]) -> Result<Scores> {
        let (mut materials, mut cubes) = (Vec::new(), Vec::new());
        for &key in keys {
            match (Cells::read(&*self.source, key), self.source.catalogue()) {
                (Ok(Cells::Mixed(chunk)), _) => materials.push(chunk),
                (Ok(Cells::Blocks(chunk)), Some(catalogue)) => {
                    let mut ids = Vec::new();
                    chunk.cubes(catalogue, &mut ids);
                    cubes.push(ids);
                }
                (Err(Unavailable::Failed(cause)), _) => return Err(anyhow!(cause)),
                _ => {}
            }
        }
        let of_materials = materials.iter().map(|chunk| (Voxels::from(chunk), false));
        let chunks = Vec::from_iter(
            of_materials.chain(cubes.iter().map(|ids| (Voxels::of_chunk(ids), true))),
        );
        let spare = self.spare.lock().pop();
        let (mut meshers, mut mesh) = spare.unwrap_or_else(|| (self.meshers(), Mesh::default()));
        let score = |((algorithm, ao), (for_materials, for_blocks)): (_, &mut Meshers)| {
            let mut quads_of = |&(voxels, is_of_blocks): &(Voxels, bool)| {
                let mesher = for_blocks.as_mut().filter(|_| is_of_blocks).unwrap_or(for_materials);
                mesher.mesh_voxels(voxels, &mut mesh);
                mesh.quads().len() as u64
            };
            // Its code and tables come into the cache.
            chunks.first().map(&mut quads_of);
            let (quads, time) = Stopwatch::time(|| chunks.iter().map(quads_of).sum());
            Score { algorithm, ao, time, quads }
        };
        let rows = rows().zip(&mut meshers).map(score).collect();
        self.spare.lock().push((meshers, mesh));
        Ok(Scores { chunks: chunks.len(), rows })
    }
}

/// A comparison that is being made. Dropping it stops it.
pub struct Comparison {
    _bench: Arc<Bench>,
    turns: Receiver<(usize, Result<Scores>)>,
    sum: Scores,
    done: usize,
    all: usize,
}

impl Comparison {
    /// Over the chunks that a session shows now.
    pub fn start(session: &Session) -> Self {
        let eye = session.camera().position;
        let reach = session.options().range.reach(eye);
        let shown = session.world().shown().iter().map(|shown| shown.key);
        let keys = Vec::from_iter(shown.filter(|key| key.gap(eye).with_y(0.0).length() < reach));
        let bench = Arc::new(Bench {
            source: session.scene().source.clone(),
            instructions: session.workers().instructions,
            spare: Mutex::default(),
        });
        let (sender, turns) = unbounded();
        for keys in keys.chunks(TURN).map(<[_]>::to_vec) {
            let (bench, sender): (Weak<_>, _) = (Arc::downgrade(&bench), sender.clone());
            session.world().post(move || {
                bench.upgrade().inspect(|bench| drop(sender.send((keys.len(), bench.turn(&keys)))));
            });
        }
        let nothing = |(algorithm, ao)| Score { algorithm, ao, time: Duration::ZERO, quads: 0 };
        let sum = Scores { chunks: 0, rows: rows().map(nothing).collect() };
        Self { _bench: bench, turns, sum, done: 0, all: keys.len() }
    }

    /// How many chunks are done, and of how many.
    pub fn progress(&self) -> [u64; 2] {
        [self.done as u64, self.all as u64]
    }

    /// The outcome, once there is one. It never waits.
    pub fn poll(&mut self) -> Option<Result<Scores>> {
        for (chunks, turn) in self.turns.try_iter() {
            let Ok(turn) = turn else { return Some(turn) };
            self.done += chunks;
            self.sum.chunks += turn.chunks;
            for (sum, score) in self.sum.rows.iter_mut().zip(turn.rows) {
                (sum.time, sum.quads) = (sum.time + score.time, sum.quads + score.quads);
            }
        }
        (self.done == self.all).then(|| match self.sum.chunks {
            0 => Err(anyhow!("there is nothing in view to mesh")),
            _ => Ok(self.sum.clone()),
        })
    }
}
