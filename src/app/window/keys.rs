//! The keys that change a setting. Keys are named by position, so they stay put on any layout.

use winit::keyboard::KeyCode;

use crate::app::session::Session;
use crate::mesh::Algorithm;
use crate::render::View;
use crate::world::Form;

/// What the HUD lists.
pub(in crate::app) const HELP: &[(&str, &str)] = &[
    ("Click, Esc", "take, free the mouse"),
    ("W A S D", "fly"),
    ("Space, Shift", "up, down"),
    ("Ctrl, wheel", "boost, speed"),
    ("Left, right", "dig, place"),
    ("1-9, middle", "choose, pick material"),
    ("[ ]", "brush size"),
    ("Z, Y", "undo, redo"),
    ("F", "wireframe"),
    ("M", "next mesher"),
    ("O", "ambient occlusion"),
    ("V", "quads or vertices"),
    ("G", "next view"),
    ("H", "this HUD"),
    ("F2, F11", "screenshot, full screen"),
];

pub(super) fn press(key: KeyCode, session: &mut Session) {
    let Session { style, settings, .. } = session;
    match key {
        KeyCode::KeyF => settings.wireframe ^= true,
        KeyCode::KeyM => style.algorithm = after(style.algorithm, Algorithm::ALL.iter().rev()),
        KeyCode::KeyO => style.ao ^= true,
        KeyCode::KeyV => style.form = after(style.form, Form::ALL.iter()),
        KeyCode::KeyG => settings.view = after(settings.view, View::ALL.iter()),
        _ => {}
    }
}

/// The next in a ring.
fn after<'a, T: Copy + PartialEq + 'a>(present: T, all: impl Iterator<Item = &'a T> + Clone) -> T {
    *all.cycle().skip_while(|&&value| value != present).nth(1).expect("the ring never ends")
}
