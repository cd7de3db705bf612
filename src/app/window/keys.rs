//! What each key does. Keys go by position, so they stay put on any layout. Undo and redo go by
//! what is marked on them, as they do in every program.

use std::collections::HashMap;

use winit::keyboard::{Key, KeyCode, ModifiersState};

use crate::app::motion::Mode;
use crate::app::options::Options;
use crate::app::session::Session;
use crate::app::tool::Use;
use crate::mesh::Algorithm;
use crate::render::View;
use crate::world::Form;

const DIGITS: [KeyCode; 9] = {
    use KeyCode::*;
    [Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9]
};

/// What a key asks for, besides moving.
#[derive(Clone, Copy, Debug)]
pub(super) enum Action {
    /// Frees the mouse, or quits.
    Back,
    Hud,
    Screenshot,
    FullScreen,
    NextCamera,
    PassThrough,
    Home,
    /// Goes so many poses on.
    Pose(isize),
    NextBrush,
    Compare,
    Change(fn(&mut Options)),
    Tool(Use),
    Resize(isize),
    Material(usize),
    /// One of the keys that only tests may use.
    Inject(KeyCode),
}

impl Action {
    /// Whether holding its key does it again.
    pub fn repeats(self) -> bool {
        matches!(self, Self::Tool(_) | Self::Resize(_) | Self::Pose(_))
    }
}

/// What decides which keys work.
#[derive(Clone, Copy, Default)]
pub(super) struct Offers {
    mode: Mode,
    can_edit: bool,
    can_pull: bool,
    is_model: bool,
    has_poses: bool,
}

impl Offers {
    pub fn of(session: &Session, mode: Mode) -> Self {
        Self {
            mode,
            can_edit: session.scene().edits().is_some(),
            can_pull: session.renderer().gpu().abilities.pulling,
            is_model: session.scene().exhibit().is_some(),
            has_poses: session
                .scene()
                .exhibit()
                .is_some_and(|exhibit| exhibit.model().poses().len() > 1),
        }
    }
}

#[derive(Default)]
pub(super) struct Keyboard {
    pub modifiers: ModifiersState,
    /// What is marked on the keys that have been pressed. No other way to learn it is portable.
    marks: HashMap<KeyCode, char>,
}

impl Keyboard {
    /// With Cmd or the Windows key held, keys belong to the system, but for undo and redo.
    pub fn is_for_the_system(&self) -> bool {
        self.modifiers.super_key()
    }

    pub fn press(&mut self, key: KeyCode, meaning: &Key) -> Option<Action> {
        use KeyCode::*;
        let mark = meaning
            .to_text()
            .and_then(|text| text.to_uppercase().parse::<char>().ok())
            .filter(|mark| !mark.is_control());
        if let Some(mark) = mark.filter(|mark| mark.is_alphabetic() || self.modifiers.is_empty()) {
            self.marks.insert(key, mark);
        }
        // Shift and Ctrl also fly, so Shift alone does not turn undo into redo.
        let is_reversed = self.modifiers.shift_key()
            && (self.modifiers.control_key() || self.modifiers.super_key());
        let undo = Action::Tool(if is_reversed { Use::Redo } else { Use::Undo });
        let flies = matches!(key, KeyW | KeyA | KeyS | KeyD) && !self.is_for_the_system();
        Some(match (mark, key) {
            (Some('Z'), _) if !flies => undo,
            (Some('Y'), _) if !flies => Action::Tool(Use::Redo),
            _ if self.is_for_the_system() => return None,
            (_, KeyZ) => undo,
            (_, KeyY) => Action::Tool(Use::Redo),
            (_, Escape) => Action::Back,
            (_, KeyH) => Action::Hud,
            (_, F2) => Action::Screenshot,
            (_, F11) => Action::FullScreen,
            (_, KeyC) => Action::NextCamera,
            (_, KeyN) => Action::PassThrough,
            (_, Home) => Action::Home,
            (_, Comma) => Action::Pose(-1),
            (_, Period) => Action::Pose(1),
            (_, KeyT) => Action::Compare,
            (_, KeyB) => Action::NextBrush,
            (_, KeyL) => Action::Change(|options| options.settings.headlamp ^= true),
            (_, KeyF) => Action::Change(|options| options.settings.wireframe ^= true),
            (_, KeyM) => Action::Change(|Options { meshing, .. }| {
                meshing.algorithm = after(meshing.algorithm, Algorithm::ALL.iter().rev())
            }),
            (_, KeyO) => Action::Change(|options| options.meshing.ao ^= true),
            (_, KeyV) => Action::Change(|Options { meshing, .. }| {
                meshing.form = after(meshing.form, Form::ALL.iter())
            }),
            (_, KeyG) => Action::Change(|Options { settings, .. }| {
                settings.view = after(settings.view, View::ALL.iter())
            }),
            (_, BracketLeft) => Action::Resize(-1),
            (_, BracketRight) => Action::Resize(1),
            (_, F6 | F7 | F8 | F9 | F10) => Action::Inject(key),
            _ => Action::Material(DIGITS.iter().position(|&digit| digit == key)?),
        })
    }

