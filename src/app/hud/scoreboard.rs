//! The table of meshers. It keeps what each one scored in the present view, so that going through
//! them all is a benchmark.

use std::collections::HashMap;

use egui::{Color32, RichText, Ui};
use glam::UVec2;

use super::look::{ACCENT, DIM, mebibytes};
use crate::app::session::Session;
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
    /// Everything but the mesher that the scores depend on.
    view: Option<(Camera, Range, bool, Form, UVec2)>,
    scores: HashMap<Algorithm, Score>,
    /// The mesher whose complete view is on screen.
    showing: Option<Algorithm>,
}

impl Scoreboard {
    pub fn follow(&mut self, session: &Session, size: UVec2) {
        let view = (
            session.camera(),
            session.options().range,
            session.options().meshing.ao,
            session.options().meshing.form,
            size,
        );
        let steady = self.view.replace(view) == Some(view);
        if !steady {
            self.scores.clear();
        }
        let showing =
            session.world().completed_meshing().filter(|_| steady).map(|meshing| meshing.algorithm);
        if let Some(algorithm) = showing.filter(|_| showing != self.showing) {
            let (mesh_us, totals) =
                (session.world().mesh_times().summary().p50, session.world().totals());
            self.scores.insert(algorithm, Score { mesh_us, totals, gpu_ms: Timings::new(30) });
        }
        self.showing = showing;
    }

    pub fn gpu_frame(&mut self, times: GpuTimes) {
        if let Some(score) = self.showing.and_then(|algorithm| self.scores.get_mut(&algorithm)) {
            score.gpu_ms.push(times.total());
        }
    }

    pub fn show(&self, ui: &mut Ui, session: &Session) {
        let row = |name: &str, [time, triangles, bytes, gpu]: [&str; 4]| {
            RichText::new(format!("{name:<14}{time:>7}{triangles:>10}{bytes:>7}{gpu:>8}"))
        };
        ui.label(row("mesher", ["µs", "triangles", "MiB", "GPU ms"]).color(DIM));
        for &algorithm in Algorithm::ALL.iter().rev() {
            let cells = self.scores.get(&algorithm).map(|Score { mesh_us, totals, gpu_ms }| {
                let gpu = if gpu_ms.samples().is_empty() {
                    "-".to_owned()
                } else {
                    format!("{:.2}", gpu_ms.summary().p50)
                };
                [
                    format!("{mesh_us:.0}"),
                    (2 * totals.quads).to_string(),
                    format!("{:.1}", mebibytes(totals.bytes)),
                    gpu,
                ]
            });
            let cells =
                cells.as_ref().map_or(["-"; 4], |cells| cells.each_ref().map(String::as_str));
            let colour = if algorithm == session.options().meshing.algorithm {
                ACCENT
            } else {
                Color32::from_gray(225)
            };
            ui.label(row(algorithm.name(), cells).color(colour));
        }
    }
}
