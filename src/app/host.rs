//! What the application needs from the window or the web page that it runs in.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::opening::{OpenOutcome, OpenTask, Transition};
use crate::jobs::JobSpec;
use crate::scene::SceneRequest;
use crate::viewer::{Preferences, Viewer};

/// The kind of host. A few messages and key bindings differ between the two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Platform {
    /// A native window.
    Desktop,
    /// A canvas in a web page.
    Web,
}

/// What a dialog lets the user choose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
#[expect(missing_docs, reason = "the names say it")]
pub enum FileKind {
    File,
    Folder,
}

/// The platform's side of an [`App`](super::App). Some methods have a default, because a web page
/// leaves those tasks to the browser or to its scripts.
pub trait Host {
    /// The kind of this host.
    const PLATFORM: Platform;

    /// Runs a task that opens a scene, and abandons any earlier task. A host that runs the task at
    /// once returns the outcome. A host that runs it in the background returns `None`, and later
    /// calls [`App::finish_opening`](super::App::finish_opening).
    fn open_scene(&mut self, task: OpenTask) -> Option<OpenOutcome>;

    /// Called when the viewer starts to display the scene of `request`. It is called for the first
    /// scene too.
    fn scene_shown(&mut self, transition: Transition, request: &SceneRequest, viewer: &mut Viewer);

    /// Starts a job in the background. The host then calls
    /// [`App::show_job_progress`](super::App::show_job_progress) and
    /// [`App::finish_job`](super::App::finish_job).
    fn start_job(&mut self, job: JobSpec, viewer: &Viewer);

    /// Stops the running job, which then ends with the error [`Cancelled`](crate::jobs::Cancelled).
    fn cancel_job(&mut self);

    /// Puts text on the clipboard.
    fn write_clipboard(&mut self, text: String);

    /// Whether the mouse is captured, and so turns the camera.
    fn is_mouse_captured(&self) -> bool;

    /// Releases the captured mouse.
    fn release_mouse(&mut self);

    /// Captures the mouse.
    fn capture_mouse(&mut self) {}

    /// The text on the clipboard, if there is any.
    fn read_clipboard(&mut self) -> Option<String> {
        None
    }

    /// The address of this page with a query, or `None` if the host is no page.
    fn link(&self, _query: &str) -> Option<String> {
        None
    }

    /// Whether a scene is being opened in the background.
    fn is_opening(&self) -> bool {
        false
    }

    /// Drops a replaced scene. That can be slow, so a host with threads does it on a background
    /// thread.
    fn dispose(&mut self, _old_scene: impl Send + 'static) {}

    /// Lets the user choose a file or a folder to open.
    fn choose_files(&mut self, _kind: FileKind) -> Result<()> {
        Ok(())
    }

    /// Asks where to save a file, and returns whether it is asking. The host then calls
    /// [`App::finish_asking_where_to_save`](super::App::finish_asking_where_to_save). A host that does not
    /// ask saves under the `suggested` name.
    fn ask_where_to_save(&mut self, _suggested: &Path) -> bool {
        false
    }

    /// Stores whatever differs between two versions of the user's preferences.
    fn save_preferences(&mut self, _before: Preferences, _after: &Preferences) {}

    /// Stores the list of recent files.
    fn save_recent_files(&mut self, _files: &[PathBuf]) {}

    /// Goes back in the browser's history, and returns whether there is such a thing.
    fn go_back_in_history(&mut self) -> bool {
        false
    }

    /// Saves the current picture to a file.
    fn save_screenshot(&mut self, _viewer: &mut Viewer) {}

    /// Enters or leaves full screen.
    fn toggle_full_screen(&mut self) {}

    /// Ends the application.
    fn quit(&mut self, _viewer: &mut Viewer) {}
}
