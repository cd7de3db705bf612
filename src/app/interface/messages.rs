//! The notices, with advice that can be followed in the interface.

use super::icon::Icon;
use super::ui::Ui;
use super::widget::{Button, Tone};
use super::{HudLevel, PanelKind};
use crate::app::{App, Host, Platform};

/// Phrases of the commands' messages that name flags, each with what the interface has for that.
const PHRASES: [(&str, &str); 11] = [
    ("--box takes a part", "Select a part"),
    ("that --box", "that box"),
    (" with --box X0,Y0,Z0,X1,Y1,Z1", " with Select"),
    ("A --box shows it", "An export has it"),
    ("--pack none leaves", "A switch under Open leaves"),
    ("give this as its --pack", "then this"),
    ("--largest keeps only the largest", "Only the largest piece, under Options, keeps one"),
    ("Choose one with --dimension:", "It has"),
    ("has a --", "has a "),
    ("Try a smaller --size or --quality low", "Try a smaller picture or a lower quality"),
    ("With --pack none it has none", "Without the game's jar it has none"),
];

/// Rewords a message for someone who has no command line. Any sentence after the first that still names
/// a flag or a command is left out.
pub(super) fn reword<H: Host>(message: &str) -> String {
    let mut text = message.to_owned();
    for (phrase, replacement) in PHRASES {
        text = text.replace(phrase, replacement);
    }
    let names_command = |sentence: &str| {
        sentence.starts_with("`bitvox ")
            || H::PLATFORM == Platform::Web && format!(" {sentence}").contains(" --")
    };
    let line = |line: &str| {
        let sentences =
            line.split(". ").enumerate().filter(|&(index, it)| index == 0 || !names_command(it));
        Vec::from_iter(sentences.map(|(_, sentence)| sentence)).join(". ")
    };
    Vec::from_iter(text.lines().map(line)).join("\n")
}

/// Adds messages with a button that dismisses them, and returns whether it was pressed.
fn dismissible<'a, H: Host>(
    ui: &mut Ui,
    tone: Tone,
    messages: impl Iterator<Item = &'a String>,
) -> bool {
    let text = Vec::from_iter(messages.map(|message| reword::<H>(message))).join("\n");
    let mut is_dismissed = false;
    if !text.is_empty() {
        ui.filled_row("", |ui| {
            ui.text(tone, text);
            is_dismissed = ui.button(Button::icon_only("Dismiss", Icon::Close));
        });
    }
    is_dismissed
}

impl<H: Host> App<H> {
    pub(super) fn problems(&mut self, ui: &mut Ui) {
        if dismissible::<H>(ui, Tone::Error, self.viewer.notices.problems()) {
            self.viewer.notices.dismiss_problems();
        }
    }

    pub(super) fn news(&mut self, ui: &mut Ui) {
        if dismissible::<H>(ui, Tone::Plain, self.viewer.notices.news()) {
            self.viewer.notices.dismiss_news();
        }
        let is_in_panel =
            self.state.panel == Some(PanelKind::Export) && self.hud != HudLevel::Hidden;
        if let Some(progress) = self.exporting.progress.filter(|_| !is_in_panel) {
            self.job_progress(ui, progress);
        }
    }
}
