//! The panel of live figures.

use egui::{Color32, Rect, RichText, Sense, Ui, pos2, vec2};

use super::look::{ACCENT, DIM, line, mebibytes};
use super::meter::{HISTORY, Meter};
use crate::app::session::Session;
use crate::world::{Fit, Summary};

const WIDTH: f32 = 320.0;

pub(super) fn show(ui: &mut Ui, meter: &Meter, session: &Session) {
    ui.set_width(WIDTH);
    let (reading, totals) = (&meter.reading, session.world().totals());
    let fps = if reading.frame > 0.0 { 1000.0 / reading.frame } else { 0.0 };
    let headline = format!("{fps:>6.1} fps {:>8.2} ms", reading.frame);
    ui.label(RichText::new(headline).font(egui::FontId::monospace(16.0)).color(ACCENT));
    graph(ui, meter);

    let gpu = reading
        .gpu
        .map_or("     n/a".to_owned(), |stages| format!("{:>8.2} ms", stages.iter().sum::<f32>()));
    let each = |times: Summary| format!("{:>8.0} µs   p99 {:>8.0} µs", times.p50, times.p99);
    let [x, y, z] = session.camera().position.to_array();
    let memory = [totals.bytes, session.renderer().arena().reserved_bytes()].map(mebibytes);
    let (style, on) = (session.options().meshing, |on| if on { "on" } else { "off" });
    for (name, value) in [
        ("CPU", format!("{:>8.2} ms   GPU {gpu}", reading.cpu)),
        ("mesh", each(reading.mesh)),
        ("generate", each(reading.generate)),
        ("chunks", format!("{:>8}    queue {:>8}", totals.chunks, session.world().waiting())),
        (
            "quads",
            format!("{:>8}    drawn {:>8}", totals.quads, session.renderer().workload().quads),
        ),
        ("meshes", format!("{:>8.1} MiB  held {:>7.1} MiB", memory[0], memory[1])),
        ("position", format!("{x:.0}, {y:.0}, {z:.0}")),
        (
            "drawing",
            format!(
                "{}, {}, AO {}",
                style.form.name(),
                session.options().settings.view.name(),
                on(style.ao)
            ),
        ),
    ] {
        line(ui, &format!("{name:<9}"), &value);
    }
    let machine = format!(
        "{}, {} threads, {}",
        session.workers().instructions.name(),
        session.workers().threads,
        session.renderer().gpu().name()
    );
    ui.add(egui::Label::new(RichText::new(machine).color(DIM)).wrap());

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
