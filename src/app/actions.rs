//! The table of actions. The toolbar, the Help panel, the key bindings and the README's list of keys are
//! all made from it.

use strum::{Display, VariantArray};

use super::interface::Icon;
use crate::viewer::{CameraMode, Key};

/// Something that a key or a button does. [`ACTIONS`] describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
#[expect(missing_docs, reason = "the table documents them")]
pub enum Action {
    Open,
    Camera,
    Map,
    Select,
    Export,
    Settings,
    Help,
    GoTo,
    Home,
    Back,
    PassThrough,
    Headlamp,
    Photo,
    Previous,
    Next,
    Explain,
    Mesher,
    AmbientOcclusion,
    Wireframe,
    Compare,
    DrawMode,
    DebugView,
    Figures,
    Use,
    Dig,
    Brush,
    Smaller,
    Larger,
    Undo,
    Redo,
    ChooseFile,
    CopyView,
    PasteView,
    Screenshot,
    FullScreen,
    Escape,
}

/// The key for an action.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shortcut {
    /// The key at this position, whatever the layout prints on it.
    Position(Key),
    /// Ctrl or Cmd, with the key that types this key's letter. A browser keeps these for itself.
    Control(Key),
}

/// A heading in the Help panel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, VariantArray)]
pub(super) enum Group {
    Toolbar,
    Camera,
    Meshing,
    #[strum(to_string = "Selecting and building")]
    Tools,
    More,
}

/// What decides whether an action is offered. Its key works even when it is not, if it can.
#[derive(Clone, Copy, Default)]
pub(super) struct Situation {
    pub mode: CameraMode,
    pub is_desktop: bool,
    pub is_visitor: bool,
    /// Whether the camera can dig and build now.
    pub can_build: bool,
    pub is_picking: bool,
    /// Whether there are poses, or the steps of a lesson, to go through.
    pub has_steps: bool,
    pub has_history: bool,
    /// Whether the GPU supports vertex pulling, so that there are two draw modes.
    pub has_vertex_pulling: bool,
}

/// One row of the table of actions.
pub(super) struct ActionInfo {
    pub action: Action,
    pub group: Group,
    /// The label of its button.
    pub name: &'static str,
    pub shortcut: Shortcut,
    /// What it does, as a sentence with no full stop.
    pub help: &'static str,
    pub icon: Option<Icon>,
    pub is_offered: fn(&Situation) -> bool,
}

impl ActionInfo {
    const fn new(
        action: Action,
        group: Group,
        name: &'static str,
        key: Key,
        help: &'static str,
    ) -> Self {
        let shortcut = Shortcut::Position(key);
        Self { action, group, name, shortcut, help, icon: None, is_offered: |_| true }
    }

    const fn icon(self, icon: Icon) -> Self {
        Self { icon: Some(icon), ..self }
    }

    const fn when(self, is_offered: fn(&Situation) -> bool) -> Self {
        Self { is_offered, ..self }
    }

    const fn with_control(self) -> Self {
        let (Shortcut::Position(key) | Shortcut::Control(key)) = self.shortcut;
        Self { shortcut: Shortcut::Control(key), ..self }
    }
}

