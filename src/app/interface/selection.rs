//! The panel of the selected box.

use bitvox_core::POSITION_LIMIT;
use bitvox_mesh::Face;

use super::overlay::AXIS_COLOURS;
use super::ui::Ui;
use super::widget::{Button, ButtonStyle, Tone};
use crate::app::actions::Action;
use crate::app::{App, Host};
use crate::viewer::Selection;

impl<H: Host> App<H> {
    pub(super) fn selection_panel(&mut self, ui: &mut Ui) {
        let selection = &mut self.viewer.selection;
        let Some(bounds) = selection.bounds() else { return };
        let [x, y, z] = bounds.size().to_array();
        ui.text(Tone::Accent, format!("{x}×{y}×{z}"));
        ui.text(Tone::Dim, "Drag the dots on the box, or type where its sides are.");
        for (axis, letter) in ["x", "y", "z"].into_iter().enumerate() {
            ui.row(|ui| {
                for (face, word) in [(Face::ALL[2 * axis + 1], "from"), (Face::ALL[2 * axis], "to")]
                {
                    let side = Selection::side(bounds, face).into();
                    let swatch = (word == "from").then_some(AXIS_COLOURS[axis]);
                    let range = -POSITION_LIMIT..=POSITION_LIMIT;
                    if let Some(side) =
                        ui.number(&format!("{letter} {word}"), side, range, 0, swatch)
                    {
                        selection.move_side(face, side.round() as i32);
                    }
                }
            });
        }
        let help = "Hide everything outside the box. Lower its top to see a floor plan";
        ui.switch_value("Only the box", help, &mut selection.crops_view);
        ui.row(|ui| {
            let save = Button {
                label: "Save it".to_owned(),
                is_on: None,
                ..self.button_for(Action::Export)
            };
            self.action_as(ui, Action::Export, save.style(ButtonStyle::Primary));
            let frame = Button { label: "Frame it".to_owned(), ..self.button_for(Action::Home) };
            self.action_as(ui, Action::Home, frame);
            if ui.button(Button::new("Clear")) {
                self.viewer.selection.clear();
            }
        });
    }
}
