//! An open window, and the routing of its events.

mod frame;
mod scenes;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use glam::{DVec2, UVec2};
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::{DeviceId, ElementState, KeyEvent, MouseButton, WindowEvent};
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::{Fullscreen, Window};

use super::controls::Controls;
use super::display::Display;
use super::keys::{Action, Keyboard};
use super::overlay::Overlay;
use super::pointer::Pointer;
use crate::app::cli::{SceneFlags, Selection};
use crate::app::exhibit::Watcher;
use crate::app::handling::Handling;
use crate::app::hud::Hud;
use crate::app::opener::Opener;
use crate::app::scene::{Kept, Scene};
use crate::app::session::Session;
use crate::app::tool::{Tool, Use};
use crate::formats::Replacement;
use crate::render::{Background, Canvas, Fault, Film};

pub(super) struct Running {
    /// Absent only while it is being replaced, since a window takes one surface at a time.
    display: Option<Display>,
    session: Session,
    opener: Opener,
    watcher: Option<Watcher>,
    /// The pose that is being opened.
    wished_pose: Option<usize>,
    hud: Hud,
    overlay: Overlay,
    keyboard: Keyboard,
    controls: Controls,
    pointer: Pointer,
    tool: Tool,
    /// For what is dropped on the window.
    flags: SceneFlags,
    /// Whether the notes of this scene have been shown.
    is_told: bool,
    /// Set once the edits are safe and the app is ending.
    kept: Option<Kept>,
    occluded: bool,
    retry_at: Option<Instant>,
    rebuilds: u32,
    was_complete: bool,
    was_converged: bool,
    was_hidden: bool,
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
        let mut hud = Hud::default();
        if flags.no_hud {
            hud.toggle();
        }
        let mut running = Self {
            watcher: None,
            wished_pose: None,
            session: Session::of_flags(display.gpu.clone(), scene, flags, true)?,
            opener: Opener::start()?,
            hud,
            overlay: Overlay::new(&window, &display.gpu, display.format),
            keyboard: Keyboard::default(),
            display: Some(display),
            controls: Controls::new(Handling { vsync: !flags.no_vsync, ..Handling::default() }),
            pointer: Pointer::default(),
            tool: Tool::default(),
            flags: SceneFlags { selection: Selection::default(), ..flags.clone() },
            is_told: false,
            kept: None,
            occluded: false,
            retry_at: None,
            rebuilds: 0,
            was_complete: false,
            was_converged: false,
            was_hidden: false,
            opened: Instant::now(),
            window,
        };
        if flags.position.is_none() {
            running.choose_mode();
        }
        running.watch_file()?;
        Ok(running)
    }

    fn size(&self) -> UVec2 {
        let PhysicalSize { width, height } = self.window.inner_size();
        let limit = self.session.renderer().gpu().device.limits().max_texture_dimension_2d;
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

    pub fn mouse_moved(&mut self, device: DeviceId, delta: DVec2) {
        let motion = self.pointer.motion(device, delta);
        self.controls.turn(motion, &mut self.session);
    }

    /// In orbit the mouse is free, and drags.
    fn follow_mode(&mut self) {
        self.controls.dragged = None;
        if self.session.pivot().is_some() {
            self.tool.release();
            self.pointer.free(&self.window);
        }
    }

    pub fn handle(&mut self, event_loop: &ActiveEventLoop, event: WindowEvent) -> Result<()> {
        if let WindowEvent::CursorMoved { position, .. } = event {
            let scale = self.window.scale_factor();
            self.controls.drag_to(
                DVec2::new(position.x, position.y) / scale,
                f64::from(self.size().y.max(1)) / scale,
                &mut self.session,
            );
        }
        if self.overlay.takes(&self.window, &event, self.pointer.is_taken()) {
            return Ok(());
        }
        match event {
            WindowEvent::RedrawRequested => self.redraw()?,
            WindowEvent::CloseRequested => self.quit(event_loop),
            WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::DroppedFile(path) => self.open_file(&path),
            WindowEvent::Occluded(occluded) => self.occluded = occluded,
            WindowEvent::Focused(false) => {
                self.controls.release_all();
                self.tool.release();
                self.pointer.free(&self.window);
            }
            WindowEvent::ModifiersChanged(modifiers) => {
                self.keyboard.modifiers = modifiers.state();
                // macOS does not report the keys that are let go meanwhile.
                if self.keyboard.is_for_the_system() {
                    self.controls.release_all();
                }
            }
            // Synthetic presses replay keys that were held before the window had focus.
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => {
                self.key(event_loop, &event)
            }
            WindowEvent::MouseInput { state, button, .. } if self.session.pivot().is_some() => {
                self.controls.dragged = state.is_pressed().then_some(button);
            }
            WindowEvent::MouseInput { state: ElementState::Pressed, .. }
                if !self.pointer.is_taken() =>
            {
                self.pointer.take(&self.window);
            }
            WindowEvent::MouseInput { state: ElementState::Pressed, button, .. } => {
                match button {
                    MouseButton::Left => self.use_tool(Use::Dig),
                    MouseButton::Right => self.use_tool(Use::Place),
                    MouseButton::Middle => self.use_tool(Use::Pick),
                    _ => {}
                }
                // The workers start on the edit now, and may have it ready for the next frame.
                if self.display.is_some() {
                    self.session.stream()?;
                }
            }
            WindowEvent::MouseInput { .. } => self.tool.release(),
            WindowEvent::MouseWheel { delta, .. } => {
                let notches =
                    self.controls.notches(delta, self.window.scale_factor(), Instant::now());
                match self.session.pivot() {
                    Some(_) => self.controls.pilot.zoom(notches, &mut self.session),
                    None => self.controls.change_speed(notches),
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn use_tool(&mut self, action: Use) {
        if !self.opener.is_busy() {
            self.tool.press(action, &self.session);
        }
    }

    fn key(&mut self, event_loop: &ActiveEventLoop, event: &KeyEvent) {
        let PhysicalKey::Code(key) = event.physical_key else { return };
        let is_held = event.state.is_pressed() && !self.keyboard.is_for_the_system();
        self.controls.set_held(key, is_held, &mut self.session);
        let action = event.state.is_pressed().then(|| self.keyboard.press(key, &event.logical_key));
        let Some(action) = action.flatten().filter(|action| !event.repeat || action.repeats())
        else {
            return;
        };
        match action {
            Action::Back if self.pointer.is_taken() => {
                self.tool.release();
                self.pointer.free(&self.window);
            }
            Action::Back => self.quit(event_loop),
            Action::Hud => self.hud.toggle(),
            Action::Screenshot => {
                let saved = self.save_screenshot();
                self.hud.announce(saved.map(|path| format!("Saved {}", path.display())));
            }
            Action::FullScreen => {
                let full =
                    self.window.fullscreen().is_none().then_some(Fullscreen::Borderless(None));
                self.window.set_fullscreen(full);
            }
            Action::NextCamera => {
                self.controls.pilot.next_mode(&mut self.session);
                self.follow_mode();
                let mode = self.controls.pilot.mode(&self.session);
                self.hud.announce(Ok(["Flying", "Walking", "Orbiting"][mode as usize].to_owned()));
            }
            Action::PassThrough => {
                self.controls.pilot.passes_through ^= true;
                let does =
                    if self.controls.pilot.passes_through { "passes through" } else { "stops at" };
                self.hud.announce(Ok(format!("Flight {does} solids")));
            }
            Action::Home => {
                let size = self.size().max(UVec2::ONE);
                self.controls.pilot.go_home(&mut self.session, size);
            }
            Action::Pose(steps) => self.reopen(steps),
            Action::Compare => self.hud.toggle_comparison(&self.session),
            Action::NextBrush => self.tool.next_brush(),
            Action::Change(change) => {
                let mut options = self.session.options();
                change(&mut options);
                self.session.set_options(options);
            }
            Action::Tool(action) => self.use_tool(action),
            Action::Resize(steps) => self.tool.resize(steps),
            Action::Material(place) => self.tool.choose(place),
            Action::Inject(key) => self.inject(key),
        }
    }

    /// For the tests: what `xdotool` cannot make happen, or see.
    fn inject(&mut self, key: KeyCode) {
        let gpu = self.session.renderer().gpu();
        match key {
            _ if std::env::var_os("BITVOX_TEST_KEYS").is_none() => {}
            KeyCode::F6 => self.open_file(Path::new("dropped.vox")),
            KeyCode::F7 => gpu.inject(Fault::OutOfMemory),
            KeyCode::F8 => gpu.device.destroy(),
            KeyCode::F9 => self.session.world().inject_panic(),
            _ => self.overlay.list_widgets(),
        }
    }

    fn save_screenshot(&mut self) -> Result<PathBuf> {
        let mut names = (1..).map(|number| PathBuf::from(format!("bitvox-{number:03}.png")));
        let path = names.find(|path| !path.exists()).expect("the numbers never end");
        ensure!(self.display.is_some(), "the graphics device is being restarted");
        let picture = self
            .session
            .picture(&Canvas::new(self.session.renderer().gpu(), self.size().max(UVec2::ONE)))?;
        let has_alpha = self.session.options().settings.background == Background::None;
        log::info!("camera {:?}", self.session.camera());
        let written = Replacement::new(&path).and_then(|file| {
            file.write(|out| {
                let mut film = Film::new(out, picture.size, has_alpha, None)?;
                film.add(&picture)?;
                film.finish()
            })
        });
        written.with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }
}
