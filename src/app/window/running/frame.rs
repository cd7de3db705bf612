//! Drawing the window's frames, and starting again when the device fails.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use cpu_time::ThreadTime;
use glam::UVec2;

use super::Running;
use crate::app::hud::{Asked, Readout};
use crate::app::window::display::{Acquired, Display};
use crate::app::window::keys::Offers;
use crate::app::window::overlay::{Drawing, Overlay};
use crate::edit::Edit;
use crate::render::{Fault, Gpu, Output};

/// How long to wait when the window is hidden or its surface has no texture to give.
const RETRY: Duration = Duration::from_millis(50);
/// How many rebuilds in a row may fail to draw a complete view.
const MOST_REBUILDS: u32 = 5;

/// What a frame found the device and its surface to be.
enum Device {
    Works,
    Failed,
}

impl Running {
    pub(super) fn redraw(&mut self) -> Result<()> {
        let is_hidden = self.is_hidden();
        if std::mem::replace(&mut self.was_hidden, is_hidden) != is_hidden {
            log::info!("window {}", if is_hidden { "hidden" } else { "shown" });
        }
        if is_hidden {
            // Not every system says when a window is restored, so a hidden one looks now and then.
            self.retry_at = Some(Instant::now() + RETRY);
            return Ok(());
        }
        let outcome = self.session.renderer().gpu().clone().survive_loss(|| self.frame());
        match outcome.unwrap_or(Ok(Device::Failed))? {
            Device::Works => Ok(()),
            Device::Failed => self.rebuild(),
        }
    }

    fn is_hidden(&self) -> bool {
        self.occluded || self.size().min_element() == 0 || self.window.is_minimized() == Some(true)
    }

    fn frame(&mut self) -> Result<Device> {
        let (cpu, size) = (ThreadTime::now(), self.size());
        self.enter_scene();
        self.tell_notes();
        let Some(display) = &mut self.display else { return Ok(Device::Failed) };
        match display.gpu.check() {
            Err(Fault::Lost(_) | Fault::OutOfMemory) => return Ok(Device::Failed),
            healthy => healthy?,
        }
        // Nothing is uploaded until there is a texture, or uploads would pile up while hidden.
        let texture = match display.acquire(size, self.controls.handling.vsync) {
            Acquired::Draw(texture) => texture,
            Acquired::Skip => {
                // If the cause is a lost device, waiting on it makes it say so for the next frame.
                drop(display.gpu.finish());
                self.retry_at = Some(Instant::now() + RETRY);
                return Ok(Device::Works);
            }
            Acquired::Rebuild => return Ok(Device::Failed),
        };

        let (gpu, format) = (display.gpu.clone(), display.format);

        self.controls.advance(&mut self.session);
        if self.controls.pilot.rescue(&mut self.session) {
            self.hud.announce(Ok("There is no ground below, so you are flying again".to_owned()));
        }
        self.session.set_seconds(self.opened.elapsed().as_secs_f32());
        self.tool.begin_frame(&self.session);
        self.session.stream()?;
        self.session.prepare(format);
        let (drawing, asked) = self.lay_out_hud(size);
        let view = texture.texture.create_view(&Default::default());
        let output = Output { view: &view, format, size };
        self.session.draw(output, |encoder| self.overlay.paint(encoder, output, drawing));
        // On Wayland this holds the next frame back until the screen is ready for it.
        if self.controls.handling.vsync {
            self.window.pre_present_notify();
        }
        gpu.queue.present(texture);

        let finished: Vec<_> = self.session.finished_frames().collect();
        self.hud.end_frame(&self.session, &finished, cpu.elapsed());
        self.tool.end_frame(&self.session);
        if let Some(edit) = self.session.scene().edits().and_then(|edits| edits.take_in_vain()) {
            self.hud.announce(Ok(format!(
                "Nothing to {}",
                if edit == Edit::Undo { "undo" } else { "redo" }
            )));
        }
        let complete = self.session.is_complete();
        if !std::mem::replace(
            &mut self.was_converged,
            complete && self.session.renderer().is_converged(),
        ) && self.was_converged
        {
            log::info!("picture converged");
        }
        if !std::mem::replace(&mut self.was_complete, complete) && complete {
            self.rebuilds = 0;
            log::info!("view complete: {:?}", self.session.options().meshing);
        }
        if let Some(Asked { options, handling, seed }) = asked {
            self.session.set_options(options);
            self.controls.handling = handling;
            seed.into_iter().for_each(|seed| self.change_seed(seed));
        }
        Ok(Device::Works)
    }

    fn lay_out_hud(&mut self, size: UVec2) -> (Drawing, Option<Asked>) {
        let Self { session, tool, hud, .. } = self;
        let keys = self.keyboard.help(Offers::of(session, self.controls.pilot.mode(session)));
        let (handling, mouse_is_taken) = (self.controls.handling, self.pointer.is_taken());
        let readout = Readout { session, handling, tool, keys: &keys, size, mouse_is_taken };
        // egui may lay a frame out twice. Only the first time has the user's input.
        let mut asked = None;
        let drawing = self.overlay.run(&self.window, size, mouse_is_taken, |ui| {
            let now = hud.show(ui, &readout);
            asked.get_or_insert(now);
        });
        (drawing, asked)
    }

    /// Starts again with a new surface and device. The camera, settings and edits stay.
    fn rebuild(&mut self) -> Result<()> {
        (self.rebuilds, self.was_complete) = (self.rebuilds + 1, false);
        ensure!(
            self.rebuilds <= MOST_REBUILDS,
            "the graphics device is lost and does not come back"
        );
        if let Some(old) = self.display.take() {
            if let Err(Fault::OutOfMemory) = old.gpu.check() {
                self.session.economise();
            }
            self.draw_with(&Gpu::inert(), old.format);
        }
        match Display::open(&self.window) {
            Ok(display) => {
                self.draw_with(&display.gpu, display.format);
                self.hud
                    .announce(Ok("The graphics device failed, and has been restarted".to_owned()));
                self.display = Some(display);
            }
            // A driver that is being reset has no adapter for a moment.
            Err(_) => self.retry_at = Some(Instant::now() + Duration::from_secs(1)),
        }
        Ok(())
    }

    fn draw_with(&mut self, gpu: &Gpu, format: wgpu::TextureFormat) {
        self.session.replace_gpu(gpu.clone());
        self.overlay = Overlay::new(&self.window, gpu, format);
    }
}
