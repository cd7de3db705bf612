//! What stands above the toolbar: the hints, the pin's card, and the building tools.

use glam::{IVec3, Vec3Swizzles};

use super::icon::Icon;
use super::overlay::MarkerAnchor;
use super::ui::Ui;
use super::widget::{Button, ButtonStyle, Tone, Widget};
use crate::app::actions::Action;
use crate::app::{App, Host, Platform};
use crate::edit::Brush;
use crate::terrain::materials::{self, PALETTE};
use crate::viewer::{CameraMode, Key, Pin, Tool};

/// A block's or a material's name, as the user knows it.
pub(super) fn short_name(name: &str) -> &str {
    name.strip_prefix("minecraft:").unwrap_or(name)
}

fn describe_brush(tool: &Tool) -> String {
    match (tool.preview().map(|stroke| stroke.bounds().size()), tool.brush(), tool.radius()) {
        (Some(size), ..) => format!("{}×{}×{}: click again", size.x, size.y, size.z),
        (_, Brush::Ball, 0) => "One voxel".to_owned(),
        (_, Brush::Ball, radius) => format!("Ball, radius {radius}"),
        (_, Brush::Line, radius) => format!("Line, radius {radius}"),
        (_, Brush::Box, size) => format!("Box, {} thick", size + 1),
        (_, Brush::Room, size) => format!("Room, {size} high"),
    }
}

impl<H: Host> App<H> {
    /// The labels of the four keys that move the camera.
    pub(super) fn movement_keys(&self) -> String {
        [Key::KeyW, Key::KeyA, Key::KeyS, Key::KeyD].map(|key| self.keyboard.label(key)).join(" ")
    }

    /// One line that says what to do next.
    pub(super) fn hints(&mut self, ui: &mut Ui) {
        let has_touch = self.environment.has_touch;
        let click = if has_touch { "Tap" } else { "Click" };
        if self.viewer.selection.is_picking() {
            let corner =
                if self.viewer.selection.first_corner().is_some() { "the opposite" } else { "a" };
            ui.hint(click, format!("{corner} corner of the box"));
            if !has_touch && !self.is_compact() {
                ui.hint("Enter", "picks the middle of the view");
            }
        } else if self.host.is_mouse_captured() {
            ui.hint("Esc", "frees the mouse");
            if self.situation().can_build {
                ui.hint("Left", "digs");
                ui.hint("Right", "places");
            }
        } else if self.state.panel.is_none()
            && self.viewer.explanation.is_none()
            && self.viewer.pin.is_none()
            && self.viewer.selection.bounds().is_none()
            && !(has_touch && self.state.has_dragged)
        {
            self.first_steps(ui, click);
        }
        if let Some(target) = &self.viewer.probe.target {
            let IVec3 { x, y, z } = target.voxel;
            ui.text(Tone::Accent, format!("{} at {x}, {y}, {z}", short_name(&target.name)));
        }
    }

    fn first_steps(&self, ui: &mut Ui, click: &str) {
        let has_touch = self.environment.has_touch;
        let mode = self.viewer.mode();
        let is_land = self.viewer.session.scene().object_bounds().is_none();
        let has_room = !self.is_compact();
        match mode {
            CameraMode::Fly | CameraMode::Walk => {
                ui.hint(
                    if self.click_captures_mouse() && !has_touch { "Click" } else { "Drag" },
                    "to look around",
                );
                if !has_touch {
                    ui.hint(
                        self.movement_keys(),
                        if mode == CameraMode::Fly { "to fly" } else { "to walk" },
                    );
                    if mode == CameraMode::Fly && has_room {
                        ui.hint("Space, Shift", "up, down");
                    }
                }
            }
            CameraMode::Orbit | CameraMode::Map => {
                ui.hint("Drag", if mode == CameraMode::Map { "to pan" } else { "to turn" });
                if mode == CameraMode::Orbit && !has_touch && has_room {
                    ui.hint("Right-drag", "to pan");
                }
                ui.hint(if has_touch { "Pinch" } else { "Scroll" }, "to zoom");
            }
        }
        if self.is_visitor || is_land && mode == CameraMode::Map {
            if has_room || mode != CameraMode::Map && has_touch {
                ui.hint(click, "a place to mark it");
            }
        } else if is_land {
            let (button, does) = match mode {
                CameraMode::Fly if has_touch => ("Flying", "to land"),
                CameraMode::Fly => ("Flying", "to land and walk"),
                CameraMode::Walk => ("Walking", "twice to fly"),
                _ => ("Orbiting", "to fly"),
            };
            ui.hint(self.key_label(Action::Camera).unwrap_or(format!("Tap {button}")), does);
        }
    }

