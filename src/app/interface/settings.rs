//! The Settings panel. It has only what applies to the scene and the camera, and folds away what few
//! people change.

use std::ops::RangeInclusive;

use anyhow::anyhow;

use super::ui::{Field, Ui};
use super::widget::{Button, Tone};
use crate::app::actions::Action;
use crate::app::{App, Host, Platform};
use crate::render::{Effect, Stage};
use crate::viewer::{CameraMode, EffectOverrides, Quality, RenderScale, limits};

fn widened<T: Into<f64>>(range: RangeInclusive<T>) -> RangeInclusive<f64> {
    let (min, max) = range.into_inner();
    min.into()..=max.into()
}

/// An effect's name as a label, such as "Soft light".
fn label(effect: Effect) -> String {
    let name = effect.name().replace('-', " ");
    name[..1].to_uppercase() + &name[1..]
}

impl<H: Host> App<H> {
    pub(super) fn settings_panel(&mut self, ui: &mut Ui) {
        let before = self.viewer.choices.preferences.clone();
        self.seed_field(ui);
        self.quality_choice(ui);
        let is_map = self.viewer.mode() == CameraMode::Map;
        if is_map {
            ui.text(Tone::Dim, "The map has no light or effects to set.");
        } else {
            self.light_settings(ui);
            if self.viewer.session.scene().object_bounds().is_none() {
                self.distance_slider(ui);
            }
            ui.fold("Camera", |ui| self.camera_settings(ui));
            ui.fold("Effects", |ui| self.effect_switches(ui));
        }
        ui.fold("Performance", |ui| self.performance_settings(ui));
        if before != self.viewer.choices.preferences {
            self.host.save_preferences(before, &self.viewer.choices.preferences);
        }
    }

    fn seed_field(&mut self, ui: &mut Ui) {
        let Some(seed) = self.viewer.session.scene().seed() else { return };
        let field =
            Field { label: "Seed", value: seed.to_string(), submit: "Apply", ..Field::default() };
        match ui.entry(field).map(|text| text.trim().parse()) {
            Some(Ok(seed)) => self.change_seed(seed),
            Some(Err(_)) => self
                .viewer
                .notices
                .set_errors([anyhow!("A seed is a whole number from 0 to {}", u64::MAX)]),
            None => {}
        }
        if self.history.previous().is_some() {
            let back = Button {
                label: "Back to the scene before".to_owned(),
                ..self.button_for(Action::Back)
            };
            self.action_as(ui, Action::Back, back);
        }
    }

    fn quality_choice(&mut self, ui: &mut Ui) {
        let choices = &mut self.viewer.choices;
        let current = choices.preferences.quality.unwrap_or(self.viewer.session.default_quality);
        let options = [(Quality::Low, "Low"), (Quality::Medium, "Medium"), (Quality::High, "High")];
        if let Some(quality) = ui.choice(
            "Quality",
            "Sets the distance, the detail and the effects",
            &current,
            &options,
        ) {
            choices.preferences.quality = Some(quality);
            choices.preferences.effects = EffectOverrides::default();
            choices.distance = None;
            choices.detail = None;
        }
    }

    fn light_settings(&mut self, ui: &mut Ui) {
        let hour = self.viewer.session.options().settings.hour;
        let is_object = self.viewer.session.scene().object_bounds().is_some();
        let choices = &mut self.viewer.choices;
        let help = "White light from the camera's side, in place of the sun";
        if is_object && let Some(is_on) = ui.switch("Studio light", help, choices.hour.is_none()) {
            choices.hour = (!is_on).then_some(hour);
        }
        if is_object && choices.hour.is_none() {
            return;
        }
        let help = "The sun rises at 6 and sets at 18";
        if let Some(hour) = ui.slider("Time of day", help, hour.into(), widened(limits::HOUR), 1) {
            choices.hour = Some(hour as f32);
        }
        let help = "Turns the sun's path, in degrees, so that any side of a building can be lit";
        if let Some(sun) =
            ui.slider("Sun direction", help, choices.sun.into(), widened(limits::SUN), 0)
        {
            choices.sun = sun as f32;
        }
    }

