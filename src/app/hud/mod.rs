//! The HUD's panels. They read the session and return what the user asked for. This folder knows
//! egui, and nothing of the window or of how it is painted.

mod contest;
mod editing;
mod look;
mod meter;
mod scoreboard;
mod settings;
mod statistics;
mod table;

use std::time::{Duration, Instant};

use anyhow::Result;
use egui::{Align2, Color32, FontId};
use glam::UVec2;

use self::contest::Contest;
use self::look::{ACCENT, ALARM, line, panel};
use self::meter::Meter;
use self::scoreboard::Scoreboard;
pub use self::settings::Asked;
use self::settings::SettingsPanel;
use super::handling::Handling;
use super::session::Session;
use super::tool::Tool;
use crate::render::{GpuTimes, Medium};
use crate::world::Fit;

/// A message that shows for a while, even with the HUD hidden.
struct Notice {
    text: String,
    colour: Color32,
    until: Instant,
}

/// What one frame of the HUD is made from.
#[expect(missing_docs, reason = "the names say it")]
pub struct Readout<'a> {
    pub session: &'a Session,
    pub handling: Handling,
    pub tool: &'a Tool,
    /// The keys that work now, and what they do.
    pub keys: &'a [(String, &'static str)],
    /// The frame's, in pixels.
    pub size: UVec2,
    pub mouse_is_taken: bool,
}

/// What the panels remember from frame to frame.
#[derive(Default)]
pub struct Hud {
    is_hidden: bool,
    meter: Meter,
    scoreboard: Scoreboard,
    /// It takes the scoreboard's place.
    contest: Option<Contest>,
    settings: SettingsPanel,
    notice: Option<Notice>,
}

impl Hud {
    /// Gives a context the HUD's fonts and colours.
    pub fn style(context: &egui::Context) {
        look::apply(context);
    }

    /// Hides the panels, or shows them again.
    pub fn toggle(&mut self) {
        self.is_hidden ^= true;
    }

    /// Starts to compare the meshers on the chunks in view, or closes that comparison.
    pub fn toggle_comparison(&mut self, session: &Session) {
        if self.contest.take().is_none() {
            self.is_hidden = false;
            self.contest = Contest::start(session).map_err(|error| self.announce(Err(error))).ok();
        }
    }

    /// Closes the comparison, which holds on to its scene.
    pub(super) fn leave_scene(&mut self) {
        self.contest = None;
    }

    /// Shows the outcome of something that the user did.
    pub fn announce(&mut self, outcome: Result<String>) {
        let (text, colour, seconds) = match outcome {
            Ok(text) => (text, ACCENT, 4),
            Err(error) => (format!("{error:#}"), ALARM, 10),
        };
        log::info!("{text}");
        self.notice =
            Some(Notice { text, colour, until: Instant::now() + Duration::from_secs(seconds) });
    }

    /// Lays out one frame.
    pub fn show(&mut self, ui: &mut egui::Ui, readout: &Readout) -> Asked {
        let &Readout { session, handling, tool, keys, size, mouse_is_taken } = readout;
        let mut asked = Asked { options: session.options(), handling, seed: None };
        self.scoreboard.follow(session, size);
        if session.scene().edits().is_some()
            && session.pivot().is_none()
            && (!self.is_hidden || mouse_is_taken)
        {
            editing::show_aim(ui.painter(), session, tool, size);
        }
        if !self.is_hidden {
            let bar = panel(ui.ctx(), Align2::CENTER_BOTTOM, 0.0, |ui| {
                editing::show_bar(ui, session, tool)
            });
            panel(ui.ctx(), Align2::LEFT_TOP, bar, |ui| {
                statistics::show(ui, &self.meter, session, self.contest.is_none());
                ui.separator();
                match &mut self.contest {
                    Some(contest) => contest.show(ui, session),
                    None => self.scoreboard.show(ui, session),
                }
            });
            panel(ui.ctx(), Align2::RIGHT_TOP, bar, |ui| {
                ui.collapsing("Settings", |ui| {
                    self.settings.show(ui, session, &self.meter, &mut asked)
                });
                egui::CollapsingHeader::new("Keys").default_open(true).show(ui, |ui| {
                    keys.iter().for_each(|(keys, action)| line(ui, &format!("{keys:<13}"), action));
                });
            });
        }
        self.show_notice(ui.ctx(), session, tool);
        asked
    }

    fn show_notice(&mut self, context: &egui::Context, session: &Session, tool: &Tool) {
        self.notice.take_if(|notice| notice.until < Instant::now());
        let notice = self.notice.as_ref().map(|notice| (notice.text.clone(), notice.colour));
        let problem = || match session.world().fit() {
            Fit::Impossible(shortage) => Some(format!("Cannot show the view: {shortage}")),
            _ => editing::problem(session, tool),
        };
        let buried = (session.medium() == Medium::Solid).then(|| ("The camera is inside a solid, so only the outlines of hollows show. Fly up to get out".to_owned(), ACCENT));
        if let Some((text, colour)) = notice.or_else(|| Some((problem()?, ALARM))).or(buried) {
            panel(context, Align2::CENTER_TOP, 0.0, |ui| {
                let width = (0.35 * context.content_rect().width()).max(200.0);
                ui.label(ui.painter().layout(text, FontId::monospace(12.5), colour, width));
            });
        }
    }

    /// Takes the measurements of the frame that was just presented.
    pub fn end_frame(&mut self, session: &Session, finished: &[GpuTimes], cpu: Duration) {
        for &times in finished {
            self.meter.gpu_frame(times);
            self.scoreboard.gpu_frame(times);
        }
        self.meter.end_frame(session.world(), cpu);
    }
}
