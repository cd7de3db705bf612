//! A model that is being shown, and the file that it came from.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, SystemTime};

use super::cli::Selection;
use crate::model::{Levels, Model, Showcase};

/// How often a file is looked at.
const POLL: Duration = Duration::from_millis(150);

/// What tells one version of a file from the next.
pub(super) type Stamp = Option<(SystemTime, u64)>;

pub(super) fn stamp(path: &Path) -> Stamp {
    let facts = path.metadata().ok()?;
    Some((facts.modified().ok()?, facts.len()))
}

/// A model that is being shown.
pub struct Exhibit {
    pub(super) name: String,
    pub(super) levels: Arc<Levels>,
    pub(super) showcase: Showcase,
    pub(super) path: PathBuf,
    pub(super) selection: Selection,
    /// From before the file was read.
    pub(super) stamp: Stamp,
}

impl Exhibit {
    pub(super) fn model(&self) -> &Model {
        self.levels.model()
    }

    /// The place of its pose among the file's.
    pub(super) fn pose(&self) -> usize {
        self.model()
            .poses()
            .partition_point(|&first| first <= self.selection.frame.unwrap_or(0))
            .saturating_sub(1)
    }
}

/// Looks at a file from a thread of its own, until it is dropped.
pub(super) struct Watcher {
    changes: Receiver<()>,
    _alive: Sender<()>,
}

impl Watcher {
    pub fn start(exhibit: &Exhibit) -> std::io::Result<Self> {
        let ((sender, changes), (_alive, life)) = (channel(), channel());
        let (path, mut told, mut last) = (exhibit.path.clone(), exhibit.stamp, exhibit.stamp);
        std::thread::Builder::new().name("watcher".to_owned()).spawn(move || {
            while life.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                // A file that is being written or replaced is left until it stays the same.
                let now = stamp(&path);
                if std::mem::replace(&mut last, now) == now
                    && now.is_some()
                    && std::mem::replace(&mut told, now) != now
                {
                    _ = sender.send(());
                }
            }
        })?;
        Ok(Self { changes, _alive })
    }

    pub fn has_changed(&self) -> bool {
        self.changes.try_iter().count() > 0
    }
}
