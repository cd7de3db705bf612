//! The timings and the main switches, at the top left.

use super::HudLevel;
use super::compare::describe_mesher;
use super::ui::Ui;
use super::widget::{Button, TableRow, Tone, Widget};
use crate::app::actions::Action;
use crate::app::{App, Host};
use crate::stream::BudgetFit;
use crate::viewer::units::{bytes, count, time};
use crate::viewer::{Options, milliseconds};

impl<H: Host> App<H> {
    pub(super) fn summary(&mut self, ui: &mut Ui) {
        let is_full = self.hud == HudLevel::Full;
        let is_learning = self.viewer.session.scene().is_terrain()
            || self.state.shows_mesher_table()
            || self.viewer.explanation.is_some();
        if let Some(name) = self.viewer.session.scene().name.as_ref().filter(|_| self.is_visitor) {
            ui.heading(name);
        }
        if is_full || is_learning && !self.is_visitor {
            self.main_figures(ui);
            self.main_switches(ui);
        }
        self.loading_state(ui, is_full);
        if is_full {
            self.frame_graph(ui);
            ui.add(Widget::Table { columns: Vec::new(), rows: self.statistics() });
            self.scene_details(ui);
        }
    }

    fn main_figures(&self, ui: &mut Ui) {
        let frame = Some(self.viewer.meter.averages.frame).filter(|&frame| frame > 0.0);
        let [frame, mesh] = [frame.map(|frame| 1e3 * frame), self.viewer.mesh_time()]
            .map(|it| it.map_or("-".to_owned(), time));
        let triangles = count(2 * self.viewer.session.world().totals().quads);
        let [frame_label, mesh_label] =
            if self.is_compact() { ["frame", "mesh"] } else { ["frame time", "mesh time"] };
        ui.row(|ui| {
            for (label, value, help) in [
                (frame_label, frame, "The time from one frame to the next"),
                (mesh_label, mesh, "The mean time to mesh a chunk of 62³ voxels"),
                (
                    "triangles",
                    triangles,
                    "The triangles in all the loaded chunks. Another mesher changes it",
                ),
            ] {
                ui.add(Widget::Figure { label, value, help });
            }
        });
    }

    fn main_switches(&mut self, ui: &mut Ui) {
        let algorithm = self.viewer.choices.meshing.algorithm;
        let mesher = Button {
            label: algorithm.name().to_owned(),
            name: Some(format!("Mesher: {}", algorithm.name())),
            ..self.button_for(Action::Mesher)
        };
        let mesher =
            mesher.help(format!("{}. Press for the next mesher", describe_mesher(algorithm)));
        let is_compact = self.is_compact();
        ui.row(|ui| {
            self.action_as(ui, Action::Mesher, mesher);
            self.action(ui, Action::AmbientOcclusion);
            self.action(ui, Action::Wireframe);
            if is_compact {
                self.action(ui, Action::Explain);
            }
        });
        if !is_compact {
            ui.row(|ui| {
                let explain = Button {
                    icon: Action::Explain.info().icon,
                    ..self.button_for(Action::Explain)
                };
                self.action_as(ui, Action::Explain, explain);
                self.action(ui, Action::Compare);
                self.action(ui, Action::Figures);
            });
        }
    }

    /// A bar while the scene's first view or a world's regions load. With `always`, for every view.
    fn loading_state(&self, ui: &mut Ui, always: bool) {
        let session = &self.viewer.session;
        let world = session.world();
        if let Some([done, total]) = world.import_progress() {
            ui.progress(format!("Loading: {done} of {total} regions"), [done, total]);
        } else if !session.is_complete() && (always || !self.state.has_loaded) {
            let total = self.viewer.meter.longest_queue.max(world.pending_chunks());
            ui.progress(
                "Loading the view",
                [total - world.pending_chunks(), total].map(|it| it as u64),
            );
        } else if always {
            match world.budget_fit() {
                BudgetFit::Whole => ui.progress("The view is complete", [1, 1]),
                BudgetFit::Coarsened => ui.progress("Coarsened to fit the memory budget", [1, 1]),
                BudgetFit::Impossible(_) => ui.progress("The view does not fit", [0, 1]),
            }
        }
    }

