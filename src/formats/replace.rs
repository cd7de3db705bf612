//! Writes a file beside its target and renames it, so that a failure leaves the old file whole.

use std::fs::File;
use std::io::{self, BufWriter, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::NamedTempFile;

/// The path of every [`Unfinished`].
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For a process that is about to die: deletes every unfinished file. None is made while the
/// result is kept.
#[cfg(feature = "viewer")]
pub(crate) fn abandon_unfinished() -> impl Sized {
    let paths = unfinished();
    paths.iter().for_each(|path| drop(std::fs::remove_file(path)));
    paths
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

/// A path's entry in [`UNFINISHED`].
struct Listing(PathBuf);

impl Drop for Listing {
    fn drop(&mut self) {
        unfinished().retain(|path| *path != self.0);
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
        let (folder, mut paths) = (target.parent().unwrap_or(Path::new(".")), unfinished());
        let file = tempfile::Builder::new()
            .prefix(".bitvox-")
            .make_in(folder, |path| File::create_new(path))?;
        paths.push(file.path().to_owned());
        Ok(Self { _listing: Listing(file.path().to_owned()), file })
    }

    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    /// Gives it its name, in place of any file that has it.
    pub fn publish(self, target: &Path) -> io::Result<()> {
        self.file.persist(target)?;
        Ok(())
    }

    /// Gives it its name, unless a file has that.
    #[cfg(feature = "viewer")]
    pub fn publish_if_new(self, target: &Path) -> io::Result<()> {
        match self.file.persist_noclobber(target) {
            // Network shares may lack that kind of rename. An empty file then claims the name.
            Err(failure) if is_unsupported(&failure.error) => {
                File::create_new(target)?;
                failure.file.persist(target)?
            }
            other => other?,
        };
        Ok(())
    }
}

/// A file that will take the place of another. Dropping it changes nothing.
pub(crate) struct Replacement {
    draft: Unfinished,
    target: PathBuf,
}

impl Replacement {
    /// Fails at once if the target cannot be written, before any work is spent on its contents.
    pub fn new(target: &Path) -> io::Result<Self> {
        // Replacing a link would cut it, so the file that it names is replaced.
        let target = target.canonicalize().unwrap_or_else(|_| target.to_owned());
        let old = target.metadata().ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return Err(io::Error::other("it is a folder or a device, not a file"));
        }
        let draft = Unfinished::beside(&target)?;
        if let Some(old) = old {
            draft.file().set_permissions(old.permissions())?;
        }
        Ok(Self { draft, target })
    }

    pub fn write(
        self,
        contents: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut out = BufWriter::with_capacity(1 << 18, self.draft.file());
        contents(&mut out)?;
        sync_if_supported(out.into_inner()?.sync_all())?;
        self.draft.publish(&self.target)
    }
}
