//! The comparison that the T key starts. It runs on threads of its own, and stays until it is closed.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{Receiver, channel};

use anyhow::{Context, Result};
use egui::Ui;

use super::table;
use crate::app::comparison::{Placing, Race};
use crate::app::session::Session;
use crate::app::units::{bytes, count, time};

pub(super) struct Contest {
    race: Arc<Race>,
    finish: Receiver<Result<Vec<Placing>>>,
    outcome: Option<Result<Vec<Placing>>>,
}

impl Contest {
    pub fn start(session: &Session) -> Result<Self> {
        let (race, (sender, finish)) =
            (Arc::new(Race::of(session, session.options().meshing.form)), channel());
        let (running, thread) =
            (race.clone(), std::thread::Builder::new().name("comparison".to_owned()));
        thread
            .spawn(move || drop(sender.send(running.run(|| ()))))
            .context("cannot start a thread")?;
        Ok(Self { race, finish, outcome: None })
    }

    pub fn show(&mut self, ui: &mut Ui, session: &Session) {
        self.outcome = self.outcome.take().or_else(|| self.finish.try_recv().ok());
        let ([done, all], meshing) = (self.race.progress(), session.options().meshing);
        ui.label(format!("{} shown chunks, in every mesher. T closes", count(all)))
            .on_hover_text("Memory also holds coarser chunks behind them, and others out of reach");
        match &self.outcome {
            None => {
                _ = ui.add(
                    egui::ProgressBar::new(done as f32 / all.max(1) as f32)
                        .corner_radius(2)
                        .desired_height(15.0),
                )
            }
            Some(Err(error)) => _ = ui.label(format!("{error:#}")),
            Some(Ok(placings)) => {
                for alike in placings.chunk_by(|a, b| a.ao == b.ao) {
                    table::heading(
                        ui,
                        alike[0].ao,
                        "The mean for a chunk",
                        ("faster", "Than naive-culled"),
                    );
                    for placing in alike {
                        let cells = [
                            time(placing.microseconds),
                            count(placing.triangles),
                            bytes(placing.bytes),
                            format!("{:.1}×", placing.times_faster),
                        ];
                        table::row(
                            ui,
                            placing.algorithm,
                            Some(cells),
                            (placing.algorithm, placing.ao) == (meshing.algorithm, meshing.ao),
                        );
                    }
                }
            }
        }
    }
}

impl Drop for Contest {
    fn drop(&mut self) {
        self.race.is_stopped.store(true, Ordering::Relaxed);
    }
}
