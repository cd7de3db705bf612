//! Paints the interface with egui's wgpu renderer, on top of the scene.

use std::sync::Arc;
use std::time::Duration;

use glam::{UVec2, Vec2};

use super::theme;
use crate::render::{Gpu, Output};
use crate::viewer::Session;

/// The smallest window, in logical pixels, in which the interface is drawn at full size. In a smaller
/// window it shrinks, to leave the middle of the view uncovered.
const MIN_UNSCALED_WINDOW: Vec2 = Vec2::new(820.0, 480.0);

/// One frame of the interface, ready to paint.
pub struct HudFrame {
    triangles: Vec<egui::ClippedPrimitive>,
    /// Physical pixels per egui point.
    pub pixels_per_point: f32,
    /// How soon egui wants another frame.
    pub repaint_delay: Duration,
}

/// The egui context and its wgpu renderer.
pub struct HudRenderer {
    gpu: Gpu,
    context: egui::Context,
    renderer: egui_wgpu::Renderer,
    /// How many more frames show only the interface. These come first, so that "loading" is on screen
    /// while the shaders compile.
    hud_only_frames: u8,
    /// The textures to free once the next frame has been painted.
    unused_textures: Vec<egui::TextureId>,
}

impl HudRenderer {
    /// Creates a renderer for outputs of `format`. With `shows_before_scene`, its first frames have only
    /// the interface.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, shows_before_scene: bool) -> Self {
        let context = egui::Context::default();
        theme::apply(&context);
        // The names of files and markers may be in any script.
        context.add_font_provider(Arc::new(egui_system_font_provider::SystemFontProvider::new()));
        Self {
            gpu: gpu.clone(),
            context,
            renderer: egui_wgpu::Renderer::new(&gpu.device, format, Default::default()),
            // egui needs one frame to measure its panels before it shows them.
            hud_only_frames: if shows_before_scene { 2 } else { 0 },
            unused_textures: Vec::new(),
        }
    }

    /// The egui context, to which the host application sends input.
    pub fn context(&self) -> &egui::Context {
        &self.context
    }

    /// Runs `show` to lay out one frame of the interface. `window_size` is in logical pixels.
    pub fn lay_out(
        &mut self,
        input: egui::RawInput,
        window_size: Vec2,
        show: impl FnMut(&mut egui::Ui),
    ) -> (HudFrame, egui::PlatformOutput) {
        // The zoom changes in steps of 0.1, because egui rasterises its glyphs again for each new
        // size.
        let tenths = (10.0 * (window_size / MIN_UNSCALED_WINDOW).min_element()).floor();
        self.context.set_zoom_factor((tenths / 10.0).clamp(0.6, 1.0));
        let mut output = self.context.run_ui(input, show);
        for (id, changes) in output.textures_delta.set.drain() {
            for change in changes {
                self.renderer.update_texture(&self.gpu.device, &self.gpu.queue, id, &change);
            }
        }
        self.unused_textures.extend(std::mem::take(&mut output.textures_delta.free));
        let hud_frame = HudFrame {
            triangles: self.context.tessellate(output.shapes, output.pixels_per_point),
            pixels_per_point: output.pixels_per_point,
            repaint_delay: output.viewport_output[&egui::ViewportId::ROOT].repaint_delay,
        };
        (hud_frame, output.platform_output)
    }

    /// Submits a frame to `texture`. Returns true if the scene was drawn, and false if only the interface
    /// was.
    pub fn draw(
        &mut self,
        session: &mut Session,
        texture: &wgpu::Texture,
        hud_frame: HudFrame,
    ) -> bool {
        let view = texture.create_view(&Default::default());
        let size = UVec2::new(texture.width(), texture.height());
        let output = Output { view: &view, format: texture.format(), size };
        let Some(remaining) = self.hud_only_frames.checked_sub(1) else {
            session.draw(output, |encoder| self.paint(encoder, output, hud_frame));
            return true;
        };
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.paint(&mut encoder, output, hud_frame);
        self.gpu.queue.submit([encoder.finish()]);
        self.hud_only_frames = remaining;
        false
    }

    /// Whether the next frame shows only the interface, without the scene.
    pub fn is_hud_only(&self) -> bool {
        self.hud_only_frames > 0
    }

    fn paint(&mut self, encoder: &mut wgpu::CommandEncoder, output: Output, hud_frame: HudFrame) {
        let HudFrame { triangles, pixels_per_point, .. } = hud_frame;
        if !triangles.is_empty() {
            let screen = egui_wgpu::ScreenDescriptor {
                size_in_pixels: output.size.into(),
                pixels_per_point,
            };
            self.renderer.update_buffers(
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
            self.renderer.render(
                &mut encoder.begin_render_pass(&pass).forget_lifetime(),
                &triangles,
                &screen,
            );
        }
        for id in self.unused_textures.drain(..) {
            self.renderer.free_texture(&id);
        }
    }
}
