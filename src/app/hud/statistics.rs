//! The panel of live figures.

use egui::{Color32, Rect, RichText, Sense, Ui, pos2, vec2};

use super::look::{ACCENT, DIM, figure};
use super::meter::{HISTORY, Meter};
use crate::app::options::Options;
use crate::app::session::Session;
use crate::app::units::{bytes, count, time};
use crate::world::Fit;

const WIDTH: f32 = 340.0;

pub(super) fn show(ui: &mut Ui, meter: &Meter, session: &Session, has_room_for_graph: bool) {
    ui.set_width(WIDTH);
    let (reading, totals) = (&meter.reading, session.world().totals());
    let fps = if reading.frame > 0.0 { 1000.0 / reading.frame } else { 0.0 };
    let headline = format!("{fps:>6.1} fps {:>8.2} ms", reading.frame);
    ui.label(RichText::new(headline).font(egui::FontId::monospace(16.0)).color(ACCENT))
        .on_hover_text(
            "Frames a second, and the time from one to the next. The graph has a bar for each",
        );
    if has_room_for_graph {
        graph(ui, meter);
    }

    let gpu = reading.gpu.map_or("n/a".to_owned(), |stages| time(1e3 * stages.iter().sum::<f32>()));
    let (workload, slowest) =
        (session.renderer().workload(), "The slowest chunk in a hundred takes longer than this");
    for [left, right] in [
        [
            ("CPU", time(1e3 * reading.cpu), "The frame thread's time for a frame"),
            ("GPU", gpu, "The time of all of a frame's passes"),
        ],
        [
            ("mesh", time(reading.mesh.p50), "The median time to mesh a chunk of 62³"),
            ("p99", time(reading.mesh.p99), slowest),
        ],
        [
            (
                "generate",
                time(reading.generate.p50),
                "The median time to make or read a chunk's voxels",
            ),
            ("p99", time(reading.generate.p99), slowest),
        ],
        [
            ("chunks", count(totals.chunks), "Those in memory that have a surface"),
            ("queue", count(session.world().waiting() as u64), "Chunks that are still to be built"),
        ],
        [
            ("quads", count(totals.quads), "In those chunks. Each is two triangles"),
            ("drawn", count(workload.quads), "Quads that are left after culling"),
        ],
        [
            ("draws", count(workload.draws), "Commands to the GPU in this frame"),
            ("shadows", count(workload.shadow_quads), "Quads drawn into shadow maps in this frame"),
        ],
        [
            (
                "meshes",
                bytes(totals.bytes),
                "The packed quads on the GPU, with the hidden ones that close seams between levels",
            ),
            (
                "held",
                bytes(session.renderer().arena().reserved_bytes()),
                "GPU memory set aside for them",
            ),
        ],
    ] {
        ui.horizontal(|ui| {
            figure(ui, &format!("{:<9}", left.0), &format!("{:>11} ", left.1), left.2);
            figure(ui, &format!("{:<8}", right.0), &format!("{:>11}", right.1), right.2);
        });
    }
    let ([x, y, z], Options { meshing, settings, .. }) =
        (session.camera().position.to_array(), session.options());
    let drawing = format!(
        "{}, {} view, AO {}",
        meshing.form.name(),
        settings.view.name(),
        if meshing.ao { "on" } else { "off" }
    );
    ui.horizontal(|ui| {
        figure(
            ui,
            "position ",
            &format!("{x:.0}, {y:.0}, {z:.0}"),
            "The camera's x, y and z, as --position takes them",
        );
        let (yaw, pitch) = (session.camera().yaw.rem_euclid(360.0), session.camera().pitch);
        let meaning = "Its yaw and pitch in degrees, as --look takes them";
        figure(ui, " look", &format!("{yaw:.0}, {pitch:.0}"), meaning);
    });
    ui.horizontal(|ui| {
        figure(
            ui,
            "drawing  ",
            &drawing,
            "The packed form (V), the view (G) and ambient occlusion (O)",
        )
    });
    let machine = format!(
        "{}, {} threads, {}",
        session.workers().instructions.name(),
        session.workers().threads,
        session.renderer().gpu().name()
    );
    ui.add(egui::Label::new(RichText::new(machine).color(DIM)).wrap())
        .on_hover_text("The mesher's vector instructions, its threads, and the graphics adapter");

    let (done, state) = match (session.world().is_complete(), session.world().fit()) {
        (true, Fit::Whole) => (1.0, "view complete"),
        (true, Fit::Coarsened) => (1.0, "coarsened to fit the memory budget"),
        (true, Fit::Impossible(_)) => (0.0, "the view does not fit"),
        (false, _) => {
            (1.0 - session.world().waiting() as f32 / meter.longest_queue.max(1) as f32, "loading")
        }
    };
    ui.add(egui::ProgressBar::new(done).text(state).corner_radius(2).desired_height(15.0));
}

/// A bar for each recent frame. The scale doubles until the slowest fits.
fn graph(ui: &mut Ui, meter: &Meter) {
    let (area, _) = ui.allocate_exact_size(vec2(WIDTH, 38.0), Sense::hover());
    let (samples, painter) = (meter.intervals.samples(), ui.painter());
    let slowest = samples.iter().copied().fold(0.0, f32::max);
    let top = 5.0 * (slowest / 5.0).log2().ceil().max(0.0).exp2();
    painter.rect_filled(area, 2, Color32::from_black_alpha(110));
    let width = WIDTH / HISTORY as f32;
    let mut bars = egui::Mesh::default();
    for (age, time) in samples.iter().rev().enumerate() {
        let right = area.right() - age as f32 * width;
        let corner = pos2(right - width, area.bottom() - area.height() * time / top);
        bars.add_colored_rect(
            Rect::from_min_max(corner, pos2(right, area.bottom())),
            Color32::from_rgb(70, 150, 190),
        );
    }
    painter.add(bars);
    painter.text(
        area.left_top() + vec2(3.0, 1.0),
        egui::Align2::LEFT_TOP,
        format!("{top} ms"),
        egui::FontId::monospace(9.5),
        Color32::WHITE,
    );
}
