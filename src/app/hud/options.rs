//! The panel of settings.

use anyhow::{Context, Result};
use egui::{RichText, Slider, SliderClamping, Ui};

use super::DIM;
use super::meter::Meter;
use crate::app::session::Session;
use crate::app::values;
use crate::app::window::Controls;
use crate::render::Stage;

#[derive(Default)]
pub(super) struct Options {
    /// The seed while it is being typed.
    seed: Option<String>,
    pub entered: Option<Result<u64>>,
}

impl Options {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &mut Session,
        controls: &mut Controls,
        meter: &Meter,
    ) {
        self.seed_field(ui, session);
        let mut budget = session.range.budget >> 20;
        let Session { range, camera, settings, frozen, .. } = session;
        for slider in [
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
            Slider::new(&mut camera.fov, values::FOV).integer().text("field of view"),
            Slider::new(&mut controls.speed, Controls::SPEEDS)
                .logarithmic(true)
                .integer()
                .text("speed"),
            Slider::new(&mut controls.sensitivity, 0.1..=5.0).logarithmic(true).text("mouse"),
        ] {
            // A value that is half typed must not load a world.
            ui.add(slider.clamping(SliderClamping::Edits).update_while_editing(false));
        }
        range.budget = budget << 20;
        ui.checkbox(&mut controls.vsync, "vsync");

        let mut is_frozen = frozen.is_some();
        ui.checkbox(&mut is_frozen, "freeze the culling camera");
        *frozen = is_frozen.then(|| frozen.unwrap_or(*camera));
        ui.separator();
        let effects = &mut settings.effects;
        for (switch, name, stage) in [
            (Some(&mut settings.occlusion), "occlusion culling", Stage::Culling),
            (Some(&mut effects.shadows), "shadows", Stage::Shadows),
            (Some(&mut effects.detail), "surface detail", Stage::Opaque),
            (Some(&mut effects.clouds), "clouds", Stage::Sky),
            (Some(&mut effects.multisampling), "multisampling", Stage::Resolve),
            (None, "water and glass", Stage::Translucent),
            (None, "tone mapping", Stage::Compose),
        ] {
            ui.horizontal(|ui| {
                ui.add_enabled(
                    switch.is_some(),
                    egui::Checkbox::new(switch.unwrap_or(&mut true), format!("{name:<17}")),
                );
                if let Some(stages) = meter.reading.gpu {
                    ui.label(
                        RichText::new(format!(
                            "{:>11}{:>8.2} ms",
                            stage.name(),
                            stages[stage as usize]
                        ))
                        .color(DIM),
                    );
                }
            });
        }
    }

    fn seed_field(&mut self, ui: &mut Ui, session: &Session) {
        let present = || session.scene.edits().map(|edits| edits.seed().to_string());
        let mut text = self.seed.take().or_else(present).unwrap_or_default();
        let field = ui.horizontal(|ui| {
            let field = ui.add(egui::TextEdit::singleline(&mut text).desired_width(150.0));
            ui.label("seed");
            field
        });
        if field.inner.has_focus() {
            self.seed = Some(text);
        } else if field.inner.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter))
        {
            self.entered = Some(
                text.trim()
                    .parse()
                    .ok()
                    .with_context(|| format!("A seed is a whole number from 0 to {}", u64::MAX)),
            );
        }
    }
}