    pub(super) fn card(&mut self, ui: &mut Ui) {
        let is_covered = self.is_compact() && self.state.panel.is_some();
        if let Some(pin) =
            self.viewer.pin.clone().filter(|_| !self.host.is_mouse_captured() && !is_covered)
        {
            self.pin_card(ui, pin);
        } else if self.viewer.choices.trace.is_some() && !is_covered {
            self.photo_card(ui);
        } else if self.state.has_built && self.situation().can_build {
            self.building_tools(ui);
        }
    }

    fn pin_card(&mut self, ui: &mut Ui, Pin { voxel, name }: Pin) {
        // A link has no name for its pin, but the marker that stands there has.
        let is_there =
            |anchor: &MarkerAnchor| anchor.position.floor().as_ivec3().xz() == voxel.xz();
        let marker_name = || Some(self.marker_anchors().find(is_there)?.marker.name.to_string());
        let name = if name.is_empty() { marker_name().unwrap_or_default() } else { name };
        ui.filled_row("", |ui| {
            ui.text(Tone::Accent, format!("x {}   y {}   z {}", voxel.x, voxel.y, voxel.z));
            if ui.button(Button::icon_only("Remove the pin", Icon::Close)) {
                self.viewer.pin = None;
            }
        });
        if !name.is_empty() {
            ui.text(Tone::Plain, short_name(&name));
        }
        let scene = self.viewer.session.scene();
        let is_land = scene.object_bounds().is_none();
        // A link cannot include a user's file.
        let has_link = H::PLATFORM == Platform::Web && (scene.is_site || scene.is_terrain());
        let can_go = is_land && !self.viewer.has_just_arrived();
        ui.row(|ui| {
            let label =
                if self.viewer.mode() == CameraMode::Map { "Land here" } else { "Go there" };
            if can_go && ui.button_with_id("go", Button::new(label).style(ButtonStyle::Primary)) {
                self.go_to_pin();
            }
            if !has_link {
                if ui.button(Button::new("Copy the coordinates")) {
                    self.copy(format!("{} {} {}", voxel.x, voxel.y, voxel.z));
                }
                return;
            }
            ui.add(Widget::Link { text: "Link to this place", url: self.view_text() });
            if ui.button(Button { name: Some("Copy the link".to_owned()), ..Button::new("Copy") }) {
                self.viewer.notices.announce("The link is copied");
                self.host.write_clipboard(self.view_text());
            }
        });
    }

    fn building_tools(&mut self, ui: &mut Ui) {
        ui.row(|ui| {
            for (index, material) in Tool::MATERIALS.into_iter().enumerate() {
                let name = materials::name(material);
                let is_chosen = material == self.viewer.tool.material();
                let button = Button {
                    label: if is_chosen { name.clone() } else { String::new() },
                    name: Some(name.clone()),
                    key: Some((index + 1).to_string()),
                    swatch: Some(PALETTE[material].colour),
                    is_on: Some(is_chosen),
                    ..Button::default()
                };
                if ui.button_with_id(&name, button.help(format!("Build with {name}"))) {
                    self.viewer.tool.choose(index);
                }
            }
        });
        ui.row(|ui| {
            let brush = Button {
                label: describe_brush(&self.viewer.tool),
                ..self.button_for(Action::Brush)
            };
            self.action_as(ui, Action::Brush, brush);
            for action in [Action::Smaller, Action::Larger, Action::Undo, Action::Redo] {
                self.action(ui, action);
            }
            // With no captured mouse, these buttons work at the crosshair.
            if self.environment.has_touch {
                self.action(ui, Action::Dig);
                self.action(ui, Action::Use);
            }
        });
    }
}
