//! Drawing the window's frames, and recovering when the graphics device fails.

use std::sync::Arc;
use std::task::Poll;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use cpu_time::ThreadTime;
use glam::UVec2;
use winit::window::Window;

use super::desktop::inner_size;
use super::events::OpenWindow;
use super::overlay::Overlay;
use super::ui::HudFrame;
use super::watcher::FileWatcher;
use crate::app::App;
use crate::render::{Acquired, Capabilities, Display, Gpu, GpuFault};

/// How long to wait when the window is hidden or its surface has no texture to give.
const RETRY_DELAY: Duration = Duration::from_millis(50);
/// How many times the device may be restarted without drawing a complete view in between.
const MAX_RESTARTS: u32 = 5;

/// Whether the device and its surface worked during a frame.
enum DeviceState {
    Working,
    Failed,
}

/// What the window remembers from one frame to the next.
pub(super) struct FrameState {
    /// Whether other windows cover this one entirely.
    pub is_occluded: bool,
    /// If drawing is paused, when to try again.
    pub retry_at: Option<Instant>,
    /// How many times the device has been restarted since the last complete view.
    restarts: u32,
    was_converged: bool,
    was_hidden: bool,
    /// Whether the last check found that no frame is needed.
    pub was_at_rest: bool,
}

impl FrameState {
    pub fn new() -> Self {
        Self {
            is_occluded: false,
            retry_at: None,
            restarts: 0,
            was_converged: false,
            was_hidden: false,
            was_at_rest: false,
        }
    }
}

/// Opens a device and a surface for a window, on the first adapter that works.
pub(super) fn open_display(window: &Arc<Window>, vsync: bool) -> Result<Display> {
    // OpenGL finds no adapter for a window unless the wgpu instance has its display handle.
    let descriptor =
        || wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(window.clone()));
    Ok(Gpu::first_that_works(descriptor, Capabilities::ALL, |instance, gpu| {
        let surface = instance.create_surface(window.clone()).map_err(|error| error.to_string())?;
        Display::new(surface, gpu, inner_size(window), vsync)
    })?)
}

impl OpenWindow {
    /// Draws a frame unless the window is hidden, and restarts the device if it has failed.
    pub(super) fn redraw(&mut self) -> Result<()> {
        let size = self.app.host.frame_size(&self.app.viewer);
        let is_hidden = self.frames.is_occluded
            || size.min_element() == 0
            || self.app.host.window.is_minimized() == Some(true);
        if is_hidden != self.frames.was_hidden {
            log::info!("window {}", if is_hidden { "hidden" } else { "shown" });
            self.frames.was_hidden = is_hidden;
        }
        if is_hidden {
            // Not every system reports when a window is restored, so a hidden window polls.
            self.frames.retry_at = Some(Instant::now() + RETRY_DELAY);
            return Ok(());
        }
        let gpu = self.app.viewer.session.renderer().gpu().clone();
        match gpu.catch_device_loss(|| self.draw_frame(size)).unwrap_or(Ok(DeviceState::Failed))? {
            DeviceState::Working => Ok(()),
            DeviceState::Failed => self.restart_device(),
        }
    }

    /// Collects what the dialog, the file watcher, the scene opener and the job have produced.
    pub(super) fn poll_background_work(&mut self) {
        if let Some(dialog) = &self.app.host.dialog
            && let Poll::Ready(chosen) = dialog.poll()
        {
            let is_for_saving = dialog.is_for_saving;
            self.app.host.dialog = None;
            self.app.wake();
            match chosen {
                _ if is_for_saving => self.app.finish_asking_where_to_save(chosen),
                Some(path) => self.open_file(path),
                None => {
                    let message = "No file was chosen. You can also drop one here, or type its path under Open";
                    self.app.viewer.notices.announce(message);
                }
            }
        }
        let app = &mut self.app;
        if !app.host.opener.is_busy()
            && app.host.watcher.as_ref().is_some_and(FileWatcher::has_changed)
        {
            app.reload(app.request().clone());
        }
        if let Some(finished) = app.host.opener.poll() {
            app.host.next_watcher = finished.watcher;
            app.finish_opening(finished.outcome);
            // If the scene could not be shown, its watcher is still here and must be dropped.
            app.host.next_watcher = None;
        }
        if let Some(outcome) = app.host.jobs.poll(&app.viewer) {
            app.finish_job(outcome);
        }
        if let Some(progress) = app.host.jobs.progress() {
            app.show_job_progress(progress);
        }
        if app.host.markers.poll(&mut app.viewer) {
            app.wake();
        }
        if let Some(error) = app.host.settings.take_error() {
            app.viewer.notices.set_errors([error]);
            app.wake();
        }
    }

