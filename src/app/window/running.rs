//! An open window: routes its events and draws its frames.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use cpu_time::ThreadTime;
use glam::{DVec2, UVec2};
use winit::dpi::PhysicalSize;
use winit::event::{ElementState, KeyEvent, MouseScrollDelta, WindowEvent};
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::{Fullscreen, Window};

use super::display::{Acquired, Display};
use super::pointer::Pointer;
use super::{Controls, Tool, keys};
use crate::app::cli::SceneFlags;
use crate::app::hud::Hud;
use crate::app::scene::{Kept, Scene};
use crate::app::session::Session;
use crate::formats::Replacement;
use crate::render::{Fault, Output};

/// How long to wait when the window is hidden or its surface has no texture to give.
const RETRY: Duration = Duration::from_millis(50);
/// How many rebuilds in a row may fail to draw a complete view.
const MOST_REBUILDS: u32 = 5;

pub(super) struct Running {
    /// Absent only while it is being replaced, since a window takes one surface at a time.
    display: Option<Display>,
    session: Session,
    hud: Hud,
    controls: Controls,
    pointer: Pointer,
    tool: Tool,
    /// Whether the glass of a dropped model is opaque.
    opaque: bool,
    /// Set once the edits are safe and the app is ending.
    kept: Option<Kept>,
    occluded: bool,
    retry_at: Option<Instant>,
    rebuilds: u32,
    was_complete: bool,
    opened: Instant,
    window: Arc<Window>,
}

impl Running {
    pub fn new(event_loop: &ActiveEventLoop, scene: Scene, flags: &SceneFlags) -> Result<Self> {
        let size = PhysicalSize::new(flags.size.x, flags.size.y);
        let attributes = Window::default_attributes().with_title("bitvox").with_inner_size(size);
        let window =
            Arc::new(event_loop.create_window(attributes).context("cannot open a window")?);
        let display = Display::open(&window)?;
        Ok(Self {
            session: Session::new(display.gpu.clone(), scene, flags)?,
            hud: Hud::new(&window, &display.gpu, display.format, !flags.no_hud),
            display: Some(display),
            controls: Controls::new(!flags.no_vsync),
            pointer: Pointer::default(),
            tool: Tool::new(),
            opaque: flags.meshing.opaque,
            kept: None,
            occluded: false,
            retry_at: None,
            rebuilds: 0,
            was_complete: false,
            opened: Instant::now(),
            window,
        })
    }

    fn size(&self) -> UVec2 {
        let PhysicalSize { width, height } = self.window.inner_size();
        let limit = self.session.renderer.gpu().device.limits().max_texture_dimension_2d;
        UVec2::new(width, height).min(UVec2::splat(limit))
    }

    fn is_hidden(&self) -> bool {
        self.occluded || self.size().min_element() == 0 || self.window.is_minimized() == Some(true)
    }

    /// Asks for the next frame, or says until when to sleep.
    pub fn schedule(&mut self, now: Instant) -> Option<Instant> {
        self.retry_at.take_if(|time| *time <= now);
        if self.retry_at.is_none() {
            self.window.request_redraw();
        }
        self.retry_at
    }

    pub fn mouse_moved(&mut self, delta: DVec2) {
        self.controls.turn(self.pointer.motion(delta), &mut self.session.camera);
    }

    pub fn handle(&mut self, event_loop: &ActiveEventLoop, event: WindowEvent) -> Result<()> {
        if self.hud.takes(&self.window, &event, self.pointer.is_taken()) {
            return Ok(());
        }
        match event {
            // Not every system says when a window is restored, so a hidden one looks now and then.
            WindowEvent::RedrawRequested if self.is_hidden() => {
                self.retry_at = Some(Instant::now() + RETRY)
            }
            WindowEvent::RedrawRequested => {
                // After a loss, the next frame rebuilds.
                self.session
                    .renderer
                    .gpu()
                    .clone()
                    .survive_loss(|| self.frame())
                    .unwrap_or(Ok(()))?;
            }
            WindowEvent::CloseRequested => self.quit(event_loop),
            WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::DroppedFile(path) => self.open_model(&path),
            WindowEvent::Occluded(occluded) => self.occluded = occluded,
            WindowEvent::Focused(false) => {
                self.controls.release_all();
                self.tool.release();
                self.pointer.free(&self.window);
            }
            // Synthetic presses replay keys that were held before the window had focus.
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => {
                self.key(event_loop, &event)
            }
            WindowEvent::MouseInput { state: ElementState::Pressed, .. }
                if !self.pointer.is_taken() =>
            {
                self.pointer.take(&self.window);
            }
            WindowEvent::MouseInput { state: ElementState::Pressed, button, .. } => {
                self.tool.press(button, &self.session);
                // The workers start on the edit now, and may have it ready for the next frame.
                self.session.stream()?;
            }
            WindowEvent::MouseInput { .. } => self.tool.release(),
            WindowEvent::MouseWheel { delta, .. } => self.controls.scroll(match delta {
                MouseScrollDelta::LineDelta(_, lines) => lines.into(),
                MouseScrollDelta::PixelDelta(pixels) => pixels.y / 40.0,
            }),
            _ => {}
        }
        Ok(())
    }