/// Every action, in the order of [`Action`].
#[rustfmt::skip]
pub(super) const ACTIONS: [ActionInfo; Action::VARIANTS.len()] = {
    use Action as A;
    use Group::*;
    use Key::*;
    const fn row(action: Action, group: Group, name: &'static str, key: Key, help: &'static str) -> ActionInfo {
        ActionInfo::new(action, group, name, key, help)
    }
    [
        row(A::Open, Toolbar, "Open", KeyI, "Open a file or an example, and see what is open")
            .icon(Icon::Open).when(|it| !it.is_visitor),
        row(A::Camera, Toolbar, "Camera", KeyC, "Switch between flying, walking and orbiting").icon(Icon::Fly),
        row(A::Map, Toolbar, "Map", KeyP, "Look down on the map, or land from it").icon(Icon::Map),
        row(A::Select, Toolbar, "Select", KeyX, "Select a box by two corners").icon(Icon::Select),
        row(A::Export, Toolbar, "Export", KeyE, "Save a picture, a mesh, a 3D print, a schematic or a list of materials")
            .icon(Icon::Export),
        row(A::Settings, Toolbar, "Settings", KeyK, "Change the quality, the light and more").icon(Icon::Settings),
        row(A::Help, Toolbar, "Help", Slash, "List every action and its key").icon(Icon::Help),

        row(A::GoTo, Camera, "Go to", KeyJ, "Go to coordinates, a link or a marker").icon(Icon::Pin),
        row(A::Home, Camera, "Home", Home, "Frame the selection or the model, or go to the start"),
        row(A::Back, Camera, "Back", Backspace, "Return to the scene, seed or dimension before")
            .when(|it| it.has_history),
        row(A::PassThrough, Camera, "Pass through", KeyN, "Fly through solids, or stop at them")
            .when(|it| it.mode == CameraMode::Fly),
        row(A::Headlamp, Camera, "Headlamp", KeyL, "Light what the camera looks at")
            .when(|it| it.mode != CameraMode::Map),
        row(A::Photo, Camera, "Photo", KeyU, "Path trace the view while the camera rests")
            .when(|it| it.mode != CameraMode::Map),
        row(A::Previous, Camera, "Previous", Comma, "Show a model's previous pose, or Explain's previous step")
            .when(|it| it.has_steps),
        row(A::Next, Camera, "Next", Period, "Show a model's next pose, or Explain's next step")
            .when(|it| it.has_steps),

        row(A::Explain, Meshing, "Explain", KeyQ, "Step through the meshing of the ground that you aim at")
            .icon(Icon::Explain),
        row(A::Mesher, Meshing, "Mesher", KeyM, "Switch to the next of the five meshers"),
        row(A::AmbientOcclusion, Meshing, "Occlusion", KeyO, "Switch ambient occlusion, which darkens corners"),
        row(A::Wireframe, Meshing, "Wireframe", KeyF, "Draw the edges of the triangles"),
        row(A::Compare, Meshing, "Compare", KeyT, "Time all five meshers on this view"),
        row(A::DrawMode, Meshing, "Draw mode", KeyV, "Draw from packed quads or from packed vertices")
            .when(|it| it.has_vertex_pulling),
        row(A::DebugView, Meshing, "Colouring", KeyG, "Colour by quad, by chunk or by coverage"),
        row(A::Figures, Meshing, "Timings", KeyH, "Show every timing, then hide the interface, then show it again"),

        row(A::Use, Tools, "Place", Enter, "At the middle of the view: pick a corner, place voxels, or drop a pin")
            .when(|it| it.can_build || it.is_picking),
        row(A::Dig, Tools, "Dig", Delete, "Dig at the middle of the view").when(|it| it.can_build),
        row(A::Brush, Tools, "Brush", KeyB, "Switch between ball, box, line and room").when(|it| it.can_build),
        row(A::Smaller, Tools, "Smaller", BracketLeft, "Shrink the brush").when(|it| it.can_build),
        row(A::Larger, Tools, "Larger", BracketRight, "Grow the brush").when(|it| it.can_build),
        row(A::Undo, Tools, "Undo", KeyZ, "Undo an edit").when(|it| it.can_build),
        row(A::Redo, Tools, "Redo", KeyY, "Redo an edit").when(|it| it.can_build),

        row(A::ChooseFile, More, "Choose a file", KeyO, "Open a model, a schematic, a world's zip or a pack")
            .with_control().when(|it| !it.is_visitor),
        row(A::CopyView, More, "Copy this view", KeyC, "Copy the command or the link that opens this view")
            .with_control(),
        row(A::PasteView, More, "Paste a view", KeyV, "Go to the coordinates, command or link in the clipboard")
            .with_control().when(|it| it.is_desktop),
        row(A::Screenshot, More, "Screenshot", F2, "Save the view to the current folder").when(|it| it.is_desktop),
        row(A::FullScreen, More, "Full screen", F11, "Enter or leave full screen").when(|it| it.is_desktop),
        row(A::Escape, More, "Close", Escape,
            "Free the mouse, or else close a panel, or else clear the selection, or else quit")
            .when(|it| it.is_desktop),
    ]
};

impl Action {
    pub(super) fn info(self) -> &'static ActionInfo {
        &ACTIONS[self as usize]
    }

    /// Whether the action turns to something else, so that the last errors are no longer of interest.
    pub(super) fn moves_on(self) -> bool {
        use Action::*;
        matches!(self, Camera | Map | Select | Home | Explain)
    }

    /// Whether the action repeats while its key is held.
    pub(super) fn repeats(self) -> bool {
        use Action::*;
        matches!(self, Smaller | Larger | Undo | Redo | Previous | Next)
    }
}

/// The README's table of keys, in Markdown.
pub fn key_table() -> String {
    let cells = |info: &ActionInfo| match info.shortcut {
        Shortcut::Position(key) => format!("| `{}` | {} ", key.us_label(), info.help),
        Shortcut::Control(key) => format!("| `Ctrl+{}` | {} ", key.us_label(), info.help),
    };
    let (left, right) = ACTIONS.split_at(ACTIONS.len().div_ceil(2));
    let mut table = "| Key | Action | Key | Action |\n|---|---|---|---|\n".to_owned();
    for (index, info) in left.iter().enumerate() {
        table +=
            &format!("{}{}|\n", cells(info), right.get(index).map_or("| | ".to_owned(), cells));
    }
    table
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_action_has_its_row_and_a_key_of_its_own() {
        for (index, info) in ACTIONS.iter().enumerate() {
            assert_eq!(info.action, Action::VARIANTS[index]);
            let is_taken = ACTIONS[..index].iter().any(|other| other.shortcut == info.shortcut);
            assert!(!is_taken, "{}", info.name);
        }
    }

    #[test]
    fn the_readme_lists_the_keys() {
        let table = key_table();
        let readme = include_str!("../../README.md").replace("\r\n", "\n");
        assert!(readme.contains(&table), "put this in the README:\n{table}");
    }
}
