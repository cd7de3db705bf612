//! The results of comparing the meshers, and their formatting as a table.

use std::time::Duration;

use bitvox_mesh::Algorithm;
use serde::{Deserialize, Serialize};

use super::units::{bytes, count, time};
use crate::stream::DrawMode;

/// The algorithm and the ambient occlusion setting of each table row. The rows with ambient
/// occlusion come first, and each group starts with the fastest mesher.
pub(super) fn rows() -> impl Iterator<Item = (Algorithm, bool)> {
    let with = |ao| Algorithm::ALL.iter().rev().map(move |&algorithm| (algorithm, ao));
    with(true).chain(with(false))
}

/// One row of the mesher comparison: the totals of one mesher over all chunks.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Score {
    /// The meshing algorithm that was timed.
    pub algorithm: Algorithm,
    /// Whether the mesher computed ambient occlusion.
    pub ao: bool,
    /// The total time to mesh all the chunks.
    pub time: Duration,
    /// The total number of quads in all the chunks.
    pub quads: u64,
}

impl Score {
    /// The GPU memory that the quads take in a draw mode, in bytes.
    pub fn bytes(&self, draw_mode: DrawMode) -> u64 {
        self.quads * u64::from(4 * draw_mode.words_per_quad())
    }
}

/// The results of timing every mesher on the same chunks.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scores {
    /// The number of chunks that had voxels to mesh.
    pub(super) chunks: usize,
    /// One score per mesher with ambient occlusion, fastest first, and then the same without it.
    pub rows: Vec<Score>,
}

impl Scores {
    /// The heading, the width in characters and the tooltip of each column except the first, which
    /// holds the mesher's name.
    pub const COLUMNS: [(&str, usize, &str); 4] = [
        ("Time per chunk", 16, "The mean time to mesh one chunk of 62³ voxels"),
        ("Relative time", 15, "The time per chunk, divided by that of binary greedy"),
        ("Triangles", 12, "The number of triangles in all the chunks"),
        ("Memory", 10, "The GPU memory for the meshes of all the chunks"),
    ];

    /// The score of one mesher, with or without ambient occlusion.
    pub fn row(&self, algorithm: Algorithm, ao: bool) -> Score {
        let found = self.rows.iter().find(|row| (row.algorithm, row.ao) == (algorithm, ao));
        *found.expect("every mesher has both its rows")
    }

    /// The mean time per chunk of `score`, in microseconds.
    pub fn microseconds(&self, score: Score) -> f32 {
        score.time.as_secs_f32() * 1e6 / self.chunks as f32
    }

    /// The time of `score` divided by the time of the binary greedy mesher.
    fn relative_time(&self, score: Score) -> f32 {
        score.time.div_duration_f32(self.row(Algorithm::BinaryGreedy, score.ao).time)
    }

    /// Formats the numbers of one row for a terminal, each right-aligned in its column.
    pub fn format_row(&self, score: Score, draw_mode: DrawMode) -> String {
        let columns = self.cells(score, draw_mode).into_iter().zip(Self::COLUMNS);
        columns.map(|(cell, (_, width, _))| format!("{cell:>width$}")).collect()
    }

    /// The text in each of the [`COLUMNS`](Self::COLUMNS) of one row.
    pub fn cells(&self, score: Score, draw_mode: DrawMode) -> [String; 4] {
        [
            time(self.microseconds(score)),
            format!("{:.1}×", self.relative_time(score)),
            count(2 * score.quads),
            bytes(score.bytes(draw_mode)),
        ]
    }
    /// One sentence that sums up how binary greedy meshing compares with the naive meshers.
    pub fn verdict(&self, ao: bool) -> String {
        let [greedy, culled] = [Algorithm::BinaryGreedy, Algorithm::NaiveCulled]
            .map(|algorithm| self.row(algorithm, ao).quads);
        format!(
            "Here binary greedy is {:.1} times faster than ordinary greedy (naive-greedy), and makes \
             {:.0}% fewer triangles than merging nothing, {} ambient occlusion.",
            self.relative_time(self.row(Algorithm::NaiveGreedy, ao)),
            100.0 * (culled - greedy) as f64 / culled.max(1) as f64,
            if ao { "with" } else { "without" },
        )
    }
}
