//! Writes a file beside its target and renames it, so that a failure leaves the old file whole.

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// A hidden file in the folder of `target`, with the permissions of any new file.
pub(crate) fn draft_beside(target: &Path) -> io::Result<NamedTempFile> {
    let folder = target.parent().unwrap_or(Path::new("."));
    tempfile::Builder::new().prefix(".bitvox-").make_in(folder, |path| File::create_new(path))
}

/// A file that will take the place of another. Dropping it changes nothing.
pub(crate) struct Replacement {
    draft: NamedTempFile,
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
        let draft = draft_beside(&target)?;
        if let Some(old) = old {
            draft.as_file().set_permissions(old.permissions())?;
        }
        Ok(Self { draft, target })
    }

    pub fn write(
        self,
        contents: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut out = BufWriter::with_capacity(1 << 18, self.draft.as_file());
        contents(&mut out)?;
        out.into_inner()?.sync_all()?;
        self.draft.persist(self.target)?;
        Ok(())
    }
}
