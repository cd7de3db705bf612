//! The interface, described as data. The window draws it with egui, and the page with HTML.
//!
//! Each panel is a function in *immediate mode*: it adds its widgets to a [`Ui`], and acts at once on the
//! one that the user has used. [`App::interface`] runs these functions to see what to show, and
//! [`App::use_control`] runs them again with the user's input. So a control and its effect are written
//! once, side by side, for both hosts.
//!
//! | File | Contents |
//! |---|---|
//! | `widget`, `ui`, `icon` | the kinds of widget, the builder that collects them, and the icons |
//! | `toolbar`, `cards` | the toolbar; the hints, the pin's card and the building tools above it |
//! | `summary`, `compare` | the timings, and the table of meshers |
//! | `open`, `export`, `settings`, `help`, `go_to`, `selection`, `explain` | one panel each |
//! | `overlay` | the lines and labels that are drawn over the scene |
//! | `messages` | the notices, and advice that can be followed without a command line |

mod cards;
mod compare;
mod explain;
mod export;
mod go_to;
mod help;
mod icon;
mod messages;
mod open;
mod overlay;
mod photo;
mod selection;
mod settings;
mod summary;
mod toolbar;
mod ui;
mod widget;

use std::collections::BTreeSet;
use std::time::Duration;

use serde::Serialize;
use web_time::Instant;

pub use self::icon::Icon;
pub use self::overlay::{LabelStyle, Shape};
use self::ui::Ui;
pub use self::widget::{Button, ButtonStyle, ControlInput, ControlValue, TableRow, Tone, Widget};
use super::actions::Action;
use super::destination::Destination;
use super::{App, Environment, Host};
pub use crate::viewer::{BitRow, Rgb};

/// Below this width in logical pixels, the interface is laid out for a phone.
const COMPACT_WIDTH: f32 = 600.0;
/// The same for the height of a touch screen, which is then a phone on its side.
const COMPACT_HEIGHT: f32 = 500.0;
/// How long the button that brings a hidden interface back stays after a click or a tap.
const REVEAL_TIME: Duration = Duration::from_secs(4);

/// How much of the interface is visible.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum HudLevel {
    /// The toolbar, and on terrain the main timings and switches.
    #[default]
    Short,
    /// The toolbar and every timing.
    Full,
    /// Nothing but messages.
    Hidden,
}

impl HudLevel {
    pub(super) fn next(self) -> Self {
        match self {
            Self::Short => Self::Full,
            Self::Full => Self::Hidden,
            Self::Hidden => Self::Short,
        }
    }
}

/// A panel that the user opens and closes. One is open at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PanelKind {
    Open,
    Export,
    Settings,
    Help,
    GoTo,
    Compare,
}

impl PanelKind {
    pub fn opened_by(action: Action) -> Option<Self> {
        Some(match action {
            Action::Open => Self::Open,
            Action::Export => Self::Export,
            Action::Settings => Self::Settings,
            Action::Help => Self::Help,
            Action::GoTo => Self::GoTo,
            Action::Compare => Self::Compare,
            _ => return None,
        })
    }
}

/// What the interface remembers between frames.
#[derive(Default)]
pub(super) struct InterfaceState {
    pub panel: Option<PanelKind>,
    /// The readings of ambiguous coordinates, for the user to choose from.
    pub question: Vec<Destination>,
    /// Whether the user has begun to build in this scene, so that the building tools show.
    pub has_built: bool,
    /// Whether the user has dragged the view, and so needs no hint on how to.
    pub has_dragged: bool,
    /// Whether the view has finished loading at least once in this scene.
    has_loaded: bool,
    /// The ids of the folds that are open.
    open_folds: BTreeSet<String>,
    /// The text in the field of the Go to panel.
    search: String,
    /// Until when the button that brings a hidden interface back shows.
    reveal_until: Option<Instant>,
}

impl InterfaceState {
    pub fn shows_mesher_table(&self) -> bool {
        self.panel == Some(PanelKind::Compare)
    }

    /// Whether the open panel has controls that Tab and Shift+Tab go through.
    pub fn has_controls_open(&self) -> bool {
        self.panel.is_some() && !self.shows_mesher_table()
    }

    pub fn forget_search(&mut self) {
        self.search.clear();
    }

    pub fn offer_to_reveal(&mut self) {
        self.reveal_until = Some(Instant::now() + REVEAL_TIME);
    }

    /// Removes what has had its time, and returns whether there was anything.
    pub fn expire(&mut self) -> bool {
        self.reveal_until.take_if(|until| *until < Instant::now()).is_some()
    }

    pub fn forget_scene(&mut self) {
        self.panel.take_if(|panel| matches!(panel, PanelKind::Open | PanelKind::GoTo));
        self.question.clear();
        self.has_built = false;
        self.has_loaded = false;
    }
}

/// The panel at the side of the view, or at its bottom on a phone.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Panel {
    /// The panel's heading.
    pub title: &'static str,
    /// Whether the panel needs room for a table.
    pub is_wide: bool,
    /// Whether the panel should keep one height as its contents change, so that its buttons stay in place.
    pub is_steady: bool,
    /// The button beside the heading that closes the panel.
    pub close: Vec<Widget>,
    /// The panel's contents, from top to bottom.
    pub widgets: Vec<Widget>,
}

