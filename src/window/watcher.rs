//! Noticing that a file has been saved.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher as _};
use parking_lot::Mutex;

/// A file that is being written or replaced is left until it has stayed the same for so long.
const QUIET: Duration = Duration::from_millis(150);

/// Watches one file, until it is dropped.
pub(super) struct Watcher {
    changed: Arc<Mutex<Option<Instant>>>,
    _events: RecommendedWatcher,
}

impl Watcher {
    /// Editors save by renaming a new file over the old one, so it is the folder that is watched.
    pub fn start(path: &Path) -> notify::Result<Self> {
        let (path, changed) = (path.canonicalize()?, Arc::new(Mutex::new(None)));
        let (file, time) = (path.clone(), changed.clone());
        let mut events = notify::recommended_watcher(move |event: notify::Result<Event>| {
            let is_it = |path: &std::path::PathBuf| path.file_name() == file.file_name();
            if event.is_ok_and(|event| !event.kind.is_access() && event.paths.iter().any(is_it)) {
                *time.lock() = file.exists().then(Instant::now);
            }
        })?;
        events.watch(path.parent().unwrap_or(&path), RecursiveMode::NonRecursive)?;
        Ok(Self { changed, _events: events })
    }

    pub fn has_changed(&self) -> bool {
        self.changed.lock().take_if(|time| time.elapsed() >= QUIET).is_some()
    }
}
