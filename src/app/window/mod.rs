//! The window: winit's event loop, and one frame for each redraw.

mod controls;
mod display;
mod keys;
mod pointer;
mod running;

use std::time::Instant;

use anyhow::{Context, Error, Result};
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

pub(super) use self::controls::Controls;
pub(super) use self::keys::HELP;
use self::running::Running;
use super::cli::SceneFlags;

pub(super) fn run(flags: SceneFlags) -> Result<()> {
    let event_loop = EventLoop::new().map_err(|error| {
        log::info!("{error}");
        Error::msg(
            "cannot open a window, because there is no display. `bitvox screenshot OUT.png` and \
             `bitvox fly` need none",
        )
    })?;
    let mut app = App { flags, running: None, outcome: Ok(()) };
    event_loop.run_app(&mut app).context("the connection to the display failed")?;
    app.outcome
}

struct App {
    flags: SceneFlags,
    running: Option<Running>,
    outcome: Result<()>,
}

impl App {
    fn end_on_error(&mut self, event_loop: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() && self.outcome.is_ok() {
            self.outcome = outcome;
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.running.is_none() {
            let started =
                Running::new(event_loop, &self.flags).map(|running| self.running = Some(running));
            self.end_on_error(event_loop, started);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let Some(running) = self.running.as_mut().filter(|_| !event_loop.exiting()) {
            let outcome = running.handle(event_loop, event);
            self.end_on_error(event_loop, outcome);
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (Some(running), DeviceEvent::MouseMotion { delta }) = (&mut self.running, event) {
            running.mouse_moved(delta.into());
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let pause = self.running.as_mut().and_then(|running| running.schedule(Instant::now()));
        event_loop.set_control_flow(pause.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    /// The surface must go before the connection to the display does.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.running = None;
    }
}
