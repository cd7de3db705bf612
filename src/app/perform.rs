//! What each action does.

use bitvox_mesh::Algorithm;

use super::actions::{Action, Situation};
use super::interface::{HudLevel, PanelKind};
use super::{App, FileKind, Host, Platform};
use crate::flags::Address;
use crate::jobs::view_command;
use crate::render::{TraceOptions, View};
use crate::stream::DrawMode;
use crate::viewer::{CameraMode, ToolAction, Viewer};

/// Sets `value` to the item after it in `all`, wrapping round at the end.
fn cycle_to_next<'a, T: Copy + PartialEq + 'a>(
    value: &mut T,
    all: impl Iterator<Item = &'a T> + Clone,
) {
    *value = *all.cycle().skip_while(|&each| each != value).nth(1).expect("a cycle never ends");
}

impl<H: Host> App<H> {
    pub(super) fn situation(&self) -> Situation {
        let Viewer { session, selection, explanation, .. } = &self.viewer;
        Situation {
            mode: self.viewer.mode(),
            is_desktop: H::PLATFORM == Platform::Desktop,
            is_visitor: self.is_visitor,
            can_build: session.scene().can_edit && session.pivot().is_none(),
            is_picking: selection.is_picking(),
            has_steps: session.scene().poses.is_some() || explanation.is_some(),
            has_history: self.history.previous().is_some(),
            has_vertex_pulling: session.renderer().gpu().capabilities.vertex_pulling,
        }
    }

    /// Whether an action that switches something has it on. It is `None` for any other action.
    pub(super) fn is_on(&self, action: Action) -> Option<bool> {
        let Viewer { choices, selection, camera_controller, explanation, .. } = &self.viewer;
        Some(match action {
            Action::Map => choices.map.is_some(),
            Action::Select => selection.is_picking() || selection.bounds().is_some(),
            Action::PassThrough => camera_controller.passes_through,
            Action::Headlamp => choices.headlamp,
            Action::Photo => choices.trace.is_some(),
            Action::AmbientOcclusion => choices.meshing.ao,
            Action::Wireframe => choices.wireframe,
            Action::Explain => explanation.is_some(),
            _ => self.state.panel == Some(PanelKind::opened_by(action)?),
        })
    }

    /// Performs an action, for its key or its button.
    pub fn perform(&mut self, action: Action) {
        self.wake();
        if action.moves_on() {
            self.viewer.notices.set_errors([]);
        }
        let choices = &mut self.viewer.choices;
        match action {
            Action::Open | Action::ChooseFile if self.is_visitor => {}
            Action::Open => self.toggle_panel(PanelKind::Open),
            Action::Export => self.toggle_panel(PanelKind::Export),
            Action::Settings => self.toggle_panel(PanelKind::Settings),
            Action::Help => self.toggle_panel(PanelKind::Help),
            Action::GoTo => self.toggle_panel(PanelKind::GoTo),
            Action::Compare => self.toggle_panel(PanelKind::Compare),
            Action::Camera => self.next_camera(),
            Action::Map => self.viewer.toggle_map(),
            Action::Select => self.toggle_selecting(),
            Action::Explain => self.toggle_explanation(),
            Action::Home => self.viewer.go_home(),
            Action::Back => self.go_back(),
            Action::PassThrough => {
                let passes = &mut self.viewer.camera_controller.passes_through;
                *passes ^= true;
                let does = if *passes { "passes through" } else { "stops at" };
                self.viewer.notices.announce(format!("Flight {does} solids"));
            }
            Action::Headlamp => choices.headlamp ^= true,
            Action::Photo => choices.trace = choices.trace.xor(Some(TraceOptions::default())),
            Action::Previous => self.step(-1),
            Action::Next => self.step(1),
            Action::Mesher => {
                cycle_to_next(&mut choices.meshing.algorithm, Algorithm::ALL.iter().rev())
            }
            Action::AmbientOcclusion => choices.meshing.ao ^= true,
            Action::Wireframe => choices.wireframe ^= true,
            Action::DrawMode => cycle_to_next(&mut choices.meshing.draw_mode, DrawMode::ALL.iter()),
            Action::DebugView => cycle_to_next(&mut choices.view, View::ALL.iter()),
            Action::Figures => self.hud = self.hud.next(),
            Action::Use => self.use_at_centre(),
            Action::Dig => self.use_tool_once(ToolAction::Dig),
            Action::Undo => self.use_tool_once(ToolAction::Undo),
            Action::Redo => self.use_tool_once(ToolAction::Redo),
            Action::Brush => self.viewer.tool.next_brush(),
            Action::Smaller => self.viewer.tool.resize(-1),
            Action::Larger => self.viewer.tool.resize(1),
            Action::ChooseFile => self.choose_files(FileKind::File),
            Action::CopyView => self.copy_view(),
            Action::PasteView => {
                let text = self.host.read_clipboard().unwrap_or_default();
                self.go_to(&text);
            }
            Action::Screenshot => self.host.save_screenshot(&mut self.viewer),
            Action::FullScreen => self.host.toggle_full_screen(),
            Action::Escape => self.escape(),
        }
        self.state.has_built |= matches!(action, Action::Brush | Action::Smaller | Action::Larger);
        self.viewer.apply_choices();
        self.follow_camera_mode();
    }