    fn draw_frame(&mut self, size: UVec2) -> Result<DeviceState> {
        let cpu = ThreadTime::now();
        let App { host, viewer, .. } = &mut self.app;
        let Some(display) = &mut host.display else { return Ok(DeviceState::Failed) };
        match display.gpu.check() {
            Err(GpuFault::Lost(_) | GpuFault::OutOfMemory) => return Ok(DeviceState::Failed),
            other => other?,
        }
        // Acquire the surface's texture before uploading anything, or uploads would pile up while
        // the window is hidden.
        let texture = match display.acquire(size, viewer.choices.vsync()) {
            Acquired::Draw(texture) => texture,
            Acquired::Skip => {
                // Waiting on the device reveals whether it has been lost, in time for the next
                // frame's check.
                let _ = display.gpu.finish();
                self.frames.retry_at = Some(Instant::now() + RETRY_DELAY);
                return Ok(DeviceState::Working);
            }
            Acquired::Rebuild => return Ok(DeviceState::Failed),
        };
        let gpu = display.gpu.clone();
        let format = display.format;

        self.app.environment.size = size.as_vec2() / host.window.scale_factor() as f32;
        self.app.begin_frame(size)?;
        let hud_frame = self.lay_out_interface();

        let App { host, viewer, .. } = &mut self.app;
        let hud_renderer = &mut host.overlay.renderer;
        if !hud_renderer.is_hud_only() {
            viewer.session.prepare(format);
        }
        let has_drawn_scene = hud_renderer.draw(&mut viewer.session, &texture.texture, hud_frame);
        // On Wayland this holds the next frame back until the screen is ready for it.
        if viewer.choices.vsync() {
            host.window.pre_present_notify();
        }
        gpu.queue.present(texture);
        self.app.end_frame(cpu.elapsed());
        self.track_completion(has_drawn_scene);
        Ok(DeviceState::Working)
    }

    /// Logs when the view becomes complete and when its picture converges. The tests wait for both.
    fn track_completion(&mut self, has_drawn_scene: bool) {
        let session = &self.app.viewer.session;
        let is_complete = session.is_complete() && session.is_full_size() && has_drawn_scene;
        let is_converged = is_complete && session.renderer().is_converged();
        if is_converged && !self.frames.was_converged {
            log::info!("picture converged");
        }
        if is_complete && !self.app.host.was_complete {
            self.frames.restarts = 0;
            log::info!("view complete: {:?}", session.options().meshing);
        }
        self.frames.was_converged = is_converged;
        self.app.host.was_complete = is_complete;
    }

    /// Lays out the interface, and acts on what the user has done with its controls.
    pub(super) fn lay_out_interface(&mut self) -> HudFrame {
        let interface = self.app.interface();
        let App { host, environment, .. } = &mut self.app;
        let is_captured = host.pointer.is_captured();
        let (frame, inputs) =
            host.overlay.lay_out(&host.window, environment.size, is_captured, &interface);
        for input in inputs {
            self.app.use_control(input);
        }
        frame
    }

    /// Replaces the surface and the device. The camera, the settings and the edits stay.
    fn restart_device(&mut self) -> Result<()> {
        self.app.wake();
        self.frames.restarts += 1;
        self.app.host.was_complete = false;
        ensure!(
            self.frames.restarts <= MAX_RESTARTS,
            "the graphics device is lost and does not come back"
        );
        if let Some(old) = self.app.host.display.take() {
            if let Err(GpuFault::OutOfMemory) = old.gpu.check() {
                self.app.viewer.reduce_memory_use();
            }
            // This frees everything on the old device before a new one is opened.
            self.switch_gpu(&Gpu::noop(), old.format);
        }
        match open_display(&self.app.host.window, self.app.viewer.choices.vsync()) {
            Ok(display) => {
                self.switch_gpu(&display.gpu, display.format);
                let message = "The graphics device failed, and has been restarted";
                self.app.viewer.notices.announce(message);
                self.app.host.display = Some(display);
            }
            // While a driver is being reset, it briefly offers no adapter, so try again later.
            Err(_) => self.frames.retry_at = Some(Instant::now() + Duration::from_secs(1)),
        }
        Ok(())
    }

    fn switch_gpu(&mut self, gpu: &Gpu, format: wgpu::TextureFormat) {
        self.app.viewer.session.replace_gpu(gpu.clone());
        self.app.host.overlay = Overlay::new(&self.app.host.window, gpu, format, false);
    }
}
