//! The desktop window: winit's event loop round an [`App`](crate::app::App).
//!
//! | File | Contents |
//! |---|---|
//! | `events`, `frame` | an open window: routing its events, and drawing its frames |
//! | `desktop` | the window as the app's host |
//! | `pointer`, `overlay` | capturing the mouse, and passing events to egui |
//! | `ui` | drawing the interface with egui |
//! | `opener`, `jobs`, `dialog` | the threads that open scenes, run jobs and wait for the file dialog |
//! | `watcher`, `marker_file` | reloading a scene or the markers when their file is saved |
//! | `settings`, `recent` | the files of settings and of recent scenes |
//! | `test_keys`, `widget_log` | hooks for the tests, in debug builds only |

mod desktop;
mod dialog;
mod events;
mod frame;
mod jobs;
mod marker_file;
mod opener;
mod overlay;
mod pointer;
mod recent;
mod settings;
#[cfg(debug_assertions)]
mod test_keys;
mod ui;
mod watcher;
#[cfg(debug_assertions)]
mod widget_log;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Error, Result};
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use self::events::OpenWindow;
use self::opener::{WatchedScene, open_and_watch};
use crate::markers::MarkerFile;
use crate::scene::{SceneLocation, SceneRequest};
use crate::signals::SignalWatcher;
use crate::viewer::Setup;

/// The longest that the event loop sleeps. A window that is hidden or at rest draws no frames, but must
/// still notice signals, saved files and finished work.
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// How the window opens.
pub struct WindowOptions {
    /// The camera and the settings. Its preferences override those in the settings file.
    pub setup: Setup,
    /// Whether the setup's size is in logical pixels, which grow with the screen's scale factor.
    pub has_logical_size: bool,
    /// Whether the interface is hidden.
    pub is_hud_hidden: bool,
    /// The file of markers to show with the first scene.
    pub markers: Option<PathBuf>,
}

/// Shows a scene in a window, and returns when the window has been closed.
pub fn run(request: SceneRequest, options: WindowOptions) -> Result<()> {
    if let Some(markers) = &options.markers {
        MarkerFile::read(markers)?;
    }
    let event_loop = EventLoop::new().map_err(|error| {
        log::info!("{error}");
        Error::msg(
            "cannot open a window, because there is no display. `bitvox screenshot OUT.png` and \
             `bitvox fly` need none",
        )
    });
    // An error in the scene is normally reported in preference to a missing display. A new world is
    // the exception: opening it creates its file, which must not happen if the window cannot open.
    let creates_file = matches!(&request.location, SceneLocation::World(path) if !path.exists());
    if creates_file && let Err(error) = event_loop {
        return Err(error);
    }
    let opened = open_and_watch(&request)?;
    if let Some(cause) = opened.scene.unused_flag(&request) {
        log::warn!("note: {cause}. The flag is kept for the next scene that is opened");
    }
    let mut handler = EventHandler {
        launch: Some(Launch { opened, request, options }),
        signals: SignalWatcher::install()?,
        window: None,
        outcome: Ok(()),
    };
    let ended = event_loop?.run_app(&mut handler).context("the connection to the display failed");
    handler.close();
    handler.outcome.and(ended)
}

/// The first scene and the options, which wait until winit allows a window to be created.
struct Launch {
    opened: WatchedScene,
    request: SceneRequest,
    options: WindowOptions,
}

struct EventHandler {
    launch: Option<Launch>,
    signals: SignalWatcher,
    window: Option<OpenWindow>,
    /// The first error, which ends the event loop.
    outcome: Result<()>,
}

impl EventHandler {
    /// Saves the edits, however the program ends. If saving fails, its error is added to `outcome`.
    fn close(&mut self) {
        let Some(window) = self.window.take() else { return };
        let Err(unsaved) = window.close() else { return };
        self.outcome = Err(match &self.outcome {
            Ok(()) => unsaved,
            Err(cause) => unsaved.context(format!("{cause:#}")),
        });
    }

    fn fail(&mut self, event_loop: &ActiveEventLoop, error: Error) {
        if self.outcome.is_ok() {
            self.outcome = Err(error);
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for EventHandler {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some(launch) = self.launch.take() else { return };
        match OpenWindow::new(event_loop, launch) {
            Ok(window) => self.window = Some(window),
            Err(error) => self.fail(event_loop, error),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if !event_loop.exiting()
            && let Some(window) = &mut self.window
            && let Err(error) = window.handle_event(event_loop, event)
        {
            self.fail(event_loop, error);
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, device: DeviceId, event: DeviceEvent) {
        if let (Some(window), DeviceEvent::MouseMotion { delta }) = (&mut self.window, event) {
            window.mouse_moved(device, delta.into());
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.signals.take().is_some() {
            event_loop.exit();
        }
        if self.window.as_ref().is_some_and(|window| window.app.host.saved_on_quit.is_some()) {
            event_loop.exit();
        }
        let retry_at = self.window.as_mut().and_then(|window| window.schedule(Instant::now()));
        let wake_at = retry_at.unwrap_or(Instant::now() + POLL_INTERVAL);
        event_loop.set_control_flow(ControlFlow::WaitUntil(wake_at));
    }

    /// Closes the window here, because its surface must be dropped before the display connection.
    fn exiting(&mut self, event_loop: &ActiveEventLoop) {
        self.close();
        // Quitting from the macOS menu ends the process as soon as this returns.
        if !event_loop.exiting()
            && let Err(error) = &self.outcome
        {
            log::error!("error: {error:#}");
        }
    }
}
