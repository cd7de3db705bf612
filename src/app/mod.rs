//! The interactive application, shared by the desktop window and the web page.
//!
//! [`App`] turns keys, clicks and controls into scene changes, camera moves and jobs, and describes the
//! [`Interface`] to show. A [`Host`] does what depends on the platform: threads, the clipboard, dialogs
//! and the mouse. The host also owns the event loop, and draws the frames and the interface.
//!
//! | File | Contents |
//! |---|---|
//! | `actions`, `perform` | the table of everything that a key or a button can do, and doing it |
//! | `keyboard`, `pointer` | keys, the mouse and fingers |
//! | `interface` | the toolbar, the panels, and what is drawn over the scene |
//! | `scenes`, `opening`, `history` | changing the scene, and going back |
//! | `places`, `destination` | going to coordinates and links |
//! | `exporting` | the job that the Export panel starts |
//! | `host` | what a platform provides |

mod actions;
mod destination;
mod exporting;
mod history;
mod host;
pub mod interface;
mod keyboard;
mod opening;
mod perform;
mod places;
mod pointer;
mod scenes;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use glam::{UVec2, Vec2};
use web_time::Instant;

pub use self::actions::{Action, key_table};
use self::exporting::Exporting;
use self::history::History;
pub use self::host::{FileKind, Host, Platform};
use self::interface::InterfaceState;
pub use self::interface::{HudLevel, Interface};
pub use self::keyboard::{KeyInput, Keyboard, Modifiers};
pub use self::opening::{OpenOutcome, OpenTask, Transition};
pub use self::pointer::FingerPhase;
use self::pointer::Pointer;
use crate::scene::SceneRequest;
use crate::viewer::{Controls, Viewer};

/// How many frames are drawn after any input, even if the view is at rest. Panels take a few frames to
/// find their sizes.
const FRAMES_AFTER_INPUT: u8 = 3;

/// The screen and the input devices, which the host keeps up to date.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Environment {
    /// The size of the view, in logical pixels.
    pub size: Vec2,
    /// Whether the user has a touch screen.
    pub has_touch: bool,
    /// Whether the host can capture the mouse.
    pub can_capture_mouse: bool,
}

/// A viewer, its interface and its input state, and the host that it runs in.
pub struct App<H> {
    /// The window or the web page.
    pub host: H,
    /// The scene, the camera and the tools.
    pub viewer: Viewer,
    /// The modifier keys, and what key presses have revealed of the keyboard layout.
    pub keyboard: Keyboard,
    /// The held keys and buttons that move the camera.
    pub controls: Controls,
    /// The screen and the input devices.
    pub environment: Environment,
    /// How much of the interface is visible.
    pub hud: HudLevel,
    /// Whether the user is the visitor of a published site, who can open no other scene.
    pub is_visitor: bool,
    /// The files that have been opened, the latest first.
    pub recent_files: Vec<PathBuf>,
    /// The request that opened the current scene.
    request: SceneRequest,
    /// The index of the pose that is being opened. The next key press that changes the pose counts
    /// from this index.
    pending_pose: Option<usize>,
    history: History,
    pointer: Pointer,
    exporting: Exporting,
    state: InterfaceState,
    /// How many more frames to draw for the sake of the latest input.
    frames_owed: u8,
    /// The start of the clock that animates water and clouds.
    started: Instant,
}

impl<H: Host> App<H> {
    /// Creates the application from a viewer whose scene was opened by `request`.
    pub fn new(host: H, viewer: Viewer, request: SceneRequest, environment: Environment) -> Self {
        let mut app = Self {
            host,
            keyboard: Keyboard::default(),
            controls: Controls::new(H::PLATFORM == Platform::Web),
            environment,
            hud: HudLevel::default(),
            is_visitor: false,
            recent_files: Vec::new(),
            history: History::new(&request, &viewer),
            request,
            viewer,
            pending_pose: None,
            pointer: Pointer::default(),
            exporting: Exporting::default(),
            state: InterfaceState::default(),
            frames_owed: FRAMES_AFTER_INPUT,
            started: Instant::now(),
        };
        app.host.scene_shown(Transition::NewScene, &app.request, &mut app.viewer);
        app
    }

    /// The request that opened the current scene.
    pub fn request(&self) -> &SceneRequest {
        &self.request
    }

    /// The title of the window or the tab. A published site goes by its own name alone.
    pub fn title(&self) -> String {
        let scene = self.viewer.session.scene();
        scene.name.clone().filter(|_| self.is_visitor).unwrap_or_else(|| scene.title())
    }

    /// Makes the next few frames needed. The host calls this for anything that may change the picture.
    pub fn wake(&mut self) {
        self.frames_owed = FRAMES_AFTER_INPUT;
    }

    /// Whether the host should draw a frame now. A model or a map that is at rest needs none.
    pub fn needs_frame(&mut self) -> bool {
        if self.viewer.notices.expire() || self.state.expire() {
            self.wake();
        }
        let is_needed =
            self.frames_owed > 0 || self.controls.is_active() || !self.viewer.is_at_rest();
        if !is_needed {
            self.viewer.skip_frame();
        }
        is_needed
    }

    /// Moves the camera and streams chunks, for a frame of `size` pixels.
    pub fn begin_frame(&mut self, size: UVec2) -> Result<()> {
        self.controls.advance(&mut self.viewer);
        let had_selection = self.viewer.selection.bounds().is_some();
        // Changing the crop reloads every chunk, so wait until the user has finished dragging.
        if !self.pointer.is_dragging_face() {
            let selection = &self.viewer.selection;
            self.viewer.choices.cut = selection.bounds().filter(|_| selection.crops_view);
        }
        if self.viewer.is_loading() {
            self.wake();
        }
        self.viewer.mesher_table.is_open = self.state.shows_mesher_table();
        self.viewer.begin_frame(size, self.started.elapsed().as_secs_f32())?;
        if !had_selection && self.viewer.selection.bounds().is_some() {
            self.free_mouse();
        }
        self.follow_camera_mode();
        self.follow_aim();
        Ok(())
    }

    /// Records a frame that has been presented. `cpu` is the time that it took on this thread.
    pub fn end_frame(&mut self, cpu: Duration) {
        self.viewer.end_frame(cpu);
        self.frames_owed = self.frames_owed.saturating_sub(1);
    }
}
