//! The thread that keeps a world's file up to date.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::file::{Access, FileError, Header, Pose, WorldFile};
use super::patches::Packed;
use super::{Edits, lock};

/// How often it looks for edits.
const PERIOD: Duration = Duration::from_millis(100);
/// How long it waits after a failure.
const RETRY: Duration = Duration::from_millis(500);
/// How often a camera that has moved is saved when there is nothing else to save.
const CAMERA_PERIOD: Duration = Duration::from_secs(5);

struct Shared {
    edits: Arc<Edits>,
    path: PathBuf,
    camera: Mutex<Option<Pose>>,
    /// The camera in the file, and when it was put there. Held while saving.
    saved: Mutex<(Option<Pose>, Instant)>,
    problem: Mutex<Option<FileError>>,
}

/// Saves edits in the background. Dropping it saves once more, but only
/// [`flush`](Self::flush) can tell of a failure.
pub struct Saver {
    shared: Arc<Shared>,
    /// The thread ends when the sender is dropped.
    thread: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Saver {
    /// `path` is the file that `edits` was opened from for writing. If it has none, the first edit
    /// creates this file and its folder.
    pub fn start(edits: Arc<Edits>, path: PathBuf) -> std::io::Result<Self> {
        let saved = Mutex::new((None, Instant::now()));
        let shared = Arc::new(Shared {
            edits,
            path,
            camera: Mutex::default(),
            saved,
            problem: Mutex::default(),
        });
        let (theirs, (stop, stopped)) = (shared.clone(), channel());
        let thread = std::thread::Builder::new().name("saver".to_owned()).spawn(move || {
            let mut pause = PERIOD;
            while stopped.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                pause = if theirs.save(CAMERA_PERIOD).is_ok() { PERIOD } else { RETRY };
            }
        })?;
        Ok(Self { shared, thread: Some((stop, thread)) })
    }

    /// The file, which may not exist yet.
    pub fn path(&self) -> &Path {
        &self.shared.path
    }

    /// Whether the file exists.
    pub fn has_file(&self) -> bool {
        self.shared.edits.patches.file.get().is_some()
    }

    /// Notes the camera for the next save.
    pub fn set_camera(&self, camera: Pose) {
        *lock(&self.shared.camera) = Some(camera);
    }

    /// Why the last save failed, if it did. The edits are still in memory, and it tries again.
    pub fn problem(&self) -> Option<FileError> {
        lock(&self.shared.problem).clone()
    }

    /// Saves everything now, on this thread.
    pub fn flush(&self) -> Result<(), FileError> {
        self.shared.save(Duration::ZERO)
    }

    /// Whether some edit is only in memory.
    pub fn has_unsaved_edits(&self) -> bool {
        drop(self.shared.edits.apply_queue());
        !self.shared.edits.patches.unsaved().is_empty()
    }

    /// Writes the world to a new file, for when its own cannot be written, and says whether that
    /// is all of it. Chunks that can no longer be read are left out, so that the rest is kept.
    pub fn save_copy(&self, path: &Path) -> Result<bool, FileError> {
        let (edits, _saving) = (&self.shared.edits, lock(&self.shared.saved));
        drop(edits.apply_queue());
        let keys = edits.patches.keys();
        let packed = |&key| Some((key, edits.patches.packed(key).ok()??));
        let patches: Vec<Packed> = keys.iter().filter_map(packed).collect();
        // A file that lacks the edits would pass for a rescue.
        let written = create(path, edits.seed)?.write(self.shared.header(), &patches);
        written.inspect_err(|_| drop(std::fs::remove_file(path)))?;
        Ok(patches.len() == keys.len() && edits.check().is_ok())
    }
}

impl Drop for Saver {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.thread.take() {
            drop(stop);
            // A panic there has printed its message, and a flush does not need the thread.
            drop(thread.join());
        }
        drop(self.flush());
    }
}

/// Opens a world that has no edits. One may be there already, from a try that failed half way.
fn create(path: &Path, seed: u64) -> Result<WorldFile, FileError> {
    if !path.exists() {
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        WorldFile::create(path, seed)?;
    }
    let (file, header, keys) = WorldFile::open(path, Access::Write)?;
    if header.seed == seed && keys.is_empty() { Ok(file) } else { Err(FileError::Taken) }
}

impl Shared {
    fn header(&self) -> Header {
        Header { seed: self.edits.seed, camera: *lock(&self.camera) }
    }

    fn save(&self, camera_period: Duration) -> Result<(), FileError> {
        let mut saved = lock(&self.saved);
        // The workers apply edits only while frames are drawn, and a hidden window draws none.
        drop(self.edits.apply_queue());
        let (header, patches) = (self.header(), &self.edits.patches);
        let unsaved = patches.unsaved();
        let camera_is_due = header.camera != saved.0
            && saved.1.elapsed() >= camera_period
            && patches.file.get().is_some();
        if unsaved.is_empty() && !camera_is_due {
            return Ok(());
        }
        let outcome = self.write(header, &unsaved);
        if outcome.is_ok() {
            patches.mark_saved(&unsaved);
            *saved = (header.camera, Instant::now());
        }
        match (std::mem::replace(&mut *lock(&self.problem), outcome.clone().err()), &outcome) {
            (None, Err(error)) => log::warn!("cannot save {}: {error}", self.path.display()),
            (Some(_), Ok(())) => log::warn!("saving works again"),
            _ => {}
        }
        outcome
    }

    fn write(&self, header: Header, unsaved: &[Packed]) -> Result<(), FileError> {
        let patches = &self.edits.patches;
        patches.check()?;
        match patches.file.get() {
            Some(file) => file,
            None => {
                create(&self.path, header.seed).map(|file| patches.file.get_or_init(|| file))?
            }
        }
        .write(header, unsaved)
    }
}
