//! An open window, and the routing of its events.

mod frame;
mod scenes;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use glam::{DVec2, UVec2};
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::{ElementState, KeyEvent, MouseScrollDelta, WindowEvent};
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::{Fullscreen, Window};

use super::display::Display;
use super::pointer::Pointer;
use super::{Controls, Tool, keys};
use crate::app::cli::SceneFlags;
use crate::app::hud::Hud;
use crate::app::scene::{Kept, Scene};
use crate::app::session::Session;
use crate::formats::Replacement;
use crate::render::Fault;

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
        // The default grows with the scale factor, as the HUD does.
        let size: Size = match (flags.size, flags.size().to_array()) {
            (Some(_), size) => PhysicalSize::<u32>::from(size).into(),
            (None, size) => LogicalSize::<u32>::from(size).into(),
        };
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
            WindowEvent::RedrawRequested => self.redraw()?,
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

    fn save_screenshot(&mut self) -> Result<PathBuf> {
        let mut names = (1..).map(|number| PathBuf::from(format!("bitvox-{number:03}.png")));
        let path = names.find(|path| !path.exists()).expect("the numbers never end");
        ensure!(self.display.is_some(), "the graphics device is being restarted");
        let picture = self.session.picture(self.size().max(UVec2::ONE))?;
        log::info!("camera {:?}", self.session.camera);
        let written =
            Replacement::new(&path).and_then(|file| file.write(|out| picture.write_png(out)));
        written.with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }
}
