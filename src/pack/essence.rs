//! A stack of packs, less all that blocks have no use for. It is what a published site has of them.

use std::io::{self, Cursor, Write};
use std::path::PathBuf;
use std::sync::Arc;

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::assets::Assets;
use super::builtin;
use super::registry::Registry;
use crate::files::{Files, has_ending};

/// Past so many bytes of files another archive begins, since hosts limit a file's size.
const FULL: usize = 8 << 20;

/// Zip archives that give blocks the same look, and what there is to tell of the packs.
pub fn essence(
    files: &Arc<dyn Files>,
    packs: &[PathBuf],
) -> anyhow::Result<(Vec<Vec<u8>>, Vec<String>)> {
    let mut assets = Assets::open(files, packs)?;
    let copies = assets.record();
    let notes = Registry::of(builtin::blocks(), assets).notes().to_vec();
    let (mut groups, mut room) = (Vec::<Vec<_>>::new(), 0usize);
    for (path, bytes) in std::mem::take(&mut *copies.lock()) {
        // A texture's `.mcmeta` counts only in its own pack.
        if room == 0 && !has_ending(&path, &["mcmeta"]) || groups.is_empty() {
            groups.push(Vec::new());
            room = FULL;
        }
        room = room.saturating_sub(bytes.len());
        groups.last_mut().expect("one has been added").push((path, bytes));
    }
    let archive = |files: Vec<(PathBuf, Vec<u8>)>| -> io::Result<_> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (path, bytes) in files {
            zip.start_file_from_path(path, SimpleFileOptions::default())?;
            zip.write_all(&bytes)?;
        }
        Ok(zip.finish()?.into_inner())
    };
    Ok((groups.into_iter().map(archive).collect::<Result<_, _>>()?, notes))
}
