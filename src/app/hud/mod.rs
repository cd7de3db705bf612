//! The HUD: joins egui to the window and the frame, and lays out the panels.

mod editing;
mod meter;
mod options;
mod scoreboard;
mod statistics;

use std::time::{Duration, Instant};

use anyhow::Result;
use egui::{Align2, Color32, FontId, RichText};
use glam::{UVec2, Vec2};
use winit::event::WindowEvent;
use winit::window::Window;

use self::meter::Meter;
use self::options::Options;
use self::scoreboard::Scoreboard;
use super::session::Session;
use super::window::{Controls, HELP, Tool};
use crate::render::{Gpu, Output};

const DIM: Color32 = Color32::from_rgb(150, 162, 178);
const ACCENT: Color32 = Color32::from_rgb(255, 200, 96);
const ALARM: Color32 = Color32::from_rgb(255, 130, 120);

/// In a smaller window the panels shrink, and leave the middle free.
const FULL_SIZE_FROM: Vec2 = Vec2::new(860.0, 500.0);

/// A message that shows for a while, even with the HUD hidden.
struct Notice {
    text: String,
    colour: Color32,
    until: Instant,
}

/// One frame of the HUD, ready to paint.
pub(super) struct Overlay {
    triangles: Vec<egui::ClippedPrimitive>,
    pixels_per_point: f32,
    unused_textures: Vec<egui::TextureId>,
}

pub(super) struct Hud {
    pub visible: bool,
    gpu: Gpu,
    input: egui_winit::State,
    painter: egui_wgpu::Renderer,
    meter: Meter,
    scoreboard: Scoreboard,
    options: Options,
    notice: Option<Notice>,
}

impl Hud {
    pub fn new(window: &Window, gpu: &Gpu, format: wgpu::TextureFormat, visible: bool) -> Self {
        let context = egui::Context::default();
        context.set_theme(egui::Theme::Dark);
        context.all_styles_mut(|style| {
            // Every digit is as wide as every other, so numbers stay still as they change.
            style.override_font_id = Some(FontId::monospace(11.5));
            style.visuals.override_text_color = Some(Color32::from_gray(235));
            style.interaction.selectable_labels = false;
            style.wrap_mode = Some(egui::TextWrapMode::Extend);
            style.spacing.item_spacing.y = 2.0;
            style.spacing.interact_size.y = 15.0;
        });
        let side = gpu.device.limits().max_texture_dimension_2d as usize;
        let scale = window.scale_factor() as f32;
        Self {
            visible,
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
            meter: Meter::new(),
            scoreboard: Scoreboard::default(),
            options: Options::default(),
            notice: None,
        }
    }

    /// Shows the outcome of something that the user did.
    pub fn announce(&mut self, outcome: Result<String>) {
        let (text, colour, seconds) = match outcome {
            Ok(text) => (text, ACCENT, 4),
            Err(error) => (format!("{error:#}"), ALARM, 10),
        };
        log::info!("{text}");
        self.notice =
            Some(Notice { text, colour, until: Instant::now() + Duration::from_secs(seconds) });
    }

