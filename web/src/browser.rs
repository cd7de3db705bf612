//! The web page as the host of the application, and the scripts' calls that change the scene.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Error, ensure};
use bitvox::internal::{
    FileSystem, Host, JobSpec, Markers, OpenOutcome, OpenTask, Platform, RemotePool, Scene,
    SceneLocation, SceneRequest, Transition, Viewer, encode_message,
};
use wasm_bindgen::prelude::*;

use crate::files::{UserFiles, encode_scene, forget_cached_files};
use crate::page::Page;
use crate::scripts::ScriptHost;

/// The page's scripts, the user's files, and the workers that build the scene's chunks.
pub(crate) struct Browser {
    pub scripts: ScriptHost,
    pub files: UserFiles,
    /// The tasks that the chunk builders have been given, and their replies.
    pub builders: RemotePool,
    pub builder_count: usize,
    /// The page's address, without its query.
    pub address: String,
    pub is_mouse_captured: bool,
    /// The number of the first frame that showed the complete view. It is reset when the view stops
    /// being complete.
    pub first_complete_frame: Option<u32>,
}

impl Host for Browser {
    const PLATFORM: Platform = Platform::Web;

    /// The viewer runs in a worker, so opening a scene synchronously does not block the page.
    fn open_scene(&mut self, task: OpenTask) -> Option<OpenOutcome> {
        // The new builders will read the files afresh. If one has changed, that must show here, while the
        // current scene can still stay.
        forget_cached_files();
        Some(task.run(|request, _| {
            ensure!(
                request.path() != Some(Path::new("level.dat")),
                "a page cannot see the files beside a level.dat. Open the world's folder, or its zip"
            );
            Ok(Scene::open(request)?.into_view_only())
        }))
    }

    fn scene_shown(&mut self, _: Transition, request: &SceneRequest, _: &mut Viewer) {
        self.builders = RemotePool::new(self.builder_count);
        self.first_complete_frame = None;
        self.scripts.start_builders(encode_scene(request, &self.files), self.builder_count);
    }

    fn start_job(&mut self, job: JobSpec, _: &Viewer) {
        self.scripts.start_job(encode_message(&(&job, &self.files)));
    }

    fn cancel_job(&mut self) {
        self.scripts.cancel_job();
    }

    fn write_clipboard(&mut self, text: String) {
        self.scripts.copy(&text);
    }

    fn is_mouse_captured(&self) -> bool {
        self.is_mouse_captured
    }

    fn release_mouse(&mut self) {
        self.is_mouse_captured = false;
        self.scripts.release_mouse();
    }

    fn link(&self, query: &str) -> Option<String> {
        Some(format!("{}?{query}", self.address))
    }

    fn go_back_in_history(&mut self) -> bool {
        self.scripts.go_back();
        true
    }
}

#[wasm_bindgen]
impl Page {
    /// Adds the files that the JSON in `files` lists. Then goes through the `dropped` files and
    /// folders: applies each resource pack, and shows the last scene that opens.
    pub fn open(&mut self, files: &str, dropped: Vec<String>) -> Result<(), JsError> {
        let app = &mut self.app;
        let files = app.host.files.merged_with(serde_json::from_str(files)?);
        let file_system: Arc<dyn FileSystem> = Arc::new(files.clone());
        let base = SceneRequest { files: Some(file_system.clone()), ..app.request().clone() };
        let previous_files = std::mem::replace(&mut app.host.files, files);
        app.open_files(dropped.into_iter().map(PathBuf::from).collect(), base);
        // If nothing opened, restore the current scene's files. New files with the same names may
        // have replaced them.
        if !app.request().files.as_ref().is_some_and(|used| Arc::ptr_eq(used, &file_system)) {
            app.host.files = previous_files;
        }
        Ok(())
    }

    /// Reads the published site again from the index at a path, and keeps the view. If that fails,
    /// it throws the error, and the current scene stays.
    #[wasm_bindgen(js_name = reopenSite)]
    pub fn reopen_site(&mut self, index: String) -> Result<(), JsError> {
        let app = &mut self.app;
        let location = SceneLocation::File(index.into());
        app.reload(SceneRequest { location, ..app.request().clone() });
        // The scripts decide whether the user sees this error.
        app.viewer.notices.take_errors().pop().map_or(Ok(()), |error| Err(JsError::new(&error)))
    }

    /// Shows the markers in the text of a site's file. If the text is bad, the last markers stay.
    #[wasm_bindgen(js_name = showMarkers)]
    pub fn show_markers(&mut self, text: &str) {
        self.app.viewer.markers.update(&Markers::parse(text));
        self.app.wake();
    }

    /// Shows an error from the scripts, until the user dismisses it.
    #[wasm_bindgen(js_name = showProblem)]
    pub fn show_problem(&mut self, text: String) {
        self.app.viewer.notices.set_errors([Error::msg(text)]);
        self.app.wake();
    }
}
