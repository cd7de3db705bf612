//! The application on a canvas: starting it, and drawing its frames.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use anyhow::{Error, Result};
use bitvox::internal::{
    Acquired, Address, App, Cancelled, Display, Environment, GpuFault, HudLevel, Output, Pin,
    RemotePool, Scene, SceneLocation, Setup, Viewer, decode_message,
};
use glam::{UVec2, Vec2};
use serde::Deserialize;
use wasm_bindgen::prelude::*;
use web_time::Instant;

use crate::browser::Browser;
use crate::files::UserFiles;
use crate::screen::Screen;
use crate::scripts::{ScriptHost, js_error};

/// The most frames that may be submitted and not yet drawn. More would queue up on a slow device,
/// and show the user's input late.
const MAX_FRAMES_IN_FLIGHT: u32 = 2;
/// The most workers that build chunks. Each needs memory for its own copy of the scene.
const MAX_BUILDERS: usize = 4;

/// The canvas as the page has laid it out, and the input devices that the page has.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Layout {
    /// The size of the canvas, in CSS pixels.
    pub size: Vec2,
    /// The number of canvas pixels per CSS pixel.
    pub ratio: f32,
    pub has_touch: bool,
    /// Whether the browser lets the page capture the mouse.
    pub can_lock_pointer: bool,
}

impl Layout {
    /// The size of a frame in pixels, within the device's limit.
    fn frame_size(self, display: &Display) -> UVec2 {
        display.gpu.clamp_size((self.size * self.ratio).round().as_uvec2()).max(UVec2::ONE)
    }

    pub fn environment(self) -> Environment {
        let Self { size, has_touch, can_lock_pointer, .. } = self;
        Environment { size: size.max(Vec2::ONE), has_touch, can_capture_mouse: can_lock_pointer }
    }
}

/// What `page/view.js` starts the application with.
#[derive(Deserialize)]
struct Launch {
    /// The page's address without its query, and the query without its `?`.
    address: String,
    query: String,
    layout: Layout,
    cores: usize,
    /// The path of the site's index, if the page is a published site.
    site: Option<PathBuf>,
}

/// The application in a web page. `page/view.js` calls its methods.
#[wasm_bindgen]
pub struct Page {
    pub(crate) app: App<Browser>,
    pub(crate) screen: Screen,
    pub(crate) layout: Layout,
    /// Whether the view has needed no frame since the last one.
    pub(crate) is_at_rest: bool,
    /// How many frames have been submitted to the current device.
    frames_submitted: u32,
    /// How many of the submitted frames the device has finished.
    pub(crate) frames_drawn: Arc<AtomicU32>,
}

#[wasm_bindgen]
impl Page {
    /// Opens the first scene. `launch` is a [`Launch`] as JSON.
    #[wasm_bindgen(constructor)]
    pub fn new(scripts: ScriptHost, screen: Screen, launch: &str) -> Result<Self, JsError> {
        let Launch { address, query, layout, cores, site } = serde_json::from_str(launch)?;
        let Address { mut request, setup, stance, pin, threads, is_hud_hidden, mut problems } =
            Address::from_query(&query);
        let is_visitor = site.is_some();
        if let Some(index) = site {
            request.location = SceneLocation::File(index);
        }
        request.files = Some(Arc::new(UserFiles::default()));
        let scene = match Scene::open(&request) {
            Ok(scene) => scene,
            Err(error) => {
                // The address may name a dimension, a frame or a box that the scene does not have.
                problems.push(format!("Some of the address is ignored: {}", error.root_cause()));
                request = request.for_location(request.location.clone());
                Scene::open(&request).map_err(js_error)?
            }
        };
        let setup = Setup { size: layout.frame_size(&screen.display), ..setup };
        let gpu = screen.display.gpu.clone();
        let mut viewer = Viewer::new(gpu, scene.into_view_only(), setup).map_err(js_error)?;
        viewer.resume(stance);
        viewer.pin = pin.map(|voxel| Pin { voxel, name: String::new() });
        viewer.notices.set_errors(problems.into_iter().map(Error::msg));

        let builder_count = threads.unwrap_or(cores.saturating_sub(1).max(2)).min(MAX_BUILDERS);
        let browser = Browser {
            scripts,
            files: UserFiles::default(),
            builders: RemotePool::new(builder_count),
            builder_count,
            address,
            is_mouse_captured: false,
            first_complete_frame: None,
        };
        let mut app = App::new(browser, viewer, request, layout.environment());
        app.is_visitor = is_visitor;
        if is_hud_hidden {
            app.hud = HudLevel::Hidden;
        }
        let mut page = Self {
            app,
            screen,
            layout,
            is_at_rest: false,
            frames_submitted: 0,
            frames_drawn: Arc::default(),
        };
        page.stream()?;
        Ok(page)
    }

