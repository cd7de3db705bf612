//! The example scenes that are built into the program and the web page.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use bitvox_core::files::{FileStamp, FileSystem, OpenFile};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

/// A built-in scene. It is also a file system that has only that scene's file.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, VariantArray,
)]
#[strum(ascii_case_insensitive)]
pub enum Example {
    /// A MagicaVoxel model.
    Lighthouse,
    /// A Minecraft schematic.
    Cottage,
}

impl Example {
    /// The path of the example's file in a checkout of bitvox.
    pub fn path(self) -> &'static Path {
        Path::new(match self {
            Self::Lighthouse => "examples/lighthouse.vox",
            Self::Cottage => "examples/cottage.schem",
        })
    }

    fn bytes(self) -> &'static [u8] {
        match self {
            Self::Lighthouse => include_bytes!("../../examples/lighthouse.vox"),
            Self::Cottage => include_bytes!("../../examples/cottage.schem"),
        }
    }

    fn check_path(self, path: &Path) -> io::Result<()> {
        if path == self.path() { Ok(()) } else { Err(ErrorKind::NotFound.into()) }
    }
}

impl FileSystem for Example {
    fn list(&self, _folder: &Path) -> io::Result<Vec<PathBuf>> {
        Err(ErrorKind::NotFound.into())
    }

    fn open(&self, file: &Path) -> io::Result<Box<dyn OpenFile>> {
        self.check_path(file)?;
        Ok(Box::new(io::Cursor::new(self.bytes())))
    }

    fn stamp(&self, path: &Path) -> io::Result<FileStamp> {
        self.check_path(path)?;
        Ok(FileStamp { is_folder: false, length: self.bytes().len() as u64, modified: None })
    }
}
