//! Turns key presses into actions. Keys are bound by physical position, so they stay in place on any
//! keyboard layout. Undo, redo and the shortcuts with Ctrl follow the key's label instead, as in other
//! programs.

use std::collections::HashMap;

use super::actions::{ACTIONS, Action, Shortcut};
use super::{App, Host, Platform};
use crate::viewer::Key;

/// The modifier keys that are held down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Modifiers {
    /// Whether Shift is held.
    pub shift: bool,
    /// Whether Ctrl is held.
    pub control: bool,
    /// Whether Cmd or the Windows key is held. Key presses then belong to the operating system, except
    /// for undo, redo and the shortcuts with Ctrl.
    pub system: bool,
}

/// A key that was pressed or released.
pub struct KeyInput<'a> {
    /// The key's physical position.
    pub key: Key,
    /// What the key types in the user's keyboard layout.
    pub text: Option<&'a str>,
    /// Whether the key went down.
    pub is_pressed: bool,
    /// Whether this press comes from holding the key down.
    pub is_repeat: bool,
}

/// The keys that choose the materials.
const DIGITS: [Key; 9] = {
    use Key::*;
    [Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9]
};

/// Maps key presses to actions, and learns the keyboard's layout from them.
#[derive(Default)]
pub struct Keyboard {
    /// The modifier keys that are held. The host keeps this up to date.
    pub modifiers: Modifiers,
    /// The label of each key that has been pressed so far. There is no portable way to ask for the
    /// layout.
    labels: HashMap<Key, char>,
}

impl Keyboard {
    /// Returns the action that is bound to `key`, if any. `typed` is the text that the key types in the
    /// user's layout.
    fn press(&mut self, key: Key, typed: Option<&str>) -> Option<Action> {
        let Modifiers { shift, control, system } = self.modifiers;
        let label = typed.and_then(|text| text.to_uppercase().parse::<char>().ok());
        let label = label.filter(|label| !label.is_control());
        if let Some(label) = label
            && (label.is_alphabetic() || self.modifiers == Modifiers::default() && label != '/')
        {
            self.labels.insert(key, label);
        }
        let flies = matches!(key, Key::KeyW | Key::KeyA | Key::KeyS | Key::KeyD) && !system;
        if flies {
            return None;
        }
        let is_control_shortcut = |shortcut| match (shortcut, label.filter(char::is_ascii)) {
            (Shortcut::Control(wanted), Some(label)) => wanted.us_label().starts_with(label),
            (Shortcut::Control(wanted), None) => wanted == key,
            (Shortcut::Position(_), _) => false,
        };
        let by_label = match label {
            Some('Z') => Some(Action::Undo),
            Some('Y') => Some(Action::Redo),
            Some('?') => Some(Action::Help),
            _ if key == Key::F1 => Some(Action::Help),
            _ if control || system => {
                ACTIONS.iter().find(|it| is_control_shortcut(it.shortcut)).map(|it| it.action)
            }
            _ => None,
        };
        let by_position =
            ACTIONS.iter().find(|it| !system && it.shortcut == Shortcut::Position(key));
        match by_label.or(by_position.map(|it| it.action))? {
            // Shift is also a movement key, so it turns undo into redo only together with Ctrl or Cmd.
            Action::Undo if shift && (control || system) => Some(Action::Redo),
            action => Some(action),
        }
    }

    /// What is printed on a key in the user's layout, as far as that is known.
    pub(super) fn label(&self, key: Key) -> String {
        match self.labels.get(&key) {
            // A layout that swaps Y and Z keeps undo on the key labelled Z.
            Some('Y' | 'Z') if matches!(key, Key::KeyY | Key::KeyZ) => key.us_label().to_owned(),
            Some(label) if !label.is_whitespace() => label.to_string(),
            _ => key.us_label().to_owned(),
        }
    }
}

impl<H: Host> App<H> {
    /// Moves the camera, or performs a key's action.
    pub fn handle_key(&mut self, KeyInput { key, text, is_pressed, is_repeat }: KeyInput) {
        self.wake();
        let may_be_for_tab = matches!(key, Key::ShiftLeft | Key::ShiftRight)
            && self.state.has_controls_open()
            && !self.host.is_mouse_captured();
        let is_held = is_pressed && !self.keyboard.modifiers.system && !may_be_for_tab;
        self.controls.set_held(key, is_held, &mut self.viewer);
        if !is_pressed {
            return;
        }
        match self.keyboard.press(key, text) {
            Some(action) if !is_repeat || H::PLATFORM == Platform::Desktop && action.repeats() => {
                self.perform(action)
            }
            Some(_) => {}
            None => {
                if let Some(index) =
                    DIGITS.iter().position(|&digit| digit == key).filter(|_| is_held)
                {
                    self.viewer.tool.choose(index);
                    self.state.has_built = true;
                }
            }
        }
    }

    /// The key to show for an action. It is `None` on a touch screen, and for a shortcut that the browser
    /// keeps.
    pub(super) fn key_label(&self, action: Action) -> Option<String> {
        match action.info().shortcut {
            _ if self.environment.has_touch && H::PLATFORM == Platform::Web => None,
            Shortcut::Position(key) => Some(self.keyboard.label(key)),
            Shortcut::Control(_) if H::PLATFORM == Platform::Web => None,
            Shortcut::Control(key) => Some(format!("Ctrl+{}", key.us_label())),
        }
    }
}

#[cfg(test)]
mod tests {
    use Key::*;

    use super::*;

    #[test]
    fn undo_and_the_shortcuts_follow_the_labels_and_the_systems_keys_do_nothing() {
        let none = Modifiers::default();
        let shift = |held| Modifiers { shift: true, ..held };
        let control = Modifiers { control: true, ..none };
        let command = Modifiers { system: true, ..none };
        for (modifiers, key, label, expected) in [
            (none, KeyZ, "z", Some(Action::Undo)),
            (shift(none), KeyZ, "Z", Some(Action::Undo)),
            (command, KeyZ, "z", Some(Action::Undo)),
            (shift(control), KeyZ, "Z", Some(Action::Redo)),
            (shift(command), KeyZ, "z", Some(Action::Redo)),
            (command, KeyM, "m", None),
            (command, KeyW, "w", None),
            (none, KeyO, "o", Some(Action::AmbientOcclusion)),
            (control, KeyO, "o", Some(Action::ChooseFile)),
            (control, KeyM, "m", Some(Action::Mesher)),
            // German, French and Russian keyboard layouts.
            (none, KeyY, "z", Some(Action::Undo)),
            (none, KeyZ, "y", Some(Action::Redo)),
            (control, KeyW, "z", None),
            (command, KeyW, "z", Some(Action::Undo)),
            (command, KeyZ, "w", None),
            (none, KeyZ, "я", Some(Action::Undo)),
            (control, KeyC, "с", Some(Action::CopyView)),
        ] {
            let action = Keyboard { modifiers, ..Keyboard::default() }.press(key, Some(label));
            assert_eq!(action, expected, "{modifiers:?} {key:?} {label}");
        }
    }

    #[test]
    fn keys_are_shown_under_their_labels() {
        let mut keyboard = Keyboard::default();
        for (key, label) in [(KeyW, "z"), (KeyA, "q"), (KeyZ, "w"), (KeyY, "z")] {
            keyboard.press(key, Some(label));
        }
        let labels = [KeyW, KeyA, KeyS, KeyZ, KeyY].map(|key| keyboard.label(key));
        assert_eq!(labels, ["Z", "Q", "S", "W", "Y"]);
    }
}
