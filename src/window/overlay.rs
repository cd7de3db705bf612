//! Connects the interface, which egui draws, to the window's events and to the clipboard.

use std::time::Instant;

use glam::Vec2;
use winit::event::{KeyEvent, TouchPhase, WindowEvent};
use winit::keyboard::{Key, NamedKey};
use winit::window::Window;

use super::ui::{self, HudFrame, HudRenderer};
use crate::app::Interface;
use crate::app::interface::ControlInput;
use crate::render::Gpu;

/// egui's input state for the window, and the renderer that draws the interface.
pub(super) struct Overlay {
    input: egui_winit::State,
    pub renderer: HudRenderer,
    /// When egui wants another frame, as for a tooltip that is about to show.
    pub repaint_at: Option<Instant>,
    /// Whether a click or a key may have moved the keyboard's focus since the last layout.
    pub is_focus_stale: bool,
    #[cfg(debug_assertions)]
    pub widget_log: super::widget_log::WidgetLog,
}

impl Overlay {
    /// With `shows_before_scene`, the first frames have only the interface.
    pub fn new(
        window: &Window,
        gpu: &Gpu,
        format: wgpu::TextureFormat,
        shows_before_scene: bool,
    ) -> Self {
        let renderer = HudRenderer::new(gpu, format, shows_before_scene);
        let max_texture_side = gpu.device.limits().max_texture_dimension_2d as usize;
        let scale = window.scale_factor() as f32;
        Self {
            input: egui_winit::State::new(
                renderer.context().clone(),
                egui::ViewportId::ROOT,
                window,
                Some(scale),
                None,
                Some(max_texture_side),
            ),
            renderer,
            repaint_at: None,
            is_focus_stale: false,
            #[cfg(debug_assertions)]
            widget_log: Default::default(),
        }
    }

    /// Offers an event to the interface, and returns whether that consumed it. The release of a key, a
    /// button or a finger is never consumed, so the camera's controls see it too.
    pub fn consumes(
        &mut self,
        window: &Window,
        event: &WindowEvent,
        is_mouse_captured: bool,
    ) -> bool {
        let is_offered = match event {
            WindowEvent::KeyboardInput { event, .. } => !is_mouse_captured && self.wants_key(event),
            WindowEvent::MouseInput { state, .. } => !is_mouse_captured || !state.is_pressed(),
            WindowEvent::MouseWheel { .. } | WindowEvent::CursorMoved { .. } => !is_mouse_captured,
            _ => true,
        };
        self.is_focus_stale |=
            matches!(event, WindowEvent::KeyboardInput { .. } | WindowEvent::MouseInput { .. });
        if !is_offered {
            return false;
        }
        let _ = self.input.on_window_event(window, event);
        match event {
            // Esc closes a menu or leaves a field, and also closes the panel.
            WindowEvent::KeyboardInput { event, .. } => {
                event.state.is_pressed() && event.logical_key != NamedKey::Escape
            }
            WindowEvent::MouseInput { state, .. } => state.is_pressed() && self.is_under_mouse(),
            WindowEvent::Touch(touch) => {
                touch.phase == TouchPhase::Started && self.is_under_mouse()
            }
            WindowEvent::MouseWheel { .. } => self.is_under_mouse(),
            _ => false,
        }
    }

    /// A text field takes every key but the function keys. Any other control takes the keys that work it.
    fn wants_key(&self, event: &KeyEvent) -> bool {
        use NamedKey::*;
        let context = self.input.egui_ctx();
        match event.logical_key {
            Key::Named(F1 | F2 | F10 | F11) => false,
            Key::Named(Tab) => true,
            Key::Named(Enter | Space | Escape | ArrowLeft | ArrowRight | ArrowUp | ArrowDown) => {
                context.memory(|memory| memory.focused().is_some())
            }
            _ => context.text_edit_focused(),
        }
    }

    pub fn read_clipboard(&mut self) -> Option<String> {
        self.input.clipboard_text()
    }

    pub fn write_clipboard(&mut self, text: String) {
        self.input.set_clipboard_text(text);
    }

    /// Whether a part of the interface is under the mouse. egui updates the mouse's position only at its
    /// next frame, and a quick click can arrive before then.
    pub fn is_under_mouse(&self) -> bool {
        let moved = self.input.egui_input().events.iter().rev().find_map(|event| match event {
            egui::Event::PointerMoved(position) => Some(*position),
            _ => None,
        });
        let context = self.renderer.context();
        let layer = moved.or(context.pointer_latest_pos()).and_then(|at| context.layer_id_at(at));
        layer.is_some_and(|layer| layer.order != egui::Order::Background)
    }

    /// Lays out the interface in a window of `size` logical pixels. Also returns what the user has done
    /// with its controls.
    pub fn lay_out(
        &mut self,
        window: &Window,
        size: Vec2,
        is_mouse_captured: bool,
        interface: &Interface,
    ) -> (HudFrame, Vec<ControlInput>) {
        let mut inputs = Vec::new();
        let input = self.input.take_egui_input(window);
        let (frame, output) =
            self.renderer.lay_out(input, size, |ui| inputs.extend(ui::show(ui, interface)));
        self.is_focus_stale = false;
        self.repaint_at = Instant::now().checked_add(frame.repaint_delay);
        #[cfg(debug_assertions)]
        self.widget_log.end_frame(self.renderer.context(), &output, frame.pixels_per_point);
        if !is_mouse_captured {
            self.input.handle_platform_output(window, output);
        }
        (frame, inputs)
    }
}
