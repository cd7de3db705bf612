//! The table of meshers. It keeps what each one scored in the present view, so that going through
//! them all is a benchmark.

use std::collections::HashMap;

use egui::Ui;
use glam::UVec2;

use super::table;
use crate::app::session::Session;
use crate::app::units::{bytes, count, time};
use crate::mesh::Algorithm;
use crate::render::{Camera, GpuTimes};
use crate::world::{Form, Range, Timings, Totals};

struct Score {
    mesh_us: f32,
    totals: Totals,
    gpu_ms: Timings,
}

#[derive(Default)]
pub(super) struct Scoreboard {
    /// Everything but the mesher and its occlusion that the scores depend on.
    view: Option<(Camera, Range, Form, UVec2)>,
    scores: HashMap<(Algorithm, bool), Score>,
    /// The mesher whose complete view is on screen.
    showing: Option<(Algorithm, bool)>,
}

impl Scoreboard {
    pub fn follow(&mut self, session: &Session, size: UVec2) {
        let view =
            (session.camera(), session.options().range, session.options().meshing.form, size);
        let steady = self.view.replace(view) == Some(view);
        if !steady {
            self.scores.clear();
        }
        let showing = session
            .world()
            .completed_meshing()
            .filter(|_| steady)
            .map(|meshing| (meshing.algorithm, meshing.ao));
        if let Some(mesher) = showing.filter(|_| showing != self.showing) {
            let (mesh_us, totals) =
                (session.world().mesh_times().summary().p50, session.world().totals());
            self.scores.insert(mesher, Score { mesh_us, totals, gpu_ms: Timings::new(30) });
        }
        self.showing = showing;
    }

    pub fn gpu_frame(&mut self, times: GpuTimes) {
        if let Some(score) = self.showing.and_then(|mesher| self.scores.get_mut(&mesher)) {
            score.gpu_ms.push(times.total());
        }
    }

    pub fn show(&self, ui: &mut Ui, session: &Session) {
        let meshing = session.options().meshing;
        for ao in [true, false]
            .into_iter()
            .filter(|&ao| ao == meshing.ao || self.scores.keys().any(|mesher| mesher.1 == ao))
        {
            table::heading(
                ui,
                ao,
                "The median for a chunk. Hold still, and press M and O to fill the table",
                ("GPU", "The time of a frame"),
            );
            for &algorithm in Algorithm::ALL.iter().rev() {
                let cells =
                    self.scores.get(&(algorithm, ao)).map(|Score { mesh_us, totals, gpu_ms }| {
                        let gpu = if gpu_ms.samples().is_empty() {
                            "-".to_owned()
                        } else {
                            time(1e3 * gpu_ms.summary().p50)
                        };
                        [time(*mesh_us), count(2 * totals.quads), bytes(totals.bytes), gpu]
                    });
                table::row(
                    ui,
                    algorithm,
                    cells,
                    (algorithm, ao) == (meshing.algorithm, meshing.ao),
                );
            }
        }
    }
}
