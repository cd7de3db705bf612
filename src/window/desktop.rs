//! The desktop window as the host of the application.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use bitvox_core::files::AtomicFile;
use glam::UVec2;
use winit::window::{Fullscreen, Window};

use super::dialog::FileDialog;
use super::jobs::JobRunner;
use super::marker_file::MarkerSource;
use super::opener::SceneOpener;
use super::overlay::Overlay;
use super::pointer::Pointer;
use super::recent;
use super::settings::SettingsWriter;
use super::watcher::FileWatcher;
use crate::app::{FileKind, Host, OpenOutcome, OpenTask, Platform, Transition};
use crate::jobs::JobSpec;
use crate::render::{Background, Canvas, Display, ImageEncoder};
use crate::scene::{SaveOutcome, SceneRequest};
use crate::stream::WorkerSettings;
use crate::viewer::{Preferences, Viewer};

/// The window, its surface, and its background threads.
pub(super) struct Desktop {
    /// The surface and the device. It is `None` only while it is being replaced, since a window can
    /// have one surface at a time.
    pub display: Option<Display>,
    pub overlay: Overlay,
    pub pointer: Pointer,
    pub settings: SettingsWriter,
    pub markers: MarkerSource,
    pub opener: SceneOpener,
    /// Watches the current scene's file.
    pub watcher: Option<FileWatcher>,
    /// The file watcher for the next scene, or the error from starting that watcher.
    pub next_watcher: Option<Result<FileWatcher>>,
    pub dialog: Option<FileDialog>,
    pub jobs: JobRunner,
    /// Where the edits were saved. It is set once the user has quit and saving has succeeded.
    pub saved_on_quit: Option<SaveOutcome>,
    /// Whether the view was complete in the last frame.
    pub was_complete: bool,
    pub window: Arc<Window>,
}

/// The size of a window's contents, in physical pixels.
pub(super) fn inner_size(window: &Window) -> UVec2 {
    <[u32; 2]>::from(window.inner_size()).into()
}

impl Desktop {
    /// The size of a frame in pixels: the window's size, clamped to the device's limit.
    pub fn frame_size(&self, viewer: &Viewer) -> UVec2 {
        viewer.session.renderer().gpu().clamp_size(inner_size(&self.window))
    }

    /// Writes the picture, without the interface, to the first unused `bitvox-NNN.png`.
    fn write_screenshot(&self, viewer: &mut Viewer) -> Result<PathBuf> {
        let mut paths = (1..).map(|number| PathBuf::from(format!("bitvox-{number:03}.png")));
        let path = paths.find(|path| !path.exists()).expect("the numbers never end");
        ensure!(self.display.is_some(), "the graphics device is being restarted");
        let size = self.frame_size(viewer).max(UVec2::ONE);
        let session = &mut viewer.session;
        let canvas = Canvas::new(session.renderer().gpu(), size);
        let picture = session.picture(&canvas)?;
        let has_alpha = session.options().settings.background == Background::None;
        log::info!("camera {:?}", session.camera());
        AtomicFile::new(&path)
            .and_then(|file| file.write(|out| ImageEncoder::write_png(out, &picture, has_alpha)))
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }
}

impl Host for Desktop {
    const PLATFORM: Platform = Platform::Desktop;

    fn open_scene(&mut self, task: OpenTask) -> Option<OpenOutcome> {
        self.opener.open(task);
        None
    }

    fn is_opening(&self) -> bool {
        self.opener.is_busy()
    }

    fn dispose(&mut self, old_scene: impl Send + 'static) {
        self.opener.dispose(old_scene);
    }

    fn scene_shown(&mut self, transition: Transition, request: &SceneRequest, viewer: &mut Viewer) {
        self.was_complete = false;
        if transition == Transition::KeepView {
            return;
        }
        self.window.set_title(&viewer.session.scene().title());
        self.opener.dispose(self.watcher.take());
        match self.next_watcher.take() {
            Some(Ok(watcher)) => self.watcher = Some(watcher),
            Some(Err(error)) => viewer.notices.set_errors([error]),
            None => {}
        }
        self.markers.follow_scene(request, viewer);
    }

    fn start_job(&mut self, mut job: JobSpec, viewer: &Viewer) {
        let scene = viewer.session.scene();
        // The window has its world file locked, and may have edits that are not in that file yet.
        job.scene_mut().edits = scene.editor.as_ref().map(|editor| editor.edits.clone());
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        let workers = WorkerSettings { threads, instructions: Default::default() };
        self.jobs.start(Box::new(move |monitor| job.run(workers, monitor)), viewer);
    }

    fn cancel_job(&mut self) {
        self.jobs.cancel();
    }

    fn write_clipboard(&mut self, text: String) {
        self.overlay.write_clipboard(text);
    }

    fn read_clipboard(&mut self) -> Option<String> {
        self.overlay.read_clipboard()
    }

    fn is_mouse_captured(&self) -> bool {
        self.pointer.is_captured()
    }

    fn capture_mouse(&mut self) {
        self.pointer.capture(&self.window);
    }

    fn release_mouse(&mut self) {
        self.pointer.release(&self.window);
    }

    fn choose_files(&mut self, kind: FileKind) -> Result<()> {
        if self.dialog.is_none() {
            self.dialog = Some(FileDialog::open(&self.window, kind)?);
        }
        Ok(())
    }

    fn ask_where_to_save(&mut self, suggested: &Path) -> bool {
        if !self.dialog.as_ref().is_some_and(|dialog| dialog.is_for_saving) {
            self.dialog = FileDialog::save(&self.window, suggested).ok();
        }
        self.dialog.is_some()
    }

    fn save_preferences(&mut self, before: Preferences, after: &Preferences) {
        self.settings.save_change(before, after);
    }

    fn save_recent_files(&mut self, files: &[PathBuf]) {
        let files = files.to_vec();
        self.opener.send(move || recent::save(&files));
    }

    fn save_screenshot(&mut self, viewer: &mut Viewer) {
        match self.write_screenshot(viewer) {
            Ok(path) => viewer.notices.announce(format!("Saved {}", path.display())),
            Err(error) => viewer.notices.set_errors([error]),
        }
    }

    fn toggle_full_screen(&mut self) {
        let is_windowed = self.window.fullscreen().is_none();
        self.window.set_fullscreen(is_windowed.then_some(Fullscreen::Borderless(None)));
    }

    /// The window stays open if the edits cannot be saved anywhere.
    fn quit(&mut self, viewer: &mut Viewer) {
        match viewer.session.scene().save_edits() {
            Ok(outcome) => self.saved_on_quit = Some(outcome),
            Err(error) => viewer.notices.set_errors([error]),
        }
    }
}
