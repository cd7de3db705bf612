//! The errors for a pack that cannot be opened, and for one bad file in a pack.

use std::fmt::Display;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use bitvox_core::files::is_not_found;

/// Each piece of text that an error message takes from a pack is cut to this many characters.
const MAX_CHARACTERS: usize = 160;

/// Why a pack cannot be used at all.
#[derive(Debug, thiserror::Error)]
pub enum PackError {
    /// Nothing exists at the pack's path.
    #[error("the pack \"{}\" does not exist", .0.display())]
    Missing(PathBuf),
    /// The pack cannot be read, or exceeds a limit.
    #[error("cannot read the pack \"{}\": {}", .0.display(), printable(.1))]
    Unreadable(PathBuf, io::Error),
    /// The pack is a file, but not a valid zip archive.
    #[error("the pack \"{}\" is not a zip, a jar or a folder, or it is damaged", .0.display())]
    NotZip(PathBuf),
    /// The folder or archive has no `assets` folder.
    #[error("\"{}\" is not a resource pack: it has no `assets` folder", .0.display())]
    NoAssets(PathBuf),
    /// The folder or archive has no `assets` folder, and is recognised as something else. The
    /// string says what, such as "a world".
    #[error("\"{}\" is {}. A pack for Java Edition has an `assets` folder", .0.display(), .1)]
    Other(PathBuf, &'static str),
    /// The archive is not a pack, but contains packs. The string names one of them.
    #[error("\"{}\" holds other packs. Give each by itself, such as \"{}\"", .0.display(), .1)]
    Several(PathBuf, String),
    /// The pack is for a version of Minecraft before 1.13.
    #[error(
        "the pack \"{}\" is for Minecraft before 1.13, whose blocks and textures have other names", .0.display()
    )]
    Old(PathBuf),
}

impl PackError {
    /// The error for a pack at `path` whose folder or archive cannot be opened.
    pub(super) fn from_io(path: &Path, error: io::Error) -> Self {
        match error.kind() {
            _ if is_not_found(&error) => Self::Missing(path.into()),
            ErrorKind::InvalidData => Self::NotZip(path.into()),
            _ => Self::Unreadable(path.into(), error),
        }
    }
}

/// An error in one file of a pack: one line that names the file, the pack and the cause. Blocks
/// that fail for the same reason get equal errors.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, thiserror::Error)]
#[error("{0}")]
pub struct AssetError(String);

impl AssetError {
    pub(super) fn new(pack: &Path, file: &str, cause: impl Display) -> Self {
        let pack = printable(pack.file_name().unwrap_or(pack.as_os_str()).display());
        let file = printable(file);
        Self(format!("{file} in {pack}: {}", printable(cause)))
    }
}

/// A file in a pack, kept for the errors that are found after it has been read.
pub(super) struct FileName {
    pub pack: PathBuf,
    pub file: String,
}

impl FileName {
    /// An error that names this file and its pack.
    pub fn error(&self, cause: impl Display) -> AssetError {
        AssetError::new(&self.pack, &self.file, cause)
    }
}

/// Makes untrusted text safe to print: truncates it, and escapes the control characters that a
/// terminal would obey.
pub(in crate::pack) fn printable(text: impl Display) -> String {
    let mut shown = String::new();
    for (index, letter) in text.to_string().chars().enumerate() {
        match letter {
            _ if index == MAX_CHARACTERS => return shown + "…",
            '"' | '\'' | '\\' => shown.push(letter),
            _ => shown.extend(letter.escape_debug()),
        }
    }
    shown
}