    fn key(&mut self, event_loop: &ActiveEventLoop, event: &KeyEvent) {
        let PhysicalKey::Code(key) = event.physical_key else { return };
        self.controls.set_held(key, event.state.is_pressed(), &mut self.session.camera);
        if event.state.is_pressed() {
            self.tool.key(key, &self.session);
        }
        if !event.state.is_pressed() || event.repeat {
            return;
        }
        match key {
            KeyCode::Escape if self.pointer.is_taken() => {
                self.tool.release();
                self.pointer.free(&self.window);
            }
            KeyCode::Escape => self.quit(event_loop),
            KeyCode::KeyH => self.hud.visible ^= true,
            KeyCode::F2 => {
                let saved = self.save_screenshot();
                self.hud.announce(saved.map(|path| format!("Saved {}", path.display())));
            }
            KeyCode::F11 => {
                let full =
                    self.window.fullscreen().is_none().then_some(Fullscreen::Borderless(None));
                self.window.set_fullscreen(full);
            }
            KeyCode::F6 | KeyCode::F7 | KeyCode::F8 | KeyCode::F9 => self.inject(key),
            _ => keys::press(key, &mut self.session),
        }
    }

    /// For the tests: what `xdotool` cannot make happen.
    fn inject(&mut self, key: KeyCode) {
        let gpu = self.session.renderer.gpu();
        match key {
            _ if std::env::var_os("BITVOX_TEST_KEYS").is_none() => {}
            KeyCode::F6 => self.open_model(Path::new("dropped.vox")),
            KeyCode::F7 => gpu.inject(Fault::OutOfMemory),
            KeyCode::F8 => gpu.device.destroy(),
            _ => self.session.world.inject_panic(),
        }
    }

    /// Stays open if the edits can be saved nowhere.
    fn quit(&mut self, event_loop: &ActiveEventLoop) {
        match self.session.scene.keep_edits() {
            Ok(kept) => {
                self.kept = Some(kept);
                event_loop.exit();
            }
            Err(error) => self.hud.announce(Err(error)),
        }
    }

    /// Fails unless every edit is in the world's own file.
    pub fn close(mut self) -> Result<()> {
        match self.kept.take().map_or_else(|| self.session.scene.keep_edits(), Ok)? {
            Kept::Saved => Ok(()),
            Kept::Elsewhere(error) => Err(error),
        }
    }

    /// Leaves the present scene for another, if its edits can be kept, and says what to announce.
    fn show(&mut self, scene: Scene, success: String) -> Result<String> {
        let kept = self.session.scene.keep_edits()?;
        self.session.show(scene, self.size().max(UVec2::ONE))?;
        self.was_complete = false;
        match kept {
            Kept::Saved => Ok(success),
            Kept::Elsewhere(error) => Err(error),
        }
    }

    fn open_model(&mut self, path: &Path) {
        let scene = Scene::model(path, self.opaque);
        let shown = scene.and_then(|scene| self.show(scene, format!("Opened {}", path.display())));
        self.hud.announce(shown);
    }

    fn change_seed(&mut self, seed: u64) -> Result<String> {
        let success = format!("Seed {seed}");
        if self.session.scene.edits().is_some_and(|edits| edits.seed() == seed) {
            return Ok(success);
        }
        self.show(Scene::of_seed(seed)?, success)
    }

    fn save_screenshot(&mut self) -> Result<PathBuf> {
        let mut names = (1..).map(|number| PathBuf::from(format!("bitvox-{number:03}.png")));
        let path = names.find(|path| !path.exists()).expect("the numbers never end");
        let picture = self.session.picture(self.size().max(UVec2::ONE))?;
        log::info!("camera {:?}", self.session.camera);
        let written =
            Replacement::new(&path).and_then(|file| file.write(|out| picture.write_png(out)));
        written.with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }

    fn frame(&mut self) -> Result<()> {
        let (cpu, size) = (ThreadTime::now(), self.size());
        if let Some(seed) = self.hud.take_seed() {
            let shown = seed.and_then(|seed| self.change_seed(seed));
            self.hud.announce(shown);
        }
        let Some(display) = &mut self.display else { return self.rebuild() };
        match display.gpu.check() {
            Err(Fault::Lost(_)) => return self.rebuild(),
            Err(Fault::OutOfMemory) => {
                self.session.economise();
                return self.rebuild();
            }
            healthy => healthy?,
        }
        // Nothing is uploaded until there is a texture, or uploads would pile up while hidden.
        let texture = match display.acquire(size, self.controls.vsync) {
            Acquired::Draw(texture) => texture,
            Acquired::Skip => {
                // If the cause is a lost device, waiting on it makes it say so for the next frame.
                drop(display.gpu.finish());
                self.retry_at = Some(Instant::now() + RETRY);
                return Ok(());
            }
            Acquired::Rebuild => return self.rebuild(),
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
        Ok(())
    }

    /// Starts again with a new surface and device. The camera, settings and edits stay.
    fn rebuild(&mut self) -> Result<()> {
        (self.rebuilds, self.was_complete) = (self.rebuilds + 1, false);
        ensure!(
            self.rebuilds <= MOST_REBUILDS,
            "the graphics device is lost and does not come back"
        );
        self.display = None;
        match Display::open(&self.window) {
            Ok(display) => {
                self.session.replace_gpu(display.gpu.clone());
                self.hud = Hud::new(&self.window, &display.gpu, display.format, self.hud.visible);
                self.hud
                    .announce(Ok("The graphics device failed, and has been restarted".to_owned()));
                self.display = Some(display);
            }
            // A driver that is being reset has no adapter for a moment.
            Err(_) => self.retry_at = Some(Instant::now() + Duration::from_secs(1)),
        }
        Ok(())
    }
}
