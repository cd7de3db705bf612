//! The HUD's panels. They read the session and change the user's choices. This folder knows egui, and
//! nothing of how it is painted.

mod aim;
mod bar;
mod look;
mod meter;
mod notices;
mod settings;
mod statistics;
mod summary;
mod table;

use std::time::Duration;

use anyhow::Result;
use egui::{Align2, Rect};
use glam::UVec2;

use self::look::{line, panel};
use self::meter::Meter;
use self::notices::Notices;
use self::settings::SettingsPanel;
pub use self::summary::KeyHelp;
use self::table::Table;
use super::choices::Choices;
use super::session::Session;
use super::tool::Tool;
use crate::render::GpuTimes;

/// How much of the HUD shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum HudLevel {
    /// The frame time, the mesh time and the three toggles.
    #[default]
    Short,
    /// Every figure and every key.
    Full,
    /// Only messages.
    Hidden,
}

/// What one frame of the HUD is made from.
pub(super) struct Readout<'a> {
    pub session: &'a Session,
    pub tool: &'a Tool,
    /// The keys that work now.
    pub keys: &'a [KeyHelp],
    /// The frame's, in pixels.
    pub size: UVec2,
    /// Whether the mouse turns the camera.
    pub has_mouse: bool,
}

/// What the panels remember from frame to frame.
#[derive(Default)]
pub struct Hud {
    /// How much shows.
    pub level: HudLevel,
    meter: Meter,
    table: Table,
    settings: SettingsPanel,
    notices: Notices,
    /// Whether a view of this scene has been complete.
    has_loaded: bool,
}

impl Hud {
    /// Gives a context the HUD's fonts and colours.
    pub fn style(context: &egui::Context) {
        look::apply(context);
    }

    pub(super) fn next_level(&mut self) {
        self.level = [HudLevel::Full, HudLevel::Hidden, HudLevel::Short][self.level as usize];
    }

    pub(super) fn toggle_table(&mut self) {
        if self.level == HudLevel::Hidden {
            (self.level, self.table.is_open) = (HudLevel::Short, false);
        }
        self.table.is_open ^= true;
    }

    pub(super) fn forget_meshes(&mut self) {
        self.table.forget();
    }

    pub(super) fn forget_scene(&mut self) {
        self.forget_meshes();
        self.notices.forget_scene();
        self.has_loaded = false;
    }

    /// Shows the outcome of something that the user did.
    pub fn announce(&mut self, outcome: Result<String>) {
        self.notices.announce(outcome);
    }

    /// Lays out one frame. Gives a seed that has been entered.
    pub(super) fn show(
        &mut self,
        ui: &mut egui::Ui,
        readout: &Readout,
        choices: &mut Choices,
    ) -> Option<u64> {
        let &Readout { session, tool, keys, size, has_mouse } = readout;
        let (notes, is_full) = (session.notes(), self.level == HudLevel::Full);
        self.has_loaded |= session.is_complete();
        self.table.follow(session, size);
        self.notices.tell(&notes, session.is_complete());
        self.notices.tell_destination(session);
        let can_edit = session.scene().editor.is_some() && session.pivot().is_none();
        if can_edit && (has_mouse || is_full) {
            aim::show(ui.painter(), session, tool, size);
        }
        let (mut left, mut seed) = (Rect::ZERO, None);
        if self.level != HudLevel::Hidden {
            let bottom = panel(ui.ctx(), Align2::CENTER_BOTTOM, 0.0, |ui| {
                bar::show_scene(ui, session, is_full);
                if can_edit && (has_mouse || is_full) {
                    bar::show_tool(ui, session, tool, is_full);
                }
                if !has_mouse && !is_full {
                    summary::show_first_steps(ui, keys);
                }
            });
            let kept_free = ui.ctx().content_rect().bottom() - bottom.top();
            left = panel(ui.ctx(), Align2::LEFT_TOP, kept_free, |ui| {
                summary::show(ui, &self.meter, session, keys);
                if is_full {
                    ui.separator();
                    statistics::show(ui, &self.meter, session, !self.table.is_open);
                }
                summary::show_state(ui, &self.meter, session, &notes, is_full || !self.has_loaded);
                if is_full {
                    statistics::show_notes(ui, &notes);
                }
                if self.table.is_open {
                    ui.separator();
                    self.table.show(ui, session);
                }
            });
            panel(ui.ctx(), Align2::RIGHT_TOP, kept_free, |ui| {
                ui.collapsing("Settings", |ui| {
                    seed = self.settings.show(ui, session, &self.meter, choices);
                });
                if is_full {
                    egui::CollapsingHeader::new("Keys").default_open(true).show(ui, |ui| {
                        keys.iter()
                            .for_each(|key| line(ui, &format!("{:<13}", key.keys), key.does));
                    });
                }
            });
        }
        self.notices.show(ui.ctx(), session, tool, left.right());
        seed?.map_err(|error| self.announce(Err(error))).ok()
    }

    /// Takes the measurements of the frame that was just presented.
    pub(super) fn end_frame(&mut self, session: &Session, finished: &[GpuTimes], cpu: Duration) {
        for &times in finished {
            self.meter.gpu_frame(times);
            self.table.gpu_frame(times);
        }
        self.meter.end_frame(session.world(), cpu);
    }
}