    /// Offers an event to the HUD, and says whether nothing else should see it. Keys reach it only
    /// while one of its fields is being typed in, and releases are never kept from the controls.
    pub fn takes(&mut self, window: &Window, event: &WindowEvent, mouse_is_taken: bool) -> bool {
        let context = self.input.egui_ctx();
        let (offered, kept) = match event {
            WindowEvent::KeyboardInput { event, .. } => {
                (context.egui_wants_keyboard_input(), event.state.is_pressed())
            }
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

    /// Lays the HUD out and applies what the user changed in it.
    pub fn run(
        &mut self,
        window: &Window,
        size: UVec2,
        session: &mut Session,
        controls: &mut Controls,
        tool: &Tool,
        mouse_is_taken: bool,
    ) -> Overlay {
        let context = self.input.egui_ctx().clone();
        let room = size.as_vec2() / window.scale_factor() as f32 / FULL_SIZE_FROM;
        // In tenths, because each new size makes new glyphs.
        context.set_zoom_factor(((10.0 * room.min_element()).floor() / 10.0).clamp(0.7, 1.0));
        let mut output = context.run_ui(self.input.take_egui_input(window), |ui| {
            if session.scene.edits().is_some() && (self.visible || mouse_is_taken) {
                editing::show_aim(ui.painter(), session, tool, size);
            }
            if self.visible {
                self.panels(ui.ctx(), session, controls);
                panel(ui.ctx(), Align2::CENTER_BOTTOM, |ui| editing::show_bar(ui, session, tool));
            }
            self.show_notice(ui.ctx(), session);
        });
        if !mouse_is_taken {
            self.input.handle_platform_output(window, output.platform_output);
        }
        for (id, changes) in output.textures_delta.set.drain() {
            for change in changes {
                self.painter.update_texture(&self.gpu.device, &self.gpu.queue, id, &change);
            }
        }
        self.scoreboard.follow(session, size);
        Overlay {
            triangles: context.tessellate(output.shapes, output.pixels_per_point),
            pixels_per_point: output.pixels_per_point,
            unused_textures: std::mem::take(&mut output.textures_delta.free).into_iter().collect(),
        }
    }

    fn panels(&mut self, context: &egui::Context, session: &mut Session, controls: &mut Controls) {
        panel(context, Align2::LEFT_TOP, |ui| {
            statistics::show(ui, &self.meter, session);
            ui.separator();
            self.scoreboard.show(ui, session);
        });
        panel(context, Align2::RIGHT_TOP, |ui| {
            ui.collapsing("Settings", |ui| self.options.show(ui, session, controls, &self.meter));
            egui::CollapsingHeader::new("Keys").default_open(true).show(ui, |ui| {
                HELP.iter().for_each(|(keys, action)| line(ui, &format!("{keys:<13}"), action));
            });
        });
    }

    /// What the user has entered in the field for the seed since the last call.
    pub fn take_seed(&mut self) -> Option<Result<u64>> {
        self.options.entered.take()
    }

    fn show_notice(&mut self, context: &egui::Context, session: &Session) {
        self.notice.take_if(|notice| notice.until < Instant::now());
        let notice = self.notice.as_ref().map(|notice| (notice.text.clone(), notice.colour));
        if let Some((text, colour)) =
            notice.or_else(|| editing::saving_problem(session.scene.saver()?))
        {
            panel(context, Align2::CENTER_TOP, |ui| {
                let width = (0.35 * context.content_rect().width()).max(200.0);
                ui.label(ui.painter().layout(text, FontId::monospace(12.5), colour, width));
            });
        }
    }

    pub fn paint(&mut self, encoder: &mut wgpu::CommandEncoder, output: Output, overlay: Overlay) {
        let Overlay { triangles, pixels_per_point, unused_textures } = overlay;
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

    /// Takes the measurements of the frame that was just presented.
    pub fn end_frame(&mut self, session: &mut Session, cpu: Duration) {
        for times in session.renderer.finished_frames() {
            self.meter.gpu_frame(times);
            self.scoreboard.gpu_frame(times);
        }
        self.meter.end_frame(&session.world, cpu);
    }
}

fn panel(context: &egui::Context, corner: Align2, contents: impl FnOnce(&mut egui::Ui)) {
    let frame = egui::Frame::new()
        .fill(Color32::from_rgba_unmultiplied(12, 16, 24, 205))
        .corner_radius(6)
        .inner_margin(8);
    let area = egui::Area::new(egui::Id::unique(corner)).anchor(corner, -8.0 * corner.to_sign());
    area.show(context, |ui| frame.show(ui, contents));
}

/// A dim name, then a value.
fn line(ui: &mut egui::Ui, name: &str, value: &str) {
    ui.horizontal(|ui| {
        ui.label(RichText::new(name).color(DIM));
        ui.label(value);
    });
}

fn mebibytes(bytes: u64) -> f64 {
    bytes as f64 / f64::from(1 << 20)
}
