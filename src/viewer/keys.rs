//! The keys of a keyboard.

use strum::{EnumString, IntoStaticStr};

/// A key, identified by its physical position. It parses from the name that browsers
/// (`KeyboardEvent.code`) and winit use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[expect(missing_docs, reason = "the names say it")]
#[rustfmt::skip]
pub enum Key {
    KeyA, KeyB, KeyC, KeyD, KeyE, KeyF, KeyG, KeyH, KeyI, KeyJ, KeyK, KeyL, KeyM,
    KeyN, KeyO, KeyP, KeyQ, KeyR, KeyS, KeyT, KeyU, KeyV, KeyW, KeyX, KeyY, KeyZ,
    Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9,
    ArrowLeft, ArrowRight, ArrowUp, ArrowDown, Home, Escape, Space, Enter, Backspace, Delete,
    F1, F2, F11, Comma, Period, Slash, Semicolon, Quote, BracketLeft, BracketRight,
    ShiftLeft, ShiftRight, ControlLeft, ControlRight,
}

impl Key {
    /// What is printed on the key of a US keyboard.
    pub fn us_label(self) -> &'static str {
        match self {
            Self::Escape => "Esc",
            Self::Comma => ",",
            Self::Period => ".",
            Self::Slash => "?",
            Self::BracketLeft => "[",
            Self::BracketRight => "]",
            other => <&str>::from(other).trim_start_matches("Key").trim_start_matches("Digit"),
        }
    }
}