    /// The keys that work, named as they are marked, and what they do.
    pub fn help(
        &self,
        Offers { mode, can_edit, can_pull, is_model, has_poses }: Offers,
    ) -> Vec<(String, &'static str)> {
        use KeyCode::*;
        let mark = |key, usual| self.marks.get(&key).copied().unwrap_or(usual);
        let one = |key, usual| mark(key, usual).to_string();
        let [undo, redo] = [(KeyZ, 'Z'), (KeyY, 'Y')].map(|(key, usual)| {
            Some(mark(key, usual)).filter(|mark| !"YZ".contains(*mark)).unwrap_or(usual)
        });
        let (orbits, can_edit) = (mode == Mode::Orbit, can_edit && mode != Mode::Orbit);
        let steps = [one(KeyW, 'W'), one(KeyA, 'A'), one(KeyS, 'S'), one(KeyD, 'D')].join(" ");
        let rows = [
            (orbits, "Left, right".to_owned(), "drag to turn, pan"),
            (orbits, "Wheel".to_owned(), "zoom"),
            (!orbits, "Click, Esc".to_owned(), "take, free the mouse"),
            (!orbits, steps, if mode == Mode::Fly { "fly" } else { "walk" }),
            (
                !orbits,
                "Space, Shift".to_owned(),
                if mode == Mode::Fly { "up, down" } else { "jump or swim, dive" },
            ),
            (mode == Mode::Fly, "Ctrl, wheel".to_owned(), "boost, speed"),
            (mode == Mode::Walk, "Ctrl".to_owned(), "run"),
            (
                true,
                "Arrows, Home".to_owned(),
                if is_model { "turn, frame it" } else { "look, start again" },
            ),
            (
                true,
                one(KeyC, 'C'),
                ["walk, then orbit", "orbit, then fly", "fly, then walk"][mode as usize],
            ),
            (mode == Mode::Fly, one(KeyN, 'N'), "pass through solids"),
            (true, one(KeyL, 'L'), "headlamp"),
            (has_poses, [one(Comma, ','), one(Period, '.')].join(" "), "last, next pose"),
            (can_edit, "Left, right".to_owned(), "dig, place"),
            (can_edit, "1-9, middle".to_owned(), "choose, pick material"),
            (
                can_edit,
                format!("{}, {} {}", one(KeyB, 'B'), one(BracketLeft, '['), one(BracketRight, ']')),
                "brush shape, size",
            ),
            (can_edit, format!("{undo}, {redo}"), "undo, redo"),
            (true, one(KeyF, 'F'), "wireframe"),
            (true, one(KeyM, 'M'), "next mesher"),
            (true, one(KeyT, 'T'), "compare all meshers"),
            (true, one(KeyO, 'O'), "ambient occlusion"),
            (can_pull, one(KeyV, 'V'), "quads or vertices"),
            (true, one(KeyG, 'G'), "next view"),
            (true, one(KeyH, 'H'), "this HUD"),
            (true, "F2, F11".to_owned(), "screenshot, full screen"),
        ];
        rows.into_iter()
            .filter_map(|(works, keys, action)| works.then_some((keys, action)))
            .collect()
    }
}

/// The next in a ring.
fn after<'a, T: Copy + PartialEq + 'a>(present: T, all: impl Iterator<Item = &'a T> + Clone) -> T {
    *all.cycle().skip_while(|&&value| value != present).nth(1).expect("the ring never ends")
}

#[cfg(test)]
mod tests {
    use KeyCode::*;

    use super::*;

    #[test]
    fn undo_and_redo_follow_the_marks_and_the_systems_keys_do_nothing() {
        let (none, shift) = (ModifiersState::empty(), ModifiersState::SHIFT);
        let (control, command) = (ModifiersState::CONTROL, ModifiersState::SUPER);
        for (modifiers, key, mark, expected) in [
            (none, KeyZ, "z", "Some(Tool(Undo))"),
            (shift, KeyZ, "Z", "Some(Tool(Undo))"),
            (command, KeyZ, "z", "Some(Tool(Undo))"),
            (control | shift, KeyZ, "Z", "Some(Tool(Redo))"),
            (command | shift, KeyZ, "z", "Some(Tool(Redo))"),
            (command, KeyM, "m", "None"),
            (command, KeyW, "w", "None"),
            // German, French and Russian.
            (none, KeyY, "z", "Some(Tool(Undo))"),
            (none, KeyZ, "y", "Some(Tool(Redo))"),
            (control, KeyW, "z", "None"),
            (command, KeyW, "z", "Some(Tool(Undo))"),
            (command, KeyZ, "w", "None"),
            (none, KeyZ, "я", "Some(Tool(Undo))"),
        ] {
            let action = Keyboard { modifiers, ..Keyboard::default() }
                .press(key, &Key::Character(mark.into()));
            assert_eq!(format!("{action:?}"), expected, "{modifiers:?} {key:?} {mark}");
        }
    }

    #[test]
    fn the_help_has_the_keys_that_work_under_their_marks() {
        let mut keyboard = Keyboard::default();
        for (key, mark) in [(KeyW, "z"), (KeyA, "q"), (KeyZ, "w")] {
            keyboard.press(key, &Key::Character(mark.into()));
        }
        let help = keyboard.help(Offers { can_edit: true, can_pull: true, ..Offers::default() });
        assert!(
            help.contains(&("Z Q S D".to_owned(), "fly"))
                && help.contains(&("W, Y".to_owned(), "undo, redo"))
        );
        assert_eq!(keyboard.help(Offers::default()).len(), help.len() - 5);
    }
}
