//! The panel of the lesson on meshing.

use super::ui::Ui;
use super::widget::{ButtonStyle, Tone, Widget};
use crate::app::actions::Action;
use crate::app::{App, Host};
use crate::viewer::Method;

impl<H: Host> App<H> {
    pub(super) fn explain_panel(&mut self, ui: &mut Ui) {
        let Some(explanation) = &mut self.viewer.explanation else { return };
        let methods = [(Method::Video, "The video's"), (Method::Ours, "Ours")];
        let help = "TanTan's video explains plane-greedy. Ours, binary-greedy, goes a step further";
        if let Some(method) = ui.choice("Algorithm", help, &explanation.method(), &methods) {
            explanation.set_method(method);
        }
        let click = if self.environment.has_touch { "Tap" } else { "Click" };
        let [index, count] = explanation.progress();
        let Some(step) = explanation.step().cloned() else {
            if explanation.is_pending() {
                ui.progress("Reading the ground", [0, 1]);
            } else {
                ui.text(Tone::Plain, format!("{click} the ground to see how it is meshed."));
            }
            return;
        };
        let leads_to_ours = index + 1 == count && explanation.method() == Method::Video;
        // The buttons come before the text, so that they stay in place from step to step.
        ui.row(|ui| {
            self.action_as(
                ui,
                Action::Previous,
                self.button_for(Action::Previous).help("").enabled(index > 0),
            );
            let mut next = self.button_for(Action::Next).help("").style(ButtonStyle::Primary);
            if leads_to_ours {
                next.label = "Next: ours".to_owned();
            }
            self.action_as(ui, Action::Next, next.enabled(index + 1 < count || leads_to_ours));
            ui.text(Tone::Dim, format!("Step {} of {count}", index + 1));
        });
        ui.heading(step.title);
        ui.text(Tone::Plain, &step.sentence);
        // On a phone there is no room for the mask, whose bits are on the ground too.
        let mask = if self.is_compact() { Vec::new() } else { step.rows() };
        for rows in [mask, step.working] {
            if !rows.is_empty() {
                ui.add(Widget::Bits { rows });
            }
        }
        let about = if self.is_compact() {
            ""
        } else {
            "These are the real mesher's bits, lowest on the left. A real row is 62 voxels long. "
        };
        ui.text(Tone::Dim, format!("{about}{click} the ground for another slice."));
    }
}
