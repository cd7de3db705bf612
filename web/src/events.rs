//! Passes the input that the page's scripts have collected to the application.

use bitvox::internal::interface::ControlInput;
use bitvox::internal::{Button, FingerPhase, KeyInput, Modifiers, Scroll};
use glam::{DVec2, DVec3, Vec2};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use crate::page::{Layout, Page};

/// The mouse's buttons, in the order of the browser's `MouseEvent.button`.
const BUTTONS: [Button; 3] = [Button::Left, Button::Middle, Button::Right];

/// The `Input` of `page/messages.d.ts`. Positions and distances are in CSS pixels.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Event {
    /// The canvas has been resized, or the input devices have changed.
    Layout(Layout),
    /// One of the interface's controls has been used.
    Control(ControlInput),
    /// A key went down or up. `code` and `key` are those of the browser's `KeyboardEvent`.
    Key { code: String, key: String, is_down: bool, is_repeat: bool, has_shift: bool },
    /// The free mouse has moved to a position over the scene.
    Point { at: Vec2 },
    /// A mouse button went down or up.
    Press { button: usize, is_down: bool },
    /// The mouse has left the scene.
    Leave,
    /// Scrolling. `notches` is `None` if it comes from a trackpad.
    Wheel { pixels: f64, notches: Option<f64> },
    /// The mouse has been captured or released.
    Mouse { is_captured: bool },
    /// The captured mouse has moved.
    Look { by: DVec2 },
    /// A finger on the scene has come down, moved or gone.
    Finger { id: i64, phase: FingerPhase, at: Vec2 },
    /// The on-screen joystick or the jump button has changed. A value of 1 is full speed.
    Stick { right: f64, up: f64, forward: f64 },
    /// The page will get no release events for the keys that are held now.
    Blur,
    /// Text has been pasted outside the page's own fields.
    Paste { text: String },
    /// The browser has gone back or forwards to the entry of an earlier visit to a scene.
    Revisit { visit: usize },
    /// The page's main thread has an error to show.
    Problem { text: String },
}

#[wasm_bindgen]
impl Page {
    /// Handles one input event, given as JSON.
    pub fn handle(&mut self, event: &str) -> Result<(), JsError> {
        let event = serde_json::from_str(event)?;
        let app = &mut self.app;
        if !matches!(event, Event::Point { .. } | Event::Leave | Event::Blur) {
            // The view is ready again only once a frame has shown what this event changes.
            app.host.first_complete_frame = None;
        }
        app.wake();
        match event {
            Event::Layout(layout) => {
                self.layout = layout;
                app.environment = layout.environment();
            }
            Event::Control(input) => app.use_control(input),
            Event::Key { code, key, is_down, is_repeat, has_shift } => {
                app.keyboard.modifiers = Modifiers { shift: has_shift, ..Modifiers::default() };
                if let Ok(code) = code.parse() {
                    let text = Some(&key[..]);
                    app.handle_key(KeyInput { key: code, text, is_pressed: is_down, is_repeat });
                }
            }
            Event::Point { at } => app.mouse_moved(Some(at)),
            Event::Press { button, is_down } => {
                if let Some(&button) = BUTTONS.get(button) {
                    app.mouse_button(button, is_down);
                }
            }
            Event::Leave => app.mouse_moved(None),
            Event::Wheel { pixels, notches } => {
                app.scroll(notches.map_or(Scroll::Pixels(pixels), Scroll::Lines))
            }
            Event::Mouse { is_captured } => app.host.is_mouse_captured = is_captured,
            Event::Look { by } => app.mouse_turned(by),
            Event::Finger { id, phase, at } => app.finger(id.cast_unsigned(), phase, at),
            Event::Stick { right, up, forward } => {
                app.controls.advance(&mut app.viewer);
                app.controls.stick = DVec3::new(right, up, forward);
            }
            Event::Blur => app.release_input(),
            Event::Paste { text } => app.go_to(&text),
            Event::Revisit { visit } => app.revisit(visit),
            Event::Problem { text } => self.show_problem(text),
        }
        Ok(())
    }
}
