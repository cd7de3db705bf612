//! An open window: creating it, routing its events, and closing it.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use glam::{DVec2, Vec2};
use winit::dpi::{LogicalSize, PhysicalPosition, PhysicalSize, Size};
use winit::event::{DeviceId, KeyEvent, MouseButton, MouseScrollDelta, TouchPhase, WindowEvent};
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::PhysicalKey;
use winit::window::Window;

use super::Launch;
use super::desktop::Desktop;
use super::frame::{FrameState, open_display};
use super::jobs::JobRunner;
use super::marker_file::MarkerSource;
use super::opener::SceneOpener;
use super::overlay::Overlay;
use super::pointer::Pointer;
use super::recent;
use super::settings::{SettingsWriter, load_preferences};
use crate::app::{App, Environment, FingerPhase, Host, HudLevel, KeyInput, Modifiers};
use crate::scene::SaveOutcome;
use crate::viewer::{Button, Scroll, Viewer};

/// The application in its window.
pub(super) struct OpenWindow {
    pub app: App<Desktop>,
    pub frames: FrameState,
}

impl OpenWindow {
    pub fn new(event_loop: &ActiveEventLoop, launch: Launch) -> Result<Self> {
        let Launch { opened, request, options } = launch;
        let mut setup = options.setup;
        let mut settings_error = None;
        match load_preferences() {
            Ok(saved) => {
                setup.choices.preferences = saved.overridden_by(&setup.choices.preferences)
            }
            Err(error) => {
                log::warn!("note: {error:#}");
                settings_error = Some(error);
            }
        }
        let size: Size = if options.has_logical_size {
            LogicalSize::<u32>::from(setup.size.to_array()).into()
        } else {
            PhysicalSize::<u32>::from(setup.size.to_array()).into()
        };
        let attributes = Window::default_attributes().with_title("bitvox").with_inner_size(size);
        let window =
            Arc::new(event_loop.create_window(attributes).context("cannot open a window")?);
        let display = open_display(&window, setup.choices.vsync())?;
        let mut viewer = Viewer::new(display.gpu.clone(), opened.scene, setup)?;
        viewer.notices.set_errors(settings_error);
        let desktop = Desktop {
            overlay: Overlay::new(&window, &display.gpu, display.format, !options.is_hud_hidden),
            display: Some(display),
            pointer: Pointer::default(),
            settings: SettingsWriter::start()?,
            markers: MarkerSource::new(options.markers, &request),
            opener: SceneOpener::start()?,
            watcher: None,
            next_watcher: opened.watcher,
            dialog: None,
            jobs: JobRunner::default(),
            saved_on_quit: None,
            was_complete: false,
            window,
        };
        let size = viewer.size().as_vec2();
        let environment = Environment { size, has_touch: false, can_capture_mouse: true };
        let mut app = App::new(desktop, viewer, request, environment);
        if options.is_hud_hidden {
            app.hud = HudLevel::Hidden;
        }
        app.recent_files = recent::load();
        app.remember_file();
        let mut window = Self { app, frames: FrameState::new() };
        window.update_refresh_rate();
        Ok(window)
    }

    /// Saves the edits, and completes any job. Fails unless the job has written its file and every
    /// edit is in the world's own file.
    pub fn close(mut self) -> Result<()> {
        let desktop = &mut self.app.host;
        let saved = match desktop.saved_on_quit.take() {
            Some(outcome) => Ok(outcome),
            None => self.app.viewer.session.scene().save_edits(),
        };
        desktop.window.set_visible(false);
        let job_outcome = desktop.jobs.finish();
        let unsaved = match saved {
            Ok(SaveOutcome::Saved) => return job_outcome,
            Ok(SaveOutcome::Elsewhere(error)) | Err(error) => error,
        };
        if let Err(error) = job_outcome {
            log::error!("error: {error:#}");
        }
        Err(unsaved)
    }

    /// Tells the viewer the refresh rate of the screen that the window is on.
    fn update_refresh_rate(&mut self) {
        let screen = self.app.host.window.current_monitor();
        let hertz = match screen.and_then(|screen| screen.refresh_rate_millihertz()) {
            Some(millihertz) if millihertz > 0 => millihertz as f32 / 1e3,
            _ => 60.0,
        };
        self.app.viewer.session.set_refresh_rate(hertz);
    }

    /// Collects finished work, and requests a frame if one is needed. If drawing must wait instead,
    /// returns the time to sleep until.
    pub fn schedule(&mut self, now: Instant) -> Option<Instant> {
        self.poll_background_work();
        if self.frames.retry_at.is_some_and(|time| time > now) {
            return self.frames.retry_at;
        }
        let is_retry = self.frames.retry_at.take().is_some();
        let is_repaint_due = self.app.host.overlay.repaint_at.is_some_and(|time| time <= now);
        let is_needed = self.app.needs_frame() || is_retry || is_repaint_due;
        if is_needed {
            self.app.host.window.request_redraw();
        } else if !self.frames.was_at_rest {
            log::info!("at rest");
        }
        self.frames.was_at_rest = !is_needed;
        None
    }

    /// Opens a scene or a resource pack that was dropped on the window or chosen in the dialog.
    pub fn open_file(&mut self, path: PathBuf) {
        self.app.viewer.notices.announce(format!("Opening {}", path.display()));
        self.app.wake();
        self.app.open_files(vec![path], self.app.request().clone());
    }

