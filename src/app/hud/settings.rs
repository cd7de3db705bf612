//! The panel of settings.

use anyhow::{Context, Result};
use egui::{RichText, Slider, SliderClamping, Ui};

use super::look::DIM;
use super::meter::Meter;
use crate::app::handling::Handling;
use crate::app::options::Options;
use crate::app::session::Session;
use crate::app::values;
use crate::render::{Effect, Stage};

/// What the user wants after a frame of the HUD.
pub struct Asked {
    /// As they were, or changed.
    pub options: Options,
    /// The same.
    pub handling: Handling,
    /// What has been entered as the seed, if anything.
    pub seed: Option<Result<u64>>,
}

#[derive(Default)]
pub(super) struct SettingsPanel {
    /// The seed while it is being typed.
    seed: Option<String>,
}

impl SettingsPanel {
    pub fn show(&mut self, ui: &mut Ui, session: &Session, meter: &Meter, asked: &mut Asked) {
        asked.seed = self.seed_field(ui, session);
        let (Options { range, settings, fov, is_frozen, ortho, .. }, controls) =
            (&mut asked.options, &mut asked.handling);
        let mut budget = range.budget >> 20;
        let sliders = [
            Slider::new(&mut range.distance, values::VIEW_DISTANCE)
                .logarithmic(true)
                .integer()
                .text("distance"),
            Slider::new(&mut range.detail, values::DETAIL)
                .logarithmic(true)
                .integer()
                .text("detail"),
            Slider::new(&mut budget, values::BUDGET_MIB).logarithmic(true).text("budget, MiB"),
            Slider::new(&mut settings.hour, values::HOUR).fixed_decimals(1).text("time of day"),
            Slider::new(fov, values::FOV).integer().text("field of view"),
            Slider::new(&mut controls.speed, Handling::SPEEDS)
                .logarithmic(true)
                .integer()
                .text("speed"),
            Slider::new(&mut controls.sensitivity, 0.1..=5.0).logarithmic(true).text("mouse"),
        ];
        let meanings = [
            "How far the view reaches, in voxels",
            "Voxels this near are full size",
            "The most memory for meshes. Far land is coarsened to fit",
            "The sun rises at 6 and sets at 18",
            "From the top of the picture to its bottom, in degrees",
            "Of flight, in voxels a second",
            "How far the view turns as the mouse moves",
        ];
        for (slider, meaning) in sliders.into_iter().zip(meanings) {
            // A value that is half typed must not load a world.
            ui.add(slider.clamping(SliderClamping::Edits).update_while_editing(false))
                .on_hover_text(meaning);
        }
        range.budget = budget << 20;
        ui.checkbox(&mut controls.vsync, "vsync").on_hover_text("Wait for the screen's refresh");
        ui.checkbox(ortho, "parallel projection")
            .on_hover_text("No perspective: what is far is as large as what is near");
        if session.scene().exhibit().is_some() {
            settings.studio &= settings.hour == session.options().settings.hour;
            ui.checkbox(&mut settings.studio, "studio light")
                .on_hover_text("White light from your side, in place of the time of day");
        }
        ui.checkbox(is_frozen, "freeze the culling camera")
            .on_hover_text("Fly away, and see what was drawn for the view from here");
        ui.separator();
        let mut switch = |is_on: &mut bool, name: &str, explanation: &str, stage: Stage| {
            ui.horizontal(|ui| {
                ui.checkbox(is_on, format!("{name:<17}")).on_hover_text(explanation);
                if let Some(stages) = meter.reading.gpu {
                    let time = RichText::new(format!(
                        "{:>11}{:>8.2} ms",
                        stage.name(),
                        stages[stage as usize]
                    ));
                    ui.label(time.color(DIM))
                        .on_hover_text("The GPU's time in the pass that it is a part of");
                }
            });
        };
        switch(
            &mut settings.culling,
            "occlusion culling",
            "Leaves out what is hidden. The picture stays the same",
            Stage::Culling,
        );
        for effect in Effect::ALL {
            let mut is_on = settings.has(effect);
            switch(&mut is_on, effect.name(), effect.explanation(), effect.stage());
            settings.effects.set(effect, is_on);
        }
    }

    fn seed_field(&mut self, ui: &mut Ui, session: &Session) -> Option<Result<u64>> {
        let present = || session.scene().edits().map(|edits| edits.seed().to_string());
        let mut text = self.seed.take().or_else(present).unwrap_or_default();
        let field = ui.horizontal(|ui| {
            let field = ui.add(egui::TextEdit::singleline(&mut text).desired_width(150.0));
            field.labelled_by(ui.label("seed").id)
        });
        if field.inner.has_focus() {
            self.seed = Some(text);
        } else if field.inner.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter))
        {
            return Some(
                text.trim()
                    .parse()
                    .ok()
                    .with_context(|| format!("A seed is a whole number from 0 to {}", u64::MAX)),
            );
        }
        None
    }
}
