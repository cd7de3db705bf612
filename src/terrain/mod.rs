//! Endless terrain from a seed, at any level of detail. This folder uses only `voxel`.
//!
//! | File | Makes |
//! |---|---|
//! | `lattice`, `noise` | smooth random fields, sampled sparsely |
//! | `relief` | height and climate |
//! | `column` | the ground and its cover, for a whole stack of chunks |
//! | `caves`, `plants`, `arches` | what is carved from the ground and what stands on it |
//! | `viewpoint` | a good place to start |
//!
//! The arithmetic is limited to what IEEE 754 fixes exactly (no `sin`, `exp` or `powf`), so a seed
//! gives the same voxels on every machine.

mod arches;
mod caves;
mod column;
mod lattice;
pub mod materials;
mod noise;
mod plants;
mod relief;
mod stamp;
mod viewpoint;

use std::num::NonZero;
use std::sync::{Arc, Mutex, OnceLock};

use glam::{DVec3, IVec2, IVec3, Vec2Swizzles};
use lru::LruCache;

use self::caves::Caves;
use self::column::Column;
use self::materials::{PALETTE, STONE};
use self::noise::Dice;
use self::relief::Relief;
use crate::voxel::{AIR, ChunkKey, Grid, PaddedChunk, Palette, Source, Survey};

/// The version of the generator, which world files record. A test pins its output: a change to any
/// voxel needs a new version, and the old one must stay for the worlds that were built on it.
pub const GENERATOR: u64 = 1;
/// The coarsest level. Its chunks are wider than the longest view.
pub const TOP_LEVEL: u8 = 15;
/// Everything below the first height is stone, and everything from the second up is air.
const HEIGHTS: [i32; 2] = [-248, 1240];
/// Enough columns for the view to refine without making one twice: about 32 MiB.
const CACHED_COLUMNS: NonZero<usize> = NonZero::new(512).unwrap();

/// The terrain of one seed. Sea level is at y = 0.
pub struct Terrain {
    relief: Relief,
    caves: Caves,
    dice: Dice,
    columns: Mutex<LruCache<ChunkKey, Arc<OnceLock<Arc<Column>>>>>,
}

impl Terrain {
    /// Nearby seeds give unrelated worlds.
    pub fn new(seed: u64) -> Self {
        let dice = Dice::new(seed);
        let columns = Mutex::new(LruCache::new(CACHED_COLUMNS));
        Self { relief: Relief::new(dice.fork(1)), caves: Caves::new(dice.fork(2)), dice, columns }
    }

    /// The column that a chunk is in. Two threads that want the same one share the work.
    fn column(&self, key: ChunkKey) -> Arc<Column> {
        let key = ChunkKey { index: key.index.with_y(0), ..key };
        let mut columns = self.columns.lock().expect("nothing panics under this lock");
        let slot = columns.get_or_insert(key, Arc::default).clone();
        drop(columns);
        slot.get_or_init(|| Arc::new(Column::new(self, key))).clone()
    }

    /// The height of the bare ground or the sea at a point, to within a few voxels.
    pub fn height(&self, at: IVec2) -> f32 {
        self.relief.site(at).height.max(0.0)
    }
}

impl Source for Terrain {
    fn grid(&self) -> Grid {
        Grid::Flattened
    }

    fn palette(&self) -> &Palette {
        &PALETTE
    }

    fn roots(&self, eye: DVec3, reach: f64) -> Vec<ChunkKey> {
        let corner = |offset: f64| {
            let voxel = (eye + offset).floor().as_ivec3().with_y(0);
            ChunkKey::containing(voxel, TOP_LEVEL, Grid::Flattened)
        };
        let (low, high) = (corner(-reach), corner(reach));
        let span = high.index - low.index;
        let columns = (0..=span.z).flat_map(|z| (0..=span.x).map(move |x| (x, z)));
        columns.flat_map(|(x, z)| [0, -1].map(|y| low.offset(IVec3::new(x, y, z)))).collect()
    }

    fn survey(&self, key: ChunkKey) -> Survey {
        let (bottom, cell) = (key.origin().y, key.cell());
        let padded_top = bottom + key.size().y + cell.y;
        if bottom >= HEIGHTS[1] || padded_top <= HEIGHTS[0] - cell.y {
            return Survey::Uniform {
                material: if bottom < 0 { STONE } else { AIR },
                throughout: true,
            };
        }
        // Finer levels find peaks and hollows between this level's samples, and add trees,
        // arches and caves.
        let unseen = if key.level == 0 { 0 } else { 64 + 8 * cell.x };
        let [lowest, highest] = self.column(key).extent;
        if bottom >= highest {
            Survey::Uniform { material: AIR, throughout: bottom >= highest + unseen }
        } else if padded_top <= lowest {
            Survey::Uniform { material: STONE, throughout: padded_top <= lowest - unseen }
        } else {
            Survey::Mixed
        }
    }

    fn fill(&self, key: ChunkKey, chunk: &mut PaddedChunk) {
        let column = self.column(key);
        column.fill_ground(key, chunk);
        self.caves.carve(&column.hollows, key, chunk);
        for shape in &column.shapes {
            shape.stamp(key, chunk);
        }
    }

    fn ceiling(&self, column: IVec2) -> i32 {
        self.column(ChunkKey::containing(column.xxy(), 0, Grid::Flattened)).extent[1]
    }
}
