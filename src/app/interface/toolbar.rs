//! The toolbar.

use super::icon::Icon;
use super::ui::Ui;
use super::widget::{Button, ButtonStyle};
use crate::app::actions::{ACTIONS, Action, Group};
use crate::app::{App, Host};
use crate::viewer::CameraMode;

/// The buttons for a published site's visitor. The dimensions come before the last.
const VISITOR_ACTIONS: [Action; 3] = [Action::Map, Action::GoTo, Action::Help];

impl<H: Host> App<H> {
    pub(super) fn toolbar_actions(&self) -> Vec<Action> {
        if self.is_visitor {
            return VISITOR_ACTIONS.into();
        }
        let mut actions = Vec::from_iter(
            ACTIONS.iter().filter(|it| it.group == Group::Toolbar).map(|it| it.action),
        );
        let has_places = self.viewer.session.scene().dimensions.is_some()
            || self.viewer.markers.groups().next().is_some();
        if has_places && !self.is_compact() {
            actions.insert(actions.len() / 2, Action::GoTo);
        }
        actions
    }

    pub(super) fn toolbar(&mut self, ui: &mut Ui) {
        for action in self.toolbar_actions() {
            if action == Action::Help && self.is_visitor {
                self.dimension_menu(ui);
            }
            let mut button = Button { icon: action.info().icon, ..self.button_for(action) };
            if action == Action::Camera {
                let (label, icon) = match self.viewer.mode() {
                    CameraMode::Fly => ("Flying", Icon::Fly),
                    CameraMode::Walk => ("Walking", Icon::Walk),
                    CameraMode::Orbit => ("Orbiting", Icon::Orbit),
                    CameraMode::Map => ("Land", Icon::Fly),
                };
                button.label = label.to_owned();
                button.name = Some(format!("Camera: {label}"));
                button.icon = Some(icon);
            }
            self.action_as(ui, action, button.style(ButtonStyle::Tool));
        }
    }

    /// The menu of a world's dimensions, if it has several.
    pub(super) fn dimension_menu(&mut self, ui: &mut Ui) {
        let dimensions = self.viewer.session.scene().dimensions.clone();
        if let Some((current, all)) = dimensions.filter(|(_, all)| all.len() > 1)
            && let Some(chosen) = ui.menu("Dimension", &current, &all)
        {
            self.change_dimension(&chosen);
        }
    }

    /// While the interface is hidden, a click or a tap offers this button for a few seconds.
    pub(super) fn reveal_button(&mut self, ui: &mut Ui) {
        let button =
            Button { key: self.key_label(Action::Figures), ..Button::new("Show the controls") };
        if self.state.reveal_until.is_some() && !self.host.is_mouse_captured() && ui.button(button)
        {
            self.state.reveal_until = None;
            self.reveal();
        }
    }
}
