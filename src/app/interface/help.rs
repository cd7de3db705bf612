//! The Help panel: how to move, and a button for every action that is offered.

use strum::VariantArray;

use super::ui::Ui;
use super::widget::{Button, ButtonStyle};
use crate::app::actions::{ACTIONS, Action, ActionInfo, Group};
use crate::app::{App, FileKind, Host, Platform};
use crate::viewer::{CameraMode, Key};

impl<H: Host> App<H> {
    pub(super) fn help_panel(&mut self, ui: &mut Ui) {
        ui.heading("Moving");
        if self.environment.has_touch {
            self.touch_help(ui);
        } else {
            self.mouse_and_key_help(ui);
        }
        let situation = self.situation();
        let in_toolbar = self.toolbar_actions();
        for &group in Group::VARIANTS {
            let offered =
                ACTIONS.iter().filter(|it| it.group == group && (it.is_offered)(&situation));
            // A visitor has come for the world, and not for the mesher.
            let is_wanted = |it: &&ActionInfo| {
                !self.is_visitor || group != Group::Meshing || it.action == Action::Figures
            };
            let offered = Vec::from_iter(offered.filter(is_wanted));
            if !offered.is_empty() {
                ui.heading(if group == Group::Toolbar {
                    "Main".to_owned()
                } else {
                    group.to_string()
                });
            }
            for info in offered {
                // These have a button on the screen already.
                if in_toolbar.contains(&info.action) || info.action == Action::Escape {
                    let name = self.key_label(info.action).unwrap_or(info.name.to_owned());
                    ui.hint(name, info.help);
                    continue;
                }
                let chooses = (info.action == Action::ChooseFile).then_some(FileKind::File);
                let button = Button { chooses, ..self.button_for(info.action) };
                self.action_as(ui, info.action, button.style(ButtonStyle::Item));
            }
        }
    }

    fn touch_help(&self, ui: &mut Ui) {
        match self.viewer.mode() {
            CameraMode::Fly | CameraMode::Walk => {
                ui.hint("Drag", "Look around");
                if H::PLATFORM == Platform::Web {
                    ui.hint("Joystick", "Move where you look. Push it far to go faster");
                }
            }
            CameraMode::Orbit => {
                ui.hint("Drag", "Turn");
                ui.hint("Two fingers", "Pan");
            }
            CameraMode::Map => ui.hint("Drag", "Pan"),
        }
        ui.hint("Pinch", "Zoom");
        ui.hint("Tap", "Mark a place, to see its coordinates or go there");
    }

    fn mouse_and_key_help(&self, ui: &mut Ui) {
        let boost = match H::PLATFORM {
            Platform::Desktop => "Ctrl".to_owned(),
            Platform::Web => self.keyboard.label(Key::KeyR),
        };
        match self.viewer.mode() {
            mode @ (CameraMode::Fly | CameraMode::Walk) => {
                let is_flying = mode == CameraMode::Fly;
                if self.click_captures_mouse() {
                    ui.hint("Click", "Look around with the mouse, until Esc");
                } else {
                    ui.hint("Click", "Mark a place, to see its coordinates or go there");
                }
                ui.hint("Drag, arrows", "Look around");
                ui.hint(self.movement_keys(), "Move");
                ui.hint("Right button", "Hold it to move forwards");
                ui.hint(
                    "Space, Shift",
                    if is_flying { "Fly up, down" } else { "Jump or swim up, dive" },
                );
                ui.hint(boost, "Hold it to go faster");
                if is_flying {
                    ui.hint("Scroll", "Change the speed");
                }
            }
            CameraMode::Orbit => {
                ui.hint("Drag, arrows", "Turn");
                ui.hint("Right-drag", "Pan");
                ui.hint(
                    format!(
                        "Scroll, {}, {}",
                        self.keyboard.label(Key::KeyW),
                        self.keyboard.label(Key::KeyS)
                    ),
                    "Zoom",
                );
            }
            CameraMode::Map => {
                ui.hint("Drag, arrows", "Pan");
                ui.hint("Scroll, Space, Shift", "Zoom");
                ui.hint("Click, Enter", "Mark a place, to see its coordinates or land there");
            }
        }
        if self.situation().can_build {
            ui.hint("Left, right click", "Dig, place, once the mouse looks around");
            ui.hint("1 to 9, middle", "Choose, pick a material");
        }
        if H::PLATFORM == Platform::Web {
            ui.hint("Ctrl+V", "Go to pasted coordinates or a link");
        }
        ui.hint("Tab", "Go through the controls");
    }
}
