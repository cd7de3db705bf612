//! Joins egui to the window's events and to the frame.

use glam::{UVec2, Vec2};
use winit::event::{KeyEvent, WindowEvent};
use winit::keyboard::{Key, NamedKey};
use winit::window::Window;

use crate::render::{Gpu, Output};
use crate::viewer::Hud;

/// In a smaller window the panels shrink, and leave the middle free.
const FULL_SIZE_FROM: Vec2 = Vec2::new(860.0, 500.0);

/// One frame of the HUD, ready to paint.
pub(super) struct Drawing {
    triangles: Vec<egui::ClippedPrimitive>,
    pixels_per_point: f32,
    unused_textures: Vec<egui::TextureId>,
}

pub(super) struct Overlay {
    gpu: Gpu,
    input: egui_winit::State,
    painter: egui_wgpu::Renderer,
    #[cfg(debug_assertions)]
    pub listing: super::listing::Listing,
}

impl Overlay {
    pub fn new(window: &Window, gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let context = egui::Context::default();
        Hud::style(&context);
        let side = gpu.device.limits().max_texture_dimension_2d as usize;
        let scale = window.scale_factor() as f32;
        Self {
            gpu: gpu.clone(),
            input: egui_winit::State::new(
                context,
                egui::ViewportId::ROOT,
                window,
                Some(scale),
                None,
                Some(side),
            ),
            painter: egui_wgpu::Renderer::new(&gpu.device, format, Default::default()),
            #[cfg(debug_assertions)]
            listing: Default::default(),
        }
    }

    /// Offers an event to the HUD, and says whether nothing else should see it. Keys reach it only
    /// while one of its fields is being typed in, and releases are never kept from the controls.
    pub fn takes(&mut self, window: &Window, event: &WindowEvent, mouse_is_taken: bool) -> bool {
        let context = self.input.egui_ctx();
        let (offered, kept) = match event {
            WindowEvent::KeyboardInput { event, .. } => (
                context.egui_wants_keyboard_input() && !is_function_key(event),
                event.state.is_pressed(),
            ),
            WindowEvent::MouseInput { state, .. } => {
                (!mouse_is_taken || !state.is_pressed(), state.is_pressed())
            }
            WindowEvent::MouseWheel { .. } | WindowEvent::CursorMoved { .. } => {
                (!mouse_is_taken, true)
            }
            _ => (true, false),
        };
        if !offered {
            return false;
        }
        let consumed = self.input.on_window_event(window, event).consumed;
        // egui learns where the mouse is only at its next frame, which a quick click can beat.
        kept && if let WindowEvent::MouseInput { .. } = event {
            self.is_under_mouse()
        } else {
            consumed
        }
    }

    pub fn clipboard(&mut self) -> Option<String> {
        self.input.clipboard_text()
    }

    pub fn set_clipboard(&mut self, text: String) {
        self.input.set_clipboard_text(text);
    }

    fn is_under_mouse(&self) -> bool {
        let moved = self.input.egui_input().events.iter().rev().find_map(|event| match event {
            egui::Event::PointerMoved(position) => Some(*position),
            _ => None,
        });
        let context = self.input.egui_ctx();
        let layer = moved
            .or(context.pointer_latest_pos())
            .and_then(|position| context.layer_id_at(position));
        layer.is_some_and(|layer| layer.order != egui::Order::Background)
    }

    /// Lays out one frame with `show`.
    pub fn run(
        &mut self,
        window: &Window,
        size: UVec2,
        mouse_is_taken: bool,
        show: impl FnMut(&mut egui::Ui),
    ) -> Drawing {
        let context = self.input.egui_ctx().clone();
        let room = size.as_vec2() / window.scale_factor() as f32 / FULL_SIZE_FROM;
        // In tenths, because each new size makes new glyphs.
        context.set_zoom_factor(((10.0 * room.min_element()).floor() / 10.0).clamp(0.7, 1.0));
        let mut output = context.run_ui(self.input.take_egui_input(window), show);
        #[cfg(debug_assertions)]
        self.listing.end_frame(&context, &output);
        if !mouse_is_taken {
            self.input.handle_platform_output(window, output.platform_output);
        }
        for (id, changes) in output.textures_delta.set.drain() {
            for change in changes {
                self.painter.update_texture(&self.gpu.device, &self.gpu.queue, id, &change);
            }
        }
        Drawing {
            triangles: context.tessellate(output.shapes, output.pixels_per_point),
            pixels_per_point: output.pixels_per_point,
            unused_textures: std::mem::take(&mut output.textures_delta.free).into_iter().collect(),
        }
    }

    pub fn paint(&mut self, encoder: &mut wgpu::CommandEncoder, output: Output, drawing: Drawing) {
        let Drawing { triangles, pixels_per_point, unused_textures } = drawing;
        if !triangles.is_empty() {
            let screen = egui_wgpu::ScreenDescriptor {
                size_in_pixels: output.size.into(),
                pixels_per_point,
            };
            self.painter.update_buffers(
                &self.gpu.device,
                &self.gpu.queue,
                encoder,
                &triangles,
                &screen,
            );
            let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
            let target = wgpu::RenderPassColorAttachment {
                view: output.view,
                depth_slice: None,
                resolve_target: None,
                ops,
            };
            let pass = wgpu::RenderPassDescriptor {
                color_attachments: &[Some(target)],
                ..Default::default()
            };
            self.painter.render(
                &mut encoder.begin_render_pass(&pass).forget_lifetime(),
                &triangles,
                &screen,
            );
        }
        unused_textures.iter().for_each(|id| self.painter.free_texture(id));
    }
}

/// These work even while a field is being typed in.
fn is_function_key(event: &KeyEvent) -> bool {
    matches!(event.logical_key, Key::Named(NamedKey::F2 | NamedKey::F10 | NamedKey::F11))
}
