//! Drawing the window's frames, and starting again when the device fails.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use cpu_time::ThreadTime;

use super::Running;
use crate::app::hud::Hud;
use crate::app::window::display::{Acquired, Display};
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
        if self.is_hidden() {
            // Not every system says when a window is restored, so a hidden one looks now and then.
            self.retry_at = Some(Instant::now() + RETRY);
            return Ok(());
        }
        let outcome = self.session.renderer.gpu().clone().survive_loss(|| self.frame());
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
        if let Some(seed) = self.hud.take_seed() {
            let shown = seed.and_then(|seed| self.change_seed(seed));
            self.hud.announce(shown);
        }
        let Some(display) = &mut self.display else { return Ok(Device::Failed) };
        match display.gpu.check() {
            Err(Fault::Lost(_) | Fault::OutOfMemory) => return Ok(Device::Failed),
            healthy => healthy?,
        }
        // Nothing is uploaded until there is a texture, or uploads would pile up while hidden.
        let texture = match display.acquire(size, self.controls.vsync) {
            Acquired::Draw(texture) => texture,
            Acquired::Skip => {
                // If the cause is a lost device, waiting on it makes it say so for the next frame.
                drop(display.gpu.finish());
                self.retry_at = Some(Instant::now() + RETRY);
                return Ok(Device::Works);
            }
            Acquired::Rebuild => return Ok(Device::Failed),
        };

        let session = &mut self.session;
        session.velocity = self.controls.advance(&mut session.camera);
        session.seconds = self.opened.elapsed().as_secs_f32();
        self.tool.begin_frame(session);
        session.stream()?;
        let overlay = self.hud.run(
            &self.window,
            size,
            session,
            &mut self.controls,
            &self.tool,
            self.pointer.is_taken(),
        );
        let view = texture.texture.create_view(&Default::default());
        let output = Output { view: &view, format: display.format, size };
        session.draw(output, |encoder| self.hud.paint(encoder, output, overlay));
        self.window.pre_present_notify();
        display.gpu.queue.present(texture);

        self.hud.end_frame(session, cpu.elapsed());
        self.tool.end_frame(session);

        let complete = session.world.is_complete();
        if !std::mem::replace(&mut self.was_complete, complete) && complete {
            self.rebuilds = 0;
            log::info!("view complete: {:?}", session.style);
        }
        Ok(Device::Works)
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
        self.hud = Hud::new(&self.window, gpu, format, self.hud.visible);
    }
}