    fn distance_slider(&mut self, ui: &mut Ui) {
        let distance = self.viewer.session.options().range.distance;
        let changed = ui.slider(
            "View distance",
            "How far you see, in voxels",
            distance,
            limits::VIEW_DISTANCE,
            0,
        );
        self.viewer.choices.distance = changed.or(self.viewer.choices.distance);
    }

    fn camera_settings(&mut self, ui: &mut Ui) {
        self.exposure_slider(ui);
        let fov = self.viewer.session.options().fov;
        let is_flying = self.viewer.mode() == CameraMode::Fly;
        let choices = &mut self.viewer.choices;
        let help = "The vertical field of view, in degrees";
        choices.fov = ui.slider("Field of view", help, fov, limits::FOV, 0).or(choices.fov);
        let help = "The flying speed, in voxels a second";
        if is_flying && let Some(speed) = ui.slider("Speed", help, choices.speed, limits::SPEED, 0)
        {
            choices.speed = speed;
        }
        let help = "How far the view turns as the mouse or a finger moves";
        let changed = ui.slider("Sensitivity", help, choices.sensitivity(), limits::SENSITIVITY, 2);
        choices.preferences.sensitivity = changed.or(choices.preferences.sensitivity);
        let help = "An orthographic view: distant things look as large as near ones";
        ui.switch_value("Parallel projection", help, &mut choices.ortho);
        ui.switch_value("Headlamp", "Light what the camera looks at", &mut choices.headlamp);
    }

    /// The GPU time of the render pass that includes an effect, if it is measured.
    fn stage_time(&self, stage: Stage) -> String {
        let stages = self.viewer.meter.averages.gpu;
        stages
            .map(|stages| format!("{} {:.2} ms", stage.name(), stages[stage as usize]))
            .unwrap_or_default()
    }

    fn effect_switches(&mut self, ui: &mut Ui) {
        let settings = self.viewer.session.options().settings;
        for effect in Effect::ALL {
            let note = self.stage_time(effect.stage());
            let switched = ui.switch_with_note(
                &label(effect),
                effect.explanation(),
                settings.has(effect),
                note,
                None,
            );
            if let Some(is_on) = switched {
                self.viewer.choices.preferences.effects.set(effect, is_on);
            }
        }
    }

    fn performance_settings(&mut self, ui: &mut Ui) {
        let detail = self.viewer.session.options().range.detail;
        let culling_time = self.stage_time(Stage::Culling);
        let is_land = self.viewer.session.scene().object_bounds().is_none();
        let choices = &mut self.viewer.choices;
        if is_land {
            let help = "Voxels within this distance are drawn at full detail";
            choices.detail =
                ui.slider("Detail", help, detail, limits::DETAIL, 0).or(choices.detail);
        }
        let help = "The memory for meshes. Distant land loses detail to stay within it";
        let (min, max) = limits::BUDGET_MIB.into_inner();
        if let Some(budget) =
            ui.slider("Memory, MiB", help, choices.budget() as f64, min as f64..=max as f64, 0)
        {
            choices.preferences.budget = Some(budget as u64);
        }
        // A browser always waits for the screen.
        if H::PLATFORM == Platform::Desktop {
            let switched = ui.switch("Vsync", "Wait for the screen's refresh", choices.vsync());
            choices.preferences.vsync = switched.or(choices.preferences.vsync);
        }
        let help = "Lower the resolution while the camera moves, if frames would be late";
        if let Some(is_on) =
            ui.switch("Hold the frame rate", help, choices.scale == RenderScale::Auto)
        {
            choices.scale = if is_on { RenderScale::Auto } else { RenderScale::Fixed(1.0) };
        }
        let help = "Skip what is hidden behind other things. The picture stays the same";
        let switched =
            ui.switch_with_note("Occlusion culling", help, choices.culling, culling_time, None);
        choices.culling = switched.unwrap_or(choices.culling);
        let help =
            "Keep culling for the present view, so that you can fly away and see what it draws";
        ui.switch_value("Freeze the culling camera", help, &mut choices.is_frozen);
    }
}
