//! The card of Photo mode, which path traces the view while the camera rests.

use super::PanelKind;
use super::icon::Icon;
use super::ui::Ui;
use super::widget::{Button, ButtonStyle};
use crate::app::actions::Action;
use crate::app::{App, Host};

/// The widest lens that the slider offers, in voxels.
const MAX_APERTURE: f64 = 8.0;

impl<H: Host> App<H> {
    pub(super) fn photo_card(&mut self, ui: &mut Ui) {
        let session = &self.viewer.session;
        let (text, progress) = match session.renderer().trace_progress() {
            _ if session.options().settings.trace.is_none() => {
                ("Photo: not in this view".to_owned(), [0, 1])
            }
            Some([done, total]) if done == total => {
                (format!("Photo: done, with {total} samples"), [1, 1])
            }
            Some([done, total]) => (format!("Photo: {done} of {total} samples"), [done, total]),
            None if session.is_complete() => ("Photo: hold still".to_owned(), [0, 1]),
            None => ("Photo: loading".to_owned(), [0, 1]),
        };
        ui.filled_row("photo", |ui| {
            ui.progress(text, progress);
            if ui.button(
                Button::new("Save…")
                    .help("Save it as a picture of any size")
                    .style(ButtonStyle::Primary),
            ) {
                self.open_panel(PanelKind::Export);
            }
            if ui.button(Button::icon_only("Leave Photo mode", Icon::Close)) {
                self.perform(Action::Photo);
            }
        });
        ui.fold("Lens", |ui| {
            self.exposure_slider(ui);
            let Some(trace) = &mut self.viewer.choices.trace else { return };
            let help = "The width of the lens in voxels. The middle of the view stays sharp";
            if let Some(aperture) =
                ui.slider("Blur", help, trace.aperture.into(), 0.0..=MAX_APERTURE, 2)
            {
                trace.aperture = aperture as f32;
            }
        });
    }

    pub(super) fn exposure_slider(&mut self, ui: &mut Ui) {
        let exposure = &mut self.viewer.choices.exposure;
        let help = "Makes the picture brighter or darker. Each step doubles the light";
        if let Some(stops) = ui.slider("Exposure", help, (*exposure).into(), -4.0..=4.0, 1) {
            *exposure = stops as f32;
        }
    }
}
