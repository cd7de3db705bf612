//! The messages for the user. Each can be dismissed.

use std::time::Duration;

use anyhow::Error;
use bitvox_core::Note;
use web_time::Instant;

use super::session::Session;
use super::tool::Tool;
use crate::render::CameraMedium;
use crate::stream::BudgetFit;

/// The most errors to show when several files are opened at once.
const MAX_ERRORS: usize = 4;

/// A message that goes away by itself.
struct Notice {
    text: String,
    until: Instant,
}

impl Notice {
    /// A longer message stays longer, so that there is time to read it.
    fn new(text: String) -> Self {
        log::info!("{text}");
        let until = Instant::now() + Duration::from_secs(4 + text.len() as u64 / 25);
        Self { text, until }
    }
}

/// The messages that are on the screen.
#[derive(Default)]
pub struct Notices {
    /// The result of the user's last action.
    outcome: Option<Notice>,
    /// The latest notes about the scene, or the message that says where edits are saved.
    note: Option<Notice>,
    /// The errors of the user's last action. They stay until another action ends.
    errors: Vec<String>,
    /// The faults that last as long as their causes, such as a part that cannot be read.
    faults: Vec<String>,
    /// The [`without_numbers`] of the faults that the user has dismissed.
    dismissed_faults: Vec<String>,
    /// The [`without_numbers`] of the notes that have been shown.
    shown_notes: Vec<String>,
    has_shown_save_path: bool,
    was_inside_solid: bool,
}

/// A message's identity. Its numbers are left out, because counts grow as more of the scene loads.
fn without_numbers(text: &str) -> String {
    text.replace(|letter: char| letter.is_ascii_digit() || letter == ',', "")
}

impl Notices {
    /// Shows the result of the user's action for a few seconds.
    pub fn announce(&mut self, text: impl Into<String>) {
        self.outcome = Some(Notice::new(text.into()));
    }

    /// Shows the errors of the user's action, in place of any earlier ones. The list may be empty.
    pub fn set_errors(&mut self, errors: impl IntoIterator<Item = Error>) {
        self.errors.clear();
        for error in errors.into_iter().take(MAX_ERRORS) {
            log::info!("{error:#}");
            self.errors.push(format!("{error:#}"));
            self.outcome = None;
        }
    }

    /// Removes the errors, and returns them.
    pub fn take_errors(&mut self) -> Vec<String> {
        std::mem::take(&mut self.errors)
    }

    /// The errors and the faults to show.
    pub fn problems(&self) -> impl Iterator<Item = &String> {
        let is_shown = |fault: &&String| !self.dismissed_faults.contains(&without_numbers(fault));
        self.errors.iter().chain(self.faults.iter().filter(is_shown))
    }

    /// Hides the [`problems`](Self::problems).
    pub fn dismiss_problems(&mut self) {
        self.errors.clear();
        self.dismissed_faults = self.faults.iter().map(|fault| without_numbers(fault)).collect();
    }

    /// The messages that are no errors.
    pub fn news(&self) -> impl Iterator<Item = &String> {
        self.outcome.iter().chain(&self.note).map(|notice| &notice.text)
    }

    /// Hides the [`news`](Self::news).
    pub fn dismiss_news(&mut self) {
        self.outcome = None;
        self.note = None;
    }

    /// Removes the messages whose time is up, and returns whether there were any.
    pub fn expire(&mut self) -> bool {
        let now = Instant::now();
        let slots = [&mut self.outcome, &mut self.note];
        slots.into_iter().filter_map(|slot| slot.take_if(|notice| notice.until < now)).count() > 0
    }

    pub(super) fn forget_scene(&mut self) {
        *self = Self { outcome: self.outcome.take(), ..Self::default() };
    }

    /// Collects the messages about the state of the view. Call it once per frame.
    pub(super) fn follow(&mut self, session: &Session, tool: &Tool) {
        let (losses, notes): (Vec<_>, _) = session.notes().into_iter().partition(|it| it.is_loss);
        if session.is_complete() {
            self.show_new_notes(notes);
        }
        self.show_save_path(session);
        let is_inside_solid = session.medium() == CameraMedium::Solid;
        if is_inside_solid && !self.was_inside_solid {
            self.announce(
                "The camera is inside a solid, so only the outlines of hollows show. Look up and fly to get out",
            );
        }
        self.was_inside_solid = is_inside_solid;

        let mut faults = Vec::from_iter(lasting_fault(session, tool));
        if !losses.is_empty() {
            let lines = String::from_iter(losses.iter().map(|note| format!("\n{}", note.text)));
            faults.push(format!("Some of the scene is left out:{lines}"));
        }
        for fault in faults.iter().filter(|fault| !self.faults.contains(fault)) {
            log::info!("{fault}");
        }
        self.dismissed_faults.retain(|old| faults.iter().any(|it| without_numbers(it) == *old));
        self.faults = faults;
    }

    fn show_new_notes(&mut self, notes: Vec<Note>) {
        let mut new = Vec::new();
        for Note { text, .. } in notes {
            let words = without_numbers(&text);
            if !self.shown_notes.contains(&words) {
                self.shown_notes.push(words);
                new.push(format!("Note: {text}"));
            }
        }
        if !new.is_empty() {
            self.note = Some(Notice::new(new.join("\n")));
        }
    }

    /// Tells the user where edits are saved, once, after the first edit.
    fn show_save_path(&mut self, session: &Session) {
        let is_due = !self.has_shown_save_path && session.world().shown_version() > 0;
        let editor = session.scene().editor.as_ref().filter(|_| is_due);
        if let Some(destination) = editor.and_then(|editor| editor.destination()) {
            self.note = Some(Notice::new(format!("Edits are saved in {destination}")));
            self.has_shown_save_path = true;
        }
    }
}

fn lasting_fault(session: &Session, tool: &Tool) -> Option<String> {
    match session.world().budget_fit() {
        BudgetFit::Impossible(shortage) => Some(format!("Cannot show the view: {shortage}")),
        _ if tool.is_busy() => Some(
            "You are editing too fast. New edits are ignored until the earlier ones show".into(),
        ),
        _ => session.scene().editor.as_ref()?.problem(),
    }
}
