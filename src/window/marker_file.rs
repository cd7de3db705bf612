//! The file of markers that the window shows, which is read again whenever it is saved.

use std::path::{Path, PathBuf};

use super::watcher::FileWatcher;
use crate::markers::{MarkerFile, Markers, SITE_FILE};
use crate::scene::SceneRequest;
use crate::viewer::Viewer;

/// Keeps the viewer's markers up to date with the file that belongs to its scene.
pub(super) struct MarkerSource {
    /// The file that `--markers` has named, and the path of the scene that it was given with.
    named: Option<(PathBuf, Option<PathBuf>)>,
    /// The file that is shown.
    current: Option<(PathBuf, Option<FileWatcher>)>,
}

impl MarkerSource {
    pub fn new(named: Option<PathBuf>, first_scene: &SceneRequest) -> Self {
        Self {
            named: named.map(|file| (file, first_scene.path().map(Path::to_owned))),
            current: None,
        }
    }

    /// Switches to the markers of a newly shown scene: those of `--markers`, or else a site's own.
    pub fn follow_scene(&mut self, request: &SceneRequest, viewer: &mut Viewer) {
        let named = self.named.clone().filter(|(_, scene)| scene.as_deref() == request.path());
        let of_site =
            request.path().filter(|_| viewer.session.scene().is_site).map(|it| it.join(SITE_FILE));
        let file = named.map(|(file, _)| file).or(of_site.filter(|file| file.exists()));
        if file.as_ref() != self.current.as_ref().map(|(file, _)| file) {
            self.current = file.map(|file| (file.clone(), FileWatcher::start(&file).ok()));
            viewer.markers.update(&Ok(Markers::default()));
            self.read(viewer);
        }
    }

    /// Reads the file again if it has been saved, and returns whether it had been.
    pub fn poll(&self, viewer: &mut Viewer) -> bool {
        let watcher = self.current.as_ref().and_then(|(_, watcher)| watcher.as_ref());
        let has_changed = watcher.is_some_and(FileWatcher::has_changed);
        if has_changed {
            self.read(viewer);
        }
        has_changed
    }

    fn read(&self, viewer: &mut Viewer) {
        let Some((file, _)) = &self.current else { return };
        let had_error = viewer.markers.error.is_some();
        let markers = MarkerFile::read(file).map(|file| file.markers);
        viewer.markers.update(&markers);
        match markers {
            Err(error) => viewer.notices.set_errors([error]),
            Ok(_) if had_error => viewer.notices.set_errors([]),
            Ok(_) => {}
        }
        log::info!("markers read");
    }
}
