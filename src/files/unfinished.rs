//! Hidden files that are still being written.
//!
//! Each is locked for as long as it is being written. The system lifts the lock of a process that is
//! killed, which is how a later one knows that it may clear the file away.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use tempfile::NamedTempFile;

/// How the name of each begins and ends.
const AFFIXES: [&str; 2] = [".bitvox-", ".unfinished"];

/// The folder that was last cleared. Many files in a row to one folder list it once.
static CLEARED: Mutex<Option<PathBuf>> = Mutex::new(None);
/// The path of every [`Listing`].
static UNFINISHED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// For a process that is about to die: deletes every unfinished file. None is made while the
/// result is kept.
#[cfg(feature = "viewer")]
pub(crate) fn abandon_unfinished() -> impl Sized {
    let paths = UNFINISHED.lock();
    paths.iter().for_each(|path| drop(fs::remove_file(path)));
    paths
}

/// Deletes the unfinished files of a folder that nothing is writing any more.
fn clear_abandoned(folder: &Path) {
    let last = CLEARED.lock().replace(folder.to_owned());
    if last.as_deref() == Some(folder) {
        return;
    }
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_ours = |name: &str| name.starts_with(AFFIXES[0]) && name.ends_with(AFFIXES[1]);
        if entry.file_name().to_str().is_some_and(is_ours)
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Ok(file) = File::open(entry.path())
            && file.try_lock_shared().is_ok()
        {
            drop(fs::remove_file(entry.path()));
        }
    }
}

/// Makes a new file and locks it. Where there are no locks, nothing is cleared either.
fn create_locked(path: &Path) -> io::Result<File> {
    let file = File::create_new(path)?;
    // Until it is locked it passes for abandoned. If it has been cleared, another name is tried.
    if file.lock().is_ok() && !path.try_exists()? {
        return Err(ErrorKind::AlreadyExists.into());
    }
    Ok(file)
}

/// Whether a file system lacks an operation. On macOS that is ENOTSUP, which has no `ErrorKind`.
fn is_unsupported(error: &io::Error) -> bool {
    error.kind() == ErrorKind::Unsupported
        || cfg!(target_vendor = "apple") && error.raw_os_error() == Some(45)
}

/// Network shares may be unable to sync. The data has still been handed to them.
pub(crate) fn sync_if_supported(synced: io::Result<()>) -> io::Result<()> {
    synced.or_else(|error| if is_unsupported(&error) { Ok(()) } else { Err(error) })
}

/// While it lasts, a signal that ends the process deletes a file.
pub(crate) struct Listing(PathBuf);

#[cfg(feature = "viewer")]
impl Listing {
    pub fn of(path: PathBuf) -> Self {
        UNFINISHED.lock().insert(path.clone());
        Self(path)
    }
}

impl Drop for Listing {
    fn drop(&mut self) {
        UNFINISHED.lock().remove(&self.0);
    }
}

/// A hidden file that is deleted unless it is published.
pub(crate) struct Unfinished {
    file: NamedTempFile,
    _listing: Listing,
}

impl Unfinished {
    /// In the folder of `target`, with the permissions of any new file.
    pub fn beside(target: &Path) -> io::Result<Self> {
        let target = std::path::absolute(target)?;
        let folder = target.parent().unwrap_or(&target);
        clear_abandoned(folder);
        let mut paths = UNFINISHED.lock();
        let file = tempfile::Builder::new()
            .prefix(AFFIXES[0])
            .suffix(AFFIXES[1])
            .make_in(folder, create_locked)?;
        paths.insert(file.path().to_owned());
        Ok(Self { _listing: Listing(file.path().to_owned()), file })
    }

    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    /// Gives it its name, in place of any file that has it.
    pub fn publish(self, target: &Path) -> io::Result<()> {
        drop(self.file.persist(target)?.unlock());
        Ok(())
    }

    /// Gives it its name, unless a file has that.
    pub fn publish_if_new(self, target: &Path) -> io::Result<()> {
        let file = match self.file.persist_noclobber(target) {
            // Network shares may lack that kind of rename. An empty file then claims the name.
            Err(failure) if is_unsupported(&failure.error) => {
                File::create_new(target)?;
                failure.file.persist(target)?
            }
            other => other?,
        };
        drop(file.unlock());
        Ok(())
    }
}