    /// A bar for each recent frame. The scale starts at 5 ms and doubles until the slowest frame fits.
    fn frame_graph(&self, ui: &mut Ui) {
        let values = Vec::from_iter(self.viewer.meter.intervals.samples().iter().copied());
        let slowest = values.iter().copied().fold(0.0, f32::max);
        let top = 5.0 * (slowest / 5.0).log2().ceil().max(0.0).exp2();
        ui.add(Widget::Graph { label: format!("Recent frames, up to {top} ms"), values, top });
    }

    fn statistics(&self) -> Vec<TableRow> {
        let session = &self.viewer.session;
        let averages = &self.viewer.meter.averages;
        let totals = session.world().totals();
        let workload = session.renderer().workload();
        let Options { meshing, settings, .. } = session.options();
        let camera = session.camera();
        let [x, y, z] = camera.position.floor().as_i64vec3().to_array();
        let fps = if averages.frame > 0.0 { 1e3 / averages.frame } else { 0.0 };
        let gpu =
            averages.gpu.map_or("-".to_owned(), |stages| time(1e3 * stages.iter().sum::<f32>()));
        let reserved = session.renderer().arena().reserved_bytes();
        let queued = session.world().pending_chunks() as u64;
        let row = |name: &str, value: String, help| TableRow {
            cells: vec![name.to_owned(), value],
            help,
            is_marked: false,
        };
        let mut rows = vec![
            row(
                "Frames a second",
                format!("{fps:.1} at {:.0}% size", 100.0 * session.scale()),
                "The size drops while frames are late",
            ),
            row(
                "CPU, GPU",
                format!("{}, {gpu}", time(1e3 * averages.cpu)),
                "The main thread's and the GPU's time for a frame",
            ),
            row(
                "Mesh: median, 99%",
                format!("{}, {}", time(averages.mesh.p50), time(averages.mesh.p99)),
                "Half of the chunks, and 99 in 100, are meshed within these times",
            ),
            row(
                "Generate: median, 99%",
                format!("{}, {}", time(averages.generate.p50), time(averages.generate.p99)),
                "The same for making or reading a chunk's voxels",
            ),
            row(
                "Chunks, queued",
                format!("{}, {}", count(totals.chunks), count(queued)),
                "The chunks that have a mesh, and those that wait for one",
            ),
            row(
                "Quads drawn",
                format!("{} of {}", count(workload.quads), count(totals.quads)),
                "The quads that are left after culling, and all in memory",
            ),
            row(
                "Draws, shadow quads",
                format!("{}, {}", count(workload.draws), count(workload.shadow_quads)),
                "The draw calls, and the quads drawn into shadow maps, in this frame",
            ),
            row(
                "Meshes, reserved",
                format!("{}, {}", bytes(totals.bytes), bytes(reserved)),
                "The GPU memory that meshes use, and that is set aside for them",
            ),
            row("Position", format!("{x}, {y}, {z}"), "The voxel that the camera is in"),
            row(
                "Look",
                format!("{:.0}, {:.0}", camera.yaw.rem_euclid(360.0), camera.pitch),
                "The camera's yaw and pitch, in degrees",
            ),
            row(
                "Drawing",
                format!("{}, {}", meshing.draw_mode.name(), settings.view.name()),
                "The draw mode, and the view that colours the surfaces",
            ),
        ];
        if let Some(latency) = self.viewer.tool.latency() {
            let help = "The time from the last edit to the frame that showed it";
            rows.push(row("Edit latency", time(1e3 * milliseconds(latency)), help));
        }
        rows
    }

    fn scene_details(&self, ui: &mut Ui) {
        let session = &self.viewer.session;
        let workers = session.workers();
        let threads = workers.threads + session.remote_workers;
        let adapter = session.renderer().gpu().name();
        ui.text(
            Tone::Dim,
            format!("{}, {threads} threads, {adapter}", workers.instructions.name()),
        );
    }
}
