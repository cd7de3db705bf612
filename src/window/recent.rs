//! The file that lists the scenes that were opened lately. It is a convenience, so a failure to read or
//! write it is only logged.

use std::path::PathBuf;

use anyhow::{Context, Result};
use bitvox_core::files::AtomicFile;

fn path() -> Result<PathBuf> {
    Ok(dirs::config_dir().context("there is no folder for settings")?.join("bitvox/recent.json"))
}

/// The recent files, the latest first.
pub(super) fn load() -> Vec<PathBuf> {
    let read = || Ok(serde_json::from_slice(&std::fs::read(path()?)?)?);
    read().unwrap_or_else(|error: anyhow::Error| {
        log::debug!("no recent files: {error:#}");
        Vec::new()
    })
}

pub(super) fn save(files: &[PathBuf]) {
    let write = || -> Result<()> {
        let path = path()?;
        std::fs::create_dir_all(path.parent().unwrap_or(&path))?;
        // JSON cannot hold a path that is not Unicode.
        let files = Vec::from_iter(files.iter().filter_map(|file| file.to_str()));
        Ok(AtomicFile::new(&path)?.write(|out| Ok(serde_json::to_writer_pretty(out, &files)?))?)
    };
    if let Err(error) = write() {
        log::info!("cannot save the recent files: {error:#}");
    }
}