    /// Carries on with another device, and shows `message`. The camera and the settings stay.
    #[wasm_bindgen(js_name = replaceScreen)]
    pub fn replace_screen(&mut self, screen: Screen, message: String) -> Result<(), JsError> {
        let viewer = &mut self.app.viewer;
        if let Err(GpuFault::OutOfMemory) = self.screen.display.gpu.check() {
            viewer.reduce_memory_use();
        }
        viewer.session.replace_gpu(screen.display.gpu.clone());
        if screen.display.gpu.capabilities != self.screen.display.gpu.capabilities {
            // The meshes that are being built may be in a form that the new device cannot draw.
            viewer.session.restart_world().map_err(js_error)?;
        }
        viewer.notices.announce(message);
        self.screen = screen;
        self.frames_submitted = 0;
        self.frames_drawn = Arc::default();
        self.app.host.first_complete_frame = None;
        Ok(())
    }

    /// Why the device has rejected a command, if it has. A new device of the same graphics API would
    /// reject it too.
    #[wasm_bindgen(js_name = validationError)]
    pub fn validation_error(&self) -> Option<String> {
        match self.screen.display.gpu.check() {
            Err(GpuFault::Invalid(cause)) => Some(cause),
            _ => None,
        }
    }

    /// Takes in a reply from the chunk builder with this index, and hands out more work.
    pub fn receive(&mut self, builder: usize, reply: &[u8]) {
        self.app.host.builders.receive(builder, reply);
        self.dispatch_to_builders();
    }

    /// Streams chunks between frames, so that slow frames do not hold the loading up.
    pub fn stream(&mut self) -> Result<(), JsError> {
        if self.screen.display.gpu.check().is_ok() {
            self.app.viewer.session.stream().map_err(js_error)?;
            self.dispatch_to_builders();
        }
        Ok(())
    }

    /// Draws a frame, unless the view is at rest or too many frames are in flight. Returns false if the
    /// device must be replaced.
    pub fn frame(&mut self) -> Result<bool, JsError> {
        if self.screen.display.gpu.finish().is_err() {
            return Ok(false);
        }
        // The page counts as ready once a frame has followed the first complete one.
        if self.app.host.first_complete_frame.is_none_or(|first| first == self.frames_submitted) {
            self.app.wake();
        }
        self.is_at_rest = !self.app.needs_frame();
        let in_flight = self.frames_submitted - self.frames_drawn.load(Ordering::Relaxed);
        if self.is_at_rest || in_flight >= MAX_FRAMES_IN_FLIGHT {
            return Ok(true);
        }
        let size = self.layout.frame_size(&self.screen.display);
        match self.screen.display.acquire(size, true) {
            Acquired::Draw(texture) => {
                self.draw(&texture.texture).map_err(js_error)?;
                self.screen.display.gpu.queue.present(texture);
                let number = self.frames_submitted;
                let makes_ready = self.app.host.first_complete_frame == Some(number - 1);
                self.screen.check_frame(number, makes_ready);
                Ok(true)
            }
            Acquired::Skip => Ok(true),
            Acquired::Rebuild => Ok(false),
        }
    }

    /// Shows the encoded progress that the job's worker has sent.
    #[wasm_bindgen(js_name = showJobProgress)]
    pub fn show_job_progress(&mut self, progress: &[u8]) {
        self.app.show_job_progress(decode_message(progress));
    }

    /// Shows the message or the error with which the job has ended.
    #[wasm_bindgen(js_name = finishJob)]
    pub fn finish_job(&mut self, succeeded: bool, text: String) {
        self.app.finish_job(if succeeded { Ok(text) } else { Err(Error::msg(text)) });
    }

    /// Ends the job whose worker the scripts have stopped.
    #[wasm_bindgen(js_name = finishCancelledJob)]
    pub fn finish_cancelled_job(&mut self) {
        self.app.finish_job(Err(Cancelled.into()));
    }
}

impl Page {
    /// Sends the chunk builders as much work as they have room for.
    fn dispatch_to_builders(&mut self) {
        let browser = &mut self.app.host;
        self.app.viewer.session.relay(&mut browser.builders);
        for (builder, message) in browser.builders.take_messages() {
            browser.scripts.send_to_builder(builder, message);
        }
    }

    fn draw(&mut self, texture: &wgpu::Texture) -> Result<()> {
        let start = Instant::now();
        let size = UVec2::new(texture.width(), texture.height());
        self.app.begin_frame(size)?;
        self.dispatch_to_builders();
        let view = texture.create_view(&Default::default());
        self.app
            .viewer
            .session
            .draw(Output { view: &view, format: texture.format(), size }, |_| {});
        self.app.end_frame(start.elapsed());
        self.count_frame();
        Ok(())
    }

    /// Numbers the frame that was just submitted, and notes whether it shows the complete view.
    fn count_frame(&mut self) {
        self.frames_submitted += 1;
        let number = self.frames_submitted;
        let drawn = self.frames_drawn.clone();
        let queue = &self.screen.display.gpu.queue;
        queue.on_submitted_work_done(move || drawn.store(number, Ordering::Relaxed));

        let session = &self.app.viewer.session;
        if session.is_complete() && session.is_full_size() {
            self.app.host.first_complete_frame.get_or_insert(number);
        } else {
            self.app.host.first_complete_frame = None;
        }
    }
}
