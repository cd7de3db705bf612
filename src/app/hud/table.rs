//! The table in which meshers are compared.

use egui::{Color32, RichText, Ui};

use super::look::{ACCENT, DIM};
use crate::mesh::Algorithm;

const WIDTHS: [usize; 4] = [8, 10, 9, 8];

/// A heading for each column, with what it means.
pub(super) fn heading(ui: &mut Ui, ao: bool, time: &str, last: (&str, &str)) {
    let columns = [
        ("time", time),
        ("triangles", "In all the chunks"),
        ("size", "Of their packed quads"),
        last,
    ];
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        let name = format!("{:<14}", if ao { "with AO" } else { "without AO" });
        ui.label(RichText::new(name).color(DIM))
            .on_hover_text("Ambient occlusion darkens corners, and so fewer faces merge");
        for ((name, meaning), width) in columns.into_iter().zip(WIDTHS) {
            ui.label(RichText::new(format!("{name:>width$}")).color(DIM)).on_hover_text(meaning);
        }
    });
}

pub(super) fn row(ui: &mut Ui, algorithm: Algorithm, cells: Option<[String; 4]>, is_in_use: bool) {
    let cells = cells.unwrap_or_else(|| ["-"; 4].map(str::to_owned));
    let text =
        String::from_iter(cells.iter().zip(WIDTHS).map(|(cell, width)| format!("{cell:>width$}")));
    let meaning = match algorithm {
        Algorithm::NaiveCulled => {
            "Looks at each voxel's six neighbours, and makes a quad for each face"
        }
        Algorithm::NaiveGreedy => "Merges faces into rectangles, a voxel at a time",
        Algorithm::PlaneGreedy => "Sorts faces into bit planes, and merges each plane with masks",
        Algorithm::BinaryCulled => {
            "Finds the faces of 64 voxels in one instruction, and merges none"
        }
        Algorithm::BinaryGreedy => {
            "Finds and merges faces in whole rows, without looking at any one of them"
        }
    };
    let colour = if is_in_use { ACCENT } else { Color32::from_gray(225) };
    ui.label(RichText::new(format!("{:<14}{text}", algorithm.name())).color(colour))
        .on_hover_text(meaning);
}