/// Everything to show over the scene. A part with no widgets is not shown.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Interface {
    /// The row of buttons at the bottom.
    pub toolbar: Vec<Widget>,
    /// The timings and the main switches, at the top left.
    pub summary: Vec<Widget>,
    /// The open panel.
    pub panel: Option<Panel>,
    /// The pin's details or the building tools, above the toolbar.
    pub card: Vec<Widget>,
    /// One line that says what to do next, above the toolbar.
    pub hints: Vec<Widget>,
    /// The errors.
    pub problems: Vec<Widget>,
    /// The other messages.
    pub news: Vec<Widget>,
    /// What is drawn over the scene, under everything else.
    pub overlay: Vec<Shape>,
}

impl Interface {
    /// Every widget, including those inside rows and open folds.
    pub fn widgets(&self) -> Vec<&Widget> {
        let panel = self.panel.iter().flat_map(|panel| panel.close.iter().chain(&panel.widgets));
        let parts =
            [&self.toolbar, &self.summary, &self.card, &self.hints, &self.problems, &self.news];
        let mut all = Vec::new();
        for widget in parts.into_iter().flatten().chain(panel) {
            widget.flatten_into(&mut all);
        }
        all
    }
}

impl<H: Host> App<H> {
    /// Describes what to show now.
    pub fn interface(&mut self) -> Interface {
        let mut interface = self.lay_out(None);
        interface.overlay = self.overlay();
        interface
    }

    /// Acts on the user's use of a control. It does nothing if that control is no longer offered.
    pub fn use_control(&mut self, input: ControlInput) {
        self.wake();
        self.lay_out(Some(input));
        self.viewer.apply_choices();
    }

    /// Whether the interface is laid out for a phone.
    pub fn is_compact(&self) -> bool {
        let Environment { size, has_touch, .. } = self.environment;
        size.x < COMPACT_WIDTH || has_touch && size.y < COMPACT_HEIGHT
    }

    fn lay_out(&mut self, input: Option<ControlInput>) -> Interface {
        self.state.has_loaded |= self.viewer.session.is_complete();
        let ui = &mut Ui::new(input, std::mem::take(&mut self.state.open_folds));
        let mut interface = Interface::default();
        if self.hud == HudLevel::Hidden {
            interface.toolbar = ui.collect("toolbar", |ui| self.reveal_button(ui));
        } else {
            interface.toolbar = ui.collect("toolbar", |ui| self.toolbar(ui));
            interface.summary = ui.collect("summary", |ui| self.summary(ui));
            interface.panel = self.panel(ui);
            interface.card = ui.collect("card", |ui| self.card(ui));
            interface.hints = ui.collect("hints", |ui| self.hints(ui));
        }
        interface.problems = ui.collect("problems", |ui| self.problems(ui));
        interface.news = ui.collect("news", |ui| self.news(ui));
        self.state.open_folds = std::mem::take(&mut ui.open_folds);
        interface
    }

    /// The open panel, or else that of the lesson or the selection.
    fn panel(&mut self, ui: &mut Ui) -> Option<Panel> {
        let (title, contents): (_, fn(&mut Self, &mut Ui)) = match self.state.panel {
            Some(PanelKind::Open) => ("Open", Self::open_panel_contents),
            Some(PanelKind::Export) => ("Export", Self::export_panel),
            Some(PanelKind::Settings) => ("Settings", Self::settings_panel),
            Some(PanelKind::Help) => ("Help", Self::help_panel),
            Some(PanelKind::GoTo) => ("Go to", Self::go_to_panel),
            Some(PanelKind::Compare) => ("The five meshers", Self::compare_panel),
            None if self.viewer.explanation.is_some() => ("How it is meshed", Self::explain_panel),
            None if self.viewer.selection.bounds().is_some() => {
                ("Selection", Self::selection_panel)
            }
            None => return None,
        };
        let is_wide = self.state.shows_mesher_table();
        let is_steady = self.state.panel.is_none() && self.viewer.explanation.is_some();
        let widgets = ui.collect(title, |ui| contents(self, ui));
        let close = ui.collect(title, |ui| {
            if ui.button(Button::icon_only("Close", Icon::Close)) {
                self.close_panel();
            }
        });
        Some(Panel { title, is_wide, is_steady, close, widgets })
    }

    fn close_panel(&mut self) {
        if self.state.panel.take().is_none() && !self.viewer.stop_explaining() {
            self.viewer.selection.clear();
        }
    }

    /// The button for an action, with its name, key and help from the table of actions.
    fn button_for(&self, action: Action) -> Button {
        let info = action.info();
        Button {
            key: self.key_label(action),
            is_on: self.is_on(action),
            ..Button::new(info.name).help(info.help)
        }
    }

    /// Adds `button`, which performs `action`.
    fn action_as(&mut self, ui: &mut Ui, action: Action, button: Button) {
        if ui.button_with_id(action.info().name, button) {
            self.perform(action);
        }
    }

    /// Adds the usual button for an action.
    fn action(&mut self, ui: &mut Ui, action: Action) {
        self.action_as(ui, action, self.button_for(action));
    }
}