    /// Turns the camera by a raw mouse motion, if the mouse is captured.
    pub fn mouse_moved(&mut self, device: DeviceId, delta: DVec2) {
        let motion = self.app.host.pointer.motion(device, delta);
        if motion != DVec2::ZERO {
            self.app.mouse_turned(motion);
        }
    }

    pub fn handle_event(&mut self, event_loop: &ActiveEventLoop, event: WindowEvent) -> Result<()> {
        if event == WindowEvent::RedrawRequested {
            return self.redraw();
        }
        self.app.wake();
        if matches!(&event, WindowEvent::KeyboardInput { event, .. } if event.state.is_pressed()) {
            self.update_focus();
        }
        let app = &mut self.app;
        let is_captured = app.host.pointer.is_captured();
        if app.host.overlay.consumes(&app.host.window, &event, is_captured) {
            // egui's sliders miss a click whose press and release come in one frame.
            if matches!(event, WindowEvent::MouseInput { .. }) {
                self.lay_out_interface();
            }
            return Ok(());
        }
        let scale_factor = app.host.window.scale_factor();
        let logical = |at: PhysicalPosition<f64>| {
            Vec2::from(<[f32; 2]>::from(at.to_logical::<f32>(scale_factor)))
        };
        match event {
            WindowEvent::CloseRequested => app.host.quit(&mut app.viewer),
            WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::DroppedFile(path) => self.open_file(path),
            WindowEvent::Moved(_) | WindowEvent::Resized(_) => self.update_refresh_rate(),
            WindowEvent::Occluded(is_occluded) => self.frames.is_occluded = is_occluded,
            WindowEvent::Focused(false) => {
                app.release_input();
                app.free_mouse();
            }
            WindowEvent::ModifiersChanged(modifiers) => {
                let held = modifiers.state();
                app.keyboard.modifiers = Modifiers {
                    shift: held.shift_key(),
                    control: held.control_key(),
                    system: held.super_key(),
                };
                // macOS does not report the keys that are released while Cmd is held.
                if held.super_key() {
                    app.release_input();
                }
            }
            // Synthetic presses replay keys that were held before the window had focus.
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => self.key(&event),
            WindowEvent::CursorMoved { position, .. } if !is_captured => {
                app.environment.has_touch = false;
                let is_over_scene = app.is_dragging() || !app.host.overlay.is_under_mouse();
                app.mouse_moved(is_over_scene.then(|| logical(position)));
            }
            WindowEvent::CursorLeft { .. } if !app.is_dragging() => app.mouse_moved(None),
            WindowEvent::MouseInput { state, button, .. } => {
                self.mouse_button(button, state.is_pressed())?
            }
            WindowEvent::MouseWheel { delta, .. } => app.scroll(match delta {
                MouseScrollDelta::LineDelta(_, lines) => Scroll::Lines(lines.into()),
                MouseScrollDelta::PixelDelta(pixels) => Scroll::Pixels(pixels.y / scale_factor),
            }),
            WindowEvent::Touch(touch) => {
                app.environment.has_touch = true;
                let phase = match touch.phase {
                    TouchPhase::Started => FingerPhase::Down,
                    TouchPhase::Moved => FingerPhase::Moved,
                    TouchPhase::Ended => FingerPhase::Up,
                    TouchPhase::Cancelled => FingerPhase::Cancelled,
                };
                app.finger(touch.id, phase, logical(touch.location));
            }
            _ => {}
        }
        if self.app.host.saved_on_quit.is_some() {
            event_loop.exit();
        }
        Ok(())
    }

    /// Lets egui act on earlier keys and clicks, so that the next key goes to the control that they have
    /// given the focus to. During a slow frame, many arrive together.
    fn update_focus(&mut self) {
        if self.app.host.overlay.is_focus_stale && !self.app.host.pointer.is_captured() {
            // A panel opens in one pass, finds its size in the next, and has the focus after a third.
            for _ in 0..3 {
                self.lay_out_interface();
            }
        }
    }

    fn mouse_button(&mut self, button: MouseButton, is_pressed: bool) -> Result<()> {
        let button = match button {
            MouseButton::Left => Button::Left,
            MouseButton::Middle => Button::Middle,
            MouseButton::Right => Button::Right,
            _ => return Ok(()),
        };
        let app = &mut self.app;
        app.mouse_button(button, is_pressed);
        // Start the workers on an edit now, so that its meshes may be ready for the next frame.
        if is_pressed && app.host.pointer.is_captured() && app.host.display.is_some() {
            app.viewer.session.stream()?;
        }
        Ok(())
    }

    fn key(&mut self, event: &KeyEvent) {
        let PhysicalKey::Code(code) = event.physical_key else { return };
        let is_pressed = event.state.is_pressed();
        #[cfg(debug_assertions)]
        if is_pressed {
            self.test_key(code);
        }
        // winit and the viewer both name keys as the web's `KeyboardEvent.code` does.
        let Ok(key) = format!("{code:?}").parse() else { return };
        let text = event.logical_key.to_text();
        self.app.handle_key(KeyInput { key, text, is_pressed, is_repeat: event.repeat });
    }
}