    /// Shows the interface if it is hidden.
    pub(super) fn reveal(&mut self) {
        if self.hud == HudLevel::Hidden {
            self.hud = HudLevel::Short;
        }
    }

    fn toggle_panel(&mut self, kind: PanelKind) {
        if self.state.panel == Some(kind) && self.hud != HudLevel::Hidden {
            self.state.panel = None;
        } else {
            self.state.forget_search();
            self.open_panel(kind);
        }
    }

    pub(super) fn open_panel(&mut self, kind: PanelKind) {
        self.reveal();
        self.state.panel = Some(kind);
        // The table has no controls, and one flies on while it is open.
        if kind != PanelKind::Compare {
            self.free_mouse();
        }
    }

    fn next_camera(&mut self) {
        if self.viewer.mode() == CameraMode::Map {
            self.viewer.toggle_map();
            return;
        }
        self.viewer.camera_controller.next_mode(&mut self.viewer.session);
        let mode = self.viewer.mode();
        self.viewer.notices.announce(mode.to_string());
    }

    fn toggle_selecting(&mut self) {
        // With another panel over the selection's own, this is the way back to it.
        if self.viewer.selection.bounds().is_some() && self.state.panel.take().is_some() {
            return;
        }
        self.viewer.stop_explaining();
        self.viewer.selection.toggle();
        self.viewer.pin = None;
        self.state.panel = None;
        self.reveal();
    }

    fn toggle_explanation(&mut self) {
        if !self.viewer.stop_explaining() {
            self.viewer.selection.clear();
            self.viewer.pin = None;
            self.viewer.explain(self.centre_ray());
            self.state.panel = None;
            self.reveal();
        }
    }

    fn step(&mut self, steps: isize) {
        match &mut self.viewer.explanation {
            Some(explanation) => explanation.advance(steps),
            None => self.change_pose(steps),
        }
    }

    /// Does with the keyboard what a click in the middle of the view would do.
    fn use_at_centre(&mut self) {
        let ray = self.centre_ray();
        if self.viewer.selection.is_picking() {
            self.viewer.selection.click(ray, &self.viewer.session);
        } else if self.viewer.explanation.is_some() {
            self.step(1);
        } else if self.situation().can_build {
            self.use_tool_once(ToolAction::Place);
        } else {
            self.viewer.drop_pin(ray);
        }
    }

    fn use_tool_once(&mut self, action: ToolAction) {
        self.use_tool(action);
        self.viewer.tool.release();
    }

    /// Digs, places, picks a material, undoes or redoes, if the scene can be edited now.
    pub(super) fn use_tool(&mut self, action: ToolAction) {
        // The current scene's edits are saved while the next scene opens, so an edit made now would be lost.
        if !self.viewer.session.scene().can_edit || self.host.is_opening() {
            return;
        }
        if self.exporting.is_running() {
            self.viewer.notices.announce("Editing waits until the export is done");
            return;
        }
        self.state.has_built = true;
        self.viewer.tool.press(action, &self.viewer.session);
    }

    pub(super) fn choose_files(&mut self, kind: FileKind) {
        self.free_mouse();
        self.controls.release_all();
        if let Err(error) = self.host.choose_files(kind) {
            self.viewer.notices.set_errors([error]);
        }
    }

    /// The query of the address that shows the present view.
    pub fn query(&self) -> String {
        Address::query_for(&self.request, &self.viewer, self.hud == HudLevel::Hidden)
    }

    /// The link or the command that opens the present view.
    pub(super) fn view_text(&self) -> String {
        self.host.link(&self.query()).unwrap_or_else(|| view_command(&self.request, &self.viewer))
    }

    fn copy_view(&mut self) {
        self.copy(self.view_text());
    }

    pub(super) fn copy(&mut self, text: String) {
        self.viewer.notices.announce(format!("Copied {text}"));
        self.host.write_clipboard(text);
    }

    /// Undoes the latest of the user's modes, and quits if there is none.
    fn escape(&mut self) {
        if self.host.is_mouse_captured() {
            self.free_mouse();
            return;
        }
        let has_closed = self.state.panel.take().is_some()
            || self.viewer.stop_explaining()
            || self.viewer.pin.take().is_some()
            || self.viewer.selection.clear();
        if has_closed {
            return;
        }
        match H::PLATFORM {
            Platform::Desktop => self.host.quit(&mut self.viewer),
            Platform::Web => self.viewer.notices.dismiss_problems(),
        }
    }
}
