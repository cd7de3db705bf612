//! The panel that compares the meshers.

use bitvox_mesh::Algorithm;

use super::ui::Ui;
use super::widget::{TableRow, Tone, Widget};
use crate::app::{App, Host};
use crate::viewer::units::{count, time};
use crate::viewer::{Score, Scores};

const FRAME_HELP: &str = "The GPU's time to draw this view, if the GPU can measure it. \
    Hold still and switch to each mesher to fill in this column";

/// One sentence on how a mesher works.
pub(super) fn describe_mesher(algorithm: Algorithm) -> &'static str {
    match algorithm {
        Algorithm::NaiveCulled => {
            "Looks at each voxel's six neighbours, and makes a quad for each face"
        }
        Algorithm::NaiveGreedy => "Merges faces into rectangles, a voxel at a time",
        Algorithm::PlaneGreedy => {
            "The video's algorithm: sorts faces into bit planes, and merges each with masks"
        }
        Algorithm::BinaryCulled => {
            "Finds the faces of 64 voxels in one instruction, and merges none"
        }
        Algorithm::BinaryGreedy => "Finds and merges faces in whole rows, with bit operations",
        other => other.name(),
    }
}

impl<H: Host> App<H> {
    pub(super) fn compare_panel(&mut self, ui: &mut Ui) {
        let table = &self.viewer.mesher_table;
        match (table.progress(), &table.outcome) {
            (Some(progress), _) => ui.progress("Timing the five meshers", progress),
            (None, Some((_, chunks))) if table.is_current => {
                ui.text(Tone::Dim, format!("Chunks measured round the camera: {}", count(*chunks)))
            }
            (None, _) => ui.progress("Hold still to time the five meshers here", [0, 1]),
        }
        match &table.outcome {
            Some((Ok(scores), _)) => {
                ui.text(Tone::Accent, scores.verdict(self.viewer.choices.meshing.ao));
                for group in scores.rows.chunk_by(|a, b| a.ao == b.ao) {
                    ui.add(self.score_table(scores, group));
                }
                let text = "plane-greedy is the video's algorithm, and binary-greedy is ours. Ours joins only \
                    whole runs, so it makes a few more triangles. The culled meshers merge nothing.";
                ui.text(Tone::Dim, text);
            }
            Some((Err(error), _)) => ui.text(Tone::Error, format!("{error:#}")),
            None => {}
        }
    }

    /// The table of the scores in `group`, which all have ambient occlusion or all have none.
    fn score_table(&self, scores: &Scores, group: &[Score]) -> Widget {
        let meshing = self.viewer.session.options().meshing;
        let title = if group[0].ao { "With occlusion" } else { "No occlusion" };
        let mut columns =
            vec![(title.to_owned(), "Ambient occlusion darkens corners, so fewer faces can merge")];
        columns.extend(Scores::COLUMNS.map(|(name, _, help)| (name.to_owned(), help)));
        columns.push(("GPU frame time".to_owned(), FRAME_HELP));
        // A phone has room for the times and the triangles.
        columns.truncate(if self.is_compact() { 4 } else { columns.len() });
        let row = |&score: &Score| {
            let frame = self.viewer.mesher_table.frame_time(score.algorithm, score.ao);
            let mut cells = vec![score.algorithm.name().to_owned()];
            cells.extend(scores.cells(score, meshing.draw_mode));
            cells.push(frame.map_or("-".to_owned(), |frame| time(1e3 * frame)));
            cells.truncate(columns.len());
            let is_marked = (score.algorithm, score.ao) == (meshing.algorithm, meshing.ao);
            TableRow { cells, help: describe_mesher(score.algorithm), is_marked }
        };
        Widget::Table { rows: group.iter().map(row).collect(), columns }
    }
}
